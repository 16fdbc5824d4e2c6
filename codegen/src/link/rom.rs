//! The system variables for a program that runs code in the 48K BASIC ROM.

use crate::ir::code::{Instruction, StatementKind};
use crate::program::{Program, Unit};
use crate::{BANK_SIZE, Code, Errors, Expr, Section};
use std::ops::Range;
use xeo3_codegen_isa::Mnemonic;

/// The ROM addresses its variables relative to this value of IY.
pub(crate) const ROM_IY: u16 = 0x5C3A;
pub(crate) const ROM_I: u8 = 0x3F;

/// The system variables, the channel table, an empty BASIC program, and the calculator's stack.
const RESERVED: Range<usize> = 0x5C00..0x5D80;

const CHANNELS: u16 = 0x5CB6;
const SCREEN_CHANNEL: u16 = CHANNELS + 5;
const PROGRAM: u16 = 0x5CCB;
const EDIT_LINE: u16 = PROGRAM + 1;
const WORKSPACE: u16 = EDIT_LINE + 2;

/// The address and value of each variable that is not zero after `CLS`, by its name in the manual.
const BYTES: [(u16, u8); 15] = [
    (0x5C00, 0xFF), // KSTATE: both sets are free
    (0x5C04, 0xFF),
    (0x5C09, 35),          // REPDEL
    (0x5C0A, 5),           // REPPER
    (0x5C38, 64),          // RASP
    (0x5C3A, 0xFF),        // ERR_NR: no error
    (0x5C3B, 0xCC),        // FLAGS: running, L mode, 48K
    (0x5C48, 0x38),        // BORDCR
    (0x5C6B, 2),           // DF_SZ
    (0x5C7F, 33),          // P_POSN
    (0x5C8C, 0xFF),        // SCR_CT: the most lines before the prompt "scroll?"
    (0x5C8D, 0x38),        // ATTR_P
    (0x5C8F, 0x38),        // ATTR_T
    (PROGRAM, 0x80),       // the end of the BASIC variables
    (CHANNELS + 20, 0x80), // the end of the channels
];
const WORDS: [(u16, u16); 23] = [
    (0x5C36, 0x3C00),                  // CHARS
    (0x5C3D, RESERVED.end as u16 - 2), // ERR_SP: an error returns to address 0
    (0x5C4B, PROGRAM),                 // VARS
    (0x5C4F, CHANNELS),                // CHANS
    (0x5C51, SCREEN_CHANNEL),          // CURCHL
    (0x5C53, PROGRAM),                 // PROG
    (0x5C57, PROGRAM - 1),             // DATADD
    (0x5C59, EDIT_LINE),               // E_LINE
    (0x5C5B, EDIT_LINE),               // K_CUR
    (0x5C61, WORKSPACE),               // WORKSP
    (0x5C63, WORKSPACE),               // STKBOT
    (0x5C65, WORKSPACE),               // STKEND
    (0x5C68, 0x5C92),                  // MEM
    (0x5C7B, 0xFF58),                  // UDG
    (0x5C80, 0x5B00),                  // PR_CC
    (0x5C82, 0x1721),                  // ECHO_E
    (0x5C84, 0x4000),                  // DF_CC
    (0x5C86, 0x50E0),                  // DF_CCL
    (0x5C88, 0x1821),                  // S_POSN
    (0x5C8A, 0x1721),                  // SPOSNL
    (0x5CB2, 0xFF57),                  // RAMTOP
    (0x5CB4, 0xFFFF),                  // P_RAMT
    (EDIT_LINE, 0x800D),               // an empty line and its end marker
];

/// Returns the initial contents of `RESERVED`.
fn create_system_variables() -> Vec<u8> {
    const STREAMS: u16 = 0x5C10;
    const PRINT_OUT: u16 = 0x09F4;
    const KEY_INPUT: u16 = 0x10A8;
    const ADD_CHAR: u16 = 0x0F81;
    const INVALID_DEVICE: u16 = 0x15C4;
    let channels = [
        (PRINT_OUT, KEY_INPUT, b'K'),
        (PRINT_OUT, INVALID_DEVICE, b'S'),
        (ADD_CHAR, INVALID_DEVICE, b'R'),
        (PRINT_OUT, INVALID_DEVICE, b'P'),
    ];

    let mut memory = vec![0; RESERVED.len()];
    let mut write = |address: u16, bytes: &[u8]| {
        memory[usize::from(address) - RESERVED.start..][..bytes.len()].copy_from_slice(bytes)
    };
    BYTES.into_iter().for_each(|(address, value)| write(address, &[value]));
    WORDS.into_iter().for_each(|(address, value)| write(address, &value.to_le_bytes()));
    for (address, (output, input, letter)) in (CHANNELS..).step_by(5).zip(channels) {
        write(address, &[&output.to_le_bytes()[..], &input.to_le_bytes(), &[letter]].concat());
    }
    // Streams -3 to 3 hold 1 plus the offset of their channel: K, S, R, K, K, S and P.
    for (address, channel_index) in (STREAMS..).step_by(2).zip([0, 1, 2, 0, 0, 1, 3]) {
        write(address, &[1 + 5 * channel_index]);
    }
    memory
}

/// Whether the program jumps into the ROM other than to reset, or enables its interrupt handler.
pub(crate) fn uses_rom(program: &Program) -> bool {
    let is_rom_entry = |address: &Expr| matches!(address.constant(), Some(1..0x4000));
    let (mut enables_interrupts, mut sets_mode_2) = (false, false);
    for unit in &program.units {
        if unit.definition().is_in_rom()
            || unit.definition().contract.targets.iter().any(is_rom_entry)
        {
            return true;
        }
        for statement in unit.statements() {
            let StatementKind::Instruction(instruction) = &statement.kind else { continue };
            let Instruction { form, patched, .. } = instruction;
            match form.mnemonic {
                Mnemonic::Call | Mnemonic::Rst | Mnemonic::Jp | Mnemonic::Jump
                    if *patched == [false; 2] && is_rom_entry(instruction.destination()) =>
                {
                    return true;
                }
                Mnemonic::Ei => enables_interrupts = true,
                Mnemonic::Im => sets_mode_2 |= instruction.destination().constant() == Some(2),
                _ if instruction.annotations().targets.iter().flatten().any(is_rom_entry) => {
                    return true;
                }
                _ => {}
            }
        }
    }
    enables_interrupts && !sets_mode_2
}

/// Adds sections with the system variables wherever no section of the program is pinned. A pinned
/// variable that lies among them gets their initial value, so that it can name one.
pub(crate) fn add_system_variables(program: &mut Program) -> Result<(), Errors> {
    let (values, mut errors) = (create_system_variables(), Errors::default());
    let get_values =
        |range: Range<usize>| Code::bytes(&values[range.start - RESERVED.start..][..range.len()]);
    let mut pinned_ranges = Vec::new();
    for unit in &mut program.units {
        let Some(range) = get_pinned_range(unit) else { continue };
        let is_variable = unit.statements().len() == 1 && unit.definition().is_variable();
        if is_variable && RESERVED.contains(&range.start) && range.end <= RESERVED.end {
            unit.section = unit.section.clone().edit(|it| it.code = get_values(range.clone()));
        }
        pinned_ranges.push(range);
    }
    pinned_ranges.sort_by_key(|range| range.start);

    let mut start = RESERVED.start;
    for pinned in pinned_ranges.into_iter().chain(std::iter::once(RESERVED.end..RESERVED.end)) {
        let end = pinned.start.min(RESERVED.end);
        if start < end {
            let section =
                Section::data("the ROM's system variables", get_values(start..end)).at(start);
            program.add(section.key(), Unit::new(section, start, &mut errors));
        }
        start = start.max(pinned.end);
    }
    errors.into_result(())
}

/// The addresses of a section that is pinned in bank 5, as seen at 0x4000.
fn get_pinned_range(unit: &Unit) -> Option<Range<usize>> {
    let constraints = &unit.definition().constraints;
    let address = usize::try_from(constraints.at?).ok()?;
    let is_mirrored_in_5 =
        constraints.mirrored && constraints.banks.is_some_and(|it| it.contains(5u8));
    let start = BANK_SIZE + address % BANK_SIZE;
    (address == start || is_mirrored_in_5).then(|| start..start + unit.size())
}
