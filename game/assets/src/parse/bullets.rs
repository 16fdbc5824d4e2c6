//! The types of enemy bullet: `gfx/bullet.png`, and the `[bullet]` table of `weapons.toml`.

use xeo3_format::limits::MAX_BULLET_TYPES;
use xeo3_format::projectiles::{BULLET_HIT_BOX_SIZE, MAX_BULLET_SIZE};

use super::Name;
use super::image::{ImageLoader, IndexedImage};
use super::toml_file::Table;
use crate::diagnostic::Diagnostic;

/// The name by which scripts can refer to `gfx/bullet.png`.
pub const DEFAULT_BULLET: &str = "default";

#[derive(Debug)]
pub struct Bullet {
    pub name: String,
    /// One or two square frames, side by side.
    pub image: IndexedImage,
}

/// The index in `bullets` of the type `name`, or of the default type if `name` is `None`.
pub fn find_bullet_index(bullets: &[Bullet], name: Option<&Name>) -> Result<usize, Diagnostic> {
    let Some(name) = name else { return Ok(0) };
    let known_names = bullets.iter().map(|bullet| bullet.name.as_str());
    let index = known_names.clone().position(|known_name| known_name == name.text);
    index.ok_or_else(|| name.location.unknown_name_error("bullet", &name.text, known_names))
}

pub(super) fn load_default_bullet(images: &ImageLoader) -> Result<Bullet, Diagnostic> {
    let image = images.load_fixed("bullet").and_then(check_bullet_image)?;
    Ok(Bullet { name: DEFAULT_BULLET.into(), image })
}

/// Parses the entries of the `[bullet]` table.
pub(super) fn parse_bullets(table: &mut Table, images: &ImageLoader) -> Option<Vec<Bullet>> {
    let entries = table.named_entries().into_iter().enumerate().map(|(index, (name, value))| {
        if name.text == DEFAULT_BULLET {
            let message = format!("the bullet `{DEFAULT_BULLET}` is `gfx/bullet.png`");
            table.diagnostics.add(name.location.error(message).help("choose another name"));
            return None;
        }
        if index + 1 == MAX_BULLET_TYPES {
            table.diagnostics.add(name.location.error(format!(
                "`{}` is bullet type {}, and the maximum is {MAX_BULLET_TYPES}, with `gfx/bullet.png`",
                name.text,
                index + 2
            )));
            return None;
        }
        let image = value.parse_table(table.diagnostics, |table| {
            table.required("picture", |value| {
                images.load_named(&value.to_name()?).and_then(check_bullet_image)
            })
        });
        Some(Bullet { name: name.text, image: image? })
    });
    let entries: Vec<_> = entries.collect();
    entries.into_iter().collect()
}

fn check_bullet_image(image: IndexedImage) -> Result<IndexedImage, Diagnostic> {
    let is_allowed = (BULLET_HIT_BOX_SIZE..=MAX_BULLET_SIZE).contains(&image.height)
        && [image.height, 2 * image.height].contains(&image.width);
    if !is_allowed {
        return Err(image.size_error(format_args!(
            "a bullet must be one square frame or two side by side, each from \
             {BULLET_HIT_BOX_SIZE}×{BULLET_HIT_BOX_SIZE} to {MAX_BULLET_SIZE}×{MAX_BULLET_SIZE}"
        )));
    }
    image.check_transparent_background()?;
    Ok(image)
}
