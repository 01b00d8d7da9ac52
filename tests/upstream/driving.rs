//! `drive`, on two releases of a real lock library.

use std::process::Command;

use crate::support::{exits_with, in_repository, tlawitness};

#[test]
fn each_release_of_aiorwlock_implements_its_own_variant_and_not_the_other() {
    let (scratch, example) = (tempfile::tempdir().unwrap(), in_repository("examples/real-code"));
    for release in ["original", "fixed"] {
        let mut pip = Command::new("python3");
        pip.args(["-m", "pip", "install", "--quiet", "--no-deps", "--only-binary=:all:", "--require-hashes", "-r"]);
        exits_with(
            0,
            pip.arg(example.join(format!("{release}.txt"))).arg("--target").arg(scratch.path().join(release)),
        );
    }
    let drive = |status: i32, script: &std::path::Path, variant: &str, release: &str| {
        let mut command = tlawitness();
        command.env("PYTHONPATH", scratch.path().join(release)).arg("drive").arg(script);
        exits_with(status, command.args(["--variant", variant, "--", "python3"]).arg(example.join("driver.py")))
    };
    let (witness, runs) = (example.join("overtaken.witness"), scratch.path().join("runs"));
    assert!(drive(0, &witness, "original", "original").contains("violates OneWriter at step 5"));
    assert!(drive(0, &witness, "fixed", "fixed").contains("takes 5 steps, and refuses 2"));
    let said = drive(1, &witness, "fixed", "original");
    assert!(
        said.contains("after step 3, Release(\"a\"):\n    Locked is TRUE in the spec, and false in the code"),
        "{said}"
    );
    assert!(drive(1, &witness, "original", "fixed").contains("after step 3"));

    exits_with(0, tlawitness().arg("export").arg(&witness).args(["--variant", "fixed", "--cover", "-o"]).arg(&runs));
    drive(0, &runs, "fixed", "fixed");
    drive(1, &runs, "fixed", "original");
}
