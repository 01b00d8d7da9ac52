//! `tlawitness mutate`.

use crate::search_scripts::{answer, command, folder};
use crate::support::exits_with;

const FIX: &str = "spec Jobs\ninvariant NotHasty\nvariant hasty\n  const Careful = FALSE\nend\n\
                   variant careful\n  const Careful = TRUE\nend\n";
const REPLAY: &str = "Start\nFinish\nthen hasty violates NotHasty\nthen careful blocks\n";

/// The exit status, then each guard with its result.
fn mutate(files: &[(&str, &str)], flags: &str) -> (i32, Vec<String>) {
    let (status, report) = answer(folder(files).path(), format!("mutate . {flags}").trim());
    let guards = report["guards"].as_array().unwrap_or_else(|| panic!("{report}")).iter();
    (
        status,
        guards
            .map(|each| format!("{} {}", each["result"].as_str().unwrap(), each["guard"].as_str().unwrap()))
            .collect(),
    )
}

#[test]
fn a_guard_that_no_witness_needs_is_reported() {
    let (replay, early) = (format!("{FIX}{REPLAY}"), format!("{FIX}Tick\ncannot Finish\n"));
    let (status, guards) = mutate(&[("a.witness", &replay)], "");
    assert_eq!(guards, ["unneeded phase = \"running\"", "needed Careful => clock >= 1", "unneeded clock < 100"]);
    assert_eq!(status, 1);
    assert_eq!(mutate(&[("a.witness", &replay), ("b.witness", &early)], "").1[0], "needed phase = \"running\"");
}

#[test]
fn a_fix_that_the_script_defines_is_mutated_too() {
    let script = format!(
        "spec Jobs\nconst Careful = FALSE\ninvariant NotHasty\nvariant hasty\nend\nvariant careful\n  \
         define Spec == INSTANCE Jobs\n  define Patient == clock > 0 /\\ Spec!Finish\n  override Finish <- Patient\nend\n{REPLAY}"
    );
    assert_eq!(mutate(&[("a.witness", &script)], "").1.last().unwrap(), "needed clock > 0");
    assert_eq!(mutate(&[("a.witness", &script)], "--action Patient"), (0, vec!["needed clock > 0".to_owned()]));
}

#[test]
fn a_search_that_no_longer_ends_decides_nothing() {
    let script = "spec Walk\ninvariant Fine\nexplore\n";
    assert_eq!(
        mutate(&[("a.witness", script)], "--action Right --budget 200ms"),
        (3, vec!["undecided x < 3".to_owned()])
    );
}

#[test]
fn a_witness_must_pass_first() {
    let folder = folder(&[("a.witness", &format!("{FIX}Start\nFinish\n"))]);
    assert!(exits_with(2, &mut command(folder.path(), "mutate a.witness")).contains("does not pass as it is"));
}
