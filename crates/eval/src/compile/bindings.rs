//! The values and overrides of a cfg.

use base::{Error, Result, did_you_mean};
use rustc_hash::FxHashMap;
use tla::{Binding, Bound, Copies, Literal, Reference, Spec, Symbol, SymbolId, SymbolKind, Word};
use value::Value;

#[derive(Default)]
pub struct Replacements(FxHashMap<Key, Replacement>);

/// A symbol, with the instances through which it must be named to be replaced. Without those, it always is.
type Key = (SymbolId, Option<Copies>);

pub enum Replacement {
    Value(Value),
    /// From `F(1, 2) = 3`: tuples of arguments, with their values. The last given comes first.
    Table(Vec<(Value, Value)>),
    Definition(Reference),
}

impl Replacements {
    /// Of two bindings of one name the last wins, but `<-` beats `=`.
    pub fn new(spec: &Spec, bindings: &[Binding]) -> Result<Self> {
        let mut all = FxHashMap::default();
        for binding in bindings {
            let Bound::Value(literal) = &binding.to else { continue };
            let Some((key, reference)) = target(spec, binding)? else { continue };
            let value = value_of(literal);
            if binding.arguments.is_empty() {
                all.insert(key, Replacement::Value(value));
                continue;
            }
            check_arity(binding, &reference.symbol, binding.arguments.len())?;
            let mut rows = vec![(Value::tuple(binding.arguments.iter().map(value_of)), value)];
            if let Some(Replacement::Table(earlier)) = all.remove(&key) {
                rows.extend(earlier);
            }
            all.insert(key, Replacement::Table(rows));
        }
        for binding in bindings {
            let Bound::Definition(other) = &binding.to else { continue };
            let (key, reference) = target(spec, binding)?.ok_or_else(|| unknown(spec, &binding.name))?;
            let replacement = spec.lookup(&other.name).ok_or_else(|| unknown(spec, other))?;
            check_arity(binding, &reference.symbol, replacement.symbol.parameters.len())?;
            let replaces_it = |later: &&Binding| {
                later.name.name == other.name && later.module.is_none() && matches!(later.to, Bound::Definition(_))
            };
            if let Some(again) = bindings.iter().find(replaces_it) {
                let error = Error::input(format!("`{}` replaces one name and is itself replaced", other.name));
                return Err(error.at(&other.span).label(&again.name.span, "replaced here"));
            }
            all.insert(key, Replacement::Definition(replacement));
        }
        Ok(Self(all))
    }

    pub fn of(&self, spec: &Spec, reference: &Reference) -> Option<&Replacement> {
        self.0.get(&as_written(spec, reference)).or_else(|| self.0.get(&(reference.symbol.id, None)))
    }

    pub fn check_constants(&self, spec: &Spec) -> Result<()> {
        let is_bound = |id| self.0.keys().any(|(bound, _)| *bound == id);
        let missing = spec.constants().iter().find(|constant| !is_bound(constant.id));
        missing.map_or(Ok(()), |constant| Err(unbound(constant).at(&constant.span)))
    }
}

pub fn unbound(constant: &Symbol) -> Error {
    Error::input(format!("the constant `{}` has no value", constant.name))
        .help(format!("give it one, as in `const {0} = 3`, or make it a model value with `values {0}`", constant.name))
}

fn as_written(spec: &Spec, Reference { symbol, through }: &Reference) -> Key {
    (symbol.id, Some(spec.copies(symbol, through)))
}

fn target(spec: &Spec, binding: &Binding) -> Result<Option<(Key, Reference)>> {
    let Word { name, span } = &binding.name;
    let found = match &binding.module {
        None => spec.lookup(name).map(|reference| (as_written(spec, &reference), reference)),
        Some(module) => {
            let missing = || Error::input(format!("the spec uses no module `{module}`")).at(span);
            let reference = spec.module(module).ok_or_else(missing)?.lookup(name);
            reference.map(|reference| ((reference.symbol.id, None), reference))
        }
    };
    if found.as_ref().is_some_and(|(_, reference)| reference.symbol.kind == SymbolKind::Variable) {
        return Err(Error::input(format!("`{name}` is a variable, and cannot be replaced")).at(span));
    }
    Ok(found)
}

fn check_arity(binding: &Binding, symbol: &Symbol, given: usize) -> Result<()> {
    if symbol.parameters.len() == given {
        return Ok(());
    }
    let message =
        format!("`{}` takes {} arguments, and what replaces it takes {given}", symbol.name, symbol.parameters.len());
    Err(Error::input(message).at(&binding.name.span).label(&symbol.span, "declared here"))
}

fn unknown(spec: &Spec, word: &Word) -> Error {
    let hint = did_you_mean(&word.name, spec.names().map(|name| &**name));
    Error::input(format!("the spec has no `{}`", word.name)).at(&word.span).maybe_help(hint)
}

fn value_of(literal: &Literal) -> Value {
    match literal {
        Literal::Int(number) => Value::int(*number),
        Literal::Str(text) => Value::string(text),
        Literal::Bool(truth) => Value::bool(*truth),
        Literal::Model(name) => Value::model(name),
        Literal::Set(members) => Value::set(members.iter().map(value_of)).shared(),
    }
}
