//! Finding the steps of a `seek`.

mod cache;
mod goal;
mod path;

use std::sync::Arc;

use base::{Error, Result};
pub use cache::SeekCache;
pub use goal::{FoundPath, Goal};
pub use path::SeekOptions;
use rustc_hash::FxHashMap;

use crate::witness::plan::{Item, ItemKind, Place, Witness};
use crate::witness::script::{Statement, StatementId};
use crate::witness::stepper::{Stepper, written_call};

/// The steps that one `seek` found. A `seek` in a loop or macro has a result for each time that it is reached.
pub struct Found {
    pub place: Arc<Place>,
    pub steps: Vec<Item>,
    /// Whether runs get past the steps, and the goal is true on all of them.
    pub is_certain: bool,
}

/// Puts steps in the place of each `seek`.
pub fn resolve(witness: &mut Witness, seek_options: SeekOptions) -> Result<Vec<Found>> {
    let mut found = Vec::new();
    if !witness.routes.iter().flat_map(|route| &route.items).any(is_seek) {
        return Ok(found);
    }
    check_without_seeks(witness)?;
    let mut stepper = Stepper::new(&witness.variants, 0)?;
    // Branches share the places above them.
    let mut known: FxHashMap<*const Place, usize> = FxHashMap::default();
    for route in &mut witness.routes {
        let (mut runs, mut followed, mut items) = (stepper.start()?, 0, Vec::new());
        for item in std::mem::take(&mut route.items) {
            let ItemKind::Seek { goal, within, using } = &item.kind else {
                items.push(item);
                continue;
            };
            let position = *known.entry(Arc::as_ptr(&item.place)).or_insert(found.len());
            if position == found.len() {
                let blame = |error| item.place.blame(error, "for this `seek`");
                runs = stepper.follow(runs, &items[followed..]).map_err(blame)?;
                followed = items.len();
                let path = stepper.seek(&runs, &Goal { text: goal, within: *within, using }, seek_options);
                let FoundPath { steps, is_certain } = path.map_err(blame)?;
                let mut steps = steps.iter().map(|text| step_item(text, &item)).collect::<Result<Vec<_>>>()?;
                if let Some(Item { kind: ItemKind::Step { caption, .. }, .. }) = steps.last_mut() {
                    *caption = caption_of(&witness.script.statements, item.place.id);
                }
                found.push(Found { place: item.place, steps, is_certain });
            }
            items.extend(found[position].steps.iter().cloned());
            let limit = stepper.variant().limits.max_steps;
            if items.len() > limit {
                let what = format!("the script has more than {limit} steps");
                return Err(Error::limit(what, "--max-steps").at(&found[position].place.span));
            }
        }
        route.items = items;
    }
    Ok(found)
}

/// A step that was found, standing where an item of the script does.
pub fn step_item(text: &str, like: &Item) -> Result<Item> {
    let Place { id, span, caller } = &*like.place;
    let kind = ItemKind::Step { call: written_call(text, span)?, caption: None };
    let place = Arc::new(Place { id: *id, span: span.clone(), caller: caller.clone() });
    Ok(Item { place, kind, ..like.clone() })
}

fn caption_of(statements: &[Statement], id: StatementId) -> Option<String> {
    statements.iter().find_map(|each| if each.id == id { each.caption.clone() } else { caption_of(&each.body, id) })
}

fn is_seek(item: &Item) -> bool {
    matches!(item.kind, ItemKind::Seek { .. })
}

/// An error anywhere in the script is reported before any time goes into a search.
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
