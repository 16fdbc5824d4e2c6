//! Chooses the spans of each row that are cheaper to draw as bands than as strips.

use std::collections::BTreeMap;
use std::ops::Range;

use xeo3_format::limits::MAX_BAND_PATTERNS;
use xeo3_format::screen::{PLAYFIELD_ROWS, VISIBLE_COLUMNS};
use xeo3_format::terrain::{BAND_PERIOD, MAX_BANDS};

use super::Tiles;

// T-states a frame.
const STRIP_LINE_T: i32 = 19;
const BAND_CELL_T: i32 = 44;
const BAND_T: i32 = 660;

const MAX_BAND_COLUMNS: usize = 2 * (u8::MAX as usize - 1);
/// Only this many of the most frequent patterns are evaluated.
const MAX_CANDIDATES: usize = 8 * MAX_BAND_PATTERNS;

pub type Pattern = [u16; BAND_PERIOD];

/// It starts and ends on even columns.
#[derive(Clone)]
pub struct Band {
    pub row: usize,
    pub columns: Range<usize>,
    pub pattern: usize,
    /// The T-states that it saves, summed over each scroll column at which it is visible.
    gain: i32,
}

pub struct Bands {
    pub patterns: Vec<Pattern>,
    pub bands: Vec<Band>,
}

/// The left and right tiles that a band shows in a column.
pub fn get_shown_tiles(pattern: &Pattern, column: usize) -> [u16; 2] {
    [pattern[(column + BAND_PERIOD - 1) % BAND_PERIOD], pattern[column % BAND_PERIOD]]
}

/// The lines of a cell that a band draws, which exclude leading and trailing blank lines.
pub fn get_drawn_lines(tiles: &Tiles, pattern: &Pattern) -> Range<usize> {
    let lines = pattern.iter().fold(0, |all, &tile| all | tiles.lines(tile, u8::MAX));
    lines.trailing_zeros() as usize..8 - lines.leading_zeros() as usize
}

fn get_column_gain(tiles: &Tiles, pattern: &Pattern, column: usize, row: usize) -> i32 {
    let lines = |pair: [u16; 2]| tiles.lines(pair[0], u8::MAX) | tiles.lines(pair[1], u8::MAX);
    let (expected, drawn) =
        ([1, 0].map(|back| tiles.get_index(column, back, row)), get_shown_tiles(pattern, column));
    let saved_lines = if expected == drawn {
        lines(expected).count_ones() as i32
    } else {
        -((lines(drawn) & !lines(expected)).count_ones() as i32)
    };
    VISIBLE_COLUMNS as i32 * (saved_lines * STRIP_LINE_T - BAND_CELL_T) - BAND_T
}

/// The spans of a row in which a pattern saves more time than starting its band costs.
fn find_spans(tiles: &Tiles, patterns: &[Pattern], pattern: usize, row: usize) -> Vec<Band> {
    let start_cost = VISIBLE_COLUMNS as i32 * BAND_T;
    let mut spans = Vec::new();
    let mut best = Band { row, columns: 0..0, pattern, gain: -start_cost };
    let mut gain = -start_cost;
    for start in (0..tiles.map.len() - 1).step_by(2) {
        let pair = [start, start + 1].map(|it| get_column_gain(tiles, &patterns[pattern], it, row));
        gain += pair[0] + pair[1];
        if gain > best.gain {
            (best.gain, best.columns.end) = (gain, start + 2);
        }
        let is_full = start + 2 - best.columns.start == MAX_BAND_COLUMNS;
        if gain <= best.gain.max(0) - start_cost || is_full {
            let next = Band { columns: start + 2..start + 2, gain: -start_cost, ..best };
            spans.push(std::mem::replace(&mut best, next));
            gain = -start_cost;
        }
    }
    spans.push(best);
    spans.retain(|band| band.gain > 0);
    spans
}

pub fn choose_bands(tiles: &Tiles) -> Bands {
    let mut counts = BTreeMap::<(Pattern, usize), usize>::new();
    for columns in tiles.map.as_chunks::<BAND_PERIOD>().0 {
        for row in 0..PLAYFIELD_ROWS {
            *counts.entry((columns.map(|column| column[row]), row)).or_default() += 1;
        }
    }
    let mut frequent: Vec<_> = counts
        .into_iter()
        .filter(|((pattern, _), count)| *pattern != [0; 4] && *count > 1)
        .collect();
    frequent.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    frequent.truncate(MAX_CANDIDATES);

    let (mut candidates, mut bands) = (Vec::new(), Vec::new());
    for ((pattern, row), _) in frequent {
        if !candidates.contains(&pattern) {
            candidates.push(pattern);
        }
        let index = candidates.iter().take_while(|other| **other != pattern).count();
        bands.extend(find_spans(tiles, &candidates, index, row));
    }
    let mut ranked: Vec<usize> = (0..candidates.len()).collect();
    ranked.sort_by_cached_key(|&index| {
        -bands
            .iter()
            .filter(|band| band.pattern == index)
            .map(|band| i64::from(band.gain))
            .sum::<i64>()
    });
    ranked.truncate(MAX_BAND_PATTERNS);

    bands.sort_by_key(|band| -band.gain);
    let mut visible_counts = vec![0; tiles.map.len() + VISIBLE_COLUMNS + 3];
    let mut chosen: Vec<Band> = Vec::new();
    for band in bands {
        let Some(pattern) = ranked.iter().position(|&index| index == band.pattern) else {
            continue;
        };
        let Range { start, end } = band.columns;
        let overlaps =
            |it: &Band| it.row == band.row && it.columns.start < end && start < it.columns.end;
        let visible_range = &mut visible_counts[start..end + VISIBLE_COLUMNS + 3];
        if !chosen.iter().any(overlaps) && visible_range.iter().all(|&count| count < MAX_BANDS) {
            visible_range.iter_mut().for_each(|count| *count += 1);
            chosen.push(Band { pattern, ..band });
        }
    }
    Bands { patterns: ranked.into_iter().map(|index| candidates[index]).collect(), bands: chosen }
}
