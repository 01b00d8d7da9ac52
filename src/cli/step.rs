//! `tlawitness step`: a prompt for taking steps and writing them into a script.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use base::{Error, Limits, Result, Status};
use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{CompletionType, Config, Context, Editor};
use system::interrupt;

use super::rewriting::{Rewriting, is_standard_output};
use super::{output, progress};
use crate::host::cache;
use crate::tools::author::prompt::{Opening, Reply, Session};

const UNSAVED: &str = "the lines that were added are not saved";

#[derive(clap::Args)]
#[command(
    mut_arg("script", |script| script.help("The script, which is rewritten by `save`")),
    mut_arg("output", |output| output.help("Have `save` write to this file instead")),
    after_help = "At the prompt, `help` lists the commands, and Tab completes steps and names. From a pipe, each line \
    is a command, and the exit status is not 0 if one of them failed.\n\nExamples:\n  tlawitness step lock.witness\n  \
    tlawitness step lock.witness --at 3 --variant fixed\n  printf 'list\\nLook(a)\\nsave\\n' | tlawitness step lock.witness"
)]
pub struct Arguments {
    /// Start after this step, 0 for the start [default: after the last]
    #[arg(long, aliases = ["step", "after"], value_name = "N")]
    at: Option<usize>,
    /// Start in this variant [default: the first]
    #[arg(long, value_name = "NAME")]
    variant: Option<String>,
    /// Follow this branch [default: the first]
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    #[command(flatten)]
    rewriting: Rewriting,
}

#[derive(Default)]
struct Completions {
    steps: Vec<String>,
    words: Vec<String>,
}

pub fn run(Arguments { at, variant, branch, rewriting }: Arguments, limits: Limits) -> Result<Status> {
    if rewriting.output.as_deref().is_some_and(is_standard_output) {
        return Err(Error::input("the prompt needs standard output for itself").help("give --output a file"));
    }
    let (checker, destination) = (rewriting.checker(limits)?, rewriting.output.clone());
    let (mut session, greeting) =
        Session::open(&checker, rewriting.document(&limits)?, Opening { variant, branch, at, destination })?;
    progress::clear();
    output::print(&greeting)?;
    let status = if std::io::stdin().is_terminal() { converse(&mut session) } else { obey_pipe(&mut session) };
    if session.has_unsaved_lines() {
        output::note(&format!("note: {UNSAVED}\n"));
    }
    status
}

/// The command's status, or nothing if the command ends the prompt.
fn obey(session: &mut Session, line: &str) -> Result<Option<Status>> {
    let reply = session.obey(line);
    progress::clear();
    match reply {
        Ok(Reply::Text(text)) => output::print(&text).map(|()| Some(Status::Pass)),
        Ok(Reply::Leave(text)) => output::print(&text).map(|()| None),
        Err(error) => {
            output::note(&error.render());
            Ok(Some(error.status()))
        }
    }
}

fn obey_pipe(session: &mut Session) -> Result<Status> {
    // Another thread reads the pipe, so that this one can respond to a signal.
    let (sender, lines) = mpsc::sync_channel(0);
    std::thread::spawn(move || std::io::stdin().lines().try_for_each(|line| sender.send(line)));
    let mut status = Status::Pass;
    loop {
        interrupt::check()?;
        let line = match lines.recv_timeout(Duration::from_millis(100)) {
            Ok(line) => line.map_err(|cause| Error::input(format!("cannot read standard input: {cause}")))?,
            Err(RecvTimeoutError::Timeout) => continue,
            Err(RecvTimeoutError::Disconnected) => return Ok(status),
        };
        output::print(&format!("{}{}\n", session.prompt(), line.trim()))?;
        match obey(session, &line)? {
            Some(own) => status = status.and(own),
            None => return Ok(status),
        }
    }
}

fn converse(session: &mut Session) -> Result<Status> {
    let unusable = |cause: ReadlineError| Error::no_verdict(format!("cannot use the terminal: {cause}"));
    let config = Config::builder().completion_type(CompletionType::List).auto_add_history(true).build();
    let mut editor = Editor::<Completions, DefaultHistory>::with_config(config).map_err(unusable)?;
    // The prompt works without a history, so errors in reading it are ignored.
    let history = cache::folder()
        .ok()
        .filter(|folder| std::fs::create_dir_all(folder).is_ok())
        .map(|folder| folder.join("step-history"));
    let _ = history.as_ref().map(|path| editor.load_history(path));
    output::print("`list` shows the enabled steps, and `help` the commands.\n")?;
    let mut is_warned = false;
    loop {
        let (steps, words) = session.completions();
        interrupt::clear();
        editor.set_helper(Some(Completions { steps, words }));
        let goes_on = match editor.readline(&session.prompt()) {
            Ok(line) => obey(session, &line)?.is_some(),
            Err(ReadlineError::Interrupted) => true,
            Err(ReadlineError::Eof) => false,
            Err(cause) => return Err(unusable(cause)),
        };
        interrupt::clear();
        let _ = history.as_ref().map(|path| editor.append_history(path));
        if !goes_on && (is_warned || !session.has_unsaved_lines()) {
            return Ok(Status::Pass);
        }
        is_warned = !goes_on;
        output::print(&if is_warned {
            format!("{UNSAVED}: `save` writes them, and `quit` again drops them\n")
        } else {
            String::new()
        })?;
    }
}

impl rustyline::completion::Completer for Completions {
    type Candidate = String;

    /// A whole step where one fits, and otherwise the last word.
    fn complete(&self, line: &str, position: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = &line[..position];
        let starting = |start: usize, all: &[String]| -> Vec<String> {
            all.iter().filter(|each| each.starts_with(&typed[start..])).cloned().collect()
        };
        let after_command =
            ["take ", "why "].iter().find(|command| typed.starts_with(**command)).map_or(0, |command| command.len());
        let steps = starting(after_command, &self.steps);
        let word = typed.trim_end_matches(|character: char| character.is_alphanumeric() || character == '_').len();
        Ok(if steps.is_empty() { (word, starting(word, &self.words)) } else { (after_command, steps) })
    }
}

impl rustyline::hint::Hinter for Completions {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Completions {}

impl rustyline::validate::Validator for Completions {}

impl rustyline::Helper for Completions {}
