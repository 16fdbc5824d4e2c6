use xeo3_codegen::prelude::*;

const LIVES: u8 = 200;

z80! {
    fn literals {
        ld a, 256;
        ld a, -129;
        ld hl, 0x10000;
        ld a, (ix + 128);
        ld a, (iy - 129);
        bit 8, a;
        rst 1;
        im 3;
        out (0x7FFD), a;
        db 255, 16 * 16;
    }
}

z80! {
    fn constant {
        ld a, LIVES;
        ld a, LIVES * 2;
    }
}

z80! {
    struct Wide { padding: [u8; 128], last: u8 }

    fn field {
        ld a, (ix + Wide::last);
    }
}

fn main() {}
