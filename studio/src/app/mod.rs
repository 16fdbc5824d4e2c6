//! Runs a program in a window, with sound.

mod keys;
mod program;
mod time_control;
mod watch;
mod window;

// The targets that maudio has bindings for. `Cargo.toml` has the same condition.
cfg_select! {
    any(
        all(target_os = "linux", target_env = "gnu", any(target_arch = "x86_64", target_arch = "x86", target_arch = "aarch64")),
        all(target_os = "linux", target_env = "musl", target_arch = "aarch64"),
        all(target_os = "windows", target_env = "msvc", any(target_arch = "x86_64", target_arch = "aarch64")),
        all(target_os = "windows", target_arch = "x86_64", target_abi = ""),
        all(any(target_os = "freebsd", target_os = "netbsd", target_os = "openbsd", target_os = "dragonfly"), target_arch = "x86_64"),
        target_os = "macos",
    ) => {
        mod speaker;
        use speaker::Speaker;
    }
    _ => {
        mod no_speaker;
        use no_speaker::Speaker;
    }
}

use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use xeo3_assets::diagnostic::Diagnostics;
use xeo3_game::Game;
use xeo3_machine::Machine;

use crate::audio::Audio;
use crate::session::{FRAMES_PER_SECOND, Session};
use keys::HostKeys;
pub use program::{BuildTarget, Program, ResumePoint};
use time_control::{Action, TimeControl};
pub use watch::{POLL_INTERVAL, Watch};
pub use window::Window;

const FRAME_DURATION: Duration = Duration::from_millis(1000 / FRAMES_PER_SECOND as u64);
/// After a stall, at most this much time is made up by running faster.
const MAX_CATCH_UP: Duration = Duration::from_millis(100);

/// The part of a running program that a rewind restores.
#[derive(Clone)]
struct State {
    machine: Machine,
    resume_point: Option<ResumePoint>,
}

struct App {
    window: Window,
    keys: HostKeys,
    speaker: Option<Speaker>,
    /// The latest resume point, for the watch thread.
    resume_point: Arc<Mutex<Option<ResumePoint>>>,
    /// Present under `--watch`.
    rebuilds: Option<Receiver<Result<Program>>>,
    is_paused: bool,
    log: fn(&str),
}

/// Runs until the window is closed. With a `watch`, each successful rebuild replaces `program`.
/// `log` receives the messages for the terminal.
pub fn run_app(
    window: Window,
    mut program: Program,
    watch: Option<Watch>,
    log: fn(&str),
) -> Result<()> {
    let speaker = Speaker::open().inspect_err(|it| log(&format!("playing silently: {it}\n"))).ok();
    let resume_point = Arc::default();
    let rebuilds = watch.map(|watch| spawn_watch_thread(watch, Arc::clone(&resume_point)));
    let keys = HostKeys::default();
    let mut app = App { window, keys, speaker, resume_point, rebuilds, is_paused: false, log };
    while let Some(rebuilt) = app.run_program(program)? {
        let location = rebuilt.resume_point.as_ref();
        let location = location.map(|point| format!(": {}, column {}", point.level, point.column));
        log(&format!("{}rebuilt{}\n", rebuilt.warnings, location.unwrap_or_default()));
        program = rebuilt;
    }
    Ok(())
}

fn spawn_watch_thread(
    mut watch: Watch,
    resume_point: Arc<Mutex<Option<ResumePoint>>>,
) -> Receiver<Result<Program>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        loop {
            thread::sleep(POLL_INTERVAL);
            let point =
                resume_point.lock().expect("no thread panics while it holds the lock").clone();
            if watch.poll(point).is_some_and(|result| sender.send(result).is_err()) {
                break;
            }
        }
    });
    receiver
}

impl State {
    fn run_frame(mut self, game: Option<&Game>, keys: &HostKeys) -> Self {
        self.machine.set_kempston(Some(keys.to_joystick()));
        let Some(game) = game else {
            self.machine.hold_keys(&keys.to_spectrum_keys());
            self.machine.run_frame();
            return self;
        };
        let mut session = Session { game, machine: self.machine };
        let resume_point = ResumePoint::after_frame(&mut session, &keys.to_spectrum_keys());
        Self { machine: session.machine, resume_point: resume_point.or(self.resume_point) }
    }
}

impl App {
    /// Runs `program` until it is rebuilt, and returns its successor, or until the window closes.
    fn run_program(&mut self, program: Program) -> Result<Option<Program>> {
        let Program { machine, game, resume_point, .. } = program;
        let mut state = State { machine, resume_point };
        let mut audio = Audio::attach(&mut state.machine);
        let mut time_control = TimeControl::new(self.is_paused);
        let (mut deadline, mut error_message) = (Instant::now(), None);
        self.show_status(None);
        while self.window.poll_events(&mut self.keys) {
            let mut action = Action::RunFrame;
            if let Some(rebuilds) = &self.rebuilds {
                match rebuilds.try_recv() {
                    Ok(Ok(rebuilt)) => return Ok(Some(rebuilt)),
                    Ok(Err(error)) => {
                        error_message = Some(self.log_build_error(&error));
                        self.show_status(error_message.as_deref());
                    }
                    Err(_) => {}
                }
                action = time_control.update(&self.keys, &mut state);
            }
            if self.is_paused != time_control.is_paused {
                self.is_paused = time_control.is_paused;
                self.show_status(error_message.as_deref());
            }
            match action {
                Action::RunFrame => {
                    state = state.run_frame(game.as_ref(), &self.keys);
                    let samples = audio.render_frame(&mut state.machine);
                    self.speaker.iter().for_each(|speaker| speaker.queue_samples(&samples));
                }
                Action::Rewound => audio = Audio::attach(&mut state.machine),
                Action::Wait => {}
            }
            let shared_point = self.resume_point.lock();
            shared_point
                .expect("no thread panics while it holds the lock")
                .clone_from(&state.resume_point);
            deadline = (deadline + FRAME_DURATION).max(Instant::now() - MAX_CATCH_UP);
            self.window.show_frame(&state.machine.tv_picture())?;
            thread::sleep(deadline.saturating_duration_since(Instant::now()));
        }
        Ok(None)
    }

    /// Logs `error` in full, and returns its first message.
    fn log_build_error(&self, error: &anyhow::Error) -> String {
        (self.log)(&format!("{}still playing the last good build\n", format_error(error)));
        let diagnostics = error.downcast_ref::<Diagnostics>();
        let first = diagnostics.and_then(|all| all.iter().find(|diagnostic| diagnostic.is_error()));
        first.map_or_else(|| error.to_string(), |diagnostic| diagnostic.message.clone())
    }

    fn show_status(&mut self, error_message: Option<&str>) {
        self.window
            .show_statuses(self.is_paused.then_some("paused").into_iter().chain(error_message));
    }
}

/// `error` as lines for the terminal.
pub fn format_error(error: &anyhow::Error) -> String {
    match error.downcast_ref::<Diagnostics>() {
        Some(diagnostics) => diagnostics.to_string(),
        None => format!("error: {error:#}\n"),
    }
}
