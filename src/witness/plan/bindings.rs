//! Checks on what a variant binds, made before any engine starts.

use std::sync::Arc;

use base::{Error, Name, Result, Span, counted, did_you_mean};
use tla::{Binding, Bound, Level, Spec, Symbol, SymbolKind, Word};

use super::declared::{Declared, Replacement};

/// A definition of the spec that something else stands in for.
#[derive(Clone, Debug)]
pub struct Replaced {
    pub name: Name,
    /// `<- Other` or `= EXPR`.
    pub by: String,
}

/// Drops what TLC ignores: a cfg's `=` for a name that the spec lacks.
pub fn check(bindings: &mut Vec<Binding>, declared: &Declared, spec: &Spec, line: &Span) -> Result<()> {
    bindings.retain(|binding| matches!(binding.to, Bound::Definition(_)) || target(binding, spec).is_some());
    for binding in bindings.iter() {
        let Word { name, span } = &binding.name;
        let Some(symbol) = target(binding, spec) else {
            return Err(match &binding.module {
                Some(module) if spec.module(module).is_none() => {
                    let error = Error::input(format!("the spec uses no module `{module}`")).at(span);
                    error.maybe_help(did_you_mean(module, spec.modules().iter().map(|module| &*module.name)))
                }
                _ => unknown("constant or definition", name, span, spec),
            });
        };
        if symbol.kind == SymbolKind::Variable {
            let error = Error::input(format!("`{name}` is a variable, and cannot be bound")).at(span);
            return Err(error.help("to choose its first value, write an `init` line"));
        }
        let is_own_value = declared.values.contains(&span);
        let wanted = match &binding.to {
            Bound::Value(_) if is_own_value => 0,
            Bound::Value(_) => continue,
            Bound::Definition(by) => replacement(&symbol, by, spec)?.parameters.len(),
        };
        if symbol.parameters.len() != wanted {
            let message = format!(
                "`{name}` takes {}, and what replaces it takes {wanted}",
                counted(symbol.parameters.len(), "argument")
            );
            return Err(Error::input(message)
                .at(span)
                .help("`define` an operator with the same parameters, and `override` with that"));
        }
    }
    let is_unbound = |constant: &&Arc<Symbol>| bindings.iter().all(|binding| binding.name.name != constant.name);
    let unbound: Vec<&Arc<Symbol>> = spec.constants().iter().filter(is_unbound).collect();
    let Some(first) = unbound.first() else { return Ok(()) };
    let list = unbound.iter().map(|constant| format!("`{}`", constant.name)).collect::<Vec<_>>().join(", ");
    let message = if unbound.len() == 1 {
        format!("the constant {list} has no value")
    } else {
        format!("the constants {list} have no value")
    };
    let help = if first.parameters.is_empty() {
        format!("add `const {0} = ...`, or `values {0}` for a model value; `values ...` does so for all", first.name)
    } else {
        format!("`define` an operator, and add `override {} <- ThatOperator`", first.name)
    };
    Err(Error::input(message).at(line).label(&first.span, "declared here").help(help))
}

fn replacement(of: &Symbol, by: &Word, spec: &Spec) -> Result<Arc<Symbol>> {
    let found = spec.lookup(&by.name).ok_or_else(|| unknown("definition", &by.name, &by.span, spec))?.symbol;
    let Some(definition) = spec.definition(&found) else {
        let error = Error::input(format!("`{}` is not a definition", by.name)).at(&by.span);
        return Err(error.help(format!("write `const {} = {}`", of.name, by.name)));
    };
    if of.kind == SymbolKind::Constant && of.parameters.is_empty() && spec.level(&definition.body) > Level::Constant {
        let error = Error::input(format!("the constant `{}` cannot depend on a variable", of.name)).at(&by.span);
        return Err(error.help("give it a value that is the same in every state"));
    }
    Ok(found)
}

pub fn replaced(bindings: &[Binding], declared: &Declared, spec: &Spec) -> Vec<Replaced> {
    let of_definitions = bindings.iter().filter(|binding| {
        &*binding.name.name != "IOEnv"
            && target(binding, spec).is_some_and(|symbol| symbol.kind == SymbolKind::Definition)
    });
    of_definitions
        .map(|binding| Replaced { name: binding.name.name.clone(), by: right_side(binding, declared) })
        .collect()
}

/// A binding without its name, as the script or the cfg has it.
pub fn right_side(binding: &Binding, declared: &Declared) -> String {
    match declared.bindings.iter().find(|(name, _)| **name == binding.name.span) {
        Some((_, Replacement::Expression(value))) => format!("= {}", super::Code::of(value).one_line()),
        _ => binding.to_string()[binding.name.name.len()..].trim_start().to_owned(),
    }
}

fn target(binding: &Binding, spec: &Spec) -> Option<Arc<Symbol>> {
    let name = &binding.name.name;
    let found = binding.module.as_ref().map_or_else(|| spec.lookup(name), |module| spec.module(module)?.lookup(name));
    found.map(|reference| reference.symbol)
}

pub fn unknown(what: &str, name: &str, span: &Span, spec: &Spec) -> Error {
    let nearest = did_you_mean(name, spec.names().map(|name| &**name));
    let help = nearest.unwrap_or("the spec must have it, not as LOCAL, or the script must `define` it".into());
    Error::input(format!("there is no {what} `{name}`")).at(span).help(help)
}

/// A cfg makes a model value of any new name, so users expect a script to do so too.
pub(super) fn suggest_values(error: Error) -> Error {
    let Some(span) = error.labels().first().map(|label| &label.span) else { return error };
    let is_in_script = span.file.path.extension().is_none_or(|ending| ending != "tla" && ending != "cfg");
    let is_applied = span.file.text[span.range().end..].starts_with(['(', '[', '.', '!']);
    if !is_in_script || is_applied || error.message() != format!("unknown name `{}`", span.text()) {
        return error;
    }
    let hint =
        error.hint().filter(|hint| !hint.starts_with("a name must")).map_or(String::new(), |hint| format!("{hint}\n"));
    let help = format!("{hint}if it is a model value, declare it with `values {}`", span.text());
    error.help(help)
}
