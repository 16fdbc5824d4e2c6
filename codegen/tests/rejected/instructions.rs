use xeo3_codegen::prelude::*;

z80! {
    fn illegal {
        ld hl, ix;
        ld h, ixl;
        add ix, hl;
        sub a, b;
        jp (ix + 1);
        jr po, illegal;
        push a;
        nop 1;
        ld a, (hl + 1);
        ld a, hl + 1;
        djzn illegal;
        LD a, b;
        ex { Reg16::DE }, bc;
    }

    fn malformed {
        ld a, 1
        ret;
        ld a, 1 +;
        ld a, "text";
        ld a, @ 0;
        db "é";
        ds;
        assert 1 == 1;
        for i in 0..2 { ld a, i; }
    twice:
    twice:
    hl:
    }
}

fn main() {
    let _ = code! { pub outside: ret; };
}
