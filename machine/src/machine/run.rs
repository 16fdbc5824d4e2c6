//! Runs the machine by the step, by the frame, or until a condition.
//!
//! No public function is generic, so the loops are compiled with this crate's optimisation level and not
//! the caller's.

use crate::{Error, FrameReport, Location, Machine};

/// The duration of the longest instruction in the border, where there is no contention.
const MAX_INSTRUCTION_T: u32 = 23;

/// What the CPU did in a [`Step`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepKind {
    /// It ran one instruction, or one iteration of a repeating one.
    Instruction,
    /// It took an interrupt, and is about to run the handler.
    Interrupt,
    /// It waited at a `halt` until the frame ended.
    Halted,
}

/// One instruction, interrupt acknowledgement or halted period.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// What the CPU did.
    pub kind: StepKind,
    /// The program counter beforehand.
    pub pc: u16,
    /// The location that `pc` mapped to.
    pub location: Location,
    /// The T-state of the frame at which the step began.
    pub start_t: u32,
    /// How long it took, contention included.
    pub t_states: u32,
}

impl Machine {
    /// The T-states that [`call`](Self::call) and [`run_until`](Self::run_until)
    /// allow: about twenty seconds of the Spectrum's time.
    pub const DEFAULT_LIMIT: u32 = 70_000_000;

    /// Runs one instruction, accepts an interrupt, or waits at a `halt` until the frame ends.
    pub fn step(&mut self) -> Step {
        self.advance(self.interrupt_is_due())
    }

    /// Accepts an interrupt now, at any beam position. Returns false and does nothing if interrupts
    /// are disabled or the last instruction was `ei`.
    pub fn force_interrupt(&mut self) -> bool {
        self.cpu.accepts_interrupt(&self.bus) && self.advance(true).kind == StepKind::Interrupt
    }

    /// Runs to the end of the frame in progress.
    pub fn run_frame(&mut self) -> FrameReport {
        self.finish_frame(|_, _| {})
    }

    /// Runs to the end of the frame in progress `count` times.
    pub fn run_frames(&mut self, count: u32) {
        for _ in 0..count {
            self.run_frame();
        }
    }

    /// Like [`run_frame`](Self::run_frame), and calls `observer` after each step.
    pub fn run_frame_observed(&mut self, observer: &mut dyn FnMut(&Self, Step)) -> FrameReport {
        self.finish_frame(observer)
    }

    #[inline(always)]
    fn finish_frame(&mut self, mut observer: impl FnMut(&Self, Step)) -> FrameReport {
        let (frame, model) = (self.frame(), self.bus.model);
        // In this range no interrupt is due, and no instruction reaches the end of the frame.
        let fast_range = match self.bus.access_checker {
            None => model.interrupt_length()..model.frame_length() - MAX_INSTRUCTION_T,
            Some(_) => 0..0,
        };
        while self.frame() == frame {
            while fast_range.contains(&self.bus.t) && !self.cpu.is_halted() {
                let (pc, start_t) = (self.cpu.pc(), self.bus.t);
                let location = self.bus.memory.locate(pc);
                self.cpu.execute(&mut self.bus);
                let t_states = self.bus.t - start_t;
                observer(
                    self,
                    Step { kind: StepKind::Instruction, pc, location, start_t, t_states },
                );
            }
            let step = self.step();
            observer(self, step);
        }
        self.bus.last_frame.report.clone()
    }

    /// Runs until the program counter next equals `pc`, and returns the elapsed T-states.
    pub fn run_until(&mut self, pc: u16) -> Result<u32, Error> {
        self.run_until_true(Self::DEFAULT_LIMIT, &mut |machine| {
            machine.pc() == pc && !machine.is_halted()
        })
    }

    /// Runs one step, then more until `is_done`, and returns the elapsed T-states.
    pub fn run_until_true(
        &mut self,
        limit: u32,
        is_done: &mut dyn FnMut(&Self) -> bool,
    ) -> Result<u32, Error> {
        let mut elapsed = 0;
        loop {
            let step = self.step();
            elapsed = self.add_elapsed(elapsed, step, limit)?;
            if is_done(self) {
                return Ok(elapsed);
            }
        }
    }

    /// Adds the T-states of `step` to `elapsed`. Fails if the sum exceeds `limit`.
    #[inline]
    pub(super) fn add_elapsed(&self, elapsed: u32, step: Step, limit: u32) -> Result<u32, Error> {
        let total = elapsed.checked_add(step.t_states).filter(|&total| total <= limit);
        total.ok_or_else(|| Error::TimedOut { limit, pc: self.pc() })
    }

    #[inline]
    fn interrupt_is_due(&self) -> bool {
        self.bus.t < self.bus.model.interrupt_length() && self.cpu.accepts_interrupt(&self.bus)
    }

    #[inline(always)]
    pub(super) fn advance(&mut self, interrupt: bool) -> Step {
        let (cpu, bus) = (&mut self.cpu, &mut self.bus);
        let (pc, start_t) = (cpu.pc(), bus.t);
        let location = bus.memory.locate(pc);
        if let Some(access_checker) = &mut bus.access_checker {
            access_checker.on_step_begin(pc);
        }
        let kind = if interrupt {
            cpu.take_interrupt(bus);
            StepKind::Interrupt
        } else if cpu.is_halted() {
            cpu.repeat_halt(bus);
            StepKind::Halted
        } else {
            cpu.execute(bus);
            StepKind::Instruction
        };
        if let Some(access_checker) = &mut bus.access_checker {
            access_checker.on_refresh(cpu.ir(), bus.memory.is_contended(cpu.ir()));
        }
        let t_states = bus.t - start_t;
        if bus.t >= bus.model.frame_length() {
            bus.end_frame();
        }
        Step { kind, pc, location, start_t, t_states }
    }
}
