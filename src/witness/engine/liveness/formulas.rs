//! A variant's fairness and liveness properties, compiled.

use std::sync::Arc;

use ::search::liveness::{Formula, Goal, Labels, Letter};
use base::{Error, Result};
use eval::Evaluator;
use eval::temporal::{Atoms, Form, Temporal};
use value::State;

use crate::witness::engine::{VariantEngine, system};

pub struct TemporalFormulas {
    pub atoms: Arc<Atoms>,
    pub fairness: Temporal,
    /// Each with its position in the variant's checks.
    pub properties: Vec<(usize, Temporal)>,
}

impl VariantEngine {
    /// `checks` are positions in the variant's. `next` is the text of the action whose every successor will be
    /// labelled, if there is one.
    pub(super) fn temporal_formulas(&self, checks: &[usize], next: Option<&str>) -> Result<TemporalFormulas> {
        let mut atoms = Atoms::default();
        let fairness = atoms.expand(&self.model, &self.variant.fairness.formula, next)?;
        let mut properties = Vec::new();
        for &position in checks {
            let check = &self.variant.checks[position];
            let Some(liveness) = &check.liveness else { continue };
            let expanded = atoms.expand(&self.model, &liveness.formula, next);
            properties.push((position, expanded.map_err(|error| error.label(&check.span, "while checking this"))?));
        }
        Ok(TemporalFormulas { atoms: Arc::new(atoms), fairness, properties })
    }
}

impl TemporalFormulas {
    pub fn goal(&self) -> Goal {
        let properties: Vec<Formula> = self.properties.iter().map(|(_, property)| normal_form(property)).collect();
        Goal::new(&normal_form(&self.fairness), &properties)
    }

    /// That of the step to `next` after so many steps, or else of stuttering.
    pub fn letter(
        &self,
        evaluator: &mut Evaluator,
        steps: usize,
        state: &State,
        next: Option<&State>,
    ) -> Result<Letter> {
        let (mut labels, next) = (Labels::default(), next.filter(|next| *next != state).cloned());
        evaluator.poll()?;
        evaluator.set_level(steps + 1);
        system::label(&self.atoms, evaluator, state, next.as_slice(), &mut labels).map(|()| labels.of_step(0))
    }

    /// Those of a lasso's steps, or of its stuttering if the loop starts at the last state.
    pub fn letters(&self, evaluator: &mut Evaluator, states: &[State], loop_start: usize) -> Result<Vec<Letter>> {
        let positions = 0..(states.len() - 1).max(loop_start + 1);
        positions.map(|steps| self.letter(evaluator, steps, &states[steps], states.get(steps + 1))).collect()
    }

    /// For a verdict that depends on an atom without a value.
    pub fn undefined(&self, atom: usize) -> Error {
        let error = self.atoms.error(atom).cloned();
        error.unwrap_or_else(|| Error::input("a part of a temporal formula has no value").at(&self.fairness.span))
    }
}

pub fn normal_form(formula: &Temporal) -> Formula {
    match &formula.form {
        Form::Constant(truth) => Formula::constant(*truth),
        Form::Atom(atom) => Formula::atom(*atom),
        Form::Not(inner) => normal_form(inner).negated(),
        Form::And(parts) => Formula::all(parts.iter().map(normal_form)),
        Form::Or(parts) => Formula::any(parts.iter().map(normal_form)),
        Form::Implies(sides) => Formula::any([normal_form(&sides[0]).negated(), normal_form(&sides[1])]),
        Form::Always(inner) => normal_form(inner).always(),
        Form::Eventually(inner) => normal_form(inner).eventually(),
        Form::LeadsTo(sides) => {
            Formula::any([normal_form(&sides[0]).negated(), normal_form(&sides[1]).eventually()]).always()
        }
        Form::Fair { is_strong, enabled, taken } => Formula::fair(*is_strong, *enabled, *taken),
    }
}
