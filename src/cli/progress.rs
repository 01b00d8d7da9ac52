//! What a long run is doing, on standard error.

use std::io::IsTerminal;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;

use super::output;
use crate::witness::check::Progress;

static SPINNER: OnceLock<ProgressBar> = OnceLock::new();

/// A terminal gets one line that is redrawn; a log gets a line now and then. A short run shows nothing.
pub fn reporter() -> Progress {
    if std::io::stderr().is_terminal() {
        let started = Instant::now();
        return Box::new(move |line| {
            if started.elapsed() > Duration::from_millis(300) {
                let style = || {
                    ProgressStyle::with_template("{spinner} {wide_msg}")
                        .unwrap_or_else(|_| ProgressStyle::default_spinner())
                };
                let spinner = SPINNER.get_or_init(|| ProgressBar::new_spinner().with_style(style()));
                spinner.set_message(line.to_owned());
                spinner.tick();
            }
        });
    }
    let due = Mutex::new(Instant::now() + Duration::from_secs(2));
    Box::new(move |line| {
        let mut due = due.lock();
        if Instant::now() >= *due {
            *due = Instant::now() + Duration::from_secs(5);
            output::note(&format!("{line}\n"));
        }
    })
}

/// Takes the line away before anything else is printed.
pub fn clear() {
    if let Some(spinner) = SPINNER.get() {
        spinner.finish_and_clear();
        spinner.reset();
        spinner.suspend(|| ());
    }
}
