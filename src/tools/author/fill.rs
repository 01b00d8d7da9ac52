//! Writing the steps of each `seek` into its script.

use std::path::PathBuf;
use std::sync::Arc;

use base::{Result, SourceFile};
use indexmap::IndexMap;

use super::dry_run::DryRun;
use super::paths::inlined;
use super::rewrite::{Owners, Rewriter};
use crate::witness::check::Checker;
use crate::witness::plan::{Item, ItemKind, Witness, code};
use crate::witness::script::{Assertion, Script};
use crate::witness::seek::{self, Found};

pub struct Filled {
    pub file: Arc<SourceFile>,
    pub seeks: usize,
    pub steps: usize,
    /// The included files whose text now stands in the script. They may be shared, so they are never rewritten.
    pub inlined: Vec<PathBuf>,
}

/// Each goal stays behind as an `expect`.
pub fn fill(checker: &Checker, mut file: Arc<SourceFile>) -> Result<Filled> {
    let (limits, mut taken_in) = (&checker.load_options.limits, Vec::new());
    let load = |file: &Arc<SourceFile>| {
        Witness::load(Script::parse(&system::System, file.clone(), limits)?, &checker.load_options)
    };
    // Errors must point at the lines as they are on disk, so the search comes before any text moves.
    let memory = seek::SeekCache::default();
    let seek_options = seek::SeekOptions { cache: Some(&memory), ..checker.seek_options() };
    let (witness, mut routes, found) = loop {
        let mut witness = load(&file)?;
        let routes = witness.routes.clone();
        let found = seek::resolve(&mut witness, seek_options)?;
        let owners = Owners::of(&witness.script);
        let mut files = found.iter().map(|found| &owners.owner(&found.place).span.file);
        let Some(other) = files.find(|other| !Arc::ptr_eq(other, &file)) else { break (witness, routes, found) };
        taken_in.push(other.path.clone());
        file = inlined(&file, &other.path, limits)?;
    };
    witness.plans()?;
    if !found.is_empty() {
        for route in &mut routes {
            route.items = route.items.iter().flat_map(|item| filled(item, &found, &witness)).collect();
        }
        let rehearsed = DryRun::of(&witness)?.run(&routes)?;
        let (owners, mut rewriter) = (Owners::of(&witness.script), Rewriter::new(&witness.script, limits)?);
        let places = || found.iter().map(|found| &*found.place);
        let changed: IndexMap<_, _> =
            places().map(|place| owners.owner(place)).map(|owner| (owner.id, owner)).collect();
        changed.values().try_for_each(|owner| rewriter.write_out(owner, &routes, &rehearsed.runs))?;
        let spent = places().flat_map(|place| place.call_chain()).filter_map(|place| owners.holder(place));
        let spent: IndexMap<_, _> =
            spent.filter(|each| Arc::ptr_eq(&each.span.file, &file)).map(|each| (each.id, each)).collect();
        spent.values().try_for_each(|unused_macro| rewriter.replace(unused_macro, ""))?;
        file = rewriter.finish();
        rehearsed.confirm(&load(&file)?)?;
    }
    let steps = found.iter().map(|found| found.steps.len()).sum();
    taken_in.dedup();
    Ok(Filled { file, seeks: found.len(), steps, inlined: taken_in })
}

fn filled(item: &Item, found: &[Found], witness: &Witness) -> Vec<Item> {
    let found = found.iter().find(|found| Arc::ptr_eq(&found.place, &item.place));
    let (Some(found), ItemKind::Seek { goal, .. }) = (found, &item.kind) else { return vec![item.clone()] };
    // The goal was sought in the first variant, and says nothing of the others.
    let only = witness.variants[1..].first().map(|_| code![witness.variants[0].name].written_at(goal).into_span());
    let kind = ItemKind::Assertion { only: only.into_iter().collect(), assertion: Assertion::Expect(goal.clone()) };
    found.steps.iter().cloned().chain(found.is_certain.then(|| Item { kind, ..item.clone() })).collect()
}
