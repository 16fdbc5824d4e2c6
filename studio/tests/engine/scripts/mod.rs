//! The script language, run on the emulated machine. The ship starts with its centre at 40, 80.

mod bosses;
mod branches;
mod children;
mod effects;
mod kinematics;
mod motion;
mod timeline;

use xeo3_testing::driver::GameDriver;
use xeo3_testing::sources::Sources;

const ENEMIES: &str = r#"
dart = { sprite = "test/block", score = 80 }
tank = { sprite = "test/block", hits = 200 }
rock = { sprite = "test/block", role = "obstacle" }
ghost = { role = "effect" }
eye = { role = "weak_point" }
"#;

/// The sources of a level whose timeline starts with `commands`, which may also define paths.
fn create_sources(commands: &str, enemies: &str) -> Sources {
    Sources::new(&format!("at column 0\n{commands}"), &format!("{ENEMIES}{enemies}"))
}

fn get_positions(driver: &GameDriver) -> Vec<[i32; 2]> {
    driver.actors().iter().map(|actor| [actor.x, actor.y]).collect()
}
