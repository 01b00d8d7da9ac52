//! What the prompt shows of the runs where it stands.

use base::{Error, Result, SourceFile, counted};
use eval::At;
use value::Value;

use super::Session;
use super::commands::typed;
use crate::output::report::changes::{changes, variable_order};
use crate::output::report::reasons::refused_by;
use crate::output::report::table::printable;
use crate::output::report::text::{Detail, reason_text};
use crate::tools::author::cursor::{Offer, Reached};
use crate::tools::author::outline::Outline;
use crate::witness::engine::VariantEngine;
use crate::witness::plan::{ItemKind, Outcome, Step, Term};
use crate::witness::script;
use crate::witness::verdict::{Refusal, Run};

const WIDTH: usize = 110;
/// At most this many runs are shown.
const MOST_SHOWN: usize = 4;
const MOST_COMPARED: usize = 64;

impl Session<'_> {
    pub(super) fn offers(&mut self) -> Result<&[Offer]> {
        let offers = self.here.offers.take().map_or_else(|| self.here.reached.offers(), Ok)?;
        Ok(self.here.offers.insert(offers))
    }

    /// Those whose line holds the text.
    pub(super) fn list(&mut self, text: &str) -> Result<String> {
        let offers = self.offers()?.iter().zip(1..).filter(|(offer, _)| offer.line.contains(text));
        let list: String = offers.map(|(offer, number)| entry(number, offer)).collect();
        // An action that `next` does not name itself may still be enabled, and a script can take it.
        let inner = if list.is_empty() { self.here.reached.offers_of(Some(text))? } else { Vec::new() };
        let list = list + &inner.iter().map(|offer| entry("", offer)).collect::<String>();
        Ok(if list.is_empty() {
            format!("no {}step is enabled\n", if text.is_empty() { "" } else { "such " })
        } else {
            list
        })
    }

    pub(super) fn whereabouts(&self) -> String {
        let (Reached { stepper, runs, .. }, witness) = (&self.here.reached, &self.here.prefix.witness);
        let mut text = if runs.steps == 0 { "at the start".to_owned() } else { format!("after step {}", runs.steps) };
        text.extend(witness.variants.get(1).map(|_| format!(" of {}", stepper.engine.variant.name)));
        text.extend(witness.routes[0].branch.iter().map(|branch| format!(", in the branch {branch}")));
        text.extend(runs.arrivals.get(1).map(|_| format!(", in one of {} states", runs.arrivals.len())));
        text + "\n" + &self.violations(false) + &self.loop_outcome()
    }

    /// Inside a `forever`: the outcome if the loop ended here.
    pub(super) fn loop_outcome(&self) -> String {
        let outcome = || -> Result<Option<String>> {
            let (variant, plans) = (self.here.reached.stepper.variant(), self.here.prefix.witness.plans()?);
            let Some(plan) = plans.into_iter().find(|plan| plan.variant.name == variant.name) else { return Ok(None) };
            let graph = VariantEngine::new(&variant)?.replay(&plan)?;
            let run = Run::judge(plan, graph, Vec::new())?;
            Ok(match run.ending.outcome {
                _ if !run.ending.is_of_loop => None,
                Outcome::DoesNotClose => run.failures.first().map(|failure| failure.what.message().to_owned()),
                _ => Some(format!("if the loop ends here, {}", run.ending.sentence(&run.plan))),
            })
        };
        let line = self.is_in_loop().then(|| outcome().unwrap_or_else(|error| Some(error.message().to_owned())));
        line.flatten().map_or(String::new(), |line| format!("{}\n", printable(&line)))
    }

    /// With `advises`, it gives the line that declares them.
    fn violations(&self, advises: bool) -> String {
        let Reached { stepper, runs, .. } = &self.here.reached;
        let Some(arrival) = runs.arrivals.iter().find(|arrival| !arrival.broken.is_empty()) else {
            return String::new();
        };
        let variant = self
            .here
            .prefix
            .witness
            .variants
            .get(1)
            .map_or(String::new(), |_| format!("{} ", stepper.engine.variant.name));
        let names = stepper.broken_names(&arrival.broken);
        let advice = format!("; a run ends here, which `then {variant}violates {names}` declares");
        format!("broken: {names}{}\n", if advises && !runs.are_past_violation { &advice } else { "" })
    }

    /// The steps among the items after the older ones, with all that they changed.
    pub(super) fn progress_since(&self, before: &Reached, older: usize) -> String {
        let (Reached { stepper, runs, .. }, items) = (&self.here.reached, self.here.prefix.items());
        if runs.steps == before.runs.steps {
            return "added\n".to_owned();
        }
        let steps = items.iter().skip(older).filter_map(|item| match &item.kind {
            ItemKind::Step { call, .. } => Some(call.span.text()),
            _ => None,
        });
        let mut text: String = steps
            .zip(before.runs.steps + 1..)
            .map(|(line, number)| format!("step {number}: {}\n", printable(line)))
            .collect();
        let (after, starts) = (&runs.arrivals[0].state, before.runs.states());
        // With several runs, the closest earlier state is taken to be the predecessor.
        let changed = starts
            .iter()
            .take(MOST_COMPARED)
            .map(|start| changes(&stepper.engine.variant, start, after))
            .min_by_key(Vec::len);
        text.extend(changed.iter().flatten().map(|change| format!("        {}\n", printable(&change.text(WIDTH)))));
        text.extend(runs.arrivals.get(1).map(|_| {
            format!("        and {}; `giving` picks one\n", counted(runs.arrivals.len() - 1, "other outcome"))
        }));
        text + &self.violations(true) + &self.loop_outcome()
    }

    pub(super) fn state(&self) -> String {
        let Reached { stepper, runs, .. } = &self.here.reached;
        let (variant, mut text) = (&stepper.engine.variant, self.whereabouts());
        for position in variable_order(variant) {
            let values = runs.arrivals.iter().map(|arrival| arrival.state.values()[position].clone());
            text += &alternatives(&format!("  {} = ", variant.spec.variables()[position].name), values);
        }
        text
    }

    pub(super) fn variants(&self) -> String {
        let own = &self.here.reached.stepper.engine.variant.name;
        let names = self.here.prefix.witness.variants.iter().map(|variant| &variant.name);
        names.map(|name| format!("{} {name}\n", if name == own { '*' } else { ' ' })).collect()
    }

    pub(super) fn evaluate(&mut self, text: &str) -> Result<String> {
        let (mut wider, term) = self.term(text)?;
        let Reached { stepper, runs, .. } = wider.as_mut().unwrap_or(&mut self.here.reached);
        let values = runs.arrivals.iter().map(|arrival| stepper.engine.value(&term, At::state(&arrival.state)));
        Ok(alternatives("", values.collect::<Result<Vec<_>>>()?))
    }

    /// With no text: why the script's next step is not taken, or why a check is broken.
    pub(super) fn why(&mut self, text: &str) -> Result<String> {
        let variant = self.here.reached.stepper.variant();
        if text.is_empty() {
            let Reached { runs, items, .. } = &self.here.reached;
            let broken = runs.arrivals.iter().find_map(|arrival| arrival.broken.first().copied());
            return match (self.here.prefix.items().get(*items).map(|item| item.kind.clone()), broken) {
                (Some(ItemKind::Step { call, .. }), _) => self.why_disabled(&variant.step(&call)?),
                (_, Some(check)) => self.why(&variant.checks[check].name),
                _ => Err(Error::input("`why` needs more after it").help("name a step or a formula")),
            };
        }
        if self.is_step(text) {
            return self.why_disabled(&variant.step(&script::call(&typed(text))?)?);
        }
        let (mut wider, term) = self.term(text)?;
        let Reached { stepper, runs, .. } = wider.as_mut().unwrap_or(&mut self.here.reached);
        for at in runs.arrivals.iter().map(|arrival| At::state(&arrival.state)) {
            if !stepper.engine.truth(&term, at)? {
                let reason = stepper.engine.why_false(&term, at);
                return Ok(format!(
                    "it is false\n{}",
                    reason.map_or(String::new(), |reason| reason_text(&reason, Detail::Full))
                ));
            }
        }
        Ok("it is true\n".to_owned())
    }

    fn why_disabled(&mut self, step: &Step) -> Result<String> {
        let Reached { stepper, runs, .. } = &mut self.here.reached;
        for state in runs.states() {
            if stepper.engine.is_enabled(&step.term, state)? {
                return Ok(format!("{} is enabled\n", step.text));
            }
        }
        let (_, part, reason) = stepper.engine.refusal(step, &runs.states())?;
        let detail = reason.as_ref().map_or(String::new(), |reason| reason_text(reason, Detail::Full));
        Ok(format!("{}: {}\n{detail}", step.text, refused_by(&Refusal { part, reason, enabled: Vec::new() })))
    }

    /// A standard module is loaded only if the script uses it, so an expression that needs one comes with runs of its own.
    pub(super) fn term(&self, text: &str) -> Result<(Option<Reached>, Term)> {
        let read = |reached: &Reached| {
            Term::of_state(&reached.stepper.engine.variant.spec, &typed(text), "an expression here")
        };
        read(&self.here.reached).map(|term| (None, term)).or_else(|error| {
            let outline = Outline::of(&self.here.file, &self.stage.checker.load_options.limits)?;
            let (script, end) = outline.inserted(self.here.offset, &format!("expect {text}"));
            let wider = self.stage.enter(SourceFile::new(&self.here.file.path, &script), end);
            let term = wider.ok().and_then(|wider| Some((read(&wider.reached).ok()?, wider.reached)));
            term.map(|(term, reached)| (Some(reached), term)).ok_or(error)
        })
    }
}

fn entry(number: impl std::fmt::Display, Offer { line, effects }: &Offer) -> String {
    let options = textwrap::Options::new(WIDTH).initial_indent("        ").subsequent_indent("        ");
    format!(
        "{number:>4}  {}\n{}\n",
        printable(line),
        textwrap::fill(&printable(&effects.join("; ")), options.break_words(false))
    )
}

/// The values that something has on the runs, each once.
fn alternatives(heading: &str, values: impl IntoIterator<Item = Value>) -> String {
    let values: indexmap::IndexSet<Value> = values.into_iter().collect();
    let or = format!("{:>1$}", "or ", heading.len());
    let lines = values.iter().take(MOST_SHOWN).enumerate().map(|(position, value)| {
        let heading = if position == 0 { heading } else { &or };
        let text = value.pretty(WIDTH.saturating_sub(heading.len()));
        format!("{heading}{}\n", printable(&text).replace('\n', &format!("\n{:1$}", "", heading.len())))
    });
    lines.chain(values.get_index(MOST_SHOWN).map(|_| format!("{or}{} more\n", values.len() - MOST_SHOWN))).collect()
}
