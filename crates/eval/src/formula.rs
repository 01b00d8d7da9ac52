//! A compiled expression. One that has cost much work is compiled again, specialised to its constants.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use base::Result;
use tla::{Expr, ExprKind, Level, Symbol};

use super::Model;
use super::context::Context;
use super::node::Node;

/// In units of [`super::context::EvaluatorState::work`]: a few milliseconds, which is about what specialising takes.
pub const WORK_BEFORE_SPECIALISING: u64 = 1 << 17;

/// For the model that compiled it.
#[derive(Clone)]
pub struct Formula(pub(super) Arc<Node>, Arc<Specialisation>);

struct Specialisation {
    expr: Expr,
    parameters: Box<[Arc<Symbol>]>,
    work: AtomicU64,
    /// Whether no thread is to specialise it any more.
    is_taken: AtomicBool,
    /// With a number that no other specialised formula of the model has.
    node: OnceLock<(Node, usize)>,
}

impl Formula {
    pub(super) fn new(node: Node, expr: &Expr, parameters: &[Arc<Symbol>]) -> Self {
        // An evaluation that fails is made twice, which only a formula without effects allows.
        let is_taken = AtomicBool::new(has_effects(&node));
        let (expr, parameters, (work, specialised)) = (expr.clone(), parameters.into(), Default::default());
        Self(Arc::new(node), Arc::new(Specialisation { expr, parameters, work, is_taken, node: specialised }))
    }

    /// Nothing unless there are several, and evaluating them more than once could not be noticed.
    pub fn conjunction(all: &[Self], model: &Model) -> Option<Self> {
        let [first, _, ..] = all else { return None };
        let parts = all.iter().map(|one| (!one.has_effects()).then(|| one.1.expr.clone())).collect::<Option<_>>()?;
        model.compile(&Expr::new(ExprKind::And(parts), first.1.expr.span.clone())).ok()
    }

    /// Whether it draws random numbers, or depends on more than the states.
    pub fn has_effects(&self) -> bool {
        has_effects(&self.0)
    }

    /// Nothing if it cannot be specialised.
    pub(super) fn specialised_now(&self, model: &Model) -> Option<&Node> {
        self.1.compile(model);
        self.1.node.get().map(|(node, _)| node)
    }

    /// Runs `task` on the quickest form. After an error it runs it on the usual form, whose errors name every call.
    #[inline]
    pub(super) fn quickly<T>(&self, context: &Context, mut task: impl FnMut(&Node) -> Result<T>) -> Result<T> {
        self.in_quickest_form(context, |node, _| task(node))
    }

    /// As [`Self::quickly`]. The specialised form comes with its number.
    #[inline]
    pub(super) fn in_quickest_form<T>(
        &self,
        context: &Context,
        mut task: impl FnMut(&Node, Option<usize>) -> Result<T>,
    ) -> Result<T> {
        let (Self(usual, specialisation), thread) = (self, context.thread);
        if thread.memo.is_off {
            return task(usual, None);
        }
        let is_counting = !specialisation.is_taken.load(Relaxed);
        if is_counting && specialisation.work.load(Relaxed) >= thread.work_before_specialising {
            specialisation.compile(context.model);
        }
        if let Some((node, number)) = specialisation.node.get() {
            return task(node, Some(*number)).or_else(|_| {
                thread.begin_evaluation();
                task(usual, None)
            });
        }
        let before = thread.work.get();
        let result = task(usual, None);
        if is_counting {
            specialisation.work.fetch_add(thread.work.get() - before + 1, Relaxed);
        }
        result
    }

    #[cfg(test)]
    pub(super) fn specialised(&self) -> Option<&Node> {
        self.1.node.get().map(|(node, _)| node)
    }
}

fn has_effects(node: &Node) -> bool {
    node.facts.random || node.facts.level == Level::Temporal
}

impl Specialisation {
    /// Meanwhile, other threads go on with the usual form.
    #[cold]
    fn compile(&self, model: &Model) {
        if !self.is_taken.swap(true, Relaxed)
            && let Ok(node) = model.specialise(&self.expr, &self.parameters)
        {
            self.node.get_or_init(|| (node, model.new_formula_numbers(1)));
        }
    }
}
