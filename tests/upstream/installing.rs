//! The jars that `tlc install 2.20` pins, as the pinned repositories hold them.

use std::fs;

use crate::support::{exits_with, sha256, tlawitness, upstream};

/// The override of `FoldBag` passes its arguments in the other order than its TLA+ text does.
#[test]
fn the_installed_overrides_confirm_what_the_modules_text_does_not() {
    let root = tempfile::tempdir().unwrap();
    let (root, installed) = (root.path(), root.path().join("cache/tlc"));
    let spec = "---- MODULE Fold ----\nEXTENDS Integers, TLC, BagsExt\nVARIABLE x\nInit == x = 0\n\
                Next == x' = FoldBag(LAMBDA a, b : a - b, 10, 1 :> 1)\n====\n";
    fs::write(root.join("Fold.tla"), spec).unwrap();
    fs::write(root.join("fold.witness"), "spec Fold\nNext\nexpect x = 9\n").unwrap();
    let command = |words: &[&str]| {
        let mut command = tlawitness();
        command.current_dir(root).env("TLAWITNESS_CACHE", root.join("cache")).args(words);
        command
    };
    let install = |from: std::path::PathBuf, name: &str| {
        let pins = fs::read_to_string(crate::support::in_repository("src/host/tlc/install.rs")).unwrap();
        assert!(pins.contains(&sha256(&fs::read(&from).unwrap())), "{} is not the pinned jar", from.display());
        fs::create_dir_all(&installed).unwrap();
        fs::copy(from, installed.join(name)).unwrap();
    };
    install(upstream("RaftFix").join("lib/tla2tools.jar"), "tla2tools.jar");
    let said = exits_with(3, command(&["run", "fold.witness", "-I"]).arg(upstream("CommunityModules").join("modules")));
    assert!(said.contains("lacks the Java overrides of BagsExt") && !said.contains("disagree"), "{said}");

    install(
        upstream("tlaplus").join("tlatools/org.lamport.tlatools/lib/CommunityModules.jar"),
        "CommunityModules-deps.jar",
    );
    exits_with(0, &mut command(&["run", "fold.witness", "--engine=both"]));
    assert!(exits_with(0, &mut command(&["doctor"])).contains("TLC has their Java overrides"));
}
