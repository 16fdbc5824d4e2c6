//! The groups to which the profiler assigns costs. Every routine declares one with `#[group]`.
//!
//! The names are the rows of `xeo3 profile` and the keys of a saved profile.

pub const SOUND: &str = "sound";
pub const SPRITE_ERASE: &str = "sprite erase";
pub const TERRAIN: &str = "landscape";
pub const RULES: &str = "rules";
pub const ACTORS: &str = "actors and cache";
pub const CACHE_MISSES: &str = "cache misses";
pub const SPRITE_DRAWING: &str = "sprite drawing";
pub const BIG_BOSS: &str = "big boss";
pub const PROJECTILES: &str = "shots and bullets";
pub const STARS_AND_PANEL: &str = "stars and panel";
pub const FRAME_LOOP: &str = "frame and paging";
pub const MENUS: &str = "menus";

/// All subsystems, in the order of a frame.
pub const SUBSYSTEMS: [&str; 12] = [
    SOUND,
    SPRITE_ERASE,
    TERRAIN,
    RULES,
    ACTORS,
    CACHE_MISSES,
    SPRITE_DRAWING,
    BIG_BOSS,
    PROJECTILES,
    STARS_AND_PANEL,
    FRAME_LOOP,
    MENUS,
];
