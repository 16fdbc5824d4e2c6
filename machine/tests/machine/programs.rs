//! Programs that run both here and in Fuse. The timed ones repeatedly execute [`CHECKPOINT`].

use xeo3_fuse::Timestamp;
use xeo3_machine::{Machine, Model, Screen, StepKind};

use crate::support::{HANDLER, create_machine, generate_noise, with_handler};

/// Both the interrupt handler and a subroutine.
pub const CHECKPOINT: u16 = HANDLER;
/// Long enough for each timed program to finish.
pub const FRAMES: u32 = 8;

const CONTENDED_CODE: u16 = 0xC000;
const CALL_CHECKPOINT: [u8; 3] = [0xCD, CHECKPOINT as u8, (CHECKPOINT >> 8) as u8];
const STOP: [u8; 2] = [0xF3, 0x76]; // di : halt

/// The times at which `machine` executes the checkpoint.
pub fn record_checkpoint_times(mut machine: Machine) -> Vec<Timestamp> {
    let mut timestamps = Vec::new();
    for frame in 0..FRAMES.into() {
        machine.run_frame_observed(&mut |_, step| {
            if step.pc == CHECKPOINT && step.kind == StepKind::Instruction {
                timestamps.push(Timestamp { frame, t: step.start_t });
            }
        });
    }
    timestamps
}

/// Runs `code` in bank 7, with noise on the screen for the floating bus to return.
fn load_into_contended_memory(model: Model, code: &[u8], checkpoint: &[u8]) -> Machine {
    let mut machine = with_handler(create_machine(model, &[0xC3, 0x00, 0xC0]), checkpoint);
    machine.page(7);
    machine.poke_bytes(CONTENDED_CODE, code);
    machine.poke_bytes(0x4000, &generate_noise(1, Screen::SIZE));
    machine
}

/// Every opcode but `halt` and `rst`, with code, data and stack all contended.
pub fn load_instruction_program(model: Model) -> Machine {
    let mut code = Vec::new();
    for prefix in [&[][..], &[0xCB], &[0xED], &[0xDD], &[0xFD, 0xCB, 0x05]] {
        for opcode in 0..=0xFF {
            append_instruction(&mut code, prefix, opcode);
        }
    }
    code.extend(STOP);
    #[rustfmt::skip]
    let reset = [
        0xF3,                   // di
        0x01, 0x03, 0x02,       // ld bc, 0x0203: short block moves, and a harmless port
        0x11, 0x00, 0x50,       // ld de, 0x5000
        0x21, 0x00, 0x48,       // ld hl, 0x4800
        0xDD, 0x21, 0x00, 0x44, // ld ix, 0x4400
        0xFD, 0x21, 0x00, 0x46, // ld iy, 0x4600
        0xC9,                   // ret
    ];
    load_into_contended_memory(model, &code, &reset)
}

/// Arranges for an instruction to end up at the next one, even if it jumps.
fn append_instruction(code: &mut Vec<u8>, prefix: &[u8], opcode: u8) {
    let is_main = matches!(prefix, [] | [0xDD]);
    if is_main && (opcode & 0xC7 == 0xC7 || matches!(opcode, 0x76 | 0xCB | 0xDD | 0xED | 0xFD)) {
        return;
    }
    let jumps_by = is_main && opcode & 0xC7 == 0 && opcode >= 0x10;
    let jumps_to =
        is_main && (matches!(opcode & 0xC7, 0xC2 | 0xC4) || matches!(opcode, 0xC3 | 0xCD));
    let jumps_back = is_main && (opcode & 0xC7 == 0xC0 || matches!(opcode, 0xC9 | 0xE9))
        || prefix == [0xED] && opcode & 0xC7 == 0x45;
    let ahead = |code: &[u8], distance: usize| {
        (CONTENDED_CODE + (code.len() + distance + prefix.len()) as u16).to_le_bytes()
    };

    code.extend([0x31, 0x00, 0x70]); // ld sp, 0x7000
    code.extend(CALL_CHECKPOINT);
    if jumps_back {
        let [low, high] = ahead(code, 8);
        code.extend([0x21, low, high, 0xE5, 0xE5, 0xDD, 0xE1]); // hl, ix and (sp) = next
    }
    let operands = match () {
        () if jumps_by => [0, 0],
        () if jumps_to => ahead(code, 3),
        // Harmless as an address, a port, a displacement or two instructions.
        () => [0x4B, 0x53],
    };
    code.extend([prefix, &[opcode], &operands].concat());
}

/// Reads and writes each kind of port at many phases of the ULA's cycle. A
/// delay that depends on the byte read shows up any difference in that too.
pub fn load_port_program(model: Model) -> Machine {
    let mut code = Vec::new();
    for _ in 0..100 {
        for port in [0x00FE_u16, 0x40FE, 0xC0FE, 0x00F7, 0x40F7, 0xC0F7] {
            let [low, high] = port.to_le_bytes();
            code.extend([0x01, low, high, 0xAF, 0xED, 0x79]); // ld bc, port : xor a : out (c), a
            code.extend([0xED, 0x78, 0xE6, 0x07, 0x3C, 0x47]); // in a, (c) : b = a % 8 + 1
            code.extend([0x10, 0xFE]); // djnz $
            code.extend(CALL_CHECKPOINT);
        }
    }
    code.extend(STOP);
    load_into_contended_memory(model, &code, &[0xC9])
}

/// Takes interrupts at a contended `halt`, with a handler short enough to be entered twice.
pub fn load_halt_program(model: Model) -> Machine {
    let code = [0x00, 0xFB, 0x76, 0x23, 0x18, 0xFC]; // nop : ei : halt : inc hl : jr halt
    load_into_contended_memory(model, &code, &[0xFB, 0xC9]) // ei : ret
}

/// Pushes 3,072 words onto the screen in bank 7, and runs on into the checkpoint.
pub fn load_push_program(model: Model) -> Machine {
    // ld sp, 0xD800 : ld b, 0 : twelve of push hl : djnz
    let code = [&[0x31, 0x00, 0xD8, 0x06, 0x00][..], &[0xE5; 12], &[0x10, 0xF2]].concat();
    let start = CHECKPOINT - code.len() as u16;
    let mut machine = Machine::new(model);
    machine.page(7);
    machine.poke_bytes(start, &[&code[..], &STOP].concat());
    machine.edit_registers(|registers| registers.pc = start);
    machine
}

/// Changes the border, the shown screen and its contents under the beam.
pub fn load_raster_program(model: Model) -> Machine {
    #[rustfmt::skip]
    let code = [
        0x01, 0xFD, 0x7F, // ld bc, 0x7FFD
        0x21, 0x00, 0x58, // ld hl, attributes
        0x34,             // next: inc (hl)
        0x7D,             // ld a, l
        0xE6, 0x07,       // and 7
        0xD3, 0xFE,       // out (0xFE), a
        0x7D,             // ld a, l
        0xE6, 0x08,       // and 8
        0xED, 0x79,       // out (c), a
        0x2C,             // inc l
        0x18, 0xF2,       // jr next
    ];
    let mut machine = create_machine(model, &code);
    for bank in [5, 7] {
        machine.poke_bank_bytes(bank, 0, &generate_noise(bank.into(), Screen::SIZE));
    }
    machine
}
