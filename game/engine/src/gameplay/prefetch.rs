//! Caches, in idle time, the sprite frame and shift that each actor is predicted to show next. A
//! wrong prediction costs only the cache miss that a right one would have prevented.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::LOGIC_BANK;
use xeo3_format::opcodes::PathOp;
use xeo3_format::records::{
    ActorType, HIDDEN_SPRITE_FRAME, LARGE_SPRITE_BIT, MapActor, PieceLayout, SpawnParameters,
};
use xeo3_format::screen::{COLUMNS, X_BIAS};
use xeo3_format::terrain::FULL_SPEED;

use super::actor::{ACTORS, Actor, Axis, FIRST_MAP_ACTOR, STATE, get_slot_address};
use super::actor_update::find_piece_layout;
use super::animation::ANIMATION_TIMERS;
use super::map_actors::NEXT_MAP_ACTOR;
use super::path::get_stack_top;
use crate::base::asm::{follow_hl, load_field, read_word};
use crate::base::state::LEVEL;
use crate::base::subsystem;
use crate::base::timing::return_unless_idle;
use crate::render::sprites::cache::{TABLES_PAGE, ensure_cached};
use crate::render::terrain::SCROLL;

/// The x position of a map actor when the first pixel of its column has entered.
const ENTERING_X: i32 = 8 * COLUMNS as i32 - 1 - X_BIAS;

/// `l` = the frame that timer `c` selects in the animation that starts at sprite frame `b`. Sets
/// zero if that is hidden. Destroys `a` and `h`.
fn next_sprite_frame() -> Code {
    code! {
        ld l, c;
        ld h, high(ANIMATION_TIMERS);
        ld a, (hl);
        add a, b;
        ld l, a;
    }
}

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::RULES)]

    /// Predicts that each actor keeps its velocity.
    #[clobbers(a, bc, de, hl, ix, af_alt)]
    pub fn prefetch_actors {
        xor a;
        ld (scrolled), a;
        ld ix, ACTORS;
    next:
        ld de, Actor::SIZE;
        add ix, de;
        ld a, (ix + STATE);
        add a, a;
        jr c, live;
        jr z, next;
        ld a, ixh;
        cp { high(get_slot_address(FIRST_MAP_ACTOR)) };
        ret nc;
        ld ix, { get_slot_address(FIRST_MAP_ACTOR - 1) };
        ld a, (SCROLL.speed);
        ld hl, SCROLL.half_pixels;
        add a, (hl);
        rra;
        ld (scrolled), a;
        jr next;
    live:
        return_unless_idle();
        load_field(Reg16::BC, Reg16::IX, Actor::animation_timer);
        ld a, (ix + Actor::timer);
        dec a;
        call z, peek_next_appearance;
        next_sprite_frame();
        jr z, next;
        ld a, (ix + Actor::x + Axis::velocity_low);
        add a, (ix + Actor::x + Axis::fraction);
        ld a, (ix + Actor::x + Axis::velocity);
        adc a, (ix + Actor::x + Axis::position);
        sub scrolled @ 0;
        push ix;
        call prefetch_pieces;
        pop ix;
        jr next;
    }

    /// Caches each piece of sprite frame `l` at x position `a`, while idle time lasts. In the loop,
    /// `e` is the piece's sprite frame and `d` that position.
    #[takes(a, l)] #[clobbers(a, bc, de, hl, ix, af_alt)]
    fn prefetch_pieces {
        bit LARGE_SPRITE_BIT, l;
        jr nz, large;
    piece_at:
        or TABLES_PAGE;
        ld h, a;
        jp ensure_cached;
    large:
        ld d, a;
        ld e, l;
        res LARGE_SPRITE_BIT, e;
    piece:
        ld c, e;
        find_piece_layout();
        for _ in 0..PieceLayout::next_sprite_frame { inc hl; }
        ld e, (hl);
        inc hl;
        ld a, (hl);
        add a, d;
        ld l, c;
        push de;
        call piece_at;
        pop de;
        return_unless_idle();
        inc e;
        dec e;
        jr nz, piece;
        ret;
    }

    /// If the next path command of actor `ix` changes its appearance, gives the new timer in `c`
    /// and sprite frame in `b`. It follows a return, because an explosion ends with one.
    #[takes(bc, ix)] #[gives(bc)] #[clobbers(a, de, hl)]
    fn peek_next_appearance {
        load_field(Reg16::HL, Reg16::IX, Actor::script);
        ld a, (hl);
        cp PathOp::Return.code();
        jr nz, command;
        ld a, (ix + Actor::depth);
        cp Actor::stack;
        ret z;
        get_stack_top();
        ex de, hl;
        dec l;
        dec l;
        follow_hl();
    command:
        ld a, (hl);
        inc hl;
        cp PathOp::Show.code();
        jr z, appearance;
        cp PathOp::ShowOptional.code();
        jr z, appearance;
        cp PathOp::Become.code();
        ret nz;
        follow_hl();
    appearance:
        read_word(Reg16::BC);
        ret;
    }

    /// Caches the frame of the map actor, if any, that the next column will spawn.
    #[clobbers(a, bc, de, hl, ix, af_alt)]
    pub fn prefetch_map_actor {
        return_unless_idle();
        ld hl, (NEXT_MAP_ACTOR);
        read_word(Reg16::DE);
        push hl;
        ld hl, (SCROLL.columns);
        or a;
        sbc hl, de;
        pop hl;
        ret nz;
        for _ in MapActor::is_background_actor..MapActor::spawn + SpawnParameters::actor_type { inc hl; }
        follow_hl();
        read_word(Reg16::BC);
        next_sprite_frame();
        ret z;
        ld a, ENTERING_X as u8;
        jp prefetch_pieces;
    }

    /// The ship may turn at any time, so this caches all its frames at the shift that it is heading
    /// for, and at the next. More would evict the enemies' frames in a busy scene.
    #[clobbers(a, bc, de, hl, ix, af_alt)]
    pub fn prefetch_ship {
        ld a, (ACTORS.x.position);
        ld b, a;
        add a, a;
        sub last_x @ 0;
        ld h, a;
        ld a, b;
        ld (last_x), a;
        ld c, 2;
    shift:
        ld a, h;
        or TABLES_PAGE;
        ld h, a;
        ld a, (LEVEL.ship_sprite_frame);
        ld l, a;
        ld a, (LEVEL.ship_frame_count);
        ld b, a;
    frame:
        return_unless_idle();
        push bc;
        push hl;
        call ensure_cached;
        pop hl;
        pop bc;
        inc l;
        djnz frame;
        inc h;
        inc h;
        dec c;
        jr nz, shift;
        ret;
    }
}

// The code above depends on these values.
const _: () = assert!(PieceLayout::x == PieceLayout::next_sprite_frame + 1);
const _: () = assert!(HIDDEN_SPRITE_FRAME == 0 && FULL_SPEED == 2);
const _: () = assert!(
    Actor::sprite_frame == Actor::animation_timer + 1
        && ActorType::sprite_frame == ActorType::animation_timer + 1
);
const _: () = assert!((FIRST_MAP_ACTOR * Actor::SIZE).is_multiple_of(256));
