//! Calling routines, and running until a condition.

use xeo3_machine::{CallTime, Error, Model};

use crate::support::{HANDLER, START, create_machine, with_handler};

#[test]
fn call_is_timed_with_and_without_contention() {
    let mut machine = create_machine(Model::Spectrum128, &[0x3A, 0x00, 0x40, 0xC9]); // ld a, (0x4000) : ret
    machine.set_frame_t(14_361 - 10);
    let expected = CallTime { t_states: 29, uncontended: 23 };
    assert_eq!(machine.clone().call_within(START, 29), Ok(expected));
    assert_eq!(machine.clone().call(START), Ok(29));
    assert_eq!(machine.call_uncontended(START), Ok(23));
}

#[test]
fn call_spans_frames_without_an_interrupt() {
    // ei : ld bc, 0x2000 : ldir : ret
    let code = [0xFB, 0x01, 0x00, 0x20, 0xED, 0xB0, 0xC9];
    let mut machine = with_handler(create_machine(Model::Pentagon, &code), &[0x76]);
    assert_eq!(machine.call(START), Ok(4 + 10 + 21 * 0x2000 - 5 + 10));
    assert_eq!(machine.frame(), 2);
}

#[test]
fn call_restores_the_program_counter() {
    let mut machine = create_machine(Model::Plus3, &[0x76, 0xC9]); // halt : ret
    machine.step();
    machine.call(START + 1).unwrap();
    assert!(machine.is_halted());
    assert_eq!((machine.pc(), machine.registers().sp), (START, 0xC000));
}

#[test]
fn call_that_cannot_return_is_an_error() {
    for code in [&[0x18, 0xFE][..], &[0x76]] {
        let result = create_machine(Model::Spectrum128, code).call_within(START, 1000);
        assert_eq!(result, Err(Error::TimedOut { limit: 1000, pc: START }));
    }
    let mut machine = create_machine(Model::Spectrum128, &[0xC9]);
    machine.edit_registers(|registers| registers.sp = 0x4001);
    assert_eq!(machine.call(START), Err(Error::StackInRom { sp: 0x4001 }));
}

#[test]
fn call_can_be_interrupted() {
    let code = [0xFB, 0x04, 0x04, 0xC9]; // ei : inc b : inc b : ret
    let mut machine = with_handler(create_machine(Model::Pentagon, &code), &[0x48, 0xC9]); // ld c, b : ret
    let call = machine.begin_call(START).unwrap();
    machine.step();
    machine.step();
    assert!(machine.force_interrupt());
    assert_eq!(machine.pc(), HANDLER);
    assert_eq!(machine.finish_call(call, 100).unwrap().t_states, 22 + 19 + 14);
    assert_eq!(machine.registers().bc, 0x0201);
}

#[test]
fn run_until_runs_one_loop_iteration() {
    let mut machine = create_machine(Model::Spectrum128, &[0x00, 0x18, 0xFD]); // nop : jr back
    assert_eq!(machine.run_until(START), Ok(16));
    std::assert_matches!(machine.run_until(0x1234), Err(Error::TimedOut { .. }));
}
