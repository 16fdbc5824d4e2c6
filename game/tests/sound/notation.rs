//! Each piece of the notation gives the registers that it should.

use xeo3_format::sound::Channel::{Bass, Harmony, Melody};

use crate::harness::{
    ChannelOutput, FrameOutput, SoundHarness, borrow_files, compile_game_sound, compile_valid,
    get_periods, get_volumes, read_game_files, start_test_tune,
};

const A3: u16 = 504;
const A4: u16 = 252;
const C5: u16 = 212;
const E5: u16 = 168;
const A5: u16 = 126;

/// The first frames of `notes` on the bass's channel, at five frames a step.
fn play_bass(settings: &str, notes: &str, frames: usize) -> Vec<FrameOutput> {
    let tune = format!("tempo 150\ninstrument it\n{settings}\npattern p\n{notes}\nplay\nbass p");
    start_test_tune(&tune, "").run_frames(frames)
}

/// The melody's period on each of the first steps, given the rest of a tune.
fn play_melody(order: &str, steps: usize) -> Vec<u16> {
    let tune =
        format!("tempo 150\ninstrument it\nvolume 9\npattern a\nit a4\npattern e\nit e5\n{order}");
    get_periods(&start_test_tune(&tune, "").run_frames(5 * steps), Melody)
        .into_iter()
        .step_by(5)
        .collect()
}

#[test]
fn volumes_repeat_ramp_and_hold_the_last() {
    let actual = get_volumes(&play_bass("volume 15 9*8 1..3 5..4*2", "it a4:4", 21), Bass);
    assert_eq!(actual, [15, 9, 9, 9, 9, 9, 9, 9, 9, 1, 2, 3, 5, 5, 4, 4, 4, 4, 4, 4, 15]);
}

#[test]
fn arpeggio_loops_after_pitch() {
    let actual = play_bass("volume 9\npitch +12 -12*2\narpeggio 0 3 7", "it a4:2", 10);
    assert_eq!(get_periods(&actual, Bass), [A5, A3, A3, A4, C5, E5, A4, C5, E5, A4]);
}

#[test]
fn chord_plays_each_note_for_two_frames() {
    let actual = play_bass("volume 9\nslide 3", "it a4+3+7:2", 8);
    assert_eq!(get_periods(&actual, Bass), [A4, A4, C5, C5, E5, E5, A4, A4]);
}

#[test]
fn slides_carry_between_the_bytes_of_the_period() {
    assert_eq!(
        get_periods(&play_bass("volume 9\nslide -3", "it a4", 4), Bass),
        [252, 255, 258, 261]
    );
    assert_eq!(
        get_periods(&play_bass("volume 9\nslide 6", "it g#4", 4), Bass),
        [267, 261, 255, 249]
    );
}

#[test]
fn vibrato_oscillates_around_the_note_after_its_delay() {
    let actual = play_bass("volume 9\nvibrato depth 3, period 8, after 3", "it a4:4", 14);
    let offsets: Vec<i32> =
        get_periods(&actual, Bass).iter().map(|&it| i32::from(it) - 252).collect();
    assert_eq!(offsets, [0, 0, 0, 0, -3, -3, 0, 0, 3, 3, 0, 0, -3, -3]);
}

#[test]
fn tone_and_noise_switch_by_the_frame() {
    let actual = play_bass("volume 9\nnoise off 0 15\ntone on on off\npitch a3", "it", 3);
    let parts: Vec<_> = actual.iter().map(|frame| (frame[1].period, frame[1].noise)).collect();
    assert_eq!(parts, [(Some(A3), None), (Some(A3), Some(1)), (None, Some(31))]);
}

#[test]
fn a_rest_can_be_longer_than_a_note() {
    let actual = get_volumes(&play_bass("volume 9", "it a4 rest:70 a4*2", 5 * 73), Bass);
    assert_eq!(actual, [vec![9; 5], vec![0; 350], vec![9; 10]].concat());
}

#[test]
fn transposing_moves_notes_and_not_drums() {
    let tune = "tempo 150\ninstrument it\nvolume 9\ninstrument drum\nvolume 9\npitch a3\n\
                pattern p\nit a4 drum a4\nplay +3\nharmony p+4";
    let actual = get_periods(&start_test_tune(tune, "").run_frames(15), Harmony);
    assert_eq!([actual[0], actual[5], actual[10]], [E5, A3, E5]);
}

#[test]
fn a_tune_loops_to_its_start_or_its_mark_or_plays_once() {
    assert_eq!(play_melody("play\nmelody a e*2 a-12", 6), [A4, E5, E5, A3, A4, E5]);
    assert_eq!(
        play_melody("play\nmelody a\nloop\nplay\nmelody e a+3", 6),
        [A4, E5, C5, E5, C5, E5]
    );
    assert_eq!(
        play_melody("once\nplay\nmelody a\nplay\nbass a\nplay\nmelody e", 80),
        [vec![A4, 0, E5], vec![0; 77]].concat()
    );
}

#[test]
fn lowest_and_highest_notes_have_correct_periods() {
    let actual = get_periods(&play_bass("volume 9", "it c1 b7 db4 c#4", 20), Bass);
    assert_eq!([actual[0], actual[5], actual[10], actual[15]], [3389, 28, 400, 400]);
}

#[test]
fn the_longest_lists_play_to_their_ends() {
    let noises = "noise ".to_owned() + &"0..9 ".repeat(25);
    let settings = format!("volume 9*249 7\n{noises}\npitch 0*249 12").replace("\n", "\r");
    let tune = format!("tempo 50\ninstrument it\n{settings}\npattern p\nit a4:32\nplay\nbass p");
    let last = start_test_tune(&tune, "").run_frames(250)[249][1];
    assert_eq!(
        last,
        ChannelOutput { volume: 7, period: Some(A5), noise: Some(19), envelope: None }
    );
}

#[test]
fn envelope_follows_the_transposed_note_while_volume_selects_it() {
    for channel in [Melody, Bass] {
        let tune = format!(
            "tempo 150\ninstrument it\nvolume 15*2 envelope*9 7\npitch +12 0\nenvelope saw -12\n\
             instrument other\nvolume 9 envelope\nenvelope triangle\n\
             pattern p\nit e3:3 other e2+3+7:2\nplay\n{} p+5",
            channel.name()
        );
        let frames = start_test_tune(&tune, "").run_frames(23);
        let actual: Vec<_> = frames.iter().map(|frame| frame[channel as usize].envelope).collect();
        // 63 is the period of a 110 Hz saw, and 31 of a 110 Hz triangle.
        let expected =
            [vec![None; 2], vec![Some((8, 63)); 9], vec![None; 5], vec![Some((10, 31)); 7]];
        assert_eq!(actual, expected.concat());
        assert_eq!(get_periods(&frames[..3], channel), [A4, A3, A3]);
        assert_eq!(
            get_periods(&frames[15..], channel),
            [1008, 1008, 847, 847, 673, 673, 1008, 1008]
        );
    }
}

#[test]
fn echo_repeats_the_melody_later_and_quieter_until_the_section_ends() {
    let tune = "tempo 150\necho_fade 5\ninstrument it\nvolume 14\ninstrument soft\nvolume 7\n\
                pattern p\nit a4 soft c5:2\npattern chord\nit a3\n\
                play\nmelody p p+4\necho 2\nplay\nharmony chord";
    let frames: Vec<_> = start_test_tune(tune, "").run_frames(50).into_iter().step_by(5).collect();
    assert_eq!(get_periods(&frames, Harmony), [0, 0, A4, C5, C5, 200, A3, 0, 0, A4]);
    assert_eq!(get_volumes(&frames, Harmony), [0, 0, 9, 2, 2, 9, 14, 0, 0, 9]);
}

#[test]
fn echo_of_an_envelope_instrument_is_a_plain_tone() {
    let tune = "tempo 150\ninstrument it\nvolume 15 envelope\nenvelope saw -24\n\
                pattern p\nit a4:4\nplay\nmelody p\necho 1";
    let frames = start_test_tune(tune, "").run_frames(8);
    assert_eq!(get_volumes(&frames[4..], Harmony), [0, 11, 8, 8]);
}

#[test]
fn tune_instrument_shadows_shared_instrument() {
    let tune = "instrument lead\nvolume 3\npattern p\nlead a4 other a4\nplay\nmelody p";
    let shared = "instrument lead\nvolume 15\ninstrument other\nvolume 8";
    let mut harness =
        SoundHarness::new(compile_valid(&[("a.tune", tune), ("instruments.txt", shared)]));
    harness.start_tune("A");
    assert_eq!(get_volumes(&harness.run_frames(7), Melody), [3, 3, 3, 3, 3, 3, 8]);
}

#[test]
fn bom_crlf_and_letter_case_give_identical_bytes() {
    let resave = |text: &str| {
        format!(
            "\u{FEFF}{}",
            text.trim_end().to_uppercase().replace("    ", "\t").replace('\n', " \r\n")
        )
    };
    let mut files: Vec<_> =
        read_game_files().iter().map(|(name, text)| (name.to_uppercase(), resave(text))).collect();
    files.push(("title.tune~".into(), "an editor's backup".into()));
    let resaved = SoundHarness::new(compile_valid(&borrow_files(&files)));
    assert!(resaved.image.banks() == SoundHarness::new(compile_game_sound()).image.banks());
}
