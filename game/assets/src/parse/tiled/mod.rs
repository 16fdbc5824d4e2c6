//! The parts of Tiled's TMX and TSX formats that a level uses.
//!
//! The `tiled` crate is not used, because it reports no line numbers, decompresses without a size
//! limit, and panics on a layer that is too short.

mod element;
mod layer;
mod objects;
mod properties;
mod tileset;

use xeo3_format::screen::{PLAYFIELD_ROWS, VISIBLE_COLUMNS};

use crate::diagnostic::{Diagnostic, Diagnostics, SourceLocation, truncate};
use crate::parse::image::CELL_SIZE;
use crate::source_tree::SourceTree;
use element::{Element, parse_xml_file};
pub use layer::Tile;
use properties::check_unread_properties;
pub use tileset::Tileset;

const MAX_COLUMNS: usize = 8192;
const MAX_LAYERS: usize = 16;
const MAX_GROUP_DEPTH: usize = 8;
const MAX_TILESETS: usize = 64;

/// The numeric attributes that move a layer in Tiled, with their neutral values.
const LAYER_TRANSFORMS: [(&str, f64); 6] = [
    ("x", 0.0),
    ("y", 0.0),
    ("offsetx", 0.0),
    ("offsety", 0.0),
    ("parallaxx", 1.0),
    ("parallaxy", 1.0),
];

pub struct Map {
    pub path: String,
    pub width: usize,
    /// Sorted by the global ID of their first tile. An error is reported only if a tile is used.
    tilesets: Vec<(usize, Result<Tileset, Diagnostic>)>,
    /// The visible tile layers from the bottom up, each row by row.
    pub layers: Vec<Vec<Tile>>,
}

impl Map {
    pub fn load(
        source_tree: &SourceTree,
        path: &str,
        referenced_at: &SourceLocation,
        diagnostics: &mut Diagnostics,
    ) -> Result<Self, Diagnostic> {
        parse_xml_file(&source_tree.read_text(path, referenced_at)?, "map", |root| {
            let (path, width) = (root.file_path().into(), parse_width(root)?);
            diagnostics.report_if_error(check_unread_properties(root));
            let mut map = Self { path, width, tilesets: Vec::new(), layers: Vec::new() };
            for element in root.children("tileset") {
                if map.tilesets.len() == MAX_TILESETS {
                    return Err(element.limit_error("tilesets", MAX_TILESETS));
                }
                let first_id = element.get_integer("firstgid")?;
                map.tilesets.push((first_id, Tileset::load(source_tree, element)));
            }
            map.tilesets.sort_by_key(|(first_id, _)| *first_id);
            map.add_layers(source_tree, root, 0, diagnostics)?;
            Ok(map)
        })
    }

    /// The tileset of `tile`, which the map uses at `used_at`, and the tile's ID in it.
    pub fn find_tileset(
        &self,
        tile: Tile,
        used_at: &SourceLocation,
    ) -> Result<(&Tileset, usize), Diagnostic> {
        let id = tile.global_id();
        let entry = self.tilesets.iter().rfind(|(first_id, _)| *first_id <= id);
        let (first_id, tileset) =
            entry.ok_or_else(|| used_at.error(format!("tile {id} is in no tileset")))?;
        Ok((tileset.as_ref().map_err(Diagnostic::clone)?, id - first_id))
    }

    /// Skips the layers that Tiled does not draw, and image layers, which are the designer's notes.
    fn add_layers(
        &mut self,
        source_tree: &SourceTree,
        group: Element,
        depth: usize,
        diagnostics: &mut Diagnostics,
    ) -> Result<(), Diagnostic> {
        let is_drawn = |it: &Element| {
            it.get("visible") != Some("0")
                && it.get("opacity").is_none_or(|it| it.parse() != Ok(0.0))
        };
        for layer in group.elements().filter(is_drawn) {
            let layer_count = self.layers.len();
            match layer.name() {
                "layer" if layer_count == MAX_LAYERS => {
                    return Err(layer.limit_error("visible tile layers", MAX_LAYERS));
                }
                "layer" => self.layers.push(layer::parse_tiles(layer, self.width)?),
                "group" if depth == MAX_GROUP_DEPTH => {
                    return Err(layer.limit_error("nested groups", MAX_GROUP_DEPTH));
                }
                "group" => self.add_layers(source_tree, layer, depth + 1, diagnostics)?,
                "objectgroup" => objects::check_object_layer(source_tree, layer, diagnostics),
                "imagelayer" => {}
                _ => continue,
            }
            diagnostics.run_check(|| check_unread_properties(layer));
            if self.layers.len() > layer_count {
                check_untransformed(layer)?;
            }
        }
        Ok(())
    }
}

fn parse_width(map: Element) -> Result<usize, Diagnostic> {
    const HELP: &str = "change it in Map > Map Properties";
    let orientation = map.get("orientation").unwrap_or_default();
    if orientation != "orthogonal" {
        let message = format!("the map must be orthogonal, found `{}`", truncate(orientation));
        return Err(map.attribute_location("orientation").error(message).help(HELP));
    }
    if map.get("infinite") == Some("1") {
        return Err(map
            .attribute_location("infinite")
            .error("the map must not be infinite")
            .help(HELP));
    }
    let (tile_width, tile_height) = (map.get_integer("tilewidth")?, map.get_integer("tileheight")?);
    if [tile_width, tile_height] != [CELL_SIZE; 2] {
        let message =
            format!("the map's grid must be 8×8 pixels, found {tile_width}×{tile_height}");
        return Err(map.attribute_location("tilewidth").error(message).help(HELP));
    }
    let (width, height) = (map.get_integer("width")?, map.get_integer("height")?);
    if height != PLAYFIELD_ROWS || !(VISIBLE_COLUMNS..=MAX_COLUMNS).contains(&width) {
        let message = format!(
            "the map must be {VISIBLE_COLUMNS} to {MAX_COLUMNS} tiles wide and {PLAYFIELD_ROWS} \
             high, found {width}×{height}"
        );
        return Err(map.attribute_location("width").error(message).help("use Map > Resize Map"));
    }
    Ok(width)
}

/// Rejects an attribute that changes how Tiled draws a tile layer, or a group that contains one.
fn check_untransformed(layer: Element) -> Result<(), Diagnostic> {
    let is_white = |colour: &str| colour.chars().all(|digit| "#fF".contains(digit));
    let transform = LAYER_TRANSFORMS.into_iter().find(|(name, it)| layer.differs_from(name, *it));
    let attribute = match transform {
        Some((name, _)) => name,
        None if !layer.get("tintcolor").is_none_or(is_white) => "tintcolor",
        None if layer.get("mode").is_some_and(|mode| mode != "normal") => "mode",
        None => return Ok(()),
    };
    let value = truncate(layer.get(attribute).unwrap_or_default());
    Err(layer
        .attribute_location(attribute)
        .error(format!("`{attribute}` is {value}, but tiles cannot be offset, tinted, blended or given parallax"))
        .help("reset it in the layer's properties"))
}
