//! A tape's cover and limits. The game's tests cover loading in more detail.

use crate::support::{load_in_skoolkit, read_text_row};
use xeo3_codegen::prelude::*;
use xeo3_codegen::{BANK_SIZE, TapeCover};
use xeo3_machine::{Machine, Model};

const LD_BYTES: u16 = 0x0556;
const LOADER_ADDRESS: u16 = 0x6000;

z80! {
    #[never_returns]
    fn start {
        jr start;
    }
}

fn generate_noise(size: usize) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..size).map(|_| random.u8(..)).collect()
}

/// Links a program with `size` incompressible bytes at the end of `bank`.
fn link_with_noise(bank: u8, size: usize) -> Image {
    let noise = Section::data("noise", Code::bytes(&generate_noise(size))).bank(bank);
    let noise = if bank == 5 { noise.at(0x8000 - size) } else { noise };
    Linker::new(start).keep(noise).link().unwrap()
}

/// Returns the data of each block, without its flag and parity.
fn split_blocks(mut tape: &[u8]) -> Vec<&[u8]> {
    let mut blocks = Vec::new();
    while let Some((length, rest)) = tape.split_first_chunk() {
        let block;
        (block, tape) = rest.split_at(u16::from_le_bytes(*length).into());
        blocks.push(&block[1..block.len() - 1]);
    }
    blocks
}

#[test]
fn tape_loads_with_or_without_each_image() {
    let image = link_with_noise(7, 5000);
    for present in 0..8 {
        let [loading, wrong_machine, tape_error] =
            [1, 2, 4].map(|bit| vec![7; 6912 * usize::from(present & bit != 0)]);
        let tape = image
            .tap(&TapeCover { name: "test".into(), loading, wrong_machine, tape_error })
            .unwrap();
        let blocks = split_blocks(&tape);
        let mut machine = Machine::new(Model::Spectrum128);
        machine.poke_bytes(LOADER_ADDRESS, blocks[3]);
        machine.edit_registers(|it| {
            (it.pc, it.sp, it.iy) = (LOADER_ADDRESS, LOADER_ADDRESS - 24, 0x5C3A)
        });
        for block in &blocks[4..] {
            machine.run_until_true(10_000_000, &mut |it: &Machine| it.pc() == LD_BYTES).unwrap();
            let mut registers = machine.registers();
            assert_eq!(usize::from(registers.de), block.len());
            machine.poke_bytes(registers.ix, block);
            (registers.pc, registers.sp) = (machine.peek_word(registers.sp), registers.sp + 2);
            machine.set_registers(registers);
        }
        machine.run_until_true(10_000_000, &mut |it: &Machine| it.pc() == image.entry()).unwrap();
        assert!(
            [2, 7]
                .into_iter()
                .all(|bank| machine.bank(bank)[..] == image.banks()[usize::from(bank)])
        );
    }
}

#[test]
#[ignore = "needs SkoolKit"]
fn default_notice_is_printed_on_a_48k() {
    let tape = link_with_noise(7, 1).tap(&TapeCover::default()).unwrap();
    let loader = split_blocks(&tape)[3];
    let last_stop = loader.array_windows().rposition(|bytes| bytes == &[0x18, 0xFE]).unwrap();
    let memory = load_in_skoolkit(&tape, "48", LOADER_ADDRESS + last_stop as u16);
    assert_eq!(read_text_row(&memory, 10).trim(), "This needs a 128K Spectrum");
}

#[test]
fn name_is_written_in_the_spectrum_character_set() {
    let cover = TapeCover { name: "£1 ©2027 and more".into(), ..Default::default() };
    let tape = link_with_noise(7, 1).tap(&cover).unwrap();
    assert_eq!(&split_blocks(&tape)[0][1..11], b"\x601 \x7F2027 a");
}

#[test]
fn errors_give_the_size_and_the_limit() {
    let (small, default) = (link_with_noise(7, 1), TapeCover::default);
    for (image, cover, expected) in [
        (
            &small,
            TapeCover { loading: vec![0; 7040], ..default() },
            "`TapeCover::loading` has 7040 bytes, expected 6912",
        ),
        (&small, TapeCover { name: "Año".into(), ..default() }, "`TapeCover::name` has 'ñ'"),
        (
            &small,
            TapeCover { tape_error: generate_noise(6912), ..default() },
            "the maximum on a tape is 2048",
        ),
        (&link_with_noise(5, 8000), default(), "bank 5 after the screen packs into 80"),
        (&link_with_noise(2, BANK_SIZE - 2), default(), "the maximum on a tape is 16384"),
    ] {
        let actual = image.tap(&cover).unwrap_err().to_string();
        assert!(actual.starts_with(file!()) && actual.contains(expected), "{actual}");
    }
}
