//! Output to the terminal. Unlike `print!`, these functions do not panic when a write fails.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::{Context, Result};

/// Writes `text` to standard output.
pub fn print_text(text: impl Display) -> Result<()> {
    let mut output = io::stdout().lock();
    write!(output, "{text}")
        .and_then(|()| output.flush())
        .context("cannot write to standard output")
}

pub fn print_line(text: impl Display) -> Result<()> {
    print_text(format_args!("{text}\n"))
}

/// Writes `text` to standard error. A failure is ignored, because it cannot be reported.
pub fn log_text(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}
