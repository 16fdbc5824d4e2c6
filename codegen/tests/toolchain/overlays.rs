//! Sections that are stored elsewhere, and memory that is shared between phases.

use crate::support::{create_machine, format_errors, get_link_errors, link};
use expect_test::expect;
use xeo3_codegen::generate_decompressor;
use xeo3_codegen::prelude::*;

const MENU: Phase = Phase::new("menu");
const PLAY: Phase = Phase::new("play");

z80! {
    static STACK: [u16; 16];
    static TOTAL: u8;

    #[takes(de, hl)] #[clobbers(a, bc, de, hl)]
    fn decompress { generate_decompressor(); }

    #[phase(MENU)] #[packed(5)] static MENUS {}

    #[part_of(MENUS)] #[align(256)] static MENU_TABLE { db ..[5; 600]; }

    #[part_of(MENUS)] #[clobbers(a)]
    fn run_menu {
        ld a, (MENU_TABLE + 599);
        jp add_to_total;
    }

    #[part_of(MENUS)] #[takes(a)] #[clobbers(a)]
    fn add_to_total {
        push hl;
        ld hl, TOTAL;
        add a, (hl);
        ld (hl), a;
        pop hl;
        ret;
    }

    #[phase(PLAY)] static BUFFER: [u8; 400];

    #[phase(PLAY)] #[stored(5)] #[clobbers(b, hl)]
    fn run_game {
        ld hl, TOTAL;
        ld b, 3;
    again:
        inc (hl);
        dec b;
        jp nz, again;
        ld (BUFFER), hl;
        ret;
    }

    #[clobbers(a, bc, de, hl)]
    fn load_menus {
        ld hl, stored(MENUS);
        ld de, MENUS;
        #[enters(MENU)] call decompress;
        ret;
    }

    #[clobbers(bc, de, hl)]
    fn load_game {
        ld hl, stored(run_game);
        ld de, run_game;
        ld bc, size(stored(run_game));
        #[enters(PLAY)] ldir;
        ret;
    }

    #[never_returns]
    fn start {
        ld sp, STACK + size(STACK);
        for _ in 0..2 {
            call load_menus;
            call run_menu;
            call load_game;
            call run_game;
        }
    stop:
        jr stop;
    }
}

#[test]
fn overlays_share_memory_and_run_at_their_addresses() {
    for seed in (0..20).map(Some).chain([None]) {
        let mut linker = Linker::new(start);
        seed.map(|seed| linker.shuffle(seed));
        let image = linker.link().unwrap();
        let mut machine = create_machine(&image);
        machine.run_frame();
        assert_eq!(machine.peek(image.address(TOTAL)), 2 * (5 + 3), "seed {seed:?}");

        let menus = image.address(MENUS)..image.address(MENUS) + 620;
        assert!([BUFFER, run_game].iter().all(|it| menus.contains(&image.address(it))));
        assert!(image.address(size(stored(MENUS))) < 50);
        assert_eq!(image.bytes(stored(run_game)), image.bytes(run_game));
    }
}

#[test]
fn shared_memory_is_counted_once_and_starts_empty() {
    let image = link(start);
    let get_size = |section: &Label| usize::from(image.address(size(section)));
    let sections = [
        STACK,
        TOTAL,
        decompress,
        load_menus,
        load_game,
        start,
        MENU_TABLE,
        run_menu,
        add_to_total,
    ];
    assert_eq!(image.free_bytes()[2], 0x4000 - sections.iter().map(get_size).sum::<usize>());
    assert_eq!(create_machine(&image).peek(image.address(MENU_TABLE)), 0);
}

#[test]
fn sections_of_different_phases_can_have_one_fixed_address() {
    z80! {
        #[at(0xB000)] #[phase(MENU)] fn first { ret; }
        #[at(0xB000)] #[phase(PLAY)] #[stored(1)] fn second { nop; ret; }
    }
    let image = Linker::new(first).keep(second).phase(MENU).link().unwrap();
    assert_eq!(image.banks()[2][0x3000..0x3002], [0xC9, 0]);
    assert_eq!(image.banks()[1][..2], [0, 0xC9]);
}

#[test]
fn buffer_grows_to_the_largest_section_loaded_into_it() {
    z80! {
        #[bank(4)] static TUNE_BUFFER {}
        #[loaded_into(TUNE_BUFFER)] #[packed(1)] static SHORT_TUNE { dw SHORT_TUNE; }
        #[loaded_into(TUNE_BUFFER)] #[stored(1)] static LONG_TUNE { ds 200, 1; }
        #[part_of(LONG_TUNE)] #[no_page_cross] static ORDER { ds 100, 2; }
        #[bank(4)] static NEIGHBOUR: [u8; 60];
    }
    let image = Linker::new(0).keep(SHORT_TUNE).keep(ORDER).keep(NEIGHBOUR).link().unwrap();
    let addresses =
        [TUNE_BUFFER, SHORT_TUNE, LONG_TUNE, ORDER, NEIGHBOUR].map(|it| image.address(it));
    assert_eq!(addresses, [0xC000, 0xC000, 0xC000, 0xC100, 0xC100 + 100]);
    assert_eq!(image.bytes(stored(LONG_TUNE)), [&[1; 200][..], &[0; 56], &[2; 100]].concat());
}

#[test]
fn use_outside_a_phase_is_refused() {
    z80! {
        static POINTERS { dw BUFFER; }

        #[clobbers(a)] fn read_buffer { ld a, (BUFFER); ret; }

        #[phase(MENU)] #[stored(5)] #[clobbers(bc, de, hl)]
        fn overwrite_self {
            call load_game;
            ret;
        }

        #[interrupt] fn handler { push hl; ld hl, BUFFER + 1; pop hl; reti; }

        #[never_returns]
        fn misuse {
            ld sp, STACK + size(STACK);
            call z, run_menu;
            call load_game;
            call read_buffer;
            call nz, load_menus;
            call read_buffer;
            call load_menus;
            ld de, POINTERS;
            call overwrite_self;
        stop:
            jr stop;
        }
    }
    expect![[r#"
        «static POINTERS { dw BUFFER; }»: `BUFFER` is used in phase `menu`, but exists only in `play`
        «#[clobbers(a)] fn read_buffer { ld a, (BUFFER); ret; }»: `BUFFER` is used in phase `menu`, but exists only in `play`
        «call load_game;»: `overwrite_self` is used in phase `play`, but exists only in `menu`
        «#[interrupt] fn handler { push hl; ld hl, BUFFER + 1; pop hl; reti; }»: `BUFFER` is used in phase `menu`, but exists only in `play`
        «#[interrupt] fn handler { push hl; ld hl, BUFFER + 1; pop hl; reti; }»: `BUFFER` is used in phase `start`, but exists only in `play`
        «call z, run_menu;»: `run_menu` is used in phase `start`, but exists only in `menu`
    "#]].assert_eq(&format_errors(Linker::new(misuse).keep(handler).link()));
}

#[test]
fn loop_carries_its_phase_to_the_next_pass() {
    z80! {
        static TABLE { dw run_menu; }
        fn jump_to_hl { jp (hl); }

        #[never_returns]
        fn repeat {
            ld sp, STACK + size(STACK);
            call load_menus;
        again:
            ld hl, (TABLE);
            #[targets(TABLE)] call jump_to_hl;
            call c, load_game;
            jr again;
        }
    }
    expect![[r#"
        «static TABLE { dw run_menu; }»: `run_menu` is used in phase `play`, but exists only in `menu`
    "#]].assert_eq(&get_link_errors(repeat));
}

#[test]
fn assumed_phase_is_trusted_and_leaves_the_callers_phase() {
    z80! {
        #[assumes_phase(PLAY)] #[clobbers(a)] fn read_buffer { ld a, (BUFFER); ret; }

        #[never_returns]
        fn caller {
            ld sp, STACK + size(STACK);
            call load_menus;
            call read_buffer;
            call run_menu;
        stop:
            jr stop;
        }
    }
    assert!(link(caller).contains(BUFFER));
}

#[test]
fn invalid_declarations_are_refused() {
    z80! {
        #[phase(PLAY)] static NOT_STORED { db 1; }
        #[part_of(run_menu)] static NESTED: u8;
        #[part_of(MENUS)] #[at(0x9000)] static FIXED_PART: u8;
        fn declarations { dw NOT_STORED, NESTED, FIXED_PART; }
        fn no_copy { dw stored(TOTAL); }
        #[part_of(MENUS)] static HUGE: [u8; 16_000];
        fn too_large { dw HUGE, MENU_TABLE; }
    }
    let errors = [declarations, no_copy, too_large, run_game].map(get_link_errors).concat();
    expect![[r#"
        «#[phase(PLAY)] static NOT_STORED { db 1; }»: `NOT_STORED` has contents but does not exist in the initial phase `start`; add `#[stored(bank)]` or `#[packed(bank)]`, and load it from `stored(NOT_STORED)`
        «#[part_of(run_menu)] static NESTED: u8;»: `NESTED` cannot be part of `run_menu`, which is itself part of an overlay
        «#[part_of(MENUS)] #[at(0x9000)] static FIXED_PART: u8;»: `FIXED_PART` is part of an overlay, which sets its address, phases and storage
        «fn no_copy { dw stored(TOTAL); }»: `stored` needs a section with `#[stored]` or `#[packed]`, found an address in `TOTAL`
        «#[phase(MENU)] #[packed(5)] static MENUS {}»: overlay `MENUS` does not fit in a bank
        «fn run_game {»: the entry `run_game` is not in memory at the start
    "#]].assert_eq(&errors);
}

#[test]
fn unwinding_return_keeps_its_phase_in_the_callers_caller() {
    z80! {
        #[takes(a)] #[clobbers(hl)]
        fn abort_if_zero { or a; ret nz; pop hl; #[unwinds] ret; }

        #[takes(a)] #[clobbers(bc, de, hl)]
        fn maybe_load_game { call abort_if_zero; jp load_game; }

        #[takes(a)] #[clobbers(bc, de, hl)]
        fn plays_without_loading { call maybe_load_game; jp run_game; }

        #[clobbers(bc, de, hl)]
        fn load_game_and_unwind { call load_game; pop hl; #[unwinds] ret; }

        #[clobbers(a, bc, de, hl)]
        fn leave_menus { call load_menus; call load_game_and_unwind; jp run_menu; }

        #[clobbers(a, bc, de, hl)]
        fn plays_after_loading { call leave_menus; jp run_game; }
    }
    let errors = get_link_errors(plays_without_loading);
    assert!(errors.contains("`run_game` is used in phase `start`"), "{errors}");
    link(plays_after_loading);
}
