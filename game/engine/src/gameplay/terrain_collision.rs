//! Pixel-exact collision of the ship with terrain and the big boss.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{LOGIC_BANK, PAGED_SLOT, RENDER_BANK, SCREEN_A, SCREEN_B};
use xeo3_format::records::Sounds;
use xeo3_format::screen::SPRITE_SIZE;

use super::ship::{SHIP, drain_shield};
use crate::audio::effects::play_rule_sound;
use crate::base::screen::{next_line, sprite_class::SLOW_BIT, to_attribute};
use crate::base::state::DIFFICULTY;
use crate::base::subsystem;
use crate::render::boss::BOSS_VIEW;
use crate::render::sprites::draw::draw_sprites;
use crate::render::sprites::overlapping::LAST_OVERLAPPING;
use crate::render::sprites::stack::Sprite;

/// The terrain hit box is the middle 8×6 pixels of the ship.
pub const TERRAIN_HITBOX_LINES: usize = 6;
pub const TERRAIN_HITBOX_TOP: usize = (SPRITE_SIZE - TERRAIN_HITBOX_LINES) / 2;
pub const TERRAIN_HITBOX_WIDTH: usize = 8;

/// Records whether the ship overlapped anything. The ship is the last entry of the sprite stack.
pub fn record_ship_overlap() -> Code {
    code! {
        ld hl, (draw_sprites.cursor);
        ld a, (LAST_OVERLAPPING);
        add a, Sprite::SIZE;
        sub l;
        ld bc, 0;
        jr nz, store_result;
        inc c;
        // Over terrain, the entry's address has been marked for erasing cell by cell.
        for _ in Sprite::address + 1..2 * Sprite::SIZE { dec l; }
        ld a, (hl);
        and 1 << SLOW_BIT;
        ld hl, BOSS_VIEW.is_visible;
        or (hl);
        ld b, a;
    store_result:
        ld (SHIP.is_overlapping), bc;
    }
}

z80! {
    #![bank(RENDER_BANK)]
    #![group(subsystem::RULES)]

    /// `bits` masks the hit box in the two bytes at `TERRAIN_HITBOX_ADDRESS`; zero disables the
    /// test. `ink` is non-zero after a collision.
    pub struct TerrainHitbox { bits: u16, ink: u8 }
    pub static TERRAIN_HITBOX: TerrainHitbox;

    /// A dying ship does not update this address, so its initial value must be on the screen.
    pub static TERRAIN_HITBOX_ADDRESS { dw PAGED_SLOT; }

    /// Runs before the sprites are drawn, so every set pixel under the hit box is solid. `hl` =
    /// screen address, and `de` = mask.
    #[bank(fixed)] #[clobbers(a, b, de, hl)] #[needs(SCREEN_A, SCREEN_B)]
    pub fn test_terrain_collision {
        ld hl, (TERRAIN_HITBOX_ADDRESS);
        ld de, (TERRAIN_HITBOX.bits);
        ld b, TERRAIN_HITBOX_LINES;
    line:
        for (bits, step) in [(Reg8::D, code! { inc l; }), (Reg8::E, code! { dec l; })] {
            ld a, (hl);
            and { bits };
            call nz, read_attribute;
            jr nz, store_result;
            { step };
        }
        next_line(Reg16::HL);
        #[loops(TERRAIN_HITBOX_LINES)] djnz line;
        xor a;
    store_result:
        ld (TERRAIN_HITBOX.ink), a;
        ret;
    }

    /// Gives the attribute of pixel address `hl`. Sets zero for an empty cell, whose pixels are
    /// undefined.
    #[bank(fixed)] #[takes(hl)] #[gives(a, zero)] #[needs(SCREEN_A, SCREEN_B)]
    fn read_attribute {
        push hl;
        to_attribute(Reg8::H);
        ld a, (hl);
        pop hl;
        or a;
        ret;
    }

    #[bank(LOGIC_BANK)] #[clobbers(a, bc, de, hl, ix)]
    pub fn apply_terrain_damage {
        xor a;
        ld (TERRAIN_HITBOX.ink), a;
        ld a, (DIFFICULTY.scrape_damage);
        call drain_shield;
        ret nc;
        play_rule_sound(Sounds::scrape);
        ret;
    }
}
