//! The timing of each model.

use std::{fmt, str::FromStr};

use crate::{Error, Screen};

/// The beam crosses one byte of the screen in this many T-states.
pub(crate) const T_PER_COLUMN: u32 = 4;

/// On the 50 Hz Sinclair and Amstrad models, the first T-state at which the ULA delays the CPU.
const FIRST_CONTENDED_T: usize = 14_361;

/// The 60 Hz model has 40 border lines above the picture instead of 63.
const TOP_BORDER_REDUCTION_60_HZ_T: u32 = (63 - 40) * Model::Spectrum60Hz.line_length();

/// A power of two above the longest frame, so that a lookup needs no bounds check.
pub(crate) const DELAY_TABLE_SIZE: usize = 1 << 17;

/// The contention delay of an access, indexed by the T-state at which it starts.
pub(crate) type DelayTable = [u8; DELAY_TABLE_SIZE];

const DELAY_PATTERN_128: [u8; 8] = [6, 5, 4, 3, 2, 1, 0, 0];

static DELAYS_128: DelayTable = build_delay_table(Model::Spectrum128, DELAY_PATTERN_128);
static DELAYS_60_HZ: DelayTable = build_delay_table(Model::Spectrum60Hz, DELAY_PATTERN_128);
static DELAYS_PLUS3: DelayTable = build_delay_table(Model::Plus3, [1, 0, 7, 6, 5, 4, 3, 2]);
static NO_DELAYS: DelayTable = [0; DELAY_TABLE_SIZE];

const fn build_delay_table(model: Model, pattern: [u8; 8]) -> DelayTable {
    let mut table = [0; DELAY_TABLE_SIZE];
    let first_contended_t = match model {
        Model::Spectrum60Hz => FIRST_CONTENDED_T - TOP_BORDER_REDUCTION_60_HZ_T as usize,
        _ => FIRST_CONTENDED_T,
    };
    let mut line = 0;
    while line < Screen::HEIGHT {
        let start = first_contended_t + line * model.line_length() as usize;
        let mut t = 0;
        while t < Screen::COLUMNS * T_PER_COLUMN as usize {
            table[start + t] = pattern[t % pattern.len()];
            t += 1;
        }
        line += 1;
    }
    table
}

/// A kind of 128K Spectrum. Parses from `128`, `plus3`, `pentagon` or `60hz`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Model {
    /// The Sinclair 128 and the grey +2.
    Spectrum128,
    /// The Amstrad +2A and +3.
    Plus3,
    /// The Pentagon 128, a clone with no contention.
    Pentagon,
    /// A 128 with 60 Hz video timing: 264 lines, of which 40 are above the picture.
    Spectrum60Hz,
}

impl Model {
    /// Every model.
    pub const ALL: [Self; 4] = [Self::Spectrum128, Self::Plus3, Self::Pentagon, Self::Spectrum60Hz];
    /// The models with 50 Hz video timing.
    pub const ALL_50_HZ: [Self; 3] = [Self::Spectrum128, Self::Plus3, Self::Pentagon];

    /// The nominal number of frames a second.
    pub const fn refresh_rate(self) -> usize {
        if matches!(self, Self::Spectrum60Hz) { 60 } else { 50 }
    }

    /// T-states in one scan line.
    pub const fn line_length(self) -> u32 {
        match self {
            Self::Spectrum128 | Self::Plus3 | Self::Spectrum60Hz => 228,
            Self::Pentagon => 224,
        }
    }

    /// T-states from one interrupt to the next.
    pub const fn frame_length(self) -> u32 {
        match self {
            Self::Spectrum128 | Self::Plus3 => 311 * self.line_length(),
            Self::Pentagon => 320 * self.line_length(),
            Self::Spectrum60Hz => 264 * self.line_length(),
        }
    }

    /// For how many T-states from the start of a frame the interrupt is asserted.
    pub const fn interrupt_length(self) -> u32 {
        match self {
            Self::Spectrum128 | Self::Pentagon | Self::Spectrum60Hz => 36,
            Self::Plus3 => 32,
        }
    }

    /// The T-state at which the beam reaches the screen's top left pixel.
    pub const fn first_pixel_t(self) -> u32 {
        match self {
            Self::Spectrum128 => 14_362,
            Self::Plus3 => 14_365,
            Self::Pentagon => 17_988,
            Self::Spectrum60Hz => Self::Spectrum128.first_pixel_t() - TOP_BORDER_REDUCTION_60_HZ_T,
        }
    }

    /// Whether the CPU has to share this RAM bank with the ULA.
    pub const fn is_contended(self, bank: u8) -> bool {
        match self {
            Self::Spectrum128 | Self::Spectrum60Hz => matches!(bank, 1 | 3 | 5 | 7),
            Self::Plus3 => matches!(bank, 4..=7),
            Self::Pentagon => false,
        }
    }

    /// Whether the ULA is the 128's, which has a floating bus and pages on a port read.
    pub(crate) const fn has_128_ula(self) -> bool {
        matches!(self, Self::Spectrum128 | Self::Spectrum60Hz)
    }

    pub(crate) fn memory_delays(self) -> &'static DelayTable {
        match self {
            Self::Spectrum128 => &DELAYS_128,
            Self::Spectrum60Hz => &DELAYS_60_HZ,
            Self::Plus3 => &DELAYS_PLUS3,
            Self::Pentagon => &NO_DELAYS,
        }
    }

    /// Delays of internal and I/O cycles, which the +3's gate array ignores.
    pub(crate) fn idle_delays(self) -> &'static DelayTable {
        match self {
            Self::Spectrum128 => &DELAYS_128,
            Self::Spectrum60Hz => &DELAYS_60_HZ,
            Self::Plus3 | Self::Pentagon => &NO_DELAYS,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Spectrum128 => "128",
            Self::Plus3 => "plus3",
            Self::Pentagon => "pentagon",
            Self::Spectrum60Hz => "60hz",
        }
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Model {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL
            .into_iter()
            .find(|model| model.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| Error::UnknownModel(name.to_owned()))
    }
}
