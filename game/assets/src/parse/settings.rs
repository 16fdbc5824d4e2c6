//! `game.toml` and `level.toml`. `docs/formats.md` describes each setting.

use xeo3_format::records::{FULL_BAR, MAX_TALLY_COUNT, STATUS_LENGTH};
use xeo3_format::screen::SPRITE_SIZE;

use super::Name;
use super::image::ImageLoader;
use super::music::Music;
use super::sprite::{Sprite, parse_hit_box, parse_ship_sprite};
use super::text::{GameText, parse_display_text, parse_game_text};
use super::toml_file::{Table, Value, parse_toml_file};
use crate::diagnostic::{Diagnostics, SourceLocation};
use crate::source_tree::SourceTree;

pub const LEVELS_DIRECTORY: &str = "levels";
pub const GAME_FILE: &str = "levels/game.toml";
pub const WEAPONS_FILE: &str = "levels/weapons.toml";
pub const LEVEL_FILE: &str = "level.toml";
const DEFAULT_TERRAIN_FILE: &str = "terrain.tmx";

const MAX_LEVELS: usize = 16;
/// The panel shows the multiplier as one digit.
const MAX_MULTIPLIER: u8 = 9;
/// `MAX_TALLY_COUNT` times this fits the six digits of a tally line.
const MAX_TALLY_POINTS: u16 = 1000;
/// `life_every` is a multiple of this score.
pub const LIFE_SCORE_UNIT: u32 = 10_000;

#[derive(Debug)]
pub struct GameSettings {
    pub levels: Vec<Name>,
    pub levels_location: SourceLocation,
    pub ship: ShipSettings,
    pub rewards: Rewards,
    pub tally: Option<Tally>,
    pub music: MenuMusic,
    /// Easy, normal and hard.
    pub difficulties: [DifficultySettings; 3],
    pub text: GameText,
}

#[derive(Debug)]
pub struct ShipSettings {
    pub sprite: Sprite,
    pub wreck: Name,
    pub charge_glow: Option<Name>,
    pub fly_out: bool,
    pub speed: u8,
    pub boosted_speed: u8,
    pub boost_seconds: u16,
    pub safe_frames: u8,
    pub hurt_frames: u8,
    pub hit_box: [u8; 2],
    pub ram_damage: u8,
}

#[derive(Debug)]
pub struct Rewards {
    pub coin: u8,
    pub shield: u8,
    pub formation: u16,
    pub life_every: u32,
    /// 1 in a game without a chain.
    pub max_multiplier: u8,
    /// `None` if power always drains.
    pub coin_drain_seconds: Option<u16>,
}

/// The points awarded at the end of a level.
#[derive(Debug)]
pub struct Tally {
    pub formation: u16,
    pub coin: u16,
    pub boss_par_seconds: u16,
    pub boss_second: u16,
    pub no_hit: u16,
}

#[derive(Debug)]
pub struct MenuMusic {
    pub title: Name,
    pub game_over: Name,
    pub ending: Name,
}

#[derive(Debug)]
pub struct DifficultySettings {
    pub lives: u16,
    pub continues: u8,
    pub bullet_speed_percent: u16,
    pub bullet_damage: u8,
    pub crash_damage: u8,
    pub scrape_damage: u8,
    pub power_seconds: u16,
}

#[derive(Debug)]
pub struct LevelSettings {
    /// In upper case.
    pub name: String,
    pub music: Name,
    /// The map's path, relative to the level's directory.
    pub terrain: Name,
    /// The percentage of a frame's time from which waves slow down and enemies do not fire.
    pub max_load: Option<u16>,
    pub preview: Preview,
}

/// The ship's initial state when play starts directly in a level.
#[derive(Debug)]
pub struct Preview {
    /// Counted from 1.
    pub grade: usize,
    pub invincible: bool,
}

pub(super) fn parse_game_settings(
    images: &ImageLoader,
    music: &Music,
    diagnostics: &mut Diagnostics,
) -> Option<GameSettings> {
    parse_toml_file(images.source_tree, GAME_FILE, diagnostics, |table| {
        let levels = table.required("levels", |value| {
            let names = value.to_list(1..=MAX_LEVELS)?;
            Ok((names.iter().map(Value::to_name).collect::<Result<_, _>>()?, value.location()))
        });
        let ship = table.table("ship", |table| parse_ship(table, images));
        let rewards = table.table("rewards", parse_rewards);
        let tally =
            table.get("tally").and_then(|it| it.parse_table(table.diagnostics, parse_tally));
        let menu_music = table.table("music", |table| parse_menu_music(table, music));
        let [easy, normal, hard] =
            ["easy", "normal", "hard"].map(|key| table.table(key, parse_difficulty));
        let text = table.optional_table("text", parse_game_text);
        let (levels, levels_location) = levels?;
        Some(GameSettings {
            levels,
            levels_location,
            ship: ship?,
            rewards: rewards?,
            tally,
            music: menu_music?,
            difficulties: [easy?, normal?, hard?],
            text: text?,
        })
    })
}

fn parse_ship(table: &mut Table, images: &ImageLoader) -> Option<ShipSettings> {
    let image = table.required("sprite", |value| images.load_named(&value.to_name()?));
    let sprite = image.and_then(|image| parse_ship_sprite(&image, table.diagnostics));
    let wreck = table.required("wreck", Value::to_name);
    let hit_box = table.get_required("hit_box");
    let hit_box = hit_box.and_then(|value| parse_hit_box(&value, SPRITE_SIZE, table.diagnostics));
    Some(ShipSettings {
        speed: table.integer("speed", 1..=6),
        boosted_speed: table.integer("boosted_speed", 1..=6),
        boost_seconds: table.integer("boost_seconds", 1..=600),
        safe_frames: table.integer("safe_frames", 0..=u8::MAX),
        hurt_frames: table.integer("hurt_frames", 0..=u8::MAX),
        ram_damage: table.integer("ram_damage", 1..=50),
        charge_glow: table.optional("charge_glow", Value::to_name),
        fly_out: table.boolean_or("fly_out", false),
        sprite: sprite?,
        wreck: wreck?,
        hit_box: hit_box?,
    })
}

fn parse_rewards(table: &mut Table) -> Option<Rewards> {
    let life_every = table.required("life_every", |value| {
        let score = value.to_integer(LIFE_SCORE_UNIT..=99 * LIFE_SCORE_UNIT)?;
        if !score.is_multiple_of(LIFE_SCORE_UNIT) {
            return Err(value.mismatch_error(format_args!("a multiple of {LIFE_SCORE_UNIT}")));
        }
        Ok(score)
    });
    Some(Rewards {
        coin: table.integer("coin", 1..=FULL_BAR),
        shield: table.integer("shield", 1..=FULL_BAR),
        formation: table.integer("formation", 0..=9999),
        max_multiplier: table.integer_or("max_multiplier", 1..=MAX_MULTIPLIER, 1),
        coin_drain_seconds: table.optional("coin_drain_seconds", |it| it.to_integer(5..=600)),
        life_every: life_every?,
    })
}

fn parse_tally(table: &mut Table) -> Option<Tally> {
    Some(Tally {
        formation: table.integer("formation", 0..=MAX_TALLY_POINTS),
        coin: table.integer("coin", 0..=MAX_TALLY_POINTS),
        boss_par_seconds: table.integer("boss_par_seconds", 0..=MAX_TALLY_COUNT),
        boss_second: table.integer("boss_second", 0..=MAX_TALLY_POINTS),
        no_hit: table.integer("no_hit", 0..=9999),
    })
}

fn parse_menu_music(table: &mut Table, music: &Music) -> Option<MenuMusic> {
    let [title, game_over, ending] = ["title", "game_over", "ending"].map(|key| {
        table
            .required(key, Value::to_name)
            .inspect(|name| _ = table.diagnostics.report_if_error(music.check_tune_name(name)))
    });
    Some(MenuMusic { title: title?, game_over: game_over?, ending: ending? })
}

fn parse_difficulty(table: &mut Table) -> Option<DifficultySettings> {
    Some(DifficultySettings {
        lives: table.integer("lives", 1..=99),
        continues: table.integer("continues", 0..=9),
        bullet_speed_percent: table.integer("bullet_speed_percent", 50..=175),
        bullet_damage: table.integer("bullet_damage", 0..=FULL_BAR),
        crash_damage: table.integer("crash_damage", 0..=FULL_BAR),
        scrape_damage: table.integer("scrape_damage", 0..=FULL_BAR),
        power_seconds: table.integer("power_seconds", 2..=480),
    })
}

pub(super) fn parse_level_settings(
    source_tree: &SourceTree,
    path: &str,
    grade_count: usize,
    diagnostics: &mut Diagnostics,
) -> Option<LevelSettings> {
    parse_toml_file(source_tree, path, diagnostics, |table| {
        let name = table.required("name", |value| parse_display_text(value, 2 * STATUS_LENGTH));
        let music = table.required("music", Value::to_name);
        let terrain = table.optional("terrain", Value::to_name).unwrap_or_else(|| Name {
            text: DEFAULT_TERRAIN_FILE.into(),
            location: table.file_location(),
        });
        let max_load = table.optional("max_load", |value| value.to_integer(50..=150));
        let preview = table.optional_table("preview", |table| {
            Some(Preview {
                grade: table.integer_or("grade", 1..=grade_count, 1),
                invincible: table.boolean_or("invincible", false),
            })
        });
        let name = name.unwrap_or_default();
        Some(LevelSettings { name, music: music?, terrain, max_load, preview: preview? })
    })
}
