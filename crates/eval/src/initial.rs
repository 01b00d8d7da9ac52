//! Listing many initial states, as `TypeOK /\ Inv` has. Once a state is whole, the later conjuncts only test it.

use std::cell::RefCell;
use std::ops::ControlFlow;

use base::Result;
use value::State;

use super::act::SuccessorGenerator;
use super::context::{Context, Side};
use super::decisions::{Decisions, Subject};
use super::env::Env;
use super::node::{NOW, Node, Op};
use super::{At, Evaluator, Formula};

const NO_NAMES: Env = Env { slots: &[], parent: None };

struct Lister<'a> {
    generator: SuccessorGenerator<'a>,
    formula: &'a Node,
    decisions: &'a RefCell<Decisions>,
    visit: RefCell<&'a mut dyn FnMut(State) -> ControlFlow<()>>,
}

impl Evaluator {
    /// The states of [`Self::each_initial_state`], in the same order. False if this is not the way to list them, or if
    /// anything fails: the visits so far then count for nothing.
    pub fn quickly_list_initial_states(
        &mut self,
        formula: &Formula,
        visit: &mut dyn FnMut(State) -> ControlFlow<()>,
    ) -> bool {
        self.run(At::default(), |context, _| {
            let Some(formula) = formula.specialised_now(context.model) else { return false };
            let (target, mut conjuncts) = (context.blank_state(), Vec::new());
            add_conjuncts(formula, &mut |node| conjuncts.push((node, context.model.new_formula_numbers(1))));
            let context = context.between(Side::Open(&target), Side::Absent);
            let (generator, visit) = (SuccessorGenerator::new(&context, &target, NOW), RefCell::new(visit));
            Lister { generator, formula, decisions: &self.decisions, visit }.satisfy(&conjuncts).is_ok()
        })
    }
}

/// What can assign nothing stays in one piece.
fn add_conjuncts<'a>(node: &'a Node, add: &mut dyn FnMut(&'a Node)) {
    match &node.op {
        _ if node.facts.assigns & NOW == 0 || node.facts.unsettled => add(node),
        Op::And(parts) => parts.iter().for_each(|part| add_conjuncts(part, add)),
        Op::Call(procedure, arguments) if arguments.is_empty() => add_conjuncts(procedure.body(), add),
        _ => add(node),
    }
}

impl Lister<'_> {
    /// Each conjunct comes with a number for its decision trees.
    fn satisfy(&self, conjuncts: &[(&Node, usize)]) -> Result<bool> {
        let SuccessorGenerator { context, target, .. } = self.generator;
        if let ([(first, _), later @ ..], false) = (conjuncts, target.is_complete()) {
            context.check_stack(first)?;
            return self.generator.act(first, &NO_NAMES, &|| self.satisfy(later));
        }
        let state = &self.generator.finished(self.formula)?;
        let whole = Context::new(context.model, context.thread, Side::Whole(state.values()), Side::Absent);
        for &(node, number) in conjuncts {
            if !self.decisions.borrow_mut().is_true(&whole, Subject { number, node, state, arguments: &[] })? {
                return Ok(false);
            }
        }
        Ok(self.visit.borrow_mut()(state.clone()).is_break())
    }
}
