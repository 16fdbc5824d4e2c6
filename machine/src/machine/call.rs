//! Calls one routine from the host.

use crate::{Error, Machine};

/// No routine is at this address, so reaching it with a balanced stack means a return.
const RETURN_ADDRESS: u16 = 0x0001;

/// How long a routine took, from its first instruction to its `ret` inclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallTime {
    /// Elapsed T-states, including contention, which depends on the beam's position.
    pub t_states: u32,
    /// T-states without contention.
    pub uncontended: u32,
}

/// A routine that [`Machine::begin_call`] has entered.
#[derive(Clone, Copy, Debug)]
#[must_use = "pass it to `finish_call`"]
pub struct Call {
    sp: u16,
    pc: u16,
    halted: bool,
    total_t: u64,
    delayed: u64,
}

impl Machine {
    /// Runs a routine to its `ret`, and returns its T-states including contention.
    ///
    /// The return address is pushed on the current stack. No interrupt occurs during the call, even
    /// after an `ei`. Afterwards PC is restored, and the other registers are as the routine left
    /// them.
    pub fn call(&mut self, address: u16) -> Result<u32, Error> {
        Ok(self.call_within(address, Self::DEFAULT_LIMIT)?.t_states)
    }

    /// Like [`call`](Self::call), leaving contention out of the count.
    pub fn call_uncontended(&mut self, address: u16) -> Result<u32, Error> {
        Ok(self.call_within(address, Self::DEFAULT_LIMIT)?.uncontended)
    }

    /// Like [`call`](Self::call), with a limit in T-states and both counts.
    pub fn call_within(&mut self, address: u16, limit: u32) -> Result<CallTime, Error> {
        let call = self.begin_call(address)?;
        self.finish_call(call, limit)
    }

    /// Enters a routine and runs none of it, so that the caller can
    /// [`step`](Self::step) into it and [`force_interrupt`](Self::force_interrupt).
    pub fn begin_call(&mut self, address: u16) -> Result<Call, Error> {
        let call = Call {
            sp: self.cpu.sp(),
            pc: self.pc(),
            halted: self.is_halted(),
            total_t: self.total_t(),
            delayed: self.bus.delayed,
        };
        let sp = call.sp.wrapping_sub(2);
        if self.locate(sp).is_rom() || self.locate(sp.wrapping_add(1)).is_rom() {
            return Err(Error::StackInRom { sp: call.sp });
        }
        self.poke_word(sp, RETURN_ADDRESS);
        self.edit_registers(|registers| (registers.sp, registers.pc) = (sp, address));
        self.cpu.set_halted(false);
        Ok(call)
    }

    /// Whether the last step was the routine's `ret`.
    pub fn has_returned(&self, call: Call) -> bool {
        self.pc() == RETURN_ADDRESS && self.cpu.sp() == call.sp
    }

    /// Runs the rest of a routine, for at most `limit` T-states, and returns the time of the whole
    /// call.
    pub fn finish_call(&mut self, call: Call, limit: u32) -> Result<CallTime, Error> {
        let mut elapsed = 0;
        while !self.has_returned(call) {
            let step = self.advance(false);
            elapsed = self.add_elapsed(elapsed, step, limit)?;
        }
        self.edit_registers(|registers| registers.pc = call.pc);
        self.cpu.set_halted(call.halted);
        let t_states = (self.total_t() - call.total_t) as u32;
        let uncontended = t_states - (self.bus.delayed - call.delayed) as u32;
        Ok(CallTime { t_states, uncontended })
    }
}
