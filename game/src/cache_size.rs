//! The alternatives for a game that overflows the logic bank or the two fixed banks.
//!
//! Long scripts, many weapons and a terrain that fills its bank all need memory that the other banks
//! cannot give. So the logic's data may move to the fixed banks, and the sprite cache shrinks until
//! everything fits.

use xeo3_assets::diagnostic::{Diagnostic, SourceLocation};
use xeo3_codegen::Errors;
use xeo3_codegen::prelude::*;
use xeo3_engine::render::sprites::cache::{SLOTS_PER_PAGE, define_planes};
use xeo3_format::banks::{FIXED_BANKS, LOGIC_BANK};
use xeo3_format::limits::{CACHE_ENTRY_COUNT, MIN_CACHE_ENTRY_COUNT};

use crate::link_errors::find_placement_error;

pub struct Linked {
    pub image: Image,
    pub cache_entry_count: usize,
}

/// Links with the largest cache that fits. If none does, returns the errors with the smallest.
pub fn link_with_largest_cache(mut linker: Linker) -> Result<Linked, Errors> {
    let mut link = |cache_entry_count: usize, may_spill: bool| {
        define_planes(&mut linker, cache_entry_count);
        if may_spill {
            linker.spill_data(LOGIC_BANK, FIXED_BANKS);
        }
        linker.link().map(|image| Linked { image, cache_entry_count })
    };
    let mut result = link(CACHE_ENTRY_COUNT, false);
    for entry_count in (MIN_CACHE_ENTRY_COUNT..=CACHE_ENTRY_COUNT).rev().step_by(SLOTS_PER_PAGE) {
        if !result.as_ref().is_err_and(is_engine_bank_full) {
            break;
        }
        result = link(entry_count, true);
    }
    result
}

fn is_engine_bank_full(errors: &Errors) -> bool {
    let is_engine_bank = |bank: &u8| *bank == LOGIC_BANK || FIXED_BANKS.contains(bank);
    find_placement_error(errors).is_some_and(|error| error.banks.iter().all(is_engine_bank))
}

impl Linked {
    /// A warning at `location` if the cache has shrunk.
    pub fn check_cache_size(&self, location: &SourceLocation) -> Option<Diagnostic> {
        let count = self.cache_entry_count;
        let message = format!(
            "the sprite cache has {count} entries instead of {CACHE_ENTRY_COUNT}, \
             to make space for the longest scripts, the weapons or a map"
        );
        let help = "busy scenes may drop more frames; shorten the longest scripts or the largest \
                    map, or use fewer types of shot";
        (count < CACHE_ENTRY_COUNT).then(|| location.warning(message).help(help))
    }
}
