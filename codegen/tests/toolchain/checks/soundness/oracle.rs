//! Tests a contract by execution. It shares nothing with the checks but the instruction encoder.
//!
//! Each trial runs a routine twice with equal inputs and different poison in every other register.
//! Its outputs, memory writes, port writes and time must not differ.

use fastrand::Rng;
use std::sync::LazyLock;
use xeo3_codegen::prelude::*;
use xeo3_codegen::{Errors, Paging};
use xeo3_machine::{Key, Machine, Model, Registers};

const TRIAL_COUNT: usize = 6;
const TIMEOUT_T_STATES: u64 = 60_000;
const PAGING_LOCK: u8 = 0x20;
pub const BUFFER_SIZE: usize = 512;

z80! {
    /// The memory that routines under test may write.
    #[align(256)] pub static BUFFER: [u8; BUFFER_SIZE];
    static STACK: [u16; 256];
    fn idle { ret; }
}

/// A byte in `bank`, at an address that is free in every other bank.
pub fn get_banked_byte(bank: u8) -> &'static Section {
    static SECTIONS: LazyLock<[Section; 5]> = LazyLock::new(|| {
        [0, 1, 3, 4, 6].map(|bank: u8| {
            Section::data(format!("byte_{bank}"), code! { db bank; })
                .bank(bank)
                .at(0xFE00 + u16::from(bank))
        })
    });
    &SECTIONS[[0, 1, 3, 4, 6].iter().position(|&it| it == bank).unwrap()]
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Contract {
    pub takes: Regs,
    pub gives: Regs,
    pub gives_if: Option<(Cond, Regs)>,
    pub clobbers: Regs,
    pub preserves: Regs,
    pub needs: Option<u8>,
    pub exit_bank: Option<ExitBank>,
    pub max_t: Option<u64>,
}

#[derive(Clone, Copy, Debug)]
pub enum ExitBank {
    Restored,
    Number(u8),
}

impl Contract {
    pub fn apply(&self, routine: &Section) -> Section {
        let mut routine = (routine.clone().takes(self.takes).gives(self.gives))
            .clobbers(self.clobbers)
            .preserves(self.preserves);
        if let Some((condition, registers)) = self.gives_if {
            routine = routine.gives_if(condition, registers);
        }
        if let Some(bank) = self.needs {
            routine = routine.needs(bank);
        }
        if let Some(limit) = self.max_t {
            routine = routine.max_t(limit);
        }
        match self.exit_bank {
            Some(ExitBank::Restored) => routine.leaves_paged(Paging::Restored),
            Some(ExitBank::Number(bank)) => routine.leaves_paged(bank),
            None => routine,
        }
    }
}

/// A linker for `routine`, which is not the program's entry and so knows nothing of its caller.
pub fn create_linker(routine: &Section) -> Linker {
    let mut linker = Linker::new(idle);
    linker.keep(routine).keep(BUFFER).keep(STACK);
    linker
}

pub fn link_routine(routine: &Section) -> Result<Image, Errors> {
    create_linker(routine).link()
}

/// The value of each part of [`Regs`], with flags at their positions in F.
type Parts = [u8; Regs::PARTS];

fn split_registers(it: &Registers) -> Parts {
    let split_af = |af: u16| [(af >> 8) as u8, af as u8 & 0x01, af as u8 & 0x40, af as u8 & 0x96];
    let split =
        |pairs: &[u16]| pairs.iter().flat_map(|pair| pair.to_be_bytes()).collect::<Vec<_>>();
    let (main, shadow) =
        (split(&[it.bc, it.de, it.hl]), split(&[it.bc_alt, it.de_alt, it.hl_alt, it.ix, it.iy]));
    [&split_af(it.af)[..], &main, &split_af(it.af_alt), &shadow].concat().try_into().unwrap()
}

fn write_parts(it: &mut Registers, parts: &Parts) {
    let get_af = |n: usize| {
        u16::from_be_bytes([
            parts[n],
            parts[n + 1] & 0x01 | parts[n + 2] & 0x40 | parts[n + 3] & 0x96,
        ])
    };
    (it.af, it.af_alt) = (get_af(0), get_af(10));
    [it.bc, it.de, it.hl, it.bc_alt, it.de_alt, it.hl_alt, it.ix, it.iy] =
        [4, 6, 8, 14, 16, 18, 20, 22].map(|n| u16::from_be_bytes([parts[n], parts[n + 1]]));
}

/// Bytes that often make a flag or a counter take its rare value.
fn generate_byte(random: &mut Rng) -> u8 {
    if random.bool() { random.u8(..) } else { random.choice([0, 1, 2, 0x7F, 0x80, 0xFF]).unwrap() }
}

pub fn randomize_registers(machine: &mut Machine, random: &mut Rng) {
    let parts = std::array::from_fn(|_| generate_byte(random));
    machine.edit_registers(|registers| write_parts(registers, &parts));
}

/// Executes one instruction, and fails if it is outside the program or reads from the wrong bank.
pub fn step_checked(machine: &mut Machine, image: &Image) -> Result<u64, String> {
    let is_in_section = |address: u16, is_code: bool| {
        let bank = machine.locate(address).bank;
        image.sections().iter().any(|it| {
            it.bank == bank && it.is_code == is_code && it.spans[0].contains(&address.into())
        })
    };
    let (pc, operand) = (machine.pc(), machine.peek_word(machine.pc().wrapping_add(1)));
    if !is_in_section(pc, true) {
        return Err(format!("executes {pc:#06X}, which is not code"));
    }
    if machine.peek(pc) == opcode!(ld a, (0)) && !is_in_section(operand, false) {
        return Err(format!("reads {operand:#06X} from the wrong bank"));
    }
    // Holding the beam still keeps the frame interrupt away.
    machine.set_frame_t(100);
    Ok(machine.step().t_states.into())
}

pub fn is_paging_locked(machine: &Machine) -> bool {
    machine.paging() & PAGING_LOCK != 0
}

struct Outcome {
    parts: Parts,
    t_states: u64,
    paging: u8,
    border: u8,
    buffer: Vec<u8>,
}

/// Returns `None` after a timeout, or if the routine locks the paging port, which is trusted not to happen.
fn run_routine(
    image: &Image,
    address: u16,
    mut machine: Machine,
    parts: &Parts,
) -> Result<Option<Outcome>, String> {
    machine.edit_registers(|registers| write_parts(registers, parts));
    let (call, mut t_states) = (machine.begin_call(address).unwrap(), 0);
    while !machine.has_returned(call) {
        t_states += step_checked(&mut machine, image)?;
        if is_paging_locked(&machine) {
            return Ok(None);
        }
        if t_states > TIMEOUT_T_STATES {
            break;
        }
    }
    Ok(Some(Outcome {
        parts: split_registers(&machine.registers()),
        t_states,
        paging: machine.paging(),
        border: machine.border(),
        buffer: machine.peek_bytes(image.address(BUFFER), BUFFER_SIZE),
    }))
}

/// Runs `routine`, and describes the first violation of `contract` or of the linker's times.
pub fn test_contract(
    image: &Image,
    routine: &Section,
    contract: &Contract,
    random: &mut Rng,
) -> Result<(), String> {
    // The Pentagon has no contention.
    let mut machine = Machine::from_sna(Model::Pentagon, &image.sna()).unwrap();
    machine.edit_registers(|registers| registers.sp = image.address(STACK + size(STACK)));
    machine.hold_keys(&[Key::Q, Key::M]);
    let times = image.t_states(routine);
    let max = [contract.max_t, times.and_then(|it| it.max)].into_iter().flatten().min();

    for _ in 0..TRIAL_COUNT {
        let bank = contract.needs.unwrap_or_else(|| random.u8(..8));
        machine.page(bank);
        let memory: Vec<u8> = (0..BUFFER_SIZE).map(|_| generate_byte(random)).collect();
        machine.poke_bytes(image.address(BUFFER), &memory);
        let entry: Parts = std::array::from_fn(|_| generate_byte(random));
        let is_input = |part| contract.takes.contains(Regs::part(part));
        let poisoned: Parts =
            std::array::from_fn(|part| if is_input(part) { entry[part] } else { !entry[part] });

        let run = |parts| run_routine(image, image.address(routine), machine.clone(), parts);
        let (Some(first), Some(second)) = (run(&entry)?, run(&poisoned)?) else { continue };
        if max.is_some_and(|max| first.t_states > max) {
            return Err(format!("takes {} T-states, but the maximum is {max:?}", first.t_states));
        }
        if first.t_states != second.t_states {
            return Err("its time depends on a register that is not an input".into());
        }
        if first.t_states > TIMEOUT_T_STATES {
            continue;
        }
        if times.is_some_and(|times| first.t_states < times.min) {
            return Err(format!(
                "takes {} T-states, but the linker says {times:?}",
                first.t_states
            ));
        }
        let expected_bank =
            contract.exit_bank.map(|it| if let ExitBank::Number(n) = it { n } else { bank });
        if expected_bank.is_some_and(|expected| first.paging & 7 != expected) {
            return Err(format!("leaves bank {}, expected {expected_bank:?}", first.paging & 7));
        }
        if (first.paging, first.border, &first.buffer)
            != (second.paging, second.border, &second.buffer)
        {
            return Err("a write depends on a register that is not an input".into());
        }
        compare_registers(contract, &entry, &first.parts, &second.parts)?;
    }
    Ok(())
}

fn compare_registers(
    contract: &Contract,
    entry: &Parts,
    first: &Parts,
    second: &Parts,
) -> Result<(), String> {
    let (mut outputs, mut writable) =
        (contract.gives, contract.gives | contract.clobbers | Regs::FLAGS);
    if let Some((condition, registers)) = contract.gives_if {
        let flag = if matches!(condition, Cond::Z | Cond::NZ) { Regs::ZERO } else { Regs::CARRY };
        let is_set = flag.parts().any(|part| first[part] != 0);
        outputs |=
            if is_set == matches!(condition, Cond::Z | Cond::C) { flag | registers } else { flag };
        writable |= registers;
    }
    let mut registers = Registers::default();
    write_parts(&mut registers, entry);
    let entry = split_registers(&registers);
    let preserved = Regs::ALL - (writable - contract.preserves);
    if let Some(part) = preserved.parts().find(|&part| first[part] != entry[part]) {
        return Err(format!("destroys {}", Regs::part(part)));
    }
    match outputs.parts().find(|&part| first[part] != second[part]) {
        Some(part) => Err(format!("the output {} is undefined", Regs::part(part))),
        None => Ok(()),
    }
}
