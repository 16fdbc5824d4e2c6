//! What the window runs: a game, a snapshot, or a tune or effect alone.

use anyhow::{Result, bail};
use xeo3_assets::source_tree::SourceTree;
use xeo3_game::{Game, Options, SoundName, build_from, build_sound_preview};
use xeo3_machine::{AccessChecker, Joystick, Key, Machine, Model, Violation};

use crate::session::{FRAMES_PER_SECOND, RuleOverrides, Session};

/// How long a snapshot is run to find out whether it uses the ROM.
const ROM_CHECK_FRAMES: usize = 2 * FRAMES_PER_SECOND;

/// The point in a level from which a rebuilt game resumes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResumePoint {
    /// The level's directory.
    pub level: String,
    pub column: usize,
    /// The ship's centre.
    pub ship: Option<[i32; 2]>,
}

impl ResumePoint {
    /// Runs one frame with `keys` held. Returns the point reached if it was a frame of play.
    pub fn after_frame(session: &mut Session, keys: &[Key]) -> Option<Self> {
        let previous_counter = session.frame_counter();
        session.run_frame(keys);
        if session.frame_counter() == previous_counter || !session.is_playing() {
            return None;
        }
        let level = session.game.levels.get(session.player_state().level_index)?;
        let mut column = session.column();
        // The scroll stops for a boss, whose fight restarts from its beginning.
        if session.is_scroll_stopping() {
            let stop = level.timeline.stops.iter().rfind(|&&stop| stop <= column);
            column = stop.copied().unwrap_or(column);
        }
        let ship = session.ship();
        Some(Self { level: level.directory.clone(), column, ship: Some([ship.x, ship.y]) })
    }
}

pub struct Program {
    /// A 128 with a Kempston joystick, which the arrow keys operate.
    pub machine: Machine,
    /// `None` for a snapshot or a sound.
    pub game: Option<Game>,
    pub resume_point: Option<ResumePoint>,
    pub warnings: String,
}

impl Program {
    fn from_machine(mut machine: Machine) -> Self {
        machine.set_kempston(Some(Joystick::default()));
        Self { machine, game: None, resume_point: None, warnings: String::new() }
    }

    /// Fails if the snapshot runs the Spectrum's ROM, which the emulated machine lacks.
    pub fn from_snapshot(machine: Machine) -> Result<Self> {
        let mut copy = machine.clone();
        copy.set_access_checker(AccessChecker::new());
        for _ in 0..ROM_CHECK_FRAMES {
            copy.run_frame();
            if copy.violations().iter().any(|it| matches!(it, Violation::RanRom { .. })) {
                bail!(
                    "it needs the Spectrum's ROM, so it was not made by `xeo3 build`: use an emulator"
                );
            }
        }
        Ok(Self::from_machine(machine))
    }

    fn from_game(
        game: Game,
        overrides: RuleOverrides,
        resume_point: Option<ResumePoint>,
    ) -> Result<Self> {
        let mut session = Session::new(&game, Model::Spectrum128);
        session.machine.set_kempston(Some(Joystick::default()));
        overrides.apply(&mut session)?;
        if let Some(point) = &resume_point
            && session.wait_for_play()
            && let Some(position) = point.ship
        {
            session.set_ship_position(position);
        }
        let (machine, warnings) = (session.machine, game.warnings.to_string());
        Ok(Self { machine, game: Some(game), resume_point, warnings })
    }
}

/// The part of the sources to build and run.
#[derive(Clone, Debug)]
pub enum BuildTarget {
    Game(Options, RuleOverrides),
    Sound(SoundName),
}

impl BuildTarget {
    /// Builds a program that starts at or before `resume_point`.
    pub fn build(
        &self,
        source_tree: &SourceTree,
        resume_point: Option<ResumePoint>,
    ) -> Result<Program> {
        match self {
            Self::Game(options, overrides) => {
                let (game, resume_point) = build_near(source_tree, options, resume_point)?;
                Program::from_game(game, *overrides, resume_point)
            }
            Self::Sound(name) => {
                let preview = build_sound_preview(source_tree, name)?;
                let machine = Machine::from_sna(Model::Spectrum128, &preview.image.sna())?;
                Ok(Program {
                    warnings: preview.warnings.to_string(),
                    ..Program::from_machine(machine)
                })
            }
        }
    }
}

/// An edit can remove the resume point or put terrain on it, so earlier points are tried in turn.
fn build_near(
    source_tree: &SourceTree,
    options: &Options,
    resume_point: Option<ResumePoint>,
) -> Result<(Game, Option<ResumePoint>)> {
    const COLUMN_OFFSETS: [usize; 3] = [0, 8, usize::MAX];
    if let Some(ResumePoint { level, column, ship }) = resume_point {
        for offset in COLUMN_OFFSETS {
            let column = column.saturating_sub(offset);
            let options =
                Options { level: Some(level.clone()), at: Some(column), ..options.clone() };
            if let Ok(game) = build_from(source_tree, &options) {
                let ship = ship.filter(|_| offset == 0);
                return Ok((game, Some(ResumePoint { level, column, ship })));
            }
        }
    }
    Ok((build_from(source_tree, options)?, None))
}
