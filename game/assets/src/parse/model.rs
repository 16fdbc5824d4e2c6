//! The model of a whole game.

use super::definitions::Definitions;
use super::image::ImageLoader;
use super::level::{LevelList, LevelSource, Start, parse_shared_definitions};
use super::music::Music;
use super::screens::Screens;
use super::settings::{GameSettings, parse_game_settings};
use super::stray_files::check_stray_files;
use super::weapons::{Weapons, parse_weapons};
use crate::diagnostic::Diagnostics;
use crate::parallel;
use crate::source_tree::SourceTree;

/// Everything that a build needs from the sources. Every setting is in range, every image is
/// decoded and checked, and every name refers to something that exists.
pub struct GameModel {
    pub settings: GameSettings,
    pub weapons: Weapons,
    pub screens: Screens,
    pub music: Music,
    /// The enemies and paths defined directly under `levels/`.
    pub shared: Definitions,
    pub levels: Vec<LevelSource>,
    /// The index of the level that play starts in, skipping the menus.
    pub start_level_index: Option<usize>,
}

/// Returns `None` if it added any error to `diagnostics`.
pub fn parse_game(
    source_tree: &SourceTree,
    start: Start,
    diagnostics: &mut Diagnostics,
) -> Option<GameModel> {
    let images = &ImageLoader::new(source_tree);
    check_stray_files(source_tree, diagnostics);
    let music = Music::read(source_tree, diagnostics);
    let weapons = parse_weapons(images, &music, diagnostics);
    let settings = parse_game_settings(images, &music, diagnostics);
    let has_chain = settings.as_ref().is_some_and(|it| it.rewards.max_multiplier > 1);
    let screens = Screens::parse(images, has_chain, diagnostics);
    let settings = settings?;
    let shared = parse_shared_definitions(images, &music, diagnostics);
    let list = diagnostics.report_if_error(LevelList::select(&settings, start))?;
    let results = parallel::map(&list.entries, |entry| {
        let mut diagnostics = Diagnostics::default();
        let (ship, weapons) = (&settings.ship, weapons.as_ref());
        let level =
            LevelSource::parse(entry, images, &music, &shared, ship, weapons, &mut diagnostics);
        (level, diagnostics)
    });
    let (levels, level_diagnostics): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    level_diagnostics.into_iter().for_each(|more| diagnostics.extend(more));
    if diagnostics.has_errors() {
        return None;
    }
    let mut screens = screens?;
    settings.text.panel_labels.iter().for_each(|label| label.draw(&mut screens.panel));
    Some(GameModel {
        settings,
        weapons: weapons?,
        screens,
        music,
        shared,
        levels: levels.into_iter().collect::<Option<_>>()?,
        start_level_index: list.start_index,
    })
}
