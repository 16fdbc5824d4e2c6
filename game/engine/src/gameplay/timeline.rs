//! The timeline interpreter. In every handler `hl` points at the operands.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::LOGIC_BANK;
use xeo3_format::opcodes::{CLEAR_POLL_FRAMES, TimelineOp};
use xeo3_format::records::{Checkpoint, Sounds, WaveDefinition};

use super::big_boss::{BIG_BOSS, start_boss_animation};
use super::enemy_count::{CLEAR_TIMEOUT, is_screen_clear};
use super::screen_effects::{start_flash, start_text};
use super::ship::{SHIP, finish_level};
use super::waves::start_wave;
use crate::audio::effects::play_rule_sound;
use crate::audio::{MAILBOX, play_effect};
use crate::base::asm::{dispatch, read_operand, read_word};
use crate::base::state::PLAYER;
use crate::base::subsystem;
use crate::render::sprites::cache::enqueue_prefetch;
use crate::render::terrain::{ALIGNED, SCROLL};

/// A block waits until this many pixels of its column have entered, because the frame in which a
/// column starts is the slowest. At either speed, a `gap` that is a multiple of 4 then keeps every
/// member's launch out of those frames too.
const BLOCK_START_SHIFT: u8 = ALIGNED / 2;

/// Advances `hl` by `size` bytes, and runs the next command.
fn skip_operands(size: usize) -> Code {
    code! {
        ld de, size;
        add hl, de;
        jp run_timeline.next;
    }
}

/// The routine that executes `opcode`.
fn get_handler(opcode: TimelineOp) -> Expr {
    match opcode {
        TimelineOp::Until => wait_for_column.into(),
        TimelineOp::Wait => wait_frames.into(),
        TimelineOp::Clear => wait_for_clear.into(),
        TimelineOp::ClearOrUntil => wait_for_clear_or_column.into(),
        TimelineOp::ClearOrWait => wait_for_clear_or_timeout.into(),
        TimelineOp::Wave => launch_wave.into(),
        TimelineOp::Scroll => set_scroll.into(),
        TimelineOp::Checkpoint => set_checkpoint.into(),
        TimelineOp::MovingCheckpoint => set_moving_checkpoint.into(),
        TimelineOp::Music => start_music.into(),
        TimelineOp::Sound => play_timeline_sound.into(),
        TimelineOp::Text => show_timeline_text.into(),
        TimelineOp::Flash => show_timeline_flash.into(),
        TimelineOp::Prefetch => prefetch_sprite_frames.into(),
        TimelineOp::Prepare => prepare_boss.into(),
        TimelineOp::Victory => declare_victory.into(),
        TimelineOp::Finish => finish_level.into(),
    }
}

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::RULES)]

    /// A command that must wait returns, and runs again when `timer` reaches zero.
    pub struct Timeline { script: u16, timer: u8, tune: u8 }
    pub static TIMELINE: Timeline;

    /// How often the current `ClearOrWait` has polled.
    pub static POLL_COUNT: u8;

    /// The record of the last `MovingCheckpoint`, with the column at which it ran.
    static MOVING_CHECKPOINT: Checkpoint;

    static HANDLERS { dw ..TimelineOp::ALL.iter().copied().map(get_handler); }

    /// Runs commands until one has to wait. At `next`, `hl` points at a command.
    #[clobbers(a, bc, de, hl, ix, iy)]
    pub fn run_timeline {
        ld hl, TIMELINE.timer;
        dec (hl);
        ret nz;
        inc (hl);
        ld hl, (TIMELINE.script);
    pub next:
        ld (TIMELINE.script), hl;
        read_operand(Reg8::A);
        dispatch(HANDLERS);
    }

    pub fn wait_for_column {
        read_word(Reg16::DE);
        ex de, hl;
        ld bc, (SCROLL.columns);
        or a;
        sbc hl, bc;
        ex de, hl;
        ld a, (SCROLL.shift);
        jr nc, too_soon;
        cp BLOCK_START_SHIFT;
        ret c;
        jp finish_wait;
    too_soon:
        // The next column cannot begin before this one is aligned.
        cpl;
        add a, ALIGNED + 2;
        ld (TIMELINE.timer), a;
        ret;
    }

    pub fn wait_frames {
        read_operand(Reg8::A);
        ld (TIMELINE.timer), a;
        ld (TIMELINE.script), hl;
        ret;
    }

    /// Reads an enemy count at `hl`, and sets carry if no more enemies than that are left.
    #[takes(hl)] #[gives(carry, hl)] #[clobbers(a, bc, de, ix, iy)]
    fn test_clear {
        read_operand(Reg8::B);
        push hl;
        call is_screen_clear;
        pop hl;
        ret;
    }

    /// Resets the counters of a wait, and runs the command at `hl`.
    fn finish_wait {
        xor a;
        ld (POLL_COUNT), a;
        ld (CLEAR_TIMEOUT), a;
        jp run_timeline.next;
    }

    pub fn wait_for_clear {
        call test_clear;
        jp c, finish_wait;
    pub poll_again:
        ld a, CLEAR_POLL_FRAMES;
        ld (TIMELINE.timer), a;
        ret;
    }

    pub fn wait_for_clear_or_column {
        call test_clear;
        jp nc, wait_for_column;
        inc hl;
        inc hl;
        jp finish_wait;
    }

    pub fn wait_for_clear_or_timeout {
        call test_clear;
        read_operand(Reg8::B);
        jp c, finish_wait;
        ld a, (POLL_COUNT);
        cp b;
        jp z, finish_wait;
        inc a;
        ld (POLL_COUNT), a;
        jp wait_for_clear.poll_again;
    }

    pub fn launch_wave {
        call start_wave;
        skip_operands(WaveDefinition::SIZE);
    }

    pub fn set_scroll {
        read_operand(Reg8::A);
        ld (SCROLL.target_speed), a;
        jp run_timeline.next;
    }

    pub fn set_checkpoint {
        ld (PLAYER.checkpoint), hl;
        play_rule_sound(Sounds::checkpoint);
        skip_operands(Checkpoint::SIZE);
    }

    /// Copies the record, and gives the copy the current column (`bc`) and the `ship_y` for it.
    pub fn set_moving_checkpoint {
        ld de, MOVING_CHECKPOINT;
        ld (PLAYER.checkpoint), de;
        ld bc, Checkpoint::SIZE;
        ldir;
        ld bc, (SCROLL.columns);
        ld (MOVING_CHECKPOINT.column), bc;
    entry:
        ld a, c;
        sub (hl);
        inc hl;
        ld a, b;
        sbc a, (hl);
        inc hl;
        jr c, done;
        read_operand(Reg8::A);
        ld (MOVING_CHECKPOINT.ship_y), a;
        jr entry;
    done:
        play_rule_sound(Sounds::checkpoint);
        ld hl, (MOVING_CHECKPOINT.script);
        jp run_timeline.next;
    }

    pub fn show_timeline_text {
        call start_text;
        jp run_timeline.next;
    }

    pub fn show_timeline_flash {
        call start_flash;
        jp run_timeline.next;
    }

    pub fn start_music {
        read_operand(Reg8::A);
        ld (MAILBOX.tune), a;
        ld (TIMELINE.tune), a;
        jp run_timeline.next;
    }

    pub fn play_timeline_sound {
        read_operand(Reg8::A);
        call play_effect;
        jp run_timeline.next;
    }

    pub fn prefetch_sprite_frames {
        read_word(Reg16::BC);
        push hl;
        call enqueue_prefetch;
        pop hl;
        jp run_timeline.next;
    }

    /// The image replaces the moving terrain and the last big boss, so it waits for both to finish.
    pub fn prepare_boss {
        ld a, (BIG_BOSS.actor + 1);
        ld b, a;
        ld a, (SCROLL.speed);
        or b;
        ret nz;
        read_word(Reg16::DE);
        push hl;
        call start_boss_animation;
        pop hl;
        ret nz;
        jp run_timeline.next;
    }

    pub fn declare_victory {
        ld a, 1;
        ld (SHIP.has_won), a;
        jp run_timeline.next;
    }
}
