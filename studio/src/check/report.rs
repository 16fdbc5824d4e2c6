//! The result of a run, with the location of each incident.

use std::fmt;

use xeo3_assets::compile::timeline::WaveInfo;
use xeo3_game::Game;

use super::RunStatistics;
use crate::bots::Bot;
use crate::playthrough::{Ending, FrameRecord, Playthrough};
use crate::run::RunConfig;
use crate::session::{FRAMES_PER_SECOND, StartPoint};

/// An empty screen is reported when it lasts longer than this.
const MAX_EMPTY_FRAMES: usize = 3 * FRAMES_PER_SECOND;
/// Events at most this far apart are one incident. Terrain, for example, hurts on every frame.
const INCIDENT_GAP_FRAMES: usize = 8;
/// Terrain counts as full from this many cells, as in the benchmark scenes.
const FULL_TERRAIN_CELL_COUNT: usize = 128;
/// A sprite count is sustained if it is reached in this many frames in total.
const SUSTAINED_FRAMES: usize = FRAMES_PER_SECOND / 2;

/// An event in one frame, or in several that are close together.
#[derive(Clone, Copy, Debug)]
pub struct Incident {
    pub first: FrameRecord,
    pub last_column: usize,
    pub frame_count: usize,
}

pub struct Report<'a> {
    game: &'a Game,
    pub run: RunConfig,
    pub statistics: RunStatistics,
    /// The last frame of play, with the run's ending.
    pub last: FrameRecord,
    pub best_grade: u8,
    pub max_sprite_count: usize,
    /// The highest sustained sprite count over full terrain.
    pub peak_sustained_sprites: usize,
    pub hits: Vec<Incident>,
    pub deaths: Vec<Incident>,
    pub dropped_frames: Vec<Incident>,
    /// An actor or a wave was discarded because its pool was full.
    pub pool_overflows: Vec<Incident>,
    /// A bullet was not fired because its pool was full.
    pub bullet_overflows: Vec<Incident>,
    /// Nothing but the ship was on screen for over `MAX_EMPTY_FRAMES`.
    pub empty_intervals: Vec<Incident>,
    pub unwarned_spawns: Vec<Incident>,
}

/// Groups the `records` that match `predicate` and are at most `max_gap` frames apart.
fn find_incidents(
    records: &[FrameRecord],
    max_gap: usize,
    predicate: impl Fn(&FrameRecord) -> bool,
) -> Vec<Incident> {
    let frames: Vec<_> = (0..records.len()).filter(|&frame| predicate(&records[frame])).collect();
    let to_incident = |frames: &[usize]| Incident {
        first: records[frames[0]],
        last_column: records[frames[frames.len() - 1]].column,
        frame_count: frames.len(),
    };
    frames.chunk_by(|frame, next| next - frame <= max_gap).map(to_incident).collect()
}

fn find_peak_sustained_sprites(records: &[FrameRecord]) -> usize {
    let over_terrain = records.iter().filter(|it| it.terrain_cell_count >= FULL_TERRAIN_CELL_COUNT);
    let mut counts: Vec<usize> = over_terrain.map(|record| record.sprite_count).collect();
    counts.sort_unstable();
    counts.into_iter().nth_back(SUSTAINED_FRAMES - 1).unwrap_or(0)
}

impl<'a> Report<'a> {
    pub fn new(run: RunConfig, playthrough: &Playthrough<'a>) -> Self {
        let records = &playthrough.records;
        let played = || records.iter().filter(|record| record.in_play);
        let mut empty_intervals = find_incidents(records, 1, |it| {
            it.in_play
                && !it.has_won
                && !it.has_other_sprite
                && it.enemy_count + it.bullet_count == 0
        });
        empty_intervals.retain(|interval| interval.frame_count > MAX_EMPTY_FRAMES);
        let last_played = played().next_back().copied().unwrap_or_default();
        Self {
            game: playthrough.session.game,
            run,
            statistics: RunStatistics::new(playthrough, run.seed),
            last: FrameRecord { ending: playthrough.last_record().ending, ..last_played },
            best_grade: played().map(|record| record.grade).max().unwrap_or(1),
            max_sprite_count: played().map(|record| record.sprite_count).max().unwrap_or(0),
            peak_sustained_sprites: find_peak_sustained_sprites(records),
            hits: find_incidents(records, INCIDENT_GAP_FRAMES, |it| it.is_hurt),
            deaths: find_incidents(records, 1, |it| it.is_dying),
            dropped_frames: find_incidents(records, INCIDENT_GAP_FRAMES, |it| it.is_dropped),
            pool_overflows: find_incidents(records, INCIDENT_GAP_FRAMES, |it| it.has_pool_overflow),
            bullet_overflows: find_incidents(records, 2 * FRAMES_PER_SECOND, |it| {
                it.has_bullet_overflow
            }),
            empty_intervals,
            unwarned_spawns: find_incidents(records, FRAMES_PER_SECOND, |it| it.has_unwarned_spawn),
        }
    }

    pub fn has_finished(&self) -> bool {
        self.statistics.finished
    }

    /// Whether the run found no fault in the level.
    pub fn has_passed(&self) -> bool {
        let is_ending_acceptable = match self.last.ending {
            Some(Ending::Finished) => true,
            Some(Ending::GameOver) => self.run.bot != Bot::Auto,
            // A ship that never moves is not expected to hit every target.
            Some(Ending::Stuck) | None => self.run.bot == Bot::Still && self.last.has_target,
        };
        is_ending_acceptable && self.dropped_frames.is_empty() && self.pool_overflows.is_empty()
    }

    /// The waves that had live members in `record`.
    fn get_live_waves(&self, record: &FrameRecord) -> impl Iterator<Item = &'a WaveInfo> {
        let level = &self.game.levels[record.level];
        let waves = level.timeline.waves.iter().zip(&level.layout.waves);
        waves.filter(|(_, address)| record.waves.contains(&Some(**address))).map(|(wave, _)| wave)
    }

    fn format_title(&self) -> String {
        let levels = &self.game.levels;
        match self.run.game_config.start_point {
            StartPoint::WholeGame => "The whole game".into(),
            StartPoint::Level(level) => levels[level].directory.clone(),
            StartPoint::Checkpoint { level, index } => {
                let level = &levels[level];
                format!("{} from column {}", level.directory, level.timeline.checkpoints[index])
            }
        }
    }

    fn format_location(&self, record: &FrameRecord, last_column: usize) -> String {
        let mut location = match record.column {
            column if column == last_column => format!("column {column}"),
            column => format!("columns {column} to {last_column}"),
        };
        if self.run.game_config.start_point == StartPoint::WholeGame {
            location += &format!(" of {}", self.game.levels[record.level].directory);
        }
        location
    }

    fn write_incident(
        &self,
        f: &mut fmt::Formatter,
        event: &str,
        incident: &Incident,
    ) -> fmt::Result {
        let FrameRecord { ship: [x, y], sprite_count, bullet_count, .. } = incident.first;
        let location = self.format_location(&incident.first, incident.last_column);
        let sprites = format_count(sprite_count, "sprite");
        let bullets = format_count(bullet_count, "bullet");
        writeln!(f, "  {event} at {location}: {sprites}, {bullets}, ship at {x}, {y}")?;
        for WaveInfo { location, wave, .. } in self.get_live_waves(&incident.first) {
            writeln!(f, "      {location}: wave {} {}", wave.count, wave.enemy.text)?;
        }
        Ok(())
    }
}

fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let location = self.format_location(&self.last, self.last.column);
        let ending = match self.last.ending {
            Some(Ending::Finished) => "finished in".into(),
            Some(Ending::GameOver) => format!("game over at {location} after"),
            Some(Ending::Stuck) | None => format!("stuck at {location} after"),
        };
        let seconds = self.statistics.frame_count / FRAMES_PER_SECOND;
        writeln!(f, "{}: {ending} {}:{:02}", self.format_title(), seconds / 60, seconds % 60)?;
        writeln!(
            f,
            "  {}, {}, {}; score {:06}, best grade {}, at most {}, and {} over full terrain",
            format_count(self.hits.len(), "hit"),
            format_count(self.statistics.death_count, "death"),
            format_count(self.statistics.dropped_frame_count, "dropped frame"),
            self.statistics.score,
            self.best_grade,
            format_count(self.max_sprite_count, "sprite"),
            self.peak_sustained_sprites,
        )?;
        self.statistics.format_lines().iter().try_for_each(|line| writeln!(f, "  {line}"))?;
        if self.last.ending == Some(Ending::Stuck) {
            let incident =
                Incident { first: self.last, last_column: self.last.column, frame_count: 1 };
            self.write_incident(f, "the level does not end: it waits", &incident)?;
        }
        // The other bots are hit too often for a list to be useful.
        if self.run.bot == Bot::Auto {
            self.hits.iter().try_for_each(|hit| self.write_incident(f, "hit", hit))?;
        }
        for death in &self.deaths {
            self.write_incident(
                f,
                "died",
                &Incident { last_column: death.first.column, ..*death },
            )?;
        }
        for incident in &self.dropped_frames {
            let event = format!("dropped {}", format_count(incident.frame_count, "frame"));
            self.write_incident(f, &event, incident)?;
        }
        for (event, incidents) in [
            ("a pool of enemies or waves was full", &self.pool_overflows),
            ("the pool of bullets was full", &self.bullet_overflows),
            ("no warning from behind", &self.unwarned_spawns),
        ] {
            incidents.iter().try_for_each(|incident| self.write_incident(f, event, incident))?;
        }
        for Incident { first, last_column, frame_count } in &self.empty_intervals {
            let seconds = *frame_count as f32 / FRAMES_PER_SECOND as f32;
            let location = self.format_location(first, *last_column);
            writeln!(f, "  nothing on screen for {seconds:.1} s at {location}")?;
        }
        Ok(())
    }
}
