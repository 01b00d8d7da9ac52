//! A first script for a spec. Each guess is tried on the embedded engine, so all that the script lacks is its steps.

mod invariants;
mod time_limit;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use base::{Error, ErrorKind, Host, Result, SourceFile};
use tla::{Config, Definition, Level, Spec};

use self::time_limit::TimeLimit;
use super::constants::Guesses;
use super::cursor::Reached;
use super::paths::rebased;
use crate::host::files::{self, relative};
use crate::witness::check::{Checker, Engines};
use crate::witness::plan::LoadOptions;
use crate::witness::script::format::format;
use crate::witness::script::relocate::{quoted, quoted_text};

/// Other guesses at the constants that are tried before giving up.
const MOST_ATTEMPTS: usize = 200;
const MOST_STEPS_LISTED: usize = 12;
/// The sizes of guessed sets. A smaller one is tried only if the one before fails or takes too long.
const SIZES: [usize; 3] = [3, 2, 1];
/// For all the guesses of one size, and again for each part of the script's ending.
const LONGEST_WAIT: Duration = Duration::from_secs(3);

/// The first lines of a script, and the initial states that they give.
struct Beginning {
    text: String,
    reached: Reached,
}

pub struct Starter {
    pub spec: PathBuf,
    /// Otherwise the one that lies beside the spec, if any does.
    pub config: Option<PathBuf>,
    /// Each name with its value in TLA+.
    pub constants: Vec<(String, String)>,
    pub libraries: Vec<PathBuf>,
    /// Where the script is to be.
    pub destination: PathBuf,
}

impl Starter {
    pub fn script(mut self, given: LoadOptions) -> Result<String> {
        self.find_files()?;
        let folder = files::folder_of(&self.destination).to_owned();
        if !folder.is_dir() {
            // No path leads out of a folder that is not there yet, so the script is tried in the working one.
            self.destination = self.destination.file_name().unwrap_or_default().into();
        }
        let time_limit = Arc::new(TimeLimit::new(given.host));
        let timed = LoadOptions::new(time_limit.clone(), given.repositories, given.limits);
        let checker = Checker::new(LoadOptions { libraries: given.libraries, ..timed }, Engines::embedded());
        rebased(&self.tried_script(&checker, &time_limit)?, &folder, &given.limits)
    }

    fn tried_script(&self, checker: &Checker, time_limit: &TimeLimit) -> Result<Arc<SourceFile>> {
        let (load_options, folder) = (&checker.load_options, files::folder_of(&self.destination));
        let search = [&[files::folder_of(&self.spec).to_owned()], &load_options.libraries[..]].concat();
        let spec = load_options.loader.load(files::read(&self.spec, &load_options.limits)?, &search)?;
        let read = |path: &PathBuf| Config::parse(&files::read(path, &load_options.limits)?, &load_options.limits);
        let config = self.config.as_ref().map_or(Ok(Config::default()), read)?;

        let (name, path) = (&spec.root().name, relative(&self.spec, folder));
        let mut head = format!("title {}\n\n", quoted_text(&format!("A run of {name}")));
        head += &format!("spec {}\n", if path == *format!("{name}.tla") { name.to_string() } else { quoted(&path) });
        head.extend(self.config.iter().map(|config| format!("config {}\n", quoted(&relative(config, folder)))));
        head.extend(self.libraries.iter().map(|library| format!("library {}\n", quoted(&relative(library, folder)))));
        head += &behaviour(&spec, &config);
        head += &liveness_note(&spec, &config);

        let mut beginning =
            self.guess(checker, time_limit, &head, |size| Guesses::new(&spec, &config, &self.constants, size))?;
        let invariants = time_limit.within(LONGEST_WAIT, || invariants::lines(&spec, &mut beginning.reached)).0;
        let first_steps = time_limit.within(LONGEST_WAIT, || first_steps(&mut beginning.reached)).0;
        checker.load_options.host.check_interrupt()?;
        let text = [beginning.text, invariants, first_steps].concat();
        let formatted = format(&SourceFile::new(&self.destination, &text), &load_options.limits)?;
        let file = SourceFile::new(&self.destination, &formatted);
        checker.load(file.clone()).map(|_| file)
    }

    /// The first values of the constants with which the spec has initial states and can be asked for a step.
    fn guess(
        &self,
        checker: &Checker,
        time_limit: &TimeLimit,
        head: &str,
        guesses_of_size: impl Fn(usize) -> Result<Guesses>,
    ) -> Result<Beginning> {
        let usual = guesses_of_size(SIZES[0])?;
        if usual.is_empty() {
            return self.try_out(checker, usual.attempts().fold(head.to_owned(), |text, lines| text + &lines));
        }
        let mut first_error = None;
        for size in SIZES {
            let guesses = guesses_of_size(size)?;
            let (tried, ran_out) = time_limit.within(LONGEST_WAIT, || {
                let attempts = guesses.attempts().take(MOST_ATTEMPTS).enumerate();
                let attempts = attempts.take_while(|(number, _)| *number == 0 || !time_limit.is_interrupted());
                first_success(attempts.map(|(_, lines)| self.try_out(checker, head.to_owned() + &lines)))
            });
            checker.load_options.host.check_interrupt()?;
            match tried {
                Ok(beginning) => return Ok(beginning),
                Err(error) if is_wrong_guess(&error) || !ran_out => drop(first_error.get_or_insert(error)),
                Err(_) => {
                    let message = format!("the spec's first states were not found within {} s", LONGEST_WAIT.as_secs());
                    first_error.get_or_insert(Error::input(message));
                }
            }
        }
        Err(usual.blame(first_error.expect("each size has failed")))
    }

    /// By custom, a spec without a cfg has one in a model `MCName` beside it.
    fn find_files(&mut self) -> Result<()> {
        if self.spec.extension().is_some_and(|ending| ending == "cfg") {
            self.config.get_or_insert(self.spec.clone());
            self.spec.set_extension("tla");
        } else if self.spec.extension().is_none() {
            self.spec.set_extension("tla");
        }
        if self.spec.extension().is_none_or(|ending| ending != "tla") {
            return Err(Error::input(format!("{} is not a TLA+ module", self.spec.display())).help("name a .tla file"));
        }
        let model = self.spec.with_file_name(format!("MC{}", self.spec.file_name().unwrap_or_default().display()));
        let has_config =
            |module: &&PathBuf| self.spec.is_file() && module.is_file() && module.with_extension("cfg").is_file();
        let configured = [&self.spec, &model].into_iter().find(has_config).cloned();
        if let Some(module) = configured.filter(|_| self.config.is_none()) {
            (self.config, self.spec) = (Some(module.with_extension("cfg")), module);
        }
        Ok(())
    }

    fn try_out(&self, checker: &Checker, text: String) -> Result<Beginning> {
        let witness = checker.load(SourceFile::new(&self.destination, &text))?;
        let mut reached = Reached::of(&witness, None, &[], 0)?;
        reached.stepper.engine.is_enabled(&witness.variants[0].next, &reached.runs.arrivals[0].state)?;
        Ok(Beginning { text, reached })
    }
}

fn is_wrong_guess(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::BadInput | ErrorKind::Failed)
}

/// Fails as the first attempt did. A first attempt that meets a limit is also the last.
fn first_success(mut attempts: impl Iterator<Item = Result<Beginning>>) -> Result<Beginning> {
    let first = attempts.next().expect("the likeliest values are an attempt");
    first.or_else(|error| if is_wrong_guess(&error) { attempts.flatten().next().ok_or(error) } else { Err(error) })
}

/// Those without parameters that the user wrote and the root can name.
fn definitions(spec: &Spec, level: Level) -> impl DoubleEndedIterator<Item = &Definition> {
    let all = spec.modules().iter().filter(|module| !module.built_in).flat_map(|module| module.definitions());
    let is_named =
        |each: &Definition| spec.lookup(&each.symbol.name).is_some_and(|found| found.symbol.id == each.symbol.id);
    all.map(|each| &**each).filter(move |each| {
        each.parameters.is_empty() && !each.local && is_named(each) && spec.level(&each.body) == level
    })
}

/// `init` and `next` lines, where neither the cfg nor the usual names say what they are.
fn behaviour(spec: &Spec, config: &Config) -> String {
    let is_usual = |name: &str| {
        spec.lookup(name).is_some()
            && definitions(spec, Level::State)
                .chain(definitions(spec, Level::Action))
                .any(|each| &*each.symbol.name == name)
    };
    let (has_init, has_next) = (config.init.is_some() || is_usual("Init"), config.next.is_some() || is_usual("Next"));
    if config.specification.is_some() || has_init && has_next {
        return String::new();
    }
    let parts =
        definitions(spec, Level::Temporal).filter_map(|each| spec.temporal_parts(&each.body, &config.bindings).ok());
    let whole = parts.into_iter().rfind(|parts| parts.steps.len() == 1 && !parts.initial.is_empty());
    let named = |level, word: &str| {
        definitions(spec, level)
            .map(|each| each.symbol.name.to_string())
            .rfind(|name| name.to_lowercase().contains(word))
    };
    let init =
        whole.as_ref().map(|parts| parts.initial.iter().map(|part| &*part.text).collect::<Vec<_>>().join(r" /\ "));
    let init = init.or_else(|| named(Level::State, "init")).filter(|_| !has_init);
    let next =
        whole.map(|parts| parts.steps[0].action.clone()).or_else(|| named(Level::Action, "next")).filter(|_| !has_next);
    init.map(|init| format!("init {init}\n")).into_iter().chain(next.map(|next| format!("next {next}\n"))).collect()
}

fn liveness_note(spec: &Spec, config: &Config) -> String {
    let is_beyond_runs = |name: &&tla::Word| {
        let parts = spec.expression(&name.span).and_then(|property| spec.temporal_parts(&property, &config.bindings));
        parts.is_ok_and(|parts| !parts.rest.is_empty())
    };
    let names: Vec<&str> = config.properties.iter().filter(is_beyond_runs).map(|word| &*word.name).collect();
    if names.is_empty() {
        String::new()
    } else {
        let names = names.join(", ");
        format!(
            "\\* An `explore` or a `forever` checks liveness. A script of steps alone must say: unchecked {names}\n"
        )
    }
}

/// How to go on.
fn first_steps(reached: &mut Reached) -> String {
    let mut text = "\n\\* This script fails until it has steps or a search. List the steps below, or let\n\
        \\* `tlawitness step` or `seek P within N` find them, or search with `explore`.\n\
        \\* Then say what they show, as in `then violates NAME`.\n"
        .to_owned();
    let broken: BTreeSet<usize> = reached.runs.arrivals.iter().flat_map(|arrival| &arrival.broken).copied().collect();
    if !broken.is_empty() {
        let names = reached.stepper.broken_names(&Vec::from_iter(broken));
        return text
            + &format!("\\* An initial state is a violation already. If that is meant: then violates {names}\n");
    }
    // A spec whose steps cannot be listed still has a script.
    let offers = reached.offers().unwrap_or_default();
    text.extend(offers.first().map(|_| "\\* Enabled at the start:\n"));
    text.extend(
        offers
            .iter()
            .take(MOST_STEPS_LISTED)
            .map(|offer| format!("\\*   {}\n", crate::output::report::table::cut(&offer.line, 100))),
    );
    text
}
