//! A trace's entries in terms of a spec: its variables by position, and an action's arguments in order.

use base::{Error, Name, Result, Span, counted, did_you_mean};
use indexmap::IndexSet;
use value::{State, Value};

use super::actions::Actions;
use super::read::{Trace, TraceEntry, unnest};
use super::seen::{Difference, Seen};

pub struct Observed {
    pub span: Option<Span>,
    pub action: Option<String>,
    /// One for each parameter, or none at all.
    pub arguments: Vec<Option<Seen>>,
    pub variables: Vec<(usize, Seen)>,
}

impl Observed {
    pub fn fits(&self, state: &State) -> bool {
        self.variables.iter().all(|(position, seen)| seen.matches(&state.values()[*position]))
    }

    pub fn fits_arguments(&self, arguments: &[Value]) -> bool {
        self.arguments.iter().zip(arguments).all(|(seen, value)| seen.as_ref().is_none_or(|seen| seen.matches(value)))
    }

    /// Each with the position of its variable.
    pub fn differences(&self, state: &State) -> Vec<(usize, Difference)> {
        let each =
            self.variables.iter().map(|(position, seen)| (*position, seen.differences(&state.values()[*position])));
        each.flat_map(|(position, found)| found.into_iter().map(move |difference| (position, difference))).collect()
    }

    /// Of some states, the one that differs least.
    pub fn closest<T>(&self, all: impl IntoIterator<Item = T>, state: impl Fn(&T) -> &State) -> Option<T> {
        all.into_iter().min_by_key(|each| self.differences(state(each)).len())
    }
}

/// Says in a note which of the trace's names the spec does not have.
pub fn observe(trace: &Trace, actions: &mut Actions, notes: &mut Vec<String>) -> Result<Vec<Observed>> {
    let variant = actions.engine.variant.clone();
    let (variables, mut ignored, mut all) = (variant.variables(), IndexSet::new(), Vec::new());
    for (number, entry) in trace.entries.iter().enumerate() {
        let mut entry = entry.clone();
        let at = |error: Error, entry: &TraceEntry| entry.span.as_ref().map_or(error.clone(), |span| error.at(span));
        let mut arguments = entry.arguments.iter().flatten().cloned().map(Some).collect();
        if trace.is_log {
            unnest(&mut entry, &|name| variables.iter().any(|variable| **variable == *name));
            if number > 0 {
                arguments = in_order(&mut entry, actions).map_err(|error| at(error, &entry))?;
            }
        }
        let mut observed =
            Observed { span: entry.span.clone(), action: entry.action.clone(), arguments, variables: Vec::new() };
        for (name, seen) in &entry.fields {
            match position(name, &variables) {
                Some(position) => observed.variables.push((position, seen.clone())),
                None if variant.spec.constants().iter().any(|constant| *constant.name == **name) => {}
                None => drop(ignored.insert(name.clone())),
            }
        }
        let is_blank = observed.variables.is_empty() && !(trace.is_log && (number == 0 || entry.action.is_some()));
        if is_blank {
            let what = if trace.is_log { "this names no action, and" } else { "the trace gives" };
            let help = format!("the variables of {} are: {}", variant.places.module, variables.join(", "));
            return Err(at(Error::input(format!("{what} no variable of the spec")).help(help), &entry));
        }
        all.push(observed);
    }
    notes.extend(ignored.iter().map(|name| {
        let nearest = did_you_mean(name, variables.iter().map(|variable| &**variable));
        let hint = nearest.map_or(String::new(), |nearest| format!("; {nearest}"));
        format!("{name:?} is no variable of {}, and is ignored{hint}", variant.places.module)
    }));
    Ok(all)
}

/// Quint writes `module::name`, and `module_name` in the TLA+ that it compiles to.
fn position(name: &str, variables: &[Name]) -> Option<usize> {
    let spellings = [name, &name.replace("::", "_"), name.rsplit("::").next().unwrap_or(name)];
    spellings.iter().find_map(|spelling| variables.iter().position(|variable| **variable == **spelling))
}

/// The arguments that a line of a log gives, in a list, in an object, or as fields of its own.
fn in_order(entry: &mut TraceEntry, actions: &mut Actions) -> Result<Vec<Option<Seen>>> {
    let Some(name) = &entry.action else { return Ok(Vec::new()) };
    let variant = actions.engine.variant.clone();
    let Some(action) = actions.named(name) else {
        let names: IndexSet<&str> = variant.sites().iter().map(|site| site.action.as_str()).collect();
        let listed = || format!("its actions are: {}", Vec::from_iter(names.iter().copied()).join(", "));
        let help = did_you_mean(name, names.iter().copied()).unwrap_or_else(listed);
        return Err(Error::input(format!("the spec has no action {name:?}")).help(help));
    };
    let form = format!("it is defined as {name}({})", action.parameters.join(", "));
    if let Some(given) = entry.arguments.take().filter(|given| !given.is_empty()) {
        if given.len() != action.parameters.len() {
            let message =
                format!("`{name}` takes {}, not {}", counted(action.parameters.len(), "argument"), given.len());
            return Err(Error::input(message).help(form));
        }
        return Ok(given.into_iter().map(Some).collect());
    }
    if let Some((unknown, _)) = entry.named_arguments.iter().find(|(given, _)| !action.parameters.contains(given)) {
        return Err(Error::input(format!("`{name}` has no parameter {unknown:?}")).help(form));
    }
    let mut given = std::mem::take(&mut entry.named_arguments);
    given.extend(entry.fields.extract_if(.., |(field, _)| {
        action.parameters.contains(field) && variant.spec.variables().iter().all(|variable| *variable.name != **field)
    }));
    let argument = |parameter: &String| given.iter().find(|(name, _)| name == parameter).map(|(_, seen)| seen.clone());
    Ok(action.parameters.iter().map(argument).collect())
}
