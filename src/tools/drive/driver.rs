//! The process that runs the real code: one JSON line to it, and one back.

use std::ffi::OsString;
use std::process::{Command, ExitStatus};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use base::{Error, Limits, Result};
use serde_json::{Map, Value as Json};

use crate::host::child::{Child, ChildEvent};
use crate::output::report::table::{cut, printable};

const REPLIES: &str =
    r#"a driver answers each line with {"state": {...}} or {"refused": "why"}, and prints all else to standard error"#;
const LONGEST_QUOTE: usize = 200;
/// How long a driver has to exit once its input is closed.
const TIME_TO_EXIT: Duration = Duration::from_secs(2);

pub struct DriverCommand {
    /// The program, then its arguments.
    pub words: Vec<OsString>,
    /// For each answer.
    pub timeout: Duration,
}

/// Dropping it ends the process, with all that it started.
pub struct Driver {
    child: Child,
    input: Sender<String>,
    timeout: Duration,
}

pub struct Reply {
    pub state: Map<String, Json>,
    /// The driver's reason, which may be empty.
    pub refusal: Option<String>,
}

impl Driver {
    pub fn start(DriverCommand { words, timeout }: &DriverCommand, limits: &Limits) -> Result<Self> {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        let cannot_start = |cause| Error::input(format!("cannot start {}: {cause}", words[0].display()));
        let (child, input) = Child::converse(command, limits.max_file_bytes).map_err(cannot_start)?;
        Ok(Self { child, input, timeout: *timeout })
    }

    /// `what` names the request in an error.
    pub fn ask(&mut self, request: &Json, what: &str) -> Result<Reply> {
        // A driver that no longer reads has exited or hangs, which the wait for its answer finds.
        let _ = self.input.send(request.to_string());
        match listen(&mut self.child, self.timeout)? {
            ChildEvent::Line(line) => reply(&line)
                .ok_or_else(|| Error::input(format!("the driver answers {what} with {}", quoted(&line))).help(REPLIES)),
            ChildEvent::Exit(status) => Err(exited(status, &format!("before it answered {what}"))),
            ChildEvent::Timeout => {
                let error = Error::no_verdict(format!(
                    "the driver did not answer {what} within {}",
                    humantime::format_duration(self.timeout)
                ));
                Err(error.help("it must flush its output after each line; if it is just slow, raise --timeout"))
            }
        }
    }

    /// A line too many means that the answers were out of step with the requests.
    pub fn finish(self) -> Result<()> {
        let Self { mut child, input, timeout } = self;
        drop(input);
        match listen(&mut child, timeout.min(TIME_TO_EXIT))? {
            ChildEvent::Line(line) => {
                Err(Error::input(format!("after its last answer, the driver printed {}", quoted(&line))).help(REPLIES))
            }
            ChildEvent::Exit(status) if !status.success() => Err(exited(status, "after its last answer")),
            _ => Ok(()),
        }
    }
}

/// Blank lines are passed over.
fn listen(child: &mut Child, timeout: Duration) -> Result<ChildEvent> {
    let started = Instant::now();
    while started.elapsed() <= timeout {
        system::interrupt::check()?;
        match child.listen().map_err(|cause| Error::no_verdict(format!("cannot hear the driver: {cause}")))? {
            ChildEvent::Timeout => {}
            ChildEvent::Line(line) if line.trim().is_empty() => {}
            heard => return Ok(heard),
        }
    }
    Ok(ChildEvent::Timeout)
}

fn reply(line: &str) -> Option<Reply> {
    let mut fields: Map<String, Json> = serde_json::from_str(line.trim_start_matches('\u{feff}')).ok()?;
    let refusal = match fields.shift_remove("refused").unwrap_or_default() {
        Json::Null | Json::Bool(false) => None,
        Json::Bool(true) => Some(String::new()),
        Json::String(reason) => Some(reason),
        _ => return None,
    };
    let state = match fields.shift_remove("state") {
        Some(Json::Object(state)) => state,
        None | Some(Json::Null) if refusal.is_some() => Map::new(),
        _ => return None,
    };
    fields.is_empty().then_some(Reply { state, refusal })
}

fn exited(status: ExitStatus, when: &str) -> Error {
    Error::no_verdict(format!("the driver ended {when} ({status})")).help("what it printed to standard error is above")
}

pub fn quoted(text: &str) -> String {
    format!("`{}`", printable(&cut(text, LONGEST_QUOTE)))
}
