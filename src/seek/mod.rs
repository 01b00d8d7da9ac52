//! Finding the steps of a `seek`, and writing a step between two states as a script would.

mod naming;
mod runs;
mod telling;
mod way;

use std::sync::Arc;

pub use naming::written_call;
pub use runs::{Arrival, Guide, Runs};
use rustc_hash::FxHashMap;
pub use way::{Effort, Goal, Way};

use crate::base::{Error, Result};
use crate::plan::{Item, ItemKind, Place, Witness};

/// What one `seek` came to. One in a loop or macro comes to something each time that it is met.
pub struct Found {
    pub place: Arc<Place>,
    pub way: Way,
}

/// Puts steps in the place of each `seek`.
pub fn resolve(witness: &mut Witness, effort: Effort) -> Result<Vec<Found>> {
    let mut found = Vec::new();
    if !witness.routes.iter().flat_map(|route| &route.items).any(is_seek) {
        return Ok(found);
    }
    check_without_seeks(witness)?;
    let mut guide = Guide::new(&witness.variants, 0)?;
    // Branches share the places above them.
    let mut known: FxHashMap<*const Place, usize> = FxHashMap::default();
    for route in &mut witness.routes {
        let (mut runs, mut followed, mut items) = (guide.start()?, 0, Vec::new());
        for item in std::mem::take(&mut route.items) {
            let ItemKind::Seek { goal, within, using } = &item.kind else {
                items.push(item);
                continue;
            };
            let position = *known.entry(Arc::as_ptr(&item.place)).or_insert(found.len());
            if position == found.len() {
                let blame = |error| item.place.blame(error, "for this `seek`");
                runs = guide.follow(runs, &items[followed..]).map_err(blame)?;
                followed = items.len();
                let way = guide.seek(&runs, &Goal { text: goal, within: *within, using }, effort);
                found.push(Found { place: item.place.clone(), way: way.map_err(blame)? });
            }
            for text in &found[position].way.steps {
                let kind = ItemKind::Step { call: written_call(text, &item.place.span)?, caption: None };
                items.push(Item { kind, ..item.clone() });
            }
            let limit = guide.variant().limits.max_steps;
            if items.len() > limit {
                let what = format!("the script comes to more than {limit} steps");
                return Err(Error::limit(what, "--max-steps").at(&item.place.span));
            }
        }
        route.items = items;
    }
    Ok(found)
}

pub fn is_seek(item: &Item) -> bool {
    matches!(item.kind, ItemKind::Seek { .. })
}

/// A slip anywhere in the script is told before any time goes into a search.
fn check_without_seeks(witness: &mut Witness) -> Result<()> {
    for route in &witness.routes {
        let mut loops = Vec::new();
        for item in &route.items {
            match (&item.kind, loops.last()) {
                (ItemKind::While { .. }, _) => loops.push(&item.place.span),
                (ItemKind::EndWhile, _) => drop(loops.pop()),
                (ItemKind::Seek { .. }, Some(around)) => {
                    let error = item.place.blame(Error::input("a `seek` cannot stand inside a `while`"), "");
                    let help = "each round would need steps of its own; use `repeat`, or seek the end of the loop";
                    return Err(error.label(around, "the loop").help(help));
                }
                _ => {}
            }
        }
    }
    let whole = witness.routes.clone();
    witness.routes.iter_mut().for_each(|route| route.items.retain(|item| !is_seek(item)));
    let planned = witness.plans();
    witness.routes = whole;
    planned.map(drop)
}
