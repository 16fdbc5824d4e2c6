//! Faults that are common in Spectrum games.

mod entry;
mod interrupts;
mod soak;
mod stacks;

use xeo3_engine::runtime::interrupt::VECTORS;
use xeo3_game::Game;
use xeo3_machine::{AccessChecker, BANK_SIZE};

/// Forbids writes to code other than its declared operands, and accesses outside every section.
fn create_access_checker(game: &Game) -> AccessChecker {
    let (mut create_access_checker, mut is_used) = (AccessChecker::new(), [[false; BANK_SIZE]; 8]);
    for section in game.image.sections() {
        for span in &section.spans {
            let start = span.start % BANK_SIZE;
            is_used[usize::from(section.bank)][start..start + span.len()].fill(true);
            if section.is_code && section.phases.is_empty() {
                create_access_checker
                    .protect(section.bank, start as u16..(start + span.len()) as u16);
            }
        }
        for offset in section.self_modified.iter().map(|address| address % BANK_SIZE as u16) {
            create_access_checker.unprotect(section.bank, offset..offset + 1);
        }
    }
    // The probe for a sprite at an edge reads the page after the vectors, but they have decided it.
    let past_vectors = usize::from(game.image.address(VECTORS)) % BANK_SIZE + 256;
    is_used[usize::from(game.image.bank(VECTORS))][past_vectors..][..256].fill(true);
    for (bank, is_used) in (0..).zip(&is_used) {
        for (offset, _) in (0..).zip(is_used).filter(|(_, is_used)| !**is_used) {
            create_access_checker.protect(bank, offset..offset + 1);
            create_access_checker.declare_unset(bank, offset..offset + 1);
        }
    }
    create_access_checker
}
