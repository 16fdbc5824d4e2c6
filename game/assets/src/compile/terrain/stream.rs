//! Joins the columns' commands into streams, and replaces repeated columns by replays.
//!
//! The engine follows a replay in place, so replays shorten the unpacked terrain too.

use std::cmp::Reverse;
use std::collections::HashMap;

use xeo3_format::terrain::{NOTHING, REPLAY, REPLAY_DEPTH, SKIP, THIRDS};

use super::columns::Commands;

/// A byte of a command, or [`TILE_FLAG`] plus a tile operand.
pub type Symbol = u16;
pub const TILE_FLAG: Symbol = 0x8000;

const REPLAY_SIZE: usize = 4;
/// A replay's address packs badly, so in a terrain that is packed it must replace this many bytes.
const MIN_REPLACED_SIZE: usize = 9;
/// Longer streams may stay unpacked, or be near the limit, so they are made as short as possible.
const MAX_RELAXED_SIZE: usize = 6000;
const MAX_REPLAY_COLUMNS: usize = u8::MAX as usize;
const MAX_CANDIDATES: usize = 64;

/// The streams of all three thirds.
#[derive(Default, PartialEq)]
pub struct Streams {
    symbols: Vec<Symbol>,
    /// The offset of each third's stream.
    pub starts: [usize; THIRDS],
    /// For each replay, the offset of its address operand and that of the commands that it replays.
    relocations: Vec<(usize, usize)>,
}

impl Streams {
    pub fn from_commands(commands: &Commands) -> Self {
        let streams = Self::join_columns(commands, MIN_REPLACED_SIZE);
        if streams.size() <= MAX_RELAXED_SIZE {
            streams
        } else {
            Self::join_columns(commands, REPLAY_SIZE + 1)
        }
    }

    /// Each replay replaces at least `min_replaced_size` bytes.
    fn join_columns(commands: &Commands, min_replaced_size: usize) -> Self {
        let mut writer = Writer { min_replaced_size, ..Writer::default() };
        for (third, columns) in commands.iter().enumerate() {
            writer.streams.starts[third] = writer.streams.size();
            let mut remaining = columns.as_slice();
            while !remaining.is_empty() {
                remaining = &remaining[writer.write_token(remaining)..];
            }
        }
        writer.streams
    }

    pub fn size(&self) -> usize {
        self.symbols.len()
    }

    /// The symbols, for streams that start at address `origin`.
    pub fn relocate(&self, origin: usize) -> Vec<Symbol> {
        let mut symbols = self.symbols.clone();
        for &(operand, target) in &self.relocations {
            let address = ((origin + target) as u16).to_le_bytes();
            symbols[operand..][..2].copy_from_slice(&address.map(Symbol::from));
        }
        symbols
    }
}

/// Commands that have been written, and that stand for one or more columns.
struct Token {
    offset: usize,
    /// The index of its first column, counted through all the streams.
    first_column: usize,
    /// The nesting depth of replays that reading it needs.
    depth: usize,
}

#[derive(Default)]
struct Writer<'a> {
    min_replaced_size: usize,
    /// Every column written so far, with the depth of its token.
    columns: Vec<(&'a [Symbol], usize)>,
    tokens_by_first_column: HashMap<&'a [Symbol], Vec<Token>>,
    streams: Streams,
}

struct Replay {
    offset: usize,
    column_count: usize,
    depth: usize,
}

impl<'a> Writer<'a> {
    /// Writes one token for the first of `columns`, and returns how many it covers.
    fn write_token(&mut self, columns: &'a [Vec<Symbol>]) -> usize {
        let blank_count =
            columns.iter().take(MAX_REPLAY_COLUMNS).take_while(|it| it.is_empty()).count();
        let replay = self
            .find_longest_replay(columns)
            .filter(|it| measure_replaced_size(it, columns) >= self.min_replaced_size);
        let (column_count, depth) = match &replay {
            Some(replay) => (replay.column_count, replay.depth),
            None => (blank_count.max(1), usize::from(blank_count > 1)),
        };
        let offset = self.streams.size();
        let token = Token { offset, first_column: self.columns.len(), depth };
        self.tokens_by_first_column.entry(&columns[0]).or_default().push(token);
        self.columns.extend(columns[..column_count].iter().map(|it| (it.as_slice(), depth)));

        let Streams { symbols, relocations, .. } = &mut self.streams;
        match (replay, blank_count) {
            (Some(replay), _) => {
                symbols.extend([REPLAY, column_count as u8, 0, 0].map(Symbol::from));
                relocations.push((offset + 2, replay.offset));
            }
            (None, 0) => symbols.extend(&columns[0]),
            (None, 1) => symbols.push(NOTHING.into()),
            (None, _) => symbols.extend([SKIP, blank_count as u8].map(Symbol::from)),
        }
        column_count
    }

    fn find_longest_replay(&self, columns: &[Vec<Symbol>]) -> Option<Replay> {
        let tokens = self.tokens_by_first_column.get(columns[0].as_slice())?;
        let measure = |token: &Token| {
            let pairs = self.columns[token.first_column..].iter().zip(columns);
            let matching =
                pairs.take(MAX_REPLAY_COLUMNS).take_while(|((earlier, depth), column)| {
                    *depth < REPLAY_DEPTH && earlier == column
                });
            let (column_count, depth) = matching
                .fold((0, token.depth), |(count, max), ((_, depth), _)| {
                    (count + 1, max.max(*depth))
                });
            Replay { offset: token.offset, column_count, depth: depth + 1 }
        };
        let replays = tokens.iter().rev().take(MAX_CANDIDATES).map(measure);
        replays.max_by_key(|replay| (replay.column_count, Reverse(replay.depth)))
    }
}

/// The bytes that `replay` replaces at the start of `columns`. Blank columns at
/// its end save nothing if more blanks follow.
fn measure_replaced_size(replay: &Replay, columns: &[Vec<Symbol>]) -> usize {
    let mut covered = &columns[..replay.column_count];
    if columns.get(replay.column_count).is_some_and(Vec::is_empty) {
        let trailing_count = covered.iter().rev().take_while(|it| it.is_empty()).count();
        covered = &covered[..covered.len() - trailing_count];
    }
    let groups = covered.chunk_by(|one, other| one.is_empty() && other.is_empty());
    let sizes = groups.map(|it| if it[0].is_empty() { it.len().min(2) } else { it[0].len() });
    sizes.sum()
}
