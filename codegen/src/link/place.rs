//! Finds a bank and an address for each section.
//!
//! The most constrained go first, each into the lowest gap that fits it, so small sections fill
//! the gaps that aligned ones leave. A section with phases goes over those of other phases if it can.

use super::block::{Block, create_blocks};
use super::memory::{Memory, Placement};
use super::placement_error::explain_failure;
use crate::ir::banks::{PAGED_SLOT, get_home_slot};
use crate::program::Program;
use crate::{Banks, Errors};
use fastrand::Rng;
use std::cmp::Reverse;

/// Banks that are always mapped are the scarcest, so they are used last.
const BANK_PREFERENCE: [u8; 8] = [0, 1, 3, 4, 6, 7, 2, 5];

/// How often a block that does not fit is moved to the front for another attempt.
const MAX_RETRY_COUNT: usize = 32;

pub(super) fn place(program: &mut Program, seed: Option<u64>) -> Result<(), Errors> {
    let (blocks, phases) = (create_blocks(program)?, program.phases.clone());
    let mut order: Vec<&Block> = blocks.iter().collect();
    order.sort_by_key(|block| block.get_placement_order());
    let fixed_count = order.partition_point(|block| block.at.is_some());

    let mut shuffle =
        seed.map(|seed| Shuffle { random: Rng::with_seed(seed), full_banks: Banks::NONE });
    let mut first_failure = None;
    for _ in 0..=MAX_RETRY_COUNT {
        let mut memory = Memory::new(&phases);
        let failed = order.iter().position(|block| {
            let position = find_position(&memory, block, &mut shuffle);
            position.map(|(banks, offset)| memory.add(block, banks, offset)).is_none()
        });
        let Some(failed) = failed else {
            assign_addresses(&memory, program);
            return Ok(());
        };
        first_failure.get_or_insert((memory, order[failed..].to_vec()));
        if failed <= fixed_count {
            break;
        }
        if let Some(Shuffle { full_banks, .. }) = &mut shuffle {
            *full_banks = full_banks.or(order[failed].banks);
        }
        order[fixed_count..=failed].rotate_right(1);
    }
    let (memory, unplaced) = first_failure.expect("the loop runs at least once");
    Err(explain_failure(program, &memory, &unplaced))
}

impl Block {
    /// A sort key that puts the most constrained blocks first.
    pub(super) fn get_placement_order(&self) -> impl Ord + use<> {
        let bank_count = if self.mirrored { 0 } else { self.banks.count() };
        let can_cross_pages = self.single_page_ranges.is_empty();
        // Stored copies come late, so that their sizes affect few of the addresses in them.
        let looseness = (self.at.is_none(), bank_count, self.is_stored_copy && bank_count == 1);
        (looseness, Reverse(self.align), can_cross_pages, Reverse(self.size))
    }
}

struct Shuffle {
    random: Rng,
    /// Banks that have proved too full to leave holes in.
    full_banks: Banks,
}

/// The banks and the offset at which to put `block`.
fn find_position(
    memory: &Memory,
    block: &Block,
    shuffle: &mut Option<Shuffle>,
) -> Option<(Banks, usize)> {
    let preferred = BANK_PREFERENCE.map(Banks::from).into_iter();
    let mut choices: Vec<Banks> = match block.mirrored {
        true => vec![block.banks],
        false => preferred.filter(|&bank| block.banks.contains(bank)).collect(),
    };
    if let Some(Shuffle { random, .. }) = shuffle {
        random.shuffle(&mut choices);
    }
    if block.at.is_none() {
        let find_shared = |&banks: &Banks| Some((banks, memory.find_shared_fit(block, banks)?));
        if let Some(position) = choices.iter().find_map(find_shared) {
            return Some(position);
        }
    }
    choices.into_iter().find_map(|banks| {
        let offset = match (block.at, &mut *shuffle) {
            (Some(at), _) => memory.find_next_fit(block, banks, at).filter(|&offset| offset == at),
            (None, Some(shuffle)) => find_random_fit(memory, block, banks, shuffle),
            (None, None) => memory.find_next_fit(block, banks, 0),
        };
        Some((banks, offset?))
    })
}

/// A fit in a random gap: anywhere in it or, in a full bank, at one end.
fn find_random_fit(
    memory: &Memory,
    block: &Block,
    banks: Banks,
    Shuffle { random, full_banks }: &mut Shuffle,
) -> Option<usize> {
    let gaps = memory.get_unused_ranges(banks.iter().next()?);
    let start = random.choice(gaps).map_or(0, |gap| {
        let slack = gap.len().saturating_sub(block.size) as u32;
        let is_full = banks.and(*full_banks) != Banks::NONE;
        let skipped = if is_full { slack * u32::from(random.bool()) } else { random.u32(..=slack) };
        (gap.start + skipped as usize) / block.align * block.align
    });
    memory.find_next_fit(block, banks, start).or_else(|| memory.find_next_fit(block, banks, 0))
}

fn assign_addresses(memory: &Memory, program: &mut Program) {
    for &Placement { block, banks, offset } in &memory.placements {
        let home_bank = banks.iter().next().filter(|_| !block.mirrored);
        let address = home_bank.map_or(PAGED_SLOT, get_home_slot) + offset;
        for &(unit, member_offset) in &block.members {
            program.units[unit].banks = banks;
            program.units[unit].address = address + member_offset;
        }
    }
}
