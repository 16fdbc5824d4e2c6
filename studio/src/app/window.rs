//! A window that shows each frame at the largest integer scale that fits.

use std::sync::mpsc::{self, Receiver, Sender};

use anyhow::Result;
use minifb::{InputCallback, Key, ScaleMode, WindowOptions};
use xeo3_machine::{PALETTE, TvPicture};

use super::keys::HostKeys;

const INITIAL_SCALE: usize = 3;

pub struct Window {
    window: minifb::Window,
    title: String,
    pixels: Vec<u32>,
    key_events: Receiver<(Key, bool)>,
}

struct KeyEventSender(Sender<(Key, bool)>);

impl InputCallback for KeyEventSender {
    fn add_char(&mut self, _: u32) {}

    fn set_key_state(&mut self, key: Key, is_down: bool) {
        let _ = self.0.send((key, is_down));
    }
}

/// Window titles cannot contain control characters.
fn sanitize_title(text: &str) -> String {
    text.replace(char::is_control, "")
}

impl Window {
    pub fn open(title: &str) -> Result<Self> {
        let options =
            WindowOptions { resize: true, scale_mode: ScaleMode::Center, ..Default::default() };
        let [width, height] = [TvPicture::WIDTH, TvPicture::HEIGHT].map(|it| it * INITIAL_SCALE);
        let title = sanitize_title(title);
        let mut window = minifb::Window::new(&title, width, height, options)?;
        // The app paces the frames itself.
        window.set_target_fps(0);
        let (sender, key_events) = mpsc::channel();
        window.set_input_callback(Box::new(KeyEventSender(sender)));
        Ok(Self { window, title, pixels: Vec::new(), key_events })
    }

    /// Updates `keys`. Returns false when the window was closed or Escape was pressed.
    pub(super) fn poll_events(&mut self, keys: &mut HostKeys) -> bool {
        self.window.update();
        keys.update(self.key_events.try_iter(), self.window.is_active());
        self.window.is_open() && !keys.was_pressed(Key::Escape)
    }

    /// Appends `statuses` to the title.
    pub(super) fn show_statuses<'a>(&mut self, statuses: impl IntoIterator<Item = &'a str>) {
        let suffix: String = statuses.into_iter().flat_map(|status| [" - ", status]).collect();
        self.window.set_title(&format!("{}{}", self.title, sanitize_title(&suffix)));
    }

    pub(super) fn show_frame(&mut self, frame: &TvPicture) -> Result<()> {
        let (width, height) = self.window.get_size();
        let scale = (width / TvPicture::WIDTH).min(height / TvPicture::HEIGHT).max(1);
        let (width, height) = (TvPicture::WIDTH * scale, TvPicture::HEIGHT * scale);
        let colours = PALETTE.map(|[red, green, blue]| u32::from_be_bytes([0, red, green, blue]));
        self.pixels.resize(width * height, 0);
        let lines = frame.indices().chunks(TvPicture::WIDTH);
        for (line, scaled) in lines.zip(self.pixels.chunks_mut(width * scale)) {
            for (&index, pixels) in line.iter().zip(scaled.chunks_mut(scale)) {
                pixels.fill(colours[usize::from(index)]);
            }
            (1..scale).for_each(|index| scaled.copy_within(..width, index * width));
        }
        Ok(self.window.update_with_buffer(&self.pixels, width, height)?)
    }
}
