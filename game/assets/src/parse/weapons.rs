//! `weapons.toml`, and the images of shots and of the enemy bullet.

use std::collections::BTreeMap;

use xeo3_format::limits::{MAX_SHOT_LINES, MAX_SHOT_TYPES};
use xeo3_format::records::{EXTRA_GUN_COUNT, STATUS_LENGTH};

use super::Name;
use super::bullets::{Bullet, load_default_bullet, parse_bullets};
use super::image::{COLOUR_NAMES, ImageLoader, IndexedImage};
use super::music::Music;
use super::settings::WEAPONS_FILE;
use super::text::parse_display_text;
use super::toml_file::{Table, Value, parse_toml_file};
use crate::diagnostic::{Diagnostic, Diagnostics};

pub(super) const MAX_GRADES: usize = 12;
const MAX_GUNS: usize = 4;
const MAX_SHOT_WIDTH: usize = 16;
const DEFAULT_CHARGE_INK: u8 = 6;

#[derive(Debug)]
pub struct Weapons {
    pub shots: BTreeMap<String, Shot>,
    /// From the weakest to the strongest.
    pub grades: Vec<Grade>,
    /// The keys in `shots` of the rear, upper and lower guns.
    pub extra_shots: [String; EXTRA_GUN_COUNT],
    pub charge: Option<Charge>,
    /// The default type first.
    pub bullets: Vec<Bullet>,
}

#[derive(Debug)]
pub struct Shot {
    pub image: IndexedImage,
    /// Pixels per frame, right and down.
    pub velocity: [i32; 2],
    pub damage: u8,
    pub pierces: bool,
    pub destroys_bullets: bool,
    pub splash: Option<Splash>,
}

#[derive(Debug)]
pub struct Splash {
    pub damage: u8,
    pub radius: u8,
}

/// Shots that are fired together.
#[derive(Debug)]
pub struct Volley {
    /// For each gun, a key of [`Weapons::shots`] and its offset below the ship's centre.
    pub guns: Vec<(String, i32)>,
    pub delay: u8,
    pub sound: Name,
}

#[derive(Debug)]
pub struct Charge {
    pub frames: u8,
    /// The number of volleys in the beam.
    pub length: u8,
    /// The colour in which a charged ship pulses.
    pub ink: u8,
    pub volley: Volley,
}

#[derive(Debug)]
pub struct Grade {
    /// In upper case.
    pub name: String,
    pub drain: u8,
    pub volley: Volley,
}

/// A shot with errors is `None`, so that references to it cause no further errors.
type ParsedShots = BTreeMap<String, Option<Shot>>;

pub fn parse_weapons(
    images: &ImageLoader,
    music: &Music,
    diagnostics: &mut Diagnostics,
) -> Option<Weapons> {
    let bullet = diagnostics.report_if_error(load_default_bullet(images));
    parse_toml_file(images.source_tree, WEAPONS_FILE, diagnostics, |table| {
        let shots = table.table("shot", |table| {
            let entries = table.named_entries();
            if let Some((name, _)) = entries.get(MAX_SHOT_TYPES) {
                let message =
                    format!("`shot` has {} entries, maximum is {MAX_SHOT_TYPES}", entries.len());
                table.diagnostics.add(name.location.error(message));
            }
            let entries = entries.into_iter().map(|(name, value)| {
                (name.text, value.parse_table(table.diagnostics, |it| parse_shot(it, images)))
            });
            Some(entries.collect::<ParsedShots>())
        });
        let shots = shots.unwrap_or_default();
        let bullets = table.optional_table("bullet", |table| parse_bullets(table, images));
        let extra_shots = table.table("extra", |table| {
            let [rear, upper, lower] = ["rear", "upper", "lower"]
                .map(|key| table.required(key, |value| parse_shot_name(value, &shots)));
            Some([rear?, upper?, lower?])
        });
        let charge = table.get("charge").and_then(|value| {
            value.parse_table(table.diagnostics, |table| parse_charge(table, &shots, music))
        });
        let grades = table.required("grade", |value| value.to_list(1..=MAX_GRADES))?;
        let grades = grades.iter().map(|value| {
            value.parse_table(table.diagnostics, |table| parse_grade(table, &shots, music))
        });
        let grades: Vec<_> = grades.collect();
        Some(Weapons {
            shots: shots
                .into_iter()
                .map(|(name, shot)| Some((name, shot?)))
                .collect::<Option<_>>()?,
            grades: grades.into_iter().collect::<Option<_>>()?,
            extra_shots: extra_shots?,
            charge,
            bullets: [bullet?].into_iter().chain(bullets?).collect(),
        })
    })
}

fn parse_shot_name(value: &Value, shots: &ParsedShots) -> Result<String, Diagnostic> {
    let name = value.to_name()?;
    name.check_known("shot", shots.keys().map(String::as_str))?;
    Ok(name.text)
}

fn parse_grade(table: &mut Table, shots: &ParsedShots, music: &Music) -> Option<Grade> {
    let name = table.required("name", |value| parse_display_text(value, STATUS_LENGTH));
    let drain = table.integer_or("drain", 1..=12, 1);
    let volley = parse_volley(table, shots, music);
    Some(Grade { name: name?, drain, volley: volley? })
}

fn parse_charge(table: &mut Table, shots: &ParsedShots, music: &Music) -> Option<Charge> {
    let colours: Vec<_> = COLOUR_NAMES.into_iter().zip(0..).skip(1).collect();
    Some(Charge {
        frames: table.integer("frames", 10..=250),
        length: table.integer_or("length", 1..=8, 1),
        ink: table.optional("colour", |it| it.to_choice(&colours)).unwrap_or(DEFAULT_CHARGE_INK),
        volley: parse_volley(table, shots, music)?,
    })
}

/// `shot` is one name for all the offsets, or a list with a name for each.
fn parse_volley(table: &mut Table, shots: &ParsedShots, music: &Music) -> Option<Volley> {
    let offsets: Option<Vec<i32>> = table.required("offsets", |value| {
        value.to_list(1..=MAX_GUNS)?.iter().map(|offset| offset.to_integer(-8..=8)).collect()
    });
    let names: Option<Vec<String>> = table.required("shot", |value| {
        if !value.is_list() {
            return Ok(vec![parse_shot_name(value, shots)?]);
        }
        let lengths = offsets.as_ref().map_or(1..=MAX_GUNS, |it| it.len()..=it.len());
        let items =
            value.to_list(lengths).map_err(|it| it.help("name one shot for each of `offsets`"))?;
        items.iter().map(|item| parse_shot_name(item, shots)).collect()
    });
    let effect = table
        .required("sound", Value::to_name)
        .inspect(|name| _ = table.diagnostics.report_if_error(music.check_effect_name(name)));
    let delay = table.integer("delay", 1..=100);
    Some(Volley { guns: names?.into_iter().cycle().zip(offsets?).collect(), delay, sound: effect? })
}

fn parse_splash(table: &mut Table) -> Option<Splash> {
    Some(Splash {
        damage: table.integer("damage", 1..=50),
        radius: table.integer("radius", 8..=48),
    })
}

fn parse_shot(table: &mut Table, images: &ImageLoader) -> Option<Shot> {
    let image = table.required("picture", |value| images.load_named(&value.to_name()?));
    let velocity = table.required("velocity", parse_velocity);
    let damage = table.integer("damage", 1..=50);
    let pierces = table.boolean_or("pierces", false);
    let destroys_bullets = table.boolean_or("destroys_bullets", false);
    let splash = table.get("splash").and_then(|it| it.parse_table(table.diagnostics, parse_splash));
    let (image, velocity) = (image?, velocity?);
    table.diagnostics.report_if_error(check_shot_image(&image, velocity[0]))?;
    Some(Shot { image, velocity, damage, pierces, destroys_bullets, splash })
}

fn parse_velocity(value: &Value) -> Result<[i32; 2], Diagnostic> {
    let [dx, dy] = value.to_pair(-16..=16_i32)?;
    if dx % 4 != 0 || ![-8, 0, 8].contains(&dy) {
        return Err(value.mismatch_error("a multiple of 4 followed by -8, 0 or 8"));
    }
    if [dx, dy] == [0; 2] {
        return Err(value.mismatch_error("non-zero"));
    }
    Ok([dx, dy])
}

/// A shot narrower than the minimum could skip a cell. One whose `dx` is an odd number of half
/// cells is also drawn shifted by 4 pixels.
fn check_shot_image(image: &IndexedImage, dx: i32) -> Result<(), Diagnostic> {
    let speed = dx.unsigned_abs() as usize;
    let (min_width, max_width) = (speed.saturating_sub(7).max(1), MAX_SHOT_WIDTH - speed % 8);
    if !(min_width..=max_width).contains(&image.width) || image.height > MAX_SHOT_LINES {
        return Err(image.size_error(format_args!(
            "a shot with a speed of {speed} must be {min_width} to {max_width} wide and at most \
             {MAX_SHOT_LINES} high"
        )));
    }
    image.check_transparent_background()
}
