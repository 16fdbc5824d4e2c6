//! The records that the asset compiler writes and the engine reads. Both use these declarations.

use xeo3_codegen::prelude::*;

use crate::banks::PAGED_SLOT;
use crate::screen::SPRITE_SIZE;

/// The address of the arena, which holds the current level's actor types and scripts.
pub const ARENA_ADDRESS: u16 = PAGED_SLOT;
/// No arena can be larger. What fits depends on the size of the code in its bank.
pub const MAX_ARENA_SIZE: usize = xeo3_codegen::BANK_SIZE;

/// The bytes before the first sprite frame, where an interrupt may push while SP points at it.
pub const SPRITE_FRAMES_PADDING: usize = 2;

/// The sprite frame of an actor that is not drawn.
pub const HIDDEN_SPRITE_FRAME: u8 = 0;
/// Level, and banking up and down.
pub const SHIP_FRAMES: usize = 3;
/// The limit of each count in a level's tally.
pub const MAX_TALLY_COUNT: u16 = 999;
/// The attribute of an actor that is drawn as part of the terrain.
pub const BACKGROUND_ACTOR_ATTRIBUTE: u8 = 0;

/// The animation timer that stays at zero.
pub const STILL_TIMER: u8 = 0;
/// The length of a full bar on the panel, in pixels.
pub const FULL_BAR: u8 = 96;
pub const STATUS_LENGTH: usize = 12;
/// Directions are numbered clockwise from the right.
pub const DIRECTIONS: u8 = 64;
/// Speeds of bullets and homing are in units of 1 / `SPEED_UNIT` pixels a frame.
pub const SPEED_UNIT: u8 = 4;

pub const LOAD_UNITS_PER_PERCENT: u16 = 2;

/// The bits of an actor's flags. Its `ActorType` gives the first five.
pub mod flag {
    pub const STOPS_SHOTS: u8 = 0;
    pub const HARMS_SHIP: u8 = 1;
    /// Passes its damage on to its parent.
    pub const WEAK_POINT: u8 = 2;
    /// Its health is shown on the panel.
    pub const BOSS: u8 = 3;
    /// Is drawn from character cells.
    pub const BIG: u8 = 4;
    pub const HAS_CHILDREN: u8 = 5;
    pub const MIRROR_X: u8 = 6;
    pub const MIRROR_Y: u8 = 7;

    pub const MIRRORS: u8 = 1 << MIRROR_X | 1 << MIRROR_Y;
}

/// Rear, upper and lower.
pub const EXTRA_GUN_COUNT: usize = 3;

z80! {
    /// Each line is a word. A set bit of the mask lets the background through.
    pub struct SpriteFrame { bitmap: [u16; SPRITE_SIZE], mask: [u16; SPRITE_SIZE] }

    /// The settings that actors of one type share. One with no `hits` cannot be destroyed.
    pub struct ActorType {
        animation_timer: u8,
        sprite_frame: u8,
        attribute: u8,
        flags: u8,
        hits: u8,
        half_width: u8,
        half_height: u8,
        // Only its weak points can hurt it.
        is_armoured: bool,
        // One more than a `PickupKind`, or zero.
        pickup: u8,
        // Binary-coded decimal.
        score: u16,
        death: u16,
        // Pixels of a boss's health bar for each hit, in 8.8 fixed point.
        bar_per_hit: u16,
        // A boss's hits beyond the 255 in `hits`.
        reserve_hits: u16,
        // The mask of the flags that the actor keeps when it is destroyed.
        death_flags: u8,
    }


    /// Where and how an actor starts. Only the mirror bits of `flags` are used.
    pub struct SpawnParameters { actor_type: u16, path: u16, flags: u8, x: i8, y: i8 }

    pub struct WaveDefinition { spawn: SpawnParameters, count: u8, gap: u8, dx: i8, dy: i8, bonus: u16 }

    /// An actor that the map places, and that scrolls with it. A column of 0xFFFF ends the list.
    pub struct MapActor { column: u16, is_background_actor: bool, spawn: SpawnParameters }

    /// `script` is the address at which the timeline resumes.
    pub struct Checkpoint { column: u16, scroll: u8, tune: u8, ship_y: i8, script: u16 }

    /// `terrain` is the address of a `TerrainHeader`, in `terrain_bank`.
    pub struct LevelHeader {
        start: u16,
        map_actors: u16,
        terrain_bank: u8,
        terrain: u16,
        ship_sprite_frame: u8,
        blank_sprite_frame: u8,
        // The address that the `PieceLayout` of sprite frame 0 would have.
        piece_layouts: u16,
        // The largest half width or half height of an actor's hit box, except a big boss's.
        max_half_hit_box: u8,
        // In units of `1 / LOAD_UNITS_PER_PERCENT` percent of a frame's time.
        max_load: u16,
        ship_attribute: u8,
        // `SHIP_FRAMES`, or one more if the ship has an exhaust frame.
        ship_frame_count: u8,
        // The offset of the frame that alternates with the first one, or zero.
        exhaust_frame_offset: u8,
        ship_wreck: SpawnParameters,
        // All zeros if there is none.
        charge_glow: SpawnParameters,
        name: [u8; STATUS_LENGTH * 2],
    }

    /// `step` is the low byte of its shot type's `first_step`.
    pub struct Gun { step: u8, dx: i8, dy: i8, lowest_line: u8 }

    /// The effect of a type of shot on what it hits. It has no splash if `splash_damage` is zero.
    pub struct ShotRules {
        damage: u8,
        pierces: bool,
        destroys_bullets: bool,
        splash_damage: u8,
        splash_radius: u8,
    }

    /// Shots that are fired together. `guns` is the address of `gun_count` `Gun` records.
    pub struct Volley { sound: u8, delay: u8, gun_count: u8, guns: u16 }

    /// `drain` is the number of pixels that each step of the power drain removes.
    pub struct Grade { drain: u8, name: [u8; STATUS_LENGTH], volley: Volley }

    /// The charge shot, which is off if `frames` is zero. Its sound and glow start after
    /// `lead_in_frames`, and `attribute` is the colour in which a charged ship pulses.
    pub struct Charge {
        frames: u8,
        lead_in_frames: u8,
        attribute: u8,
        volley_count: u8,
        volley: Volley,
    }

    /// The `_points` fields are binary-coded decimal.
    pub struct TallyRules {
        is_enabled: bool,
        formation_points: u16,
        coin_points: u16,
        boss_par_seconds: u16,
        boss_second_points: u16,
        no_hit_points: u16,
    }

    /// Damage is in pixels of the shield bar, and `bullet_speed` in eighths of the scripts' own.
    pub struct Difficulty {
        lives: u8,
        continues: u8,
        bullet_speed: u8,
        bullet_damage: u8,
        crash_damage: u8,
        scrape_damage: u8,
        power_period: u8,
    }

    pub struct Sounds {
        enemy_shot: u8,
        hit: u8,
        hurt: u8,
        scrape: u8,
        death: u8,
        coin: u8,
        pickup: u8,
        grade_up: u8,
        grade_down: u8,
        bonus: u8,
        extra_life: u8,
        checkpoint: u8,
        charge: u8,
        charge_stop: u8,
        charged: u8,
        chain: u8,
        tally: u8,
    }

    /// Scores are binary-coded decimal, and `life_every` is in ten thousands.
    pub struct Rules {
        ship_speed: u8,
        boosted_speed: u8,
        boost_frames: u16,
        safe_frames: u8,
        hurt_frames: u8,
        ship_half_width: u8,
        ship_half_height: u8,
        ram_damage: u8,
        coin_worth: u8,
        shield_worth: u8,
        formation_bonus: u16,
        life_every: u8,
        first_grade: u8,
        top_grade: u8,
        grades: u16,
        // The address of the table of `ShotRules`.
        shots: u16,
        charge: Charge,
        // The highest score multiplier, minus one.
        max_chain: u8,
        tally: TallyRules,
        // How long power drains after a coin appears, or zero if it always drains.
        coin_drain_frames: u16,
        flies_out: bool,
        extra_guns: [Gun; EXTRA_GUN_COUNT],
        difficulties: [Difficulty; 3],
        sounds: Sounds,
        level_count: u8,
        // The level to start in without the menus, counted from one, or zero.
        first_level: u8,
        is_invincible: bool,
    }
}

/// Counts from 0 up to `frames`, a step every `period` frames.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct AnimationTimer {
    pub frames: u8,
    pub period: u8,
}

/// Set in an actor's sprite frame index if the frame is the first 16×16 piece of a large sprite.
pub const LARGE_SPRITE_BIT: u8 = 7;

z80! {
    /// The offset of a piece's centre from its actor's, and the sprite frame of the next piece, or
    /// zero after the last.
    pub struct PieceLayout { y: i8, next_sprite_frame: u8, x: i8 }
}
