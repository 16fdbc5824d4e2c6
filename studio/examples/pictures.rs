//! Regenerates the images of play in `docs/images`, at fixed points of the autopilot's runs:
//!
//! ```text
//! cargo run -p xeo3-studio --example pictures
//! ```

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;
use xeo3_game::output::FileWriter;
use xeo3_game::{Game, Options};
use xeo3_machine::Screen;
use xeo3_studio::bots::Bot;
use xeo3_studio::playthrough::FrameRecord;
use xeo3_studio::record::{Clip, encode_gif, encode_png, scale_screen};
use xeo3_studio::run::RunConfig;
use xeo3_studio::session::StartPoint;

const SCALE: usize = 2;
const CLIP_FRAMES: usize = 110;
/// The levels, from 0, whose screenshot is of the boss.
const BOSS_STILLS: [usize; 2] = [2, 5];

/// Play a third of the way through a level, and a third of the way through its boss fight.
struct Samples {
    clip: Vec<Screen>,
    boss_clip: Vec<Screen>,
}

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let game = xeo3_game::build(&root, &Options::default())?;
    let levels = (0..game.levels.len()).into_par_iter().map(|level| sample_level(&game, level));
    let levels = levels.collect::<Result<Vec<_>>>()?;

    let directory = root.join("docs/images");
    fs::create_dir_all(&directory)?;
    let save = |name: String, bytes: Vec<u8>| {
        println!("docs/images/{name}: {} KB", bytes.len().div_ceil(1000));
        FileWriter::new(&root).write_file(&directory.join(name), &bytes)
    };
    for (index, level) in levels.iter().enumerate() {
        let clip = if BOSS_STILLS.contains(&index) { &level.boss_clip } else { &level.clip };
        save(format!("level-{}.png", index + 1), encode_png(&scale_screen(&clip[0], SCALE))?)?;
    }
    let clips = levels.iter().map(|level| &level.clip).chain([&levels[0].boss_clip]);
    save("play.gif".into(), encode_gif(&clips.flatten().cloned().collect::<Vec<_>>(), SCALE)?)?;
    Ok(())
}

fn sample_level(game: &Game, level: usize) -> Result<Samples> {
    let playthrough =
        RunConfig::new(Bot::Auto, StartPoint::Level(level)).run_playthrough(game, |_| true)?;
    let records = &playthrough.records;
    let list_frames = |predicate: &dyn Fn(&FrameRecord) -> bool| {
        (0..records.len()).filter(|&frame| predicate(&records[frame])).collect::<Vec<_>>()
    };
    let last_column = playthrough.last_record().column;
    let play_frames = list_frames(&|record| record.boss_slots == 0);
    let boss_frames = list_frames(&|record| record.boss_slots != 0 && record.column == last_column);
    let capture_clip = |frames: &[usize]| {
        let start = *frames.get(frames.len() / 3).context("the level has no boss")?;
        anyhow::Ok(
            Clip::from_playthrough(&playthrough, start..start + CLIP_FRAMES)?.capture_screens(),
        )
    };
    Ok(Samples { clip: capture_clip(&play_frames)?, boss_clip: capture_clip(&boss_frames)? })
}
