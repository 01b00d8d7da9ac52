//! A spec with its constants bound, and the formulas that are compiled against it.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use base::{Cancellation, Error, Limits, Name, Result, SourceFile, Span};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use tla::{Binding, Expr, ExprKind, Level, Module, Reference, Spec, Symbol};
use value::Value;

use super::compile::{Compiler, Library, Replacements, Specialiser};
use super::context::stack_position;
use super::node::Node;
use super::run::RunSettings;
use super::tlc_order::TlcOrder;
use super::{At, Evaluator, Formula};

pub struct Model {
    spec: Arc<Spec>,
    bindings: Vec<Binding>,
    limits: Limits,
    variables: Vec<Name>,
    library: Mutex<Library>,
    tlc_order: OnceLock<TlcOrder>,
    sites: AtomicU64,
    constants: AtomicU64,
    specialised_formulas: AtomicU64,
    effects: AtomicBool,
    pub(super) replacements: Replacements,
    /// The most calls that may be under way.
    pub(super) max_depth: usize,
    /// What `TLCSet` stored before there was a state.
    pub(super) registers: Mutex<FxHashMap<Value, Value>>,
    pub(super) data_files: Mutex<FxHashMap<PathBuf, Option<Arc<SourceFile>>>>,
    /// What `TLCCache` stored, by expression and key.
    pub(super) cache: Mutex<FxHashMap<(Span, Value), Value>>,
    pub(super) started: Duration,
    settings: RunSettings,
}

impl Model {
    pub fn new(spec: Arc<Spec>, bindings: &[Binding], limits: Limits) -> Result<Arc<Self>> {
        Self::for_run(spec, bindings, limits, RunSettings::default())
    }

    pub fn for_run(spec: Arc<Spec>, bindings: &[Binding], limits: Limits, settings: RunSettings) -> Result<Arc<Self>> {
        value::limit_sharing(limits.max_memory);
        Ok(Arc::new(Self {
            replacements: Replacements::new(&spec, bindings)?,
            variables: spec.variables().iter().map(|variable| variable.name.clone()).collect(),
            max_depth: limits.max_recursion.saturating_add(limits.max_nesting),
            bindings: bindings.to_vec(),
            library: Mutex::default(),
            tlc_order: OnceLock::new(),
            sites: AtomicU64::new(0),
            constants: AtomicU64::new(0),
            specialised_formulas: AtomicU64::new(0),
            effects: AtomicBool::new(false),
            registers: Mutex::default(),
            data_files: Mutex::default(),
            cache: Mutex::default(),
            started: spec.host().now(),
            settings,
            spec,
            limits,
        }))
    }

    pub fn spec(&self) -> &Arc<Spec> {
        &self.spec
    }

    #[inline]
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// The files that evaluation has read so far, and those that it found missing.
    pub fn data_files(&self) -> FxHashMap<PathBuf, Option<Arc<SourceFile>>> {
        self.data_files.lock().clone()
    }

    pub fn settings(&self) -> RunSettings {
        self.settings
    }

    /// Ends an evaluation at Ctrl-C or at the memory limit.
    pub fn cancellation(&self) -> Cancellation {
        Cancellation::new(self.spec.host().clone(), &self.limits)
    }

    /// In the order of a state's values.
    pub fn variables(&self) -> &[Name] {
        &self.variables
    }

    /// Each constant has a value, and the `ASSUME`s are true. As in TLC, those of instances are not checked.
    pub fn check_assumptions(self: &Arc<Self>) -> Result<()> {
        self.replacements.check_constants(&self.spec)?;
        let mut modules = Vec::new();
        self.extended_by(self.spec.root(), &mut modules);
        let mut evaluator = Evaluator::new(self);
        for assumption in modules.iter().flat_map(|module| &module.assumptions) {
            if !evaluator.truth(&self.compile(assumption)?, At::default())? {
                return Err(self.false_assumption(assumption).at(&assumption.span));
            }
        }
        self.check_replaced_constants(&mut evaluator)
    }

    fn false_assumption(&self, assumption: &Expr) -> Error {
        let reads = |name: &str| {
            self.spec.reaches(
                &[assumption],
                &self.bindings,
                &mut |expr| matches!(&*expr.kind, ExprKind::Str(text) if **text == *name),
            )
        };
        if reads("config") && reads("worker") {
            return Error::unsupported("an assumption about the workers is false")
                .help("to a spec, the embedded engine always has one");
        }
        Error::input("an assumption is false")
    }

    /// What `<-` puts in for a constant must have a value without a state.
    fn check_replaced_constants(&self, evaluator: &mut Evaluator) -> Result<()> {
        for symbol in self.spec.constants().iter().filter(|constant| constant.parameters.is_empty()) {
            let reference = Reference { through: Vec::new(), symbol: symbol.clone() };
            let formula = self.compile(&Expr::new(ExprKind::Apply(reference, Vec::new()), symbol.span.clone()))?;
            if formula.0.facts.level > Level::Constant {
                let replaced = format!("`{}` is a constant, and so must be what replaces it", symbol.name);
                evaluator.value(&formula, At::default()).map_err(|error| error.at(&symbol.span).help(replaced))?;
            }
        }
        Ok(())
    }

    pub fn compile(&self, expr: &Expr) -> Result<Formula> {
        self.compile_with(expr, &[])
    }

    /// The parameters take their values from [`At::arguments`].
    pub fn compile_with(&self, expr: &Expr, parameters: &[Arc<Symbol>]) -> Result<Formula> {
        let node = Compiler::formula(self, &mut self.library.lock(), expr, parameters, None)?;
        Ok(Formula::new(node, expr, parameters))
    }

    pub(super) fn specialise(&self, expr: &Expr, parameters: &[Arc<Symbol>]) -> Result<Node> {
        Compiler::formula(self, &mut self.library.lock(), expr, parameters, Some(Specialiser::new(self)))
    }

    pub fn bindings(&self) -> &[Binding] {
        &self.bindings
    }

    pub(super) fn new_site_number(&self) -> u64 {
        self.sites.fetch_add(1, Relaxed)
    }

    pub(super) fn new_constant_number(&self) -> u64 {
        self.constants.fetch_add(1, Relaxed)
    }

    /// The first of so many, for what has decision trees.
    pub(super) fn new_formula_numbers(&self, count: usize) -> usize {
        self.specialised_formulas.fetch_add(count as u64, Relaxed) as usize
    }

    pub(super) fn note_effects(&self) {
        self.effects.store(true, Relaxed);
    }

    /// Whether an evaluation ahead of its turn could be noticed.
    pub(super) fn has_effects(&self) -> bool {
        self.effects.load(Relaxed)
    }

    pub(super) fn tlc_order(&self) -> &TlcOrder {
        self.tlc_order.get_or_init(|| TlcOrder::new(&self.spec, &self.bindings))
    }

    /// How far the stack may grow from here. The rest is for the caller, and for walks over deep values.
    pub(super) fn stack_floor(&self) -> usize {
        stack_position().saturating_sub(self.limits.stack_bytes() / 4 * 3)
    }

    fn extended_by<'a>(&'a self, module: &'a Module, found: &mut Vec<&'a Module>) {
        if found.iter().all(|known| known.name != module.name) {
            module
                .extends
                .iter()
                .filter_map(|name| self.spec.module(name))
                .for_each(|base| self.extended_by(base, found));
            found.push(module);
        }
    }
}
