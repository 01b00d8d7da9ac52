//! The names that an `MCtrace` makes up.

use crate::witness::plan::{Code, Plan, code};

/// The names that the template uses. Without loops, the point, the steps and the moves are one number.
#[derive(serde::Serialize)]
pub struct Vocabulary {
    pub point: String,
    pub step: String,
    pub moves: String,
    pub rounds: String,
    pub run: String,
    pub spec_variables: String,
    pub start: String,
    pub go: String,
    pub stay: String,
    pub here: String,
    pub there: String,
    pub gather: String,
    pub successors: String,
    pub any_successor: String,
    pub halfway: String,
    pub not_halfway: String,
    pub was_halfway: String,
    pub steps: String,
    pub turns: String,
    pub goal: String,
    pub give_up: String,
    pub completion: String,
    pub trace_init: String,
    pub trace_next: String,
    /// Where the module goes round the loop of a `forever` again and again.
    pub lasso: Option<LassoVocabulary>,
}

#[derive(serde::Serialize)]
pub struct LassoVocabulary {
    pub record: String,
    pub view: String,
    pub owed: String,
    pub met_in_state: String,
    pub met_by_step: String,
    pub is_fair: String,
    pub is_closed: String,
    pub track: String,
    pub again: String,
}

impl Vocabulary {
    /// `completion` is the stem of the invariant that fails if the script stops short.
    pub fn new(plan: &Plan, completion: &str, repeats_loop: bool) -> Self {
        let fresh = |stem: &str| plan.variant.names.fresh(stem);
        let counter = |stem: &str| fresh(if plan.has_loops() { stem } else { "step" });
        Self {
            point: counter("point"),
            step: counter("step"),
            moves: counter("moves"),
            rounds: fresh("rounds"),
            run: fresh("run"),
            spec_variables: fresh("SpecVariables"),
            start: fresh("Start"),
            go: fresh("Go"),
            stay: fresh("Stay"),
            here: fresh("here"),
            there: fresh("there"),
            gather: fresh("Gather"),
            successors: fresh("Successors"),
            any_successor: fresh("AnyStepOfNext"),
            halfway: fresh("IsHalfway"),
            not_halfway: fresh("NotYetHalfway"),
            was_halfway: fresh("WasHalfway"),
            steps: fresh("Steps"),
            turns: fresh("LoopTests"),
            goal: fresh("Goal"),
            give_up: fresh("GiveUp"),
            completion: fresh(completion),
            trace_init: fresh("TraceInit"),
            trace_next: fresh("TraceNext"),
            lasso: repeats_loop.then(|| LassoVocabulary {
                record: fresh("loop"),
                view: fresh("LoopState"),
                owed: fresh("FairnessOwed"),
                met_in_state: fresh("FairnessMetInState"),
                met_by_step: fresh("FairnessMetByStep"),
                is_fair: fresh("IsFairSoFar"),
                is_closed: fresh("IsBackAtLoopStart"),
                track: fresh("TrackLoop"),
                again: fresh("NextRound"),
            }),
        }
    }

    pub fn behaviour(&self) -> [(&'static str, Vec<String>); 2] {
        [("INIT", vec![self.trace_init.clone()]), ("NEXT", vec![self.trace_next.clone()])]
    }

    /// The variables that count a run's progress, as a list.
    pub fn counters(&self, plan: &Plan) -> String {
        if plan.has_loops() {
            let record = self.lasso.iter().map(|lasso| &*lasso.record);
            [&*self.point, &self.step, &self.rounds, &self.moves]
                .into_iter()
                .chain(record)
                .collect::<Vec<_>>()
                .join(", ")
        } else {
            self.step.clone()
        }
    }

    /// That `next` is enabled.
    pub fn can_go_on(&self, plan: &Plan) -> Code {
        if plan.variant.composes() {
            return code![format!("{} # {{}}", self.successors)];
        }
        code!["ENABLED ", plan.variant.next.code.as_operand()]
    }
}
