//! The ZX0 compressor and the Z80 decompressor, against the `zx0` crate's optimal compressor.

use crate::support::create_machine;
use fastrand::Rng;
use xeo3_codegen::prelude::*;
use xeo3_codegen::zx0::{SplitStream, compress, compress_split, compress_suffix};
use xeo3_codegen::{
    BANK_SIZE, generate_decompressor, generate_literal_extractor, generate_split_decompressor,
};

const DESTINATION: u16 = 0x8000;

z80! {
    #[at(0x4000)] #[takes(de, hl)] #[gives(de)] #[clobbers(a, bc, hl)]
    fn decompress {
        generate_decompressor();
    }

    #[takes(bc, de, hl)] #[clobbers(a, bc, de, hl)]
    fn decompress_split {
        generate_split_decompressor();
    }

    #[takes(bc, de, hl)] #[clobbers(a, bc, de, hl)]
    fn extract_literals {
        generate_literal_extractor();
    }
}

/// Decompresses `stream` on the emulated Z80, to the address after `prefix`.
fn run_decompressor(prefix: &[u8], stream: &[u8]) -> Vec<u8> {
    let source = Section::data("stream", Code::bytes(stream)).bank(5);
    let image = Linker::new(decompress).keep(&source).link().unwrap();
    let (mut machine, source_address) = (create_machine(&image), image.address(&source));
    (DESTINATION..).zip(prefix).for_each(|(address, &byte)| machine.poke(address, byte));
    machine.edit_registers(|registers| {
        (registers.hl, registers.de) = (source_address, DESTINATION + prefix.len() as u16);
    });
    machine.call(0x4000).unwrap();
    (DESTINATION..machine.registers().de).map(|address| machine.peek(address)).collect()
}

/// Noise, runs, and copies of earlier bytes with a few changes, from a small or a full alphabet.
fn generate_data(random: &mut Rng, length: usize) -> Vec<u8> {
    let (max_byte, max_count) = (random.u8(1..), 1 << random.u32(2..10));
    let mut data = vec![random.u8(..)];
    while data.len() < length {
        let (count, offset) = (random.usize(1..max_count), random.usize(1..=data.len()));
        match random.u8(..4) {
            0 => data.extend((0..count).map(|_| random.u8(..=max_byte))),
            1 => data.extend(vec![random.u8(..); count]),
            kind => (0..count).for_each(|_| {
                let is_changed = kind == 2 && random.u8(..8) == 0;
                data.push(if is_changed { random.u8(..) } else { data[data.len() - offset] });
            }),
        }
    }
    data.truncate(length);
    data
}

fn compress_optimally(data: &[u8]) -> Vec<u8> {
    zx0::Compressor::new().compress(data).output
}

#[test]
fn streams_of_both_compressors_decompress_and_have_similar_sizes() {
    let mut random = Rng::with_seed(1);
    let (mut actual_size, mut optimal_size) = (0, 0);
    for length in (1..20).chain((20..1200).step_by(40)) {
        let data = generate_data(&mut random, length);
        let (actual, optimal) = (compress(&data), compress_optimally(&data));
        assert_eq!(run_decompressor(&[], &optimal), data);
        assert_eq!(run_decompressor(&[], &actual), data);
        (actual_size, optimal_size) = (actual_size + actual.len(), optimal_size + optimal.len());
    }
    assert!(actual_size * 100 <= optimal_size * 102, "{actual_size} against {optimal_size}");
}

#[test]
fn stream_equals_the_independent_one_when_there_is_one_best_parse() {
    let noise: Vec<u8> = (0..=255).collect();
    for data in [vec![7], vec![0; 300], noise.clone(), [&noise[..], &noise[..200]].concat()] {
        assert_eq!(compress(&data), compress_optimally(&data));
    }
}

#[test]
fn long_data_round_trips_with_and_without_a_prefix() {
    let mut random = Rng::with_seed(2);
    for _ in 0..40 {
        let length = random.usize(2..BANK_SIZE);
        let data = generate_data(&mut random, length);
        let prefix_length = if random.bool() { 0 } else { random.usize(..length) };
        let stream = compress_suffix(&data, prefix_length);
        assert!(run_decompressor(&data[..prefix_length], &stream) == data);
    }
}

#[test]
fn split_stream_decompresses_and_its_literals_are_recovered() {
    let mut random = Rng::with_seed(4);
    for literal_bits in (3..=8).cycle().take(30) {
        let length = random.usize(1..3000);
        let data = generate_data(&mut random, length);
        let SplitStream { control, literals } = compress_split(&data, 0, literal_bits);
        let [control_section, literal_section] =
            [&control, &literals].map(|bytes| Section::data("stream", Code::bytes(bytes)).bank(5));
        let output = Section::variable("output", length);
        let mut linker = Linker::new(decompress_split);
        linker.keep(extract_literals).keep(&control_section).keep(&literal_section).keep(&output);
        let image = linker.link().unwrap();
        let [hl, bc, de] =
            [&control_section, &literal_section, &output].map(|it| image.address(it));
        let mut machine = create_machine(&image);
        for routine in [decompress_split, extract_literals] {
            machine.edit_registers(|it| (it.hl, it.bc, it.de) = (hl, bc, de));
            machine.call(image.address(routine)).unwrap();
            assert!(machine.peek_bytes(de, length) == data);
            assert!(machine.peek_bytes(bc, literals.len()) == literals);
            machine.poke_bytes(bc, &vec![0; literals.len()]);
        }
    }
}

#[test]
fn offsets_around_the_maximum_round_trip() {
    let mut random = Rng::with_seed(3);
    let marker: Vec<u8> = (0..32).map(|_| random.u8(1..)).collect();
    for offset in [32_639, 32_640, 32_641] {
        let data = [&marker[..], &vec![0; offset - marker.len()], &marker].concat();
        let stream = compress(&data);
        assert_eq!(stream.len() < 2 * marker.len(), offset <= 32_640);
        assert!(run_decompressor(&[], &stream) == data);
    }
}
