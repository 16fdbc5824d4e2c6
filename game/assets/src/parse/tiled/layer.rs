//! Decodes a tile layer from each of Tiled's encodings.

use std::error::Error;
use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::{GzDecoder, ZlibDecoder};
use ruzstd::decoding::StreamingDecoder;
use xeo3_format::screen::PLAYFIELD_ROWS;

use super::element::Element;
use crate::diagnostic::Diagnostic;

/// A global tile ID, with flip flags in the top bits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tile(u32);

impl Tile {
    const ID_MASK: u32 = u32::MAX >> 4;

    /// Zero for an empty cell.
    pub fn global_id(self) -> usize {
        (self.0 & Self::ID_MASK) as usize
    }

    /// Whether it is flipped diagonally, horizontally and vertically.
    pub fn flips(self) -> [bool; 3] {
        [29, 31, 30].map(|bit| self.0 >> bit & 1 == 1)
    }
}

type DecodeResult = Result<Vec<Tile>, Box<dyn Error>>;

pub fn parse_tiles(layer: Element, map_width: usize) -> Result<Vec<Tile>, Diagnostic> {
    let tile_count = map_width * PLAYFIELD_ROWS;
    let new_error = |reason: String| {
        let error = layer.location().error(format!("invalid layer: {reason}"));
        error.help("open the map in Tiled, and save it again")
    };
    let (width, height) = (layer.get_integer("width")?, layer.get_integer("height")?);
    if [width, height] != [map_width, PLAYFIELD_ROWS] {
        return Err(new_error(format!(
            "it is {width}×{height}, and the map is {map_width}×{PLAYFIELD_ROWS}"
        )));
    }
    let data = layer.child("data").ok_or_else(|| new_error("it has no data".into()))?;
    let tiles = match data.get("encoding") {
        None => parse_decimal(data.children("tile").map(|tile| tile.get("gid").unwrap_or("0"))),
        Some("csv") => parse_decimal(data.content().split(',')),
        Some("base64") => decode_base64(data, tile_count),
        Some(other) => Err(format!("there is no encoding `{other:.20}`").into()),
    };
    let tiles = tiles.map_err(|error| new_error(error.to_string()))?;
    if tiles.len() != tile_count {
        let found = if tiles.len() < tile_count { tiles.len().to_string() } else { "more".into() };
        return Err(new_error(format!("expected {tile_count} tiles, found {found}")));
    }
    Ok(tiles)
}

fn parse_decimal<'a>(fields: impl Iterator<Item = &'a str>) -> DecodeResult {
    let mut tiles = Vec::new();
    for field in fields {
        // Most cells are empty, and this test is much faster than parsing in a debug build.
        let id = if field == "0" { Ok(0) } else { field.trim().parse() };
        tiles.push(Tile(id.map_err(|_| format!("`{:.20}` is not a tile ID", field.trim()))?));
    }
    Ok(tiles)
}

fn decode_base64(data: Element, tile_count: usize) -> DecodeResult {
    let compressed =
        BASE64_STANDARD.decode(data.content().split_whitespace().collect::<String>())?;
    let compressed = compressed.as_slice();
    let reader: Box<dyn Read> = match data.get("compression") {
        None | Some("") => Box::new(compressed),
        Some("zlib") => Box::new(ZlibDecoder::new(compressed)),
        Some("gzip") => Box::new(GzDecoder::new(compressed)),
        Some("zstd") => Box::new(StreamingDecoder::new(compressed)?),
        Some(other) => return Err(format!("there is no compression `{other:.20}`").into()),
    };
    // One extra tile proves that the layer is too long, so decompression stops there.
    let mut bytes = Vec::new();
    reader.take(((tile_count + 1) * size_of::<u32>()) as u64).read_to_end(&mut bytes)?;
    Ok(bytes.as_chunks().0.iter().map(|&word| Tile(u32::from_le_bytes(word))).collect())
}
