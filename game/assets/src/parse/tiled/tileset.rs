//! A tileset, embedded in a map or in its own file.

use std::collections::BTreeMap;

use super::element::{Element, parse_xml_file};
use super::properties::{check_unread_properties, parse_tile_properties};
use crate::diagnostic::{Diagnostic, SourceLocation, truncate};
use crate::parse::Name;
use crate::parse::image::{CELL_SIZE, ColourKey, ImageLoader, IndexedImage};
use crate::source_tree::SourceTree;

pub struct Tileset {
    pub location: SourceLocation,
    /// `None` unless it is a single image of 8×8 tiles, which terrain requires.
    pub sheet: Option<Sheet>,
    /// By tile ID. An error is reported only if the map uses the tile.
    pub metadata: BTreeMap<usize, Result<TileMetadata, Diagnostic>>,
}

pub struct Sheet {
    path: String,
    location: SourceLocation,
    colour_key: ColourKey,
    /// The value of `columns` when the tileset was last saved, and its location.
    saved_column_count: Option<(usize, SourceLocation)>,
    margin: usize,
    spacing: usize,
}

pub struct TileMetadata {
    pub enemy: Option<Name>,
    pub path: Option<Name>,
    /// The height that Tiled draws it at, in pixels.
    pub height: usize,
    pub animation: Option<SourceLocation>,
}

impl Tileset {
    /// Loads a map's `<tileset>` element.
    pub(super) fn load(source_tree: &SourceTree, element: Element) -> Result<Self, Diagnostic> {
        let Some(path) = element.get_path("source") else { return Self::parse(element) };
        let file = source_tree.read_text(&path, &element.attribute_location("source"))?;
        parse_xml_file(&file, "tileset", Self::parse)
    }

    fn parse(root: Element) -> Result<Self, Diagnostic> {
        let is_non_zero = |it: &Element| it.differs_from("x", 0.0) || it.differs_from("y", 0.0);
        if let Some(offset) = root.child("tileoffset").filter(is_non_zero) {
            let error = offset.location().error("a tileset cannot have a drawing offset");
            return Err(error.help("reset it in Tileset > Tileset Properties"));
        }
        check_unread_properties(root)?;
        let size = [root.get_integer("tilewidth")?, root.get_integer("tileheight")?];
        let image = root.child("image").filter(|_| size == [CELL_SIZE; 2]);
        let is_scaled_to_grid = root.get("tilerendersize") == Some("grid");
        let metadata = root.children("tile").map(|tile| {
            Ok((tile.get_integer("id")?, TileMetadata::parse(tile, size[1], is_scaled_to_grid)))
        });
        Ok(Self {
            location: root.attribute_location("name"),
            sheet: image.map(|image| Sheet::parse(root, image)).transpose()?,
            metadata: metadata.collect::<Result<_, _>>()?,
        })
    }
}

impl Sheet {
    fn parse(tileset: Element, image: Element) -> Result<Self, Diagnostic> {
        let location = image.attribute_location("source");
        let parse_colour = |hex: &str| match u32::from_str_radix(hex.trim_start_matches('#'), 16) {
            Ok(colour) => Ok([16, 8, 0].map(|shift| (colour >> shift) as u8)),
            Err(_) => Err(image
                .attribute_location("trans")
                .error(format!("`trans` must be a hexadecimal colour, found `{}`", truncate(hex)))),
        };
        let embedded_error = || location.error("the image must be a PNG file, not embedded data");
        let column_count = Some(tileset.get_integer_or("columns", 0)?).filter(|&count| count > 0);
        Ok(Self {
            path: image.get_path("source").ok_or_else(embedded_error)?,
            location,
            colour_key: image.get("trans").map(parse_colour).transpose()?,
            saved_column_count: column_count.map(|it| (it, tileset.attribute_location("columns"))),
            margin: tileset.get_integer_or("margin", 0)?,
            spacing: tileset.get_integer_or("spacing", 0)?,
        })
    }

    /// The image of the tile `id`, which the map uses at `used_at`.
    pub fn cut_tile(
        &self,
        images: &ImageLoader,
        id: usize,
        used_at: &SourceLocation,
    ) -> Result<IndexedImage, Diagnostic> {
        let image = images.load(&self.path, self.colour_key, &self.location)?;
        let pitch = CELL_SIZE + self.spacing;
        let column_count =
            ((image.width + self.spacing).saturating_sub(self.margin) / pitch).max(1);
        // After the image is resized, only Tiled's user knows which count the map's IDs refer to.
        if let Some((saved_count, location)) = &self.saved_column_count
            && *saved_count != column_count
            && id >= column_count.min(*saved_count)
        {
            return Err(location
                .error(format!(
                    "`columns` is {saved_count}, but `{}` has {column_count} columns of tiles",
                    image.path()
                ))
                .help("open the map in Tiled, check its tiles, and save both it and the tileset"));
        }
        let [x, y] =
            [id % column_count, id / column_count].map(|index| self.margin + index * pitch);
        if x + CELL_SIZE > image.width || y + CELL_SIZE > image.height {
            let (path, width, height) = (image.path(), image.width, image.height);
            return Err(
                used_at.error(format!("tile {id} is outside `{path}`, which is {width}×{height}"))
            );
        }
        Ok(image.crop(x, y, CELL_SIZE, CELL_SIZE))
    }
}

impl TileMetadata {
    fn parse(tile: Element, height: usize, is_scaled_to_grid: bool) -> Result<Self, Diagnostic> {
        let [enemy, path] = parse_tile_properties(tile)?;
        if let Some(shape) = tile.child("objectgroup").and_then(|group| group.child("object")) {
            let help = "remove it: all of a tile's ink is solid, and an enemy has a `hit_box`";
            return Err(shape
                .location()
                .error("a tile's collision shape has no effect")
                .help(help));
        }
        let height = match tile.child("image") {
            _ if is_scaled_to_grid => CELL_SIZE,
            Some(image) => image.get_integer_or("height", height)?,
            None => height,
        };
        Ok(Self { enemy, path, height, animation: tile.child("animation").map(Element::location) })
    }
}
