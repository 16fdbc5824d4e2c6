//! Chooses how strongly the compressor prefers literals in each level.
//!
//! The store's tail is as long as the level with the least unused memory can hold, and literals count
//! as unused. So it pays to pack such a level a little worse, with more of them.

use xeo3_format::storage::MAX_TAIL_SIZE;

/// The cost in bits for parts that several levels have.
pub const SHARED_LITERAL_BITS: u32 = 7;

/// A literal's cost in bits, and the literal and control bytes that it gives for 1,000 bytes of a
/// typical level. An error in these estimates only costs a little memory.
const ESTIMATES: [(u32, usize, usize); 4] =
    [(7, 340, 260), (6, 362, 242), (5, 428, 189), (4, 520, 128)];

/// Sizes are in bytes.
pub struct LevelSizes {
    /// What is packed, before packing.
    pub unpacked: usize,
    /// The unused ends of its buffers.
    pub unused: usize,
}

/// The cost of a literal in bits for each of `levels`.
pub fn choose_literal_costs(levels: &[LevelSizes]) -> Vec<u32> {
    let estimate = |level: &LevelSizes| {
        let scale = |size: usize| level.unpacked * size / 1000;
        ESTIMATES.map(|(bits, literals, control)| {
            (bits, level.unused + scale(literals), scale(literals + control), scale(control))
        })
    };
    let options: Vec<_> = levels.iter().map(estimate).collect();
    // The cheapest costs with which each level holds `tail_size`, and the size of the store then.
    let plan_tail = |tail_size: usize| {
        let (mut costs, mut packed_size, mut control_size) = (Vec::new(), 0, 0);
        for level in &options {
            let &(bits, _, packed, control) = level.iter().find(|it| it.1 >= tail_size)?;
            costs.push(bits);
            (packed_size, control_size) = (packed_size + packed, control_size + control);
        }
        Some((packed_size - tail_size.min(control_size).min(MAX_TAIL_SIZE), costs))
    };
    let plans = options.iter().flatten().filter_map(|&(_, capacity, ..)| plan_tail(capacity));
    plans.min_by_key(|(size, _)| *size).map_or_else(Vec::new, |(_, costs)| costs)
}
