//! Builds a linked image from the sources, for both the build script and the `xeo3` command.

use std::path::Path;

use xeo3_assets::compile::level::Level;
use xeo3_assets::compile::levels::Levels;
use xeo3_assets::compile::music::{Sound, SoundTables};
use xeo3_assets::compile::record::Record;
use xeo3_assets::compile::rules::{encode_rules, find_required_effect};
use xeo3_assets::compile::weapons::compile_weapons;
use xeo3_assets::compile::{notices, screens};
use xeo3_assets::diagnostic::{Diagnostic, Diagnostics};
use xeo3_assets::parallel;
use xeo3_assets::parse::level::Start;
use xeo3_assets::parse::{GameModel, parse_game};
use xeo3_assets::source_tree::SourceTree;
use xeo3_codegen::TapeCover;
use xeo3_codegen::prelude::*;
use xeo3_codegen::zx0::compress;
use xeo3_engine::base::paging::{STACK, STACK_SIZE};
use xeo3_engine::base::phases::BOOT;
use xeo3_engine::base::screen;
use xeo3_engine::base::state::RULES;
use xeo3_engine::gameplay::animation::{generate_timer_update, update_animation_timers};
use xeo3_engine::gameplay::update::run_demo_ai;
use xeo3_engine::menu::{
    ENDING_PICTURE, MENU_EFFECT, PANEL_PICTURE, TITLE_PICTURE, TUNES, Tunes, define_text,
    generate_demo_ai,
};
use xeo3_engine::render::{bullets, panel, shots};
use xeo3_engine::runtime::{frame, interrupt};
use xeo3_engine::{audio, boot};
use xeo3_format::records::Rules;

use crate::link_levels::LevelLinker;
use crate::memory::MemoryReport;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A level to start straight in: its number in the game, or its directory under `levels/`. One
    /// that the game does not list is built alone.
    pub level: Option<String>,
    /// The column of that level, or of the first, to start at.
    pub at: Option<usize>,
    pub invincible: bool,
    /// Shows each part of a frame as a colour in the border.
    pub timing_bars: bool,
    /// A seed for random placement, which exposes code with undeclared placement constraints.
    pub shuffle: Option<u64>,
    /// Leaves the linker's own report, which names engine sections, out of a memory error.
    pub hide_linker_details: bool,
}

pub struct Game {
    /// The window's title.
    pub name: String,
    /// The output files' name, without an extension.
    pub file_name: String,
    pub image: Image,
    pub cover: TapeCover,
    pub levels: Vec<Level>,
    pub memory: MemoryReport,
    pub warnings: Diagnostics,
}

/// Builds the sources in the directory `root`.
pub fn build(root: &Path, options: &Options) -> Result<Game, Diagnostics> {
    build_from(&SourceTree::open(root)?, options)
}

pub fn build_from(source_tree: &SourceTree, options: &Options) -> Result<Game, Diagnostics> {
    let mut diagnostics = Diagnostics::default();
    let start = Start { level: options.level.as_deref(), column: options.at };
    let Some(model) = parse_game(source_tree, start, &mut diagnostics) else {
        return Err(diagnostics);
    };
    let sound = &Sound::compile(model.music.clone(), &mut diagnostics);
    let (levels, screens) = parallel::join(
        || Levels::convert(&model, sound, &mut diagnostics),
        || Screens::encode(&model),
    );
    if diagnostics.has_errors() {
        return Err(diagnostics);
    }
    let mut builder = Builder { model: &model, sound, options, linker: Linker::new(boot::boot) };
    let tables = builder.define_engine_data(&levels, &screens).map_err(|error| vec![error]);
    let linked = tables.and_then(|tables| {
        let (linker, picture_sizes) = (builder.linker, screens.picture_sizes);
        let hide_details = options.hide_linker_details;
        let list_location = &model.settings.levels_location;
        LevelLinker {
            linker,
            levels: &levels,
            sound,
            tables,
            list_location,
            picture_sizes,
            hide_details,
        }
        .link(&mut diagnostics)
    });
    match linked {
        Ok((image, layouts, memory)) => {
            let mut levels = levels.converted;
            levels.iter_mut().zip(layouts).for_each(|(level, layout)| level.layout = layout);
            let text = &model.settings.text;
            let (name, file_name) = (text.name.clone(), text.file_name.clone());
            Ok(Game {
                name,
                file_name,
                image,
                cover: screens.cover,
                levels,
                memory,
                warnings: diagnostics,
            })
        }
        Err(errors) => {
            errors.into_iter().for_each(|error| diagnostics.add(error));
            Err(diagnostics)
        }
    }
}

/// Supplies the sound driver's tables.
pub fn define_sound(linker: &mut Linker, sound: &Sound) -> SoundTables {
    let tables = sound.generate_tables(linker);
    linker
        .define(audio::EFFECTS, tables.effects.clone())
        .define(audio::TUNES, tables.tunes.clone());
    tables
}

/// The pictures and the font.
struct Screens {
    definitions: Vec<(Label, Code)>,
    /// The file and packed size of each picture.
    picture_sizes: Vec<(String, usize)>,
    cover: TapeCover,
}

impl Screens {
    fn encode(model: &GameModel) -> Self {
        let (images, font) = (&model.screens, &model.screens.font);
        let [title, ending] =
            [&images.title, &images.ending].map(|it| screens::encode_backdrop(it));
        let playfield = screens::encode_empty_playfield(&images.panel);
        let text = &model.settings.text;
        let mut definitions = vec![
            (TITLE_PICTURE, screens::compress_planes(&title)),
            (ENDING_PICTURE, screens::compress_planes(&ending)),
            (PANEL_PICTURE, Code::bytes(&compress(&playfield))),
        ];
        let files = ["title", "ending", "panel"].map(|name| format!("gfx/{name}.png"));
        let sizes = definitions.iter().map(|(_, code)| code.assemble().map_or(0, |it| it.len()));
        let picture_sizes = files.into_iter().zip(sizes).collect();
        definitions.push((panel::FONT, screens::encode_font(font)));
        definitions.push((screen::SCREEN, Code::bytes(&notices::encode_hidden_notice(font, text))));
        Self { definitions, picture_sizes, cover: notices::create_tape_cover(title, font, text) }
    }
}

struct Builder<'a> {
    model: &'a GameModel,
    sound: &'a Sound,
    options: &'a Options,
    linker: Linker,
}

impl Builder<'_> {
    /// Supplies everything but the levels' data.
    fn define_engine_data(
        &mut self,
        levels: &Levels,
        screens: &Screens,
    ) -> Result<SoundTables, Diagnostic> {
        define_text(&mut self.linker, &self.model.settings.text.menus);
        for (item, contents) in &screens.definitions {
            self.linker.define(*item, contents.clone());
        }
        self.define_rules(levels)?;
        let linker = &mut self.linker;
        linker.define(run_demo_ai, generate_demo_ai());
        linker.define(frame::play_frames, frame::generate_frame_loop(self.options.timing_bars));
        linker.keep(screen::SCREEN).keep(interrupt::handler).stack(STACK + STACK_SIZE).phase(BOOT);
        if let Some(seed) = self.options.shuffle {
            linker.shuffle(seed);
        }
        self.define_music()
    }

    fn define_music(&mut self) -> Result<SoundTables, Diagnostic> {
        let music = &self.model.settings.music;
        let menu_tunes = [
            (Tunes::title, &music.title),
            (Tunes::game_over, &music.game_over),
            (Tunes::ending, &music.ending),
        ];
        let mut tunes = Record::new(Tunes::SIZE);
        for (field, name) in menu_tunes {
            let scene = self.model.levels.len() + field;
            tunes = tunes.byte(field, self.sound.request_tune(&name.text, scene, &name.location)?);
        }
        let tables = define_sound(&mut self.linker, self.sound);
        let effect = find_required_effect(self.sound, "menu")?;
        self.linker.define(TUNES, tunes.code()).define(MENU_EFFECT, Code::bytes(&[effect]));
        Ok(tables)
    }

    fn define_rules(
        &mut self,
        Levels { converted: levels, animation_timers, .. }: &Levels,
    ) -> Result<(), Diagnostic> {
        let model = self.model;
        let rules = encode_rules(&model.settings, self.sound)?;
        let weapons = compile_weapons(&model.weapons, self.sound)?;
        let (mut grade, mut is_invincible) = (1, self.options.invincible);
        if let Some(settings) = model.start_level_index.map(|index| &model.levels[index].settings) {
            grade = settings.preview.grade;
            is_invincible |= settings.preview.invincible;
        }
        let rules = rules
            .byte(Rules::first_grade, grade - 1)
            .nested(0, weapons.rules)
            .byte(Rules::level_count, levels.len())
            .byte(Rules::first_level, model.start_level_index.map_or(0, |start| start + 1))
            .byte(Rules::is_invincible, u8::from(is_invincible));
        let rules = code! {
            rules.code();
            { weapons.tables };
        };
        self.linker
            .define(RULES, rules)
            .define(update_animation_timers, generate_timer_update(animation_timers.all()))
            .define(bullets::BULLET_IMAGES, bullets::generate_bullet_images(&weapons.bullet_types))
            .define(shots::shot_steps, shots::generate_shot_steps(&weapons.shot_types));
        Ok(())
    }
}
