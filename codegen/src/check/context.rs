//! The whole-program checks of the stack's bank and of interrupt handlers.
//!
//! A routine is analysed relative to its entry, and leaves [`Fact`]s. This pass starts from the
//! snapshot's state, and evaluates each routine's facts in every concrete context that reaches it.

use super::Checker;
use super::environment::Environment;
use super::graph::NodeId;
use super::summary::Key;
use crate::{Banks, Errors};
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Fact {
    pub node: NodeId,
    pub environment: Environment,
    pub kind: FactKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum FactKind {
    StackUse,
    /// The environment has just changed, and an interrupt may occur in it.
    StateChange,
    Call(Key),
    /// The instruction is declared to restore the entry bank, and writes one of these.
    RestoresBank(Banks),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum StackBank {
    Unset,
    Unpaged,
    Paged(u8),
}

/// A concrete machine state.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Context {
    bank: u8,
    has_interrupts: bool,
    stack: StackBank,
}

impl Context {
    /// The concrete states that `environment` describes in a routine entered in this one.
    fn evaluate(self, environment: Environment) -> impl Iterator<Item = Self> {
        let Environment { bank, interrupts, stack } = environment;
        let banks = if bank.is_entry_bank { self.bank.into() } else { bank.banks };
        let has_interrupts =
            interrupts.is_enabled || interrupts.is_inherited && self.has_interrupts;
        let stack_banks =
            if stack.is_in_entry_bank { stack.banks.or(self.bank) } else { stack.banks };
        let other_stack = match stack.is_inherited {
            true => Some(self.stack),
            false => (stack_banks == Banks::NONE).then_some(StackBank::Unpaged),
        };
        banks.iter().flat_map(move |bank| {
            let stacks = stack_banks.iter().map(StackBank::Paged).chain(other_stack);
            stacks.map(move |stack| Self { bank, has_interrupts, stack })
        })
    }

    /// Why the stack cannot be used, if it cannot.
    fn format_stack_error(self) -> Option<String> {
        match self.stack {
            StackBank::Unset => {
                Some("before SP is set; add `ld sp, ...` or `Linker::stack`".into())
            }
            StackBank::Paged(bank) if bank != self.bank => Some(format!(
                "while it is paged out: it is in bank {bank}, and bank {} may be paged in",
                self.bank
            )),
            _ => None,
        }
    }
}

impl Checker<'_> {
    /// Checks the facts of all code that the program's entry `root` reaches, with `bank` paged.
    pub fn check_contexts(&self, root: Key, bank: u8, errors: &mut Errors) {
        let graph = self.graph;
        let handlers: Vec<NodeId> = (0..graph.program.units.len())
            .filter(|&unit| graph.get_contract(unit).interrupt)
            .filter_map(|unit| graph.find_unit_start(unit))
            .collect();
        // An entry that returns is called, so it has its caller's stack.
        let returns = self.find_routine(root).is_some_and(|it| it.summary.exit.is_some());
        let stack = if returns || self.initial_stack.is_some() {
            StackBank::Unpaged
        } else {
            StackBank::Unset
        };
        let mut pending = vec![(root, Context { bank, has_interrupts: false, stack })];
        let mut visited = FxHashSet::from_iter(pending.iter().copied());
        let mut interrupted_states = FxHashSet::default();
        let mut reported = FxHashSet::default();

        while let Some((key, entry)) = pending.pop() {
            let mut visit =
                |callee: (Key, Context)| pending.extend(visited.insert(callee).then_some(callee));
            let facts = self.find_routine(key).map_or(&[][..], |routine| &routine.facts);
            let mut check_fact = |fact: &Fact| -> Result<(), String> {
                if let FactKind::RestoresBank(banks) = fact.kind
                    && !banks.contains(entry.bank)
                {
                    return Err(format!(
                        "this is declared to restore the bank, but it pages in {banks}, and `{}` may be entered with bank {}",
                        graph.format_name(key.entry),
                        entry.bank
                    ));
                }
                for context in entry.evaluate(fact.environment) {
                    if fact.kind == FactKind::StackUse
                        && let Some(cause) = context.format_stack_error()
                    {
                        return Err(format!("this uses the stack {cause}"));
                    }
                    if let FactKind::Call(callee) = fact.kind {
                        visit((callee, context));
                    }
                    if !context.has_interrupts || !interrupted_states.insert(context) {
                        continue;
                    }
                    if let Some(cause) = context.format_stack_error() {
                        return Err(format!(
                            "interrupts may be enabled here, so one may use the stack {cause}"
                        ));
                    }
                    for &handler in &handlers {
                        let required = graph.get_entry_banks(graph[handler].unit);
                        if !required.contains(context.bank) {
                            return Err(format!(
                                "the interrupt handler `{}` needs {required} paged in, but here interrupts may be enabled with bank {}",
                                graph.format_name(handler),
                                context.bank
                            ));
                        }
                        visit((
                            Key::from_routine(handler),
                            Context { has_interrupts: false, ..context },
                        ));
                    }
                }
                Ok(())
            };
            // Later errors in a routine usually follow from its first.
            if let Some((node, message)) =
                facts.iter().find_map(|it| Some((it.node, check_fact(it).err()?)))
                && reported.insert(key.entry)
            {
                errors.add(graph.get_source(node), message);
            }
        }
    }
}
