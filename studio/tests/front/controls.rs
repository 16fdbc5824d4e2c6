use xeo3_engine::base::input::{CONTROLS, read_controls};
use xeo3_machine::{Joystick, Key, Model};

use crate::driver::{MenuDriver, TITLE, get_game};

const DIRECTIONS: [[i32; 2]; 4] = [[0, -1], [0, 1], [-1, 0], [1, 0]];

/// Checks the keys named for up, down, left, right, fire and pause.
pub fn assert_plays_with(driver: &mut MenuDriver, names: &str) {
    let keys: Vec<Key> = names.split(' ').map(|name| name.parse().unwrap()).collect();
    let others: Vec<Key> = Key::ALL.into_iter().filter(|key| !keys.contains(key)).collect();
    assert_eq!((driver.measure_direction(&others), driver.shot_count()), ([0, 0], 0));
    assert_eq!([0, 1, 2, 3].map(|index| driver.measure_direction(&[keys[index]])), DIRECTIONS);
    driver.tap_key(keys[4]);
    assert!(driver.shot_count() > 0);
    driver.tap_key(keys[5]);
    assert!(driver.is_frozen());
    driver.tap_key(keys[5]);
    assert!(!driver.is_frozen());
}

#[test]
fn starting_fire_key_selects_control_scheme() {
    for (fire, keys) in [
        (Key::Space, "q a o p space h"),
        (Key::Digit0, "9 8 6 7 0 h"),
        (Key::Digit5, "4 3 1 2 5 h"),
    ] {
        let mut driver = MenuDriver::at_title();
        driver.start_game(fire);
        assert_plays_with(&mut driver, keys);
        driver.tap_keys("h q y");
        driver.wait_for_text(TITLE);
        driver.start_game(Key::Space);
        assert_plays_with(&mut driver, "q a o p space h");
    }
}

#[test]
fn kempston_works_after_being_held_during_boot() {
    let centred = Joystick::default();
    let fire = Joystick { fire: true, ..centred };
    let mut driver = MenuDriver::power_on(Model::Spectrum128, Some(fire));
    driver.wait_for_text(TITLE);
    driver.push_joystick(centred, 1);
    driver.push_joystick(fire, 4);
    assert!(driver.wait_for_play());
    let joysticks = [
        Joystick { up: true, ..centred },
        Joystick { down: true, ..centred },
        Joystick { left: true, ..centred },
        Joystick { right: true, ..centred },
    ];
    assert_eq!(
        joysticks
            .map(|joystick| driver.measure_direction_during(|it| it.push_joystick(joystick, 4))),
        DIRECTIONS
    );
    driver.push_joystick(fire, 4);
    assert!(driver.shot_count() > 0);
}

#[test]
fn floating_bus_is_ignored() {
    for model in Model::ALL_50_HZ {
        let mut driver = MenuDriver::power_on(model, None);
        driver.run_frames(200, &[]);
        driver.assert_shows(TITLE);
        driver.start_game(Key::Space);
        for _ in 0..100 {
            driver.run_frame(&[]);
            assert_eq!(driver.read_byte(CONTROLS), 0);
        }
    }
}

#[test]
fn noisy_kempston_port_is_ignored() {
    let mut driver = MenuDriver::power_on(Model::Spectrum128, None);
    let mut rng = fastrand::Rng::with_seed(1);
    let mut run = |driver: &mut MenuDriver, frames: u64| {
        let end = driver.machine.frame() + frames;
        while driver.machine.frame() < end {
            // Mostly zeros, which is what an interface gives.
            let [right, left, down, up, fire] = [(); 5].map(|()| rng.u8(..) < 8);
            driver.machine.set_kempston(Some(Joystick { right, left, down, up, fire }));
            driver.machine.step();
        }
    };
    run(&mut driver, 60);
    driver.assert_shows(TITLE);
    driver.machine.hold_keys(&[Key::Space]);
    run(&mut driver, 160);
    assert!(driver.shot_count() > 0);
    assert_eq!(driver.measure_direction_during(|it| run(it, 30)), [0, 0]);
}

#[test]
fn read_controls_takes_at_most_380_t_states() {
    let mut machine = MenuDriver::at_title().machine.clone();
    machine.edit_registers(|it| (it.iff1, it.iff2) = (false, false));
    machine.set_frame_t(100);
    let taken = machine.call(get_game().image.address(read_controls)).unwrap();
    assert!(taken <= 380, "it takes {taken}");
}
