//! Instruction sequences and small routines for arithmetic, records and jump tables.

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{LOGIC_BANK, SCREEN_A};

use super::subsystem;

/// Zeroes `length` bytes. Clobbers `bc`, `de` and `hl`.
pub fn clear(start: impl Into<Expr>, length: impl Into<Expr>) -> Code {
    let (start, length) = (start.into(), length.into());
    code! {
        ld hl, { start.clone() };
        ld de, { start + 1 };
        ld bc, { length - 1 };
        ld (hl), 0;
        ldir;
    }
}

/// Adds `a` to `hl`. Clobbers `a`.
pub fn add_a_to_hl() -> Code {
    code! {
        add a, l;
        ld l, a;
        adc a, h;
        sub l;
        ld h, a;
    }
}

/// Loads `hl` with the word that it points to. Clobbers `a`.
pub fn follow_hl() -> Code {
    code! {
        ld a, (hl);
        inc hl;
        ld h, (hl);
        ld l, a;
    }
}

/// Reads the word at `hl` into `pair`, and advances `hl` past it.
pub fn read_word(pair: Reg16) -> Code {
    code! {
        ld { pair.low() }, (hl);
        inc hl;
        ld { pair.high() }, (hl);
        inc hl;
    }
}

/// Loads `pair` from a word of the record at `index`.
pub fn load_field(pair: Reg16, index: Reg16, field: usize) -> Code {
    code! {
        ld { pair.low() }, ({ index } + field);
        ld { pair.high() }, ({ index } + field + 1);
    }
}

/// Stores `pair` in a word of the record at `index`.
pub fn store_field(index: Reg16, field: usize, pair: Reg16) -> Code {
    code! {
        ld ({ index } + field), { pair.low() };
        ld ({ index } + field + 1), { pair.high() };
    }
}

/// Reads the byte at `hl` into `register`, and advances `hl` past it.
pub fn read_operand(register: Reg8) -> Code {
    code! {
        ld { register }, (hl);
        inc hl;
    }
}

/// Jumps to entry `a` of the address table `table`. Preserves `hl`.
pub fn dispatch(table: Label) -> Code {
    code! {
        push hl;
        ld hl, table;
        call look_up_word;
        ex (sp), hl;
        #[targets(table)] ret;
    }
}

z80! {
    #![bank(LOGIC_BANK)]
    #![group(subsystem::RULES)]

    /// `hl` = `a` times `de`.
    #[takes(a, de)] #[gives(hl)] #[clobbers(a, de)]
    pub fn multiply {
        ld hl, 0;
    bit:
        srl a;
        jr nc, added;
        add hl, de;
    added:
        ret z;
        ex de, hl;
        add hl, hl;
        ex de, hl;
        #[loops(8)] jr bit;
    }

    /// `hl` = word `a` of the table at `hl`.
    #[takes(a, hl)] #[gives(hl)] #[clobbers(a)]
    pub fn look_up_word {
        add a, a;
        add_a_to_hl();
        follow_hl();
        ret;
    }
}

z80! {
    #![group(subsystem::RULES)]

    #[bank(SCREEN_A)]
    pub fn jump_to_hl {
        jp (hl);
    }
}
