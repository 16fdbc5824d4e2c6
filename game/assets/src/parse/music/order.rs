//! Reads a tune's `play`, `loop` and `once` blocks into the pattern order of each channel.

use std::sync::Arc;

use xeo3_format::sound::{Channel, MAX_EVENT_STEPS, MAX_PLAYS};

use super::definitions::{Definitions, find_definition};
use super::lexer::{Block, TUNE_KEYWORDS, Token, get_only_argument};
use super::pattern::Pattern;
use super::score::{Order, Play, Tune};
use super::values::{check_envelope_range, check_playable};
use crate::diagnostic::{Diagnostic, Diagnostics, SourceLocation};

const ECHO: &str = "echo";
const MAX_TRANSPOSITION: i32 = 24;

pub fn read_orders(
    blocks: &[Block],
    patterns: &Definitions<Pattern>,
    mut tune: Tune,
    file: &SourceLocation,
    diagnostics: &mut Diagnostics,
) -> Option<Tune> {
    let mut ending: Option<&Token> = None;
    let mut is_valid = true;
    for block in blocks {
        let result = match block.keyword().text.as_str() {
            "play" => add_section(&mut tune.orders, block, patterns, diagnostics),
            "loop" | "once" => {
                tune.orders.iter_mut().for_each(|order| order.loop_start = order.plays.len());
                diagnostics.report_if_error(check_ending(block, ending.replace(block.keyword())))
            }
            _ => Some(()),
        };
        is_valid &= result.is_some();
    }
    is_valid.then(|| diagnostics.report_if_error(apply_ending(tune, ending, file)))?
}

fn check_ending(block: &Block, earlier: Option<&Token>) -> Result<(), Diagnostic> {
    if let Some(earlier) = earlier {
        return Err(block.keyword().error(format!("this tune already has `{earlier}`")));
    }
    block.expect_no_argument()?;
    block.expect_no_body(&TUNE_KEYWORDS)
}

fn apply_ending(
    mut tune: Tune,
    ending: Option<&Token>,
    file: &SourceLocation,
) -> Result<Tune, Diagnostic> {
    let Order { plays, loop_start } = &tune.orders[0];
    match ending {
        _ if plays.is_empty() => {
            return Err(file
                .error("this tune plays nothing")
                .help("add `play`, and under it a line such as `melody verse`"));
        }
        Some(token) if token.text == "once" => tune.end_in_silence(),
        Some(token) if *loop_start == plays.len() => {
            return Err(token
                .error("no `play` follows this `loop`")
                .help("`loop` marks the `play` at which the tune restarts"));
        }
        _ => {}
    }
    Ok(tune)
}

/// Appends a `play` block to `orders`. A channel that the block omits rests.
fn add_section(
    orders: &mut [Order; 3],
    block: &Block,
    patterns: &Definitions<Pattern>,
    diagnostics: &mut Diagnostics,
) -> Option<()> {
    let section_transposition = match block.header.len() {
        1 => 0,
        _ => diagnostics.report_if_error(
            get_only_argument(&block.header, "a transposition").and_then(parse_transposition),
        )?,
    };
    let (echo_lines, lines): (Vec<_>, Vec<_>) =
        block.body.iter().partition(|line| line[0].text == ECHO);
    let lines =
        lines.into_iter().map(|line| read_line(line, patterns, section_transposition, diagnostics));
    let mut lines: Vec<Line> = lines.collect::<Vec<_>>().into_iter().collect::<Option<_>>()?;
    let steps = diagnostics.report_if_error(get_common_length(block, &lines))?;
    diagnostics.report_if_error(check_envelope_conflict(&lines))?;
    for echo_line in echo_lines {
        lines.push(diagnostics.report_if_error(read_echo(echo_line, &lines, steps))?);
    }
    for (channel, order) in Channel::ALL.into_iter().zip(orders) {
        let mut channel_lines = lines.iter().filter(|line| line.channel == channel).peekable();
        if channel_lines.peek().is_none() {
            order.plays.push(Play::rest(steps));
        }
        order.plays.extend(channel_lines.flat_map(|line| line.plays.iter().cloned()));
        if order.plays.len() > MAX_PLAYS {
            let (name, count) = (channel.name(), order.plays.len());
            let message = format!("`{name}` plays {count} patterns, maximum is {MAX_PLAYS}");
            diagnostics
                .add(block.keyword().error(message).help("join short patterns into longer ones"));
            order.plays.clear();
            return None;
        }
    }
    Some(())
}

/// A channel's name and some patterns. A channel may have several lines in a block.
struct Line<'a> {
    name: &'a Token,
    channel: Channel,
    plays: Vec<Play>,
}

/// Reads a line such as `echo 3`, and returns the harmony that it stands for: the melody of
/// `lines`, delayed, and cut off at the end of the section's `steps`.
fn read_echo<'a>(line: &'a [Token], lines: &[Line], steps: usize) -> Result<Line<'a>, Diagnostic> {
    let name = &line[0];
    if let Some(other) = lines.iter().find(|other| other.channel == Channel::Harmony) {
        return Err(name.error(format!(
            "`echo` needs the harmony's channel, but this `play` already has `{}`",
            other.name
        )));
    }
    let melody = lines.iter().filter(|other| other.channel == Channel::Melody);
    let mut melody = melody.flat_map(|other| &other.plays).peekable();
    if melody.peek().is_none() {
        return Err(name.error("`echo` repeats the melody, but this `play` has no `melody`"));
    }
    let max_delay = steps.min(MAX_EVENT_STEPS) as i32;
    let delay = get_only_argument(line, "a delay in steps")?
        .parse_number("`echo`", 1..=max_delay)? as usize;

    let mut plays = vec![Play::rest(delay)];
    let mut remaining_steps = steps - delay;
    for play in melody {
        if remaining_steps > 0 {
            let play = play.truncate(remaining_steps);
            remaining_steps -= play.count_steps();
            plays.push(Play { is_echo: true, ..play });
        }
    }
    Ok(Line { name, channel: Channel::Harmony, plays })
}

/// The chip has one envelope generator, so only one channel of a section can use it.
fn check_envelope_conflict(lines: &[Line]) -> Result<(), Diagnostic> {
    let mut users = lines.iter().filter(|line| line.plays.iter().any(Play::has_envelope));
    let Some(first) = users.next() else { return Ok(()) };
    let Some(second) = users.find(|line| line.channel != first.channel) else { return Ok(()) };
    Err(second
        .name
        .error(format!("`{}` and `{}` both use `envelope` in this `play`", first.name, second.name))
        .help("the chip has one envelope generator"))
}

fn read_line<'a>(
    line: &'a [Token],
    patterns: &Definitions<Pattern>,
    section_transposition: i32,
    diagnostics: &mut Diagnostics,
) -> Option<Line<'a>> {
    let name = &line[0];
    let channel = Channel::ALL.into_iter().find(|channel| channel.name() == name.text);
    let known_names =
        Channel::ALL.map(Channel::name).into_iter().chain([ECHO]).chain(TUNE_KEYWORDS);
    let channel = diagnostics
        .report_if_error(channel.ok_or_else(|| name.unknown_name_error("channel", known_names)))?;
    let count = line.len() - 1;
    if !(1..=MAX_PLAYS).contains(&count) {
        diagnostics.add(
            name.error(format!("`{name}` needs from 1 to {MAX_PLAYS} patterns, found {count}")),
        );
        return None;
    }
    let plays = line[1..].iter().map(|token| {
        diagnostics
            .report_if_error(read_play(token, channel, patterns, section_transposition))
            .flatten()
    });
    let plays: Option<Vec<_>> = plays.collect::<Vec<_>>().into_iter().collect();
    Some(Line { name, channel, plays: plays?.concat() })
}

/// Reads a token such as `riff+5*2`. Returns `None` if the pattern's definition has errors.
fn read_play(
    token: &Token,
    channel: Channel,
    patterns: &Definitions<Pattern>,
    section_transposition: i32,
) -> Result<Option<Vec<Play>>, Diagnostic> {
    let (single_play, count) = token.split_repeat_count(MAX_PLAYS)?;
    let (name, shifts) = single_play.split_at_signs();
    let transposition = section_transposition
        + match shifts.as_slice() {
            [] => 0,
            [shift] => parse_transposition(shift)?,
            [_, extra, ..] => {
                return Err(extra.error(format!(
                    "`{name}` takes one transposition, found a second, `{extra}`"
                )));
            }
        };
    let Some(pattern) = find_definition("pattern", &name, patterns)? else { return Ok(None) };
    if let Some((lowest, highest)) = pattern.note_range {
        check_playable(&single_play, (lowest + transposition, highest + transposition))?;
    }
    if let Some(noise) = pattern.noise.as_ref().filter(|_| !channel.has_noise()) {
        return Err(name
            .error(format!("`{name}` plays `{noise}`, but `melody` has no noise and no `tone off`"))
            .help("play it in the `bass` or the `harmony`"));
    }
    for event in pattern.events.iter() {
        let Some((envelope, note)) = event.instrument.pitch.envelope().zip(event.note) else {
            continue;
        };
        if !channel.has_envelope() {
            return Err(name
                .error(format!("`{name}` uses `envelope`, which `{}` cannot play", channel.name()))
                .help("play it in the `melody` or the `bass`"));
        }
        check_envelope_range(&single_play, envelope, note + transposition)?;
    }
    Ok(Some(vec![
        Play { events: Arc::clone(&pattern.events), transposition, is_echo: false };
        count
    ]))
}

fn parse_transposition(token: &Token) -> Result<i32, Diagnostic> {
    token.parse_number("a transposition", -MAX_TRANSPOSITION..=MAX_TRANSPOSITION)
}

/// Returns the length of the block in steps, which must be the same for each of its channels.
fn get_common_length(block: &Block, lines: &[Line]) -> Result<usize, Diagnostic> {
    let mut lengths = Channel::ALL.into_iter().filter_map(|channel| {
        let channel_lines = lines.iter().filter(|line| line.channel == channel);
        Some((
            channel_lines.clone().next()?.name,
            channel_lines.flat_map(|line| &line.plays).map(Play::count_steps).sum(),
        ))
    });
    let Some((first, steps)) = lengths.next() else {
        return Err(block
            .keyword()
            .error("this `play` is empty")
            .help("add a line such as `melody verse`"));
    };
    match lengths.find(|&(_, other)| other != steps) {
        None => Ok(steps),
        Some((name, other)) => Err(name
            .error(format!("the {name} lasts {other} steps here, but the {first} lasts {steps}"))
            .help("the channels of one `play` must be equally long")),
    }
}
