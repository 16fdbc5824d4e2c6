//! Encodes the commands that paths and timelines share.

use xeo3_format::opcodes::{FLASH_COOLDOWN_FRAMES, PathOp, TimelineOp};

use super::music::Sound;
use crate::diagnostic::Diagnostic;
use crate::parse::script::Effect;

/// Returns the opcode of `effect` in each bytecode, and its operands, which are the same in both.
pub fn encode_effect(
    effect: &Effect,
    sound: &Sound,
) -> Result<(PathOp, TimelineOp, Vec<u8>), Diagnostic> {
    Ok(match effect {
        Effect::Sound(name) => {
            let number = sound.get_effect_number(&name.text, &name.location)?;
            (PathOp::Sound, TimelineOp::Sound, vec![number])
        }
        Effect::Text { pages, page_frames } => {
            let text = [pages.concat().as_bytes(), &[0]].concat();
            (PathOp::Text, TimelineOp::Text, [vec![*page_frames, text.len() as u8], text].concat())
        }
        Effect::Flash { colour, frames, includes_playfield } => {
            // Ink and paper both change, so pixels that are black on black stay invisible.
            let mask = if *includes_playfield { colour << 3 | colour } else { 0 };
            (PathOp::Flash, TimelineOp::Flash, vec![frames + FLASH_COOLDOWN_FRAMES, *colour, mask])
        }
    })
}
