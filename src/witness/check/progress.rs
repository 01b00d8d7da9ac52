//! How far a search has got, in words.

use std::sync::Arc;
use std::time::Duration;

use ::search::Progress;
use ::search::hunt::HuntReport;
use base::{Error, ErrorKind, Host, counted};
use parking_lot::Mutex;

use crate::witness::record::Engine;

/// Follows one search on one engine.
pub(super) struct Meter {
    host: Arc<dyn Host>,
    engine: Engine,
    has_queue: bool,
    /// The time and the count from which the rate is taken. A resumed search has none until it first reports.
    start: Mutex<Option<(Duration, u64)>>,
    latest: Mutex<Option<(Progress, String)>>,
}

impl Meter {
    pub fn new(host: &Arc<dyn Host>, engine: Engine, has_queue: bool, may_resume: bool) -> Self {
        let start = Mutex::new((!may_resume).then(|| (host.now(), 0)));
        Self { host: host.clone(), engine, has_queue, start, latest: Mutex::default() }
    }

    /// Takes note of the progress, and gives it in a line.
    pub fn update(&self, progress: Progress) -> String {
        let (Progress { distinct, depth, queued, disk_bytes, .. }, now) = (progress, self.host.now());
        let (started, at_start) = *self.start.lock().get_or_insert((now, distinct));
        let rate = distinct.saturating_sub(at_start) as f64 / (now - started).as_secs_f64().max(0.001);
        let parts = [
            Some(format!("{}, {rate:.0} a second, depth {depth}", counted(distinct, "state"))),
            self.has_queue.then(|| format!("queue {queued}")),
            (self.engine == Engine::Embedded).then(|| format!("memory {} MiB", self.host.memory_used() >> 20)),
            (disk_bytes > 0).then(|| format!("disk {} MiB", disk_bytes.div_ceil(1 << 20))),
        ];
        let line = parts.into_iter().flatten().collect::<Vec<_>>().join(", ");
        *self.latest.lock() = Some((progress, line.clone()));
        line
    }

    pub fn update_hunt(&self, progress: Progress, report: &HuntReport) -> String {
        let HuntReport { generated, checked_depth, cells, longest_walk, .. } = *report;
        let started = self.start.lock().get_or_insert((self.host.now(), 0)).0;
        let rate = generated as f64 / (self.host.now() - started).as_secs_f64().max(0.001);
        let line = match report.shrunk {
            Some((before, after)) => format!("shrinking a run of {}, now {after}", counted(before, "step")),
            None => format!(
                "{}, {rate:.0} a second, complete to depth {checked_depth}, walks to depth {longest_walk}, {} of state, \
                 memory {} MiB",
                counted(generated, "generated state"),
                counted(cells, "kind"),
                self.host.memory_used() >> 20
            ),
        };
        *self.latest.lock() = Some((progress, line.clone()));
        if report.failure.is_some() { format!("past an evaluation error, {line}") } else { line }
    }

    pub fn progress(&self) -> Option<Progress> {
        self.latest.lock().as_ref().map(|(progress, _)| *progress)
    }

    pub fn line(&self) -> Option<String> {
        self.latest.lock().as_ref().map(|(_, line)| line.clone())
    }

    /// Adds how far the search got, if Ctrl-C or a limit has ended it.
    pub fn explained(&self, error: Error) -> Error {
        let Some(line) = self.line().filter(|_| error.kind() == ErrorKind::NoVerdict) else { return error };
        let longer = Error::no_verdict(format!("{}; the search stopped at {line}", error.message()));
        let longer = error.labels().iter().fold(longer, |all, label| all.label(&label.span, label.text.clone()));
        longer.maybe_help(error.hint().map(str::to_owned))
    }
}
