//! Views of the actors, waves, bullets and shots. Coordinates are in pixels from the playfield's
//! top left.

use xeo3_engine::base::state::{ARENA, LEVEL};
use xeo3_engine::gameplay::actor::{self, ACTORS, Actor, Axis, FIRST_MAP_ACTOR, STATE};
use xeo3_engine::gameplay::big_boss::BIG_BOSS;
use xeo3_engine::gameplay::terrain_collision::{TERRAIN_HITBOX_LINES, TERRAIN_HITBOX_WIDTH};
use xeo3_engine::gameplay::waves::{WAVES, Wave};
use xeo3_engine::render::bullets::{self, BULLETS, Bullet, draw_bullets};
use xeo3_engine::render::shots::{SHOTS, SHOTS_END, Shot};
use xeo3_format::limits::MAX_WAVES;
use xeo3_format::projectiles::BULLET_HIT_BOX_SIZE;
use xeo3_format::records::{
    ARENA_ADDRESS, ActorType, BACKGROUND_ACTOR_ATTRIBUTE, HIDDEN_SPRITE_FRAME, WaveDefinition, flag,
};
use xeo3_format::screen::{PLAYFIELD_LINES, PLAYFIELD_WIDTH, SPRITE_SIZE, X_BIAS, Y_BIAS};

use super::{Session, get_word};

/// The width and height of the part of the ship that collides with terrain.
pub const TERRAIN_HITBOX_SIZE: [usize; 2] = [TERRAIN_HITBOX_WIDTH, TERRAIN_HITBOX_LINES];

/// A live actor. `x` and `y` are its centre.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ActorView {
    pub slot: usize,
    pub x: i32,
    pub y: i32,
    pub actor_type: u16,
    pub hits: u8,
    pub flags: u8,
    /// False for a big boss, and for an actor with no image or a blank one.
    pub is_sprite: bool,
}

impl ActorView {
    /// Whether this bit of [`flag`] is set.
    pub fn has(&self, flag: u8) -> bool {
        self.flags & 1 << flag != 0
    }

    pub fn is_in_view(&self) -> bool {
        let half = SPRITE_SIZE as i32 / 2;
        let is_within = |centre, size: usize| (1 - half..size as i32 + half).contains(&centre);
        is_within(self.x, PLAYFIELD_WIDTH) && is_within(self.y, PLAYFIELD_LINES)
    }
}

/// A hit box and its velocity in pixels a frame.
#[derive(Clone, Copy, Debug)]
pub struct Body {
    pub centre: [f32; 2],
    pub velocity: [f32; 2],
    pub half_size: [f32; 2],
}

impl Body {
    /// The body after `frames` at constant velocity.
    pub fn extrapolate(self, frames: f32) -> Self {
        Self { centre: [0, 1].map(|axis| self.centre[axis] + self.velocity[axis] * frames), ..self }
    }

    /// Whether the hit box intersects the playfield.
    pub fn is_on_screen(&self) -> bool {
        (0..).zip([PLAYFIELD_WIDTH, PLAYFIELD_LINES]).all(|(axis, size)| {
            let (centre, half_size) = (self.centre[axis], self.half_size[axis]);
            centre + half_size > 0.0 && centre - half_size < size as f32
        })
    }
}

/// The properties of an actor that take more to read than an [`ActorView`].
#[derive(Clone, Copy, Debug)]
pub struct ActorDetails {
    /// The velocity is relative to the screen, so that of a map actor includes the scroll.
    pub body: Body,
    /// Whether it is drawn as terrain, which makes its pixels solid.
    pub is_background: bool,
    pub is_pickup: bool,
    /// Whether a shot that hits it damages it or its parent.
    pub is_target: bool,
    /// The address of its `WaveDefinition`.
    pub wave: Option<u16>,
    /// Whether it belongs to a formation that can still be destroyed whole.
    pub is_in_intact_formation: bool,
}

impl Session<'_> {
    pub fn ship(&self) -> ActorView {
        self.decode_actor(0, self.read_bytes(ACTORS))
    }

    /// Moves the ship's centre to `position`.
    pub fn set_ship_position(&mut self, position: [i32; 2]) {
        let origin = to_actor_centre(0, 0);
        for (axis, field) in [ACTORS.x.position, ACTORS.y.position].into_iter().enumerate() {
            self.write_bytes(field, &[(position[axis] - origin[axis]) as u8]);
        }
    }

    /// Every live actor except the ship.
    pub fn actors(&self) -> Vec<ActorView> {
        let records = self.read_bytes(ACTORS).chunks(Actor::SIZE).take(actor::SLOT_COUNT);
        let live = records.enumerate().skip(1).filter(|(_, it)| it[STATE] > actor::POOL_SENTINEL);
        let actors = live.map(|(slot, record)| self.decode_actor(slot, record));
        // A late frame can end between the engine's claim of a slot and its write of the type.
        actors.filter(|actor| actor.actor_type >= ARENA_ADDRESS).collect()
    }

    fn decode_actor(&self, slot: usize, record: &[u8]) -> ActorView {
        let position = |axis: usize| i32::from(record[axis + Axis::position] as i8);
        let [mut x, y] = to_actor_centre(position(Actor::x), position(Actor::y));
        // A big boss's x coordinate has a high byte.
        if record[Actor::flags] & 1 << flag::BIG != 0 {
            x += 256 * i32::from(self.read_byte(BIG_BOSS.beyond) as i8);
        }
        ActorView {
            slot,
            x,
            y,
            actor_type: get_word(record, Actor::actor_type),
            hits: record[Actor::hits],
            flags: record[Actor::flags],
            is_sprite: ![HIDDEN_SPRITE_FRAME, self.read_byte(LEVEL.blank_sprite_frame)]
                .contains(&record[Actor::sprite_frame]),
        }
    }

    pub fn get_actor_details(&self, actor: &ActorView) -> ActorDetails {
        let record = &self.read_bytes(ACTORS)[actor.slot * Actor::SIZE..];
        let actor_type = &self.read_bytes(ARENA)[usize::from(actor.actor_type - ARENA_ADDRESS)..];
        let mut body = Body {
            centre: [actor.x as f32, actor.y as f32],
            velocity: [Actor::x, Actor::y].map(|axis| {
                let bytes = [Axis::velocity_low, Axis::velocity].map(|field| record[axis + field]);
                f32::from(i16::from_le_bytes(bytes)) / 256.0
            }),
            half_size: [ActorType::half_width, ActorType::half_height]
                .map(|field| actor_type[field].into()),
        };
        if actor.slot >= FIRST_MAP_ACTOR {
            body.velocity[0] -= self.scroll_speed();
        }
        let wave = self.find_wave(record[Actor::wave]);
        let definition = wave.map(|wave| get_word(wave, Wave::definition));
        let is_formation = |address: u16| {
            self.read_bytes(ARENA)[usize::from(address - ARENA_ADDRESS) + WaveDefinition::count] > 1
        };
        ActorDetails {
            body,
            is_background: record[Actor::attribute] == BACKGROUND_ACTOR_ATTRIBUTE,
            is_pickup: actor_type[ActorType::pickup] != 0,
            is_target: actor.has(flag::WEAK_POINT)
                || (actor.has(flag::STOPS_SHOTS)
                    && actor.hits > 0
                    && actor_type[ActorType::is_armoured]
                        == record[Actor::heading] >> actor::ARMOUR_INVERTED_BIT),
            wave: definition,
            is_in_intact_formation: definition.is_some_and(is_formation)
                && wave.is_some_and(|wave| wave[Wave::is_bonus_forfeited] == 0),
        }
    }

    /// `alive_address` is the low byte of the address of a wave's `alive` field, or zero.
    fn find_wave(&self, alive_address: u8) -> Option<&[u8]> {
        let record_address = usize::from(alive_address).checked_sub(Wave::alive)?;
        let offset = record_address - usize::from(self.game.image.address(WAVES) as u8);
        Some(&self.read_bytes(WAVES)[offset..])
    }

    /// The address of the `WaveDefinition` of each wave that has live members.
    pub fn live_waves(&self) -> [Option<u16>; MAX_WAVES] {
        let records = self.read_bytes(WAVES);
        std::array::from_fn(|index| {
            let record = &records[index * Wave::SIZE..];
            (record[Wave::alive] > 0).then(|| get_word(record, Wave::definition))
        })
    }

    /// The number of actors, including the ship, that are at least partly visible as sprites.
    pub fn sprite_count(&self) -> usize {
        let is_visible = |actor: &ActorView| actor.is_sprite && actor.is_in_view();
        self.actors().into_iter().chain([self.ship()]).filter(is_visible).count()
    }

    /// The top left corner of each enemy bullet's hit box.
    pub fn bullets(&self) -> Vec<[i32; 2]> {
        let corner =
            |body: Body| [0, 1].map(|axis| (body.centre[axis] - body.half_size[axis]) as i32);
        self.bullet_bodies().into_iter().map(corner).collect()
    }

    pub fn bullet_bodies(&self) -> Vec<Body> {
        let start = self.game.image.address(BULLETS) as u8;
        let length = self.read_byte(draw_bullets.end).wrapping_sub(start);
        let half = BULLET_HIT_BOX_SIZE as f32 / 2.0;
        let get_inset = |record: &[u8]| {
            let page = u16::from(record[Bullet::page]) << 8;
            self.machine.peek(page + (bullets::HEADER_OFFSET + bullets::FrameHeader::inset) as u16)
        };
        let decode_bullet = |record: &[u8]| Body {
            centre: [(Bullet::x, X_BIAS - 8), (Bullet::y, Y_BIAS)].map(|(axis, bias)| {
                let position = i32::from(record[axis + bullets::Axis::position] as i8);
                (position + bias + i32::from(get_inset(record))) as f32 + half
            }),
            velocity: [Bullet::x, Bullet::y].map(|axis| {
                let eighths = record[axis + bullets::Axis::eighths].count_ones();
                f32::from(record[axis + bullets::Axis::whole] as i8) + eighths as f32 / 8.0
            }),
            half_size: [half; 2],
        };
        let records = self.read_bytes(BULLETS)[..length.into()].chunks(Bullet::SIZE);
        // A destroyed bullet stays in the pool for a frame, with a velocity of 128.
        records.map(decode_bullet).filter(|body| body.velocity[0].abs() < 128.0).collect()
    }

    /// The number of the player's shots on screen.
    pub fn shot_count(&self) -> usize {
        usize::from(self.read_word(SHOTS_END) - self.game.image.address(SHOTS)) / Shot::SIZE
    }
}

/// Converts the engine's position bytes of an actor to the coordinates of its centre.
pub fn to_actor_centre(x: i32, y: i32) -> [i32; 2] {
    [x + X_BIAS - 8, y + Y_BIAS + SPRITE_SIZE as i32 / 2]
}
