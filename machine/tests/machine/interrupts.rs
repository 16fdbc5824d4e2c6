//! When an interrupt is taken, and what `halt` does meanwhile.

use xeo3_machine::{Machine, Model, StepKind};

use crate::support::{HANDLER, START, create_machine, with_handler};

fn create_interruptible_machine(model: Model, code: &[u8]) -> Machine {
    let mut machine = with_handler(create_machine(model, code), &[0x76]);
    machine.edit_registers(|registers| (registers.iff1, registers.iff2) = (true, true));
    machine
}

#[test]
fn interrupt_pulse_length_depends_on_the_model() {
    for (model, length) in Model::ALL_50_HZ.into_iter().zip([36, 32, 36]) {
        for (t, kind) in [(length - 1, StepKind::Interrupt), (length, StepKind::Instruction)] {
            let mut machine = create_interruptible_machine(model, &[]);
            machine.set_frame_t(t);
            assert_eq!(machine.step().kind, kind, "{model} at T {t}");
        }
    }
}

#[test]
fn interrupt_mode_and_bus_byte_select_the_handler() {
    for (mode, bus_byte, handler, t_states) in
        [(1, 0xFF, 0x0038, 13), (2, 0xFF, HANDLER, 19), (2, 0x10, 0xABCD, 19)]
    {
        let mut machine = create_interruptible_machine(Model::Spectrum128, &[]);
        machine.poke_word(0x9010, 0xABCD);
        machine.set_interrupt_bus_byte(bus_byte);
        machine.edit_registers(|registers| registers.interrupt_mode = mode);
        assert_eq!(machine.step().t_states, t_states);
        assert_eq!(machine.pc(), handler);
        assert_eq!(machine.peek_word(machine.registers().sp), START);
    }
}

#[test]
fn ei_and_prefixes_defer_an_interrupt() {
    let cases: [(&[u8], bool); 5] = [
        (&[0x00], true),
        (&[0xCB, 0xFB], true), // set 7, e ends with the opcode of ei
        (&[0xFB], false),
        (&[0xF3], false),
        (&[0xDD, 0xFD], false),
    ];
    for (code, accepted) in cases {
        let mut machine = create_interruptible_machine(Model::Spectrum128, code);
        machine.set_frame_t(100);
        machine.step();
        assert_eq!(machine.force_interrupt(), accepted, "after {code:02X?}");
    }
}

#[test]
fn interrupt_clears_the_parity_flag_of_ld_a_i() {
    let mut machine = create_interruptible_machine(Model::Spectrum128, &[0xED, 0x57]);
    machine.set_frame_t(100);
    machine.step();
    let flags = machine.registers().f();
    machine.force_interrupt();
    assert_eq!(machine.registers().f(), flags ^ 0b100);
}

#[test]
fn halt_takes_the_time_of_nops() {
    for model in Model::ALL_50_HZ {
        for t in 60_000..60_004 {
            let [halted, busy] = [0x76, 0x00].map(|opcode| {
                let mut machine = create_machine(model, &[opcode]);
                machine.set_frame_t(t);
                (machine.run_frame().halted_t, machine.total_t(), machine.registers().r)
            });
            assert_eq!(halted, (busy.1 as u32 - t - 4, busy.1, busy.2));
            assert_eq!(busy.0, 0);
        }
    }
}
