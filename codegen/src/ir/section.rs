//! What the linker places: contents, constraints and a contract.

use crate::ir::code::StatementKind;
use crate::ir::label::RecordField;
use crate::{Banks, Code, Expr, Integer, Paging, Phase, SourceLocation};
use std::fmt;
use std::sync::Arc;
use xeo3_codegen_isa::{Cond, Regs};

/// A routine or a block of data, made at run time.
///
/// It is an operand, and is linked if something refers to it. Each method does
/// what the attribute of the same name does in [`z80!`](crate::z80). Clones are
/// the same section, until one of them is changed.
#[derive(Clone)]
#[must_use]
pub struct Section(pub(crate) Arc<Definition>);

#[derive(Clone)]
pub(crate) struct Definition {
    pub name: String,
    pub source: SourceLocation,
    /// The key of the `z80!` item whose statements these are.
    pub item: Option<usize>,
    pub role: Role,
    pub group: Option<&'static str>,
    pub code: Code,
    pub constraints: Constraints,
    pub contract: Contract,
    /// The fields of a variable that is a record, or of the first element of an array of them.
    pub fields: &'static [RecordField],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Routine,
    Data,
    /// Code or data that [`Linker::define`](crate::Linker::define) supplies.
    External {
        is_routine: bool,
    },
    /// A buffer for code that the program writes at run time.
    Generated,
}

#[derive(Clone, Default)]
pub(crate) struct Constraints {
    pub banks: Option<Banks>,
    /// The section is in all of `banks`, not in one of them.
    pub mirrored: bool,
    pub at: Option<i64>,
    pub align: Option<i64>,
    pub no_page_cross: bool,
    pub same_page: Option<Expr>,
    pub columns: Option<Columns>,
    /// The phases in which the section exists; if empty, all.
    pub phases: Vec<Phase>,
    pub storage: Option<Storage>,
    /// The first section of the overlay that this one belongs to.
    pub part_of: Option<Expr>,
    /// The buffer at whose address the section runs.
    pub loaded_into: Option<Expr>,
}

/// Where and how the copy of an overlay is stored.
#[derive(Clone, Copy)]
pub(crate) struct Storage {
    pub banks: Banks,
    pub is_packed: bool,
}

/// An array by field. The gaps between its columns are free for other sections.
#[derive(Clone, Copy)]
pub(crate) struct Columns {
    pub length: usize,
    pub stride: usize,
}

#[derive(Clone, Default)]
pub(crate) struct Contract {
    pub takes: Regs,
    pub gives: Regs,
    /// Results that are defined only if the condition holds on return.
    pub gives_if: Option<(Cond, Regs)>,
    pub clobbers: Option<Regs>,
    pub preserves: Regs,
    pub max_t: Option<u64>,
    pub branchless: bool,
    pub borrows_sp: bool,
    pub never_returns: bool,
    pub interrupt: bool,
    pub trusted: bool,
    pub inline_data: bool,
    pub needs: Option<Paging>,
    pub leaves_paged: Option<Paging>,
    pub targets: Vec<Expr>,
    pub assumed_phase: Option<Phase>,
}

impl Section {
    /// Code that can be called.
    #[track_caller]
    pub fn routine(name: impl Into<String>, code: Code) -> Self {
        Self::new(name.into(), SourceLocation::caller(), Role::Routine, code)
    }

    /// Bytes that are read or written.
    #[track_caller]
    pub fn data(name: impl Into<String>, code: Code) -> Self {
        Self::new(name.into(), SourceLocation::caller(), Role::Data, code)
    }

    /// `length` bytes of zeros.
    #[track_caller]
    pub fn variable(name: impl Into<String>, length: usize) -> Self {
        Self::zeros(name.into(), SourceLocation::caller(), length)
    }

    pub(crate) fn zeros(name: String, source: SourceLocation, length: usize) -> Self {
        let mut code = Code::default();
        code.push(source, StatementKind::Space { length, fill: Expr::ZERO });
        Self::new(name, source, Role::Data, code)
    }

    pub(crate) fn new(name: String, source: SourceLocation, role: Role, code: Code) -> Self {
        let (constraints, contract) = Default::default();
        Self(Arc::new(Definition {
            name,
            source,
            item: None,
            role,
            group: None,
            code,
            constraints,
            contract,
            fields: &[],
        }))
    }

    pub(crate) fn edit(mut self, change: impl FnOnce(&mut Definition)) -> Self {
        change(Arc::make_mut(&mut self.0));
        self
    }

    /// The section's identity. It differs from run to run, so never sort by it.
    pub(crate) fn key(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// Goes in one of these banks.
    pub fn bank(self, banks: impl Into<Banks>) -> Self {
        self.in_banks(banks.into(), false)
    }

    /// Goes in each of these banks at one offset, and is addressed at 0xC000 and up.
    pub fn mirrored(self, banks: impl Into<Banks>) -> Self {
        self.in_banks(banks.into(), true)
    }

    fn in_banks(self, banks: Banks, mirrored: bool) -> Self {
        self.edit(|Definition { constraints, .. }| {
            (constraints.banks, constraints.mirrored) = (Some(banks), mirrored);
            constraints.part_of = None;
        })
    }

    /// Starts at this address.
    pub fn at(self, address: impl Integer) -> Self {
        self.edit(|it| it.constraints.at = Some(address.to_i64()))
    }

    /// Starts at a multiple of this power of two.
    pub fn align(self, boundary: impl Integer) -> Self {
        self.edit(|it| it.constraints.align = Some(boundary.to_i64()))
    }

    /// Belongs to the group `name`, by which tools can total the sizes or times of sections.
    pub fn group(self, name: &'static str) -> Self {
        self.edit(|it| it.group = Some(name))
    }

    /// Lies within one 256-byte page.
    pub fn no_page_cross(self) -> Self {
        self.edit(|it| it.constraints.no_page_cross = true)
    }

    /// Lies within the same 256-byte page as `other`.
    pub fn same_page(self, other: impl Into<Expr>) -> Self {
        self.edit(|it| it.constraints.same_page = Some(other.into()))
    }

    /// Exists only in these phases, and may share its memory with sections of other phases.
    pub fn phase(self, phases: impl AsRef<[Phase]>) -> Self {
        self.edit(|it| it.constraints.phases.extend(phases.as_ref()))
    }

    /// Is loaded by the program from [`stored`](crate::stored), a copy in one of these banks.
    pub fn stored(self, banks: impl Into<Banks>) -> Self {
        let storage = Storage { banks: banks.into(), is_packed: false };
        self.edit(|it| it.constraints.storage = Some(storage))
    }

    /// As [`Self::stored`], but the copy is a [ZX0](crate::zx0) stream.
    pub fn packed(self, banks: impl Into<Banks>) -> Self {
        let storage = Storage { banks: banks.into(), is_packed: true };
        self.edit(|it| it.constraints.storage = Some(storage))
    }

    /// Follows `overlay` in memory, and shares its bank, phases and stored copy.
    pub fn part_of(self, overlay: impl Into<Expr>) -> Self {
        self.edit(|it| it.constraints.part_of = Some(overlay.into()))
    }

    /// Is one of several stored sections that run at the address of `buffer`, which the linker
    /// extends to hold the largest. Which of them is loaded is not checked.
    pub fn loaded_into(self, buffer: impl Into<Expr>) -> Self {
        self.edit(|it| it.constraints.loaded_into = Some(buffer.into()))
    }

    /// Is trusted to run only in `phase`, whatever the phase of its callers.
    pub fn assumes_phase(self, phase: Phase) -> Self {
        self.edit(|it| it.contract.assumed_phase = Some(phase))
    }

    /// Reads these registers as arguments.
    pub fn takes(self, registers: Regs) -> Self {
        self.edit(|it| it.contract.takes |= registers)
    }

    /// Leaves results in these registers.
    pub fn gives(self, registers: Regs) -> Self {
        self.edit(|it| it.contract.gives |= registers)
    }

    /// Returns a flag, and results in `registers` only if that flag satisfies `condition`.
    pub fn gives_if(self, condition: Cond, registers: Regs) -> Self {
        self.edit(|it| it.contract.gives_if = Some((condition, registers)))
    }

    /// May destroy these registers.
    pub fn clobbers(self, registers: Regs) -> Self {
        self.edit(|it| *it.contract.clobbers.get_or_insert_default() |= registers)
    }

    /// Keeps these, though they are flags or `clobbers` covers them.
    pub fn preserves(self, registers: Regs) -> Self {
        self.edit(|it| it.contract.preserves |= registers)
    }

    /// Takes at most this many T-states, without contention.
    pub fn max_t(self, t_states: impl Integer) -> Self {
        self.edit(|it| it.contract.max_t = Some(t_states.to_i64().max(0) as u64))
    }

    /// Runs the same instructions every time.
    pub fn branchless(self) -> Self {
        self.edit(|it| it.contract.branchless = true)
    }

    /// Temporarily points SP away from the stack.
    pub fn borrows_sp(self) -> Self {
        self.edit(|it| it.contract.borrows_sp = true)
    }

    /// Never returns, so it may clobber any register and set SP.
    pub fn never_returns(self) -> Self {
        self.edit(|it| it.contract.never_returns = true)
    }

    /// Handles an interrupt, so it must keep every register and flag.
    pub fn interrupt(self) -> Self {
        self.edit(|it| it.contract.interrupt = true)
    }

    /// Holds code that the program writes at run time. Its contract is trusted.
    pub fn generated(self) -> Self {
        self.edit(|it| it.role = Role::Generated)
    }

    /// Is not analysed by the checks. Its contract is trusted.
    pub fn trusted(self) -> Self {
        self.edit(|it| it.contract.trusted = true)
    }

    /// Returns past the data that follows each call of it.
    pub fn inline_data(self) -> Self {
        self.edit(|it| it.contract.inline_data = true)
    }

    /// Must be entered with one of these banks at 0xC000.
    pub fn needs(self, paging: impl Into<Paging>) -> Self {
        self.edit(|it| it.contract.needs = Some(paging.into()))
    }

    /// Returns with one of these banks at 0xC000.
    pub fn leaves_paged(self, paging: impl Into<Paging>) -> Self {
        self.edit(|it| it.contract.leaves_paged = Some(paging.into()))
    }

    /// Is generated or trusted code that ends by jumping to one of these.
    pub fn targets(self, targets: impl IntoIterator<Item: Into<Expr>>) -> Self {
        self.edit(|it| it.contract.targets.extend(targets.into_iter().map(Into::into)))
    }
}

impl Definition {
    /// Whether the section only reserves memory.
    pub fn is_variable(&self) -> bool {
        self.code.statements.iter().all(|statement| match &statement.kind {
            StatementKind::Space { fill, .. } => fill.constant() == Some(0),
            kind => matches!(
                kind,
                StatementKind::Label(..) | StatementKind::Align(_) | StatementKind::Assert(..)
            ),
        })
    }

    /// Whether the section only declares the contract of a routine in the ROM.
    pub fn is_in_rom(&self) -> bool {
        self.role == (Role::External { is_routine: true })
            && matches!(self.constraints.at, Some(0..0x4000))
    }

    /// Visits each expression in the section.
    pub fn for_each_expr<'a>(&'a self, mut visit: impl FnMut(&'a Expr)) {
        let Contract { needs, leaves_paged, targets, .. } = &self.contract;
        let paged = needs.iter().chain(leaves_paged).filter_map(Paging::section);
        let Constraints { same_page, part_of, loaded_into, .. } = &self.constraints;
        paged
            .chain(targets)
            .chain(same_page)
            .chain(part_of)
            .chain(loaded_into)
            .for_each(&mut visit);
        for statement in &self.code.statements {
            statement.kind.for_each_expr(&mut visit);
        }
    }
}

impl fmt::Debug for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Section({})", self.0.name)
    }
}
