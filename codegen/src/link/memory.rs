//! The free and occupied ranges of each bank, in each phase.

use super::block::{Block, PAGE};
use crate::{BANK_SIZE, Banks, Phase};
use std::ops::Range;

/// Free offsets, in ascending order.
type Gaps = Vec<Range<usize>>;

pub(super) struct Placement<'a> {
    pub block: &'a Block,
    pub banks: Banks,
    pub offset: usize,
}

pub(super) struct Memory<'a> {
    phases: &'a [Phase],
    /// For each bank, the gaps in each of `phases`, and then those that are free in all of them.
    gaps: [Vec<Gaps>; 8],
    pub placements: Vec<Placement<'a>>,
}

impl<'a> Memory<'a> {
    pub fn new(phases: &'a [Phase]) -> Self {
        let whole_bank = Gaps::from_iter(Some(0..BANK_SIZE));
        let gaps = std::array::from_fn(|_| vec![whole_bank.clone(); phases.len() + 1]);
        Self { phases, gaps, placements: Vec::new() }
    }

    /// The ranges of `bank` that no block occupies in any phase.
    pub fn get_unused_ranges(&self, bank: u8) -> &[Range<usize>] {
        &self.gaps[usize::from(bank)][self.phases.len()]
    }

    /// The lists of gaps in `bank` that `block` must fit in.
    pub fn get_gap_lists(&self, block: &Block, bank: u8) -> impl Iterator<Item = &Gaps> {
        let lists = self.gaps[usize::from(bank)].iter().enumerate();
        let is_needed = |index: usize| match self.phases.get(index) {
            Some(phase) => block.phases.contains(phase),
            None => block.phases.is_empty(),
        };
        lists.filter(move |(index, _)| is_needed(*index)).map(|(_, gaps)| gaps)
    }

    pub fn add(&mut self, block: &'a Block, banks: Banks, offset: usize) {
        for bank in banks.iter() {
            for (index, gaps) in self.gaps[usize::from(bank)].iter_mut().enumerate() {
                if self.phases.get(index).is_none_or(|&phase| block.exists_in(phase)) {
                    for span in &block.spans {
                        remove_range(gaps, offset + span.start..offset + span.end);
                    }
                }
            }
        }
        self.placements.push(Placement { block, banks, offset });
    }

    /// The lowest offset from `offset` on at which `block` fits in all of `banks`.
    pub fn find_next_fit(&self, block: &Block, banks: Banks, mut offset: usize) -> Option<usize> {
        loop {
            let previous_offset = offset;
            offset = offset.next_multiple_of(block.align);
            for range in block.single_page_ranges.iter().filter(|range| !range.is_empty()) {
                if (offset + range.start) % PAGE + range.len() > PAGE {
                    offset = (offset + range.start).next_multiple_of(PAGE) - range.start;
                }
            }
            for gaps in banks.iter().flat_map(|bank| self.get_gap_lists(block, bank)) {
                for span in &block.spans {
                    let start = |gap: &Range<usize>| gap.start.max(offset + span.start);
                    let gap = gaps.iter().find(|gap| start(gap) + span.len() <= gap.end)?;
                    offset = start(gap) - span.start;
                }
            }
            if offset >= BANK_SIZE {
                return None;
            }
            if offset == previous_offset {
                return Some(offset);
            }
        }
    }

    /// The fit that overlaps blocks of other phases the most, if there is one that overlaps any.
    pub fn find_shared_fit(&self, block: &Block, banks: Banks) -> Option<usize> {
        let is_shareable = |placement: &&Placement| {
            !block.phases.is_empty()
                && !placement.block.phases.is_empty()
                && placement.banks.contains(banks)
        };
        let starts = self.placements.iter().filter(is_shareable).flat_map(|placement| {
            let right_aligned =
                (placement.offset + placement.block.size).saturating_sub(block.size);
            [placement.offset, right_aligned / block.align * block.align]
        });
        let unused = self.get_unused_ranges(banks.iter().next()?);
        let count_unshared_bytes = |offset: usize| -> usize {
            let end = offset + block.size;
            unused.iter().map(|gap| gap.end.min(end).saturating_sub(gap.start.max(offset))).sum()
        };
        let fits = starts.filter_map(|start| self.find_next_fit(block, banks, start));
        let best = fits.map(|offset| (count_unshared_bytes(offset), offset)).min();
        best.filter(|&(unshared, _)| unshared < block.size).map(|(_, offset)| offset)
    }
}

fn remove_range(gaps: &mut Gaps, removed: Range<usize>) {
    let first = gaps.partition_point(|gap| gap.end <= removed.start);
    let end = gaps.partition_point(|gap| gap.start < removed.end);
    if first < end {
        let remainders = [gaps[first].start..removed.start, removed.end..gaps[end - 1].end];
        gaps.splice(first..end, remainders.into_iter().filter(|gap| !gap.is_empty()));
    }
}
