//! A real system's log, in one file or several, as lines in terms of a spec.

mod file;
mod mapping;
mod merge;
mod order;
mod reader;
mod record;
mod standard;

use std::cell::RefCell;

use base::{Error, Name, Result};
pub use file::{LogFile, not_json};
use mapping::Mapping;
pub use order::OrderBy;
use reader::Reader;
use standard::{StandardFormat, Turn};

use super::actions;
use super::concurrent::{Group, Groups};
use super::follow::{Follower, HiddenSteps};
use super::observed::Vocabulary;
use super::search::{Ending, Followed};
use crate::output::report::table::cut;
use crate::witness::engine::VariantEngine;
use crate::witness::plan::Variant;
use crate::witness::script::LogRule;

/// What the command line says of a log. A script's `log` block may say the same.
#[derive(Clone, Default)]
pub struct LogOptions {
    pub hidden: Vec<String>,
    pub max_hidden: usize,
    /// Keys that say nothing to the spec.
    pub ignored: Vec<String>,
    pub order: Option<OrderBy>,
}

impl LogOptions {
    pub fn is_plain(&self) -> bool {
        self.hidden.is_empty() && self.ignored.is_empty() && self.order.is_none()
    }
}

pub struct Log<'a> {
    files: &'a [LogFile],
    reader: RefCell<Reader>,
    order: Option<OrderBy>,
    hidden: HiddenSteps,
    reads_level: bool,
    cancellation: base::Cancellation,
}

impl<'a> Log<'a> {
    /// Without an order, there must be one file.
    pub fn new(files: &'a [LogFile], engine: &VariantEngine, options: &LogOptions) -> Result<Self> {
        let variant = &engine.variant;
        let mapping = variant.log.as_ref().map(|block| Mapping::new(engine, block)).transpose()?;
        let order = options.order.clone().or_else(|| mapping.as_ref()?.order.clone());
        let mut hidden: Vec<Name> = mapping.iter().flat_map(|mapping| mapping.hidden.clone()).collect();
        for name in &options.hidden {
            actions::parameters(variant, name)?;
            hidden.push(name.as_str().into());
        }
        let mut ignored = options.ignored.clone();
        if let Some(OrderBy { key: order::Key::Path(path), .. }) = &order {
            let is_variable = |key: &&Name| variant.variables().contains(key);
            ignored.extend(path.first().filter(|key| path.len() == 1 && !is_variable(key)).map(Name::to_string));
        }
        let reads_level = variant.reads_level() || mapping.as_ref().is_some_and(|mapping| mapping.reads_level);
        let reader = Reader::new(mapping, StandardFormat::new(Vocabulary::new(engine), ignored));
        let hidden = HiddenSteps { actions: hidden, most: options.max_hidden };
        Ok(Self { files, reader: reader.into(), order, hidden, reads_level, cancellation: engine.model.cancellation() })
    }

    /// Whether several files make one log.
    pub fn merges(variant: &Variant, options: &LogOptions) -> bool {
        let mut rules = variant.log.iter().flat_map(|block| &block.rules);
        options.order.is_some() || rules.any(|rule| matches!(rule, LogRule::Order { .. }))
    }

    pub fn lacks_order() -> Error {
        Error::input("several files make one log only by an order").help("add --order-by or --order-by-clock")
    }

    pub fn follower<'b>(&self, engine: &'b mut VariantEngine) -> Follower<'b> {
        Follower { engine, hidden: self.hidden.clone(), keeps_runs: false, passes_violations: false }
    }

    /// A log that says nothing is an error, and never accepted.
    pub fn follow(&self, follower: &mut Follower, progress: &dyn Fn(usize)) -> Result<Followed> {
        let starts = follower.engine.initial_states(follower.engine.variant.limits.max_runs)?;
        let followed = follower.follow_log(&starts, &|| self.groups(), self.reads_level, progress)?;
        if followed.lines == 0 && !matches!(followed.ending, Ending::Accepted(_)) {
            // The search may have ended at the initial states, before it read a line.
            self.groups()?.next().transpose()?;
        }
        let reader = self.reader.borrow();
        if reader.says_something || followed.lines > 0 && !matches!(followed.ending, Ending::Accepted(_)) {
            return Ok(followed);
        }
        let names = self.files.iter().map(|file| file.name.display().to_string()).collect::<Vec<_>>().join(", ");
        Err(if reader.has_records {
            Error::input(format!("no line of {names} takes a step or describes a state"))
                .help("check the `skip` and `when` rules")
        } else {
            Error::input(format!("{names} is empty")).help("a log has one JSON object on each line")
        })
    }

    /// What a reader of the verdict should know was not compared.
    pub fn notes(&self) -> Vec<String> {
        let reader = self.reader.borrow();
        let keys: Vec<String> = reader.standard.unknown_keys().iter().map(|key| format!("{key:?}")).collect();
        let are = if keys.len() == 1 {
            "is no variable of the spec, and is"
        } else {
            "are no variables of the spec, and are"
        };
        let listed = cut(&keys.join(", "), 300);
        Vec::from_iter((!keys.is_empty()).then(|| format!("{listed} {are} ignored")))
    }

    fn groups(&self) -> Result<Groups<'_>> {
        match &self.order {
            Some(order) if order.is_clock => {
                let group =
                    std::iter::once_with(|| merge::by_clock(self.files, &self.reader, order, &self.cancellation));
                Ok(Box::new(group.filter_map(Result::transpose)))
            }
            Some(order) => Ok(merge::by_timestamp(self.files, &self.reader, order, &self.cancellation)),
            None => {
                let (mut records, mut turn) = (self.files[0].records()?, Turn::First);
                let mut next = move || {
                    let mut reader = self.reader.borrow_mut();
                    let Some(record) = reader.next_record(&mut records)? else { return Ok(None) };
                    reader.line(record, std::mem::replace(&mut turn, Turn::Later)).map(Group::single).map(Some)
                };
                Ok(Box::new(std::iter::from_fn(move || next().transpose())))
            }
        }
    }
}
