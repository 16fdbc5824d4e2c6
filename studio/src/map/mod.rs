//! A whole level as one image: its terrain, waves and checkpoints above a graph of its load.

mod trails;

use anyhow::Result;
use image::{GenericImageView, Rgb, RgbImage, imageops};
use xeo3_assets::compile::level::Level;
use xeo3_format::screen::{PLAYFIELD_LINES, SPRITE_SIZE};
use xeo3_game::Game;
use xeo3_machine::PALETTE;

use crate::check::RunStatistics;
use crate::drawing::{WHITE, draw_text, fill_rectangle};
use crate::playthrough::{FrameRecord, Playthrough};
use crate::profile::{get_profiled_config, run_sampled};
use crate::run::RunConfig;
use crate::sampler::assemble_samples;
use trails::{Trails, record_trails};

/// The level is split into rows of this many pixels, so that the image fits on a monitor.
pub const ROW_WIDTH: u32 = 1600;
// The y offset of each part of a row.
pub const PLAYFIELD_TOP: u32 = 14;
const LABELS_TOP: u32 = PLAYFIELD_TOP + PLAYFIELD_LINES as u32 + 4;
const GRAPH_TOP: u32 = LABELS_TOP + LABEL_LINE_COUNT as u32 * LINE_HEIGHT;
pub const ENEMY_GRAPH_BOTTOM: u32 = GRAPH_TOP + GRAPH_HEIGHT + 4 + ENEMY_GRAPH_HEIGHT;
pub const ROW_HEIGHT: u32 = ENEMY_GRAPH_BOTTOM + 12;
/// The height of the text below the last row.
pub const FOOTER_HEIGHT: u32 = 6 * (LINE_HEIGHT + 2);

const LINE_HEIGHT: u32 = 9;
const LABEL_LINE_COUNT: usize = 5;
const GRAPH_HEIGHT: u32 = 60;
/// The height of a bar whose work takes a whole display refresh.
const FULL_LOAD_HEIGHT: u32 = 50;
pub const PIXELS_PER_ENEMY: u32 = 3;
const ENEMY_GRAPH_HEIGHT: u32 = 12 * PIXELS_PER_ENEMY;
/// The enemy graph has a grid line at each multiple of this count.
const ENEMY_GRID_STEP: u32 = 4;
const MAX_RIGHT_MARGIN: i32 = 64;
const COLUMNS_PER_MARK: usize = 20;

const GREY: Rgb<u8> = Rgb([110; 3]);
const BACKGROUND: Rgb<u8> = Rgb([28, 28, 36]);
pub const CHECKPOINT: Rgb<u8> = Rgb([90, 255, 150]);
pub const LOAD: Rgb<u8> = Rgb([70, 130, 200]);
pub const DROPPED: Rgb<u8> = Rgb([255, 60, 60]);
pub const ENEMIES: Rgb<u8> = Rgb([220, 190, 70]);
pub const WAVE_COLOURS: [Rgb<u8>; 6] = [
    Rgb([255, 170, 60]),
    Rgb([130, 210, 255]),
    Rgb([255, 140, 200]),
    Rgb([210, 255, 110]),
    Rgb([190, 160, 255]),
    Rgb([255, 240, 170]),
];

pub struct LevelMap {
    pub image: RgbImage,
    /// The figures that `xeo3 check` gives for the same run.
    pub statistics: RunStatistics,
}

/// The level as one row.
struct Strip<'a> {
    game: &'a Game,
    level: &'a Level,
    image: RgbImage,
}

/// Draws the level with index `level_index`, with the load of `run`, which must be in that level.
pub fn draw_map(game: &Game, level_index: usize, run: &RunConfig) -> Result<LevelMap> {
    let measure = || -> Result<_> {
        let profiled_run = get_profiled_config(*run);
        let sampled = run_sampled(game, &profiled_run, 0..usize::MAX)?;
        let statistics = if sampled.game_config.is_invincible == run.is_invincible() {
            RunStatistics::new(&sampled, run.seed)
        } else {
            RunStatistics::new(&run.run_playthrough(game, |_| true)?, run.seed)
        };
        Ok((sampled, statistics))
    };
    let (trails, measured) = rayon::join(|| record_trails(game, level_index), measure);
    let (playthrough, statistics) = measured?;
    let level = &game.levels[level_index];
    // A boss at the last column starts beyond the end of the terrain.
    let (trails, terrain_width) = (trails?, 8 * level.terrain.columns.len() as i32);
    let trail_width = trails.values().flatten().map(|[x, _]| x + 3).max().unwrap_or(0);
    let width = trail_width.clamp(terrain_width, terrain_width + MAX_RIGHT_MARGIN) as u32;
    let mut strip =
        Strip { game, level, image: RgbImage::from_pixel(width, ROW_HEIGHT, BACKGROUND) };
    strip.draw_terrain();
    strip.draw_marks();
    strip.draw_waves(&trails);
    strip.draw_load(&playthrough);
    strip.draw_enemy_counts(&playthrough.records);
    Ok(LevelMap { image: strip.wrap_into_rows(&statistics), statistics })
}

impl Strip<'_> {
    fn fill_rectangle(&mut self, rectangle: [u32; 4], colour: Rgb<u8>) {
        fill_rectangle(&mut self.image, rectangle, colour);
    }

    fn draw_text(&mut self, position: [u32; 2], text: &str, colour: Rgb<u8>) {
        draw_text(&mut self.image, self.game, position, &text.replace('_', " "), colour);
    }

    /// The terrain is dimmed, so that the waves stand out. Each map actor is drawn as a box.
    fn draw_terrain(&mut self) {
        let terrain = &self.level.terrain;
        for x in 0..8 * terrain.columns.len() as u32 {
            for y in 0..PLAYFIELD_LINES {
                let cell = terrain.columns[x as usize / 8][y / 8];
                let ink = if cell.lines[y % 8] << (x % 8) >= 0x80 { cell.ink } else { 0 };
                let colour = PALETTE[usize::from(ink)].map(|component| component / 4 * 3);
                self.image.put_pixel(x, PLAYFIELD_TOP + y as u32, Rgb(colour));
            }
        }
        for placement in &terrain.placements {
            let (x, y) = (8 * placement.column as u32, PLAYFIELD_TOP + 8 * placement.row as u32);
            let size = SPRITE_SIZE as u32;
            self.fill_rectangle([x, y, size, size], GREY);
            self.fill_rectangle([x + 1, y + 1, size - 2, size - 2], BACKGROUND);
            let initial: String = placement.enemy.text.chars().take(1).collect();
            self.draw_text([x + 4, y + 4], &initial, WHITE);
        }
    }

    /// Column numbers and checkpoints.
    fn draw_marks(&mut self) {
        for column in (0..self.level.terrain.columns.len()).step_by(COLUMNS_PER_MARK) {
            let x = 8 * column as u32;
            self.fill_rectangle([x, 2, 1, PLAYFIELD_TOP - 2], GREY);
            self.draw_text([x + 3, 3], &column.to_string(), WHITE);
        }
        for &column in &self.level.timeline.checkpoints {
            let x = 8 * column as u32;
            self.fill_rectangle([x, PLAYFIELD_TOP, 2, PLAYFIELD_LINES as u32], CHECKPOINT);
            self.draw_text([x.saturating_sub(82), PLAYFIELD_TOP + 2], "checkpoint", CHECKPOINT);
        }
    }

    /// Each wave's trail and, in the same colour, a label with its script line and its enemy.
    fn draw_waves(&mut self, trails: &Trails) {
        let (mut line_ends, width) = ([0; LABEL_LINE_COUNT], self.image.width());
        let waves = self.level.timeline.waves.iter().zip(&self.level.layout.waves);
        for ((info, address), colour) in waves.zip(WAVE_COLOURS.into_iter().cycle()) {
            let to_pixel = |&[x, y]: &[i32; 2]| {
                let x = u32::try_from(x).ok().filter(|&x| x < width)?;
                let y = u32::try_from(y).ok().filter(|&y| y < PLAYFIELD_LINES as u32)?;
                Some([x, PLAYFIELD_TOP + y])
            };
            let pixels = trails.get(address).into_iter().flatten().filter_map(to_pixel);
            for (index, [x, y]) in pixels.enumerate() {
                let radius = if index == 0 { 2 } else { 0 };
                let size = 2 * radius + 1;
                self.fill_rectangle([x.saturating_sub(radius), y - radius, size, size], colour);
            }
            let label = format!("{}:{}", info.location.line().unwrap_or(0), info.wave.enemy.text);
            let label_width = 8 * label.len() as u32;
            let x = (8 * info.column as u32).min(width.saturating_sub(label_width));
            let line = (0..LABEL_LINE_COUNT).min_by_key(|&it| line_ends[it].max(x)).unwrap_or(0);
            let x = x.max(line_ends[line]);
            line_ends[line] = x + label_width + 8;
            self.draw_text([x, LABELS_TOP + line as u32 * LINE_HEIGHT], &label, colour);
        }
    }

    /// For each column, a bar for the frame with the most work while that column was entering.
    fn draw_load(&mut self, playthrough: &Playthrough) {
        let bottom = GRAPH_TOP + GRAPH_HEIGHT;
        let refresh_t_states = playthrough.game_config.model.frame_length();
        let dropped = playthrough.records.iter().filter(|record| record.is_dropped);
        let dropped_columns: Vec<usize> = dropped.map(|record| record.column).collect();
        for sample in playthrough.sampler.iter().flat_map(|it| assemble_samples(&it.refreshes)) {
            let height =
                (sample.total_work() * FULL_LOAD_HEIGHT / refresh_t_states).min(GRAPH_HEIGHT);
            let colour = if dropped_columns.contains(&sample.column) { DROPPED } else { LOAD };
            self.fill_rectangle([8 * sample.column as u32, bottom - height, 7, height], colour);
        }
        self.fill_rectangle([0, bottom - FULL_LOAD_HEIGHT, self.image.width(), 1], GREY);
    }

    /// For each column, a bar for the mean number of enemies while that column was entering.
    fn draw_enemy_counts(&mut self, records: &[FrameRecord]) {
        for offset in (0..ENEMY_GRAPH_HEIGHT).step_by((ENEMY_GRID_STEP * PIXELS_PER_ENEMY) as usize)
        {
            self.fill_rectangle([0, ENEMY_GRAPH_BOTTOM - offset, self.image.width(), 1], GREY);
        }
        for frames in records.chunk_by(|left, right| left.column == right.column) {
            let sum: usize = frames.iter().map(|record| record.enemy_count).sum();
            let height =
                (sum as u32 * PIXELS_PER_ENEMY / frames.len() as u32).min(ENEMY_GRAPH_HEIGHT);
            let x = 8 * frames[0].column as u32;
            self.fill_rectangle([x, ENEMY_GRAPH_BOTTOM - height, 7, height], ENEMIES);
        }
    }

    /// Splits the strip into rows of `ROW_WIDTH`, and adds the legend and `statistics` below them.
    fn wrap_into_rows(&self, statistics: &RunStatistics) -> RgbImage {
        let legend = [
            ("work in the busiest frame; the line is a whole frame".into(), LOAD),
            ("a frame was dropped".into(), DROPPED),
            (format!("mean enemies; a line for every {ENEMY_GRID_STEP}"), ENEMIES),
        ];
        let footer: Vec<_> =
            statistics.format_lines().map(|line| (line, WHITE)).into_iter().chain(legend).collect();
        let footer_width = footer.iter().map(|(line, _)| 8 * line.len() as u32 + 8).max();
        let length = self.image.width();
        let width = length.min(ROW_WIDTH).max(footer_width.unwrap_or(0));
        let footer_top = ROW_HEIGHT * length.div_ceil(ROW_WIDTH);
        let mut image = RgbImage::from_pixel(width, footer_top + FOOTER_HEIGHT, BACKGROUND);
        for (index, left) in (0..).zip((0..length).step_by(ROW_WIDTH as usize)) {
            let row = self.image.view(left, 0, ROW_WIDTH.min(length - left), ROW_HEIGHT);
            imageops::replace(&mut image, &*row, 0, index * i64::from(ROW_HEIGHT));
        }
        for (index, (line, colour)) in (0..).zip(footer) {
            let position = [4, footer_top + index * (LINE_HEIGHT + 2)];
            draw_text(&mut image, self.game, position, &line, colour);
        }
        image
    }
}
