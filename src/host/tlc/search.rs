//! A plan's `explore` on TLC.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use base::{Error, ErrorKind, Result};
use rustc_hash::FxHashSet;
use value::{State, Value};

use super::replay::{self, garbled, number};
use super::{Counts, Event, Job, Tlc, code, parse_state};
use crate::output::emit;
use crate::witness::check::{Listener, TlcOptions};
use crate::witness::plan::SearchRequest;
use crate::witness::record::{Extent, Fault, Findings};

impl Tlc {
    pub fn explore(
        &self,
        request: &SearchRequest,
        workers: usize,
        tlc_options: TlcOptions,
        listener: &mut dyn Listener,
    ) -> Result<Findings> {
        let variant = &request.plan.variant;
        // With several workers, TLC's levels overlap: a state may be reached first by a longer trace.
        let needs_levels = request.depth.is_some() || !request.wanted.is_empty() || variant.bounds.view.is_some();
        let workers = if needs_levels { 1 } else { workers };
        if !request.postconditions.is_empty() && !self.evaluates_cdot() {
            return Err(self.too_old_for("POSTCONDITION"));
        }
        if let Some(config) = request.plain_config().filter(|_| variant.is_model_check || listener.wanted_states() == 0)
        {
            // A postcondition may read registers and statistics, which depend on the order of the search.
            let workers = if request.postconditions.is_empty() { workers } else { 1 };
            if let Some(findings) = self.explore_plainly((request, config), workers, tlc_options, listener)? {
                return Ok(findings);
            }
        }
        if !request.postconditions.is_empty() {
            let error =
                Error::unsupported("TLC can evaluate a postcondition only on a model that the script leaves as it is");
            return Err(error.help("use --engine embedded"));
        }
        if request.steps_before > 0 && request.reads_level() {
            let error = Error::unsupported(
                r#"TLC would count `TLCGet("level")` from the start of the search, not of the script"#,
            );
            return Err(error.help("use --engine embedded, or run the module that `compile` writes"));
        }
        if !request.liveness_checks().is_empty() && (request.depth.is_some() || request.walks.is_some()) {
            let error = Error::unsupported("TLC checks liveness for us only in a breadth-first search without `depth`");
            return Err(error.help("use --engine embedded"));
        }
        let started = std::time::Instant::now();
        let model = emit::search(request, listener.wanted_states())?;
        let mut job = Job { workers, long: true, budget: request.budget, ..replay::job(variant, model, tlc_options) };
        job.arguments.extend(arguments(request));

        let mut reader = Reader { request, listener, is_alone: workers == 1, output: SearchOutput::default() };
        let mut failure = None;
        let finished = self.run(&job, &mut |event| match reader.read(event) {
            Ok(()) if reader.has_read_enough() => ControlFlow::Break(()),
            Ok(()) => ControlFlow::Continue(()),
            Err(error) => {
                failure = Some(error);
                ControlFlow::Break(())
            }
        });
        failure.map_or(Ok(()), Err)?;
        let (is_answered, output) = (reader.is_answered(), reader.output);
        let extent = match finished {
            Ok(_) if workers > 1 && !output.untraced.is_empty() => {
                return self.explore(request, 1, tlc_options, listener);
            }
            // A plain run would have stopped at the violation, short of a failure further on in its level.
            Err(error) if !is_answered || error.kind() != ErrorKind::BadInput => return Err(error),
            _ if is_answered => Extent::Stopped,
            Ok(finished) if finished.stopped_early => Extent::Budget,
            _ if !output.untraced.is_empty() => return Err(garbled()),
            _ if request.walks.is_some() => Extent::Simulated,
            _ => Extent::Complete,
        };
        let distinct = if request.walks.is_some() { output.walked.len() as u64 } else { output.counts.distinct };
        let mut met: Vec<usize> = output.met.into_iter().collect();
        met.sort_unstable();
        let mut findings = Findings { met, ..Findings::new(extent, distinct, output.found) };
        self.add_lassos(request, (workers, started.elapsed()), tlc_options, &mut findings)?;
        Ok(findings)
    }
}

fn arguments(request: &SearchRequest) -> Vec<String> {
    let Some(walks) = request.walks else { return vec!["-continue".into()] };
    // The module ends each walk itself, after it has printed the last state.
    emit::simulation_flags(walks, request.depth.unwrap_or_default() + 2)
}

struct Reader<'a> {
    request: &'a SearchRequest<'a>,
    listener: &'a mut dyn Listener,
    /// Whether TLC has one worker, and so prints shortest runs, one at a time.
    is_alone: bool,
    output: SearchOutput,
}

#[derive(Default)]
struct SearchOutput {
    /// The run that TLC is printing or walking.
    trace: Vec<State>,
    /// Faults whose runs have not been read yet, with the depth and the state at which they lie.
    untraced: VecDeque<(Vec<Fault>, usize, State)>,
    found: Vec<(Fault, Vec<State>)>,
    met: FxHashSet<usize>,
    walked: FxHashSet<u64>,
    counts: Counts,
}

impl Reader<'_> {
    fn read(&mut self, event: &Event) -> Result<()> {
        let (variant, output) = (&self.request.plan.variant, &mut self.output);
        if let Some(counts) = event.counts() {
            output.counts = counts;
            counts.depth.inspect(|&states| {
                self.listener.progress(counts.distinct, counts.queued, states.saturating_sub(1) as usize)
            });
        }
        match event {
            Event::Message { code: code::TRACE_STATE, text, .. } if !output.untraced.is_empty() && self.is_alone => {
                output.trace.push(parse_state(text, &variant.variables(), &variant.limits)?);
            }
            _ => {
                let Some(printed) = replay::printed(event, &variant.limits)? else { return Ok(()) };
                let items = printed.as_tuple().and_then(<[Value]>::last).and_then(Value::as_tuple);
                items.and_then(|items| self.read_line(items)).ok_or_else(garbled)?;
            }
        }
        let output = &mut self.output;
        if self.is_alone
            && output.untraced.front().is_some_and(|(_, depth, _)| *depth <= output.trace.len())
            && let Some((faults, depth, last)) = output.untraced.pop_front()
        {
            let trace = [&output.trace[..depth], &[last]].concat();
            for fault in faults {
                let is_new = output.found.iter().all(|(known, _)| *known != fault);
                output.found.extend(is_new.then(|| (fault, trace.clone())));
            }
        }
        Ok(())
    }

    fn read_line(&mut self, items: &[Value]) -> Option<()> {
        let (output, is_walk) = (&mut self.output, self.request.walks.is_some());
        let state = |values: &Value| Some(State::new(values.as_tuple()?.to_vec()));
        match (items.first()?.as_str()?, &items[1..]) {
            ("met", [watch]) => drop(output.met.insert(number(watch)?)),
            ("at", [depth, values]) => {
                let (state, depth) = (state(values)?, number(depth)?);
                self.listener.state(&state, depth);
                if is_walk {
                    output.walked.insert(state.fingerprint());
                    self.listener.progress(output.walked.len() as u64, 0, depth);
                    output.trace.truncate(depth);
                    output.trace.push(state);
                }
            }
            ("faults", [depth, values, numbers]) => {
                let checks = self.request.plan.variant.checks.len();
                let fault = |at| number(at).map(|at| if at < checks { Fault::Broken(at) } else { Fault::Deadlock });
                let faults = numbers.as_set()?.iter().map(fault).collect::<Option<_>>()?;
                output.untraced.push_back((faults, number(depth)?, state(values)?));
                output.trace.retain(|_| is_walk);
            }
            _ => return None,
        }
        Some(())
    }

    fn is_answered(&self) -> bool {
        let (SearchRequest { wanted, known, .. }, found) = (self.request, &self.output.found);
        let is_found = |check: &usize| found.iter().any(|(fault, _)| *fault == Fault::Broken(*check));
        !found.is_empty() && wanted.iter().all(|check| known.contains(check) || is_found(check))
    }

    /// A search with one worker stops by itself at the end of the level.
    fn has_read_enough(&self) -> bool {
        if self.is_alone {
            self.request.walks.is_some() && self.is_answered()
        } else {
            !self.output.untraced.is_empty()
        }
    }
}
