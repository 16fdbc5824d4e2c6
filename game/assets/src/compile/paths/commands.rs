//! Compiles each command of a path.

use xeo3_codegen::prelude::*;
use xeo3_format::opcodes::PathOp;
use xeo3_format::records::{STILL_TIMER, SpawnParameters, flag};

use super::bytecode::{Bytecode, MIRROR_FLAGS};
use super::control_flow::LoopEnd;
use super::{PathCompiler, motion};
use crate::compile::big_boss::Big;
use crate::compile::effects::encode_effect;
use crate::compile::path_variants::{MotionState, Script};
use crate::compile::record::Record;
use crate::diagnostic::{Diagnostic, SourceLocation};
use crate::parse::Name;
use crate::parse::bullets::find_bullet_index;
use crate::parse::enemy::Role;
use crate::parse::script::{PathCommand, Spawn};

impl PathCompiler<'_, '_> {
    pub fn compile_command(
        &mut self,
        command: &PathCommand,
        location: &SourceLocation,
        output: &mut Bytecode,
    ) -> Result<(), Diagnostic> {
        let unknown_velocity_error = |keyword: &str, fix: &str| {
            let help = format!(
                "it is unknown after `home`, `when` or branches that end at different velocities; {fix}"
            );
            location.error(format!("`{keyword}` needs a known velocity")).help(help)
        };
        match command {
            PathCommand::Move { velocity, frames } => output.emit_move(*velocity, *frames),
            PathCommand::Accelerate { acceleration, frames } => {
                let error = || unknown_velocity_error("accelerate", "`move` or `wait` first");
                let velocity = output.state.velocity.ok_or_else(error)?;
                let track = motion::trace_acceleration(velocity, *acceleration, *frames);
                output.emit_track(&track, location)?;
            }
            PathCommand::Circle(circle) => {
                if circle.depends_on_velocity() && output.state.velocity.is_none() {
                    return Err(unknown_velocity_error(
                        "circle",
                        "give it a `speed` and a `heading`",
                    ));
                }
                let track = motion::trace_circle(circle, output.state.velocity.unwrap_or_default());
                output.emit_track(&track, location)?;
            }
            PathCommand::Curve { points, speed } => {
                output.emit_track(&motion::trace_curve(points, *speed), location)?;
            }
            PathCommand::Home { speed, turn, frames } => output.emit_home(*speed, *turn, *frames),
            PathCommand::Face { direction, turn } => output.emit_face(*direction, *turn),
            PathCommand::Fire(fire) => {
                output
                    .emit_fire(fire, find_bullet_index(self.arena.bullets, fire.bullet.as_ref())?);
            }
            PathCommand::Call(path) => self.compile_call(path, output)?,
            PathCommand::Goto(path) => self.compile_goto(path, output),
            PathCommand::When { hits, path } => {
                output.apply_velocity();
                output.emit_with_hits(PathOp::When, *hits);
                let variant = self.arena.get_variant(path, MotionState::UNKNOWN);
                output.data.word(self.arena.request_variant(variant));
            }
            PathCommand::If { condition, branches } => {
                self.compile_branch(*condition, branches, output)?;
            }
            PathCommand::RepeatUntil { condition, body } => {
                self.compile_loop(LoopEnd::When(*condition), body, location, output)?;
            }
            PathCommand::Become(enemy) => self.compile_become(enemy, output)?,
            PathCommand::Play(enemy) => self.compile_play(enemy, output)?,
            PathCommand::Show { enemy, frame } => {
                self.compile_show(enemy, *frame, location, output)?
            }
            PathCommand::Armour(is_on) => output.emit(PathOp::Armour, [(*is_on).into()]),
            PathCommand::Spawn(spawn) => self.compile_spawn(spawn, output)?,
            PathCommand::Tail { segment_count, enemy, gap_frames } => {
                self.compile_tail(*segment_count, enemy, *gap_frames, output)?;
            }
            PathCommand::Mirror { axis } => {
                output.emit(PathOp::Flags, [0xFF, MIRROR_FLAGS[*axis]]);
                // The actor keeps its velocity on screen, which is now the opposite in the script.
                if let Some(velocity) = &mut output.state.velocity {
                    velocity[*axis] = 0.0 - velocity[*axis];
                }
            }
            PathCommand::Align(grid) => {
                output.emit(PathOp::Align, [i32::from(grid / 2), -i32::from(*grid)]);
            }
            PathCommand::Sync => output.emit(PathOp::Sync, []),
            PathCommand::Effect(effect) => {
                let (opcode, _, operands) = encode_effect(effect, self.arena.sound)?;
                output.emit(opcode, []);
                output.data.bytes(operands);
            }
            PathCommand::Die => output.emit_exit(PathOp::Die),
            PathCommand::Vanish => output.emit_exit(PathOp::Vanish),
        }
        Ok(())
    }

    fn compile_become(&mut self, name: &Name, output: &mut Bytecode) -> Result<(), Diagnostic> {
        if let Some(big) = self.arena.get_appearance(name)?.big {
            // It stops, and is hidden and harmless while its image is shifted.
            (output.state, output.is_velocity_pending) = (MotionState::AT_REST, true);
            output.apply_velocity();
            let kept_flags = flag::MIRRORS | 1 << flag::HAS_CHILDREN;
            output.emit(PathOp::Flags, [kept_flags.into(), 1 << flag::BOSS]);
            output.emit_with_address(
                PathOp::Prepare,
                self.arena.request_boss_animation(name, &big, None),
            );
        }
        output.emit_with_address(PathOp::Become, self.arena.request_actor_type(name)?);
        if self.arena.scope.find_enemy(name)?.is_pickup() {
            output.emit_unmirror();
        }
        Ok(())
    }

    fn compile_play(&mut self, name: &Name, output: &mut Bytecode) -> Result<(), Diagnostic> {
        self.arena.request_small_actor_type(name)?;
        self.compile_become(name, output)?;
        let appearance = self.arena.get_appearance(name)?;
        let is_effect = self.arena.scope.find_enemy(name)?.settings.role == Role::Effect;
        for frame in 0..appearance.frames.max(1) {
            let opcode = if is_effect && frame > 0 { PathOp::ShowOptional } else { PathOp::Show };
            output.emit(opcode, [STILL_TIMER.into()]);
            output.data.bytes([appearance.sprite_frame.clone() + frame]);
            output.emit_move([0.0; 2], appearance.frame_time.max(1).into());
        }
        Ok(())
    }

    fn compile_show(
        &mut self,
        name: &Name,
        frame: Option<u8>,
        location: &SourceLocation,
        output: &mut Bytecode,
    ) -> Result<(), Diagnostic> {
        let appearance = self.arena.get_appearance(name)?;
        let frame_count = appearance.big.as_ref().map_or(appearance.frames, Big::frame_count);
        if let Some(frame) = frame.filter(|frame| *frame > frame_count) {
            let message = format!(
                "`frame` is {frame}, but the frame count of `{}` is {frame_count}",
                name.text
            );
            return Err(location.error(message));
        }
        if let Some(mut big) = appearance.big {
            if let Some(frame) = frame {
                big.select_frame(frame - 1);
            }
            // The image is the boss's own, so this takes no time.
            let animation = self.arena.request_boss_animation(name, &big, None);
            output.emit_with_address(PathOp::Prepare, animation);
            return Ok(());
        }
        let timer =
            if frame.is_some() { STILL_TIMER } else { self.arena.request_animation_timer(name)? };
        output.emit(PathOp::Show, [timer.into()]);
        output.data.bytes([appearance.sprite_frame + frame.map_or(0, |frame| frame - 1)]);
        Ok(())
    }

    fn compile_spawn(&mut self, spawn: &Spawn, output: &mut Bytecode) -> Result<(), Diagnostic> {
        let enemy = self.arena.scope.find_enemy(&spawn.enemy)?;
        let path = match (&spawn.path, &enemy.settings.path) {
            (None, Some(path)) if enemy.is_pickup() => {
                self.arena.request_path(None, Script::Unmirrored(path.text.clone()))
            }
            (path, own_path) => {
                self.arena.request_path(path.as_ref().or(own_path.as_ref()), Script::Stand)
            }
        };
        let is_retried = spawn.is_child && enemy.settings.role == Role::WeakPoint;
        let flags = u8::from(spawn.is_mirrored) << flag::MIRROR_Y
            | u8::from(is_retried) << flag::WEAK_POINT;
        output.emit(if spawn.is_child { PathOp::Child } else { PathOp::Spawn }, []);
        output.data.record(
            self.build_spawn_parameters(&spawn.enemy, path)?
                .byte(SpawnParameters::flags, flags)
                .byte(SpawnParameters::x, spawn.offset[0])
                .byte(SpawnParameters::y, spawn.offset[1]),
        );
        // The actor stands still between retries.
        output.is_velocity_pending |= is_retried;
        Ok(())
    }

    /// Emits the command that starts the first segment, and the script that every segment runs.
    fn compile_tail(
        &mut self,
        segment_count: u8,
        enemy: &Name,
        gap_frames: u8,
        output: &mut Bytecode,
    ) -> Result<(), Diagnostic> {
        // A segment reads its leader's position after the leader's move, which is a frame ahead.
        let period = i32::from(gap_frames) + 1;
        let (segment_script, end) = (Label::new(), Label::new());
        output.emit(PathOp::Segment, [segment_count.into(), period]);
        output.data.record(self.build_spawn_parameters(enemy, segment_script)?);
        output.emit_with_address(PathOp::Jump, end);
        output.data.define_label(segment_script);
        output.emit(PathOp::Segment, [0, period]);
        output.data.record(self.build_spawn_parameters(enemy, segment_script)?);
        output.emit(PathOp::Follow, [(256 + period / 2) / period]);
        output.data.define_label(end);
        Ok(())
    }

    fn build_spawn_parameters(&mut self, enemy: &Name, path: Label) -> Result<Record, Diagnostic> {
        Ok(Record::new(SpawnParameters::SIZE)
            .word(SpawnParameters::actor_type, self.arena.request_small_actor_type(enemy)?)
            .word(SpawnParameters::path, path))
    }
}
