//! The abstract stack, byte by byte.
//!
//! Its contents are persistent linked lists in a shared [`Arena`], so a [`Stack`] is cheap to copy.

use super::registers::{CARRY, get_bit_mask};
use super::value::{RETURN_ADDRESS, Value};

/// How many `ld (address), sp` a routine can have outstanding.
const MAX_SAVES: usize = 8;

/// One byte of the stack.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Slot {
    Byte(Value),
    /// Carry, zero and the other flags.
    Flags([Value; 3]),
}

impl Slot {
    pub fn to_byte(self) -> Value {
        match self {
            Self::Byte(value) => value,
            Self::Flags([carry, zero, others]) => carry.combine_bits(zero).combine_bits(others),
        }
    }

    pub fn to_flags(self) -> [Value; 3] {
        match self {
            Self::Byte(value) => [0, 1, 2].map(|n| value.select_bits(get_bit_mask(CARRY + n))),
            Self::Flags(flags) => flags,
        }
    }

    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Flags(flags), Self::Flags(others)) => {
                Self::Flags([0, 1, 2].map(|n| flags[n].join(others[n], false)))
            }
            _ => Self::Byte(self.to_byte().join(other.to_byte(), false)),
        }
    }
}

/// A list of slots in an [`Arena`].
#[derive(Clone, Copy, Default, PartialEq)]
struct List {
    /// The index of the top cell, unless `length` is 0.
    top: u32,
    length: u32,
}

/// Each cell is a slot and the list below it.
#[derive(Default)]
pub(super) struct Arena(Vec<(Slot, List)>);

impl Arena {
    fn push(&mut self, list: &mut List, slot: Slot) {
        self.0.push((slot, *list));
        *list = List { top: self.0.len() as u32 - 1, length: list.length + 1 };
    }

    fn pop(&self, list: &mut List) -> Option<Slot> {
        let &(slot, below) = (list.length > 0).then(|| &self.0[list.top as usize])?;
        *list = below;
        Some(slot)
    }

    /// Joins two lists of equal length. Returns `list` itself if it already covers `other`.
    fn join(&mut self, list: List, mut other: List) -> List {
        if list == other {
            return list;
        }
        let (mut rest, mut slots, mut has_changed) = (list, Vec::new(), false);
        while rest != other
            && let (Some(slot), Some(other_slot)) = (self.pop(&mut rest), self.pop(&mut other))
        {
            let joined = slot.join(other_slot);
            has_changed |= joined != slot;
            slots.push(joined);
        }
        if !has_changed {
            return list;
        }
        slots.into_iter().rev().for_each(|slot| self.push(&mut rest, slot));
        rest
    }
}

fn join_undefined_bits(residue: Value, value: Value) -> Value {
    residue.with_dependency(value, value.undefined_bits)
}

/// The record of an `ld (address), sp`.
#[derive(Clone, Copy, PartialEq)]
struct Save {
    address: u16,
    depth: u16,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Stack {
    /// The routine's own stack, with the return address at the bottom.
    frame: List,
    /// What has been pushed since SP was borrowed or the depth became variable.
    floating: List,
    /// The undefined bits of the bytes below `floating` whose positions are unknown: of those at an
    /// even distance from it, and of those at an odd distance.
    residue: [Value; 2],
    /// SP points away from `frame`.
    pub is_borrowed: bool,
    /// An unknown number of bytes lies between `frame` and `floating`.
    pub has_variable_depth: bool,
    saves: [Option<Save>; MAX_SAVES],
}

impl Stack {
    pub const EMPTY: Self = Self {
        frame: List { top: 0, length: 0 },
        floating: List { top: 0, length: 0 },
        residue: [Value::UNKNOWN; 2],
        is_borrowed: false,
        has_variable_depth: false,
        saves: [None; MAX_SAVES],
    };

    pub fn at_entry(arena: &mut Arena) -> Self {
        let mut stack = Self::EMPTY;
        for symbol in [RETURN_ADDRESS, RETURN_ADDRESS + 1] {
            stack.push(arena, Slot::Byte(Value::from_symbol(symbol)));
        }
        stack
    }

    /// The number of bytes in the routine's own stack, with the return address.
    pub fn get_depth(&self) -> u32 {
        self.frame.length
    }

    /// Whether SP is at a known position in the routine's own stack.
    pub fn is_exact(&self) -> bool {
        !self.is_borrowed && !self.has_variable_depth
    }

    pub fn push(&mut self, arena: &mut Arena, slot: Slot) {
        arena.push(if self.is_exact() { &mut self.frame } else { &mut self.floating }, slot);
    }

    /// Returns `None` if the routine's own stack is empty.
    pub fn pop(&mut self, arena: &Arena) -> Option<Slot> {
        match self.is_exact() {
            true => arena.pop(&mut self.frame),
            false => arena.pop(&mut self.floating).or_else(|| {
                self.residue.reverse();
                Some(Slot::Byte(self.residue[1]))
            }),
        }
    }

    /// Moves `floating`, and the bytes of `frame` beyond `depth`, into `residue`.
    fn collapse(&mut self, arena: &Arena, depth: u32) {
        if self.floating.length % 2 == 1 {
            self.residue.reverse();
        }
        let mut parity = 0;
        for (list, length) in [(&mut self.floating, 0), (&mut self.frame, depth)] {
            while list.length > length
                && let Some(slot) = arena.pop(list)
            {
                self.residue[parity] = join_undefined_bits(self.residue[parity], slot.to_byte());
                parity ^= 1;
            }
        }
    }

    /// Points SP away from the routine's own stack, or back at it. Returns the undefined bits of
    /// the bytes that were pushed through a borrowed SP and are left in memory.
    pub fn set_borrowed(&mut self, arena: &Arena, is_borrowed: bool) -> Value {
        self.collapse(arena, self.frame.length);
        self.is_borrowed = is_borrowed;
        if self.has_variable_depth {
            return Value::UNKNOWN;
        }
        let [even, odd] = std::mem::replace(&mut self.residue, Self::EMPTY.residue);
        join_undefined_bits(even, odd)
    }

    /// Makes the stack exact, with `depth` bytes.
    pub fn set_depth(&mut self, arena: &mut Arena, depth: u32) {
        self.collapse(arena, depth);
        while self.frame.length < depth {
            let parity = (depth - self.frame.length + 1) as usize % 2;
            arena.push(&mut self.frame, Slot::Byte(self.residue[parity]));
        }
        *self = Self { frame: self.frame, saves: self.saves, ..Self::EMPTY };
    }

    /// Records `ld (address), sp`.
    pub fn save(&mut self, address: u16) {
        self.invalidate_save(address);
        if self.is_exact()
            && let Some(free) = self.saves.iter_mut().find(|save| save.is_none())
        {
            *free = Some(Save { address, depth: self.frame.length as u16 });
        }
    }

    /// Records that something else is stored at `address`.
    pub fn invalidate_save(&mut self, address: u16) {
        for save in &mut self.saves {
            save.take_if(|save| save.address == address);
        }
    }

    /// The depth at which SP was saved at `address`, if the stack still reaches that far.
    pub fn get_saved_depth(&self, address: u16) -> Option<u32> {
        let save = self.saves.iter().flatten().find(|save| save.address == address)?;
        Some(u32::from(save.depth)).filter(|&depth| depth <= self.frame.length)
    }

    /// Joins `other` into `self`, and returns whether that changed.
    pub fn merge(&mut self, other: &Self, arena: &mut Arena) -> bool {
        if self == other {
            return false;
        }
        let (before, mut other) = (*self, *other);
        let get_layout = |it: &Self| {
            (it.frame.length, it.floating.length, it.is_borrowed, it.has_variable_depth)
        };
        if get_layout(self) != get_layout(&other) {
            let depth = self.frame.length.min(other.frame.length);
            self.has_variable_depth |=
                other.has_variable_depth || self.frame.length != other.frame.length;
            self.is_borrowed |= other.is_borrowed;
            self.collapse(arena, depth);
            other.collapse(arena, depth);
        }
        self.frame = arena.join(self.frame, other.frame);
        self.floating = arena.join(self.floating, other.floating);
        self.residue =
            [0, 1].map(|parity| join_undefined_bits(self.residue[parity], other.residue[parity]));
        for save in &mut self.saves {
            save.take_if(|save| !other.saves.contains(&Some(*save)));
        }
        *self != before
    }
}
