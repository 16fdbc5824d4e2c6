//! Maps the store of packed levels to the memory that the linker leaves free.

use std::cmp::Reverse;
use std::ops::Range;

use xeo3_assets::compile::storage::{EncodedStore, Store};
use xeo3_codegen::prelude::*;
use xeo3_engine::runtime::loader::store::{FIRST_FRAGMENT, TAIL_BUFFER};
use xeo3_format::banks::STORAGE_BANKS;
use xeo3_format::storage::Fragment;

/// The name of the sections that hold the store.
pub const STORE_SECTION_NAME: &str = "packed levels";

/// The bank and the addresses of each fragment that could be added to `image`, largest first.
fn list_fragments(image: &Image) -> Vec<(u8, Range<usize>)> {
    let list_in_bank = |bank: u8| {
        let gaps = image.list_gaps(bank).into_iter().filter(|gap| gap.len() > Fragment::SIZE);
        gaps.map(move |gap| (bank, gap.start..gap.end - Fragment::SIZE))
    };
    let mut fragments: Vec<_> = STORAGE_BANKS.into_iter().flat_map(list_in_bank).collect();
    fragments.sort_by_key(|(_, addresses)| Reverse(addresses.len()));
    fragments
}

/// The size in bytes of the largest store that fits in `image`.
pub fn measure_store_capacity(image: &Image) -> usize {
    list_fragments(image).iter().map(|(_, addresses)| addresses.len()).sum()
}

/// Adds `store`, which must fit, to `image`.
pub fn add_store(image: &mut Image, store: &Store) {
    let EncodedStore { stored, tail } = store.encode(image);
    tail.into_iter().for_each(|(address, bytes)| image.overwrite(address, &bytes));

    let (mut remaining, mut fragments) = (stored.as_slice(), Vec::new());
    for (bank, addresses) in list_fragments(image) {
        let bytes;
        (bytes, remaining) = remaining.split_at(addresses.len().min(remaining.len()));
        fragments.extend((!bytes.is_empty()).then_some((bank, addresses.start, bytes)));
    }
    assert!(remaining.is_empty(), "the store does not fit");
    let tail_address = image.address(TAIL_BUFFER + size(TAIL_BUFFER) - store.tail_size());
    let mut next = encode_fragment(image.bank(TAIL_BUFFER), tail_address.into(), store.tail_size());
    for (bank, address, bytes) in fragments.into_iter().rev() {
        image.fill_gap(STORE_SECTION_NAME, bank, address, &[bytes, &next].concat());
        next = encode_fragment(bank, address, bytes.len());
    }
    image.overwrite(FIRST_FRAGMENT, &next);
}

fn encode_fragment(bank: u8, address: usize, length: usize) -> [u8; Fragment::SIZE] {
    let mut record = [0; Fragment::SIZE];
    record[Fragment::bank] = bank;
    for (field, value) in [(Fragment::address, address), (Fragment::length, length)] {
        record[field..][..2].copy_from_slice(&(value as u16).to_le_bytes());
    }
    record
}
