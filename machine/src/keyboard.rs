//! The forty keys and the matrix they are read through.

use std::{fmt, str::FromStr};

use crate::Error;

const KEYS_PER_ROW: usize = 5;

macro_rules! keys {
    ($($key:ident $name:literal)*) => {
        /// A key of the Spectrum. Parses from its name, in either case.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Key {
            $(#[doc = concat!("Named `", $name, "`.")] $key,)*
        }

        impl Key {
            /// Every key, in the order of the matrix: by half-row, then by bit.
            pub const ALL: [Self; 40] = [$(Self::$key),*];

            fn name(self) -> &'static str {
                match self {
                    $(Self::$key => $name,)*
                }
            }
        }
    };
}

keys! {
    CapsShift "caps"  Z "z"                 X "x"       C "c"       V "v"
    A "a"             S "s"                 D "d"       F "f"       G "g"
    Q "q"             W "w"                 E "e"       R "r"       T "t"
    Digit1 "1"        Digit2 "2"            Digit3 "3"  Digit4 "4"  Digit5 "5"
    Digit0 "0"        Digit9 "9"            Digit8 "8"  Digit7 "7"  Digit6 "6"
    P "p"             O "o"                 I "i"       U "u"       Y "y"
    Enter "enter"     L "l"                 K "k"       J "j"       H "h"
    Space "space"     SymbolShift "symbol"  M "m"       N "n"       B "b"
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Key {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL
            .into_iter()
            .find(|key| key.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| Error::UnknownKey(name.to_owned()))
    }
}

/// The keys that are held, a bit for each.
#[derive(Clone, Default)]
pub(crate) struct Keyboard {
    half_rows: [u8; 8],
}

impl Keyboard {
    pub fn set(&mut self, key: Key, held: bool) {
        let row = &mut self.half_rows[key as usize / KEYS_PER_ROW];
        let bit = 1 << (key as usize % KEYS_PER_ROW);
        *row = if held { *row | bit } else { *row & !bit };
    }

    /// Each low bit of `select` picks a half-row, whose held keys read as low bits.
    pub fn read(&self, select: u8) -> u8 {
        (0..self.half_rows.len())
            .filter(|row| select & (1 << row) == 0)
            .fold(0xFF, |bits, row| bits & !self.half_rows[row])
    }
}
