//! What ends a long computation from outside: Ctrl-C, a time budget and the memory limit.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

use crate::{Error, Host, Limits, Result};

/// The evaluator polls in its innermost loops, where reading the clock each time would be too slow.
const POLLS_BETWEEN_CHECKS: u32 = 256;
/// Reading the memory in use takes a system call.
const BETWEEN_MEMORY_CHECKS: Duration = Duration::from_millis(10);

/// Each thread needs a clone of its own.
#[derive(Clone)]
pub struct Cancellation {
    host: Arc<dyn Host>,
    deadline: Option<Duration>,
    /// In MiB.
    max_memory: Option<usize>,
    polls_left: Cell<u32>,
    next_memory_check: Cell<Duration>,
}

impl Cancellation {
    pub fn new(host: Arc<dyn Host>, limits: &Limits) -> Self {
        let (deadline, polls_left, next_memory_check) = Default::default();
        Self { host, deadline, max_memory: Some(limits.max_memory), polls_left, next_memory_check }
    }

    /// The budget counts from now.
    pub fn with_budget(self, budget: Option<Duration>) -> Self {
        Self { deadline: budget.and_then(|budget| self.host.now().checked_add(budget)), ..self }
    }

    /// The same, but ended by Ctrl-C alone.
    pub fn without_limits(self) -> Self {
        Self { deadline: None, max_memory: None, ..self }
    }

    pub fn host(&self) -> &Arc<dyn Host> {
        &self.host
    }

    pub fn is_out_of_time(&self) -> bool {
        self.deadline.is_some_and(|deadline| self.host.now() >= deadline)
    }

    /// Cheap enough for any loop.
    #[inline(always)]
    pub fn poll(&self) -> Result<()> {
        self.poll_after(1)
    }

    /// As so many calls of [`Self::poll`], for work that is done in one piece.
    #[inline(always)]
    pub fn poll_after(&self, work: u32) -> Result<()> {
        let Some(left) = self.polls_left.get().checked_sub(work) else { return self.check() };
        self.polls_left.set(left);
        Ok(())
    }

    /// After a failure the next poll checks again, so a caller that drops the error still meets it.
    #[cold]
    #[inline(never)]
    pub fn check(&self) -> Result<()> {
        self.polls_left.set(0);
        self.host.check_interrupt()?;
        let now = self.host.now();
        if self.deadline.is_some_and(|deadline| now >= deadline) {
            return Err(Error::no_verdict("the budget is used up"));
        }
        if let Some(most) = self.max_memory.filter(|_| now >= self.next_memory_check.get()) {
            if self.host.memory_used() >> 20 >= most {
                let what = format!("the embedded engine needs more than {most} MiB of memory");
                return Err(Error::limit(what, "--max-memory"));
            }
            self.next_memory_check.set(now + BETWEEN_MEMORY_CHECKS);
        }
        self.polls_left.set(POLLS_BETWEEN_CHECKS);
        Ok(())
    }
}
