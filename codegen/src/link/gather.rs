//! Builds the sections that the roots can reach, and no others.

use crate::ir::expr::Node;
use crate::ir::section::Role;
use crate::program::{Program, Unit};
use crate::{Code, Errors, Expr, Label, Section, SourceLocation};

pub(crate) fn gather<'a>(
    roots: impl Iterator<Item = &'a Expr>,
    offered: &[Section],
    definitions: &[(Label, Code)],
    source: SourceLocation,
) -> Result<Program, Errors> {
    let mut gatherer =
        Gatherer { offered, definitions, program: Program::default(), errors: Errors::default() };
    for root in roots {
        root.for_each_address(&mut |address| gatherer.visit_address(None, address));
    }
    let mut next = 0;
    while let Some(unit) = gatherer.program.units.get(next) {
        let section = unit.section.clone();
        section.0.for_each_expr(|expr| {
            expr.for_each_address(&mut |address| gatherer.visit_address(Some(next), address))
        });
        next += 1;
    }
    let Gatherer { program, mut errors, .. } = gatherer;
    for (label, _) in definitions {
        let role = label.item.map(|item| (item.build)().0.role);
        if label.id != 0 || !matches!(role, Some(Role::External { .. })) {
            errors.add(source, "only an `extern` item can be defined");
        }
    }
    errors.into_result(program)
}

struct Gatherer<'a> {
    offered: &'a [Section],
    definitions: &'a [(Label, Code)],
    program: Program,
    errors: Errors,
}

impl Gatherer<'_> {
    fn visit_address(&mut self, from: Option<usize>, address: &Expr) {
        match &address.0 {
            Node::Section(section) => self.add(section.key(), |_| section.clone()),
            Node::Label(label) => match label.item {
                Some(item) => {
                    self.add(item.key(), |this| this.apply_definition(item.key(), (item.build)()))
                }
                None if self.offered.is_empty() || self.program.resolve(from, address).is_ok() => {}
                None => {
                    let places_it = |section: &&Section| section.0.code.places(*label);
                    if let Some(section) = self.offered.iter().find(places_it) {
                        self.add(section.key(), |_| section.clone());
                    }
                }
            },
            _ => {}
        }
    }

    fn add(&mut self, key: usize, build: impl FnOnce(&mut Self) -> Section) {
        if !self.program.has(key) {
            let section = build(self);
            let origin = section.0.constraints.at.map_or(0, |address| address as u16);
            let unit = Unit::new(section, origin.into(), &mut self.errors);
            self.program.add(key, unit);
        }
    }

    /// Fills in an `extern` item.
    fn apply_definition(&mut self, key: usize, section: Section) -> Section {
        if section.0.is_in_rom() {
            return section;
        }
        let Role::External { is_routine } = section.0.role else { return section };
        let Some((_, code)) = self.definitions.iter().find(|(label, _)| label.key() == (key, 0))
        else {
            let name = &section.0.name;
            self.errors.add(
                section.0.source,
                format!("`{name}` has no contents; give them with `linker.define({name}, code)`"),
            );
            return section;
        };
        let role = if is_routine { Role::Routine } else { Role::Data };
        section.edit(|it| (it.code, it.role) = (code.clone(), role))
    }
}
