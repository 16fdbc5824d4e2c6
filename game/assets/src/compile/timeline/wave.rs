//! Compiles a wave, and the commands that prepare its graphics.

use xeo3_codegen::prelude::*;
use xeo3_format::limits::{MAX_ANIMATION_FRAMES, MAX_PREFETCH_REQUESTS};
use xeo3_format::opcodes::TimelineOp;
use xeo3_format::records::{LARGE_SPRITE_BIT, SpawnParameters, WaveDefinition, flag};
use xeo3_format::screen::{PLAYFIELD_WIDTH, SPRITE_SIZE, X_BIAS, Y_BIAS};

use super::{Compiler, WaveInfo};
use crate::compile::big_boss::Big;
use crate::compile::path_variants::Script;
use crate::compile::record::Record;
use crate::diagnostic::{Diagnostic, SourceLocation};
use crate::parse::Name;
use crate::parse::definitions::Scope;
use crate::parse::enemy::Enemy;
use crate::parse::script::{
    Action, PathCommand, Spawn, Statement, TimelineCommand, WORLD_X, WORLD_Y, Wave,
};

const HALF_SPRITE: i32 = SPRITE_SIZE as i32 / 2;

/// The x of the centre of a wave's first member. By default it is just off screen.
pub fn get_start_x(wave: &Wave, enemy: &Enemy) -> i32 {
    let half_width = if enemy.is_big() { enemy.size()[0] as i32 / 2 } else { HALF_SPRITE };
    let off_screen =
        if wave.is_from_behind { -half_width } else { PLAYFIELD_WIDTH as i32 + half_width - 1 };
    wave.x.unwrap_or(off_screen)
}

/// The children and segments that a member of `wave` starts outside any loop, branch or call.
fn get_attached_enemies<'a>(
    scope: Scope<'a>,
    wave: &Wave,
) -> impl Iterator<Item = &'a Name> + use<'a> {
    let path = wave.path.as_ref().or(scope.get_enemy(&wave.enemy.text).settings.path.as_ref());
    let statements = path.map_or(&[][..], |path| &scope.get_path(&path.text).steps);
    statements.iter().filter_map(|statement| match &statement.action {
        Action::Command(
            PathCommand::Spawn(Spawn { enemy, is_child: true, .. })
            | PathCommand::Tail { enemy, .. },
        ) => Some(enemy),
        _ => None,
    })
}

impl Compiler<'_, '_> {
    /// Queues the sprite frames of a block's first waves, to be shifted in idle time before it starts.
    pub(super) fn emit_prefetch(
        &mut self,
        statements: &[Statement<TimelineCommand>],
    ) -> Result<(), Diagnostic> {
        let mut names: Vec<&Name> = Vec::new();
        for statement in statements {
            let Action::Command(TimelineCommand::Wave(wave)) = &statement.action else { continue };
            for name in
                [&wave.enemy].into_iter().chain(get_attached_enemies(self.arena.scope, wave))
            {
                if names.len() < MAX_PREFETCH_REQUESTS - 1
                    && names.iter().all(|other| other.text != name.text)
                {
                    names.push(name);
                }
            }
        }
        for name in names {
            let appearance = self.arena.get_appearance(name)?;
            if appearance.frames > 0 {
                let flag = u8::from(appearance.piece_count > 1) << LARGE_SPRITE_BIT;
                let frame_count =
                    (appearance.frames * appearance.piece_count).min(MAX_ANIMATION_FRAMES as u8);
                self.emit(
                    TimelineOp::Prefetch,
                    [(8 * frame_count).into(), appearance.sprite_frame - flag],
                );
            }
        }
        Ok(())
    }

    pub(super) fn compile_wave(
        &mut self,
        wave: &Wave,
        location: &SourceLocation,
    ) -> Result<(), Diagnostic> {
        let enemy = self.arena.scope.find_enemy(&wave.enemy)?;
        let start = [get_start_x(wave, enemy), wave.y];
        for (axis, range) in [WORLD_X, WORLD_Y].into_iter().enumerate() {
            let last = start[axis] + i32::from(wave.step[axis]) * i32::from(wave.count - 1);
            if !enemy.is_big() && !range.contains(&last) {
                let (name, min, max) = (["x", "y"][axis], range.start(), range.end());
                let message = format!("`step` puts the last member at {name} {last}");
                return Err(location
                    .error(message)
                    .help(format!("{name} must be from {min} to {max}")));
            }
        }
        // The engine's x counts the hidden column, and only a big boss's has a high byte.
        let x = start[0] + 8;
        if let Some(big) = &self.arena.get_appearance(&wave.enemy)?.big {
            self.emit_boss_preparation(big, x.div_euclid(256), wave, location)?;
        }
        if enemy.has_reserve_hits() {
            if wave.count > 1 || self.is_reserve_in_use {
                return Err(concurrent_boss_error("boss with more than 255 hits", location));
            }
            self.is_reserve_in_use = true;
        }
        let mirrors = u8::from(wave.is_mirrored) << flag::MIRROR_Y
            | u8::from(wave.is_from_behind) << flag::MIRROR_X;
        let spawn = self.arena.encode_spawn_parameters(&wave.enemy, wave.path.as_ref())?;
        let spawn = spawn
            .byte(SpawnParameters::flags, mirrors)
            .byte(SpawnParameters::x, x.rem_euclid(256) - X_BIAS)
            .byte(SpawnParameters::y, wave.y - HALF_SPRITE - Y_BIAS);
        let mut record = Record::new(WaveDefinition::SIZE)
            .nested(WaveDefinition::spawn, spawn)
            .byte(WaveDefinition::count, wave.count)
            .byte(WaveDefinition::gap, wave.gap)
            .byte(WaveDefinition::dx, wave.step[0])
            .byte(WaveDefinition::dy, wave.step[1]);
        if let Some(bonus) = &wave.bonus {
            let address = self.arena.request_path(Some(bonus), Script::Vanish);
            record = record.word(WaveDefinition::bonus, address);
        }
        self.emit(TimelineOp::Wave, []);
        let order = self.data.here();
        self.data.record(record);
        let (column, location) = (self.get_column_count() - 1, location.clone());
        self.timeline.waves.push(WaveInfo { column, location, wave: wave.clone(), order });
        Ok(())
    }

    /// `x_high_byte` is that of the boss's start position.
    fn emit_boss_preparation(
        &mut self,
        big: &Big,
        x_high_byte: i32,
        wave: &Wave,
        location: &SourceLocation,
    ) -> Result<(), Diagnostic> {
        if self.scroll_speed > 0 {
            return Err(location
                .error("a big boss needs the scroll stopped")
                .help("add `scroll stop`"));
        }
        if wave.count > 1 || self.is_big_boss_active {
            return Err(concurrent_boss_error("big boss", location));
        }
        (self.has_had_big_boss, self.is_big_boss_active) = (true, true);
        let image = self.arena.request_boss_animation(&wave.enemy, big, Some(x_high_byte));
        self.emit(TimelineOp::Prepare, [low(image), high(image)]);
        Ok(())
    }
}

fn concurrent_boss_error(description: &str, location: &SourceLocation) -> Diagnostic {
    location
        .error(format!("there can be only one {description} at a time"))
        .help("use `wave 1`, with `wait until clear` before another")
}
