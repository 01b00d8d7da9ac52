//! `artifact`, with its bundles run as a reviewer would run them.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::traces::{forge, run_sh};
use crate::support::{exits_with, in_repository, tlawitness, tlc_jar};

const HOSTILE: &str = r#"</script> \input{x} $(touch pwned) `touch pwned` *) ==== \" | {{title}} %"#;

/// A script in a folder with an awkward name, whose spec is found through `-I`.
fn project(root: &Path, script: &str) -> Command {
    let files = [("it's $(here)/my 1.witness", script.to_owned()), ("lib rary/LICENSE", "Free".to_owned())];
    let bank = std::fs::read_to_string(in_repository("witnesses/first/Bank.tla")).unwrap();
    for (name, text) in files.into_iter().chain([("lib rary/Bank.tla", bank)]) {
        std::fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        std::fs::write(root.join(name), text).unwrap();
    }
    let mut command = tlawitness();
    command.current_dir(root).env("TLAWITNESS_CACHE", root.join("cache"));
    command.args(["artifact", "it's $(here)", "-I", "lib rary"]);
    command
}

fn recheck() -> String {
    let script = std::fs::read_to_string(in_repository("witnesses/first/recheck.witness")).unwrap();
    format!("title \"{HOSTILE}\"\ngap \"{HOSTILE}\"\n{}", script.split_once('\n').unwrap().1)
}

/// Made without TLC, which is quick.
fn untried(root: &Path, script: &str) -> PathBuf {
    let said = exits_with(0, project(root, script).args(["--engine", "embedded", "-o", "a bundle", "--archive"]));
    assert!(said.contains("`run.sh` is untried"), "{said}");
    root.join("a bundle")
}

fn read(path: PathBuf) -> String {
    std::fs::read_to_string(path).unwrap()
}

#[test]
fn an_unpacked_archive_passes_with_java_alone_and_is_made_again_byte_for_byte() {
    let (first, second) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let timings = first.path().join("timings.json");
    for (root, name) in [(first.path(), "one"), (second.path(), "two")] {
        let mut command = project(root, &recheck());
        command.args(["-o", name, "--archive", "--include-tlc", "--tlc"]).arg(tlc_jar()).arg("--timings").arg(&timings);
        exits_with(0, &mut command);
    }
    let archive = std::fs::read(first.path().join("one.tar.gz")).unwrap();
    assert!(archive == std::fs::read(second.path().join("two.tar.gz")).unwrap());
    let unpacked = second.path().join("with a space");
    tar::Archive::new(flate2::read::GzDecoder::new(&archive[..])).unpack(&unpacked).unwrap();
    let bundle = unpacked.join("artifact");

    let said = exits_with(0, run_sh(&bundle).arg("1"));
    assert!(
        said.contains("original violates NoOverdraft at step 4")
            && said.ends_with("PASS: 2 of 2 checks are as expected\n"),
        "{said}"
    );
    assert!(
        regex::Regex::new(r"\| my_1 \| 2 \| (\d+m )?\d+[sm] \|").unwrap().is_match(&read(bundle.join("README.md")))
    );
    assert_eq!(read(bundle.join("specs/lib_rary/LICENSE")), "Free");
    exits_with(0, tlawitness().args(["artifact", "verify"]).arg(&bundle));
    exits_with(0, tlawitness().current_dir(&bundle).args(["run", ".", "--engine", "embedded"]));
}

#[test]
fn tlc_notices_a_changed_step_or_fix_even_with_the_checksums_forged() {
    let root = tempfile::tempdir().unwrap();
    let bundle = untried(root.path(), &recheck());
    forge(&bundle, "models/my_1/MCtrace_original.tla", "/\\ Approve(\"web\")", "/\\ Approve(\"atm\")");
    forge(&bundle, "specs/lib_rary/Bank.tla", "Recheck => balance >= 70", "TRUE");
    let said = exits_with(1, run_sh(&bundle).env("TLA2TOOLS", tlc_jar()));
    assert!(said.contains("found:    DeclaredFaultOccurs is violated") && said.contains("FAIL: 0 of 2"), "{said}");
}

#[test]
fn each_invariant_of_a_claim_and_the_states_of_a_search_are_checked() {
    let root = tempfile::tempdir().unwrap();
    let script =
        read(in_repository("witnesses/first/search.witness")) + "define Rich == balance > 0\ninvariant Rich\ntier 2\n";
    let bundle = untried(root.path(), &script.replace("violates NoOverdraft", "violates NoOverdraft, Rich"));
    forge(&bundle, "expected.tsv", "clean\t-\t-\t7\t", "clean\t-\t-\t8\t");
    let said = exits_with(1, run_sh(&bundle).arg("2").env("TLA2TOOLS", tlc_jar()));
    for line in [
        "TLC: NoOverdraft is violated at step 4",
        "TLC: Rich is violated at step 4",
        "found:    no error in 7 distinct",
        "FAIL: 3 of 4",
    ] {
        assert!(said.contains(line), "{said}");
    }
}

#[test]
fn run_sh_never_passes_without_having_checked() {
    let root = tempfile::tempdir().unwrap();
    let bundle = untried(root.path(), &recheck());
    assert!(exits_with(2, run_sh(&bundle).arg("3")).contains("tier 1: my_1"));
    assert!(exits_with(3, &mut run_sh(&bundle)).contains("TLC was not found"));
    assert!(exits_with(3, run_sh(&bundle).env("TLA2TOOLS", "nowhere.jar")).contains("there is no nowhere.jar"));
    assert!(exits_with(3, run_sh(&bundle).env("TLA2TOOLS", &bundle)).contains("there is no TLC in"));

    let tools = root.path().join("tools");
    std::fs::create_dir(&tools).unwrap();
    for tool in ["awk", "dirname", "mktemp", "rm", "uname"] {
        std::os::unix::fs::symlink(which::which(tool).unwrap(), tools.join(tool)).unwrap();
    }
    assert!(exits_with(3, run_sh(&bundle).env("PATH", &tools)).contains("Java was not found"));

    // Java ends at once, and the script has been edited.
    std::fs::write(bundle.join("witnesses/my_1.witness"), "").unwrap();
    let said = exits_with(1, run_sh(&bundle).env("TLA2TOOLS", tlc_jar()).env("JAVA_OPTS", "-version"));
    assert!(said.contains("TLC did not finish") && said.contains("witnesses/my_1.witness: FAILED"), "{said}");
}

#[test]
fn verify_names_each_difference_and_nothing_of_the_users_is_overwritten() {
    let root = tempfile::tempdir().unwrap();
    let bundle = untried(root.path(), &recheck());
    untried(root.path(), &recheck());
    std::fs::write(bundle.join("notes.txt"), "mine").unwrap();
    std::fs::write(bundle.join("README.md"), "mine").unwrap();
    std::fs::remove_file(bundle.join("Dockerfile")).unwrap();
    let said = exits_with(1, tlawitness().args(["artifact", "verify"]).arg(&bundle));
    assert_eq!(said, "changed: README.md\nadded: notes.txt\nmissing: Dockerfile\n3 differences from the manifest\n");
    exits_with(2, tlawitness().args(["artifact", "verify"]).arg(root.path()));

    std::fs::write(root.path().join("new.tar.gz"), "mine").unwrap();
    for output in ["a bundle", "lib rary", ".", "new", "new.tar.gz"] {
        let said = exits_with(2, project(root.path(), &recheck()).args(["--archive", "-o", output]));
        assert!(said.contains("is there already"), "{said}");
    }
    assert_eq!([read(bundle.join("notes.txt")), read(root.path().join("new.tar.gz"))], ["mine", "mine"]);
}

#[test]
fn a_witness_that_fails_is_not_bundled() {
    let root = tempfile::tempdir().unwrap();
    exits_with(
        1,
        project(root.path(), &recheck().replace("fixed blocks", "fixed holds"))
            .args(["--engine", "embedded", "-o", "out"]),
    );
    assert!(!root.path().join("out").exists());
}

#[test]
fn users_text_stays_text_and_no_author_is_invented() {
    let root = tempfile::tempdir().unwrap();
    let bundle = untried(root.path(), &recheck());
    for file in ["run.sh", "expected.tsv", "Dockerfile", "SHA256SUMS"] {
        assert!(!read(bundle.join(file)).contains("pwned"));
    }
    assert!(
        read(bundle.join("README.md")).starts_with(r"# \</script\> \\input{x} \$(touch pwned) \`touch pwned\` \*)")
    );
    let appendix = read(bundle.join("appendix.tex"));
    assert!(appendix.contains(r"\textbackslash{}input\{x\} \$(touch") && !appendix.contains(r"\input{x}"));
    let citation = read(bundle.join("CITATION.cff"));
    let title = citation.lines().find_map(|line| line.strip_prefix("title: ")).unwrap();
    assert_eq!(serde_json::from_str::<String>(title).unwrap(), HOSTILE.replace("\\\"", "\""));
    assert!(citation.contains("TODO: name the authors"));

    let credits = [
        "--author",
        "Family, Given",
        "--author",
        "A: group",
        "--license",
        "MIT",
        "--engine",
        "embedded",
        "-o",
        "cited",
    ];
    exits_with(0, project(root.path(), &recheck()).args(credits));
    let names = "  - family-names: \"Family\"\n    given-names: \"Given\"\n  - name: \"A: group\"\nlicense: \"MIT\"\n";
    assert!(read(root.path().join("cited/CITATION.cff")).ends_with(names));
}

#[test]
fn the_steps_before_a_simulation_are_checked_apart_from_its_walks() {
    let root = tempfile::tempdir().unwrap();
    let script = "spec Bank\nconst Recheck = TRUE\ninvariant NoOverdraft\nApprove(\"atm\")\nApprove(\"web\")\n\
                  explore simulate depth 3 budget 1s\nthen finds nothing\n";
    let bundle = untried(root.path(), script);
    assert!(
        exits_with(0, run_sh(&bundle).env("TLA2TOOLS", tlc_jar())).ends_with("PASS: 2 of 2 checks are as expected\n")
    );
    forge(&bundle, "models/my_1/MCtrace_main.tla", "/\\ Approve(\"web\")", "/\\ Pay(\"web\")");
    let said = exits_with(1, run_sh(&bundle).env("TLA2TOOLS", tlc_jar()));
    assert!(
        said.contains("DIFFERS  my_1: main gets to its simulation") && said.contains("ScriptRunsToItsEnd"),
        "{said}"
    );
}

fn write_jar(path: &Path, name: &str, content: &[u8]) {
    let mut jar = zip::ZipWriter::new(std::fs::File::create(path).unwrap());
    jar.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    std::io::Write::write_all(&mut jar, content).unwrap();
    jar.finish().unwrap();
}

/// The third jar holds no module, only a class without which TLC does not start.
#[test]
fn a_bundle_holds_every_jar_that_tlc_was_given() {
    const CLASS: &str = "util/UniqueString.class";
    let root = tempfile::tempdir().unwrap();
    let jars = ["tlc.jar", "modules.jar", "classes.jar"].map(|name| root.path().join(name));
    let mut whole = zip::ZipArchive::new(std::fs::File::open(tlc_jar()).unwrap()).unwrap();
    for (jar, has_class) in [(&jars[0], false), (&jars[2], true)] {
        let mut part = zip::ZipWriter::new(std::fs::File::create(jar).unwrap());
        for position in 0..whole.len() {
            let entry = whole.by_index_raw(position).unwrap();
            if (entry.name_raw() == CLASS.as_bytes()) == has_class {
                part.raw_copy_file(entry).unwrap();
            }
        }
        part.finish().unwrap();
    }
    write_jar(&jars[1], "Bank.tla", read(in_repository("witnesses/first/Bank.tla")).as_bytes());
    let script = "spec Bank\nconst Recheck = TRUE\ninvariant NoOverdraft\nApprove(\"atm\")\n";
    std::fs::write(root.path().join("a.witness"), script).unwrap();
    let with_jars = |arguments: &[&str], jars: &[PathBuf]| {
        let mut command = tlawitness();
        command.current_dir(root.path()).args(arguments).arg("--tlc").arg(std::env::join_paths(jars).unwrap());
        command
    };
    let said = exits_with(3, &mut with_jars(&["run", "a.witness"], &jars[..2]));
    assert!(said.contains("cannot load `util.UniqueString`") && !said.contains("disagree"), "{said}");

    exits_with(0, &mut with_jars(&["artifact", "a.witness", "--include-tlc", "-o", "bundle"], &jars));
    jars.iter().for_each(|jar| std::fs::remove_file(jar).unwrap());
    assert!(exits_with(0, &mut run_sh(&root.path().join("bundle"))).ends_with("PASS: 1 of 1 checks are as expected\n"));
}

#[test]
fn tlc_confirms_a_lasso_and_notices_a_changed_property() {
    let root = tempfile::tempdir().unwrap();
    let bundle = root.path().join("bundle");
    exits_with(0, tlawitness().args(["artifact", crate::reports::LASSO, "--engine=embedded", "-o"]).arg(&bundle));
    let said = exits_with(0, run_sh(&bundle).env("TLA2TOOLS", tlc_jar()));
    assert!(said.contains("weak violates GetsIn in a loop (TLC: liveness is violated"), "{said}");
    forge(&bundle, "witnesses/Door.tla", "<>inside", "<>~inside");
    let said = exits_with(1, run_sh(&bundle).env("TLA2TOOLS", tlc_jar()));
    assert!(said.contains("DIFFERS  lasso: weak"), "{said}");
}
