//! Random levels that use every command must not crash or hang the engine.

use std::fmt::Write;

use fastrand::Rng;
use xeo3_machine::Key;

use crate::run::{Run, create_rngs};
use crate::sample::*;

const PATH_COUNT: usize = 6;
const ENEMY_COUNT: usize = 6;
const ROLES: [&str; 9] =
    ["enemy", "enemy", "boss", "weak_point", "obstacle", "hazard", "effect", "coin", "rear_shot"];

struct LevelGenerator(Rng);

impl LevelGenerator {
    fn choose(&mut self, words: &[&'static str]) -> &'static str {
        words[self.0.usize(..words.len())]
    }

    fn include_randomly(&mut self, text: String) -> String {
        if self.0.bool() { text } else { String::new() }
    }

    fn generate_path(&mut self) -> String {
        format!("p{}", self.0.usize(..PATH_COUNT))
    }

    fn enemy_name(&mut self) -> String {
        format!("k{}", self.0.usize(..ENEMY_COUNT))
    }

    fn speed(&mut self) -> &'static str {
        self.choose(&["0", "0", "-1", "1", "-2", "0.3", "-7.5", "7.5"])
    }

    fn direction(&mut self) -> &'static str {
        self.choose(&["aimed", "ahead", "left", "33", "-360"])
    }

    fn enemies(&mut self) -> String {
        let mut text = String::new();
        for name in
            (0..ENEMY_COUNT).map(|index| format!("k{index}")).chain(["gun".into(), "hulk".into()])
        {
            let (role, appearance) = match name.as_str() {
                "hulk" => ("boss", "sprite = 'sample/hulk'"),
                _ => (
                    self.choose(&ROLES),
                    self.choose(&[
                        "",
                        "sprite = 'sample/bug'",
                        "sprite = 'sample/bug'\nframes = 1\nmasked = false",
                    ]),
                ),
            };
            let (path, death) = (
                format!("path = '{}'", self.generate_path()),
                format!("death = '{}'", self.generate_path()),
            );
            let (path, death) = (self.include_randomly(path), self.include_randomly(death));
            let (hits, armoured) = (self.choose(&["1", "3", "255"]), self.0.u8(..4) == 0);
            writeln!(text, "[{name}]\nrole = '{role}'\n{appearance}\n{path}\n{death}").unwrap();
            writeln!(text, "score = 9999").unwrap();
            if matches!(role, "enemy" | "boss") {
                writeln!(text, "hits = {hits}\narmoured = {armoured}").unwrap();
            }
        }
        text
    }

    fn motion(&mut self) -> String {
        let frames = self.choose(&["1", "2", "9", "40"]);
        match self.0.u8(..7) {
            0 => format!("move -1, 0 for 1\naccelerate 0.1, -0.1 for {frames}"),
            1 => format!("circle radius {frames}0, turns 0.3, speed 2, heading up"),
            2 => "curve through -30, 9 -60, -40 speed 3".into(),
            3 => format!("home speed 3 for {frames}"),
            4 => format!("wait {frames}"),
            _ => format!("move {}, {} for {frames}", self.speed(), self.speed()),
        }
    }

    /// A path calls only the last path, which calls none, so there is no recursion.
    fn step(&mut self, may_call: bool) -> String {
        let offset = format!("at {}, {}", self.0.i8(-100..=100) / 2, self.0.i8(-100..=100) / 2);
        match self.0.u8(..24) {
            0 => format!("face {}\nturn 90", self.direction()),
            1 | 2 => format!("fire {}, count {}, speed 4", self.direction(), self.0.u8(1..=16)),
            3 if may_call => format!("call p{}", PATH_COUNT - 1),
            4 => format!("{}\ngoto {}", self.motion(), self.generate_path()),
            5 | 6 => format!(
                "when hits {} goto {}",
                self.choose(&["1", "2", "254"]),
                self.generate_path()
            ),
            7..=9 => format!("{} {}", self.choose(&["become", "play", "show"]), self.enemy_name()),
            10 | 11 => format!(
                "spawn {} on {} {offset}, mirrored",
                self.enemy_name(),
                self.generate_path()
            ),
            12..=14 => format!("child {} {offset}", self.enemy_name()),
            15 => self.choose(&["mirror x", "mirror y", "align 8", "sync", "sound hit"]).into(),
            16 => self.choose(&["die", "vanish"]).into(),
            17 | 18 => {
                let count = self.choose(&["", "2", "255"]);
                format!("repeat {count}\n{}\n{}\nend", self.step(may_call), self.motion())
            }
            _ => self.motion(),
        }
    }

    fn generate_wave(&mut self, count: u8, enemy: &str) -> String {
        let (x, bonus) =
            (format!("x {}", self.0.i32(-8..=247)), format!("bonus {}", self.generate_path()));
        let (x, bonus) = (self.include_randomly(x), self.include_randomly(bonus));
        let (y, gap) = (self.0.i32(-40..=215) / 2 + 40, self.0.u8(1..20));
        let turned = self.choose(&["", "", "behind", "mirrored"]);
        format!(
            "wave {count} {enemy} on {} y {y} gap {gap} {x} {bonus} {turned}",
            self.generate_path()
        )
    }

    fn script(&mut self) -> String {
        let mut lines = Vec::new();
        for index in 0..PATH_COUNT {
            lines.push(format!("path p{index}"));
            lines.extend((0..self.0.u8(..7)).map(|_| self.step(index < PATH_COUNT - 1)));
        }
        let last = self.0.usize(40..COLUMNS);
        for column in (0..last).step_by(12) {
            let (count, enemy_name) = (self.0.u8(1..12), self.enemy_name());
            lines.extend([format!("at column {column}"), self.generate_wave(count, &enemy_name)]);
            let commands = [
                "checkpoint",
                "wait 30",
                "scroll 0.5",
                "scroll 1",
                "scroll stop\nwait 9\nscroll 1",
            ];
            lines.push(self.choose(&commands).into());
        }
        let boss = format!("at column {last}\nscroll stop\n{}", self.generate_wave(1, "hulk"));
        lines.push(self.include_randomly(boss));
        lines.join("\n")
    }

    fn cells(&mut self) -> Vec<u32> {
        let mut cells = create_cells();
        for _ in 0..self.0.u8(..25) {
            let at = self.0.usize(COLUMNS..18 * COLUMNS);
            cells[at] = if self.0.bool() { GUN } else { self.0.u32(1..=4) | self.0.u32(..8) << 29 };
        }
        cells
    }
}

#[test]
fn valid_random_level_runs_without_crash_or_hang() {
    let (mut attempt_count, mut success_count) = (0, 0);
    for rng in create_rngs(12) {
        let mut generator = LevelGenerator(rng);
        let sample = Sample::new()
            .with_file(SCRIPT, generator.script())
            .with_file(ENEMIES, generator.enemies());
        let mut sample = sample.with_layer_data(&format_csv(&generator.cells()));
        sample.options.invincible = generator.0.u8(..4) > 0;
        sample.options.at = Some(generator.0.usize(..60));
        attempt_count += 1;
        let Ok(game) = sample.try_build().inspect_err(|diagnostics| println!("{diagnostics}"))
        else {
            continue;
        };
        success_count += 1;
        let mut direction_key = Key::Q;
        Run::start(&game).play(900, |frame| {
            if frame % 16 == 0 {
                direction_key = generator.0.choice([Key::Q, Key::A, Key::O, Key::P]).unwrap();
            }
            vec![direction_key, Key::Space]
        });
    }
    assert!(
        success_count * 3 >= attempt_count * 2,
        "only {success_count} of {attempt_count} levels were valid"
    );
}
