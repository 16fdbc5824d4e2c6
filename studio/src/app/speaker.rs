//! The host's sound device. If there is none, miniaudio supplies a silent one.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use maudio::audio::sample_rate::SampleRate;
use maudio::device::Device;
use maudio::device::device_builder::{DeviceBuilder, DeviceBuilderOps};

use crate::audio::{SAMPLE_RATE, StereoSample};
use crate::session::FRAMES_PER_SECOND;

/// The samples that are buffered against a late frame.
const TARGET_QUEUE_LENGTH: usize = 2 * SAMPLE_RATE / FRAMES_PER_SECOND;
/// A longer queue would cause audible latency, so it is truncated.
const MAX_QUEUE_LENGTH: usize = 4 * TARGET_QUEUE_LENGTH;

pub struct Speaker {
    queue: Arc<Mutex<VecDeque<StereoSample>>>,
    _device: Device<f32>,
}

impl Speaker {
    pub fn open() -> Result<Self> {
        let queue = Arc::new(Mutex::new(VecDeque::<StereoSample>::new()));
        let source = Arc::clone(&queue);
        let mut device = DeviceBuilder::playback()
            .f32()
            .playback_channels(2)
            .sample_rate(SampleRate::Sr44100)
            .with_callback(move |_, output| {
                let mut source = source.lock().expect("no thread panics while it holds the lock");
                output.as_chunks_mut().0.fill_with(|| source.pop_front().unwrap_or_default());
            })?;
        device.device_start()?;
        Ok(Self { queue, _device: device })
    }

    pub fn queue_samples(&self, samples: &[StereoSample]) {
        let mut queue = self.queue.lock().expect("no thread panics while it holds the lock");
        if !(1..=MAX_QUEUE_LENGTH).contains(&queue.len()) {
            queue.resize(TARGET_QUEUE_LENGTH, [0.0; 2]);
        }
        queue.extend(samples);
    }
}
