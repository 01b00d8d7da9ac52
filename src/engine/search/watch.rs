//! What can end a search from outside: Ctrl-C, the budget and the memory limit.

use std::time::{Duration, Instant};

use crate::base::{Error, interrupt};

const BETWEEN_MEMORY_READINGS: Duration = Duration::from_millis(10);

/// Why a piece of work was left unfinished.
pub(super) enum Halt {
    Budget,
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

#[derive(Clone)]
pub(super) struct Watch {
    deadline: Option<Instant>,
    max_mebibytes: usize,
    next_reading: Instant,
}

impl Watch {
    pub(super) fn start(budget: Option<Duration>, max_mebibytes: usize) -> Self {
        let now = Instant::now();
        Self { deadline: budget.and_then(|budget| now.checked_add(budget)), max_mebibytes, next_reading: now }
    }

    pub(super) fn poll(&mut self) -> Result<(), Halt> {
        interrupt::check()?;
        let now = Instant::now();
        if now >= self.next_reading {
            if memory_stats::memory_stats().is_some_and(|used| used.physical_mem >> 20 >= self.max_mebibytes) {
                let what = format!("the search needs more than {} MiB of memory", self.max_mebibytes);
                return Err(Error::limit(what, "--max-memory").into());
            }
            self.next_reading = now + BETWEEN_MEMORY_READINGS;
        }
        if self.deadline.is_some_and(|deadline| now >= deadline) { Err(Halt::Budget) } else { Ok(()) }
    }
}
