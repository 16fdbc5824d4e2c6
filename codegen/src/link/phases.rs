//! Checks that each section is used only in its phases.
//!
//! The code is walked from the entry with the current phase as its only state. A call is walked once
//! for each phase in which it is made, and gives the set of phases in which it can return. Most code
//! cannot reach an `#[enters]` or an `#[unwinds]`, and so is walked only once in each phase, whoever calls it.

use crate::ir::code::{Instruction, StatementKind};
use crate::ir::section::Role;
use crate::program::{Location, Program};
use crate::{Errors, Expr, Phase, SourceLocation};
use rustc_hash::{FxHashMap, FxHashSet};
use xeo3_codegen_isa::Mnemonic;

/// A statement, and the index in `Program::phases` of the phase in which it is reached.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct State {
    unit: usize,
    statement: usize,
    phase: usize,
}

/// One way in which a call can return.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Exit {
    phase: usize,
    /// Whether it returns from the caller too.
    unwinds: bool,
}

impl Exit {
    fn to_caller(phase: usize) -> Self {
        Self { phase, unwinds: false }
    }
}

pub(crate) fn check_phases(program: &Program, entry: &Expr) -> Result<(), Errors> {
    if program.phases.len() == 1 {
        return Ok(());
    }
    let mut walker = Walker::new(program);
    let mut roots: Vec<State> = Vec::new();
    roots.extend(program.locate(None, entry).map(|entry| walker.create_state(entry, 0)));
    for (unit, _) in
        program.units.iter().enumerate().filter(|it| it.1.definition().contract.interrupt)
    {
        let phases = program.phases.iter().enumerate();
        let phases = phases.filter(|(_, phase)| program.units[unit].exists_in(**phase));
        roots.extend(phases.map(|(phase, _)| State { unit, statement: 0, phase }));
    }
    // A recursive call sees only the return phases known so far, so repeat until none is added.
    loop {
        walker.walked.clear();
        walker.needs_another_pass = false;
        roots.iter().for_each(|&root| _ = walker.walk_routine(root));
        if !walker.needs_another_pass {
            return walker.errors.into_result(());
        }
    }
}

struct Walker<'a> {
    program: &'a Program,
    /// For each unit, whether it refers to an `#[enters]` or an `#[unwinds]`, directly or not.
    can_switch: Vec<bool>,
    /// The states visited in calls that cannot change the phase.
    visited_without_switch: FxHashSet<State>,
    /// The ways in which a call of each entry can return.
    exits: FxHashMap<State, Vec<Exit>>,
    /// The entries walked in this pass, and whether each walk is complete.
    walked: FxHashMap<State, bool>,
    /// Entries that were called while they were being walked.
    recursive: FxHashSet<State>,
    needs_another_pass: bool,
    /// The data sections whose references have been checked, each with a phase.
    checked_data: FxHashSet<(usize, usize)>,
    errors: Errors,
}

impl<'a> Walker<'a> {
    fn new(program: &'a Program) -> Self {
        let (exits, walked, recursive, checked_data, errors) = Default::default();
        let (can_switch, visited_without_switch) =
            (find_switching_units(program), Default::default());
        let needs_another_pass = false;
        Self {
            program,
            can_switch,
            visited_without_switch,
            exits,
            walked,
            recursive,
            needs_another_pass,
            checked_data,
            errors,
        }
    }

    fn create_state(&self, Location { unit, offset }: Location, phase: usize) -> State {
        let offsets = &self.program.units[unit].offsets;
        State { unit, statement: offsets.partition_point(|&it| (it as i64) < offset), phase }
    }

    fn find_phase(&self, phase: Phase) -> usize {
        self.program.phases.iter().take_while(|known| **known != phase).count()
    }

    /// Walks the code that a call of `entry` runs. Returns the ways in which it can return.
    fn walk_routine(&mut self, entry: State) -> Vec<Exit> {
        if !self.can_switch[entry.unit] {
            self.walk_from(entry);
            let never_returns = self.program.units[entry.unit].definition().contract.never_returns;
            return Vec::from_iter((!never_returns).then_some(Exit::to_caller(entry.phase)));
        }
        match self.walked.get(&entry) {
            Some(true) => {}
            Some(false) => _ = self.recursive.insert(entry),
            None => {
                self.walked.insert(entry, false);
                let phases = self.walk_from(entry);
                self.walked.insert(entry, true);
                let known = self.exits.insert(entry, phases.clone()).unwrap_or_default();
                self.needs_another_pass |= known != phases && self.recursive.contains(&entry);
            }
        }
        self.exits.get(&entry).cloned().unwrap_or_default()
    }

    fn walk_from(&mut self, entry: State) -> Vec<Exit> {
        let (mut pending, mut visited, mut returns) = (vec![entry], FxHashSet::default(), vec![]);
        while let Some(state) = pending.pop() {
            let visited = if self.can_switch[entry.unit] {
                &mut visited
            } else {
                &mut self.visited_without_switch
            };
            if !visited.insert(state) {
                continue;
            }
            let definition = self.program.units[state.unit].definition();
            match definition.contract.assumed_phase.map(|phase| self.find_phase(phase)) {
                Some(phase) if phase != state.phase => {
                    let exits = self.walk_routine(State { phase, ..state });
                    let unwinding = exits.into_iter().filter(|exit| exit.unwinds);
                    returns.extend(unwinding.map(|exit| Exit { phase: state.phase, ..exit }));
                    returns.push(Exit::to_caller(state.phase));
                }
                _ => self.step(state, &mut pending, &mut returns),
            }
        }
        returns.sort_unstable();
        returns.dedup();
        returns
    }

    /// Checks one statement, and adds its successors to `pending` or its phase to `returns`.
    fn step(&mut self, state: State, pending: &mut Vec<State>, returns: &mut Vec<Exit>) {
        let unit = &self.program.units[state.unit];
        let definition = unit.definition();
        let statement = unit.statements().get(state.statement);
        let Some(statement) = statement.filter(|_| definition.role == Role::Routine) else {
            // Generated code and the ROM have only their contracts.
            for target in &definition.contract.targets {
                pending.extend(self.find_entries(state, target, definition.source, true));
            }
            let exit = Exit::to_caller(state.phase);
            returns.extend(definition.contract.targets.is_empty().then_some(exit));
            return;
        };
        let next = State { statement: state.statement + 1, ..state };
        let StatementKind::Instruction(instruction) = &statement.kind else {
            return pending.push(next);
        };
        self.check_operands(state, instruction, statement.source);

        // A label of its own that a routine loads may be pushed as a return address.
        if let Some(label) = self.program.locate(Some(state.unit), &instruction.numbers[1])
            && label.unit == state.unit
            && instruction.form.mnemonic == Mnemonic::Ld
            && unit.offsets.binary_search(&(label.offset as usize)).is_ok()
        {
            pending.push(self.create_state(label, state.phase));
        }

        let mnemonic = instruction.form.mnemonic;
        let is_call = matches!(mnemonic, Mnemonic::Call | Mnemonic::Rst);
        let entries = self.find_destinations(state, instruction, statement.source);
        let entered = statement.entered_phase().map(|phase| self.find_phase(phase));
        let mut next_phases = Vec::from_iter(can_fall_through(instruction).then_some(state.phase));
        if is_call {
            if !entries.is_empty() && instruction.form.condition().is_none() {
                next_phases.clear();
            }
            for exit in entries.into_iter().flat_map(|entry| self.walk_routine(entry)) {
                match exit.unwinds {
                    true => returns.push(Exit::to_caller(exit.phase)),
                    false => next_phases.push(exit.phase),
                }
            }
        } else if !entries.is_empty() {
            pending.extend(
                entries.iter().map(|&it| State { phase: entered.unwrap_or(it.phase), ..it }),
            );
        } else if is_transfer(instruction) {
            let unwinds = instruction.annotations().unwinds;
            returns.push(Exit { phase: entered.unwrap_or(state.phase), unwinds });
        }
        for phase in next_phases.into_iter().map(|phase| entered.unwrap_or(phase)) {
            if self.check_use(state.unit, phase, statement.source) {
                pending.push(State { phase, ..next });
            }
        }
    }

    /// Where an instruction can jump or call, less what does not exist in the phase.
    fn find_destinations(
        &mut self,
        from: State,
        instruction: &Instruction,
        source: SourceLocation,
    ) -> Vec<State> {
        let mut entries = Vec::new();
        if let Some(targets) = &instruction.annotations().targets {
            for target in targets {
                entries.extend(self.find_entries(from, target, source, true));
            }
        } else if is_transfer(instruction) {
            entries = self.find_entries(from, instruction.destination(), source, false);
        }
        entries
    }

    /// The statements that `target` stands for: a table's are those of the code that it refers to.
    fn find_entries(
        &mut self,
        from: State,
        target: &Expr,
        source: SourceLocation,
        is_indirect: bool,
    ) -> Vec<State> {
        let program = self.program;
        let Some(location) = program.locate(Some(from.unit), target) else { return Vec::new() };
        if !self.check_use(location.unit, from.phase, source) {
            return Vec::new();
        }
        let unit = &program.units[location.unit];
        let entry = self.create_state(location, from.phase);
        let mut entries = vec![entry];
        if unit.definition().role == Role::Data {
            entries.clear();
            for statement in unit.statements() {
                statement.kind.for_each_expr(|expr| {
                    expr.for_each_pointer(&mut |pointer| {
                        let target = program.locate(Some(location.unit), pointer);
                        if target.is_some_and(|it| self.get_role(it.unit) != Role::Data) {
                            entries.extend(self.find_entries(
                                entry,
                                pointer,
                                statement.source,
                                false,
                            ));
                        }
                    });
                });
            }
        } else if is_indirect && location.offset == 0 && !has_phase_switch(program, location.unit) {
            // A computed jump may enter at any piece that follows an unconditional transfer.
            for (index, statement) in unit.statements().iter().enumerate() {
                if matches!(&statement.kind, StatementKind::Instruction(it) if !can_fall_through(it))
                    && index + 1 < unit.statements().len()
                {
                    entries.push(State { statement: index + 1, ..entry });
                }
            }
        }
        entries
    }

    fn get_role(&self, unit: usize) -> Role {
        self.program.units[unit].definition().role
    }

    /// A memory operand is a use. So is taking the address of data, except to load or fill it just
    /// before its phase is entered.
    fn check_operands(&mut self, state: State, instruction: &Instruction, source: SourceLocation) {
        for (pattern, number) in instruction.form.operands.iter().zip(&instruction.numbers) {
            number.for_each_pointer(&mut |pointer| {
                let Some(Location { unit, .. }) = self.program.locate(Some(state.unit), pointer)
                else {
                    return;
                };
                let is_data = self.get_role(unit) == Role::Data;
                if pattern.indirect || is_data && !self.is_about_to_exist(unit, state) {
                    self.check_data_use(unit, state.phase, source);
                }
            });
        }
    }

    /// Whether the next `#[enters]` after `state`, before any jump, names a phase of `unit`.
    fn is_about_to_exist(&self, unit: usize, state: State) -> bool {
        let statements = &self.program.units[state.unit].statements()[state.statement..];
        let mut block = statements.iter().take_while(|statement| {
            !matches!(&statement.kind, StatementKind::Instruction(it) if !can_fall_through(it))
                || statement.entered_phase().is_some()
        });
        let entered = block.find_map(|statement| statement.entered_phase());
        entered.is_some_and(|phase| self.program.units[unit].exists_in(phase))
    }

    /// Checks a use of `unit`, and of the data that it points to.
    fn check_data_use(&mut self, unit: usize, phase: usize, source: SourceLocation) {
        if !self.check_use(unit, phase, source)
            || self.get_role(unit) != Role::Data
            || !self.checked_data.insert((unit, phase))
        {
            return;
        }
        let program = self.program;
        for statement in program.units[unit].statements() {
            statement.kind.for_each_expr(|expr| {
                expr.for_each_pointer(&mut |pointer| {
                    // A table of load addresses is no use of what is loaded there.
                    if let Some(target) = program.locate(Some(unit), pointer)
                        && self.get_role(target.unit) == Role::Data
                        && program.units[target.unit].stored_copy.is_none()
                    {
                        self.check_data_use(target.unit, phase, statement.source);
                    }
                });
            });
        }
    }

    /// Returns whether `unit` exists in `phase`, and reports it if not.
    fn check_use(&mut self, unit: usize, phase: usize, source: SourceLocation) -> bool {
        let (unit, phase) = (&self.program.units[unit], self.program.phases[phase]);
        if !unit.exists_in(phase) {
            let names: Vec<_> = unit.phases.iter().map(|it| format!("`{}`", it.name())).collect();
            let message = format!(
                "`{}` is used in phase `{}`, but exists only in {}",
                unit.name(),
                phase.name(),
                names.join(" and ")
            );
            self.errors.add(source, message);
        }
        unit.exists_in(phase)
    }
}

fn find_switching_units(program: &Program) -> Vec<bool> {
    let mut referrers = vec![Vec::new(); program.units.len()];
    for (index, unit) in program.units.iter().enumerate() {
        unit.definition().for_each_expr(|expr| {
            expr.for_each_address(&mut |address| {
                if let Ok(target) = program.resolve(Some(index), address) {
                    referrers[target.unit].push(index);
                }
            });
        });
    }
    let mut can_switch = vec![false; referrers.len()];
    let is_seed = |&unit: &usize| has_phase_switch(program, unit) || has_unwind(program, unit);
    let mut pending: Vec<usize> = (0..referrers.len()).filter(is_seed).collect();
    while let Some(unit) = pending.pop() {
        if !std::mem::replace(&mut can_switch[unit], true) {
            pending.extend(&referrers[unit]);
        }
    }
    can_switch
}

fn has_phase_switch(program: &Program, unit: usize) -> bool {
    program.units[unit].statements().iter().any(|statement| statement.entered_phase().is_some())
}

fn has_unwind(program: &Program, unit: usize) -> bool {
    program.units[unit].statements().iter().any(|statement| {
        matches!(&statement.kind, StatementKind::Instruction(it) if it.annotations().unwinds)
    })
}

fn is_transfer(instruction: &Instruction) -> bool {
    use Mnemonic::{Call, Djnz, Jp, Jr, Jump, Ret, Reti, Retn, Rst};
    matches!(instruction.form.mnemonic, Call | Djnz | Jp | Jr | Jump | Ret | Reti | Retn | Rst)
}

fn can_fall_through(instruction: &Instruction) -> bool {
    !is_transfer(instruction)
        || instruction.form.condition().is_some()
        || matches!(instruction.form.mnemonic, Mnemonic::Call | Mnemonic::Rst | Mnemonic::Djnz)
}
