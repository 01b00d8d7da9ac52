//! Matching a statement's text against its rule in `grammar/script.pest`.

use std::collections::VecDeque;

use base::{Error, Result, Span, did_you_mean};
use pest::Parser;
use pest::error::InputLocation;
use pest::iterators::Pairs;

use super::forms::{self, Form};
use super::rules::{Grammar, Rule};
use super::tokens::{Class, tokens};

/// What a rule matched, with the matches inside it.
pub struct Match {
    pub rule: Rule,
    pub span: Span,
    inner: VecDeque<Match>,
}

impl Match {
    pub fn of(form: &Form, text: &Span) -> Result<Self> {
        Self::by_rule(form.rule, text).map_err(|offset| mismatch(form, text, offset))
    }

    /// Fails with the offset in the file at which the text stops making sense.
    pub fn by_rule(rule: Rule, text: &Span) -> Result<Self, usize> {
        let mut blanked = text.text().to_owned();
        for comment in tokens(text.text(), 0).filter(|token| token.class == Class::Comment) {
            blanked.replace_range(comment.start..comment.end(), &" ".repeat(comment.text.len()));
        }
        match Grammar::parse(rule, &blanked) {
            Ok(pairs) => Ok(Self { rule, span: text.clone(), inner: Self::all(pairs, text) }),
            Err(error) => match error.location {
                InputLocation::Pos(at) | InputLocation::Span((at, _)) => Err(text.range().start + at),
            },
        }
    }

    fn all(pairs: Pairs<Rule>, text: &Span) -> VecDeque<Self> {
        let matches = pairs.map(|pair| {
            let start = text.range().start + pair.as_span().start();
            let span = text.file.span(start..start + pair.as_str().trim_end().len());
            Self { rule: pair.as_rule(), span, inner: Self::all(pair.into_inner(), text) }
        });
        matches.collect()
    }

    /// Takes the first inner match of a rule.
    pub fn take(&mut self, rule: Rule) -> Option<Self> {
        let position = self.inner.iter().position(|inner| inner.rule == rule)?;
        self.inner.remove(position)
    }

    pub fn take_all(&mut self, rule: Rule) -> Vec<Self> {
        let (taken, rest): (VecDeque<_>, _) = self.inner.drain(..).partition(|inner| inner.rule == rule);
        self.inner = rest;
        taken.into()
    }

    pub fn optional(&mut self, rule: Rule) -> Option<Span> {
        self.take(rule).map(|inner| inner.span)
    }

    /// Takes an inner match that the grammar guarantees.
    pub fn required(&mut self, rule: Rule) -> Span {
        self.optional(rule).unwrap_or_else(|| self.span.clone())
    }

    pub fn spans(&mut self, rule: Rule) -> Vec<Span> {
        self.take_all(rule).into_iter().map(|inner| inner.span).collect()
    }
}

fn mismatch(form: &Form, text: &Span, offset: usize) -> Error {
    let file = &text.file;
    let first = tokens(text.text(), 0).next().map_or("", |token| token.text);
    let is_step = form.rule == Rule::step;
    let what = if is_step { "a step".to_owned() } else { format!("`{}`", form.keyword) };
    let usage = format!("the form is `{}`", form.usage);
    let Some(found) = tokens(&file.text[offset..text.range().end], 0).find(|token| token.class != Class::Comment)
    else {
        return Error::input(format!("{what} needs more after it")).at(text).help(usage);
    };
    let place = file.span(offset + found.start..offset + found.end());
    let starts_line = file.text[..place.range().start].trim_end_matches([' ', '\t']).ends_with('\n');
    let keywords = forms::STATEMENTS.iter().map(|form| form.keyword);
    let help = if starts_line && place.line() > text.line() {
        format!("this line continues line {}, which is indented less; {usage}", text.line())
    } else if is_step {
        did_you_mean(first, keywords).unwrap_or(format!("a line that starts with no keyword is a step; {usage}"))
    } else {
        format!("{usage}; a step of an action named `{first}` is written `do {first}`")
    };
    let shown: String = found.text.chars().take(40).collect();
    Error::input(format!("`{shown}` does not belong here in {what}")).at(&place).help(help)
}
