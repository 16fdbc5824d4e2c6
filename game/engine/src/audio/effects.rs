//! Plays the effects that the game's rules name.

use xeo3_codegen::prelude::*;
use xeo3_format::records::Rules;

use super::play_effect;
use crate::base::state::get_rule_address;

/// Requests the effect in `field` of the rules' `Sounds`. Clobbers `a`.
pub fn play_rule_sound(field: usize) -> Code {
    code! {
        ld a, ({ get_rule_address(Rules::sounds + field) });
        call play_effect;
    }
}
