//! Explains, in terms of the user's sources, why a game does not fit in memory.

use xeo3_assets::compile::level::Level;
use xeo3_assets::compile::music::Sound;
use xeo3_assets::compile::storage::Storage;
use xeo3_assets::compile::usage::list_largest;
use xeo3_assets::diagnostic::{Diagnostic, SourceLocation, format_excess};
use xeo3_assets::parse::settings::WEAPONS_FILE;
use xeo3_codegen::{Errors, PlacementError};
use xeo3_format::banks::{LOGIC_BANK, MENU_BANK, SOUND_BANK, SPRITE_BANK, STORAGE_BANKS};

/// The free bytes of each bank in a link of the game without its levels.
pub struct Capacity(pub [usize; 8]);

impl Capacity {
    /// An error for each level whose scripts or sprites do not fit in their bank.
    pub fn check_levels(&self, levels: &[Level]) -> Vec<Diagnostic> {
        let check_level = |level: &Level| {
            let usage = &level.usage;
            let buffers = [
                (
                    "this level's scripts take",
                    usage.script_size,
                    LOGIC_BANK,
                    usage.arena_items.clone(),
                ),
                (
                    "this level's sprites and bosses take",
                    usage.graphics_size(),
                    SPRITE_BANK,
                    usage.list_graphics(),
                ),
            ];
            buffers.into_iter().find_map(|(subject, size, bank, items)| {
                let limit = self.0[usize::from(bank)];
                let message =
                    (size > limit).then(|| format_excess(subject, size, "bytes", limit))?;
                Some(level.location().error(message).help(list_largest("bytes", items)))
            })
        };
        levels.iter().filter_map(check_level).collect()
    }

    /// The bytes that the levels can take in all.
    pub fn total_size(&self) -> usize {
        STORAGE_BANKS.iter().map(|&bank| self.0[usize::from(bank)]).sum()
    }
}

/// Explains that `storage` is `excess` bytes too large, though each level fits. `list` is the list
/// of levels.
pub fn explain_overflow(
    list: &SourceLocation,
    levels: &[Level],
    storage: &Storage,
    excess: usize,
) -> Diagnostic {
    let total_size = storage.total_size();
    let message = format_excess("the levels take", total_size, "bytes", total_size - excess);
    let mut items = Vec::new();
    for (level, stored) in levels.iter().zip(&storage.levels) {
        let parts = ["sprites and boss", "scripts", "map and tiles"].into_iter().zip(stored.sizes);
        items.extend(
            parts.map(|(part, size)| (format!("the {part} of `{}`", level.directory), size)),
        );
    }
    let advice = "leave out a level or a tune, shorten a map, or repeat more of its scenery";
    let help = format!("{advice}; {}", list_largest("packed bytes", items));
    list.error(format!("the game does not fit in memory: {message}")).help(help)
}

pub fn find_placement_error(errors: &Errors) -> Option<&PlacementError> {
    errors.0.iter().find_map(|error| error.placement_error.as_ref())
}

/// Explains `errors`, which do not depend on the levels. `picture_sizes` has each packed picture.
pub fn explain_without_levels(
    errors: &Errors,
    sound: &Sound,
    picture_sizes: Vec<(String, usize)>,
    hide_details: bool,
) -> Diagnostic {
    let Some(PlacementError { banks, excess, .. }) = find_placement_error(errors) else {
        let location = SourceLocation::File("game/engine".into());
        return location.error(format!("the engine does not link\n{errors}"));
    };
    let excess = (*excess).max(1);
    let (path, subject, help) = match banks[..] {
        [MENU_BANK] => {
            ("gfx", "the menus' pictures and text", list_largest("packed bytes", picture_sizes))
        }
        [SOUND_BANK] | [_, _, _, ..] => {
            ("sound", "the tunes and effects", list_largest("bytes", sound.list_tune_sizes()))
        }
        _ => {
            let help = "use fewer or smaller kinds of shot, or fewer grades".into();
            (WEAPONS_FILE, "the weapons", help)
        }
    };
    let message = format!("{subject} take {excess} bytes more than there is memory for");
    let help = if hide_details { help } else { format!("{help}\n{errors}") };
    SourceLocation::File(path.into()).error(message).help(help)
}
