//! The memory banks, and what each one holds.

/// Always mapped and never contended: the drawing code and its most frequently read data.
pub const RENDER_BANK: u8 = 2;
/// The other bank that no model contends: the game logic, and the current level's scripts.
pub const LOGIC_BANK: u8 = 0;
/// The first screen. The rest of its bank is always mapped, but contended.
pub const SCREEN_A: u8 = 5;
/// The second screen. The rest of its bank holds shifted terrain.
pub const SCREEN_B: u8 = 7;
/// The resident part of the menus, their pictures and the packed overlays.
pub const MENU_BANK: u8 = 6;
/// The sound driver and the current tunes.
pub const SOUND_BANK: u8 = 4;
/// The current level's sprite frames, and the code that shifts them. A 128 does not contend it.
pub const SPRITE_BANK: u8 = 4;
/// The current level's terrain, and the code that reads it.
pub const TERRAIN_BANK: u8 = 1;
/// Holds terrain that is too large to be worth packing, if [`TERRAIN_BANK`] cannot.
pub const SECOND_TERRAIN_BANK: u8 = 3;
/// The banks that are always mapped.
pub const FIXED_BANKS: [u8; 2] = [RENDER_BANK, SCREEN_A];
/// Packed levels and tunes fill whatever is left of these banks.
pub const STORAGE_BANKS: [u8; 7] = [0, 1, 2, 3, 4, 5, 6];
/// The address at which the paged bank is mapped.
pub const PAGED_SLOT: u16 = 0xC000;
