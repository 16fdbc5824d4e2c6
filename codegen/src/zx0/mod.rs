//! A fast compressor for Einar Saukas's ZX0 format, version 2.
//!
//! A stream is a sequence of three kinds of block, each selected by one bit:
//!
//! | Block | Bit | Fields | Allowed |
//! |---|---|---|---|
//! | Literals | 0 | `length`, the bytes | First (without the bit), and after a match |
//! | Match at the previous offset | 0 | `length` | After literals |
//! | Match at a new offset | 1 | `(offset - 1) / 128 + 1`, one byte, `length - 1` | After any block |
//!
//! Numbers are interlaced Elias gamma codes: a 0 precedes each bit after the leading one, and a 1
//! ends the code. The bits of an offset's high part are inverted, and a high part of 256 ends the
//! stream. The offset's byte holds the complement of its low seven bits, and then the first bit of
//! the length. Bits fill bytes from the top, and a byte for bits is inserted when first needed.

mod encode;
mod parse;

/// The largest offset that the format can express.
const MAX_OFFSET: usize = 255 * OFFSET_RADIX;
/// An offset is coded as its quotient and remainder by this.
const OFFSET_RADIX: usize = 128;
/// The previous offset at the start of a stream.
const INITIAL_OFFSET: usize = 1;
/// The most earlier occurrences of a pair of bytes that are tried at each position.
const MAX_CANDIDATE_COUNT: usize = 48;

/// Some literals, and the match that follows them.
#[derive(Clone, Copy)]
struct Sequence {
    literal_count: u32,
    match_length: u32,
    offset: u32,
}

/// A stream whose literal bytes are kept apart from the rest. They also occur in the decompressed
/// data, so they can be recovered from it and `control`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SplitStream {
    pub control: Vec<u8>,
    pub literals: Vec<u8>,
}

impl SplitStream {
    pub fn size(&self) -> usize {
        self.control.len() + self.literals.len()
    }
}

/// Compresses `data`, which must not be empty.
#[track_caller]
pub fn compress(data: &[u8]) -> Vec<u8> {
    compress_suffix(data, 0)
}

/// Compresses `data[prefix_length..]`, which must not be empty. Matches may refer to the prefix, so
/// it must precede the destination in memory when the stream is decompressed.
#[track_caller]
pub fn compress_suffix(data: &[u8], prefix_length: usize) -> Vec<u8> {
    compress_with_limit(data, prefix_length, MAX_CANDIDATE_COUNT)
}

/// Like [`compress_suffix`], with the literals kept apart. The parse counts `literal_bits` for each,
/// so a value below 8 gives a longer stream with more literals.
#[track_caller]
pub fn compress_split(data: &[u8], prefix_length: usize, literal_bits: u32) -> SplitStream {
    let sequences = parse::parse(data, prefix_length, MAX_CANDIDATE_COUNT, literal_bits);
    let mut literals = Vec::new();
    let control = encode::encode(&data[prefix_length..], &sequences, Some(&mut literals));
    SplitStream { control, literals }
}

/// Compresses `data` in about half the time of [`compress`], to a stream about 2% longer.
pub(crate) fn compress_quickly(data: &[u8]) -> Vec<u8> {
    compress_with_limit(data, 0, 4)
}

#[track_caller]
fn compress_with_limit(data: &[u8], prefix_length: usize, max_candidate_count: usize) -> Vec<u8> {
    let sequences = parse::parse(data, prefix_length, max_candidate_count, u8::BITS);
    encode::encode(&data[prefix_length..], &sequences, None)
}
