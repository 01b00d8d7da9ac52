//! `tlawitness grade`: judges students' answers to a script's exercises.

use std::path::PathBuf;

use base::{Error, Limits, Result, Status};
use serde_json::{Value as Json, json};

use super::options::{SpecOptions, TextOrJson};
use super::{output, paths};
use crate::output::report::Checked;
use crate::output::report::table::printable;
use crate::tools::grade;
use crate::witness::check::{self, Exercise};

#[derive(clap::Args)]
#[command(
    after_help = "Exits with 0 if every answer is right, and with 1 if not. A file that is no valid answer gets no \
    points.\n\nExample:\n  tlawitness grade witnesses/figure8/lesson.witness answers"
)]
pub struct Arguments {
    /// The script with the exercises
    file: PathBuf,
    /// Answers, or folders of *.answer files
    #[arg(required = true, value_name = "PATH")]
    answers: Vec<PathBuf>,
    /// What is printed on standard output
    #[arg(long, value_enum, default_value_t = TextOrJson::Text)]
    format: TextOrJson,
    #[command(flatten)]
    specs: SpecOptions,
}

/// For each exercise, why the answer is wrong.
type Graded = (PathBuf, Result<Vec<Option<String>>>);

pub fn run(arguments: Arguments, limits: Limits) -> Result<Status> {
    let checker = arguments.specs.embedded_checker(limits)?;
    let verdict = checker.check_file(&arguments.file)?;
    if !verdict.passes() {
        let checked = Checked { path: arguments.file, result: Ok(verdict), elapsed: Default::default() };
        checked.faults().iter().for_each(|fault| output::note(&fault.render()));
        return Err(Error::input(format!("{} does not pass, so nothing is graded", checked.path.display())));
    }
    let exercises = check::exercises(&verdict)?;
    if exercises.is_empty() {
        let error = Error::input(format!("{} has no exercises", arguments.file.display()));
        return Err(error.help("add a `goal` or a `question`"));
    }
    let mut all: Vec<Graded> = Vec::new();
    for path in paths::with_endings(&arguments.answers, &["answer"])? {
        let objections = grade::objections(&path, &verdict.witness, &exercises, &checker.load_options);
        system::interrupt::check()?;
        all.push((path, objections));
    }
    output::print(&match arguments.format {
        TextOrJson::Text => printable(&all.iter().map(|graded| text(graded, &exercises)).collect::<String>()),
        TextOrJson::Json => {
            let answers: Json = all.iter().map(|graded| as_json(graded, &exercises)).collect();
            format!("{:#}\n", json!({"format": 1, "exercises": exercises.len(), "answers": answers}))
        }
    })?;
    Ok(if all.iter().all(|graded| points(graded) == exercises.len()) { Status::Pass } else { Status::Fail })
}

fn points((_, objections): &Graded) -> usize {
    objections.iter().flatten().filter(|objection| objection.is_none()).count()
}

fn text(graded @ (path, objections): &Graded, exercises: &[Exercise]) -> String {
    let wrong = |(exercise, objection): (&Exercise, &Option<String>)| {
        Some(format!("{}: {}", exercise.name(), objection.as_ref()?))
    };
    let lines = match objections {
        Ok(objections) => exercises.iter().zip(objections).filter_map(wrong).collect(),
        Err(error) => vec![error.to_string()],
    };
    let lines: String = lines.iter().map(|line| format!("       {}\n", line.replace('\n', " "))).collect();
    format!("{:>5}  {}\n{lines}", format!("{}/{}", points(graded), exercises.len()), path.display())
}

fn as_json(graded @ (path, objections): &Graded, exercises: &[Exercise]) -> Json {
    let results = exercises.iter().zip(objections.iter().flatten());
    let results = results.map(|(exercise, why)| json!({"name": exercise.name(), "right": why.is_none(), "why": why}));
    let error = objections.as_ref().err().map(Error::to_string);
    json!({"file": path.display().to_string(), "points": points(graded), "error": error, "results": results.collect::<Json>()})
}
