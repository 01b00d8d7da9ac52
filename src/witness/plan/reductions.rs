//! A cfg's `VIEW` and `SYMMETRY` were written for the cfg's own checks. They must not hide what a script adds.

use std::collections::BTreeSet;

use base::Span;
use rustc_hash::FxHashSet;
use tla::{Binary, Bound, Expr, ExprKind, SymbolId, Unary};

use super::{Code, Plan, Term, Variant, code};

/// What the script, and not the cfg, brings into a search.
#[derive(Default)]
pub struct Additions {
    /// Checks, constraints and requirements.
    pub tests: Vec<Expr>,
    /// `next`, the ghosts' updates, and what stands in for constants and definitions.
    pub definitions: Vec<Expr>,
}

/// Which variables some formulas read.
struct Reads<'a> {
    variant: &'a Variant,
    /// Whether `v' = e` is taken to assign `v`, and not to test it.
    assigns: bool,
    /// Each variable that is read, with the one whose next value it goes into, if it only does that.
    found: BTreeSet<(usize, Option<usize>)>,
    visited: FxHashSet<(SymbolId, Option<usize>)>,
}

impl Plan {
    pub fn additions(&self) -> Additions {
        let variant = &self.variant;
        let is_own = |span: &Span| variant.places.config.as_ref() != Some(&span.written().file.path);
        let checks = variant.checks.iter().filter(|check| is_own(&check.span));
        let checks = checks.flat_map(|check| {
            check.always.iter().chain(&check.step).chain(check.liveness.iter().map(|part| &part.property))
        });
        let constraints = variant.bounds.constraints.iter().filter(|constraint| is_own(&constraint.span()));
        let through = self.declared.as_ref().and_then(|declared| declared.through);
        let watches =
            self.watches.iter().enumerate().filter(|(at, watch)| watch.until.is_none() || through == Some(*at));
        let tests = checks.chain(constraints).chain(watches.map(|(_, watch)| &watch.term));

        let replacements = variant.bindings.iter().filter(|binding| is_own(&binding.name.span)).filter_map(|binding| {
            let Bound::Definition(by) = &binding.to else { return None };
            Some(variant.spec.definition(&variant.spec.lookup(&by.name)?.symbol)?.body.clone())
        });
        let ghosts =
            variant.ghosts.iter().filter_map(|ghost| Some(Term::new(&variant.spec, ghost.update.clone()).ok()?.expr));
        let next = variant.has_own_next.then(|| variant.next.expr.clone());
        Additions {
            tests: tests.map(|term| term.expr.clone()).collect(),
            definitions: replacements.chain(ghosts).chain(next).collect(),
        }
    }

    /// The cfg's `VIEW`, with the ghosts and [`Self::joined_to_view`].
    pub fn view(&self) -> Option<Code> {
        let view = self.variant.bounds.view.as_ref()?.code.clone();
        let ghosts = self.variant.ghosts.iter().map(|ghost| code![ghost.name]);
        Some(Code::tuple([view].into_iter().chain(ghosts).chain(self.joined_to_view().iter().map(|name| code![name]))))
    }

    /// The variables that the view hides and the script's additions read, with all that can influence them.
    pub fn joined_to_view(&self) -> Vec<base::Name> {
        let variant = &*self.variant;
        let Some(view) = &variant.bounds.view else { return Vec::new() };
        let (names, additions) = (variant.variables(), self.additions());
        let mut shown = BTreeSet::from_iter((0..names.len()).filter(|&at| variant.is_ghost(&names[at])));
        variant.list_variables(&view.expr, &mut shown, 0);
        let read = [Reads::of(variant, &additions.tests, false), Reads::of(variant, &additions.definitions, true)];
        let matters = |(source, target): &(usize, Option<usize>)| Some(*source) != *target && !shown.contains(source);
        let mut joined: BTreeSet<usize> =
            read.into_iter().flatten().filter(matters).map(|(source, _)| source).collect();
        let flows = Reads::of(variant, std::slice::from_ref(&variant.next.expr), true);
        let feeds = |joined: &BTreeSet<usize>, target: &Option<usize>| {
            target.map_or(!joined.is_empty(), |target| joined.contains(&target))
        };
        while let Some(&(source, _)) =
            flows.iter().find(|flow| matters(flow) && !joined.contains(&flow.0) && feeds(&joined, &flow.1))
        {
            joined.insert(source);
        }
        joined.into_iter().map(|at| names[at].clone()).collect()
    }
}

impl Variant {
    fn variable_position(&self, expr: &Expr) -> Option<usize> {
        let ExprKind::Apply(reference, _) = &*expr.kind else { return None };
        self.spec.variables().iter().position(|variable| variable.id == reference.symbol.id)
    }

    /// The body of a definition that is applied without an override or an instance's substitutions.
    fn plain_body(&self, expr: &Expr) -> Option<(SymbolId, &Expr)> {
        let (ExprKind::Apply(reference, _) | ExprKind::Operator(reference)) = &*expr.kind else { return None };
        let is_replaced =
            self.bindings.iter().any(|binding| binding.name.name.rsplit('!').next() == Some(&reference.symbol.name));
        let is_plain = !is_replaced && reference.through.iter().all(|hop| hop.instance.substitutions.is_empty());
        self.spec
            .definition(&reference.symbol)
            .filter(|_| is_plain)
            .map(|definition| (reference.symbol.id, &definition.body))
    }

    /// Adds the variables that stand whole in a tuple, and says whether it holds nothing else.
    fn list_variables(&self, expr: &Expr, found: &mut BTreeSet<usize>, depth: usize) -> bool {
        const DEEPEST: usize = 32;
        match (&*expr.kind, self.variable_position(expr), self.plain_body(expr)) {
            _ if depth > DEEPEST => false,
            (_, Some(variable), _) => {
                found.insert(variable);
                true
            }
            (ExprKind::Tuple(items), ..) => {
                items.iter().filter(|item| !self.list_variables(item, found, depth + 1)).count() == 0
            }
            (ExprKind::Apply(_, arguments), _, Some((_, body))) if arguments.is_empty() => {
                self.list_variables(body, found, depth + 1)
            }
            _ => false,
        }
    }
}

impl<'a> Reads<'a> {
    fn of(variant: &'a Variant, formulas: &[Expr], assigns: bool) -> BTreeSet<(usize, Option<usize>)> {
        let mut reads = Self { variant, assigns, found: BTreeSet::new(), visited: FxHashSet::default() };
        formulas.iter().for_each(|formula| reads.visit(formula, None));
        reads.found
    }

    fn visit(&mut self, expr: &Expr, target: Option<usize>) {
        let (variant, assigns) = (self.variant, self.assigns && target.is_none());
        match &*expr.kind {
            ExprKind::Square(action, _) => return self.visit(action, target),
            ExprKind::Unary(Unary::Unchanged, kept)
                if assigns && variant.list_variables(kept, &mut BTreeSet::new(), 0) =>
            {
                return;
            }
            ExprKind::Binary(Binary::Equal | Binary::In, left, right) if assigns => {
                if let ExprKind::Unary(Unary::Prime, inner) = &*left.kind
                    && let Some(variable) = variant.variable_position(inner)
                {
                    return self.visit(right, Some(variable));
                }
            }
            ExprKind::Apply(..) | ExprKind::Operator(_) => match variant.plain_body(expr) {
                Some((symbol, body)) if self.visited.insert((symbol, target)) => self.visit(body, target),
                Some(_) => {}
                // A variable, or a name behind which every mention counts.
                None => {
                    variant.reaches(&[expr], |inner| {
                        self.found.extend(variant.variable_position(inner).map(|source| (source, target)));
                        false
                    });
                }
            },
            _ => {}
        }
        expr.each_child(|child| self.visit(child, target));
    }
}
