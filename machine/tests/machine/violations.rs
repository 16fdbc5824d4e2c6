//! The access checker reports each kind of violation, and nothing else.

use xeo3_machine::{AccessChecker, Location, Machine, Model, Violation};

use crate::support::{START, create_machine, read_port, write_port};

const PC: u16 = START;

/// Runs code that ends in a `halt`, with bank 0 half protected and half unset.
fn collect_violations(code: &[u8]) -> Vec<Violation> {
    let mut access_checker = AccessChecker::new();
    access_checker.protect(0, 0..0x2000);
    access_checker.unprotect(0, 0x10..0x11);
    access_checker.declare_unset(0, 0x2000..0x4000);
    let mut machine = create_machine(Model::Spectrum128, &[code, &[0x76]].concat());
    machine.set_rom(0, &[0x76; 0x4000]);
    machine.set_access_checker(access_checker);
    machine.poke(0xF000, 1);
    machine.run_frame();
    machine.violations().to_vec()
}

fn load(address: u16) -> Vec<u8> {
    [&[0x3A][..], &address.to_le_bytes()].concat()
}

fn store(address: u16) -> Vec<u8> {
    [&[0x32][..], &address.to_le_bytes()].concat()
}

#[test]
fn any_use_of_the_rom_is_a_violation() {
    let (pc, address) = (PC, 0x3FFF);
    assert_eq!(collect_violations(&[0xFF]), [Violation::RanRom { pc: 0x38 }]);
    assert_eq!(collect_violations(&load(address)), [Violation::ReadRom { pc, address }]);
    assert_eq!(collect_violations(&store(address)), [Violation::WroteRom { pc, address }]);
}

#[test]
fn protected_memory_may_be_read_but_not_written() {
    let location = Location::new(0, 0x11);
    assert_eq!(
        collect_violations(&store(0xC011)),
        [Violation::WroteProtected { pc: PC, location }]
    );
    assert_eq!(collect_violations(&[load(0xC011), store(0xC010), store(0xE000)].concat()), []);
}

#[test]
fn unset_memory_must_be_written_first() {
    let location = Location::new(0, 0x2000);
    assert_eq!(collect_violations(&load(0xE000)), [Violation::ReadUnset { pc: PC, location }]);
    assert_eq!(collect_violations(&[store(0xE000), load(0xE000), load(0xF000)].concat()), []);
}

#[test]
fn i_in_contended_memory_is_a_violation() {
    let ld_i = |i| [0x3E, i, 0xED, 0x47];
    assert_eq!(collect_violations(&ld_i(0x40)), [Violation::ContendedI { pc: PC + 2, i: 0x40 }]);
    assert_eq!(collect_violations(&ld_i(0xBF)), []);
}

#[test]
fn loop_reports_a_violation_once() {
    let code = [0x7E, 0x23, 0x10, 0xFC]; // ld a, (hl) : inc hl : djnz
    assert_eq!(collect_violations(&code), [Violation::ReadRom { pc: PC, address: 0 }]);
}

#[test]
fn unknown_ports_are_violations() {
    let mut machine = Machine::new(Model::Pentagon);
    machine.set_access_checker(AccessChecker::new());
    for port in [0x7FFE, 0xFFFD, 0x001F] {
        read_port(&mut machine, port);
    }
    for port in [0x07FE, 0x7FFD, 0xFFFD, 0xBFFD] {
        write_port(&mut machine, port, 0);
    }
    assert_eq!(machine.violations(), []);

    read_port(&mut machine, 0x7FFD);
    read_port(&mut machine, 0x00FF);
    write_port(&mut machine, 0x10FD, 0);
    let expected = [
        Violation::ReadPagingPort { pc: PC, port: 0x7FFD },
        Violation::UnknownPort { pc: PC, port: 0x00FF },
        Violation::PagedWithA14Low { pc: PC, port: 0x10FD },
    ];
    assert_eq!(machine.violations(), expected);

    machine.set_access_checker(AccessChecker::new());
    write_port(&mut machine, 0x001F, 0);
    assert_eq!(machine.violations(), [Violation::UnknownPort { pc: PC, port: 0x001F }]);
}
