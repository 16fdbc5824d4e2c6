//! The same programs here and in the real Fuse.

use xeo3_fuse::Fuse;
use xeo3_machine::{Key, Machine, Model, TvPicture};

use crate::{
    programs::{self, CHECKPOINT, FRAMES},
    support::{create_machine, to_sna},
};

fn load_in_fuse(machine: &Machine) -> Fuse {
    Fuse::from_sna(machine.model(), &to_sna(machine)).unwrap()
}

fn assert_same_timing(program: fn(Model) -> Machine) {
    for model in Model::ALL_50_HZ {
        let machine = program(model);
        let expected = load_in_fuse(&machine).record_executions(CHECKPOINT, FRAMES).unwrap();
        let actual = programs::record_checkpoint_times(machine);
        for (index, (actual, expected)) in actual.iter().zip(&expected).enumerate() {
            assert_eq!(actual, expected, "arrival {index} on the {model}");
        }
        assert_eq!(actual.len(), expected.len(), "arrivals on the {model}");
    }
}

#[test]
#[ignore = "needs Fuse"]
fn instruction_timing_matches_fuse() {
    assert_same_timing(programs::load_instruction_program);
}

#[test]
#[ignore = "needs Fuse"]
fn port_timing_matches_fuse() {
    assert_same_timing(programs::load_port_program);
}

#[test]
#[ignore = "needs Fuse"]
fn push_timing_in_bank_7_matches_fuse() {
    assert_same_timing(programs::load_push_program);
}

#[test]
#[ignore = "needs Fuse"]
fn interrupt_timing_matches_fuse() {
    assert_same_timing(programs::load_halt_program);
}

#[test]
#[ignore = "needs Fuse"]
fn rendered_frames_match_fuse() {
    for model in Model::ALL_50_HZ {
        let mut machine = programs::load_raster_program(model);
        for (frame, expected) in load_in_fuse(&machine).record(40).unwrap().iter().enumerate() {
            machine.run_frame();
            let actual = machine.tv_picture();
            let difference = (0..TvPicture::HEIGHT - 1)
                .flat_map(|y| (0..TvPicture::WIDTH).map(move |x| (x, y)))
                .find(|&(x, y)| actual.colour(x, y) != expected.colour(x, y));
            assert_eq!(difference, None, "frame {frame} on the {model}");
        }
    }
}

#[test]
#[ignore = "needs Fuse"]
fn held_key_reaches_the_program() {
    // The border shows the half-row of Space: ld a, 0x7F : in a, (0xFE) : out (0xFE), a : jr
    let machine =
        create_machine(Model::Spectrum128, &[0x3E, 0x7F, 0xDB, 0xFE, 0xD3, 0xFE, 0x18, 0xF8]);
    let frame_images = load_in_fuse(&machine).hold(Key::Space, 30..80).record(150).unwrap();
    let mut borders: Vec<u8> =
        frame_images.iter().map(|frame_image| frame_image.colour(0, 0)).collect();
    borders.dedup();
    assert_eq!(borders, [7, 6, 7]);
}
