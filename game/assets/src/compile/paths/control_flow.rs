//! Compiles loops, branches, calls and jumps, and tracks the motion state through them.

use xeo3_codegen::prelude::*;
use xeo3_format::opcodes::PathOp;
use xeo3_format::records::MAX_ARENA_SIZE;

use super::PathCompiler;
use super::bytecode::Bytecode;
use crate::compile::path_summary::Dependence;
use crate::compile::path_variants::MotionState;
use crate::diagnostic::{Diagnostic, SourceLocation};
use crate::parse::Name;
use crate::parse::script::{Action, Condition, PathCommand, Statement};

/// Stops a loop that would unroll without end. A level's exact size is checked once it is complete.
const MAX_COMPILED_SIZE: usize = 2 * MAX_ARENA_SIZE;

#[derive(Clone, Copy)]
pub enum LoopEnd {
    Never,
    AfterPasses(u8),
    When(Condition),
}

impl PathCompiler<'_, '_> {
    pub fn compile_statements(
        &mut self,
        statements: &[Statement<PathCommand>],
        output: &mut Bytecode,
    ) -> Result<(), Diagnostic> {
        for Statement { action, location } in statements {
            match action {
                Action::Command(command) => self.compile_command(command, location, output)?,
                Action::Repeat(count, body) => {
                    let end = count.map_or(LoopEnd::Never, LoopEnd::AfterPasses);
                    self.compile_loop(end, body, location, output)?;
                }
            }
            self.check_size(output, location)?;
        }
        Ok(())
    }

    fn check_size(&self, output: &Bytecode, location: &SourceLocation) -> Result<(), Diagnostic> {
        if self.compiled_size + output.data.size() > MAX_COMPILED_SIZE {
            let help = "a loop that turns or accelerates is unrolled until its velocity repeats";
            return Err(location.error("this path is too long to fit in memory").help(help));
        }
        Ok(())
    }

    /// Emits passes until one ends in the state with which an earlier one began.
    pub fn compile_loop(
        &mut self,
        end: LoopEnd,
        body: &[Statement<PathCommand>],
        location: &SourceLocation,
        output: &mut Bytecode,
    ) -> Result<(), Diagnostic> {
        let dependence = self.arena.summaries.get_dependence(self.arena.scope, body);
        let needs_velocity = dependence == Dependence::All || matches!(end, LoopEnd::When(_));
        if needs_velocity {
            output.apply_velocity();
        }
        let (exit, mut exit_state) = (Label::new(), output.state);
        let mut passes: Vec<(MotionState, Label)> = Vec::new();
        loop {
            let mut pass = Bytecode::new(output.state.restrict(dependence));
            passes.push((pass.state, pass.data.here()));
            if let LoopEnd::When(condition) = end {
                pass.emit_jump_if(condition, exit);
            }
            self.compile_statements(body, &mut pass)?;
            if needs_velocity {
                pass.apply_velocity();
            }
            if dependence != Dependence::Transparent {
                (output.state, output.is_velocity_pending) = (pass.state, pass.is_velocity_pending);
            }
            exit_state = exit_state.merge(output.state);
            let next_state = output.state.restrict(dependence);
            let equal_pass = passes.iter().rposition(|(state, _)| *state == next_state);
            // The passes that are left, this one included.
            let remaining_count = match end {
                LoopEnd::AfterPasses(count) => Some(usize::from(count) + 1 - passes.len()),
                _ => None,
            };
            let repeat_count =
                remaining_count.filter(|count| *count > 1 && equal_pass == Some(passes.len() - 1));
            if let Some(count) = repeat_count {
                output.emit(PathOp::Repeat, [count as i32]);
            }
            output.data.append(pass.data);
            self.check_size(output, location)?;
            match (remaining_count, equal_pass) {
                (Some(1), _) => {}
                (None, Some(index)) => output.emit_jump(PathOp::Jump, passes[index].1),
                (_, Some(index)) if repeat_count.is_some() => {
                    output.emit_with_address(PathOp::Next, passes[index].1);
                }
                _ => continue,
            }
            break;
        }
        if matches!(end, LoopEnd::When(_)) {
            output.data.define_label(exit);
            (output.state, output.is_reachable) = (exit_state, true);
        }
        Ok(())
    }

    pub fn compile_branch(
        &mut self,
        condition: Condition,
        [true_branch, false_branch]: &[Vec<Statement<PathCommand>>; 2],
        output: &mut Bytecode,
    ) -> Result<(), Diagnostic> {
        output.apply_velocity();
        let (entry_state, second_start, end) = (output.state, Label::new(), Label::new());
        output.emit_jump_if(
            Condition { is_negated: !condition.is_negated, ..condition },
            second_start,
        );
        self.compile_statements(true_branch, output)?;
        output.apply_velocity();
        let first_exit_state = output.is_reachable.then_some(output.state);
        if output.is_reachable && !false_branch.is_empty() {
            output.emit_jump(PathOp::Jump, end);
        }
        output.data.define_label(second_start);
        (output.state, output.is_reachable) = (entry_state, true);
        self.compile_statements(false_branch, output)?;
        output.apply_velocity();
        output.data.define_label(end);
        if let Some(state) = first_exit_state {
            output.state = if output.is_reachable { output.state.merge(state) } else { state };
            output.is_reachable = true;
        }
        Ok(())
    }

    pub fn compile_call(&mut self, path: &Name, output: &mut Bytecode) -> Result<(), Diagnostic> {
        let dependence = self.arena.summaries.get_path_dependence(path);
        if dependence == Dependence::All {
            output.apply_velocity();
        }
        let variant = self.arena.get_variant(path, output.state);
        let exit_state = self.compile_variant(&variant)?;
        output.emit_with_address(PathOp::Call, self.arena.get_compiled(&variant).address);
        if dependence != Dependence::Transparent {
            (output.state, output.is_velocity_pending) = (exit_state, false);
        }
        Ok(())
    }

    pub fn compile_goto(&mut self, path: &Name, output: &mut Bytecode) {
        let dependence = self.arena.summaries.get_path_dependence(path);
        if matches!(dependence, Dependence::Transparent | Dependence::All) {
            output.apply_velocity();
        }
        let variant = self.arena.get_variant(path, output.state);
        output.emit_jump(PathOp::Goto, self.arena.request_variant(variant));
    }
}
