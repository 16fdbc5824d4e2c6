//! The big boss: its state in the game's variables, and how a frame must show it.

use xeo3_assets::parse::image::{IndexedImage, list_inks};
use xeo3_engine::gameplay::big_boss::BIG_BOSS;
use xeo3_engine::gameplay::boss_loader::BOSS_LOADER;
use xeo3_engine::render::boss::draw::{
    FLASH_ATTRIBUTE, FLASH_SIZE, WHITE_CELL_FLASH_ATTRIBUTE, draw_boss,
};
use xeo3_engine::render::sprites::shift::get_sprite_frame_address;
use xeo3_format::big_boss::{BossColumn, BossImage, BossStrip, STRIP_PADDING};
use xeo3_format::screen::{COLUMNS, WHITE, sprite_attribute};
use xeo3_studio::Session;

use super::Canvas;
use super::art::Bitmap;
use super::scene::{read_logic_bank, read_word_at};

pub struct Boss {
    /// The position of the image's top left pixel.
    pub at: [i32; 2],
    pub frame_index: usize,
    /// The frame's stored bytes, which serve only to find its file.
    pub columns: Vec<Vec<u8>>,
    /// The column and row of the hit flash's top left cell.
    pub flash: Option<[i32; 2]>,
}

/// Reassembles the columns of a frame from the right-hand columns of its strips.
fn read_columns(session: &Session, image: &[u8], frame_index: usize) -> Vec<Vec<u8>> {
    let column_count = usize::from(image[BossImage::column_count]);
    let records =
        read_logic_bank(session, read_word_at(image, BossImage::columns)).chunks(BossColumn::SIZE);
    let read_column = |record: &[u8]| {
        let top = record[BossColumn::top];
        let start = read_word_at(record, BossColumn::origin).wrapping_add(top.into());
        let mut strips = read_logic_bank(session, read_word_at(image, BossImage::strips))
            .chunks(BossStrip::SIZE);
        let mut end = 0;
        let strip = strips.find(|it| {
            let strip_start = end + STRIP_PADDING as u16;
            end = strip_start + u16::from(it[BossStrip::height]);
            strip_start == start
        });
        let strip = strip.expect("a column has a strip");
        let bytes = &session.read_bytes(get_sprite_frame_address(1))
            [read_word_at(strip, BossStrip::right).into()..];
        let mut column = [&vec![0; top.into()], &bytes[..strip[BossStrip::height].into()]].concat();
        column.resize(image[BossImage::line_count].into(), 0);
        column
    };
    records.skip(frame_index * (column_count + 1)).take(column_count).map(read_column).collect()
}

impl Boss {
    /// The boss whose actor is at `x`, `y`, or `None` while its image is being loaded.
    pub fn read(session: &Session, [x, y]: [i32; 2]) -> Option<Self> {
        if session.read_byte(BOSS_LOADER.is_done) == 0 {
            return None;
        }
        let image = read_logic_bank(session, session.read_word(BOSS_LOADER.image));
        let frame_index = usize::from(session.read_byte(BIG_BOSS.frame));
        let columns = read_columns(session, image, frame_index);
        let left = (x - 4 * columns.len() as i32) & !i32::from(image[BossImage::ignored_x_bits]);
        let flash = Some(usize::from(session.read_word(draw_boss.flash))).filter(|&it| it != 0);
        let flash = flash.map(|it| [(it % COLUMNS) as i32 - 1, (it / COLUMNS % 32) as i32]);
        Some(Self { at: [left, y - columns[0].len() as i32 / 2], frame_index, columns, flash })
    }

    /// The boss adds its ink to the terrain's. Each cell that it has ink in takes the colour of the
    /// image's row at the cell's middle line, and any other cell of its rectangle may.
    pub fn draw(&self, canvas: &mut Canvas, image: &IndexedImage) {
        let bitmap = Bitmap::from_image(image, 0, image.width, false);
        canvas.draw(&bitmap, self.at);
        let inks: Vec<u8> = (0..image.height)
            .step_by(8)
            .map(|y| {
                list_inks([&image.crop(0, y, image.width, 8)]).first().map_or(WHITE, |it| it.0)
            })
            .collect();
        bitmap.for_each_byte(self.at, |column, y, ink, _| {
            let row = y.div_euclid(8);
            let line = (8 * row + 4 - self.at[1]).clamp(0, image.height as i32 - 1);
            let is_flashing = self.flash.is_some_and(|[left, top]| {
                [column - left, row - top].iter().all(|it| (0..FLASH_SIZE as i32).contains(it))
            });
            let attribute = match sprite_attribute(inks[line as usize / 8]) {
                attribute if !is_flashing => attribute,
                FLASH_ATTRIBUTE => WHITE_CELL_FLASH_ATTRIBUTE,
                _ => FLASH_ATTRIBUTE,
            };
            canvas.colour_cells(column..=column, row, attribute, ink != 0);
        });
    }
}
