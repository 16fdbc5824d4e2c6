//! The sprite stack, and the code that puts a sprite on it.
//!
//! It is a real stack: while actors move, SP points into it, so that adding a sprite is two
//! pushes. There are three, because the next frame's is built while each screen still has one that
//! says what to erase from it. The ship has the entry at the base, and so is drawn last.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{LOGIC_BANK, RENDER_BANK};
use xeo3_format::limits::{MAX_EXTRA_PIECES, MAX_SPRITES};
use xeo3_format::records::{BACKGROUND_ACTOR_ATTRIBUTE, HIDDEN_SPRITE_FRAME};

use super::cache::{
    FIRST_ENTRY, TABLES_PAGE, get_oldest_entry_address, load, move_to_front, touch,
};
use super::trim::{TRIMS, decode_entry, locate_trimmed_sprite};
use crate::base::phases::LIFE_SETUP_OVERLAY;
use crate::base::screen::locate_sprite;
use crate::base::screen::sprite_class::{END, OFF_SCREEN};
use crate::base::state::LEVEL;
use crate::base::subsystem;
use crate::base::timing::{return_unless_idle, test_flip_done};

/// Bytes for the calls that the path interpreter makes on top of a full stack.
const HEADROOM: usize = 30;
const SHIP_OFFSET: usize = HEADROOM + (MAX_SPRITES - 1 + MAX_EXTRA_PIECES) * Sprite::SIZE;

fn generate_empty_stack() -> Code {
    code! {
        ds SHIP_OFFSET + Sprite::SIZE;
        db 0, END, 0, 0;
    }
}

z80! {
    #![bank(RENDER_BANK)]

    /// `address` is that of the middle byte of the top line. It is popped first, into `de`, which
    /// protects it from interrupts until it has been used for erasing.
    pub struct Sprite { address: u16, entry: u8, attribute: u8 }

    #[no_page_cross] static SPRITE_STACK_A { generate_empty_stack(); }
    #[no_page_cross] static SPRITE_STACK_B { generate_empty_stack(); }
    #[no_page_cross] static SPRITE_STACK_C { generate_empty_stack(); }

    /// `ship` and `top` are the two ends of the stack that is being built. `shown` and `back` are
    /// the tops of the screens' stacks. `ship_entry` is the cache entry that the ship last used.
    pub struct SpriteStacks { ship: u16, top: u16, shown: u16, back: u16, ship_entry: u8 }

    pub static SPRITE_STACKS: SpriteStacks;

    /// The cache misses since the flip, which bound how far the logic has run into the frame.
    pub static LATE_MISS_COUNT: u8;
}

/// Gives the stack that has been drawn to the screen that is about to be shown, and starts to
/// build on the one that has been erased. An interrupt may have overwritten the cache entry in its
/// ship's record, so that is set again. Destroys `a` and `hl`.
pub fn rotate_sprite_stacks() -> Code {
    code! {
        ld hl, (SPRITE_STACKS.back);
        ld (SPRITE_STACKS.ship), hl;
        for _ in 0..Sprite::entry { inc l; }
        ld a, (SPRITE_STACKS.ship_entry);
        ld (hl), a;
        ld hl, (SPRITE_STACKS.shown);
        ld (SPRITE_STACKS.back), hl;
        ld hl, (SPRITE_STACKS.top);
        ld (SPRITE_STACKS.shown), hl;
    }
}

/// `a` = the cache entry of the sprite at `de`, which advances to the next. `at_end` must exit if
/// zero is set.
fn read_next_entry(at_end: Code) -> Code {
    code! {
        inc e;
        ld a, (de);
        cp END;
        { at_end };
        inc e;
        ld a, (de);
        for _ in Sprite::entry..Sprite::SIZE { inc e; }
    }
}

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::SPRITE_DRAWING)]

    #[part_of(LIFE_SETUP_OVERLAY)] #[clobbers(a, hl)]
    pub fn reset_sprite_stacks {
        ld a, FIRST_ENTRY;
        ld (SPRITE_STACKS.ship_entry), a;
        ld (SPRITE_STACK_A + SHIP_OFFSET + Sprite::entry), a;
        for (variable, address) in [
            (SPRITE_STACKS.ship, SPRITE_STACK_A + SHIP_OFFSET),
            (SPRITE_STACKS.shown, SPRITE_STACK_B + SHIP_OFFSET + Sprite::SIZE),
            (SPRITE_STACKS.back, SPRITE_STACK_C + SHIP_OFFSET + Sprite::SIZE),
        ] {
            ld hl, { address };
            ld (variable), hl;
        }
        ret;
    }

    /// Moves the stacked sprites to the front of the cache's list, while idle time lasts. A cache
    /// hit leaves that to this routine, so a frame with no idle time pays nothing for recency.
    #[clobbers(a, bc, de, hl)]
    pub fn touch_stacked {
        ld de, (SPRITE_STACKS.top);
    sprite:
        return_unless_idle();
        read_next_entry(code! { ret z; });
        move_to_front();
        jp sprite;
    }

    /// As `load` and then `touch`, but never evicts an entry that is on the stack being built.
    #[takes(hl)] #[gives(a)] #[clobbers(bc, hl, ix, af_alt)]
    pub fn load_unstacked {
        push de;
        push hl;
        test_flip_done();
        jr nz, oldest;
        ld hl, LATE_MISS_COUNT;
        inc (hl);
    oldest:
        ld de, (SPRITE_STACKS.top);
        ld a, ({ get_oldest_entry_address() });
        ld c, a;
    sprite:
        read_next_entry(code! { jr z, unused; });
        cp c;
        jp nz, sprite;
        call touch;
        jr oldest;
    unused:
        pop hl;
        pop de;
        call load;
        jp touch;
    }

    /// Fills the ship's entry with sprite frame `l` in attribute `b`, at x = `d` and y = `e`.
    #[takes(b, de, l)] #[clobbers(a, bc, de, hl, ix, af_alt)]
    pub fn stack_ship {
        ld a, l;
        cp HIDDEN_SPRITE_FRAME;
        jr nz, visible;
        ld hl, (SPRITE_STACKS.ship);
        inc l;
        ld (hl), OFF_SCREEN;
        ret;
    visible:
        ld a, d;
        or TABLES_PAGE;
        ld h, a;
        ld a, (hl);
        decode_entry(missed);
    cached:
        ld (SPRITE_STACKS.ship_entry), a;
        ld c, a;
        ld h, high(TRIMS);
        ld a, (hl);
        ld ixl, b;
        call locate_trimmed_sprite;
        ld b, ixl;
        ex de, hl;
        ld hl, (SPRITE_STACKS.ship);
        for (offset, byte) in [Reg8::E, Reg8::D, Reg8::C, Reg8::B].into_iter().enumerate() {
            if offset > 0 { inc l; }
            ld (hl), { byte };
        }
        ret;
    missed:
        push bc;
        push hl;
        call load_unstacked;
        pop hl;
        pop bc;
        jr cached;
    }
}

/// Pushes sprite frame `c` at y position `e`, and at the x position that is in `a` and at `hl`.
/// The byte after that is the attribute, which `hl` is left on.
///
/// This is the hottest code of the logic, so it is inline. A trimmed frame and a cache miss are
/// handled by the separate [`Self::miss`].
#[derive(Default)]
pub struct DrawSprite {
    look_up: Label,
    missed_or_trimmed: Label,
    done: Label,
}

impl DrawSprite {
    pub fn code(&self) -> Code {
        code! {
            ld d, a;
            inc l;
            or TABLES_PAGE;
            ld b, a;
            { self.look_up }:
            ld a, (bc);
            or a;
            jp p, { self.missed_or_trimmed };
            ld c, a;
            ld b, (hl);
            push bc;
            ld a, d;
            ex de, hl;
            locate_sprite();
            push hl;
            ex de, hl;
        { self.done }:
        }
    }

    /// The rare cases of [`Self::code`]. `bc` points at the frame's value in the cache's table,
    /// which is in `a`.
    pub fn miss(&self, may_be_hidden: bool) -> Code {
        code! {
        { self.missed_or_trimmed }:
            jr z, missed;
            cpl;
            ld ixl, c;
            ld c, a;
            ld b, (hl);
            push bc;
            push hl;
            ld c, ixl;
            ld b, high(TRIMS);
            ld a, (bc);
            call locate_trimmed_sprite;
            ex (sp), hl;
            jp { self.done };
        missed:
            if may_be_hidden {
                ld a, c;
                cp HIDDEN_SPRITE_FRAME;
                jr nz, absent;
                // Nothing erases a background actor, so a hidden one is drawn as a blank frame.
                ld a, (hl);
                cp BACKGROUND_ACTOR_ATTRIBUTE;
                jp nz, { self.done };
                ld a, (LEVEL.blank_sprite_frame);
                ld c, a;
                jp { self.look_up };
            absent:
            }
            ld (SPRITE_STACKS.top), sp;
            push hl;
            push bc;
            ld h, b;
            ld l, c;
            call load_unstacked;
            pop bc;
            pop hl;
            jp { self.look_up };
        }
    }
}
