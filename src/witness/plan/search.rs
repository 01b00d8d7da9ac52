//! An `explore` as both engines take it.

use std::sync::Arc;
use std::time::Duration;

use ::search::Simulation;
use ::search::hunt::Hunt;
use base::{Error, Result};
use tla::{CallSite, Config};
use value::State;

use super::{Code, Explore, Plan, Term, Variant, Watch, code};

const USUAL_TRACES: u64 = 1000;
const USUAL_RNG: u64 = 1;

#[derive(Clone)]
pub struct SearchRequest<'a> {
    pub plan: &'a Plan,
    pub starts: Vec<State>,
    /// In steps from the starts.
    pub depth: Option<usize>,
    /// The scripted steps that led to the starts, the fewest if they differ.
    pub steps_before: usize,
    pub budget: Option<Duration>,
    pub walks: Option<Simulation>,
    /// Only the embedded engine can make one.
    pub hunt: Option<Arc<Hunt>>,
    /// The checks that must all be found broken before the search stops. With none, it stops at any fault.
    pub wanted: Vec<usize>,
    /// The checks that a start is known to break.
    pub known: Vec<usize>,
    pub deadlock: bool,
    /// What a step of `next` must meet to be taken at all.
    pub filter: Option<Code>,
    pub view: Option<Code>,
    pub symmetry: Option<&'a Term>,
    /// The checks to evaluate if the search completes and finds nothing.
    pub postconditions: Vec<usize>,
    /// The watches to ask about, with their numbers.
    pub watches: Vec<(usize, &'a Watch)>,
    /// The runs that led to the starts, which a liveness property sees too. Empty without steps or such a property.
    pub scripted: Vec<ScriptedState>,
}

#[derive(Clone)]
pub struct ScriptedState {
    pub state: State,
    pub steps: usize,
    /// Positions in the list that this is in.
    pub successors: Vec<usize>,
    pub is_initial: bool,
    pub ends_script: bool,
}

/// The walks that `explore simulate` takes.
pub fn simulation(settings: &Explore) -> Option<Simulation> {
    let traces = settings.traces.or(settings.budget.is_none().then_some(USUAL_TRACES));
    settings.is_simulation().then(|| Simulation { traces, rng: settings.rng.unwrap_or(USUAL_RNG) })
}

impl<'a> SearchRequest<'a> {
    pub fn new(plan: &'a Plan, settings: &Explore, starts: Vec<State>, symmetry: Option<&'a Term>) -> Self {
        Self {
            plan,
            starts,
            depth: settings.depth,
            steps_before: 0,
            view: plan.view(),
            postconditions: plan.postconditions(),
            budget: settings.budget,
            walks: simulation(settings),
            hunt: settings.is_hunt().then(|| Arc::new(Hunt::new(settings.rng.unwrap_or(USUAL_RNG), settings.states))),
            wanted: plan
                .declared
                .iter()
                .flat_map(|declared| &declared.violated)
                .copied()
                .filter(|&check| plan.variant.checks[check].after_search.is_none())
                .collect(),
            known: Vec::new(),
            scripted: Vec::new(),
            deadlock: plan.search_checks_deadlock(),
            filter: None,
            symmetry,
            watches: plan.watches.iter().enumerate().filter(|(_, watch)| watch.until.is_none()).collect(),
        }
    }

    /// The control for `through`: a complete search that never takes the action, and stops at any violation.
    pub fn without(&self, action: &Watch) -> Self {
        let others = other_actions(&self.plan.variant, &action.text);
        let filter = Code::lines([code!["IF ", action.term.code], code!["THEN ", others], code!["ELSE TRUE"]]);
        let (wanted, watches, postconditions) = Default::default();
        Self {
            walks: None,
            hunt: None,
            wanted,
            deadlock: false,
            filter: Some(filter),
            watches,
            postconditions,
            ..self.clone()
        }
    }

    /// The cfg, if this is the very search that plain TLC makes on it.
    pub fn plain_config(&self) -> Option<&'a Config> {
        let adds_nothing = self.depth.is_none() && self.walks.is_none() && self.filter.is_none();
        let asks_nothing = self.wanted.is_empty() && self.known.is_empty() && self.watches.is_empty();
        self.plan.variant.plain_config.as_ref().filter(|_| self.plan.last() == 0 && adds_nothing && asks_nothing)
    }

    /// Whether the result could depend on the number of steps before the search.
    pub fn reads_level(&self) -> bool {
        let watches: Vec<_> = self.watches.iter().map(|(_, watch)| &watch.term.expr).collect();
        self.plan.variant.reads_level() || self.plan.variant.reaches(&watches, super::variant::is_level)
    }

    /// The checks whose liveness part is to be decided.
    pub fn liveness_checks(&self) -> Vec<usize> {
        self.plan.variant.liveness_checks().into_iter().filter(|check| !self.known.contains(check)).collect()
    }

    /// What follows `next` in each step.
    pub fn after_next(&self) -> Vec<Code> {
        let updates = self.plan.variant.ghosts.iter().map(|ghost| &ghost.update);
        updates.chain(&self.filter).cloned().collect()
    }

    pub fn step(&self) -> Result<Term> {
        let variant = &self.plan.variant;
        Term::new(&variant.spec, Code::all([vec![variant.next.code.clone()], self.after_next()].concat()))
    }

    /// The constraints on states and on steps. A run ends at its first violation, unless that is one of those sought.
    pub fn bounds(&self) -> (Vec<&'a Term>, Vec<&'a Term>) {
        let Variant { bounds, checks, .. } = &*self.plan.variant;
        let is_unsought = |position: &usize| !self.wanted.is_empty() && !self.wanted.contains(position);
        let unsought = || (0..checks.len()).filter(is_unsought).map(|position| &checks[position]);
        (
            bounds.constraints.iter().chain(unsought().filter_map(|check| check.always.as_ref())).collect(),
            bounds.action_constraints.iter().chain(unsought().filter_map(|check| check.step.as_ref())).collect(),
        )
    }
}

impl Plan {
    /// Positions in the variant's checks.
    pub fn postconditions(&self) -> Vec<usize> {
        let checks = &self.variant.checks;
        (0..checks.len()).filter(|&check| checks[check].after_search.is_some()).collect()
    }

    /// For what leaves the search to plain TLC, which has no such search.
    pub fn refuse_hunt(&self) -> Result<()> {
        let is_hunt = self.search().is_some_and(|(settings, _)| settings.is_hunt());
        let Some(place) = self.points[self.last()].place.as_ref().filter(|_| is_hunt) else { return Ok(()) };
        let error = Error::input("TLC cannot hunt, so this has no module for TLC alone").at(&place.span);
        Err(error.help("put the steps that `tlawitness run` prints in place of the `explore`"))
    }

    /// Refuses a search that could not do what the cfg or the script asks of it.
    pub(super) fn check_search(&self) -> Result<()> {
        let (variant, place) = (&self.variant, self.points[self.last()].place.as_ref());
        let is_off = variant.unchecked.iter().any(|name| **name == *super::checks::DEADLOCK)
            && variant.spec.lookup(super::checks::DEADLOCK).is_none();
        if is_off && (self.checks_deadlock || self.search().is_some_and(|(settings, _)| settings.deadlock)) {
            let error =
                Error::input("`unchecked deadlock` turns off a check that the script asks for").at(&variant.span);
            return Err(error.help("remove that line, or the `deadlocks` or `explore deadlock` that asks"));
        }
        let Some(((settings, _), place)) = self.search().zip(place) else { return Ok(()) };
        let is_whole = self.last() == 0 && settings.depth.is_none() && !settings.is_simulation();
        let Some(&check) = self.postconditions().first().filter(|_| !is_whole) else { return Ok(()) };
        let (name, span) = (&variant.checks[check].name, &variant.checks[check].span);
        let error =
            Error::input(format!("the postcondition `{name}` is about a complete search from the initial states"));
        Err(error.at(&place.span).label(span, "named here").help(format!("add `unchecked {name}` to leave it out")))
    }
}

impl Variant {
    /// Without the ghosts.
    pub fn own_variables(&self) -> Vec<Code> {
        self.variables().iter().filter(|name| !self.is_ghost(name)).map(|name| code![name]).collect()
    }

    /// Whether a step changes the spec's own variables.
    pub fn changes(&self, from: &State, to: &State) -> bool {
        let pairs = from.values().iter().zip(to.values());
        pairs.zip(self.spec.variables()).any(|((from, to), variable)| from != to && !self.is_ghost(&variable.name))
    }
}

/// A step of some action of `next` that neither holds the called one nor lies in it. One step can be of two actions,
/// and leaving out the one must not leave out the other.
fn other_actions(variant: &Variant, call: &str) -> Code {
    let sites = variant.sites();
    let action = call.split(['(', ' ']).next().unwrap_or_default();
    let outwards = |site: usize| std::iter::successors(Some(site), |&site| sites[site].parent);
    let is_it = |site: &usize| sites[*site].action == action;
    let around: Vec<usize> = (0..sites.len()).filter(is_it).flat_map(outwards).collect();
    let is_apart = |site: usize| {
        let is_whole = |site: &CallSite| site.whole || site.parent.is_none();
        !around.contains(&site) && outwards(site).all(|outer| !is_it(&outer) && is_whole(&sites[outer]))
    };
    let outermost = (0..sites.len())
        .filter(|&site| is_apart(site) && sites[site].parent.map_or(!around.is_empty(), |up| around.contains(&up)));
    let names: indexmap::IndexSet<&str> = outermost.map(|site| sites[site].action.as_str()).collect();
    Code::any(names.into_iter().filter_map(|name| variant.any_step_of(name)))
}
