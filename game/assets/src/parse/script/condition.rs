//! Parses the conditions of `if`, `repeat until` and `wait until`.

use xeo3_format::limits::{MAX_BOSS_HITS, MAX_FREE_ACTORS};

use super::line::Line;
use crate::diagnostic::Diagnostic;

const MAX_SHIP_DISTANCE: i8 = 120;

#[derive(Clone, Copy, Debug)]
pub struct Condition {
    pub predicate: Predicate,
    pub is_negated: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Predicate {
    /// The inclusive bounds of the ship's offset from the actor, on each axis that has any.
    ShipOffset([Option<[i8; 2]>; 2]),
    /// A probability in percent.
    Chance(f64),
    MaxHits(u16),
    MaxParts(u8),
}

pub fn parse_condition(line: &mut Line) -> Result<Condition, Diagnostic> {
    let is_negated = line.accept("not");
    let predicate = match line.parse_keyword("condition", &["ship", "chance", "hits", "parts"])? {
        "ship" => Predicate::ShipOffset(parse_ship_bounds(line)?),
        "chance" => {
            line.strip_percent_sign();
            Predicate::Chance(line.parse_real(1.0..=99.0)?)
        }
        "hits" => Predicate::MaxHits(line.parse_integer(1..=MAX_BOSS_HITS)?),
        _ => Predicate::MaxParts(line.parse_integer(0..=MAX_FREE_ACTORS as u8)?),
    };
    Ok(Condition { predicate, is_negated })
}

fn parse_ship_bounds(line: &mut Line) -> Result<[Option<[i8; 2]>; 2], Diagnostic> {
    let relations = ["above", "below", "left", "right", "level", "within"];
    let relation = line.parse_keyword("relation", &relations)?;
    let has_distance = matches!(relation, "level" | "within") || line.has_number();
    let distance = if has_distance { line.parse_integer(0..=MAX_SHIP_DISTANCE)? } else { 0 };
    let [less, near, greater] =
        [[i8::MIN, -distance - 1], [-distance, distance], [distance + 1, i8::MAX]].map(Some);
    Ok(match relation {
        "above" => [None, less],
        "below" => [None, greater],
        "left" => [less, None],
        "right" => [greater, None],
        "level" => [None, near],
        _ => [near, near],
    })
}
