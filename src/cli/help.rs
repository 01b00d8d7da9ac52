//! The program's own `--help`, which lists the commands by job.

use clap::Command;

use crate::output::report::text::BOLD;

/// A command that is in no group is listed last.
const GROUPS: [(&str, &[&str]); 6] = [
    ("Find a bug, and show it", &["check", "hunt", "run", "report"]),
    ("Write a witness", &["new", "step", "fill", "shrink", "fmt", "lsp"]),
    ("Tie a spec to real code", &["validate", "drive", "import", "export", "paired"]),
    ("Teach and publish", &["play", "grade", "artifact", "compile"]),
    ("Keep a suite", &["list", "mutate", "seed"]),
    ("Set up", &["doctor", "tlc", "fetch", "completions", "man"]),
];

pub fn grouped(program: Command) -> Command {
    let others = program.get_subcommands().map(Command::get_name);
    let others: Vec<&str> = others.filter(|name| GROUPS.iter().all(|(_, names)| !names.contains(name))).collect();
    let mut list = String::new();
    for (heading, names) in GROUPS.into_iter().chain([("Other", &others[..])]) {
        let line = |command: &Command| {
            format!("  {BOLD}{:13}{BOLD:#}{}\n", command.get_name(), command.get_about().cloned().unwrap_or_default())
        };
        let lines: String = names.iter().filter_map(|name| program.find_subcommand(name)).map(line).collect();
        list.extend((!lines.is_empty()).then(|| format!("{BOLD}{heading}:{BOLD:#}\n{lines}\n")));
    }
    let flags = "`tlawitness COMMAND --help` has the flags of a command, and the limits that all take.";
    program.help_template(format!("{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}{flags}{{after-help}}"))
}
