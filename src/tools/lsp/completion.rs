//! What could be typed at a place: the steps that are enabled there, keywords, and the spec's names.

use base::{Result, SourceFile};
use lsp_types::{CompletionItem, CompletionItemKind, Documentation, TextEdit};
use tla::SymbolKind;

use super::{Buffer, Server, places};
use crate::tools::author::cursor::{Offer, Prefix, Reached};
use crate::witness::plan::Witness;
use crate::witness::script::forms;
use crate::witness::script::tokens::{Class, tokens};

impl Server {
    pub(super) fn completions(&self, buffer: &Buffer, offset: usize) -> Vec<CompletionItem> {
        let text = &buffer.file.text;
        let line = places::line_start(text, offset);
        let typed = text[line..offset].trim_start();
        if tokens(typed, 0).last().is_some_and(|last| matches!(last.class, Class::Comment | Class::Unclosed)) {
            return Vec::new();
        }
        let first = tokens(typed, 0).next().map_or("", |first| first.text);
        let mut items = Vec::new();
        if typed == first || forms::named(first).is_none() {
            // A bracket that the editor has closed is replaced too.
            let end = offset + usize::from(!typed.is_empty() && text[offset..].starts_with(')'));
            let range = places::range(&buffer.file.span(offset - typed.len()..end));
            let offers = self.offers(buffer, line, typed.is_empty()).unwrap_or_default().into_iter().enumerate();
            items.extend(offers.map(|(position, Offer { line, effects })| CompletionItem {
                kind: Some(CompletionItemKind::EVENT),
                detail: Some(effects.join("; ")),
                sort_text: Some(format!("0{position:06}")),
                text_edit: Some(TextEdit::new(range, line.clone()).into()),
                label: line,
                ..Default::default()
            }));
        }
        let witness = buffer.analysis.witness.as_deref();
        items.extend(if typed == first {
            first_words(witness)
        } else {
            witness.map_or(Vec::new(), |witness| later_words(witness, first))
        });
        items
    }

    /// Of the first variant that gets to the line. What is typed on it so far is left out.
    fn offers(&self, buffer: &Buffer, line: usize, is_untouched: bool) -> Result<Vec<Offer>> {
        let (text, path) = (&buffer.file.text, &buffer.file.path);
        let length = text[line..].find('\n').unwrap_or(text.len() - line);
        let host = buffer.analysis.host.as_ref().filter(|host| host.path != *path);
        let at = |text: &str| {
            Prefix::at(
                (&SourceFile::new(path, text), line),
                host,
                &self.open_files(),
                &self.checker.load_options,
                self.seek_options(),
            )
        };
        let without_line = || at(&format!("{}{}", &text[..line], &text[line + length..]));
        let prefix = if is_untouched { at(text).or_else(|_| without_line()) } else { without_line() }?;
        for variant in &prefix.witness.variants {
            let mut reached = Reached::of(&prefix.witness, Some(&variant.name), prefix.items(), usize::MAX)?;
            if reached.obstacle.is_none() {
                return reached.offers();
            }
        }
        Ok(Vec::new())
    }
}

fn first_words(witness: Option<&Witness>) -> Vec<CompletionItem> {
    let keywords = forms::STATEMENTS
        .iter()
        .chain([&forms::FAIRNESS, &forms::FOREVER, &forms::LOG, &forms::GOAL, &forms::QUESTION])
        .map(|form| CompletionItem {
            documentation: Some(Documentation::String(form.usage.replace('`', ""))),
            ..word(form.keyword, CompletionItemKind::KEYWORD)
        });
    let macros = witness.into_iter().flat_map(|witness| witness.variants[0].names.macros());
    keywords.chain(macros.map(|name| word(name, CompletionItemKind::FUNCTION))).collect()
}

fn later_words(witness: &Witness, first: &str) -> Vec<CompletionItem> {
    let (spec, mut items) = (&witness.variants[0].spec, Vec::new());
    if matches!(first, "then" | "only") {
        items.extend(witness.variants.iter().map(|variant| word(&variant.name, CompletionItemKind::ENUM_MEMBER)));
        items.extend(
            ["violates", "deadlocks", "blocks", "unfair", "holds", "finds nothing"]
                .map(|outcome| word(outcome, CompletionItemKind::KEYWORD)),
        );
    }
    for name in spec.names().filter(|name| name.starts_with(char::is_alphabetic)) {
        let kind = match spec.lookup(name).map(|found| found.symbol.kind) {
            Some(SymbolKind::Variable) => CompletionItemKind::VARIABLE,
            Some(SymbolKind::Constant) => CompletionItemKind::CONSTANT,
            _ => CompletionItemKind::FUNCTION,
        };
        items.push(word(name, kind));
    }
    items
}

/// It is listed after the steps.
fn word(label: &str, kind: CompletionItemKind) -> CompletionItem {
    CompletionItem {
        label: label.to_owned(),
        kind: Some(kind),
        sort_text: Some(format!("1{label}")),
        ..Default::default()
    }
}
