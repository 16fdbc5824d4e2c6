//! The differential test. Each random routine gets the strongest contract that the checks accept,
//! found by search, and that contract must hold when it runs.

use super::generator::{BANKS, Generator};
use super::oracle::{
    BUFFER, Contract, ExitBank, is_paging_locked, link_routine, randomize_registers, step_checked,
    test_contract,
};
use fastrand::Rng;
use xeo3_codegen::prelude::*;
use xeo3_machine::{Machine, Model};

const ROUTINES_PER_PROGRAM: u16 = 4;

/// `XEO3_PROGRAMS=100000` makes the test a soak.
fn get_program_count() -> u64 {
    std::env::var("XEO3_PROGRAMS").map_or(150, |count| count.parse().unwrap())
}

/// Strengthens `contract` one step at a time, as far as the checks accept it for `body`.
fn find_strongest_contract(body: &Section, mut contract: Contract, random: &mut Rng) -> Contract {
    let mut try_change = |change: &dyn Fn(&mut Contract)| {
        let mut changed = contract;
        change(&mut changed);
        let is_accepted = link_routine(&changed.apply(body)).is_ok();
        contract = if is_accepted { changed } else { contract };
        is_accepted
    };
    let groups = [Regs::AF_ALT, Regs::BC_ALT | Regs::DE_ALT | Regs::HL_ALT, Regs::IX, Regs::IY];
    let main_parts = (Regs::AF | Regs::BC | Regs::DE | Regs::HL).parts().map(Regs::part);
    let all: Vec<Regs> = groups.into_iter().chain(main_parts).collect();
    for &set in &all {
        try_change(&|it| it.takes = it.takes - set);
    }
    let condition = Cond::ALL[random.usize(..4)];
    for &set in &all {
        let is_preserved = try_change(&|it| it.preserves |= set);
        // Callers also need registers that are merely clobbered.
        if !is_preserved && !groups.contains(&set) && set != Regs::OTHER_FLAGS && random.u8(..4) > 0
        {
            let add_conditional =
                |it: &mut Contract| it.gives_if.get_or_insert((condition, Regs::NONE)).1 |= set;
            _ = try_change(&|it| it.gives |= set)
                || !Regs::FLAGS.contains(set) && try_change(&add_conditional);
        }
    }
    let mut exit_banks = BANKS.map(ExitBank::Number).into_iter().chain([ExitBank::Restored]);
    exit_banks.any(|bank| try_change(&|it| it.exit_bank = Some(bank)));
    contract
}

/// Runs `routine` from a snapshot, with its stack and an interrupt handler in random banks.
/// Returns whether the checks accept that program.
fn test_whole_program(routine: &Section, random: &mut Rng) -> Result<bool, String> {
    let [stack_bank, handler_bank] = [(); 2].map(|()| random.choice([0, 1, 2, 2]).unwrap());
    let stack = Section::variable("stack", 512).bank(stack_bank);
    let handler = Section::routine("handler", code! { ei; reti; }).interrupt().bank(handler_bank);
    let (stop, sets_sp) = (Label::new(), random.u8(..8) > 0);
    let start =
        code! { if sets_sp { ld sp, { &stack + 512 }; } call { routine }; { stop }: jr { stop }; };
    let start = Section::routine("start", start).takes(Regs::ALL).never_returns();
    let first_bank = random.choice(BANKS).unwrap();
    let Ok(image) = Linker::new(&start).keep(&handler).keep(BUFFER).paged(first_bank).link() else {
        return Ok(false);
    };

    let mut machine = Machine::from_sna(Model::Pentagon, &image.sna()).unwrap();
    randomize_registers(&mut machine, random);
    let mut t_states = if sets_sp { step_checked(&mut machine, &image)? } else { 0 };
    while machine.pc() != image.address(stop) && t_states < 20_000 && !is_paging_locked(&machine) {
        let (before, paged) = (machine.registers(), machine.paging() & 7);
        t_states += step_checked(&mut machine, &image)?;
        let is_mapped = |bank: u8| bank == 2 || bank == paged;
        let is_sp_step = [opcode!(inc sp), opcode!(dec sp)].contains(&machine.peek(before.pc));
        let uses_stack = before.iff1 || machine.registers().sp != before.sp && !is_sp_step;
        if uses_stack && !(sets_sp && is_mapped(stack_bank))
            || before.iff1 && !is_mapped(handler_bank)
        {
            return Err(format!(
                "the stack or the handler is not in memory at {:#06X}\n{}",
                before.pc,
                image.lst()
            ));
        }
    }
    Ok(true)
}

#[test]
fn accepted_random_routines_keep_their_contracts() {
    let (mut accepted, mut refused, mut with_time_limit, mut accepted_programs) = (0, 0, 0, 0);
    for seed in 0..get_program_count() {
        let random = &mut Rng::with_seed(seed);
        let mut callees = Vec::new();
        for index in 0..ROUTINES_PER_PROGRAM {
            let code = Generator { random, callees: &callees }.generate_block(2);
            let mut body = Section::routine(format!("routine_{index}"), code! { { code } ret; });
            let needs = random.choice(BANKS).filter(|_| random.bool());
            if let Some(bank) = needs.filter(|_| random.bool()) {
                body = body.bank(bank).at(0xC400 + 0xC00 * index);
            }
            let weakest =
                Contract { takes: Regs::ALL, clobbers: Regs::ALL, needs, ..Contract::default() };
            if link_routine(&weakest.apply(&body)).is_err() {
                refused += 1;
                continue;
            }
            let contract = find_strongest_contract(&body, weakest, random);
            let routine = contract.apply(&body);
            let image = link_routine(&routine).unwrap();
            let outcome = test_contract(&image, &routine, &contract, random)
                .map_err(|violation| format!("{violation}\n{contract:?}\n{}", image.lst()))
                .and_then(|()| test_whole_program(&routine, random));
            accepted_programs += u64::from(
                outcome.unwrap_or_else(|it| panic!("seed {seed}, routine_{index}: {it}")),
            );
            accepted += 1;
            with_time_limit +=
                u64::from(image.t_states(&routine).is_some_and(|it| it.max.is_some()));
            callees.push(routine);
        }
    }
    let counts = format!(
        "{accepted} routines accepted, {with_time_limit} with a maximum time, {refused} refused; {accepted_programs} programs accepted"
    );
    println!("{counts}");
    assert!(accepted > refused && refused > accepted / 10, "{counts}");
    assert!(with_time_limit > accepted / 2 && accepted_programs > accepted / 10, "{counts}");
}
