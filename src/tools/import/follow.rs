//! Follows every run of the spec that fits a trace, entry by entry.

use base::{Error, Result};
use indexmap::IndexMap;
use system::interrupt;
use value::{State, Value};

use super::actions::{Actions, Call};
use super::observed::Observed;
use super::start::model_values;

/// How a run got to a state.
#[derive(Clone)]
pub struct Arrival {
    /// A position in the layer before.
    from: usize,
    by: By,
    is_broken: bool,
    /// Whether an invariant was broken before.
    was_broken: bool,
}

#[derive(Clone)]
pub enum By {
    /// The start, or an entry in which only variables that the spec lacks have changed.
    Staying,
    Next,
    Call(Call),
}

pub type Layer = IndexMap<State, Arrival, rustc_hash::FxBuildHasher>;

pub enum Followed {
    /// One run, with an item for each entry, and the number of states in which runs that fit end.
    Whole(Vec<(By, State)>, usize),
    /// No run gets from these states to the entry with this number.
    Parted(usize, Vec<State>),
}

pub struct Follower<'a> {
    pub actions: &'a mut Actions,
    pub is_log: bool,
}

impl Follower<'_> {
    pub fn follow(&mut self, starts: &[State], entries: &[Observed]) -> Result<Followed> {
        let mut layers = vec![Layer::default()];
        for state in starts {
            self.arrive(&mut layers[0], state.clone(), 0, By::Staying, false)?;
        }
        let (mut total, most) = (starts.len(), self.actions.engine.variant.limits.max_runs);
        for (number, entry) in entries.iter().enumerate().skip(1) {
            self.actions.engine.evaluator.set_level(number);
            let blame =
                |error: Error| entry.span.as_ref().map_or(error.clone(), |span| error.label(span, "on the way here"));
            let layer = self.next_layer(&layers[number - 1], entry, most.saturating_sub(total)).map_err(blame)?;
            if layer.is_empty() {
                return Ok(Followed::Parted(number, layers[number - 1].keys().cloned().collect()));
            }
            total += layer.len();
            layers.push(layer);
        }
        // A log is not accused of a violation that some run avoids. A counterexample ends in one.
        let ends = layers.last().into_iter().flat_map(|layer| layer.values().enumerate());
        let (count, best) =
            (ends.clone().count(), ends.min_by_key(|(_, end)| (end.was_broken, end.is_broken == self.is_log)));
        let (mut position, mut run) = (best.map_or(0, |(position, _)| position), Vec::new());
        for layer in layers.iter().rev() {
            let Some((state, arrival)) = layer.get_index(position) else { return Ok(Followed::Parted(0, Vec::new())) };
            run.push((arrival.by.clone(), state.clone()));
            position = arrival.from;
        }
        run.reverse();
        Ok(Followed::Whole(run, count))
    }

    /// The steps from a state that fit the entry's action and arguments, whatever its variables say.
    pub fn steps(&mut self, state: &State, entry: &Observed) -> Result<Vec<(By, State)>> {
        let mut steps = Vec::new();
        let Some(calls) = self.calls(state, entry)? else {
            return Ok(self.actions.successors(None, state)?.into_iter().map(|to| (By::Next, to)).collect());
        };
        for call in calls {
            let successors = self.actions.successors(Some(&call), state)?;
            steps.extend(successors.into_iter().map(|to| (By::Call(call.clone()), to)));
        }
        Ok(steps)
    }

    /// The calls that a line of a log may stand for. Nothing where any step will do.
    pub fn calls(&mut self, state: &State, entry: &Observed) -> Result<Option<Vec<Call>>> {
        let name = entry.action.as_ref().filter(|_| self.is_log);
        let Some((name, action)) = name.and_then(|name| Some((name, self.actions.named(name)?))) else {
            return Ok(None);
        };
        let tuples = match self.actions.arguments(&action, state)? {
            Some(tuples) => tuples,
            None => {
                let known = model_values(&self.actions.engine.variant);
                let given: Option<Vec<Value>> =
                    entry.arguments.iter().map(|seen| seen.as_ref()?.decode(None, &known)).collect();
                let unknown = || Error::input(format!("what `next` gives `{name}` as arguments cannot be read off"));
                vec![given.ok_or_else(|| unknown().help("log all the arguments of this action"))?]
            }
        };
        let fitting = tuples.into_iter().filter(|arguments| entry.fits_arguments(arguments));
        Ok(Some(fitting.map(|arguments| Call { action: name.clone(), arguments }).collect()))
    }

    fn next_layer(&mut self, before: &Layer, entry: &Observed, room: usize) -> Result<Layer> {
        let mut layer = Layer::default();
        for (from, (state, arrival)) in before.iter().enumerate() {
            interrupt::check()?;
            let mut steps = self.steps(state, entry)?;
            steps.retain(|(_, to)| entry.fits(to));
            let may_stay = if self.is_log { entry.action.is_none() } else { steps.is_empty() };
            steps.extend((may_stay && entry.fits(state)).then(|| (By::Staying, state.clone())));
            for (by, to) in steps {
                self.arrive(&mut layer, to, from, by, arrival.was_broken || arrival.is_broken)?;
            }
            if layer.len() > room {
                let most = self.actions.engine.variant.limits.max_runs;
                return Err(Error::limit(
                    format!("the runs that fit the trace have more than {most} states"),
                    "--max-runs",
                ));
            }
        }
        Ok(layer)
    }

    fn arrive(&mut self, layer: &mut Layer, state: State, from: usize, by: By, was_broken: bool) -> Result<()> {
        if layer.get(&state).is_none_or(|known| known.was_broken && !was_broken) {
            // An invariant that cannot be evaluated here is left to the run of the script.
            let broken = self.actions.engine.broken_in(&state, 0, &[]);
            let is_broken = broken.is_ok_and(|broken| !broken.is_empty());
            layer.insert(state, Arrival { from, by, is_broken, was_broken });
        }
        Ok(())
    }
}
