//! Takes the steps that one line stands for, and the hidden steps between lines.

use std::rc::Rc;

use base::{Error, Name, Result};
use eval::At;
use value::{State, Value};

use super::concurrent::Cut;
use super::line::{Line, Place, Steps};
use super::observed::model_values;
use crate::witness::engine::{ActionCall, VariantEngine};

pub struct Follower<'a> {
    pub engine: &'a mut VariantEngine,
    pub hidden: HiddenSteps,
    /// Whether each node remembers the run that led to it, so that memory grows with the log.
    pub keeps_runs: bool,
    /// Whether to go on to the end of the log once every run has violated a check.
    pub passes_violations: bool,
}

/// The actions that a log leaves out.
#[derive(Clone, Default)]
pub struct HiddenSteps {
    pub actions: Vec<Name>,
    /// How many may come between two lines.
    pub most: usize,
}

/// The end of a run that fits the lines so far.
#[derive(Clone)]
pub struct Node {
    pub state: State,
    pub steps: usize,
    pub hidden_steps: usize,
    /// The first on this run.
    pub violation: Option<Rc<Violation>>,
    pub(super) cut: Cut,
    pub(super) hidden_since_line: usize,
    last: Option<Rc<TakenStep>>,
}

pub struct Violation {
    /// Positions in the variant's checks.
    pub checks: Vec<usize>,
    pub step: usize,
    pub state: State,
    /// Absent for an initial state.
    pub by: Option<Rc<TakenStep>>,
}

pub struct TakenStep {
    pub from: State,
    pub to: State,
    pub by: By,
    /// The line that it stands for, or that a hidden step comes before.
    pub line: Rc<Line>,
    pub is_hidden: bool,
    before: Option<Rc<TakenStep>>,
}

#[derive(Clone)]
pub enum By {
    Call(ActionCall),
    /// The arguments are not known, and perhaps not even the action.
    Action(Option<Name>),
    /// No step, but a line that says that the system refused one.
    Refusal,
}

impl Node {
    /// How many steps its run takes up to a counterexample's state, which is fewer where the trace stutters.
    pub fn steps_up_to(&self, state: usize) -> usize {
        let steps = std::iter::successors(self.last.as_deref(), |step| step.before.as_deref());
        steps.filter(|step| matches!(step.line.place, Place::Step(number, _) if number <= state)).count()
    }
}

pub enum RunItem {
    /// With the state after it.
    Step(ActionCall, State),
    Refused(ActionCall),
}

/// Dropping a long run by recursion would overflow the stack.
impl Drop for TakenStep {
    fn drop(&mut self) {
        let mut before = self.before.take();
        while let Some(mut step) = before.and_then(Rc::into_inner) {
            before = step.before.take();
        }
    }
}

impl Follower<'_> {
    /// The start of the node's run and what happens on it, where the follower keeps runs.
    pub fn run(&mut self, node: &Node) -> Result<(State, Vec<RunItem>)> {
        let mut steps: Vec<_> = std::iter::successors(node.last.as_deref(), |step| step.before.as_deref()).collect();
        steps.reverse();
        let (mut items, mut taken) = (Vec::new(), 0);
        for step in &steps {
            self.engine.set_steps(taken);
            if matches!(step.by, By::Refusal) {
                items.extend(self.calls(&step.from, &step.line.steps)?.into_iter().map(RunItem::Refused));
            } else {
                items.push(RunItem::Step(self.call(&step.by, &step.from, &step.to, &step.line)?, step.to.clone()));
                taken += 1;
            }
        }
        Ok((steps.first().map_or(&node.state, |first| &first.from).clone(), items))
    }

    /// The name by which a step goes. One that has none goes by that of `next`.
    pub(super) fn call(&mut self, by: &By, from: &State, to: &State, line: &Line) -> Result<ActionCall> {
        let calls = match by {
            By::Call(call) => return Ok(call.clone()),
            By::Action(action) => self.engine.name_step(from, to, action.as_deref())?,
            By::Refusal => Vec::new(),
        };
        let best = calls.into_iter().min_by_key(|call| !line.steps.fits_arguments(&call.arguments));
        Ok(best
            .unwrap_or_else(|| ActionCall { action: self.engine.variant.next.code.one_line(), arguments: Vec::new() }))
    }

    pub(super) fn start(&mut self, state: &State) -> Result<Node> {
        let on_entry = self.engine.broken_by_start(state)?;
        let checks = self.engine.broken_in(state, 0, &on_entry)?;
        let violation = (!checks.is_empty()).then(|| Violation { checks, step: 0, state: state.clone(), by: None });
        let (state, violation) = (state.clone(), violation.map(Rc::new));
        Ok(Node { state, steps: 0, hidden_steps: 0, violation, cut: Cut::new(), hidden_since_line: 0, last: None })
    }

    /// The nodes after a line.
    pub(super) fn take(&mut self, node: &Node, line: &Rc<Line>) -> Result<Vec<Node>> {
        let mut nodes = Vec::new();
        let may_stay = match &line.steps {
            Steps::Start => true,
            Steps::Refused { .. } => self.steps(node, line, 0)?.is_empty(),
            Steps::Mapped(steps, _) if steps.is_empty() => true,
            steps => {
                let count = if let Steps::Mapped(steps, _) = steps { steps.len() } else { 1 };
                for before in self.before_step(node, line, count - 1)? {
                    for (by, to) in self.steps(&before, line, count - 1)? {
                        if self.fits(line, &before.state, &to, before.steps + 1)? {
                            nodes.push(self.after(&before, by, to, line, false)?);
                        }
                    }
                }
                matches!(steps, Steps::AnyOrNone) || matches!(steps, Steps::Labelled { .. }) && nodes.is_empty()
            }
        };
        if may_stay && self.fits(line, &node.state, &node.state, node.steps)? {
            let mut staying = node.clone();
            if self.keeps_runs && matches!(line.steps, Steps::Refused { .. }) {
                let (from, to, before) = (node.state.clone(), node.state.clone(), staying.last.take());
                let refusal = TakenStep { from, to, by: By::Refusal, line: line.clone(), is_hidden: false, before };
                staying.last = Some(Rc::new(refusal));
            }
            nodes.insert(0, staying);
        }
        Ok(nodes)
    }

    /// The nodes after one hidden step, which comes before this line.
    pub(super) fn take_hidden(&mut self, node: &Node, line: &Rc<Line>) -> Result<Vec<Node>> {
        let mut nodes = Vec::new();
        for position in 0..self.hidden.actions.len() {
            let action = self.hidden.actions[position].clone();
            self.engine.set_steps(node.steps);
            let tuples = self.arguments(&action, &node.state)?.ok_or_else(|| {
                let help = format!(r"hide a `define` such as `Any{action} == \E x \in S : {action}(x)`");
                unknown_arguments(&action).help(help)
            })?;
            let calls =
                tuples.into_iter().map(|arguments| ActionCall { action: action.to_string(), arguments }).collect();
            for (by, to) in self.outcomes(calls, &node.state)? {
                nodes.push(self.after(node, by, to, line, true)?);
            }
        }
        Ok(nodes)
    }

    /// The nodes after so many of a line's steps.
    pub(super) fn before_step(&mut self, node: &Node, line: &Rc<Line>, count: usize) -> Result<Vec<Node>> {
        let mut nodes = vec![node.clone()];
        for position in 0..count {
            for before in std::mem::take(&mut nodes) {
                for (by, to) in self.steps(&before, line, position)? {
                    nodes.push(self.after(&before, by, to, line, false)?);
                }
            }
            nodes.sort_by(|left, right| {
                (&left.state, left.violation.is_some()).cmp(&(&right.state, right.violation.is_some()))
            });
            nodes.dedup_by(|later, earlier| later.state == earlier.state);
        }
        Ok(nodes)
    }

    /// The outcomes of the line's step at this position, whatever the line says of the state.
    pub(super) fn steps(&mut self, node: &Node, line: &Line, position: usize) -> Result<Vec<(By, State)>> {
        self.engine.set_steps(node.steps);
        let (action, states) = match &line.steps {
            Steps::Start => return Ok(Vec::new()),
            Steps::Action { .. } | Steps::Refused { .. } => {
                let calls = self.calls(&node.state, &line.steps)?;
                return self.outcomes(calls, &node.state);
            }
            Steps::AnyOrNone => (None, self.engine.call_successors(None, &node.state)?),
            Steps::Labelled { action, .. } => (action.clone(), self.labelled_successors(node, line)?),
            Steps::Mapped(steps, record) => {
                let (step, at) = (&steps[position], At::state(&node.state).with(std::slice::from_ref(record)));
                (Some(step.action.clone()), self.engine.distinct_successors(&step.formula, at)?)
            }
        };
        Ok(states.into_iter().map(|to| (By::Action(action.clone()), to)).collect())
    }

    /// The calls of the line's action that have the line's arguments.
    pub(super) fn calls(&mut self, state: &State, steps: &Steps) -> Result<Vec<ActionCall>> {
        let (Steps::Action { action, arguments } | Steps::Refused { action, arguments }) = steps else {
            return Ok(Vec::new());
        };
        let tuples = match self.arguments(action, state)? {
            Some(tuples) => tuples,
            None => {
                let known = model_values(&self.engine.variant);
                let given: Option<Vec<Value>> =
                    arguments.iter().map(|seen| seen.as_ref()?.decode(None, &known)).collect();
                vec![given.ok_or_else(|| unknown_arguments(action).help("log all the arguments of this action"))?]
            }
        };
        let fitting = tuples.into_iter().filter(|arguments| steps.fits_arguments(arguments));
        Ok(fitting.map(|arguments| ActionCall { action: action.to_string(), arguments }).collect())
    }

    /// The tuples that `next` gives an action. Nothing where they cannot be listed.
    pub(super) fn arguments(&mut self, action: &str, state: &State) -> Result<Option<Vec<Vec<Value>>>> {
        self.engine.action(action).map_or(Ok(None), |action| self.engine.action_arguments(&action, state))
    }

    /// Those by the action on the label, if one of them fits. Where a trace hides variables, nothing else tells them.
    fn labelled_successors(&mut self, node: &Node, line: &Line) -> Result<Vec<State>> {
        // The label may be a harness's, and mean something else here.
        let moves = line.steps.label().0.and_then(|action| self.engine.moves_of(action, &node.state).ok());
        let moves = moves.into_iter().flatten().filter(|each| line.steps.fits_arguments(&each.call.arguments));
        let mut states: Vec<State> = moves.flat_map(|each| each.successors).collect();
        states.retain(|to| self.fits(line, &node.state, to, node.steps + 1).unwrap_or(false));
        self.engine.set_steps(node.steps);
        if states.is_empty() { self.engine.call_successors(None, &node.state) } else { Ok(states) }
    }

    fn outcomes(&mut self, calls: Vec<ActionCall>, state: &State) -> Result<Vec<(By, State)>> {
        let mut steps = Vec::new();
        for call in calls {
            let successors = self.engine.call_successors(Some(&call), state)?;
            steps.extend(successors.into_iter().map(|to| (By::Call(call.clone()), to)));
        }
        Ok(steps)
    }

    /// `steps` is the number taken on arrival at `to`.
    fn fits(&mut self, line: &Line, from: &State, to: &State, steps: usize) -> Result<bool> {
        line.observed.fits(&mut self.engine.evaluator, from, to, steps)
    }

    fn after(&mut self, node: &Node, by: By, to: State, line: &Rc<Line>, is_hidden: bool) -> Result<Node> {
        let mut next = Node { state: to, steps: node.steps + 1, ..node.clone() };
        next.hidden_steps += usize::from(is_hidden);
        let checks = match node.violation {
            None => {
                let on_entry = self.engine.broken_by_step(&node.state, &next.state, node.steps)?;
                self.engine.broken_in(&next.state, next.steps, &on_entry)?
            }
            Some(_) => Vec::new(),
        };
        if self.keeps_runs || !checks.is_empty() {
            let (from, to, before) = (node.state.clone(), next.state.clone(), node.last.clone());
            let step = Rc::new(TakenStep { from, to, by, line: line.clone(), is_hidden, before });
            next.last = self.keeps_runs.then(|| step.clone());
            if !checks.is_empty() {
                let (state, by) = (next.state.clone(), Some(step));
                next.violation = Some(Rc::new(Violation { checks, step: next.steps, state, by }));
            }
        }
        Ok(next)
    }
}

fn unknown_arguments(action: &str) -> Error {
    Error::input(format!("the arguments that `next` gives `{action}` cannot be listed"))
}
