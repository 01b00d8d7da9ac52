//! Short formulas that distinguish one state from some others, or one record from the rest of a set.

use eval::At;
use tla::{Argument, Clause};
use value::{Change, ChangeKind, State, Value, diff};

use super::Stepper;
use crate::witness::plan::code;

/// At most this many differences within one variable are tried.
const MOST_TRIED: usize = 16;

impl Stepper {
    /// Conjuncts that are true of `wanted`, false of the others, and can be evaluated in all of `met`. They name only
    /// variables that every variant has, so some of the others may be left. `prime` follows each variable.
    pub fn distinguishing(
        &mut self,
        wanted: &State,
        mut others: Vec<&State>,
        met: &[&State],
        prime: &str,
    ) -> Vec<String> {
        let (mut conjuncts, mut met) = (Vec::new(), met.to_vec());
        while let Some(other) = others.pop() {
            let facts = self.differences(other, wanted, prime).into_iter().filter_map(|fact| {
                let passing = self.passing(&fact, &met)?;
                let left: Vec<&State> = others.iter().copied().filter(|state| passing.contains(state)).collect();
                (passing.contains(wanted) && !passing.contains(other)).then_some((fact, left, passing))
            });
            if let Some((fact, left, passing)) = facts.min_by_key(|(fact, left, _)| (left.len(), fact.len())) {
                conjuncts.push(fact);
                met.retain(|state| passing.contains(state));
                others = left;
            }
        }
        conjuncts
    }

    /// The set from which `next` takes an argument, and tests on `name` that only this record of the set passes.
    pub fn picked(
        &mut self,
        action: &str,
        position: usize,
        record: &Value,
        name: &str,
        state: &State,
    ) -> Option<(String, Vec<String>)> {
        let variant = self.variant();
        let fields = record.as_function().filter(|fields| fields.is_record())?;
        let mut sets = variant.sites().iter().filter(|site| site.action == action).filter_map(|site| {
            let Argument::Bound(bound) = site.arguments.get(position)? else { return None };
            site.path.as_ref()?.iter().find_map(|clause| match clause {
                Clause::Bind { pattern, set } if pattern == bound => Some(set),
                _ => None,
            })
        });
        let (set, mut rivals) = sets.find_map(|set| {
            let members = self.engine.evaluator.value(&self.engine.compile(code![set]).ok()?, At::state(state)).ok()?;
            members.as_set()?.contains(record).then(|| Some((set, members.as_set()?.to_vec())))?
        })?;
        rivals.retain(|rival| rival != record);
        let mut tests = Vec::new();
        // A message is known by its kind, so that field comes first even where it is not needed.
        while !rivals.is_empty() || tests.is_empty() {
            let is_shared = |(key, _): &(Value, &Value)| rivals.iter().all(|rival| rival.applied_to(key).is_some());
            let alike =
                |key: &Value, value: &Value| rivals.iter().filter(|rival| rival.applied_to(key) == Some(value)).count();
            let is_kind = |key: &Value| tests.is_empty() && key.as_str().is_some_and(is_kind_field);
            let useful = fields
                .entries()
                .filter(is_shared)
                .filter(|(key, value)| tests.is_empty() || alike(key, value) < rivals.len());
            let (key, value) =
                useful.min_by_key(|(key, value)| (!is_kind(key), !value.is_scalar(), alike(key, value)))?;
            tests.push(format!("{name}.{} = {}", key.as_str()?, self.literal(value, 0)));
            rivals.retain(|rival| rival.applied_to(&key) == Some(value));
        }
        Some((without_brackets(set).to_owned(), tests))
    }

    /// Nothing if the formula cannot be evaluated in one of them.
    fn passing<'a>(&mut self, fact: &str, states: &[&'a State]) -> Option<rustc_hash::FxHashSet<&'a State>> {
        let formula = self.engine.compile(code![fact]).ok()?;
        let mut passing = rustc_hash::FxHashSet::default();
        for &state in states {
            if self.engine.evaluator.truth(&formula, At::step(state, state)).ok()? {
                passing.insert(state);
            }
        }
        Some(passing)
    }

    fn differences(&self, other: &State, wanted: &State, prime: &str) -> Vec<String> {
        let mut facts = Vec::new();
        let values = other.values().iter().zip(wanted.values());
        for (name, (other, wanted)) in self.engine.variant.variables().into_iter().zip(values) {
            if other != wanted && self.variants.iter().all(|variant| variant.variables().contains(&name)) {
                let variable = format!("{name}{prime}");
                let [other, wanted] = &[other, wanted].map(|value| self.engine.variant.aliased(value));
                let within = diff(other, wanted).into_iter().flat_map(|change| self.facts(&variable, change));
                facts.extend(within.take(MOST_TRIED));
                facts.push(format!("{variable} = {}", self.literal(wanted, 0)));
            }
        }
        facts
    }

    fn facts(&self, variable: &str, mut change: Change) -> Vec<String> {
        let place = format!("{variable}{}", change.path_text());
        let key = change.path.pop().map(|key| self.literal(&key, 0)).unwrap_or_default();
        let around = format!("{variable}{}", change.path_text());
        let membership = |sign: &str, members: &[Value]| {
            let first = members.iter().take(MOST_TRIED / 2);
            first.map(|member| format!("{} {sign} {place}", self.literal(member, 0))).collect::<Vec<_>>()
        };
        match &change.kind {
            ChangeKind::Replaced { after, .. } => vec![format!("{place} = {}", self.literal(after, 0))],
            ChangeKind::Added(_) => vec![format!(r"{key} \in DOMAIN {around}")],
            ChangeKind::Removed(_) => vec![format!(r"{key} \notin DOMAIN {around}")],
            ChangeKind::Members { added, removed } => {
                [membership(r"\in", added), membership(r"\notin", removed)].concat()
            }
        }
    }

    /// The value as TLA+, without `:>` where a spec lacks it.
    pub fn literal(&self, value: &Value, depth: usize) -> String {
        let value = &self.engine.variant.aliased(value);
        let text = value.to_string();
        if !text.contains(" :> ") || self.variants.iter().all(|variant| variant.spec.lookup(":>").is_some()) {
            return text;
        }
        let inner = |value: &Value| self.literal(value, depth + 1);
        let list = |values: &[Value]| values.iter().map(inner).collect::<Vec<_>>().join(", ");
        match (value.as_set(), value.as_tuple(), value.as_function()) {
            (Some(members), ..) => format!("{{{}}}", list(members)),
            (_, Some(items), _) => format!("<<{}>>", list(items)),
            (.., Some(function)) => {
                let name = self.engine.variant.names.fresh(&format!("key{}", depth + 1));
                let arms =
                    function.entries().map(|(key, value)| format!("{name} = {} -> {}", inner(&key), inner(value)));
                format!(
                    r"[{name} \in {} |-> CASE {}]",
                    inner(&function.domain()),
                    arms.collect::<Vec<_>>().join(" [] ")
                )
            }
            _ => text,
        }
    }
}

fn is_kind_field(name: &str) -> bool {
    ["type", "kind", "tag"].iter().any(|ending| name.to_lowercase().ends_with(ending))
}

/// An operand without the pair of brackets around it, if it has one.
fn without_brackets(operand: &str) -> &str {
    operand.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')).unwrap_or(operand)
}
