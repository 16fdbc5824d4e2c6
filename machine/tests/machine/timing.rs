//! T-states, compared with figures from Fuse 1.6.0.

use xeo3_fuse::Timestamp;
use xeo3_machine::{Machine, Model};

use crate::programs;

/// `expected` has, for each model, the number of arrivals and the frame and T-state of the last.
fn assert_arrivals(program: fn(Model) -> Machine, expected: [(usize, u64, u32); 3]) {
    for (model, (count, frame, t)) in Model::ALL_50_HZ.into_iter().zip(expected) {
        let record_checkpoint_times = programs::record_checkpoint_times(program(model));
        assert_eq!(record_checkpoint_times.len(), count, "{model}");
        assert_eq!(record_checkpoint_times.last(), Some(&Timestamp { frame, t }), "{model}");
    }
}

#[test]
fn instructions_are_contended() {
    let expected = [(1254, 2, 67_028), (1254, 2, 62_858), (1254, 2, 31_420)];
    assert_arrivals(programs::load_instruction_program, expected);
}

#[test]
fn ports_are_contended() {
    let expected = [(600, 1, 61_350), (600, 1, 54_344), (600, 1, 35_720)];
    assert_arrivals(programs::load_port_program, expected);
}

#[test]
fn contended_halt_delays_the_interrupt() {
    assert_arrivals(programs::load_halt_program, [(8, 7, 22), (8, 7, 21), (15, 7, 53)]);
}

#[test]
fn pushes_into_bank_7_wait_for_the_ula() {
    assert_arrivals(programs::load_push_program, [(1, 0, 41_746), (1, 0, 42_342), (1, 0, 37_132)]);
}

#[test]
fn contention_starts_at_t_14361_in_contended_banks() {
    let cases = [
        (Model::Spectrum128, [0, 6, 0, 6, 0, 6, 0, 6]),
        (Model::Plus3, [0, 0, 0, 0, 1, 1, 1, 1]),
        (Model::Pentagon, [0; 8]),
    ];
    for (model, delays) in cases {
        for (bank, delay) in (0..).zip(delays) {
            let mut machine = Machine::new(model);
            machine.page(bank);
            machine.edit_registers(|registers| registers.pc = 0xC000);
            for (t, expected) in [(14_360, 4), (14_361, 4 + delay)] {
                machine.set_frame_t(t);
                assert_eq!(machine.step().t_states, expected, "{model}, bank {bank}, T {t}");
            }
        }
    }
}

#[test]
fn model_60_hz_has_264_lines_and_contends_from_line_40() {
    let mut machine = Machine::new(Model::Spectrum60Hz);
    assert_eq!(machine.model().frame_length(), 264 * 228);
    assert_eq!(machine.model().first_pixel_t(), 40 * 228 - 2);
    machine.page(1);
    machine.edit_registers(|registers| registers.pc = 0xC000);
    let last_line_t = (40 + 191) * 228 - 3;
    for (t, expected) in [(9116, 4), (9117, 10), (last_line_t, 10), (last_line_t + 228, 4)] {
        machine.set_frame_t(t);
        assert_eq!(machine.step().t_states, expected, "T {t}");
    }
}
