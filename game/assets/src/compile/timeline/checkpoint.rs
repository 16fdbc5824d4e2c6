//! Compiles checkpoints, and chooses the ship's start position at each.

use xeo3_codegen::prelude::*;
use xeo3_format::opcodes::TimelineOp;
use xeo3_format::records::Checkpoint;
use xeo3_format::screen::{
    MAX_Y, MIN_Y, PLAYFIELD_LINES, SPRITE_SIZE, START_X, VISIBLE_COLUMNS, X_BIAS, Y_BIAS,
};

use super::Compiler;
use crate::compile::record::Record;
use crate::diagnostic::{Diagnostic, SourceLocation};
use crate::parse::terrain::Terrain;

const LOOK_AHEAD_COLUMNS: isize = 24;
const SHIP_COLUMNS: usize = 3;
/// A moving checkpoint keeps the same start line while it is clear for this many columns.
const MIN_CLEAR_COLUMNS: usize = 10;

impl Compiler<'_, '_> {
    pub(super) fn compile_checkpoint(
        &mut self,
        location: &SourceLocation,
    ) -> Result<(), Diagnostic> {
        let is_moving = self.is_position_lower_bound;
        self.emit(
            if is_moving { TimelineOp::MovingCheckpoint } else { TimelineOp::Checkpoint },
            [],
        );
        let address = self.emit_checkpoint_record(is_moving, location)?;
        self.timeline.checkpoint_records.push(address);
        self.timeline.checkpoints.push(self.get_column_count() - 1);
        Ok(())
    }

    /// Emits a `Checkpoint` that resumes with the next command, and returns its address.
    pub(super) fn emit_checkpoint_record(
        &mut self,
        is_moving: bool,
        location: &SourceLocation,
    ) -> Result<Label, Diagnostic> {
        let (terrain, column_count) = (self.terrain, self.get_column_count());
        let mut line = find_safest_line(terrain, column_count).ok_or_else(|| {
            let message = format!("the ship has no space to start at column {}", column_count - 1);
            location.error(message).help("clear a gap in the terrain on the left of the screen")
        })?;
        let (address, next_command) = (self.data.here(), Label::new());
        let record = Record::new(Checkpoint::SIZE)
            .word(Checkpoint::column, column_count)
            .byte(Checkpoint::scroll, self.scroll_speed)
            .byte(Checkpoint::tune, self.tune)
            .byte(Checkpoint::ship_y, line - Y_BIAS)
            .word(Checkpoint::script, next_command);
        self.data.record(record);
        if is_moving {
            for column_count in column_count + 1..=terrain.columns.len() {
                let clear_count = count_clear_columns(terrain, column_count, line);
                if clear_count < MIN_CLEAR_COLUMNS
                    && let Some(safest) = find_safest_line(terrain, column_count)
                    && count_clear_columns(terrain, column_count, safest) > clear_count
                {
                    line = safest;
                    self.data.word(column_count);
                    self.data.bytes([line - Y_BIAS]);
                }
            }
            self.data.word(u16::MAX);
        }
        self.data.define_label(next_command);
        Ok(address)
    }
}

/// Counts the clear columns ahead of a ship whose top is on `line`, once `column_count` have entered.
fn count_clear_columns(terrain: &Terrain, column_count: usize, line: i32) -> usize {
    let first_column =
        column_count as isize - VISIBLE_COLUMNS as isize + ((START_X + X_BIAS) / 8 - 2) as isize;
    let is_clear = |column: isize, row: usize| {
        let has_enemy = terrain.placements.iter().any(|placement| {
            (0..2).contains(&(column - placement.column as isize))
                && (placement.row..placement.row + 2).contains(&row)
        });
        terrain.cell(column, row).is_blank() && !has_enemy
    };
    let rows = line as usize / 8..=(line as usize + SPRITE_SIZE - 1) / 8;
    let columns = first_column..first_column + LOOK_AHEAD_COLUMNS;
    columns.take_while(|&column| rows.clone().all(|row| is_clear(column, row))).count()
}

/// Returns the line for the ship's top that has the most clear columns ahead, if any has enough.
fn find_safest_line(terrain: &Terrain, column_count: usize) -> Option<i32> {
    let middle = (PLAYFIELD_LINES - SPRITE_SIZE) as i32 / 2;
    let lines = (MIN_Y + Y_BIAS..=MAX_Y + Y_BIAS).step_by(4);
    let (clear_count, line) = lines
        .map(|line| (count_clear_columns(terrain, column_count, line), line))
        .max_by_key(|&(clear_count, line)| (clear_count, -(line - middle).abs()))?;
    (clear_count >= SHIP_COLUMNS).then_some(line)
}
