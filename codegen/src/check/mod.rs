//! Checks register contracts, the stack, timing and paging, by abstract interpretation.
//!
//! 1. [`graph`], [`targets`] and [`tables`] build the control-flow graph of the encoded program.
//! 2. [`dataflow`] runs the [`interpreter`] from each routine's entry to a fixed point. It follows
//!    jumps, also into other routines, and applies a [`summary`] for each call.
//! 3. [`loops`] and [`counter`] compute the routine's times.
//! 4. [`verify`] compares the result with the [`contract`], and derives the summary.
//! 5. [`context`] checks what depends on the callers: the stack's bank, and interrupts.

mod call_graph;
mod context;
mod contract;
mod counter;
mod dataflow;
mod describe;
mod environment;
mod execute_call;
mod execute_control;
mod execute_data;
mod execute_paging;
mod execute_stack;
mod graph;
mod interpreter;
mod loops;
mod registers;
mod semantics;
mod stack;
mod subgraph;
mod summary;
mod tables;
mod targets;
mod time;
mod value;
mod verify;

use crate::ir::section::Role;
use crate::program::Program;
use crate::{Errors, Expr, TStates};
use context::Fact;
use environment::StackLocation;
use graph::Graph;
use rustc_hash::FxHashMap;
use std::rc::Rc;
use summary::{Key, Mode, Summary};
use time::{Time, UnboundedCause};

/// Checks the program that starts at `entry`, with SP at `stack` and the bank `paged`.
/// Returns the time of each unit that is a routine and returns.
pub(crate) fn check(
    program: &Program,
    entry: &Expr,
    stack: Option<&Expr>,
    paged: u8,
) -> Result<Vec<Option<TStates>>, Errors> {
    let graph = Graph::new(program);
    let mut checker = Checker {
        graph: &graph,
        initial_bank: paged,
        initial_stack: stack.map(|top| {
            let section_banks =
                program.locate(None, top).map(|it| graph.get_mapping_banks(it.unit));
            StackLocation::new(program.evaluate(None, top).ok().map(|sp| sp as u16), section_banks)
        }),
        is_standalone: graph.find_standalone_units(),
        is_reached: vec![false; graph.nodes.len()],
        routines: Vec::with_capacity(program.units.len()),
        routine_indexes: FxHashMap::default(),
        active_keys: Vec::new(),
        assumptions: FxHashMap::default(),
    };
    let mut errors = Errors::default();
    graph.check_tables(&mut errors);
    let root = checker.check_program_entry(entry, &mut errors);
    let times = checker.check_routines(root);
    if let Some(root) = root {
        checker.check_contexts(root, paged, &mut errors);
    }
    errors.0.extend(checker.routines.into_iter().flat_map(|routine| routine.errors.0));
    errors.into_result(times)
}

/// The result of verifying one entry.
struct Routine {
    key: Key,
    summary: Rc<Summary>,
    facts: Vec<Fact>,
    errors: Errors,
}

struct Checker<'a> {
    graph: &'a Graph<'a>,
    initial_bank: u8,
    /// `None` if the snapshot does not set SP.
    initial_stack: Option<StackLocation>,
    /// For each unit, whether it is more than a fragment of the routines that jump to it.
    is_standalone: Vec<bool>,
    /// For each node, whether an analysis has started a block there.
    is_reached: Vec<bool>,
    /// In order of completion.
    routines: Vec<Routine>,
    routine_indexes: FxHashMap<Key, usize>,
    /// The analyses in progress.
    active_keys: Vec<Key>,
    /// The summaries that recursive calls of those analyses use.
    assumptions: FxHashMap<Key, Rc<Summary>>,
}

impl Checker<'_> {
    /// Checks that the snapshot's bank suits `entry`, and returns the key of its analysis.
    fn check_program_entry(&self, entry: &Expr, errors: &mut Errors) -> Option<Key> {
        let graph = self.graph;
        let entry = graph.find_node(graph.program.locate(None, entry)?)?;
        let unit = graph[entry].unit;
        let required = graph.get_entry_banks(unit);
        let has_bank = required.contains(self.initial_bank);
        if !has_bank {
            let message = graph.format_bank_error(unit, required, self.initial_bank.into());
            errors.add(graph.program.units[unit].definition().source, message);
        }
        let is_first = has_bank && !graph.get_contract(unit).interrupt;
        Some(Key::new(entry, if is_first { Mode::ProgramEntry } else { Mode::Routine }))
    }

    /// Verifies every routine, and returns the time of each unit.
    fn check_routines(&mut self, root: Option<Key>) -> Vec<Option<TStates>> {
        let graph = self.graph;
        let mut units = graph.sort_units_callees_first();
        units.retain(|&unit| {
            let definition = graph.program.units[unit].definition();
            matches!(definition.role, Role::Routine | Role::Generated) || definition.is_in_rom()
        });
        // Whether a routine that is only jumped to is a fragment shows once the others are analysed.
        let is_root =
            |unit| root.is_some_and(|root| graph.find_unit_start(unit) == Some(root.entry));
        let (standalone, mut others): (Vec<_>, Vec<_>) =
            units.into_iter().partition(|&unit| self.is_standalone[unit] || is_root(unit));
        others.sort_unstable();

        let mut times = vec![None; graph.program.units.len()];
        let mut check_unit = |checker: &mut Self, unit: usize| {
            let Some(entry) = graph.find_unit_start(unit) else { return };
            let is_fragment = !checker.is_standalone[unit] && checker.is_reached[entry as usize];
            let key = Key::new(entry, if is_fragment { Mode::Fragment } else { Mode::Routine });
            let summary = checker.get_summary(root.filter(|_| is_root(unit)).unwrap_or(key));
            let exits = summary.exit.iter().chain(&summary.unwind);
            times[unit] = exits.map(|exit| exit.time).reduce(Time::join).map(TStates::from);
        };
        standalone.into_iter().for_each(|unit| check_unit(self, unit));
        root.map(|root| self.get_summary(root));
        others.into_iter().for_each(|unit| check_unit(self, unit));
        times
    }

    fn find_routine(&self, key: Key) -> Option<&Routine> {
        Some(&self.routines[*self.routine_indexes.get(&key)?])
    }

    /// The summary of `key`, which is verified on first use.
    ///
    /// A recursive call gets an assumed summary. If the result is not covered by the assumption,
    /// that is widened, and all that was derived from it is analysed again.
    fn get_summary(&mut self, key: Key) -> Rc<Summary> {
        if let Some(routine) = self.find_routine(key) {
            return routine.summary.clone();
        }
        if self.active_keys.contains(&key) {
            return self.get_assumption(key);
        }
        self.active_keys.push(key);
        let completed_count = self.routines.len();
        let routine = loop {
            let routine = self.verify(key);
            if !self.widen_assumption(key, &routine.summary) {
                break routine;
            }
            for stale in self.routines.drain(completed_count..) {
                self.routine_indexes.remove(&stale.key);
            }
        };
        self.active_keys.pop();
        self.routine_indexes.insert(key, self.routines.len());
        self.routines.push_mut(routine).summary.clone()
    }

    fn get_assumption(&mut self, key: Key) -> Rc<Summary> {
        if !self.assumptions.contains_key(&key) {
            let summary = match self.graph.is_unit_start(key.entry) {
                true => self
                    .summarize_contract(key, Time::unbounded(key.entry, UnboundedCause::Recursion)),
                false => Summary::NEVER_RETURNS,
            };
            let summary = Summary { branch: Some(key.entry), depends_on_bank: true, ..summary };
            self.assumptions.insert(key, Rc::new(summary));
        }
        self.assumptions[&key].clone()
    }

    /// Extends the assumption about `key`, if one was made, to cover `actual`. Returns whether it changed.
    fn widen_assumption(&mut self, key: Key, actual: &Summary) -> bool {
        let Some(assumed) = self.assumptions.get_mut(&key).map(Rc::make_mut) else { return false };
        let has_changed = assumed.merge(actual);
        for exit in assumed.exit.iter_mut().chain(&mut assumed.unwind) {
            exit.time = Time::unbounded(key.entry, UnboundedCause::Recursion);
        }
        has_changed
    }
}
