//! The loop of a `forever` in an `MCtrace`. TLC cannot report that no behaviour is fair, so the module keeps count itself.

use serde_json::json;
use tla::liveness::{Binder, Form, Temporal};

use super::liveness::Behaviours;
use super::preamble::Listed;
use super::template::Blocks;
use super::vocabulary::{LassoVocabulary, Vocabulary};
use crate::witness::plan::{Code, Forever, Plan, code};

pub struct Lasso<'a> {
    pub plan: &'a Plan,
    pub forever: &'a Forever,
    pub words: &'a Vocabulary,
    pub names: &'a LassoVocabulary,
    /// Whether the module must fail if the loop is unfair.
    pub tracks_fairness: bool,
}

/// Sets of conditions, each a tuple of its number, its line and the values of its quantifiers.
#[derive(Default)]
struct Conditions {
    owed: Vec<String>,
    met_in_state: Vec<String>,
    met_by_step: Vec<String>,
}

impl Lasso<'_> {
    /// For `templates/lasso.hbs`.
    pub fn data(&self, blocks: &Blocks) -> serde_json::Value {
        let (variant, mut conditions) = (&self.plan.variant, Conditions::default());
        conditions.add(&variant.fairness.formula, &[]);
        let union = |sets: Vec<String>| {
            blocks.add(Code::joined(sets.into_iter().chain(["{}".into()]).map(|set| code![set]), " \\cup\n"))
        };
        let each = variant.variables().into_iter().zip(1..);
        let restored = each.map(|(name, at): (_, usize)| code![format!("{name}' = {}.start[{at}]", self.names.record)]);
        let view = self.plan.view();
        json!({
            "entry": self.forever.start - 1,
            "start": self.forever.start,
            "end": self.plan.last(),
            "tracks": self.tracks_fairness,
            "jumps": view.is_some(),
            "restore": blocks.add(if view.is_some() { Code::all(restored) } else { code!["UNCHANGED ", self.words.spec_variables] }),
            "view": blocks.add(view.unwrap_or_else(|| code![self.words.spec_variables])),
            "owed": union(conditions.owed),
            "met_in_state": union(conditions.met_in_state),
            "met_by_step": union(conditions.met_by_step),
        })
    }

    pub fn goal(&self) -> Code {
        let LassoVocabulary { is_closed, is_fair, .. } = self.names;
        code![if self.tracks_fairness { format!(r"{is_closed} /\ {is_fair}") } else { is_closed.clone() }]
    }

    /// Invariants that say why the furthest run fell short of the goal, if it got to the end of the loop.
    pub fn list_shortfalls(&self, listed: &mut Listed) {
        let Vocabulary { run, point, .. } = self.words;
        let last_run = format!(r#"{run} = "last" /\ {point} = {} => "#, self.plan.last());
        listed.invariant(&self.plan.variant, "LoopCloses", code![last_run, self.names.is_closed]);
        if self.tracks_fairness {
            listed.invariant(&self.plan.variant, "LoopIsFair", code![last_run, self.names.is_fair]);
        }
    }

    /// Under a view, going back to the start of the loop changes the spec's variables. This is true of that move alone.
    pub fn jump(&self) -> Option<String> {
        self.plan.view().map(|_| format!("{} = {}", self.words.point, self.plan.last()))
    }

    pub fn behaviours(&self) -> Behaviours {
        let Vocabulary { run, point, steps, turns, .. } = self.words;
        Behaviours {
            next: format!(r"{steps} \/ {turns} \/ {}", self.names.again),
            recurrence: format!(
                r#"[]<>({point} = {} /\ {run} = "going") /\ []<>({point} = {})"#,
                self.forever.start,
                self.plan.last()
            ),
            bounds: Vec::new(),
        }
    }
}

impl Conditions {
    /// Leaves out what is neither `WF`, `SF` nor `[]<>`.
    fn add(&mut self, formula: &Temporal, binders: &[&Binder]) {
        let never = || "FALSE".to_owned();
        let (kind, owed, met_in_state, met_by_step) = match &*formula.form {
            Form::And(parts) => return parts.iter().for_each(|part| self.add(part, binders)),
            Form::Forall(binder, body) => return self.add(body, &[binders, &[binder]].concat()),
            Form::Fair { is_strong: true, enabled, step } => ("SF", enabled.text.clone(), never(), step.text()),
            Form::Fair { enabled, step, .. } => ("WF", "TRUE".to_owned(), format!("~{}", enabled.text), step.text()),
            Form::Always(inner) => match if let Form::Eventually(goal) = &*inner.form { &*goal.form } else { return } {
                Form::Predicate(goal) => ("[]<>", "TRUE".to_owned(), goal.text.clone(), never()),
                Form::Step(goal) => ("[]<>", "TRUE".to_owned(), never(), goal.text()),
                _ => return,
            },
            _ => return,
        };
        let values: String =
            binders.iter().flat_map(|binder| &binder.names).map(|(name, _)| format!(", {name}")).collect();
        let name =
            format!(r#"<<{}, "{kind} at line {}"{values}>>"#, self.owed.len() + 1, formula.span.written().line());
        for (sets, test) in
            [(&mut self.owed, owed), (&mut self.met_in_state, met_in_state), (&mut self.met_by_step, met_by_step)]
        {
            let own =
                if test == "TRUE" { format!("{{{name}}}") } else { format!("(IF {test} THEN {{{name}}} ELSE {{}})") };
            let quantified =
                |set, binder: &&Binder| format!(r"(UNION {{{set} : {} \in {}}})", binder.pattern(), binder.set);
            sets.extend((test != "FALSE").then(|| binders.iter().rev().fold(own, quantified)));
        }
    }
}
