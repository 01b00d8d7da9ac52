//! Plain TLC on a user's own module, with no generated module in between. So it also checks the planner.

use std::ops::ControlFlow;

use base::{ErrorKind, Result};
use tla::Config;

use super::trace::PrintedTrace;
use super::{Counts, Event, Job, Tlc, code, liveness, replay};
use crate::output::emit;
use crate::witness::check::{Listener, TlcOptions};
use crate::witness::plan::{SearchRequest, Variant};
use crate::witness::record::{Extent, Fault, Findings};

/// What TLC has said so far.
#[derive(Default)]
struct Report {
    /// The inner one is absent where TLC names the broken check by its place alone.
    fault: Option<Option<Fault>>,
    trace: PrintedTrace,
    counts: Counts,
}

impl Tlc {
    /// Nothing if TLC finds a fault without naming it.
    pub(super) fn explore_plainly(
        &self,
        (request, config): (&SearchRequest, &Config),
        workers: usize,
        options: TlcOptions,
        listener: &mut dyn Listener,
    ) -> Result<Option<Findings>> {
        let variant = &request.plan.variant;
        let model = emit::plain_model(request, config)?;
        let mut job = Job { workers, long: true, budget: request.budget, ..replay::job(variant, model, options) };
        job.arguments.retain(|flag| flag != "-deadlock" || !request.deadlock);
        let (mut report, mut failure) = (Report::default(), None);
        let finished = self.run(&job, &mut |event| {
            if let Some(counts) = event.counts() {
                report.counts = counts;
                counts.depth.inspect(|&states| {
                    listener.progress(counts.distinct, counts.queued, states.saturating_sub(1) as usize)
                });
            }
            failure = report.read(event, request).err();
            if failure.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        failure.map_or(Ok(()), Err)?;
        let is_postcondition =
            matches!(report.fault, Some(Some(Fault::Broken(check))) if request.postconditions.contains(&check));
        let extent = match finished {
            Err(error) if report.fault.is_none() || error.kind() != ErrorKind::BadInput => {
                return Err(liveness::refusal(self, error));
            }
            _ if is_postcondition => Extent::Complete,
            _ if report.fault.is_some() => Extent::Stopped,
            Ok(finished) if finished.stopped_early => Extent::Budget,
            _ => Extent::Complete,
        };
        let found = match (report.fault, report.trace.lasso()) {
            (Some(Some(Fault::Broken(check))), Some((loop_start, trace))) => {
                vec![(Fault::Lasso { check, loop_start }, trace)]
            }
            (Some(Some(fault)), _) if !report.trace.states.is_empty() => vec![(fault, report.trace.states)],
            (Some(_), _) => return Ok(None),
            (None, _) => Vec::new(),
        };
        Ok(Some(Findings::new(extent, report.counts.distinct, found)))
    }
}

impl Report {
    fn read(&mut self, event: &Event, request: &SearchRequest) -> Result<()> {
        let (variant, Event::Message { code, text, .. }) = (&request.plan.variant, event) else { return Ok(()) };
        match *code {
            _ if self.fault.is_some() => self.trace.read(event, &variant.variables(), &variant.limits)?,
            code::TEMPORAL_PROPERTY_VIOLATED => self.fault = Some(temporal_check(text, variant)),
            code::DEADLOCK => self.fault = Some(Some(Fault::Deadlock)),
            code::INVARIANT_VIOLATED | code::ACTION_PROPERTY_VIOLATED => self.fault = Some(named_check(text, variant)),
            // The generated module tells these apart, or refuses them.
            code::INVARIANT_VIOLATED_INITIALLY | code::PROPERTY_VIOLATED_INITIALLY => self.fault = Some(None),
            // Older releases report a false postcondition as a false assumption.
            code::POSTCONDITION_FALSE | code::ASSUMPTION_FALSE => {
                self.fault = request.postconditions.first().map(|&check| Some(Fault::Broken(check)));
                self.trace.states.extend(request.starts.first().cloned());
            }
            _ => {}
        }
        Ok(())
    }
}

/// From `Invariant I is violated.` or `Action property P is violated.`
fn named_check(message: &str, variant: &Variant) -> Option<Fault> {
    let name = message.split(" is violated").next()?.rsplit(' ').next()?;
    variant.check_named(name).filter(|_| !message.contains(" of module ")).map(Fault::Broken)
}

/// The only one that there is, or the first in `Temporal property P was violated.`, as later releases put it.
fn temporal_check(message: &str, variant: &Variant) -> Option<Fault> {
    let checks = variant.liveness_checks();
    let words = message.split([' ', ',', '.']).skip(2);
    let named = words.filter_map(|word| variant.check_named(word)).find(|check| checks.contains(check));
    named.or(checks.first().copied().filter(|_| checks.len() == 1)).map(Fault::Broken)
}
