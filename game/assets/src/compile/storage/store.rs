//! Lays out the [store](xeo3_format::storage), and plans where each level holds its tail.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use xeo3_codegen::prelude::*;
use xeo3_codegen::zx0::SplitStream;
use xeo3_format::storage::{
    EMPTY_LEVEL_LIST, FIRST_LEVEL_LIST, LoadOperation, LoadStep, MAX_PART_SIZE, MAX_TAIL_SIZE,
    PartHeader, SOURCE_BANK_SHIFT,
};

/// The store has a directory, its *front*, the steps, and its *back*. Only the back may be in the
/// tail, as the rest is needed or written while the tail is not in its buffer.
#[derive(Clone)]
enum Source {
    Address(Expr),
    /// An offset in the back.
    Back(usize),
}

#[derive(Clone)]
struct Step {
    operation: Expr,
    source: Source,
    length: Expr,
    destination: Expr,
}

/// A range that a loaded level does not need.
#[derive(Clone)]
enum UnusedRange {
    /// Addresses of its literals in the store.
    Literals(Range<usize>),
    /// The address and length of the end of a buffer.
    Buffer(Expr, usize),
}

impl UnusedRange {
    fn size(&self) -> usize {
        match self {
            Self::Literals(range) => range.len(),
            Self::Buffer(_, size) => *size,
        }
    }
}

#[derive(Clone, Default)]
struct StepList {
    steps: Vec<Step>,
    unused_ranges: Vec<UnusedRange>,
    /// The bytes at the end of the tail's buffer that the level leaves as they are.
    preserved_size: usize,
}

impl StepList {
    /// Its unused ranges that are worth a step, largest first.
    fn list_useful_ranges(&self) -> Vec<UnusedRange> {
        let mut ranges = self.unused_ranges.clone();
        ranges.retain(|range| range.size() > LoadStep::SIZE);
        ranges.sort_by_key(|range| Reverse(range.size()));
        ranges
    }
}

#[derive(Default)]
pub struct Store {
    lists: Vec<StepList>,
    /// The directory's placeholder, and then the front.
    front: Vec<u8>,
    back: Vec<u8>,
    /// The offset in `back` of each distinct part, and the addresses of its literals.
    parts: HashMap<SplitStream, (usize, Range<usize>)>,
    tail_size: usize,
}

/// The bytes of a store.
pub struct EncodedStore {
    /// All but the tail.
    pub stored: Vec<u8>,
    /// The tail in pieces, each with its address at the start of the game.
    pub tail: Vec<(Expr, Vec<u8>)>,
}

impl Store {
    pub(super) fn new(level_count: usize) -> Self {
        let list_count = usize::from(FIRST_LEVEL_LIST) + level_count;
        let front = vec![0; (list_count + 1) * size_of::<u16>()];
        Self { lists: vec![StepList::default(); list_count], front, ..Self::default() }
    }

    /// The bytes that it takes during play.
    pub fn stored_size(&self) -> usize {
        self.get_back_address() + self.back.len() - self.tail_size
    }

    /// The size in bytes of the last fragment.
    pub fn tail_size(&self) -> usize {
        self.tail_size
    }

    fn get_back_address(&self) -> usize {
        let step_count: usize = self.lists.iter().map(|list| list.steps.len()).sum();
        self.front.len() + step_count * LoadStep::SIZE
    }

    pub(super) fn edit_list(&mut self, index: usize) -> ListWriter<'_> {
        ListWriter { store: self, index }
    }

    /// Makes the tail as long as every level can hold, and adds the steps that copy it from `buffer`.
    pub(super) fn add_tail_steps(&mut self, buffer: Label) {
        let levels = usize::from(FIRST_LEVEL_LIST)..self.lists.len();
        let ranges: Vec<_> = (levels.chain([EMPTY_LEVEL_LIST.into()]))
            .map(|index| (index, self.lists[index].list_useful_ranges()))
            .collect();
        let capacities = ranges.iter().map(|(index, ranges)| {
            self.lists[*index].preserved_size + ranges.iter().map(UnusedRange::size).sum::<usize>()
        });
        self.tail_size = capacities.fold(self.back.len().min(MAX_TAIL_SIZE), usize::min);
        let tail_start = self.back.len() - self.tail_size;
        let buffer = buffer + (MAX_TAIL_SIZE - self.tail_size);
        for (index, ranges) in ranges {
            let moved_size = self.tail_size.saturating_sub(self.lists[index].preserved_size);
            let (mut writer, mut position) = (self.edit_list(index), 0);
            for range in ranges {
                let size = range.size().min(moved_size - position);
                for offset in (0..size).step_by(MAX_PART_SIZE) {
                    let (operation, source, destination) = match &range {
                        UnusedRange::Literals(range) => (
                            LoadOperation::CopyToStore,
                            Source::Address((range.start + offset).into()),
                            buffer.clone() + (position + offset),
                        ),
                        UnusedRange::Buffer(address, _) => (
                            LoadOperation::CopyFromStore,
                            Source::Back(tail_start + position + offset),
                            address.clone() + offset,
                        ),
                    };
                    writer.add_step(
                        operation,
                        source,
                        MAX_PART_SIZE.min(size - offset),
                        destination,
                    );
                }
                position += size;
            }
        }
    }

    /// Encodes the store for `image`, which has the sections that the steps name.
    pub fn encode(&self, image: &Image) -> EncodedStore {
        let (mut bytes, mut directory) = (self.front.clone(), Vec::new());
        let back_address = self.get_back_address();
        for list in &self.lists {
            directory.extend((bytes.len() as u16).to_le_bytes());
            for Step { operation, source, length, destination } in list.steps.iter().cloned() {
                let source = match source {
                    Source::Address(address) => address,
                    Source::Back(offset) => (back_address + offset).into(),
                };
                let mut record = [0; LoadStep::SIZE];
                record[LoadStep::operation] = image.address(operation) as u8;
                for (field, value) in [
                    (LoadStep::source, source),
                    (LoadStep::length, length),
                    (LoadStep::destination, destination),
                ] {
                    record[field..][..2].copy_from_slice(&image.address(value).to_le_bytes());
                }
                bytes.extend(record);
            }
        }
        directory.extend((bytes.len() as u16).to_le_bytes());
        bytes[..directory.len()].copy_from_slice(&directory);
        bytes.extend(&self.back[..self.back.len() - self.tail_size]);

        let copy_tail = |step: &Step| {
            let Source::Back(offset) = step.source else {
                unreachable!("the level has no literals")
            };
            let length = image.address(step.length.clone()).into();
            (step.destination.clone(), self.back[offset..][..length].to_vec())
        };
        let tail = self.lists[usize::from(EMPTY_LEVEL_LIST)].steps.iter().map(copy_tail).collect();
        EncodedStore { stored: bytes, tail }
    }
}

/// Appends to one step list. Each `destination` is an address in a section.
pub(super) struct ListWriter<'a> {
    store: &'a mut Store,
    index: usize,
}

impl ListWriter<'_> {
    fn add_step(
        &mut self,
        operation: LoadOperation,
        source: Source,
        length: impl Into<Expr>,
        destination: Expr,
    ) {
        let source_bank = match (operation, &source) {
            (LoadOperation::UnpackSection, Source::Address(address)) => bank(address.clone()),
            _ => 0.into(),
        };
        let operation =
            source_bank << SOURCE_BANK_SHIFT | bank(destination.clone()) | operation as u8;
        let step = Step { operation, source, length: length.into(), destination };
        self.store.lists[self.index].steps.push(step);
    }

    /// `overlay` is a section that is `packed`.
    pub fn unpack_overlay(&mut self, overlay: &Section) {
        let (source, length) = (Source::Address(stored(overlay)), size(stored(overlay)));
        self.add_step(LoadOperation::UnpackSection, source, length, overlay.into());
    }

    /// The step can run while another level is loaded.
    pub fn unpack(&mut self, stream: &[u8], destination: Expr) {
        let source = Source::Address(self.store.front.len().into());
        self.store.front.extend(stream);
        self.add_step(LoadOperation::Unpack, source, stream.len(), destination);
    }

    pub fn unpack_part(&mut self, stream: &SplitStream, destination: Expr) {
        let Store { front, back, parts, lists, .. } = &mut *self.store;
        let (offset, literals) = parts.entry(stream.clone()).or_insert_with(|| {
            let (offset, address, count) = (back.len(), front.len(), stream.literals.len());
            back.extend([address as u16, count as u16].map(u16::to_le_bytes).as_flattened());
            back.extend(&stream.control);
            front.extend(&stream.literals);
            (offset, address..front.len())
        });
        let (offset, ranges) = (*offset, &mut lists[self.index].unused_ranges);
        let is_known = |it: &UnusedRange| matches!(it, UnusedRange::Literals(range) if range.contains(&literals.start));
        if !ranges.iter().any(is_known) {
            match ranges.last_mut() {
                Some(UnusedRange::Literals(last)) if last.end == literals.start => {
                    last.end = literals.end
                }
                _ => ranges.push(UnusedRange::Literals(literals.clone())),
            }
        }
        let length = PartHeader::SIZE + stream.control.len();
        self.add_step(LoadOperation::UnpackPart, Source::Back(offset), length, destination);
    }

    pub fn decode_masks(&mut self, operands: &[u8], first_frame: Expr) {
        let source = Source::Back(self.store.back.len());
        self.store.back.extend(operands);
        self.add_step(LoadOperation::DecodeMasks, source, operands.len(), first_frame);
    }

    pub fn merge_tiles(&mut self, commands: Expr, tile_codes: Expr, destination: Expr) {
        self.add_step(
            LoadOperation::MergeTiles,
            Source::Address(commands),
            tile_codes,
            destination,
        );
    }

    /// Declares that the level does not use the last `size` bytes of the tail's buffer.
    pub fn mark_tail_buffer_unused(&mut self, size: usize) {
        self.store.lists[self.index].preserved_size = size;
    }

    /// Declares that the level does not use the bytes at `offsets` from `buffer`.
    pub fn mark_unused(&mut self, buffer: &Expr, offsets: Range<usize>) {
        let range = UnusedRange::Buffer(buffer.clone() + offsets.start, offsets.len());
        self.store.lists[self.index].unused_ranges.push(range);
    }
}
