//! The mutation test. Every single change to a correct routine that breaks its contract on the
//! emulated CPU must be refused.

use super::oracle::{
    BUFFER, Contract, ExitBank, create_linker, get_banked_byte, link_routine, test_contract,
};
use fastrand::Rng;
use xeo3_codegen::prelude::*;

z80! {
    #[takes(a)] #[gives(a)] #[clobbers(e)]
    fn triple { ld e, a; add a, a; add a, e; ret; }
}

/// The statements of a routine, one `Code` each.
macro_rules! statements {
    ($({ $($statement:tt)* })*) => { vec![$(code! { $($statement)* }),*] };
}

/// Correct routines, with contracts that have no slack but `max_t`.
fn create_subjects() -> Vec<(Vec<Code>, Contract)> {
    let (again, skip, other) = (Label::new(), Label::new(), Label::new());
    let [one, three] = [1, 3].map(get_banked_byte);
    let create_contract = |takes, gives, clobbers| Contract {
        takes,
        gives,
        clobbers,
        exit_bank: Some(ExitBank::Restored),
        ..Contract::default()
    };
    let multiply = statements! {
        { push bc; } { ld hl, 0; } { ld d, h; } { ld b, 8; }
        { { again }: } { add hl, hl; } { add a, a; } { jr nc, { skip }; } { add hl, de; }
        { { skip }: } { djnz { again }; } { pop bc; } { ret; }
    };
    let sum_of_triples = statements! {
        { ld c, 0; } { ld b, 3; }
        { { again }: } { push de; } { ld a, e; } { call triple; } { pop de; } { add a, c; } { ld c, a; }
        { inc e; } { djnz { again }; } { ld (BUFFER), a; } { ret; }
    };
    let add_banked_bytes = statements! {
        { ld a, ({ one }); } { ld e, a; } { ld bc, 0x7FFD; } { ld a, 3; } { out (c), a; }
        { ld a, ({ three }); } { add a, e; } { ld e, 1; } { out (c), e; } { ret; }
    };
    let reverse_bits = statements! {
        { ld b, 8; } { { again }: } { rra; } { rl c; } { djnz { again }; } { ret; }
    };
    let find_key = statements! {
        { ld a, 0xFB; } { in a, (0xFE); } { cpl; } { and e; } { ret z; } { ld hl, BUFFER; } { ret; }
    };
    let repeat_through_stack = statements! {
        { ld b, 3; } { { again }: } { push af; } { rrca; } { djnz { again }; }
        { ld b, 3; } { { other }: } { pop af; } { out (0xFE), a; } { djnz { other }; } { ret; }
    };
    vec![
        (multiply, create_contract(Regs::A | Regs::E, Regs::HL, Regs::A | Regs::D)),
        (sum_of_triples, create_contract(Regs::E, Regs::C, Regs::A | Regs::B | Regs::E)),
        (
            add_banked_bytes,
            Contract { needs: Some(1), ..create_contract(Regs::NONE, Regs::A, Regs::BC | Regs::E) },
        ),
        (reverse_bits, create_contract(Regs::A, Regs::C, Regs::A | Regs::B)),
        (
            find_key,
            Contract {
                gives_if: Some((Cond::NZ, Regs::HL)),
                ..create_contract(Regs::E, Regs::NONE, Regs::A)
            },
        ),
        (repeat_through_stack, create_contract(Regs::A, Regs::NONE, Regs::A | Regs::B)),
    ]
}

/// Every deletion, duplication, swap of neighbours, insertion and replacement of one statement.
fn generate_mutants(original: &[Code]) -> Vec<Vec<Code>> {
    let replacements = statements! {
        { ld b, 9; } { ld b, a; } { inc b; } { ld a, 4; } { ld c, l; } { ld e, d; } { ld bc, 0xFFFD; }
        { adc a, a; } { rra; } { scf; } { exx; } { ex de, hl; } { push hl; } { pop hl; } { inc sp; }
        { ret; } { ret nc; } { call triple; }
    };
    let mut mutants = Vec::new();
    for (index, statement) in original.iter().enumerate() {
        let mut splice = |length: usize, inserted: &[&Code]| {
            let inserted: Vec<Code> = inserted.iter().copied().cloned().collect();
            mutants.push([&original[..index], &inserted, &original[index + length..]].concat());
        };
        splice(1, &[]);
        splice(0, &[statement]);
        if let Some(next) = original.get(index + 1) {
            splice(2, &[next, statement]);
        }
        for replacement in &replacements {
            splice(0, &[replacement]);
            splice(1, &[replacement]);
        }
    }
    mutants
}

fn create_routine(statements: &[Code], contract: &Contract) -> Section {
    contract.apply(&Section::routine("subject", statements.iter().collect()))
}

#[test]
fn harmful_mutants_are_refused() {
    let random = &mut Rng::with_seed(1);
    let (mut harmful, mut accepted, mut total) = (0, 0, 0);
    for (original, mut contract) in create_subjects() {
        let routine = create_routine(&original, &contract);
        let image = link_routine(&routine).unwrap();
        contract.max_t = Some(image.t_states(&routine).unwrap().max.unwrap());
        test_contract(&image, &routine, &contract, random).unwrap();

        for mutant in generate_mutants(&original) {
            let routine = create_routine(&mutant, &contract);
            // One that loses or repeats a label does not assemble.
            let Ok(image) = create_linker(&routine).unchecked().link() else { continue };
            let (outcome, is_accepted) = (
                test_contract(&image, &routine, &contract, random),
                link_routine(&routine).is_ok(),
            );
            if let (Err(violation), true) = (&outcome, is_accepted) {
                panic!("an accepted mutant {violation}\n{contract:?}\n{}", image.lst());
            }
            (harmful, accepted, total) = (
                harmful + u32::from(outcome.is_err()),
                accepted + u32::from(is_accepted),
                total + 1,
            );
        }
    }
    let counts =
        format!("{total} mutants: {harmful} harmful and refused, {accepted} harmless and accepted");
    println!("{counts}");
    assert!(harmful > total / 2 && accepted > total / 20, "{counts}");
}
