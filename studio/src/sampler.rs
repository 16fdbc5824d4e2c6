//! Assigns the T-states of each executed instruction to its routine and to its frame.

use xeo3_codegen::PlacedSection;
use xeo3_machine::{BANK_SIZE, FrameReport, Key, Location, ROM_BANK, StepKind};

use crate::session::{Probes, Session, is_menu_routine, runs_in_interrupt};

/// The measurements of one frame, or of the part of it that lies in one display refresh.
#[derive(Clone, Default)]
pub struct Sample {
    /// Pairs of a routine index and T-states, for the work that the frame has to wait for. An
    /// index can occur more than once.
    pub work: Vec<(usize, u32)>,
    /// The same, for work that is done while the finished frame waits to be shown.
    pub idle_work: Vec<(usize, u32)>,
    pub column: usize,
    pub sprite_count: u32,
    pub masked_sprite_count: u32,
    pub cache_miss_count: u32,
    pub bullet_count: u32,
    pub shot_count: u32,
}

impl Sample {
    pub fn total_work(&self) -> u32 {
        self.work.iter().map(|(_, t_states)| t_states).sum()
    }

    pub fn total_idle_work(&self) -> u32 {
        self.idle_work.iter().map(|(_, t_states)| t_states).sum()
    }
}

/// The measurements of one display refresh. They are kept apart so that a rewind is exact.
pub struct Refresh {
    /// The rest of the frame that was in progress, then each frame that started.
    parts: Vec<Sample>,
    ends_idle: bool,
    pub is_playing: bool,
    pub has_flipped: bool,
    pub column: usize,
}

pub struct Sampler<'a> {
    pub routines: Vec<&'a PlacedSection>,
    /// The refreshes from the one with index `skipped_count`.
    pub refreshes: Vec<Refresh>,
    skipped_count: usize,
    refresh_count: usize,
    probes: Probes,
    /// The routine index for each byte of memory.
    routine_indices: Vec<u16>,
    is_in_interrupt: Vec<bool>,
}

/// Set in the entry of `routine_indices` at each probe.
const PROBE_FLAG: u16 = 1 << 15;

#[inline]
fn get_memory_offset(location: Location) -> usize {
    usize::from(location.bank) * BANK_SIZE + usize::from(location.offset)
}

/// Returns the non-zero entries of `t_states` with their indices, and zeroes them.
fn take_nonzero(t_states: &mut [u32]) -> Vec<(usize, u32)> {
    let entries = t_states.iter_mut().map(std::mem::take).enumerate();
    entries.filter(|(_, t_states)| *t_states > 0).collect()
}

impl<'a> Sampler<'a> {
    /// A sampler that runs the first `skipped_count` refreshes without measuring them.
    pub fn new(session: &Session<'a>, skipped_count: usize) -> Self {
        // `CELL_CODE` is a buffer that holds generated code.
        let is_routine = |it: &&PlacedSection| it.is_code || it.name == "CELL_CODE";
        let mut routines: Vec<_> =
            session.game.image.sections().iter().filter(is_routine).collect();
        // Where a menu overlay shares addresses with the code of play, the latter takes precedence.
        routines.sort_by_key(|routine| !is_menu_routine(routine));
        let mut routine_indices = vec![0; usize::from(ROM_BANK) * BANK_SIZE];
        for (index, routine) in (0..).zip(&routines) {
            let start = get_memory_offset(Location::new(routine.bank, routine.address));
            routine_indices[start..][..routine.size].fill(index);
        }
        let probes = session.probes();
        for location in probes.locations() {
            routine_indices[get_memory_offset(location)] |= PROBE_FLAG;
        }
        Self {
            is_in_interrupt: routines.iter().map(|routine| runs_in_interrupt(routine)).collect(),
            routines,
            refreshes: Vec::new(),
            skipped_count,
            refresh_count: 0,
            probes,
            routine_indices,
        }
    }

    /// Discards every refresh after the first `refresh_count`.
    pub fn rewind(&mut self, refresh_count: usize) {
        self.refresh_count = refresh_count;
        self.refreshes.truncate(refresh_count.saturating_sub(self.skipped_count));
    }

    /// Runs one display refresh with `keys` held.
    pub fn run_frame(&mut self, session: &mut Session, keys: &[Key]) -> FrameReport {
        self.refresh_count += 1;
        if self.refresh_count <= self.skipped_count {
            return session.run_frame(keys);
        }
        let new_frame = Sample {
            column: session.column(),
            sprite_count: session.sprite_count() as u32,
            bullet_count: session.bullet_bodies().len() as u32,
            shot_count: session.shot_count() as u32,
            ..Sample::default()
        };
        let mut is_idle = self.refreshes.last().is_some_and(|refresh| refresh.ends_idle);
        let (mut parts, mut part) = (Vec::new(), Sample::default());
        // By routine index: work, then idle work.
        let mut t_states = [(); 2].map(|()| vec![0; self.routines.len()]);
        let finish_part = |part: Sample, [work, idle_work]: &mut [Vec<u32>; 2]| Sample {
            work: take_nonzero(work),
            idle_work: take_nonzero(idle_work),
            ..part
        };
        let probes = self.probes;
        session.machine.hold_keys(keys);
        let report = session.machine.run_frame_observed(&mut |_, step| {
            if step.kind != StepKind::Instruction {
                return;
            }
            let entry = self.routine_indices[get_memory_offset(step.location)];
            let (index, is_probe) = (usize::from(entry & !PROBE_FLAG), entry & PROBE_FLAG != 0);
            if is_probe {
                if step.location == probes.frame_start {
                    let finished = std::mem::replace(&mut part, new_frame.clone());
                    parts.push(finish_part(finished, &mut t_states));
                }
                is_idle &= step.location != probes.idle_end;
            }
            let is_idle_work = is_idle && !self.is_in_interrupt[index];
            t_states[usize::from(is_idle_work)][index] += step.t_states;
            if is_probe && !is_idle {
                part.masked_sprite_count += u32::from(step.location == probes.masked_sprite);
                part.cache_miss_count += u32::from(step.location == probes.cache_miss);
                is_idle = step.location == probes.idle_start;
            }
        });
        parts.push(finish_part(part, &mut t_states));
        self.refreshes.push(Refresh {
            parts,
            ends_idle: is_idle,
            is_playing: session.is_playing(),
            has_flipped: report.flipped(),
            column: session.column(),
        });
        report
    }
}

/// One sample for each frame of play that starts and ends within `refreshes`.
pub fn assemble_samples(refreshes: &[Refresh]) -> Vec<Sample> {
    let (mut samples, mut current) = (Vec::new(), None::<Sample>);
    for refresh in refreshes {
        let [rest, started @ ..] = &refresh.parts[..] else { continue };
        if let Some(sample) = &mut current {
            sample.work.extend(&rest.work);
            sample.idle_work.extend(&rest.idle_work);
            sample.masked_sprite_count += rest.masked_sprite_count;
            sample.cache_miss_count += rest.cache_miss_count;
        }
        samples.extend(started.iter().filter_map(|part| current.replace(part.clone())));
        current.take_if(|_| !refresh.is_playing);
    }
    samples
}
