//! Errors in loading or running a program.

use std::fmt;

/// Why a load, a run or a parse failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The bytes are not a 128K snapshot, for the reason given.
    BadSnapshot(String),
    /// The run exceeded its T-state limit before it met its stop condition.
    TimedOut {
        /// The limit, in T-states.
        limit: u32,
        /// The program counter at the timeout.
        pc: u16,
    },
    /// A call's return address cannot be pushed, as SP points into the ROM.
    StackInRom {
        /// The stack pointer before the call.
        sp: u16,
    },
    /// No [`Key`](crate::Key) has this name.
    UnknownKey(String),
    /// No [`Model`](crate::Model) has this name.
    UnknownModel(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BadSnapshot(reason) => write!(f, "not a 128K snapshot: {reason}"),
            Self::TimedOut { limit, pc } => {
                write!(f, "timeout after {limit} T-states, at {pc:#06X}")
            }
            Self::StackInRom { sp } => {
                write!(f, "cannot push a return address: SP is {sp:#06X}")
            }
            Self::UnknownKey(name) => write!(
                f,
                "unknown key `{name}`: expected a letter, a digit, space, enter, caps or symbol"
            ),
            Self::UnknownModel(name) => {
                write!(f, "unknown model `{name}`: expected 128, plus3, pentagon or 60hz")
            }
        }
    }
}

impl std::error::Error for Error {}
