//! The rules of play. They run from the logic bank, once a frame, in [`update`].

pub mod actor;
pub mod actor_update;
pub mod aim;
pub mod animation;
pub mod big_boss;
pub mod boss_health;
pub mod boss_loader;
pub mod bullet_destruction;
pub mod charge;
pub mod collisions;
pub mod damage;
pub mod enemy_count;
pub mod map_actors;
pub mod path;
pub mod pickups;
pub mod prefetch;
pub mod score;
pub mod screen_effects;
pub mod ship;
pub mod splash;
pub mod tally;
pub mod terrain_collision;
pub mod timeline;
pub mod update;
pub mod waves;
pub mod weapons;
