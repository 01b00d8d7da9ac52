//! A script and its specs to one checked plan for each variant and branch. Knows nothing of engines or output.

mod actions;
mod behaviour;
mod bindings;
mod checks;
mod code;
mod declared;
mod definitions;
mod description;
mod fairness;
mod locate;
mod macros;
mod model;
mod names;
mod points;
pub mod range;
mod reductions;
mod rewrite;
mod root;
mod search;
mod step;
mod term;
mod unroll;
mod variant;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::{Error, Host, Limits, Result, SourceFile, Span, did_you_mean};
pub use checks::Check;
pub(crate) use code::code;
pub use code::{Code, Piece};
pub use description::Description;
pub use locate::{Pin, Sources};
pub use model::ModelFiles;
pub use points::{Declared, Forever, Mark, MarkKind, Plan, Planner, Transition, Watch};
use rayon::prelude::*;
pub use rewrite::names_in;
pub use root::{is_identifier, model_value};
use rustc_hash::FxHashMap;
pub use step::{Part, Step};
pub use term::Term;
use tla::Loader;
pub use unroll::{Item, ItemKind, Place, Route};
pub use variant::Variant;

pub use self::search::{ScriptedState, SearchRequest, simulation};
use crate::witness::script::{self, Declaration, Kind, Script};
pub use crate::witness::script::{Explore, Outcome};

/// What a plan depends on besides its script.
pub struct LoadOptions {
    pub host: Arc<dyn Host>,
    pub repositories: Arc<dyn Sources>,
    pub loader: Loader,
    pub limits: Limits,
    /// Searched for modules after the script's own libraries.
    pub libraries: Vec<PathBuf>,
    /// Folders that stand in for sources.
    pub sources: Vec<(String, PathBuf)>,
}

pub struct Witness {
    pub script: Script,
    pub description: Description,
    /// The first is the "before".
    pub variants: Vec<Arc<Variant>>,
    pub routes: Vec<Route>,
}

impl LoadOptions {
    pub fn new(host: Arc<dyn Host>, repositories: Arc<dyn Sources>, limits: Limits) -> Self {
        let loader = Loader::new(host.clone(), limits);
        Self { host, repositories, loader, limits, libraries: Vec::new(), sources: Vec::new() }
    }

    pub fn read(&self, path: &Path) -> Result<Arc<SourceFile>> {
        SourceFile::read(&*self.host, path, &self.limits)
    }

    pub fn parse(&self, script: Arc<SourceFile>) -> Result<Script> {
        Script::parse(&*self.host, script, &self.limits)
    }
}

impl Witness {
    pub fn load(script: Script, load_options: &LoadOptions) -> Result<Self> {
        Self::load_as(script, load_options, false).map_err(bindings::suggest_values)
    }

    /// See [`Variant::is_model_check`].
    pub fn is_model_check(&self) -> bool {
        self.variants[0].is_model_check
    }

    fn load_as(script: Script, load_options: &LoadOptions, is_model_check: bool) -> Result<Self> {
        let words = Arc::new(names::Words::of(&script));
        let load = |name: &str, header: &Span, own| {
            let declared = declared::Declared::merge(script.declarations(), script::declarations(own))?;
            Variant::load(name.into(), header, &declared, &words, load_options, is_model_check).map(Arc::new)
        };
        let blocks: Vec<_> = (script.statements.iter())
            .filter_map(
                |statement| if let Kind::Variant(name) = &statement.kind { Some((name, statement)) } else { None },
            )
            .collect();
        let mut headers = FxHashMap::default();
        for (name, statement) in &blocks {
            if let Some(first) = headers.insert(name.text(), &statement.span) {
                let error = Error::input(format!("there are two variants `{}`", name.text())).at(name);
                return Err(error.label(first, "the first").help("join them, or rename one"));
            }
        }
        let loaded: Vec<_> =
            blocks.par_iter().map(|(name, block)| load(name.text(), &block.span, &block.body)).collect();
        let mut variants = loaded.into_iter().collect::<Result<Vec<_>>>()?;
        if variants.is_empty() {
            variants.push(load("main", &script.file().span(0..0), &[])?);
        }
        let names: Vec<_> = variants.iter().map(|variant| variant.names.clone()).collect();
        let routes = unroll::routes(&script, &names, &load_options.limits)?;
        let witness = Self { description: Description::of(&script), script, variants, routes };
        witness.check_names()?;
        Ok(witness)
    }

    /// Branch by branch, a plan for each variant. The routes have no `seek` left in them.
    pub fn plans(&self) -> Result<Vec<Arc<Plan>>> {
        let mut planners: Vec<Planner> = self.variants.iter().map(Planner::new).collect();
        let (mut plans, checks_deadlock) = (Vec::new(), self.checks_deadlock());
        for route in &self.routes {
            let each: Vec<_> = planners.par_iter_mut().map(|planner| planner.plan(route, checks_deadlock)).collect();
            for plan in each {
                plans.push(Arc::new(plan.map_err(bindings::suggest_values)?));
            }
        }
        check_seeds(&plans)?;
        Ok(plans)
    }

    /// Refuses a liveness property in a script that has nothing to judge it on, unless its safety half is to break.
    pub fn check_judges_liveness(&self) -> Result<()> {
        let mut outermost =
            self.script.statements.iter().flat_map(|statement| std::iter::once(statement).chain(&statement.body));
        if outermost.any(|statement| matches!(statement.kind, Kind::Forever | Kind::Explore(_))) {
            return Ok(());
        }
        let is_declared_violated = |check: &Check| {
            let names_it = |then: &script::Then| then.violated.iter().any(|name| *name.text() == *check.name);
            self.items().any(|item| matches!(&item.kind, ItemKind::Then(then) if names_it(then)))
        };
        let checks = self.variants.iter().flat_map(|variant| &variant.checks);
        checks
            .filter(|check| !check.has_safety_part() || !is_declared_violated(check))
            .find_map(Check::refusal_of_finite_runs)
            .map_or(Ok(()), Err)
    }

    pub fn checks_deadlock(&self) -> bool {
        self.items().any(|item| matches!(&item.kind, ItemKind::Then(then) if then.outcome == Outcome::Deadlocks))
    }

    pub fn variant(&self, name: &str) -> Result<&Arc<Variant>> {
        self.variants.iter().find(|variant| *variant.name == *name).ok_or_else(|| {
            let names: Vec<&str> = self.variants.iter().map(|variant| &*variant.name).collect();
            let help =
                did_you_mean(name, names.iter().copied()).unwrap_or(format!("the variants are: {}", names.join(", ")));
            Error::input(format!("there is no variant `{name}`")).help(help)
        })
    }

    fn items(&self) -> impl Iterator<Item = &Item> {
        self.routes.iter().flat_map(|route| &route.items)
    }

    fn check_names(&self) -> Result<()> {
        for item in self.items() {
            let names = match &item.kind {
                ItemKind::Then(then) if then.variants.is_empty() && self.variants.len() > 1 => {
                    let help = format!("name it, as in `then {} {}`", self.variants[0].name, then.outcome.as_str());
                    return Err(Error::input("this does not say which variant it is about")
                        .at(&item.place.span)
                        .help(help));
                }
                ItemKind::Then(then) => &then.variants,
                ItemKind::Assertion { only, .. } => only,
                _ => continue,
            };
            names.iter().try_for_each(|name| self.variant(name.text()).map(drop).map_err(|error| error.at(name)))?;
        }
        let blocks = self.script.statements.iter().flat_map(|statement| script::declarations(&statement.body));
        for (_, declaration) in self.script.declarations().chain(blocks) {
            let Declaration::Unchecked(names) = declaration else { continue };
            let is_unknown = |name: &&Span| {
                name.text() != checks::DEADLOCK
                    && self.variants.iter().all(|variant| variant.spec.lookup(name.text()).is_none())
            };
            if let Some(name) = names.iter().find(is_unknown) {
                return Err(bindings::unknown("invariant or property", name.text(), name, &self.variants[0].spec));
            }
        }
        Ok(())
    }
}

impl Route {
    /// For one variant. The route has no `seek` left in it.
    pub fn plan(&self, variant: &Arc<Variant>, checks_deadlock: bool) -> Result<Arc<Plan>> {
        Planner::new(variant).plan(self, checks_deadlock).map(Arc::new)
    }
}

/// A seed's name is that of its module, so it names one place in each variant.
fn check_seeds(plans: &[Arc<Plan>]) -> Result<()> {
    let mut seeds = FxHashMap::default();
    for plan in plans {
        for (position, point) in plan.points.iter().enumerate() {
            for Mark { place, kind } in &point.marks {
                if let MarkKind::Seed(name) = kind
                    && let Some((first, at)) = seeds.insert((name, &plan.variant.name), (place, position))
                    && (first.id, at) != (place.id, position)
                {
                    let error = Error::input(format!("the seed `{name}` names two places")).at(&place.span);
                    let error = error.label(&first.span, "the first").help("give each its own name, outside loops");
                    return Err(place.blame(error, ""));
                }
            }
        }
    }
    Ok(())
}
