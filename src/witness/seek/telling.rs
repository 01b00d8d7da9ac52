//! A few short formulas that tell one state from some others.

use eval::At;
use value::{Change, ChangeKind, State, Value, diff};

use super::Stepper;
use crate::witness::plan::code;

/// Of the differences within one variable, so many are tried.
const MOST_TRIED: usize = 16;

impl Stepper {
    /// Conjuncts that are true of `wanted`, false of the others, and can be evaluated in all of `met`. They name only
    /// variables that every variant has, so some of the others may be left. `prime` follows each variable.
    pub fn telling(&mut self, wanted: &State, mut others: Vec<&State>, met: &[&State], prime: &str) -> Vec<String> {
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
    pub(super) fn literal(&self, value: &Value, depth: usize) -> String {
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
