use xeo3_assets::parse::settings::GAME_FILE;
use xeo3_engine::base::state::{LEVEL, Outcome, PLAYER};
use xeo3_engine::gameplay::actor::ACTORS;
use xeo3_engine::runtime::session::new_game;
use xeo3_format::records::{FULL_BAR, Sounds};
use xeo3_machine::{Key, Model};
use xeo3_studio::Session;
use xeo3_testing::driver::{DOWN, FIRE, GameDriver, LEFT, PAUSE, RIGHT, UP};
use xeo3_testing::sources::{CLEAR, ink};

use super::{build_level, create_sources, create_wall_map};

fn get_position(driver: &GameDriver) -> [i32; 2] {
    [driver.ship().x, driver.ship().y]
}

#[test]
fn ship_moves_in_eight_directions_and_banks() {
    let built = build_level("");
    let start = GameDriver::new(&built);
    let choices =
        |less, more| [(vec![], 0), (vec![less], -2), (vec![more], 2), (vec![less, more], 0)];
    for (horizontal_keys, dx) in choices(LEFT, RIGHT) {
        for (vertical_keys, dy) in choices(UP, DOWN) {
            let mut driver = start.clone();
            driver.step_frames(5, &[horizontal_keys.clone(), vertical_keys].concat());
            assert_eq!(get_position(&driver), [40 + 5 * dx, 80 + 5 * dy]);
            let frame =
                driver.read_byte(ACTORS.sprite_frame) - driver.read_byte(LEVEL.ship_sprite_frame);
            assert_eq!(frame, [1, 0, 2][(dy / 2 + 1) as usize]);
        }
    }
}

#[test]
fn opposite_controls_cancel_while_firing() {
    let built = build_level("");
    let mut driver = GameDriver::new(&built);
    let keys: Vec<Key> = Key::ALL.into_iter().filter(|&key| key != PAUSE).collect();
    driver.step_frames(20, &keys);
    assert_eq!((get_position(&driver), driver.shot_count()), ([40, 80], 3));
}

#[test]
fn ship_stays_inside_playfield() {
    let built = build_level("");
    let mut driver = GameDriver::new(&built);
    driver.step_frames(60, &[UP, LEFT]);
    assert_eq!(get_position(&driver), [8, 8]);
    driver.step_frames(130, &[DOWN, RIGHT]);
    let [x, y] = get_position(&driver);
    assert!((220..=232).contains(&x) && (150..=152).contains(&y), "{x}, {y}");
}

#[test]
fn input_latency_is_at_most_two_frames() {
    let built = build_level("");
    let start = GameDriver::new(&built);
    for wait in (1000..start.machine.model().frame_length() - 2000).step_by(4000) {
        let mut machine = start.machine.clone();
        machine.run_until_true(u32::MAX, &mut |it| it.frame_t() >= wait || it.is_halted()).unwrap();
        machine.set_frame_t(machine.frame_t().max(wait));
        machine.press(UP);
        // The rest of this frame, and two more.
        machine.run_frames(3);
        let screen = machine.shown_screen();
        assert!((70..76).any(|y| screen.pixel(48, y)), "pressed at T-state {wait}");
    }
}

#[test]
fn bullet_damages_shield_once_with_flash_and_sound() {
    let built = build_level("wave 1 ghost on shoot, x 120, y 80\npath shoot\nfire left");
    let mut driver = GameDriver::new(&built);
    let colour = driver.read_byte(ACTORS.attribute);
    driver.wait_until(&[], |it| it.shield() < FULL_BAR);
    assert_ne!(driver.read_byte(ACTORS.attribute), colour);
    driver.step_frames(40, &[]);
    assert_eq!((driver.shield(), driver.count_sound(Sounds::hurt)), (FULL_BAR - 20, 1));
    assert_eq!((driver.read_byte(ACTORS.attribute), driver.bullets().len()), (colour, 0));
    assert_eq!(driver.panel_bars()[0], FULL_BAR - 20);
}

#[test]
fn ship_hit_box_is_smaller_than_sprite() {
    let built = build_level("wave 1 rock on left, x 70, y 80");
    let start = GameDriver::new(&built);
    // The hit boxes are 6 and 14 pixels high, and the sprites 16.
    for (offset, is_hurt) in [(-10, false), (-9, true), (9, true), (10, false)] {
        let mut driver = start.clone();
        driver.move_ship(40, 80 + offset);
        driver.step_frames(50, &[]);
        assert_eq!(driver.shield() < FULL_BAR, is_hurt, "at {offset}");
    }
}

#[test]
fn crash_damages_both_and_grants_immunity() {
    let built = build_level("wave 1 tank, x 44, y 80");
    let mut driver = GameDriver::new(&built);
    driver.wait_until(&[], |it| it.shield() < FULL_BAR);
    assert_eq!((driver.shield(), driver.single_actor().hits), (FULL_BAR - 28, 198));
    assert_eq!(driver.wait_until(&[], |it| it.shield() < FULL_BAR - 28), 25);
}

#[test]
fn hazard_damages_ship_and_effect_does_not() {
    for (actor_type, is_hurt) in [("flame", true), ("spark on left", false)] {
        let built = build_level(&format!("wave 1 {actor_type}, x 44, y 80"));
        let mut driver = GameDriver::new(&built);
        driver.step_frames(5, &[]);
        assert_eq!(driver.shield() < FULL_BAR, is_hurt);
    }
}

#[test]
fn terrain_damages_shield_on_each_contact_frame() {
    let built = create_sources("", "").map(&create_wall_map(10)).build();
    let mut driver = GameDriver::new(&built);
    driver.step_frames(70, &[]);
    // Eight pixels of ship pass through eight of wall.
    assert_eq!((driver.shield(), driver.count_sound(Sounds::scrape)), (FULL_BAR - 15 * 3, 15));
}

#[test]
fn difficulty_selects_lives_damage_and_bullet_speed() {
    let commands = "wave 1 ghost on shoot, x 200, y 80\npath shoot\nfire left, speed 2";
    let sources = create_sources(commands, "").rules("lives", ["5", "3", "2"]);
    let sources = sources.rules("bullet_damage", ["10", "20", "30"]);
    let built = sources.rules("bullet_speed_percent", ["75", "100", "125"]).build();
    for (difficulty, (lives, damage, travel)) in (0..).zip([(5, 10, 60), (3, 20, 80), (2, 30, 100)])
    {
        let mut session = Session::new(&built.game, Model::Spectrum128);
        let (address, location) = (built.game.image.address(new_game), session.locate(new_game));
        let is_at_new_game =
            &mut |it: &xeo3_machine::Machine| it.pc() == address && it.locate(address) == location;
        session.machine.run_until_true(u32::MAX, is_at_new_game).unwrap();
        session.write_bytes(PLAYER.difficulty, &[difficulty]);
        let mut driver = GameDriver::from_session(session);
        let [from, _] = driver.bullets()[0];
        driver.step_frames(40, &[]);
        assert_eq!(from - driver.bullets()[0][0], travel);
        driver.wait_until(&[FIRE], |it| it.shield() < FULL_BAR);
        assert_eq!((driver.read_byte(PLAYER.lives), driver.shield()), (lives, FULL_BAR - damage));
    }
}

#[test]
fn fourth_frame_alternates_with_the_first_in_level_flight() {
    let pixel = |x, y| if x % 16 >= x / 16 && (4..12).contains(&y) { ink(7) } else { CLEAR };
    let built = create_sources("", "").image("ship", [64, 16], pixel).build();
    let mut driver = GameDriver::new(&built);
    for (keys, expected) in [(&[][..], [0, 0, 3, 3]), (&[UP], [1; 4]), (&[DOWN], [2; 4])] {
        let mut frames = [0; 4].map(|_| {
            driver.step_frame(keys);
            driver.read_byte(ACTORS.sprite_frame) - driver.read_byte(LEVEL.ship_sprite_frame)
        });
        frames.sort();
        assert_eq!(frames, expected);
    }
}

#[test]
fn ship_flies_out_unharmed_and_ignores_the_controls_if_enabled() {
    for flies_out in [false, true] {
        let sources = create_sources("scroll stop", "").map(&create_wall_map(20));
        let built =
            sources.add_settings(GAME_FILE, "ship", &format!("fly_out = {flies_out}")).build();
        let mut driver = GameDriver::new(&built);
        driver.wait_until(&[], |it| !it.is_playing() || it.ship().x > 40);
        let mut positions = vec![get_position(&driver)];
        while driver.is_playing() {
            driver.step_frame(&[LEFT, UP, FIRE]);
            positions.push(get_position(&driver));
            assert!(positions.len() < 60, "timeout: the ship did not leave");
        }
        assert!(driver.has_outcome(Outcome::Cleared));
        assert_eq!((driver.shield(), driver.shot_count()), (FULL_BAR, 0));
        assert!(positions.is_sorted() && positions.iter().all(|[_, y]| *y == 80), "{positions:?}");
        assert_eq!((driver.ship().x > 210, driver.ship().is_sprite), (flies_out, !flies_out));
    }
}
