//! Reads the text files under `sound/` into a validated [`Music`].

mod definitions;
mod effects;
mod files;
mod instrument;
mod lexer;
mod order;
mod pattern;
pub mod score;
mod tune;
mod values;

use xeo3_format::sound::MAX_TUNES;

use super::Name;
use crate::diagnostic::{Diagnostic, Diagnostics, SourceLocation};
use crate::source_tree::SourceTree;
use files::{DIRECTORY, EFFECTS_FILE, INSTRUMENTS_FILE, TUNE_EXTENSION};
use score::{Instrument, Tune};

/// Every tune and effect of a game. A definition with errors keeps its name and is silent, so
/// that references to it cause no further errors.
#[derive(Clone)]
pub struct Music {
    pub tunes: Vec<NamedTune>,
    /// In order of increasing priority.
    pub effects: Vec<(String, Instrument)>,
    /// The number of leading `effects` that have a lower priority than the harmony's notes.
    pub background_effect_count: usize,
}

#[derive(Clone)]
pub struct NamedTune {
    pub name: String,
    pub location: SourceLocation,
    pub tune: Tune,
}

impl Music {
    pub fn read(source_tree: &SourceTree, diagnostics: &mut Diagnostics) -> Self {
        files::check_unread_files(source_tree, diagnostics);
        let read_blocks = |path: &str, keywords: &[&str], diagnostics: &mut Diagnostics| {
            let location = SourceLocation::File(path.into());
            let file =
                source_tree.contains(path).then(|| source_tree.read_text(path, &location))?;
            let file = diagnostics.report_if_error(file)?;
            let blocks = lexer::split_blocks(&file, keywords, diagnostics);
            Some((blocks, SourceLocation::File(file.path.clone())))
        };
        let shared_instruments = read_blocks(INSTRUMENTS_FILE, &["instrument"], diagnostics)
            .map_or_default(|(blocks, _)| tune::read_instruments(&blocks, diagnostics));
        let (effects, background_effect_count) =
            read_blocks(EFFECTS_FILE, &effects::KEYWORDS, diagnostics)
                .map_or_default(|(blocks, _)| effects::read_effects(&blocks, diagnostics));

        let paths = source_tree.list_files(DIRECTORY, TUNE_EXTENSION);
        if let Some(&extra) = paths.get(MAX_TUNES) {
            let message = format!("the game has {} tunes, maximum is {MAX_TUNES}", paths.len());
            diagnostics.add(SourceLocation::File(extra.into()).error(message));
        }
        let tunes = paths.into_iter().take(MAX_TUNES).map(|path| {
            let tune =
                read_blocks(path, &lexer::TUNE_KEYWORDS, diagnostics).and_then(|(blocks, file)| {
                    tune::read_tune(&blocks, &file, &shared_instruments, diagnostics)
                });
            NamedTune {
                name: path[DIRECTORY.len() + 1..path.len() - TUNE_EXTENSION.len() - 1].into(),
                location: SourceLocation::File(path.into()),
                tune: tune.unwrap_or_else(Tune::silence),
            }
        });
        Self { tunes: tunes.collect(), effects, background_effect_count }
    }

    pub fn check_tune_name(&self, name: &Name) -> Result<(), Diagnostic> {
        name.check_known("tune", self.tunes.iter().map(|tune| tune.name.as_str()))
    }

    pub fn check_effect_name(&self, name: &Name) -> Result<(), Diagnostic> {
        name.check_known("effect", self.effects.iter().map(|(name, _)| name.as_str()))
    }
}
