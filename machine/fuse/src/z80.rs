//! Changes the model of a `.z80` snapshot.

use anyhow::{Result, ensure};
use xeo3_machine::Model;

const EXTRA_HEADER_LENGTH: usize = 30;
const HARDWARE: usize = 34;
const T_COUNTER: usize = 55;

/// A copy that names `model` and starts at T-state 0.
pub fn retarget(snapshot: &[u8], model: Model) -> Result<Vec<u8>> {
    ensure!(
        snapshot.len() > T_COUNTER + 2 && matches!(snapshot[EXTRA_HEADER_LENGTH], 54 | 55),
        "not a version 3 .z80 snapshot"
    );
    let mut snapshot = snapshot.to_vec();
    snapshot[HARDWARE] = match model {
        Model::Spectrum128 => 4,
        Model::Plus3 => 7,
        Model::Pentagon => 9,
        Model::Spectrum60Hz => anyhow::bail!("Fuse has no 60 Hz model with 128K"),
    };
    // A word counts down through each quarter of the frame, and the first quarter is number 3.
    let [low, high, ..] = (model.frame_length() / 4 - 1).to_le_bytes();
    snapshot[T_COUNTER..][..3].copy_from_slice(&[low, high, 3]);
    Ok(snapshot)
}
