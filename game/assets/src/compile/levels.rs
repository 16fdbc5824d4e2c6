//! Compiles all the levels of a game.

use super::arena::{AnimationTimers, Arena};
use super::capacity;
use super::contents::LevelContents;
use super::level::Level;
use super::path_summary::Summaries;
use super::terrain::{CompiledTerrain, compile_terrain};
use super::usage::LevelUsage;
use super::validate::validate_definitions;
use crate::compile::music::Sound;
use crate::diagnostic::{Diagnostics, SourceLocation};
use crate::parallel;
use crate::parse::GameModel;
use crate::parse::definitions::{Definitions, Scope};

/// If there were errors, some levels are missing.
pub struct Levels {
    pub converted: Vec<Level>,
    pub animation_timers: AnimationTimers,
    /// One for each of `converted`.
    pub(super) terrains: Vec<CompiledTerrain>,
}

impl Levels {
    pub fn convert(model: &GameModel, sound: &Sound, diagnostics: &mut Diagnostics) -> Self {
        let bullets = &model.weapons.bullets;
        let mut shared_summaries = Summaries::default();
        let scope = Scope { shared: &Definitions::default(), own: &model.shared };
        validate_definitions(sound, bullets, scope, &[], &mut shared_summaries, diagnostics);
        let is_shared_valid = !diagnostics.has_errors();
        let (mut converted, mut animation_timers) = (vec![], AnimationTimers::default());
        for (level_index, source) in model.levels.iter().enumerate() {
            let scope = Scope { shared: &model.shared, own: &source.definitions };
            let (mut summaries, mut own_diagnostics) =
                (shared_summaries.clone(), Diagnostics::default());
            if is_shared_valid {
                let placements = &source.terrain.placements;
                validate_definitions(
                    sound,
                    bullets,
                    scope,
                    placements,
                    &mut summaries,
                    &mut own_diagnostics,
                );
            }
            let is_valid = is_shared_valid && !own_diagnostics.has_errors();
            diagnostics.extend(own_diagnostics);
            if !is_valid {
                continue;
            }
            let arena = &mut Arena::new(
                level_index,
                sound,
                bullets,
                scope,
                &summaries,
                &mut animation_timers,
            );
            let level = Level::convert(arena, source, &model.settings.ship);
            if let Some(level) = diagnostics.report_if_error(level) {
                capacity::check_level(arena, &level.terrain, &model.settings.ship, diagnostics);
                converted.push(level);
            }
        }

        LevelContents::arrange(converted.iter_mut().map(|level| &mut level.contents).collect());
        let terrains = parallel::map(&converted, |level| {
            compile_terrain(&level.terrain, &level.background_actors)
        });
        let terrains = converted.iter_mut().zip(terrains).filter_map(|(level, terrain)| {
            let terrain = diagnostics.report_if_error(terrain)?;
            level.usage = LevelUsage::new(&level.contents, &terrain);
            let map = SourceLocation::File(level.terrain.path.clone());
            diagnostics.report_if_error(level.usage.check_limits(&level.location(), &map));
            Some(terrain)
        });
        Self { terrains: terrains.collect(), converted, animation_timers }
    }
}
