//! Turns constraints into blocks to be placed.

use super::memory::Memory;
use crate::ir::banks::{PAGED_SLOT, format_alignment_error, get_home_slot};
use crate::ir::code::StatementKind;
use crate::program::Program;
use crate::{BANK_SIZE, Banks, Errors, Expr, Phase};
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::iter;
use std::ops::Range;

pub(super) const PAGE: usize = 256;

/// A section, an overlay or sections that share a page, with constraints that have been validated.
pub(super) struct Block {
    /// Each unit and its offset in the block.
    pub members: Vec<(usize, usize)>,
    pub size: usize,
    /// The occupied offsets.
    pub spans: Vec<Range<usize>>,
    pub banks: Banks,
    pub mirrored: bool,
    /// A fixed offset in the bank.
    pub at: Option<usize>,
    pub align: usize,
    /// Ranges of offsets that must each stay within a page.
    pub single_page_ranges: Vec<Range<usize>>,
    /// The phases in which it exists; if empty, all.
    pub phases: Vec<Phase>,
    /// The index of the first unit of its overlay, if it is part of one.
    overlay: Option<usize>,
    pub is_stored_copy: bool,
}

pub(super) fn create_blocks(program: &Program) -> Result<Vec<Block>, Errors> {
    let mut errors = Errors::default();
    let mut blocks = Vec::new();
    let units = program.units.iter().enumerate();
    let in_overlays =
        units.filter(|(index, unit)| unit.head != *index || unit.stored_copy.is_some());
    let overlays: BTreeSet<usize> = in_overlays.map(|(_, unit)| unit.head).collect();
    for (index, unit) in program.units.iter().enumerate() {
        if unit.definition().is_in_rom() {
            continue;
        }
        match Block::new(program, index, overlays.contains(&unit.head)) {
            Ok(block) => blocks.push(block),
            Err(message) => {
                errors.add(unit.definition().source, format!("`{}` {message}", unit.name()))
            }
        }
    }
    errors.into_result(())?;

    let mut errors = Errors::default();
    for (index, unit) in program.units.iter().enumerate() {
        if let Some(other) = &unit.definition().constraints.same_page {
            let other = program.resolve(Some(index), other.base().unwrap_or(other));
            if let Err(message) = other.and_then(|other| share_page(&mut blocks, other.unit, index))
            {
                errors.add(
                    unit.definition().source,
                    format!("`{}` cannot share that page: {message}", unit.name()),
                );
            }
        }
    }
    for head in overlays {
        let parts = blocks.extract_if(.., |block| block.overlay == Some(head)).collect();
        match merge_overlay(parts, head) {
            Ok(block) => blocks.push(block),
            Err(message) => {
                let unit = &program.units[head];
                errors
                    .add(unit.definition().source, format!("overlay `{}` {message}", unit.name()));
            }
        }
    }
    errors.into_result(())?;

    let mut errors = Errors::default();
    for (index, unit) in program.units.iter().enumerate() {
        if let Some(buffer) = &unit.definition().constraints.loaded_into
            && let Err(message) = merge_into_buffer(program, &mut blocks, index, buffer)
        {
            let message = format!("`{}` cannot be loaded into that buffer: {message}", unit.name());
            errors.add(unit.definition().source, message);
        }
    }
    errors.into_result(blocks)
}

impl Block {
    fn new(program: &Program, index: usize, is_in_overlay: bool) -> Result<Self, String> {
        let unit = &program.units[index];
        let constraints = &unit.definition().constraints;
        let (size, spans, mirrored) = (unit.size(), unit.spans(), constraints.mirrored);
        let in_screen_bank = matches!(constraints.at, Some(0x4000..0x8000));
        let mut banks = constraints.banks.unwrap_or(if in_screen_bank { 5 } else { 2 }.into());
        if !banks.is_valid() {
            return Err("asks for a bank that does not exist; they are 0 to 7".into());
        }

        let mut align = match constraints.align.unwrap_or(1) {
            align @ 1..=0x4000 if align.count_ones() == 1 => align as usize,
            align => return Err(format_alignment_error(align)),
        };
        if let Some(at) = constraints.at {
            let slot = usize::try_from(at).map(|at| at - at % BANK_SIZE);
            let shows_there =
                |&bank: &u8| slot == Ok(if mirrored { PAGED_SLOT } else { get_home_slot(bank) });
            let asked = banks;
            banks = asked.iter().filter(shows_there).collect();
            if banks == Banks::NONE {
                return Err(format!("cannot be at {at:#06X}, for {asked} is not addressed there"));
            }
            if !(at as usize).is_multiple_of(align) {
                return Err(format!("cannot be at {at:#06X} and aligned to {align}"));
            }
        } else {
            for statement in unit.statements() {
                if let StatementKind::Align(boundary) = statement.kind {
                    align = align.max(boundary);
                }
            }
        }

        let single_page_ranges = match constraints.no_page_cross {
            false => Vec::new(),
            true if size <= PAGE => iter::once(0..size).collect(),
            true => spans.clone(),
        };
        if let Some(long) = single_page_ranges.iter().find(|run| run.len() > PAGE) {
            return Err(format!("cannot stay within a page, for it is {} bytes long", long.len()));
        }
        let at = constraints.at.map(|at| at as usize % BANK_SIZE);
        let (members, phases) = (vec![(index, 0)], unit.phases.clone());
        let banks = if unit.head == index { banks } else { Banks::ANY };
        let overlay = is_in_overlay.then_some(unit.head);
        Ok(Self {
            members,
            size,
            spans,
            banks,
            mirrored,
            at,
            align,
            single_page_ranges,
            phases,
            overlay,
            is_stored_copy: unit.is_stored_copy,
        })
    }

    pub fn exists_in(&self, phase: Phase) -> bool {
        self.phases.is_empty() || self.phases.contains(&phase)
    }

    /// Whether the two blocks have a phase in common, and so cannot share memory.
    pub fn coexists_with(&self, other: &Self) -> bool {
        self.phases.is_empty() || self.phases.iter().any(|&phase| other.exists_in(phase))
    }
}

/// Merges the blocks that hold two units.
fn share_page(blocks: &mut Vec<Block>, one: usize, other: usize) -> Result<(), String> {
    let holder =
        |unit| blocks.iter().position(|block| block.members.iter().any(|member| member.0 == unit));
    let [mut first, mut second] =
        [one, other].map(|unit| holder(unit).expect("every unit is in a block"));
    if first == second {
        return Ok(());
    }
    let strictness = |index: usize| (blocks[index].at.is_some(), blocks[index].align);
    if strictness(second) > strictness(first) {
        (first, second) = (second, first);
    }
    let [head, tail] = blocks.get_disjoint_mut([first, second]).expect("the blocks differ");

    let origin = head.at.unwrap_or(0);
    let start = match tail.at {
        Some(at) if at < origin + head.size => {
            return Err("name the earlier of two fixed sections in `same_page`".into());
        }
        Some(at) => at - origin,
        None => (origin + head.size).next_multiple_of(tail.align) - origin,
    };
    // Even an empty section has an address, which must be in the page.
    let end = start + tail.size.max(1);
    if end > PAGE {
        return Err(format!("together they take {end} bytes"));
    }
    let agree = head.mirrored == tail.mirrored && (!head.mirrored || head.banks == tail.banks);
    if !agree || head.banks.and(tail.banks) == Banks::NONE {
        return Err("they ask for different banks".into());
    }
    if head.overlay != tail.overlay || head.phases != tail.phases {
        return Err("they differ in their overlays or phases".into());
    }
    head.banks = head.banks.and(tail.banks);
    head.size = start + tail.size;
    head.members.extend(tail.members.iter().map(|&(unit, offset)| (unit, start + offset)));
    head.spans.extend(tail.spans.iter().map(|span| start + span.start..start + span.end));
    head.single_page_ranges = iter::once(0..end).collect();
    blocks.remove(second);
    Ok(())
}

/// Lays out the blocks of one overlay after that of unit `head`, as one block without holes.
fn merge_overlay(mut parts: Vec<Block>, head: usize) -> Result<Block, String> {
    let phases = parts[0].phases.clone();
    parts.iter_mut().for_each(|part| part.phases.clear());
    // A stable sort by alignment alone keeps related sections together, which packs better.
    parts.sort_by_key(|part| (!part.members.contains(&(head, 0)), Reverse(part.align)));
    if !parts[0].members.contains(&(head, 0)) {
        return Err("must be the first in its page".into());
    }
    let (origin, bank) = (parts[0].at.unwrap_or(0), Banks::from(0));
    let mut memory = Memory::new(&[]);
    let (mut members, mut size) = (Vec::new(), 0);
    for part in &parts {
        let offset = memory.find_next_fit(part, bank, origin);
        let offset = offset.filter(|&offset| offset == origin || !members.is_empty());
        let offset = offset.ok_or("does not fit in a bank")?;
        memory.add(part, bank, offset);
        members.extend(part.members.iter().map(|&(unit, within)| (unit, offset - origin + within)));
        size = size.max(offset - origin + part.size);
    }
    let get_alignment =
        |part: &Block| part.align.max(if part.single_page_ranges.is_empty() { 1 } else { PAGE });
    let alignments = parts.iter().map(get_alignment).filter(|_| parts[0].at.is_none());
    let align = alignments.max().unwrap_or(1);
    let (spans, single_page_ranges) = (iter::once(0..size).collect(), Vec::new());
    Ok(Block { members, size, spans, align, single_page_ranges, phases, ..parts.swap_remove(0) })
}

/// Moves the overlay of unit `head` into the block of `buffer`, which grows to hold it.
fn merge_into_buffer(
    program: &Program,
    blocks: &mut Vec<Block>,
    head: usize,
    buffer: &Expr,
) -> Result<(), String> {
    let buffer = program.resolve(Some(head), buffer)?.unit;
    let find_block = |unit: usize| blocks.iter().position(|block| block.members[0].0 == unit);
    let overlay_index = find_block(head).filter(|_| program.units[head].stored_copy.is_some());
    let overlay_index = overlay_index.ok_or("it needs `#[stored]` or `#[packed]`")?;
    let buffer_index = find_block(buffer).filter(|&index| blocks[index].overlay.is_none());
    let buffer_index = buffer_index.ok_or("the buffer must be a section of its own")?;
    let [overlay, buffer] =
        blocks.get_disjoint_mut([overlay_index, buffer_index]).expect("only one is an overlay");
    if overlay.at.is_some() || buffer.at.is_some_and(|at| !at.is_multiple_of(overlay.align)) {
        return Err("their addresses or alignments conflict".into());
    }
    buffer.members.append(&mut overlay.members);
    (buffer.size, buffer.align) = (buffer.size.max(overlay.size), buffer.align.max(overlay.align));
    buffer.spans = iter::once(0..buffer.size).collect();
    blocks.remove(overlay_index);
    Ok(())
}
