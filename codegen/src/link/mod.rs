//! The passes that turn sections into bytes at addresses: gather, place, encode.

mod block;
mod encode;
mod gather;
mod memory;
mod overlay;
mod phases;
mod place;
mod placement_error;
pub(crate) mod rom;

pub(crate) use encode::encode;
pub(crate) use gather::gather;
pub(crate) use overlay::{place_with_overlays, resolve_overlays};
pub(crate) use phases::check_phases;
