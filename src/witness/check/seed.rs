//! A state that was typed by hand, against the one that a script reaches.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::{Error, Name, Result, did_you_mean};
use eval::{At, Evaluator, Model};
use indexmap::{IndexMap, IndexSet};
use tla::{Binding, Bound, Config, Level, Literal, Symbol};
use value::{State, Value, diff};

use super::Checker;
use crate::witness::engine::VariantEngine;
use crate::witness::plan::{Code, LoadOptions, MarkKind, Plan, Term, Variant, Witness, code};
use crate::witness::script::{Declaration, Kind, Statement};
use crate::witness::verdict::{Seed, SeedComparison};

/// Where a hand-written seed is.
pub struct Handwritten {
    /// A path, or the name of a module that the script could extend.
    pub module: PathBuf,
    pub operator: Option<String>,
    pub config: Option<PathBuf>,
    /// Its model values, each with the script's name for it.
    pub renamed: Vec<(String, String)>,
}

impl Checker {
    /// `name` may be left out where the script has one `seed`.
    pub fn check_seed(&self, witness: &Witness, name: Option<&str>, given: &Handwritten) -> Result<SeedComparison> {
        let (plan, name) = self.plan_with_seed(witness, name)?;
        let (variant, (run, _)) = (&plan.variant, self.replay(witness, &plan)?);
        let Some(Seed { state: reached, steps, .. }) = run.seeds.into_iter().find(|seed| seed.name == name) else {
            let error =
                Error::input(format!("`{}` does not get to the seed `{name}` in exactly one state", plan.name()));
            return Err(error.help("`tlawitness run` says why"));
        };
        let (model, config) = self.seed_model(witness, variant, given)?;
        // Those that come with the script's constants, and that the seed therefore cannot know.
        let is_scripted =
            |symbol: &&Arc<Symbol>| variant.is_ghost(&symbol.name) && symbol.module == variant.spec.root().name;
        let ghosts: Vec<&Name> =
            model.spec().variables().iter().filter(is_scripted).map(|symbol| &symbol.name).collect();
        let (operator, states) = states_of(&model, &config, given.operator.as_deref(), &ghosts)?;
        let mut engine = VariantEngine::new(variant)?;
        let renaming = renaming(&config.bindings, &mut engine, &given.renamed);
        let position = |name: &Name| model.variables().iter().position(|own| own == name && !ghosts.contains(&own));
        let borrowed: Vec<Name> = variant.variables().into_iter().filter(|name| position(name).is_none()).collect();
        if borrowed.len() == reached.values().len() {
            return Err(Error::input(format!("{} has none of the script's variables", given.module.display()))
                .help("a seed's module extends the spec"));
        }
        let translate = |state: &State| {
            let state = renaming.as_function().map_or(state.as_value().clone(), |map| state.as_value().permuted(map));
            let own = |name| Some(state.as_tuple()?[position(name)?].clone());
            let names = variant.variables();
            State::new(
                names.iter().zip(reached.values()).map(|(name, other)| own(name).unwrap_or(other.clone())).collect(),
            )
        };
        let translated: Vec<State> = states.iter().map(translate).collect();

        let (mut invariants, mut is_legal) = (IndexMap::new(), !states.is_empty());
        let always = variant.checks.iter().filter_map(|check| Some((&check.name, check.always.as_ref()?)));
        for (name, term) in always.filter(|_| !states.is_empty()) {
            // A state on which an invariant cannot even be evaluated does not meet it.
            let is_met = translated.iter().all(|state| engine.truth(term, At::state(state)).unwrap_or(false));
            is_legal &= is_met || !engine.truth(term, At::state(&reached))?;
            invariants.insert(name.clone(), is_met);
        }
        for word in config.invariants.iter().filter(|_| !states.is_empty()) {
            if !invariants.contains_key(&word.name) {
                let (formula, mut evaluator) =
                    (model.compile(&model.spec().expression(&word.span)?)?, Evaluator::new(&model));
                let is_met = states.iter().all(|state| evaluator.truth(&formula, At::state(state)).unwrap_or(false));
                is_legal &= is_met;
                invariants.insert(word.name.clone(), is_met);
            }
        }
        self.load_options.host.check_interrupt()?;
        let nearest = translated.into_iter().min_by_key(|state| diff(state.as_value(), reached.as_value()).len());
        let (variant, states, invariants) = (variant.clone(), states.len(), invariants.into_iter().collect());
        Ok(SeedComparison {
            variant,
            seed: name,
            steps,
            reached,
            operator,
            states,
            nearest,
            is_legal,
            invariants,
            borrowed,
        })
    }

    fn plan_with_seed(&self, witness: &Witness, wanted: Option<&str>) -> Result<(Arc<Plan>, Name)> {
        let mut seeds: IndexMap<Name, Arc<Plan>> = IndexMap::new();
        for plan in self.plans(witness)?.0 {
            for mark in plan.points.iter().flat_map(|point| &point.marks) {
                if let MarkKind::Seed(name) = &mark.kind {
                    seeds.entry(name.clone()).or_insert(plan.clone());
                }
            }
        }
        let found = wanted.map_or(seeds.first().filter(|_| seeds.len() == 1), |wanted| seeds.get_key_value(wanted));
        let names = || seeds.keys().map(|name| &**name).collect::<Vec<_>>().join(", ");
        found.map(|(name, plan)| (plan.clone(), name.clone())).ok_or_else(|| match wanted {
            _ if seeds.is_empty() => Error::input("the script has no `seed`").help("add `seed NAME` after a step"),
            Some(wanted) => {
                Error::input(format!("the script has no seed `{wanted}`")).help(format!("it has: {}", names()))
            }
            None => Error::input("the script has several seeds").help(format!("pick one with --seed: {}", names())),
        })
    }

    /// With the constants of its cfg, or else with the script's.
    fn seed_model(&self, witness: &Witness, variant: &Variant, given: &Handwritten) -> Result<(Arc<Model>, Config)> {
        let (load_options, host) = (&self.load_options, &self.load_options.host);
        let (limits, file) = (variant.limits, given.module.with_extension("tla"));
        let elsewhere = variant.places.search.iter().map(|folder| folder.join(&file)).find(|path| host.is_file(path));
        let path = elsewhere.filter(|_| !host.is_file(&file)).unwrap_or(file);
        let module = load_options.read(&path)?;
        let search = [vec![base::folder_of(&path).to_owned()], variant.places.search.clone()].concat();
        if let Some(config) =
            given.config.clone().or(Some(path.with_extension("cfg")).filter(|path| host.is_file(path)))
        {
            let config = Config::parse(&load_options.read(&config)?, &limits)?;
            return Ok((
                Model::new(self.load_options.loader.load(module, &search)?, &config.bindings, limits)?,
                config,
            ));
        }
        let mut script = load_options.parse(witness.script.file().clone())?;
        retarget(&mut script.statements, variant, &host.canonical(&path));
        let sources = self.load_options.sources.clone();
        let own = Witness::load(
            script,
            &LoadOptions {
                libraries: search,
                sources,
                ..LoadOptions::new(host.clone(), load_options.repositories.clone(), limits)
            },
        )?;
        let own = own.variant(&variant.name)?;
        Ok((
            Model::new(own.spec.clone(), &own.bindings, limits)?,
            Config { bindings: own.bindings.clone(), ..Config::default() },
        ))
    }
}

/// Leaves what gives this variant its constants, with the seed's module as its spec.
fn retarget(statements: &mut Vec<Statement>, variant: &Variant, module: &Path) {
    statements.retain_mut(|statement| match &mut statement.kind {
        Kind::Variant(name) => {
            retarget(&mut statement.body, variant, module);
            *name.text() == *variant.name
        }
        Kind::Declaration(Declaration::Spec(location)) => {
            (location.path, location.source) = (module.to_string_lossy().into_owned(), None);
            true
        }
        Kind::Declaration(_) => true,
        _ => false,
    });
}

/// The operator as it is named, and its states.
fn states_of(
    model: &Arc<Model>,
    config: &Config,
    operator: Option<&str>,
    unknown: &[&Name],
) -> Result<(String, Vec<State>)> {
    let spec = model.spec();
    let text = match (operator, &config.init, &config.specification) {
        (Some(name), ..) if spec.lookup(name).is_none() => {
            let error = Error::input(format!("the seed's module has no operator `{name}`"));
            return Err(error.maybe_help(did_you_mean(name, spec.names().map(|name| &**name))));
        }
        (Some(name), ..) => name.to_owned(),
        (None, Some(init), _) => init.name.to_string(),
        (None, None, Some(whole)) => {
            let parts = spec.temporal_parts(&spec.expression(&whole.span)?, &config.bindings)?;
            parts.initial.iter().map(|part| &*part.text).collect::<Vec<_>>().join(r" /\ ")
        }
        (None, None, None) => {
            return Err(Error::input("no cfg says which operator is the seed").help("name it after the module"));
        }
    };
    let term = Term::new(spec, Code::all(unknown.iter().map(|name| code![name, " = FALSE"]).chain([code![text]])))?;
    if spec.level(&term.expr) > Level::State {
        return Err(
            Error::input(format!("`{text}` is not a predicate on one state")).help("name the initial predicate")
        );
    }
    let (formula, most, mut states) = (model.compile(&term.expr)?, model.limits().max_runs, IndexSet::new());
    Evaluator::new(model).each_initial_state(&formula, &mut |state| {
        states.insert(state);
        if states.len() > most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    if states.len() > most {
        return Err(Error::limit(format!("`{text}` has more than {most} states"), "--max-runs"));
    }
    Ok((text, states.into_iter().collect()))
}

/// Two model values are the same where one constant is bound to each, as by `Leader = L_Leader` and `values Leader`.
fn renaming(bindings: &[Binding], engine: &mut VariantEngine, given: &[(String, String)]) -> Value {
    let mut pairs = IndexMap::new();
    for binding in bindings {
        let Bound::Value(Literal::Model(own)) = &binding.to else { continue };
        let same_name = Term::new(&engine.variant.spec, code![binding.name.name]);
        let value = same_name.and_then(|term| engine.value(&term, At::default())).ok();
        if let Some(value) = value.filter(|value| value.kind() == value::Kind::Model) {
            pairs.entry(Value::model(own)).or_insert(value);
        }
    }
    pairs.extend(given.iter().map(|(own, scripted)| (Value::model(own), Value::model(scripted))));
    Value::function(pairs)
}
