//! A first script for a spec. Each guess is tried on the embedded engine, so what comes out runs as it is.

use std::path::PathBuf;
use std::sync::Arc;

use base::{Error, ErrorKind, Result, SourceFile};
use eval::At;
use tla::{Config, Definition, Expr, ExprKind, Level, Spec};

use super::constants::Guesses;
use super::cursor::Reached;
use super::paths::rebased;
use crate::host::files;
use crate::host::files::relative;
use crate::witness::check::Checker;
use crate::witness::plan::{Term, Witness, code};
use crate::witness::script::format::format;
use crate::witness::script::relocate::{quoted, quoted_text};

/// Other guesses at the constants that are tried before giving up.
const MOST_ATTEMPTS: usize = 200;
const MOST_STEPS_LISTED: usize = 12;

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
    pub fn script(mut self, checker: &Checker) -> Result<String> {
        self.find_files()?;
        let folder = files::folder_of(&self.destination).to_owned();
        if !folder.is_dir() {
            // No path leads out of a folder that is not there yet, so the script is tried in the working one.
            self.destination = self.destination.file_name().unwrap_or_default().into();
        }
        rebased(&self.tried_script(checker)?, &folder, &checker.load_options.limits)
    }

    fn tried_script(&self, checker: &Checker) -> Result<Arc<SourceFile>> {
        let (load_options, folder) = (&checker.load_options, files::folder_of(&self.destination));
        let search = [&[files::folder_of(&self.spec).to_owned()], &load_options.libraries[..]].concat();
        let spec = load_options.loader.load(crate::host::files::read(&self.spec, &load_options.limits)?, &search)?;
        let read = |path: &PathBuf| {
            Config::parse(&crate::host::files::read(path, &load_options.limits)?, &load_options.limits)
        };
        let config = self.config.as_ref().map_or(Ok(Config::default()), read)?;

        let (name, path) = (&spec.root().name, relative(&self.spec, folder));
        let mut head = format!("title {}\n\n", quoted_text(&format!("A run of {name}")));
        head += &format!("spec {}\n", if path == *format!("{name}.tla") { name.to_string() } else { quoted(&path) });
        head.extend(self.config.iter().map(|config| format!("config {}\n", quoted(&relative(config, folder)))));
        head.extend(self.libraries.iter().map(|library| format!("library {}\n", quoted(&relative(library, folder)))));
        head += &behaviour(&spec, &config);
        head += &unchecked(&spec, &config);

        let guesses = Guesses::new(&spec, &config, &self.constants)?;
        let mut attempts =
            guesses.attempts().take(MOST_ATTEMPTS).map(|lines| self.try_out(checker, head.clone() + &lines));
        let first = attempts.next().unwrap_or_else(|| self.try_out(checker, head.clone()));
        let tried = first.or_else(|error| match error.kind() {
            ErrorKind::BadInput | ErrorKind::Failed => attempts.flatten().next().ok_or(error),
            _ => Err(error),
        });
        let (text, witness, reached) = tried.map_err(|error| guesses.blame(error))?;
        let text = text + &ending(&spec, &witness, reached)?;
        let file = SourceFile::new(
            &self.destination,
            &format(&SourceFile::new(&self.destination, &text), &load_options.limits)?,
        );
        let verdict = checker.check(checker.load(file.clone())?)?;
        let failure = verdict.runs.iter().flat_map(|run| &run.failures).chain(&verdict.failures).next();
        failure.map_or(Ok(file), |failure| Err(failure.what.clone()))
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

    fn try_out(&self, checker: &Checker, text: String) -> Result<(String, Arc<Witness>, Reached)> {
        let witness = checker.load(SourceFile::new(&self.destination, &text))?;
        let mut reached = Reached::of(&witness, None, &[], 0)?;
        reached.stepper.engine.is_enabled(&witness.variants[0].next, &reached.runs.arrivals[0].state)?;
        Ok((text, witness, reached))
    }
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

fn unchecked(spec: &Spec, config: &Config) -> String {
    let is_beyond_runs = |name: &&tla::Word| {
        let parts = spec.expression(&name.span).and_then(|property| spec.temporal_parts(&property, &config.bindings));
        parts.is_ok_and(|parts| !parts.rest.is_empty())
    };
    let names: Vec<&str> = config.properties.iter().filter(is_beyond_runs).map(|word| &*word.name).collect();
    if names.is_empty() {
        String::new()
    } else {
        format!("unchecked {} \\* a finite run says nothing of liveness\n", names.join(", "))
    }
}

/// What is checked, and how to go on.
fn ending(spec: &Spec, witness: &Witness, mut reached: Reached) -> Result<String> {
    let (variant, mut text) = (&witness.variants[0], String::new());
    let mut is_checked = !variant.checks.is_empty();
    if !is_checked {
        let Reached { stepper, runs, .. } = &mut reached;
        let mut holds = |name: &&str| {
            let Ok(term) = Term::new(&variant.spec, code![name]) else { return false };
            runs.arrivals
                .iter()
                .all(|arrival| matches!(stepper.engine.truth(&term, At::state(&arrival.state)), Ok(true)))
        };
        // A predicate that is true at the start, and is no part of the behaviour, is there to be checked.
        let is_part = |name: &str| {
            let names_it = |expr: &Expr| matches!(&*expr.kind, ExprKind::Apply(used, _) if *used.symbol.name == *name);
            variant.reaches(&[&variant.init.expr, &variant.next.expr], names_it)
        };
        let is_bound = |name: &str| ["init", "constraint"].iter().any(|word| name.to_lowercase().contains(word));
        let names = definitions(spec, Level::State).map(|each| &*each.symbol.name);
        let names: Vec<&str> = names.filter(|name| !is_bound(name) && !is_part(name) && holds(name)).collect();
        is_checked = !names.is_empty();
        text.extend(is_checked.then(|| {
            format!("\\* These are true at the start, and look like invariants.\ninvariant {}\n", names.join(", "))
        }));
    }
    let mut broken: Vec<usize> =
        reached.runs.arrivals.iter().flat_map(|arrival| arrival.broken.iter().copied()).collect();
    broken.sort_unstable();
    broken.dedup();
    if !broken.is_empty() {
        return Ok(text
            + &format!(
                "\n\\* An initial state is enough.\nthen violates {}\n",
                reached.stepper.broken_names(&broken)
            ));
    }
    if !is_checked {
        let (Reached { stepper, runs, .. }, next) = (&mut reached, &variant.next);
        let mut enabled =
            runs.arrivals.iter().map(|arrival| stepper.engine.is_enabled(next, &arrival.state).unwrap_or(false));
        let written = variant.settings.iter().find_map(|line| line.strip_prefix("next ")).unwrap_or("Next");
        let claim = if enabled.all(|is_enabled| is_enabled) {
            format!("expect ENABLED {}", code![written].as_operand().text())
        } else {
            "require states >= 1".to_owned()
        };
        text += &format!("\n{claim} \\* a witness must check something; name an invariant above\n");
    }
    text += "\n\\* List the steps below, or let `tlawitness step` or `seek P within N` find them.\n";
    text += "\\* Then say what they show, as in `then violates NAME`.\n";
    // A spec whose steps cannot be listed still has a script.
    let offers = reached.offers().unwrap_or_default();
    text.extend(offers.first().map(|_| "\\* Enabled at the start:\n"));
    text.extend(
        offers
            .iter()
            .take(MOST_STEPS_LISTED)
            .map(|offer| format!("\\*   {}\n", crate::output::report::table::cut(&offer.line, 100))),
    );
    Ok(text)
}
