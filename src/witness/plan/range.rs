//! The arguments with which `next` takes an action.

use tla::{self, Argument, CallSite};

use super::{Code, Variant, code};
use crate::witness::script::tokens::tokens;

/// One layer around a formula.
#[derive(Clone, Debug)]
pub enum Clause {
    Bind { pattern: Code, set: Code },
    Guard(Code),
}

/// `body` for some values of the bound names at which the guards are true.
pub fn exists(clauses: &[Clause], body: Vec<Code>) -> Code {
    Code::all(conjuncts(clauses, body))
}

/// The same, as the items of a `/\` list.
pub fn conjuncts(clauses: &[Clause], body: Vec<Code>) -> Vec<Code> {
    clauses.iter().rev().fold(body, |mut body, clause| match clause {
        Clause::Bind { pattern, set } => {
            vec![Code::hang(code![r"\E ", pattern, r" \in ", set, " :"], Code::all(body))]
        }
        Clause::Guard(guard) => {
            // In an action, TLC evaluates both sides of a bare `\/`. As a value, it stops at the first true one.
            body.insert(0, code![guard.as_operand(), " = TRUE"]);
            body
        }
    })
}

/// The set of the values that `member` takes under the clauses.
pub fn image(clauses: &[Clause], member: Code) -> Code {
    clauses.iter().rev().fold(code!["{", member, "}"], |inner, clause| match clause {
        Clause::Bind { pattern, set } => code!["UNION {", inner.as_operand(), " : ", pattern, r" \in ", set, "}"],
        Clause::Guard(guard) => code!["IF ", guard, " THEN ", inner, " ELSE {}"],
    })
}

pub struct Range {
    /// The arguments that can be read off.
    pub positions: Vec<usize>,
    pub shape: Shape,
}

pub enum Shape {
    /// Each has a set of its own.
    Independent(Vec<Code>),
    /// The set of their tuples.
    Tuples(Code),
}

impl Variant {
    pub fn range(&self, action: &str) -> Option<Range> {
        let sites: Vec<&CallSite> = self.sites().iter().filter(|site| site.action == action).collect();
        let is_plain = |&position: &usize| {
            sites
                .iter()
                .all(|site| matches!(site.arguments.get(position), Some(Argument::Bound(_) | Argument::Constant(_))))
        };
        let positions: Vec<usize> = (0..sites.first()?.arity).filter(is_plain).collect();
        if positions.is_empty() {
            return None;
        }
        if let [site] = sites[..]
            && let Some(sets) = independent(site, &positions)
        {
            return Some(Range {
                positions,
                shape: Shape::Independent(sets.iter().map(|set| self.names.apart(set)).collect()),
            });
        }
        let tuples = sites.iter().map(|site| {
            let arguments = positions.iter().map(|&position| self.site_argument(site, position));
            Some(image(&self.site_path(site)?, Code::tuple(arguments.collect::<Option<Vec<_>>>()?)).as_operand())
        });
        let tuples = Code::joined(tuples.collect::<Option<Vec<_>>>()?, r" \cup ");
        Some(Range { positions, shape: Shape::Tuples(tuples) })
    }

    /// The binders and guards on the path from `next` to a call site.
    pub fn site_path(&self, site: &CallSite) -> Option<Vec<Clause>> {
        let clause = |clause: &tla::Clause| match clause {
            tla::Clause::Bind { pattern, set } => {
                Clause::Bind { pattern: self.names.apart(pattern), set: self.names.apart(set) }
            }
            tla::Clause::Guard(guard) => Clause::Guard(self.names.apart(guard)),
        };
        Some(site.path.as_ref()?.iter().map(clause).collect())
    }

    pub fn site_argument(&self, site: &CallSite, position: usize) -> Option<Code> {
        match site.arguments.get(position)? {
            Argument::Bound(text) | Argument::Constant(text) | Argument::Other(Some(text)) => {
                Some(self.names.apart(text))
            }
            Argument::Other(None) => None,
        }
    }

    /// A step of the action, with whatever arguments `next` gives it.
    pub fn any_step_of(&self, action: &str) -> Option<Code> {
        let each = self.sites().iter().filter(|site| site.action == action).map(|site| {
            let arguments = (0..site.arity).map(|position| self.site_argument(site, position));
            let call = applied(code![action], arguments.collect::<Option<Vec<_>>>()?);
            Some(exists(&self.site_path(site)?, vec![call]))
        });
        Some(each.collect::<Option<Vec<_>>>()?).filter(|each| !each.is_empty()).map(Code::any)
    }
}

pub fn applied(action: Code, arguments: Vec<Code>) -> Code {
    if arguments.is_empty() { action } else { code![action, "(", Code::joined(arguments, ", "), ")"] }
}

fn independent<'a>(site: &'a CallSite, positions: &[usize]) -> Option<Vec<&'a str>> {
    let as_binder = |clause: &'a tla::Clause| match clause {
        tla::Clause::Bind { pattern, set } if !pattern.starts_with('<') => Some((pattern.as_str(), set.as_str())),
        _ => None,
    };
    let mut binders = site.path.as_ref()?.iter().map(as_binder).collect::<Option<Vec<_>>>()?;
    let is_bound = |name: &str| binders.iter().any(|(bound, _)| *bound == name);
    if binders.iter().any(|(_, set)| tokens(set, 0).any(|token| is_bound(token.text))) {
        return None;
    }
    let set_of = |&position: &usize| {
        let Argument::Bound(name) = &site.arguments[position] else { return None };
        Some(binders.remove(binders.iter().position(|(bound, _)| bound == name)?).1)
    };
    positions.iter().map(set_of).collect()
}
