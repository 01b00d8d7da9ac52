//! Judging a file of answers to a script's exercises.
//!
//! `answer NAME` is followed by the steps for that goal, and `answer NAME N` picks a question's Nth choice. The file can
//! hold nothing else, so it cannot change the model.

use std::path::Path;
use std::time::Duration;

use base::{Cancellation, Error, Result, Span, did_you_mean};
use indexmap::IndexMap;

use crate::witness::check::{Exercise, Solution};
use crate::witness::plan::{LoadOptions, Witness};
use crate::witness::script::{self, Call, forms, layout};
use crate::witness::stepper::Stepper;

/// For one answer, so that no student's file can hold up the rest.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

#[derive(Default)]
struct Answer {
    choice: Option<usize>,
    steps: Vec<Call>,
}

/// For each exercise, why the file's answer is wrong, or nothing if it is right.
pub fn objections(
    path: &Path,
    witness: &Witness,
    exercises: &[Exercise],
    options: &LoadOptions,
) -> Result<Vec<Option<String>>> {
    let answers = read(path, exercises, options)?;
    let judge = |exercise: &Exercise| match (answers.get(exercise.name()), &exercise.solution) {
        (None, _) => Ok(Some("no answer".to_owned())),
        (Some(Answer { choice: Some(choice), steps }), Solution::Choice(right)) if steps.is_empty() => {
            Ok((*choice != right + 1).then(|| format!("choice {choice} is wrong")))
        }
        (Some(Answer { choice: Some(_), .. }), Solution::Steps { .. }) => {
            Ok(Some("a goal takes steps, not a choice".to_owned()))
        }
        (Some(answer), _) => {
            let mut stepper = Stepper::new(&witness.variants, exercise.variant)?;
            let cancellation = Cancellation::new(options.host.clone(), &options.limits).with_budget(Some(LONGEST_WAIT));
            stepper.engine.evaluator.set_cancellation(cancellation);
            let judged = exercise.objection(&mut stepper, &answer.steps);
            options.host.check_interrupt()?;
            Ok(judged.unwrap_or_else(|error| Some(error.message().to_owned())))
        }
    };
    exercises.iter().map(judge).collect()
}

fn read(path: &Path, exercises: &[Exercise], options: &LoadOptions) -> Result<IndexMap<String, Answer>> {
    let mut answers: IndexMap<String, Answer> = IndexMap::new();
    for layout::Chunk { span, form, .. } in layout::chunks(&options.read(path)?, &options.limits)? {
        let refuse = |message: String| Error::input(message).at(&span);
        if let Some((name, choice)) = heading(&span) {
            if exercises.iter().all(|exercise| exercise.name() != name) {
                let nearest = did_you_mean(name, exercises.iter().map(Exercise::name));
                return Err(refuse(format!("there is no exercise `{name}`")).maybe_help(nearest));
            }
            if answers.insert(name.to_owned(), Answer { choice, steps: Vec::new() }).is_some() {
                return Err(refuse(format!("there are two answers to `{name}`")).help("keep one"));
            }
        } else if form.keyword != forms::STEP.keyword {
            return Err(
                refuse(format!("an answer holds steps only, and no `{}`", form.keyword)).help("remove this line")
            );
        } else {
            let homeless = || refuse("this step belongs to no exercise".into()).help("put `answer NAME` above it");
            answers.last_mut().ok_or_else(homeless)?.1.steps.push(script::call(&span)?);
        }
    }
    Ok(answers)
}

/// The exercise's name, and the number of a choice.
fn heading(span: &Span) -> Option<(&str, Option<usize>)> {
    let (name, choice) = match span.text().split_whitespace().collect::<Vec<_>>()[..] {
        ["answer", name] => (name, None),
        ["answer", name, number] => (name, Some(number.parse().ok()?)),
        _ => return None,
    };
    (!name.starts_with('(')).then_some((name, choice))
}
