//! The Z80's registers as plain data.

/// A copy of every register. Change it and hand it to
/// [`Machine::set_registers`](crate::Machine::set_registers).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Registers {
    pub af: u16,
    pub bc: u16,
    pub de: u16,
    pub hl: u16,
    pub af_alt: u16,
    pub bc_alt: u16,
    pub de_alt: u16,
    pub hl_alt: u16,
    pub ix: u16,
    pub iy: u16,
    pub sp: u16,
    /// While the CPU is halted, the address of the `halt`.
    pub pc: u16,
    pub i: u8,
    pub r: u8,
    pub iff1: bool,
    pub iff2: bool,
    /// 0, 1 or 2.
    pub interrupt_mode: u8,
}

macro_rules! halves {
    ($($get:ident $set:ident: $pair:ident >> $shift:literal,)*) => {$(
        #[doc = concat!("The `", stringify!($get), "` half of `", stringify!($pair), "`.")]
        pub fn $get(&self) -> u8 {
            (self.$pair >> $shift) as u8
        }

        #[doc = concat!("Sets the `", stringify!($get), "` half of `", stringify!($pair), "`.")]
        pub fn $set(&mut self, value: u8) {
            self.$pair = self.$pair & !(0xFF << $shift) | u16::from(value) << $shift;
        }
    )*};
}

impl Registers {
    halves! {
        a set_a: af >> 8,  f set_f: af >> 0,
        b set_b: bc >> 8,  c set_c: bc >> 0,
        d set_d: de >> 8,  e set_e: de >> 0,
        h set_h: hl >> 8,  l set_l: hl >> 0,
    }

    /// The carry flag.
    pub fn carry(&self) -> bool {
        self.f() & rustzx_z80::FLAG_CARRY != 0
    }
}
