//! Compiles a level's definitions on demand, so that only those that it uses take memory.

use std::collections::HashMap;

use xeo3_format::limits::MAX_ANIMATION_TIMERS;
use xeo3_format::records::{AnimationTimer, STILL_TIMER};

use super::actor_types::ActorTypeEntry;
use super::big_boss::BossRecords;
use super::chunk::Chunk;
use super::contents::{ItemKind, LevelContents};
use super::path_summary::Summaries;
use super::path_variants::{Compiled, Variant};
use crate::compile::music::Sound;
use crate::diagnostic::{Diagnostic, SourceLocation};
use crate::parse::Name;
use crate::parse::bullets::Bullet;
use crate::parse::definitions::Scope;

/// The distinct pairs of frame count and period in the game.
#[derive(Default)]
pub struct AnimationTimers(Vec<AnimationTimer>);

impl AnimationTimers {
    /// Returns the index of `animation_timer`, which is added if it is new.
    pub fn find(
        &mut self,
        animation_timer: AnimationTimer,
        referenced_at: &SourceLocation,
    ) -> Result<u8, Diagnostic> {
        if animation_timer.frames == 1 || animation_timer.period == 0 {
            return Ok(STILL_TIMER);
        }
        if !self.0.contains(&animation_timer) {
            if self.0.len() == MAX_ANIMATION_TIMERS {
                return Err(referenced_at
                    .error(format!(
                        "the game has more than {MAX_ANIMATION_TIMERS} speeds of animation"
                    ))
                    .help("use the same `frames` and `frame_time` as another enemy"));
            }
            self.0.push(animation_timer);
        }
        Ok(self.0.iter().take_while(|other| **other != animation_timer).count() as u8 + 1)
    }

    pub fn all(&self) -> &[AnimationTimer] {
        &self.0
    }
}

/// The state of compiling one level.
pub struct Arena<'a> {
    level_index: usize,
    pub sound: &'a Sound,
    pub bullets: &'a [Bullet],
    pub scope: Scope<'a>,
    pub summaries: &'a Summaries,
    pub animation_timers: &'a mut AnimationTimers,
    pub contents: LevelContents,
    pub actor_types: HashMap<String, ActorTypeEntry>,
    pub boss_records: BossRecords,
    pub paths: HashMap<Variant, Compiled>,
    /// Paths that something refers to, and that may not be compiled yet.
    pub pending: Vec<Variant>,
}

impl<'a> Arena<'a> {
    pub fn new(
        level_index: usize,
        sound: &'a Sound,
        bullets: &'a [Bullet],
        scope: Scope<'a>,
        summaries: &'a Summaries,
        animation_timers: &'a mut AnimationTimers,
    ) -> Self {
        let (contents, actor_types, boss_records, paths, pending) = Default::default();
        Self {
            level_index,
            sound,
            bullets,
            scope,
            summaries,
            animation_timers,
            contents,
            actor_types,
            boss_records,
            paths,
            pending,
        }
    }

    /// Adds `data` for the definition `name`. `variant` tells the items of one definition apart.
    pub fn add_item(&mut self, kind: ItemKind, name: &str, variant: &str, data: Chunk) {
        let is_shared = match kind {
            ItemKind::Enemy | ItemKind::BossImage => self.scope.shared.enemies.contains_key(name),
            ItemKind::Path => !self.scope.own.paths.contains_key(name),
            ItemKind::Timeline | ItemKind::MapActors => false,
        };
        self.contents.add_item(kind, name, is_shared.then(|| variant.into()), data);
    }

    /// Has the tune loaded with this level, and returns its number.
    pub fn request_tune(&self, name: &Name) -> Result<u8, Diagnostic> {
        self.sound.request_tune(&name.text, self.level_index, &name.location)
    }
}
