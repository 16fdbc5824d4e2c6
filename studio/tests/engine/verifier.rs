//! Plays a game, and compares every frame that it shows with the reference renderer's.

use std::path::Path;

use fastrand::Rng;
use xeo3_codegen::prelude::Expr;
use xeo3_engine::base::paging::{BACK_BANK, swap_back_bank};
use xeo3_engine::gameplay::actor::{ACTORS, Actor};
use xeo3_engine::gameplay::actor_update::move_actors;
use xeo3_engine::gameplay::animation::ANIMATION_TIMERS;
use xeo3_engine::gameplay::path::spawn::spawn_free;
use xeo3_format::limits::MAX_ANIMATION_TIMERS;
use xeo3_format::screen::PLAYFIELD_LINES;
use xeo3_machine::{FrameReport, Key, Machine, Model, Screen, StepKind};
use xeo3_studio::Session;

use crate::model::{Canvas, Renderer, Scene, ShotType};
use xeo3_testing::driver::{DOWN, FIRE, LEFT, RIGHT, UP};
use xeo3_testing::sources::Built;

pub struct FrameVerifier<'a> {
    pub session: Session<'a>,
    /// What the latest frame showed.
    pub scene: Scene,
    /// TV frames of play that showed no new frame.
    pub late_frames: usize,
    pub frame_count: usize,
    renderer: Renderer,
    shot_types: Vec<ShotType>,
    /// The animation timers as the actors were stacked, until their frame has been drawn.
    stacked_timers: Option<Vec<u8>>,
    /// The slots that were filled too late to be stacked.
    new_slots: Vec<usize>,
    /// The frame that has been drawn and not yet shown, and what it must look like.
    drawn: Option<(Scene, Canvas)>,
    /// Whether a frame of play is shown and another is due.
    is_frame_due: bool,
}

impl<'a> FrameVerifier<'a> {
    pub fn new(built: &'a Built) -> Self {
        Self::from_session(built, Session::new(&built.game, Model::Spectrum128))
    }

    pub fn from_session(built: &'a Built, session: Session<'a>) -> Self {
        Self {
            scene: Scene::default(),
            shot_types: Scene::list_shot_types(&built.source_tree),
            session,
            late_frames: 0,
            frame_count: 0,
            renderer: Renderer::new(built),
            stacked_timers: None,
            new_slots: Vec::new(),
            drawn: None,
            is_frame_due: false,
        }
    }

    /// Runs one TV frame, and shows `follow` the machine after each step.
    pub fn run_tv_frame(&mut self, keys: &[Key], mut follow: impl FnMut(&Machine)) -> FrameReport {
        let game = self.session.game;
        let [stacking, spawned, drawn, timers] = [
            Expr::from(move_actors),
            spawn_free.done.into(),
            swap_back_bank.into(),
            ANIMATION_TIMERS.into(),
        ]
        .map(|it| self.session.locate(it));
        let slot_at = |at: u16| usize::from(at - game.image.address(ACTORS)) / Actor::SIZE;
        let (mut shown_bank, mut shown) = (self.session.machine.shown_bank(), None);
        // The stars may be drawn after the flip, ahead of the beam.
        let mut late_completion_t = None;
        self.session.machine.hold_keys(keys);
        let report = self.session.machine.run_frame_observed(&mut |machine, step| {
            follow(machine);
            if machine.shown_bank() != shown_bank {
                shown_bank = machine.shown_bank();
                shown = self.drawn.take().map(|frame| (frame, machine.shown_screen()));
            }
            if step.kind != StepKind::Instruction {
                return;
            }
            if step.location == stacking {
                let timers = &machine.bank(timers.bank)[timers.offset.into()..];
                self.stacked_timers = Some(timers[..=MAX_ANIMATION_TIMERS].to_vec());
            } else if step.location == spawned {
                let registers = machine.registers();
                self.new_slots.extend((registers.ix < registers.iy).then(|| slot_at(registers.ix)));
            } else if step.location == drawn
                && let Some(timers) = self.stacked_timers.take()
            {
                let mut session = Session { game, machine: machine.clone() };
                session.write_bytes(ANIMATION_TIMERS, &timers);
                let new_slots = std::mem::take(&mut self.new_slots);
                let scene = Scene::read(&session, &self.shot_types, &new_slots);
                let canvas = self.renderer.render(&session, &scene);
                if session.read_byte(BACK_BANK) == shown_bank {
                    late_completion_t = Some(machine.frame_t());
                    shown = Some(((scene, canvas), machine.shown_screen()));
                } else {
                    self.drawn = Some((scene, canvas));
                }
            }
        });
        let (was_due, is_playing) =
            (self.is_frame_due, self.stacked_timers.is_some() || self.drawn.is_some());
        self.is_frame_due = is_playing && (was_due || shown.is_some());
        if was_due && is_playing {
            let lines = report.lines_changed_while_shown();
            let is_allowed = |&y: &usize| y >= PLAYFIELD_LINES || late_completion_t.is_some();
            assert!(lines.iter().all(is_allowed), "drew on shown lines {lines:?}");
        }
        let Some(((scene, expected), actual)) = shown else {
            self.late_frames += usize::from(was_due);
            return report;
        };
        let shown_t = late_completion_t.unwrap_or(report.flips[0].t);
        let first_pixel_t = self.session.machine.model().first_pixel_t();
        assert!(shown_t < first_pixel_t, "complete at T-state {shown_t}, after the first pixel");
        self.scene = scene;
        self.compare(&expected, &actual);
        report
    }

    fn compare(&mut self, expected: &Canvas, shown: &Screen) {
        self.frame_count += 1;
        let differences = expected.list_differences(shown);
        if !differences.is_empty() {
            let test = std::thread::current().name().unwrap_or("frame").replace("::", "-");
            let stem = Path::new(env!("CARGO_TARGET_TMPDIR")).join(test);
            shown.to_image().save(stem.with_extension("shown.png")).unwrap();
            expected.to_screen().to_image().save(stem.with_extension("expected.png")).unwrap();
            panic!(
                "frame {} has {} differences; see {}.*.png\n{}\nscrolled {}, sprites at {:?}",
                self.frame_count,
                differences.len(),
                stem.display(),
                differences[..differences.len().min(12)].join("\n"),
                self.scene.scrolled,
                self.scene.sprites.iter().map(|sprite| sprite.at).collect::<Vec<_>>(),
            );
        }
    }

    /// Plays up to the next frame.
    pub fn next_frame(&mut self, keys: &[Key]) -> &Scene {
        let (frame_count, deadline) = (self.frame_count, self.session.machine.frame() + 2000);
        while self.frame_count == frame_count {
            assert!(
                self.run_tv_frame(keys, |_| {}).frame < deadline,
                "timeout: no frame was shown within 2000 TV frames"
            );
        }
        &self.scene
    }

    /// Plays with random input, mostly firing, and calls `on_frame` with each frame's scene.
    pub fn play_randomly(
        &mut self,
        frame_count: usize,
        rng: &mut Rng,
        mut on_frame: impl FnMut(&Scene),
    ) {
        let mut keys = Vec::new();
        for _ in 0..frame_count {
            if rng.u8(..16) == 0 {
                keys = [UP, DOWN, LEFT, RIGHT].into_iter().filter(|_| rng.bool()).collect();
                keys.extend((rng.u8(..4) > 0).then_some(FIRE));
            }
            on_frame(self.next_frame(&keys));
        }
    }
}
