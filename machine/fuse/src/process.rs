//! Runs child processes. Errors name the program, and no process outlives its handle.

use std::{
    fs::File,
    io::{BufRead, BufReader, Read, Seek},
    process::{Child, ChildStdout, Command, Stdio},
};

use anyhow::{Context, Result, bail};

/// Runs a command that should succeed.
pub fn run_to_end(command: &mut Command) -> Result<()> {
    let mut running = Running::start(command)?;
    while running.read_line()?.is_some() {}
    running.expect_exit(0)
}

/// A child process, which is ended when this is dropped.
pub struct Running {
    name: String,
    child: Child,
    stdout: BufReader<ChildStdout>,
    /// A file, since a pipe that nobody reads would fill and block the child.
    stderr: File,
}

impl Running {
    pub fn start(command: &mut Command) -> Result<Self> {
        let name = command.get_program().to_string_lossy().into_owned();
        let stderr = tempfile::tempfile()?;
        let mut child = command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(stderr.try_clone()?)
            .spawn()
            .with_context(|| format!("cannot run `{name}`: is it installed?"))?;
        let stdout = BufReader::new(child.stdout.take().expect("stdout is piped"));
        Ok(Self { name, child, stdout, stderr })
    }

    pub fn read_line(&mut self) -> Result<Option<String>> {
        Ok(self.stdout.by_ref().lines().next().transpose()?)
    }

    pub fn expect_exit(&mut self, code: i32) -> Result<()> {
        let status = self.child.wait()?;
        if status.code() != Some(code) {
            self.stderr.rewind()?;
            let error_output = std::io::read_to_string(&self.stderr)?;
            bail!("`{}` ended with {status}\n{error_output}", self.name);
        }
        Ok(())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            // After `Child::kill`, `timeout` could not terminate Fuse, and Xvfb could not remove
            // its files.
            let _ = Command::new("sh").args(["-c", &format!("kill {}", self.child.id())]).status();
            let _ = self.child.wait();
        }
    }
}
