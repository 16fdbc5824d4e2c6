//! Simulates a timeline in which nothing is shot. Warns of waves that overflow a pool or the sprite
//! cache, and rejects those that keep the level from ending.
//!
//! It counts only what is certain, so it can miss an overflow. `xeo3 check` plays the level.

mod completion;
mod trajectory;

use std::array;
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use xeo3_format::limits::{CACHE_ENTRY_COUNT, MAX_FREE_ACTORS, MAX_MAP_ACTORS, MAX_WAVES};
use xeo3_format::screen::{COLUMNS, VISIBLE_COLUMNS};
use xeo3_format::terrain::FULL_SPEED;

use super::arena::Arena;
use super::timeline::get_start_x;
use crate::diagnostic::{Diagnostic, Diagnostics, SourceLocation};
use crate::parse::enemy::{Enemy, Role};
use crate::parse::script::{Action, Statement, TimelineCommand, Wave};
use crate::parse::settings::ShipSettings;
use crate::parse::terrain::Terrain;
use trajectory::{Origin, Trajectory};

const HALF_PIXELS_PER_COLUMN: usize = 8 * FULL_SPEED as usize;
const SIMULATED_FRAMES: usize = 1000;

struct ActiveWave<'a> {
    wave: &'a Wave,
    location: &'a SourceLocation,
    /// The frames in which each member exists.
    lifetimes: Vec<Range<usize>>,
    cache_entry_count: usize,
}

struct CapacityAnalysis<'a, 'b> {
    /// The slots of the free actor pool that the ship does not need.
    max_actor_count: usize,
    arena: &'a mut Arena<'b>,
    diagnostics: &'a mut Diagnostics,
    trajectories: BTreeMap<Option<&'b str>, Trajectory<'b>>,
    /// The waves since the screen was last clear.
    waves: Vec<ActiveWave<'b>>,
    /// The boss waves that have been checked, by address, as a `repeat` launches the same one again.
    checked_waves: HashSet<*const Wave>,
    last_big_boss: Option<&'b Enemy>,
    frame: usize,
    scrolled_half_pixels: usize,
    scroll_speed: usize,
}

/// Analyses a level that has been compiled without errors.
pub fn check_level(
    arena: &mut Arena,
    terrain: &Terrain,
    ship: &ShipSettings,
    diagnostics: &mut Diagnostics,
) {
    let own = arena.scope.own;
    check_map_actor_count(terrain, diagnostics);
    let mut analysis = CapacityAnalysis {
        max_actor_count: MAX_FREE_ACTORS - usize::from(ship.charge_glow.is_some()),
        arena,
        diagnostics,
        trajectories: BTreeMap::new(),
        waves: Vec::new(),
        checked_waves: HashSet::new(),
        last_big_boss: None,
        frame: 0,
        scrolled_half_pixels: (VISIBLE_COLUMNS - 1) * HALF_PIXELS_PER_COLUMN,
        scroll_speed: FULL_SPEED.into(),
    };
    let mut blocks: Vec<_> = own.timeline.iter().collect();
    blocks.sort_by_key(|block| block.column);
    for block in blocks {
        let start = usize::from(block.column) * HALF_PIXELS_PER_COLUMN;
        let distance = start.saturating_sub(analysis.scrolled_half_pixels);
        analysis.advance(distance / analysis.scroll_speed.max(1));
        analysis.run_statements(&block.statements);
    }
    analysis.check_limits();
}

fn check_map_actor_count(terrain: &Terrain, diagnostics: &mut Diagnostics) {
    let mut groups = terrain.placements.windows(MAX_MAP_ACTORS + 1);
    if let Some([.., last]) =
        groups.find(|group| group[MAX_MAP_ACTORS].column - group[0].column < COLUMNS - 1)
    {
        let message = format!("the map has more than {MAX_MAP_ACTORS} enemies on screen here");
        let warning = terrain.location(last.column, last.row).warning(message);
        diagnostics.add(warning.help("this one will not appear; spread them out"));
    }
}

impl<'b> CapacityAnalysis<'_, 'b> {
    fn advance(&mut self, frames: usize) {
        self.frame += frames;
        self.scrolled_half_pixels += frames * self.scroll_speed;
    }

    fn run_statements(&mut self, statements: &'b [Statement<TimelineCommand>]) {
        for Statement { action, location } in statements {
            match action {
                Action::Repeat(count, body) => {
                    (0..count.unwrap_or(1)).for_each(|_| self.run_statements(body));
                }
                Action::Command(command) => match command {
                    TimelineCommand::Wave(wave) => self.launch_wave(wave, location),
                    TimelineCommand::Wait(frames)
                    | TimelineCommand::WaitUntilClear { timeout_frames: Some(frames), .. } => {
                        self.advance((*frames).into());
                    }
                    TimelineCommand::WaitUntilClear { .. } => self.check_limits(),
                    TimelineCommand::Scroll(speed) => self.scroll_speed = (*speed).into(),
                    _ => {}
                },
            }
        }
    }

    fn launch_wave(&mut self, wave: &'b Wave, location: &'b SourceLocation) {
        let scope = self.arena.scope;
        let enemy = scope.get_enemy(&wave.enemy.text);
        let path = wave.path.as_ref().or(enemy.settings.path.as_ref());
        let trajectory = self.trajectories.entry(path.map(|name| name.text.as_str()));
        let trajectory =
            trajectory.or_insert_with(|| Trajectory::simulate(scope, path, SIMULATED_FRAMES));
        let first_position = [get_start_x(wave, enemy), wave.y];
        let get_origin = |index: u8| Origin {
            position: array::from_fn(|axis| {
                f64::from(first_position[axis] + i32::from(index) * i32::from(wave.step[axis]))
            }),
            signs: [wave.is_from_behind, wave.is_mirrored].map(|it| if it { -1.0 } else { 1.0 }),
        };
        if self.checked_waves.insert(wave) {
            // The members between the first and the last start between them too.
            for index in [0, wave.count - 1].into_iter().take(wave.count.into()) {
                let origin = get_origin(index);
                if let Some(diagnostic) =
                    completion::check_children(scope, enemy, trajectory, origin)
                {
                    self.diagnostics.add(diagnostic);
                }
                if enemy.settings.role == Role::Boss {
                    self.diagnostics
                        .run_check(|| completion::check_boss(scope, enemy, path, origin, location));
                }
            }
        }
        if enemy.is_big()
            && let Some(previous) = self.last_big_boss.replace(enemy)
        {
            self.diagnostics
                .run_check(|| completion::check_big_boss_leaves(scope, previous, location));
        }
        let get_lifetime = |index: u8| {
            let start = self.frame + usize::from(index) * usize::from(wave.gap);
            start..start + trajectory.get_lifetime(get_origin(index))
        };
        let frame_count = self
            .arena
            .get_appearance(&wave.enemy)
            .map_or(0, |appearance| usize::from(appearance.frames));
        self.waves.push(ActiveWave {
            wave,
            location,
            lifetimes: (0..wave.count).map(get_lifetime).collect(),
            cache_entry_count: frame_count * trajectory.count_shifts(),
        });
    }

    /// Checks and discards the waves since the screen was last clear.
    fn check_limits(&mut self) {
        let waves = std::mem::take(&mut self.waves);
        // Overflows before this frame belong to one that has been reported.
        let mut next_report_frame = 0;
        for wave in &waves {
            let concurrent: Vec<_> = waves.iter().filter(|other| other.overlaps(wave)).collect();
            let starts = wave.lifetimes.iter().map(|lifetime| lifetime.start);
            let mut starts = starts.filter(|frame| *frame >= next_report_frame);
            if let Some(warning) = starts
                .find_map(|frame| wave.find_overflow(&concurrent, frame, self.max_actor_count))
            {
                self.diagnostics.add(warning);
                next_report_frame = wave.span().end;
            }
        }
    }
}

impl ActiveWave<'_> {
    fn span(&self) -> Range<usize> {
        self.lifetimes[0].start..self.lifetimes[self.lifetimes.len() - 1].end
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.span().start < other.span().end && other.span().start < self.span().end
    }

    /// Returns a warning if `waves` exceed a limit at `frame`, when a member of this wave starts.
    fn find_overflow(
        &self,
        waves: &[&Self],
        frame: usize,
        max_actor_count: usize,
    ) -> Option<Diagnostic> {
        let (mut actor_count, mut wave_count, mut entry_counts) = (0, 0, BTreeMap::new());
        for other in waves.iter().filter(|other| other.span().contains(&frame)) {
            let member_count = other.lifetimes.iter().filter(|it| it.contains(&frame)).count();
            (actor_count, wave_count) = (actor_count + member_count, wave_count + 1);
            if member_count > 0 {
                let count = entry_counts.entry(&other.wave.enemy.text).or_insert(0);
                *count = other.cache_entry_count.max(*count);
            }
        }
        let entry_count: usize = entry_counts.values().sum();
        let (overflow, help) = if actor_count > max_actor_count {
            (
                format!("more than {max_actor_count} enemies exist"),
                "the rest will not appear; use a smaller count or a longer `gap`",
            )
        } else if wave_count > MAX_WAVES {
            (
                format!("more than {MAX_WAVES} waves run"),
                "the last will not appear; join waves with `step`, or `wait` between them",
            )
        } else if entry_count > CACHE_ENTRY_COUNT {
            (
                format!("sprites need {entry_count} of the cache's {CACHE_ENTRY_COUNT} entries"),
                "frames may be dropped; use fewer `frames` or enemy types, or an even x speed",
            )
        } else {
            return None;
        };
        Some(
            self.location
                .warning(format!("if nothing is shot, {overflow} at once here"))
                .help(help),
        )
    }
}
