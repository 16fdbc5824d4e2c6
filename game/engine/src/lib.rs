//! XeO3's Z80 program. Its layers, from the bottom: [`base`], [`audio`] and [`render`],
//! [`gameplay`], [`runtime`], [`menu`], [`boot`]. A module imports only from lower layers.

pub mod audio;
pub mod base;
pub mod boot;
pub mod gameplay;
pub mod menu;
pub mod render;
pub mod runtime;
