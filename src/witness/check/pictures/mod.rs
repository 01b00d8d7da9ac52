//! Has the embedded engine evaluate `picture` and `arrows`. A verdict never rests on this.

mod inferred;

use std::sync::Arc;

use base::{Cancellation, Error, ErrorKind, Result, Span};
use eval::{At, Evaluator, Formula, Model};
use rayon::prelude::*;
use tla::{Expr, Level, Symbol};
use value::{State, Value};

use crate::witness::engine::VariantEngine;
use crate::witness::plan::{Code, Outcome, Variant};
use crate::witness::script::Binder;
use crate::witness::verdict::{Arrow, Cell, Moment, Row, Run, Sketch, Verdict};

/// A command that draws nothing still evaluates the picture on about this many states, to find its errors.
const STATES_TRIED: usize = 16;

/// For each run, one for each moment of its story.
pub fn sketches(verdict: &Verdict) -> Result<Vec<Vec<Sketch>>> {
    let each: Vec<_> = verdict.runs.par_iter().map(sketch_run).collect();
    each.into_iter().collect()
}

/// Finds the mistakes that show without a state.
pub(super) fn resolve(variant: &Variant) -> Result<()> {
    loops(variant, |_, _| Ok(())).map(drop)
}

/// Draws the last state and a few others, which finds most of the mistakes that show only in a state.
pub(super) fn try_out(run: &mut Run) -> Result<()> {
    let Some(mut evaluator) = PictureEvaluator::new(&run.plan.variant).transpose() else { return Ok(()) };
    let moments = run.story.moments.iter().enumerate().rev().step_by(run.story.moments.len() / STATES_TRIED + 1);
    let tried = moments.rev().try_for_each(|(number, moment)| {
        evaluator.as_mut().map_err(|error| error.clone())?.draw(number, moment).map(|sketch| run.last_sketch = sketch)
    });
    // With `--engine tlc`, the spec may be one that the embedded engine cannot run.
    tried.or_else(|error| if error.kind() == ErrorKind::BadInput { Err(error) } else { Ok(()) })
}

/// Draws any state of a run's variant, as the script declares or else as is inferred from that run.
pub struct Sketcher<'a> {
    variant: &'a Variant,
    evaluator: Option<PictureEvaluator<'a>>,
    variables: Vec<usize>,
}

impl<'a> Sketcher<'a> {
    pub fn new(run: &'a Run) -> Result<Self> {
        let variant = &run.plan.variant;
        Ok(Self {
            variant,
            evaluator: PictureEvaluator::new(variant)?,
            variables: inferred::variables(variant, &run.story.moments),
        })
    }

    /// `number` is that of its step.
    pub fn draw(&mut self, number: usize, moment: &Moment) -> Result<Sketch> {
        let mut sketch =
            self.evaluator.as_mut().map_or(Ok(Sketch::default()), |evaluator| evaluator.draw(number, moment))?;
        if self.variant.picture.is_none() {
            sketch.rows = inferred::rows(self.variant, &self.variables, &moment.state);
        }
        if self.variant.arrows.is_empty() {
            sketch.arrows = inferred::arrows(self.variant, &moment.state);
        }
        Ok(sketch)
    }
}

fn sketch_run(run: &Run) -> Result<Vec<Sketch>> {
    let (variant, moments) = (&run.plan.variant, &run.story.moments);
    let (mut sketcher, mut engine) = (Sketcher::new(run)?, VariantEngine::new(variant).ok());
    let mut sketches = Vec::new();
    let cancellation = Cancellation::new(variant.spec.host().clone(), &variant.limits);
    for (number, moment) in moments.iter().enumerate() {
        cancellation.check()?;
        let mut sketch = sketcher.draw(number, moment)?;
        if let Some(taken) = &moment.taken {
            let work_out =
                || engine.as_mut()?.arguments(taken.step.as_ref()?, &moments[number - 1].state, &moment.state);
            sketch.arguments = taken.arguments.clone().or_else(work_out).unwrap_or_default();
        }
        sketches.push(sketch);
    }
    if let (Outcome::Deadlocks, Some(engine)) = (run.ending.outcome, &mut engine)
        && let (Some(sketch), Some(last), Ok(next)) =
            (sketches.last_mut(), moments.last(), engine.formula(&variant.next))
    {
        sketch.deadlock = engine.evaluator.why_disabled(&next, At::state(&last.state));
    }
    Ok(sketches)
}

/// A binder, and the parts that are read for each member of its set, in the order of the statement's words.
struct Loop<'a, T> {
    binder: &'a Binder,
    set: T,
    parts: Vec<Option<(&'a Span, T)>>,
}

/// That of the picture comes first, if there is one.
fn loops<'a, T>(
    variant: &'a Variant,
    compile: impl Fn(&Expr, &[Arc<Symbol>]) -> Result<T>,
) -> Result<Vec<Loop<'a, T>>> {
    let read = |text: &Span, bound: &[Arc<Symbol>]| {
        let expr = variant.spec.expression_with(&Code::of(text).into_span(), bound)?;
        if variant.spec.level(&expr) > Level::State {
            let error = Error::input("a picture shows one state, so it cannot have primes or temporal operators");
            return Err(error.at(text).help("to draw what a step did, keep it in a `ghost`"));
        }
        compile(&expr, bound)
    };
    let picture = variant.picture.iter().map(|picture| {
        (
            &picture.rows,
            [&picture.label, &picture.cells, &picture.mark, &picture.highlight].map(Option::as_ref).to_vec(),
        )
    });
    let arrows = variant.arrows.iter().map(|it| (&it.each, vec![Some(&it.from), Some(&it.to), it.label.as_ref()]));
    let each = picture.chain(arrows).map(|(binder, parts)| {
        let bound: Vec<_> = binder.names.iter().map(|name| Symbol::parameter(name.text(), name)).collect();
        let set = read(&binder.set, &[])?;
        let parts = parts.into_iter().map(|text| text.map(|text| Ok((text, read(text, &bound)?))).transpose());
        Ok(Loop { binder, set, parts: parts.collect::<Result<_>>()? })
    });
    each.collect()
}

struct PictureEvaluator<'a> {
    variant: &'a Variant,
    evaluator: Evaluator,
    loops: Vec<Loop<'a, Formula>>,
}

type Part<'a> = Option<(&'a Span, Value)>;

impl<'a> PictureEvaluator<'a> {
    /// Nothing where the script declares nothing to draw.
    fn new(variant: &'a Variant) -> Result<Option<Self>> {
        if variant.picture.is_none() && variant.arrows.is_empty() {
            return Ok(None);
        }
        let model = Model::new(variant.spec.clone(), &variant.bindings, variant.limits)?;
        let loops = loops(variant, |expr, bound| model.compile_with(expr, bound))?;
        Ok(Some(Self { variant, evaluator: Evaluator::new(&model), loops }))
    }

    fn draw(&mut self, number: usize, moment: &Moment) -> Result<Sketch> {
        let mut sketch = Sketch::default();
        for position in 0..self.loops.len() {
            let drawn = self.members(position, &moment.state).and_then(|members| {
                for (member, parts) in members {
                    if position == 0 && self.variant.picture.is_some() {
                        sketch.rows.push(row(member, &parts)?);
                    } else if let [Some((_, from)), Some((_, to)), label] = &parts[..] {
                        let label = label.clone().map(|(_, label)| label);
                        sketch.arrows.push(Arrow { id: member, from: from.clone(), to: to.clone(), label });
                    }
                }
                Ok(())
            });
            // A state that breaks a type invariant may not be drawable, and the violation matters more.
            if let (Err(error), true) = (drawn, moment.broken.is_empty()) {
                let when = format!("drawing step {number} of `{}`", self.variant.name);
                return Err(error.label(&self.loops[position].binder.names[0], when));
            }
        }
        Ok(sketch)
    }

    fn members(&mut self, position: usize, state: &State) -> Result<Vec<(Value, Vec<Part<'a>>)>> {
        let (Loop { binder, set, parts }, at) = (&self.loops[position], At::state(state));
        let mut value = |text: &Span, formula, at: At| {
            let is_named =
                |error: &Error| error.labels().iter().any(|label| label.span.to_string() == text.to_string());
            self.evaluator.value(formula, at).map_err(|error| if is_named(&error) { error } else { error.at(text) })
        };
        let set = value(&binder.set, set, at)?;
        let members = set.as_set().ok_or_else(|| {
            wrong(&binder.set, "this must be a finite set", &set).help("for the keys of a function, write `DOMAIN f`")
        })?;
        let each = members.iter().map(|member| {
            let items = member.as_tuple().filter(|items| items.len() == binder.names.len());
            let unlike =
                || wrong(&binder.set, &format!("each member must be a tuple of {}", binder.names.len()), member);
            let bound = if binder.is_tuple { items.ok_or_else(unlike)? } else { std::slice::from_ref(member) };
            let mut values = Vec::new();
            for part in parts {
                let read = part.as_ref().map(|(text, formula)| Ok((*text, value(text, formula, at.with(bound))?)));
                values.push(read.transpose()?);
            }
            Ok((member.clone(), values))
        });
        each.collect()
    }
}

fn row(name: Value, parts: &[Part]) -> Result<Row> {
    fn read<T: Default>(part: &Part, must: &str, help: &str, as_kind: fn(&Value) -> Option<T>) -> Result<T> {
        let Some((text, value)) = part else { return Ok(T::default()) };
        as_kind(value).ok_or_else(|| wrong(text, must, value).help(help))
    }
    let must = "`cells` must be a sequence, a function or a set";
    let cells = read(&parts[1], must, "for one cell, write `<<x>>`", cells)?;
    let mark = read(&parts[2], "`mark` must be a number", "it counts the cells drawn as committed", Value::as_int)?;
    let must = "`highlight` must be TRUE or FALSE";
    let highlight = read(&parts[3], must, r#"compare it with something, as in `role[i] = "leader"`"#, Value::as_bool)?;
    let label = parts[0].clone().map(|(_, label)| label);
    Ok(Row { name, label, mark: usize::try_from(mark).unwrap_or(0).min(cells.len()), cells, highlight })
}

fn cells(value: &Value) -> Option<Vec<Cell>> {
    let cell = |key, value: &Value| Cell { key, value: value.clone() };
    match value.as_tuple().or(value.as_set()) {
        Some(items) => Some(items.iter().map(|item| cell(None, item)).collect()),
        None => Some(value.as_function()?.entries().map(|(key, value)| cell(Some(key), value)).collect()),
    }
}

fn wrong(text: &Span, must: &str, found: &Value) -> Error {
    Error::input(format!("{must}, but it is {}", found.abridged(80))).at(text)
}
