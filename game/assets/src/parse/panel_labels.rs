//! The `[text]` keys that replace the labels in `gfx/panel.png`, and the small font that they use.

use std::ops::Range;

use xeo3_format::screen::{BRIGHT, COLUMNS, CYAN, GREEN, MAGENTA, WHITE, YELLOW};

use super::image::CELL_SIZE;
use super::screens::ScreenCell;
use super::text::parse_display_text;
use super::toml_file::{Table, Value};
use crate::diagnostic::Diagnostic;

const GLYPH_LINES: usize = 5;

/// The rectangle of the panel that one label takes.
#[derive(Debug)]
pub struct LabelArea {
    pub key: &'static str,
    pub x_range: Range<usize>,
    pub top: usize,
    /// If false, the label is aligned to the right.
    is_centred: bool,
    /// The attribute of a cell that is black in the image.
    attribute: u8,
}

pub static LABEL_AREAS: [LabelArea; 5] = {
    const fn new(key: &'static str, x_range: Range<usize>, top: usize, ink: u8) -> LabelArea {
        LabelArea { key, x_range, top, is_centred: false, attribute: BRIGHT | ink }
    }
    [
        new("panel_chain", 16..47, 10, CYAN),
        new("panel_shield", 80..102, 9, GREEN),
        new("panel_power", 80..102, 17, MAGENTA),
        new("panel_coins", 80..102, 25, YELLOW),
        LabelArea { is_centred: true, attribute: WHITE, ..new("panel_lives", 209..241, 5, WHITE) },
    ]
};

/// Each block is a line of characters and then their glyphs, separated by spaces.
const FONT: &str = "
A     B     C    D     E    F    G     H     I  J    K     L    M       N
.###. ####. .### ####. #### #### .#### ##.## ## ..## ##.## ##.. ##...## ##..#
##.## ##.## ##.. ##.## ##.. ##.. ##... ##.## ## ..## ####. ##.. ###.### ###.#
##### ####. ##.. ##.## ###. ###. ##.## ##### ## ..## ###.. ##.. ####### #####
##.## ##.## ##.. ##.## ##.. ##.. ##.## ##.## ## #.## ####. ##.. ##.#.## ##.##
##.## ####. .### ####. #### ##.. .#### ##.## ## .##. ##.## #### ##...## ##..#
O     P     Q     R     S    T    U     V     W       X     Y      Z
.###. ####. .###. ####. .### #### ##.## ##.## ##...## ##.## ##..## ####
##.## ##.## ##.## ##.## ##.. .##. ##.## ##.## ##.#.## ##.## ##..## ..##
##.## ####. ##.## ####. #### .##. ##.## ##.## ##.#.## .###. .####. .##.
##.## ##... ##.#. ##.## ..## .##. ##.## .###. ####### ##.## ..##.. ##..
.###. ##... .##.# ##.## ###. .##. .###. ..#.. .##.##. ##.## ..##.. ####
0     1   2    3    4     5    6     7    8     9     .  -   :  !  /
.###. .## ###. ###. ##.## #### .###. #### .###. .###. .. ... .. ## ..##
##.## ### ..## ..## ##.## ##.. ##... ..## ##.## ##.## .. ... ## ## ..##
##.## .## .##. .##. ##### ###. ####. .##. .###. .#### .. ### .. ## .##.
##.## .## ##.. ..## ...## ..## ##.## .##. ##.## ...## ## ... ## .. ##..
.###. .## #### ###. ...## ###. .###. .##. .###. .###. ## ... .. ## ##..";

#[derive(Debug)]
pub struct PanelLabel {
    area: &'static LabelArea,
    /// The pixels, line by line. The lines are equally long.
    lines: [Vec<bool>; GLYPH_LINES],
}

fn find_glyph(character: char) -> Option<[&'static str; GLYPH_LINES]> {
    if character == ' ' {
        return Some([".."; GLYPH_LINES]);
    }
    let lines: Vec<Vec<&str>> =
        FONT.trim().lines().map(|line| line.split_whitespace().collect()).collect();
    lines.chunks(1 + GLYPH_LINES).find_map(|block| {
        let index = block[0].iter().position(|name| name.starts_with(character))?;
        Some(std::array::from_fn(|line| block[1 + line][index]))
    })
}

/// The labels whose keys are set.
pub(super) fn parse_panel_labels(table: &mut Table) -> Vec<PanelLabel> {
    let parse = |area: &'static LabelArea| table.optional(area.key, |it| parse_label(it, area));
    LABEL_AREAS.iter().filter_map(parse).collect()
}

fn parse_label(value: &Value, area: &'static LabelArea) -> Result<PanelLabel, Diagnostic> {
    let to_glyph = |(character, position): (char, usize)| {
        find_glyph(character).ok_or_else(|| {
            let predicate =
                format!("has {character:?} at position {position}, which the panel's font lacks");
            value.error(predicate).help("it has letters, digits, the space and . - : ! /")
        })
    };
    let text = parse_display_text(value, COLUMNS)?;
    let glyphs = text.chars().zip(1..).map(to_glyph).collect::<Result<Vec<_>, _>>()?;
    let lines: [Vec<bool>; GLYPH_LINES] = std::array::from_fn(|line| {
        let parts: Vec<_> = glyphs.iter().map(|glyph| glyph[line]).collect();
        parts.join(".").chars().map(|pixel| pixel == '#').collect()
    });
    let (width, max_width) = (lines[0].len(), area.x_range.len());
    if width > max_width {
        let error = value.error(format_args!("is {width} pixels wide, maximum is {max_width}"));
        return Err(error.help("most characters take 5 or 6 pixels"));
    }
    Ok(PanelLabel { area, lines })
}

impl PanelLabel {
    /// Fills the label's area with the colour of the pixel above its top left corner, and draws the
    /// text in each cell's other colour.
    pub(super) fn draw(&self, panel: &mut [ScreenCell]) {
        let LabelArea { x_range, top, is_centred, attribute, .. } = self.area;
        let locate = |x: usize, y: usize| {
            (y / CELL_SIZE * COLUMNS + x / CELL_SIZE, y % CELL_SIZE, 0x80_u8 >> (x % CELL_SIZE))
        };
        let (cell_index, line, mask) = locate(x_range.start, top - 1);
        let is_background_ink = panel[cell_index].lines[line] & mask != 0;
        let unused_width = x_range.len() - self.lines[0].len();
        let left = x_range.start + if *is_centred { unused_width / 2 } else { unused_width };
        for (y, pixels) in (*top..).zip(&self.lines) {
            for x in x_range.clone() {
                let is_text = x.checked_sub(left).and_then(|it| pixels.get(it)) == Some(&true);
                let (cell_index, line, mask) = locate(x, y);
                let cell = &mut panel[cell_index];
                cell.lines[line] &= !mask;
                if is_text != is_background_ink {
                    cell.lines[line] |= mask;
                    cell.attribute.get_or_insert(*attribute);
                }
            }
        }
    }
}
