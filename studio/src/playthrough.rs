//! A game in progress, with a record of every frame.

use anyhow::{Result, ensure};
use xeo3_assets::parse::terrain::Terrain;
use xeo3_format::limits::MAX_WAVES;
use xeo3_format::records::flag;
use xeo3_format::screen::VISIBLE_COLUMNS;
use xeo3_game::Game;

use crate::rear_spawns::RearSpawnTracker;
use crate::sampler::Sampler;
use crate::session::{
    ActorView, Controls, FRAMES_PER_SECOND, GameConfig, Outcome, Session, StartPoint,
};

/// A playthrough ends as [`Ending::Stuck`] after this long at one column.
const COLUMN_TIMEOUT_FRAMES: usize = 3 * 60 * FRAMES_PER_SECOND;
/// It also ends after this long for each level that it covers.
const LEVEL_TIMEOUT_FRAMES: usize = 30 * 60 * FRAMES_PER_SECOND;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Finished,
    GameOver,
    /// A timeout expired, for example because nothing can hurt the boss.
    Stuck,
}

/// One display refresh: the controls that were held, and the state afterwards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FrameRecord {
    pub controls: Controls,
    /// False in the menus, and between lives and levels.
    pub in_play: bool,
    pub is_dropped: bool,
    pub level: usize,
    pub column: usize,
    pub frames_at_column: usize,
    pub terrain_cell_count: usize,
    pub ship: [i32; 2],
    pub is_hurt: bool,
    pub is_dying: bool,
    pub has_won: bool,
    pub shield: u8,
    /// The weapon grade, from 1.
    pub grade: u8,
    /// Whether an actor or a wave was discarded because its pool was full.
    pub has_pool_overflow: bool,
    /// Whether a bullet was not fired because its pool was full.
    pub has_bullet_overflow: bool,
    /// Sprites on screen, including the ship.
    pub sprite_count: usize,
    /// Whether any sprite other than the ship and its charge glow is on screen.
    pub has_other_sprite: bool,
    /// Actors that are visible, on screen and able to hurt the ship.
    pub enemy_count: usize,
    pub bullet_count: usize,
    /// Whether shots can damage some actor on screen.
    pub has_target: bool,
    pub is_boss_vulnerable: bool,
    /// A bit for each slot that holds an actor, and for each that holds an undefeated boss.
    pub live_slots: u64,
    pub boss_slots: u64,
    pub rear_spawns: RearSpawnTracker,
    /// Whether a harmful actor entered from the left edge without a warning.
    pub has_unwarned_spawn: bool,
    /// The `WaveDefinition` address of each wave that has live members.
    pub waves: [Option<u16>; MAX_WAVES],
    pub ending: Option<Ending>,
}

/// The position on the map of one member of a wave in one frame.
#[derive(Clone, Copy)]
pub struct TrailPoint {
    /// The address of the `WaveDefinition`.
    pub wave: u16,
    pub position: [i32; 2],
}

pub struct Playthrough<'a> {
    pub session: Session<'a>,
    pub game_config: GameConfig,
    pub records: Vec<FrameRecord>,
    /// If set, profiles each frame as it is played.
    pub sampler: Option<Sampler<'a>>,
    /// If set before the first frame, receives the points of each frame.
    pub trails: Option<Vec<Vec<TrailPoint>>>,
}

/// A state that a [`Playthrough`] can be rewound to.
pub struct SaveState<'a> {
    session: Session<'a>,
    pub frame: usize,
}

impl<'a> Playthrough<'a> {
    pub fn new(game: &'a Game, game_config: GameConfig) -> Result<Self> {
        let session = game_config.start(game)?;
        Ok(Self { session, game_config, records: Vec::new(), sampler: None, trails: None })
    }

    pub fn frame_count(&self) -> usize {
        self.records.len()
    }

    pub fn last_record(&self) -> FrameRecord {
        self.records.last().copied().unwrap_or_default()
    }

    /// Fails if the playthrough ended before the frame with index `frame`.
    pub fn require_frame(&self, frame: usize) -> Result<()> {
        let [requested, played] = [frame, self.frame_count()].map(|it| it / FRAMES_PER_SECOND);
        ensure!(
            frame < self.frame_count(),
            "cannot start after {requested} seconds: play ends after {played} seconds"
        );
        Ok(())
    }

    /// A new session that has run the recorded controls of the frames before `frame`.
    pub fn replay_until(&self, frame: usize) -> Result<Session<'a>> {
        self.require_frame(frame)?;
        let mut session = self.game_config.start(self.session.game)?;
        for record in &self.records[..frame] {
            session.run_frame(&record.controls.keys());
        }
        Ok(session)
    }

    pub fn save_state(&self) -> SaveState<'a> {
        SaveState { session: self.session.clone(), frame: self.frame_count() }
    }

    pub fn restore_state(&mut self, state: &SaveState<'a>) {
        self.session = state.session.clone();
        self.records.truncate(state.frame);
        self.sampler.iter_mut().for_each(|sampler| sampler.rewind(state.frame));
        self.trails.iter_mut().for_each(|trails| trails.truncate(state.frame));
    }

    /// Runs and records one display refresh.
    pub fn step(&mut self, controls: Controls) -> FrameRecord {
        let (previous, session) = (self.last_record(), &mut self.session);
        let (previous_player, previous_counter) = (session.player_state(), session.frame_counter());
        let previous_overflows = session.overflow_counts();
        let report = match &mut self.sampler {
            Some(sampler) => sampler.run_frame(session, &controls.keys()),
            None => session.run_frame(&controls.keys()),
        };
        let elapsed_frames = session.frame_counter().wrapping_sub(previous_counter);
        let has_started = report.flipped() && elapsed_frames == 1;
        let in_play = session.is_playing() && (previous.in_play || has_started);
        let (ship, column, player) = (session.ship(), session.column(), session.player_state());
        let mut record = FrameRecord {
            controls,
            in_play,
            level: player.level_index,
            column,
            frames_at_column: if column == previous.column {
                previous.frames_at_column + 1
            } else {
                0
            },
            ship: [ship.x, ship.y],
            shield: player.shield,
            grade: player.grade,
            ..FrameRecord::default()
        };
        // Outside play, the memory of the actors can hold other data.
        let actors = if in_play { session.actors() } else { Vec::new() };
        if in_play {
            let overflows = session.overflow_counts();
            let terrain = &session.game.levels[player.level_index].terrain;
            record = FrameRecord {
                is_dropped: !report.flipped(),
                terrain_cell_count: count_terrain_cells(terrain, column),
                is_hurt: player.shield < previous_player.shield,
                is_dying: player.is_dying,
                has_won: player.has_won,
                has_pool_overflow: overflows.actors_and_waves
                    != previous_overflows.actors_and_waves,
                has_bullet_overflow: overflows.bullets != previous_overflows.bullets,
                bullet_count: session.bullet_bodies().len(),
                waves: session.live_waves(),
                rear_spawns: previous.rear_spawns.advance(session, &actors, elapsed_frames > 0),
                ..record
            };
            record.count_actors(session, &actors);
            let history = self.records.iter().rev().map(|record| record.rear_spawns);
            record.has_unwarned_spawn = record.rear_spawns.is_unwarned_spawn(history);
        }
        if let Some(trails) = &mut self.trails {
            let to_point = |actor: &ActorView| {
                let wave = session.get_actor_details(actor).wave?;
                Some(TrailPoint { wave, position: [session.scrolled() + actor.x, actor.y] })
            };
            trails.push(actors.iter().filter_map(to_point).collect());
        }
        if previous.in_play && !in_play {
            record.ending = self.classify_stop(previous.level, previous_player.is_last_life);
        } else if self.has_timed_out(&record) {
            record.ending = Some(Ending::Stuck);
        }
        self.records.push(record);
        record
    }

    fn is_whole_game(&self) -> bool {
        self.game_config.start_point == StartPoint::WholeGame
    }

    fn has_timed_out(&self, record: &FrameRecord) -> bool {
        let level_count = if self.is_whole_game() { self.session.game.levels.len() } else { 1 };
        record.frames_at_column > COLUMN_TIMEOUT_FRAMES
            || self.frame_count() > level_count * LEVEL_TIMEOUT_FRAMES
    }

    /// The ending, if any, when play has just stopped in the level with index `level`.
    fn classify_stop(&self, level: usize, was_last_life: bool) -> Option<Ending> {
        let is_last_level = !self.is_whole_game() || level + 1 == self.session.game.levels.len();
        if was_last_life && !self.session.has_outcome(Outcome::Cleared) {
            Some(Ending::GameOver)
        } else {
            (is_last_level && !self.session.has_outcome(Outcome::Died)).then_some(Ending::Finished)
        }
    }
}

impl FrameRecord {
    /// Sets the fields that summarise `actors`.
    fn count_actors(&mut self, session: &Session, actors: &[ActorView]) {
        self.sprite_count = 1;
        for actor in actors {
            let is_boss = actor.has(flag::BOSS) && actor.hits > 0;
            self.live_slots |= 1 << actor.slot;
            self.boss_slots |= u64::from(is_boss) << actor.slot;
            if !actor.has(flag::BIG) && !actor.is_in_view() {
                continue;
            }
            self.sprite_count += usize::from(actor.is_sprite);
            self.has_other_sprite |= actor.is_sprite && !session.is_charge_glow(actor);
            if !actor.has(flag::HARMS_SHIP) && !actor.has(flag::STOPS_SHOTS) {
                continue;
            }
            let details = session.get_actor_details(actor);
            let is_on_screen = details.body.is_on_screen();
            let is_visible = if actor.has(flag::BIG) { is_on_screen } else { actor.is_sprite };
            let is_target = is_on_screen && details.is_target;
            self.enemy_count += usize::from(is_visible && actor.has(flag::HARMS_SHIP));
            self.has_target |= is_target;
            self.is_boss_vulnerable |= is_target && (is_boss || actor.has(flag::WEAK_POINT));
        }
        self.is_boss_vulnerable &= self.boss_slots != 0;
    }
}

/// The number of non-blank cells on screen while `column` is entering.
fn count_terrain_cells(terrain: &Terrain, column: usize) -> usize {
    let on_screen = terrain.columns.iter().take(column + 1).rev().take(VISIBLE_COLUMNS);
    on_screen.flatten().filter(|cell| !cell.is_blank()).count()
}
