//! A route as one variant takes it: a control-flow graph whose points each have assertions and one transition.

use std::sync::Arc;

use base::{Error, Limits, Name, Result, Span, did_you_mean};
use rustc_hash::FxHashMap;

use super::unroll::{Item, ItemKind, Place, Route, number};
use super::{Code, Step, Term, Variant, root};
use crate::witness::script::{self, Assertion, Because, Call, Outcome, StatementId, Then};

/// What both engines run. A run starts at point 0.
pub struct Plan {
    pub variant: Arc<Variant>,
    pub branch: Option<Name>,
    /// Every variant has the same ones, apart from the marks that `only` leaves out.
    pub points: Vec<Point>,
    pub watches: Vec<Watch>,
    /// The `then` line for this variant.
    pub declared: Option<Declared>,
    /// In the scripted states too, since some variant is declared to deadlock.
    pub checks_deadlock: bool,
    /// How deeply its `while` loops nest.
    pub loop_depth: usize,
    pub forever: Option<Forever>,
}

/// The steps from `start` to the last point are taken again and again. A jump from the point before leads into them.
pub struct Forever {
    pub start: usize,
    pub place: Arc<Place>,
    pub statement: usize,
}

pub struct Point {
    pub marks: Vec<Mark>,
    pub transition: Transition,
    /// The place of the transition. The last point has none.
    pub place: Option<Arc<Place>>,
    /// As in [`Item::statement`], for the transition.
    pub statement: usize,
}

pub enum Transition {
    Step {
        step: Arc<Step>,
        caption: Option<String>,
        to: usize,
    },
    /// It goes to the next point for another round, or else to `after`. `depth` is the number of loops around it.
    Loop {
        condition: Term,
        max: usize,
        after: usize,
        depth: usize,
    },
    /// Back to a loop's test, or into a loop.
    Jump {
        to: usize,
    },
    Explore {
        settings: script::Explore,
        requirements: Vec<Mark>,
    },
    End,
}

pub struct Mark {
    pub place: Arc<Place>,
    pub kind: MarkKind,
}

pub enum MarkKind {
    Expect(Arc<Term>),
    Cannot(Arc<Step>, Option<Because>),
    Seed(Name),
    Scene(String),
    RequireStates {
        count: usize,
        is_exact: bool,
    },
    /// That the watch with this number was met.
    Require(usize),
    /// That it was not.
    Forbid(usize),
}

/// A predicate or action that `require` or `through` tracks.
pub struct Watch {
    pub text: String,
    pub term: Term,
    /// True of a step, which counts only if it changes the spec's variables; otherwise of a state.
    pub is_action: bool,
    /// The last point at which scripted runs are asked. One that concerns only the search has none.
    pub until: Option<usize>,
}

pub struct Declared {
    pub span: Span,
    pub statement: usize,
    pub outcome: Outcome,
    /// Positions in the variant's checks, ascending.
    pub violated: Vec<usize>,
    /// A watch.
    pub through: Option<usize>,
    pub because: Option<Because>,
}

impl Plan {
    /// `variant` or `variant/branch`.
    pub fn name(&self) -> String {
        self.branch.as_ref().map_or(self.variant.name.to_string(), |branch| format!("{}/{branch}", self.variant.name))
    }

    /// The point at which every step has been taken.
    pub fn last(&self) -> usize {
        self.points.len() - 1
    }

    pub fn search(&self) -> Option<(&script::Explore, &[Mark])> {
        match &self.points[self.last()].transition {
            Transition::Explore { settings, requirements } => Some((settings, requirements)),
            _ => None,
        }
    }

    /// Whether a run can move from one point to another without a step.
    pub fn has_loops(&self) -> bool {
        self.loop_depth > 0 || self.forever.is_some()
    }

    /// Whether the `then` line names a property that has a liveness part.
    pub fn declares_liveness_violation(&self) -> bool {
        let mut violated = self.declared.iter().flat_map(|declared| &declared.violated);
        violated.any(|&check| self.variant.checks[check].liveness.is_some())
    }

    pub fn search_checks_deadlock(&self) -> bool {
        let is_asked = |(settings, _): (&script::Explore, _)| settings.deadlock || self.variant.config_checks_deadlock;
        self.search().is_some_and(|search| self.checks_deadlock || is_asked(search))
    }

    /// What limits the search, as in "to depth 6 within MaxTerm". Empty for one without bounds, or for no search.
    pub fn bound(&self) -> String {
        let Some((settings, _)) = self.search() else { return String::new() };
        let bounds = &self.variant.bounds;
        let constraints = bounds.constraints.iter().chain(&bounds.action_constraints).map(|term| term.code.one_line());
        let within = Some(constraints.collect::<Vec<_>>().join(", ")).filter(|list| !list.is_empty());
        let parts =
            [settings.depth.map(|depth| format!("to depth {depth}")), within.map(|list| format!("within {list}"))];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// The initial states of a plain search are bounded by memory alone, as its other states are.
    pub fn replay_limits(&self) -> Limits {
        let max_runs = if self.variant.is_model_check { usize::MAX } else { self.variant.limits.max_runs };
        Limits { max_runs, ..self.variant.limits }
    }

    /// Adds to an error the statement at which it arose.
    pub fn blame_exit(&self, point: usize, steps: usize, error: Error) -> Error {
        let Point { place: Some(place), transition, .. } = &self.points[point] else { return error };
        if self.variant.is_model_check {
            return error;
        }
        let when = if matches!(transition, Transition::Step { .. }) {
            format!("in step {}", steps + 1)
        } else {
            format!("after step {steps}")
        };
        place.blame(error, &format!("{when} of `{}`", self.variant.name))
    }

    /// The watches that scripted runs are asked about at a point, with their numbers.
    pub fn watches_at(&self, point: usize, is_action: bool) -> impl Iterator<Item = (usize, &Watch)> {
        let is_asked =
            move |watch: &Watch| watch.is_action == is_action && watch.until.is_some_and(|until| point <= until);
        self.watches.iter().enumerate().filter(move |(_, watch)| is_asked(watch))
    }
}

/// Makes the plans of one variant, which share what their steps have in common.
pub struct Planner<'a> {
    variant: &'a Arc<Variant>,
    steps: FxHashMap<(Option<StatementId>, String), Arc<Step>>,
    expectations: FxHashMap<(StatementId, String), Arc<Term>>,
}

struct PlanBuilder {
    plan: Plan,
    marks: Vec<Mark>,
    /// The tests of the loops that are open.
    loops: Vec<usize>,
}

impl<'a> Planner<'a> {
    pub fn new(variant: &'a Arc<Variant>) -> Self {
        Self { variant, steps: FxHashMap::default(), expectations: FxHashMap::default() }
    }

    /// The route has no `seek` left in it.
    pub fn plan(&mut self, route: &Route, checks_deadlock: bool) -> Result<Plan> {
        let (variant, branch) = (self.variant.clone(), route.branch.clone());
        let plan = Plan {
            variant,
            branch,
            points: Vec::new(),
            watches: Vec::new(),
            declared: None,
            checks_deadlock,
            loop_depth: 0,
            forever: None,
        };
        let mut builder = PlanBuilder { plan, marks: Vec::new(), loops: Vec::new() };
        for (position, item) in route.items.iter().enumerate() {
            let previous = position.checked_sub(1).map(|previous| &route.items[previous].kind);
            self.add(&mut builder, item, previous).map_err(|error| item.place.blame(error, ""))?;
        }
        let PlanBuilder { mut plan, marks, .. } = builder;
        match plan.points.last_mut().map(|point| &mut point.transition) {
            Some(Transition::Explore { requirements, .. }) => *requirements = marks,
            _ => plan.points.push(Point { marks, transition: Transition::End, place: None, statement: usize::MAX }),
        }
        plan.check_search()?;
        Ok(plan)
    }

    fn add(&mut self, builder: &mut PlanBuilder, item: &Item, previous: Option<&ItemKind>) -> Result<()> {
        let here = builder.plan.points.len();
        let transition = match &item.kind {
            ItemKind::Step { call, caption } => {
                Transition::Step { step: self.step(call, item)?, caption: caption.clone(), to: here + 1 }
            }
            ItemKind::While { condition, max } => {
                let condition = Term::of_state(&self.variant.spec, condition, "the condition of a `while`")?;
                builder.loops.push(here);
                builder.plan.loop_depth = builder.plan.loop_depth.max(builder.loops.len());
                Transition::Loop { condition, max: *max, after: here, depth: builder.loops.len() - 1 }
            }
            ItemKind::EndWhile => {
                let (test, points) = (builder.loops.pop().unwrap_or_default(), &mut builder.plan.points);
                let ends_with_step = matches!(previous, Some(ItemKind::Step { .. }));
                if let Transition::Loop { after, .. } = &mut points[test].transition {
                    *after = here + usize::from(!ends_with_step);
                }
                match &mut points[here - 1].transition {
                    Transition::Step { to, .. } if ends_with_step => {
                        *to = test;
                        return Ok(());
                    }
                    _ => Transition::Jump { to: test },
                }
            }
            ItemKind::Forever => {
                builder.plan.forever =
                    Some(Forever { start: here + 1, place: item.place.clone(), statement: item.statement });
                Transition::Jump { to: here + 1 }
            }
            ItemKind::EndForever => return Ok(()),
            ItemKind::Explore(settings) => Transition::Explore { settings: *settings, requirements: Vec::new() },
            ItemKind::Scene(title) => {
                builder.marks.push(Mark { place: item.place.clone(), kind: MarkKind::Scene(title.clone()) });
                return Ok(());
            }
            ItemKind::Assertion { only, .. } if !self.is_among(only) => return Ok(()),
            ItemKind::Assertion { assertion, .. } => {
                let kinds = self.marks(assertion, item, &mut builder.plan)?;
                builder.marks.extend(kinds.into_iter().map(|kind| Mark { place: item.place.clone(), kind }));
                return Ok(());
            }
            ItemKind::Then(then) if self.is_among(&then.variants) => {
                return self.declare(then, item, &mut builder.plan);
            }
            ItemKind::Then(_) => return Ok(()),
            ItemKind::Seek { .. } => return Err(Error::no_verdict("the steps of this `seek` have not been found")),
        };
        // What stands above a loop is checked once, and not in every round.
        if matches!(transition, Transition::Loop { .. })
            && matches!(previous, Some(ItemKind::Assertion { .. } | ItemKind::Scene(_) | ItemKind::Then(_)))
        {
            builder.loops.pop();
            builder.close(item, Transition::Jump { to: here + 1 });
            builder.loops.push(here + 1);
        }
        builder.close(item, transition);
        Ok(())
    }

    fn is_among(&self, variants: &[Span]) -> bool {
        variants.is_empty() || variants.iter().any(|name| *name.text() == *self.variant.name)
    }

    fn step(&mut self, call: &Call, item: &Item) -> Result<Arc<Step>> {
        // An error in a clause or a computed argument must point at its own line.
        let is_simple = !call.has_clauses()
            && call.arguments.iter().all(|argument| argument.text().chars().all(char::is_alphanumeric));
        let key = ((!is_simple).then_some(item.place.id), call.span.text().to_owned());
        if let Some(step) = self.steps.get(&key) {
            return Ok(step.clone());
        }
        let step = Arc::new(self.variant.step(call)?);
        self.steps.insert(key, step.clone());
        Ok(step)
    }

    fn marks(&mut self, assertion: &Assertion, item: &Item, plan: &mut Plan) -> Result<Vec<MarkKind>> {
        let searched = matches!(plan.points.last(), Some(Point { transition: Transition::Explore { .. }, .. }));
        let until = (!searched).then_some(plan.points.len());
        Ok(match assertion {
            Assertion::Expect(text) => {
                let key = (item.place.id, text.text().to_owned());
                if !self.expectations.contains_key(&key) {
                    self.expectations
                        .insert(key.clone(), Arc::new(Term::of_state(&self.variant.spec, text, "`expect`")?));
                }
                vec![MarkKind::Expect(self.expectations[&key].clone())]
            }
            Assertion::Cannot { step, because } => vec![MarkKind::Cannot(self.step(step, item)?, because.clone())],
            Assertion::Seed(name) => {
                if !root::is_identifier(&format!("seed_{}", name.text())) {
                    return Err(Error::input("a seed's name has letters, digits and `_` alone")
                        .at(name)
                        .help("rename it"));
                }
                vec![MarkKind::Seed(name.text().into())]
            }
            Assertion::States { count, is_exact } => {
                vec![MarkKind::RequireStates { count: number(count)?, is_exact: *is_exact }]
            }
            Assertion::Reaches(text) => {
                let term = Term::of_state(&self.variant.spec, text, "`require reaches`")?;
                plan.watches.push(Watch { text: term.code.one_line(), term, is_action: false, until });
                vec![MarkKind::Require(plan.watches.len() - 1)]
            }
            Assertion::Fires(calls) | Assertion::NeverFires(calls) => {
                let mark = if matches!(assertion, Assertion::Fires(_)) { MarkKind::Require } else { MarkKind::Forbid };
                let before = until.map(|until| until.saturating_sub(1));
                calls.iter().map(|call| self.watch(call, before, plan).map(mark)).collect::<Result<_>>()?
            }
        })
    }

    fn watch(&self, call: &Call, until: Option<usize>, plan: &mut Plan) -> Result<usize> {
        let term = self.variant.recogniser(call)?;
        plan.watches.push(Watch { text: Code::of(&call.span).one_line(), term, is_action: true, until });
        Ok(plan.watches.len() - 1)
    }

    fn declare(&self, then: &Then, item: &Item, plan: &mut Plan) -> Result<()> {
        let variant = self.variant;
        if let Some(first) = &plan.declared {
            let error = Error::input(format!("`{}` has one outcome, and two are declared", plan.name()));
            return Err(error
                .at(&item.place.span)
                .label(&first.span, "the first")
                .help("keep one, or give each a `branch`"));
        }
        if then.outcome == Outcome::Unfair && plan.forever.is_none() {
            let error = Error::input("only a loop can be unfair").at(&item.place.span);
            return Err(error.help("put this line after the `end` of a `forever`"));
        }
        let position = |name: &Span| {
            variant.check_named(name.text()).ok_or_else(|| {
                let nearest = did_you_mean(name.text(), variant.checks.iter().map(|check| &*check.name));
                let error = Error::input(format!("the variant `{}` does not check `{}`", variant.name, name.text()));
                error.at(name).help(
                    nearest
                        .unwrap_or("name it on an `invariant` or `property` line, and on no `unchecked` line".into()),
                )
            })
        };
        let mut violated = then.violated.iter().map(position).collect::<Result<Vec<_>>>()?;
        violated.sort_unstable();
        violated.dedup();
        let through = then.through.as_ref().map(|call| self.watch(call, Some(usize::MAX), plan)).transpose()?;
        let (span, statement) = (item.place.span.clone(), item.statement);
        plan.declared =
            Some(Declared { span, statement, outcome: then.outcome, violated, through, because: then.because.clone() });
        Ok(())
    }
}

impl PlanBuilder {
    fn close(&mut self, item: &Item, transition: Transition) {
        let (marks, place) = (std::mem::take(&mut self.marks), Some(item.place.clone()));
        self.plan.points.push(Point { marks, transition, place, statement: item.statement });
    }
}
