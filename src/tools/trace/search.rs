//! Looks for a run of the spec that fits a whole log and violates no check.
//!
//! A depth-first search finds the usual run, and remembers only the latest lines. It proves nothing when it fails.
//! A breadth-first search then follows every run up to the line at which it failed. That search either gives the
//! verdict, or gets past the line and hands its nodes back to the first.

use std::collections::VecDeque;
use std::rc::Rc;

use base::{Error, Result, counted};
use rustc_hash::FxHashSet;
use value::State;

use super::concurrent::{Cut, Group, Groups, Window};
use super::follow::{Follower, Node};
use super::line::{Line, Steps};

/// How far the depth-first search can go back.
const LINES_REMEMBERED: usize = 1024;
const LINES_BETWEEN_REPORTS: usize = 1024;

pub struct Followed {
    pub ending: Ending,
    /// The most lines that any run fits.
    pub lines: usize,
    /// A limit that kept some runs from being followed, so that the ending is no verdict.
    pub limit: Option<Error>,
}

impl Followed {
    /// What went wrong on the runs that were followed, as no verdict, since a limit kept others from being followed.
    pub fn undecided(fault: &Error, limit: &Error) -> Error {
        let error = Error::no_verdict(format!("{}; within the limit, {}", limit.message(), fault.message()));
        let error = fault.labels().iter().fold(error, |error, label| error.label(&label.span, &label.text));
        error.maybe_help(limit.hint().map(String::from))
    }
}

pub enum Ending {
    /// A run that fits every line and violates no check.
    Accepted(Node),
    /// Every run that fits so many lines violates a check. This is one of them.
    Violated(Node),
    /// No run gets past these nodes, by any of these lines. Without nodes, there is no initial state.
    Stuck(Vec<Node>, Vec<Rc<Line>>),
}

/// The nodes that have taken one number of lines.
#[derive(Default)]
struct Layer {
    /// In the order in which they were found, so those with fewer hidden steps come first.
    nodes: Vec<Node>,
    seen: FxHashSet<(State, Cut, bool, usize)>,
    /// From so many of the nodes, the next line has been tried.
    tried: usize,
    /// From so many, the hidden steps have been taken.
    expanded: usize,
    /// Whether the limit on hidden steps kept a new state out.
    is_cut_short: bool,
}

struct Search<'a, 'b> {
    follower: &'a mut Follower<'b>,
    /// Where the spec reads `TLCGet("level")`, runs of different lengths cannot be merged.
    reads_level: bool,
    keeps_violations: bool,
    /// The latest node that was dropped for its violation.
    dropped: Option<Node>,
    progress: &'a dyn Fn(usize),
}

impl Follower<'_> {
    /// `open` reads the log from its first line. `progress` hears how many lines fit so far.
    pub fn follow_log<'g>(
        &mut self,
        starts: &[State],
        open: &dyn Fn() -> Result<Groups<'g>>,
        reads_level: bool,
        progress: &dyn Fn(usize),
    ) -> Result<Followed> {
        let mut search = Search { follower: self, reads_level, keeps_violations: true, dropped: None, progress };
        let mut every_run = EveryRun::new(search.first_layer(starts)?, open()?);
        let mut window = Window::new(open()?);
        loop {
            let likely = search.depth_first(&every_run, &mut window)?;
            if matches!(likely.ending, Ending::Accepted(_)) {
                return Ok(likely);
            }
            if let Some(found) = search.breadth_first(&mut every_run, Some(likely))? {
                return Ok(found);
            }
        }
    }

    /// A counterexample ends in its violation, so a run that violates a check at its last step is preferred.
    pub fn follow_counterexample(&mut self, starts: &[State], lines: Vec<Line>) -> Result<Followed> {
        let mut search =
            Search { follower: self, reads_level: false, keeps_violations: true, dropped: None, progress: &|_| () };
        let groups = Box::new(lines.into_iter().map(|line| Ok(Group::single(line))));
        let mut every_run = EveryRun::new(search.first_layer(starts)?, groups);
        let mut found =
            search.breadth_first(&mut every_run, None)?.expect("only a failed depth-first search makes it stop early");
        let ends_in_violation = |node: &&Node| node.violation.as_ref().is_some_and(|first| first.step == node.steps);
        if let (Ending::Accepted(_), Some(node)) = (&found.ending, every_run.layer.nodes.iter().find(ends_in_violation))
        {
            found.ending = Ending::Violated(node.clone());
        }
        Ok(found)
    }
}

/// The state of the breadth-first search.
struct EveryRun<'a> {
    window: Window<'a>,
    position: usize,
    layer: Layer,
    /// How many nodes have been met since the limit on hidden steps was first reached.
    nodes_since_cut: Option<usize>,
}

impl<'a> EveryRun<'a> {
    fn new(layer: Layer, groups: Groups<'a>) -> Self {
        Self { window: Window::new(groups), position: 0, layer, nodes_since_cut: None }
    }
}

impl Search<'_, '_> {
    fn first_layer(&mut self, starts: &[State]) -> Result<Layer> {
        let mut layer = Layer::default();
        for state in starts {
            let node = self.follower.start(state)?;
            self.add(&mut layer, node);
        }
        Ok(layer)
    }

    fn depth_first(&mut self, from: &EveryRun, window: &mut Window) -> Result<Followed> {
        self.keeps_violations = false;
        let mut first = Layer::default();
        from.layer.nodes.iter().for_each(|node| self.add(&mut first, node.clone()));
        let (mut layers, mut oldest) = (VecDeque::from([first, Layer::default()]), from.position);
        let (mut position, mut furthest, mut violation) = (oldest, oldest, None);
        let most = self.follower.engine.variant.limits.max_runs;
        let mut moves_left = most;
        while moves_left > 0 {
            moves_left -= 1;
            let Some(group) = window.group_at(position)? else {
                let Some(node) = layers[position - oldest].nodes.first() else { break };
                return Ok(Followed { ending: Ending::Accepted(node.clone()), lines: position, limit: None });
            };
            let mut pair = layers.range_mut(position - oldest..);
            let (Some(layer), Some(next)) = (pair.next(), pair.next()) else { break };
            let has_moved = self.advance(layer, next, group, position)?;
            violation = self.dropped.take().filter(|_| position == furthest).or(violation);
            if next.tried < next.nodes.len() {
                position += 1;
            } else if !has_moved && position == oldest {
                break;
            } else if !has_moved {
                position -= 1;
            }
            if position > furthest {
                (furthest, moves_left, violation) = (position, most, None);
                self.report(position);
                layers.push_back(Layer::default());
                if layers.len() > LINES_REMEMBERED {
                    layers.pop_front();
                    oldest += 1;
                    window.forget_before(oldest);
                }
            }
        }
        let nodes = std::mem::take(&mut layers[furthest - oldest].nodes);
        let ending = match violation {
            Some(node) => Ending::Violated(node),
            None => stuck(nodes, window.group_at(furthest)?),
        };
        Ok(Followed { ending, lines: furthest, limit: None })
    }

    /// Gives nothing once a run without a violation has passed the line at which the depth-first search failed.
    fn breadth_first(&mut self, runs: &mut EveryRun, likely: Option<Followed>) -> Result<Option<Followed>> {
        self.keeps_violations = true;
        let most = self.follower.engine.variant.limits.max_runs;
        let ending = loop {
            // So that where two runs with violations meet, the one whose violation is new is kept.
            runs.layer.nodes.sort_by_key(|node| node.violation.is_some());
            let Some(best) = runs.layer.nodes.first().cloned() else { break Ending::Stuck(Vec::new(), Vec::new()) };
            let is_past_failure = likely.as_ref().is_some_and(|likely| runs.position > likely.lines);
            match (&best.violation, runs.window.group_at(runs.position)?) {
                (Some(_), group) if group.is_none() || !self.follower.passes_violations => {
                    break Ending::Violated(best);
                }
                (None, _) if is_past_failure => return Ok(None),
                (_, None) => break Ending::Accepted(best),
                (_, Some(group)) => {
                    let (layer, mut next) = (&mut runs.layer, Layer::default());
                    while self.advance(layer, &mut next, group, runs.position)? {
                        if runs.nodes_since_cut.unwrap_or(0) + layer.nodes.len().max(next.nodes.len()) > most {
                            let what = format!("the runs that fit the trace have more than {most} states");
                            let limit = Error::limit(what, "--max-runs");
                            let limit = if runs.nodes_since_cut.is_some() { self.hidden_limit() } else { limit };
                            let Some(likely) = likely else { return Err(limit) };
                            return Ok(Some(Followed { limit: Some(limit), ..likely }));
                        }
                    }
                    let earlier = runs.nodes_since_cut.or(layer.is_cut_short.then_some(0));
                    runs.nodes_since_cut = earlier.map(|count| count + layer.nodes.len());
                    if next.nodes.is_empty() {
                        break stuck(std::mem::take(&mut layer.nodes), Some(group));
                    }
                    (runs.layer, runs.position) = (next, runs.position + 1);
                    runs.window.forget_before(runs.position);
                    self.report(runs.position);
                }
            }
        };
        let is_open = runs.nodes_since_cut.is_some() && !matches!(ending, Ending::Accepted(_));
        Ok(Some(Followed { ending, lines: runs.position, limit: is_open.then(|| self.hidden_limit()) }))
    }

    /// Tries the next line from one node, or else takes one node's hidden steps. False if neither is left to do.
    fn advance(&mut self, layer: &mut Layer, next: &mut Layer, group: &Group, position: usize) -> Result<bool> {
        self.follower.engine.evaluator.poll()?;
        if let Some(node) = layer.nodes.get(layer.tried) {
            layer.tried += 1;
            for (line, cut) in group.ready(&node.cut) {
                let nodes = self.follower.take(node, &line).map_err(|error| line.place.blame(error, "at this line"))?;
                for mut node in nodes {
                    (node.cut, node.hidden_since_line) = (cut.clone(), 0);
                    self.add(next, node);
                }
            }
            return Ok(true);
        }
        let node = layer.nodes.get(layer.expanded).filter(|_| !self.follower.hidden.actions.is_empty());
        let Some(node) = node.cloned() else { return Ok(false) };
        layer.expanded += 1;
        let mut lines = group.ready(&node.cut).into_iter().map(|(line, _)| line);
        let Some(line) = lines.next().filter(|line| position > 0 || !matches!(line.steps, Steps::Start)) else {
            return Ok(true);
        };
        let blame = |error| line.place.blame(error, "in a hidden step before this line");
        for mut later in self.follower.take_hidden(&node, &line).map_err(blame)? {
            later.hidden_since_line += 1;
            if later.hidden_since_line <= self.follower.hidden.most {
                self.add(layer, later);
            } else {
                layer.is_cut_short |= !layer.seen.contains(&self.key(&later));
            }
        }
        Ok(true)
    }

    fn add(&mut self, layer: &mut Layer, node: Node) {
        if node.violation.is_some() && !self.keeps_violations {
            // Only a node that has taken the line shows that the line fits.
            self.dropped = Some(node).filter(|node| node.hidden_since_line == 0).or(self.dropped.take());
        } else if layer.seen.insert(self.key(&node)) {
            layer.nodes.push(node);
        }
    }

    fn key(&self, node: &Node) -> (State, Cut, bool, usize) {
        (node.state.clone(), node.cut.clone(), node.violation.is_some(), if self.reads_level { node.steps } else { 0 })
    }

    fn hidden_limit(&self) -> Error {
        let steps = counted(self.follower.hidden.most, "hidden step");
        Error::limit(format!("a run with more than {steps} between two lines may fit"), "--max-hidden")
    }

    fn report(&self, position: usize) {
        if position.is_multiple_of(LINES_BETWEEN_REPORTS) {
            (self.progress)(position);
        }
    }
}

/// Of concurrent lines, different runs may have taken different ones. The first run's choice is the one explained.
fn stuck(mut nodes: Vec<Node>, group: Option<&Group>) -> Ending {
    let cut = nodes.first().map(|first| first.cut.clone()).unwrap_or_default();
    nodes.retain(|node| node.cut == cut);
    Ending::Stuck(nodes, group.into_iter().flat_map(|group| group.ready(&cut)).map(|(line, _)| line).collect())
}
