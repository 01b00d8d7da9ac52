//! `tlawitness fetch`: brings the sources that scripts pin.

use std::path::{Path, PathBuf};

use base::{Limits, Result, Status};

use super::{output, paths};
use crate::host::fetch;
use crate::witness::plan::{Description, Pin};
use crate::witness::script::Script;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tlawitness fetch examples/ccf/upstream.witness")]
pub struct Arguments {
    /// Scripts, or folders of *.witness files
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
}

/// A source that cannot be fetched does not stop the others.
pub fn run(arguments: Arguments, limits: Limits) -> Result<Status> {
    let (mut status, mut seen) = (Status::Pass, std::collections::HashSet::new());
    let mut refuse = |error: base::Error| {
        output::note(&error.render());
        status = status.and(error.status());
    };
    for path in paths::scripts(&arguments.paths)? {
        let pins = Script::read(&system::System, &path, &limits)
            .map(|script| Description::of(&script).pins)
            .map_err(&mut refuse);
        for pin in pins.into_iter().flatten().filter(|pin| seen.insert((pin.url.clone(), pin.commit.clone()))) {
            system::interrupt::check()?;
            match fetch::bring(&pin) {
                Ok(folder) => {
                    output::print(&format!("{} is in {}\n", pin.name, folder.display()))?;
                    warn_of_submodules(&pin, &folder);
                }
                Err(error) => refuse(error),
            }
        }
    }
    if seen.is_empty() && status == Status::Pass {
        output::print("no source is pinned\n")?;
    }
    Ok(status)
}

fn warn_of_submodules(pin: &Pin, checkout: &Path) {
    let paths = fetch::submodules(checkout);
    if !paths.is_empty() {
        let message = format!("the submodules of `{}` are not fetched: {}", pin.name, paths.join(", "));
        let help = "pin one that the spec needs with a `source` line of its own, and add it with `library`";
        output::note(&base::Error::input(message).at(&pin.span).help(help).render_as("warning"));
    }
}
