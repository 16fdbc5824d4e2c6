//! Plays a built game, and panics if it crashes, hangs or overwrites its own code.

use xeo3_codegen::prelude::*;
use xeo3_engine::base::paging::STACK;
use xeo3_engine::base::state::{ARENA, FRAME_COUNTER, OUTCOME, Outcome};
use xeo3_engine::render::sprites::shift::SPRITE_FRAMES;
use xeo3_game::Game;
use xeo3_machine::{AccessChecker, BANK_SIZE, Key, Machine, Model, Screen};

/// Timeouts, in display refreshes, for the first frame of play and for any later one.
const LOADING_TIMEOUT_FRAMES: usize = 1000;
const FRAME_TIMEOUT_FRAMES: usize = 50;

pub struct Run<'a> {
    game: &'a Game,
    machine: Machine,
}

fn to_bank_offset(address: impl Into<usize>) -> u16 {
    (address.into() % BANK_SIZE) as u16
}

impl<'a> Run<'a> {
    /// Runs to the first frame of play.
    pub fn start(game: &'a Game) -> Self {
        let machine = Machine::from_sna(Model::Spectrum128, &game.image.sna()).unwrap();
        let mut run = Self { game, machine };
        assert!((0..LOADING_TIMEOUT_FRAMES).any(|_| run.run_display_frame()), "play never starts");
        run.machine.set_access_checker(run.create_access_checker());
        run
    }

    fn create_access_checker(&self) -> AccessChecker {
        let (image, mut checker) = (&self.game.image, AccessChecker::new());
        // Protects the lowest word of the stack.
        let bottom = to_bank_offset(image.address(STACK));
        checker.protect(image.bank(STACK), bottom..bottom + 2);
        for code in image
            .sections()
            .iter()
            .filter(|it| it.is_code && !it.is_generated && it.phases.is_empty())
        {
            let start = to_bank_offset(code.address);
            checker.protect(code.bank, start..start + code.size as u16);
            for &operand in &code.self_modified {
                checker.unprotect(code.bank, to_bank_offset(operand)..to_bank_offset(operand) + 1);
            }
        }
        checker
    }

    pub fn read_byte(&self, label: Label) -> u8 {
        let image = &self.game.image;
        self.machine.peek_bank(image.bank(label), to_bank_offset(image.address(label)))
    }

    /// An interrupt may overwrite sprite data that is being read through SP, but must restore it.
    fn read_arena(&self) -> Vec<u8> {
        let image = &self.game.image;
        let read = |buffer: Label| {
            let start = to_bank_offset(image.address(buffer)).into();
            &self.machine.bank(image.bank(buffer))[start..][..image.bytes(buffer).len()]
        };
        [ARENA, SPRITE_FRAMES].map(read).concat()
    }

    pub fn shown_screen(&self) -> Screen {
        self.machine.shown_screen()
    }

    pub fn is_playing(&self) -> bool {
        self.read_byte(OUTCOME) == Outcome::Playing as u8
    }

    fn run_display_frame(&mut self) -> bool {
        let before = self.read_byte(FRAME_COUNTER);
        self.machine.run_frame();
        self.read_byte(FRAME_COUNTER) != before
    }

    /// Plays until `frames` have passed, or a life or the level has ended.
    pub fn play(&mut self, frames: usize, mut keys: impl FnMut(usize) -> Vec<Key>) {
        let arena = self.read_arena();
        for frame in 0..frames {
            self.machine.hold_keys(&keys(frame));
            let has_advanced =
                (0..FRAME_TIMEOUT_FRAMES).any(|_| self.run_display_frame() || !self.is_playing());
            assert_eq!(self.machine.violations(), [], "on frame {frame}");
            assert!(self.read_arena() == arena, "frame {frame} changes the arena");
            assert!(has_advanced, "frame {frame} hangs at {:#06X}", self.machine.pc());
            if !self.is_playing() {
                break;
            }
        }
    }
}

/// One seeded generator for each case of a property test. `XEO3_SEEDS=5000` overrides the count.
pub fn create_rngs(default_count: u64) -> impl Iterator<Item = fastrand::Rng> {
    let count = std::env::var("XEO3_SEEDS").map_or(default_count, |count| count.parse().unwrap());
    (0..count).inspect(|seed| println!("seed {seed}")).map(fastrand::Rng::with_seed)
}
