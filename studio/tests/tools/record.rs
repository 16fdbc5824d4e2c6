//! Recordings, decoded again and compared with the machine's output.

use gif::{ColorOutput, DecodeOptions};
use hound::WavReader;
use image::{Rgb, RgbImage};
use xeo3_studio::bots::Bot;
use xeo3_studio::record::{Clip, encode_gif, encode_png, scale_screen};

use crate::support::{create_level, create_run, play_run};

const SCRIPT: &str = "at column 30\n wave 4 drone on left, y 40, step 0, 20";

#[test]
fn gif_has_every_frame_at_50_a_second() {
    let built = create_level(50, SCRIPT).build();
    let playthrough = play_run(&built.game, create_run(Bot::Auto));
    let screens = Clip::from_playthrough(&playthrough, 40..60).unwrap().capture_screens();
    assert_eq!(screens.len(), 20);
    let file = encode_gif(&screens, 2).unwrap();

    let mut options = DecodeOptions::new();
    options.set_color_output(ColorOutput::RGBA);
    let mut decoder = options.read_info(&file[..]).unwrap();
    let mut actual = RgbImage::new(decoder.width().into(), decoder.height().into());
    for screen in &screens {
        let frame = decoder.read_next_frame().unwrap().unwrap();
        assert_eq!((frame.delay, frame.dispose), (2, gif::DisposalMethod::Keep));
        let [left, top, width] = [frame.left, frame.top, frame.width].map(u32::from);
        for (index, &[red, green, blue, alpha]) in (0..).zip(frame.buffer.as_chunks().0) {
            if alpha > 0 {
                actual.put_pixel(
                    left + index % width,
                    top + index / width,
                    Rgb([red, green, blue]),
                );
            }
        }
        assert!(actual == scale_screen(screen, 2));
    }
    assert!(decoder.read_next_frame().unwrap().is_none());
}

#[test]
fn png_equals_the_screen_and_a_clip_after_the_end_is_refused() {
    let built = create_level(50, SCRIPT).build();
    let playthrough = play_run(&built.game, create_run(Bot::Still));
    let screen = Clip::from_playthrough(&playthrough, 90..91).unwrap().capture_screens().remove(0);
    let actual = image::load_from_memory(&encode_png(&scale_screen(&screen, 1)).unwrap()).unwrap();
    assert!(actual.into_rgb8() == screen.to_image());
    let error = Clip::from_playthrough(&playthrough, 9000..9001).err().unwrap();
    assert!(error.to_string().starts_with("cannot start after 180 seconds"), "{error}");
}

#[test]
fn wav_is_stereo_as_long_as_its_frames_and_does_not_clip() {
    let built = create_level(50, SCRIPT).build();
    let playthrough = play_run(&built.game, create_run(Bot::Still));
    let file = Clip::from_playthrough(&playthrough, 10..110).unwrap().encode_wav().unwrap();
    let reader = WavReader::new(&file[..]).unwrap();
    assert_eq!((reader.spec().channels, reader.duration()), (2, 2 * reader.spec().sample_rate));
    let samples: Vec<i16> = reader.into_samples().map(Result::unwrap).collect();
    let peak = samples.iter().map(|sample| sample.unsigned_abs()).max().unwrap();
    assert!((3000..32_767).contains(&peak), "{peak}");
    let different_count =
        samples.as_chunks().0.iter().filter(|[left, right]| left != right).count();
    assert!(4 * different_count > samples.len(), "{different_count} of {}", samples.len() / 2);
}
