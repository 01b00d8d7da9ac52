//! `tlawitness tlc install`.

use base::{Error, Limits, Result, Status};

use super::output;
use crate::host::tlc::{Tlc, install, java};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tlawitness tlc install")]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Bring TLC and the CommunityModules into the cache, where every command finds them
    #[command(after_help = "Examples:\n  tlawitness tlc install\n  tlawitness tlc install 2.20\n  \
        tlawitness tlc install --url https://mirror.example/tla2tools.jar")]
    Install {
        /// What to bring [default: the modules, and 2.19 unless a TLC is installed]
        #[arg(value_enum)]
        what: Option<Component>,
        /// Bring only the jar at this address: TLC's, or that of the CommunityModules with their Java overrides
        #[arg(long)]
        url: Option<String>,
        /// The checksum that the jar must have [default: the pinned one]
        #[arg(long)]
        sha256: Option<String>,
    },
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Component {
    /// TLC's release 1.7.4, and the modules
    #[value(name = "2.19")]
    Release,
    /// A build of February 2026 that evaluates \cdot, from the RaftFix repository, and the modules with their Java overrides
    #[value(name = "2.20")]
    Build,
    /// Only the CommunityModules, with their Java overrides if the installed TLC can load them
    Modules,
}

pub fn run(arguments: Arguments, _limits: Limits) -> Result<Status> {
    let Action::Install { what, url, sha256 } = arguments.action;
    let is_one_jar = url.is_some() || sha256.is_some();
    if is_one_jar && what == Some(Component::Modules) && (url.is_none() || sha256.is_none()) {
        return Err(Error::input("another jar of the CommunityModules needs both --url and --sha256"));
    }
    let (jar, modules_jar) = (install::jar()?, install::modules_jar()?);
    if is_one_jar || what.map_or(!jar.is_file(), |what| what != Component::Modules) {
        let pinned = if what == Some(Component::Build) { install::TLC_2_20 } else { install::TLC_2_19 };
        install::install_jar(url.as_deref().unwrap_or(pinned.url), sha256.as_deref().unwrap_or(pinned.sha256))?;
    }
    if jar.is_file() {
        let tlc = Tlc::with_java(Default::default(), Some(jar.as_os_str()))?;
        output::print(&format!("TLC {} is installed at {}\n", tlc.version(), jar.display()))?;
        java().err().iter().for_each(|error| output::note(&error.render_as("warning")));
        if !tlc.evaluates_cdot() {
            install::remove_overrides()?;
        } else if !is_one_jar && !modules_jar.is_file() {
            install::install_jar(install::OVERRIDES.url, install::OVERRIDES.sha256)?;
        }
    }
    if modules_jar.is_file() {
        output::print(&format!("the CommunityModules' Java overrides are installed at {}\n", modules_jar.display()))?;
    }
    if !is_one_jar {
        output::print(&format!("the CommunityModules are installed in {}\n", install::install_modules()?.display()))?;
    }
    Ok(Status::Pass)
}
