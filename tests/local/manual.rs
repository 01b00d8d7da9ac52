//! Follows the manual's pages as a reader would.
//!
//! A code block whose language is followed by a file name is saved under that name. In a `console` block each `$` line
//! is run, and must print the lines below it, where `...` stands for any number of lines.

use std::path::Path;
use std::process::Command;

use crate::support::{in_repository, tlawitness, tlc_jar};

fn matches(shown: &[&str], printed: &[&str]) -> bool {
    match shown {
        [] => printed.is_empty(),
        ["...", rest @ ..] => (0..=printed.len()).any(|skipped| matches(rest, &printed[skipped..])),
        [line, rest @ ..] => printed.first() == Some(line) && matches(rest, &printed[1..]),
    }
}

fn replay(transcript: &str, folder: &Path) {
    let mut shown = transcript.trim_end().lines();
    let typed = shown.next().unwrap();
    let mut words = typed.split(' ');
    let mut command = match words.next().unwrap() {
        "tlawitness" => tlawitness(),
        program => Command::new(program),
    };
    let output = command.args(words).current_dir(folder).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    let lines: Vec<_> = printed.trim_end().lines().map(str::trim_end).collect();
    assert!(matches(&shown.collect::<Vec<_>>(), &lines), "`{typed}` now prints:\n{printed}");
}

/// Blocks of other kinds are passed over.
fn follow(page: &str, folder: &Path) {
    let text = std::fs::read_to_string(in_repository(page)).unwrap();
    let mut commands = 0;
    for block in text.split("```").skip(1).step_by(2) {
        let (heading, text) = block.split_once('\n').unwrap();
        if let Some((_, name)) = heading.split_once(' ') {
            if let Ok(shipped) = std::fs::read_to_string(in_repository("witnesses/first").join(name)) {
                let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
                assert_eq!(words(text), words(&shipped), "{page} and witnesses/first differ on {name}");
            }
            std::fs::write(folder.join(name), text).unwrap();
        } else if heading == "console" {
            for transcript in format!("\n{text}").split("\n$ ").skip(1) {
                replay(transcript, folder);
                commands += 1;
            }
        }
    }
    assert!(commands > 0 && commands == text.matches("\n$ ").count(), "{page}");
}

#[test]
fn every_command_prints_what_the_tutorial_shows() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(tlc_jar(), folder.path().join("tla2tools.jar")).unwrap();
    follow("docs/tutorial.md", folder.path());
}

#[test]
fn every_command_prints_what_the_other_pages_show() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(in_repository("witnesses/first/Bank.tla"), folder.path().join("Bank.tla")).unwrap();
    for page in ["README.md", "docs/language.md", "docs/limits.md", "docs/command-line.md"] {
        follow(page, folder.path());
    }
}

#[test]
fn every_command_prints_what_the_page_on_real_systems_shows() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(in_repository("witnesses/first/Bank.tla"), folder.path().join("Bank.tla")).unwrap();
    follow("docs/real-systems.md", folder.path());
}

#[test]
fn the_stated_limits_are_the_programs() {
    let help = crate::support::exits_with(0, tlawitness().args(["run", "--help"]));
    let page = std::fs::read_to_string(in_repository("docs/limits.md")).unwrap();
    let page = page.split("\n## ").next().unwrap();
    let flags: Vec<&str> = help.split(" --max-").skip(1).collect();
    assert_eq!(flags.len(), page.matches("\n| `--max-").count());
    for flag in flags {
        let (name, default) = (flag.split(' ').next().unwrap(), flag.split("[default:").nth(1).unwrap());
        let row = format!("| `--max-{name}` | {} |", default.split(']').next().unwrap().trim());
        assert!(page.contains(&row), "{row}");
    }
}

#[test]
fn the_liveness_page_prints_what_it_shows() {
    follow("docs/liveness.md", tempfile::tempdir().unwrap().path());
}
