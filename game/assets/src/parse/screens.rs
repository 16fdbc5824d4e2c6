//! The title, ending and panel images, and the font.

use xeo3_format::panel::{
    BARS, CHAIN_FIELD, CHARACTER_COUNT, LIVES_FIELD, SCORE_FIELD, STATUS_FIELD,
};
use xeo3_format::screen::{BRIGHT, COLUMNS, PLAYFIELD_ROWS};

use super::image::{CELL_SIZE, COLOUR_NAMES, ImageLoader, IndexedImage, Pixel, list_inks};
use crate::diagnostic::{Diagnostic, Diagnostics};

const SCREEN_ROWS: usize = 24;
const FONT_COLUMNS: usize = 16;

pub struct Screens {
    pub title: Vec<ScreenCell>,
    pub ending: Vec<ScreenCell>,
    pub panel: Vec<ScreenCell>,
    /// The glyph of each character, from the first.
    pub font: Vec<Glyph>,
}

pub type Glyph = [u8; CELL_SIZE];

/// One character cell of an image that is as wide as the screen. Cells are listed row by row.
#[derive(Clone, Copy)]
pub struct ScreenCell {
    pub lines: [u8; CELL_SIZE],
    /// `None` if the cell is all black.
    pub attribute: Option<u8>,
}

impl Screens {
    pub(super) fn parse(
        images: &ImageLoader,
        has_chain: bool,
        diagnostics: &mut Diagnostics,
    ) -> Option<Self> {
        let mut load_screen = |stem: &str| {
            let subject = format!("the {stem} screen");
            diagnostics.report_if_error(
                images.load_fixed(stem).and_then(|it| parse_cells(&it, &subject, SCREEN_ROWS)),
            )
        };
        let (title, ending) = (load_screen("title"), load_screen("ending"));
        let panel = diagnostics
            .report_if_error(images.load_fixed("panel").and_then(|it| parse_panel(&it, has_chain)));
        let font =
            diagnostics.report_if_error(images.load_fixed("font").and_then(|it| parse_font(&it)));
        Some(Self { title: title?, ending: ending?, panel: panel?, font: font? })
    }
}

fn parse_cells(
    image: &IndexedImage,
    subject: &str,
    row_count: usize,
) -> Result<Vec<ScreenCell>, Diagnostic> {
    image.check_size(subject, CELL_SIZE * COLUMNS, CELL_SIZE * row_count)?;
    (0..COLUMNS * row_count)
        .map(|index| parse_cell(image, index % COLUMNS, index / COLUMNS))
        .collect()
}

fn parse_cell(image: &IndexedImage, column: usize, row: usize) -> Result<ScreenCell, Diagnostic> {
    let cell = image.crop_cell(column, row);
    let describe_cell = || format!("the cell at column {column}, row {row}");
    let has_black = || cell.pixels().any(|(.., pixel)| pixel.ink().is_none());
    let (paper, ink) = match list_inks([&cell]).as_slice() {
        [] => return Ok(ScreenCell { lines: [0; CELL_SIZE], attribute: None }),
        [(ink, _)] => (0, *ink),
        [(paper, _), (ink, _)] if !has_black() => (*paper, *ink),
        [.., (rarest, location)] => {
            let (colour, cell) = (COLOUR_NAMES[usize::from(*rarest)], describe_cell());
            return Err(location
                .error(format!("too many colours: this {colour} pixel is a third colour in {cell}"))
                .help("each 8×8 cell has at most two colours, including black"));
        }
    };
    let find_ink = |bright: bool| {
        cell.pixels().find_map(|(x, y, pixel)| match pixel {
            Pixel::Ink { colour, is_bright } if is_bright == bright => {
                Some((x, y, COLOUR_NAMES[usize::from(colour)]))
            }
            _ => None,
        })
    };
    let brightness = match (find_ink(false), find_ink(true)) {
        (Some((x, y, dim_colour)), Some((.., bright_colour))) => {
            return Err(cell
                .location(x, y)
                .error(format!(
                    "{} mixes dim {dim_colour} and bright {bright_colour}",
                    describe_cell()
                ))
                .help("a cell has one brightness; a colour is bright if a channel is above 235"));
        }
        (_, Some(_)) => BRIGHT,
        (_, None) => 0,
    };
    let lines = std::array::from_fn(|y| cell.pack_bits(0, y, |pixel| pixel.ink() == Some(ink)));
    Ok(ScreenCell { lines, attribute: Some(brightness | paper << 3 | ink) })
}

fn parse_panel(image: &IndexedImage, has_chain: bool) -> Result<Vec<ScreenCell>, Diagnostic> {
    const ROW_COUNT: usize = SCREEN_ROWS - PLAYFIELD_ROWS;
    let cells = parse_cells(image, "the panel", ROW_COUNT)?;
    let fields = [SCORE_FIELD, LIVES_FIELD, STATUS_FIELD].into_iter().chain(BARS.map(|bar| bar.0));
    let edges = (0..ROW_COUNT).flat_map(|row| [(0, row, 1), (COLUMNS - 1, row, 1)]);
    for (first_column, row, width) in fields.chain(has_chain.then_some(CHAIN_FIELD)).chain(edges) {
        for column in first_column..first_column + width {
            if let Some((_, location)) = list_inks([&image.crop_cell(column, row)]).first() {
                let message =
                    format!("the panel's cell at column {column}, row {row} must be black");
                return Err(location.error(message).help("the game draws over it or hides it"));
            }
        }
    }
    Ok(cells)
}

fn parse_font(image: &IndexedImage) -> Result<Vec<Glyph>, Diagnostic> {
    const ROW_COUNT: usize = CHARACTER_COUNT / FONT_COLUMNS;
    image.check_size("the font", CELL_SIZE * FONT_COLUMNS, CELL_SIZE * ROW_COUNT)?;
    let cells =
        (0..CHARACTER_COUNT).map(|it| image.crop_cell(it % FONT_COLUMNS, it / FONT_COLUMNS));
    let glyphs: Vec<Glyph> =
        cells.map(|cell| std::array::from_fn(|y| cell.ink_bits(0, y))).collect();
    if glyphs[0] == [u8::MAX; CELL_SIZE] {
        let error =
            image.location(0, 0).error("the font's background is neither black nor transparent");
        return Err(error.help("draw the characters in any other colour, on black or transparent"));
    }
    Ok(glyphs)
}
