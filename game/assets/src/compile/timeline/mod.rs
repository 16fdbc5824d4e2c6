//! Compiles a level's timeline.

mod checkpoint;
mod wave;

use xeo3_codegen::prelude::*;
use xeo3_format::opcodes::{CLEAR_POLL_FRAMES, TimelineOp};
use xeo3_format::records::MAX_ARENA_SIZE;
use xeo3_format::screen::VISIBLE_COLUMNS;
use xeo3_format::terrain::FULL_SPEED;

use super::arena::Arena;
use super::chunk::{Chunk, split};
use super::contents::ItemKind;
use super::effects::encode_effect;
use crate::diagnostic::{Diagnostic, SourceLocation};
use crate::parse::script::{Action, Block, Statement, TimelineCommand, Wave};
use crate::parse::terrain::Terrain;
pub use wave::get_start_x;

/// The time after a victory in which the last explosions end and the last coins are collected.
const VICTORY_FRAMES: u8 = 250;
const HALF_PIXELS_PER_COLUMN: usize = 8 * FULL_SPEED as usize;

/// A compiled wave, for the tools.
#[derive(Clone, Debug)]
pub struct WaveInfo {
    /// The earliest column at which it can start.
    pub column: usize,
    pub location: SourceLocation,
    pub wave: Wave,
    /// The address of its `WaveDefinition`.
    pub order: Label,
}

#[derive(Default)]
pub struct Timeline {
    /// The address of the `Checkpoint` at which play starts.
    pub start: Label,
    pub waves: Vec<WaveInfo>,
    /// The earliest column of each checkpoint.
    pub checkpoints: Vec<usize>,
    /// The address of each checkpoint's `Checkpoint`.
    pub checkpoint_records: Vec<Label>,
    /// The columns of the blocks that stop the scroll.
    pub stops: Vec<usize>,
}

struct Compiler<'a, 'b> {
    arena: &'a mut Arena<'b>,
    terrain: &'a Terrain,
    data: Chunk,
    /// The half pixels of the map that have entered the screen when the next command runs.
    position: usize,
    /// Whether a wait of unknown length, while scrolling, may have increased the position.
    is_position_lower_bound: bool,
    block_column: usize,
    /// In half pixels per frame.
    scroll_speed: u8,
    tune: u8,
    has_had_big_boss: bool,
    /// Whether a big boss, and whether a boss with more than 255 hits, may still be alive.
    is_big_boss_active: bool,
    is_reserve_in_use: bool,
    timeline: Timeline,
}

/// Compiles `blocks` into `arena`. Play starts once `start_column` columns have entered.
pub fn compile(
    arena: &mut Arena,
    blocks: &[Block],
    terrain: &Terrain,
    tune: u8,
    start_column: usize,
) -> Result<Timeline, Diagnostic> {
    let mut compiler = Compiler {
        arena,
        terrain,
        data: Chunk::default(),
        position: VISIBLE_COLUMNS * HALF_PIXELS_PER_COLUMN,
        is_position_lower_bound: false,
        block_column: 0,
        scroll_speed: FULL_SPEED,
        tune,
        has_had_big_boss: false,
        is_big_boss_active: false,
        is_reserve_in_use: false,
        timeline: Timeline::default(),
    };
    let mut blocks: Vec<&Block> = blocks.iter().collect();
    blocks.sort_by_key(|block| block.column);
    let (skipped, played) =
        blocks.split_at(blocks.partition_point(|block| usize::from(block.column) < start_column));
    skipped.iter().try_for_each(|block| compiler.compile_block(block))?;
    let start_column = start_column.max(VISIBLE_COLUMNS);
    compiler.position = start_column * HALF_PIXELS_PER_COLUMN;
    compiler.is_position_lower_bound = false;
    // Play starts after this record, so the interpreter never executes it.
    let location = terrain.location(start_column - 1, 0);
    compiler.timeline.start = compiler.emit_checkpoint_record(false, &location)?;
    played.iter().try_for_each(|block| compiler.compile_block(block))?;
    compiler.emit_ending();
    let Compiler { data, timeline, .. } = compiler;
    arena.add_item(ItemKind::Timeline, "", "", data);
    Ok(timeline)
}

impl Compiler<'_, '_> {
    fn emit<const N: usize>(&mut self, opcode: TimelineOp, operands: [Expr; N]) {
        self.data.bytes([(opcode as u8).into()].into_iter().chain(operands));
    }

    /// The number of columns that have begun to enter the screen.
    fn get_column_count(&self) -> usize {
        self.position.div_ceil(HALF_PIXELS_PER_COLUMN).min(self.terrain.columns.len())
    }

    fn emit_ending(&mut self) {
        if self.scroll_speed > 0 {
            self.emit_wait_for_column(self.terrain.columns.len() - 1);
        }
        self.emit(TimelineOp::Clear, [0.into()]);
        self.emit(TimelineOp::Victory, []);
        self.emit(TimelineOp::Wait, [VICTORY_FRAMES.into()]);
        self.emit(TimelineOp::Finish, []);
    }

    fn emit_wait_for_column(&mut self, column: usize) {
        if column >= self.get_column_count() {
            self.emit(TimelineOp::Until, [low(column), high(column)]);
            self.position = column * HALF_PIXELS_PER_COLUMN + HALF_PIXELS_PER_COLUMN / 2;
            self.is_position_lower_bound = false;
        }
    }

    fn emit_wait(&mut self, frames: u16) {
        split(frames, u8::MAX).for_each(|frames| self.emit(TimelineOp::Wait, [frames.into()]));
        self.position += usize::from(frames) * usize::from(self.scroll_speed);
    }

    fn compile_block(&mut self, block: &Block) -> Result<(), Diagnostic> {
        let (column, last_column) = (usize::from(block.column), self.terrain.columns.len() - 1);
        if column > last_column {
            let message =
                format!("`column` is {column}, but the map's last column is {last_column}");
            return Err(block.location.error(message));
        }
        let is_ahead = column >= self.get_column_count();
        if self.scroll_speed == 0 && is_ahead && block.max_enemy_count.is_none() {
            let message = format!("the scroll has stopped, so column {column} never comes");
            return Err(block.location.error(message).help("end the block before with `scroll 1`"));
        }
        self.block_column = column;
        self.emit_prefetch(&block.statements)?;
        match block.max_enemy_count {
            Some(count) if is_ahead => {
                self.emit(TimelineOp::ClearOrUntil, [count.into(), low(column), high(column)]);
                self.is_position_lower_bound |= self.scroll_speed > 0;
            }
            _ => self.emit_wait_for_column(column),
        }
        self.compile_statements(&block.statements)
    }

    fn compile_statements(
        &mut self,
        statements: &[Statement<TimelineCommand>],
    ) -> Result<(), Diagnostic> {
        for Statement { action, location } in statements {
            match action {
                Action::Command(command) => self.compile_command(command, location)?,
                Action::Repeat(None, _) => {
                    let error = location.error("a timeline cannot repeat for ever");
                    return Err(error.help("give a count"));
                }
                Action::Repeat(Some(count), body) => {
                    (0..*count).try_for_each(|_| self.compile_statements(body))?;
                }
            }
            if self.data.size() > MAX_ARENA_SIZE {
                return Err(location.error("the timeline is too long to fit in memory"));
            }
        }
        Ok(())
    }

    fn compile_command(
        &mut self,
        command: &TimelineCommand,
        location: &SourceLocation,
    ) -> Result<(), Diagnostic> {
        match *command {
            TimelineCommand::Wave(ref wave) => self.compile_wave(wave, location)?,
            TimelineCommand::Wait(frames) => self.emit_wait(frames),
            TimelineCommand::WaitUntilClear { max_enemy_count, timeout_frames } => {
                if let Some(frames) = timeout_frames {
                    let poll_frames = u16::from(CLEAR_POLL_FRAMES);
                    self.emit_wait(frames % poll_frames);
                    let poll_count = frames / poll_frames;
                    self.emit(TimelineOp::ClearOrWait, [max_enemy_count.into(), poll_count.into()]);
                } else {
                    self.emit(TimelineOp::Clear, [max_enemy_count.into()]);
                    if max_enemy_count == 0 {
                        (self.is_big_boss_active, self.is_reserve_in_use) = (false, false);
                    }
                }
                self.is_position_lower_bound |= self.scroll_speed > 0;
            }
            TimelineCommand::Scroll(speed) if speed > 0 && self.has_had_big_boss => {
                let error = location.error("the scroll cannot start again after a big boss");
                return Err(error.help("a big boss uses the memory of the scrolling terrain"));
            }
            TimelineCommand::Scroll(speed) => {
                // A new speed takes effect at the end of the column.
                if speed != self.scroll_speed {
                    self.position = self.get_column_count() * HALF_PIXELS_PER_COLUMN;
                }
                self.scroll_speed = speed;
                self.timeline.stops.extend((speed == 0).then_some(self.block_column));
                self.emit(TimelineOp::Scroll, [speed.into()]);
            }
            TimelineCommand::Checkpoint => self.compile_checkpoint(location)?,
            TimelineCommand::Music(ref name) => {
                self.tune = self.arena.request_tune(name)?;
                self.emit(TimelineOp::Music, [self.tune.into()]);
            }
            TimelineCommand::Effect(ref effect) => {
                let (_, opcode, operands) = encode_effect(effect, self.arena.sound)?;
                self.emit(opcode, []);
                self.data.bytes(operands);
            }
        }
        Ok(())
    }
}
