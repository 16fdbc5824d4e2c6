//! Explains why a section does not fit, and lists what occupies its banks.

use super::block::Block;
use super::memory::{Memory, Placement};
use crate::error::format_count;
use crate::program::Program;
use crate::{BANK_SIZE, Diagnostic, Errors, PlacementError};
use std::cmp::Reverse;
use std::fmt::Write;
use std::ops::Range;

/// How many of a bank's largest sections are named.
const MAX_LISTED_COUNT: usize = 8;

/// Explains the failure of the first of `unplaced`.
pub(super) fn explain_failure(program: &Program, memory: &Memory, unplaced: &[&Block]) -> Errors {
    let get_unit = |block: &Block| &program.units[block.members[0].0];
    let (block, size) = (unplaced[0], count_bytes(&unplaced[..1]));
    let name = get_unit(block).name().to_string();
    let mut message = format!("`{name}` ({}) does not fit", format_count(size, "byte"));
    for bank in block.banks.iter() {
        let (reason, mut conflicts) = match block.at {
            Some(at) => explain_fixed_failure(memory, block, bank, at..at + block.size),
            None => explain_floating_failure(memory, bank, unplaced),
        };
        let _ = write!(message, "\n  bank {bank} {reason}");
        conflicts.sort_by_key(|&conflict| Reverse(count_bytes(&[conflict])));
        let (largest, others) = conflicts.split_at(conflicts.len().min(MAX_LISTED_COUNT));
        for &it in largest {
            let _ = write!(message, "\n  {:>7}  {}", count_bytes(&[it]), get_unit(it).name());
        }
        if !others.is_empty() {
            let _ = write!(message, "\n  {:>7}  in {} more", count_bytes(others), others.len());
        }
    }
    let gaps = block.banks.iter().flat_map(|bank| memory.get_unused_ranges(bank));
    let competing: Vec<&Block> =
        unplaced.iter().copied().filter(|other| block.banks.contains(other.banks)).collect();
    let placement_error = Some(PlacementError {
        name,
        size,
        banks: block.banks.iter().collect(),
        excess: count_bytes(&competing).saturating_sub(gaps.map(Range::len).sum()),
    });
    let source = get_unit(block).definition().source;
    Errors(vec![Diagnostic { source, message, placement_error }])
}

fn count_bytes(blocks: &[&Block]) -> usize {
    blocks.iter().flat_map(|block| &block.spans).map(Range::len).sum()
}

/// The blocks in `bank` that reach into `offsets` and have a phase in common with `block`.
fn find_overlapping_blocks<'a>(
    memory: &Memory<'a>,
    block: &Block,
    bank: u8,
    offsets: Range<usize>,
) -> Vec<&'a Block> {
    let overlaps = |&&Placement { block: other, banks, offset }: &&Placement| {
        banks.contains(bank)
            && offset < offsets.end
            && offsets.start < offset + other.size
            && block.coexists_with(other)
    };
    memory.placements.iter().filter(overlaps).map(|placement| placement.block).collect()
}

fn explain_fixed_failure<'a>(
    memory: &Memory<'a>,
    block: &Block,
    bank: u8,
    offsets: Range<usize>,
) -> (String, Vec<&'a Block>) {
    if offsets.end > BANK_SIZE {
        return (
            format!("ends {} too soon", format_count(offsets.end - BANK_SIZE, "byte")),
            Vec::new(),
        );
    }
    let conflicts = find_overlapping_blocks(memory, block, bank, offsets);
    let reason = if conflicts.is_empty() { "has a page boundary" } else { "is occupied" };
    (format!("{reason} at that address"), conflicts)
}

fn explain_floating_failure<'a>(
    memory: &Memory<'a>,
    bank: u8,
    unplaced: &[&'a Block],
) -> (String, Vec<&'a Block>) {
    let block = unplaced[0];
    let needs_bank = |other: &&Block| {
        other.banks.contains(bank)
            && (other.mirrored || other.banks.count() == 1)
            && block.coexists_with(other)
    };
    let waiting: Vec<&Block> = unplaced[1..].iter().copied().filter(needs_bank).collect();
    let required = count_bytes(&[block]) + count_bytes(&waiting);
    let measure = |gaps: &Vec<Range<usize>>| -> (usize, usize) {
        (gaps.iter().map(Range::len).sum(), gaps.iter().map(Range::len).max().unwrap_or(0))
    };
    let (free, largest) = memory.get_gap_lists(block, bank).map(measure).min().unwrap_or_default();
    let reason = match required > free {
        true => format!("is {} too small", format_count(required - free, "byte")),
        false => format!(
            "has {} free, but no gap that meets the constraints (the largest is {largest})",
            format_count(free, "byte")
        ),
    };
    (reason, [find_overlapping_blocks(memory, block, bank, 0..BANK_SIZE), waiting].concat())
}
