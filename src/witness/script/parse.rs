//! One statement's text to its syntax.

use std::str::FromStr;

use base::{Error, Result, Span};

use super::forms::{self, Form};
use super::grammar::Match;
use super::rules::Rule;
use super::syntax::*;
use super::tokens::tokens;

/// A statement, or a line that only shapes the tree.
pub enum Line {
    Statement(Kind),
    Include(Location),
    /// `label`, `cells`, `mark` or `highlight`, with its expression.
    PicturePart(&'static str, Span),
    LogRule(LogRule),
    End,
}

pub fn line(text: &Span, form: &Form) -> Result<Line> {
    if let Some(mut pinned) = (form.keyword == "cannot").then(|| Match::by_rule(Rule::pinned, text).ok()).flatten() {
        let step = calls(&mut Match::of(form, &pinned.required(Rule::in_cannot))?).remove(0);
        let assertion = Assertion::Cannot { step, because: because(&mut pinned) };
        return Ok(Line::Statement(Kind::Assertion { only: Vec::new(), assertion }));
    }
    let parts = &mut Match::of(form, text)?;
    let assertion = |assertion| Kind::Assertion { only: Vec::new(), assertion };
    Ok(Line::Statement(match form.keyword {
        "end" => return Ok(Line::End),
        "include" => return Ok(Line::Include(location(parts))),
        "label" | "cells" | "mark" | "highlight" => {
            return Ok(Line::PicturePart(form.keyword, parts.required(Rule::rest)));
        }
        "skip" => return Ok(Line::LogRule(LogRule::Skip(parts.required(Rule::rest)))),
        "hidden" => return Ok(Line::LogRule(LogRule::Hidden(names(parts)))),
        "order" => {
            let (is_clock, key) = (parts.take(Rule::clock).is_some(), parts.required(Rule::rest));
            return Ok(Line::LogRule(LogRule::Order { key, is_clock }));
        }
        "when" => {
            return Ok(Line::LogRule(LogRule::When { condition: parts.required(Rule::until_do), steps: calls(parts) }));
        }
        "forever" => Kind::Forever,
        "do" => Kind::Step(calls(parts).remove(0)),
        "expect" => assertion(Assertion::Expect(parts.required(Rule::rest))),
        "cannot" => assertion(Assertion::Cannot { step: calls(parts).remove(0), because: None }),
        "seed" => assertion(Assertion::Seed(parts.required(Rule::word))),
        "require" => assertion(requirement(parts)),
        "only" => only(parts)?,
        "scene" => Kind::Scene(prose(parts)),
        "variant" => Kind::Variant(parts.required(Rule::word)),
        "branch" => Kind::Branch(parts.required(Rule::word)),
        "macro" => Kind::Macro { name: parts.required(Rule::name), parameters: parts.spans(Rule::word) },
        "repeat" => Kind::Repeat(parts.required(Rule::rest)),
        "for" => Kind::For { name: parts.required(Rule::word), items: parts.required(Rule::rest) },
        "while" => Kind::While { condition: parts.required(Rule::until_max), max: parts.optional(Rule::rest) },
        "seek" => {
            let (goal, within) = (parts.required(Rule::until_within), parts.required(Rule::until_using));
            Kind::Seek { goal, within, using: calls(parts) }
        }
        "explore" => Kind::Explore(explore(parts, form.usage)?),
        "goal" | "question" => Kind::Exercise(exercise(parts)?),
        "then" => Kind::Then(then(parts)),
        keyword => Kind::Declaration(declaration(keyword, parts)?),
    }))
}

/// A text that is one step.
pub fn call(text: &Span) -> Result<Call> {
    Ok(calls(&mut Match::of(&forms::STEP, text)?).remove(0))
}

/// The items of a text that is a literal tuple.
pub fn tuple(text: &Span) -> Option<Vec<Span>> {
    Some(Match::by_rule(Rule::tuple, text).ok()?.spans(Rule::item))
}

fn declaration(keyword: &str, parts: &mut Match) -> Result<Declaration> {
    Ok(match keyword {
        "title" => Declaration::Title(prose(parts)),
        "about" => Declaration::About(prose(parts)),
        "gap" => Declaration::Gap(prose(parts)),
        "tag" => Declaration::Tags(parts.spans(Rule::label).iter().map(|tag| tag.text().to_owned()).collect()),
        "tier" => Declaration::Tier(number(&parts.required(Rule::number))?),
        "evidence" if parts.take(Rule::none).is_some() => Declaration::Evidence(Evidence::None { why: prose(parts) }),
        "evidence" => Declaration::Evidence(Evidence::Test { file: location(parts), text: string(parts) }),
        "source" => Declaration::Source { name: parts.required(Rule::word), url: string(parts), commit: string(parts) },
        "spec" => Declaration::Spec(location(parts)),
        "library" => Declaration::Library(location(parts)),
        "config" => Declaration::Config(location(parts)),
        "values" => {
            Declaration::Values { names: parts.spans(Rule::word), remaining: parts.take(Rule::remaining).is_some() }
        }
        "const" => Declaration::Const { name: parts.required(Rule::name), value: parts.required(Rule::rest) },
        "override" => {
            let module = parts.take(Rule::module).map(|mut module| module.required(Rule::word));
            Declaration::Override { name: parts.required(Rule::name), module, by: parts.required(Rule::name) }
        }
        "define" => Declaration::Define(parts.required(Rule::rest)),
        "ghost" => {
            let (name, starts) = (parts.required(Rule::word), parts.required(Rule::in_ghost));
            Declaration::Ghost { name, starts, becomes: parts.required(Rule::rest) }
        }
        "init" => Declaration::Init(parts.required(Rule::rest)),
        "next" => Declaration::Next(parts.required(Rule::rest)),
        "invariant" => Declaration::Invariants(names(parts)),
        "property" => Declaration::Properties(names(parts)),
        "unchecked" => Declaration::Unchecked(names(parts)),
        "env" => Declaration::Env { name: parts.required(Rule::word), text: string(parts) },
        "constraint" => Declaration::Constraint(parts.required(Rule::rest)),
        "fairness" => Declaration::Fairness(parts.required(Rule::rest)),
        "show" => Declaration::Show(names(parts)),
        "log" => Declaration::Log(LogMapping { record: parts.required(Rule::word), rules: Vec::new() }),
        "picture" => {
            let rows = binders(parts, Rule::rest).remove(0);
            Declaration::Picture(Picture { rows, label: None, cells: None, mark: None, highlight: None })
        }
        _ => {
            let each = binders(parts, Rule::in_arrows).remove(0);
            let (from, to) = (parts.required(Rule::in_arrows), parts.required(Rule::in_arrows));
            Declaration::Arrows(Arrows { each, from, to, label: parts.optional(Rule::rest) })
        }
    })
}

fn calls(parts: &mut Match) -> Vec<Call> {
    let call = |mut call: Match| {
        let action = call.required(Rule::action);
        let with = call.take_all(Rule::binder).into_iter().flat_map(|mut binder| binders(&mut binder, Rule::in_step));
        Call {
            span: action.to(&call.span),
            action,
            with: with.collect(),
            arguments: call.take(Rule::arguments).map_or(Vec::new(), |mut list| list.spans(Rule::item)),
            condition: call.take(Rule::condition).map(|mut clause| clause.required(Rule::in_step)),
            giving: call.take(Rule::result).map(|mut clause| clause.required(Rule::in_step)),
        }
    };
    parts.take_all(Rule::call).into_iter().map(call).collect()
}

/// `x, y \in S` is two.
fn binders(parts: &mut Match, set: Rule) -> Vec<Binder> {
    let set = parts.required(set);
    let binder = |mut pattern: Match| {
        let names = pattern.spans(Rule::word);
        Binder { is_tuple: names[0] != pattern.span, names, set: set.clone() }
    };
    parts.take_all(Rule::pattern).into_iter().map(binder).collect()
}

fn only(parts: &mut Match) -> Result<Kind> {
    let (only, rest) = (names(parts), parts.required(Rule::rest));
    let first = tokens(rest.text(), 0).next().map_or("", |token| token.text);
    if matches!(first, "expect" | "cannot" | "require" | "seed")
        && let Some(form) = forms::named(first)
        && let Line::Statement(Kind::Assertion { assertion, .. }) = line(&rest, form)?
    {
        return Ok(Kind::Assertion { only, assertion });
    }
    let error = Error::input("`only` stands before `expect`, `cannot`, `require` or `seed`").at(&rest);
    Err(error.help("all variants take the same steps; to let them differ, `define` an action in each"))
}

fn requirement(parts: &mut Match) -> Assertion {
    if let Some(mut states) = parts.take(Rule::states) {
        Assertion::States { is_exact: states.take(Rule::exactly).is_some(), count: states.required(Rule::rest) }
    } else if let Some(mut reaches) = parts.take(Rule::reaches) {
        Assertion::Reaches(reaches.required(Rule::rest))
    } else {
        let fires = parts.take(Rule::fires).map(|mut fires| (fires.take(Rule::never).is_some(), calls(&mut fires)));
        let (is_never, actions) = fires.unwrap_or_default();
        if is_never { Assertion::NeverFires(actions) } else { Assertion::Fires(actions) }
    }
}

fn because(parts: &mut Match) -> Option<Because> {
    parts.optional(Rule::string).map(|span| Because { text: unquoted(span.text()), span })
}

fn explore(parts: &mut Match, usage: &str) -> Result<Explore> {
    let kinds = [(Rule::simulate, SearchKind::Simulation), (Rule::hunt, SearchKind::Hunt)];
    let kind =
        kinds.into_iter().find(|(rule, _)| parts.take(*rule).is_some()).map(|(_, kind)| kind).unwrap_or_default();
    let mut explore = Explore { kind, deadlock: parts.take(Rule::deadlock).is_some(), ..Explore::default() };
    let misuse = |message: String, span: &Span| Error::input(message).at(span).help(format!("the form is `{usage}`"));
    for mut option in parts.take_all(Rule::option) {
        let (name, value) = (option.required(Rule::word), option.required(Rule::duration));
        let repeated = match name.text() {
            "depth" if kind != SearchKind::Hunt => explore.depth.replace(number::<u16>(&value)?.into()).is_some(),
            "traces" if explore.is_simulation() => explore.traces.replace(number(&value)?).is_some(),
            "states" if kind == SearchKind::Hunt => explore.states.replace(number(&value)?).is_some(),
            "rng" if kind != SearchKind::BreadthFirst => explore.rng.replace(number(&value)?).is_some(),
            "budget" => {
                let budget = humantime::parse_duration(value.text());
                let budget = budget.map_err(|cause| misuse(format!("this is no length of time: {cause}"), &value))?;
                explore.budget.replace(budget).is_some()
            }
            other => return Err(misuse(format!("this `explore` has no option `{other}`"), &name)),
        };
        if repeated {
            return Err(misuse(format!("`{}` is given twice", name.text()), &name));
        }
    }
    if explore.is_simulation() && (explore.depth.unwrap_or(0) == 0 || explore.traces == Some(0)) {
        return Err(misuse("a simulation needs a depth, and at least one walk of one step".into(), &parts.span));
    }
    if kind == SearchKind::Hunt && explore.budget.is_none() && explore.states.is_none() {
        return Err(misuse("a hunt needs a `budget` or a number of `states`".into(), &parts.span));
    }
    Ok(explore)
}

fn exercise(parts: &mut Match) -> Result<Exercise> {
    let choice = |mut it: Match| QuestionChoice { text: prose(&mut it), condition: it.required(Rule::in_choice) };
    let kind = match parts.optional(Rule::until_within) {
        Some(wanted) => ExerciseKind::Goal { wanted, within: number::<u16>(&parts.required(Rule::number))?.into() },
        None => ExerciseKind::Question(parts.take_all(Rule::choice).into_iter().map(choice).collect()),
    };
    Ok(Exercise {
        name: parts.required(Rule::word),
        task: prose(parts),
        variant: parts.optional(Rule::word),
        kind,
        hints: parts.take_all(Rule::hint).iter_mut().map(prose).collect(),
        explanation: parts.take(Rule::explanation).as_mut().map(prose),
    })
}

fn then(parts: &mut Match) -> Then {
    let mut then =
        Then { variants: names(parts), outcome: Outcome::Violates, violated: Vec::new(), through: None, because: None };
    if let Some(mut blocks) = parts.take(Rule::blocks) {
        (then.outcome, then.because) = (Outcome::Blocks, because(&mut blocks));
    }
    if let Some(mut violates) = parts.take(Rule::violates) {
        (then.violated, then.through) = (names(&mut violates), calls(&mut violates).pop());
    }
    let others = [
        (Rule::deadlocks, Outcome::Deadlocks),
        (Rule::unfair, Outcome::Unfair),
        (Rule::holds, Outcome::Holds),
        (Rule::nothing, Outcome::FindsNothing),
    ];
    if let Some((_, outcome)) = others.into_iter().find(|(rule, _)| parts.take(*rule).is_some()) {
        then.outcome = outcome;
    }
    then
}

fn names(parts: &mut Match) -> Vec<Span> {
    parts.take(Rule::names).map_or(Vec::new(), |mut names| names.spans(Rule::name))
}

fn location(parts: &mut Match) -> Location {
    let (path, span) = match parts.optional(Rule::name) {
        Some(name) => (name.text().to_owned(), name),
        None => {
            let span = parts.required(Rule::string);
            (unquoted(span.text()), span)
        }
    };
    Location { path, source: parts.optional(Rule::word), span }
}

fn number<T: FromStr>(text: &Span) -> Result<T> {
    let error = || Error::input(format!("`{}` is not a number of a usable size", text.text())).at(text);
    text.text().parse().map_err(|_| error().help("write a small whole number in digits"))
}

fn string(parts: &mut Match) -> String {
    unquoted(parts.required(Rule::string).text())
}

/// Lines are joined, and a blank line separates paragraphs.
fn prose(parts: &mut Match) -> String {
    let text = string(parts);
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    let paragraphs = lines.split(|line| line.is_empty()).filter(|lines| !lines.is_empty());
    paragraphs.map(|lines| lines.join(" ")).collect::<Vec<_>>().join("\n\n")
}

/// Only `\"` and `\\` are escapes, so that `\input` and `C:\temp` stay as they are.
pub fn unquoted(literal: &str) -> String {
    let parts = literal[1..literal.len() - 1].split(r"\\").map(|part| part.replace("\\\"", "\""));
    parts.collect::<Vec<_>>().join("\\")
}
