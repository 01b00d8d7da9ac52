//! A shorter script that shows all that the longer one did.

mod detours;
mod guarantees;
mod trials;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use base::{Result, SourceFile};
use indexmap::IndexMap;
use trials::Shrinker;

use super::dry_run::{DryRun, is_search};
use super::fill::fill;
use super::paths::inlined;
use super::rewrite::{Owners, Rewriter};
use crate::witness::check::Checker;
use crate::witness::plan::{Item, ItemKind, Route, Witness};
use crate::witness::seek;

/// How hard to try.
#[derive(Clone, Copy)]
pub struct ShrinkOptions {
    /// How many states to search around each step for a shorter path.
    pub states: usize,
    pub budget: Duration,
}

pub struct Shrunk {
    pub file: Arc<SourceFile>,
    /// The steps of all branches, those that they share counted once.
    pub before: usize,
    pub after: usize,
    pub used_up_budget: bool,
    /// Whether some branch has an outcome other than `holds` among its steps.
    pub has_finding: bool,
    pub inlined: Vec<PathBuf>,
}

/// A statement once macros and counted loops are unrolled: one item, or a whole `while`.
struct Unit {
    items: Vec<Item>,
    /// None if every branch has it.
    route: Option<usize>,
    is_removable: bool,
}

/// A unit of the script, or a new step that stands where that unit stood.
#[derive(Clone)]
struct ScriptLine {
    unit: usize,
    step: Option<Arc<str>>,
}

pub fn shrink(checker: &Checker, original: Arc<SourceFile>, options: ShrinkOptions) -> Result<Shrunk> {
    let filled = fill(checker, original.clone())?;
    let mut witness = checker.load(filled.file)?;
    let mut shrunk =
        Shrunk { file: original, before: 0, after: 0, used_up_budget: false, has_finding: false, inlined: Vec::new() };
    let draft = {
        let mut shrinker = Shrinker::new(&witness, options, &checker.progress)?;
        shrunk.before = shrinker.length();
        shrunk.used_up_budget = !shrinker.run()?;
        (shrunk.after, shrunk.has_finding) = (shrinker.length(), shrinker.has_finding());
        shrinker.into_draft()
    };
    if shrunk.after == shrunk.before {
        return Ok(shrunk);
    }
    shrunk.inlined = filled.inlined;
    let limits = &checker.load_options.limits;
    // Inlining an included file changes no unit, so the draft still matches the script.
    loop {
        let (units, owners) = (units(&witness), Owners::of(&witness.script));
        let draft = without_empty_scenes(&draft, &units);
        let mut is_kept = vec![false; units.len()];
        draft.iter().filter(|entry| entry.step.is_none()).for_each(|entry| is_kept[entry.unit] = true);
        let changed = units.iter().zip(is_kept).filter(|(_, is_kept)| !is_kept);
        let changed: IndexMap<_, _> =
            changed.map(|(unit, _)| owners.owner(&unit.items[0].place)).map(|owner| (owner.id, owner)).collect();
        let own = witness.script.file();
        if let Some(other) = changed.values().map(|owner| &owner.span.file).find(|file| !Arc::ptr_eq(file, own)) {
            shrunk.inlined.push(other.path.clone());
            witness = checker.load(inlined(own, &other.path, limits)?)?;
            continue;
        }
        let routes = routes(&witness, &units, &draft)?;
        let (rehearsed, mut rewriter) = (DryRun::of(&witness)?.run(&routes)?, Rewriter::new(&witness.script, limits)?);
        changed.values().try_for_each(|owner| rewriter.write_out(owner, &routes, &rehearsed.runs))?;
        shrunk.file = rewriter.finish();
        rehearsed.confirm(&*checker.load(shrunk.file.clone())?)?;
        shrunk.inlined.dedup();
        return Ok(shrunk);
    }
}

impl Unit {
    fn steps(&self) -> usize {
        self.items.iter().filter(|item| matches!(item.kind, ItemKind::Step { .. })).count()
    }

    fn is_on(&self, route: usize) -> bool {
        self.route.is_none_or(|own| own == route)
    }
}

impl ScriptLine {
    fn items(&self, units: &[Unit]) -> Result<Vec<Item>> {
        let items = &units[self.unit].items;
        self.step.as_ref().map_or_else(|| Ok(items.clone()), |text| Ok(vec![seek::step_item(text, &items[0])?]))
    }
}

/// The shared ones, then those of each branch.
fn units(witness: &Witness) -> Vec<Unit> {
    let (first, last) = (&witness.routes[0].items, &witness.routes[witness.routes.len() - 1].items);
    let shared = first.iter().zip(last).take_while(|(first, last)| Arc::ptr_eq(&first.place, &last.place)).count();
    // The action that a search must go `through` may be one of the steps before it, and searches are not run again.
    let goes_through = |route: &Route| {
        let mut after = route.items.iter().skip_while(|item| !is_search(item));
        after.any(|item| matches!(&item.kind, ItemKind::Then(then) if then.through.is_some()))
    };
    let own = witness.routes.iter().enumerate().map(|(number, route)| (Some(number), &route.items[shared..]));
    let mut units = Vec::new();
    for (route, items) in std::iter::once((None, &first[..shared])).chain(own) {
        let is_fixed =
            route.map_or(&witness.routes[..], |route| &witness.routes[route..=route]).iter().any(goes_through);
        let only_moves =
            |item: &Item| matches!(item.kind, ItemKind::Step { .. } | ItemKind::While { .. } | ItemKind::EndWhile);
        let unit = |items: &[Item]| Unit {
            items: items.to_vec(),
            route,
            is_removable: !is_fixed && items.iter().all(only_moves),
        };
        units.extend(crate::witness::stepper::statements(items).map(unit));
    }
    units
}

fn routes(witness: &Witness, units: &[Unit], draft: &[ScriptLine]) -> Result<Vec<Route>> {
    let mut routes = witness.routes.clone();
    routes.iter_mut().for_each(|route| route.items.clear());
    for entry in draft {
        let items = entry.items(units)?;
        let on = routes.iter_mut().enumerate().filter(|(number, _)| units[entry.unit].is_on(*number));
        on.for_each(|(_, route)| route.items.extend(items.iter().cloned()));
    }
    Ok(routes)
}

/// Removes each scene whose steps were all removed.
fn without_empty_scenes(draft: &[ScriptLine], units: &[Unit]) -> Vec<ScriptLine> {
    let is_scene = |unit: usize| matches!(units[unit].items[0].kind, ItemKind::Scene(_));
    let is_emptied = |position: usize| {
        let (scene, next) = (draft[position].unit, draft.get(position + 1).map_or(units.len(), |next| next.unit));
        let ends =
            next == units.len() || is_scene(next) || units[scene].route.is_some_and(|own| !units[next].is_on(own));
        is_scene(scene) && next > scene + 1 && ends
    };
    (0..draft.len()).filter(|&position| !is_emptied(position)).map(|position| draft[position].clone()).collect()
}
