//! What a script declares for one variant: the shared lines, with the variant's own added or put in their place.

use base::{Error, Result, Span};
use indexmap::IndexMap;

use super::rewrite::significant;
use crate::witness::script::tokens::Class;
use crate::witness::script::{Arrows, Declaration, Location, LogMapping, Picture};

#[derive(Default)]
pub struct Declared<'a> {
    pub spec: Option<&'a Location>,
    pub config: Option<&'a Location>,
    pub sources: Vec<(&'a Span, &'a Declaration)>,
    pub libraries: Vec<&'a Location>,
    /// Each name of a `values` line.
    pub values: Vec<&'a Span>,
    pub binds_remaining: bool,
    pub bindings: Vec<(&'a Span, Replacement<'a>)>,
    pub defines: Vec<&'a Span>,
    pub ghosts: Vec<Ghost<'a>>,
    pub init: Option<&'a Span>,
    pub next: Option<&'a Span>,
    pub fairness: Option<&'a Span>,
    pub invariants: Vec<&'a Span>,
    pub properties: Vec<&'a Span>,
    pub unchecked: Vec<&'a Span>,
    pub env: Vec<(&'a Span, &'a str)>,
    pub constraints: Vec<&'a Span>,
    pub show: Vec<&'a Span>,
    pub picture: Option<&'a Picture>,
    pub arrows: Vec<&'a Arrows>,
    pub log: Option<&'a LogMapping>,
}

#[derive(Clone, Copy)]
pub enum Replacement<'a> {
    ModelValue,
    Expression(&'a Span),
    Definition { module: Option<&'a Span>, by: &'a Span },
}

pub struct Ghost<'a> {
    pub name: &'a Span,
    pub starts: &'a Span,
    pub becomes: &'a Span,
}

/// A declaration, or one name of a `values` line.
#[derive(Clone, Copy)]
struct DeclaredLine<'a> {
    span: &'a Span,
    declaration: &'a Declaration,
}

/// A kind and a name, of which a variant has one. A kind that adds up is named by its place.
type Key = (&'static str, String);

impl<'a> Declared<'a> {
    pub fn merge(
        shared: impl Iterator<Item = (&'a Span, &'a Declaration)>,
        own: impl Iterator<Item = (&'a Span, &'a Declaration)>,
    ) -> Result<Self> {
        let mut declared = Self::default();
        let (mut entries, own) = (declared.keyed(shared)?, declared.keyed(own)?);
        entries.retain(|(kind, _), _| !matches!(*kind, "show" | "arrows") || own.keys().all(|(own, _)| own != kind));
        entries.extend(own);
        entries.into_values().for_each(|entry| declared.add(entry));
        Ok(declared)
    }

    /// Whether the script leaves the cfg's model as it is, apart from what it leaves unchecked.
    pub fn adds_nothing(&self) -> bool {
        let lists = [&self.values, &self.defines, &self.invariants, &self.properties, &self.constraints];
        lists.iter().all(|list| list.is_empty())
            && (self.bindings.len(), self.ghosts.len(), self.init, self.next) == (0, 0, None, None)
            && self.fairness.is_none()
            && !self.binds_remaining
    }

    fn keyed(
        &mut self,
        lines: impl Iterator<Item = (&'a Span, &'a Declaration)>,
    ) -> Result<IndexMap<Key, DeclaredLine<'a>>> {
        let mut entries: IndexMap<Key, DeclaredLine> = IndexMap::new();
        for (span, declaration) in lines {
            let keyed = if let Declaration::Values { names, remaining } = declaration {
                self.values.extend(names);
                self.binds_remaining |= remaining;
                names.iter().map(|name| (("binding", name.text().to_owned()), name)).collect()
            } else {
                vec![(key(span, declaration), span)]
            };
            for (key, span) in keyed {
                let first = entries.insert(key, DeclaredLine { span, declaration });
                if let Some(first) = first.filter(|first| !is_repetition(first.span, span, declaration)) {
                    let error = Error::input("this is declared twice").at(span).label(first.span, "first here");
                    return Err(error.help("keep one, or move each into its own `variant`"));
                }
            }
        }
        Ok(entries)
    }

    fn add(&mut self, DeclaredLine { span, declaration }: DeclaredLine<'a>) {
        use Declaration::*;
        match declaration {
            Title(_) | About(_) | Tags(_) | Tier(_) | Gap(_) | Evidence(_) => {}
            Source { .. } => self.sources.push((span, declaration)),
            Spec(location) => self.spec = Some(location),
            Config(location) => self.config = Some(location),
            Library(location) => self.libraries.push(location),
            Values { .. } => self.bindings.push((span, Replacement::ModelValue)),
            Const { name, value } => self.bindings.push((name, Replacement::Expression(value))),
            Override { name, module, by } => {
                self.bindings.push((name, Replacement::Definition { module: module.as_ref(), by }));
            }
            Define(text) => self.defines.push(text),
            Ghost { name, starts, becomes } => self.ghosts.push(self::Ghost { name, starts, becomes }),
            Init(text) => self.init = Some(text),
            Next(text) => self.next = Some(text),
            Fairness(text) => self.fairness = Some(text),
            Invariants(names) => self.invariants.extend(names),
            Properties(names) => self.properties.extend(names),
            Unchecked(names) => self.unchecked.extend(names),
            Env { name, text } => self.env.push((name, text)),
            Constraint(text) => self.constraints.push(text),
            Show(names) => self.show.extend(names),
            Picture(picture) => self.picture = Some(picture),
            Log(mapping) => self.log = Some(mapping),
            Arrows(arrows) => self.arrows.push(arrows),
        }
    }
}

/// Whether a line only says again what an earlier one did. A block's header does not say all that the block does.
fn is_repetition(first: &Span, again: &Span, declaration: &Declaration) -> bool {
    if matches!(declaration, Declaration::Log(_)) { first == again } else { first.text() == again.text() }
}

fn key(span: &Span, declaration: &Declaration) -> Key {
    use Declaration::*;
    let place = || format!("{span}");
    match declaration {
        Spec(_) => ("spec", String::new()),
        Config(_) => ("config", String::new()),
        Init(_) => ("init", String::new()),
        Next(_) => ("next", String::new()),
        Fairness(_) => ("fairness", String::new()),
        Log(_) => ("log", String::new()),
        Picture(_) => ("picture", String::new()),
        Source { name, .. } => ("source", name.text().to_owned()),
        Const { name, .. } | Override { name, module: None, .. } => ("binding", name.text().to_owned()),
        Override { name, module: Some(module), .. } => ("binding", format!("[{}]{}", module.text(), name.text())),
        Ghost { name, .. } => ("ghost", name.text().to_owned()),
        Env { name, .. } => ("env", name.text().to_owned()),
        Define(text) if !significant(text).iter().any(|token| matches!(token.text, "==" | "≜")) => {
            ("declares", defined_name(text))
        }
        Define(text) => ("define", defined_name(text)),
        Show(_) => ("show", place()),
        Arrows(_) => ("arrows", place()),
        _ => ("adds", place()),
    }
}

/// What a `define` line defines: a name, an operator's symbol, or `INSTANCE M`.
pub fn defined_name(text: &Span) -> String {
    let tokens = significant(text);
    let mut head = tokens.iter().skip_while(|token| matches!(token.text, "LOCAL" | "RECURSIVE"));
    let Some(first) = head.next() else { return String::new() };
    let symbol: String = head
        .clone()
        .take_while(|token| token.class == Class::Symbol && !matches!(token.text, "==" | "≜" | ","))
        .map(|token| token.text)
        .collect();
    match first.text {
        "INSTANCE" => format!("INSTANCE {}", head.next().map_or("", |module| module.text)),
        name if symbol.is_empty() => name.to_owned(),
        _ => symbol,
    }
}
