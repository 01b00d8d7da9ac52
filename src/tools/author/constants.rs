//! Small values for the constants that no cfg binds, guessed from how the spec uses them.

use base::{Error, Result, did_you_mean};
use indexmap::IndexSet;
use tla::{Binary, Config, Expr, ExprKind, Spec, Symbol, Unary};

use crate::witness::plan::{Code, is_identifier};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    /// A set of sets of another constant's members, as quorums are.
    Majorities,
    Number,
    Set,
    Truth,
    Value,
}

pub struct Guesses {
    /// The lines for the constants that were given.
    given: String,
    /// For each of the others, its name and the lines that could bind it, the likeliest first.
    open: Vec<(String, Vec<String>)>,
}

impl Guesses {
    /// `size` is the number of members of a set, and the likeliest number.
    pub fn new(spec: &Spec, config: &Config, given: &[(String, String)], size: usize) -> Result<Self> {
        if let Some((name, _)) = given.iter().find(|(name, _)| spec.lookup(name).is_none()) {
            let nearest = did_you_mean(name, spec.constants().iter().map(|constant| &*constant.name));
            return Err(Error::input(format!("there is no constant `{name}`")).maybe_help(nearest));
        }
        let is_open = |constant: &&std::sync::Arc<Symbol>| {
            constant.parameters.is_empty()
                && config.bindings.iter().all(|binding| binding.name.name != constant.name)
                && given.iter().all(|(name, _)| **name != *constant.name)
        };
        let open: Vec<(&str, Sort)> =
            spec.constants().iter().filter(is_open).map(|constant| (&*constant.name, sort(spec, constant))).collect();
        let sets: Vec<&str> = spec
            .constants()
            .iter()
            .filter(|constant| sort(spec, constant) == Sort::Set)
            .map(|constant| &*constant.name)
            .collect();
        let mut stems = Vec::new();
        let open = open.iter().map(|&(name, sort)| {
            let usual = options(name, sort, &sets, &members(name, spec, &mut stems, size), size);
            let (first, last) = assumed(spec, name, sort);
            let bound = |value: String| format!("const {name} = {value}\n");
            let all: IndexSet<String> =
                first.into_iter().map(bound).chain(usual).chain(last.into_iter().map(bound)).collect();
            (name.to_owned(), Vec::from_iter(all))
        });
        Ok(Self {
            given: given.iter().map(|(name, value)| given_lines(name, value, spec)).collect(),
            open: open.collect(),
        })
    }

    /// The likeliest values, then those that differ from them in one constant, then in two.
    pub fn attempts(&self) -> impl Iterator<Item = String> {
        let open = self.open.iter().enumerate();
        let changes: Vec<(usize, usize)> = open
            .flat_map(|(constant, (_, options))| (1..options.len()).map(move |option| (constant, option)))
            .collect();
        let pairs = changes.iter().flat_map(|&first| {
            changes.iter().filter(move |second| first.0 < second.0).map(move |&second| vec![first, second])
        });
        let all: Vec<Vec<(usize, usize)>> = std::iter::once(Vec::new())
            .chain(changes.iter().map(|&change| vec![change]))
            .chain(pairs.take(1000))
            .collect();
        all.into_iter().map(move |changes| {
            let option =
                |constant: usize| changes.iter().find(|change| change.0 == constant).map_or(0, |change| change.1);
            let guessed = self.open.iter().enumerate().map(|(constant, (_, options))| &*options[option(constant)]);
            let heading = if self.open.is_empty() { "" } else { "\\* No cfg gives these, so they are guesses.\n" };
            format!("{}{heading}{}", self.given, guessed.collect::<String>())
        })
    }

    pub fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    pub fn blame(&self, error: Error) -> Error {
        let names: Vec<&str> = self.open.iter().map(|(name, _)| name.as_str()).collect();
        let help = format!(
            "no values that were guessed for {} will do; give them with --const NAME=EXPR, or name a cfg with --config",
            names.join(", ")
        );
        error.maybe_help((!names.is_empty()).then_some(help))
    }
}

/// A name in the value that the spec lacks is a model value, as in a cfg.
fn given_lines(name: &str, value: &str, spec: &Spec) -> String {
    if name == value {
        return format!("values {name}\n");
    }
    let text = crate::witness::plan::code![value].into_span();
    let is_listing = !value.contains([':', '(', '[']);
    let new: IndexSet<&str> = crate::witness::plan::names_in(&text)
        .filter(|word| is_listing && !spec.uses_name(word) && is_identifier(word))
        .collect();
    let values = if new.is_empty() { String::new() } else { format!("values {}\n", Vec::from_iter(new).join(", ")) };
    format!("{values}const {name} = {value}\n")
}

fn options(name: &str, sort: Sort, sets: &[&str], members: &str, size: usize) -> Vec<String> {
    let bound = |value: &str| format!("const {name} = {value}\n");
    let others = || sets.iter().rev().filter(|set| **set != name);
    let of_sort = |sort| match sort {
        Sort::Majorities => others()
            .map(|set| bound(&format!(r"{{some \in SUBSET {set} : 2 * Cardinality(some) > Cardinality({set})}}")))
            .collect(),
        Sort::Number => [&*size.to_string(), "1", "2", "3", "0", "4"].map(bound).to_vec(),
        Sort::Set => [format!("values {members}\n{}", bound(&format!("{{{members}}}"))), bound(&format!("1..{size}"))]
            .into_iter()
            .chain(others().map(|set| bound(set)))
            // An empty set makes most models trivial, so it is the last guess of all.
            .chain((size == 1).then(|| bound("{}")))
            .collect(),
        Sort::Truth => ["FALSE", "TRUE"].map(bound).to_vec(),
        Sort::Value => [format!("values {name}\n")]
            .into_iter()
            .chain(others().map(|set| bound(&format!(r"CHOOSE some \in {set} : TRUE"))))
            .collect(),
    };
    let rest = [Sort::Set, Sort::Number, Sort::Value, Sort::Truth].into_iter().filter(|other| *other != sort);
    of_sort(sort).into_iter().chain(rest.filter_map(|other| of_sort(other).into_iter().next())).collect()
}

/// `s1, s2, s3` for `Servers`, or longer names where those are taken.
fn members(name: &str, spec: &Spec, taken: &mut Vec<String>, size: usize) -> String {
    let lower = name.to_lowercase();
    let stems = (1..=lower.len()).map(|length| lower[..length].to_owned()).chain([format!("{name}_")]);
    let is_free =
        |stem: &String| !taken.contains(stem) && (1..=size).all(|number| !spec.uses_name(&format!("{stem}{number}")));
    let stem = stems.into_iter().find(is_free).unwrap_or(lower.clone());
    taken.push(stem.clone());
    (1..=size).map(|number| format!("{stem}{number}")).collect::<Vec<_>>().join(", ")
}

/// The values that the spec's assumptions suggest: those to try before the usual ones of its sort, and those after.
fn assumed(spec: &Spec, name: &str, sort: Sort) -> (Vec<String>, Vec<String>) {
    let modules = spec.modules().iter().filter(|module| !module.built_in);
    let mut pending: Vec<&Expr> = modules.flat_map(|module| &module.assumptions).collect();
    let text = |expr: &Expr| Code::of(&expr.span).text().split_whitespace().collect::<Vec<_>>().join(" ");
    let is_it = |expr: &Expr| name_of(expr) == Some(name);
    let (mut first, mut last) = (Vec::new(), Vec::new());
    while let Some(expr) = pending.pop() {
        match &*expr.kind {
            ExprKind::And(operands) | ExprKind::Or(operands) => pending.extend(operands.iter().rev()),
            ExprKind::Binary(Binary::Equal, left, value) if is_it(left) => first.push(text(value)),
            ExprKind::Binary(Binary::In, left, set) if is_it(left) => match &*set.kind {
                ExprKind::Set(members) => first.extend(members.iter().map(text)),
                _ => {
                    let list = if sort == Sort::Value { &mut first } else { &mut last };
                    list.push(format!(r"CHOOSE some \in {} : TRUE", text(set)));
                }
            },
            ExprKind::Binary(Binary::Subset, left, set) if is_it(left) => {
                let list = if matches!(&*set.kind, ExprKind::Set(_)) { &mut first } else { &mut last };
                list.push(text(set));
            }
            ExprKind::Apply(_, operands) => match (name_of(expr), &operands[..]) {
                (Some(">="), [own, bound]) | (Some("<="), [bound, own]) if is_it(own) => last.push(text(bound)),
                (Some(">"), [own, bound]) | (Some("<"), [bound, own]) if is_it(own) => {
                    last.push(format!("{} + 1", text(bound)));
                }
                _ => {}
            },
            _ => {}
        }
    }
    (first, last)
}

fn sort(spec: &Spec, constant: &Symbol) -> Sort {
    let modules = spec.modules().iter().filter(|module| !module.built_in);
    let mut pending: Vec<&Expr> = modules
        .flat_map(|module| module.definitions().iter().map(|each| &each.body).chain(&module.assumptions))
        .collect();
    let mut uses = Vec::new();
    while let Some(expr) = pending.pop() {
        uses.extend(use_in(expr, &|operand| name_of(operand) == Some(&*constant.name)));
        expr.each_child(|child| pending.push(child));
    }
    let is_quorums = uses.contains(&Sort::Set) && constant.name.to_lowercase().contains("quorum");
    let ranked = [Sort::Majorities, Sort::Number, Sort::Set, Sort::Truth].into_iter().find(|sort| uses.contains(sort));
    if is_quorums { Sort::Majorities } else { ranked.unwrap_or(Sort::Value) }
}

fn name_of(expr: &Expr) -> Option<&str> {
    let ExprKind::Apply(reference, _) = &*expr.kind else { return None };
    Some(&reference.symbol.name)
}

/// What an expression takes one of its own operands to be.
fn use_in(expr: &Expr, is_it: &dyn Fn(&Expr) -> bool) -> Option<Sort> {
    use ExprKind::*;
    let among = |operands: &[&Expr], sort| operands.iter().any(|operand| is_it(operand)).then_some(sort);
    match &*expr.kind {
        Binary(self::Binary::In, member, set) if is_it(member) => match (&*set.kind, name_of(set)) {
            (Booleans, _) => Some(Sort::Truth),
            (Unary(self::Unary::Subsets, _), _) => Some(Sort::Set),
            (_, Some("Nat" | "Int" | "..")) => Some(Sort::Number),
            (Binary(self::Binary::SetMinus, whole, _), _) if matches!(name_of(whole), Some("Nat" | "Int")) => {
                Some(Sort::Number)
            }
            _ => None,
        },
        Binary(self::Binary::Subset, part, whole) if matches!(&*whole.kind, Unary(self::Unary::Subsets, _)) => {
            among(&[part], Sort::Majorities)
        }
        Binary(self::Binary::In | self::Binary::NotIn, _, set) | Unary(self::Unary::Subsets, set) => {
            among(&[set], Sort::Set)
        }
        Binary(self::Binary::Subset | self::Binary::Cup | self::Binary::Cap | self::Binary::SetMinus, left, right)
        | FunctionSet(left, right) => among(&[left, right], Sort::Set),
        Exists(binders, _) | Forall(binders, _) | Map(binders, _) | Function(binders, _) => {
            among(&binders.iter().flat_map(|binder| &binder.set).collect::<Vec<_>>(), Sort::Set)
        }
        Choose(binder, _) | Filter(binder, _) => among(&Vec::from_iter(&binder.set), Sort::Set),
        RecordSet(fields) => among(&fields.iter().map(|(_, set)| set).collect::<Vec<_>>(), Sort::Set),
        Product(sets) => among(&Vec::from_iter(sets), Sort::Set),
        And(operands) | Or(operands) => among(&Vec::from_iter(operands), Sort::Truth),
        If(condition, ..) | Unary(self::Unary::Not, condition) | Binary(self::Binary::Implies, condition, _) => {
            among(&[condition], Sort::Truth)
        }
        Apply(reference, operands) => match &*reference.symbol.name {
            "+" | "-" | "*" | "%" | r"\div" | "^" | ".." | "<" | ">" | "<=" | ">=" => {
                among(&Vec::from_iter(operands), Sort::Number)
            }
            "Cardinality" | "IsFiniteSet" | "Seq" | "Permutations" => among(&Vec::from_iter(operands), Sort::Set),
            _ => None,
        },
        _ => None,
    }
}
