//! The actions of `next` by which a script can name a step.

use std::sync::Arc;

use base::Span;
use tla::{CallSite, Expr, Level, Symbol};

use super::range::{self, Clause};
use super::{Code, Term, Variant, code};

/// One place at which `next` applies an action. An action that is applied at two places is listed twice.
pub struct NamedAction {
    pub name: String,
    /// The action that this one is a case of.
    pub parent: Option<usize>,
    /// The set of the tuples of arguments that `next` gives it here.
    pub arguments: Term,
    pub parameters: Vec<Arc<Symbol>>,
    /// A whole step of it, with `next` and the ghosts, in terms of the parameters.
    pub step: Expr,
    pub span: Span,
}

impl Variant {
    /// Parents come before their children.
    pub fn named_actions(&self) -> Vec<NamedAction> {
        let sites = self.sites();
        let mut named = Vec::new();
        let mut listed_as: Vec<Option<usize>> = Vec::new();
        for site in sites {
            let parent = site.parent.map(|parent| (&sites[parent], listed_as[parent]));
            let is_case = parent.is_none_or(|(parent, listed)| listed.is_some() && self.is_case_of(site, parent));
            let action = is_case.then(|| self.named(site, parent.and_then(|(_, listed)| listed))).flatten();
            listed_as.push(action.is_some().then_some(named.len()));
            named.extend(action);
        }
        named
    }

    /// Whether the child names a step better than its parent: it is not a mere part of the parent's step, and it
    /// does not take a whole message as an argument where the parent takes none.
    fn is_case_of(&self, site: &CallSite, parent: &CallSite) -> bool {
        if parent.arity == 0 && (parent.parent.is_none() || parent.action.ends_with("Next")) {
            return true;
        }
        let binders = |site: &CallSite| -> Vec<Clause> {
            self.site_path(site).into_iter().flatten().filter(|clause| matches!(clause, Clause::Bind { .. })).collect()
        };
        let own = binders(site);
        let is_constant = || {
            let sets = Term::new(&self.spec, range::image(&own, code!["TRUE"]));
            sets.is_ok_and(|sets| self.spec.level(&sets.expr) == Level::Constant)
        };
        site.whole && (parent.arity == 0 || own.len() == binders(parent).len() || is_constant())
    }

    fn named(&self, site: &CallSite, parent: Option<usize>) -> Option<NamedAction> {
        let given = (0..site.arity).map(|position| self.site_argument(site, position)).collect::<Option<Vec<_>>>()?;
        let arguments = Term::new(&self.spec, range::image(&self.site_path(site)?, Code::tuple(given))).ok()?;
        if self.spec.level(&arguments.expr) > Level::State {
            return None;
        }
        let names: Vec<String> = (1..=site.arity).map(|position| self.names.fresh(&format!("arg{position}"))).collect();
        let parameters: Vec<_> = names.iter().map(|name| Symbol::parameter(name, &site.span)).collect();
        let call = range::applied(code![site.action], names.iter().map(|name| code![name]).collect());
        let text = Code::all(std::iter::once(call).chain(self.every_step())).written_at(&site.span);
        let step = self.spec.expression_with(&text.into_span(), &parameters).ok()?;
        Some(NamedAction { name: site.action.clone(), parent, arguments, parameters, step, span: site.span.clone() })
    }
}
