//! From the number of a step to a place in the script's own text.

use std::sync::Arc;

use base::{Error, Result, SourceFile, counted, did_you_mean};

use super::{Here, Stage};
use crate::tools::author::cursor::Reached;
use crate::tools::author::dry_run::{DryRun, is_search};
use crate::tools::author::outline::Outline;
use crate::tools::author::paths::inlined;
use crate::tools::author::rewrite::{Owners, Rewriter};
use crate::witness::plan::{Item, ItemKind, Route, Witness};
use crate::witness::script::{Kind, Script, Statement};
use crate::witness::seek;

/// Where a new line can go.
enum Gap {
    At(usize),
    /// Nowhere yet: the place lies inside a statement, which this text has written out.
    Within(Arc<SourceFile>),
}

impl Stage<'_> {
    /// Stops short at a step that cannot be taken, and says so.
    pub(super) fn place(&self, mut file: Arc<SourceFile>, step: Option<usize>) -> Result<(Here, String)> {
        let (load_options, mut remarks) = (&self.checker.load_options, None);
        loop {
            let mut witness =
                Witness::load(Script::parse(&system::System, file.clone(), &load_options.limits)?, load_options)?;
            seek::resolve(&mut witness, self.seek_options())?;
            witness.plans()?;
            let route = self.route(&witness)?;
            let ends_steps = |item: &Item| is_search(item) || matches!(item.kind, ItemKind::EndForever);
            let items = &route.items[..route.items.iter().position(ends_steps).unwrap_or(route.items.len())];
            let reached = Reached::of(&witness, self.variant.as_deref(), items, step.unwrap_or(usize::MAX))?;
            let said = remarks.take().map_or_else(|| remark(&reached, items.len(), step), Ok)?;
            // A scene or a `forever` belongs to the steps below it.
            let is_scene = |item: &&Item| {
                matches!(item.kind, ItemKind::Scene(_) | ItemKind::Forever) && reached.items < items.len()
            };
            let cut = reached.items - items[..reached.items].iter().rev().take_while(is_scene).count();
            match self.gap(&witness, route, cut)? {
                Gap::At(offset) => return Ok((self.enter(file, offset)?, said)),
                Gap::Within(written) => (file, remarks) = (written, Some(said)),
            }
        }
    }

    /// After so many items of the route.
    fn gap(&self, witness: &Witness, route: &Route, cut: usize) -> Result<Gap> {
        let (script, file, limits) = (&witness.script, witness.script.file(), &self.checker.load_options.limits);
        let (owners, outline) = (Owners::of(script), Outline::of(file, limits)?);
        let is_own_branch =
            |kind: &Kind| matches!(kind, Kind::Branch(name) if Some(name.text()) == route.branch.as_deref());
        let branch = script.statements.iter().find(|statement| is_own_branch(&statement.kind));
        let above = route.items[..cut].last().map(|item| owners.owner(&item.place));
        Ok(match (route.items.get(cut).map(|item| owners.owner(&item.place)), branch) {
            (Some(statement), _) | (None, Some(statement)) if !Arc::ptr_eq(&statement.span.file, file) => {
                Gap::Within(inlined(file, &statement.span.file.path, limits)?)
            }
            (Some(owner), _) if matches!(route.items[cut].kind, ItemKind::EndForever) => {
                Gap::At(outline.lines_of(&outline.last_of(&owner.span)).start)
            }
            (Some(owner), _) if starts_statement_of(owner, &route.items, cut) => {
                let statement = route.items[cut].place.outermost();
                Gap::At(outline.around(statement.range().start).0.map_or(0, |above| outline.line_end(above)))
            }
            (Some(owner), _) if above.is_some_and(|above| above.id == owner.id) => {
                let mut rewriter = Rewriter::new(script, limits)?;
                rewriter.write_out(owner, &witness.routes, &DryRun::of(witness)?.run(&witness.routes)?.runs)?;
                let written = rewriter.finish();
                if written.text == file.text {
                    let error = Error::input("this place lies in a statement that cannot be split").at(&owner.span);
                    return Err(error.help("start at a step above or below it"));
                }
                Gap::Within(written)
            }
            (Some(owner), _) => {
                Gap::At(outline.around(owner.span.range().start).0.map_or(0, |above| outline.line_end(above)))
            }
            (None, Some(branch)) => Gap::At(outline.lines_of(&outline.last_of(&branch.span)).start),
            (None, None) => Gap::At(file.text.len()),
        })
    }

    fn route<'a>(&self, witness: &'a Witness) -> Result<&'a Route> {
        let Some(name) = &self.branch else { return Ok(&witness.routes[0]) };
        witness.routes.iter().find(|route| route.branch.as_deref() == Some(name)).ok_or_else(|| {
            let names = witness.routes.iter().filter_map(|route| route.branch.as_deref());
            Error::input(format!("there is no branch `{name}`")).maybe_help(did_you_mean(name, names))
        })
    }
}

/// Whether this item is the first of a statement that stands directly in a `forever`.
fn starts_statement_of(owner: &Statement, items: &[Item], position: usize) -> bool {
    let own_statement = |item: &Item| {
        let offset = item.place.outermost().range().start;
        owner.body.iter().rfind(|statement| statement.span.range().start <= offset).map(|statement| statement.id)
    };
    let (item, above) = (&items[position], items[..position].last());
    let is_direct = owner.body.iter().any(|statement| statement.span == *item.place.outermost());
    matches!(owner.kind, Kind::Forever)
        && is_direct
        && above.is_some_and(|above| own_statement(above) != own_statement(item))
}

fn remark(reached: &Reached, items: usize, wanted: Option<usize>) -> Result<String> {
    Ok(match (&reached.obstacle, wanted.filter(|&wanted| wanted > reached.runs.steps)) {
        (Some(obstacle), _) => obstacle.render_as("note"),
        (None, None) => String::new(),
        (None, Some(wanted)) if reached.items < items => {
            format!("step {wanted} lies in a `while`, so this is before the loop\n")
        }
        (None, Some(wanted)) => {
            let help = format!("the script has {}", counted(reached.runs.steps, "step"));
            return Err(Error::input(format!("there is no step {wanted}")).help(help));
        }
    })
}
