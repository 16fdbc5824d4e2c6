//! Decodes PNG files to Spectrum colours.

use std::collections::HashMap;
use std::fmt::Display;
use std::io::Cursor;
use std::sync::{Arc, Mutex, OnceLock};

use image::codecs::png::PngDecoder;
use image::{DynamicImage, ImageDecoder, Limits};

use super::Name;
use crate::diagnostic::{Diagnostic, SourceLocation};
use crate::source_tree::{SourceTree, normalize_path};

const MAX_IMAGE_SIZE: u32 = 2048;
/// The width and height of a character cell, in pixels.
pub const CELL_SIZE: usize = 8;

pub const COLOUR_NAMES: [&str; 8] =
    ["black", "blue", "red", "magenta", "green", "cyan", "yellow", "white"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pixel {
    Transparent,
    Black,
    /// `colour` is from 1 to 7.
    Ink {
        colour: u8,
        is_bright: bool,
    },
}

impl Pixel {
    /// The nearest Spectrum colour, so that an image can use any palette.
    fn from_rgba([red, green, blue, alpha]: [u8; 4]) -> Self {
        let max = red.max(green).max(blue);
        let to_bit = |channel: u8| u8::from(channel > max / 2);
        match (alpha, max) {
            (..128, _) => Self::Transparent,
            (_, ..64) => Self::Black,
            _ => Self::Ink {
                colour: to_bit(green) << 2 | to_bit(red) << 1 | to_bit(blue),
                is_bright: max > 235,
            },
        }
    }

    pub fn ink(self) -> Option<u8> {
        match self {
            Self::Ink { colour, .. } => Some(colour),
            Self::Transparent | Self::Black => None,
        }
    }
}

/// The red, green and blue of a colour that counts as transparent.
pub type ColourKey = Option<[u8; 3]>;

type CacheEntry = Arc<OnceLock<Result<IndexedImage, Diagnostic>>>;

/// Decodes each image once, however many settings and threads refer to it.
pub struct ImageLoader<'a> {
    pub source_tree: &'a SourceTree,
    cache: Mutex<HashMap<(&'a str, ColourKey), CacheEntry>>,
}

impl<'a> ImageLoader<'a> {
    pub fn new(source_tree: &'a SourceTree) -> Self {
        Self { source_tree, cache: Mutex::default() }
    }

    /// If the file `path` is missing, the error is at `referenced_at`.
    pub fn load(
        &self,
        path: &str,
        colour_key: ColourKey,
        referenced_at: &SourceLocation,
    ) -> Result<IndexedImage, Diagnostic> {
        let path = self.source_tree.find_path(path, referenced_at)?;
        let entry = Arc::clone(self.cache.lock().unwrap().entry((path, colour_key)).or_default());
        let decode =
            || decode_png(path, &self.source_tree.read_bytes(path, referenced_at)?, colour_key);
        entry.get_or_init(decode).clone()
    }

    /// Loads the image that a setting names by its path under `gfx/`.
    pub fn load_named(&self, name: &Name) -> Result<IndexedImage, Diagnostic> {
        let path = normalize_path(&name.text);
        let stem = path.trim_start_matches("gfx/").trim_end_matches(".png");
        self.load(&format!("gfx/{stem}.png"), None, &name.location)
    }

    /// Loads `gfx/{stem}.png`, which every game has.
    pub fn load_fixed(&self, stem: &str) -> Result<IndexedImage, Diagnostic> {
        let path = format!("gfx/{stem}.png");
        self.load(&path, None, &SourceLocation::File(path.clone()))
    }
}

fn decode_png(path: &str, bytes: &[u8], colour_key: ColourKey) -> Result<IndexedImage, Diagnostic> {
    let location = SourceLocation::File(path.into());
    let to_diagnostic =
        |error| location.error(format!("invalid PNG file: {error}")).help("save it again as a PNG");
    let decoder = PngDecoder::with_limits(Cursor::new(bytes), Limits::default());
    let decoder = decoder.map_err(to_diagnostic)?;
    let (width, height) = decoder.dimensions();
    if width.max(height) > MAX_IMAGE_SIZE {
        return Err(location.error(format!(
            "image is {width}×{height} pixels, maximum is {MAX_IMAGE_SIZE}×{MAX_IMAGE_SIZE}"
        )));
    }
    if decoder.is_apng().map_err(to_diagnostic)? {
        let help = "save it as a still image, with the frames side by side";
        return Err(location.error("image is an animated PNG").help(help));
    }
    let has_alpha = decoder.color_type().has_alpha() || colour_key.is_some();
    let rgba_image = DynamicImage::from_decoder(decoder).map_err(to_diagnostic)?.into_rgba8();
    // Most pixels equal the previous one, so its conversion is reused.
    let (mut previous, mut pixel) = (0, Pixel::Transparent);
    let mut pixels = Vec::with_capacity((width * height) as usize);
    for &rgba in rgba_image.as_raw().as_chunks().0 {
        if u32::from_ne_bytes(rgba) != previous {
            let is_key = colour_key.is_some_and(|key| rgba.starts_with(&key));
            pixel = if is_key { Pixel::Transparent } else { Pixel::from_rgba(rgba) };
            previous = u32::from_ne_bytes(rgba);
        }
        pixels.push(pixel);
    }
    let (width, height) = (width as usize, height as usize);
    let file = Arc::new(DecodedFile { path: path.into(), width, has_alpha, pixels });
    Ok(IndexedImage { file, origin: [0; 2], width, height, is_flipped: [false; 2] })
}

#[derive(Debug)]
struct DecodedFile {
    path: String,
    width: usize,
    has_alpha: bool,
    pixels: Vec<Pixel>,
}

/// A rectangle of a decoded file. Cloning, cropping and flipping copy no pixels.
#[derive(Clone, Debug)]
pub struct IndexedImage {
    file: Arc<DecodedFile>,
    /// The rectangle's top left pixel in the file.
    origin: [usize; 2],
    pub width: usize,
    pub height: usize,
    /// Horizontally and vertically.
    is_flipped: [bool; 2],
}

impl IndexedImage {
    pub fn path(&self) -> &str {
        &self.file.path
    }

    fn to_file_position(&self, x: usize, y: usize) -> [usize; 2] {
        [
            self.origin[0] + if self.is_flipped[0] { self.width - 1 - x } else { x },
            self.origin[1] + if self.is_flipped[1] { self.height - 1 - y } else { y },
        ]
    }

    /// Pixels outside the image are transparent.
    pub fn pixel(&self, x: usize, y: usize) -> Pixel {
        if x >= self.width || y >= self.height {
            return Pixel::Transparent;
        }
        let [x, y] = self.to_file_position(x, y);
        self.file.pixels[y * self.file.width + x]
    }

    /// Every pixel with its x and y, row by row.
    pub fn pixels(&self) -> impl Iterator<Item = (usize, usize, Pixel)> {
        (0..self.height).flat_map(move |y| (0..self.width).map(move |x| (x, y, self.pixel(x, y))))
    }

    /// Whether `other` has the same size, and the same ink or none in each pixel.
    pub fn has_same_inks(&self, other: &Self) -> bool {
        let is_same_view = self.path() == other.path()
            && (self.origin, self.is_flipped) == (other.origin, other.is_flipped);
        (self.width, self.height) == (other.width, other.height)
            && (is_same_view || self.pixels().all(|(x, y, it)| it.ink() == other.pixel(x, y).ink()))
    }

    /// A rectangle that is inside the image.
    pub fn crop(&self, x: usize, y: usize, width: usize, height: usize) -> Self {
        assert!(x + width <= self.width && y + height <= self.height, "crop is outside the image");
        let first = self.to_file_position(x, y);
        let last = self.to_file_position(x + width - 1, y + height - 1);
        let origin = [first[0].min(last[0]), first[1].min(last[1])];
        Self { origin, width, height, ..self.clone() }
    }

    pub fn crop_cell(&self, column: usize, row: usize) -> Self {
        self.crop(CELL_SIZE * column, CELL_SIZE * row, CELL_SIZE, CELL_SIZE)
    }

    pub fn flip(&self, [horizontally, vertically]: [bool; 2]) -> Self {
        let is_flipped = [self.is_flipped[0] ^ horizontally, self.is_flipped[1] ^ vertically];
        Self { is_flipped, ..self.clone() }
    }

    /// The eight pixels from `x` as a byte, with the leftmost in bit 7.
    pub fn pack_bits(&self, x: usize, y: usize, is_set: impl Fn(Pixel) -> bool) -> u8 {
        (0..8).fold(0, |bits, index| bits << 1 | u8::from(is_set(self.pixel(x + index, y))))
    }

    pub fn ink_bits(&self, x: usize, y: usize) -> u8 {
        self.pack_bits(x, y, |pixel| pixel.ink().is_some())
    }

    pub fn location(&self, x: usize, y: usize) -> SourceLocation {
        let [x, y] = self.to_file_position(x, y);
        SourceLocation::Pixel { path: self.path().into(), x: x as u32, y: y as u32 }
    }

    /// The image's ink, or `None` if it is blank. `subject` names the image in the error for two inks.
    pub fn find_single_ink(&self, subject: &str) -> Result<Option<u8>, Diagnostic> {
        match list_inks([self]).as_slice() {
            [] => Ok(None),
            [(ink, _)] => Ok(Some(*ink)),
            [(main, _), (other, location), ..] => {
                let [main, other] = [main, other].map(|&ink| COLOUR_NAMES[usize::from(ink)]);
                Err(location
                    .error(format!(
                        "too many colours: this pixel is {other}, in {subject} that is {main}"
                    ))
                    .help(format!("{subject} has one colour besides black")))
            }
        }
    }

    /// Rejects a one-ink image that was drawn on a coloured background, which would become ink.
    /// The top left pixel is taken to be the background.
    pub fn check_transparent_background(&self) -> Result<(), Diagnostic> {
        let Some(background) = self.pixel(0, 0).ink() else { return Ok(()) };
        // With an alpha channel, a single ink with black details is an intentionally solid block.
        let is_foreground = |pixel: Pixel| match pixel.ink() {
            Some(ink) => ink != background,
            None => !self.file.has_alpha,
        };
        if self.pixels().any(|(.., pixel)| pixel == Pixel::Transparent)
            || !self.pixels().any(|(.., pixel)| is_foreground(pixel))
        {
            return Ok(());
        }
        let colour = COLOUR_NAMES[usize::from(background)];
        Err(self
            .location(0, 0)
            .error(format!("image has no transparency, so its {colour} background would be drawn"))
            .help("erase the background, and save the image with an alpha channel"))
    }

    /// An error that gives the image's size, and then the `requirement` that it does not meet.
    pub fn size_error(&self, requirement: impl Display) -> Diagnostic {
        let message = format!("image is {}×{} pixels, but {requirement}", self.width, self.height);
        SourceLocation::File(self.path().into()).error(message)
    }

    pub fn check_size(&self, subject: &str, width: usize, height: usize) -> Result<(), Diagnostic> {
        if (self.width, self.height) == (width, height) {
            return Ok(());
        }
        Err(self.size_error(format_args!("{subject} must be {width}×{height}")))
    }
}

/// The inks in `images`, from the most to the least frequent, each with its first pixel.
pub fn list_inks<'a>(
    images: impl IntoIterator<Item = &'a IndexedImage>,
) -> Vec<(u8, SourceLocation)> {
    let mut counts: [Option<(usize, SourceLocation)>; COLOUR_NAMES.len()] = Default::default();
    for image in images {
        for (x, y, pixel) in image.pixels() {
            if let Some(ink) = pixel.ink() {
                counts[usize::from(ink)].get_or_insert_with(|| (0, image.location(x, y))).0 += 1;
            }
        }
    }
    let mut inks: Vec<_> = (0..).zip(counts).filter_map(|(ink, it)| Some((ink, it?))).collect();
    inks.sort_by_key(|&(_, (count, _))| std::cmp::Reverse(count));
    inks.into_iter().map(|(ink, (_, location))| (ink, location)).collect()
}
