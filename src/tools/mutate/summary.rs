//! What `mutate` prints.

use anstyle::Style;
use base::{Error, Status, counted};
use serde_json::{Value as Json, json};

use super::{Mutant, Need, status};
use crate::output::report::json::FORMAT;
use crate::output::report::table::{cut, printable, table};
use crate::output::report::text::{BOLD, status_word};
use crate::witness::plan::Code;

pub fn text(mutants: &[Mutant]) -> String {
    let mut text = String::new();
    let mut rows = vec![["", "action", "guard", "without it"].map(|name| (name.to_owned(), BOLD)).to_vec()];
    for mutant in mutants {
        let need = mutant.need();
        let distinguishing = mutant.trials.iter().filter(|trial| trial.notices() == (need == Need::Needed));
        let told = distinguishing.filter_map(|trial| {
            let file = trial.witness.file_name().unwrap_or_default().to_string_lossy();
            let message = trial.fault.as_ref()?.message().lines().next()?.replace('`', "");
            Some(cut(&format!("{file}: {}", message.split(", but ").next()?), 70))
        });
        let guard = cut(&Code::of(&mutant.guard).one_line(), 44);
        let cells = [word(need).to_owned(), mutant.action.to_string(), guard, told.collect::<Vec<_>>().join("\n")];
        rows.push(cells.map(|cell| (printable(&cell), Style::new())).to_vec());
        if need == Need::Unneeded {
            let warning = Error::input(format!("no witness needs this guard of {}", mutant.action)).at(&mutant.guard);
            let help =
                "add a `cannot`, a `then … blocks` or an `explore` that fails without it; or it may be redundant";
            text += &format!("{}\n", warning.help(help).render_as("warning"));
        }
    }
    let needed = mutants.iter().filter(|mutant| mutant.need() == Need::Needed).count();
    let (word, style) = status_word(status(mutants));
    format!(
        "{text}{}\n{style}{BOLD}{word}{BOLD:#} {needed} of {} needed\n",
        table(&rows),
        counted(mutants.len(), "guard")
    )
}

pub fn json(mutants: &[Mutant]) -> Json {
    let each = mutants.iter().map(|mutant| {
        let trials = mutant.trials.iter().map(|trial| {
            json!({
                "file": trial.witness.to_string_lossy(),
                "variant": trial.variant,
                "notices": trial.notices(),
                "message": trial.fault.as_ref().map(Error::message),
            })
        });
        json!({
            "action": mutant.action,
            "guard": Code::of(&mutant.guard).one_line(),
            "file": mutant.guard.file.path.to_string_lossy(),
            "line": mutant.guard.line(),
            "result": word(mutant.need()),
            "witnesses": trials.collect::<Json>(),
        })
    });
    json!({"format": FORMAT, "ok": status(mutants) == Status::Pass, "guards": each.collect::<Json>()})
}

fn word(need: Need) -> &'static str {
    match need {
        Need::Needed => "needed",
        Need::Unneeded => "unneeded",
        Need::Undecided => "undecided",
    }
}
