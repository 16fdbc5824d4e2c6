//! The settings of an enemy. `docs/formats.md` describes each one.

use std::ops::Range;

use xeo3_format::limits::{MAX_BOSS_HITS, MAX_SPRITE_SIZE};
use xeo3_format::opcodes::PickupKind;
use xeo3_format::screen::SPRITE_SIZE;

use super::Name;
use super::big_boss::{BigFrame, BigImage, cut_big_frames, parse_x_step};
use super::image::{ImageLoader, IndexedImage};
use super::sprite::{Sprite, cut_sized_frames, parse_hit_box, parse_ink};
use super::toml_file::{Table, Value};
use crate::diagnostic::Diagnostic;

const MAX_FRAMES: usize = xeo3_format::limits::MAX_ANIMATION_FRAMES;
const DEFAULT_FRAME_TIME: u8 = 4;
/// The default hit box is this much narrower and shorter than the sprite.
const HIT_BOX_MARGIN: usize = 2;
const DEFAULT_DEATH_PATH: &str = "explode";

/// Each value of `flip`, and whether it flips horizontally and vertically.
const FLIPS: [(&str, [bool; 2]); 3] =
    [("across", [true, false]), ("down", [false, true]), ("both", [true, true])];

#[derive(Debug)]
pub struct Enemy {
    pub name: Name,
    pub settings: EnemySettings,
}

#[derive(Debug, Default)]
pub struct EnemySettings {
    pub role: Role,
    pub graphic: Graphic,
    pub frame_time: u8,
    pub armoured: bool,
    pub hits: u16,
    /// Width and height, both even. A big boss uses the size of its image instead.
    pub hit_box: [u8; 2],
    pub score: u16,
    pub path: Option<Name>,
    /// With `None`, it is removed as soon as it is destroyed.
    pub death: Option<Name>,
}

#[derive(Debug, Default)]
pub enum Graphic {
    #[default]
    Invisible,
    Sprite(Sprite),
    Big(BigImage),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Enemy,
    Boss,
    WeakPoint,
    /// Stops shots and cannot be destroyed.
    Obstacle,
    /// Damages the ship, and does not stop shots.
    Hazard,
    Effect,
    Pickup(PickupKind),
}

const ROLES: &[(&str, Role)] = &[
    ("enemy", Role::Enemy),
    ("boss", Role::Boss),
    ("weak_point", Role::WeakPoint),
    ("obstacle", Role::Obstacle),
    ("hazard", Role::Hazard),
    ("effect", Role::Effect),
    ("coin", Role::Pickup(PickupKind::Coin)),
    ("rear_shot", Role::Pickup(PickupKind::RearShot)),
    ("upper_shot", Role::Pickup(PickupKind::UpperShot)),
    ("lower_shot", Role::Pickup(PickupKind::LowerShot)),
    ("speed_up", Role::Pickup(PickupKind::SpeedUp)),
    ("shield", Role::Pickup(PickupKind::Shield)),
];

impl Graphic {
    /// The width and height of a frame. An invisible enemy has those of a standard sprite.
    fn size(&self) -> [usize; 2] {
        match self {
            Self::Invisible => [SPRITE_SIZE; 2],
            Self::Sprite(sprite) => [sprite.frames[0].width, sprite.frames[0].height],
            Self::Big(big) => [big.frames[0].image.width, big.frames[0].image.height],
        }
    }
}

impl Enemy {
    pub fn is_visible(&self) -> bool {
        !matches!(self.settings.graphic, Graphic::Invisible)
    }

    pub fn is_big(&self) -> bool {
        matches!(self.settings.graphic, Graphic::Big(_))
    }

    /// The width and height of a frame.
    pub fn size(&self) -> [usize; 2] {
        self.settings.graphic.size()
    }

    /// Whether it is a sprite that is drawn in several pieces.
    pub fn is_large_sprite(&self) -> bool {
        !self.is_big() && self.size().iter().any(|&length| length > SPRITE_SIZE)
    }

    /// Whether shots can destroy it.
    pub fn has_hits(&self) -> bool {
        matches!(self.settings.role, Role::Enemy | Role::Boss)
    }

    /// Whether it has more hits than an actor's record holds.
    pub fn has_reserve_hits(&self) -> bool {
        self.settings.hits > u8::MAX.into()
    }

    pub fn harms_ship(&self) -> bool {
        self.has_hits()
            || matches!(self.settings.role, Role::WeakPoint | Role::Obstacle | Role::Hazard)
    }

    pub fn is_pickup(&self) -> bool {
        matches!(self.settings.role, Role::Pickup(_))
    }

    pub fn death(&self) -> Option<Name> {
        self.settings.death.clone()
    }

    pub fn path(&self) -> Option<Name> {
        self.settings.path.clone()
    }
}

/// After an error, the settings that could not be read have their defaults.
pub(super) fn parse_enemy(name: &Name, table: &mut Table, images: &ImageLoader) -> EnemySettings {
    let role = table.optional("role", |value| value.to_choice(ROLES));
    let is_role_valid = role.is_some() || table.get("role").is_none();
    let role = role.unwrap_or_default();
    let has_default_death = matches!(role, Role::Enemy | Role::Boss | Role::Obstacle);
    let default_death =
        || Name { text: DEFAULT_DEATH_PATH.into(), location: name.location.clone() };
    let graphic =
        parse_graphic(table, role == Role::Boss || !is_role_valid, images).unwrap_or_default();
    let default_hit_box = graphic.size().map(|length| (length - HIT_BOX_MARGIN) as u8 & !1);
    let hit_box = table
        .get("hit_box")
        .and_then(|value| parse_hit_box(&value, MAX_SPRITE_SIZE, table.diagnostics));
    let settings = EnemySettings {
        role,
        graphic,
        frame_time: table.integer_or("frame_time", 0..=100, DEFAULT_FRAME_TIME),
        armoured: table.boolean_or("armoured", false),
        hits: table.integer_or("hits", 1..=if role == Role::Boss { MAX_BOSS_HITS } else { 255 }, 1),
        hit_box: hit_box.unwrap_or(default_hit_box),
        score: table.integer_or("score", 0..=9999, 0),
        path: table.optional("path", Value::to_name),
        death: table.optional("death", Value::to_name).or(has_default_death.then(default_death)),
    };
    reject_ineffective_keys(table, &settings);
    settings
}

/// Returns `None` after an error.
fn parse_graphic(table: &mut Table, is_boss: bool, images: &ImageLoader) -> Option<Graphic> {
    let image = table.optional("sprite", |value| images.load_named(&value.to_name()?));
    let flips = table.optional("flip", |value| value.to_choice(&FLIPS)).unwrap_or_default();
    let ink = table.optional("colour", parse_ink);
    let is_masked = table.boolean_or("masked", true);
    let (first_frame, frame_count) = (table.get("first_frame"), table.get("frames"));
    let (frame_size, x_step) = (table.get("frame_size"), table.optional("x_step", parse_x_step));
    let Some(image) = image else { return Some(Graphic::Invisible) };

    let is_big = is_boss
        && frame_size.as_ref().map_or(image.height > SPRITE_SIZE, |value| {
            value.to_pair(0..=MAX_SPRITE_SIZE).is_err()
        });
    let frames = if is_big {
        cut_big_frames(&image, frame_size)
    } else {
        cut_sized_frames(&image, frame_size)
    };
    let frames: Vec<_> =
        table.diagnostics.report_if_error(frames)?.iter().map(|it| it.flip(flips)).collect();
    let selected = select_frames(&image, frames.len(), first_frame, frame_count);
    let selected = table.diagnostics.report_if_error(selected)?;
    if is_big {
        return Some(Graphic::Big(BigImage {
            frames: table
                .diagnostics
                .report_if_error(frames.into_iter().map(BigFrame::new).collect())?,
            animation: selected.start as u8..=selected.end as u8 - 1,
            x_step: x_step.unwrap_or(1),
            location: table.get("sprite")?.location(),
        }));
    }
    Sprite::new(frames[selected].to_vec(), ink, is_masked, table.diagnostics).map(Graphic::Sprite)
}

/// The indices that `first_frame` and `frames` select among the `total` frames of `sheet`.
fn select_frames(
    sheet: &IndexedImage,
    total: usize,
    first_frame: Option<Value>,
    frame_count: Option<Value>,
) -> Result<Range<usize>, Diagnostic> {
    let read_integer = |value: Value, max: usize| {
        let help = format!("the frame count of `{}` is {total}", sheet.path());
        value.to_integer(1..=max).map_err(|error| error.help(help))
    };
    let start = first_frame.map_or(Ok(1), |value| read_integer(value, total))? - 1;
    match frame_count {
        Some(value) => Ok(start..start + read_integer(value, (total - start).min(MAX_FRAMES))?),
        None if total - start <= MAX_FRAMES => Ok(start..total),
        None => Err(sheet
            .size_error(format_args!("an enemy has at most {MAX_FRAMES} frames"))
            .help("select some with `first_frame` and `frames`")),
    }
}

/// Reports each key that is set but that the enemy's role or graphic would ignore.
fn reject_ineffective_keys(table: &mut Table, settings: &EnemySettings) {
    let has_sprite = table.get("sprite").is_some();
    let mut reject = |keys: &[&'static str], reason: &str| {
        for key in keys {
            if let Some(value) = table.get(key) {
                let error = value.error(format_args!("has no effect: {reason}"));
                table.diagnostics.add(error.help("remove it"));
            }
        }
    };
    if !has_sprite {
        reject(
            &["first_frame", "frames", "flip", "colour", "masked", "frame_size"],
            "the enemy has no `sprite`",
        );
    }
    if matches!(settings.graphic, Graphic::Big(_)) {
        reject(&["colour"], "a big boss has the colours of its image");
        reject(&["masked"], "a big boss has no mask");
        reject(&["hit_box"], "a big boss's hit box is its image");
    } else if !has_sprite || matches!(settings.graphic, Graphic::Sprite(_)) {
        reject(&["x_step"], "the enemy is not a big boss");
    }
    if !matches!(settings.role, Role::Enemy | Role::Boss) {
        let keys = if settings.armoured { &["hits", "armoured"][..] } else { &["hits"] };
        reject(keys, "only the roles `enemy` and `boss` take damage");
    }
    if settings.role == Role::Effect {
        reject(&["hit_box"], "the role `effect` collides with nothing");
    }
}
