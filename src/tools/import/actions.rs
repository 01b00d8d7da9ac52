//! A spec's actions by name, each with the arguments that `next` gives it and the steps that it then takes.

use std::sync::Arc;

use base::Result;
use eval::{At, Formula};
use rustc_hash::FxHashMap;
use tla::{Level, Symbol};
use value::{State, Value};

use crate::witness::engine::VariantEngine;
use crate::witness::engine::call_text;
use crate::witness::plan::{Code, Term, code, range};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    pub action: String,
    pub arguments: Vec<Value>,
}

pub struct Action {
    pub parameters: Vec<String>,
    /// The set of its tuples of arguments, where that can be read off `next`.
    range: Option<Formula>,
    /// With `next` and the ghosts, as a script's step.
    pub step: Formula,
}

pub struct Actions {
    pub engine: VariantEngine,
    known: FxHashMap<String, Option<Arc<Action>>>,
}

impl Call {
    pub fn text(&self) -> String {
        call_text(&self.action, &self.arguments)
    }
}

impl Actions {
    pub fn new(engine: VariantEngine) -> Self {
        Self { engine, known: FxHashMap::default() }
    }

    /// Nothing if the spec has no action of this name.
    pub fn named(&mut self, name: &str) -> Option<Arc<Action>> {
        if !self.known.contains_key(name) {
            self.known.insert(name.to_owned(), self.compile(name).map(Arc::new));
        }
        self.known[name].clone()
    }

    /// Nothing where they cannot be read off `next`.
    pub fn arguments(&mut self, action: &Action, state: &State) -> Result<Option<Vec<Vec<Value>>>> {
        let Some(range) = &action.range else { return Ok(action.parameters.is_empty().then(|| vec![Vec::new()])) };
        let tuples = self.engine.evaluator.value(range, At::state(state))?;
        Ok(Some(tuples.as_set().unwrap_or_default().iter().filter_map(Value::as_tuple).map(Vec::from).collect()))
    }

    /// Sorted, without duplicates. Without a call, those of `next`.
    pub fn successors(&mut self, call: Option<&Call>, state: &State) -> Result<Vec<State>> {
        let mut states = match call.and_then(|call| Some((self.named(&call.action)?, call))) {
            Some((action, call)) => {
                self.engine.evaluator.successors(&action.step, At::state(state).with(&call.arguments))
            }
            None => {
                let step = self.any_step()?;
                self.engine.evaluator.successors(&step.step, At::state(state))
            }
        }?;
        states.sort_unstable();
        states.dedup();
        Ok(states)
    }

    /// The calls of this action of which the pair of states is a step.
    pub fn calls(&mut self, name: &str, from: &State, to: &State) -> Result<Vec<Call>> {
        let Some(action) = self.named(name) else { return Ok(Vec::new()) };
        let mut calls = Vec::new();
        for arguments in self.arguments(&action, from)?.unwrap_or_default() {
            let call = Call { action: name.to_owned(), arguments };
            if self.successors(Some(&call), from)?.binary_search(to).is_ok() {
                calls.push(call);
            }
        }
        Ok(calls)
    }

    fn any_step(&mut self) -> Result<Arc<Action>> {
        const NO_NAME: &str = "";
        if let Some(Some(action)) = self.known.get(NO_NAME) {
            return Ok(action.clone());
        }
        let step = self.engine.compile(Code::all(self.engine.variant.every_step()))?;
        let action = Arc::new(Action { parameters: Vec::new(), range: None, step });
        self.known.insert(NO_NAME.into(), Some(action.clone()));
        Ok(action)
    }

    fn compile(&self, name: &str) -> Option<Action> {
        let variant = &self.engine.variant;
        let sites: Vec<_> = variant.sites().iter().filter(|site| site.action == name).collect();
        let definition = variant.spec.lookup(name).and_then(|found| variant.spec.definition(&found.symbol).cloned());
        let parameters: Vec<String> = match (&definition, sites.first()) {
            (Some(own), site) if site.is_some() || variant.spec.level(&own.body) == Level::Action => {
                own.parameters.iter().map(|parameter| parameter.name.to_string()).collect()
            }
            (_, site) => (1..=site?.arity).map(|position| position.to_string()).collect(),
        };
        let tuples = sites.iter().map(|site| {
            let given = (0..site.arity).map(|position| variant.site_argument(site, position));
            Some(range::image(&variant.site_path(site)?, Code::tuple(given.collect::<Option<Vec<_>>>()?)).as_operand())
        });
        let range = tuples.collect::<Option<Vec<_>>>().filter(|tuples| !tuples.is_empty() && !parameters.is_empty());
        let range = range.and_then(|tuples| Term::new(&variant.spec, Code::joined(tuples, r" \cup ")).ok());
        let range = range.filter(|range| variant.spec.level(&range.expr) <= Level::State);

        let names: Vec<String> = (1..=parameters.len()).map(|at| variant.names.fresh(&format!("arg{at}"))).collect();
        let symbols: Vec<_> = names.iter().map(|name| Symbol::parameter(name, &variant.span)).collect();
        let call = range::applied(code![name], names.iter().map(|name| code![name]).collect());
        let text = Code::all(std::iter::once(call).chain(variant.every_step())).written_at(&variant.span);
        let step = variant.spec.expression_with(&text.into_span(), &symbols).ok()?;
        let model = &self.engine.model;
        Some(Action {
            parameters,
            range: range.and_then(|range| model.compile(&range.expr).ok()),
            step: model.compile_with(&step, &symbols).ok()?,
        })
    }
}
