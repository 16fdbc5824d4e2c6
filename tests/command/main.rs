//! End-to-end tests of the `xeo3` command and of `cargo build`.

mod cargo;
#[cfg(unix)]
mod file_safety;
mod manual;
mod minimal;
mod preview;
mod support;
mod usage;
mod watch;
mod window;
