//! Pinned sources, from a local git repository.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{exits_with, tlawitness};

const SPEC: &str = "---- MODULE Flip ----\nVARIABLE on\nInit == on = FALSE\nNext == on' = ~on\nOff == ~on\n====\n";

struct Place(tempfile::TempDir);

impl Place {
    /// With a repository whose first commit, which is given, holds the spec and whose last does not.
    fn new() -> (Self, String) {
        let place = Self(tempfile::tempdir().unwrap());
        std::fs::create_dir(place.at("their repo")).unwrap();
        std::fs::write(place.at("their repo/Flip.tla"), SPEC).unwrap();
        let said = ["init -q", "add .", "commit -qm first", "rm -q Flip.tla", "commit -qm second", "rev-parse HEAD~"]
            .map(|words| place.git(words));
        let commit = said[5].trim().to_owned();
        (place, commit)
    }

    fn git(&self, words: &str) -> String {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]);
        exits_with(0, git.current_dir(self.at("their repo")).args(words.split(' ')))
    }

    fn at(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn pin(&self, url: &str, commit: &str) {
        let script = format!(
            "source theirs git \"{url}\" at \"{commit}\"\nspec Flip from theirs\ninvariant Off\nNext\nthen violates Off\n"
        );
        std::fs::write(self.at("flip.witness"), script).unwrap();
    }

    fn command(&self, words: &[&str]) -> Command {
        let mut command = tlawitness();
        command.env("TLAWITNESS_CACHE", self.at("cache")).args(words).arg(self.at("flip.witness"));
        command
    }

    /// All but the lock files.
    fn cached(&self) -> Vec<PathBuf> {
        let entries = walkdir::WalkDir::new(self.at("cache")).min_depth(2).into_iter().flatten();
        let paths = entries.map(|entry| entry.path().strip_prefix(self.at("cache/sources")).unwrap().to_owned());
        paths.filter(|path| path.extension().is_none_or(|end| end != "lock")).collect()
    }
}

#[test]
fn fetches_at_once_leave_one_whole_checkout_of_the_pinned_commit() {
    let (place, commit) = Place::new();
    place.pin("their repo", &commit);
    assert!(exits_with(3, &mut place.command(&["run"])).contains("fetch"));
    std::fs::create_dir_all(place.at(&format!("cache/sources/{commit}.partial/tree/left by a killed fetch"))).unwrap();
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| exits_with(0, &mut place.command(&["fetch"])));
        }
    });
    assert_eq!(place.cached(), [PathBuf::from(&commit), Path::new(&commit).join("Flip.tla")]);
    std::fs::remove_dir_all(place.at("their repo")).unwrap();
    exits_with(0, &mut place.command(&["run"]));
}

#[test]
fn a_server_that_gives_only_branches_serves_too() {
    let (place, commit) = Place::new();
    place.pin(&format!("file://{}", place.at("their repo").display()), &commit);
    let old_protocol =
        [("GIT_CONFIG_COUNT", "1"), ("GIT_CONFIG_KEY_0", "protocol.version"), ("GIT_CONFIG_VALUE_0", "0")];
    exits_with(0, place.command(&["run", "--fetch"]).envs(old_protocol).env("GIT_INDEX_FILE", place.at("index")));
    assert!(!place.at("index").exists());
}

#[test]
fn a_bad_pin_is_refused_and_leaves_nothing() {
    let (place, commit) = Place::new();
    let absent = "0123456789".repeat(4);
    for (url, commit, status, cause) in [
        ("--upload-pack=true", &*commit, 2, "not the address"),
        ("ext::true", &commit, 2, "not the address"),
        ("their repo", "main", 2, "commit"),
        ("their repo", "../../elsewhere", 2, "commit"),
        ("their repo", &absent, 3, "has no commit"),
        ("no such repo", &commit, 3, "cannot fetch"),
    ] {
        place.pin(url, commit);
        let said = exits_with(status, &mut place.command(&["fetch"]));
        assert!(said.contains(cause) && said.contains("flip.witness:1"), "{said}");
        assert!(place.cached().is_empty(), "{:?}", place.cached());
    }
}

#[test]
fn a_checkout_has_the_committed_bytes_and_its_submodules_are_named() {
    let (place, _) = Place::new();
    let modules = "[submodule \"vendor\"]\n\tpath = vendor/specs\n\turl = ../other\n";
    for (name, text) in [("Flip.tla", SPEC), (".gitattributes", "* text=auto\n"), (".gitmodules", modules)] {
        std::fs::write(place.at("their repo").join(name), text).unwrap();
    }
    let commit = ["add .", "commit -qm third", "rev-parse HEAD"].map(|words| place.git(words))[2].trim().to_owned();
    place.pin("their repo", &commit);
    let line_ends = [("GIT_CONFIG_COUNT", "1"), ("GIT_CONFIG_KEY_0", "core.eol"), ("GIT_CONFIG_VALUE_0", "crlf")];
    assert!(exits_with(0, place.command(&["fetch"]).envs(line_ends)).contains("are not fetched: vendor/specs"));
    assert_eq!(std::fs::read_to_string(place.at(&format!("cache/sources/{commit}/Flip.tla"))).unwrap(), SPEC);
}

/// As `docs/artifacts.md` shows it.
#[test]
fn a_fix_is_shown_as_a_commit_and_the_work_tree() {
    let (place, commit) = Place::new();
    std::fs::write(place.at("their repo/Flip.tla"), SPEC.replace("on' = ~on", "on' = on")).unwrap();
    let script = format!(
        "source before git \".\" at \"{commit}\"\ninvariant Off\nvariant original\n  spec Flip from before\nend\n\
         variant fixed\n  spec Flip\nend\nNext\nthen original violates Off\nthen fixed holds\n"
    );
    std::fs::write(place.at("their repo/fix.witness"), script).unwrap();
    let mut command = tlawitness();
    command.env("TLAWITNESS_CACHE", place.at("cache")).args(["report", "--fetch", "--engine=embedded"]);
    let report = exits_with(0, command.arg(place.at("their repo/fix.witness")));
    assert!(report.contains("- Next == on' = ~on\n+ Next == on' = on"), "{report}");
}
