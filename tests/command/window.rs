//! `xeo3 play --watch` in a real window.

use std::fs;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use image::{Rgba, RgbaImage};
use xeo3_fuse::process::Running;

use crate::support::{SCRIPT, TestDirectory, edit_file, expect_exit};

const SCALE: usize = 3;
const WIDTH: usize = 320 * SCALE;
const HEIGHT: usize = 240 * SCALE;
/// The border and the playfield, without the panel.
const PLAYFIELD_BOTTOM: usize = (24 + 160) * SCALE;
const MAGENTA: [bool; 3] = [true, false, true];
const GREEN: [bool; 3] = [false, true, false];

/// An X server that the window fills, with its pixels in a file.
struct XServer<'a> {
    directory: &'a TestDirectory,
    name: String,
    _server: Running,
}

impl<'a> XServer<'a> {
    fn start(directory: &'a TestDirectory) -> Self {
        let mut command = Command::new("Xvfb");
        command.args(["-screen", "0", &format!("{WIDTH}x{HEIGHT}x24"), "-displayfd", "1"]);
        command
            .args(["-nolisten", "tcp", "-noreset", "-nocursor", "-fbdir"])
            .arg(directory.path(""));
        let mut server = Running::start(&mut command).unwrap();
        Self {
            directory,
            name: format!(":{}", server.read_line().unwrap().unwrap()),
            _server: server,
        }
    }

    fn create_xdotool_command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("xdotool");
        command.args(arguments).env("DISPLAY", &self.name);
        command
    }

    fn run_xdotool(&self, arguments: &[&str]) {
        expect_exit(&mut self.create_xdotool_command(arguments), 0);
    }

    /// The top left of a square of a colour that is as big as a sprite at the window's scale.
    fn find_ship(&self, [red, green, blue]: [bool; 3]) -> Option<[usize; 2]> {
        let dump = fs::read(self.directory.path("Xvfb_screen0")).unwrap();
        let (pixels, _) = dump[dump.len() - 4 * WIDTH * HEIGHT..].as_chunks::<4>();
        let has_colour = |position: usize| {
            let [b, g, r, _] = pixels[position];
            (r > 0, g > 0, b > 0) == (red, green, blue)
        };
        let first = (0..WIDTH * PLAYFIELD_BOTTOM).find(|&position| has_colour(position))?;
        let side = |step: usize| {
            (first..pixels.len()).step_by(step).take_while(|&position| has_colour(position)).count()
        };
        ([side(1), side(WIDTH)] == [16 * SCALE; 2]).then_some([first % WIDTH, first / WIDTH])
    }
}

fn wait_until<T>(description: &str, mut poll: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        match poll() {
            Some(value) => return value,
            None => assert!(Instant::now() < deadline, "timeout while waiting for {description}"),
        }
        sleep(Duration::from_millis(30));
    }
}

fn save_ship_image(directory: &TestDirectory, colour: [bool; 3]) {
    let [red, green, blue] = colour.map(|is_lit| 255 * u8::from(is_lit));
    let find_ship = RgbaImage::from_pixel(48, 16, Rgba([red, green, blue, 255]));
    find_ship.save(directory.path("gfx/ship.png")).unwrap();
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn window_takes_keys_and_follows_edits() {
    let directory = TestDirectory::with_sources();
    let endless = "path snipe\nat column 0\n scroll stop\n wait 15000\n";
    fs::write(directory.path(SCRIPT), endless).unwrap();
    save_ship_image(&directory, MAGENTA);
    let server = XServer::start(&directory);
    let mut command = directory.command(&["play", "--level", "starter", "--invincible", "--watch"]);
    let mut game = Running::start(command.env("DISPLAY", &server.name)).unwrap();
    let move_ship = |key: &str, colour, has_moved: fn([usize; 2], [usize; 2]) -> bool| {
        let from = wait_until("the ship", || server.find_ship(colour));
        server.run_xdotool(&["keydown", key]);
        wait_until(key, || server.find_ship(colour).filter(|&to| has_moved(from, to)));
        server.run_xdotool(&["keyup", key]);
    };
    move_ship("q", MAGENTA, |from, to| to[1] < from[1]);

    save_ship_image(&directory, GREEN);
    move_ship("Right", GREEN, |from, to| to[0] > from[0]);

    edit_file(&directory.path(SCRIPT), "scroll", "scrol");
    let mut search = server.create_xdotool_command(&["search", "--name", "no command `scrol`"]);
    wait_until("the error", || search.output().unwrap().status.success().then_some(()));
    move_ship("Left", GREEN, |from, to| to[0] < from[0]);

    server.run_xdotool(&["key", "F5"]);
    let mut search = server.create_xdotool_command(&["search", "--name", "paused"]);
    wait_until("the pause", || search.output().unwrap().status.success().then_some(()));

    server.run_xdotool(&["key", "Escape"]);
    game.expect_exit(0).unwrap();
}
