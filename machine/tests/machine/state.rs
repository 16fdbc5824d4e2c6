//! Memory, registers, snapshots and save states.

use xeo3_machine::{BANK_SIZE, Error, Machine, Model, Registers};

use crate::{
    programs,
    support::{START, create_machine, generate_noise, to_sna},
};

const DISTINCT: Registers = Registers {
    af: 0x0102,
    bc: 0x0304,
    de: 0x0506,
    hl: 0x0708,
    af_alt: 0x1112,
    bc_alt: 0x1314,
    de_alt: 0x1516,
    hl_alt: 0x1718,
    ix: 0x2122,
    iy: 0x2324,
    sp: 0xB526,
    pc: START,
    i: 0x31,
    r: 0xB2,
    iff1: true,
    iff2: true,
    interrupt_mode: 2,
};

fn create_random_machine() -> Machine {
    let banks =
        std::array::from_fn(|bank| generate_noise(bank as u32, BANK_SIZE).try_into().unwrap());
    Machine::from_banks(Model::Spectrum128, &banks)
}

#[test]
fn shadow_registers_match_exx() {
    let mut machine = create_machine(Model::Spectrum128, &[0xD9, 0x08]); // exx : ex af, af'
    machine.set_registers(DISTINCT);
    assert_eq!(machine.registers(), DISTINCT);
    machine.set_frame_t(100);
    machine.run_until(START + 2).unwrap();
    let r = machine.registers();
    assert_eq!([r.af, r.bc, r.de, r.hl], [0x1112, 0x1314, 0x1516, 0x1718]);
    assert_eq!([r.af_alt, r.hl_alt], [0x0102, 0x0708]);
}

#[test]
fn snapshot_loads_with_any_bank_paged() {
    for paging in 0x18..0x20 {
        let mut saved = create_random_machine();
        saved.set_registers(DISTINCT);
        saved.page(paging);
        let mut sna = to_sna(&saved);
        sna[26] = 3;
        let loaded = Machine::from_sna(Model::Plus3, &sna).unwrap();
        assert_eq!(loaded.registers(), DISTINCT);
        assert_eq!((loaded.paging(), loaded.border()), (paging, 3));
        assert!((0..8).all(|bank| loaded.bank(bank) == saved.bank(bank)));
        assert!(!loaded.report_so_far().flipped());
    }
}

#[test]
fn corrupt_snapshot_is_refused() {
    let valid = to_sna(&create_random_machine());
    let mut invalid_mode = valid.clone();
    invalid_mode[25] = 3;
    for sna in [&[], &valid[..49_179], &valid[..valid.len() - 1], &invalid_mode] {
        let result = Machine::from_sna(Model::Spectrum128, sna);
        assert!(matches!(result, Err(Error::BadSnapshot(_))), "{} bytes", sna.len());
    }
}

#[test]
fn paging_selects_bank_and_rom_until_locked() {
    let mut machine = Machine::new(Model::Spectrum128);
    machine.set_rom(1, &[0x11; BANK_SIZE]);
    machine.poke_bank(3, 1, 0x33);
    machine.poke(0, 0);
    assert_eq!([machine.peek(0), machine.peek(0xC001)], [0xFF, 0]);
    machine.page(0x20 | 0x10 | 3);
    machine.page(0);
    assert_eq!([machine.peek(0), machine.peek(0xC001)], [0x11, 0x33]);
}

#[test]
fn clone_runs_identically_and_independently() {
    let mut machine = programs::load_raster_program(Model::Spectrum128);
    machine.run_until_true(40_000, &mut |machine| machine.frame_t() > 30_000).unwrap();
    let mut clone = machine.clone();
    let report = machine.run_frame();
    assert_eq!(clone.frame(), 0);
    assert_eq!(clone.run_frame(), report);
    assert_eq!(clone.registers(), machine.registers());
    assert_eq!(clone.tv_picture(), machine.tv_picture());
}
