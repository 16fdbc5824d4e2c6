//! The path interpreter. In every handler `ix` is the actor, and `hl` points at the operands.
//!
//! The build has already converted circles, curves and accelerations to straight moves.

pub mod branch;
pub mod heading;
pub mod spawn;
pub mod velocity;

use xeo3_codegen::prelude::*;
use xeo3_format::banks::LOGIC_BANK;
use xeo3_format::opcodes::{FIRST_PATH_COMMAND, MOVE_UNIT, PathOp};
use xeo3_format::records::{DIRECTIONS, HIDDEN_SPRITE_FRAME, STILL_TIMER};

use super::actor::{Actor, Axis, jump_if_background_actor, set_actor_type};
use super::big_boss::start_boss_animation;
use super::damage::{destroy_actor, remove_actor, set_armour};
use super::screen_effects::{start_flash, start_text};
use crate::audio::play_effect;
use crate::base::asm::{load_field, read_operand, read_word, store_field};
use crate::base::state::{FRAME_COUNTER, LEVEL};
use crate::base::subsystem;
use crate::render::load::{MAX_EFFECT_LOAD, is_load_below};
use velocity::set_velocity;

/// Converts a move's velocity in `a` to 8.8. `store_fraction` finds the low byte in `a`; afterwards
/// `a` is the high byte. Destroys `scratch`.
pub fn split_velocity(scratch: Reg8, store_fraction: Code) -> Code {
    code! {
        for _ in 0..MOVE_UNIT.ilog2() { rrca; }
        ld { scratch }, a;
        and 0xF0;
        { store_fraction };
        xor { scratch };
        // Sign-extends the nibble.
        xor 8;
        sub 8;
    }
}

/// Reads a move's velocity at `hl` into `pair`, as 8.8. Destroys `a`.
fn read_move_velocity(pair: Reg16) -> Code {
    code! {
        read_operand(Reg8::A);
        split_velocity(pair.high(), code! { ld { pair.low() }, a; });
        ld { pair.high() }, a;
    }
}

/// `de` = the address of the first free byte of the stack of actor `ix`. Destroys `a`.
pub fn get_stack_top() -> Code {
    code! {
        ld a, ixl;
        add a, (ix + Actor::depth);
        ld e, a;
        ld d, ixh;
    }
}

/// The routine that executes `opcode`.
fn get_handler(opcode: PathOp) -> Expr {
    match opcode {
        PathOp::Glide => velocity::glide.into(),
        PathOp::Velocity => velocity::change_velocity.into(),
        PathOp::Home => heading::home.into(),
        PathOp::Follow => velocity::follow_leader.into(),
        PathOp::Repeat => branch::start_loop.into(),
        PathOp::Next => branch::continue_loop.into(),
        PathOp::Call => branch::call_path.into(),
        PathOp::Return => branch::return_from_path.into(),
        PathOp::Jump => branch::jump_to_path.into(),
        PathOp::Goto => branch::goto_path.into(),
        PathOp::When => branch::set_when.into(),
        PathOp::IfShip => branch::test_ship_offset.into(),
        PathOp::IfChance => branch::test_chance.into(),
        PathOp::IfHits => branch::test_hits.into(),
        PathOp::IfParts => branch::test_parts.into(),
        PathOp::Fire => heading::fire.into(),
        PathOp::Face => heading::face.into(),
        PathOp::Become => become_actor_type.into(),
        PathOp::Prepare => prepare_next_form.into(),
        PathOp::Show => show_animation.into(),
        PathOp::ShowOptional => show_optional_frame.into(),
        PathOp::Armour => switch_armour.into(),
        PathOp::Child => spawn::spawn_child.into(),
        PathOp::Spawn => spawn::spawn_free.into(),
        PathOp::Segment => spawn::spawn_segment.into(),
        PathOp::Flags => change_flags.into(),
        PathOp::Align => align_to_grid.into(),
        PathOp::Sync => sync_to_scroll.into(),
        PathOp::Sound => play_sound.into(),
        PathOp::Text => show_path_text.into(),
        PathOp::Flash => show_path_flash.into(),
        PathOp::Die => destroy_actor.into(),
        PathOp::Vanish => vanish.into(),
    }
}

// `run_script` drops this bit by doubling the opcode.
const _: () = assert!(FIRST_PATH_COMMAND == 0x80);

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::ACTORS)]

    #[no_page_cross] static HANDLERS { dw ..PathOp::ALL.iter().copied().map(get_handler); }

    /// Runs the script of actor `ix` up to its next command that takes time.
    #[takes(ix)] #[clobbers(a, bc, de, hl, iy, af_alt)]
    pub fn run_script {
        load_field(Reg16::HL, Reg16::IX, Actor::script);
    pub next:
        read_operand(Reg8::A);
        or a;
        jp m, command;
        ld (ix + Actor::timer), a;
        read_move_velocity(Reg16::BC);
        read_move_velocity(Reg16::DE);
        jp set_velocity;
    command:
        ex de, hl;
        add a, a;
        add a, low(HANDLERS);
        ld l, a;
        ld h, high(HANDLERS);
        ld c, (hl);
        inc l;
        ld b, (hl);
        ex de, hl;
        push bc;
        #[targets(HANDLERS)] ret;
    }

    /// Also resets the armour to that of the new type.
    pub fn become_actor_type {
        ld a, (ix + Actor::heading);
        and DIRECTIONS - 1;
        ld (ix + Actor::heading), a;
        read_word(Reg16::DE);
        push hl;
        call set_actor_type;
        pop hl;
        jp run_script.next;
    }

    /// Runs again in each frame, until the whole image is loaded.
    pub fn prepare_next_form {
        dec hl;
        store_field(Reg16::IX, Actor::script, Reg16::HL);
        inc hl;
        read_word(Reg16::DE);
        push hl;
        call start_boss_animation;
        pop hl;
        jp z, run_script.next;
        ld (ix + Actor::timer), 1;
        ret;
    }

    /// At `store`, `c` is the animation timer and `b` the sprite frame.
    pub fn show_animation {
        read_word(Reg16::BC);
    pub store:
        ld (ix + Actor::animation_timer), c;
        ld (ix + Actor::sprite_frame), b;
        jp run_script.next;
    }

    /// Hides the actor instead if time is short, or if it is already hidden.
    pub fn show_optional_frame {
        read_word(Reg16::BC);
        push hl;
        ld de, MAX_EFFECT_LOAD;
        call is_load_below;
        pop hl;
        jr nc, hide;
        ld a, (ix + Actor::sprite_frame);
        or a;
        jp nz, show_animation.store;
    hide:
        ld b, HIDDEN_SPRITE_FRAME;
        jp show_animation.store;
    }

    pub fn switch_armour {
        read_operand(Reg8::B);
        call set_armour;
        jp run_script.next;
    }

    pub fn change_flags {
        read_operand(Reg8::A);
        and (ix + Actor::flags);
        xor (hl);
        inc hl;
        ld (ix + Actor::flags), a;
        jp run_script.next;
    }

    /// At `round`, sets x to `((x + c) & b) - e`, unless that is outside the world.
    pub fn align_to_grid {
        read_word(Reg16::BC);
        ld e, 0;
    pub round:
        jump_if_background_actor(run_script.next);
        ld a, (ix + Actor::x + Axis::position);
        add a, c;
        jp pe, run_script.next;
        and b;
        sub e;
        jp pe, run_script.next;
        ld (ix + Actor::x + Axis::position), a;
        jp run_script.next;
    }

    /// Aligns to a grid of cells that moves left by one pixel per frame.
    pub fn sync_to_scroll {
        ld a, (FRAME_COUNTER);
        and 8 - 1;
        ld e, a;
        add a, 8 / 2;
        ld c, a;
        ld b, -8;
        jp align_to_grid.round;
    }

    pub fn play_sound {
        read_operand(Reg8::A);
        call play_effect;
        jp run_script.next;
    }

    pub fn show_path_text {
        call start_text;
        jp run_script.next;
    }

    pub fn show_path_flash {
        call start_flash;
        jp run_script.next;
    }

    static EMPTY_SCRIPT { db PathOp::Return.code(); }

    /// A background actor is never erased, so it shows a blank frame until it scrolls off.
    pub fn vanish {
        jump_if_background_actor(blank);
        jp remove_actor.voluntarily;
    blank:
        ld (ix + Actor::flags), 0;
        ld (ix + Actor::depth), Actor::stack;
        ld hl, EMPTY_SCRIPT;
        ld a, (LEVEL.blank_sprite_frame);
        ld b, a;
        ld c, STILL_TIMER;
        jp show_animation.store;
    }
}
