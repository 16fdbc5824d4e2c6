//! Snapshots and the files for debugging.

use crate::support::{link, quote_sources, run};
use expect_test::expect;
use std::fs;
use xeo3_codegen::BANK_SIZE;
use xeo3_codegen::prelude::*;
use xeo3_machine::{Machine, Model};

/// An image whose banks hold different random bytes. Odd banks have runs of every kind, and
/// bank 7 grows when it is compressed.
fn create_random_image(paged: u8) -> Image {
    let mut linker = Linker::new(0x8123);
    for bank in 0..8u8 {
        let mut random = fastrand::Rng::with_seed(bank.into());
        let mut noise = Vec::new();
        while noise.len() < BANK_SIZE {
            let (byte, count) = match bank {
                1 | 3 => ([0, 0xED][random.usize(..2)], random.usize(1..7)),
                5 => ([0, 0xED][random.usize(..2)], [1, 255, 256, 600][random.usize(..4)]),
                7 => (if noise.len() % 3 == 2 { 0 } else { 0xED }, 1),
                _ => (random.u8(..), 1),
            };
            noise.extend(std::iter::repeat_n(byte, count));
        }
        noise.truncate(BANK_SIZE);
        linker.keep(Section::data("noise", Code::bytes(&noise)).bank(bank));
    }
    linker.stack(0xBEEF).paged(paged).link().unwrap()
}

#[test]
fn the_machine_loads_a_sna_with_each_bank_paged() {
    for paged in 0..8 {
        let image = create_random_image(paged);
        assert_eq!(image.sna().len(), if paged == 2 || paged == 5 { 147_487 } else { 131_103 });
        let machine = Machine::from_sna(Model::Spectrum128, &image.sna()).unwrap();
        assert_eq!(
            (machine.pc(), machine.registers().sp, machine.paging()),
            (0x8123, 0xBEEF, 0x10 | paged)
        );
        assert!((0..8).all(|bank| machine.bank(bank)[..] == image.banks()[usize::from(bank)]));
    }
}

#[test]
fn every_z80_page_is_compressed_and_decodes_to_its_bank() {
    let image = create_random_image(0);
    let file = image.z80();
    let mut remaining = &file[86..];
    for (expected_page, expected) in (3..).zip(image.banks()) {
        let (&[low, high, page], rest) = remaining.split_first_chunk().unwrap();
        let (mut data, mut actual);
        (data, remaining) = rest.split_at(u16::from_le_bytes([low, high]).into());
        actual = Vec::new();
        while !data.is_empty() {
            let (byte, count, length) = match *data {
                [0xED, 0xED, count, byte, ..] => (byte, count, 4),
                [0xED] => panic!("page {page} ends in a literal 0xED"),
                _ => (data[0], 1, 1),
            };
            actual.extend(std::iter::repeat_n(byte, count.into()));
            data = &data[length..];
        }
        assert!(page == expected_page && actual == expected, "page {page}");
    }
    assert!(remaining.is_empty());
}

#[test]
#[ignore = "needs snapdump (fuse-emulator-utils)"]
fn snapdump_reads_both_snapshots_with_each_bank_paged() {
    let directory = tempfile::tempdir().unwrap();
    let text = |program, file: &str| {
        String::from_utf8(run(program, &[file], directory.path()).stdout).unwrap()
    };
    for paged in 0..8 {
        let image = create_random_image(paged);
        let mut expected =
            ["PC: 0x8123", "SP: 0xBEEF", "IFF1: 0", "IM: 1"].map(String::from).to_vec();
        expected.push(format!("128 mem: 0x1{paged}"));
        for (number, bank) in image.banks().iter().enumerate() {
            fs::write(directory.path().join("bank"), bank).unwrap();
            expected.push(format!(
                "ram_page_{number} size: 0x4000, sha1: {}",
                &text("sha1sum", "bank")[..40]
            ));
        }
        let only_z80 = ["machine: Spectrum 128K", "Joystick 0 Type: Kempston", "tstates: 0"];
        for (file, bytes, extra) in
            [("it.sna", image.sna(), &[][..]), ("it.z80", image.z80(), &only_z80)]
        {
            fs::write(directory.path().join(file), bytes).unwrap();
            let dump = text("snapdump", file).split_whitespace().collect::<Vec<_>>().join(" ");
            for fact in expected.iter().map(String::as_str).chain(extra.iter().copied()) {
                assert!(dump.contains(fact), "{file} lacks `{fact}`: {dump}");
            }
        }
    }
}

z80! {
    #[bank(1)] #[align(256)]
    static TEXT {
        db "Hello";
        dw show;
    }

    #[clobbers(b, hl)]
    fn show {
        ld hl, TEXT + 1;
        ld b, count @ 4;
    again:
        #[loops(4)] djnz again;
        jump done;
    done:
        ret;
    }
}

#[test]
fn listing() {
    expect![[r#"
        TEXT:  ; bank 1, size 7
        C000  48 65 6C 6C ..            db (5 in all)                            «db "Hello";»
        C005  00 80                     dw show                                  «dw show;»

        show:  ; bank 2, size 10, 47 to 86 T
        8000  21 01 C0          10      ld hl, TEXT+1                            «ld hl, TEXT + 1;»
        8004                        count @                                      «ld b, count @ 4;»
        8003  06 04              7      ld b, 4                                  «ld b, count @ 4;»
        8005                        again:                                       «again:»
        8005  10 FE           8/13      djnz show.again                          «#[loops(4)] djnz again;»
        8007  18 00             12      jr show.done                             «jump done;»
        8009                        done:                                        «done:»
        8009  C9                10      ret                                      «ret;»

    "#]].assert_eq(&quote_sources(&link(show).lst()));
}

#[test]
fn map() {
    expect![[r#"
        bank 0: 0 used, 16384 free
          C000  16384  free
        bank 1: 7 used, 16377 free
          C000      7  data  TEXT                         «static TEXT {»
          C007  16377  free
        bank 2: 10 used, 16374 free
          8000     10  code  show                         «fn show {»
          800A  16374  free
        bank 3: 0 used, 16384 free
          C000  16384  free
        bank 4: 0 used, 16384 free
          C000  16384  free
        bank 5: 0 used, 16384 free
          4000  16384  free
        bank 6: 0 used, 16384 free
          C000  16384  free
        bank 7: 0 used, 16384 free
          C000  16384  free
    "#]]
    .assert_eq(&quote_sources(&link(show).map()));
}

#[test]
fn symbols() {
    expect![[r#"
        show: EQU 0x8000
        show.count: EQU 0x8004
        show.again: EQU 0x8005
        show.done: EQU 0x8009
        TEXT: EQU 0xC000
    "#]]
    .assert_eq(&link(show).sym());
}

#[test]
fn source_level_debugging() {
    expect![[r#"
        |SLD.data.version|1
        ||K|KEYWORDS|WPMEM,LOGPOINT,ASSERTION
        «fn show {»||0|-1|-1|Z|pages.size:16384,pages.count:8,slots.count:4,slots.adr:0,16384,32768,49152
        «fn show {»||0|2|32768|L|,show,
        «ld b, count @ 4;»||0|2|32772|L|,show,count
        «again:»||0|2|32773|L|,show,again
        «done:»||0|2|32777|L|,show,done
        «static TEXT {»||0|1|49152|L|,TEXT,
        «ld hl, TEXT + 1;»||0|2|32768|T|
        «ld b, count @ 4;»||0|2|32771|T|
        «#[loops(4)] djnz again;»||0|2|32773|T|
        «jump done;»||0|2|32775|T|
        «ret;»||0|2|32777|T|
    "#]].assert_eq(&quote_sources(&link(show).sld().replace(".rs|", ".rs:")));
}

fn load_zero() -> Code {
    code! { ld a, 0; }
}

fn clear_b() -> Code {
    code! {
        load_zero();
        ld b, a;
    }
}

z80! {
    struct Point { x: u16, y: u8 }
    struct Ship { shield: u8, position: Point }
    #[at(0x9000)] static SHIP: Ship;
    #[at(0xA000)] #[by_field(256)] static POINTS: [Point; 4];

    #[clobbers(a, b)]
    fn spliced {
        clear_b();
        ret;
    }
}

#[test]
fn sld_records_a_splice_at_its_outermost_call_site() {
    let sld = quote_sources(&link(spliced).sld().replace(".rs|", ".rs:"));
    expect![[r#"
        «clear_b();»|«code! { ld a, 0; }»|2|32768|T|
        «clear_b();»|«ld b, a;»|2|32770|T|
        «ret;»||0|2|32771|T|
    "#]]
    .assert_eq(&sld.split_inclusive('\n').filter(|line| line.contains("|T|")).collect::<String>());
}

#[test]
fn record_fields_have_symbols() {
    let image = Linker::new(spliced).keep(SHIP).keep(POINTS).link().unwrap();
    expect![[r#"
        spliced: EQU 0x8000
        SHIP: EQU 0x9000
        SHIP.shield: EQU 0x9000
        SHIP.position: EQU 0x9001
        SHIP.position.x: EQU 0x9001
        SHIP.position.y: EQU 0x9003
        POINTS: EQU 0xA000
        POINTS.x: EQU 0xA000
        POINTS.y: EQU 0xA200
    "#]]
    .assert_eq(&image.sym());
    assert!(image.sld().contains("|2|36867|L|,SHIP,position.y\n"));
}

#[test]
fn every_link_gives_the_same_files_on_any_thread() {
    let (here, there) = (link(show), std::thread::spawn(|| link(show)).join().unwrap());
    assert!((here.sna(), here.lst(), here.sld()) == (there.sna(), there.lst(), there.sld()));
}
