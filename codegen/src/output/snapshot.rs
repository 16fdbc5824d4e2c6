//! 128K snapshots. Both start with interrupts disabled, in mode 1, with a black border.

use super::BASIC_ROM;
use crate::Image;

/// Two of these start a run in a compressed page of a `.z80` file.
const ESCAPE: u8 = 0xED;
const MIN_RUN_LENGTH: usize = 5;

impl Image {
    /// A `.sna` file: 131,103 bytes, or 147,487 if bank 2 or 5 is paged in.
    pub fn sna(&self) -> Vec<u8> {
        const I: usize = 0;
        const IY: usize = 15;
        const SP: usize = 23;
        const INTERRUPT_MODE: usize = 25;

        let mut file = vec![0; 27];
        file[I] = self.start.i;
        write_word(&mut file, IY, self.start.iy);
        write_word(&mut file, SP, self.start.sp);
        file[INTERRUPT_MODE] = 1;

        let mapped_banks = [5, 2, usize::from(self.start.paged)];
        mapped_banks.iter().for_each(|&bank| file.extend_from_slice(&self.banks()[bank]));
        file.extend(self.start.pc.to_le_bytes());
        let tr_dos_paged = 0;
        file.extend([BASIC_ROM | self.start.paged, tr_dos_paged]);
        for bank in (0..8).filter(|bank| !mapped_banks.contains(bank)) {
            file.extend_from_slice(&self.banks()[bank]);
        }
        file
    }

    /// A `.z80` file, version 3, for a Spectrum 128 with a Kempston joystick.
    pub fn z80(&self) -> Vec<u8> {
        const SP: usize = 8;
        const I: usize = 10;
        const IY: usize = 23;
        const MODE_AND_JOYSTICK: usize = 29;
        const EXTRA_LENGTH: usize = 30;
        const PC: usize = 32;
        const MODEL: usize = 34;
        const PORT_7FFD: usize = 35;
        const T_STATES: usize = 55;
        const ROM_IS_PAGED: usize = 61;
        const HEADER_LENGTH: usize = 86;
        const KEMPSTON: u8 = 0x40;
        const SPECTRUM_128: u8 = 4;
        const QUARTER_FRAME: u16 = 17_727;

        let mut file = vec![0; HEADER_LENGTH];
        write_word(&mut file, SP, self.start.sp);
        file[I] = self.start.i;
        write_word(&mut file, IY, self.start.iy);
        file[MODE_AND_JOYSTICK] = KEMPSTON | 1;
        write_word(&mut file, EXTRA_LENGTH, (HEADER_LENGTH - PC) as u16);
        write_word(&mut file, PC, self.start.pc);
        file[MODEL] = SPECTRUM_128;
        file[PORT_7FFD] = BASIC_ROM | self.start.paged;
        // The format counts down within quarter 3 at the start of a frame.
        write_word(&mut file, T_STATES, QUARTER_FRAME - 1);
        file[T_STATES + 2] = 3;
        file[ROM_IS_PAGED..][..2].fill(0xFF);

        // Some emulators read only compressed pages, so a page is compressed even if that grows it.
        for (page, bank) in (3..).zip(self.banks()) {
            let compressed = compress_page(bank);
            file.extend((compressed.len() as u16).to_le_bytes());
            file.push(page);
            file.extend(compressed);
        }
        file
    }
}

fn write_word(file: &mut [u8], offset: usize, word: u16) {
    file[offset..][..2].copy_from_slice(&word.to_le_bytes());
}

/// Encodes each long run, and each run of `ESCAPE`, as `ESCAPE, ESCAPE, count, byte`.
fn compress_page(mut page: &[u8]) -> Vec<u8> {
    let mut compressed = Vec::new();
    while let Some(&byte) = page.first() {
        let length = page.iter().take(u8::MAX.into()).take_while(|&&other| other == byte).count();
        // A literal `ESCAPE` at the end could pair with the next page's header in a reader that
        // looks ahead.
        let is_run = length >= MIN_RUN_LENGTH || byte == ESCAPE && (length > 1 || page.len() == 1);
        // The byte after a literal `ESCAPE` is also literal, or it could start a third `ESCAPE`.
        let consumed;
        (consumed, page) = page.split_at(if !is_run && byte == ESCAPE { 2 } else { length });
        if is_run {
            compressed.extend([ESCAPE, ESCAPE, length as u8, byte]);
        } else {
            compressed.extend(consumed);
        }
    }
    compressed
}
