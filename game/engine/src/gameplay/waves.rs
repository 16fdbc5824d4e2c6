//! Launches the members of waves one by one, and awards the bonus for destroying all of them.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::LOGIC_BANK;
use xeo3_format::limits::MAX_WAVES;
use xeo3_format::records::{SpawnParameters, WaveDefinition};

use super::actor::{Actor, Axis, launch_free_actor, start_script};
use super::score::award_formation;
use crate::base::asm::{load_field, store_field};
use crate::base::state::POOL_OVERFLOW_COUNT;
use crate::base::state::{FRAME_COUNTER, LEVEL};
use crate::base::subsystem;
use crate::render::load::is_load_below;

/// While the load is at the level's limit, the waves' timers advance in one frame of this many.
const OVERLOAD_SLOWDOWN: u8 = 8;

const RETRY_FRAMES: u8 = 16;

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::RULES)]

    /// A running wave. `definition` is the address of its `WaveDefinition`, and `x` and `y` are the next
    /// member's position. The record is unused while `pending_count` and `alive` are both zero.
    pub struct Wave { pending_count: u8, alive: u8, timer: u8, is_bonus_forfeited: bool, definition: u16, x: i8, y: i8 }
    #[align(Wave::SIZE)] #[no_page_cross] pub static WAVES: [Wave; MAX_WAVES];

    /// The number of waves that have members left to launch.
    pub static LAUNCHING: u8;

    /// Starts the `WaveDefinition` at `hl`, unless every `Wave` is in use.
    #[takes(hl)] #[clobbers(a, b, de, ix, iy)]
    pub fn start_wave {
        ld iy, WAVES;
        ld de, Wave::SIZE;
        ld b, MAX_WAVES;
    search:
        ld a, (iy + Wave::pending_count);
        or (iy + Wave::alive);
        jr z, found;
        add iy, de;
        djnz search;
        ld ix, POOL_OVERFLOW_COUNT;
        inc (ix + 0);
        ret;
    found:
        ld (iy + Wave::is_bonus_forfeited), a;
        ld (iy + Wave::timer), 1;
        store_field(Reg16::IY, Wave::definition, Reg16::HL);
        push hl;
        pop ix;
        for (from, to) in [
            (WaveDefinition::count, Wave::pending_count),
            (WaveDefinition::spawn + SpawnParameters::x, Wave::x),
            (WaveDefinition::spawn + SpawnParameters::y, Wave::y),
        ] {
            ld a, (ix + from);
            ld (iy + to), a;
        }
        ld ix, LAUNCHING;
        inc (ix + 0);
        ret;
    }

    /// Launches each member that is due. `a` is `LAUNCHING`, which is not zero. `b` counts the
    /// launching waves that are left, and `iy` is one.
    #[takes(a)] #[clobbers(a, bc, de, hl, ix, iy)]
    pub fn run_waves {
        ld b, a;
        ld a, (FRAME_COUNTER);
        and OVERLOAD_SLOWDOWN - 1;
        jr z, advance;
        ld de, (LEVEL.max_load);
        call is_load_below;
        ret nc;
    advance:
        ld iy, WAVES - Wave::SIZE;
    next:
        ld de, Wave::SIZE;
        add iy, de;
        ld a, (iy + Wave::pending_count);
        or a;
        jr z, next;
        dec (iy + Wave::timer);
        push bc;
        call z, launch_member;
        pop bc;
        djnz next;
        ret;
    }

    /// Launches the next member of wave `iy`, or drops it if the pool is full. The last member may
    /// be a boss, so it is retried instead.
    #[takes(iy)] #[clobbers(a, bc, de, hl, ix)]
    fn launch_member {
        load_field(Reg16::HL, Reg16::IY, Wave::definition);
        call launch_free_actor;
        jr c, pool_full;
        inc (iy + Wave::alive);
        ld a, iyl;
        add a, Wave::alive;
        ld (ix + Actor::wave), a;
        for (from, axis) in [(Wave::x, Actor::x), (Wave::y, Actor::y)] {
            ld a, (iy + from);
            ld (ix + axis + Axis::position), a;
        }
        jr launched;
    pool_full:
        ld (iy + Wave::timer), RETRY_FRAMES;
        ld a, (iy + Wave::pending_count);
        dec a;
        ret z;
        ld (iy + Wave::is_bonus_forfeited), a;
    launched:
        dec (iy + Wave::pending_count);
        jr nz, has_pending;
        ld hl, LAUNCHING;
        dec (hl);
    has_pending:
        load_field(Reg16::HL, Reg16::IY, Wave::definition);
        ld de, WaveDefinition::gap;
        add hl, de;
        ld a, (hl);
        ld (iy + Wave::timer), a;
        for field in [Wave::x, Wave::y] {
            inc hl;
            ld a, (hl);
            add a, (iy + field);
            ld (iy + field), a;
        }
        ret;
    }

    /// Removes actor `ix` from its wave, which is returned in `iy`. Sets carry if it had none.
    #[takes(ix)] #[gives(iy, carry)] #[clobbers(a)]
    fn leave_wave {
        ld a, (ix + Actor::wave);
        sub Wave::alive;
        ld iyl, a;
        ld iyh, high(WAVES);
        ret c;
        ld (ix + Actor::wave), 0;
        dec (iy + Wave::alive);
        ret;
    }

    /// Records that actor `ix` was removed alive, which forfeits its wave's bonus.
    #[takes(ix)] #[clobbers(a, iy)]
    pub fn record_wave_escape {
        call leave_wave;
        ret c;
        ld (iy + Wave::is_bonus_forfeited), 1;
        ret;
    }

    /// Records the kill of actor `ix`. If it is its wave's last member and none escaped, runs the
    /// wave's bonus path and, if `count > 1`, awards the formation bonus.
    #[takes(ix)] #[clobbers(a, b, de, hl, iy)]
    pub fn record_wave_kill {
        call leave_wave;
        ret c;
        ld a, (iy + Wave::alive);
        or (iy + Wave::pending_count);
        or (iy + Wave::is_bonus_forfeited);
        ret nz;
        load_field(Reg16::HL, Reg16::IY, Wave::definition);
        push hl;
        pop iy;
        load_field(Reg16::DE, Reg16::IY, WaveDefinition::bonus);
        or d;
        call nz, start_script;
        ld a, (iy + WaveDefinition::count);
        dec a;
        ret z;
        jp award_formation;
    }
}
