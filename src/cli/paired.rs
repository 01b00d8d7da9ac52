//! `tlawitness paired`: fails where code changed and its spec did not.

use base::{Limits, Result, Status};

use super::output;
use crate::tools::suite::Project;
use crate::tools::suite::paired::{self, TRAILER};

#[derive(clap::Args)]
#[command(after_help = "The paths come from tlawitness.toml, here or in a folder above:\n\n  [[paired]]\n  \
    code = [\"src/raft\", \"src/log/*.rs\"]\n  spec = [\"spec/Raft.tla\"]\n\n\
    A commit whose message ends in `Spec-Unaffected: REASON` excuses the change.\n\nExample:\n  tlawitness paired origin/main")]
pub struct Arguments {
    /// The git revision whose merge base the work tree is compared with
    #[arg(value_name = "REF")]
    revision: String,
}

pub fn run(Arguments { revision }: Arguments, limits: Limits) -> Result<Status> {
    let pairing = paired::check(&Project::find(&limits)?, &revision)?;
    let mut text = String::new();
    for (code, spec) in &pairing.unpaired {
        text += &format!("changed since {revision}, while {} did not:\n", spec.join(", "));
        text.extend(code.iter().map(|path| format!("  {}\n", path.display())));
    }
    let (status, verdict) = match (&pairing.unpaired[..], &pairing.reasons[..]) {
        ([], _) => (Status::Pass, "PASS no listed code changed without its spec".to_owned()),
        (_, []) => {
            (Status::Fail, format!("FAIL change the spec too, or end a commit's message with `{TRAILER}: REASON`"))
        }
        (_, reasons) => (Status::Pass, format!("PASS {TRAILER}: {}", reasons.join("; "))),
    };
    output::print(&format!("{text}{verdict}\n"))?;
    Ok(status)
}
