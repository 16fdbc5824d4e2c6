//! Splits the levels' bytes for one buffer into packed parts.

use std::ops::Range;

use xeo3_codegen::zx0::{SplitStream, compress_split};
use xeo3_format::storage::{MAX_PART_SIZE, PartHeader};

use super::literal_cost::SHARED_LITERAL_BITS;

/// A shorter common range is not worth a part of its own.
const MIN_SHARED_SIZE: usize = 96;
const MAX_STREAM_SIZE: usize = MAX_PART_SIZE - PartHeader::SIZE;

/// A ZX0 stream, and the offset in its buffer at which it unpacks.
#[derive(Clone)]
pub struct Part {
    pub offset: usize,
    pub stream: SplitStream,
}

/// The length of the prefix that all of `images` have in common.
pub fn measure_common_prefix(images: &[&[u8]]) -> usize {
    images.iter().map(|image| count_equal_bytes(images[0], image)).min().unwrap_or(0)
}

fn count_equal_bytes(one: &[u8], other: &[u8]) -> usize {
    one.iter().zip(other).take_while(|(one, other)| one == other).count()
}

/// Packs `image[start..]`. It starts a new part wherever `image` diverges from another of `images`,
/// so that the levels with a common prefix get equal parts for it. `literal_bits` applies to the rest.
pub fn pack_image(image: &[u8], images: &[&[u8]], start: usize, literal_bits: u32) -> Vec<Part> {
    let mut ends: Vec<usize> = images.iter().map(|other| count_equal_bytes(image, other)).collect();
    ends.sort_unstable();
    let (mut parts, mut start) = (Vec::new(), start);
    let shared_size = ends.iter().rev().nth(1).copied().unwrap_or(0);
    for end in ends {
        if end >= start + MIN_SHARED_SIZE || (end == image.len() && end > start) {
            let literal_bits = if end <= shared_size { SHARED_LITERAL_BITS } else { literal_bits };
            parts.extend(pack_range(image, start..end, literal_bits));
            start = end;
        }
    }
    parts
}

/// Packs `image[range]`, with the bytes before it as the dictionary.
pub fn pack_range(image: &[u8], range: Range<usize>, literal_bits: u32) -> Vec<Part> {
    if range.is_empty() {
        return Vec::new();
    }
    let stream = compress_split(&image[..range.end], range.start, literal_bits);
    if stream.size() <= MAX_STREAM_SIZE {
        return vec![Part { offset: range.start, stream }];
    }
    let piece_length = range.len().div_ceil(stream.size() / MAX_STREAM_SIZE + 1);
    let pack_piece =
        |start: usize| pack_range(image, start..range.end.min(start + piece_length), literal_bits);
    range.clone().step_by(piece_length).flat_map(pack_piece).collect()
}
