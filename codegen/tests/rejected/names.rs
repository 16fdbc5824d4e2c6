use xeo3_codegen::prelude::*;

z80! {
    struct Player { shield: u8 }
    static PLAYER: Player;

    fn drain {
    private:
        ld a, pub speed @ 1;
        ret;
    }

    fn misspelt {
        jr nz, alvie;
    alive:
        call drian;
        ld a, (PLAYER.sheild);
        ld a, (ix + Player::shields);
        ld (drain.private), a;
    }

    fn mistyped {
        ld a, { "text" };
    }
}

fn main() {}
