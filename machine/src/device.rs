//! Port decoding: which devices respond to an I/O address.

/// The address line that the +3 needs high for paging, and the others ignore.
pub(crate) const PAGING_A14: u16 = 1 << 14;

/// Each device decodes only a few address lines, so one port can select several.
#[derive(Clone, Copy)]
pub(crate) enum Device {
    Ula,
    Paging,
    AySelect,
    AyData,
    Kempston,
}

impl Device {
    pub fn decodes(self, port: u16) -> bool {
        let (lines, levels) = match self {
            Self::Ula => (0x0001, 0x0000),
            Self::Paging => (0x8002, 0x0000),
            Self::AySelect => (0xC002, 0xC000),
            Self::AyData => (0xC002, 0x8000),
            Self::Kempston => (0x00E0, 0x0000),
        };
        port & lines == levels
    }
}
