use xeo3_engine::base::state::PLAYER;
use xeo3_format::records::Sounds;
use xeo3_testing::driver::{FIRE, GameDriver, RIGHT};

use super::{build_level, create_sources};

fn get_colour(driver: &GameDriver, x: usize, y: usize) -> u8 {
    driver.drawn_screen().colour(x + 8, y)
}

#[test]
fn hit_flashes_enemy_and_plays_sound() {
    for colour in ["yellow", "white"] {
        let enemies = format!("it = {{ sprite = 'test/block', colour = '{colour}', hits = 2 }}");
        let built = create_sources("wave 1 it, x 100, y 80", &enemies).build();
        let mut driver = GameDriver::new(&built);
        let usual = get_colour(&driver, 100, 80);
        driver.fire_once();
        assert_ne!(get_colour(&driver, 100, 80), usual);
        driver.step_frames(4, &[]);
        assert_eq!((get_colour(&driver, 100, 80), driver.count_sound(Sounds::hit)), (usual, 1));
        driver.fire_once();
        driver.wait_until(&[], |it| it.actors().is_empty());
    }
}

#[test]
fn death_path_spawns_enemies() {
    let commands = "wave 1 pod, x 100, y 80
        path split\nspawn dart on rise at 0, -10\nspawn dart on rise at 0, 10, mirrored\nvanish
        path rise\nmove 0, -1 for 20\nwait 1";
    let built =
        create_sources(commands, "pod = { sprite = 'test/block', death = 'split' }").build();
    let mut driver = GameDriver::new(&built);
    driver.fire_once();
    driver.step_frames(30, &[]);
    let positions: Vec<_> = driver.actors().iter().map(|it| [it.x, it.y]).collect();
    assert_eq!(positions, [[100, 50], [100, 110]]);
}

#[test]
fn wave_spawns_with_gap_and_step() {
    let built = build_level("wave 3 dart on left, x 200, y 20, gap 10, step 0, 16");
    let mut driver = GameDriver::new(&built);
    driver.step_frames(49, &[]);
    let positions: Vec<_> = driver.actors().iter().map(|it| [it.x, it.y]).collect();
    assert_eq!(positions, [[150, 20], [160, 36], [170, 52]]);
}

#[test]
fn destroying_whole_wave_awards_bonus() {
    let built = build_level("wave 3 dart on left, x 200, y 80, gap 40, bonus leave_coin");
    let mut driver = GameDriver::new(&built);
    driver.wait_until(&[FIRE], |it| it.score() >= 3 * 80);
    assert_eq!((driver.score(), driver.count_sound(Sounds::bonus)), (3 * 80 + 500, 1));
    driver.wait_until(&[RIGHT], |it| it.read_byte(PLAYER.bars.coins) > 0);
}

#[test]
fn escaped_member_forfeits_bonus() {
    let built =
        build_level("wave 2 dart on left, x 30, y 20, gap 60, step 100, 60, bonus leave_coin");
    let mut driver = GameDriver::new(&built);
    driver.wait_until(&[FIRE], |it| it.score() > 0);
    driver.wait_until(&[], |it| it.actors().is_empty());
    assert_eq!(driver.score(), 80);
}

const FAMILY: &str = "wave 1 dart on parent, x 200, y 80
    path parent\nchild dart at 0, -30\nchild dart on sway at -10, 30
    move -1.3, 0.7 for 20\ncircle radius 12\nmove 0, -0.7 for 20\nwait 1
    path sway\nrepeat\nmove 1, 0 for 10\nmove -1, 0 for 10\nend";

#[test]
fn children_follow_parent_and_die_with_it() {
    let built = build_level(FAMILY);
    let mut driver = GameDriver::new(&built);
    for frame in 1..140 {
        let [parent, still, swaying] = driver.actors()[..] else { panic!("a child is missing") };
        assert_eq!([still.x - parent.x, still.y - parent.y], [0, -30]);
        let sway = -i32::abs(frame % 20 - 10);
        assert_eq!([swaying.x - parent.x, swaying.y - parent.y], [sway, 30]);
        driver.step_frame(&[]);
    }
    driver.fire_once();
    driver.wait_until(&[], |it| it.actors().is_empty());
    assert_eq!(driver.score(), 3 * 80);
}

#[test]
fn reused_child_slot_has_no_parent() {
    let built = build_level(&FAMILY.replacen('\n', "\nwait 200\nwave 1 rock, x 200, y 20\n", 1));
    let mut driver = GameDriver::new(&built);
    driver.step_frames(140, &[]);
    driver.move_ship(40, 50);
    driver.fire_once();
    driver.step_frames(60, &[]);
    assert_eq!((driver.score(), driver.actors().len()), (80, 3));
    driver.move_ship(40, 80);
    driver.fire_once();
    driver.step_frames(10, &[]);
    assert_eq!(driver.single_actor().y, 20);
}

#[test]
fn children_leave_with_parent_without_score() {
    let built = build_level(
        "wave 1 dart on leave, x 60, y 20\npath leave\nchild dart at 90, 0\nmove -2, 0 for 1",
    );
    let mut driver = GameDriver::new(&built);
    assert_eq!(driver.wait_until(&[], |it| it.actors().is_empty()), 34);
    assert_eq!(driver.score(), 0);
}
