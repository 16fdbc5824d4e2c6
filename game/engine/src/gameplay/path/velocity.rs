//! Sets an actor's velocity, and keeps its children and segments moving with it.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::LOGIC_BANK;
use xeo3_format::records::flag;

use super::run_script;
use crate::base::asm::{multiply, read_operand, read_word, store_field};
use crate::base::subsystem;
use crate::gameplay::actor::{
    Actor, Axis, HALF, HAS_EARLY_CHILD, SEGMENT_BIT, SEGMENT_PERIOD, for_each_child,
    jump_if_background_actor, load_actor_pointer,
};

/// For each axis: the pair that holds its velocity, its field, and the flag that mirrors it.
pub const AXES: [(Reg16, usize, u8); 2] =
    [(Reg16::DE, Actor::x, flag::MIRROR_X), (Reg16::BC, Actor::y, flag::MIRROR_Y)];

/// `pair` = the velocity on `axis` of the actor at `index`.
pub fn load_velocity(pair: Reg16, index: Reg16, axis: usize) -> Code {
    code! {
        ld { pair.low() }, ({ index } + axis + Axis::velocity_low);
        ld { pair.high() }, ({ index } + axis + Axis::velocity);
    }
}

/// Sets the velocity on `axis` of actor `ix` to `pair`.
fn store_velocity(axis: usize, pair: Reg16) -> Code {
    code! {
        ld (ix + axis + Axis::velocity_low), { pair.low() };
        ld (ix + axis + Axis::velocity), { pair.high() };
    }
}

/// Adds `hl` on the x axis and `bc` on the y axis to two fields of actor `iy`. Destroys `a`.
fn add_vector(low_field: usize, high_field: usize) -> Code {
    code! {
        for (pair, axis) in [(Reg16::HL, Actor::x), (Reg16::BC, Actor::y)] {
            ld a, (iy + axis + low_field);
            add a, { pair.low() };
            ld (iy + axis + low_field), a;
            ld a, (iy + axis + high_field);
            adc a, { pair.high() };
            ld (iy + axis + high_field), a;
        }
    }
}

/// Negates `pair`. Destroys `a`.
fn negate(pair: Reg16) -> Code {
    code! {
        xor a;
        sub { pair.low() };
        ld { pair.low() }, a;
        sbc a, a;
        sub { pair.high() };
        ld { pair.high() }, a;
    }
}

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::ACTORS)]

    pub fn glide {
        read_operand(Reg8::A);
        ld (ix + Actor::timer), a;
        read_word(Reg16::DE);
        read_word(Reg16::BC);
        jp set_velocity;
    }

    pub fn change_velocity {
        read_word(Reg16::DE);
        read_word(Reg16::BC);
        call set_velocity;
        jp run_script;
    }

    /// Gives actor `ix` the x velocity `de` and the y velocity `bc`, both before mirroring, and saves
    /// `hl` as its position in the script.
    #[takes(bc, de, hl, ix)] #[clobbers(a, bc, de, hl, iy)]
    pub fn set_velocity {
        for (pair, _, mirror) in AXES {
            bit mirror, (ix + Actor::flags);
            jr z, unmirrored;
            negate(pair);
        unmirrored:
        }
        store_field(Reg16::IX, Actor::script, Reg16::HL);
        jump_if_background_actor(done);
        ld a, (ix + Actor::parent);
        or a;
        call nz, add_parent_velocity;
        bit flag::HAS_CHILDREN, (ix + Actor::flags);
        call nz, update_child_velocities;
        for (pair, axis, _) in AXES { store_velocity(axis, pair); }
    done:
        ret;
    }

    /// Adds the velocity of the actor whose ID is `a` to `de` and `bc`. A child's velocity includes its
    /// parent's, so it needs no work between their commands.
    #[takes(a, bc, de)] #[gives(bc, de)] #[clobbers(a, hl, iy)]
    fn add_parent_velocity {
        load_actor_pointer(Reg16::IY);
        for (pair, axis, _) in AXES {
            load_velocity(Reg16::HL, Reg16::IY, axis);
            add hl, { pair };
            ld { pair.high() }, h;
            ld { pair.low() }, l;
        }
        ret;
    }

    /// Adds to each child of actor `ix` the change from its parent's velocity to `de` and `bc`.
    #[takes(bc, de, ix)] #[clobbers(a, hl, iy)]
    fn update_child_velocities {
        push bc;
        push de;
        for ((pair, axis, _), change) in AXES.into_iter().zip([Reg16::HL, Reg16::BC]) {
            ld a, { pair.low() };
            sub (ix + axis + Axis::velocity_low);
            ld { change.low() }, a;
            ld a, { pair.high() };
            sbc a, (ix + axis + Axis::velocity);
            ld { change.high() }, a;
        }
        for_each_child(code! {
            bit SEGMENT_BIT, (iy + Actor::heading);
            jr nz, segment;
            add_vector(Axis::velocity_low, Axis::velocity);
            ld a, (HAS_EARLY_CHILD);
            or a;
            call nz, advance_early_child;
        segment:
        });
        pop de;
        pop bc;
        ret;
    }

    /// If actor `iy` is in a slot before actor `ix`, and so has had its move for this frame, adds `hl`
    /// and `bc` to its x and y positions.
    #[takes(bc, hl, ix, iy)] #[clobbers(a)]
    pub fn advance_early_child {
        push de;
        ld d, ixh;
        ld e, ixl;
        ld a, iyl;
        sub e;
        ld a, iyh;
        sbc a, d;
        pop de;
        ret nc;
        add_vector(Axis::fraction, Axis::position);
        ret;
    }

    /// Aims segment `ix` at the current position of the actor in front, to arrive in one period. The
    /// segments of a tail do this in consecutive frames, each just as its leader arrives, so all of
    /// them pass through the same points and no history of positions is needed.
    pub fn follow_leader {
        ld c, (hl);
        dec hl;
        store_field(Reg16::IX, Actor::script, Reg16::HL);
        ld a, (ix + SEGMENT_PERIOD);
        ld (ix + Actor::timer), a;
        ld a, (ix + Actor::parent);
        load_actor_pointer(Reg16::IY);
        for axis in [Actor::x, Actor::y] {
            ld (ix + axis + Axis::fraction), HALF;
            ld a, (iy + axis + Axis::position);
            ld b, (ix + axis + Axis::position);
            call scale_difference;
            store_velocity(axis, Reg16::HL);
        }
        ret;
    }

    /// `hl` = `(a - b) * c`, where `a` and `b` are signed.
    #[takes(a, bc)] #[gives(hl)] #[clobbers(a, de)]
    fn scale_difference {
        sub b;
        ld e, a;
        // `rla` keeps the overflow flag. After an overflow, the sign bit is inverted.
        rla;
        jp po, sign_known;
        ccf;
    sign_known:
        sbc a, a;
        ld d, a;
        ld a, c;
        jp multiply;
    }
}
