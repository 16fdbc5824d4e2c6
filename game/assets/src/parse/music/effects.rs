//! Reads `effects.sfx`.

use xeo3_format::sound::MAX_EFFECTS;

use super::definitions::read_definitions;
use super::instrument::{Usage, read_instrument};
use super::lexer::Block;
use super::score::Instrument;
use crate::diagnostic::Diagnostics;

const EFFECT: &str = "effect";
/// Marks the priority of the harmony's notes among the effects.
const HARMONY: &str = "harmony";
pub const KEYWORDS: [&str; 2] = [EFFECT, HARMONY];

/// Returns the effects, and the number of them that precede the `harmony` line.
pub fn read_effects(
    blocks: &[Block],
    diagnostics: &mut Diagnostics,
) -> (Vec<(String, Instrument)>, usize) {
    let effects =
        read_definitions(blocks, EFFECT, MAX_EFFECTS, diagnostics, |block, diagnostics| {
            read_instrument(block, Usage::Effect, diagnostics)
        });
    let mut markers =
        blocks.iter().enumerate().filter(|(_, block)| block.keyword().text == HARMONY);
    let background_count = markers.next().map_or(0, |(index, block)| {
        diagnostics.report_if_error(
            block.expect_no_argument().and_then(|()| block.expect_no_body(&KEYWORDS)),
        );
        index.min(effects.len())
    });
    if let Some((_, second)) = markers.next() {
        diagnostics.add(second.keyword().error(format!("`{HARMONY}` is given twice")));
    }
    let effects = effects
        .into_iter()
        .map(|(name, effect)| (name, effect.unwrap_or_else(Instrument::silence)));
    (effects.collect(), background_count)
}
