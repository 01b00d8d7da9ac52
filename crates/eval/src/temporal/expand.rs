//! Expands a temporal formula's quantifiers, and decides its constant parts.

use std::sync::Arc;

use base::{Error, Origin, Result, SourceFile, Span};
use rustc_hash::FxHashMap;
use tla::liveness::{self, Binder, Predicate, Step};
use tla::{Level, Symbol};
use value::Value;

use super::atoms::{Abstraction, Atom, Atoms, Closure, StepAtom};
use super::{Form, Temporal};
use crate::{At, Evaluator, Formula, Model};

/// The most subformulas that an expanded formula may have.
const LARGEST_FORMULA: usize = 100_000;

impl Atoms {
    /// Adds the formula's atoms. `next` is the text of the action whose successors [`Self::label`] is given, if any.
    pub fn expand(&mut self, model: &Arc<Model>, formula: &liveness::Temporal, next: Option<&str>) -> Result<Temporal> {
        let (evaluator, bound, compiled) = (Evaluator::new(model), Vec::new(), FxHashMap::default());
        Expander { atoms: self, model, evaluator, next, bound, compiled, size: 0 }.formula(formula)
    }
}

struct Expander<'a> {
    atoms: &'a mut Atoms,
    model: &'a Arc<Model>,
    evaluator: Evaluator,
    next: Option<&'a str>,
    bound: Vec<Bound>,
    /// By the address of the model, and the text.
    compiled: FxHashMap<(usize, String), Formula>,
    size: usize,
}

struct Bound {
    /// As the texts name it.
    symbol: Arc<Symbol>,
    written: String,
    value: Value,
}

impl Expander<'_> {
    fn formula(&mut self, formula: &liveness::Temporal) -> Result<Temporal> {
        self.size += 1;
        if self.size > LARGEST_FORMULA {
            let message = format!("with its quantifiers expanded, this has more than {LARGEST_FORMULA} subformulas");
            return Err(Error::unsupported(message).at(&formula.span).help("quantify over smaller sets"));
        }
        let form = self.form(&formula.form, &formula.span)?;
        let bound = self.bound.iter().map(|bound| (bound.written.clone(), bound.value.clone())).collect();
        Ok(Temporal { form, span: formula.span.clone(), bound })
    }

    fn form(&mut self, form: &liveness::Form, span: &Span) -> Result<Form> {
        use liveness::Form::*;
        Ok(match form {
            Predicate(predicate) => self.predicate(predicate, span)?,
            Step(step) => Form::Atom(self.step(step, span)?),
            Not(inner) => match self.formula(inner)? {
                Temporal { form: Form::Constant(truth), .. } => Form::Constant(!truth),
                inner => Form::Not(Box::new(inner)),
            },
            And(parts) => Form::And(self.until(false, parts)?),
            Or(parts) => Form::Or(self.until(true, parts)?),
            Implies(condition, claim) => self.guarded(Form::Implies, condition, claim)?,
            LeadsTo(condition, goal) => self.guarded(Form::LeadsTo, condition, goal)?,
            Always(inner) => Form::Always(Box::new(self.formula(inner)?)),
            Eventually(inner) => Form::Eventually(Box::new(self.formula(inner)?)),
            Fair { is_strong, enabled, step } => {
                let taken = self.step(step, span)?;
                let enabled = match &enabled.unmapped {
                    Some(_) => self.predicate_atom(enabled, span)?,
                    None => {
                        let closure = self.closure(self.model, &enabled.text, &[], span)?;
                        self.atoms.enabled_of(taken, closure)
                    }
                };
                Form::Fair { is_strong: *is_strong, enabled, taken }
            }
            Forall(binder, body) => Form::And(self.cases(binder, body, span)?),
            Exists(binder, body) => Form::Or(self.cases(binder, body, span)?),
            Unsupported(error) => return Err(error.clone()),
        })
    }

    /// The parts after a deciding constant may be undefined, so they are left out.
    fn until(&mut self, deciding: bool, parts: &[liveness::Temporal]) -> Result<Vec<Temporal>> {
        let mut expanded = Vec::new();
        for part in parts {
            let part = self.formula(part)?;
            if matches!(part.form, Form::Constant(truth) if truth == deciding) {
                return Ok(vec![part]);
            }
            expanded.push(part);
        }
        Ok(expanded)
    }

    fn guarded(
        &mut self,
        operator: fn(Box<[Temporal; 2]>) -> Form,
        condition: &liveness::Temporal,
        claim: &liveness::Temporal,
    ) -> Result<Form> {
        Ok(match self.formula(condition)? {
            Temporal { form: Form::Constant(false), .. } => Form::Constant(true),
            condition => operator(Box::new([condition, self.formula(claim)?])),
        })
    }

    fn cases(&mut self, binder: &Binder, body: &liveness::Temporal, span: &Span) -> Result<Vec<Temporal>> {
        let closure = self.closure(self.model, &binder.set, &[], span)?;
        let set = self.evaluator.value(&closure.formula, At::default().with(&closure.arguments)).map_err(|error| {
            error.label(span, "a quantifier around this temporal formula must range over a constant set")
        })?;
        let not_a_set = || Error::input(format!("expected a finite set, and found {}", set.abridged(200))).at(span);
        let (outer, mut cases) = (self.bound.len(), Vec::new());
        for member in self.model.ordered(set.as_set().ok_or_else(not_a_set)?) {
            let values = if binder.is_tuple { member.as_tuple() } else { Some(std::slice::from_ref(member)) };
            let values = values.filter(|values| values.len() == binder.names.len()).ok_or_else(|| {
                Error::input(format!("{} does not fit the names of its quantifier", member.abridged(200))).at(span)
            })?;
            for ((name, written), value) in binder.names.iter().zip(values) {
                let (symbol, written) = (Symbol::parameter(name, span), written.to_string());
                self.bound.push(Bound { symbol, written, value: value.clone() });
            }
            cases.push(self.formula(body)?);
            self.bound.truncate(outer);
        }
        Ok(cases)
    }

    fn predicate(&mut self, predicate: &Predicate, span: &Span) -> Result<Form> {
        let Closure { formula, arguments } = self.closure(self.model, &predicate.text, &[], span)?;
        if formula.0.facts.level == Level::Constant {
            return self.evaluator.truth(&formula, At::default().with(&arguments)).map(Form::Constant);
        }
        self.predicate_atom(predicate, span).map(Form::Atom)
    }

    fn predicate_atom(&mut self, predicate: &Predicate, span: &Span) -> Result<usize> {
        let Some(unmapped) = &predicate.unmapped else {
            let closure = self.closure(self.model, &predicate.text, &[], span)?;
            return Ok(self.atoms.add(&predicate.text, closure, |closure| Atom::Predicate(closure, None)));
        };
        let texts: Vec<&str> = unmapped.variables.iter().map(|(_, value)| value.as_str()).collect();
        let mapping = self.closure(self.model, &format!("<<{}>>", texts.join(", ")), &[], span)?;
        let model = self.atoms.abstract_model(self.model, &unmapped.variables, span)?;
        let closure = self.closure(&model.model, &unmapped.text, model.model.spec().variables(), span)?;
        let key = format!("{} WITH {texts:?} {:?}", unmapped.text, mapping.arguments);
        Ok(self.atoms.add(&key, closure, |closure| Atom::Predicate(closure, Some(Abstraction { mapping, model }))))
    }

    fn step(&mut self, step: &Step, span: &Span) -> Result<usize> {
        let text = step.text();
        let closure = self.closure(self.model, &text, &[], span)?;
        let changes = format!("<<TRUE>>_({})", step.subscript);
        let is_next = self.next == Some(step.action.as_str());
        let changes = is_next.then(|| self.closure(self.model, &changes, &[], span)).transpose()?;
        Ok(self.atoms.add(&text, closure, |closure| Atom::Step(StepAtom::new(closure, changes))))
    }

    /// The text with the bound names that it may use.
    fn closure(&mut self, model: &Arc<Model>, text: &str, variables: &[Arc<Symbol>], span: &Span) -> Result<Closure> {
        // In the order of the text, so that equal texts with equal arguments mean the same.
        let (mut parameters, mut arguments) = (Vec::<Arc<Symbol>>::new(), Vec::new());
        for word in text.split(|character: char| !character.is_alphanumeric() && character != '_') {
            let bound = self.bound.iter().find(|bound| *bound.symbol.name == *word);
            if let Some(bound) = bound.filter(|_| parameters.iter().all(|known| *known.name != *word)) {
                parameters.push(bound.symbol.clone());
                arguments.push(bound.value.clone());
            }
        }
        let key = (Arc::as_ptr(model).addr(), text.to_owned());
        if let Some(formula) = self.compiled.get(&key) {
            return Ok(Closure { formula: formula.clone(), arguments });
        }
        let origin = Origin { range: 0..text.len(), span: span.clone() };
        let file = SourceFile::generated("formula", text.to_owned(), vec![origin]);
        let expr = model.spec().expression_with(&file.whole(), &[&parameters, variables].concat())?;
        let formula = model.compile_with(&expr, &parameters)?;
        self.compiled.insert(key, formula.clone());
        Ok(Closure { formula, arguments })
    }
}
