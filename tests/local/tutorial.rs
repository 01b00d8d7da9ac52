//! Follows `docs/tutorial.md` as a reader would, in an empty folder.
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

#[test]
fn every_command_prints_what_the_tutorial_shows() {
    let tutorial = std::fs::read_to_string(in_repository("docs/tutorial.md")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(tlc_jar(), folder.path().join("tla2tools.jar")).unwrap();
    let mut commands = 0;
    for block in tutorial.split("```").skip(1).step_by(2) {
        let (heading, text) = block.split_once('\n').unwrap();
        if let Some((_, name)) = heading.split_once(' ') {
            if let Ok(shipped) = std::fs::read_to_string(in_repository("witnesses/first").join(name)) {
                assert_eq!(text, shipped, "the tutorial and witnesses/first differ on {name}");
            }
            std::fs::write(folder.path().join(name), text).unwrap();
        } else {
            assert_eq!(heading, "console", "this block would go untested:\n{text}");
            for transcript in format!("\n{text}").split("\n$ ").skip(1) {
                replay(transcript, folder.path());
                commands += 1;
            }
        }
    }
    assert_eq!(commands, tutorial.matches("\n$ ").count());
}
