//! Loads a 128K `.z80` snapshot, of version 2 or 3.

use crate::{BANK_SIZE, Error, Machine, Model, Registers};

/// The size of the version 1 header and of the word that gives the length of its extension.
const BASE_HEADER_SIZE: usize = 32;
const VERSION_2_EXTENSION_SIZE: usize = 23;
/// A block with this length is an uncompressed bank.
const UNCOMPRESSED_LENGTH: usize = 0xFFFF;
/// The page number of RAM bank 0.
const FIRST_RAM_PAGE: u8 = 3;

impl Machine {
    /// A machine in the state that a 128K `.z80` file describes, at the start of frame 0. It is a
    /// `model`, whichever model the file names.
    pub fn from_z80(model: Model, file: &[u8]) -> Result<Self, Error> {
        let invalid = |reason: String| Error::BadSnapshot(reason);
        let truncated = || invalid(format!("it is truncated at {} bytes", file.len()));
        let header =
            file.get(..BASE_HEADER_SIZE + VERSION_2_EXTENSION_SIZE).ok_or_else(truncated)?;
        let get_word = |offset: usize| u16::from_le_bytes([header[offset], header[offset + 1]]);
        let extension_size = usize::from(get_word(30));
        // Version 1 has PC at offset 6. Hardware 3 is a 128 in version 2, and a 48K in version 3.
        let is_128k = match header[34] {
            3 => extension_size == VERSION_2_EXTENSION_SIZE,
            hardware => matches!(hardware, 4..=9 | 12 | 13),
        };
        if get_word(6) != 0 || !is_128k {
            return Err(invalid("it is for another model".into()));
        }
        let interrupt_mode = header[29] & 0b11;
        if interrupt_mode > 2 {
            return Err(invalid(format!("its interrupt mode is {interrupt_mode}")));
        }

        let mut machine = Self::new(model);
        let mut blocks = file.get(BASE_HEADER_SIZE + extension_size..).ok_or_else(truncated)?;
        let mut is_loaded = [false; 8];
        while let [low, high, page, rest @ ..] = blocks {
            let length = usize::from(u16::from_le_bytes([*low, *high]));
            let is_compressed = length != UNCOMPRESSED_LENGTH;
            let data;
            (data, blocks) = rest
                .split_at_checked(if is_compressed { length } else { BANK_SIZE })
                .ok_or_else(truncated)?;
            let contents = if is_compressed { decompress(data) } else { data.to_vec() };
            if contents.len() != BANK_SIZE {
                return Err(invalid(format!("page {page} has {} bytes", contents.len())));
            }
            let bank = page.wrapping_sub(FIRST_RAM_PAGE);
            if let Some(is_loaded) = is_loaded.get_mut(usize::from(bank)) {
                *is_loaded = true;
                machine.poke_bank_bytes(bank, 0, &contents);
            }
        }
        if let Some(bank) = is_loaded.iter().position(|is_loaded| !is_loaded) {
            return Err(invalid(format!("bank {bank} is missing")));
        }
        machine.set_registers(Registers {
            af: get_word(0).swap_bytes(),
            bc: get_word(2),
            hl: get_word(4),
            sp: get_word(8),
            i: header[10],
            r: header[11] & 0x7F | header[12] << 7,
            de: get_word(13),
            bc_alt: get_word(15),
            de_alt: get_word(17),
            hl_alt: get_word(19),
            af_alt: get_word(21).swap_bytes(),
            iy: get_word(23),
            ix: get_word(25),
            iff1: header[27] != 0,
            iff2: header[28] != 0,
            interrupt_mode,
            pc: get_word(32),
        });
        machine.start_with(header[35], header[12] >> 1);
        Ok(machine)
    }
}

/// Expands each run `ED ED count value`.
fn decompress(mut data: &[u8]) -> Vec<u8> {
    let mut contents = Vec::with_capacity(BANK_SIZE);
    loop {
        let (count, value);
        (count, value, data) = match data {
            [0xED, 0xED, count, value, rest @ ..] => (*count, *value, rest),
            [value, rest @ ..] => (1, *value, rest),
            [] => return contents,
        };
        contents.extend(std::iter::repeat_n(value, count.into()));
    }
}
