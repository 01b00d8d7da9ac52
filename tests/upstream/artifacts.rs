//! The bundle of the CCF witness on CCF's own spec.

use crate::support::traces::{forge, run_sh};
use crate::support::{exits_with, tlawitness, upstream};

#[test]
fn the_ccf_bundle_passes_as_it_is_and_fails_when_tampered_with() {
    let root = tempfile::tempdir().unwrap();
    let archives = ["one", "two"].map(|name| {
        let mut command = tlawitness();
        command.env("TLAWITNESS_CACHE", root.path().join("cache")).args(["artifact", "examples/ccf/upstream.witness"]);
        command
            .args(["RaftFix", "CommunityModules"].map(|name| format!("--source={name}={}", upstream(name).display())));
        command.args(["--archive", "--include-tlc", "--tlc"]).arg(upstream("RaftFix").join("lib/tla2tools.jar"));
        exits_with(0, command.arg("-o").arg(root.path().join(name)));
        std::fs::read(root.path().join(name).with_extension("tar.gz")).unwrap()
    });
    assert!(archives[0] == archives[1]);
    let unpacked = root.path().join("with a space");
    tar::Archive::new(flate2::read::GzDecoder::new(&archives[0][..])).unpack(&unpacked).unwrap();
    let bundle = unpacked.join("artifact");
    let said = exits_with(0, run_sh(&bundle).arg("1"));
    assert!(said.contains("TLC: LeaderCompletenessInv is violated at step 38"), "{said}");
    assert!(bundle.join("sources/CommunityModules/LICENSE").is_file());
    exits_with(0, tlawitness().current_dir(&bundle).args(["run", ".", "--engine", "embedded"]));

    forge(&bundle, "models/upstream/MCtrace_original.tla", "Timeout(n2)", "Timeout(n3)");
    forge(&bundle, "sources/RaftFix/ccffix.tla", "c.cterm < currentTerm[s]", "c.entry.term <= currentTerm[s]");
    let said = exits_with(1, run_sh(&bundle).arg("1"));
    assert!(
        said.contains("DIFFERS  upstream: original") && said.contains("found:    LeaderCompleteness is violated"),
        "{said}"
    );
}
