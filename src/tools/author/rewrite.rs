//! Putting other steps in the place of a script's outermost statements. Macros and loops among those are written out.

use std::sync::Arc;

use base::{Limits, Result, SourceFile, Span};
use rustc_hash::FxHashMap;

use super::outline::{Edit, Outline, column_of, indented};
use crate::witness::plan::{Code, Item, ItemKind, Outcome, Place, Route, code};
use crate::witness::script::format::format;
use crate::witness::script::layout::comment_text;
use crate::witness::script::relocate::quoted_text;
use crate::witness::script::tokens::{Class, tokens};
use crate::witness::script::{Assertion, Call, Kind, Script, Statement, StatementId, forms};
use crate::witness::verdict::Run;

/// For each statement, itself and the one around it that lies in no macro or loop.
pub struct Owners<'a>(FxHashMap<StatementId, (&'a Statement, &'a Statement)>);

pub struct Rewriter<'a> {
    owners: Owners<'a>,
    outline: Outline,
    limits: Limits,
    edits: Vec<Edit>,
}

impl<'a> Owners<'a> {
    pub fn of(script: &'a Script) -> Self {
        let mut owners = FxHashMap::default();
        let mut pending: Vec<_> = script.statements.iter().map(|statement| (statement, statement)).collect();
        while let Some((statement, owner)) = pending.pop() {
            owners.insert(statement.id, (statement, owner));
            let is_branch = matches!(statement.kind, Kind::Branch(_));
            pending.extend(statement.body.iter().map(|inner| (inner, if is_branch { inner } else { owner })));
        }
        Self(owners)
    }

    pub fn owner(&self, place: &Place) -> &'a Statement {
        self.0[&place.call_chain().last().unwrap_or(place).id].1
    }

    /// The macro that holds a place which was reached by a call.
    pub fn holder(&self, place: &Place) -> Option<&'a Statement> {
        place.caller.as_ref().map(|_| self.0[&place.id].1)
    }
}

impl<'a> Rewriter<'a> {
    pub fn new(script: &'a Script, limits: &Limits) -> Result<Self> {
        let outline = Outline::of(script.file(), limits)?;
        Ok(Self { owners: Owners::of(script), outline, limits: *limits, edits: Vec::new() })
    }

    /// Writes what the routes hold for a statement of the script's own file. `runs` are those of the routes.
    pub fn write_out(&mut self, owner: &Statement, routes: &[Route], runs: &[Run]) -> Result<()> {
        let owned = |route: &'_ Route| -> Vec<Item> {
            route.items.iter().filter(|item| self.owners.owner(&item.place).id == owner.id).cloned().collect()
        };
        let items = routes.iter().map(owned).find(|items| !items.is_empty()).unwrap_or_default();
        let mut lines: Vec<String> = items.iter().map(|item| self.line(item)).collect();
        if matches!(owner.kind, Kind::Forever) {
            return self.replace(owner, &lines.join("\n"));
        }
        match self.outcomes_within(&items, runs) {
            Some(outcomes) => {
                for (then, position) in outcomes {
                    let range = self.outline.lines_of(&then);
                    lines[position] += &format!("\n{}", self.outline.file.text[range.clone()].trim());
                    self.edits.push((range, String::new()));
                }
            }
            // A loop keeps the steps together as the one statement that a `then` belongs to.
            None => lines = [vec!["repeat 1".to_owned()], lines, vec!["end".to_owned()]].concat(),
        }
        self.replace(owner, &lines.join("\n"))
    }

    /// Its comments stay, but for those that the lines hold and the captions of its steps.
    pub fn replace(&mut self, statement: &Statement, lines: &str) -> Result<()> {
        let range = self.outline.lines_of(&statement.span);
        let mut captions: Vec<&str> =
            tokens(lines, 0).filter(|token| token.class == Class::Comment).map(|token| token.text).collect();
        step_captions(statement, &mut captions);
        let comments = tokens(&self.outline.file.text[range.clone()], 0).filter(|token| token.class == Class::Comment);
        let is_lost = |comment: &&str| {
            let said = comment_text(comment);
            !captions.iter().any(|caption| caption.contains(&said))
        };
        let kept: Vec<&str> = comments.map(|token| token.text).filter(is_lost).chain([lines]).collect();
        let text = format(&SourceFile::new(&self.outline.file.path, &kept.join("\n")), &self.limits)?;
        self.edits.push((range, indented(&text, column_of(&statement.span))));
        Ok(())
    }

    pub fn finish(self) -> Arc<SourceFile> {
        self.outline.edited(self.edits)
    }

    /// Each `then` whose outcome falls before the last step, with the item that it must follow. Nothing if one
    /// cannot be moved.
    fn outcomes_within(&self, items: &[Item], runs: &[Run]) -> Option<Vec<(Span, usize)>> {
        let (mut ends, mut count) = (Vec::new(), 0);
        for statement in crate::witness::stepper::statements(items) {
            count += statement.len();
            ends.extend(
                matches!(statement[0].kind, ItemKind::Step { .. } | ItemKind::While { .. }).then_some(count - 1),
            );
        }
        let mut outcomes: Vec<(Span, usize)> = Vec::new();
        for Run { plan, ending, .. } in runs.iter().filter(|run| run.ending.outcome != Outcome::Holds) {
            let (Some(declared), Some(place)) = (&plan.declared, &ending.place) else { continue };
            let falls = items.iter().position(|item| Arc::ptr_eq(&item.place, place));
            let Some(falls) = falls.filter(|_| declared.statement == ending.statement) else { continue };
            let position = *ends.iter().find(|&&end| end >= falls)?;
            match outcomes.iter().find(|(then, _)| *then == declared.span) {
                Some((_, other)) if *other != position => return None,
                Some(_) => {}
                None => outcomes.push((declared.span.clone(), position)),
            }
        }
        outcomes.retain(|(_, position)| Some(position) != ends.last());
        outcomes.iter().all(|(then, _)| Arc::ptr_eq(&then.file, &self.outline.file)).then_some(outcomes)
    }

    fn line(&self, item: &Item) -> String {
        let (statement, _) = self.owners.0[&item.place.id];
        let (text, caption) = match &item.kind {
            ItemKind::Step { call, caption } => (step(call), caption),
            ItemKind::Assertion { only, assertion } => {
                let names = only.iter().map(Span::text).collect::<Vec<_>>().join(", ");
                let only = if only.is_empty() { String::new() } else { format!("only {names} ") };
                let is_own = matches!(statement.kind, Kind::Assertion { .. });
                (code![only, asserted(assertion)], if is_own { &statement.caption } else { &None })
            }
            ItemKind::While { condition, max } => {
                let (condition, has_max) =
                    (Code::of(condition), matches!(statement.kind, Kind::While { max: Some(_), .. }));
                let condition = if condition.text().contains('\n') { condition.as_operand() } else { condition };
                (code!["while ", condition, if has_max { format!(" max {max}") } else { String::new() }], &None)
            }
            ItemKind::Forever => (code!["forever"], &None),
            ItemKind::EndWhile | ItemKind::EndForever => (code!["end"], &None),
            ItemKind::Scene(title) => (code!["scene ", quoted_text(title)], &statement.caption),
            ItemKind::Seek { .. } | ItemKind::Explore(_) | ItemKind::Then(_) => (Code::of(&statement.span), &None),
        };
        text.text().to_owned() + &caption.as_ref().map_or(String::new(), |caption| format!(" \\* {caption}"))
    }
}

fn step(call: &Call) -> Code {
    let text = Code::of(&call.span);
    let is_keyword = tokens(text.text(), 0).next().is_some_and(|first| forms::needs_do(first.text));
    code![if is_keyword || text.text().starts_with(' ') { "do " } else { "" }, text]
}

fn asserted(assertion: &Assertion) -> Code {
    match assertion {
        Assertion::Expect(text) => code!["expect ", Code::of(text)],
        Assertion::Cannot { step, because } => {
            let because = because.as_ref().map_or(String::new(), |because| format!(" because {}", because.span.text()));
            code!["cannot ", Code::of(&step.span), because]
        }
        Assertion::Seed(name) => code!["seed ", Code::of(name)],
        Assertion::States { count, is_exact } => {
            code!["require states ", if *is_exact { "= " } else { ">= " }, Code::of(count)]
        }
        Assertion::Fires(calls) | Assertion::NeverFires(calls) => {
            let never = if matches!(assertion, Assertion::NeverFires(_)) { "never " } else { "" };
            code!["require ", never, "fires ", Code::joined(calls.iter().map(|call| Code::of(&call.span)), ", ")]
        }
        Assertion::Reaches(text) => code!["require reaches ", Code::of(text)],
    }
}

fn step_captions<'a>(statement: &'a Statement, captions: &mut Vec<&'a str>) {
    captions.extend(statement.caption.as_deref().filter(|_| matches!(statement.kind, Kind::Step(_))));
    statement.body.iter().for_each(|inner| step_captions(inner, captions));
}
