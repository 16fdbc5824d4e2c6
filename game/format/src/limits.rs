//! The capacities of the engine's pools and buffers.

pub const MAX_FREE_ACTORS: usize = 22;
pub const MAX_MAP_ACTORS: usize = 16;
pub const MAX_SPRITES: usize = 1 + MAX_FREE_ACTORS + MAX_MAP_ACTORS;
/// The largest width and height of an enemy's sprite.
pub const MAX_SPRITE_SIZE: usize = 32;
/// The most pieces of large sprites on screen, not counting the first piece of each.
pub const MAX_EXTRA_PIECES: usize = 12;

pub const MAX_WAVES: usize = 8;
/// Other roles have at most 255.
pub const MAX_BOSS_HITS: u16 = 2000;

pub const MAX_BULLETS: usize = 24;
pub const MAX_BULLET_TYPES: usize = 4;
/// Their entry points must fit in one page.
pub const MAX_SHOT_TYPES: usize = 19;

pub const MAX_SHOTS: usize = 12;
pub const MAX_SHOT_LINES: usize = 8;

pub const MAX_BOSS_COLUMNS: usize = 10;
pub const MAX_BOSS_ROWS: usize = 10;
pub const MAX_BOSS_FRAMES: usize = 8;
pub const MAX_ANIMATION_TIMERS: usize = 64;
pub const MAX_BAND_PATTERNS: usize = 5;

pub const CACHE_ENTRY_COUNT: usize = 110;
/// The cache shrinks for a game that needs its memory. The menus need what is left.
pub const MIN_CACHE_ENTRY_COUNT: usize = 70;
/// The length of the queue of sprite frames to prefetch.
pub const MAX_PREFETCH_REQUESTS: usize = 6;
/// The most sprite frames in a level. They are numbered from 1.
pub const MAX_SPRITE_FRAMES: usize = 127;
/// The most frames in one enemy's animation.
pub const MAX_ANIMATION_FRAMES: usize = 16;
