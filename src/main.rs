//! The `xeo3` command.

// These macros panic when a write fails: use `console`.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod bot_options;
mod build;
mod check;
mod choices;
mod console;
mod map;
mod new;
mod play;
mod profile;
mod record;
mod sound_options;
mod sources;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use xeo3_studio::app::format_error;

#[derive(Parser)]
#[command(version, about)]
#[command(
    after_help = "With no command, it plays. The exit code is 0 on success, 1 for errors in \
    the sources or the run, 2 for errors on the command line, and 3 if `check` found faults."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Play the game, a snapshot of it or one of its tunes in a window
    Play(play::Arguments),
    /// Create a directory of sources to edit
    New(new::Arguments),
    /// Build the snapshots and the tape from a directory of sources
    Build(build::Arguments),
    /// Have a pilot play each level, and report deaths, dropped frames, density and free memory
    Check(check::Arguments),
    /// Draw a whole level, with its waves' paths, its checkpoints and graphs of its load
    Map(map::Arguments),
    /// Save a screenshot, an animated GIF or the sound of play, of a menu or of a tune
    Record(record::Arguments),
    /// Play a level on the emulated machine, and report the T-states of each routine
    Profile(profile::Arguments),
}

fn main() -> ExitCode {
    #[cfg(unix)]
    // SAFETY: no other thread is running, and neither call installs a handler.
    unsafe {
        // `xeo3 check | head` ends without a message.
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
        // A write past the file size limit returns an error, so temporary files are removed.
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
    run_command().unwrap_or_else(|error| {
        console::log_text(&format_error(&error));
        ExitCode::FAILURE
    })
}

fn run_command() -> Result<ExitCode> {
    let parsed = match std::env::args_os().len() {
        ..=1 => Arguments::try_parse_from(["xeo3", "play"]),
        _ => Arguments::try_parse(),
    };
    match parsed.map(|arguments| arguments.command) {
        Ok(Command::Play(arguments)) => play::run(arguments)?,
        Ok(Command::New(arguments)) => new::run(arguments)?,
        Ok(Command::Build(arguments)) => build::run(arguments)?,
        Ok(Command::Check(arguments)) => return check::run(arguments),
        Ok(Command::Map(arguments)) => map::run(arguments)?,
        Ok(Command::Record(arguments)) => record::run(arguments)?,
        Ok(Command::Profile(arguments)) => profile::run(arguments)?,
        Err(error) if error.use_stderr() => error.exit(),
        Err(help) => help.print()?,
    }
    Ok(ExitCode::SUCCESS)
}

#[test]
fn options_are_consistent() {
    <Arguments as clap::CommandFactory>::command().debug_assert();
}
