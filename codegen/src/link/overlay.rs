//! Sections that are stored at one address and used at another.
//!
//! An overlay is a section together with those that are `part_of` it. If it is `stored` or `packed`,
//! the program gets one more unit: the copy from which it is loaded.

use super::encode::encode_unit;
use super::place::place;
use crate::ir::code::StatementKind;
use crate::ir::section::{Role, Storage};
use crate::program::{Program, Unit};
use crate::{Code, Errors, Phase, Section, zx0};
use rustc_hash::FxHashMap;

/// Extra bytes reserved for a packed copy that has outgrown its reservation once.
const PACKED_SIZE_MARGIN: usize = 8;

/// Sets each unit's overlay and phases, and adds the stored copies, as yet empty.
pub(crate) fn resolve_overlays(program: &mut Program, initial_phase: Phase) -> Result<(), Errors> {
    let mut errors = Errors::default();
    program.phases = vec![initial_phase];
    for index in 0..program.units.len() {
        let section = program.units[index].section.clone();
        let head = find_head(program, index).unwrap_or_else(|message| {
            errors.add(section.0.source, format!("`{}` {message}", section.0.name));
            index
        });
        let head_section = program.units[head].section.clone();
        let constraints = &head_section.0.constraints;
        let mut switched_to = section.0.contract.assumed_phase.into_iter().collect::<Vec<_>>();
        switched_to.extend(section.0.code.statements.iter().filter_map(|it| it.entered_phase()));
        for &phase in constraints.phases.iter().chain(&switched_to) {
            if !program.phases.contains(&phase) {
                program.phases.push(phase);
            }
        }
        let unit = &mut program.units[index];
        (unit.head, unit.phases) = (head, constraints.phases.clone());
        let is_in_initial_phase = unit.exists_in(initial_phase);
        unit.is_preloaded = is_in_initial_phase && constraints.storage.is_none();
        if !is_in_initial_phase && constraints.storage.is_none() && !section.0.is_variable() {
            let message = format!(
                "`{}` has contents but does not exist in the initial phase `{}`; \
                 add `#[stored(bank)]` or `#[packed(bank)]`, and load it from `stored({0})`",
                section.0.name,
                initial_phase.name()
            );
            errors.add(section.0.source, message);
        }
    }
    for index in 0..program.units.len() {
        if program.units[index].definition().constraints.storage.is_some() {
            program.units[index].stored_copy = Some(program.units.len());
            let copy = create_copy(program, index, program.units.len(), &[]);
            program.units.push(copy);
        }
    }
    errors.into_result(())
}

/// The index of the unit that unit `index` is `part_of`, or else `index`.
fn find_head(program: &Program, index: usize) -> Result<usize, String> {
    let constraints = &program.units[index].definition().constraints;
    let Some(head) = &constraints.part_of else { return Ok(index) };
    let head = program.resolve(Some(index), head.base().unwrap_or(head))?.unit;
    if program.units[head].definition().constraints.part_of.is_some() {
        let name = program.units[head].name();
        return Err(format!("cannot be part of `{name}`, which is itself part of an overlay"));
    }
    if constraints.at.is_some() || constraints.storage.is_some() || !constraints.phases.is_empty() {
        return Err("is part of an overlay, which sets its address, phases and storage".into());
    }
    Ok(head)
}

/// The unit at `copy_index`, which holds `bytes` as the stored copy of overlay `head`.
fn create_copy(program: &Program, head: usize, copy_index: usize, bytes: &[u8]) -> Unit {
    let definition = program.units[head].definition();
    let name = format!("stored({})", definition.name);
    let mut code = Code::default();
    code.push(definition.source, StatementKind::Bytes(bytes.to_vec()));
    let mut section = Section::new(name, definition.source, Role::Data, code);
    if let Some(Storage { banks, .. }) = definition.constraints.storage {
        section = section.bank(banks);
    }
    let mut unit = Unit::new(section, 0, &mut Errors::default());
    (unit.head, unit.is_stored_copy) = (copy_index, true);
    unit
}

/// Places every unit, and fills in the stored copies.
///
/// The size of a packed copy depends on addresses, and addresses depend on sizes. So this repeats
/// with more bytes reserved for the copies until each fits, which usually takes two passes.
pub(crate) fn place_with_overlays(program: &mut Program, seed: Option<u64>) -> Result<(), Errors> {
    let heads = program.units.iter().enumerate();
    let overlays: Vec<(usize, usize)> =
        heads.filter_map(|(head, unit)| Some((head, unit.stored_copy?))).collect();
    let mut streams: FxHashMap<Vec<u8>, Vec<u8>> = FxHashMap::default();
    loop {
        place(program, seed)?;
        let contents: Vec<Vec<u8>> =
            overlays.iter().map(|it| encode_overlay(program, it.0)).collect();
        // A stream cannot be empty.
        let is_packed = |head: usize, bytes: &[u8]| {
            let storage = program.units[head].definition().constraints.storage;
            storage.is_some_and(|it| it.is_packed) && !bytes.is_empty()
        };
        let packed = overlays.iter().zip(&contents).filter(|(it, bytes)| is_packed(it.0, bytes));
        compress_in_parallel(packed.map(|(_, bytes)| bytes), &mut streams);
        let mut copies = Vec::new();
        for (&(head, copy), mut bytes) in overlays.iter().zip(contents) {
            if is_packed(head, &bytes) {
                bytes = streams[&bytes].clone();
            }
            // A copy never shrinks, since `size(stored(X))` may be among the bytes of an overlay.
            let Unit { banks, address, .. } = program.units[copy];
            let size = match program.units[copy].size() {
                0 => bytes.len(),
                reserved if reserved < bytes.len() => bytes.len() + PACKED_SIZE_MARGIN,
                reserved => reserved,
            };
            bytes.resize(size, 0);
            copies
                .push((copy, Unit { banks, address, ..create_copy(program, head, copy, &bytes) }));
        }
        let is_stable = copies.iter().all(|(index, it)| it.size() == program.units[*index].size());
        copies.into_iter().for_each(|(index, copy)| program.units[index] = copy);
        if is_stable {
            return Ok(());
        }
    }
}

/// Adds to `streams` the ZX0 stream of each of `contents` that it lacks.
fn compress_in_parallel<'a>(
    contents: impl Iterator<Item = &'a Vec<u8>>,
    streams: &mut FxHashMap<Vec<u8>, Vec<u8>>,
) {
    std::thread::scope(|scope| {
        let missing = contents.filter(|bytes| !streams.contains_key(*bytes));
        let threads: Vec<_> =
            missing.map(|bytes| (bytes, scope.spawn(|| zx0::compress(bytes)))).collect();
        for (bytes, thread) in threads {
            streams.insert(bytes.clone(), thread.join().expect("`bytes` is not empty"));
        }
    });
}

/// The bytes of overlay `head` where it runs. Errors in them are left for `encode` to report.
fn encode_overlay(program: &Program, head: usize) -> Vec<u8> {
    let origin = program.units[head].address;
    let mut bytes = Vec::new();
    for (index, unit) in program.units.iter().enumerate().filter(|(_, unit)| unit.head == head) {
        let start = unit.address - origin;
        bytes.resize(bytes.len().max(start + unit.size()), 0);
        let encoded = encode_unit(program, index, &mut Errors::default());
        for span in unit.spans() {
            bytes[start..][span.clone()].copy_from_slice(&encoded[span]);
        }
    }
    bytes
}
