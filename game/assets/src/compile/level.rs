//! Compiles one level's timeline, map actors and header.

use std::collections::HashSet;

use xeo3_codegen::prelude::*;
use xeo3_format::records::{
    LOAD_UNITS_PER_PERCENT, LevelHeader, MapActor, SHIP_FRAMES, STATUS_LENGTH, SpawnParameters,
    SpriteFrame,
};
use xeo3_format::screen::{WHITE, Y_BIAS, sprite_attribute};

use super::appearance::encode_sprite;
use super::arena::Arena;
use super::chunk::Chunk;
use super::contents::{ItemKind, LevelContents};
use super::paths::compile_requested_paths;
use super::record::{Record, encode_label};
use super::terrain::BackgroundActor;
use super::timeline;
use super::timeline::Timeline;
use super::usage::LevelUsage;
use crate::diagnostic::{Diagnostic, SourceLocation};
use crate::parse::Name;
use crate::parse::definitions::Scope;
use crate::parse::enemy::Enemy;
use crate::parse::level::LevelSource;
use crate::parse::script::{PathCommand, visit_commands};
use crate::parse::settings::ShipSettings;
use crate::parse::terrain::{Placement, Terrain};

/// The addresses in the arena of a timeline's waves and checkpoints.
#[derive(Clone, Default)]
pub struct Layout {
    pub waves: Vec<u16>,
    pub checkpoints: Vec<u16>,
}

pub struct Level {
    /// Its directory under `levels/`.
    pub directory: String,
    pub name: String,
    pub terrain: Terrain,
    pub timeline: Timeline,
    pub background_actors: Vec<BackgroundActor>,
    /// Set once every level has been converted.
    pub usage: LevelUsage,
    /// Set once the levels have been stored.
    pub layout: Layout,
    pub(super) contents: LevelContents,
    pub(super) header: Code,
}

impl Level {
    pub fn convert(
        arena: &mut Arena,
        source: &LevelSource,
        ship: &ShipSettings,
    ) -> Result<Self, Diagnostic> {
        let (settings, terrain, start) =
            (&source.settings, source.terrain.clone(), source.first_column);
        let tune = arena.request_tune(&settings.music)?;
        let blocks = &arena.scope.own.timeline;
        let timeline = timeline::compile(arena, blocks, &terrain, tune, start)?;
        let (map_actors, background_actors) = compile_map_actors(arena, &terrain)?;
        let max_load = settings.max_load.map_or(u16::MAX, |it| it * LOAD_UNITS_PER_PERCENT);
        let header = encode_ship_fields(arena, ship)?
            .word(LevelHeader::start, timeline.start)
            .word(LevelHeader::map_actors, map_actors)
            .word(LevelHeader::max_load, max_load)
            .bytes(LevelHeader::name, encode_label(&settings.name, 2 * STATUS_LENGTH));
        compile_requested_paths(arena)?;
        let enemies = arena.actor_types.keys().map(|name| arena.scope.get_enemy(name));
        let hit_box_lengths = enemies.filter(|it| !it.is_big()).flat_map(|it| it.settings.hit_box);
        let header = header
            .word(LevelHeader::piece_layouts, arena.contents.get_piece_layouts_base())
            .byte(LevelHeader::max_half_hit_box, hit_box_lengths.max().unwrap_or(0) / 2);
        let (contents, header) = (std::mem::take(&mut arena.contents), header.code());
        Ok(Self {
            directory: source.directory.clone(),
            name: settings.name.to_lowercase(),
            terrain,
            timeline,
            background_actors,
            layout: Layout::default(),
            usage: LevelUsage::default(),
            contents,
            header,
        })
    }

    pub fn location(&self) -> SourceLocation {
        SourceLocation::File(format!("levels/{}", self.directory))
    }
}

fn encode_ship_fields(arena: &mut Arena, ship: &ShipSettings) -> Result<Record, Diagnostic> {
    let blank = [[0; SpriteFrame::SIZE / 2], [u8::MAX; SpriteFrame::SIZE / 2]].concat();
    arena.request_small_actor_type(&ship.wreck)?;
    let mut header = Record::new(LevelHeader::SIZE);
    if let Some(glow) = &ship.charge_glow {
        header =
            header.nested(LevelHeader::charge_glow, arena.encode_spawn_parameters(glow, None)?);
    }
    let frame_count = ship.sprite.frames.len();
    let exhaust_frame_offset = if frame_count > SHIP_FRAMES { SHIP_FRAMES } else { 0 };
    Ok(header
        .byte(LevelHeader::ship_frame_count, frame_count)
        .byte(LevelHeader::exhaust_frame_offset, exhaust_frame_offset)
        .byte(
            LevelHeader::ship_sprite_frame,
            arena.contents.add_sprite("ship", encode_sprite(&ship.sprite)),
        )
        .byte(LevelHeader::blank_sprite_frame, arena.contents.add_sprite("(blank)", blank))
        .byte(LevelHeader::ship_attribute, sprite_attribute(ship.sprite.ink))
        .nested(LevelHeader::ship_wreck, arena.encode_spawn_parameters(&ship.wreck, None)?))
}

/// Adds the list of `MapActor`s, and returns its address and the background actors.
fn compile_map_actors(
    arena: &mut Arena,
    terrain: &Terrain,
) -> Result<(Label, Vec<BackgroundActor>), Diagnostic> {
    let (mut list, mut background_actors) = (Chunk::default(), Vec::new());
    let address = list.here();
    for placement in &terrain.placements {
        arena.request_small_actor_type(&placement.enemy)?;
        let spawn = arena.encode_spawn_parameters(&placement.enemy, placement.path.as_ref())?;
        let background_actor = to_background_actor(arena, terrain, placement)?;
        let record = Record::new(MapActor::SIZE)
            .word(MapActor::column, placement.column)
            .byte(MapActor::is_background_actor, u8::from(background_actor.is_some()))
            .nested(
                MapActor::spawn,
                spawn.byte(SpawnParameters::y, 8 * placement.row as i32 - Y_BIAS),
            );
        list.record(record);
        background_actors.extend(background_actor);
    }
    list.word(u16::MAX);
    arena.add_item(ItemKind::MapActors, "", "", list);
    Ok((address, background_actors))
}

/// A background actor overwrites every cell that it touches, so it must be stationary and isolated.
fn to_background_actor(
    arena: &mut Arena,
    terrain: &Terrain,
    placement: &Placement,
) -> Result<Option<BackgroundActor>, Diagnostic> {
    let Placement { column, row, enemy, .. } = placement;
    let (appearance, settings) = (arena.get_appearance(enemy)?, arena.scope.find_enemy(enemy)?);
    let path = placement.path.clone().or_else(|| settings.path());
    let may_be_large = may_show_large_sprite(arena.scope, settings, path.as_ref());
    let moves = path.is_some_and(|path| arena.summaries.may_move(&path));
    let is_clear = (-1..3).all(|column_offset| {
        (0..2).all(|row_offset| {
            terrain.cell(*column as isize + column_offset, row + row_offset).is_blank()
        })
    });
    let neighbours = terrain.placements.iter();
    let is_isolated = neighbours
        .filter(|it| it.column.abs_diff(*column) < 4 && it.row.abs_diff(*row) < 2)
        .count()
        == 1;
    let has_terrain_colour = appearance.frames > 0 && appearance.ink != WHITE;
    Ok((has_terrain_colour && is_clear && is_isolated && !moves && !may_be_large)
        .then_some(BackgroundActor { column: *column, row: *row, ink: appearance.ink }))
}

/// Whether `enemy` is a large sprite, or can show one through `path` or a death path.
fn may_show_large_sprite(scope: Scope, enemy: &Enemy, path: Option<&Name>) -> bool {
    let mut pending: Vec<_> = path.into_iter().chain(&enemy.settings.death).collect();
    let (mut visited, mut is_large) = (HashSet::new(), enemy.is_large_sprite());
    while let Some(name) = pending.pop() {
        if !visited.insert(&name.text) {
            continue;
        }
        visit_commands(&scope.get_path(&name.text).steps, &mut |command, _| {
            pending.extend(command.target_path());
            if let PathCommand::Become(name)
            | PathCommand::Play(name)
            | PathCommand::Show { enemy: name, .. } = command
            {
                let other = scope.get_enemy(&name.text);
                is_large |= other.is_large_sprite();
                pending.extend(&other.settings.death);
            }
        });
    }
    is_large
}
