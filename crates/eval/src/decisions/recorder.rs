//! What an evaluation reads of its state and what it assigns, while it is being recorded.

use base::{Error, Result};
use value::{State, Value};

use super::derive::Draft;
use super::probes::{ProbeId, Probes};
use crate::context::Context;

/// An evaluation that reads more is not worth a record.
const MOST_OBSERVATIONS: usize = 48;
/// While recording, nothing that depends on the state is remembered, so a recursion could take far longer than usual.
const MOST_STEPS: usize = 1 << 12;
const MOST_OUTCOMES: usize = 256;

/// The variables that a step changes.
pub type Changes = Vec<(usize, Draft)>;

#[derive(Default)]
pub struct Recorder {
    pub(super) probes: Probes,
    pub(super) record: Record,
}

#[derive(Default)]
pub struct Record {
    /// Under a prime, the context does not have it.
    state: Option<State>,
    /// Their answers settle all that the evaluation did.
    pub observed: Vec<ProbeId>,
    pub outcomes: Vec<Changes>,
    /// Assignments that led to no successor. They could fail in another state all the same.
    pub fruitless: Changes,
    /// The assignments that are in force.
    assigned: Changes,
    steps: usize,
    /// Evaluation goes on after some errors, so an error alone would not tell.
    pub is_abandoned: bool,
}

impl Record {
    /// Every record depends on the values that are bound around its case.
    pub fn new(state: &State, bound: &[ProbeId]) -> Self {
        Self { state: Some(state.clone()), observed: bound.to_vec(), ..Self::default() }
    }
}

impl Recorder {
    fn value(&self, context: &Context, probe: ProbeId) -> Option<Value> {
        self.probes.value(context, self.record.state.as_ref()?.values(), probe)
    }

    pub(super) fn is_settled(&self, probe: ProbeId) -> bool {
        self.probes.lineage(probe).any(|probe| self.record.observed.contains(&probe))
    }
}

impl Context<'_> {
    /// The answer to a probe, on which the record then depends.
    #[cold]
    pub fn observe(&self, probe: ProbeId) -> Result<Value> {
        self.count_recorded_step()?;
        let mut recorder = self.thread.recorder.borrow_mut();
        if !recorder.is_settled(probe) {
            recorder.record.observed.push(probe);
        }
        let fits = recorder.record.observed.len() <= MOST_OBSERVATIONS;
        let answer = recorder.value(self, probe).filter(|_| fits);
        drop(recorder);
        answer.ok_or_else(|| self.abandon_record())
    }

    pub(super) fn count_recorded_step(&self) -> Result<()> {
        let mut recorder = self.thread.recorder.borrow_mut();
        self.count_work(2);
        recorder.record.steps += 1;
        let fits = recorder.record.steps <= MOST_STEPS;
        drop(recorder);
        if fits { Ok(()) } else { Err(self.abandon_record()) }
    }

    /// The answer to a probe. The caller sees to it that the record does not depend on it unnoticed.
    pub(super) fn unobserved(&self, probe: ProbeId) -> Option<Value> {
        self.thread.recorder.borrow().value(self, probe)
    }

    #[cold]
    pub fn abandon_record(&self) -> Error {
        self.thread.recorder.borrow_mut().record.is_abandoned = true;
        Error::unsupported("this evaluation cannot be recorded")
    }

    /// Runs `then` with an assignment in force.
    pub(super) fn with_change(
        &self,
        variable: usize,
        draft: Draft,
        then: impl FnOnce() -> Result<bool>,
    ) -> Result<bool> {
        let record = || std::cell::RefMut::map(self.thread.recorder.borrow_mut(), |recorder| &mut recorder.record);
        let before = record().outcomes.len();
        record().assigned.push((variable, draft));
        let result = then();
        let mut record = record();
        let change = record.assigned.pop().filter(|(_, draft)| !matches!(draft, Draft::Keep | Draft::Replace(_)));
        if record.outcomes.len() == before {
            record.fruitless.extend(change);
        }
        record.is_abandoned |= record.fruitless.len() > MOST_OUTCOMES;
        result
    }

    /// That of the innermost assignment to this variable.
    pub(super) fn draft_in_force(&self, variable: usize) -> Result<Draft> {
        let recorder = self.thread.recorder.borrow();
        let draft =
            recorder.record.assigned.iter().rfind(|(known, _)| *known == variable).map(|(_, draft)| draft.clone());
        drop(recorder);
        draft.ok_or_else(|| self.abandon_record())
    }

    /// Every variable has its next value.
    pub(super) fn note_outcome(&self) -> Result<()> {
        let mut recorder = self.thread.recorder.borrow_mut();
        let Record { outcomes, assigned, .. } = &mut recorder.record;
        outcomes.push(assigned.clone());
        let fits = outcomes.len() <= MOST_OUTCOMES;
        drop(recorder);
        if fits { Ok(()) } else { Err(self.abandon_record()) }
    }
}
