//! Takes a step again in another state: the same alternative, with the same arguments or the most similar ones.

use base::Result;
use value::{State, Value, View};

use super::processes::Processes;
use crate::system::{Selection, TransitionSystem};

#[derive(Clone)]
pub struct Step {
    pub alternative: usize,
    pub arguments: Vec<Value>,
    /// The state that it led to.
    pub state: State,
}

pub struct Replayer<'a> {
    pub system: &'a mut dyn TransitionSystem,
    pub processes: &'a Processes,
    ranks: Vec<u32>,
}

impl<'a> Replayer<'a> {
    pub fn new(system: &'a mut dyn TransitionSystem, processes: &'a Processes) -> Self {
        Self { ranks: vec![u32::MAX; system.alternatives()], system, processes }
    }

    /// Nothing if a step cannot be found again, as happens when a spec draws random numbers.
    pub fn label(&mut self, trace: &[State]) -> Result<Option<Vec<Step>>> {
        let (ranks, mut steps) = (vec![1; self.ranks.len()], Vec::new());
        for (depth, pair) in trace.windows(2).enumerate() {
            let selection = Selection { ranks: &ranks, shuffle: None, is_reversed: false, may_bind: &|_, _| true };
            self.system.selected_successors(&pair[0], depth, selection, &mut |alternative, arguments, state| {
                if state == pair[1] && steps.len() == depth {
                    steps.push(Step { alternative, arguments: arguments.to_vec(), state });
                }
                if steps.len() == depth { u32::MAX } else { 0 }
            })?;
            if steps.len() == depth {
                return Ok(None);
            }
        }
        Ok(Some(steps))
    }

    pub fn exactly(&mut self, like: &Step, from: &State, depth: usize) -> Result<Option<Step>> {
        self.most_similar(like, (from, depth), &|position, value| like.arguments.get(position) == Some(value))
    }

    /// With any arguments that name the same processes.
    pub fn loosely(&mut self, like: &Step, from: &State, depth: usize) -> Result<Option<Step>> {
        let processes = self.processes;
        self.most_similar(like, (from, depth), &|position, value| {
            like.arguments.get(position).is_none_or(|own| processes.named_in(own) == processes.named_in(value))
        })
    }

    /// Some step of an alternative, if there is one.
    pub fn any(&mut self, alternative: usize, seed: u64, from: &State, depth: usize) -> Result<Option<Step>> {
        let mut taken = None;
        self.each_step(alternative, (from, depth), Some(seed), &|_, _| true, &mut |step| {
            taken = Some(step);
            false
        })?;
        Ok(taken)
    }

    fn most_similar(
        &mut self,
        like: &Step,
        from: (&State, usize),
        may_bind: &dyn Fn(usize, &Value) -> bool,
    ) -> Result<Option<Step>> {
        let merit = |step: &Step| {
            let arguments = step.arguments.iter().zip(&like.arguments).map(|(one, other)| similarity(one, other));
            (arguments.sum::<f32>(), similarity(step.state.as_value(), like.state.as_value()))
        };
        let mut best: Option<Step> = None;
        self.each_step(like.alternative, from, None, may_bind, &mut |step| {
            if best.as_ref().is_none_or(|best| merit(&step) > merit(best)) {
                best = Some(step);
            }
            true
        })?;
        Ok(best)
    }

    /// Of those that change the state, as long as `visit` returns true.
    fn each_step(
        &mut self,
        alternative: usize,
        (from, depth): (&State, usize),
        shuffle: Option<u64>,
        may_bind: &dyn Fn(usize, &Value) -> bool,
        visit: &mut dyn FnMut(Step) -> bool,
    ) -> Result<()> {
        self.ranks.fill(u32::MAX);
        self.ranks[alternative] = 0;
        let selection = Selection { ranks: &self.ranks, shuffle, is_reversed: false, may_bind };
        self.system.selected_successors(from, depth, selection, &mut |alternative, arguments, state| {
            u32::from(state == *from || visit(Step { alternative, arguments: arguments.to_vec(), state }))
        })
    }
}

/// From 0 for values that have nothing in common, to 1 for equal ones.
fn similarity(one: &Value, other: &Value) -> f32 {
    match (one.view(), other.view()) {
        _ if one == other => 1.0,
        (View::Int(one), View::Int(other)) => 0.5 / one.abs_diff(other) as f32,
        (View::Set(one), View::Set(other)) => {
            let shared = one.iter().filter(|member| other.binary_search(member).is_ok()).count();
            shared as f32 / one.len().max(other.len()) as f32
        }
        (View::Function(one), View::Function(other)) => {
            let parts = one.entries().filter_map(|(key, value)| Some(similarity(value, other.get(&key)?)));
            parts.sum::<f32>() / one.len().max(other.len()) as f32
        }
        _ => 0.0,
    }
}
