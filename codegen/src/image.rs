//! A linked program.

use crate::ir::banks::get_home_slot;
use crate::ir::code::StatementKind;
use crate::ir::section::Role;
use crate::program::{InitialState, Location, Program, Unit};
use crate::{BANK_SIZE, Code, Errors, Expr, Phase, Section, SourceLocation, TStates};
use std::ops::Range;

/// The memory of a linked program, and the address of each of its sections.
///
/// Methods that take an address panic if it is in a section that was not linked.
pub struct Image {
    pub(crate) program: Program,
    pub(crate) start: InitialState,
    banks: Vec<[u8; BANK_SIZE]>,
    sections: Vec<PlacedSection>,
}

/// A section in a bank. A mirrored section is one of these for each of its banks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlacedSection {
    pub name: String,
    pub source: SourceLocation,
    /// The argument of its `#[group]` attribute.
    pub group: Option<&'static str>,
    pub bank: u8,
    pub address: u16,
    /// From the first byte to the last.
    pub size: usize,
    /// The addresses that it takes up. Only an array by field has gaps, which other sections may use.
    pub spans: Vec<Range<usize>>,
    /// Whether it is a routine, or a buffer for generated code.
    pub is_code: bool,
    pub is_generated: bool,
    /// The address of each byte of each operand named with `@`.
    pub self_modified: Vec<u16>,
    /// The phases in which it exists; if empty, all.
    pub phases: Vec<Phase>,
}

impl Image {
    pub(crate) fn new(program: Program, start: InitialState) -> Self {
        let mut banks = vec![[0; BANK_SIZE]; 8];
        let mut sections = Vec::new();
        for (bank, memory) in (0..).zip(&mut banks) {
            for unit in program.list_units_in(bank) {
                for span in unit.spans().into_iter().filter(|_| unit.is_preloaded) {
                    memory[unit.address % BANK_SIZE..][span.clone()]
                        .copy_from_slice(&unit.bytes[span]);
                }
                sections.push(PlacedSection::new(unit, bank));
            }
        }
        Self { program, start, banks, sections }
    }

    /// The contents of the eight banks.
    pub fn banks(&self) -> &[[u8; BANK_SIZE]] {
        &self.banks
    }

    /// Every section, by bank and then by address.
    pub fn sections(&self) -> &[PlacedSection] {
        &self.sections
    }

    /// The bytes of each bank that no section takes.
    pub fn free_bytes(&self) -> [usize; 8] {
        std::array::from_fn(|bank| self.list_gaps(bank as u8).iter().map(Range::len).sum())
    }

    /// The ranges of addresses in `bank` that no section takes in any phase, in ascending order.
    pub fn list_gaps(&self, bank: u8) -> Vec<Range<usize>> {
        let sections = self.sections.iter().filter(|section| section.bank == bank);
        let mut spans: Vec<_> = (sections.flat_map(|section| &section.spans))
            .filter(|span| !span.is_empty())
            .map(|span| (span.start % BANK_SIZE, span.len()))
            .collect();
        spans.sort_unstable();
        let (slot, mut used_end, mut gaps) = (get_home_slot(bank), 0, Vec::new());
        for (start, length) in spans.into_iter().chain([(BANK_SIZE, 0)]) {
            gaps.extend((used_end < start).then_some(slot + used_end..slot + start));
            used_end = used_end.max(start + length);
        }
        gaps
    }

    /// Adds a section of data at `address` in `bank`. Panics unless it lies in one of the gaps.
    #[track_caller]
    pub fn fill_gap(&mut self, name: &str, bank: u8, address: usize, bytes: &[u8]) {
        let contains =
            |gap: &Range<usize>| gap.start <= address && address + bytes.len() <= gap.end;
        assert!(self.list_gaps(bank).iter().any(contains), "`{name}` is not in a gap");
        let (section, head) = (Section::data(name, Code::bytes(bytes)), self.program.units.len());
        let unit = Unit::new(section, address, &mut Errors::default());
        let unit = Unit { banks: bank.into(), address, bytes: bytes.to_vec(), head, ..unit };
        self.banks[usize::from(bank)][address % BANK_SIZE..][..bytes.len()].copy_from_slice(bytes);
        let position = (bank, address % BANK_SIZE);
        let index = (self.sections)
            .partition_point(|it| (it.bank, usize::from(it.address) % BANK_SIZE) < position);
        self.sections.insert(index, PlacedSection::new(&unit, bank));
        self.program.units.push(unit);
    }

    /// Replaces the bytes from `address`. Panics unless they lie in one section that is in memory
    /// when the program starts.
    #[track_caller]
    pub fn overwrite(&mut self, address: impl Into<Expr>, bytes: &[u8]) {
        let Location { unit, offset } = self.locate(&address.into());
        let (unit, offset) = (&mut self.program.units[unit], offset as usize);
        assert!(unit.is_preloaded, "`{}` is not in memory at the start", unit.name());
        unit.bytes[offset..][..bytes.len()].copy_from_slice(bytes);
        for bank in unit.banks.iter() {
            self.banks[usize::from(bank)][unit.address % BANK_SIZE + offset..][..bytes.len()]
                .copy_from_slice(bytes);
        }
    }

    /// The address at which the program starts.
    pub fn entry(&self) -> u16 {
        self.start.pc
    }

    /// Whether the section that holds an address was linked.
    pub fn contains(&self, address: impl Into<Expr>) -> bool {
        self.program.locate(None, &address.into()).is_some()
    }

    /// The value of a label, or of any expression.
    #[track_caller]
    pub fn address(&self, address: impl Into<Expr>) -> u16 {
        match self.program.evaluate(None, &address.into()) {
            Ok(value) => value as u16,
            Err(message) => panic!("{message}"),
        }
    }

    /// The bank that holds an address; of a mirrored section, the lowest.
    #[track_caller]
    pub fn bank(&self, address: impl Into<Expr>) -> u8 {
        self.address(crate::bank(address)) as u8
    }

    /// The bytes from an address to the end of its section.
    #[track_caller]
    pub fn bytes(&self, address: impl Into<Expr>) -> &[u8] {
        let Location { unit, offset } = self.locate(&address.into());
        &self.program.units[unit].bytes[offset as usize..]
    }

    /// How long a routine takes; `None` if it never returns, or the link was unchecked.
    ///
    /// One that is only jumped to is timed up to a return or an indirect jump out of it.
    #[track_caller]
    pub fn t_states(&self, routine: impl Into<Expr>) -> Option<TStates> {
        self.program.units[self.locate(&routine.into()).unit].time
    }

    #[track_caller]
    fn locate(&self, address: &Expr) -> Location {
        match self.program.locate(None, address) {
            Some(location) => location,
            None => panic!("{address:?} is not in a section that was linked"),
        }
    }
}

impl PlacedSection {
    fn new(unit: &Unit, bank: u8) -> Self {
        let definition = unit.definition();
        let statements = unit.statements().iter().enumerate();
        let patches = statements
            .filter(|(_, statement)| matches!(statement.kind, StatementKind::Patch { .. }));
        let patched = patches.flat_map(|(index, _)| unit.get_labelled_bytes(index));
        Self {
            name: definition.name.clone(),
            source: definition.source,
            group: definition.group,
            bank,
            address: unit.address as u16,
            size: unit.size(),
            spans: unit
                .spans()
                .iter()
                .map(|span| unit.address + span.start..unit.address + span.end)
                .collect(),
            is_code: matches!(definition.role, Role::Routine | Role::Generated),
            phases: unit.phases.clone(),
            is_generated: definition.role == Role::Generated,
            self_modified: patched.map(|offset| (unit.address + offset) as u16).collect(),
        }
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.map())
    }
}
