//! Four ways for a green check to be empty. Each is a warning, and a failure with the line that the warning gives.

use crate::search_scripts::{answer, command, folder};
use crate::support::exits_with;

const JOBS: &str = "spec Jobs\nconst Careful = TRUE\n";

#[track_caller]
fn is_caught(engine: &str, script: &str, warning: &str, line: u64, requirement: &str) {
    let script = format!("{JOBS}{script}\n");
    let folder = folder(&[("a.witness", &script)]);
    let (status, report) = answer(folder.path(), &format!("run a.witness --engine {engine}"));
    let mut warnings = report["witnesses"][0]["runs"][0]["warnings"].as_array().unwrap().iter();
    let found = warnings.find(|found| found["message"].as_str().unwrap().contains(warning));
    let found = found.unwrap_or_else(|| panic!("{report}"));
    assert_eq!((status, &found["line"]), (0, &line.into()));
    let pasted = found["help"].as_str().unwrap().lines().nth(1).unwrap().trim();
    assert!(pasted.starts_with(requirement), "{pasted}");
    exits_with(1, &mut command(folder.path(), "run a.witness --engine embedded --deny-warnings"));
    std::fs::write(folder.path().join("a.witness"), format!("{script}{pasted}\n")).unwrap();
    assert!(exits_with(1, &mut command(folder.path(), "run a.witness --engine embedded")).contains("never"));
}

#[test]
fn a_stale_seed_leaves_five_states() {
    let script = |phase: &str, requirement: &str| {
        format!(
            "{JOBS}init phase = \"{phase}\" /\\ retried = {{}} /\\ clock = 0\ninvariant Timely\nexplore\n{requirement}"
        )
    };
    let required = "require states >= 14\n";
    let folder = folder(&[
        ("fresh.witness", &script("new", required)),
        ("stale.witness", &script("fresh", "")),
        ("required.witness", &script("fresh", required)),
    ]);
    let run = |status, name| {
        exits_with(status, &mut command(folder.path(), &format!("run {name}.witness --engine embedded")))
    };
    assert!(!run(0, "fresh").contains("would pass as well"));
    assert!(run(0, "stale").contains("met 5 states"));
    assert!(run(1, "required").contains("meets 5 states, fewer than 14"));
}

#[test]
fn an_action_never_fires() {
    for engine in ["embedded", "tlc"] {
        is_caught(engine, "invariant Timely\nexplore", "Retry never fires", 16, "require fires Retry");
    }
}

#[test]
fn a_set_is_always_empty() {
    is_caught("embedded", "invariant RetriesAreLate\nexplore", "never has a member", 20, r"require reaches \E");
}

#[test]
fn a_condition_is_never_true_on_the_steps() {
    is_caught("embedded", "invariant NotHasty\nStart\nTick", "never true", 21, "require reaches");
}

#[test]
fn a_condition_that_the_search_meets_gets_no_warning() {
    let script =
        format!("{JOBS}invariant NotHasty\nnext Start \\/ Tick \\/ Finish\nStart\nexplore\nrequire fires Finish\n");
    let (_, report) = answer(folder(&[("a.witness", &script)]).path(), "run a.witness --engine embedded");
    let warnings = report["witnesses"][0]["runs"][0]["warnings"].as_array().unwrap();
    let messages: Vec<_> = warnings.iter().map(|warning| &warning["message"]).collect();
    assert_eq!(messages, ["Start never fires in `main`"]);
}
