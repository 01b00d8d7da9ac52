//! `tlawitness seed check`: a hand-written seed against the state that a script reaches.

use std::path::PathBuf;

use base::{Limits, Result, Status};

use super::options::{SpecOptions, TextOrJson};
use super::output;
use crate::output::report::{json, seed};
use crate::witness::check::{Checker, Handwritten};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tlawitness seed check lock.witness MCseed.tla")]
pub struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Say whether a hand-written seed is a legal state, and how it differs from the one that a script reaches
    Check(Check),
}

#[derive(clap::Args)]
#[command(after_help = "Exits with 0 if the seed is legal and is the reached state, else with 1.\n\nExamples:\n  \
    tlawitness seed check lock.witness MCseed.tla\n  \
    tlawitness seed check lock.witness MCseed.tla InitNear --seed one_holder --variant fixed")]
struct Check {
    /// The script with the `seed` line
    script: PathBuf,
    /// The module with the hand-written seed: a path, or a name to look for beside the spec
    module: PathBuf,
    /// Its predicate [default: the initial predicate of its cfg]
    operator: Option<String>,
    /// The script's seed, if it has several
    #[arg(long, value_name = "NAME")]
    seed: Option<String>,
    /// The variant that takes the steps [default: the first]
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
    /// The cfg with the module's constants [default: the one beside it, else the script's constants]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// A model value of the module that the script calls otherwise; may be repeated
    #[arg(long = "rename", value_name = "OWN=SCRIPTS", value_parser = pair)]
    renamed: Vec<(String, String)>,
    /// What is printed on standard output
    #[arg(long, value_enum, default_value_t = TextOrJson::Text)]
    format: TextOrJson,
    #[command(flatten)]
    specs: SpecOptions,
}

pub fn run(Arguments { command: Command::Check(check) }: Arguments, limits: Limits) -> Result<Status> {
    let Check { script, module, operator, seed: name, variant, config, renamed, format, specs } = check;
    let compare = || {
        let checker = Checker { variants: variant.into_iter().collect(), ..specs.embedded_checker(limits)? };
        let witness = checker.load_file(&script)?;
        checker.check_seed(&witness, name.as_deref(), &Handwritten { module, operator, config, renamed })
    };
    let result = compare();
    output::print(&match (format, &result) {
        (TextOrJson::Text, _) => result.as_ref().map(seed::text).unwrap_or_default(),
        (TextOrJson::Json, _) => format!("{:#}\n", result.as_ref().map_or_else(json::refusal, seed::json)),
    })?;
    Ok(result?.status())
}

fn pair(text: &str) -> Result<(String, String), String> {
    let names = text.split_once('=').filter(|(own, scripted)| !own.is_empty() && !scripted.is_empty());
    names.map(|(own, scripted)| (own.into(), scripted.into())).ok_or("write it as in NodeOne=n1".into())
}
