//! What a name stands for, through instances and overrides.
//!
//! Each chain of instances is a scope with its own copy of the definitions that it reaches. The parameters of the
//! instances, and the local names that a `LET` instance captures, become leading parameters of those copies.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use base::{Error, Result, Span};
use rustc_hash::FxHashMap;
use tla::{Definition, Expr, ExprKind, Hop, Instance, Level, Reference, Spec, Symbol, SymbolId, SymbolKind, Unary};
use value::Value;

use super::bindings::Replacement;
use super::sites::Mention;
use super::specialise::ArgumentLists;
use super::{Body, Compiler, PASSED, facts};
use crate::memo::Site;
use crate::natives;
use crate::node::{Facts, InstanceVariables, Node, Op, Procedure, Shape};

/// The position of a scope in the library, plus one.
pub type ScopeId = usize;
pub const ROOT: ScopeId = 0;

/// Everything that has been compiled for one model.
#[derive(Default)]
pub struct Library {
    scopes: Vec<Scope>,
    /// By parent and instance. One with variables of its own is also told apart by the name that leads into it.
    scope_ids: FxHashMap<(ScopeId, SymbolId, Option<SymbolId>), ScopeId>,
    procedures: FxHashMap<Key, CompiledProcedure>,
    argument_lists: ArgumentLists,
    /// The procedures whose facts are not final, oldest first.
    unsettled: Vec<Key>,
    /// The oldest of them that the current procedure reaches.
    oldest_reached: usize,
    /// The sites that call them.
    pub(super) unsettled_sites: Vec<Arc<Site>>,
}

/// The last is 0 for the usual procedure, or else the number of the arguments that it is specialised to.
type Key = (ScopeId, SymbolId, usize);

/// With the values of those that are constant.
type Parameters<'a> = (&'a [Arc<Symbol>], &'a [Option<Value>]);

struct Scope {
    parent: ScopeId,
    instance: Arc<Instance>,
    lifted: Arc<[Arc<Symbol>]>,
    /// Whether each of its variables stands for a different variable of the root.
    only_renames: bool,
    /// Whether an `ENABLED` in it must tell its variables from what stands for them.
    has_own_variables: bool,
}

struct CompiledProcedure {
    procedure: Arc<Procedure>,
    facts: Facts,
    /// Its position among the unsettled.
    unsettled: Option<usize>,
}

/// One use of a name.
#[derive(Clone, Copy)]
struct Use<'e> {
    through: &'e [Hop],
    arguments: &'e [Expr],
    span: &'e Span,
}

impl Library {
    fn scope(&self, id: ScopeId) -> Option<&Scope> {
        self.scopes.get(id.checked_sub(1)?)
    }

    pub(super) fn own_variables(&self, id: ScopeId) -> Option<InstanceVariables> {
        let scope = self.scope(id).filter(|scope| scope.has_own_variables)?;
        Some(InstanceVariables { scope: id as u32, count: scope.instance.substitutions.len() as u32 })
    }

    fn lifted(&self, id: ScopeId) -> Arc<[Arc<Symbol>]> {
        self.scope(id).map_or_else(Arc::default, |scope| Arc::clone(&scope.lifted))
    }
}

impl Compiler<'_> {
    pub(super) fn apply(&mut self, reference: &Reference, arguments: &[Expr], span: &Span) -> Result<Node> {
        if reference.through.is_empty() && self.body.local(&reference.symbol).is_some() {
            let arguments = self.all(arguments)?;
            return self.local(&reference.symbol, arguments, span);
        }
        self.global(self.body.scope, reference, arguments, span)
    }

    /// An operator that is passed by name.
    pub(super) fn operator(&mut self, reference: &Reference, span: &Span) -> Result<Node> {
        if reference.symbol.parameters.is_empty() || self.body.local(&reference.symbol).is_some() {
            return self.apply(reference, &[], span);
        }
        let (parameters, body) = spelled_out(reference, span);
        self.lambda(&parameters, &body, span)
    }

    fn local(&mut self, symbol: &Symbol, arguments: Box<[Node]>, span: &Span) -> Result<Node> {
        let missing = || Error::input(format!("`{}` has no meaning here", symbol.name)).at(span);
        let local = self.body.local(symbol).ok_or_else(missing)?.clone();
        if local.constant.is_none() {
            let is_operator = !symbol.parameters.is_empty();
            self.body.mentions.push(Mention { frame: local.frame, index: local.index, is_operator });
        }
        let place = self.body.place(local.frame, local.index);
        let facts = Facts { outermost: local.frame, ..local.facts };
        if let Some(Op::Literal(value)) = local.constant.as_ref().map(|constant| &constant.node.op) {
            return Ok(self.node(Op::Literal(value.clone()), span));
        }
        Ok(match (&local.constant, local.part) {
            (Some(constant), _) => self.node_with(local.facts, Op::Constant(Arc::clone(constant)), span),
            (_, Some(part)) => {
                let position = self.node(Op::Literal(Value::int(part as i32 + 1)), span);
                self.node(Op::Index(Box::new([self.node_with(facts, Op::Local(place), span), position])), span)
            }
            _ if arguments.is_empty() => self.node_with(facts, Op::Local(place), span),
            _ => self.node_with(facts::of_call(facts, &arguments), Op::CallLocal(place, arguments), span),
        })
    }

    fn global(&mut self, mut scope: ScopeId, reference: &Reference, arguments: &[Expr], span: &Span) -> Result<Node> {
        self.check_stack(span)?;
        let symbol = &reference.symbol;
        for hop in &reference.through {
            scope = self.inside(scope, &hop.instance, symbol);
        }
        let site = Use { through: &reference.through, arguments, span };
        if symbol.kind != SymbolKind::Definition {
            while let Some(Scope { parent, instance, .. }) = self.library.scope(scope) {
                if let Some(at) = instance.substitutions.iter().position(|(declared, _)| declared.id == symbol.id) {
                    let node = self.substituted(scope, *parent, symbol, &instance.substitutions[at].1.clone(), site)?;
                    return Ok(
                        match self.library.own_variables(scope).filter(|_| symbol.kind == SymbolKind::Variable) {
                            Some(variables) => self.node(Op::Substituted(variables, at as u32, Box::new(node)), span),
                            None => node,
                        },
                    );
                }
                scope = *parent;
            }
        }
        match self.model.replacements.of(self.model.spec(), reference) {
            Some(Replacement::Definition(other)) => self.global(ROOT, other, arguments, span),
            Some(Replacement::Value(value)) => Ok(self.node(Op::Literal(value.clone()), span)),
            Some(Replacement::Table(rows)) => {
                let mut arms = Vec::new();
                for (key, value) in rows {
                    let given = Op::Tuple(self.all(arguments)?);
                    let sides = Box::new([self.node(given, span), self.node(Op::Literal(key.clone()), span)]);
                    arms.push([self.node(Op::Equal(sides), span), self.node(Op::Literal(value.clone()), span)]);
                }
                let other = self.original(scope, symbol, site)?;
                Ok(self.node(Op::Case(arms.into(), Some(Box::new(other))), span))
            }
            None => self.original(scope, symbol, site),
        }
    }

    fn original(&mut self, scope: ScopeId, symbol: &Arc<Symbol>, site: Use) -> Result<Node> {
        let spec = self.model.spec();
        if let Some(variable) = spec.variables().iter().position(|variable| variable.id == symbol.id) {
            return Ok(self.node(Op::Variable(variable), site.span));
        }
        let Some(definition) = spec.definition(symbol) else {
            return Ok(self.node(Op::Fail(super::bindings::unbound(symbol).at(site.span)), site.span));
        };
        if let Some(native) = natives::find(spec, definition) {
            let native = native.given(symbol, site.arguments);
            if native.has_effects() {
                self.model.note_effects();
            }
            let op = native.applied(symbol, self.all(site.arguments)?, site.span);
            return Ok(self.node_with(facts::of(&op).with(native.facts()), op, site.span));
        }
        let body = if is_recursive_function(definition) { naming_itself(definition) } else { definition.body.clone() };
        self.call((scope, symbol.id, 0), scope, &definition.parameters, &body, site)
    }

    fn substituted(&mut self, scope: ScopeId, outer: ScopeId, symbol: &Symbol, expr: &Expr, site: Use) -> Result<Node> {
        let (parameters, body) = match &*expr.kind {
            ExprKind::Lambda(parameters, body) => (parameters.clone(), body.clone()),
            ExprKind::Operator(reference) => spelled_out(reference, &expr.span),
            _ => (Vec::new(), expr.clone()),
        };
        self.call((scope, symbol.id, 0), outer, &parameters, &body, site)
    }

    /// Calls the procedure with this key, whose body is read in `home`.
    fn call(&mut self, key: Key, home: ScopeId, parameters: &[Arc<Symbol>], body: &Expr, site: Use) -> Result<Node> {
        let lifted = self.library.lifted(key.0);
        let parameters: Box<[_]> = lifted.iter().chain(parameters).cloned().collect();
        // The usual procedure serves the formulas that are not specialised too.
        let specialiser = self.specialiser.take();
        let usual = self.callee(key, home, (&parameters, &[]), body);
        self.specialiser = specialiser;
        let (mut procedure, mut callee) = usual?;
        if let Some(leaf) = self.leaf_of(&procedure, callee, site.span) {
            return Ok(leaf);
        }
        let mut arguments = Vec::new();
        for symbol in &*lifted {
            let mut given = site.through.iter().flat_map(|hop| hop.instance.parameters.iter().zip(&hop.arguments));
            arguments.push(match given.find(|(parameter, _)| parameter.id == symbol.id) {
                Some((_, argument)) => self.expression(argument)?,
                None => self.local(symbol, Box::default(), site.span)?,
            });
        }
        arguments.extend(self.all(site.arguments)?);
        if arguments.len() != procedure.parameters.len() {
            return Err(Error::input("this is given the wrong number of arguments")
                .at(site.span)
                .label(&body.span, "for this"));
        }
        if let Some(constants) = self.constant_arguments(&arguments) {
            let is_action = callee.level == Level::Action && callee.shape == Shape::Plain;
            if is_action && self.has_room() && constants.iter().all(Option::is_some) {
                return self.action_in_place(Body::new(home, &parameters, PASSED), &constants, body);
            }
            let key = (key.0, key.1, self.library.argument_lists.number(&constants));
            (procedure, callee) =
                self.in_callee(|compiler| compiler.callee(key, home, (&parameters, &constants), body))?;
            if let Some(leaf) = self.leaf_of(&procedure, callee, site.span) {
                return Ok(leaf);
            }
        }
        let inlined = procedure.body.get().and_then(|body| self.inlined(body, &arguments)).map(Box::new);
        let node = self.node_with(facts::of_call(callee, &arguments), Op::Call(procedure, arguments.into()), site.span);
        let is_path = inlined.as_ref().is_some_and(|body| body.facts.is_path);
        Ok(if matches!(node.op, Op::Call(..)) {
            Node { inlined, facts: Facts { is_path, ..node.facts }, ..node }
        } else {
            node
        })
    }

    /// The procedure with this key, and the facts of its body as far as they are known.
    fn callee(
        &mut self,
        key: Key,
        home: ScopeId,
        parameters: Parameters,
        body: &Expr,
    ) -> Result<(Arc<Procedure>, Facts)> {
        if !self.library.procedures.contains_key(&key) {
            self.procedure(key, home, parameters, body)?;
        }
        let CompiledProcedure { procedure, facts, unsettled } = &self.library.procedures[&key];
        let Some(position) = *unsettled else { return Ok((Arc::clone(procedure), *facts)) };
        self.library.oldest_reached = self.library.oldest_reached.min(position);
        let shape = facts::shape_before_compiling(body);
        Ok((Arc::clone(procedure), Facts { shape, unsettled: true, costly: true, ..PASSED }))
    }

    /// A body that needs no call.
    fn leaf_of(&self, procedure: &Procedure, facts: Facts, span: &Span) -> Option<Node> {
        match &procedure.body.get()?.op {
            Op::Variable(variable) => Some(self.node(Op::Variable(*variable), span)),
            Op::Literal(value) => Some(self.node(Op::Literal(value.clone()), span)),
            Op::Constant(constant) => Some(self.node_with(facts, Op::Constant(Arc::clone(constant)), span)),
            _ => None,
        }
    }

    /// Procedures that call each other are settled together, when the first of them is done.
    fn procedure(&mut self, key: Key, home: ScopeId, (parameters, constants): Parameters, body: &Expr) -> Result<()> {
        let (position, parameters) = (self.library.unsettled.len(), Box::from(parameters));
        let caller = std::mem::replace(&mut self.body, Body::new(home, &parameters, PASSED));
        self.fix_parameters(constants, &body.span);
        let reached_before = std::mem::replace(&mut self.library.oldest_reached, position);
        let procedure = Arc::new(Procedure { parameters, body: OnceLock::new(), takes_values: AtomicBool::new(false) });
        let entry =
            CompiledProcedure { procedure: Arc::clone(&procedure), facts: Facts::CONSTANT, unsettled: Some(position) };
        self.library.procedures.insert(key, entry);
        self.library.unsettled.push(key);

        let first_site = self.library.unsettled_sites.len();
        let mut node = self.expression(body)?;
        if procedure.parameters.is_empty() {
            node = self.cached_if_constant(node);
        }
        if node.facts.costly || node.facts.level == Level::Action {
            node = self.with_site(node, 0);
        }
        self.body = caller;
        let library = &mut *self.library;
        library.procedures.entry(key).and_modify(|entry| entry.facts = Facts { outermost: u32::MAX, ..node.facts });
        procedure.body.get_or_init(|| node);
        if library.oldest_reached >= position {
            let group = library.unsettled.split_off(position);
            let shared = group.iter().fold(Facts::CONSTANT, |all, key| all.with(library.procedures[key].facts));
            for key in group {
                let procedure = &library.procedures[&key].procedure;
                let is_first_order = procedure.parameters.iter().all(|parameter| parameter.parameters.is_empty());
                procedure.takes_values.store(is_first_order && !shared.shifts, Relaxed);
                let settle = |entry: &mut CompiledProcedure| {
                    (entry.facts, entry.unsettled) = (Facts { unsettled: false, ..entry.facts.with(shared) }, None)
                };
                library.procedures.entry(key).and_modify(settle);
            }
            library.unsettled_sites.split_off(first_site).iter().for_each(|site| self.settle_site(site, shared));
        }
        self.library.oldest_reached = self.library.oldest_reached.min(reached_before);
        Ok(())
    }

    fn inside(&mut self, parent: ScopeId, instance: &Arc<Instance>, entry: &Symbol) -> ScopeId {
        if instance.substitutions.is_empty() {
            return parent;
        }
        let keys = [None, Some(entry.id)].map(|entry| (parent, instance.id, entry));
        if let Some(&known) = keys.iter().find_map(|key| self.library.scope_ids.get(key)) {
            return known;
        }
        let mut lifted = self.library.lifted(parent).to_vec();
        lifted.extend(instance.parameters.iter().cloned());
        instance.substitutions.iter().for_each(|(_, expr)| self.capture(expr, &mut lifted));
        let only_renames = renames(instance) && self.library.scope(parent).is_none_or(|outer| outer.only_renames);
        let has_own_variables = !only_renames && mentions_enabled(self.model.spec(), &instance.module);
        let (instance, lifted) = (Arc::clone(instance), lifted.into());
        // In `I!Op(I!A)`, an `ENABLED` in `Op` does not bind the variables of `A`, which are already substituted.
        self.library.scope_ids.insert(keys[usize::from(has_own_variables)], self.library.scopes.len() + 1);
        self.library.scopes.push(Scope { parent, instance, lifted, only_renames, has_own_variables });
        self.library.scopes.len()
    }

    fn capture(&self, expr: &Expr, captured: &mut Vec<Arc<Symbol>>) {
        if let ExprKind::Apply(Reference { through, symbol }, _) | ExprKind::Operator(Reference { through, symbol }) =
            &*expr.kind
        {
            let is_local = symbol.kind != SymbolKind::Definition && self.body.local(symbol).is_some();
            if is_local && captured.iter().all(|known| known.id != symbol.id) {
                captured.push(Arc::clone(symbol));
            }
            let substitutions = through.first().into_iter().flat_map(|hop| &hop.instance.substitutions);
            substitutions.for_each(|(_, expr)| self.capture(expr, captured));
        }
        expr.each_child(|child| self.capture(child, captured));
    }
}

/// Whether each variable of the instance stands for a different variable.
fn renames(instance: &Instance) -> bool {
    let mut taken = Vec::new();
    let mut variables = instance.substitutions.iter().filter(|(declared, _)| declared.kind == SymbolKind::Variable);
    variables.all(|(_, expr)| match &*expr.kind {
        ExprKind::Apply(Reference { symbol, .. }, _) if symbol.kind == SymbolKind::Variable => {
            let is_new = !taken.contains(&symbol.id);
            taken.push(symbol.id);
            is_new
        }
        _ => false,
    })
}

/// In the module, or in one that it extends.
fn mentions_enabled(spec: &Spec, module: &str) -> bool {
    fn is_in(expr: &Expr) -> bool {
        let mut found = matches!(*expr.kind, ExprKind::Unary(Unary::Enabled, _));
        expr.each_child(|child| found = found || is_in(child));
        found
    }
    spec.module(module).is_some_and(|module| {
        module.definitions().iter().any(|definition| is_in(&definition.body))
            || module.extends.iter().any(|base| mentions_enabled(spec, base))
    })
}

/// `Op` as `LAMBDA a, b : Op(a, b)`.
fn spelled_out(reference: &Reference, span: &Span) -> (Vec<Arc<Symbol>>, Expr) {
    let count = reference.symbol.parameters.len();
    let parameters: Vec<_> =
        (1..=count).map(|position| Symbol::parameter(&format!("argument {position}"), span)).collect();
    let arguments = parameters.iter().map(|parameter| mention(parameter, span)).collect();
    (parameters, Expr::new(ExprKind::Apply(reference.clone(), arguments), span.clone()))
}

fn mention(symbol: &Arc<Symbol>, span: &Span) -> Expr {
    Expr::new(ExprKind::Apply(Reference { through: Vec::new(), symbol: Arc::clone(symbol) }, Vec::new()), span.clone())
}

fn is_recursive_function(definition: &Definition) -> bool {
    definition.recursive
        && definition.parameters.is_empty()
        && facts::shape_before_compiling(&definition.body) == Shape::Function
}

/// `LET f[x \in S] == e IN f`, whose frame remembers the points that have been computed.
fn naming_itself(definition: &Arc<Definition>) -> Expr {
    let span = &definition.body.span;
    Expr::new(ExprKind::Let(vec![Arc::clone(definition)], mention(&definition.symbol, span)), span.clone())
}
