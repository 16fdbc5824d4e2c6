//! The display file: its layout and its colours.

use std::{fmt, ops::Range};

use image::{Rgb, RgbImage};

use crate::{Bank, Location};

const BITMAP_SIZE: usize = Screen::COLUMNS * Screen::HEIGHT;

/// Red, green and blue for colours 0 to 7, then for their bright forms.
pub const PALETTE: [[u8; 3]; 16] = {
    let mut palette = [[0; 3]; 16];
    let mut index = 0;
    while index < 16 {
        let level = if index < 8 { 0xD7 } else { 0xFF };
        let [red, green, blue] = [index >> 1 & 1, index >> 2 & 1, index & 1];
        palette[index as usize] = [red * level, green * level, blue * level];
        index += 1;
    }
    palette
};

/// Makes an image from a function that gives indices into [`PALETTE`].
pub(crate) fn render_image(
    width: usize,
    height: usize,
    colour: impl Fn(usize, usize) -> u8,
) -> RgbImage {
    RgbImage::from_fn(width as u32, height as u32, |x, y| {
        Rgb(PALETTE[usize::from(colour(x as usize, y as usize))])
    })
}

/// The colours of one 8×8 cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attribute(pub u8);

impl Attribute {
    /// The colour of set pixels, 0 to 7.
    pub fn ink(self) -> u8 {
        self.0 & 7
    }

    /// The colour of clear pixels, 0 to 7.
    pub fn paper(self) -> u8 {
        self.0 >> 3 & 7
    }

    /// Whether both colours are bright.
    pub fn bright(self) -> bool {
        self.0 & 0x40 != 0
    }

    /// Whether ink and paper swap every sixteen frames.
    pub fn flash(self) -> bool {
        self.0 & 0x80 != 0
    }

    /// The index into [`PALETTE`] of a set or a clear pixel.
    pub fn colour(self, set: bool) -> u8 {
        let hue = if set { self.ink() } else { self.paper() };
        hue + 8 * u8::from(self.bright())
    }
}

/// A copy of one display file. Coordinates start at the top left, and the
/// accessors panic beyond the edges.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Screen {
    bytes: Box<[u8; Self::SIZE]>,
}

impl Screen {
    /// Pixels across.
    pub const WIDTH: usize = 256;
    /// Pixels down.
    pub const HEIGHT: usize = 192;
    /// Cells across.
    pub const COLUMNS: usize = Self::WIDTH / 8;
    /// Cells down.
    pub const ROWS: usize = Self::HEIGHT / 8;
    /// Bytes of bitmap and attributes together.
    pub const SIZE: usize = BITMAP_SIZE + Self::COLUMNS * Self::ROWS;

    /// `bytes` are in the layout of memory and of a `.scr` file.
    pub fn from_bytes(bytes: &[u8; Self::SIZE]) -> Self {
        Self { bytes: Box::new(*bytes) }
    }

    pub(crate) fn from_bank(bank: &Bank) -> Self {
        Self::from_bytes(bank.first_chunk().expect("a screen fits in a bank"))
    }

    /// The bytes in the layout of memory.
    pub fn bytes(&self) -> &[u8; Self::SIZE] {
        &self.bytes
    }

    pub(crate) fn set_byte(&mut self, offset: u16, value: u8) {
        self.bytes[usize::from(offset)] = value;
    }

    /// The offset in a display file of the byte for `column` on line `y`.
    pub fn bitmap_offset(column: usize, y: usize) -> usize {
        assert!(column < Self::COLUMNS && y < Self::HEIGHT, "no column {column} on line {y}");
        swap_line_and_row(y) * Self::COLUMNS + column
    }

    /// The offset in a display file of a cell's attribute.
    pub fn attribute_offset(column: usize, row: usize) -> usize {
        assert!(column < Self::COLUMNS && row < Self::ROWS, "no column {column} in row {row}");
        BITMAP_SIZE + row * Self::COLUMNS + column
    }

    /// Eight pixels, the leftmost in bit 7.
    pub fn bitmap_byte(&self, column: usize, y: usize) -> u8 {
        self.bytes[Self::bitmap_offset(column, y)]
    }

    /// Whether a pixel is set.
    pub fn pixel(&self, x: usize, y: usize) -> bool {
        self.bitmap_byte(x / 8, y) & (0x80 >> (x % 8)) != 0
    }

    /// The attribute of a cell.
    pub fn attribute(&self, column: usize, row: usize) -> Attribute {
        Attribute(self.bytes[Self::attribute_offset(column, row)])
    }

    /// A pixel's index into [`PALETTE`], with no flashing.
    pub fn colour(&self, x: usize, y: usize) -> u8 {
        self.attribute(x / 8, y / 8).colour(self.pixel(x, y))
    }

    /// The screen in colour, with no border and no flashing.
    pub fn to_image(&self) -> RgbImage {
        render_image(Self::WIDTH, Self::HEIGHT, |x, y| self.colour(x, y))
    }

    /// Whether a byte belongs to either screen.
    #[inline]
    pub(crate) fn contains(location: Location) -> bool {
        matches!(location.bank, 5 | 7) && usize::from(location.offset) < Self::SIZE
    }

    /// The pixel lines that a byte of the display file affects.
    pub(crate) fn get_affected_lines(offset: usize) -> Range<usize> {
        let (first, count) = match offset.checked_sub(BITMAP_SIZE) {
            Some(cell) => (cell / Self::COLUMNS * 8, 8),
            None => (swap_line_and_row(offset / Self::COLUMNS), 1),
        };
        first..first + count
    }
}

/// Converts between a line's index on the screen and its index in memory, in either direction.
fn swap_line_and_row(y: usize) -> usize {
    y & 0xC0 | (y & 7) << 3 | (y >> 3) & 7
}

/// Prints a summary, so that a failed comparison does not print 6,912 numbers twice.
impl fmt::Debug for Screen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let set: u32 = self.bytes[..BITMAP_SIZE].iter().map(|byte| byte.count_ones()).sum();
        write!(f, "Screen({set} pixels set)")
    }
}
