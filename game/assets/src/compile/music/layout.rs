//! Arranges encoded tunes and effects in sections.

use std::collections::BTreeSet;

use xeo3_codegen::prelude::*;
use xeo3_format::banks::SOUND_BANK;
use xeo3_format::sound as format;
use xeo3_format::sound::Channel;

use super::encode;
use super::encode::{EncodedInstrument, EncodedTune, Stream};
use super::overlays::{TuneUse, choose_overlays};
use crate::parse::music::score::{Instrument, Order, Tune};

/// The contents of the driver's two tables.
pub struct SoundTables {
    pub effects: Code,
    pub tunes: Code,
    /// Each packed overlay of tunes, with the scenes that must load it.
    overlays: Vec<(BTreeSet<usize>, Section)>,
}

impl SoundTables {
    /// The overlay that must be loaded before `scene` plays its tunes.
    pub fn find_overlay(&self, scene: usize) -> Option<&Section> {
        self.overlays.iter().find(|(scenes, _)| scenes.contains(&scene)).map(|(_, overlay)| overlay)
    }
}

/// Generates the driver's tables. A tune that no scene plays keeps its number, and plays as silence.
pub fn generate_tables<'a>(
    linker: &mut Linker,
    tunes: &[TuneUse],
    effects: impl Iterator<Item = &'a Instrument>,
) -> SoundTables {
    let mut layout = Layout { linker, streams: Vec::new() };
    let effects = effects
        .map(|effect| layout.add_instrument("effects", &EncodedInstrument::from_effect(effect)));
    let effects: Code = effects.collect();
    let silence = layout.add_tune("silence", &Tune::silence(), None);
    let overlays = choose_overlays(tunes);
    let headers = tunes.iter().map(|TuneUse { name, tune, scenes }| {
        let overlay = overlays.iter().find(|(others, _)| others == scenes).map(|it| &it.1);
        if scenes.is_empty() { silence.clone() } else { layout.add_tune(name, tune, overlay) }
    });
    let headers: Vec<Section> = headers.collect();
    SoundTables { effects, tunes: code! { dw silence, ..headers; }, overlays }
}

struct Layout<'a> {
    linker: &'a mut Linker,
    /// The streams added so far, which any tune or effect may share.
    streams: Vec<(Stream, Section)>,
}

impl Layout<'_> {
    /// Returns the tune's `TuneHeader`, which refers to its other sections.
    fn add_tune(&mut self, name: &str, tune: &Tune, overlay: Option<&Section>) -> Section {
        let owner = format!("tune.{name}");
        let create_part = |part: &str, code: Code| {
            let section = create_section(&owner, part, code);
            if let Some(overlay) = overlay { section.part_of(overlay) } else { section }
        };
        let EncodedTune { instruments, patterns, orders } = EncodedTune::new(tune);
        let instruments = Channel::ALL.map(|channel| {
            let table = instruments[channel as usize].iter();
            let table = table.map(|instrument| self.add_instrument(&owner, instrument)).collect();
            create_part(&format!("{}_instruments", channel.name()), table).no_page_cross()
        });

        let labels: Vec<Label> = patterns.iter().map(|_| Label::new()).collect();
        let patterns = code! {
            for (label, pattern) in labels.iter().copied().zip(patterns) {
                { label }: db ..pattern;
            }
        };
        self.linker.offer(create_part("patterns", patterns));

        let orders =
            tune.orders.iter().zip(orders).enumerate().map(|(channel, (order, indices))| {
                let entries =
                    generate_order_entries(order, indices.into_iter().map(|index| labels[index]));
                create_part(Channel::ALL[channel].name(), entries).no_page_cross()
            });
        let header = code! {
            db format::get_step_time(tune.tempo);
            dw ..instruments, ..orders;
        };
        create_part("header", header)
    }

    /// Returns a `Streams` record.
    fn add_instrument(&mut self, owner: &str, instrument: &EncodedInstrument) -> Code {
        let [pitch, levels] =
            [&instrument.pitch, &instrument.levels].map(|stream| self.add_stream(owner, stream));
        code! { dw pitch, levels; }
    }

    /// Returns the address of a stream, which may be the tail of an earlier one.
    fn add_stream(&mut self, owner: &str, stream: &Stream) -> Expr {
        let cycle = |stream: &Stream| stream.loop_start.map(|start| stream.bytes.len() - start);
        for (other, section) in &self.streams {
            let is_tail = other.bytes.ends_with(&stream.bytes) && cycle(other) == cycle(stream);
            if is_tail && other.bytes.len() < format::PAGE_SIZE {
                return section + (other.bytes.len() - stream.bytes.len());
            }
        }
        let code = code! {
        start:
            db ..stream.bytes.iter().copied();
            if let Some(loop_start) = stream.loop_start { db low(start + loop_start); }
        };
        let mut section = create_section(owner, &format!("stream{}", self.streams.len()), code);
        // Only level streams can be longer, and the driver reads those with the whole of hl.
        if stream.bytes.len() < format::PAGE_SIZE {
            section = section.no_page_cross();
        }
        self.streams.push((stream.clone(), section.clone()));
        section.into()
    }
}

/// Returns an `OrderEntry` for each play, then the low address byte of the entry to loop to.
fn generate_order_entries(order: &Order, patterns: impl Iterator<Item = Label>) -> Code {
    code! {
    start:
        for (index, (play, pattern)) in order.plays.iter().zip(patterns).enumerate() {
            let is_last = index + 1 == order.plays.len();
            dw pattern;
            db encode::encode_transposition(play.transposition, is_last);
        }
        db low(start + order.loop_start * format::OrderEntry::SIZE);
    }
}

fn create_section(owner: &str, part: &str, code: Code) -> Section {
    Section::data(format!("{owner}.{part}"), code).bank(SOUND_BANK)
}
