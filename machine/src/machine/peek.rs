//! Memory access from the host, which takes no T-states and causes no violation.

use crate::{Bank, Location, Machine};

impl Machine {
    /// The location that `address` maps to with the current paging.
    pub fn locate(&self, address: u16) -> Location {
        self.bus.memory.locate(address)
    }

    /// The byte at an address.
    pub fn peek(&self, address: u16) -> u8 {
        self.bus.memory.get(self.locate(address))
    }

    /// The little-endian word at an address.
    pub fn peek_word(&self, address: u16) -> u16 {
        u16::from_le_bytes([self.peek(address), self.peek(address.wrapping_add(1))])
    }

    /// The bytes from an address up, wrapping at the top of memory.
    pub fn peek_bytes(&self, address: u16, length: usize) -> Vec<u8> {
        (0..length).map(|index| self.peek(address.wrapping_add(index as u16))).collect()
    }

    /// Writes a byte at an address. The ROM ignores it.
    pub fn poke(&mut self, address: u16, value: u8) {
        let location = self.locate(address);
        if !location.is_rom() {
            self.poke_bank(location.bank, location.offset, value);
        }
    }

    /// Writes a little-endian word at an address.
    pub fn poke_word(&mut self, address: u16, value: u16) {
        self.poke_bytes(address, &value.to_le_bytes());
    }

    /// Writes bytes from an address up, wrapping at the top of memory.
    pub fn poke_bytes(&mut self, address: u16, bytes: &[u8]) {
        for (index, &byte) in bytes.iter().enumerate() {
            self.poke(address.wrapping_add(index as u16), byte);
        }
    }

    /// A whole bank, paged in or not.
    pub fn bank(&self, bank: u8) -> &Bank {
        self.bus.memory.bank(bank)
    }

    /// A byte of `bank`. As in [`Location::new`], `offset` can be an address.
    pub fn peek_bank(&self, bank: u8, offset: u16) -> u8 {
        self.bus.memory.get(Location::new(bank, offset))
    }

    /// Writes a byte into `bank`. `offset` can be an address.
    pub fn poke_bank(&mut self, bank: u8, offset: u16, value: u8) {
        self.poke_bank_bytes(bank, offset, &[value]);
    }

    /// Writes bytes into a bank. An address serves as the offset.
    ///
    /// # Panics
    /// If they run past the end of the bank.
    pub fn poke_bank_bytes(&mut self, bank: u8, offset: u16, bytes: &[u8]) {
        let start = Location::new(bank, offset);
        self.bus.memory.bank_mut(bank)[start.offset.into()..][..bytes.len()].copy_from_slice(bytes);
        if let Some(access_checker) = &mut self.bus.access_checker {
            access_checker.on_poke(start, bytes.len());
        }
    }
}
