//! Writes a parse as a ZX0 stream.

use super::{INITIAL_OFFSET, OFFSET_RADIX, Sequence};

const END_MARKER: usize = 256;

/// Encodes `data` as `sequences`, followed by literals for the remainder. With `split_literals`,
/// the literal bytes go there and not in the stream.
pub(super) fn encode(
    data: &[u8],
    sequences: &[Sequence],
    split_literals: Option<&mut Vec<u8>>,
) -> Vec<u8> {
    let mut writer = BitWriter { split_literals, ..BitWriter::default() };
    let (mut position, mut previous_offset) = (0, INITIAL_OFFSET);
    for sequence in sequences {
        let [literal_count, length, offset] =
            [sequence.literal_count, sequence.match_length, sequence.offset].map(|it| it as usize);
        writer.write_literals(&data[position..][..literal_count]);
        if literal_count > 0 && offset == previous_offset {
            writer.write_bit(false);
            writer.write_gamma(length, false);
        } else {
            writer.write_bit(true);
            writer.write_gamma((offset - 1) / OFFSET_RADIX + 1, true);
            writer.bytes.push(!((offset - 1) as u8) << 1);
            writer.is_last_byte_open = true;
            writer.write_gamma(length - 1, false);
        }
        (position, previous_offset) = (position + literal_count + length, offset);
    }
    writer.write_literals(&data[position..]);
    writer.write_bit(true);
    writer.write_gamma(END_MARKER, true);
    writer.bytes
}

#[derive(Default)]
struct BitWriter<'a> {
    bytes: Vec<u8>,
    split_literals: Option<&'a mut Vec<u8>>,
    /// The index of the byte that is being filled with bits.
    bit_byte_index: usize,
    free_bit_count: u8,
    /// Whether the next bit goes in bit 0 of the last byte, which is an offset's.
    is_last_byte_open: bool,
}

impl BitWriter<'_> {
    fn write_bit(&mut self, bit: bool) {
        if std::mem::take(&mut self.is_last_byte_open) {
            let last_index = self.bytes.len() - 1;
            self.bytes[last_index] |= u8::from(bit);
            return;
        }
        if self.free_bit_count == 0 {
            (self.bit_byte_index, self.free_bit_count) = (self.bytes.len(), 8);
            self.bytes.push(0);
        }
        self.free_bit_count -= 1;
        self.bytes[self.bit_byte_index] |= u8::from(bit) << self.free_bit_count;
    }

    fn write_gamma(&mut self, value: usize, is_inverted: bool) {
        for bit_index in (0..value.ilog2()).rev() {
            self.write_bit(false);
            self.write_bit((value >> bit_index & 1 == 1) != is_inverted);
        }
        self.write_bit(true);
    }

    fn write_literals(&mut self, literals: &[u8]) {
        if literals.is_empty() {
            return;
        }
        if !self.bytes.is_empty() {
            self.write_bit(false);
        }
        self.write_gamma(literals.len(), false);
        self.split_literals.as_deref_mut().unwrap_or(&mut self.bytes).extend(literals);
    }
}
