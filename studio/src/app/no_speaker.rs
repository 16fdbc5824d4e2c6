//! Replaces `speaker` on targets that the audio library does not support.

use anyhow::{Result, bail};

use crate::audio::StereoSample;

pub enum Speaker {}

impl Speaker {
    pub fn open() -> Result<Self> {
        bail!("sound output is not supported on this platform")
    }

    pub fn queue_samples(&self, _: &[StereoSample]) {
        match *self {}
    }
}
