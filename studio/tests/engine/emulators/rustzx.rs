use std::time::Duration;

use rustzx_core::host::{
    BufferCursor, FrameBuffer, FrameBufferSource, Host, HostContext, Snapshot, Stopwatch,
    StubDebugInterface, StubIoExtender,
};
use rustzx_core::zx::keys::ZXKey;
use rustzx_core::zx::machine::ZXMachine;
use rustzx_core::zx::video::colors::{ZXBrightness, ZXColor};
use rustzx_core::{EmulationMode, Emulator, RustzxSettings};
use xeo3_machine::{Model, Screen};

use super::{FIRING_FRAMES, FRAME_COUNT, TITLE_FRAME, assert_title_and_play, list_colours};
use xeo3_testing::sources::SHIPPED;

/// A host with no window, in which no time passes.
struct Headless;

impl Host for Headless {
    type Context = Self;
    type TapeAsset = BufferCursor<Vec<u8>>;
    type FrameBuffer = Pixels;
    type EmulationStopwatch = Self;
    type IoExtender = StubIoExtender;
    type DebugInterface = StubDebugInterface;
}

impl HostContext<Self> for Headless {
    fn frame_buffer_context(&self) {}
}

impl Stopwatch for Headless {
    fn new() -> Self {
        Self
    }

    fn measure(&self) -> Duration {
        Duration::ZERO
    }
}

struct Pixels(Box<[[u8; Screen::WIDTH]; Screen::HEIGHT]>);

impl FrameBuffer for Pixels {
    type Context = ();

    fn new(_: usize, _: usize, _: FrameBufferSource, (): ()) -> Self {
        Self(Box::new([[0; Screen::WIDTH]; Screen::HEIGHT]))
    }

    fn set_color(&mut self, x: usize, y: usize, colour: ZXColor, brightness: ZXBrightness) {
        self.0[y][x] = colour as u8 + 8 * brightness as u8;
    }
}

#[test]
fn title_and_play_match_own_emulator() {
    let settings = RustzxSettings {
        machine: ZXMachine::Sinclair128K,
        emulation_mode: EmulationMode::FrameCount(1),
        tape_fastload_enabled: false,
        kempston_enabled: false,
        mouse_enabled: false,
    };
    let mut emulator = Emulator::<Headless>::new(settings, Headless).unwrap();
    emulator.load_snapshot(Snapshot::Sna(BufferCursor::new(SHIPPED.game.image.sna()))).unwrap();
    let [title, play] =
        [0..TITLE_FRAME as u32 + 1, TITLE_FRAME as u32 + 1..FRAME_COUNT].map(|frames| {
            for frame in frames {
                emulator.send_key(ZXKey::Space, FIRING_FRAMES.contains(&frame));
                emulator.emulate_frames(Duration::MAX).unwrap();
            }
            list_colours(|x, y| emulator.screen_buffer().0[y][x])
        });
    assert_title_and_play(Model::Spectrum128, &title, &play, 3);
}
