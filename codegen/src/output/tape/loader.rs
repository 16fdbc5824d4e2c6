//! The Z80 that loads a tape.
//!
//! The ROM reads every block, into one buffer that spans banks 5 and 2. It needs its variables in
//! bank 5 to the end, and a +3's writes in bank 7. So those three banks all come in the last block,
//! with a final stage that unpacks them, and runs in the only unused memory: the screen.

use super::{DATA_FLAG, TapeCover};
use crate::output::BASIC_ROM;
use crate::zx0::compress_quickly;
use crate::{BANK_SIZE, Code, Errors, Image, Label, SourceLocation, code, generate_decompressor};

/// The banks that are unpacked as they arrive.
pub const PAGED_BANKS: [u8; 5] = [0, 1, 3, 4, 6];

const SCREEN_ADDRESS: u16 = 0x4000;
const ATTRIBUTES_ADDRESS: u16 = 0x5800;
const SCREEN_END: u16 = 0x5B00;
pub const LOADER_ADDRESS: u16 = 0x6000;
const BUFFER_ADDRESS: u16 = 0x6800;
const BANK_2_ADDRESS: u16 = 0x8000;
const PAGED_ADDRESS: u16 = 0xC000;
const FINAL_STAGE_STACK_SIZE: u16 = 16;

const PAGING_PORT: u16 = 0x7FFD;
// Routines of the ROM.
const LD_BYTES: u16 = 0x0556;
const CHAN_OPEN: u16 = 0x1601;
const PR_STRING: u16 = 0x203C;
const SCREEN_STREAM: u8 = 2;
/// The ROM's copy of the paging port.
const BANKM: u16 = 0x5B5C;
/// From `iy`. While its bit is set, a +3's interrupts run the disk motor's timer.
const FLAGS: u8 = 1;
const IN_128_MODE: u8 = 4;

/// A block that is unpacked as soon as it has loaded.
pub struct Part {
    bank: u8,
    address: u16,
    pub packed: Vec<u8>,
}

impl Part {
    pub fn from_image(screen: &[u8]) -> Self {
        Self { bank: 0, address: SCREEN_ADDRESS, packed: compress_quickly(screen) }
    }

    pub fn from_bank(bank: u8, contents: &[u8]) -> Self {
        Self { bank, address: PAGED_ADDRESS, packed: compress_quickly(contents) }
    }
}

/// The two halves of the last block.
pub struct FinalStage {
    pub bank_2: Vec<u8>,
    pub code: Vec<u8>,
}

/// After a write that pages bank 5, sets the zero flag if the bank is mapped at both addresses.
/// Clobbers `a`, `hl` and the screen's first byte.
pub fn test_paging() -> Code {
    code! {
        ld hl, PAGED_ADDRESS;
        ld a, (hl);
        cpl;
        ld (SCREEN_ADDRESS), a;
        cp (hl);
    }
}

fn page_in(bank: u8) -> Code {
    code! {
        ld a, BASIC_ROM | bank;
        ld bc, PAGING_PORT;
        out (c), a;
    }
}

fn copy_bytes(from: u16, to: u16, length: usize) -> Code {
    code! {
        ld hl, from;
        ld de, to;
        ld bc, length;
        ldir;
    }
}

/// Shows `image`, or prints `default_text` through the ROM if it is empty, and stops.
fn show_notice(image: &[u8], default_text: &str, unpack: Label) -> Code {
    /// INK 7, PAPER 0, AT 10, 0.
    const CONTROL_CODES: [u8; 7] = [16, 7, 17, 0, 22, 10, 0];
    let text = [&CONTROL_CODES, format!("{default_text:^32}").as_bytes()].concat();
    let data = Label::new();
    code! {
        if image.is_empty() {
            ld a, SCREEN_STREAM;
            call CHAN_OPEN;
            ld de, data;
            ld bc, text.len();
            call PR_STRING;
        } else {
            ld hl, data;
            ld de, SCREEN_ADDRESS;
            call unpack;
        }
    stopped:
        jr stopped;
    { data }:
        Code::bytes(&if image.is_empty() { text } else { compress_quickly(image) });
    }
}

/// Returns an error at `source` if `size` exceeds `max_size`. `subject` ends with its verb.
fn check_size(
    subject: &str,
    size: usize,
    max_size: usize,
    source: SourceLocation,
) -> Result<(), Errors> {
    let mut errors = Errors::default();
    if size > max_size {
        errors.add(
            source,
            format!("{subject} {size} bytes, and the maximum on a tape is {max_size}"),
        );
    }
    errors.into_result(())
}

pub fn generate_loader(
    cover: &TapeCover,
    parts: &[Part],
    final_stage: &FinalStage,
    source: SourceLocation,
) -> Result<Vec<u8>, Errors> {
    let loader = code! {
        di;
        res IN_128_MODE, (iy + FLAGS);
        page_in(5);
        test_paging();
        jp nz, wrong_machine;
        for part in parts {
            page_in(part.bank);
            ld (BANKM), a;
            ld de, part.packed.len();
            call load;
            ld hl, BUFFER_ADDRESS;
            ld de, part.address;
            call unpack;
        }
        ld de, final_stage.bank_2.len() + final_stage.code.len();
        call load;
        xor a;
        ld (ATTRIBUTES_ADDRESS), a;
        copy_bytes(ATTRIBUTES_ADDRESS, ATTRIBUTES_ADDRESS + 1, usize::from(SCREEN_END - ATTRIBUTES_ADDRESS - 1));
        copy_bytes(BUFFER_ADDRESS + final_stage.bank_2.len() as u16, SCREEN_ADDRESS, final_stage.code.len());
        jp SCREEN_ADDRESS;

    // Reads `de` bytes into the buffer, or shows the error notice.
    load:
        ld ix, BUFFER_ADDRESS;
        ld a, DATA_FLAG;
        scf;
        call LD_BYTES;
        di;
        ret c;
        show_notice(&cover.tape_error, "Tape loading error", unpack);
    wrong_machine:
        show_notice(&cover.wrong_machine, "This needs a 128K Spectrum", unpack);
    unpack:
        generate_decompressor();
    };
    let loader = loader.assemble_at(LOADER_ADDRESS)?;
    let subject = "the loader, with the packed `wrong_machine` and `tape_error` images, takes";
    check_size(subject, loader.len(), (BUFFER_ADDRESS - LOADER_ADDRESS).into(), source)?;
    Ok(loader)
}

pub fn generate_final_stage(image: &Image, source: SourceLocation) -> Result<FinalStage, Errors> {
    let banks = image.banks();
    let bank_2 = compress_quickly(&banks[2]);
    check_size("bank 2 packs into", bank_2.len(), BANK_SIZE, source)?;
    let packed_5 = compress_quickly(&banks[5][usize::from(SCREEN_END - SCREEN_ADDRESS)..]);
    let packed_7 = compress_quickly(&banks[7]);
    let code = code! {
        ld sp, ATTRIBUTES_ADDRESS;
        // Bank 2 would overwrite the buffer that it came from, so it is copied to bank 7 first.
        page_in(7);
        copy_bytes(BUFFER_ADDRESS, PAGED_ADDRESS, bank_2.len());
        ld hl, PAGED_ADDRESS;
        ld de, BANK_2_ADDRESS;
        call unpack;
        for (packed, address) in [(bank_7, PAGED_ADDRESS), (bank_5, SCREEN_END)] {
            ld hl, packed;
            ld de, address;
            call unpack;
        }
        page_in(image.start.paged);
        ld sp, image.start.sp;
        jp image.start.pc;

    unpack:
        generate_decompressor();
    bank_7:
        Code::bytes(&packed_7);
    bank_5:
        Code::bytes(&packed_5);
    };
    let code = code.assemble_at(SCREEN_ADDRESS)?;
    let (size_5, size_7) = (packed_5.len(), packed_7.len());
    let subject = format!(
        "bank 5 after the screen packs into {size_5} bytes and bank 7 into {size_7}. Together they take"
    );
    let capacity = usize::from(ATTRIBUTES_ADDRESS - FINAL_STAGE_STACK_SIZE - SCREEN_ADDRESS);
    check_size(&subject, size_5 + size_7, capacity - (code.len() - size_5 - size_7), source)?;
    Ok(FinalStage { code, bank_2 })
}
