//! Names for generated text, which clash with none of the spec's or the script's.

use std::sync::Arc;

use base::Span;
use rustc_hash::FxHashSet;
use tla::Spec;

use super::Code;
use super::rewrite::names_in;
use crate::witness::script::tokens::{Class, tokens};
use crate::witness::script::{Kind, Script};

/// Every word and symbol of a script, outside strings and comments.
pub struct Words {
    all: FxHashSet<String>,
    macros: Vec<String>,
    file_name: String,
}

#[derive(Clone)]
pub struct Names {
    pub(super) spec: Arc<Spec>,
    pub(super) words: Arc<Words>,
}

impl Words {
    pub fn of(script: &Script) -> Self {
        let all = script.files.iter().flat_map(|file| tokens(&file.text, 0));
        let words: FxHashSet<&str> =
            all.filter(|token| matches!(token.class, Class::Word | Class::Symbol)).map(|token| token.text).collect();
        let macros = script.statements.iter().filter_map(|statement| match &statement.kind {
            Kind::Macro { name, .. } => Some(name.text().to_owned()),
            _ => None,
        });
        Self {
            all: words.into_iter().map(str::to_owned).collect(),
            macros: macros.collect(),
            file_name: script.file().path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        }
    }

    pub fn contains(&self, word: &str) -> bool {
        self.all.contains(word)
    }

    pub fn macros(&self) -> impl Iterator<Item = &str> {
        self.macros.iter().map(String::as_str)
    }
}

impl Names {
    /// The name of the script's own file.
    pub fn script(&self) -> &str {
        &self.words.file_name
    }

    pub fn macros(&self) -> impl Iterator<Item = &str> {
        self.words.macros()
    }

    pub fn is_free(&self, name: &str) -> bool {
        !self.words.contains(name) && !self.spec.uses_name(name)
    }

    /// The stem, with as many `_` after it as make it free.
    pub fn fresh(&self, stem: &str) -> String {
        let mut name = stem.to_owned();
        while !self.is_free(&name) {
            name.push('_');
        }
        name
    }

    /// Text that was read off the spec, with its bound names changed where the script uses the same ones.
    pub fn apart(&self, text: &str) -> Code {
        let text: Span = super::code![text].into_span();
        let clashes = |name: &str| self.words.contains(name) && !self.spec.uses_name(name);
        if !names_in(&text).any(clashes) {
            return super::code![text.text()];
        }
        let renamed = |name: &str| clashes(name).then(|| super::code![self.fresh(&format!("{name}_next"))]);
        super::code![Code::rewritten(&text, &mut { renamed }).text()]
    }
}
