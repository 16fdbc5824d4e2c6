//! Builds a program that plays one tune or effect. It reads only `sound/`.

use xeo3_assets::compile::music::Sound;
use xeo3_assets::diagnostic::{Diagnostics, SourceLocation};
use xeo3_assets::parse::music::Music;
use xeo3_assets::parse::music::score::{Order, Play, Tune};
use xeo3_assets::source_tree::SourceTree;
use xeo3_codegen::prelude::*;
use xeo3_engine::audio::preview::{PREVIEW_REQUEST, end_halt, play_preview};
use xeo3_format::screen::FRAMES_PER_SECOND;
use xeo3_format::sound::SILENCE;

use crate::build::define_sound;

const STEPS_PER_BEAT: usize = 4;
/// The program's first frame only starts the driver.
const START_FRAMES: usize = 1;
/// The silence that a preview includes after the sound has stopped.
const TAIL_FRAMES: usize = 10;

#[derive(Clone, Debug)]
pub enum SoundName {
    Tune(String),
    Effect(String),
}

pub struct SoundPreview {
    pub image: Image,
    /// The frames until the sound stops or loops.
    pub frame_count: usize,
    pub warnings: Diagnostics,
}

pub fn build_sound_preview(
    source_tree: &SourceTree,
    name: &SoundName,
) -> Result<SoundPreview, Diagnostics> {
    let mut diagnostics = Diagnostics::default();
    let sound = Sound::compile(Music::read(source_tree, &mut diagnostics), &mut diagnostics);
    if diagnostics.has_errors() {
        return Err(diagnostics);
    }
    let location = SourceLocation::File("sound".into());
    let (request, frame_count) = match name {
        SoundName::Tune(name) => {
            let number = sound.request_tune(name, 0, &location)?;
            let tune = sound.tunes().find(|(other, _)| *other == name.to_lowercase());
            ([number, 0], tune.map_or(0, |(_, tune)| count_tune_frames(tune)))
        }
        SoundName::Effect(name) => {
            let number = sound.get_effect_number(name, &location)?;
            let effect = sound.effects().find(|(other, _)| *other == name.to_lowercase());
            ([SILENCE, number], effect.map_or(0, |(_, effect)| effect.levels.len() + TAIL_FRAMES))
        }
    };
    let mut linker = Linker::new(play_preview);
    define_sound(linker.keep(end_halt).define(PREVIEW_REQUEST, Code::bytes(&request)), &sound);
    let image = linker.link().map_err(|errors| location.error(errors.to_string()))?;
    Ok(SoundPreview { image, frame_count: START_FRAMES + frame_count, warnings: diagnostics })
}

/// The length of one pass of `tune`. A tune that plays once loops on a rest, which is left out.
fn count_tune_frames(tune: &Tune) -> usize {
    let is_silent = |play: &Play| {
        let mut levels = play.events.iter().flat_map(|event| &event.instrument.levels);
        levels.all(|level| level.volume == 0)
    };
    let plays_once = tune.orders.iter().all(|it| it.plays[it.loop_start..].iter().all(is_silent));
    let count_steps = |order: &Order| {
        let end = if plays_once { order.loop_start } else { order.plays.len() };
        order.plays[..end].iter().map(Play::count_steps).sum::<usize>()
    };
    let step_count = tune.orders.iter().map(count_steps).max().unwrap_or(0);
    let frames_per_minute = 60 * usize::from(FRAMES_PER_SECOND);
    let frame_count = step_count * frames_per_minute / (STEPS_PER_BEAT * tune.tempo as usize);
    frame_count + if plays_once { TAIL_FRAMES } else { 0 }
}
