//! The steps that an observer receives, from which profiles are made.

use xeo3_machine::{Location, Machine, Model, Step, StepKind};

use crate::{
    programs,
    support::{HANDLER, START, create_machine},
};

fn collect_frame_steps(machine: &mut Machine) -> Vec<Step> {
    let mut steps = Vec::new();
    machine.run_frame_observed(&mut |_, step| steps.push(step));
    steps
}

#[test]
fn t_states_are_attributed_to_their_instruction() {
    let code = [0x06, 0x03, 0x00, 0x10, 0xFD, 0x76]; // ld b, 3 : nop : djnz : halt
    let steps = collect_frame_steps(&mut create_machine(Model::Spectrum128, &code));
    let times_at = |offset: u16| -> Vec<_> {
        let there = steps.iter().filter(|step| step.location == Location::new(2, START + offset));
        there.map(|step| (step.start_t, step.t_states)).collect()
    };
    assert_eq!(times_at(2), [(7, 4), (24, 4), (41, 4)]);
    assert_eq!(times_at(3), [(11, 13), (28, 13), (45, 8)]);
}

#[test]
fn every_t_state_is_accounted_for() {
    for program in [programs::load_instruction_program, programs::load_halt_program] {
        let mut machine = program(Model::Spectrum128);
        for _ in 0..4 {
            let start = machine.total_t();
            let total: u32 =
                collect_frame_steps(&mut machine).iter().map(|step| step.t_states).sum();
            assert_eq!(u64::from(total), machine.total_t() - start);
        }
    }
}

#[test]
fn first_instruction_of_a_handler_is_a_separate_step() {
    let mut machine = programs::load_halt_program(Model::Spectrum128);
    machine.run_frame();
    let steps = collect_frame_steps(&mut machine);
    assert_eq!((steps[0].kind, steps[0].t_states), (StepKind::Interrupt, 19));
    assert_eq!((steps[1].kind, steps[1].pc), (StepKind::Instruction, HANDLER));
}
