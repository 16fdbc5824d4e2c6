//! The kinds of numeric field in instructions and data, and their ranges.

use crate::named::named_enum;

named_enum! {
    /// A numeric field of an instruction or of data.
    Field {
        Byte "n" Word "nn" Displacement "d" Relative "near" Port "port"
        Bit "bit" Restart "vector" Mode "mode"
    }
}

impl Field {
    /// Whether the field can hold `value`. For [`Field::Relative`] that is the distance.
    pub const fn holds(self, value: i64) -> bool {
        match self {
            Self::Byte => matches!(value, -128..=255),
            Self::Word => matches!(value, -32768..=65535),
            Self::Displacement | Self::Relative => matches!(value, -128..=127),
            Self::Port => matches!(value, 0..=255),
            Self::Bit => matches!(value, 0..=7),
            Self::Restart => value & !0x38 == 0,
            Self::Mode => matches!(value, 0..=2),
        }
    }

    /// Returns the error message for `subject`, a number that is out of the field's range.
    pub fn format_range_error(self, subject: impl std::fmt::Display) -> String {
        let rule = match self {
            Self::Byte => "does not fit in a byte (-128 to 255)",
            Self::Word => "does not fit in a word (-32768 to 65535)",
            Self::Displacement => "is too far for an index offset (-128 to 127)",
            Self::Relative => "is too far for a relative jump (-128 to 127)",
            Self::Port => "is not a port (0 to 255); reach a 16-bit port through (c)",
            Self::Bit => "is not a bit number (0 to 7)",
            Self::Restart => "is not a restart address (0x00, 0x08, ... 0x38)",
            Self::Mode => "is not an interrupt mode (0, 1 or 2)",
        };
        format!("{subject} {rule}")
    }

    /// The size of the field in bytes; 0 if it is part of the opcode.
    pub const fn width(self) -> usize {
        match self {
            Self::Word => 2,
            Self::Byte | Self::Displacement | Self::Relative | Self::Port => 1,
            Self::Bit | Self::Restart | Self::Mode => 0,
        }
    }

    /// Stores `value`, which the field must hold, at the start of `bytes`.
    pub fn store(self, value: i64, bytes: &mut [u8]) {
        match self {
            Self::Bit => bytes[0] |= (value as u8) << 3,
            Self::Restart => bytes[0] |= value as u8,
            Self::Mode => bytes[0] |= [0x00, 0x10, 0x18][value as usize],
            Self::Word => bytes[..2].copy_from_slice(&(value as u16).to_le_bytes()),
            _ => bytes[0] = value as u8,
        }
    }
}
