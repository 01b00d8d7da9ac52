//! The front end against real specs, and our table of refusals against SANY itself.

use std::path::PathBuf;
use std::process::Command;

use rayon::prelude::*;

use crate::support::{exits_with, in_repository, tlawitness, tlc_jar, upstream};

/// The files with this ending in the larger collections, but for those in hidden folders.
fn files(extension: &str) -> Vec<PathBuf> {
    let walk = |name| {
        let shown = |entry: &walkdir::DirEntry| !entry.file_name().to_string_lossy().starts_with('.');
        walkdir::WalkDir::new(upstream(name)).min_depth(1).sort_by_file_name().into_iter().filter_entry(shown)
    };
    let all = ["Examples", "CommunityModules", "RaftFix", "raft"].into_iter().flat_map(walk);
    all.map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension().is_some_and(|found| found == extension))
        .collect()
}

/// The message for a script that has these lines and names what no spec defines, unless it comes after reading.
fn fault(lines: &str, after_reading: &[&str]) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("load.witness");
    std::fs::write(&script, format!("{lines}\nvalues ...\ninit DefinedNowhere\nnext DefinedNowhere\n")).unwrap();
    let libraries = upstream("CommunityModules").join("modules");
    let said = exits_with(2, tlawitness().arg("run").arg(script).args(["--engine", "embedded", "-I"]).arg(libraries));
    (!after_reading.iter().any(|sign| said.contains(sign))).then_some(said)
}

/// Only these are refused, in this order. They are for Apalache, and TLC refuses them too.
fn assert_refused(faults: Vec<String>, expected: &[&str]) {
    let as_expected =
        faults.len() == expected.len() && faults.iter().zip(expected).all(|(said, part)| said.contains(part));
    assert!(as_expected, "{}", faults.concat());
}

#[test]
fn every_module_loads() {
    let modules = files("tla");
    assert!(modules.len() > 450, "{} modules", modules.len());
    let after_reading = ["DefinedNowhere", "has no variables", "have no value", "has no value"];
    let faults = modules.par_iter().filter_map(|path| fault(&format!("spec \"{}\"", path.display()), &after_reading));
    assert_refused(faults.collect(), &["cannot find the module `Apalache`"; 2]);
}

#[test]
fn every_cfg_is_read() {
    let cfgs = files("cfg");
    assert!(cfgs.len() > 200, "{} cfgs", cfgs.len());
    // A cfg is read whole before its names are looked up, so any spec will do.
    let spec = in_repository("tests/local/front/Counter.tla");
    let script = |cfg: &PathBuf| format!("spec \"{}\"\nconfig \"{}\"", spec.display(), cfg.display());
    let after_reading = ["DefinedNowhere", "unknown name", "there is no constant or definition", "uses no module"];
    let faults = cfgs.par_iter().filter_map(|cfg| fault(&script(cfg), &after_reading));
    assert_refused(faults.collect(), &["`-1`", "`-1`"]);
}

/// Here because it starts Java once for each case.
#[test]
fn sany_refuses_what_we_refuse() {
    let fixtures = in_repository("tests/local/front");
    let refuses = |fault: &str| {
        let folder = tempfile::tempdir().unwrap();
        let text = format!("---- MODULE M ----\nEXTENDS Integers, Sequences\nCONSTANT c\nVARIABLE x\n{fault}\n====\n");
        std::fs::write(folder.path().join("M.tla"), text).unwrap();
        std::fs::copy(fixtures.join("Counter.tla"), folder.path().join("Counter.tla")).unwrap();
        let mut java = Command::new("java");
        java.current_dir(&folder).args(["-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir=.", "-cp"]).arg(tlc_jar());
        let said =
            String::from_utf8_lossy(&java.args(["tla2sany.SANY", "M.tla"]).output().unwrap().stdout).into_owned();
        said.contains("*** Errors") || said.contains("Fatal errors")
    };
    assert!(!refuses("A == 1"));
    let cases = std::fs::read_to_string(fixtures.join("refused.txt")).unwrap();
    let faults: Vec<_> = cases.split("\n## ").skip(1).map(|case| case.split_once('\n').unwrap().1).collect();
    let accepted: Vec<_> = faults.par_iter().filter(|fault| !refuses(fault)).collect();
    assert!(accepted.is_empty(), "{accepted:?}");
}
