//! Chooses the tunes that are packed, and that share one buffer in the sound bank.

use std::collections::{BTreeMap, BTreeSet};

use xeo3_codegen::prelude::*;
use xeo3_format::banks::{LOGIC_BANK, SOUND_BANK, STORAGE_BANKS};
use xeo3_format::sound::{OrderEntry, Streams, TuneHeader};
use xeo3_format::storage::MAX_PART_SIZE;

use super::encode::EncodedTune;
use crate::parse::music::score::Tune;

/// An overlay is one part, which must fit its buffer even if packing lengthens it.
const MAX_OVERLAY_SIZE: usize = MAX_PART_SIZE * 7 / 8;

pub struct TuneUse<'a> {
    pub name: &'a str,
    pub tune: &'a Tune,
    /// The scenes that play it. If there are none, it is not in the game.
    pub scenes: BTreeSet<usize>,
}

impl TuneUse<'_> {
    /// The size in bytes of the tune, less its instruments' streams.
    pub fn measure(&self) -> usize {
        let EncodedTune { instruments, patterns, orders } = EncodedTune::new(self.tune);
        let order_sizes = orders.iter().map(|order| order.len() * OrderEntry::SIZE + 1);
        TuneHeader::SIZE
            + instruments.iter().map(Vec::len).sum::<usize>() * Streams::SIZE
            + order_sizes.chain(patterns.iter().map(Vec::len)).sum::<usize>()
    }
}

/// The overlay that each scene loads, if any. Tunes that exactly the same scenes play share one.
/// A scene loads only one, so a tune that is played beside others of fewer scenes stays unpacked.
pub fn choose_overlays(tunes: &[TuneUse]) -> Vec<(BTreeSet<usize>, Section)> {
    let mut groups = BTreeMap::<(usize, &BTreeSet<usize>), Vec<&TuneUse>>::new();
    for tune in tunes.iter().filter(|tune| !tune.scenes.is_empty()) {
        groups.entry((tune.scenes.len(), &tune.scenes)).or_default().push(tune);
    }
    let buffer = Section::variable("tune buffer", 0).bank(SOUND_BANK);
    let banks: Banks = STORAGE_BANKS.into_iter().filter(|&bank| bank != LOGIC_BANK).collect();
    let mut overlays: Vec<(BTreeSet<usize>, Section)> = Vec::new();
    for ((_, scenes), members) in groups {
        let is_exclusive = overlays.iter().all(|(others, _)| others.is_disjoint(scenes));
        if is_exclusive && members.iter().map(|it| it.measure()).sum::<usize>() <= MAX_OVERLAY_SIZE
        {
            let overlay = Section::variable(format!("tune.{}", members[0].name), 0);
            overlays.push((scenes.clone(), overlay.loaded_into(&buffer).packed(banks)));
        }
    }
    // A buffer for one overlay would only add to its size.
    if overlays.len() > 1 { overlays } else { Vec::new() }
}
