//! The table of a variant's actions: the names by which steps go, with the arguments that `next` gives each.

use std::sync::Arc;

use tla::{CallSite, Expr, ExprKind, Level, Symbol};

use super::range::{self, Clause};
use super::{Code, Term, Variant, code};

/// An action that is one case of `next`, or of another such action.
pub struct ActionCase {
    pub name: String,
    pub parent: Option<usize>,
    /// Whether steps are shown by this name. Those below it are inner helpers, and those above only group actions.
    pub names_steps: bool,
}

pub struct ActionDefinition {
    pub parameter_names: Vec<String>,
    /// The set of the tuples of arguments that `next` gives it, as far as they can be read off.
    pub arguments: Option<Term>,
    pub has_all_arguments: bool,
    pub parameters: Vec<Arc<Symbol>>,
    /// A whole step of it, with `next` and the ghosts, in terms of the parameters.
    pub step: Expr,
}

impl Variant {
    /// Parents come before their children. An action that is applied at two places is listed twice.
    pub fn action_cases(&self) -> Vec<ActionCase> {
        let sites = self.sites();
        let mut cases: Vec<ActionCase> = Vec::new();
        // For each site, its position among the cases, and whether it only groups the actions below it.
        let mut listed: Vec<Option<(usize, bool)>> = Vec::new();
        for (number, site) in sites.iter().enumerate() {
            let parent = site.parent.map(|parent| (&sites[parent], listed[parent]));
            let names_steps = parent.is_none_or(|(_, listed)| listed.is_some_and(|(_, is_group)| is_group));
            let is_case =
                names_steps || parent.is_some_and(|(parent, listed)| listed.is_some() && self.is_case_of(site, parent));
            if is_case && self.site_arguments(site).is_some() {
                listed.push(Some((cases.len(), names_steps && self.is_group(number))));
                let parent = parent.and_then(|(_, listed)| Some(listed?.0));
                cases.push(ActionCase { name: site.action.clone(), parent, names_steps });
            } else {
                // A wrapper such as `Move(k, A)` cannot be written as a step, so the actions in it stand in its place.
                listed.push(parent.and_then(|(_, listed)| listed).filter(|_| names_steps));
            }
        }
        cases
    }

    /// Any action of the spec or of a `define`. Nothing if there is none of this name.
    pub fn action_definition(&self, name: &str) -> Option<ActionDefinition> {
        let sites: Vec<_> = self.sites().iter().filter(|site| site.action == name).collect();
        let definition = self.spec.lookup(name).and_then(|found| self.spec.definition(&found.symbol).cloned());
        let parameter_names: Vec<String> = match (&definition, sites.first()) {
            (Some(own), site) if site.is_some() || self.spec.level(&own.body) == Level::Action => {
                own.parameters.iter().map(|parameter| parameter.name.to_string()).collect()
            }
            (_, site) => (1..=site?.arity).map(|position| position.to_string()).collect(),
        };
        let sets: Vec<Code> =
            sites.iter().filter_map(|site| Some(self.site_arguments(site)?.code.as_operand())).collect();
        let has_all_arguments = parameter_names.is_empty() || !sets.is_empty() && sets.len() == sites.len();
        let tuples = if parameter_names.is_empty() { code!["{<< >>}"] } else { Code::joined(sets, r" \cup ") };
        let arguments = (!tuples.is_empty()).then(|| Term::new(&self.spec, tuples).ok()).flatten();

        let names: Vec<String> = (1..=parameter_names.len()).map(|at| self.names.fresh(&format!("arg{at}"))).collect();
        let parameters: Vec<_> = names.iter().map(|name| Symbol::parameter(name, &self.span)).collect();
        let call = range::applied(code![name], names.iter().map(|name| code![name]).collect());
        let written = sites.first().map_or(&self.span, |site| &site.span);
        let text = Code::all(std::iter::once(call).chain(self.every_step())).written_at(written);
        let step = self.spec.expression_with(&text.into_span(), &parameters).ok()?;
        Some(ActionDefinition { parameter_names, arguments, has_all_arguments, parameters, step })
    }

    fn site_arguments(&self, site: &CallSite) -> Option<Term> {
        let given = (0..site.arity).map(|position| self.site_argument(site, position)).collect::<Option<Vec<_>>>()?;
        let tuples = Term::new(&self.spec, range::image(&self.site_path(site)?, Code::tuple(given))).ok()?;
        (self.spec.level(&tuples.expr) <= Level::State).then_some(tuples)
    }

    /// Whether a site, which lies below nothing but such groups, says less of a step than the actions in it do.
    fn is_group(&self, number: usize) -> bool {
        let sites = self.sites();
        let site = &sites[number];
        let below = |parent: Option<usize>| (0..sites.len()).filter(move |&other| sites[other].parent == parent);
        let children: Vec<usize> = below(Some(number)).collect();
        let are_whole = children.iter().all(|&child| sites[child].whole);
        let binds_more = |&child: &usize| sites[child].path.as_ref().map(Vec::len) > site.path.as_ref().map(Vec::len);
        // As in `Next == \E i \in Node : Step(i)`, where every step would have the same name.
        let is_all_of_next = || {
            let mut upwards = std::iter::successors(Some(site), |site| site.parent.map(|up| &sites[up]));
            upwards.all(|site| below(site.parent).count() == 1)
        };
        match children[..] {
            [] => false,
            _ if site.arity > 0 && are_whole && children.len() > 1 && is_all_of_next() => true,
            _ if site.arity > 0 => are_whole && children.iter().all(|&child| self.is_pluscal_label(&sites[child])),
            _ if site.parent.is_none() && site.action == self.next.code.text() => true,
            [child] => self.is_group(child) || are_whole && binds_more(&child) && sites[child].arity > 0,
            _ => are_whole || below(site.parent).count() == 1,
        }
    }

    /// Whether the action starts by testing for its own name, as in `a(self) == pc[self] = "a" /\ …`.
    fn is_pluscal_label(&self, site: &CallSite) -> bool {
        let definition = self.spec.lookup(&site.action).and_then(|found| self.spec.definition(&found.symbol).cloned());
        let Some(definition) = definition else { return false };
        let ExprKind::And(conjuncts) = &*definition.body.kind else { return false };
        matches!(conjuncts.first().map(|first| &*first.kind), Some(ExprKind::Binary(_, _, label))
            if matches!(&*label.kind, ExprKind::Str(text) if *text == definition.symbol.name))
    }

    /// Whether the child is all of its parent's step, and takes no whole message as an argument that the parent lacks.
    fn is_case_of(&self, site: &CallSite, parent: &CallSite) -> bool {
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

    /// Whether every step of the action, with arguments in its [`range::Range`], is a step of `next`.
    pub(super) fn implies_next(&self, action: &str) -> bool {
        let sites = self.sites();
        let is_whole = |site: &CallSite| {
            std::iter::successors(Some(site), |site| site.parent.map(|up| &sites[up])).all(|site| site.whole)
        };
        let own: Vec<&CallSite> = sites.iter().filter(|site| site.action == action).collect();
        let Some(first) = own.first().filter(|_| own.iter().all(|site| is_whole(site))) else { return false };
        let clauses = first.path.as_ref().map(Vec::len);
        match self.range(action) {
            None => first.arity == 0 && clauses == Some(0),
            Some(range) if range.positions.len() < first.arity => false,
            Some(range) => matches!(range.shape, range::Shape::Tuples(_)) || clauses == Some(first.arity),
        }
    }
}
