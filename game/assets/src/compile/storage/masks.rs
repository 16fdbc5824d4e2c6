//! Stores each sprite frame's mask as its difference from a mask that the loader derives.

use xeo3_format::records::SpriteFrame;
use xeo3_format::screen::SPRITE_SIZE;

type Plane = [u16; SPRITE_SIZE];

/// The inverse of `LoadOperation::DecodeMasks`, for the `SpriteFrame` records in `frames`.
/// Returns the bytes that the operation reads, unless there are no frames.
pub fn encode_masks(frames: &mut [u8]) -> Option<Vec<u8>> {
    let frames = frames.as_chunks_mut::<{ SpriteFrame::SIZE }>().0;
    let mut operands = vec![0; 1 + frames.len().div_ceil(8)];
    operands[0] = frames.len() as u8;
    for (index, frame) in frames.iter_mut().enumerate() {
        let read_plane = |offset: usize| -> Plane {
            std::array::from_fn(|line| u16::from_le_bytes(frame[offset..].as_chunks().0[line]))
        };
        let (bitmap, mask) = (read_plane(SpriteFrame::bitmap), read_plane(SpriteFrame::mask));
        if bitmap.iter().zip(mask).all(|(bitmap, mask)| bitmap & mask == 0) {
            let outline = derive_outline_mask(&bitmap).map(u16::to_le_bytes);
            let pairs = frame[SpriteFrame::mask..].iter_mut().zip(outline.as_flattened());
            pairs.for_each(|(byte, outline)| *byte ^= outline);
        }
        if frame[SpriteFrame::mask..].iter().any(|&byte| byte != 0) {
            operands[1 + index / 8] |= 0x80 >> (index % 8);
        }
    }
    (!frames.is_empty()).then_some(operands)
}

fn derive_outline_mask(bitmap: &Plane) -> Plane {
    const SIDES: u16 = 0x8001;
    let widen = |line: u16| line | line << 1 | line >> 1;
    let get_line = |index: usize| bitmap.get(index).copied().unwrap_or(0);
    let mut outline = Plane::default();
    for is_upward in [false, true] {
        let mut previous = u16::MAX;
        for step in 0..SPRITE_SIZE {
            let y = if is_upward { SPRITE_SIZE - 1 - step } else { step };
            let clear = !(widen(bitmap[y]) | get_line(y.wrapping_sub(1)) | get_line(y + 1));
            let mut filled = (previous | outline[y] | SIDES) & clear;
            while widen(filled) & clear != filled {
                filled = widen(filled) & clear;
            }
            (outline[y], previous) = (filled, filled);
        }
    }
    outline
}
