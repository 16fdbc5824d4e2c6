//! Intervals of T-states, and their arithmetic.

use super::graph::NodeId;
use crate::TStates;
use std::fmt;
use std::ops::Add;

/// [`TStates`] that record why they have no upper bound.
#[derive(Clone, Copy)]
pub(super) struct Time {
    pub min: u64,
    pub max: UpperBound,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum UpperBound {
    Finite(u64),
    Infinite(NodeId, UnboundedCause),
}

/// Displays as the predicate of a sentence about the instruction responsible.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum UnboundedCause {
    Loop,
    NestingDepth,
    BlockInstruction,
    Halt,
    Recursion,
    TrustedCode,
    ExternalCode,
}

impl fmt::Display for UnboundedCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Loop => "closes a loop, and needs `#[loops(...)]`",
            Self::NestingDepth => "is in too many nested loops",
            Self::BlockInstruction => "repeats, and needs `#[loops(...)]`",
            Self::Halt => "waits for an interrupt",
            Self::Recursion => "starts a recursive routine",
            Self::TrustedCode => "is not analysed, and needs `#[max_t(...)]`",
            Self::ExternalCode => "transfers control to an address that has no contract",
        })
    }
}

impl Time {
    pub const ZERO: Self = Self::between(0, 0);

    pub const fn between(min: u64, max: u64) -> Self {
        Self { min, max: UpperBound::Finite(max) }
    }

    pub fn exactly(t_states: u8) -> Self {
        Self::between(t_states.into(), t_states.into())
    }

    pub fn unbounded(node: NodeId, cause: UnboundedCause) -> Self {
        Self { min: 0, max: UpperBound::Infinite(node, cause) }
    }

    /// The time of taking either of two paths.
    pub fn join(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn repeat(self, min_count: u64, max_count: u64) -> Self {
        let max = match self.max {
            UpperBound::Finite(once) => UpperBound::Finite(once.saturating_mul(max_count)),
            infinite => infinite,
        };
        Self { min: self.min.saturating_mul(min_count), max }
    }
}

impl Add for Time {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        use UpperBound::Finite;
        let max = match (self.max, other.max) {
            (Finite(first), Finite(second)) => Finite(first.saturating_add(second)),
            (first, second) => first.max(second),
        };
        Self { min: self.min.saturating_add(other.min), max }
    }
}

impl From<Time> for TStates {
    fn from(time: Time) -> Self {
        let max = if let UpperBound::Finite(max) = time.max { Some(max) } else { None };
        Self { min: time.min, max }
    }
}
