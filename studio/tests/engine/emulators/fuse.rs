use fastrand::Rng;
use xeo3_fuse::Fuse;
use xeo3_machine::{Joystick, Model};
use xeo3_studio::Session;

use super::{FIRING_FRAMES, FRAME_COUNT, TITLE_FRAME, assert_title_and_play, crop_border};
use crate::pictures::{create_random_map, create_traffic};
use xeo3_testing::driver::FIRE;
use xeo3_testing::sources::SHIPPED;

/// Keys reach Fuse through a window, and so a little late.
const KEY_DELAY: usize = 40;

#[test]
#[ignore = "needs Fuse"]
fn title_and_play_match_own_emulator() {
    for model in Model::ALL_50_HZ {
        let fuse = Fuse::from_z80(model, &SHIPPED.game.image.z80()).unwrap();
        let tv_frames = fuse.hold(FIRE, FIRING_FRAMES).record(FRAME_COUNT).unwrap();
        let [title, play] =
            [TITLE_FRAME, tv_frames.len() - 1].map(|it| crop_border(&tv_frames[it]));
        assert_title_and_play(model, &title, &play, KEY_DELAY);
    }
}

/// Which frames are late depends on every T-state.
#[test]
#[ignore = "needs Fuse"]
fn overloaded_play_is_the_same_frame_for_frame() {
    let mut rng = Rng::with_seed(3);
    let built = create_traffic(3, &mut rng).map(&create_random_map(250, &mut rng)).build();
    for model in Model::ALL_50_HZ {
        let tv_frames =
            Fuse::from_z80(model, &built.game.image.z80()).unwrap().record(400).unwrap();
        let mut session = Session::new(&built.game, model);
        // The .z80 file asks for a stick, and reading one takes time.
        session.machine.set_kempston(Some(Joystick::default()));
        let mut mismatches = Vec::new();
        for (frame, reference) in tv_frames.iter().enumerate() {
            session.run_frame(&[]);
            let actual = session.machine.tv_picture();
            let pixels = actual.indices().iter().zip(reference.indices());
            mismatches.extend(
                (actual != *reference).then(|| (frame, pixels.filter(|(a, b)| a != b).count())),
            );
        }
        assert_eq!(mismatches, [], "frames and their counts of wrong pixels, on the {model}");
    }
}
