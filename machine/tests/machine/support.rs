//! Functions that set up a machine or save one.

use xeo3_machine::{Machine, Model};

/// Where test programs start: bank 2, which no model contends.
pub const START: u16 = 0x8000;
/// Where [`with_handler`] puts the interrupt handler.
pub const HANDLER: u16 = 0x9191;

/// A machine about to run `code`.
pub fn create_machine(model: Model, code: &[u8]) -> Machine {
    let mut machine = Machine::new(model);
    machine.poke_bytes(START, code);
    machine.edit_registers(|registers| registers.pc = START);
    machine
}

/// Adds an IM 2 handler, and leaves interrupts off.
pub fn with_handler(mut machine: Machine, handler: &[u8]) -> Machine {
    machine.poke_bytes(0x9000, &[HANDLER as u8; 257]);
    machine.poke_bytes(HANDLER, handler);
    machine.edit_registers(|registers| (registers.i, registers.interrupt_mode) = (0x90, 2));
    machine
}

/// Deterministic pseudo-random bytes.
pub fn generate_noise(seed: u32, length: usize) -> Vec<u8> {
    let next = |state: &u32| Some(state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223));
    let states = std::iter::successors(Some(seed), next).skip(1);
    states.map(|state| (state >> 24) as u8).take(length).collect()
}

/// The machine as a 128K `.sna` file.
pub fn to_sna(machine: &Machine) -> Vec<u8> {
    let r = machine.registers();
    let mut sna = vec![r.i];
    for word in [r.hl_alt, r.de_alt, r.bc_alt, r.af_alt, r.hl, r.de, r.bc, r.iy, r.ix] {
        sna.extend(word.to_le_bytes());
    }
    sna.extend([u8::from(r.iff2) << 2, r.r, r.f(), r.a()]);
    sna.extend(r.sp.to_le_bytes());
    sna.extend([r.interrupt_mode, machine.border()]);
    sna.extend(machine.peek_bytes(0x4000, 0xC000));
    sna.extend(r.pc.to_le_bytes());
    sna.extend([machine.paging(), 0]);
    for bank in [0, 1, 3, 4, 6, 7] {
        if bank != machine.locate(0xC000).bank {
            sna.extend(machine.bank(bank));
        }
    }
    sna
}

/// Has the CPU read a port, by an instruction at [`START`].
pub fn read_port(machine: &mut Machine, port: u16) -> u8 {
    use_port(machine, 0x78, port, 0); // in a, (c)
    machine.registers().a()
}

/// Has the CPU write to a port, by an instruction at [`START`].
pub fn write_port(machine: &mut Machine, port: u16, value: u8) {
    use_port(machine, 0x79, port, value); // out (c), a
}

fn use_port(machine: &mut Machine, opcode: u8, port: u16, a: u8) {
    machine.poke_bytes(START, &[0xED, opcode]);
    machine.edit_registers(|registers| {
        (registers.pc, registers.bc) = (START, port);
        registers.set_a(a);
    });
    machine.step();
}
