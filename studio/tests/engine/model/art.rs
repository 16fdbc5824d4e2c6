//! The game's PNG files.

use std::collections::HashMap;

use xeo3_assets::compile::appearance::encode_frames;
use xeo3_assets::diagnostic::{Diagnostics, SourceLocation};
use xeo3_assets::parse::bullets::Bullet;
use xeo3_assets::parse::image::{ImageLoader, IndexedImage, Pixel, list_inks};
use xeo3_assets::parse::music::Music;
use xeo3_assets::parse::sprite::cut_grid;
use xeo3_assets::parse::weapons::{Weapons, parse_weapons};
use xeo3_assets::source_tree::SourceTree;
use xeo3_format::limits::MAX_SPRITE_SIZE;
use xeo3_format::records::SpriteFrame;
use xeo3_format::screen::{SPRITE_SIZE, sprite_attribute};

use super::boss::Boss;

/// Each line's ink and the pixels that it hides, from the top bit down.
#[derive(Default)]
pub struct Bitmap {
    lines: Vec<[u128; 2]>,
    width: usize,
}

impl Bitmap {
    pub fn size(&self) -> [i32; 2] {
        [self.width as i32, self.lines.len() as i32]
    }

    pub fn from_image(image: &IndexedImage, left: usize, width: usize, is_masked: bool) -> Self {
        let line = |y| {
            (0..width).fold([0; 2], |[ink, opaque], x| {
                let bit = 1 << (127 - x);
                match image.pixel(left + x, y) {
                    Pixel::Ink { .. } => [ink | bit, opaque | bit],
                    Pixel::Black if is_masked => [ink, opaque | bit],
                    _ => [ink, opaque],
                }
            })
        };
        Self { lines: (0..image.height).map(line).collect(), width }
    }

    /// Gives `visit` the column, line, ink and hidden pixels of each byte, when it is drawn `at`.
    pub fn for_each_byte(&self, [x, top]: [i32; 2], mut visit: impl FnMut(i32, i32, u8, u8)) {
        for (y, [ink, opaque]) in (top..).zip(&self.lines) {
            let (ink, opaque) = ((ink >> (x & 7)).to_be_bytes(), (opaque >> (x & 7)).to_be_bytes());
            for index in 0..=self.width.div_ceil(8) {
                visit((x >> 3) + index as i32, y, ink[index], opaque[index]);
            }
        }
    }
}

pub struct Art {
    /// Each image unflipped, and then each with every combination of flips.
    images: Vec<IndexedImage>,
    /// The number of images that `sprite_frames` includes. Most games never need the flipped ones.
    searched: usize,
    /// The standard sprite size, and each value of `frame_size`.
    frame_sizes: Vec<[usize; 2]>,
    /// A sprite frame's stored bytes serve only as its key.
    sprite_frames: HashMap<Vec<u8>, Bitmap>,
    pub shots: HashMap<String, Projectile>,
    /// The two frames of each type of bullet.
    pub bullets: Vec<[Projectile; 2]>,
}

fn load(source_tree: &SourceTree, path: &str) -> IndexedImage {
    ImageLoader::new(source_tree).load(path, None, &SourceLocation::File(path.into())).unwrap()
}

/// The image of a shot or bullet.
pub struct Projectile {
    pub bitmap: Bitmap,
    pub size: [i32; 2],
    pub attribute: u8,
}

impl Projectile {
    fn new(image: &IndexedImage) -> Self {
        Self {
            bitmap: Bitmap::from_image(image, 0, image.width, false),
            size: [image.width as i32, image.height as i32],
            attribute: sprite_attribute(list_inks([image])[0].0),
        }
    }
}

pub fn load_weapons(source_tree: &SourceTree) -> Weapons {
    let diagnostics = &mut Diagnostics::default();
    let music = Music::read(source_tree, diagnostics);
    parse_weapons(&ImageLoader::new(source_tree), &music, diagnostics).unwrap()
}

fn list_frame_sizes(source_tree: &SourceTree) -> Vec<[usize; 2]> {
    let mut sizes = vec![[SPRITE_SIZE; 2]];
    for path in source_tree.paths().filter(|path| path.ends_with(".toml")) {
        let bytes = source_tree.read_bytes(path, &SourceLocation::File(path.into())).unwrap();
        for text in String::from_utf8_lossy(&bytes).split("frame_size = [").skip(1) {
            let mut numbers = text.split([',', ']']).map(|it| it.trim().parse().unwrap());
            sizes.push([(); 2].map(|()| numbers.next().unwrap()));
        }
    }
    sizes.retain(|size| size.iter().all(|&length| length <= MAX_SPRITE_SIZE));
    sizes
}

impl Art {
    pub fn load(source_tree: &SourceTree) -> Self {
        let own = if source_tree.contains("gfx/test/ship.png") { "gfx/test/" } else { "gfx/" };
        let paths =
            source_tree.paths().filter(|path| path.starts_with(own) && path.ends_with(".png"));
        let weapons = load_weapons(source_tree);
        let shots = weapons.shots.into_iter().map(|(name, it)| (name, Projectile::new(&it.image)));
        let bullets = weapons.bullets.iter().map(|Bullet { image, .. }| {
            let size = image.height;
            [0, image.width - size].map(|left| Projectile::new(&image.crop(left, 0, size, size)))
        });
        let mut images: Vec<_> = paths.map(|path| load(source_tree, path)).collect();
        images.retain(|image| image.height <= 160);
        for index in 0..images.len() {
            for flips in [[true, false], [false, true], [true, true]] {
                images.push(images[index].flip(flips));
            }
        }
        let blank = [[0; SpriteFrame::SIZE / 2], [u8::MAX; SpriteFrame::SIZE / 2]].concat();
        Self {
            images,
            searched: 0,
            frame_sizes: list_frame_sizes(source_tree),
            sprite_frames: HashMap::from([(blank, Bitmap::default())]),
            shots: shots.collect(),
            bullets: bullets.collect(),
        }
    }

    pub fn sprite_frame(&mut self, stored: &[u8]) -> &Bitmap {
        while !self.sprite_frames.contains_key(stored) {
            let image = self.images.get(self.searched).expect("no image contains the sprite frame");
            self.searched += 1;
            for frame in self.frame_sizes.iter().flat_map(|&size| cut_grid(image, size)).flatten() {
                for is_masked in [true, false] {
                    let bitmap = Bitmap::from_image(&frame, 0, frame.width, is_masked);
                    let key = encode_frames(std::slice::from_ref(&frame), is_masked);
                    self.sprite_frames.insert(key, bitmap);
                }
            }
        }
        &self.sprite_frames[stored]
    }

    /// The image of frame `boss.frame_index` of whichever file has the boss's stored columns there.
    pub fn find_boss_frame(&self, boss: &Boss) -> IndexedImage {
        let (width, height) = (8 * boss.columns.len(), boss.columns[0].len());
        let cut_frame = |sheet: &IndexedImage| {
            let frames_per_row = sheet.width / width;
            let row = boss.frame_index.checked_div(frames_per_row)?;
            let (x, y) = (boss.frame_index % frames_per_row * width, row * height);
            (y + height <= sheet.height).then(|| sheet.crop(x, y, width, height))
        };
        let flip = |frame: IndexedImage| [0, 1, 2, 3].map(|it| frame.flip([it & 1 != 0, it > 1]));
        let is_match = |frame: &IndexedImage| {
            let mut columns = (0..).step_by(8).zip(&boss.columns);
            columns.all(|(x, bytes)| (0..height).all(|y| frame.ink_bits(x, y) == bytes[y]))
        };
        let mut frames = self.images.iter().filter_map(cut_frame).flat_map(flip);
        frames.find(is_match).expect("some image has the boss's frame")
    }
}
