//! The game's controls, on the default keys.

use xeo3_machine::Key;

/// The controls that are held during one frame. Right and down are positive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Controls {
    pub direction: [i8; 2],
    pub fire: bool,
}

impl Controls {
    pub const FIRE: Self = Self::firing([0, 0]);

    pub const fn firing(direction: [i8; 2]) -> Self {
        Self { direction, fire: true }
    }

    pub fn keys(self) -> Vec<Key> {
        let [x, y] = self.direction;
        let held = [x < 0, x > 0, y < 0, y > 0, self.fire];
        let keys = [Key::O, Key::P, Key::Q, Key::A, Key::Space].into_iter().zip(held);
        keys.filter_map(|(key, is_held)| is_held.then_some(key)).collect()
    }
}
