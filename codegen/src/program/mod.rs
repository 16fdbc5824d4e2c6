//! The gathered sections, and the value of expressions among them.

mod t_states;
mod unit;

pub use t_states::TStates;
pub(crate) use unit::Unit;

use crate::ir::expr::Node;
use crate::ir::label::LabelKey;
use crate::{Expr, Phase};
use rustc_hash::FxHashMap;
use xeo3_codegen_isa::UnaryOp;

#[derive(Default)]
pub(crate) struct Program {
    /// In the order in which they were found, which is the same on every run.
    pub units: Vec<Unit>,
    /// The initial phase, and then each other that a unit names.
    pub phases: Vec<Phase>,
    /// The unit of each item or run-time section, by its key.
    by_key: FxHashMap<usize, usize>,
    /// The unit that places each label; `None` if several do.
    owners: FxHashMap<LabelKey, Option<usize>>,
}

/// The state in which a snapshot begins.
#[derive(Clone, Copy)]
pub(crate) struct InitialState {
    pub pc: u16,
    pub sp: u16,
    pub paged: u8,
    pub iy: u16,
    pub i: u8,
}

/// An offset in a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Location {
    pub unit: usize,
    pub offset: i64,
}

impl Program {
    pub fn add(&mut self, key: usize, unit: Unit) {
        let index = self.units.len();
        self.by_key.insert(key, index);
        for &label in unit.labels.keys() {
            self.owners.entry(label).and_modify(|owner| *owner = None).or_insert(Some(index));
        }
        self.units.push(unit);
    }

    pub fn has(&self, key: usize) -> bool {
        self.by_key.contains_key(&key)
    }

    /// Finds a label or section, as seen from the unit `from`.
    pub fn resolve(&self, from: Option<usize>, address: &Expr) -> Result<Location, String> {
        let start = |key: usize, name: &str, offset: i32| match self.by_key.get(&key) {
            Some(&unit) => Ok(Location { unit, offset: offset.into() }),
            None => Err(format!("`{name}` is not linked")),
        };
        let label = match &address.0 {
            Node::Section(section) => return start(section.key(), &section.0.name, 0),
            Node::Label(label) => label,
            Node::Stored(inner) => return self.find_stored_copy(from, inner),
            _ => return Err("expected a routine, a static or a label".into()),
        };
        if let Some(item) = label.item.filter(|item| label.id == 0 || !self.has(item.key())) {
            return start(item.key(), item.name, label.offset);
        }
        let within = |unit: usize| {
            let &statement = self.units[unit].labels.get(&label.key())?;
            Some(Location {
                unit,
                offset: self.units[unit].label_offset(statement) as i64 + i64::from(label.offset),
            })
        };
        let location = from.and_then(within).or_else(|| within((*self.owners.get(&label.key())?)?));
        location.ok_or_else(|| match self.owners.contains_key(&label.key()) {
            true => "this label is placed in several other sections".into(),
            false => "this label is never placed in a section that is linked".into(),
        })
    }

    fn find_stored_copy(&self, from: Option<usize>, address: &Expr) -> Result<Location, String> {
        let location = self.resolve(from, address)?;
        let unit = &self.units[location.unit];
        match unit.stored_copy.filter(|_| location.offset == 0) {
            Some(unit) => Ok(Location { unit, offset: 0 }),
            None => Err(format!(
                "`stored` needs a section with `#[stored]` or `#[packed]`, found an address in `{}`",
                unit.name()
            )),
        }
    }

    /// Where an address such as `TABLE + 3` lies, if it is based on a label.
    pub fn locate(&self, from: Option<usize>, address: &Expr) -> Option<Location> {
        let base = self.resolve(from, address.base()?).ok()?;
        if matches!(address.0, Node::Label(_) | Node::Section(_)) {
            return Some(base);
        }
        let offset =
            self.evaluate(from, address).ok()?.checked_sub(self.units[base.unit].address as i64)?;
        Some(Location { offset, ..base })
    }

    pub fn evaluate(&self, from: Option<usize>, expr: &Expr) -> Result<i64, String> {
        let value = match &expr.0 {
            Node::Number(value) => Some(*value),
            Node::NonAscii(character) => {
                return Err(format!(
                    "the character '{character}' is not ASCII; write its code as a number"
                ));
            }
            Node::Label(_) | Node::Section(_) | Node::Stored(_) => {
                let Location { unit, offset } = self.resolve(from, expr)?;
                Some(self.units[unit].address as i64 + offset)
            }
            Node::Unary(function @ (UnaryOp::Bank | UnaryOp::Size), address) => {
                let base = address
                    .base()
                    .ok_or_else(|| format!("`{function}` needs a routine, a static or a label"))?;
                let unit = &self.units[self.resolve(from, base)?.unit];
                Some(match function {
                    UnaryOp::Size => unit.size() as i64,
                    _ => unit.banks.iter().next().ok_or("a fragment is in no bank")?.into(),
                })
            }
            Node::Unary(operator, inner) => operator.apply(self.evaluate(from, inner)?),
            Node::Binary(operator, sides) => {
                operator.apply(self.evaluate(from, &sides[0])?, self.evaluate(from, &sides[1])?)
            }
        };
        value.ok_or_else(|| "this arithmetic overflows or divides by zero".into())
    }

    /// The units of a bank, by address.
    pub fn list_units_in(&self, bank: u8) -> Vec<&Unit> {
        let mut units: Vec<&Unit> =
            self.units.iter().filter(|unit| unit.banks.contains(bank)).collect();
        units.sort_by_key(|unit| unit.address % crate::BANK_SIZE);
        units
    }
}
