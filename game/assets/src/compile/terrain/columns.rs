//! The commands for each column of each third, and the check that each screen fits the engine's
//! buffers.

use std::ops::Range;

use xeo3_format::screen::{PLAYFIELD_ROWS, VISIBLE_COLUMNS};
use xeo3_format::terrain::{
    BAND, CLEAR_EDGE, EDGE, LAST_BIT, LEFT_TILE, LINE_STRIDE, MAX_EDGES, MAX_RING_SIZE,
    MAX_RUN_LINES, MAX_RUNS_PER_COLUMN, NO_INK, RUN, StripHeader, THIRDS, encode_run_extent,
};

use super::bands::{Band, Bands, get_drawn_lines, get_shown_tiles};
use super::stream::{Symbol, TILE_FLAG};
use super::{BackgroundActor, Tiles};
use crate::diagnostic::Diagnostic;
use crate::parse::terrain::{Cell, Terrain};

/// A run spans a gap of up to this many pairs of lines, as a second header would cost more.
const MAX_GAP_PAIRS: usize = 1;

/// For each third, each column's commands.
pub type Commands = [Vec<Vec<Symbol>>; THIRDS];

type ByRow<T> = [T; PLAYFIELD_ROWS];

/// The ink of each cell of the screen's columns, each of which shows parts of two map columns.
fn compute_cell_inks(terrain: &Terrain, background_actors: &[BackgroundActor]) -> Vec<ByRow<u8>> {
    // A cell's ink, and its weight in the choice between it and its neighbour's.
    let weigh =
        |cell: Cell| (cell.lines.iter().map(|line| line.count_ones()).sum::<u32>(), cell.ink);
    let mut cells: Vec<ByRow<(u32, u8)>> = terrain.columns.iter().map(|it| it.map(weigh)).collect();
    for background_actor in background_actors {
        for column in cells.iter_mut().skip(background_actor.column).take(2) {
            column[background_actor.row..background_actor.row + 2].fill((1, background_actor.ink));
        }
    }
    // Sprites test only their corner cells, so terrain attributes must be at least two cells high.
    for column in &mut cells {
        for row in 1..PLAYFIELD_ROWS - 1 {
            if column[row].1 != 0 && column[row - 1].1 == 0 && column[row + 1].1 == 0 {
                column[row + 1] = (0, column[row].1);
            }
        }
    }
    let pair = |column: usize| {
        std::array::from_fn(|row| {
            let left = column.checked_sub(1).map_or((0, 0), |left| cells[left][row]);
            left.max(cells[column][row]).1
        })
    };
    (0..cells.len()).map(pair).collect()
}

/// A bit for each line of a cell that `band` draws.
fn get_covered_lines(tiles: &Tiles, bands: &Bands, band: &Band) -> u8 {
    get_drawn_lines(tiles, &bands.patterns[band.pattern]).map(|line| 1 << line).sum()
}

/// A bit for each line of each cell that strips must draw.
fn find_live_lines(
    tiles: &Tiles,
    bands: &Bands,
    background_actors: &[BackgroundActor],
) -> Vec<ByRow<u8>> {
    let own = |column: usize, row: usize| {
        // The last pixel of the tile before these two is still on screen from two frames ago.
        let pixels = [u8::MAX, u8::MAX, 1].into_iter().enumerate();
        pixels.fold(0, |lines, (back, pixels)| {
            lines | tiles.lines(tiles.get_index(column, back, row), pixels)
        })
    };
    let mut live: Vec<ByRow<u8>> =
        (0..tiles.map.len()).map(|column| std::array::from_fn(|row| own(column, row))).collect();
    for background_actor in background_actors {
        if let Some(behind) = live.get_mut(background_actor.column + 3) {
            behind[background_actor.row..background_actor.row + 2].fill(u8::MAX);
        }
    }
    for band in &bands.bands {
        let covered = get_covered_lines(tiles, bands, band);
        for column in band.columns.clone() {
            let drawn = get_shown_tiles(&bands.patterns[band.pattern], column);
            let expected = [1, 0].map(|back| tiles.get_index(column, back, band.row));
            let lines = drawn
                .iter()
                .chain(&expected)
                .fold(0, |all, &tile| all | tiles.lines(tile, u8::MAX));
            let cell = &mut live[column][band.row];
            *cell = *cell & !covered | if drawn == expected { 0 } else { lines };
        }
    }
    live
}

/// The runs that cover the live lines of a third's cells, as ranges of its lines.
fn find_runs(cells: &[u8]) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for (row, lines) in cells.iter().enumerate().filter(|(_, lines)| **lines != 0) {
        for line in (0..8).step_by(2).filter(|line| lines >> line & 3 != 0).map(|it| 8 * row + it) {
            match runs.last_mut() {
                Some(run)
                    if line <= run.end + 2 * MAX_GAP_PAIRS && line - run.start < MAX_RUN_LINES =>
                {
                    run.end = line + 2;
                }
                _ => runs.push(line..line + 2),
            }
        }
    }
    runs
}

/// A column's use of the engine's buffers.
#[derive(Default)]
struct BufferUsage {
    bytes: usize,
    runs: usize,
    edges: [usize; THIRDS],
}

/// Also returns the size of the shortest ring that holds every screen's strips.
pub fn generate_commands(
    terrain: &Terrain,
    tiles: &Tiles,
    bands: &Bands,
    background_actors: &[BackgroundActor],
) -> Result<(Commands, usize), Diagnostic> {
    let (inks, mut live) = (
        compute_cell_inks(terrain, background_actors),
        find_live_lines(tiles, bands, background_actors),
    );
    let (mut all, mut usages) = (Commands::default(), Vec::new());
    let mut last_tiles = [0; PLAYFIELD_ROWS];
    for column in 0..tiles.map.len() {
        let mut usage = BufferUsage::default();
        for (third, stream) in all.iter_mut().enumerate() {
            let rows = 8 * third..PLAYFIELD_ROWS.min(8 * third + 8);
            let mut commands: Vec<Vec<Symbol>> = Vec::new();
            for band in &bands.bands {
                if band.columns.start == column && rows.contains(&band.row) {
                    let lines = get_drawn_lines(tiles, &bands.patterns[band.pattern]);
                    let pattern = 2 * band.pattern + column / 2 % 2;
                    let operands = [
                        band.row % 8 + usize::from(BAND),
                        pattern,
                        band.columns.len() / 2,
                        (8 - lines.len()) * LINE_STRIDE + lines.start,
                    ];
                    commands.push(operands.map(|byte| byte as Symbol).to_vec());
                }
            }
            for row in rows.clone() {
                let before = column.checked_sub(1).map_or(NO_INK, |before| inks[before][row]);
                let ink = inks[column][row];
                if ink == NO_INK {
                    // Nothing in the cell is visible.
                    live[column][row] = 0;
                }
                if ink != before {
                    commands.push(vec![(EDGE + 8 * (row % 8) as u8 + ink).into()]);
                    let get_band_lines = |band: &Band| {
                        let is_here = band.row == row && band.columns.contains(&column);
                        if is_here { get_covered_lines(tiles, bands, band) } else { 0 }
                    };
                    let drawn_lines = (bands.bands.iter().map(get_band_lines))
                        .fold(live[column][row], |lines, more| lines | more);
                    if before == NO_INK && drawn_lines != u8::MAX {
                        commands.push(vec![CLEAR_EDGE.into()]);
                    }
                    usage.edges[third] += 1;
                }
            }
            for run in find_runs(&live[column][rows.clone()]) {
                let mut command = vec![
                    Symbol::from(RUN + run.start as u8 / 2),
                    encode_run_extent(run.end, run.len()) as Symbol,
                ];
                let (first, last) = (rows.start + run.start / 8, rows.start + (run.end - 1) / 8);
                for (row, last_tile) in (first..).zip(&mut last_tiles[first..=last]) {
                    let left = tiles.get_index(column, 1, row);
                    if *last_tile != left {
                        commands.push(vec![
                            Symbol::from(LEFT_TILE + (row % 8) as u8),
                            TILE_FLAG | left,
                        ]);
                    }
                    *last_tile = tiles.map[column][row];
                    command.push(TILE_FLAG | *last_tile);
                }
                commands.push(command);
                usage.bytes += StripHeader::SIZE + run.len();
                usage.runs += 1;
            }
            if let Some(last) = commands.last_mut() {
                last[0] |= 1 << LAST_BIT;
            }
            stream.push(commands.concat());
        }
        usages.push(usage);
        check_buffer_limits(
            &usages[usages.len().saturating_sub(VISIBLE_COLUMNS)..],
            terrain,
            column,
        )?;
    }
    let sizes: Vec<usize> = usages.iter().map(|usage| usage.bytes).collect();
    let screen_sizes = sizes.windows(VISIBLE_COLUMNS).map(|it| it.iter().sum::<usize>());
    let min_size = screen_sizes.max().unwrap_or(0) + StripHeader::SIZE;
    let fits = |&size: &usize| find_ring_overflow(&sizes, size).is_none();
    let ring_size = (min_size..=MAX_RING_SIZE).find(fits).ok_or_else(|| {
        let column = find_ring_overflow(&sizes, MAX_RING_SIZE).expect("that size does not fit");
        let message =
            format!("there is too much terrain in the {VISIBLE_COLUMNS} columns up to this one");
        let help = "about 100 tiles fit, not counting long rows that repeat every four tiles";
        terrain.location(column, 0).error(message).help(help)
    })?;
    Ok((all, ring_size))
}

/// The first column that would overwrite a visible one in a ring of `ring_size` bytes.
fn find_ring_overflow(column_sizes: &[usize], ring_size: usize) -> Option<usize> {
    // The offsets are not reduced modulo `ring_size`.
    let (mut offsets, mut end) = (Vec::with_capacity(column_sizes.len()), 0);
    column_sizes.iter().position(|&size| {
        // A column that would leave no space for an end mark goes to the start of the ring.
        let wraps = end % ring_size + size + StripHeader::SIZE > ring_size;
        offsets.push(if wraps { end.next_multiple_of(ring_size) } else { end });
        end = offsets[offsets.len() - 1] + size;
        end + StripHeader::SIZE - offsets[offsets.len().saturating_sub(VISIBLE_COLUMNS)] > ring_size
    })
}

/// Checks the limits on runs and edges for the screen that ends at `column`.
fn check_buffer_limits(
    visible_columns: &[BufferUsage],
    terrain: &Terrain,
    column: usize,
) -> Result<(), Diagnostic> {
    let runs = visible_columns[visible_columns.len() - 1].runs;
    if runs > MAX_RUNS_PER_COLUMN {
        let message =
            format!("this column is in {runs} pieces, and the most is {MAX_RUNS_PER_COLUMN}");
        return Err(terrain
            .location(column, 0)
            .error(message)
            .help("join some up, or take some away"));
    }
    for third in 0..THIRDS {
        let edges: usize = visible_columns.iter().map(|usage| usage.edges[third]).sum();
        if edges > MAX_EDGES {
            return Err(terrain
                .location(column, 8 * third)
                .error(format!(
                    "the eight rows from here change colour {edges} times in the \
                     {VISIBLE_COLUMNS} columns up to this one, and the most is {MAX_EDGES}"
                ))
                .help("each start and end of a piece of terrain counts; use fewer, wider pieces"));
        }
    }
    Ok(())
}
