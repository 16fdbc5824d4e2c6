//! Compiles the player's shots and weapon grades, and the enemy bullet.

use std::collections::BTreeMap;

use crate::parse::image::{IndexedImage, list_inks};
use xeo3_codegen::prelude::*;
use xeo3_format::projectiles::{BulletFrame, BulletType, ShotType, Step};
use xeo3_format::records::{Charge, Grade, Gun, Rules, STATUS_LENGTH, ShotRules, Volley};
use xeo3_format::screen::{SPRITE_SIZE, WHITE, sprite_attribute};

use super::music::Sound;
use super::record::{Record, encode_label};
use crate::diagnostic::Diagnostic;
use crate::parse::weapons::{self, Shot, Weapons};

/// The charge's sound and glow start after this fraction of its time, so that a player who taps
/// fire does not trigger them.
const CHARGE_LEAD_IN_DIVISOR: u8 = 5;

pub struct CompiledWeapons {
    pub shot_types: Vec<ShotType>,
    /// The fields of `Rules` that describe the weapons.
    pub rules: Record,
    /// The `Grade`, `ShotRules` and `Gun` records that `rules` points to.
    pub tables: Code,
    pub bullet_types: Vec<BulletType>,
}

pub fn compile_weapons(weapons: &Weapons, sound: &Sound) -> Result<CompiledWeapons, Diagnostic> {
    let shots = weapons.shots.iter().enumerate();
    let shot_types: BTreeMap<_, _> =
        shots.map(|(index, (name, shot))| (name, compile_shot(shot, index))).collect();
    let encode_gun =
        |name: &String, offset| encode_gun(&weapons.shots[name], &shot_types[name], offset);
    let mut guns = Code::default();
    let mut encode_volley = |volley: &weapons::Volley| -> Result<Record, Diagnostic> {
        let first_gun = Label::new();
        guns.append(code! { { first_gun }: });
        for (name, offset) in &volley.guns {
            guns.append(encode_gun(name, *offset).code());
        }
        Ok(Record::new(Volley::SIZE)
            .byte(
                Volley::sound,
                sound.get_effect_number(&volley.sound.text, &volley.sound.location)?,
            )
            .byte(Volley::delay, volley.delay)
            .byte(Volley::gun_count, volley.guns.len())
            .word(Volley::guns, first_gun))
    };
    let (first_grade, first_shot) = (Label::new(), Label::new());
    let mut rules = Record::new(Rules::SIZE)
        .byte(Rules::top_grade, weapons.grades.len() - 1)
        .word(Rules::grades, first_grade)
        .word(Rules::shots, first_shot);
    for (index, name) in weapons.extra_shots.iter().enumerate() {
        rules = rules.nested(Rules::extra_guns + index * Gun::SIZE, encode_gun(name, 0));
    }
    if let Some(charge) = &weapons.charge {
        let record = Record::new(Charge::SIZE)
            .byte(Charge::frames, charge.frames)
            .byte(Charge::lead_in_frames, charge.frames / CHARGE_LEAD_IN_DIVISOR)
            .byte(Charge::attribute, sprite_attribute(charge.ink))
            .byte(Charge::volley_count, charge.length)
            .nested(Charge::volley, encode_volley(&charge.volley)?);
        rules = rules.nested(Rules::charge, record);
    }
    let mut grades = Code::default();
    for grade in &weapons.grades {
        let record = Record::new(Grade::SIZE)
            .byte(Grade::drain, grade.drain)
            .bytes(Grade::name, encode_label(&grade.name, STATUS_LENGTH))
            .nested(Grade::volley, encode_volley(&grade.volley)?);
        grades.append(record.code());
    }
    let tables = code! {
    { first_grade }:
        { grades };
    { first_shot }:
        { weapons.shots.values().map(|shot| encode_shot_rules(shot).code()) };
        { guns };
    };
    Ok(CompiledWeapons {
        shot_types: shot_types.into_values().collect(),
        rules,
        tables,
        bullet_types: weapons.bullets.iter().map(|bullet| compile_bullet(&bullet.image)).collect(),
    })
}

fn encode_shot_rules(shot: &Shot) -> Record {
    let (splash_damage, splash_radius) =
        shot.splash.as_ref().map_or((0, 0), |splash| (splash.damage, splash.radius));
    Record::new(ShotRules::SIZE)
        .byte(ShotRules::damage, shot.damage)
        .byte(ShotRules::pierces, u8::from(shot.pierces))
        .byte(ShotRules::destroys_bullets, u8::from(shot.destroys_bullets))
        .byte(ShotRules::splash_damage, splash_damage)
        .byte(ShotRules::splash_radius, splash_radius)
}

/// A `Gun` whose shot starts just outside the ship, `offset` lines below its centre.
fn encode_gun(shot: &Shot, shot_type: &ShotType, offset: i32) -> Record {
    let (half_size, height) = (SPRITE_SIZE as i32 / 2, shot.image.height as i32);
    // The shot takes its first step before it is first drawn.
    let Step { columns, rows, .. } = shot_type.steps[0];
    let dx = if shot.velocity[0] < 0 { -half_size } else { 2 * half_size - 1 - 8 * columns.max(1) };
    let top = half_size - (height + 1) / 2 + offset + rows * half_size;
    Record::new(Gun::SIZE)
        .byte(Gun::step, low(shot_type.first_step))
        .byte(Gun::dx, dx)
        .byte(Gun::dy, top.clamp(0, 2 * half_size - height))
        .byte(Gun::lowest_line, 8 - height)
}

/// `index` is the shot's position in the table of `ShotRules`.
fn compile_shot(shot: &Shot, index: usize) -> ShotType {
    let (image, [dx, dy]) = (&shot.image, shot.velocity);
    // At an odd number of half cells per frame, every other step is shifted by 4 pixels.
    let shifts: &[usize] = if dx % 8 == 0 { &[0] } else { &[0, 4] };
    let steps = shifts.iter().map(|&shift| {
        let encode_column = |column: usize| {
            let encode_line = |y| {
                let bytes = [image.ink_bits(0, y), image.ink_bits(8, y)];
                (u16::from_be_bytes(bytes) >> shift).to_be_bytes()[column]
            };
            (0..image.height).map(encode_line).collect()
        };
        let column_count = (image.width + shift).div_ceil(8);
        let previous_shift = (shift as i32 - dx).rem_euclid(8);
        let columns = (previous_shift + dx).div_euclid(8);
        Step { columns, rows: dy / 8, image: (0..column_count).map(encode_column).collect() }
    });
    let attribute = get_attribute(image);
    let rules_offset = (index * ShotRules::SIZE) as u8;
    ShotType { first_step: Label::new(), rules_offset, attribute, steps: steps.collect() }
}

/// The attribute of an image's commonest ink.
fn get_attribute(image: &IndexedImage) -> u8 {
    sprite_attribute(list_inks([image]).first().map_or(WHITE, |it| it.0))
}

fn compile_bullet(image: &IndexedImage) -> BulletType {
    let size = image.height;
    [0, image.width - size].map(|left| {
        let frame = image.crop(left, 0, size, size);
        let lines = (0..size).map(|y| frame.ink_bits(0, y)).collect();
        BulletFrame { lines, width: size, attribute: get_attribute(&frame) }
    })
}
