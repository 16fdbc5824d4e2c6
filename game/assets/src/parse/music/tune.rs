//! Reads a `.tune` file: its settings, then its instruments, patterns and sections.

use std::ops::RangeInclusive;
use std::sync::Arc;

use xeo3_format::sound::TEMPOS;

use super::definitions::{Definitions, read_definitions};
use super::instrument::{Usage, read_instrument};
use super::lexer::{Block, TUNE_KEYWORDS, get_only_argument};
use super::order::read_orders;
use super::pattern::{check_instrument_name, read_pattern};
use super::score::{Instrument, Tune};
use crate::diagnostic::{Diagnostic, Diagnostics, SourceLocation};

/// The maximum number of instruments, and of patterns, in one file.
const MAX_DEFINITIONS: usize = 200;
const DEFAULT_BAR_STEPS: i32 = 16;

pub fn read_tune(
    blocks: &[Block],
    file: &SourceLocation,
    shared_instruments: &Definitions<Arc<Instrument>>,
    diagnostics: &mut Diagnostics,
) -> Option<Tune> {
    let tempo = diagnostics.report_if_error(read_number(blocks, "tempo", TEMPOS)).flatten();
    let echo_fade = diagnostics.report_if_error(read_number(blocks, "echo_fade", 0..=14)).flatten();
    let bar_steps = diagnostics.report_if_error(read_number(blocks, "bar", 1..=64)).flatten();
    let bar_steps = bar_steps.unwrap_or(DEFAULT_BAR_STEPS) as usize;

    // Lookup finds the first match, so the tune's instruments shadow shared ones.
    let mut instruments = read_instruments(blocks, diagnostics);
    instruments.extend(shared_instruments.iter().cloned());
    let patterns =
        read_definitions(blocks, "pattern", MAX_DEFINITIONS, diagnostics, |block, diagnostics| {
            read_pattern(block, &instruments, bar_steps, diagnostics)
        });

    let mut tune = Tune::default();
    tune.tempo = tempo.map_or(tune.tempo, |tempo| tempo as u32);
    tune.echo_fade = echo_fade.map_or(tune.echo_fade, |fade| fade as u8);
    read_orders(blocks, &patterns, tune, file, diagnostics)
}

pub fn read_instruments(
    blocks: &[Block],
    diagnostics: &mut Diagnostics,
) -> Definitions<Arc<Instrument>> {
    read_definitions(blocks, "instrument", MAX_DEFINITIONS, diagnostics, |block, diagnostics| {
        diagnostics.report_if_error(check_instrument_name(block.header.get(1)?))?;
        read_instrument(block, Usage::Instrument, diagnostics).map(Arc::new)
    })
}

/// Returns the number after `keyword`, if the tune has such a line.
fn read_number(
    blocks: &[Block],
    keyword: &str,
    range: RangeInclusive<i32>,
) -> Result<Option<i32>, Diagnostic> {
    let mut matches = blocks.iter().filter(|block| block.keyword().text == keyword);
    let Some(block) = matches.next() else { return Ok(None) };
    if let Some(second) = matches.next() {
        return Err(second.keyword().error(format!("`{keyword}` is given twice")));
    }
    block.expect_no_body(&TUNE_KEYWORDS)?;
    let argument = get_only_argument(&block.header, "a number")?;
    argument.parse_number(&format!("`{keyword}`"), range).map(Some)
}
