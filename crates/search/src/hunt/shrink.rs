//! Shortens a run by local search: edits its steps at random, takes them again, and keeps what still ends as it must.
//!
//! A step that is no longer enabled is skipped, so leaving out one step also removes those that depended on it.

use base::{Error, ErrorKind, Result};
use value::{State, Value};

use super::processes::Processes;
use super::random::Random;
use super::replay::{Replayer, Step};
use crate::system::{Check, TransitionSystem};
use crate::task::Search;

/// The share of the trials in which a step may take other arguments than it had.
const LOOSE_TRIALS: f32 = 0.6;
/// The share of the trials that may make the run longer, up to a fifth more than the best, to get out of a local minimum.
const LONGER_TRIALS: f32 = 0.3;
const ANOTHER_EDIT: f32 = 0.4;

/// How a run must end.
#[derive(Clone)]
pub enum Target {
    Broken(Check),
    /// In a state whose evaluation, or that of a step from it, fails in the same place as this.
    Failure(Error),
}

#[derive(Clone)]
pub struct Run {
    pub start: State,
    pub steps: Vec<Step>,
    /// What it ends with.
    pub target: Target,
}

#[derive(Clone)]
enum Planned {
    Like(Step),
    /// Some step of this alternative.
    Any(usize),
}

pub struct Shrinker<'a> {
    search: &'a Search,
    replayer: Replayer<'a>,
    random: &'a mut Random,
    /// How many steps it has tried to take.
    tried: u64,
}

impl Run {
    pub fn states(&self) -> Vec<State> {
        std::iter::once(&self.start).chain(self.steps.iter().map(|step| &step.state)).cloned().collect()
    }

    fn end(&self) -> &State {
        self.steps.last().map_or(&self.start, |step| &step.state)
    }
}

impl<'a> Shrinker<'a> {
    pub fn new(
        search: &'a Search,
        system: &'a mut dyn TransitionSystem,
        processes: &'a Processes,
        random: &'a mut Random,
    ) -> Self {
        Self { search, replayer: Replayer::new(system, processes), random, tried: 0 }
    }

    /// Tries about so many steps. Gives the shortest run that it met, if that has fewer steps than `to_beat`.
    pub fn improve(&mut self, run: &mut Run, to_beat: usize, effort: u64) -> Result<Option<Run>> {
        let (mut shortest, ceiling) = (None::<Run>, to_beat + to_beat / 5);
        while self.tried < effort && !run.steps.is_empty() {
            let mut plan: Vec<Planned> = run.steps.iter().cloned().map(Planned::Like).collect();
            let mut kept = self.edit(&mut plan);
            while self.random.chance(ANOTHER_EDIT) && !plan.is_empty() {
                kept = kept.min(self.edit(&mut plan));
            }
            self.tried += 1 + run.steps.len() as u64 / 16;
            let mut trial =
                Run { start: run.start.clone(), steps: run.steps[..kept].to_vec(), target: run.target.clone() };
            let most = if self.random.chance(LONGER_TRIALS) { ceiling.max(run.steps.len()) } else { run.steps.len() };
            match self.follow(&mut trial, &plan[kept..], most) {
                Ok(true) => {
                    if trial.steps.len() < shortest.as_ref().map_or(to_beat, |run| run.steps.len()) {
                        shortest = Some(trial.clone());
                    }
                    *run = trial;
                }
                Ok(false) => {}
                // An edit may lead to an evaluation error, which is not what is being shrunk.
                Err(error) if error.kind() == ErrorKind::BadInput => {}
                Err(error) => return Err(error),
            }
        }
        Ok(shortest)
    }

    /// Gives the number of steps at the start that it left as they were.
    fn edit(&mut self, plan: &mut Vec<Planned>) -> usize {
        let (random, processes) = (&mut *self.random, self.replayer.processes);
        let first = random.below(plan.len());
        let (rest, chosen) = (plan.len() - first, plan[first].clone());
        let (short, long) =
            (first..first + random.size(rest), first..plan.len().min(first + 1 + random.below(2 * rest)));
        let [one, other] = [(); 2].map(|()| random.below(processes.members.len()));
        match random.below(9) {
            0..=2 => drop(plan.drain(short)),
            3 => plan.extract_if(long, |step| step.alternative() == chosen.alternative()).for_each(drop),
            4 => plan.extract_if(long, |step| step.names(processes) >> one & 1 == 1).for_each(drop),
            5 if one != other => {
                let (one, other, is_swap) = (&processes.members[one], &processes.members[other], random.chance(0.5));
                let renaming = [(one, other), (other, one)];
                plan[long].iter_mut().for_each(|step| step.rename(&renaming[..1 + usize::from(is_swap)]));
            }
            6 => plan[first] = Planned::Any(chosen.alternative()),
            7 => plan.insert(first, Planned::Any(random.below(self.replayer.system.alternatives()))),
            _ => {
                let (span, is_forwards) = (&mut plan[long], random.chance(0.5));
                let count = random.size(span.len());
                if is_forwards { span.rotate_left(count) } else { span.rotate_right(count) }
            }
        }
        first
    }

    /// Whether the plan takes the run to its target within so many steps in all.
    fn follow(&mut self, run: &mut Run, plan: &[Planned], most: usize) -> Result<bool> {
        let is_loose = self.random.chance(LOOSE_TRIALS);
        for planned in plan {
            let (from, depth) = (run.end().clone(), run.steps.len());
            if depth == most {
                break;
            }
            self.tried += 1;
            let step = match planned {
                Planned::Like(like) => match self.replayer.exactly(like, &from, depth)? {
                    None if is_loose => self.replayer.loosely(like, &from, depth)?,
                    step => step,
                },
                Planned::Any(alternative) => self.replayer.any(*alternative, self.random.seed(), &from, depth)?,
            };
            let Some(step) = step else { continue };
            let (system, mut broken) = (&mut *self.replayer.system, Vec::new());
            system.check_step([&from, &step.state], depth, &[], &mut |check| broken.push(check))?;
            let checked = system.check_state(&step.state, depth + 1, &[], &mut |check| broken.push(check));
            let is_reached = match (&mut run.target, checked) {
                (Target::Failure(wanted), Err(error)) => adopt(wanted, error).map(|()| true)?,
                (Target::Broken(check), Ok(())) => broken.contains(check),
                (_, checked) => checked.map(|()| false)?,
            };
            // A run ends at its first violation, unless several are sought.
            if !is_reached && !broken.is_empty() && self.search.until.is_empty() {
                return Ok(false);
            }
            if is_reached || system.admits(&step.state, depth + 1, Some(&from))? {
                run.steps.push(step);
            }
            if is_reached {
                return Ok(true);
            }
        }
        let (end, depth) = (run.end().clone(), run.steps.len());
        match &mut run.target {
            Target::Broken(Check::Deadlock) => Ok(self.successors(&end, depth)?.is_empty()),
            Target::Broken(_) => Ok(false),
            Target::Failure(wanted) => match self.evaluate_steps(&end, depth) {
                Ok(()) => Ok(false),
                Err(error) => adopt(wanted, error).map(|()| true),
            },
        }
    }

    fn successors(&mut self, state: &State, depth: usize) -> Result<Vec<State>> {
        let mut successors = Vec::new();
        self.replayer.system.successors(state, depth, state.fingerprint(), &mut successors)?;
        self.tried += successors.len() as u64;
        Ok(successors)
    }

    fn evaluate_steps(&mut self, state: &State, depth: usize) -> Result<()> {
        for successor in self.successors(state, depth)? {
            self.replayer.system.check_step([state, &successor], depth, &[], &mut |_| ())?;
            self.replayer.system.admits(&successor, depth + 1, Some(state))?;
        }
        Ok(())
    }
}

/// Replaces the wanted error by one in the same place, whose message has the values of the new run.
fn adopt(wanted: &mut Error, error: Error) -> Result<()> {
    let place = |error: &Error| (error.kind(), error.labels().first().map(|label| label.span.clone()));
    if place(wanted) != place(&error) {
        return Err(error);
    }
    *wanted = error;
    Ok(())
}

impl Planned {
    fn alternative(&self) -> usize {
        match self {
            Self::Like(step) => step.alternative,
            Self::Any(alternative) => *alternative,
        }
    }

    /// The set of the processes among its arguments.
    fn names(&self, processes: &Processes) -> u32 {
        let Self::Like(step) = self else { return 0 };
        step.arguments.iter().fold(0, |all, argument| all | processes.named_in(argument))
    }

    fn rename(&mut self, renaming: &[(&Value, &Value)]) {
        if let Self::Like(step) = self {
            step.arguments.iter_mut().for_each(|argument| *argument = renamed(argument, renaming));
        }
    }
}

fn renamed(value: &Value, renaming: &[(&Value, &Value)]) -> Value {
    if let Some((_, to)) = renaming.iter().find(|(from, _)| *from == value) {
        return (*to).clone();
    }
    // A number inside a value is taken for a quantity.
    let inner = |part: &Value| if part.as_int().is_some() { part.clone() } else { renamed(part, renaming) };
    match (value.as_set(), value.as_function()) {
        (Some(members), _) => Value::set(members.iter().map(inner)),
        (_, Some(function)) => Value::function_on(&function.domain(), function.values().iter().map(inner)),
        _ => value.clone(),
    }
}
