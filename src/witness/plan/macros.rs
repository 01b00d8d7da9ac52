//! Putting a macro's arguments, or a `for` loop's item, in place without capturing a name.

use std::cell::Cell;

use base::{Error, Limits, Result, Span};
use rustc_hash::FxHashSet;

use super::names::Names;
use super::rewrite::names_in;
use super::{Code, code};
use crate::witness::script::{self, Assertion, Binder, Call};

/// What all the statements of one script share.
pub struct Common<'a> {
    /// Of each variant.
    names: &'a [Names],
    limits: &'a Limits,
    /// Of the text that has been placed so far.
    bytes: Cell<u64>,
}

#[derive(Clone)]
pub struct Arguments<'a> {
    common: &'a Common<'a>,
    given: Vec<(String, Span)>,
    /// The names in what was given.
    mentioned: FxHashSet<String>,
}

impl<'a> Common<'a> {
    pub fn new(names: &'a [Names], limits: &'a Limits) -> Self {
        Self { names, limits, bytes: Cell::new(0) }
    }

    fn count(&self, text: Span) -> Result<Span> {
        self.bytes.set(self.bytes.get() + text.text().len() as u64);
        if self.bytes.get() > self.limits.max_file_bytes {
            let what = format!("the script unrolls to more than {} bytes", self.limits.max_file_bytes);
            return Err(Error::limit(what, "--max-file-bytes").at(&text));
        }
        Ok(text)
    }

    /// Arguments can multiply at each call, so this is asked before the text is built.
    fn check_growth(&self, bytes: usize, text: &Span) -> Result<()> {
        let most = (self.limits.max_file_bytes / 32).max(1 << 16);
        if bytes as u64 > most {
            let what = format!("arguments add more than {most} bytes to this statement");
            return Err(Error::limit(what, "--max-file-bytes").at(text));
        }
        Ok(())
    }
}

impl<'a> Arguments<'a> {
    pub fn none(common: &'a Common<'a>) -> Self {
        Self { common, given: Vec::new(), mentioned: FxHashSet::default() }
    }

    pub fn with(mut self, parameter: &Span, argument: Span) -> Self {
        self.mentioned.extend(names_in(&argument).map(str::to_owned));
        self.given.push((parameter.text().to_owned(), argument));
        self
    }

    pub fn text(&self, text: &Span) -> Result<Span> {
        self.common.count(self.under(text, &[])?)
    }

    pub fn assertion(&self, assertion: &Assertion) -> Result<Assertion> {
        let each = |calls: &[Call]| calls.iter().map(|call| self.call(call)).collect::<Result<_>>();
        Ok(match assertion {
            Assertion::Expect(text) => Assertion::Expect(self.text(text)?),
            Assertion::Cannot { step, because } => {
                Assertion::Cannot { step: self.call(step)?, because: because.clone() }
            }
            Assertion::Seed(name) => Assertion::Seed(self.text(name)?),
            Assertion::States { count, is_exact } => {
                Assertion::States { count: self.text(count)?, is_exact: *is_exact }
            }
            Assertion::Fires(calls) => Assertion::Fires(each(calls)?),
            Assertion::NeverFires(calls) => Assertion::NeverFires(each(calls)?),
            Assertion::Reaches(text) => Assertion::Reaches(self.text(text)?),
        })
    }

    pub fn call(&self, call: &Call) -> Result<Call> {
        let mut bound: Vec<&str> = Vec::new();
        let mut with = Vec::new();
        for binder in &call.with {
            if let Some(name) = binder.names.iter().find(|name| self.argument(name.text()).is_some()) {
                let error = Error::input(format!("`{}` already stands for an argument here", name.text())).at(name);
                return Err(error.help("give the `with` another name"));
            }
            let set = self.under(&binder.set, &bound)?;
            bound.extend(binder.names.iter().map(Span::text));
            let names = binder.names.iter().map(|name| self.under(name, &bound)).collect::<Result<_>>()?;
            with.push(Binder { names, is_tuple: binder.is_tuple, set });
        }
        let inside = |text: &Span| self.under(text, &bound);
        let mut placed = Call {
            span: self.common.count(inside(&call.span)?)?,
            action: call.action.clone(),
            arguments: call.arguments.iter().map(inside).collect::<Result<_>>()?,
            with,
            condition: call.condition.as_ref().map(inside).transpose()?,
            giving: call.giving.as_ref().map(inside).transpose()?,
        };
        match self.argument(call.action.text()) {
            Some(step) => {
                let given = script::call(step).map_err(|error| error.label(&call.action, "taken as a step here"))?;
                if given.has_clauses() || !given.arguments.is_empty() && !call.arguments.is_empty() {
                    let error = Error::input("this argument is not an action that fits here").at(step).at(&call.span);
                    return Err(error.help("pass an action's name, or an action with its arguments"));
                }
                placed.action = given.action;
                placed.arguments.extend(given.arguments);
            }
            None if call.action.text().contains('!') => placed.action = inside(&call.action)?,
            None => {}
        }
        Ok(placed)
    }

    fn argument(&self, name: &str) -> Option<&Span> {
        self.given.iter().rfind(|(parameter, _)| parameter == name).map(|(_, argument)| argument)
    }

    /// `bound` has the names that a `with` binds around the text.
    fn under(&self, text: &Span, bound: &[&str]) -> Result<Span> {
        // A name that no spec has is bound within the text itself.
        let could_capture = |name: &str| {
            let is_known = || self.common.names.iter().any(|names| names.spec.uses_name(name));
            if bound.contains(&name) {
                self.mentioned.contains(name) || is_known()
            } else {
                self.mentioned.contains(name) && !is_known()
            }
        };
        if self.given.is_empty() || !names_in(text).any(|name| self.argument(name).is_some() || could_capture(name)) {
            return Ok(text.clone());
        }
        let added = names_in(text).filter_map(|name| self.argument(name)).map(|argument| argument.text().len());
        self.common.check_growth(added.sum(), text)?;
        let whole = self.argument(text.text());
        let mut replace = |name: &str| match self.argument(name) {
            Some(argument) if whole.is_some() => Some(Code::of(argument)),
            Some(argument) => Some(Code::of(argument).as_operand()),
            None => could_capture(name).then(|| code![self.renamed(name)]),
        };
        Ok(Code::rewritten(text, &mut replace).into_span())
    }

    fn renamed(&self, name: &str) -> String {
        let mut renamed = format!("{name}_own");
        while self.mentioned.contains(&renamed) || !self.common.names.iter().all(|names| names.is_free(&renamed)) {
            renamed.push('_');
        }
        renamed
    }
}
