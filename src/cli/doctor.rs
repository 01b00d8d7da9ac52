//! `tlawitness doctor`: what was found, and what to do about the rest.

use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use base::{Error, Limits, Result, SourceFile, Status};

use super::output;
use crate::host::cache;
use crate::host::child::Child;
use crate::host::tlc::{self, Job, Tlc};

const TRIAL: &str = "VARIABLE x\nInit == x = 0\nNext == \\E n \\in {1, 2} : x' = (x + n) % 3\n====\n";
const USE_OF_MODULES: &str = ", SequencesExt, FiniteSetsExt\nASSUME Len(SetToSeq({1, 2})) = Max({1, 2})";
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
    let modules = Tlc::community_modules(arguments.tlc.as_deref());
    let missing = || {
        Error::no_verdict("the CommunityModules were not found")
            .help("for a spec that extends one, run `tlawitness tlc install modules`")
    };
    row("modules", modules.as_deref().map(|place| describe_modules(place, tlc.as_ref().ok())).ok_or_else(missing))?;
    let works = match tlc {
        Ok(tlc) if has_java => row("trial", try_out(&tlc, modules, arguments.timeout, limits))?,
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
    let cdot = if tlc.evaluates_cdot() {
        r"it evaluates \cdot"
    } else {
        r"it is too old for specs that use \cdot; for those, run `tlawitness tlc install 2.20`"
    };
    format!("{} at {}\n{cdot}", tlc.version(), places.join(", "))
}

fn describe_modules(place: &Path, tlc: Option<&Tlc>) -> String {
    let overrides = if tlc.is_some_and(|tlc| tlc.has_overrides("SequencesExt", &[place.to_owned()])) {
        "TLC has their Java overrides"
    } else {
        "TLC lacks their Java overrides, which some specs need; `tlawitness tlc install 2.20` brings them"
    };
    format!("the CommunityModules are in {}\n{overrides}", place.display())
}

/// With the CommunityModules, this also shows whether their Java classes fit this TLC.
fn try_out(tlc: &Tlc, modules: Option<PathBuf>, timeout: Duration, limits: Limits) -> Result<String> {
    let (more, using) = if modules.is_some() { (USE_OF_MODULES, " with the CommunityModules") } else { ("", "") };
    let module = format!("---- MODULE Trial ----\nEXTENDS Naturals, Sequences, FiniteSets, TLC{more}\n{TRIAL}");
    let files = vec![SourceFile::new("Trial.tla", &module), SourceFile::new("Trial.cfg", "INIT Init NEXT Next")];
    let libraries = Vec::from_iter(modules);
    let job = Job { root: "Trial".into(), files, libraries, timeout: Some(timeout), limits, ..Job::default() };
    let started = Instant::now();
    match tlc.run(&job, &mut |_| ControlFlow::Continue(()))?.counts {
        Some(counts) if counts.distinct == TRIAL_STATES => {
            Ok(format!("TLC checked a small model{using} in {:.1} s", started.elapsed().as_secs_f64()))
        }
        _ => Err(Error::no_verdict(format!("TLC did not find the {TRIAL_STATES} states of a small model"))),
    }
}
