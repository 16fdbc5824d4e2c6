//! Each piece of syntax gives the bytes that it should.

use xeo3_codegen::prelude::*;

const STEP: u8 = 200;

#[track_caller]
fn assert_bytes(code: Code, expected: &[u8]) {
    assert_eq!(code.assemble().unwrap(), expected);
}

z80! {
    #![bank(2)]

    struct Point { x: u16, y: u8 }
    struct Player { shield: u8, at: Point, score: [u8; 3] }

    #[at(0x9000)] static PLAYER: Player;
    #[bank(0)] #[no_page_cross] static POOL: [Player; 18];
    #[bank(0)] #[align(256)] #[by_field(256)] static SPREAD: [Player; 18];
    #[bank(0)] #[by_field] static PACKED: [Player; 18];
    #[bank(any)] extern static LEVELS;
    #[mirrored(5, 7)] static BOTH { db 0xAB; }

    #[at(0xA000)]
    static TABLE {
        db 1, -3, "ab", 'c';
        dw drain, PLAYER.at.y + 1;
        ds 2, 0xFF;
    pub middle:
        db ..[7u8, 8];
        dw ..[Expr::from(0x1234), PLAYER + 2];
        align 16;
        db bank(BOTH), size(PLAYER), high(middle), low(TABLE.middle + 3);
    }

    /// Has one of everything that a routine can export.
    #[at(0x8000)] #[takes(a, ix)] #[gives(hl)] #[clobbers(b)] #[max_t(200)]
    fn drain {
        ld b, pub speed @ 1;
        ld (ix + offset @ 2), value @ 3;
        ld hl, (source @ PLAYER.shield);
    pub again:
        ld (offset), a;
        ld (value), a;
        ld (source), hl;
        #[loops(2)] djnz again;
        ret;
    }

    #[at(0x8100)] #[takes(a)] #[never_returns]
    fn start {
        ld (drain.speed), a;
        ld ix, POOL;
        call drain;
        jump start;
    }
}

fn link_program() -> Image {
    let mut linker = Linker::new(start);
    linker.stack(0xC000).keep(TABLE).keep(SPREAD).keep(PACKED).keep(LEVELS);
    linker.define(LEVELS, Code::bytes(b"level")).link().unwrap()
}

#[test]
fn records_give_offsets_and_addresses() {
    assert_eq!([Player::shield, Player::at, Player::score, Player::SIZE], [0, 1, 4, 7]);
    let image = link_program();
    assert_eq!(image.address(PLAYER.at.y), 0x9003);
    assert_eq!(image.address(size(POOL)), 18 * 7);
    assert_eq!(image.address(POOL.score - POOL), 4);
    assert_eq!(image.address(SPREAD.at.y - SPREAD), 3 * 256);
    assert_eq!(image.address(PACKED.score - PACKED), 4 * 18);
    assert_bytes(code! { ld a, (ix + Player::at + Point::y); }, &[0xDD, 0x7E, 3]);
}

#[test]
fn non_ascii_character_from_rust_is_refused() {
    const POUND: char = '£';
    for code in [code! { ld a, POUND; }, code! { db .."£5".chars(); }, code! { db POUND + 1; }] {
        let errors = code.assemble().unwrap_err().to_string();
        assert!(errors.contains("the character '£' is not ASCII"), "{errors}");
    }
}

#[test]
fn data_directives() {
    let image = link_program();
    let expected = [1, 0xFD, 97, 98, 99, 0, 0x80, 4, 0x90, 0xFF, 0xFF, 7, 8, 0x34, 0x12, 2, 0x90];
    assert_eq!(image.bytes(TABLE)[..17], expected);
    assert_eq!(image.bytes(TABLE)[32..], [5, 7, 0xA0, 14]);
    assert_eq!(image.bytes(LEVELS), b"level");
}

#[test]
fn a_named_operand_is_the_address_of_its_bytes() {
    let image = link_program();
    assert_eq!(image.bytes(drain.again)[..9], [0x32, 4, 0x80, 0x32, 5, 0x80, 0x22, 7, 0x80]);
    assert_eq!(image.bytes(start)[..3], [0x32, 1, 0x80]);
    let placed = image.sections().iter().find(|section| section.name == "drain").unwrap();
    assert_eq!(placed.self_modified, [0x8001, 0x8004, 0x8005, 0x8007, 0x8008]);
}

#[test]
fn a_jump_to_the_routine_itself_is_short() {
    assert_eq!(link_program().bytes(start)[10..], [0x18, 0xF4]);
}

#[test]
fn integers_of_any_type_mix_without_overflow() {
    let (rows, name) = (3usize, "four");
    let code = code! {
        ld de, STEP * 2 + 1;
        ld hl, (rows + 1) * -1;
        ld a, name.len() << 4 | rows;
        and !(STEP as u16 - 185);
        ld b, size_of::<u32>() as u8 + u8::MIN;
        ld c, { let half = STEP / 2; half + 1 };
    };
    assert_bytes(code, &[0x11, 0x91, 1, 0x21, 0xFC, 0xFF, 0x3E, 0x43, 0xE6, 0xF0, 6, 4, 0x0E, 101]);
}

#[test]
fn braces_give_registers_and_conditions() {
    fn bump(pair: Reg16, unless: Cond, done: Label) -> Code {
        code! { inc { pair.high() }; jr { !unless }, done; ld a, ({ pair }); }
    }
    let index = Reg16::IY;
    let code = code! {
        bump(Reg16::DE, Cond::C, done);
    done:
        ld ({ index } - 2), { Reg8::B };
        ld a, (ix);
        ret c;
    };
    assert_bytes(code, &[0x14, 0x30, 1, 0x1A, 0xFD, 0x70, 0xFE, 0xDD, 0x7E, 0, 0xD8]);
}

#[test]
fn rust_loops_unroll_with_fresh_labels() {
    let code = code! {
        for line in 0..3 {
            let last = line == 2;
        loop:
            djnz loop;
            if last { ret; } else if let 1 = line { db line; } else { nop; }
        }
    };
    assert_bytes(code, &[0x10, 0xFE, 0, 0x10, 0xFE, 1, 0x10, 0xFE, 0xC9]);
}

#[test]
fn options_and_iterators_splice() {
    let once = code! { exx; };
    let code = code! {
        { Some(&once) };
        { None::<Code> };
        { (1..3).map(|n| code! { db n; }) };
        { [&once, &once].into_iter().collect::<Code>() }
        ex af, af;
    };
    assert_bytes(code, &[0xD9, 1, 2, 0xD9, 0xD9, 8]);
}

#[test]
fn labels_made_in_rust_are_placed_with_braces() {
    let entries = [Label::new(), Label::new()];
    let code = code! {
        dw ..entries;
        for entry in entries { { entry }: nop; }
    };
    assert_eq!(code.assemble_at(0x8000).unwrap(), [4, 0x80, 5, 0x80, 0, 0]);
}

#[test]
fn opcode_is_constant_unless_rust_decides_it() {
    const STORE: u8 = opcode!(ld(hl), 0);
    const RESTART: u8 = opcode!(rst 0x38);
    let register = Reg8::E;
    assert_eq!(
        [STORE, RESTART, opcode!(ld(hl), { register }), opcode!(rst { 8 })],
        [0x36, 0xFF, 0x73, 0xCF]
    );
}
