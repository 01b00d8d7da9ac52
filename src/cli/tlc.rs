//! `tlawitness tlc install`.

use base::{Limits, Result, Status};

use super::output;
use crate::host::tlc::{Tlc, install};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tlawitness tlc install")]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Download the pinned TLC release into the cache
    #[command(after_help = "Examples:\n  tlawitness tlc install\n  \
        tlawitness tlc install --url https://mirror.example/tla2tools.jar")]
    Install {
        /// Where to download tla2tools.jar from
        #[arg(long, default_value = install::RELEASE_URL)]
        url: String,
        /// The checksum that it must have
        #[arg(long, default_value = install::RELEASE_SHA256)]
        sha256: String,
    },
}

pub fn run(arguments: Arguments, _limits: Limits) -> Result<Status> {
    let Action::Install { url, sha256 } = arguments.action;
    let (version, jar) = (install::install(&url, &sha256)?, install::jar()?);
    output::print(&format!("TLC {version} is installed at {}\n", jar.display()))?;
    if let Err(error) = Tlc::find(Some(jar.as_os_str())) {
        output::note(&error.render_as("warning"));
    }
    Ok(Status::Pass)
}
