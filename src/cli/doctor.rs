//! `tlawitness doctor`: what was found, and what to do about the rest.

use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use base::{Error, Limits, Result, SourceFile, Status};

use super::output;
use crate::host::cache;
use crate::host::child::Child;
use crate::host::tlc::{self, Job, Tlc};

const TRIAL: &str = "---- MODULE Trial ----\nEXTENDS Naturals, Sequences, FiniteSets, TLC\nVARIABLE x\nInit == x = 0\n\
                     Next == \\E n \\in {1, 2} : x' = (x + n) % 3\n====\n";
const TRIAL_STATES: u64 = 3;

#[derive(clap::Args)]
#[command(after_help = "Exits with 0 if TLC can be run, and with 3 if not.\n\n\
    Examples:\n  tlawitness doctor\n  tlawitness doctor --tlc lib/tla2tools.jar")]
pub struct Arguments {
    /// The TLC to try: a jar, or a classpath
    #[arg(long, env = "TLAWITNESS_TLC", value_name = "CLASSPATH")]
    tlc: Option<OsString>,
    /// How long the trial run may take
    #[arg(long, value_name = "TIME", default_value = "1m", value_parser = humantime::parse_duration)]
    timeout: Duration,
}

pub fn run(arguments: Arguments, limits: Limits) -> Result<Status> {
    let java = tlc::java();
    let tlc = Tlc::with_java(java.clone().unwrap_or_default(), arguments.tlc.as_deref());
    let git = which::which("git").map_err(|_| Error::no_verdict("git was not found").help("only `fetch` needs it"));
    row("engine", Ok("embedded, needs nothing else".into()))?;
    row("cache", cache::folder().map(|folder| folder.display().to_string()))?;
    row("git", git.and_then(|git| version_of(&git, "--version")))?;
    let has_java = row("java", java.and_then(|java| version_of(&java, "-version")))?;
    row("TLC", tlc.as_ref().map(describe).map_err(Error::clone))?;
    let works = match tlc {
        Ok(tlc) if has_java => row("trial", try_out(&tlc, arguments.timeout, limits))?,
        _ => false,
    };
    Ok(if works { Status::Pass } else { Status::NoVerdict })
}

/// Prints a finding, and says whether it is good.
fn row(subject: &str, finding: Result<String>) -> Result<bool> {
    let (mark, text) = match &finding {
        Ok(text) => ("ok", text.clone()),
        Err(error) => {
            ("no", [error.to_string()].into_iter().chain(error.hint().map(Into::into)).collect::<Vec<_>>().join("\n"))
        }
    };
    output::print(&format!("{mark}  {subject:<7} {}\n", text.replace('\n', &format!("\n{:12}", ""))))?;
    Ok(finding.is_ok())
}

fn version_of(program: &Path, flag: &str) -> Result<String> {
    let mut command = Command::new(program);
    command.arg(flag);
    let (status, said) = Child::output(command)?;
    match said.lines().find(|line| line.contains("version")) {
        Some(line) if status.success() => Ok(format!("{line} at {}", program.display())),
        _ => Err(Error::no_verdict(format!("{} does not work ({status}): {}", program.display(), said.trim()))),
    }
}

fn describe(tlc: &Tlc) -> String {
    let places: Vec<String> = tlc.classpath().iter().map(|entry| entry.display().to_string()).collect();
    let cdot = if tlc.evaluates_cdot() { "evaluates" } else { "is too old for specs that use" };
    format!("{} at {}\nit {cdot} \\cdot", tlc.version(), places.join(", "))
}

fn try_out(tlc: &Tlc, timeout: Duration, limits: Limits) -> Result<String> {
    let files = vec![SourceFile::new("Trial.tla", TRIAL), SourceFile::new("Trial.cfg", "INIT Init NEXT Next")];
    let job = Job { root: "Trial".into(), files, timeout: Some(timeout), limits, ..Job::default() };
    let started = Instant::now();
    match tlc.run(&job, &mut |_| ControlFlow::Continue(()))?.counts {
        Some(counts) if counts.distinct == TRIAL_STATES => {
            Ok(format!("TLC checked a small model in {:.1} s", started.elapsed().as_secs_f64()))
        }
        _ => Err(Error::no_verdict(format!("TLC did not find the {TRIAL_STATES} states of a small model"))),
    }
}
