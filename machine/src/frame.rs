//! The events of one frame.

use crate::{Location, Screen};

/// A switch from one screen to the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flip {
    /// The T-state within the frame.
    pub t: u32,
    /// The bank shown from then on: 5 or 7.
    pub bank: u8,
}

/// A change of the border's colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BorderChange {
    /// The T-state within the frame.
    pub t: u32,
    /// The new colour, 0 to 7.
    pub colour: u8,
}

/// What a program did in one frame, which runs from interrupt to interrupt.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FrameReport {
    /// The frame's number, from 0.
    pub frame: u64,
    /// T-states spent waiting after a `halt`.
    pub halted_t: u32,
    /// Every change of the shown screen, in order.
    pub flips: Vec<Flip>,
    /// Every change of the border, in order.
    pub border_changes: Vec<BorderChange>,
    /// A bit for each pixel line, a byte for each row of cells.
    lines_changed: [u8; Screen::ROWS],
}

impl FrameReport {
    /// Whether the shown screen changed.
    pub fn flipped(&self) -> bool {
        !self.flips.is_empty()
    }

    /// The pixel lines, from the top, on which the CPU changed a screen while
    /// that screen was shown. An attribute counts for all of its eight lines.
    pub fn lines_changed_while_shown(&self) -> Vec<usize> {
        (0..Screen::HEIGHT).filter(|y| self.lines_changed[y / 8] & (1 << (y % 8)) != 0).collect()
    }
}

/// A write to either screen, with the previous value.
#[derive(Clone, Copy)]
pub(crate) struct ScreenWrite {
    pub t: u32,
    pub location: Location,
    pub old: u8,
}

/// A frame's report, and the other data needed to render the frame afterwards.
#[derive(Clone, Default)]
pub(crate) struct FrameLog {
    pub report: FrameReport,
    pub screen_writes: Vec<ScreenWrite>,
    first_border: u8,
    first_shown_bank: u8,
}

impl FrameLog {
    pub fn restart(&mut self, frame: u64, border: u8, shown_bank: u8) {
        self.report = FrameReport { frame, ..FrameReport::default() };
        self.screen_writes.clear();
        self.first_border = border;
        self.first_shown_bank = shown_bank;
    }

    #[inline]
    pub fn record_screen_write(&mut self, t: u32, location: Location, old: u8, shown: bool) {
        self.screen_writes.push(ScreenWrite { t, location, old });
        if shown {
            for y in Screen::get_affected_lines(location.offset.into()) {
                self.report.lines_changed[y / 8] |= 1 << (y % 8);
            }
        }
    }

    pub fn get_border_at(&self, t: u32) -> u8 {
        let change = self.report.border_changes.iter().rfind(|change| change.t <= t);
        change.map_or(self.first_border, |change| change.colour)
    }

    pub fn get_shown_bank_at(&self, t: u32) -> u8 {
        let flip = self.report.flips.iter().rfind(|flip| flip.t <= t);
        flip.map_or(self.first_shown_bank, |flip| flip.bank)
    }
}
