//! Names for addresses: the `.sym` file, and the `.sld` file that debuggers read.

use crate::ir::code::StatementKind;
use crate::ir::label::RecordField;
use crate::program::Unit;
use crate::{Image, SourceLocation};
use rustc_hash::FxHashMap;
use std::fmt::Write;

pub(super) struct Symbol<'a> {
    pub unit: &'a Unit,
    /// `section`, `section.label` or `section.field`, and unique.
    pub name: String,
    pub address: usize,
    source: SourceLocation,
    call_site: Option<SourceLocation>,
}

impl Image {
    /// Returns the start of each section, each named label, and each field of a record.
    pub(super) fn collect_symbols(&self) -> Vec<Symbol<'_>> {
        let mut use_counts = FxHashMap::<String, usize>::default();
        // A label in a loop or in a spliced fragment has the same name in each copy.
        let mut make_unique = |name: String| {
            let count = use_counts.entry(name.clone()).or_default();
            *count += 1;
            if *count == 1 { name } else { format!("{name}__{count}") }
        };
        let mut symbols = Vec::new();
        for unit in &self.program.units {
            let definition = unit.definition();
            let section =
                make_unique(unit.name().replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
            let stride = definition.constraints.columns.map_or(1, |columns| columns.stride);
            symbols.extend(flatten_fields(section.clone(), 0, definition.fields).map(
                |(name, offset)| {
                    let address = unit.address + offset * stride;
                    Symbol { unit, name, address, source: definition.source, call_site: None }
                },
            ));
            for (index, statement) in unit.statements().iter().enumerate() {
                let Some((_, label)) = statement.kind.label().filter(|(_, name)| !name.is_empty())
                else {
                    continue;
                };
                symbols.push(Symbol {
                    unit,
                    name: make_unique(format!("{section}.{label}")),
                    address: unit.address + unit.label_offset(index),
                    source: statement.source,
                    call_site: statement.call_site,
                });
            }
        }
        symbols
    }

    /// A `.sym` file of `name: EQU 0x8000` lines, by address.
    pub fn sym(&self) -> String {
        let mut symbols = self.collect_symbols();
        symbols.sort_by_key(|symbol| symbol.address);
        let mut text = String::new();
        for Symbol { name, address, .. } in symbols {
            let _ = writeln!(text, "{name}: EQU 0x{:04X}", address as u16);
        }
        text
    }

    /// A `.sld` file, with which DeZog steps through the Rust source.
    pub fn sld(&self) -> String {
        const MEMORY_MODEL: &str =
            "pages.size:16384,pages.count:8,slots.count:4,slots.adr:0,16384,32768,49152";
        // DeZog warns unless the keywords are declared.
        let mut text = String::from("|SLD.data.version|1\n||K|KEYWORDS|WPMEM,LOGPOINT,ASSERTION\n");
        if let Some(entry) = self.program.units.first() {
            let origin = format_origin(entry.definition().source, None);
            let _ = writeln!(text, "{origin}|-1|-1|Z|{MEMORY_MODEL}");
        }
        for Symbol { unit, name, address, source, call_site } in self.collect_symbols() {
            let Some(bank) = unit.banks.iter().next() else { continue };
            let (section, label) = name.split_once('.').unwrap_or((&name, ""));
            let origin = format_origin(source, call_site);
            let _ = writeln!(text, "{origin}|{bank}|{}|L|,{section},{label}", address as u16);
        }
        for unit in &self.program.units {
            for bank in unit.banks.iter() {
                for (statement, offset) in unit.statements().iter().zip(&unit.offsets) {
                    if let StatementKind::Instruction(_) = statement.kind {
                        let origin = format_origin(statement.source, statement.call_site);
                        let _ = writeln!(text, "{origin}|{bank}|{}|T|", unit.address + offset);
                    }
                }
            }
        }
        text
    }
}

/// Returns `name` and `offset`, then the dotted name and the offset of each of `fields`.
fn flatten_fields(
    name: String,
    offset: usize,
    fields: &[RecordField],
) -> impl Iterator<Item = (String, usize)> + use<> {
    let mut symbols = vec![(name.clone(), offset)];
    for field in fields {
        symbols.extend(flatten_fields(
            format!("{name}.{}", field.name),
            offset + field.offset,
            field.fields,
        ));
    }
    symbols.into_iter()
}

/// The first four fields of a `.sld` record. As sjasmplus does for a macro, it puts the call site
/// of a spliced statement first, and its definition second.
fn format_origin(source: SourceLocation, call_site: Option<SourceLocation>) -> String {
    match call_site {
        Some(SourceLocation { file, line }) => {
            format!("{file}|{line}|{}|{}", source.file, source.line)
        }
        None => format!("{}|{}||0", source.file, source.line),
    }
}
