//! Converts parsed [`Music`] to the sound driver's data: `encode` produces the bytes of
//! `xeo3_format::sound`, and `layout` arranges them in sections.

mod encode;
mod layout;
mod overlays;

use std::collections::BTreeSet;
use std::sync::Mutex;

use xeo3_codegen::prelude::*;
use xeo3_format::sound::{SILENCE, to_effect_number};

use crate::diagnostic::{Diagnostic, Diagnostics, SourceLocation};
use crate::parse::music::Music;
use crate::parse::music::score::{Instrument, Tune};
use encode::EncodedTune;
pub use layout::SoundTables;
use overlays::TuneUse;

/// Assigns numbers to a game's tunes and effects, and records which tunes are referenced.
pub struct Sound {
    music: Music,
    /// For each of `music.tunes`, the scenes that play it.
    scenes: Mutex<Vec<BTreeSet<usize>>>,
}

impl Sound {
    /// Reports each tune whose encoding exceeds the format's limits, and replaces it with silence.
    pub fn compile(mut music: Music, diagnostics: &mut Diagnostics) -> Self {
        for named in &mut music.tunes {
            if diagnostics
                .report_if_error(EncodedTune::new(&named.tune).check_size(&named.location))
                .is_none()
            {
                named.tune = Tune::silence();
            }
        }
        let scenes = Mutex::new(vec![BTreeSet::new(); music.tunes.len()]);
        Self { music, scenes }
    }

    /// Includes the tune in the game, and returns the value of `MAILBOX.tune` that starts it.
    /// A `scene` is the index of a level, or a higher number for a menu page. The tunes of one
    /// scene are in memory together.
    pub fn request_tune(
        &self,
        name: &str,
        scene: usize,
        referenced_at: &SourceLocation,
    ) -> Result<u8, Diagnostic> {
        let index = find_index("tune", name, self.tunes().map(|(name, _)| name), referenced_at)?;
        self.scenes.lock().expect("no holder panics")[index].insert(scene);
        Ok(SILENCE + 1 + index as u8)
    }

    /// Returns the number that starts an effect. A higher number has a higher priority.
    pub fn get_effect_number(
        &self,
        name: &str,
        referenced_at: &SourceLocation,
    ) -> Result<u8, Diagnostic> {
        find_index("effect", name, self.effects().map(|(name, _)| name), referenced_at)
            .map(to_effect_number)
    }

    /// Generates the driver's tables: all the effects, and the tunes that were requested.
    pub fn generate_tables(&self, linker: &mut Linker) -> SoundTables {
        let effects = self.effects().map(|(_, effect)| effect);
        let mut tables = layout::generate_tables(linker, &self.list_tune_uses(), effects);
        let last_background = self.music.background_effect_count.checked_sub(1);
        tables.effects =
            code! { db last_background.map_or(0, to_effect_number); { tables.effects }; };
        tables
    }

    /// The unpacked size in bytes of the tunes that `scene` plays, less their instruments' streams.
    pub fn measure_tunes(&self, scene: usize) -> usize {
        let uses = self.list_tune_uses().into_iter();
        uses.filter(|it| it.scenes.contains(&scene)).map(|it| it.measure()).sum()
    }

    /// The name and unpacked size in bytes of each tune in the game.
    pub fn list_tune_sizes(&self) -> Vec<(String, usize)> {
        let uses = self.list_tune_uses().into_iter().filter(|it| !it.scenes.is_empty());
        uses.map(|it| (format!("tune `{}`", it.name), it.measure())).collect()
    }

    fn list_tune_uses(&self) -> Vec<TuneUse<'_>> {
        let scenes = self.scenes.lock().expect("no holder panics").clone();
        let tunes = self.tunes().zip(scenes);
        tunes.map(|((name, tune), scenes)| TuneUse { name, tune, scenes }).collect()
    }

    pub fn tunes(&self) -> impl Iterator<Item = (&str, &Tune)> + Clone {
        self.music.tunes.iter().map(|named| (named.name.as_str(), &named.tune))
    }

    /// In order of increasing priority.
    pub fn effects(&self) -> impl Iterator<Item = (&str, &Instrument)> + Clone {
        self.music.effects.iter().map(|(name, effect)| (name.as_str(), effect))
    }
}

fn find_index<'a>(
    kind: &str,
    name: &str,
    known_names: impl Iterator<Item = &'a str> + Clone,
    referenced_at: &SourceLocation,
) -> Result<usize, Diagnostic> {
    let name = name.to_lowercase();
    let index = known_names.clone().position(|other| other == name);
    index.ok_or_else(|| referenced_at.unknown_name_error(kind, &name, known_names))
}
