//! Why a temporal formula is false of a lasso: which goal is never met, and since when it is owed.

use ::search::liveness::Letter;
use base::{Origin, Result, SourceFile};
use eval::temporal::{Atoms, Form, Temporal};
use eval::{Blame, Evaluator, Lapse, Reason};
use tla::Spec;
use value::State;

use super::formulas::normal_form;
use crate::witness::engine::VariantEngine;

const MOST_ALTERNATIVES: usize = 3;

pub struct LassoReasons {
    /// Why the lasso is no behaviour of the spec, if it is none.
    pub unfairness: Option<Reason>,
    /// The checks whose liveness part it violates, ascending.
    pub violations: Vec<(usize, Reason)>,
}

/// A position is a number of steps.
struct Explainer<'a> {
    spec: &'a Spec,
    atoms: &'a Atoms,
    evaluator: &'a mut Evaluator,
    states: &'a [State],
    letters: Vec<Letter>,
    loop_start: usize,
}

impl VariantEngine {
    /// `states` go from an initial state to the end of the loop.
    pub fn lasso_reasons(&mut self, states: &[State], loop_start: usize) -> Result<LassoReasons> {
        let formulas = self.temporal_formulas(&self.variant.liveness_checks(), None)?;
        let letters = formulas.letters(&mut self.evaluator, states, loop_start)?;
        let mut explainer = Explainer {
            spec: &self.variant.spec,
            atoms: &formulas.atoms,
            evaluator: &mut self.evaluator,
            states,
            letters,
            loop_start,
        };
        let mut reason = |formula: &Temporal| (!explainer.truth(formula)[0]).then(|| explainer.why_false(formula, 0));
        let unfairness = reason(&formulas.fairness);
        let violations = formulas.properties.iter().filter_map(|(check, property)| Some((*check, reason(property)?)));
        Ok(LassoReasons { unfairness, violations: violations.collect() })
    }
}

impl Explainer<'_> {
    fn truth(&self, formula: &Temporal) -> Vec<bool> {
        normal_form(formula).truth(&self.letters, self.loop_start)
    }

    /// The positions that the behaviour passes from this one on.
    fn onward(&self, from: usize) -> impl Iterator<Item = usize> + use<> {
        (from..self.letters.len()).chain(self.loop_start..from)
    }

    fn first_false(&self, formula: &Temporal, from: usize) -> usize {
        let truth = self.truth(formula);
        self.onward(from).find(|&position| !truth[position]).unwrap_or(from)
    }

    fn why_false(&mut self, formula: &Temporal, at: usize) -> Reason {
        let (blame, because) = match &formula.form {
            Form::And(parts) => match parts.iter().find(|part| !self.truth(part)[at]) {
                Some(part) => return self.why_part_is_false(formula, part, at),
                None => (Blame::False, Vec::new()),
            },
            Form::Or(parts) if !parts.is_empty() => {
                let because =
                    parts.iter().take(MOST_ALTERNATIVES).map(|part| self.why_part_is_false(formula, part, at));
                (Blame::Alternatives { omitted: parts.len().saturating_sub(MOST_ALTERNATIVES) }, because.collect())
            }
            Form::Implies(sides) => {
                let unmet = self.why_false(&sides[1], at);
                return reason(&sides[0], Blame::Temporal(Lapse::Owed { since: at }), vec![unmet]);
            }
            Form::LeadsTo(sides) => {
                let (condition, goal) = (self.truth(&sides[0]), normal_form(&sides[1]).eventually());
                let is_met = goal.truth(&self.letters, self.loop_start);
                let since = self.onward(at).find(|&position| condition[position] && !is_met[position]).unwrap_or(at);
                let unmet = self.never(&sides[1], since);
                return reason(&sides[0], Blame::Temporal(Lapse::Owed { since }), vec![unmet]);
            }
            Form::Always(inner) => return self.why_false(inner, self.first_false(inner, at)),
            Form::Eventually(inner) => {
                return match &inner.form {
                    Form::Always(kept) => self.why_false(kept, self.first_false(kept, self.loop_start)),
                    _ => self.never(inner, at),
                };
            }
            Form::Fair { is_strong, enabled, .. } => {
                let is_enabled = |&position: &usize| self.letters[position].allows(*enabled, true);
                let after = self.onward(self.loop_start).find(is_enabled).unwrap_or(self.loop_start);
                (Blame::Temporal(Lapse::NotTaken { is_strong: *is_strong, after }), Vec::new())
            }
            Form::Atom(_) | Form::Not(_) | Form::Or(_) | Form::Constant(_) => {
                let lapse =
                    Lapse::False { after: at, is_of_step: self.is_of_step(formula), recurs: at >= self.loop_start };
                (Blame::Temporal(lapse), self.details(formula, at))
            }
        };
        reason(formula, blame, because)
    }

    /// With the values of the quantifier that lies between the two, if one does.
    fn why_part_is_false(&mut self, whole: &Temporal, part: &Temporal, at: usize) -> Reason {
        let (inner, values) = (self.why_false(part, at), part.bound[whole.bound.len()..].to_vec());
        if values.is_empty() { inner } else { Reason { values, ..reason(whole, Blame::Case, vec![inner]) } }
    }

    fn never(&mut self, goal: &Temporal, from: usize) -> Reason {
        let lapse = Lapse::Never { from, is_of_step: self.is_of_step(goal) };
        reason(goal, Blame::Temporal(lapse), self.details(goal, from.max(self.loop_start)))
    }

    fn is_of_step(&self, formula: &Temporal) -> bool {
        match &formula.form {
            Form::Atom(atom) => self.atoms.is_step(*atom),
            Form::Not(inner) => self.is_of_step(inner),
            _ => false,
        }
    }

    /// Why a state predicate is false there.
    fn details(&mut self, formula: &Temporal, at: usize) -> Vec<Reason> {
        let Form::Atom(atom) = formula.form else { return Vec::new() };
        self.evaluator.set_level(at + 1);
        let reason = self.atoms.why_false(self.evaluator, atom, &self.states[at]);
        reason.map(|reason| with_written_names(reason, self.spec)).into_iter().collect()
    }
}

fn reason(formula: &Temporal, blame: Blame, because: Vec<Reason>) -> Reason {
    Reason { span: formula.span.clone(), blame, values: Vec::new(), because }
}

/// The text of an atom has `p_1` for a bound name `p`, which keeps it apart from all others.
fn with_written_names(mut reason: Reason, spec: &Spec) -> Reason {
    let written = reason.span.written();
    let restored = |text: &str| -> String {
        let is_word = |character: char| character.is_alphanumeric() || character == '_';
        let pieces = text.split_inclusive(|character| !is_word(character)).map(|piece| {
            let (word, rest) = piece.split_at(piece.trim_end_matches(|character| !is_word(character)).len());
            let is_made_up = !spec.uses_name(word) && !written.file.text.contains(word);
            let stem = word.rsplit_once('_').filter(|(_, number)| is_made_up && number.parse::<usize>().is_ok());
            format!("{}{rest}", stem.map_or(word, |(stem, _)| stem))
        });
        pieces.collect()
    };
    if reason.span.file.is_generated() {
        reason.values.iter_mut().for_each(|(name, _)| *name = restored(name));
        let text = restored(reason.span.text());
        let origins = vec![Origin { range: 0..text.len(), span: written.clone() }];
        reason.span = SourceFile::generated("formula", text, origins).whole();
    }
    reason.because = reason.because.into_iter().map(|inner| with_written_names(inner, spec)).collect();
    reason
}
