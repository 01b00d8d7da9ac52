//! One variant of a witness: its spec, loaded and checked against what the script declares.

use std::sync::{Arc, OnceLock};

use base::{Error, Limits, Name, Result, Span, did_you_mean};
use tla::{Binary, Binding, CallSite, Config, Expr, ExprKind, Spec, Word};
use value::Value;

use super::bindings::{self, Replaced};
use super::checks::{self, Check};
use super::declared::Declared;
use super::fairness::{self, Fairness};
use super::locate::Places;
use super::names::{Names, Words};
use super::{Code, LoadOptions, Term, behaviour, code, root};
use crate::witness::script::{Arrows, LogMapping, Picture};

pub struct Variant {
    pub name: Name,
    /// Its `variant` line, or else the `spec` line.
    pub span: Span,
    pub places: Places,
    /// Its root is a generated module: `EXTENDS` these, then `body`.
    pub spec: Arc<Spec>,
    pub extends: Vec<Name>,
    pub body: Code,
    pub bindings: Vec<Binding>,
    pub names: Names,
    pub limits: Limits,
    /// With the ghosts' first values.
    pub init: Term,
    /// Without the ghosts.
    pub next: Term,
    pub fairness: Fairness,
    pub ghosts: Vec<Ghost>,
    pub checks: Vec<Check>,
    pub bounds: Bounds,
    pub from_init: bool,
    /// Whether `next` is a line of the script.
    pub has_own_next: bool,
    /// Whether it stands for a spec and a cfg that `check` was given, and so has TLC's meaning and declares nothing.
    pub is_model_check: bool,
    /// The cfg, where the script adds nothing to it, so that plain TLC can check the user's own module.
    pub plain_config: Option<Config>,
    /// Whether the cfg has a search check for deadlock.
    pub config_checks_deadlock: bool,
    /// The cfg's `ALIAS`.
    pub alias: Option<Term>,
    pub unchecked: Vec<Name>,
    pub replaced: Vec<Replaced>,
    /// The constants that `values ...` bound.
    pub defaulted: Vec<Name>,
    /// Each model value whose name means something else in the spec, with the name by which a script can write it.
    pub value_aliases: Vec<(Name, Name)>,
    /// What sets it apart from another variant, a line for each thing, as a script would say it.
    pub settings: Vec<String>,
    /// The positions of the variables that reports lead with.
    pub show: Vec<usize>,
    pub picture: Option<Picture>,
    pub arrows: Vec<Arrows>,
    pub log: Option<LogMapping>,
    sites: OnceLock<Vec<CallSite>>,
    composes: OnceLock<bool>,
}

pub struct Ghost {
    pub name: Name,
    /// `name' = …`
    pub update: Code,
}

/// What applies to searches, and never to scripted steps.
pub struct Bounds {
    pub constraints: Vec<Term>,
    pub action_constraints: Vec<Term>,
    /// The cfg's, without the ghosts.
    pub view: Option<Term>,
    pub symmetry: Option<Term>,
}

impl Variant {
    pub(super) fn load(
        name: Name,
        header: &Span,
        declared: &Declared,
        words: &Arc<Words>,
        load_options: &LoadOptions,
        is_model_check: bool,
    ) -> Result<Self> {
        let Some(location) = declared.spec else {
            return Err(Error::input("no spec is named")
                .at(header)
                .help("add a line such as `spec Lock`, for Lock.tla"));
        };
        let (line, limits) = (&location.span, load_options.limits);
        let places = Places::find(declared, location, load_options)?;
        let config = match places.config.as_ref().zip(declared.config) {
            Some((path, named)) => Config::parse(&load_options.read(path).map_err(|e| e.at(&named.span))?, &limits)?,
            None => Config::default(),
        };
        let root_name = if &*places.module == "TheWitness" { "ThisWitness" } else { "TheWitness" };
        let mut search_path = load_options.loader.search_path(&places.search)?;
        let mut load = |extends: &[Name], body: &Code| {
            let file = root::module(root_name, extends, body, line).into_file(&format!("{root_name}.tla"));
            search_path.load(file)
        };
        let alone = Names { spec: load(std::slice::from_ref(&places.module), &Code::default())?, words: words.clone() };
        let mut root = root::build(&places.module, line, declared, &config, &alone)?;
        let spec = load(&root.extends, &root.body)?;
        if spec.variables().len() == declared.ghosts.len() && !is_model_check {
            let error = Error::input(format!("`{}` has no variables, so it has no steps", places.module)).at(line);
            return Err(error.help("name the module that has the behaviour"));
        }
        bindings::check(&mut root.bindings, declared, &spec, line)?;
        let replaced = bindings::replaced(&root.bindings, declared, &spec);
        let context = behaviour::Context {
            spec: &spec,
            config: &config,
            bindings: &root.bindings,
            replaced: &replaced,
            line,
            is_model_check,
        };
        let behaviour = context.behaviour(root.init, root.next)?;
        let fairness = Fairness::read(&fairness::Sources {
            spec: &spec,
            config: &config,
            bindings: &root.bindings,
            declared: declared.fairness,
            line,
        })?;
        let (checks, unchecked) = checks::gather(declared, &config, &spec, &root.bindings)?;

        let mut starts = vec![behaviour.init.code.clone()];
        let mut ghosts = Vec::new();
        for ghost in &declared.ghosts {
            let first = Term::of_state(&spec, ghost.starts, "`starts`")?.code;
            starts.push(code![Code::of(ghost.name), " = ", first.as_operand()]);
            let update = code![Code::of(ghost.name), "' = ", Code::of(ghost.becomes).as_operand()];
            ghosts.push(Ghost { name: ghost.name.text().into(), update: Term::new(&spec, update)?.code });
        }
        let init = if ghosts.is_empty() { behaviour.init } else { Term::new(&spec, Code::all(starts))? };
        let mut settings = vec![format!("spec {}", places.module)];
        settings.extend(root.bindings.iter().map(|binding| {
            let right = bindings::right_side(binding, declared);
            format!("{} {} {right}", if right.starts_with('=') { "const" } else { "override" }, binding.name.name)
        }));
        settings.extend(declared.env.iter().map(|(name, text)| format!("env {} = {text:?}", name.text())));
        let written =
            |own: Option<&Span>, term: &Term| own.map_or(term.code.one_line(), |own| Code::of(own).one_line());
        settings.push(format!("init {}", written(declared.init, &init)));
        settings.push(format!("next {}", written(declared.next, &behaviour.next)));
        settings.extend(declared.fairness.map(|text| format!("fairness {}", Code::of(text).one_line())));
        settings.extend(ghosts.iter().map(|ghost| format!("ghost {}", ghost.update.one_line())));
        let kind = |check: &Check| match check {
            Check { after_search: Some(_), .. } => "postcondition",
            Check { is_property: true, .. } => "property",
            _ => "invariant",
        };
        settings.extend(checks.iter().map(|check| format!("{} {}", kind(check), check.name)));

        let has_config = declared.config.is_some();
        let ignores_deadlock = unchecked.iter().any(|name| **name == *checks::DEADLOCK);
        let config_checks_deadlock = has_config && config.check_deadlock != Some(false) && !ignores_deadlock;
        let alias = config.alias.as_ref().map(|word| Term::new(&spec, Code::of(&word.span))).transpose()?;
        let bounds = Bounds::read(declared, &config, &spec)?;

        let mut variant = Self {
            name,
            span: if header.range().is_empty() { line.clone() } else { header.clone() },
            extends: root.extends,
            body: root.body,
            bindings: root.bindings,
            names: Names { spec: spec.clone(), words: words.clone() },
            limits,
            init,
            next: behaviour.next,
            fairness,
            ghosts,
            checks,
            bounds,
            has_own_next: declared.next.is_some(),
            is_model_check,
            plain_config: None,
            config_checks_deadlock,
            alias,
            from_init: behaviour.from_init,
            unchecked,
            replaced,
            defaulted: root.defaulted,
            value_aliases: root.value_aliases,
            settings,
            show: declared.show.iter().map(|name| variable(&spec, name)).collect::<Result<_>>()?,
            picture: declared.picture.cloned(),
            arrows: declared.arrows.iter().copied().cloned().collect(),
            log: declared.log.cloned(),
            sites: OnceLock::new(),
            composes: OnceLock::new(),
            places,
            spec,
        };
        let names_behaviour = config.specification.is_some() || config.init.is_some() && config.next.is_some();
        // TLC's `IOEnv` is that of its process, and ours is only what the script declares.
        let is_plain = names_behaviour && declared.adds_nothing() && !variant.uses(|expr| is_use_of(expr, "IOEnv"));
        variant.plain_config = is_plain.then_some(config);
        Ok(variant)
    }

    /// In the order of a state's values. The ghosts are among them.
    pub fn variables(&self) -> Vec<Name> {
        self.spec.variables().iter().map(|variable| variable.name.clone()).collect()
    }

    /// The value as a script must write it.
    pub fn aliased(&self, value: &Value) -> Value {
        let aliases =
            Value::function(self.value_aliases.iter().map(|(name, alias)| (Value::model(name), Value::model(alias))));
        aliases.as_function().map_or_else(|| value.clone(), |aliases| value.permuted(aliases))
    }

    pub fn is_ghost(&self, name: &str) -> bool {
        self.ghosts.iter().any(|ghost| *ghost.name == *name)
    }

    /// What every step must satisfy besides its own action: `next`, then the ghosts' updates.
    pub fn every_step(&self) -> Vec<Code> {
        std::iter::once(&self.next.code).chain(self.ghosts.iter().map(|ghost| &ghost.update)).cloned().collect()
    }

    /// Where `next` applies named actions.
    pub fn sites(&self) -> &[CallSite] {
        self.sites.get_or_init(|| self.spec.call_sites(&self.next.expr, &self.bindings))
    }

    /// Whether `next` uses `\cdot`.
    pub fn composes(&self) -> bool {
        *self.composes.get_or_init(|| self.uses_composition(&self.next.expr))
    }

    pub fn uses_composition(&self, expr: &Expr) -> bool {
        self.reaches(&[expr], |expr| matches!(&*expr.kind, ExprKind::Binary(Binary::Compose, ..)))
    }

    /// Whether `test` holds for any expression that evaluating these formulas could reach.
    pub fn reaches(&self, formulas: &[&Expr], mut test: impl FnMut(&Expr) -> bool) -> bool {
        self.spec.reaches(formulas, &self.bindings, &mut test)
    }

    /// Whether `test` holds for anything that a search could evaluate.
    pub fn uses(&self, test: impl FnMut(&Expr) -> bool) -> bool {
        let checks =
            self.checks.iter().flat_map(|check| [&check.initial, &check.always, &check.step, &check.after_search]);
        let Bounds { constraints, action_constraints, view, .. } = &self.bounds;
        let terms = [&self.init, &self.next]
            .into_iter()
            .chain(checks.flatten())
            .chain(constraints)
            .chain(action_constraints)
            .chain(view)
            .chain(self.temporal_terms());
        let ghosts: Vec<Term> =
            self.ghosts.iter().filter_map(|ghost| Term::new(&self.spec, ghost.update.clone()).ok()).collect();
        let assumptions = self.spec.modules().iter().flat_map(|module| &module.assumptions);
        self.reaches(&Vec::from_iter(terms.chain(&ghosts).map(|term| &term.expr).chain(assumptions)), test)
    }

    /// The positions of the checks that have a liveness part.
    pub fn liveness_checks(&self) -> Vec<usize> {
        (0..self.checks.len()).filter(|&check| self.checks[check].liveness.is_some()).collect()
    }

    /// The liveness properties, and the fairness if there are any.
    pub fn temporal_terms(&self) -> Vec<&Term> {
        let mut terms: Vec<&Term> =
            self.checks.iter().filter_map(|check| Some(&check.liveness.as_ref()?.property)).collect();
        terms.extend(self.fairness.source.as_ref().filter(|_| !terms.is_empty()));
        terms
    }

    pub fn reads_level(&self) -> bool {
        self.uses(is_level)
    }

    pub fn check_named(&self, name: &str) -> Option<usize> {
        self.checks.iter().position(|check| *check.name == *name)
    }
}

impl Bounds {
    fn read(declared: &Declared, config: &Config, spec: &Spec) -> Result<Self> {
        let named = |word: &Word| Term::new(spec, Code::of(&word.span));
        let constraints = config.constraints.iter().map(|word| &word.span).chain(declared.constraints.iter().copied());
        Ok(Self {
            constraints: constraints.map(|text| Term::of_state(spec, text, "a constraint")).collect::<Result<_>>()?,
            action_constraints: config.action_constraints.iter().map(named).collect::<Result<_>>()?,
            view: config.view.as_ref().map(named).transpose()?,
            symmetry: config.symmetry.as_ref().map(named).transpose()?,
        })
    }
}

fn is_use_of(expr: &Expr, name: &str) -> bool {
    matches!(&*expr.kind, ExprKind::Apply(reference, _) if *reference.symbol.name == *name)
}

/// Whether this is `TLCGet("level")`.
pub(super) fn is_level(expr: &Expr) -> bool {
    let ExprKind::Apply(_, arguments) = &*expr.kind else { return false };
    is_use_of(expr, "TLCGet")
        && arguments.iter().any(|name| matches!(&*name.kind, ExprKind::Str(text) if &**text == "level"))
}

fn variable(spec: &Spec, name: &Span) -> Result<usize> {
    let names = || spec.variables().iter().map(|variable| &*variable.name);
    names().position(|variable| variable == name.text()).ok_or_else(|| {
        let help = did_you_mean(name.text(), names()).unwrap_or("`show` takes variables and ghosts".into());
        Error::input(format!("there is no variable `{}`", name.text())).at(name).help(help)
    })
}
