//! Loading a 128K `.sna` snapshot.

use crate::{BANK_SIZE, Error, Machine, Model, Registers, memory::get_top_bank};

const HEADER_SIZE: usize = 27;
/// PC, the paging port and the TR-DOS flag follow the first three banks.
const EXTENSION_START: usize = HEADER_SIZE + 3 * BANK_SIZE;
const EXTENSION_END: usize = EXTENSION_START + 4;

impl Machine {
    /// A machine in the state that a 128K `.sna` file describes, at the start of frame 0.
    pub fn from_sna(model: Model, sna: &[u8]) -> Result<Self, Error> {
        let length_error = || Error::BadSnapshot(format!("it is {} bytes long", sna.len()));
        if sna.len() < EXTENSION_END {
            return Err(length_error());
        }
        let paging = sna[EXTENSION_START + 2];
        let mapped = [5, 2, get_top_bank(paging)];
        let others: Vec<u8> = (0..8).filter(|bank| !mapped.contains(bank)).collect();
        if sna.len() != EXTENSION_END + others.len() * BANK_SIZE {
            return Err(length_error());
        }
        let interrupt_mode = sna[25];
        if interrupt_mode > 2 {
            return Err(Error::BadSnapshot(format!("its interrupt mode is {interrupt_mode}")));
        }

        let mut machine = Self::new(model);
        let contents = sna[HEADER_SIZE..EXTENSION_START]
            .chunks(BANK_SIZE)
            .chain(sna[EXTENSION_END..].chunks(BANK_SIZE));
        for (bank, bytes) in mapped.into_iter().chain(others).zip(contents) {
            machine.poke_bank_bytes(bank, 0, bytes);
        }
        let word = |offset: usize| u16::from_le_bytes([sna[offset], sna[offset + 1]]);
        let interrupts_enabled = sna[19] & 0b100 != 0;
        machine.set_registers(Registers {
            i: sna[0],
            hl_alt: word(1),
            de_alt: word(3),
            bc_alt: word(5),
            af_alt: word(7),
            hl: word(9),
            de: word(11),
            bc: word(13),
            iy: word(15),
            ix: word(17),
            iff1: interrupts_enabled,
            iff2: interrupts_enabled,
            r: sna[20],
            af: word(21),
            sp: word(23),
            interrupt_mode,
            pc: word(EXTENSION_START),
        });
        machine.start_with(paging, sna[26]);
        Ok(machine)
    }
}
