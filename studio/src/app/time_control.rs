//! Pausing, stepping and rewinding, under `--watch`.

use std::collections::VecDeque;

use minifb::Key;

use super::keys::HostKeys;
use crate::session::FRAMES_PER_SECOND;

const PAUSE_KEY: Key = Key::F5;
const STEP_KEY: Key = Key::F6;
const REWIND_KEY: Key = Key::F7;

const SAVE_INTERVAL_FRAMES: usize = FRAMES_PER_SECOND / 2;
/// One rewind goes back this many saved states, which is 3 seconds.
const REWIND_STATE_COUNT: usize = 6;
/// One minute.
const MAX_STATE_COUNT: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    RunFrame,
    Wait,
    /// The state has been replaced with an earlier one.
    Rewound,
}

pub struct TimeControl<State> {
    pub is_paused: bool,
    history: VecDeque<State>,
    /// The number of frames run since the last rewind or reset.
    frame_count: usize,
}

impl<State: Clone> TimeControl<State> {
    pub fn new(is_paused: bool) -> Self {
        Self { is_paused, history: VecDeque::new(), frame_count: 0 }
    }

    /// Applies the time keys among `keys`. Call it before each frame.
    pub fn update(&mut self, keys: &HostKeys, state: &mut State) -> Action {
        let is_stepping = keys.was_pressed(STEP_KEY);
        self.is_paused = (self.is_paused != keys.was_pressed(PAUSE_KEY)) || is_stepping;
        if keys.was_pressed(REWIND_KEY) {
            let index = self.history.len().saturating_sub(REWIND_STATE_COUNT);
            if let Some(earlier) = self.history.drain(index..).next() {
                (*state, self.frame_count) = (earlier, 0);
                return Action::Rewound;
            }
        }
        if self.is_paused && !is_stepping {
            return Action::Wait;
        }
        if self.frame_count.is_multiple_of(SAVE_INTERVAL_FRAMES) {
            self.history.push_back(state.clone());
            self.history.drain(..self.history.len().saturating_sub(MAX_STATE_COUNT));
        }
        self.frame_count += 1;
        Action::RunFrame
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Taps `key`, runs `update_count` updates on a frame counter, and returns the counter.
    fn run(
        control: &mut TimeControl<usize>,
        mut frame: usize,
        key: Key,
        update_count: usize,
    ) -> usize {
        let mut keys = HostKeys::default();
        keys.update([(key, true), (key, false)], false);
        for _ in 0..update_count {
            if control.update(&keys, &mut frame) == Action::RunFrame {
                frame += 1;
            }
            keys.update([], false);
        }
        frame
    }

    #[test]
    fn keys_pause_step_and_resume() {
        let control = &mut TimeControl::new(false);
        assert_eq!(run(control, 0, PAUSE_KEY, 10), 0);
        assert_eq!(run(control, 0, STEP_KEY, 10), 1);
        assert_eq!(run(control, 1, PAUSE_KEY, 10), 11);
        assert_eq!(run(control, 11, STEP_KEY, 10), 12);
    }

    #[test]
    fn each_rewind_goes_back_three_seconds_up_to_one_minute() {
        let control = &mut TimeControl::new(false);
        let mut frame = run(control, 0, Key::A, 4000);
        for rewind_count in 1..=22 {
            frame = run(control, frame, REWIND_KEY, 1);
            assert_eq!(frame, 4000 - 150 * rewind_count.min(20));
            control.is_paused = true;
        }
    }
}
