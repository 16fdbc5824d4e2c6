//! Eight banks of RAM, two of ROM, and the paging that maps them.

use std::fmt;

use crate::Model;

/// Bytes in a bank.
pub const BANK_SIZE: usize = 0x4000;

/// The contents of a bank.
pub type Bank = [u8; BANK_SIZE];

/// In a [`Location`], the first ROM counts as this bank and the second as the next.
pub const ROM_BANK: u8 = 8;

/// RAM and ROM together.
pub(crate) const MEMORY_SIZE: usize = (ROM_BANK as usize + 2) * BANK_SIZE;

const BANK_BITS: u8 = 0b111;
const SECOND_SCREEN: u8 = 1 << 3;
const SECOND_ROM: u8 = 1 << 4;
const LOCK: u8 = 1 << 5;

/// The position of a byte in memory, independent of paging.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    /// 0 to 7 for RAM, or from [`ROM_BANK`] up.
    pub bank: u8,
    /// The offset from the start of the bank.
    pub offset: u16,
}

impl Location {
    /// `offset` is taken modulo the bank size, so it can be an address.
    pub const fn new(bank: u8, offset: u16) -> Self {
        let offset = offset % BANK_SIZE as u16;
        Self { bank, offset }
    }

    /// Whether this is in either ROM.
    pub const fn is_rom(self) -> bool {
        self.bank >= ROM_BANK
    }

    pub(crate) const fn index(self) -> usize {
        self.bank as usize * BANK_SIZE + self.offset as usize
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{:04X}", self.bank, self.offset)
    }
}

/// The bank that a value of the paging port puts at 0xC000.
pub(crate) fn get_top_bank(paging: u8) -> u8 {
    paging & BANK_BITS
}

#[derive(Clone)]
pub(crate) struct Memory {
    model: Model,
    bytes: Box<[u8; MEMORY_SIZE]>,
    paging: u8,
    /// The bank in each quarter of the address space.
    slots: [u8; 4],
    contended: [bool; 4],
}

impl Memory {
    pub fn new(model: Model) -> Self {
        let mut bytes = vec![0; usize::from(ROM_BANK) * BANK_SIZE];
        bytes.resize(MEMORY_SIZE, 0xFF);
        let bytes = bytes.try_into().expect("the length is `MEMORY_SIZE`");
        let mut memory = Self { model, bytes, paging: 0, slots: [0; 4], contended: [false; 4] };
        memory.page(0);
        memory
    }

    pub fn page(&mut self, value: u8) {
        if self.paging & LOCK == 0 {
            self.paging = value;
            let rom = ROM_BANK + u8::from(value & SECOND_ROM != 0);
            self.slots = [rom, 5, 2, get_top_bank(value)];
            self.contended = self.slots.map(|bank| self.model.is_contended(bank));
        }
    }

    pub fn paging(&self) -> u8 {
        self.paging
    }

    #[inline]
    pub fn shown_bank(&self) -> u8 {
        if self.paging & SECOND_SCREEN == 0 { 5 } else { 7 }
    }

    #[inline]
    pub fn locate(&self, address: u16) -> Location {
        Location::new(self.slots[usize::from(address) / BANK_SIZE], address)
    }

    #[inline]
    pub fn is_contended(&self, address: u16) -> bool {
        self.contended[usize::from(address) / BANK_SIZE]
    }

    #[inline]
    pub fn get(&self, location: Location) -> u8 {
        self.bytes[location.index()]
    }

    /// Returns the previous value.
    #[inline]
    pub fn replace(&mut self, location: Location, value: u8) -> u8 {
        std::mem::replace(&mut self.bytes[location.index()], value)
    }

    pub fn bank(&self, bank: u8) -> &Bank {
        &self.bytes.as_chunks().0[usize::from(bank)]
    }

    pub fn bank_mut(&mut self, bank: u8) -> &mut Bank {
        &mut self.bytes.as_chunks_mut().0[usize::from(bank)]
    }
}
