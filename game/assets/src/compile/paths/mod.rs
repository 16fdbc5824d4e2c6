//! Compiles paths to bytecode.
//!
//! The compiler tracks an actor's velocity through its path, so circles, curves and accelerations
//! become straight moves. A loop that changes the velocity is unrolled until the velocity repeats.

mod bytecode;
mod commands;
mod control_flow;
pub mod motion;

use std::collections::HashSet;

use xeo3_format::opcodes::PathOp;

use super::arena::{AnimationTimers, Arena};
use super::contents::ItemKind;
use super::path_variants::{MotionState, Script, Variant};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::parse::script::visit_commands;
use bytecode::Bytecode;

struct PathCompiler<'a, 'b> {
    arena: &'a mut Arena<'b>,
    /// The size in bytes of the variants that it has finished.
    compiled_size: usize,
}

/// Compiles every variant that has been requested from `arena`.
pub fn compile_requested_paths(arena: &mut Arena) -> Result<(), Diagnostic> {
    let mut compiler = PathCompiler { arena, compiled_size: 0 };
    while let Some(variant) = compiler.arena.pending.pop() {
        compiler.compile_variant(&variant)?;
    }
    Ok(())
}

/// Compiles every path of `arena.scope.own` for its errors alone. `arena` must be discarded.
pub fn check_paths(arena: &mut Arena, diagnostics: &mut Diagnostics) {
    let own_paths = &arena.scope.own.paths;
    let mut targets = HashSet::new();
    for path in own_paths.values() {
        visit_commands(&path.steps, &mut |command, _| {
            targets.extend(command.target_path().map(|name| &name.text));
        });
    }
    // A path that others lead to is checked with their velocities, and from rest only if it is part
    // of a cycle that nothing leads to.
    let (inner, roots): (Vec<_>, Vec<_>) =
        own_paths.keys().partition(|name| targets.contains(name));
    let mut compiled = None;
    for name in roots.into_iter().chain(inner) {
        let script = Script::Named(name.clone());
        if targets.contains(name) {
            let get_script = |variant: &Variant| variant.script.clone();
            let compiled: &mut HashSet<_> =
                compiled.get_or_insert_with(|| arena.paths.keys().map(get_script).collect());
            if compiled.contains(&script) || diagnostics.has_errors() {
                continue;
            }
        }
        // The limit on timers applies only to what a level uses.
        *arena.animation_timers = AnimationTimers::default();
        arena.pending = vec![Variant { script, entry_state: MotionState::AT_REST }];
        diagnostics.run_check(|| compile_requested_paths(arena));
    }
}

impl PathCompiler<'_, '_> {
    /// Returns the state at the end of the path.
    fn compile_variant(&mut self, variant: &Variant) -> Result<MotionState, Diagnostic> {
        let compiled = *self.arena.get_compiled(variant);
        if let Some(exit_state) = compiled.exit_state {
            return Ok(exit_state);
        }
        let mut output = Bytecode::new(variant.entry_state);
        output.data.define_label(compiled.address);
        match &variant.script {
            Script::Named(name) => {
                self.compile_statements(&self.arena.scope.get_path(name).steps, &mut output)?;
            }
            Script::Unmirrored(name) => {
                output.emit_unmirror();
                let address = self.arena.request_path(None, Script::Named(name.clone()));
                output.emit_jump(PathOp::Jump, address);
            }
            Script::Stand => {}
            Script::Vanish => output.emit_exit(PathOp::Vanish),
        }
        if output.is_reachable {
            output.apply_velocity();
            output.emit_exit(PathOp::Return);
        }
        self.arena.get_compiled(variant).exit_state = Some(output.state);
        self.compiled_size += output.data.size();
        let name = match &variant.script {
            Script::Named(name) | Script::Unmirrored(name) => name,
            Script::Stand | Script::Vanish => "(built in)",
        };
        self.arena.add_item(ItemKind::Path, name, &format!("{variant:?}"), output.data);
        Ok(output.state)
    }
}
