//! A private X server, which is the only way to press Fuse's keys.

use std::process::Command;

use anyhow::{Context, Result};
use xeo3_machine::Key;

use crate::process::{Running, run_to_end};

pub struct Display {
    name: String,
    _server: Running,
}

impl Display {
    pub fn start() -> Result<Self> {
        // With no window manager, keys go to the window under the pointer, so Fuse's must fill the screen.
        let mut server =
            Running::start(Command::new("Xvfb").args(["-screen", "0", "320x240x24"]).args([
                "-displayfd",
                "1",
                "-nolisten",
                "tcp",
                "-noreset",
            ]))?;
        let number = server.read_line()?.context("Xvfb did not start")?;
        Ok(Self { name: format!(":{number}"), _server: server })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn set_key(&self, key: Key, held: bool) -> Result<()> {
        let keysym = match key {
            Key::Enter => "Return".to_owned(),
            Key::CapsShift => "Shift_L".to_owned(),
            Key::SymbolShift => "Control_L".to_owned(),
            _ => key.to_string(),
        };
        let action = if held { "keydown" } else { "keyup" };
        run_to_end(Command::new("xdotool").args([action, &keysym]).env("DISPLAY", &self.name))
    }
}
