//! The Z80: `rustzx-z80` and [`fast_path`] for instructions, with interrupts and `halt` done here.
//!
//! The library takes an interrupt and runs the handler's first instruction in
//! one go, which would hide that instruction from breakpoints and profiles. It
//! also spends the acknowledge cycle last, which shifts contention.

mod fast_path;

use rustzx_z80::{FLAG_PV, Regs, Z80, Z80Bus};

use crate::{Registers, bus::Bus};

const ACKNOWLEDGE_T: usize = 7;
const MEMORY_CYCLE_T: usize = 3;
const RST_38: u16 = 0x0038;

#[derive(Default)]
pub(crate) struct Cpu {
    core: Z80,
    halted: bool,
}

impl Clone for Cpu {
    fn clone(&self) -> Self {
        const { assert!(!std::mem::needs_drop::<Z80>()) };
        // SAFETY: in the pinned version `Z80` holds only integers, flags and
        // fieldless enums. It lacks `Copy`, and hides state that a copy needs.
        let core = unsafe { std::ptr::read(&self.core) };
        Self { core, ..*self }
    }
}

impl Cpu {
    #[inline]
    pub fn pc(&self) -> u16 {
        self.core.regs.get_pc()
    }

    #[inline]
    pub fn sp(&self) -> u16 {
        self.core.regs.get_sp()
    }

    #[inline]
    pub fn ir(&self) -> u16 {
        self.core.regs.get_ir()
    }

    #[inline]
    pub fn is_halted(&self) -> bool {
        self.halted
    }

    pub fn set_halted(&mut self, halted: bool) {
        self.halted = halted;
    }

    #[inline(always)]
    pub fn execute(&mut self, bus: &mut Bus) {
        // After two prefixes in a row the library returns, keeping the second.
        if is_after_prefix(bus) {
            bus.opcodes &= 0xFF;
            self.core.emulate(bus);
        } else {
            bus.opcodes = 0;
            fast_path::execute_next(&mut self.core, bus);
        }
        self.halted = matches!(bus.opcodes, 0x0076 | 0xDD76 | 0xFD76);
    }

    /// Repeats the `halt` until the frame ends.
    pub fn repeat_halt(&mut self, bus: &mut Bus) {
        let fetches = bus.fetch_until_frame_ends(self.pc());
        let r = self.core.regs.get_r();
        self.core.regs.set_r(r & 0x80 | r.wrapping_add(fetches as u8) & 0x7F);
    }

    pub fn accepts_interrupt(&self, bus: &Bus) -> bool {
        let is_after_ei = matches!(bus.opcodes, 0x00FB | 0xDDFB | 0xFDFB);
        self.core.regs.get_iff1() && !is_after_ei && !is_after_prefix(bus)
    }

    pub fn take_interrupt(&mut self, bus: &mut Bus) {
        let is_vectored = u8::from(self.core.get_im()) == 2;
        let regs = &mut self.core.regs;
        // An NMOS Z80 interrupted in `ld a, i` or `ld a, r` reports interrupts as off.
        if matches!(std::mem::take(&mut bus.opcodes), 0xED57 | 0xED5F) {
            regs.set_flags(regs.get_flags() & !FLAG_PV);
        }
        if std::mem::take(&mut self.halted) {
            regs.inc_pc();
        }
        regs.clear_q();
        regs.inc_r();
        regs.set_iff1(false);
        regs.set_iff2(false);

        bus.wait_internal(ACKNOWLEDGE_T);
        for byte in regs.get_pc().to_be_bytes() {
            bus.write(regs.dec_sp(), byte, MEMORY_CYCLE_T);
        }
        let handler = if is_vectored {
            let vector = u16::from_be_bytes([regs.get_i(), bus.read_interrupt()]);
            bus.read_word(vector, MEMORY_CYCLE_T)
        } else {
            RST_38
        };
        regs.set_pc(handler);
        regs.set_mem_ptr(handler);
    }

    pub fn registers(&self) -> Registers {
        // The library's getters for H' and L' are wrong, so swap the sets in a copy.
        let mut shadow = self.clone().core.regs;
        swap_sets(&mut shadow);
        let regs = &self.core.regs;
        Registers {
            af: regs.get_af(),
            bc: regs.get_bc(),
            de: regs.get_de(),
            hl: regs.get_hl(),
            af_alt: shadow.get_af(),
            bc_alt: shadow.get_bc(),
            de_alt: shadow.get_de(),
            hl_alt: shadow.get_hl(),
            ix: regs.get_ix(),
            iy: regs.get_iy(),
            sp: regs.get_sp(),
            pc: regs.get_pc(),
            i: regs.get_i(),
            r: regs.get_r(),
            iff1: regs.get_iff1(),
            iff2: regs.get_iff2(),
            interrupt_mode: self.core.get_im().into(),
        }
    }

    pub fn set_registers(&mut self, new: Registers) {
        self.halted &= new.pc == self.pc();
        self.core.set_im(new.interrupt_mode);
        let regs = &mut self.core.regs;
        for [af, bc, de, hl] in
            [[new.af, new.bc, new.de, new.hl], [new.af_alt, new.bc_alt, new.de_alt, new.hl_alt]]
        {
            regs.set_af(af);
            regs.set_bc(bc);
            regs.set_de(de);
            regs.set_hl(hl);
            swap_sets(regs);
        }
        regs.set_ix(new.ix);
        regs.set_iy(new.iy);
        regs.set_sp(new.sp);
        regs.set_pc(new.pc);
        regs.set_i(new.i);
        regs.set_r(new.r);
        regs.set_iff1(new.iff1);
        regs.set_iff2(new.iff2);
    }
}

#[inline]
fn is_after_prefix(bus: &Bus) -> bool {
    matches!(bus.opcodes.to_be_bytes(), [_, _, 0xDD | 0xFD, 0xDD | 0xED | 0xFD])
}

fn swap_sets(regs: &mut Regs) {
    regs.exx();
    regs.swap_af_alt();
}
