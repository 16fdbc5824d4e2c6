//! The transfer functions of jumps and returns.

use super::context::FactKind;
use super::counter::Test;
use super::execute_stack::format_size;
use super::graph::NodeId;
use super::interpreter::{Direction, Interpreter, Target};
use super::registers::{B, decode_condition, iterate_parts};
use super::semantics::{Control, Semantics};
use super::summary::{Key, Mode, Summary};
use super::targets::{Destination, Targets};
use super::time::Time;
use super::value::{RETURN_ADDRESS, Word};
use xeo3_codegen_isa::{Cond, Mnemonic, Regs};

impl Interpreter<'_, '_> {
    /// Executes a jump, call or return, and returns whether the block continues.
    pub fn execute_transfer(&mut self, semantics: &Semantics) -> bool {
        let node = self.get_node();
        if !semantics.is_conditional() {
            return match self.take_transfer(semantics) {
                true => self.fall_through(self.get_return_point(), None),
                false => false,
            };
        }
        self.record_branch();
        let (test, is_taken) = self.evaluate_condition(semantics);
        let is_backward = matches!(node.destination, Destination::Direct(target)
            if semantics.control == Control::Jump && self.get_direction(target) > Direction::Indirect);
        let is_taken = is_taken.filter(|_| self.unrolls_loops && is_backward);

        let (untaken, time) = (self.state, self.time);
        let mut returns_here = false;
        if is_taken != Some(false) {
            semantics.condition.into_iter().for_each(|it| self.state.registers.assume(it));
            returns_here = self.take_transfer(semantics);
            for (transition, _) in &mut self.successors {
                (transition.test, transition.is_certain) = (test, is_taken.is_some());
            }
        }
        if is_taken == Some(true) {
            return false;
        }
        let after_call = returns_here.then_some((self.state, self.time));
        (self.state, self.time) = (untaken, time + Time::exactly(semantics.form.t_states));
        match semantics.condition {
            Some(condition) => self.state.registers.assume(!condition),
            None => self.state.registers[B] = self.state.registers[B].with_constant(Some(0)),
        }
        if let Some((state, time)) = after_call {
            self.state.merge(&state, &mut self.arena, false);
            self.time = self.time.join(time);
        }
        self.fall_through(node.next, test.filter(|_| !returns_here).map(Test::negate))
    }

    /// Reads the condition. Returns it as a symbolic test and as a constant, where it is one.
    fn evaluate_condition(&mut self, semantics: &Semantics) -> (Option<Test>, Option<bool>) {
        if let Some(condition) = semantics.condition {
            let (part, bit, _) = decode_condition(condition);
            self.read_bits(part, bit);
            let registers = &self.state.registers;
            return (
                Test::new(registers[part].get_origin(), condition),
                registers.evaluate(condition),
            );
        }
        debug_assert!(semantics.form.mnemonic == Mnemonic::Djnz);
        self.read(Regs::B);
        let counter = self.state.registers[B].into_defined().add(u8::MAX, self.id);
        self.state.registers[B] = counter;
        (
            Test::new(counter.compare_with(Some(0)), Cond::NZ),
            counter.get_constant().map(|it| it != 0),
        )
    }

    /// Takes a jump, call or return, and returns whether control comes back from it.
    fn take_transfer(&mut self, semantics: &Semantics) -> bool {
        self.time = self.time + Time::exactly(semantics.form.t_states_taken);
        if semantics.control == Control::Call {
            return self.execute_call();
        }
        if self.get_node().get_annotations().pages.is_some() {
            self.finish_instruction(self.state.environment);
        }
        let is_return = semantics.control == Control::Return;
        let address = match iterate_parts(semantics.pointers).next() {
            _ if is_return => self.pop_address(),
            Some(high) => {
                self.read(semantics.pointers);
                Some(self.state.registers.get_pair(high))
            }
            None => None,
        };
        match &self.get_node().destination {
            Destination::Listed(targets) if address.and_then(get_return_offset) != Some(0) => {
                for byte in address.iter().filter(|_| is_return).flat_map(|it| [it.high, it.low]) {
                    self.use_value(byte, "the address on the stack");
                }
                self.jump_to_listed(targets, address.and_then(|it| self.get_code_at(it)));
            }
            &Destination::Direct(target) => self.jump(target, self.get_direction(target)),
            Destination::External => {
                self.require_bank_of_bare_address();
                self.jump_to_external_code();
            }
            _ => self.jump_to_address(address, is_return),
        }
        false
    }

    /// Applies the contract of a trusted section, which then returns or jumps to its targets.
    pub fn execute_trusted_section(&mut self) {
        let summary = self.checker.summarize_trusted_section(self.id);
        if !self.apply_summary(&summary) {
            return;
        }
        self.normalize_bank();
        self.record_fact(FactKind::StateChange);
        let node = self.get_node();
        if let Destination::Listed(targets) = &node.destination {
            return self.jump_to_listed(targets, None);
        }
        if self.graph.get_contract(node.unit).inline_data && !self.may_return_past_data() {
            self.report(self.format_inline_data_error());
        }
        self.return_from_unanalysed_code();
    }

    fn jump_to_external_code(&mut self) {
        self.apply_summary(&Summary::from_external_code(self.id));
        let mut stack = self.state.stack;
        let top = [(); 2].map(|()| stack.pop(&self.arena).map(|slot| slot.to_byte()));
        let has_pushed_code = matches!(top, [Some(low), Some(high)] if self.get_code_at(Word { high, low }).is_some());
        if self.has_return_address() || has_pushed_code {
            self.return_from_unanalysed_code();
        }
    }

    fn return_from_unanalysed_code(&mut self) {
        let first = self.successors.len();
        let address = self.pop_address();
        self.jump_to_address(address, true);
        if self.may_return_past_data() {
            self.successors[first..].iter_mut().for_each(|(_, state)| state.return_offset = None);
        }
    }

    /// The code that `address` is known to point at.
    pub fn get_code_at(&self, address: Word) -> Option<NodeId> {
        self.graph.get_loaded_code(&self.graph[address.get_address_load()?])
    }

    fn get_direction(&self, target: NodeId) -> Direction {
        match self.id.checked_sub(target) {
            _ if self.graph[target].unit != self.get_node().unit => Direction::OtherRoutine,
            Some(distance) => Direction::Backward(distance),
            None => Direction::Forward,
        }
    }

    fn jump(&mut self, target: NodeId, direction: Direction) {
        let unit = self.graph[target].unit;
        if unit != self.get_node().unit {
            self.require_bank(unit, self.graph.get_entry_banks(unit));
            if self.graph.get_contract(unit).never_returns
                && unit != self.graph[self.key.entry].unit
            {
                let (key, environment) = (Key::from_routine(target), self.state.environment);
                self.state.environment.bind_stack();
                self.record_fact(FactKind::Call(key));
                let summary = self.checker.get_summary(key);
                self.apply_arguments(&summary);
                self.state.environment = environment;
                return;
            }
        }
        let paged = self.state.environment.bank.banks;
        if self.graph.get_mapping_banks(unit).contains(paged) {
            self.add_successor(Target::Code(target), direction);
        } else if unit == self.get_node().unit {
            self.require_bank(unit, self.graph.get_mapping_banks(unit));
        }
    }

    /// Follows each of `targets`, and `known_target` if constants show that the jump goes there.
    fn jump_to_listed(&mut self, targets: &Targets, known_target: Option<NodeId>) {
        let (graph, is_fragment) = (self.graph, self.key.mode == Mode::Fragment);
        let unit = self.get_node().unit;
        let is_followed = |target: &&NodeId| !is_fragment || graph[**target].unit == unit;
        let followed_count = targets.nodes.iter().filter(is_followed).count();
        if followed_count < targets.nodes.len() {
            self.add_successor(Target::Return(self.id), Direction::Forward);
        }
        if followed_count + usize::from(targets.has_external) > 1 {
            self.record_branch();
        }
        let unlisted = known_target.filter(|target| !targets.nodes.contains(target));
        for &target in
            targets.nodes.iter().chain(&targets.interior_nodes).chain(&unlisted).filter(is_followed)
        {
            self.jump(target, Direction::Indirect);
        }
        for &end in targets.unrolled_ends.iter().filter(is_followed) {
            self.add_successor(Target::Code(end), Direction::Indirect).is_shortcut = true;
        }
        if targets.has_external {
            self.jump_to_external_code();
        }
    }

    fn may_return_past_data(&self) -> bool {
        match self.key.mode {
            Mode::Subroutine { has_inline_data, .. } => has_inline_data,
            _ => self.contract.inline_data,
        }
    }

    fn format_inline_data_error(&self) -> String {
        let name = self.graph.format_name(self.key.entry);
        format!(
            "this returns past the call of `{name}`; if it skips data, mark it `#[inline_data]`"
        )
    }

    /// Jumps to an `address` from a register or the stack, which is `None` if that was empty.
    pub fn jump_to_address(&mut self, address: Option<Word>, is_return: bool) {
        if let Some(target) = address.and_then(|address| self.get_code_at(address)) {
            return self.jump(target, Direction::Indirect);
        }
        let (stack, offset) = (self.state.stack, address.and_then(get_return_offset));
        let is_empty = stack.is_exact() && stack.get_depth() == 0;
        let unwinds = self.get_node().get_annotations().unwinds;
        let error = match (address, offset) {
            _ if self.key.mode == Mode::Fragment => None,
            (None, _) if !self.has_return_address() => None,
            (None, _) if unwinds => {
                self.add_successor(Target::Unwind(self.id), Direction::Forward);
                return;
            }
            (Some(_), _) if is_empty && self.may_return_past_data() => None,
            (_, Some(0)) if is_empty => None,
            (_, Some(1..)) => Some(self.format_inline_data_error()),
            (_, None) if !is_return => {
                Some("`#[targets(...)]` must list the destinations of this jump".into())
            }
            _ => Some(self.format_unbalanced_return(address.is_some(), offset.is_some())),
        };
        if let Some(error) = error {
            return self.report(error);
        }
        for byte in address.iter().filter(|_| is_empty).flat_map(|it| [it.high, it.low]) {
            self.use_value(byte, "the return address");
        }
        self.state.return_offset = offset;
        self.add_successor(Target::Return(self.id), Direction::Forward);
    }

    fn format_unbalanced_return(&self, has_address: bool, is_return_address: bool) -> String {
        let stack = &self.state.stack;
        let cause = match stack.get_depth() {
            _ if stack.is_borrowed => {
                return "this returns while SP is borrowed; load SP from where it was saved, mark the load `#[restores_sp]` or, if this is a jump, list its `#[targets(...)]`".into();
            }
            _ if stack.has_variable_depth => {
                "its depth is unknown at this return; declare it with `#[stack_depth(...)]`".into()
            }
            0 if has_address => "this returns, but the return address has been replaced; if the routine skips data after its call, mark it `#[inline_data]`".into(),
            0 => "this returns after the return address was popped; if it returns to the caller's caller, mark it `#[unwinds]`".into(),
            depth if is_return_address => format!("this returns with {} still pushed", format_size(depth.into())),
            depth => format!(
                "this returns with {} still pushed; if it is a jump, list its `#[targets(...)]`",
                self.format_pushed_size(depth + 2)
            ),
        };
        format!("the stack is unbalanced: {cause}")
    }
}

/// How far `address` is past the return address, if it is based on that.
fn get_return_offset(address: Word) -> Option<u16> {
    address.get_symbol_and_offset().filter(|it| it.0 == RETURN_ADDRESS).map(|(_, offset)| offset)
}
