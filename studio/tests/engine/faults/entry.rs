use fastrand::Rng;
use xeo3_machine::{Machine, Model, Registers, Screen};
use xeo3_studio::Session;

use crate::emulators::{FRAME_COUNT, get_keys};
use xeo3_testing::sources::SHIPPED;

fn record_screens(mut machine: Machine) -> Vec<Screen> {
    // Clear of the interrupt, which no program could refuse before its first instruction.
    machine.set_frame_t(100);
    let run_frame = |frame| {
        machine.hold_keys(get_keys(frame));
        machine.run_frame();
        machine.shown_screen()
    };
    (0..FRAME_COUNT).map(run_frame).collect()
}

#[test]
fn registers_interrupts_rom_and_bus_at_entry_change_nothing() {
    let start = Session::new(&SHIPPED.game, Model::Spectrum128).machine;
    let expected = record_screens(start.clone());
    for seed in 0..3 {
        let (mut machine, mut rng) = (start.clone(), Rng::with_seed(seed));
        let [af, bc, de, hl, af_alt, bc_alt, de_alt, hl_alt, ix, iy, sp] =
            [(); 11].map(|()| rng.u16(..));
        let (pc, i, r) = (machine.pc(), rng.u8(..), rng.u8(..));
        let (iff1, iff2, interrupt_mode) = (seed > 0, rng.bool(), seed as u8);
        #[rustfmt::skip]
        machine.set_registers(Registers {
            af, bc, de, hl, af_alt, bc_alt, de_alt, hl_alt, ix, iy, sp, pc, i, r, iff1, iff2,
            interrupt_mode,
        });
        (0..2).for_each(|rom| machine.set_rom(rom, &std::array::from_fn(|_| rng.u8(..))));
        machine.set_interrupt_bus_byte(rng.u8(..));
        assert!(record_screens(machine) == expected, "seed {seed}");
    }
}
