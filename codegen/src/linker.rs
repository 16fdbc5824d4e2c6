//! From an entry routine to an [`Image`]: gather, place, encode, check.

use crate::check::check;
use crate::ir::section::Role;
use crate::link::{check_phases, encode, gather, place_with_overlays, resolve_overlays, rom};
use crate::program::{InitialState, Location, Program, Unit};
use crate::{Banks, Code, Errors, Expr, Image, Label, Phase, Section, SourceLocation};

/// Builds a program from the sections that its entry routine can reach.
#[derive(Clone)]
pub struct Linker {
    source: SourceLocation,
    entry: Expr,
    kept: Vec<Expr>,
    offered: Vec<Section>,
    definitions: Vec<(Label, Code)>,
    /// Each item whose banks are replaced, and whether it is mirrored in them.
    moved: Vec<(Label, Banks, bool)>,
    spill: Option<(u8, Banks)>,
    stack: Option<Expr>,
    paged: Option<u8>,
    phase: Phase,
    shuffle: Option<u64>,
    uses_rom: Option<bool>,
    checked: bool,
}

impl Linker {
    /// A program that starts at `entry`, with interrupts off.
    #[track_caller]
    pub fn new(entry: impl Into<Expr>) -> Self {
        Self {
            source: SourceLocation::caller(),
            entry: entry.into(),
            kept: Vec::new(),
            offered: Vec::new(),
            definitions: Vec::new(),
            moved: Vec::new(),
            spill: None,
            stack: None,
            paged: None,
            phase: Phase::START,
            shuffle: None,
            uses_rom: None,
            checked: true,
        }
    }

    /// Links a section though nothing refers to it.
    pub fn keep(&mut self, section: impl Into<Expr>) -> &mut Self {
        self.kept.push(section.into());
        self
    }

    /// Links a section if something refers to a `Label::new()` that is placed in it.
    pub fn offer(&mut self, section: Section) -> &mut Self {
        self.offered.push(section);
        self
    }

    /// Supplies the contents of an `extern` item.
    pub fn define(&mut self, external: Label, contents: Code) -> &mut Self {
        self.definitions.retain(|(known, _)| *known != external);
        self.definitions.push((external, contents));
        self
    }

    /// Gives `item` the attribute `#[mirrored(banks)]`, for banks that are known only at run time.
    pub fn mirror(&mut self, item: Label, banks: impl Into<Banks>) -> &mut Self {
        self.moved.push((item, banks.into(), true));
        self
    }

    /// Gives `item` the attribute `#[bank(banks)]` instead of its own.
    pub fn move_to(&mut self, item: Label, banks: impl Into<Banks>) -> &mut Self {
        self.moved.push((item, banks.into(), false));
        self
    }

    /// Lets data that is declared in `bank` alone, at no fixed address, go in `other_banks` too.
    pub fn spill_data(&mut self, bank: u8, other_banks: impl Into<Banks>) -> &mut Self {
        self.spill = Some((bank, other_banks.into()));
        self
    }

    fn replace_banks(&self, program: &mut Program) {
        for &(item, banks, is_mirrored) in &self.moved {
            if let Some(Location { unit, .. }) = program.locate(None, &item.into()) {
                let section = program.units[unit].section.clone();
                program.units[unit].section =
                    if is_mirrored { section.mirrored(banks) } else { section.bank(banks) };
            }
        }
        let Some((bank, other_banks)) = self.spill else { return };
        for unit in &mut program.units {
            let (role, constraints) = (unit.definition().role, &unit.definition().constraints);
            let is_floating = constraints.at.is_none() && constraints.part_of.is_none();
            if role == Role::Data && is_floating && constraints.banks == Some(bank.into()) {
                unit.section = unit.section.clone().bank(other_banks.or(bank));
            }
        }
    }

    /// Sets SP in the snapshots; otherwise the program must set it before it uses the stack.
    pub fn stack(&mut self, top: impl Into<Expr>) -> &mut Self {
        self.stack = Some(top.into());
        self
    }

    /// Sets the bank at 0xC000 in the snapshots; otherwise it is the entry's, or 0.
    pub fn paged(&mut self, bank: u8) -> &mut Self {
        self.paged = Some(bank);
        self
    }

    /// Sets the phase in which the program starts; otherwise it is [`Phase::START`].
    pub fn phase(&mut self, phase: Phase) -> &mut Self {
        self.phase = phase;
        self
    }

    /// Places sections at random within their constraints, to expose code that
    /// depends on a placement that it never declared.
    pub fn shuffle(&mut self, seed: u64) -> &mut Self {
        self.shuffle = Some(seed);
        self
    }

    /// Sets whether the program starts with the ROM's system variables and IY; otherwise it does
    /// if it calls the ROM or enables the ROM's interrupt handler.
    pub fn uses_rom(&mut self, uses_rom: bool) -> &mut Self {
        self.uses_rom = Some(uses_rom);
        self
    }

    /// Skips the checks of contracts, timing and banks.
    pub fn unchecked(&mut self) -> &mut Self {
        self.checked = false;
        self
    }

    pub fn link(&self) -> Result<Image, Errors> {
        let roots = [&self.entry].into_iter().chain(&self.stack).chain(&self.kept);
        let mut program = gather(roots, &self.offered, &self.definitions, self.source)?;
        self.replace_banks(&mut program);
        let uses_rom = self.uses_rom.unwrap_or_else(|| rom::uses_rom(&program));
        if uses_rom {
            rom::add_system_variables(&mut program)?;
        }
        resolve_overlays(&mut program, self.phase)?;
        place_with_overlays(&mut program, self.shuffle)?;
        encode(&mut program)?;
        let start = self.create_initial_state(&program, uses_rom)?;
        if self.checked {
            check_phases(&program, &self.entry)?;
            let times = check(&program, &self.entry, self.stack.as_ref(), start.paged)?;
            program.units.iter_mut().zip(times).for_each(|(unit, time)| unit.time = time);
        }
        Ok(Image::new(program, start))
    }

    fn create_initial_state(
        &self,
        program: &Program,
        uses_rom: bool,
    ) -> Result<InitialState, Errors> {
        let mut errors = Errors::default();
        let [pc, sp] = [&self.entry, self.stack.as_ref().unwrap_or(&Expr::ZERO)].map(|address| {
            let value = program.evaluate(None, address);
            value.map_err(|message| errors.add(self.source, message)).unwrap_or(0) as u16
        });
        let home = program.locate(None, &self.entry).map(|entry| &program.units[entry.unit]);
        let needed = home.filter(|unit| unit.is_paged()).map(|unit| unit.banks);
        let paged = self.paged.or(needed.and_then(|banks| banks.iter().next())).unwrap_or(0);
        if !needed.unwrap_or(Banks::ANY).contains(paged) {
            errors.add(self.source, format!("the program cannot start with bank {paged} paged in"));
        }
        if let Some(unit) = home.filter(|unit| !unit.is_preloaded) {
            let message = format!("the entry `{}` is not in memory at the start", unit.name());
            errors.add(unit.definition().source, message);
        }
        let (iy, i) = if uses_rom { (rom::ROM_IY, rom::ROM_I) } else { (0, 0) };
        errors.into_result(InitialState { pc, sp, paged, iy, i })
    }
}

impl Code {
    /// The bytes of code that refers to no section, as if it stood at address 0.
    #[track_caller]
    pub fn assemble(&self) -> Result<Vec<u8>, Errors> {
        self.assemble_at(0)
    }

    /// The bytes of code that refers to no section, as if it stood at `origin`.
    #[track_caller]
    pub fn assemble_at(&self, origin: u16) -> Result<Vec<u8>, Errors> {
        assemble_fragment(self, origin, SourceLocation::caller())
    }
}

fn assemble_fragment(code: &Code, origin: u16, source: SourceLocation) -> Result<Vec<u8>, Errors> {
    let mut errors = Errors::default();
    let section = Section::new("the fragment".into(), source, Role::Data, code.clone());
    let mut program = Program::default();
    program.add(section.key(), Unit::new(section, origin.into(), &mut errors));
    program.units[0].address = origin.into();
    errors.into_result(())?;
    encode(&mut program)?;
    Ok(program.units.remove(0).bytes)
}
