//! The rules of play. Each test builds its own level, with the settings in `testing/src/base`.
//!
//! The ship starts with its centre at 40, 80.

mod bosses;
mod chain;
mod charge;
mod enemies;
mod enemy_bullets;
mod lives;
mod load_control;
mod map_actors;
mod pickups;
mod power;
mod ship;
mod shot_effects;
mod weapons;

use xeo3_assets::parse::settings::WEAPONS_FILE;
use xeo3_testing::driver::GameDriver;
use xeo3_testing::sources::{Built, Map, SOLID, Sources, blank_map, tile};

const ENEMIES: &str = r#"
drone = { sprite = "test/block", score = 50, death = "leave_coin" }
dart = { sprite = "test/block", score = 80 }
tank = { sprite = "test/block", hits = 200 }
rock = { sprite = "test/block", role = "obstacle" }
flame = { sprite = "test/block", role = "hazard", masked = false }
ghost = { role = "effect" }
"#;

/// The sources of a level whose timeline starts with `commands`, which may also define paths.
fn create_sources(commands: &str, enemies: &str) -> Sources {
    Sources::new(&format!("at column 0\n{commands}"), &format!("{ENEMIES}{enemies}"))
}

fn build_level(commands: &str) -> Built {
    create_sources(commands, "").build()
}

/// The sources of a level whose only weapon fires a shot with `shot_settings`, 8 pixels a frame.
fn create_sources_with_shot(commands: &str, enemies: &str, shot_settings: &str) -> Sources {
    let weapons = format!(
        "shot.test = {{ picture = 'test/plain', velocity = [8, 0], {shot_settings} }}
        extra = {{ rear = 'test', upper = 'test', lower = 'test' }}
        grade = [{{ name = 'Test', shot = 'test', offsets = [0], delay = 7, sound = 'shot' }}]"
    );
    create_sources(commands, enemies).file(WEAPONS_FILE, &weapons)
}

/// The remaining hits of each actor, in slot order.
fn get_hits(driver: &GameDriver) -> Vec<u16> {
    driver.actors().iter().map(|actor| actor.hits.into()).collect()
}

/// A map with a wall across the ship's row at `column`.
fn create_wall_map(column: usize) -> Map {
    let mut map = blank_map(200);
    map[column][7..13].fill(tile(2, SOLID));
    map
}
