//! The table's lengths, T-states and register effects against the emulated CPU.

use crate::support::get_sample_bytes;
use fastrand::Rng;
use std::collections::BTreeSet;
use xeo3_codegen::Regs;
use xeo3_codegen::isa::{Form, Mnemonic};
use xeo3_machine::{Machine, Model, Registers};

const ORIGIN: u16 = 0x8000;
const TRIAL_COUNT: usize = 48;

/// The pair that holds a part, and the part's bits in it.
fn locate(registers: &mut Registers, part: usize) -> (&mut u16, u16) {
    let Registers { af, bc, de, hl, af_alt, bc_alt, de_alt, hl_alt, ix, iy, .. } = registers;
    let pairs = [af, bc, de, hl, af_alt, bc_alt, de_alt, hl_alt, ix, iy];
    let masks = |index: usize| {
        if index == 0 || index == 4 { &[0xFF00, 0x01, 0x40, 0xBE][..] } else { &[0xFF00, 0xFF] }
    };
    let mut parts =
        (0..pairs.len()).flat_map(|index| masks(index).iter().map(move |&mask| (index, mask)));
    let (index, mask) = parts.nth(part).unwrap();
    (pairs.into_iter().nth(index).unwrap(), mask)
}

fn read_part(mut registers: Registers, part: usize) -> u16 {
    let (pair, mask) = locate(&mut registers, part);
    *pair & mask
}

fn find_differing_parts(one: Registers, other: Registers, among: Regs) -> Regs {
    let parts = among.parts().filter(|&part| read_part(one, part) != read_part(other, part));
    parts.fold(Regs::NONE, |set, part| set | Regs::part(part))
}

/// Prefers the boundary values of flags and counters.
fn randomize_parts(registers: &mut Registers, parts: Regs, random: &mut Rng) {
    for part in parts.parts() {
        let byte = if random.bool() { random.u8(..) } else { [0, 0, 1, 0xFF][random.usize(..4)] };
        let (pair, mask) = locate(registers, part);
        *pair = *pair & !mask | u16::from_le_bytes([byte; 2]) & mask;
    }
}

struct Outcome {
    registers: Registers,
    t_states: u32,
    /// The bytes that the instruction could have written.
    memory: Vec<u8>,
}

/// Runs one instruction, and leaves memory as it was.
fn execute(machine: &mut Machine, bytes: &[u8], registers: Registers, watched: &[u16]) -> Outcome {
    let pointers = list_pointers(registers);
    let before: Vec<u8> = pointers.iter().map(|&address| machine.peek(address)).collect();
    machine.poke_bytes(ORIGIN, bytes);
    machine.set_registers(registers);
    let t_states = machine.step().t_states;
    let memory = watched.iter().map(|&address| machine.peek(address)).collect();
    pointers.iter().zip(before).for_each(|(&address, byte)| machine.poke(address, byte));
    Outcome { registers: machine.registers(), t_states, memory }
}

fn list_pointers(registers: Registers) -> Vec<u16> {
    let Registers { bc, de, hl, ix, iy, sp, .. } = registers;
    vec![
        bc,
        de,
        hl,
        ix.wrapping_add(0x56),
        iy.wrapping_add(0x56),
        sp - 2,
        sp - 1,
        sp,
        sp + 1,
        0x9234,
        0x9235,
    ]
}

#[test]
fn the_table_agrees_with_the_cpu() {
    let mut random = Rng::with_seed(1);
    let mut template = Machine::new(Model::Pentagon);
    // Locked, so that no `out` can page.
    template.page(0x20);
    let noise: Vec<u8> = (0..0xC000).map(|_| random.u8(..)).collect();
    template.poke_bytes(0x4000, &noise);

    for form in Form::all() {
        let (bytes, mut machine) = (get_sample_bytes(form), template.clone());
        let (mut times, mut changed) = (BTreeSet::new(), Regs::NONE);
        // A halted CPU stays halted.
        let trials = if form.mnemonic == Mnemonic::Halt { 1 } else { TRIAL_COUNT };
        for trial in 0..trials {
            let mut before = Registers {
                pc: ORIGIN,
                sp: 0xA123,
                i: random.u8(..),
                r: random.u8(..),
                ..Registers::default()
            };
            randomize_parts(&mut before, Regs::ALL, &mut random);
            if trial < 2 {
                before.bc = [0x0001, 0x0100][trial];
            }
            let watched = list_pointers(before);
            if watched.iter().any(|address| (ORIGIN..ORIGIN + 4).contains(address)) {
                continue;
            }
            let after = execute(&mut machine, &bytes, before, &watched);
            times.insert(after.t_states);
            changed |= find_differing_parts(before, after.registers, Regs::ALL);
            let goes_on = form.t_states == form.t_states_taken && !transfers_control(form);
            assert!(
                !goes_on || after.registers.pc == ORIGIN + bytes.len() as u16,
                "length of {form}"
            );

            // What it does not read cannot matter. Other flags are often written only in part,
            // and what a port gives depends on the moment.
            if trials > 1 && !form.mnemonic.name().starts_with("in")
                || form.mnemonic == Mnemonic::Inc
            {
                let mut other = before;
                randomize_parts(&mut other, Regs::ALL - form.reads, &mut random);
                let again = execute(&mut machine, &bytes, other, &watched);
                let differences = find_differing_parts(
                    after.registers,
                    again.registers,
                    form.writes - Regs::OTHER_FLAGS,
                );
                assert_eq!(differences, Regs::NONE, "{form} reads more than {}", form.reads);
                let rest = |it: Outcome| {
                    (it.registers.pc, it.registers.sp, it.registers.i, it.t_states, it.memory)
                };
                assert_eq!(rest(after), rest(again), "{form} reads more than {}", form.reads);
            }
        }
        assert_eq!(
            times,
            BTreeSet::from([form.t_states.into(), form.t_states_taken.into()]),
            "T-states of {form}"
        );
        let expected = match form.to_string().as_str() {
            "and a" | "or a" => Regs::FLAGS,
            "sbc a, a" | "sbc hl, hl" => form.writes - Regs::CARRY,
            _ if form.mnemonic == Mnemonic::Ld && form.keyword(0) == form.keyword(1) => Regs::NONE,
            _ => form.writes,
        };
        assert_eq!(changed, expected, "what {form} writes");
    }
}

fn transfers_control(form: &Form) -> bool {
    use Mnemonic::*;
    matches!(form.mnemonic, Jp | Jr | Jump | Call | Rst | Ret | Reti | Retn | Halt)
}
