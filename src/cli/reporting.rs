//! How the verdicts of `run`, `check`, `validate` and `drive` are printed.

use base::{Error, Result, Status};

use super::output;
use crate::output::report::comparison::{self, Comparison};
use crate::output::report::text::Detail;
use crate::output::report::{self, Checked};

#[derive(clap::Args)]
pub struct ReportOptions {
    #[command(flatten)]
    output: FormatOption,
    /// Print only the verdict, and what is wrong
    #[arg(short, long, conflicts_with = "verbose")]
    quiet: bool,
    /// Print every step, change and reason in full
    #[arg(short, long)]
    verbose: bool,
}

#[derive(clap::Args, Clone, Copy)]
pub struct FormatOption {
    /// What is printed on standard output
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Junit,
    Github,
}

impl FormatOption {
    /// An error that comes before anything is run is printed as JSON too, where that was asked for.
    pub fn refuse(self, error: &Error) {
        if self.format == Format::Json {
            let _ = output::print(&format!("{:#}\n", report::json::refusal(error)));
        }
    }

    /// `suite` names them in JUnit XML.
    pub fn print_comparisons(self, suite: &str, all: &[Comparison]) -> Result<Status> {
        output::print(&match self.format {
            Format::Text => comparison::text(all),
            Format::Json => format!("{:#}\n", comparison::json(all)),
            Format::Junit => comparison::junit(suite, all)?,
            Format::Github => comparison::github(all),
        })?;
        Ok(comparison::status(all))
    }
}

impl ReportOptions {
    pub fn refuse(&self, error: &Error) {
        self.output.refuse(error);
    }

    pub fn print(&self, all: &[Checked]) -> Result<Status> {
        let errors: indexmap::IndexSet<String> =
            all.iter().filter_map(|checked| checked.result.as_ref().err()).map(Error::render).collect();
        errors.iter().for_each(|error| output::note(error));
        let detail = match (self.quiet, self.verbose) {
            (true, _) => Detail::Brief,
            (_, true) => Detail::Full,
            _ => Detail::Usual,
        };
        output::print(&match (self.output.format, all) {
            (Format::Json, _) => format!("{:#}\n", report::json::report(all)),
            (Format::Junit, _) => report::junit::report(all)?,
            (_, []) => "nothing is picked, so nothing was run\n".to_owned(),
            (Format::Github, _) => report::github::report(all),
            (Format::Text, [only]) => {
                only.result.as_ref().map_or(String::new(), |verdict| report::text::witness(verdict, detail))
            }
            (Format::Text, _) => report::text::suite(all, detail),
        })?;
        Ok(report::status(all))
    }
}
