//! A temporary directory outside the checkout, in which the command runs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

pub const SCRIPT: &str = "levels/starter/level.path";

pub struct TestDirectory {
    directory: TempDir,
    program: PathBuf,
}

impl TestDirectory {
    pub fn empty() -> Self {
        Self::with_program(env!("CARGO_BIN_EXE_xeo3").into())
    }

    pub fn with_program(program: PathBuf) -> Self {
        Self {
            directory: tempfile::Builder::new().prefix("mon jeu à moi ").tempdir().unwrap(),
            program,
        }
    }

    pub fn with_sources() -> Self {
        let directory = Self::empty();
        directory.run(&["new", "."], 0);
        directory
    }

    pub fn with_minimal_game() -> Self {
        let directory = Self::empty();
        directory.run(&["new", "--minimal", "."], 0);
        directory
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.directory.path().join(path)
    }

    /// The command, with no display and no sound device.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command.args(arguments).current_dir(self.path("")).env("TMPDIR", self.path(""));
        command.env_remove("DISPLAY").env("ALSA_CONFIG_PATH", self.path("none"));
        command.env("PULSE_SERVER", "unix:none").env("JACK_DEFAULT_SERVER", "xeo3-none");
        command
    }

    /// Requires the exit `code`, and returns standard output followed by standard error.
    pub fn run(&self, arguments: &[&str], code: i32) -> String {
        expect_exit(&mut self.command(arguments), code)
    }
}

pub fn expect_exit(command: &mut Command, code: i32) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let text = String::from_utf8_lossy(&[stdout, stderr].concat()).into_owned();
    assert_eq!(status.code(), Some(code), "{command:?}\n{text}");
    text
}

pub fn edit_file(path: &Path, from: &str, to: &str) {
    let text = fs::read_to_string(path).unwrap();
    assert!(text.contains(from), "{} has no `{from}`", path.display());
    fs::write(path, text.replacen(from, to, 1)).unwrap();
}
