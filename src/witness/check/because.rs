//! `because`: the condition that must be the one to refuse a `blocks` or a `cannot`.

use base::{Error, Result};
use eval::{Blame, Reason};
use value::State;

use crate::witness::engine::VariantEngine;
use crate::witness::plan::{Code, MarkKind, Outcome, Step};
use crate::witness::script::Because;
use crate::witness::stepper::cause;
use crate::witness::verdict::Run;

/// Adds a failure for each one that is not the cause on every run.
pub fn check(mut engine: Option<&mut VariantEngine>, run: &mut Run) -> Result<()> {
    let mut refused: Vec<(&Step, &Because, &State, usize)> = Vec::new();
    let declared = run.plan.declared.as_ref().filter(|declared| declared.outcome == Outcome::Blocks);
    if let Some((step, because)) = run.blocked_step().zip(declared.and_then(|declared| declared.because.as_ref())) {
        let stuck = run.ending.nodes.iter().map(|&node| run.graph.visit(node));
        refused.extend(stuck.map(|visit| (&**step, because, &visit.state, visit.steps)));
    }
    for (_, visit, node) in run.graph.iter() {
        for (position, mark) in run.plan.points[visit.point].marks.iter().enumerate() {
            if let MarkKind::Cannot(step, Some(because)) = &mark.kind
                && !node.facts.failed.contains(&position)
            {
                refused.push((step, because, &visit.state, visit.steps));
            }
        }
    }
    let mut failures: Vec<Error> = Vec::new();
    for (step, because, state, steps) in refused {
        if without_blanks(&because.text).is_empty() {
            return Err(Error::input("this names no condition")
                .at(&because.span)
                .help("quote the conjunct that is false"));
        }
        let unknown = || Error::no_verdict("the embedded engine cannot say why this step is refused").at(&because.span);
        let engine = engine.as_deref_mut().ok_or_else(unknown)?;
        engine.set_steps(steps);
        let reason = engine.refusal(step, &[state])?.2.ok_or_else(unknown)?;
        if !is_cause(&because.text, &reason) && failures.iter().all(|known| known.labels()[0].span != because.span) {
            let found = &cause(&reason).span;
            let message = format!(
                "`{}` refuses {} because {} is false, not for this reason",
                run.plan.name(),
                step.text,
                Code::of(found).one_line()
            );
            let help = "quote the whole conjunct that is false, or name an operator that it lies in";
            failures.push(Error::input(message).at(&because.span).label(found, "this is false").help(help));
        }
    }
    run.failures.extend(failures.into_iter().map(Into::into));
    Ok(())
}

/// Follows the alternative that comes closest to being enabled.
fn is_cause(text: &str, reason: &Reason) -> bool {
    let wanted = without_blanks(text);
    std::iter::successors(Some(reason), |reason| reason.because.first()).any(|reason| {
        let written = without_blanks(Code::of(&reason.span).text());
        written == wanted || reason.blame == Blame::Call && written.split('(').next() == Some(&wanted)
    })
}

fn without_blanks(text: &str) -> String {
    text.split_whitespace().collect()
}
