//! A place in a script's text, and the runs that get there.

use std::sync::Arc;

use base::{Error, Result, SourceFile};
use indexmap::IndexMap;
use value::State;

use super::outline::Outline;
use crate::output::report::changes::changes;
use crate::witness::plan::{Item, ItemKind, LoadOptions, Witness};
use crate::witness::script::Script;
use crate::witness::seek::{self, SeekOptions};
use crate::witness::stepper::{Frontier, Stepper};

/// A statement that may stand wherever a step may.
const MARKER: &str = "expect TRUE";
const MOST_RUNS_ASKED: usize = 64;
const MOST_OUTCOMES: usize = 16;
const LONGEST_VALUE: usize = 160;

/// A witness whose one route is cut short at a place, so that nothing below it is run or sought.
pub struct Prefix {
    pub witness: Witness,
}

/// How far the runs of a variant get.
pub struct Reached {
    pub stepper: Stepper,
    pub runs: Frontier,
    /// The number of items that they got past.
    pub items: usize,
    /// What stops them there.
    pub obstacle: Option<Error>,
}

/// An enabled step.
pub struct Offer {
    pub line: String,
    /// What it would change.
    pub effects: Vec<String>,
}

impl Prefix {
    /// The place is between two statements of `file`. `host` is the script that includes it, if it is not one
    /// itself, and `open` has texts that stand in for files. Inside a macro or loop, it is the first time round.
    pub fn at(
        (file, offset): (&Arc<SourceFile>, usize),
        host: Option<&Arc<SourceFile>>,
        open: &[Arc<SourceFile>],
        load_options: &LoadOptions,
        seek_options: SeekOptions,
    ) -> Result<Self> {
        let (text, end) = Outline::of(file, &load_options.limits)?.inserted(offset, MARKER);
        let marked = SourceFile::new(&file.path, &text);
        let open = [std::slice::from_ref(&marked), open].concat();
        let script =
            Script::parse_among(&system::System, host.unwrap_or(&marked).clone(), &open, &load_options.limits)?;
        let mut witness = Witness::load(script, load_options)?;
        let marker = marked.span(end - MARKER.len() - 1..end - 1);
        let cut = witness.routes.iter().find_map(|route| {
            let mut route = route.clone();
            route.items.truncate(route.items.iter().position(|item| item.place.span == marker)?);
            enter_loops(&mut route.items);
            Some(route)
        });
        witness.routes = vec![cut.ok_or_else(|| Error::input("no run gets to this line").at(&marker))?];
        seek::resolve(&mut witness, seek_options)?;
        Ok(Self { witness })
    }

    pub fn items(&self) -> &[Item] {
        &self.witness.routes[0].items
    }
}

impl Reached {
    /// Follows the items until one stops every run, or would take them past so many steps.
    pub fn of(witness: &Witness, variant: Option<&str>, items: &[Item], most_steps: usize) -> Result<Self> {
        let named = variant.map_or(Ok(&witness.variants[0]), |name| witness.variant(name))?;
        let position = witness.variants.iter().position(|each| Arc::ptr_eq(each, named)).unwrap_or(0);
        let mut stepper = Stepper::new(&witness.variants, position)?;
        let mut reached = Self { runs: stepper.start()?, stepper, items: 0, obstacle: None };
        for statement in crate::witness::stepper::statements(items) {
            match reached.stepper.follow(reached.runs.clone(), statement) {
                Ok(runs) if runs.steps > most_steps => break,
                Ok(runs) => reached.runs = runs,
                Err(error) => {
                    reached.obstacle = (reached.runs.steps < most_steps).then_some(error);
                    break;
                }
            }
            reached.items += statement.len();
        }
        Ok(reached)
    }

    /// The steps that some run can take here. One with a few outcomes is listed once for each, with its `giving`.
    pub fn offers(&mut self) -> Result<Vec<Offer>> {
        self.offers_of(None)
    }

    /// Those of one action, which may be an inner one, or else all.
    pub fn offers_of(&mut self, action: Option<&str>) -> Result<Vec<Offer>> {
        let (variant, mut offers) = (self.stepper.variant(), IndexMap::new());
        let effects = |from: &State, to: &State| {
            let changed: Vec<String> =
                changes(&variant, from, to).iter().map(|change| change.text(LONGEST_VALUE)).collect();
            if changed.is_empty() { vec!["nothing changes".to_owned()] } else { changed }
        };
        for from in self.runs.states().into_iter().take(MOST_RUNS_ASKED) {
            let engine = &mut self.stepper.engine;
            engine.set_steps(self.runs.steps);
            for each in if let Some(name) = action { engine.moves_of(name, from)? } else { engine.moves(from)? } {
                let whole = self.stepper.call_text(&each.call.action, &each.call.arguments);
                match &each.successors[..] {
                    [only] if !each.is_partial => drop(offers.entry(whole).or_insert_with(|| effects(from, only))),
                    few if few.len() <= MOST_OUTCOMES => {
                        for to in few {
                            let line = self.stepper.line_between(from, to, (&each.call.action, &each.call.arguments));
                            offers.entry(line.unwrap_or(whole.clone())).or_insert_with(|| effects(from, to));
                        }
                    }
                    many => drop(
                        offers.entry(whole).or_insert(vec![format!("{} outcomes; `giving` picks one", many.len())]),
                    ),
                }
            }
        }
        Ok(offers.into_iter().map(|(line, effects)| Offer { line, effects }).collect())
    }
}

/// Takes away the test of each loop that the items end inside, which leaves its first round.
fn enter_loops(items: &mut Vec<Item>) {
    let mut open = Vec::new();
    for (position, item) in items.iter().enumerate() {
        match item.kind {
            ItemKind::While { .. } => open.push(position),
            ItemKind::EndWhile => drop(open.pop()),
            _ => {}
        }
    }
    open.into_iter().rev().for_each(|position| drop(items.remove(position)));
}
