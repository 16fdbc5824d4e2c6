//! Where everything is, read from the game's variables at the moment that a frame is shown.

use xeo3_assets::source_tree::SourceTree;
use xeo3_engine::base::state::{FRAME_COUNTER, LEVEL};
use xeo3_engine::gameplay::actor::{Actor, get_slot_address};
use xeo3_engine::gameplay::animation::ANIMATION_TIMERS;
use xeo3_engine::render::bullets::{self, ANIMATION_BIT, BULLET_IMAGES, BULLETS, draw_bullets};
use xeo3_engine::render::shots;
use xeo3_engine::render::shots::SHOTS;
use xeo3_engine::render::sprites::shift::get_sprite_frame_address;
use xeo3_engine::render::stars::{LAYERS, Layer, STARS};
use xeo3_engine::render::terrain::{ALIGNED, SCROLL};
use xeo3_format::banks::{LOGIC_BANK, PAGED_SLOT};
use xeo3_format::records::{HIDDEN_SPRITE_FRAME, LARGE_SPRITE_BIT, PieceLayout, SpriteFrame, flag};
use xeo3_format::screen::{BITMAP_SIZE, SPRITE_SIZE, X_BIAS, Y_BIAS, line_offset};
use xeo3_studio::Session;

use super::art::load_weapons;
use super::boss::Boss;

/// Every position is that of a top left pixel, from the playfield's.
#[derive(Default)]
pub struct Scene {
    /// How many pixels of the map have entered.
    pub scrolled: usize,
    /// By slot.
    pub sprites: Vec<Sprite>,
    pub boss: Option<Boss>,
    /// In the order that they are drawn.
    pub shots: Vec<Shot>,
    pub bullets: Vec<Bullet>,
    /// The frame of every bullet's animation.
    pub bullet_frame: usize,
    pub stars: Vec<[i32; 2]>,
}

pub struct Sprite {
    /// The corner of the 16×16 square that is centred on the actor.
    pub at: [i32; 2],
    pub sprite_frame: Vec<u8>,
    pub attribute: u8,
}

pub struct Shot {
    pub at: [i32; 2],
    pub name: String,
}

pub struct Bullet {
    pub at: [i32; 2],
    pub type_index: usize,
}

pub struct ShotType {
    /// The entry point of its step 0.
    entry: usize,
    name: String,
    /// Whether every other step is drawn half a cell further right.
    has_half_steps: bool,
}

pub fn read_logic_bank<'a>(session: &'a Session, address: u16) -> &'a [u8] {
    &session.machine.bank(LOGIC_BANK)[usize::from(address - PAGED_SLOT)..]
}

pub fn read_word_at(bytes: &[u8], field: usize) -> u16 {
    u16::from_le_bytes([bytes[field], bytes[field + 1]])
}

/// The position of the byte that is `offset` into a screen.
fn get_position(offset: usize) -> [i32; 2] {
    let y = offset >> 5 & 0xC0 | offset >> 2 & 0x38 | offset >> 8 & 7;
    [8 * (offset as i32 % 32 - 1), y as i32]
}

impl Scene {
    /// The slots in `new_slots` were filled too late to be drawn.
    pub fn read(session: &Session, shot_types: &[ShotType], new_slots: &[usize]) -> Self {
        let columns = usize::from(session.read_word(SCROLL.columns));
        let (mut sprites, mut boss) = (Vec::new(), None);
        let actors = [session.ship()].into_iter().chain(session.actors());
        for actor in actors.filter(|actor| !new_slots.contains(&actor.slot)) {
            let record = session.read_bytes(get_slot_address(actor.slot));
            let attribute = record[Actor::attribute];
            let timer = usize::from(record[Actor::animation_timer]);
            let sprite_frame =
                record[Actor::sprite_frame] + session.read_bytes(ANIMATION_TIMERS)[timer];
            if sprite_frame != HIDDEN_SPRITE_FRAME {
                let sprite_frame = read_pieces(session, sprite_frame);
                let at = [actor.x, actor.y].map(|centre| centre - SPRITE_SIZE as i32 / 2);
                sprites.push(Sprite { at, sprite_frame, attribute });
            }
            if actor.has(flag::BIG) {
                boss = Boss::read(session, [actor.x, actor.y]);
            }
        }
        Self {
            scrolled: 8 * columns - usize::from(ALIGNED - session.read_byte(SCROLL.shift)),
            sprites,
            boss,
            shots: read_shots(session, shot_types),
            bullets: read_bullets(session),
            bullet_frame: usize::from(session.read_byte(FRAME_COUNTER) >> ANIMATION_BIT & 1),
            stars: read_stars(session),
        }
    }

    /// The entry points are in the order of the types' names.
    pub fn list_shot_types(source_tree: &SourceTree) -> Vec<ShotType> {
        let step_size = shots::RULES_OFFSET + 1;
        let mut end = 2 * usize::from(shots::DEAD_STEP);
        let shots = load_weapons(source_tree).shots.into_iter().map(|(name, shot)| {
            let (entry, has_half_steps) =
                (end + shots::FIRST_ENTRY_SIZE, shot.velocity[0] % 8 != 0);
            end = entry + step_size * (1 + usize::from(has_half_steps));
            ShotType { entry, name, has_half_steps }
        });
        shots.collect()
    }
}

fn read_shots(session: &Session, shot_types: &[ShotType]) -> Vec<Shot> {
    let records = session.read_bytes(SHOTS).chunks(shots::Shot::SIZE).take(session.shot_count());
    let decode_shot = |record: &[u8]| {
        let next_step = usize::from(record[shots::Shot::step]);
        let shot_type = shot_types.iter().rfind(|it| it.entry <= next_step).expect("a shot's type");
        let cell =
            i32::from(read_word_at(record, shots::Shot::cell) - PAGED_SLOT) - BITMAP_SIZE as i32;
        let half = if shot_type.has_half_steps && next_step == shot_type.entry { 4 } else { 0 };
        let at =
            [8 * (cell % 32 - 1) + half, 8 * (cell / 32) + i32::from(record[shots::Shot::line])];
        Shot { at, name: shot_type.name.clone() }
    };
    records.map(decode_shot).collect()
}

fn read_bullets(session: &Session) -> Vec<Bullet> {
    use bullets::{Axis, Bullet as Record};
    let [start, images] = [BULLETS, BULLET_IMAGES].map(|it| session.game.image.address(it));
    let size = session.read_byte(draw_bullets.end) - start as u8;
    let decode_bullet = |record: &[u8]| Bullet {
        at: [(Record::x, X_BIAS - 8), (Record::y, Y_BIAS)]
            .map(|(axis, bias)| i32::from(record[axis + Axis::position] as i8) + bias),
        type_index: usize::from(record[Record::page]) - usize::from(images >> 8),
    };
    session.read_bytes(BULLETS)[..size.into()].chunks(Record::SIZE).map(decode_bullet).collect()
}

fn read_stars(session: &Session) -> Vec<[i32; 2]> {
    let layers = LAYERS.iter().zip(session.read_bytes(STARS).chunks(Layer::SIZE));
    let stars = layers.flat_map(|((_, stars), layer)| {
        stars.iter().map(|&(column, line)| {
            // Stars wrap within their third, or within the half of the last that is playfield.
            let (first, span) = (line_offset(line) + column, if line < 128 { 256 } else { 128 });
            let moved = (first + usize::from(layer[Layer::offset])) % span;
            let [x, y] = get_position(first / 256 * 256 + moved);
            [x + layer[Layer::bit].leading_zeros() as i32, y]
        })
    });
    stars.collect()
}

/// The stored bytes of each piece of `sprite_frame`.
fn read_pieces(session: &Session, sprite_frame: u8) -> Vec<u8> {
    let mut index = sprite_frame & !(1 << LARGE_SPRITE_BIT);
    let (is_large, mut bytes) = (index != sprite_frame, Vec::new());
    while index != 0 {
        bytes.extend(&session.read_bytes(get_sprite_frame_address(index))[..SpriteFrame::SIZE]);
        let offset = usize::from(index) * PieceLayout::SIZE + PieceLayout::next_sprite_frame;
        let address = session.read_word(LEVEL.piece_layouts) + offset as u16;
        index = if is_large { read_logic_bank(session, address)[0] } else { 0 };
    }
    bytes
}
