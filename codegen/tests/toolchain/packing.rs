//! Section placement.

use crate::support::{create_machine, link};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use xeo3_codegen::prelude::*;
use xeo3_codegen::{BANK_SIZE, Errors};

fn link_all(sections: &[Section], shuffle: Option<u64>) -> Result<Image, Errors> {
    let mut linker = Linker::new(0x8000);
    for section in sections {
        linker.keep(section);
    }
    if let Some(seed) = shuffle {
        linker.shuffle(seed);
    }
    linker.link()
}

#[test]
fn empty_and_full_banks_link_and_overfull_is_refused() {
    let sized = |size| Section::variable("it", size).bank(3);
    assert_eq!(link_all(&[sized(0)], None).unwrap().free_bytes()[3], BANK_SIZE);
    assert_eq!(link_all(&[sized(BANK_SIZE), sized(0)], None).unwrap().free_bytes()[3], 0);
    assert_eq!(link_all(&[sized(BANK_SIZE - 1), sized(1)], None).unwrap().free_bytes()[3], 0);
    for oversized in [&[sized(BANK_SIZE + 1)][..], &[sized(BANK_SIZE), sized(1)]] {
        assert!(
            link_all(oversized, None)
                .unwrap_err()
                .to_string()
                .contains("bank 3 is 1 byte too small")
        );
    }
}

#[test]
fn small_sections_fill_alignment_gaps() {
    let tables = (0..64).map(|_| Section::variable("table", 200).align(256));
    let fillers = (0..128).map(|_| Section::variable("filler", 28));
    assert_eq!(
        link_all(&fillers.chain(tables).collect::<Vec<_>>(), None).unwrap().free_bytes()[2],
        0
    );
}

#[test]
fn a_large_section_gets_the_gap_that_an_aligned_one_would_take() {
    let sections = [
        Section::variable("wall", 0x1F00).at(0xA000),
        Section::variable("aligned", 0x100).align(256),
        Section::variable("large", 0x2000),
    ];
    assert_eq!(link_all(&sections, None).unwrap().free_bytes()[2], 0);
}

z80! {
    struct Pair { first: u8, second: u8 }

    #[align(256)] #[by_field(256)] static COLUMNS: [Pair; 16];
    static BETWEEN { ds 240, 0xEE; }
    static UNUSED { dw ALSO_UNUSED; }
    static ALSO_UNUSED: u8;
    #[bank(uncontended)] static USED { dw COLUMNS, BETWEEN; }

    #[no_page_cross] static DECLARED { db 1, 2, 3, 4; }
    static UNDECLARED { ds 199; db 4; }

    /// Finds the last byte of each table without a carry into H.
    #[gives(a, c)] #[clobbers(hl)]
    fn read_both {
        for (table, last, result) in [(DECLARED, 3, Reg8::C), (UNDECLARED, 199, Reg8::A)] {
            ld h, high(table);
            ld l, low(table + last);
            ld { result }, (hl);
        }
        ret;
    }
}

#[test]
fn unreferenced_sections_are_dropped() {
    let image = link(USED);
    assert!(image.contains(COLUMNS) && !image.contains(UNUSED) && !image.contains(ALSO_UNUSED));
    assert_eq!(image.bank(USED), 0);
}

#[test]
fn other_sections_go_between_columns() {
    let image = link(USED);
    assert_eq!(image.address(BETWEEN - COLUMNS), 16);
    assert_eq!(image.banks()[2][..272], [&[0; 16][..], &[0xEE; 240], &[0; 16]].concat());
}

#[test]
fn an_offered_section_is_linked_if_its_label_is_used() {
    let [referenced, unreferenced] = [Label::new(), Label::new()];
    let mut linker = Linker::new(Section::data("table", code! { dw referenced; }));
    for label in [referenced, unreferenced] {
        linker.offer(Section::data("offered", code! { { label }: db 1; }));
    }
    let image = linker.link().unwrap();
    assert!(image.contains(referenced) && !image.contains(unreferenced));
}

#[test]
fn shuffling_exposes_an_undeclared_constraint() {
    let results = |image: Image| {
        let mut machine = create_machine(&image);
        machine.call(image.entry()).unwrap();
        (machine.registers().c(), machine.registers().a())
    };
    assert_eq!(results(link(read_both)), (4, 4));
    let shuffled: Vec<_> =
        (0..20).map(|seed| results(Linker::new(read_both).shuffle(seed).link().unwrap())).collect();
    assert!(shuffled.iter().all(|&(declared, _)| declared == 4));
    assert!(shuffled.iter().any(|&(_, undeclared)| undeclared != 4));
}

#[derive(Clone, Debug)]
struct SectionConstraints {
    size: usize,
    banks: Vec<u8>,
    align: usize,
    extra: Extra,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Extra {
    Nothing,
    Mirrored,
    NoPageCross,
    SamePageAsPrevious,
    At(usize),
}

fn generate_constraints() -> impl Strategy<Value = SectionConstraints> {
    let size = prop_oneof![6 => 0..100usize, 2 => 0..=256usize, 1 => 0..5000usize];
    let banks =
        prop_oneof![Just((0..8).collect()), proptest::sample::subsequence(vec![0, 2, 5, 7], 1..=3)];
    let align = prop_oneof![3 => Just(1), 1 => (0..10).prop_map(|power| 1usize << power)];
    let extra = prop_oneof![
        12 => Just(Extra::Nothing),
        3 => Just(Extra::Mirrored),
        6 => Just(Extra::NoPageCross),
        1 => Just(Extra::SamePageAsPrevious),
        1 => (0..BANK_SIZE).prop_map(Extra::At),
    ];
    (size, banks, align, extra).prop_map(|(size, banks, align, extra)| match extra {
        Extra::NoPageCross => SectionConstraints { size: size % 257, banks, align, extra },
        Extra::SamePageAsPrevious => SectionConstraints {
            size: size % 50,
            banks: (0..8).collect(),
            align: align.min(8),
            extra,
        },
        Extra::At(offset) => SectionConstraints {
            size,
            banks: vec![0, 7],
            align,
            extra: Extra::At(0xC000 + offset / align * align),
        },
        _ => SectionConstraints { size, banks, align, extra },
    })
}

/// Each section is filled with its own number, counted from 1.
fn create_sections(all_constraints: &[SectionConstraints]) -> Vec<Section> {
    let mut sections: Vec<Section> = Vec::new();
    for (number, constraints) in (1..).zip(all_constraints) {
        let section = Section::data(number.to_string(), code! { ds constraints.size, number; });
        let section = section.bank(&constraints.banks[..]).align(constraints.align);
        sections.push(match (constraints.extra, sections.last()) {
            (Extra::Mirrored, _) => section.mirrored(&constraints.banks[..]),
            (Extra::NoPageCross, _) => section.no_page_cross(),
            (Extra::SamePageAsPrevious, Some(previous)) => section.same_page(previous),
            (Extra::At(address), _) => section.at(address),
            _ => section,
        });
    }
    sections
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn random_sections_never_overlap_or_break_a_constraint(
        all_constraints in prop::collection::vec(generate_constraints(), 1..60),
        shuffle in any::<Option<u64>>(),
    ) {
        let sections = create_sections(&all_constraints);
        let outcome = link_all(&sections, shuffle);
        prop_assume!(outcome.is_ok());
        let image = outcome.unwrap();
        for (index, constraints) in all_constraints.iter().enumerate() {
            let number = index as u8 + 1;
            let copies: Vec<_> = image.sections().iter().filter(|it| it.name == number.to_string()).collect();
            let mirrored = constraints.extra == Extra::Mirrored;
            prop_assert_eq!(copies.len(), if mirrored { constraints.banks.len() } else { 1 });
            for copy in copies {
                let address = usize::from(copy.address);
                let slot = match copy.bank { 5 if !mirrored => 1, 2 if !mirrored => 2, _ => 3 };
                prop_assert!(constraints.banks.contains(&copy.bank) && address / BANK_SIZE == slot);
                prop_assert_eq!(address % constraints.align, 0);
                let bytes = &image.banks()[usize::from(copy.bank)][address % BANK_SIZE..][..constraints.size];
                prop_assert!(bytes.iter().all(|&byte| byte == number));
                match constraints.extra {
                    Extra::NoPageCross => prop_assert!(address % 256 + constraints.size <= 256),
                    Extra::At(expected) => prop_assert_eq!(address, expected),
                    Extra::SamePageAsPrevious if index > 0 => {
                        let previous = &sections[index - 1];
                        let page = (image.bank(previous), usize::from(image.address(previous)) / 256);
                        prop_assert_eq!((copy.bank, address / 256), page);
                        prop_assert!(address % 256 + constraints.size <= 256);
                    }
                    _ => {}
                }
            }
        }
    }

    #[test]
    fn unconstrained_sections_fit_whenever_their_sum_does(sizes in prop::collection::vec(0..2000usize, 10..24)) {
        let sections: Vec<_> = sizes.iter().map(|&size| Section::variable("it", size)).collect();
        prop_assert_eq!(link_all(&sections, None).is_ok(), sizes.iter().sum::<usize>() <= BANK_SIZE);
    }
}
