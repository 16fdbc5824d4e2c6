//! Detects harmful actors that enter from the left edge without a warning.

use std::ops::Range;

use xeo3_format::records::flag;

use crate::session::{ActorView, FRAMES_PER_SECOND, Session};

/// A harmful actor that appears left of this x is a candidate. A warning is a harmless sprite left
/// of twice this x.
const EDGE_X: i32 = 12;
/// A warning covers this many cell rows above and below its own.
const WARNING_ROW_RADIUS: i32 = 4;
/// How many frames before the spawn a warning must have been visible.
const WARNING_LEAD_FRAMES: Range<usize> = FRAMES_PER_SECOND / 2..4 * FRAMES_PER_SECOND;

/// The state of one frame, as bit sets of actor slots and of cell rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RearSpawnTracker {
    harmful_slots: u64,
    /// Actors that have just appeared at the edge. Their direction is known only one frame later,
    /// because a new actor has no velocity until its path has run.
    candidate_slots: u64,
    entered_rows: u32,
    warned_rows: u32,
}

impl RearSpawnTracker {
    /// The state of the next display refresh. `has_updated` is false if the game logic did not run.
    pub fn advance(self, session: &Session, actors: &[ActorView], has_updated: bool) -> Self {
        if !has_updated {
            return Self { entered_rows: 0, ..self };
        }
        let get_row_bit = |row: i32| 1 << row.clamp(0, u32::BITS as i32 - 1);
        let mut next = Self::default();
        for actor in actors.iter().filter(|actor| actor.is_in_view()) {
            let slot_bit = 1 << actor.slot;
            if actor.has(flag::HARMS_SHIP) {
                next.harmful_slots |= slot_bit;
                if actor.x < EDGE_X && self.harmful_slots & slot_bit == 0 {
                    next.candidate_slots |= slot_bit;
                } else if self.candidate_slots & slot_bit != 0
                    && session.get_actor_details(actor).body.velocity[0] >= 0.0
                {
                    next.entered_rows |= get_row_bit(actor.y / 8);
                }
            } else if actor.is_sprite && actor.x < 2 * EDGE_X && !session.is_charge_glow(actor) {
                for offset in -WARNING_ROW_RADIUS..=WARNING_ROW_RADIUS {
                    next.warned_rows |= get_row_bit(actor.y / 8 + offset);
                }
            }
        }
        next
    }

    /// Whether an actor entered in this frame on a row that had no warning. `history` has the
    /// earlier frames, newest first.
    pub fn is_unwarned_spawn(self, history: impl Iterator<Item = Self>) -> bool {
        let lead = history.take(WARNING_LEAD_FRAMES.end).skip(WARNING_LEAD_FRAMES.start);
        self.entered_rows != 0
            && self.entered_rows & !lead.fold(0, |rows, frame| rows | frame.warned_rows) != 0
    }
}
