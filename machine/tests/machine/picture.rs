//! The screens, the frame report and the rendered frame.

use xeo3_machine::{BorderChange, Flip, Machine, Model, TvPicture};

use crate::{
    programs,
    support::{START, create_machine, write_port},
};

const LEFT: usize = TvPicture::BORDER_WIDTH;
const TOP: usize = TvPicture::BORDER_HEIGHT;
const BLUE_PAPER: u8 = 1 << 3;

/// Moves the beam into the border before line `y`.
fn move_beam_above(machine: &mut Machine, y: u32) {
    let model = machine.model();
    machine.set_frame_t(model.first_pixel_t() + y * model.line_length() - 60);
}

/// Has the CPU write a byte and then halt.
fn store(machine: &mut Machine, address: u16, value: u8) {
    machine.poke_bytes(START, &[0x36, value, 0x76]); // ld (hl), value : halt
    machine.edit_registers(|registers| (registers.pc, registers.hl) = (START, address));
    machine.step();
}

#[test]
fn screen_decodes_the_display_file_layout() {
    let mut machine = Machine::new(Model::Spectrum128);
    machine.poke_bank(7, 0x0B45, 0x20);
    machine.poke_bank(7, 0x1945, 0x40 | BLUE_PAPER | 6);
    assert_eq!(machine.shown_screen().colour(42, 83), 0);
    machine.page(8);
    let screen = machine.shown_screen();
    assert!(screen.pixel(42, 83));
    assert_eq!([screen.colour(42, 83), screen.colour(43, 83)], [14, 9]);
    assert_eq!(screen.to_image()[(42, 83)].0, [0xFF, 0xFF, 0]);
}

#[test]
fn only_changes_to_the_shown_screen_are_reported() {
    let mut machine = Machine::new(Model::Spectrum128);
    machine.page(7);
    for (address, value) in [(0x4B45, 1), (0x5820, 1), (0x4000, 0), (0x5B00, 1), (0xC000, 1)] {
        store(&mut machine, address, value);
    }
    let lines = machine.run_frame().lines_changed_while_shown();
    assert_eq!(lines, [8, 9, 10, 11, 12, 13, 14, 15, 83]);
    assert_eq!(machine.run_frame().lines_changed_while_shown(), []);
}

#[test]
fn write_under_the_beam_tears_the_frame() {
    for model in Model::ALL_50_HZ {
        let mut machine = Machine::new(model);
        move_beam_above(&mut machine, 4);
        store(&mut machine, 0x5800, BLUE_PAPER);
        machine.run_frame();
        store(&mut machine, 0x5800, 2 << 3); // Belongs to the next frame.
        let frame_image = machine.tv_picture();
        let column: Vec<u8> = (0..8).map(|y| frame_image.colour(LEFT, TOP + y)).collect();
        assert_eq!(column, [0, 0, 0, 0, 1, 1, 1, 1], "{model}");
    }
}

#[test]
fn flips_and_border_changes_take_effect_at_the_beam_position() {
    let mut machine = Machine::new(Model::Pentagon);
    machine.poke_bank_bytes(7, 0x1800, &[BLUE_PAPER; 768]);
    move_beam_above(&mut machine, 100);
    let t = machine.frame_t();
    write_port(&mut machine, 0x7FFD, 8);
    write_port(&mut machine, 0x00FE, 2);
    let report = machine.run_frame();
    assert_eq!(report.flips, [Flip { t: t + 9, bank: 7 }]);
    assert_eq!(report.border_changes, [BorderChange { t: t + 21, colour: 2 }]);

    let frame_image = machine.tv_picture();
    let border_and_screen = |y| [0, LEFT].map(|x| frame_image.colour(x, TOP + y));
    assert_eq!([99, 100].map(border_and_screen), [[0, 0], [2, 1]]);
}

#[test]
fn flashing_swaps_the_colours_every_sixteen_frames() {
    let mut machine = create_machine(Model::Spectrum128, &[0x76]);
    machine.poke(0x5800, 0x80 | BLUE_PAPER | 4);
    for (frames, colour) in [(15, 1), (1, 4), (15, 4), (1, 1)] {
        machine.run_frames(frames);
        assert_eq!(machine.tv_picture().colour(LEFT, TOP), colour);
    }
}

#[test]
fn frame_round_trips_through_an_image() {
    let mut machine = programs::load_raster_program(Model::Plus3);
    machine.run_frame();
    let frame_image = machine.tv_picture();
    assert_eq!(TvPicture::from_image(&frame_image.to_image()), Some(frame_image));
    assert_eq!(TvPicture::from_image(&machine.shown_screen().to_image()), None);
}
