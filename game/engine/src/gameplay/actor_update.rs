//! Moves every actor and pushes it on the sprite stack. Between the commands of its path, an actor
//! only adds its velocity.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::LOGIC_BANK;
use xeo3_format::limits::MAX_EXTRA_PIECES;
use xeo3_format::records::{LARGE_SPRITE_BIT, PieceLayout, flag};

use super::actor::{
    Actor, Axis, END, FIRST_FREE_ACTOR, FIRST_MAP_ACTOR, POOL_SENTINEL, STATE,
    UPDATED_ACTOR_COUNTS, get_slot_address,
};
use super::animation::ANIMATION_TIMERS;
use super::big_boss::BIG_BOSS;
use super::damage::remove_actor;
use super::path::{run_script, split_velocity};
use crate::base::state::{LEVEL, POOL_OVERFLOW_COUNT};
use crate::base::subsystem;
use crate::render::sprites::stack::{DrawSprite, SPRITE_STACKS};

/// Moves the [`Axis`] after `hl`, and leaves `hl` on its position, which is also in `a`.
fn move_axis(left_the_world: Label) -> Code {
    code! {
        inc l;
        ld a, (hl);
        inc l;
        add a, (hl);
        ld (hl), a;
        inc l;
        ld a, (hl);
        inc l;
        adc a, (hl);
        ld (hl), a;
        jp pe, left_the_world;
    }
}

/// `hl` = the `PieceLayout` of sprite frame `c`. Zeroes `b`.
pub fn find_piece_layout() -> Code {
    code! {
        ld b, 0;
        ld hl, (LEVEL.piece_layouts);
        for _ in 0..PieceLayout::SIZE { add hl, bc; }
    }
}

/// Points `ix` and `hl` at the start of the actor that `hl` is inside.
fn point_at_current_actor() -> Code {
    code! {
        ld a, l;
        and !(Actor::SIZE - 1);
        ld l, a;
        push hl;
        pop ix;
    }
}

/// `a` = the number of slots from slot `first` up to `hl`. Destroys `hl`.
fn count_slots_since(first: usize) -> Code {
    code! {
        for _ in 0..(256 / Actor::SIZE).ilog2() { add hl, hl; }
        ld a, h;
        sub { low(get_slot_address(first) / Actor::SIZE) };
    }
}

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::ACTORS)]

    /// The sprite stack entries that are left for extra pieces. It is negative after an overflow.
    static EXTRA_PIECE_BUDGET: u8;

    /// Free actors go on the sprite stack first and map actors last, so those are drawn under
    /// everything. `hl` iterates over the slots, and SP is the top of the sprite stack.
    #[clobbers(all)] #[borrows_sp]
    pub fn move_actors {
        let draw_sprite = DrawSprite::default();
        let draw_piece = DrawSprite::default();
        ld a, MAX_EXTRA_PIECES;
        ld (EXTRA_PIECE_BUDGET), a;
        ld (saved_sp), sp;
        ld sp, (SPRITE_STACKS.ship);
        ld hl, { get_slot_address(FIRST_FREE_ACTOR) };
        jp actor;
        { draw_sprite.miss(true) };
    move:
        move_axis(left_by_top_or_bottom);
        ld e, a;
        inc l;
        ld c, (hl);
        ld b, high(ANIMATION_TIMERS);
        ld a, (bc);
        inc l;
        add a, (hl);
        ld c, a;
        jp m, large_sprite;
        move_axis(left_by_side);
    { draw_sprite.code() };
    drawn:
        ld bc, Actor::SIZE - Actor::attribute;
    next:
        add hl, bc;
    actor:
        dec (hl);
        jp nz, move;
        // Fast path: a plain move by an actor that is not a background actor and has no parent or
        // child.
        ld d, h;
        ld e, l;
        ld a, l;
        add a, Actor::attribute;
        ld l, a;
        ld a, (hl);
        or a;
        jr z, interpret;
        inc l;
        ld c, (hl);
        inc l;
        ld b, (hl);
        inc l;
        ld a, (hl);
        ld ixl, a;
        inc l;
        and 1 << flag::HAS_CHILDREN;
        or (hl);
        jr nz, interpret;
        or b;
        jp p, interpret;
        ld a, (bc);
        or a;
        jp m, interpret;
        ld (de), a;
        ex de, hl;
        ld e, ixl;
        for (axis, before, mirror) in [
            (Actor::y, Actor::timer, flag::MIRROR_Y),
            (Actor::x, Actor::y + Axis::velocity, flag::MIRROR_X),
        ] {
            for _ in before..axis { inc l; }
            inc bc;
            ld a, (bc);
            bit mirror, e;
            jr z, unmirrored;
            neg;
        unmirrored:
            split_velocity(Reg8::D, code! { ld (hl), a; inc l; inc l; });
            ld (hl), a;
        }
        for _ in Actor::x + Axis::velocity..Actor::script { inc l; }
        inc bc;
        ld (hl), c;
        inc l;
        ld (hl), b;
        ld a, l;
        sub Actor::script + 1;
        ld l, a;
        jp move;

    interpret:
        ex de, hl;
        inc (hl);
        push hl;
        pop ix;
        ld a, (ix + STATE);
        or a;
        jp p, unused;
        call run_script;
        push ix;
        pop hl;
        bit 7, (ix + STATE);
        jp nz, move;
    skip:
        ld bc, Actor::SIZE;
        jp next;

    unused:
        jr nz, end_of_pool;
        ld a, (ix + Actor::SIZE + STATE);
        dec a;
        cp POOL_SENTINEL;
        jr nc, skip;
        ld (ix + STATE), END;
    end_of_pool:
        count_slots_since(FIRST_FREE_ACTOR);
        cp FIRST_MAP_ACTOR - FIRST_FREE_ACTOR;
        jump nc, done;
        ld (UPDATED_ACTOR_COUNTS.free_actors), a;
        ld hl, { get_slot_address(FIRST_MAP_ACTOR) };
        jp actor;

    left_by_side:
        point_at_current_actor();
        bit flag::BIG, (ix + Actor::flags);
        jr z, gone;
        // A big boss is still in view, so it counts the wrap.
        ld a, (ix + Actor::x + Axis::velocity);
        add a, a;
        sbc a, a;
        or 1;
        ld b, a;
        ld a, (BIG_BOSS.beyond);
        add a, b;
        ld (BIG_BOSS.beyond), a;
        inc a;
        cp 3;
        jr c, skip;
    left_by_top_or_bottom:
        point_at_current_actor();
    gone:
        push hl;
        call remove_actor;
        pop hl;
        jr skip;

        // `c` = the sprite frame of each piece in turn. A piece whose x overflows is off screen.
    large_sprite:
        move_axis(left_by_side);
        ld d, a;
        ld (centre), de;
        ld (x_address), hl;
        res LARGE_SPRITE_BIT, c;
    piece:
        find_piece_layout();
        ld de, centre @ 0;
        ld a, (hl);
        add a, e;
        ld e, a;
        inc hl;
        ld a, (hl);
        ld (next_sprite_frame), a;
        inc hl;
        ld a, (hl);
        add a, d;
        ld hl, x_address @ 0;
        jp po, piece_in_range;
        inc l;
        jr next_piece;
        { draw_piece.miss(false) };
    piece_in_range:
        { draw_piece.code() };
    next_piece:
        ld a, next_sprite_frame @ 0;
        or a;
        jp z, drawn;
        ld c, a;
        ex de, hl;
        ld hl, EXTRA_PIECE_BUDGET;
        dec (hl);
        jp p, piece;
        ld hl, POOL_OVERFLOW_COUNT;
        inc (hl);
        ex de, hl;
        jp drawn;

    done:
        sub FIRST_MAP_ACTOR - FIRST_FREE_ACTOR;
        ld (UPDATED_ACTOR_COUNTS.map_actors), a;
        ld (SPRITE_STACKS.top), sp;
        ld sp, saved_sp @ 0;
        ret;
    }
}
