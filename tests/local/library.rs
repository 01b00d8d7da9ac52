//! The witnesses that ship with nothing to fetch, on both engines.

use std::process::Command;

use crate::support::outcomes::both_engines_give;
use crate::support::{exits_with, in_repository, tlawitness, tlc_jar};

fn run(words: &[&str]) -> Command {
    let mut command = tlawitness();
    command.arg("run").args(words).arg("--tlc").arg(tlc_jar());
    command
}

#[test]
fn every_story_ends_as_its_readme_says() {
    both_engines_give(
        &mut run(&["witnesses"]),
        "overdraft main: violates NoOverdraft at 4
         recheck original: violates NoOverdraft at 4
         recheck fixed: blocks at 4
         swapped swapped: violates MutualExclusion at 6
         swapped peterson: blocks at 4
         philosophers left_first: deadlocks at 5
         philosophers lower_first: blocks at 5
         figure8 counting/d: violates CommittedSurvives at 27
         figure8 own_term/d: holds at 27
         figure8 counting/e: holds at 23
         figure8 own_term/e: holds at 23
         lesson counting/d: violates CommittedSurvives at 27
         lesson own_term/d: holds at 27
         lesson counting/e: holds at 23
         lesson own_term/e: holds at 23
         drift no_margin: violates OneServer at 2
         drift guarded: holds at 2
         late-commit no_check: violates NoLateCommit at 5
         late-commit guarded: blocks at 5
         early-ack no_record: violates NoLostWrite at 4
         early-ack guarded: blocks at 2
         stale-report by_report: violates NoLostWrite at 9
         stale-report guarded: holds at 9
         search original: violates NoOverdraft at 4
         search fixed: holds in 7 states
         search swapped: violates MutualExclusion at 6
         search peterson: holds in 20 states
         search left_first: deadlocks at 5
         search lower_first: holds in 70 states
         search counting: violates LeaderCompleteness at 12
         search own_term: holds in 5820 states
         drift-search no_margin: violates OneServer at 2
         drift-search guarded: holds in 1652 states
         late-commit-search no_check: violates NoLateCommit at 5
         late-commit-search guarded: holds in 1652 states
         early-ack-search no_record: violates NoLostWrite at 4
         early-ack-search guarded: holds in 1652 states
         stale-report-search by_report: violates NoLostWrite at 5
         stale-report-search guarded: holds in 1652 states",
    );
}

#[test]
fn the_compact_ccf_model_breaks_at_step_38_and_the_fix_holds() {
    both_engines_give(
        &mut run(&["examples/ccf", "--tag", "compact"]),
        "compact original: violates LeaderCompletenessInv at 38
         compact fixed: holds at 38
         compact-next-leader original: violates LeaderCompletenessInv at 38
         compact-next-leader fixed: holds at 62
         compact-search original: violates LeaderCompletenessInv at 38
         compact-search fixed: holds in 2680 states",
    );
}

#[test]
fn the_lock_is_the_translation_of_its_pluscal() {
    let spec = std::fs::read_to_string(in_repository("witnesses/lock/Peterson.tla")).unwrap();
    let (before, rest) = spec.split_once("\\* BEGIN TRANSLATION").unwrap();
    let after = rest.split_once("\\* END TRANSLATION").unwrap().1.split_once('\n').unwrap().1;
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("Peterson.tla");
    std::fs::write(&file, format!("{before}\\* BEGIN TRANSLATION\n\\* END TRANSLATION\n{after}")).unwrap();
    exits_with(0, Command::new("java").arg("-cp").arg(tlc_jar()).args(["pcal.trans", "-nocfg"]).arg(&file));
    assert_eq!(std::fs::read_to_string(file).unwrap(), spec);
}
