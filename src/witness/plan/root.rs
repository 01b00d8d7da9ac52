//! The module that extends a variant's spec with what the script declares, and the cfg bindings that go with it.

use base::{Error, Name, Result, Span};
use indexmap::{IndexMap, IndexSet};
use tla::{Binding, Bound, Config, Literal, Spec, SymbolKind, Word};

use super::code::quoted;
use super::declared::{Declared, Replacement, defined_name};
use super::names::Names;
use super::rewrite::{names_in, significant};
use super::{Code, code};

/// A standard module is extended only where the script uses one of these and the spec lacks it.
const STANDARD: [(&str, &str); 4] = [
    ("Integers", r"Int Nat ℤ ℕ + - * .. < > % \div \leq \geq ≤ ≥ ‥"),
    ("Sequences", r"Seq Len Append Head Tail SubSeq SelectSeq \o"),
    ("FiniteSets", "Cardinality IsFiniteSet"),
    ("TLC", ":> @@ Permutations SortSeq ToString Assert RandomElement TLCEval"),
];

pub struct Root {
    pub extends: Vec<Name>,
    /// Declarations and definitions.
    pub body: Code,
    pub bindings: Vec<Binding>,
    /// The constants that `values ...` bound.
    pub defaulted: Vec<Name>,
    /// Each model value of the cfg whose name means something else in the spec, with a constant that stands for it.
    pub value_aliases: Vec<(Name, Name)>,
    /// The script's own `init` and `next`, each as one name.
    pub init: Option<Code>,
    pub next: Option<Code>,
}

/// `names` has the spec alone.
pub fn build(module: &Name, line: &Span, declared: &Declared, config: &Config, names: &Names) -> Result<Root> {
    let spec = &*names.spec;
    let defined: Vec<String> = declared.defines.iter().map(|text| defined_name(text)).collect();
    let is_new = |name: &str| {
        (if is_identifier(name) { !spec.uses_name(name) } else { spec.lookup(name).is_none() })
            && defined.iter().all(|defined| defined != name)
            && declared.ghosts.iter().all(|ghost| ghost.name.text() != name)
    };
    let mut blocks = Vec::new();
    let mut bindings = config.bindings.clone();
    bindings.retain(|binding| declared.bindings.iter().all(|(name, _)| *name.text() != *binding.name.name));

    let mut values: IndexSet<(Name, Span)> = IndexSet::new();
    for binding in &config.bindings {
        if let Bound::Value(literal) = &binding.to {
            values.extend(model_values(literal).into_iter().map(|name| (name, binding.name.span.clone())));
        }
    }
    values.extend(declared.values.iter().map(|name| (name.text().into(), (*name).clone())));
    let names_itself = |name: &Name| {
        let is_own = |binding: &Binding| matches!(&binding.to, Bound::Value(Literal::Model(value)) if value == name);
        declared.values.iter().any(|own| *own.text() == **name)
            || bindings.iter().any(|binding| binding.name.name == *name && is_own(binding))
    };
    let shadowed: IndexMap<Name, Span> =
        values.iter().filter(|(name, _)| spec.lookup(name).is_some() && !names_itself(name)).cloned().collect();
    let mut value_aliases = Vec::new();
    for (name, span) in shadowed.into_iter().filter(|(name, _)| is_identifier(name)) {
        let alias = (0..).map(|longer| format!("{name}_value{}", "_".repeat(longer))).find(|alias| is_new(alias));
        let alias = Name::from(alias.unwrap_or_default());
        blocks.push(code!["CONSTANT ", alias].written_at(&span));
        bindings.push(Binding {
            name: Word { name: alias.clone(), span: span.clone() },
            ..model_value(name.clone(), span)
        });
        value_aliases.push((name, alias));
    }
    let mut seen = IndexSet::new();
    values.retain(|(name, _)| is_new(name) && is_identifier(name) && seen.insert(name.clone()));
    // TLC ignores `s1 = 1` where the spec has no `s1`, so it must not bind the constant that we declare for that model value.
    for binding in
        bindings.iter_mut().filter(|binding| seen.contains(&binding.name.name) && matches!(binding.to, Bound::Value(_)))
    {
        *binding = model_value(binding.name.name.clone(), binding.name.span.clone());
    }
    if !values.is_empty() {
        let list = values.iter().map(|(name, span)| code![name].written_at(span));
        blocks.push(code!["CONSTANTS ", Code::joined(list, ", ")]);
    }
    if !declared.ghosts.is_empty() {
        blocks.push(code!["VARIABLES ", Code::joined(declared.ghosts.iter().map(|ghost| Code::of(ghost.name)), ", ")]);
    }
    blocks.extend(in_dependency_order(&declared.defines, &defined).into_iter().map(definition));

    let mut define = |stem: &str, body: Code, span: &Span| {
        let name = names.fresh(stem);
        blocks.push(Code::definition(&name, body).written_at(span));
        Word { name: name.into(), span: span.clone() }
    };
    for &(name, replacement) in &declared.bindings {
        let (module, to) = match replacement {
            Replacement::ModelValue => (None, Bound::Value(Literal::Model(name.text().into()))),
            Replacement::Expression(value) => {
                let stem = format!("Const_{}", name.text().replace('!', "_"));
                (None, Bound::Definition(define(&stem, Code::of(value), value)))
            }
            Replacement::Definition { module, by } => {
                (module.map(|name| name.text().into()), Bound::Definition(word(by)))
            }
        };
        bindings.push(Binding { name: word(name), arguments: Vec::new(), module, to });
    }
    // What replaces something is a definition for both engines, though a cfg may name a constant.
    for Binding { name, to, .. } in &mut bindings {
        let is_constant =
            |name: &str| spec.constants().iter().any(|each| *each.name == *name && each.parameters.is_empty());
        if let Bound::Definition(by) = to
            && is_constant(&by.name)
        {
            *by = define(&format!("Const_{}", name.name.replace('!', "_")), Code::of(&by.span), &by.span);
        }
    }
    if spec.module("IOUtils").is_some_and(|module| module.definitions().iter().any(|d| &*d.symbol.name == "IOEnv")) {
        let to = Bound::Definition(define("Environment", environment(declared), line));
        let name = Word { name: "IOEnv".into(), span: line.clone() };
        if bindings.iter().all(|binding| binding.name.name != name.name) {
            bindings.push(Binding { name, arguments: Vec::new(), module: Some("IOUtils".into()), to });
        }
    }
    let mut named = |stem: &str, text: &Span| match significant(text)[..] {
        [_] => Code::of(text),
        _ => code![define(stem, Code::of(text), text).name].written_at(text),
    };
    let init = declared.init.map(|text| named("ScriptInit", text));
    let next = declared.next.map(|text| named("ScriptNext", text));

    let is_unbound = |bindings: &[Binding], name: &Name| bindings.iter().all(|binding| binding.name.name != *name);
    for (name, span) in values {
        if is_unbound(&bindings, &name) {
            bindings.push(model_value(name, span));
        }
    }
    let plain = spec.constants().iter().filter(|constant| declared.binds_remaining && constant.parameters.is_empty());
    let defaulted: Vec<Name> =
        plain.map(|constant| constant.name.clone()).filter(|name| is_unbound(&bindings, name)).collect();
    bindings.extend(defaulted.iter().map(|name| model_value(name.clone(), line.clone())));
    check_values(declared, spec)?;

    let extends = std::iter::once(module.clone()).chain(wanted_standard_modules(names, &is_new)).collect();
    Ok(Root { extends, body: Code::joined(blocks, "\n\n"), bindings, defaulted, value_aliases, init, next })
}

/// A whole module.
pub fn module(name: &str, extends: &[Name], body: &Code, line: &Span) -> Code {
    let head = code![format!("---- MODULE {name} ----\nEXTENDS {}", extends.join(", "))].written_at(line);
    Code::lines([head, body.clone(), code!["====\n"]])
}

pub fn model_value(name: Name, span: Span) -> Binding {
    let to = Bound::Value(Literal::Model(name.clone()));
    Binding { name: Word { name, span }, arguments: Vec::new(), module: None, to }
}

pub fn is_identifier(name: &str) -> bool {
    let text = code![name].into_span();
    name.is_ascii() && names_in(&text).eq([name])
}

/// The body of one that starts below its head is set in from the head, wherever `define` had put that.
fn definition(text: &Span) -> Code {
    let (tokens, start) = (significant(text), text.range().start);
    let first_line = tokens.partition_point(|token| token.line == 0);
    match tokens.get(first_line.saturating_sub(1)..=first_line) {
        Some([sign, body]) if matches!(sign.text, "==" | "≜") => {
            let head = Code::of(&text.file.span(start..start + sign.end()));
            Code::lines([head, code!["  ", Code::of(&text.file.span(start + body.start..text.range().end))]])
        }
        _ => Code::of(text),
    }
}

fn word(name: &Span) -> Word {
    Word { name: name.text().into(), span: name.clone() }
}

fn model_values(literal: &Literal) -> Vec<Name> {
    match literal {
        Literal::Model(name) => vec![name.clone()],
        Literal::Set(members) => members.iter().flat_map(model_values).collect(),
        _ => Vec::new(),
    }
}

fn environment(declared: &Declared) -> Code {
    let fields = declared.env.iter().map(|(name, text)| code![Code::of(name), " |-> ", quoted(text)]);
    if declared.env.is_empty() { code!["<<>>"] } else { code!["[", Code::joined(fields, ", "), "]"] }
}

fn check_values(declared: &Declared, spec: &Spec) -> Result<()> {
    for name in &declared.values {
        let symbol = spec.lookup(name.text()).map(|reference| reference.symbol);
        if !is_identifier(name.text()) || symbol.is_some_and(|symbol| symbol.kind == SymbolKind::Variable) {
            let error = Error::input(format!("`{}` cannot be a model value", name.text())).at(name);
            return Err(error.help("a model value is a new name, or a constant or definition of the spec"));
        }
    }
    Ok(())
}

fn wanted_standard_modules(names: &Names, is_new: &dyn Fn(&str) -> bool) -> Vec<Name> {
    let wanted = STANDARD.iter().filter(|(_, operators)| {
        let is_foreign = |name: &&str| {
            let from =
                names.spec.lookup(name).and_then(|reference| names.spec.module(&reference.symbol.module).cloned());
            !is_new(name) && from.is_none_or(|module| !module.built_in)
        };
        let lacks = |name: &str| match name {
            "-" | "ℤ" => is_new("Int"),
            _ if name.starts_with(char::is_alphabetic) && name.is_ascii() || [":>", "@@", r"\o"].contains(&name) => {
                is_new(name)
            }
            _ => is_new("Nat"),
        };
        let mut operators = operators.split(' ');
        operators.clone().any(|name| names.words.contains(name) && lacks(name))
            && !operators.any(|name| is_foreign(&name))
    });
    wanted.map(|(module, _)| (*module).into()).collect()
}

/// As written, but each after those that it names, since a shared definition may name a variant's.
fn in_dependency_order<'a>(defines: &[&'a Span], defined: &[String]) -> Vec<&'a Span> {
    let first_of: rustc_hash::FxHashMap<&str, usize> =
        defined.iter().enumerate().rev().map(|(position, name)| (name.as_str(), position)).collect();
    let symbols: Vec<&str> =
        defined.iter().map(String::as_str).filter(|name| !name.starts_with(char::is_alphanumeric)).collect();
    let (mut ordered, mut met) = (Vec::new(), vec![false; defines.len()]);
    let mut pending: Vec<(usize, bool)> = (0..defines.len()).rev().map(|position| (position, false)).collect();
    while let Some((position, is_ready)) = pending.pop() {
        if is_ready {
            ordered.push(defines[position]);
        } else if !std::mem::replace(&mut met[position], true) {
            pending.push((position, true));
            let symbols = symbols.iter().copied().filter(|symbol| defines[position].text().contains(symbol));
            let needed: Vec<usize> =
                names_in(defines[position]).chain(symbols).filter_map(|name| first_of.get(name).copied()).collect();
            pending.extend(needed.into_iter().rev().map(|needed| (needed, false)));
        }
    }
    ordered
}
