//! The image of a level.

use image::{Rgb, RgbImage};
use xeo3_studio::bots::Bot;
use xeo3_studio::map::{
    CHECKPOINT, DROPPED, ENEMIES, ENEMY_GRAPH_BOTTOM, FOOTER_HEIGHT, LOAD, PIXELS_PER_ENEMY,
    PLAYFIELD_TOP, ROW_HEIGHT, ROW_WIDTH, WAVE_COLOURS, draw_map,
};
use xeo3_testing::sources::{Sources, blank_map, ink};

use crate::support::{build_wall, create_level, create_run, report_run};

fn get_playfield_pixel(image: &RgbImage, x: u32, y: u32) -> Rgb<u8> {
    image[(x, PLAYFIELD_TOP + y)]
}

#[test]
fn map_shows_terrain_trail_checkpoint_load_and_the_figures_of_check() {
    let script = "path dive\n move -1, 1 for 1\n\
                  at column 40\n wave 1 rock on dive, x 200, y 20\nat column 60\n checkpoint";
    let mut terrain = blank_map(210);
    build_wall(&mut terrain, 204..208, 18..20);
    let built = create_level(0, script).map(&terrain).build();
    let map = draw_map(&built.game, 0, &create_run(Bot::Still)).unwrap();
    assert_eq!(map.statistics, report_run(&built.game, create_run(Bot::Still)).statistics);
    assert_eq!(map.image.dimensions(), (ROW_WIDTH, 2 * ROW_HEIGHT + FOOTER_HEIGHT));
    let get_pixel = |x, y| get_playfield_pixel(&map.image, x, y);

    let get_wall_pixel = |y| get_pixel(204 * 8 - ROW_WIDTH, ROW_HEIGHT + y);
    assert_eq!(get_wall_pixel(143), Rgb([0; 3]));
    std::assert_matches!(get_wall_pixel(144), Rgb([0, 1..=255, 1..=255]), "the wall is cyan");
    assert_eq!(get_pixel(60 * 8, 80), CHECKPOINT);
    // The enemy moves left at the speed of the scroll, so its trail on the map is vertical.
    let start_x = 40 * 8 + 4 - 240 + 200;
    let is_trail = |x| (30..150).all(|y| get_pixel(x, y) == WAVE_COLOURS[0]);
    assert!((start_x - 2..=start_x + 2).any(is_trail));
    let count_bar_pixels = |column: u32, colour| {
        (0..ENEMY_GRAPH_BOTTOM).filter(|&y| map.image[(8 * column, y)] == colour).count() as u32
    };
    assert!(count_bar_pixels(45, LOAD) > 0 && count_bar_pixels(45, DROPPED) == 0);
    assert_eq!([45, 90].map(|column| count_bar_pixels(column, ENEMIES)), [PIXELS_PER_ENEMY, 0]);
}

#[test]
fn big_boss_trail_starts_at_the_right_edge() {
    let script = "path enter\n move -1, 0 for 90\n repeat\n move 0, 0 for 99\n end\n\
                  at column 80\n scroll stop\n wave 1 giant on enter, y 80";
    let enemies = r#"giant = { sprite = "test/giant", role = "boss", hits = 5 }"#;
    let sources = Sources::new(script, enemies).image("giant", [64, 64], |_, _| ink(2));
    let built = sources.map(&blank_map(100)).build();
    let image = draw_map(&built.game, 0, &create_run(Bot::Still)).unwrap().image;
    let trail: Vec<u32> = (0..image.width())
        .filter(|&x| get_playfield_pixel(&image, x, 80) == WAVE_COLOURS[0])
        .collect();
    let right_edge = 8 * 81;
    assert!(trail[0] > right_edge - 100 && trail[trail.len() - 1] > right_edge, "{trail:?}");
}
