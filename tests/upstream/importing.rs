//! `import`, on TLC's output for other people's models.

use std::path::{Path, PathBuf};

use crate::support::traces::{exported_states, passing_runs, tlc_output};
use crate::support::{exits_with, tlawitness, upstream};

fn modules() -> PathBuf {
    upstream("CommunityModules").join("modules")
}

/// Writes TLC's console output and its JSON dump into `out`.
fn counterexample(config: &Path, out: &Path) -> [PathBuf; 2] {
    let [console, dump] = ["tlc.out", "tlc.json"].map(|name| out.join(name));
    let options = ["-Dtlc2.tool.impl.Tool.cdot=true", &format!("-DTLA-Library={}", modules().display())];
    let arguments = [
        "-noGenerateSpecTE",
        "-dumpTrace",
        "json",
        dump.to_str().unwrap(),
        config.file_stem().unwrap().to_str().unwrap(),
    ];
    let output =
        tlc_output(&upstream("RaftFix").join("lib/tla2tools.jar"), config.parent().unwrap(), &options, &arguments);
    std::fs::write(&console, output).unwrap();
    [console, dump]
}

fn import(trace: &Path, naming: &[(&str, &Path)]) -> PathBuf {
    let script = trace.with_extension("witness");
    let naming = naming.iter().flat_map(|(flag, path)| [Path::new(flag), path]);
    exits_with(0, tlawitness().arg("import").arg(trace).args(naming).arg("-I").arg(modules()).arg("-fo").arg(&script));
    script
}

#[test]
fn the_published_ccf_trace_becomes_38_steps_of_ccfraft() {
    let (out, raft_fix) = (tempfile::tempdir().unwrap(), upstream("RaftFix"));
    let (spec, config) = (raft_fix.join("ccfraft.tla"), raft_fix.join("MCtrace.cfg"));
    let [console, dump] = counterexample(&config, out.path());
    let mut all_states = Vec::new();
    for (trace, naming, root) in [
        (&console, &[("--spec", &*spec)][..], "ccfraft.tla"),
        (&dump, &[("--spec", &*spec), ("--config", &*config)], "ccfraft.tla"),
        (&console, &[("--config", &*config)], "MCtrace.tla"),
    ] {
        let script = import(trace, naming);
        let (text, run) = (std::fs::read_to_string(&script).unwrap(), passing_runs(&script).remove(0));
        assert_eq!((&run["step"], &run["violated"][0]), (&38.into(), &"LeaderCompletenessInv".into()));
        assert!(text.contains(&format!("{root}\"\n")) && !text.contains("Move") && !text.contains("giving"), "{text}");
        assert!(
            text.contains("\nClientRequest(n1)\nSignCommittableMessages(n1)\nTimeout(n2)\nRequestVote(n2, n3)\n"),
            "{text}"
        );
        let mut states = exported_states(&script, &[]);
        states.iter_mut().for_each(|state| drop(state.as_object_mut().unwrap().remove("step")));
        all_states.push(states);
    }
    assert!(all_states.iter().all(|states| *states == all_states[0]));
}

#[test]
fn counterexamples_of_the_examples_become_scripts_that_pass() {
    for (config, violated) in [
        ("DieHard/DieHard.cfg", "NotSolved"),
        ("DieHard/MCDieHarder.cfg", "NotSolved"),
        ("MissionariesAndCannibals/MissionariesAndCannibals.cfg", "Solution"),
        ("spanning/MC_spanning.cfg", "TypeOK"),
        ("acp/ACP_NB_WRONG_TLC.cfg", "AC1"),
        ("N-Queens/QueensPluscal.toolbox/FourQueens/MC.cfg", "NoSolutions"),
        ("tower_of_hanoi/Hanoi.toolbox/Model_1/MC.cfg", "NotSolved"),
    ] {
        let (out, config) = (tempfile::tempdir().unwrap(), upstream("Examples").join("specifications").join(config));
        let traces = counterexample(&config, out.path());
        let count = std::fs::read_to_string(&traces[0]).unwrap().matches("\nState ").count();
        let states = traces.map(|trace| {
            let script = import(&trace, &[("--spec", &config.with_extension("tla"))]);
            let run = passing_runs(&script).remove(0);
            assert_eq!(
                (run["violated"][0].as_str(), &run["step"]),
                (Some(violated), &(count - 1).into()),
                "{config:?}"
            );
            exported_states(&script, &[])
        });
        assert_eq!(states[0], states[1], "{config:?}");
    }
}
