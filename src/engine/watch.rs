//! What can end an evaluation from outside: Ctrl-C, a search's budget and the memory limit.
//!
//! Reading the clock or the memory is too slow for the evaluator's loops. They look at a counter that a thread of its
//! own raises, and read the rest only when it has changed.

use std::cell::Cell;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::base::{Error, Limits, Result, interrupt};

const BETWEEN_BEATS: Duration = Duration::from_millis(10);

static BEATS: AtomicU32 = AtomicU32::new(0);

/// Beats once each time that it is woken, so it sleeps while nothing is evaluated.
static HEART: LazyLock<std::io::Result<JoinHandle<()>>> = LazyLock::new(|| {
    thread::Builder::new().spawn(|| {
        loop {
            thread::park();
            thread::sleep(BETWEEN_BEATS);
            BEATS.fetch_add(1, Relaxed);
        }
    })
});

#[derive(Clone, Default)]
pub struct Watch {
    deadline: Option<Instant>,
    ignores_memory: bool,
    /// The beat at which all was last found well.
    seen: Cell<Option<u32>>,
}

impl Watch {
    pub fn within(budget: Option<Duration>) -> Self {
        Self { deadline: budget.and_then(|budget| Instant::now().checked_add(budget)), ..Self::default() }
    }

    /// Only Ctrl-C stops this one.
    pub fn lenient() -> Self {
        Self { ignores_memory: true, ..Self::default() }
    }

    pub fn is_out_of_time(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    #[inline(always)]
    pub fn poll(&self, limits: &Limits) -> Result<()> {
        if self.seen.get() == Some(BEATS.load(Relaxed)) { Ok(()) } else { self.look(limits) }
    }

    /// A failure leaves `seen` as it is, so a caller that drops the error meets it again.
    #[cold]
    #[inline(never)]
    fn look(&self, limits: &Limits) -> Result<()> {
        interrupt::check()?;
        if self.is_out_of_time() {
            return Err(Error::no_verdict("the budget is used up"));
        }
        if !self.ignores_memory && mebibytes_taken() >= limits.max_memory {
            let what = format!("the embedded engine needs more than {} MiB of memory", limits.max_memory);
            return Err(Error::limit(what, "--max-memory"));
        }
        let heart = HEART.as_ref().map_err(|cause| Error::no_verdict(format!("cannot start a thread: {cause}")))?;
        self.seen.set(Some(BEATS.load(Relaxed)));
        heart.thread().unpark();
        Ok(())
    }
}

/// Since the first evaluation, so that a large program can use the library.
fn mebibytes_taken() -> usize {
    fn resident() -> usize {
        memory_stats::memory_stats().map_or(0, |used| used.physical_mem)
    }
    static AT_FIRST: LazyLock<usize> = LazyLock::new(resident);
    resident().saturating_sub(*AT_FIRST) >> 20
}
