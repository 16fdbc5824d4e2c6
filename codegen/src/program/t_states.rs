//! The execution time of a routine.

use std::fmt;

/// How long a routine takes, from its first instruction to the end of its `ret`, without contention.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TStates {
    pub min: u64,
    /// `None` if something in it has no stated bound.
    pub max: Option<u64>,
}

impl fmt::Display for TStates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.max {
            Some(max) if max == self.min => write!(f, "{max} T"),
            Some(max) => write!(f, "{} to {max} T", self.min),
            None => write!(f, "{} T or more", self.min),
        }
    }
}
