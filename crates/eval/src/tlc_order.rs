//! TLC's order of values, in which strings and model values stand as TLC first met their text.

use std::cmp::Ordering;

use base::Name;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use tla::{Binding, Bound, Literal, Module, Spec};
use value::{Atom, Function, Kind, Value, View};

/// By the address of an atom. Text that is made at run time comes last, alphabetically.
pub struct TlcOrder(FxHashMap<usize, usize>);

/// The first two parts that cannot be compared.
pub type Clash = (Value, Value);

/// The identifiers of TLC's standard modules, which ours do not repeat.
const STANDARD: [(&str, &str); 7] = [
    ("Naturals", "Naturals Nat a b n"),
    ("Integers", "Integers Naturals Int a"),
    ("Reals", "Reals Integers Real a b m Infinity i r"),
    ("Sequences", "Sequences Naturals Seq S n Nat Len s t i Append e Head Tail SubSeq m SelectSeq Test F"),
    ("FiniteSets", "FiniteSets Naturals Sequences IsFiniteSet S seq Seq s n Len Cardinality T x"),
    (
        "Bags",
        "Bags TLC Naturals IsABag B n Nat BagToSet SetToBag S e BagIn EmptyBag B1 B2 d Sum f DSum elt BagUnion \
              SubBag RemoveFromDom x y Combine BagSet i Biggest Range r s BagOfAll F BagCardinality CopiesIn",
    ),
    (
        "TLC",
        "TLC Naturals Sequences FiniteSets Print out val PrintT Assert v JavaTime n Nat TLCGet i TLCSet d e x f g \
             Permutations S w SortSeq s Op Perm p Len j RandomElement Any ToString a b TLCEval",
    ),
];

/// What TLC's lexer sees in a module.
#[derive(Default)]
struct Words<'a> {
    identifiers: Vec<&'a str>,
    strings: Vec<&'a str>,
    instances: Vec<&'a str>,
}

impl TlcOrder {
    /// TLC reads the cfg, then lexes the modules from the root down, then takes in their strings from the leaves up.
    pub fn new(spec: &Spec, bindings: &[Binding]) -> Self {
        let mut tlc_order = Self(FxHashMap::default());
        for binding in bindings {
            binding.arguments.iter().for_each(|argument| tlc_order.meet_literal(argument));
            if let Bound::Value(literal) = &binding.to {
                tlc_order.meet_literal(literal);
            }
        }
        let words: FxHashMap<&str, Words> =
            spec.modules().iter().map(|module| (&*module.name, words(module))).collect();
        // A generated root comes after the user's module, so that it cannot change what a `CHOOSE` of that module picks.
        let root = spec.root();
        let written = root.extends.first().filter(|_| root.file.is_generated());
        for root in written.into_iter().chain([&root.name]) {
            tlc_order.meet_modules(spec, root, &words);
        }
        tlc_order
    }

    fn meet_modules<'a>(&mut self, spec: &'a Spec, root: &'a str, words: &FxHashMap<&'a str, Words<'a>>) {
        let extended = |name: &str| {
            spec.module(name).into_iter().flat_map(|module| &module.extends).map(|name: &Name| &**name).collect()
        };
        let instances = |name: &str| words.get(name).map_or(Vec::new(), |words| words.instances.clone());

        let (mut lexed, mut next) = (Vec::new(), 0);
        visit(root, &extended, &mut FxHashSet::default(), &mut lexed, &mut Vec::new());
        while let Some(&module) = lexed.get(next) {
            for instance in instances(module) {
                visit(instance, &extended, &mut lexed.iter().copied().collect(), &mut lexed, &mut Vec::new());
            }
            next += 1;
        }
        lexed
            .iter()
            .filter_map(|module| words.get(module))
            .flat_map(|words| &words.identifiers)
            .for_each(|word| self.meet(word));

        let mut analysed = Vec::new();
        let imports = |name: &str| [extended(name), instances(name)].concat();
        visit(root, &imports, &mut FxHashSet::default(), &mut Vec::new(), &mut analysed);
        analysed
            .iter()
            .filter_map(|module| words.get(module))
            .flat_map(|words| &words.strings)
            .for_each(|word| self.meet(word));
    }

    fn meet(&mut self, text: &str) {
        let next = self.0.len();
        self.0.entry(std::ptr::from_ref(Atom::new(text)).addr()).or_insert(next);
    }

    fn meet_literal(&mut self, literal: &Literal) {
        match literal {
            Literal::Str(text) | Literal::Model(text) => self.meet(text),
            Literal::Set(members) => members.iter().for_each(|member| self.meet_literal(member)),
            Literal::Int(_) | Literal::Bool(_) => {}
        }
    }

    fn rank(&self, atom: &'static Atom) -> (usize, &'static str) {
        self.0.get(&std::ptr::from_ref(atom).addr()).map_or((usize::MAX, atom.text()), |&rank| (rank, ""))
    }

    pub fn sorted<'v>(&self, members: &'v [Value]) -> SmallVec<[&'v Value; 16]> {
        let mut sorted: SmallVec<[&Value; 16]> = members.iter().collect();
        sorted.sort_by(|left, right| self.order(left, right));
        sorted
    }

    /// Total, since unlike parts go by kind.
    pub fn order(&self, left: &Value, right: &Value) -> Ordering {
        self.walk(left, right, &mut None)
    }

    pub fn compare(&self, left: &Value, right: &Value) -> Result<Ordering, Clash> {
        let mut clash = None;
        let order = self.walk(left, right, &mut clash);
        clash.map_or(Ok(order), Err)
    }

    /// The positions of a function's entries, in the order of their keys.
    pub fn positions(&self, function: Function) -> SmallVec<[usize; 16]> {
        let mut positions: SmallVec<[usize; 16]> = (0..function.len()).collect();
        if let Some(keys) = function.keys() {
            positions.sort_by(|&left, &right| self.order(&keys[left], &keys[right]));
        }
        positions
    }

    fn walk(&self, left: &Value, right: &Value, clash: &mut Option<Clash>) -> Ordering {
        if left.is(right) {
            return Ordering::Equal;
        }
        if let (Some(first), Some(second), true) = (left.atom(), right.atom(), left.kind() == right.kind()) {
            let types = first.model_type().zip(second.model_type());
            if left.kind() == Kind::Model && types.is_some_and(|(first, second)| first != second) {
                *clash = Some((left.clone(), right.clone()));
            }
            return self.rank(first).cmp(&self.rank(second));
        }
        let mut step =
            |first: &Value, second: &Value| Some(self.walk(first, second, clash)).filter(|order| order.is_ne());
        let found = match (left.view(), right.view()) {
            (View::Set(first), View::Set(second)) if first.len() == second.len() => {
                self.sorted(first).into_iter().zip(self.sorted(second)).find_map(|(first, second)| step(first, second))
            }
            (View::Function(first), View::Function(second))
                if first.len() == second.len() && first.keys().or(second.keys()).is_none() =>
            {
                first.values().iter().zip(second.values()).find_map(|(first, second)| step(first, second))
            }
            (View::Function(first), View::Function(second)) if first.len() == second.len() => {
                match first.keys().filter(|_| first.listed_domain() == second.listed_domain()) {
                    Some(keys) => {
                        let entries = keys.iter().zip(first.values().iter().zip(second.values()));
                        let differing = entries.filter(|(_, (first, second))| first != second);
                        let earliest = differing.min_by(|(one, _), (other, _)| self.order(one, other));
                        earliest.and_then(|(_, (first, second))| step(first, second))
                    }
                    None => (self.positions(first).into_iter().zip(self.positions(second)))
                        .find_map(|(at, other)| step(&first.key(at), &second.key(other))),
                }
            }
            _ => {
                let comparison = left.compare(right);
                let sizes = left.set_size().zip(right.set_size());
                if comparison.is_unlike() && sizes.is_none_or(|(first, second)| first == second) {
                    *clash = Some((left.clone(), right.clone()));
                }
                Some(comparison.ordering())
            }
        };
        found.unwrap_or(Ordering::Equal)
    }
}

/// These strings as TLC orders them.
pub fn in_tlc_order<'a>(spec: &Spec, bindings: &[Binding], texts: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let (order, mut texts) = (TlcOrder::new(spec, bindings), Vec::from_iter(texts));
    texts.sort_by_cached_key(|text| order.rank(Atom::new(text)));
    texts
}

/// Depth first, noting each module on the way down and on the way up.
fn visit<'a>(
    module: &'a str,
    imports: &dyn Fn(&str) -> Vec<&'a str>,
    seen: &mut FxHashSet<&'a str>,
    down: &mut Vec<&'a str>,
    up: &mut Vec<&'a str>,
) {
    if seen.insert(module) {
        down.push(module);
        imports(module).into_iter().for_each(|import| visit(import, imports, seen, down, up));
        up.push(module);
    }
}

fn words(module: &Module) -> Words<'_> {
    let mut words = Words::default();
    let text = &*module.file.text;
    let header = text.match_indices("MODULE").find(|(at, _)| text[..*at].trim_end().ends_with("----"));
    let (mut rest, mut comments, mut modules) = (&text[header.map_or(0, |(at, _)| at)..], 0usize, 0);
    let is_letter = |character: char| character.is_ascii_alphanumeric() || character == '_';
    while let Some(first) = rest.chars().next() {
        let run = |from: usize, test: &dyn Fn(char) -> bool| {
            rest[from..].find(|c| !test(c)).map_or(rest.len(), |at| from + at)
        };
        let length = if rest.starts_with("(*") || (comments > 0 && rest.starts_with("*)")) {
            comments = if first == '(' { comments + 1 } else { comments - 1 };
            2
        } else if comments > 0 {
            first.len_utf8()
        } else if rest.starts_with("\\*") {
            run(0, &|character| character != '\n')
        } else if rest.starts_with("====") {
            modules -= 1;
            if modules > 0 { run(0, &|character| character == '=') } else { rest.len() }
        } else if first == '"' {
            let end = tla::comments::string_end(rest.as_bytes(), 0).min(rest.len());
            words.strings.extend(rest.get(1..end - 1));
            end
        } else if is_letter(first) {
            let word = &rest[..run(0, &is_letter)];
            modules += i32::from(word == "MODULE");
            if words.identifiers.last() == Some(&"INSTANCE") {
                words.instances.push(word);
            }
            words.identifiers.push(word);
            word.len()
        } else if rest.starts_with("/\\") {
            2
        } else if first == '\\' {
            run(1, &|character| character.is_ascii_alphabetic())
        } else {
            first.len_utf8()
        };
        rest = &rest[length..];
    }
    if let Some((_, identifiers)) = STANDARD.iter().find(|(name, _)| module.built_in && **name == *module.name) {
        words.identifiers = identifiers.split(' ').collect();
    }
    words
}
