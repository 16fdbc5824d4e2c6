//! The transfer functions of instructions that use or set SP.

use super::context::FactKind;
use super::environment::StackLocation;
use super::interpreter::Interpreter;
use super::registers::{A, CARRY, OTHER_FLAGS, ZERO, iterate_parts};
use super::semantics::Semantics;
use super::stack::{Slot, Stack};
use super::summary::Mode;
use super::value::{Part, Value, Word};
use crate::error::format_count;

impl Interpreter<'_, '_> {
    /// Records that the current instruction reads or writes memory through SP.
    pub fn record_stack_use(&mut self) {
        if !self.state.stack.is_borrowed {
            self.state.environment.bind_stack();
            self.record_fact(FactKind::StackUse);
        }
    }

    /// The number of bytes in the stack at entry.
    pub fn get_entry_depth(&self) -> u32 {
        if self.has_return_address() { 2 } else { 0 }
    }

    pub fn execute_push(&mut self, high: Part) {
        self.record_stack_use();
        let get_value = |part| self.state.registers[part].without_guard();
        let low = match high {
            A => Slot::Flags([CARRY, ZERO, OTHER_FLAGS].map(get_value)),
            _ => Slot::Byte(get_value(high + 1)),
        };
        for slot in [Slot::Byte(get_value(high)), low] {
            self.state.stack.push(&mut self.arena, slot);
        }
    }

    pub fn execute_pop(&mut self, high: Part) {
        self.record_stack_use();
        let slots = self.pop_slots();
        self.write_popped(high, slots);
    }

    pub fn exchange_with_stack(&mut self, high: Part) {
        let slots = self.pop_slots();
        self.execute_push(high);
        self.write_popped(high, slots);
    }

    fn write_popped(&mut self, high: Part, [low_slot, high_slot]: [Slot; 2]) {
        let id = self.id;
        let registers = &mut self.state.registers;
        registers[high] = high_slot.to_byte().or_written_by(id);
        match high {
            A => (CARRY..)
                .zip(low_slot.to_flags())
                .for_each(|(part, it)| registers[part] = it.or_written_by(id)),
            _ => registers[high + 1] = low_slot.to_byte().or_written_by(id),
        }
    }

    /// Pops `N` bytes, lowest first, and reports it if they are not the routine's own.
    fn pop_slots<const N: usize>(&mut self) -> [Slot; N] {
        let slots = [(); N].map(|()| self.state.stack.pop(&self.arena));
        if slots[N - 1].is_none() && !self.contract.never_returns {
            self.report("the stack is unbalanced: this pops more than the routine has pushed");
        }
        slots.map(|slot| slot.unwrap_or(Slot::Byte(Value::UNKNOWN)))
    }

    /// Pops the address that a return goes to. Returns `None` if the stack is empty.
    pub fn pop_address(&mut self) -> Option<Word> {
        self.record_stack_use();
        let low = self.state.stack.pop(&self.arena)?.to_byte();
        let high = self.state.stack.pop(&self.arena).map_or(Value::UNKNOWN, Slot::to_byte);
        Some(Word { high, low })
    }

    pub fn increment_sp(&mut self, delta: i8) {
        let stack = &self.state.stack;
        if self.get_node().get_annotations().restores_sp && stack.is_borrowed {
            self.set_sp_borrowed(false);
        } else if delta < 0 {
            self.state.stack.push(&mut self.arena, Slot::Byte(Value::UNKNOWN));
        } else if self.state.stack.is_exact()
            && self.state.stack.get_depth() <= 2
            && self.may_borrow_sp()
        {
            self.set_sp_borrowed(true);
        } else {
            self.pop_slots::<1>();
        }
    }

    pub fn load_sp(&mut self, semantics: &Semantics) {
        let (node, form) = (self.get_node(), semantics.form);
        self.read(form.reads);
        let source_address = match form.fields[1] {
            Some(_) if form.operands[1].indirect => Some(node.number),
            Some((_, offset)) => Some(self.graph.get_address(self.id).wrapping_add(offset as u16)),
            None => None,
        };
        let saved_depth = source_address.and_then(|it| self.state.stack.get_saved_depth(it));
        if self.key.mode == Mode::Fragment {
            self.set_sp_borrowed(true);
        } else if node.get_annotations().restores_sp {
            if !self.state.stack.is_borrowed {
                self.state.environment.stack = StackLocation::UNPAGED;
            }
            self.set_sp_borrowed(false);
        } else if let Some(depth) = saved_depth {
            self.set_sp_borrowed(false);
            self.state.stack.set_depth(&mut self.arena, depth);
        } else if self.may_borrow_sp() {
            self.set_sp_borrowed(true);
        } else if self.contract.never_returns {
            self.state.stack = Stack::EMPTY;
            self.state.environment.stack = self.locate_new_stack(semantics);
        } else {
            self.report(
                "this changes SP, so the routine must be `#[borrows_sp]` or `#[never_returns]`",
            );
            self.set_sp_borrowed(true);
        }
        self.record_fact(FactKind::StateChange);
    }

    fn locate_new_stack(&self, semantics: &Semantics) -> StackLocation {
        let node = self.get_node();
        let (sp, location) = match iterate_parts(semantics.form.reads).next() {
            Some(high) => {
                let word = self.state.registers.get_pair(high);
                (
                    word.get_constant(),
                    word.get_address_load().and_then(|it| self.graph[it].location),
                )
            }
            None if node.is_self_modified || semantics.form.operands[1].indirect => (None, None),
            None => (Some(node.number), node.location),
        };
        StackLocation::new(sp, location.map(|it| self.graph.get_mapping_banks(it.unit)))
    }

    fn may_borrow_sp(&self) -> bool {
        self.contract.borrows_sp || self.graph.get_contract(self.get_node().unit).borrows_sp
    }

    /// What was pushed through a borrowed SP and never popped is a write to memory, so it is used.
    fn set_sp_borrowed(&mut self, is_borrowed: bool) {
        let left_in_memory = self.state.stack.set_borrowed(&self.arena, is_borrowed);
        self.use_value(left_in_memory, "a value that was pushed through the borrowed SP");
    }

    /// Applies `#[stack_depth]`.
    pub fn declare_stack_depth(&mut self, word_count: u16) {
        let depth = self.get_entry_depth() + 2 * u32::from(word_count);
        let stack = &self.state.stack;
        if stack.is_exact() && stack.get_depth() != depth {
            let actual = self.format_pushed_size(stack.get_depth());
            self.report(format!(
                "`#[stack_depth({word_count})]` is false: the routine has {actual} pushed here"
            ));
        }
        if self.key.mode != Mode::Fragment {
            self.state.stack.set_depth(&mut self.arena, depth);
        }
    }

    /// What a stack of `depth` bytes holds beyond its contents at entry.
    pub fn format_pushed_size(&self, depth: u32) -> String {
        format_size(i64::from(depth) - i64::from(self.get_entry_depth()))
    }
}

/// A size in words or, if it is odd, in bytes.
pub(super) fn format_size(byte_count: i64) -> String {
    match byte_count % 2 {
        0 => format_count(byte_count / 2, "word"),
        _ => format_count(byte_count, "byte"),
    }
}
