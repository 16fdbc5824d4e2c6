//! A frame as the beam displayed it, reconstructed from the frame's log.

use std::fmt;

use image::{Rgb, RgbImage};

use crate::{Screen, bus::Bus, model::T_PER_COLUMN, screen::render_image};

const FLASH_FRAMES: u64 = 16;
const BRIGHT_BLACK: u8 = 8;
/// Emulators draw normal colours below this level.
const MIN_BRIGHT_LEVEL: u8 = 0xF0;

/// One frame as a television shows it: with the border, and with any tear
/// from drawing or flipping under the beam. It is exact to eight pixels.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct TvPicture {
    indices: Vec<u8>,
}

impl TvPicture {
    /// Pixels across.
    pub const WIDTH: usize = 320;
    /// Pixels down.
    pub const HEIGHT: usize = 240;
    /// The width of the border at each side.
    pub const BORDER_WIDTH: usize = (Self::WIDTH - Screen::WIDTH) / 2;
    /// The height of the border above and below.
    pub const BORDER_HEIGHT: usize = (Self::HEIGHT - Screen::HEIGHT) / 2;

    /// Reads another emulator's 320×240 screenshot, whatever its exact shades.
    /// Gives `None` for any other size.
    pub fn from_image(image: &RgbImage) -> Option<Self> {
        let index = |&Rgb([red, green, blue]): &Rgb<u8>| {
            let bright = red.max(green).max(blue) >= MIN_BRIGHT_LEVEL;
            [bright, green >= 0x80, red >= 0x80, blue >= 0x80]
                .into_iter()
                .fold(0, |index, bit| index << 1 | u8::from(bit))
        };
        (image.dimensions() == (Self::WIDTH as u32, Self::HEIGHT as u32))
            .then(|| Self { indices: image.pixels().map(index).collect() })
    }

    /// Indices into [`PALETTE`](crate::PALETTE), line by line. Black is always
    /// 0, so pictures that look the same are equal.
    pub fn indices(&self) -> &[u8] {
        &self.indices
    }

    /// One pixel's index into [`PALETTE`](crate::PALETTE).
    pub fn colour(&self, x: usize, y: usize) -> u8 {
        self.indices[y * Self::WIDTH..][..Self::WIDTH][x]
    }

    /// The picture in colour.
    pub fn to_image(&self) -> RgbImage {
        render_image(Self::WIDTH, Self::HEIGHT, |x, y| self.colour(x, y))
    }

    /// Traces the beam backwards from the end of the frame and undoes each write that it passes, so
    /// that the screens need not be copied for frames that are never rendered.
    pub(crate) fn from_last_frame(bus: &Bus) -> Self {
        let (log, model) = (&bus.last_frame, bus.model);
        let mut screens = [5, 7].map(|bank| Screen::from_bank(bus.memory.bank(bank)));
        let slot = |bank| usize::from(bank == 7);
        for write in bus.this_frame.screen_writes.iter().rev() {
            screens[slot(write.location.bank)].set_byte(write.location.offset, write.old);
        }

        // A real ULA starts at any phase; this one is Fuse's.
        let flashed = (log.report.frame + 1) / FLASH_FRAMES % 2 == 1;
        let corner_t = model.first_pixel_t()
            - Self::BORDER_HEIGHT as u32 * model.line_length()
            - Self::BORDER_WIDTH as u32 / 8 * T_PER_COLUMN;
        let mut writes = log.screen_writes.iter().rev().peekable();
        let mut indices = vec![0; Self::WIDTH * Self::HEIGHT];
        for (tv_y, line) in indices.chunks_mut(Self::WIDTH).enumerate().rev() {
            for (tv_column, pixels) in line.chunks_mut(8).enumerate().rev() {
                let t =
                    corner_t + tv_y as u32 * model.line_length() + tv_column as u32 * T_PER_COLUMN;
                let column = tv_column.wrapping_sub(Self::BORDER_WIDTH / 8);
                let y = tv_y.wrapping_sub(Self::BORDER_HEIGHT);
                if column >= Screen::COLUMNS || y >= Screen::HEIGHT {
                    pixels.fill(log.get_border_at(t + T_PER_COLUMN - 1));
                    continue;
                }
                while let Some(write) = writes.next_if(|write| write.t >= t + T_PER_COLUMN) {
                    screens[slot(write.location.bank)].set_byte(write.location.offset, write.old);
                }
                let screen = &screens[slot(log.get_shown_bank_at(t + T_PER_COLUMN - 1))];
                let attribute = screen.attribute(column, y / 8);
                let inverted = flashed && attribute.flash();
                for (x, pixel) in (column * 8..).zip(pixels) {
                    let colour = attribute.colour(screen.pixel(x, y) != inverted);
                    *pixel = if colour == BRIGHT_BLACK { 0 } else { colour };
                }
            }
        }
        Self { indices }
    }
}

impl fmt::Debug for TvPicture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lit = self.indices.iter().filter(|&&index| index != 0).count();
        write!(f, "TvPicture({lit} pixels lit)")
    }
}
