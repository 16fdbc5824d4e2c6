//! The machine's tests, in one binary so that they link once.
//!
//! Those against the real Fuse run with `cargo test -p xeo3-machine -- --ignored`.

mod against_fuse;
mod calls;
mod devices;
mod interrupts;
mod picture;
mod profiling;
mod programs;
mod state;
mod support;
mod timing;
mod violations;
