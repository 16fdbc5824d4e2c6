//! The clearance between the ship and the terrain, for each position of the ship's centre on the
//! map.

use xeo3_assets::parse::terrain::Terrain;
use xeo3_format::screen::PLAYFIELD_LINES;

use crate::session::TERRAIN_HITBOX_SIZE;

/// Margins in pixels around the hit box, for `Colliding` and for `Near`.
const MARGINS: [usize; 2] = [2, 7];

/// In ascending order of cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Clearance {
    Open,
    Near,
    /// Every route to the right of this position is blocked.
    DeadEnd,
    Colliding,
    Solid,
}

type Column<T> = [T; PLAYFIELD_LINES];

pub struct ClearanceMap(Vec<Column<Clearance>>);

impl ClearanceMap {
    pub fn from_terrain(terrain: &Terrain) -> Self {
        let is_ink =
            |x: usize, y: usize| terrain.columns[x / 8][y / 8].lines[y % 8] << (x % 8) >= 0x80;
        let ink: Vec<Column<bool>> =
            (0..8 * terrain.columns.len()).map(|x| std::array::from_fn(|y| is_ink(x, y))).collect();
        let [colliding, near] = MARGINS.map(|margin| {
            let [reach_x, reach_y] = TERRAIN_HITBOX_SIZE.map(|size| size / 2 + margin);
            dilate(&ink, reach_x, reach_y)
        });

        let mut columns = vec![[Clearance::Open; PLAYFIELD_LINES]; ink.len()];
        let mut passable = [true; PLAYFIELD_LINES];
        for (x, column) in columns.iter_mut().enumerate().rev() {
            passable = find_passable_lines(&colliding[x], &passable);
            *column = std::array::from_fn(|y| match () {
                () if ink[x][y] => Clearance::Solid,
                () if colliding[x][y] => Clearance::Colliding,
                () if !passable[y] => Clearance::DeadEnd,
                () if near[x][y] => Clearance::Near,
                () => Clearance::Open,
            });
        }
        Self(columns)
    }

    /// The column of pixels at map coordinate `x`.
    pub fn column(&self, x: i32) -> &Column<Clearance> {
        let column = usize::try_from(x).ok().and_then(|x| self.0.get(x));
        column.unwrap_or(&[Clearance::Open; PLAYFIELD_LINES])
    }
}

/// Marks every pixel that is within `radius_x` and `radius_y` of a pixel of `ink`.
fn dilate(ink: &[Column<bool>], radius_x: usize, radius_y: usize) -> Vec<Column<bool>> {
    let get_range =
        |at: usize, radius: usize, end: usize| at.saturating_sub(radius)..end.min(at + radius + 1);
    let column = |x: usize| {
        let mut merged = [false; PLAYFIELD_LINES];
        for other in &ink[get_range(x, radius_x, ink.len())] {
            merged.iter_mut().zip(other).for_each(|(merged, is_ink)| *merged |= is_ink);
        }
        std::array::from_fn(|y| merged[get_range(y, radius_y, PLAYFIELD_LINES)].contains(&true))
    };
    (0..ink.len()).map(column).collect()
}

/// The lines of each gap in `blocked` that touches a passable line of the `next` column.
fn find_passable_lines(blocked: &Column<bool>, next: &Column<bool>) -> Column<bool> {
    let (mut passable, mut top) = ([false; PLAYFIELD_LINES], 0);
    for gap in blocked.split(|is_blocked| *is_blocked) {
        let lines = top..top + gap.len();
        passable[lines.clone()].fill(next[lines].contains(&true));
        top += gap.len() + 1;
    }
    // If no line is passable, all are equally good.
    if passable.contains(&true) { passable } else { [true; PLAYFIELD_LINES] }
}
