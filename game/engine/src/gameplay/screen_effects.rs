//! Text on the panel, and flashes of the border and the playfield.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{LOGIC_BANK, RENDER_BANK, SCREEN_A, SCREEN_B};
use xeo3_format::opcodes::FLASH_COOLDOWN_FRAMES;
use xeo3_format::records::STATUS_LENGTH;
use xeo3_format::screen::{
    BITMAP_SIZE, COLUMNS, PLAYFIELD_ROWS, SCREEN_A_ADDRESS, VISIBLE_COLUMNS,
};

use super::weapons::{IS_BOSS_BAR_SHOWN, show_weapon};
use crate::base::asm::read_operand;
use crate::base::paging::{BACK_BANK, ULA_PORT, page_back_screen, page_in};
use crate::base::state::OUTCOME;
use crate::base::subsystem;
use crate::render::panel::{show_health, show_status};

const CELLS_PER_PASS: usize = 5;
const _: () = assert!(VISIBLE_COLUMNS.is_multiple_of(CELLS_PER_PASS));

/// Advances the effects, if any is active. It must run after the flip and before erasing, and may
/// page the back screen in. Destroys `a`, `bc`, `de` and `hl`.
pub fn run_screen_effects() -> Code {
    code! {
        ld hl, (EFFECT_TIMERS);
        ld a, h;
        or l;
        call nz, page_and_update_effects;
    }
}

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::STARS_AND_PANEL)]

    /// The frames that are left of a page of text, and of a flash with its cooldown.
    pub struct EffectTimers { text: u8, flash: u8 }
    #[bank(RENDER_BANK)] pub static EFFECT_TIMERS: EffectTimers;

    pub struct Message { page_frames: u8, next_page: u16 }
    static MESSAGE: Message;

    /// The masks are XORed with the playfield's attributes: one is due to be, and the other has been.
    pub struct ScreenFlash { border: u8, pending_mask: u8, applied_mask: u8 }
    static SCREEN_FLASH: ScreenFlash;

    /// Starts the text whose operands are at `hl`, and advances `hl` past them.
    #[takes(hl)] #[gives(hl)] #[clobbers(a, de)]
    pub fn start_text {
        read_operand(Reg8::A);
        ld (MESSAGE.page_frames), a;
        read_operand(Reg8::E);
        ld (MESSAGE.next_page), hl;
        ld d, 0;
        add hl, de;
        ld a, 1;
        ld (EFFECT_TIMERS.text), a;
        ret;
    }

    /// Starts the flash whose operands are at `hl`, unless the last one is still cooling down.
    /// Advances `hl` past the operands.
    #[takes(hl)] #[gives(hl)] #[clobbers(a, b, de)]
    pub fn start_flash {
        for register in [Reg8::B, Reg8::E, Reg8::D] { read_operand(register); }
        ld a, (EFFECT_TIMERS.flash);
        or a;
        ret nz;
        ld a, b;
        ld (EFFECT_TIMERS.flash), a;
        ld (SCREEN_FLASH.border), de;
        ret;
    }

    #[bank(SCREEN_A)] #[clobbers(a, bc, de, hl)] #[leaves_paged(SCREEN_A, SCREEN_B)]
    fn page_and_update_effects {
        page_in(LOGIC_BANK);
        call update_flash;
        call update_text;
        page_back_screen();
        ret;
    }

    /// When a page's time is up, shows the next one, or else the weapon's name or the boss's health.
    #[clobbers(a, bc, de, hl)]
    fn update_text {
        ld hl, EFFECT_TIMERS.text;
        ld a, (hl);
        or a;
        ret z;
        dec (hl);
        ret nz;
        ld hl, (MESSAGE.next_page);
        ld a, (hl);
        or a;
        jr z, finished;
        ld a, (MESSAGE.page_frames);
        ld (EFFECT_TIMERS.text), a;
        call show_status;
        ld hl, (MESSAGE.next_page);
        ld de, STATUS_LENGTH;
        add hl, de;
        ld (MESSAGE.next_page), hl;
        ret;
    finished:
        ld a, (IS_BOSS_BAR_SHOWN);
        or a;
        jp z, show_weapon;
        jp show_health;
    }

    /// Sets the border. The playfield is recoloured for the one frame in which the first screen is
    /// next shown, ahead of the beam, and is restored before the renderer reads its attributes again.
    #[bank(SCREEN_A)] #[needs(LOGIC_BANK)] #[clobbers(a, bc, de, hl)]
    fn update_flash {
        ld hl, EFFECT_TIMERS.flash;
        ld a, (hl);
        or a;
        ret z;
        dec (hl);
        // Only the cooldown may outlast play, because the menus expect a black border.
        ld a, (OUTCOME);
        or a;
        jr z, playing;
        ld (hl), FLASH_COOLDOWN_FRAMES - 1;
        xor a;
        ld (SCREEN_FLASH.pending_mask), a;
    playing:
        ld a, FLASH_COOLDOWN_FRAMES - 1;
        cp (hl);
        sbc a, a;
        ld hl, SCREEN_FLASH.border;
        and (hl);
        out (ULA_PORT), a;
        inc hl;
        ld a, (BACK_BANK);
        cp SCREEN_A;
        jr z, restore;
        ld c, (hl);
        ld (hl), 0;
        inc hl;
        ld (hl), c;
        jr recolour;
    restore:
        inc hl;
        ld c, (hl);
        ld (hl), 0;
    recolour:
        inc c;
        dec c;
        ret z;
        ld hl, SCREEN_A_ADDRESS as usize + BITMAP_SIZE + 1;
        ld d, PLAYFIELD_ROWS;
    row:
        ld b, VISIBLE_COLUMNS / CELLS_PER_PASS;
    cells:
        for _ in 0..CELLS_PER_PASS {
            ld a, (hl);
            xor c;
            ld (hl), a;
            inc l;
        }
        djnz cells;
        for _ in VISIBLE_COLUMNS..COLUMNS { inc hl; }
        dec d;
        jr nz, row;
        ret;
    }
}
