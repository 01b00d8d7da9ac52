//! Whether a run of TLC failed, and why, judged from its messages. Its exit status is 0 after many failures.

use std::collections::VecDeque;
use std::process::ExitStatus;

use base::{Error, Result};

use super::{Event, Job, Tlc, code, places};

/// These codes are in TLC's error class, but they report results.
const FINDINGS: [i32; 6] = [
    code::INVARIANT_VIOLATED_INITIALLY,
    code::PROPERTY_VIOLATED_INITIALLY,
    code::INVARIANT_VIOLATED,
    code::ACTION_PROPERTY_VIOLATED,
    code::DEADLOCK,
    code::TEMPORAL_PROPERTY_VIOLATED,
];
const TRACE_HEADINGS: [i32; 2] = [code::TRACE_START, code::LASSO_START];
/// Standard modules that old releases lack.
const NEWER_MODULES: [&str; 2] = ["Json", "TLCExt"];
/// Lines of SANY and TLC that say nothing about the cause.
const NOISE: [&str; 12] = [
    "Parsing file ",
    "Semantic processing of module",
    "Linting of module",
    "Semantic errors:",
    "***",
    "Picked up ",
    "tla2sany.semantic.AbortException",
    "TLC threw an unexpected exception",
    "This was probably caused by an error in the spec",
    "See the User Output or TLC Console",
    "The exception was a ",
    "Unknown location",
];
const UNREADABLE: &str = "cannot read the spec";
const KEPT_LINES: usize = 400;
const SHOWN_LINES: usize = 12;
const SHOWN_COLUMNS: usize = 300;

#[derive(Default)]
pub(super) struct Evidence {
    /// The first few, with their codes.
    errors: Vec<(i32, String)>,
    /// The last lines outside messages.
    printed: VecDeque<String>,
    /// What SANY printed.
    sany: Option<String>,
    concluded: bool,
    finished: bool,
}

impl Evidence {
    pub(super) fn note(&mut self, event: &Event) {
        match event {
            Event::Printed(line) if NOISE.iter().any(|noise| line.starts_with(noise)) => {}
            Event::Printed(line) => {
                if self.printed.len() == KEPT_LINES {
                    self.printed.pop_front();
                }
                self.printed.push_back(line.chars().take(SHOWN_COLUMNS).collect());
            }
            Event::Message { code: code::FINISHED, .. } => self.finished = true,
            Event::Message { code: code::SANY_END, .. } => {
                self.sany = Some(Vec::from(std::mem::take(&mut self.printed)).join("\n"))
            }
            Event::Message { code: code::NO_ERROR_FOUND | code::SIMULATION_TOTALS, .. } => self.concluded = true,
            // TLC 2.15 ends a simulation that finds nothing with this alone.
            Event::Message { code: code::SIMULATION_PROGRESS, .. } => self.concluded = true,
            Event::Message { code, .. } if FINDINGS.contains(code) => self.concluded = true,
            Event::Message { code, class: 1 | 2, text } if !TRACE_HEADINGS.contains(code) && self.errors.len() < 8 => {
                self.errors.push((*code, text.clone()));
            }
            Event::Message { .. } => {}
        }
    }

    /// Whether TLC has printed its final message.
    pub(super) fn finished(&self) -> bool {
        self.finished
    }

    pub(super) fn failed(&self) -> bool {
        !self.errors.is_empty()
    }

    /// `exit` is absent if we ended Java ourselves.
    pub(super) fn judge(&self, tlc: &Tlc, job: &Job, exit: Option<ExitStatus>, stopped_early: bool) -> Result<()> {
        if !self.failed() && (stopped_early || (self.finished && self.concluded)) {
            return Ok(());
        }
        let has_code = |wanted: i32| self.errors.iter().any(|(code, _)| *code == wanted);
        // A line in quotes is a value that the spec printed.
        let from_java = self.printed.iter().filter(|line| !line.starts_with(['"', '<']));
        let texts = self.errors.iter().map(|(_, text)| text).chain(from_java.clone());
        let says = |words: &str| texts.clone().any(|text| text.contains(words));
        Err(
            if code::OUT_OF_MEMORY.into_iter().any(has_code)
                || says("OutOfMemoryError")
                || says("Too small maximum heap")
            {
                Error::limit(format!("TLC ran out of memory at {} MiB", job.limits.max_memory), "--max-memory")
            } else if has_code(code::STACK_OVERFLOW) || says("StackOverflowError") {
                Error::limit("TLC ran out of stack in a deep recursion", "--max-recursion")
            } else if says("No space left on device") {
                Error::no_verdict("TLC filled the disk").help("TMPDIR names another folder for its files")
            } else if says("UnsupportedClassVersionError") {
                Error::no_verdict(format!("{} is too old for TLC {}", tlc.java.display(), tlc.version()))
                    .help("install Java 11 or later")
            } else if let Some(name) = texts.clone().find_map(|text| missing_from_java(text)) {
                Error::no_verdict(format!(
                    "TLC {} cannot load `{name}`, a Java class or member that the run needs",
                    tlc.version()
                ))
                .help(
                    "a jar is missing from --tlc, or was built for another TLC; `tlawitness tlc install 2.20` brings a \
                     TLC and CommunityModules that fit, and `tlawitness doctor` tries them",
                )
            } else if says("does not support action composition") {
                places::label(tlc.too_old_for("`\\cdot`"), job, &self.error_text())
            } else if has_code(code::BAD_FLAG) {
                Error::no_verdict(format!("TLC {} refused its arguments: {}", tlc.version(), tidy(&self.errors[0].1)))
            } else if has_code(code::SANY_FAILED) {
                self.unreadable(tlc, job)
            } else if let Some((_, text)) = self.errors.first() {
                places::label(Error::input(format!("TLC: {}", tidy(text))), job, &self.error_text())
            } else if let Some(status) =
                exit.filter(|status| status.code().is_none_or(|code| (129..160).contains(&code)))
            {
                Error::no_verdict(format!("TLC was killed before it finished ({status})"))
                    .help("if the system was short of memory, lower --max-memory or --workers")
            } else {
                let status = exit.map(|status| format!(" ({status})")).unwrap_or_default();
                let last: Vec<&str> = from_java.map(String::as_str).collect();
                let last = tidy(&last[last.len().saturating_sub(SHOWN_LINES)..].join("\n"));
                Error::no_verdict(format!("TLC ended without a result{status}\n{last}").trim_end())
            },
        )
    }

    /// The errors with their places, the innermost first.
    fn error_text(&self) -> String {
        let lines = self.errors.iter().flat_map(|(code, text)| {
            let mut lines: Vec<&str> = text.lines().collect();
            if [code::ERROR_POSITIONS, code::FINGERPRINT_FAILED].contains(code) {
                lines.reverse();
            }
            lines
        });
        lines.collect::<Vec<_>>().join("\n")
    }

    fn unreadable(&self, tlc: &Tlc, job: &Job) -> Error {
        let text = format!("{}\n{}", self.sany.as_deref().unwrap_or_default(), self.error_text());
        let missing = |name: &&str| text.contains(&format!("Cannot find source file for module {name} "));
        if let Some(name) = NEWER_MODULES.into_iter().find(missing) {
            return tlc.too_old_for(&format!("the module {name}"));
        }
        let cause = text.split("Residual stack trace").next().unwrap_or_default();
        places::label(Error::input(format!("TLC {} {UNREADABLE}: {}", tlc.version(), tidy(cause))), job, &text)
    }
}

/// The class, method or field that Java did not find.
fn missing_from_java(text: &str) -> Option<String> {
    let errors = ["NoClassDefFoundError", "ClassNotFoundException", "NoSuchMethodError", "NoSuchFieldError"];
    let after = errors.iter().find_map(|error| text.split_once(error))?.1;
    let name = after.trim_start_matches([':', ' ', '\n']).lines().next()?;
    Some(name.trim_matches('\'').replace('/', "."))
}

/// Whether SANY refused the modules, so that TLC evaluated nothing.
pub fn is_unreadable(error: &Error) -> bool {
    error.message().contains(UNREADABLE)
}

/// On one line.
fn tidy(text: &str) -> String {
    let lines = text.lines().map(|line| line.strip_prefix(": ").unwrap_or(line).trim());
    let telling = |line: &&str| {
        !line.is_empty() && !NOISE.iter().any(|noise| line.starts_with(noise)) && !places::is_only_a_place(line)
    };
    let shown = lines.filter(telling).take(SHOWN_LINES).map(|line| line.chars().take(SHOWN_COLUMNS).collect());
    shown.collect::<Vec<String>>().join(" ")
}
