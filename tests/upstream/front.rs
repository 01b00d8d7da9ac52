//! The front end against real specs, and our table of refusals against SANY itself.

use std::path::{Path, PathBuf};
use std::process::Command;

use rayon::prelude::*;

use crate::support::{exits_with, in_repository, tlawitness, tlc_jar, upstream};

/// The files with this ending in the larger collections, but for those in hidden folders.
fn files(extension: &str) -> Vec<PathBuf> {
    let walk = |name| {
        let shown = |entry: &walkdir::DirEntry| !entry.file_name().to_string_lossy().starts_with('.');
        walkdir::WalkDir::new(upstream(name)).min_depth(1).into_iter().filter_entry(shown)
    };
    let all = ["Examples", "CommunityModules", "RaftFix", "raft"].into_iter().flat_map(walk);
    all.map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension().is_some_and(|found| found == extension))
        .collect()
}

/// The message with which a script is refused that has these lines, and then names what no spec defines.
fn refusal(lines: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("load.witness");
    std::fs::write(&script, format!("{lines}\nvalues ...\ninit DefinedNowhere\nnext DefinedNowhere\n")).unwrap();
    let libraries = upstream("CommunityModules").join("modules");
    exits_with(2, tlawitness().arg("run").arg(script).args(["--engine", "embedded", "-I"]).arg(libraries))
}

fn is_for_apalache(path: &Path) -> bool {
    let extends_it = |line: &str| line.starts_with("EXTENDS") && line.contains("Apalache");
    std::fs::read_to_string(path).unwrap().lines().any(extends_it)
}

#[test]
fn every_module_loads() {
    let modules = files("tla");
    assert!(modules.len() > 450, "{} modules", modules.len());
    let fault = |path: &PathBuf| {
        let said = refusal(&format!("spec \"{}\"", path.display()));
        let expected = if is_for_apalache(path) { "cannot find the module `Apalache`" } else { "DefinedNowhere" };
        (!said.contains(expected)).then_some(said)
    };
    let faults: Vec<_> = modules.par_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.concat());
}

#[test]
fn every_cfg_is_read() {
    let cfgs = files("cfg");
    assert!(cfgs.len() > 200, "{} cfgs", cfgs.len());
    let fault = |path: &PathBuf| {
        let said =
            refusal(&format!("spec \"{}\"\nconfig \"{}\"", path.with_extension("tla").display(), path.display()));
        (!said.contains("DefinedNowhere")).then_some(said)
    };
    let faults: Vec<_> = cfgs.par_iter().filter(|path| path.with_extension("tla").exists()).filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.concat());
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
