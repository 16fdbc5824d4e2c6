//! Tiled's custom properties. The game reads `enemy` and `path` on a tile, and no others.

use super::element::Element;
use crate::diagnostic::{Diagnostic, find_similar_name, truncate};
use crate::parse::Name;
use crate::parse::script::list_command_names;

const TILE_PROPERTIES: [&str; 2] = ["enemy", "path"];
/// Names that a designer would expect to affect the game, besides the scripts' commands.
const GAME_WORDS: [&str; 18] = [
    "enemy",
    "path",
    "solid",
    "collision",
    "collides",
    "damage",
    "destructible",
    "hits",
    "health",
    "score",
    "role",
    "sprite",
    "colour",
    "color",
    "death",
    "speed",
    "tune",
    "name",
];
const NOTE_NAMES: [&str; 4] = ["note", "notes", "comment", "description"];
const NOTE_HELP: &str = "to keep it as a note, start its name with `_`";

/// Each property of `element` that is not a note, with its name in lower case.
fn list_properties(element: Element) -> impl Iterator<Item = (String, Element)> {
    let properties = element.children("properties").flat_map(|list| list.children("property"));
    let named = properties.map(|it| (it.get("name").unwrap_or_default().to_lowercase(), it));
    named.filter(|(name, _)| !name.starts_with('_') && !NOTE_NAMES.contains(&name.as_str()))
}

/// The values of a tile's `enemy` and `path`. Any other property is an error.
pub fn parse_tile_properties(tile: Element) -> Result<[Option<Name>; 2], Diagnostic> {
    let mut values = [None, None];
    for (name, property) in list_properties(tile) {
        let Some(index) = TILE_PROPERTIES.iter().position(|known| *known == name) else {
            let help = match find_similar_name(&name, TILE_PROPERTIES) {
                Some(similar) => format!("did you mean `{similar}`?"),
                None => {
                    format!("a tile can have `enemy` and `path`, and all ink is solid; {NOTE_HELP}")
                }
            };
            let message = format!("tile property `{}` has no effect", truncate(&name));
            return Err(property.attribute_location("name").error(message).help(help));
        };
        // Tiled stores a value that has a line break as the element's content.
        let text = property.get("value").map_or_else(|| property.content(), String::from);
        let text = text.trim().to_lowercase();
        let location = property.attribute_location("value");
        values[index] = (!text.is_empty()).then_some(Name { text, location });
    }
    if let [None, Some(path)] = &values {
        let error = path.location.error("tile property `path` has no effect without `enemy`");
        return Err(error.help("add the property `enemy`"));
    }
    Ok(values)
}

/// Rejects a property that looks meant for the game on a map, tileset, layer or object.
pub fn check_unread_properties(element: Element) -> Result<(), Diagnostic> {
    let is_game_word = |name: &str| {
        GAME_WORDS.into_iter().chain(list_command_names()).any(|word| word == name)
            || TILE_PROPERTIES.iter().any(|word| strsim::osa_distance(truncate(name), word) == 1)
    };
    let Some((name, property)) = list_properties(element).find(|(name, _)| is_game_word(name))
    else {
        return Ok(());
    };
    let owner = match element.name() {
        "object" => "an object".into(),
        "objectgroup" | "imagelayer" => "a layer".into(),
        other => format!("a {other}"),
    };
    let fix = match find_similar_name(&name, TILE_PROPERTIES) {
        Some(_) => "set `enemy` and `path` on a tile in a tileset, and put it on a tile layer",
        None => "settings are in the level's `.toml` and `.path` files",
    };
    Err(property
        .attribute_location("name")
        .error(format!("property `{name}` has no effect on {owner}"))
        .help(format!("{fix}; {NOTE_HELP}")))
}
