//! Object layers. Shapes and text are the designer's notes; anything meant for the game is an error.

use super::element::{Element, parse_xml_file};
use super::properties::check_unread_properties;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::source_tree::SourceTree;

pub fn check_object_layer(source_tree: &SourceTree, layer: Element, diagnostics: &mut Diagnostics) {
    let mut checked_templates = Vec::new();
    for object in layer.children("object").filter(|object| object.get("visible") != Some("0")) {
        diagnostics.run_check(|| check_object(object, object));
        let Some(path) = object.get_path("template") else { continue };
        if checked_templates.contains(&path) {
            continue;
        }
        let location = object.attribute_location("template");
        match diagnostics.run_check(|| Ok(source_tree.read_text(&path, &location))) {
            Some(Ok(file)) if path.to_lowercase().ends_with(".tx") => {
                diagnostics.report_if_error(parse_xml_file(&file, "template", |root| {
                    root.children("object").try_for_each(|it| check_object(it, object))
                }));
            }
            _ => diagnostics.add(
                location
                    .warning("this object is ignored, and its template cannot be checked")
                    .help("save the template as a `.tx` file under `levels` or `gfx`"),
            ),
        }
        checked_templates.push(path);
    }
}

/// `definition` is `instance` itself, or the object in its template.
fn check_object(definition: Element, instance: Element) -> Result<(), Diagnostic> {
    if definition.get("gid").is_some() {
        let error = instance.location().error("a tile that is placed as an object has no effect");
        return Err(error.help("put it on a tile layer"));
    }
    check_unread_properties(definition)?;
    // Tiled 1.9 names the attribute `class`, and other versions `type`.
    for attribute in ["type", "class"] {
        if definition.get(attribute).is_some_and(|class| class.eq_ignore_ascii_case("enemy")) {
            let error = instance.location().error("an object of class `enemy` has no effect");
            return Err(
                error.help("set the property `enemy` on a tile, and put it on a tile layer")
            );
        }
    }
    Ok(())
}
