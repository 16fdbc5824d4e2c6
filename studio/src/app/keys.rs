//! Tracks the host's keys, and maps them to the Spectrum's keyboard and a Kempston joystick.

use minifb::Key as HostKey;
use xeo3_machine::{Joystick, Key};

/// The host keys of one frame.
#[derive(Default)]
pub struct HostKeys {
    held: Vec<HostKey>,
    /// The keys that went down since the previous frame, even if they are up again.
    pressed: Vec<HostKey>,
    has_focus: bool,
}

impl HostKeys {
    /// Applies one frame's `events`, which are pairs of a key and whether it went down.
    pub fn update(&mut self, events: impl IntoIterator<Item = (HostKey, bool)>, has_focus: bool) {
        self.pressed.clear();
        for (key, is_down) in events {
            self.held.retain(|&other| other != key);
            if is_down {
                self.held.push(key);
                self.pressed.push(key);
            }
        }
        // A window without focus gets no release events. Any change counts, because minifb's
        // backends do not agree on the polarity of the flag.
        if std::mem::replace(&mut self.has_focus, has_focus) != has_focus {
            self.held.clear();
        }
    }

    pub fn was_pressed(&self, key: HostKey) -> bool {
        self.pressed.contains(&key)
    }

    fn active(&self) -> impl Iterator<Item = HostKey> {
        self.held.iter().chain(&self.pressed).copied()
    }

    pub fn to_spectrum_keys(&self) -> Vec<Key> {
        let map_key = |host_key| match host_key {
            HostKey::LeftShift | HostKey::RightShift => vec![Key::CapsShift],
            HostKey::LeftCtrl | HostKey::RightCtrl => vec![Key::SymbolShift],
            HostKey::Backspace | HostKey::Delete => vec![Key::CapsShift, Key::Digit0],
            HostKey::NumPadEnter => vec![Key::Enter],
            // The letters, the digits, `Space` and `Enter` have the same names in both types.
            _ => Vec::from_iter(format!("{host_key:?}").trim_start_matches("Key").parse().ok()),
        };
        self.active().flat_map(map_key).collect()
    }

    pub fn to_joystick(&self) -> Joystick {
        let [right, left, down, up] = [HostKey::Right, HostKey::Left, HostKey::Down, HostKey::Up]
            .map(|arrow| self.active().any(|key| key == arrow));
        Joystick { right, left, down, up, fire: false }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn losing_focus_releases_held_keys() {
        let mut keys = HostKeys::default();
        keys.update([], true);
        keys.update([(HostKey::P, true), (HostKey::Up, true)], true);
        keys.update([], true);
        assert_eq!((keys.to_spectrum_keys(), keys.to_joystick().up), (vec![Key::P], true));
        for has_focus in [false, true] {
            keys.update([], has_focus);
            assert_eq!((keys.to_spectrum_keys(), keys.to_joystick().up), (vec![], false));
        }
    }

    #[test]
    fn backspace_tapped_between_frames_is_delete_for_one_frame() {
        let mut keys = HostKeys::default();
        keys.update([(HostKey::Backspace, true), (HostKey::Backspace, false)], false);
        assert_eq!(keys.to_spectrum_keys(), [Key::CapsShift, Key::Digit0]);
        keys.update([], false);
        assert_eq!(keys.to_spectrum_keys(), []);
    }
}
