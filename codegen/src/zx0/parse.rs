//! Finds a nearly optimal parse in one forward pass.
//!
//! An optimal parse needs a state for every offset at every position, because a match at the
//! previous offset is cheap. This one keeps two states for each position: the cheapest that ends in
//! a match, and the cheapest that ends in literals. It also keeps a *run* for each offset that a hash
//! chain has proposed: the cheapest parse up to the end of the bytes that match at that offset.
//! When a run ends at a competitive cost, it is continued at the same offset after a few literals.

use super::{INITIAL_OFFSET, MAX_OFFSET, OFFSET_RADIX, Sequence};

/// The most literals between two matches at one offset.
const MAX_GAP: usize = 12;
/// A match of this length ends the search for candidates, and is only tried whole.
const LONG_MATCH: usize = 24;
/// A run is continued if it costs at most this many bits more than the best parse at its end.
const MAX_RUN_EXCESS_BITS: u32 = 6;
const MIN_NEW_OFFSET_LENGTH: usize = 2;
const NONE: u32 = u32::MAX;

fn count_gamma_bits(value: usize) -> u32 {
    2 * value.ilog2() + 1
}

fn count_block_bits(literal_count: usize, literal_bits: u32) -> u32 {
    1 + count_gamma_bits(literal_count) + literal_bits * literal_count as u32
}

/// The bits of a match at a new offset, less those of its length.
fn count_offset_bits(offset: usize) -> u32 {
    1 + count_gamma_bits((offset - 1) / OFFSET_RADIX + 1) + 7
}

/// A parse that ends in a match.
#[derive(Clone, Copy)]
struct Node {
    bits: u32,
    /// The index in `Parser::nodes` of the parse before `sequence`.
    parent: u32,
    sequence: Sequence,
}

impl Node {
    const UNREACHED: Self = Self {
        bits: u32::MAX / 2,
        parent: NONE,
        sequence: Sequence { literal_count: 0, match_length: 0, offset: INITIAL_OFFSET as u32 },
    };
}

/// A parse that a match can follow: `parent` and then `literal_count` literals.
#[derive(Clone, Copy)]
struct Prefix {
    bits: u32,
    parent: u32,
    literal_count: usize,
}

impl Prefix {
    fn append_match(self, match_bits: u32, length: usize, offset: usize) -> Node {
        let sequence = Sequence {
            literal_count: self.literal_count as u32,
            match_length: length as u32,
            offset: offset as u32,
        };
        Node { bits: self.bits + match_bits, parent: self.parent, sequence }
    }
}

/// The latest range of positions whose bytes match at one offset.
#[derive(Clone, Copy)]
struct Run {
    end: u32,
    /// The offset of another run with the same `end`.
    next_offset: u32,
    cheapest: Node,
}

struct Parser<'a> {
    data: &'a [u8],
    /// The most earlier occurrences of a pair of bytes that are tried at each position.
    max_candidate_count: usize,
    /// The cost of a literal byte.
    literal_bits: u32,
    /// Parses that others extend.
    nodes: Vec<Node>,
    /// For each position, the cheapest parse whose last match ends there.
    cheapest: Vec<Node>,
    /// Indexed by offset.
    runs: Vec<Run>,
    /// For each position, the offset of the first run that ends there.
    first_ending_run: Vec<u32>,
    /// For each position, the previous one that starts with the same two bytes.
    previous_occurrence: Vec<u32>,
}

/// Parses `data[start..]`. Bytes after the last sequence are literals.
#[track_caller]
pub(super) fn parse(
    data: &[u8],
    start: usize,
    max_candidate_count: usize,
    literal_bits: u32,
) -> Vec<Sequence> {
    let count_literal_bits = |count: usize| count_block_bits(count, literal_bits);
    assert!(start < data.len(), "a ZX0 stream holds at least one byte");
    let unused_run = Run { end: 0, next_offset: NONE, cheapest: Node::UNREACHED };
    let mut parser = Parser {
        data,
        max_candidate_count,
        literal_bits,
        nodes: vec![Node { bits: 0, ..Node::UNREACHED }],
        cheapest: vec![Node::UNREACHED; data.len() + 1],
        runs: vec![unused_run; data.len().min(MAX_OFFSET) + 1],
        first_ending_run: vec![NONE; data.len() + 1],
        previous_occurrence: link_occurrences(data),
    };
    let mut literals = Prefix { bits: count_literal_bits(1), parent: 0, literal_count: 1 };
    let mut best = literals;
    let mut search_from = 0;
    parser.continue_run(INITIAL_OFFSET, start, parser.nodes[0]);
    for position in start + 1..=data.len() {
        let matched = parser.cheapest[position];
        let is_match_useful = matched.bits < literals.bits;
        let parent = if is_match_useful { parser.add_node(matched) } else { NONE };
        let after_match = Prefix { bits: matched.bits, parent, literal_count: 0 };
        best = if matched.bits < literals.bits { after_match } else { literals };

        parser.continue_runs(position, best.bits);
        // A match from here is rarely useful if the next position is reached at no greater cost.
        let is_dominated = parser.cheapest.get(position + 1).is_none_or(|it| it.bits <= best.bits);
        if position >= search_from && !is_dominated {
            let longest = parser.try_new_offsets(position, best);
            if longest >= LONG_MATCH {
                search_from = position + longest - LONG_MATCH / 8;
            }
        }

        let count = literals.literal_count;
        let longer_bits = literals.bits + count_literal_bits(count + 1) - count_literal_bits(count);
        let restarted_bits = matched.bits + count_literal_bits(1);
        literals = match is_match_useful && restarted_bits < longer_bits {
            true => Prefix { bits: restarted_bits, literal_count: 1, parent },
            false => Prefix { bits: longer_bits, literal_count: count + 1, ..literals },
        };
    }
    parser.collect_sequences(best.parent)
}

fn link_occurrences(data: &[u8]) -> Vec<u32> {
    let mut latest = vec![NONE; 1 << 16];
    let previous = (0..).zip(data.array_windows()).map(|(position, &pair)| {
        std::mem::replace(&mut latest[usize::from(u16::from_le_bytes(pair))], position)
    });
    previous.chain([NONE]).collect()
}

impl Parser<'_> {
    fn add_node(&mut self, node: Node) -> u32 {
        self.nodes.push(node);
        self.nodes.len() as u32 - 1
    }

    fn relax(&mut self, end: usize, node: Node) {
        if node.bits < self.cheapest[end].bits {
            self.cheapest[end] = node;
        }
    }

    /// Starts a run at `position`, where at least one byte matches at `offset`. Returns its length.
    fn start_run(&mut self, offset: usize, position: usize) -> usize {
        let pairs = self.data[position..].iter().zip(&self.data[position - offset..]);
        let length = pairs.take_while(|(byte, earlier)| byte == earlier).count();
        let end = position + length;
        let next_offset = std::mem::replace(&mut self.first_ending_run[end], offset as u32);
        self.runs[offset] = Run { end: end as u32, next_offset, cheapest: Node::UNREACHED };
        length
    }

    /// Offers matches at `position` with new offsets. Returns the greatest length.
    fn try_new_offsets(&mut self, position: usize, prefix: Prefix) -> usize {
        let mut longest = MIN_NEW_OFFSET_LENGTH - 1;
        let mut candidate = self.previous_occurrence[position];
        for _ in 0..self.max_candidate_count {
            let offset = position.wrapping_sub(candidate as usize);
            if candidate == NONE || offset > MAX_OFFSET || longest >= LONG_MATCH {
                break;
            }
            candidate = self.previous_occurrence[candidate as usize];
            let length = match (self.runs[offset].end as usize).saturating_sub(position) {
                0 => self.start_run(offset, position),
                length => length,
            };
            let offset_bits = count_offset_bits(offset);
            let create_node = |length: usize| {
                prefix.append_match(offset_bits + count_gamma_bits(length - 1), length, offset)
            };
            let whole = create_node(length);
            if whole.bits < self.runs[offset].cheapest.bits {
                self.runs[offset].cheapest = whole;
            }
            // Candidates come nearest first, so an earlier one is as cheap for each shorter length.
            if length > longest {
                for length in (longest + 1..length.min(LONG_MATCH)).chain([length]) {
                    self.relax(position + length, create_node(length));
                }
                longest = length;
            }
        }
        longest
    }

    /// Continues each run that ends at `position` and is competitive with `best_bits`.
    fn continue_runs(&mut self, position: usize, best_bits: u32) {
        let mut offset = self.first_ending_run[position];
        while offset != NONE {
            let run = self.runs[offset as usize];
            if run.cheapest.bits <= best_bits + MAX_RUN_EXCESS_BITS {
                self.continue_run(offset as usize, position, run.cheapest);
            }
            offset = run.next_offset;
        }
    }

    /// Extends `node`, which ends at `position`, with literals and the next match at `offset`.
    fn continue_run(&mut self, offset: usize, position: usize, node: Node) {
        let mut starts = position + 1..self.data.len().min(position + 1 + MAX_GAP);
        let Some(start) = starts.find(|&start| self.data[start] == self.data[start - offset])
        else {
            return;
        };
        let literal_count = start - position;
        let prefix = Prefix {
            bits: node.bits + count_block_bits(literal_count, self.literal_bits),
            parent: self.add_node(node),
            literal_count,
        };
        let create_node =
            |length| prefix.append_match(1 + count_gamma_bits(length), length, offset);
        let length = self.start_run(offset, start);
        self.runs[offset].cheapest = create_node(length);
        for length in (1..length.min(LONG_MATCH)).chain([length]) {
            self.relax(start + length, create_node(length));
        }
    }

    fn collect_sequences(&self, last: u32) -> Vec<Sequence> {
        let parent = |node: &&Node| self.nodes.get(node.parent as usize);
        let nodes = std::iter::successors(Some(&self.nodes[last as usize]), parent);
        let mut sequences: Vec<Sequence> =
            nodes.filter(|node| node.parent != NONE).map(|node| node.sequence).collect();
        sequences.reverse();
        sequences
    }
}
