//! Witnesses that pass, as a bundle that a reviewer runs with Java alone.

mod checks;
mod documents;
mod inputs;
mod manifest;
mod store;
mod timings;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use base::{Cancellation, Error, Result};
use checks::Check;
pub use documents::Credits;
use inputs::{Inputs, Origin};
pub use manifest::verify;
pub use store::Target;
use timings::Timings;

use crate::host::tlc::Tlc;
use crate::output::report::{Document, Format, Templates};
use crate::witness::check::{self, Checker};
use crate::witness::plan::Witness;
use crate::witness::record::Engine;
use crate::witness::script::Script;
use crate::witness::verdict::Verdict;

/// That of a witness without a `tier` line.
const USUAL_TIER: u32 = 1;
const TLC_JAR: &str = "lib/tla2tools.jar";

/// The content of each file, by its path with `/`. Every path is made of letters, digits and `._-/` alone.
pub type Files = BTreeMap<String, Vec<u8>>;

pub struct Options<'a> {
    pub checker: &'a Checker,
    pub credits: Credits,
    pub includes_jar: bool,
    /// A file of the user's in which to keep the measured times.
    pub timings: Option<PathBuf>,
}

pub struct Bundle {
    pub files: Files,
    pub checks: usize,
    pub warnings: Vec<String>,
}

/// One witness in a bundle.
struct BundledWitness<'a> {
    verdict: &'a Verdict,
    /// As `run.sh` takes it.
    name: String,
    script: String,
    tier: u32,
    checks: Vec<Check>,
    /// Of `run.sh` on this witness. Absent where TLC could not run it here.
    time: Option<timings::Time>,
}

impl Bundle {
    /// Every verdict is a pass.
    pub fn make(verdicts: &[Verdict], options: &Options) -> Result<Self> {
        let checker = options.checker;
        let mut inputs = Inputs::new(verdicts, &checker.load_options);
        let mut entries: Vec<BundledWitness> = Vec::new();
        for verdict in verdicts {
            let script = inputs.add(&verdict.witness)?;
            let name = name_of(&script, &entries);
            let checks = checks::of(verdict, &name, &mut inputs)?;
            let tier = verdict.witness.description.tier.unwrap_or(USUAL_TIER);
            entries.push(BundledWitness { verdict, name, script, tier, checks, time: None });
        }
        entries.sort_by_key(|entry| entry.tier);
        let (mut files, origins) = inputs.finish()?;
        files.insert("run.sh".into(), include_bytes!("../../../templates/artifact/run.sh").into());
        files.insert("expected.tsv".into(), checks::table(&entries).into());

        let tlc = checker.engines.installed_tlc();
        if options.includes_jar {
            add_tlc(tlc.clone()?, &entries, &mut files)?;
        }
        try_out(&files, &mut entries, options)?;
        for BundledWitness { verdict, name, .. } in &entries {
            let sketches = check::sketches(verdict)?;
            let document = Document::new(verdict, &sketches, None)?;
            for format in [Format::Html, Format::Svg, Format::Tikz, Format::Latex] {
                let text = document.render(format, &Templates::default())?;
                files.insert(format!("figures/{name}.{}", format.extension()), text.into());
            }
        }
        let tlc = tlc
            .ok()
            .filter(|_| options.includes_jar || entries.iter().any(|entry| entry.time.is_some()))
            .map(Tlc::version);
        documents::add(&mut files, &entries, &origins, tlc, options)?;
        manifest::add(&mut files, &entries, &origins, tlc);
        Cancellation::new(checker.load_options.host.clone(), &checker.load_options.limits).check()?;
        let checks = entries.iter().map(|entry| entry.checks.len()).sum();
        Ok(Self { files, checks, warnings: warnings(&entries, &origins) })
    }
}

/// The script's own name, with that of its folder where another has it too.
fn name_of(script: &str, earlier: &[BundledWitness]) -> String {
    let path = Path::new(script).with_extension("").to_string_lossy().into_owned();
    let parts: Vec<&str> = path.split('/').collect();
    // `run.sh` would take a number for a tier.
    let is_usable = |name: &String| {
        name != "all"
            && name.starts_with(|first: char| first.is_ascii_alphabetic())
            && earlier.iter().all(|entry| !entry.name.eq_ignore_ascii_case(name))
    };
    let longer = (0..parts.len()).rev().map(|first| parts[first..].join("-"));
    longer.chain((2..).map(|number| format!("{}-{number}", parts.join("-")))).find(is_usable).unwrap_or_default()
}

/// Loads each script from a copy of the bundle, and times `run.sh` there. The copy gets TLC's own jar, as from a
/// reviewer, and nothing else of this machine's classpath.
fn try_out(files: &Files, entries: &mut [BundledWitness], options: &Options) -> Result<()> {
    let (checker, mut files) = (options.checker, files.clone());
    if let Some(jar) = checker.engines.installed_tlc().ok().and_then(Tlc::jar) {
        files.insert(TLC_JAR.into(), inputs::bytes(jar)?);
    }
    manifest::add_checksums(&mut files);
    let folder = store::draft(&files, &std::env::temp_dir())?;
    let bare = crate::host::load_options(checker.load_options.limits);
    let mut timings = Timings::open(options.timings.as_deref())?;
    for entry in entries {
        Script::read(&system::System, &folder.path().join(&entry.script), &checker.load_options.limits)
            .and_then(|script| Witness::load(script, &bare))
            .map_err(|cause| {
                Error::no_verdict(format!("{} would not run from the bundle: {}", entry.script, cause.message()))
            })?;
        let is_confirmed = entry.verdict.runs.iter().all(|run| run.engines.contains(&Engine::Tlc));
        if let (Ok(tlc), true) = (checker.engines.installed_tlc(), is_confirmed) {
            (checker.progress)(&format!("{}: trying run.sh", entry.name));
            entry.time = Some(timings.of(entry, &files, folder.path(), tlc)?);
        }
    }
    Ok(())
}

fn add_tlc(tlc: &Tlc, entries: &[BundledWitness], files: &mut Files) -> Result<()> {
    let is_too_new = |entry: &&BundledWitness| entry.checks.iter().any(|check| check.needs_new_tlc);
    if let Some(entry) = entries.iter().find(is_too_new).filter(|_| !tlc.evaluates_cdot()) {
        let error = Error::no_verdict(format!("TLC {} is too old to run `{}`", tlc.version(), entry.name));
        return Err(error.help("run `tlawitness tlc install 2.20`, or name a newer tla2tools.jar with --tlc"));
    }
    let jar =
        tlc.jar().ok_or_else(|| Error::input("this TLC is not in a jar").help("name a tla2tools.jar with --tlc"))?;
    files.insert(TLC_JAR.into(), inputs::bytes(jar)?);
    Ok(())
}

fn warnings(entries: &[BundledWitness], origins: &[Origin]) -> Vec<String> {
    let untried = entries.iter().filter(|entry| entry.time.is_none());
    let untried = untried.map(|entry| {
        format!(
            "TLC has not run `{}`, so `run.sh` is untried on it and has no measured time; --engine both insists",
            entry.name
        )
    });
    let unlicensed =
        origins.iter().filter(|origin| origin.licences.is_empty()).filter_map(|origin| origin.url.as_ref());
    untried
        .chain(unlicensed.map(|url| format!("{url} has no licence file; make sure that you may pass its files on")))
        .collect()
}
