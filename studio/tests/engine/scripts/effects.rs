//! Text and flashes.

use xeo3_format::panel::STATUS_FIELD;
use xeo3_format::records::FULL_BAR;
use xeo3_format::screen::RED;
use xeo3_testing::driver::{FIRE, GameDriver, PAUSE};

use super::create_sources;

#[test]
fn text_shows_page_by_page_and_then_restores_the_status() {
    let built =
        create_sources("text \"Hold on, #2: Huge ship ahead\" for 40 # comment", "").build();
    let mut driver = GameDriver::new(&built);
    for expected in ["HOLD ON, #2:", "HUGE SHIP", "AHEAD", "PLAIN"] {
        driver.step_frames(30, &[]);
        assert_eq!(driver.panel_text(STATUS_FIELD), expected);
        driver.step_frames(10, &[]);
    }
}

#[test]
fn text_covers_the_health_bar_while_the_boss_is_hit() {
    let script = "wave 1 chief on taunt, x 80\npath taunt\ntext \"fool\" for 100";
    let built =
        create_sources(script, "chief = { sprite = 'test/block', role = 'boss', hits = 2 }")
            .build();
    let mut driver = GameDriver::new(&built);
    driver.step_frames(20, &[]);
    driver.fire_once();
    driver.step_frames(30, &[]);
    assert_eq!(driver.panel_text(STATUS_FIELD), "FOOL");
    driver.step_frames(80, &[]);
    assert_eq!(driver.panel_bar(STATUS_FIELD), FULL_BAR / 2);
}

#[test]
fn border_flashes_at_most_three_times_a_second() {
    let script =
        "wave 1 ghost on strobe, x 9\npath strobe\nrepeat\nflash border red for 1\nwait 1\nend";
    let built = create_sources(script, "").build();
    let mut driver = GameDriver::new(&built);
    let read_border = |_| {
        driver.run_frame(&[]);
        driver.machine.border()
    };
    let borders: Vec<_> = (0..200).map(read_border).collect();
    let counts = borders.windows(50).map(|second| second.iter().filter(|it| **it == RED).count());
    assert_eq!(counts.max(), Some(3));
    assert!(borders.iter().all(|colour| [0, RED].contains(colour)));
}

#[test]
fn screen_flash_colours_one_frame_and_leaves_no_trace() {
    for delay in [20, 21] {
        let [plain, flashing] = ["", "flash screen red for 6"].map(|flash| {
            create_sources(&format!("wave 3 dart on left, x 200\nwait {delay}\n{flash}"), "")
                .build()
        });
        let mut drivers = [&plain, &flashing].map(GameDriver::new);
        let (mut border_count, mut playfield_count) = (0, 0);
        for _ in 0..50 {
            let [expected, actual] = drivers.each_mut().map(|driver| {
                driver.run_frame(&[FIRE]);
                let screen = driver.machine.shown_screen();
                (0..160 * 240)
                    .map(|index| screen.colour(8 + index % 240, index / 240) % 8)
                    .collect::<Vec<_>>()
            });
            border_count += usize::from(drivers[1].machine.border() == RED);
            if actual != expected {
                assert!(
                    actual.iter().zip(expected).all(|(actual, expected)| *actual == expected ^ RED)
                );
                playfield_count += 1;
            }
        }
        assert_eq!((border_count, playfield_count), (6, 1));
    }
}

#[test]
fn border_is_black_outside_play() {
    let built = create_sources("flash border red for 100", "").build();
    let mut driver = GameDriver::new(&built);
    driver.run_frames(5, &[]);
    assert_eq!(driver.machine.border(), RED);
    driver.run_frames(5, &[PAUSE]);
    assert_eq!((driver.is_playing(), driver.machine.border()), (false, 0));
}
