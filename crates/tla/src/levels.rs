//! The level of an expression, and SANY's rules on where each level may stand.

use std::sync::Arc;

use base::{Error, Result};
use smallvec::SmallVec;

use super::library;
use super::{Binary, Definition, Expr, ExprKind, Instance, Level, Reference, Symbol, SymbolId, SymbolKind, Unary};

type Ids = SmallVec<[SymbolId; 4]>;

/// A level, and how it depends on what is later put in for parameters and constants.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub level: Level,
    /// Those whose level the result takes on.
    pub follows: Ids,
    /// Those that end up under a prime.
    primed: Ids,
    /// Of a definition, its parameters in order.
    parameters: Ids,
}

pub fn of(expr: &Expr) -> Usage {
    LevelChecker::default().usage(expr)
}

/// Settles the levels of the definitions in what `visit` shows, and refuses the first fault.
pub fn settle(visit: impl Fn(&mut LevelChecker)) -> Result<()> {
    loop {
        let mut checker = LevelChecker { settling: true, ..LevelChecker::default() };
        visit(&mut checker);
        match checker.fault {
            Some(fault) => return Err(fault),
            None if checker.recursive && checker.changed => {}
            None => return Ok(()),
        }
    }
}

#[derive(Default)]
pub struct LevelChecker {
    settling: bool,
    /// A recursive definition is used before its level is known, so the rounds go on until nothing changes.
    recursive: bool,
    changed: bool,
    fault: Option<Error>,
}

impl Usage {
    fn at(level: Level) -> Self {
        Self { level, ..Self::default() }
    }

    fn add(&mut self, other: &Self) {
        self.level = self.level.max(other.level);
        include(&mut self.follows, &other.follows);
        include(&mut self.primed, &other.primed);
    }

    fn forget(&mut self, symbols: &[Arc<Symbol>]) {
        self.follows.retain(|id| symbols.iter().all(|symbol| symbol.id != *id));
        self.primed.retain(|id| symbols.iter().all(|symbol| symbol.id != *id));
    }

    /// The same at a level that no longer depends on anything.
    fn fixed(self, level: Level) -> Self {
        Self { primed: self.primed, ..Self::at(level) }
    }
}

#[inline]
fn include(ids: &mut Ids, more: &[SymbolId]) {
    for id in more {
        if !ids.contains(id) {
            ids.push(*id);
        }
    }
}

impl LevelChecker {
    pub fn definition(&mut self, definition: &Definition) {
        let mut usage = self.usage(&definition.body);
        usage.parameters = definition.parameters.iter().map(|parameter| parameter.id).collect();
        if matches!(&*definition.body.kind, ExprKind::Choose(..)) && library::is_built_in(&definition.span.file) {
            // A placeholder does not show that the result depends on every argument.
            usage.follows.clone_from(&usage.parameters);
        }
        let mut known = definition.symbol.usage.write();
        let size = |usage: &Usage| (usage.level, usage.follows.len(), usage.primed.len());
        if definition.recursive && usage.parameters.iter().any(|id| usage.primed.contains(id)) {
            let error =
                Error::input(format!("level error: the recursive `{}` primes a parameter", definition.symbol.name));
            self.fault.get_or_insert(error.at(&definition.span).help("pass the primed value as an argument instead"));
        }
        self.recursive |= definition.recursive;
        self.changed |= size(&known) != size(&usage);
        *known = usage;
    }

    pub fn assumption(&mut self, assumption: &Expr) {
        self.at_most(Level::Constant, assumption, "an assumption");
    }

    pub fn instance(&mut self, instance: &Instance) {
        let has_state = instance.substitutions.iter().any(|(symbol, _)| symbol.kind == SymbolKind::Variable);
        for (symbol, value) in &instance.substitutions {
            let most = match symbol.kind {
                SymbolKind::Variable => Level::State,
                _ if has_state => Level::Constant,
                _ => Level::Temporal,
            };
            self.at_most(most, value, &format!("what stands for `{}` of {}", symbol.name, instance.module));
        }
    }

    pub fn usage(&mut self, expr: &Expr) -> Usage {
        match &*expr.kind {
            ExprKind::Apply(reference, arguments) => self.applied(reference, arguments),
            ExprKind::Operator(reference) => self.applied(reference, &[]),
            ExprKind::Lambda(parameters, body) => {
                let mut usage = self.usage(body);
                usage.forget(parameters);
                usage
            }
            ExprKind::Let(definitions, body) => {
                if self.settling {
                    definitions.iter().for_each(|definition| self.definition(definition));
                }
                self.usage(body)
            }
            ExprKind::Unary(Unary::Prime, operand) => self.primed(operand, "what is primed"),
            ExprKind::Unary(Unary::Unchanged, operand) => self.primed(operand, "what is UNCHANGED"),
            ExprKind::Unary(Unary::Enabled, operand) => {
                self.at_most(Level::Action, operand, "what is ENABLED").fixed(Level::State)
            }
            ExprKind::Square(action, subscript) | ExprKind::Angle(action, subscript) => self.step(action, subscript),
            ExprKind::Temporal("WF" | "SF", operands) => self.step(&operands[1], &operands[0]).fixed(Level::Temporal),
            ExprKind::Unary(Unary::Always, _) | ExprKind::Temporal(..) => self.temporal(expr),
            ExprKind::Binary(Binary::Compose, ..) => self.combined(expr).fixed(Level::Action),
            ExprKind::Str(_) | ExprKind::Int(_) => Usage::default(),
            _ => self.combined(expr),
        }
    }

    fn combined(&mut self, expr: &Expr) -> Usage {
        use ExprKind::{And, Case, Exists, Forall, If, Or};
        let logical = matches!(*expr.kind, And(_) | Or(_) | ExprKind::Binary(Binary::Implies | Binary::Equivalent, ..));
        let takes_temporal = logical
            || matches!(*expr.kind, If(..) | Case(..) | Exists(..) | Forall(..) | ExprKind::Unary(Unary::Not, _));
        let (mut all, mut action) = (Usage::default(), None);
        expr.each_child(|child| {
            let usage =
                self.at_most(if takes_temporal { Level::Temporal } else { Level::Action }, child, "an operand here");
            action = action.or((usage.level == Level::Action).then_some(child));
            all.add(&usage);
        });
        if let Some(action) = action.filter(|_| logical && all.level == Level::Temporal) {
            self.bare_action(action);
        }
        all
    }

    fn temporal(&mut self, expr: &Expr) -> Usage {
        let mut all = Usage::default();
        expr.each_child(|child| {
            let usage = self.usage(child);
            let allowed = matches!(
                (&*expr.kind, &*child.kind),
                (ExprKind::Unary(..), ExprKind::Square(..))
                    | (ExprKind::Temporal("<>", _), ExprKind::Angle(..))
                    | (ExprKind::Temporal(r"\EE" | r"\AA", _), _)
            );
            if usage.level == Level::Action && !allowed {
                self.bare_action(child);
            }
            all.add(&usage);
        });
        all.fixed(Level::Temporal)
    }

    fn step(&mut self, action: &Expr, subscript: &Expr) -> Usage {
        let mut usage = self.primed(subscript, "a subscript");
        usage.add(&self.at_most(Level::Action, action, "what has a subscript"));
        usage.fixed(Level::Action)
    }

    fn primed(&mut self, operand: &Expr, what: &str) -> Usage {
        let mut usage = self.at_most(Level::State, operand, what);
        include(&mut usage.primed, &usage.follows);
        usage.fixed(Level::Action)
    }

    fn applied(&mut self, reference: &Reference, arguments: &[Expr]) -> Usage {
        let symbol = &reference.symbol;
        match symbol.kind {
            SymbolKind::Variable => return Usage::at(Level::State),
            SymbolKind::Bound => return Usage::default(),
            SymbolKind::Constant | SymbolKind::Parameter => {
                let mut usage = Usage { follows: Ids::from_slice(&[symbol.id]), ..Usage::default() };
                arguments.iter().for_each(|argument| usage.add(&self.usage(argument)));
                return usage;
            }
            SymbolKind::Definition | SymbolKind::LetDefinition => {}
        }
        let mut usage = symbol.usage.read().clone();
        let parameters = std::mem::take(&mut usage.parameters);
        let mut given: SmallVec<[_; 4]> = parameters.iter().copied().zip(arguments).collect();
        for hop in reference.through.iter().rev() {
            let is_used = |id: &SymbolId| usage.follows.contains(id) || usage.primed.contains(id);
            let substitutions = hop.instance.substitutions.iter().map(|(symbol, value)| (symbol.id, value));
            let used: Vec<_> = substitutions.filter(|(id, _)| is_used(id)).collect();
            let settling = std::mem::take(&mut self.settling);
            usage = self.substituted(usage, &used);
            self.settling = settling;
            given.extend(hop.instance.parameters.iter().map(|parameter| parameter.id).zip(&hop.arguments));
        }
        if arguments.is_empty() {
            usage.follows.retain(|id| !parameters.contains(id));
            usage.primed.retain(|id| !parameters.contains(id));
        }
        if self.settling && parameters.len() < arguments.len() {
            // The definition comes later, but those in its arguments must be settled in this round too.
            arguments.iter().for_each(|argument| drop(self.usage(argument)));
        }
        self.substituted(usage, &given)
    }

    fn substituted(&mut self, usage: Usage, given: &[(SymbolId, &Expr)]) -> Usage {
        if given.is_empty() {
            return usage;
        }
        let mut result = usage.clone();
        result.follows.retain(|id| given.iter().all(|(replaced, _)| replaced != id));
        result.primed.retain(|id| given.iter().all(|(replaced, _)| replaced != id));
        for (id, value) in given {
            let primed = usage.primed.contains(id);
            let value = self.at_most(
                if primed { Level::State } else { Level::Temporal },
                value,
                "an argument that gets primed",
            );
            include(&mut result.primed, &value.primed);
            if primed {
                include(&mut result.primed, &value.follows);
            }
            if usage.follows.contains(id) {
                result.add(&value);
            }
        }
        result
    }

    fn at_most(&mut self, most: Level, expr: &Expr, what: &str) -> Usage {
        let usage = self.usage(expr);
        if usage.level > most && self.fault.is_none() {
            let found = match usage.level {
                Level::Temporal => "is a temporal formula",
                Level::Action => "has primes",
                _ => "depends on variables",
            };
            let allowed = match most {
                Level::Constant => "must be constant",
                Level::State => "may use constants and unprimed variables only",
                _ => "cannot be temporal",
            };
            let error = Error::input(format!("level error: this {found}")).at(&expr.span);
            self.fault = Some(error.help(format!("{what} {allowed}")));
        }
        usage
    }

    fn bare_action(&mut self, action: &Expr) {
        let error = Error::input("level error: this action stands in a temporal formula").at(&action.span);
        self.fault.get_or_insert(error.help("write `[][A]_vars` or `<><<A>>_vars`"));
    }
}
