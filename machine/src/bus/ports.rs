//! Port input and output, with its timing.

use rustzx_z80::Z80Bus;

use super::Bus;
use crate::device::{Device, PAGING_A14};
use crate::{BorderChange, Flip, Location, Model, Screen, model::T_PER_COLUMN};

const BORDER_BITS: u8 = 0b111;
/// The tape input, which reads low in silence.
const EAR: u8 = 1 << 6;
const IDLE_BUS: u8 = 0xFF;

/// The switches of a Kempston joystick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Joystick {
    pub right: bool,
    pub left: bool,
    pub down: bool,
    pub up: bool,
    pub fire: bool,
}

impl Joystick {
    fn bits(self) -> u8 {
        [self.fire, self.up, self.down, self.left, self.right]
            .into_iter()
            .fold(0, |bits, closed| bits << 1 | u8::from(closed))
    }
}

impl Bus {
    pub(super) fn read_port(&mut self, port: u16) -> u8 {
        if let Some(access_checker) = &mut self.access_checker {
            access_checker.on_port_read(port);
        }
        self.wait_no_mreq(port, 1);
        self.wait_for_device(port);
        let value = match self.kempston {
            _ if Device::Ula.decodes(port) => self.keyboard.read((port >> 8) as u8) & !EAR,
            _ if Device::AySelect.decodes(port) => self.ay.read(),
            Some(joystick) if Device::Kempston.decodes(port) => joystick.bits(),
            _ => self.read_floating_bus(),
        };
        // The 128's paging latch does not distinguish a read from a write.
        if self.model.has_128_ula() && Device::Paging.decodes(port) {
            self.page(value);
        }
        self.wait_internal(1);
        value
    }

    pub(super) fn write_port(&mut self, port: u16, value: u8) {
        if let Some(access_checker) = &mut self.access_checker {
            access_checker.on_port_write(port);
        }
        self.wait_no_mreq(port, 1);
        if Device::Ula.decodes(port) {
            self.set_border(value);
        }
        if Device::Paging.decodes(port) && (self.model != Model::Plus3 || port & PAGING_A14 != 0) {
            self.page(value);
        }
        if Device::AySelect.decodes(port) {
            self.ay.selected = value;
        }
        if Device::AyData.decodes(port) {
            self.ay.write(self.this_frame.report.frame, self.t, value);
        }
        self.wait_for_device(port);
        self.wait_internal(1);
    }

    /// The middle two T-states of an I/O cycle. The ULA treats any port but its own as a memory
    /// address, and can delay the CPU before each remaining T-state.
    fn wait_for_device(&mut self, port: u16) {
        if Device::Ula.decodes(port) {
            self.cycle(true, self.idle_delays, 2);
        } else {
            self.wait_loop(port, 2);
            self.wait_no_mreq(port, 0);
        }
    }

    pub fn page(&mut self, value: u8) {
        let before = self.memory.shown_bank();
        self.memory.page(value);
        let bank = self.memory.shown_bank();
        if bank != before {
            self.this_frame.report.flips.push(Flip { t: self.t, bank });
        }
    }

    pub fn set_border(&mut self, value: u8) {
        let colour = value & BORDER_BITS;
        if std::mem::replace(&mut self.border, colour) != colour {
            let change = BorderChange { t: self.t, colour };
            self.this_frame.report.border_changes.push(change);
        }
    }

    /// On a 128, an unassigned port reads as the byte that the ULA is fetching.
    fn read_floating_bus(&self) -> u8 {
        let (true, Some(t)) =
            (self.model.has_128_ula(), self.t.checked_sub(self.model.first_pixel_t()))
        else {
            return IDLE_BUS;
        };
        let y = (t / self.model.line_length()) as usize;
        let t = t % self.model.line_length();
        // Two columns are fetched together, in the middle of every eight T-states.
        let (pair, phase) = (t / (2 * T_PER_COLUMN), t % (2 * T_PER_COLUMN));
        let column = 2 * pair as usize + usize::from(phase >= T_PER_COLUMN);
        if y >= Screen::HEIGHT || column >= Screen::COLUMNS {
            return IDLE_BUS;
        }
        let offset = match phase {
            2 | 4 => Screen::bitmap_offset(column, y),
            3 | 5 => Screen::attribute_offset(column, y / 8),
            _ => return IDLE_BUS,
        };
        self.memory.get(Location::new(self.memory.shown_bank(), offset as u16))
    }
}
