//! What can be typed at the prompt.

use std::path::Path;

use base::{Error, Result, SourceFile, Span, did_you_mean};
use tla::Level;

use super::Session;
use crate::witness::plan::ItemKind;
use crate::witness::script::tokens::{Class, tokens};
use crate::witness::script::{self, Kind, Script, forms};
use crate::witness::seek::Goal;

/// For a `seek` that is typed without `within`.
const USUAL_WITHIN: usize = 8;

pub enum Reply {
    Text(String),
    /// With what is to be said first.
    Leave(String),
}

#[derive(Clone, Copy)]
enum Command {
    List,
    Take,
    Undo,
    State,
    Evaluate,
    Why,
    Seek,
    Variant,
    Goto,
    Trace,
    Save,
    SaveAndQuit,
    Quit,
    Help,
}

/// Each with its names, the usual one first, what follows it, and what it does.
const COMMANDS: [(Command, &str, &str, &str); 14] = [
    (Command::List, "list ls l enabled steps moves actions", "[TEXT]", "the enabled steps, with what each changes"),
    (Command::Take, "take t step", "N|STEP", "take a step by its number or its text; either will do alone"),
    (Command::Undo, "undo u back", "[N]", "take back what was last added"),
    (Command::State, "state s show vars", "[VARIABLE]", "the state here"),
    (Command::Evaluate, "eval e evaluate print p =", "EXPR", "the value of an expression, which will do alone too"),
    (Command::Why, "why whynot why-not explain", "[STEP|EXPR]", "why a step is not enabled, or a formula is false"),
    (Command::Seek, "seek find", "P [within N] [using A; B]", "find a shortest path to P, and take it"),
    (Command::Variant, "variant v variants switch", "[NAME]", "look at the same steps in another variant"),
    (Command::Goto, "goto go at jump", "N|end", "move to just after a step of the script"),
    (Command::Trace, "trace history", "", "the steps so far"),
    (Command::Save, "save write w", "[FILE]", "write the script, with its comments kept"),
    (Command::SaveAndQuit, "wq", "", "save and quit"),
    (Command::Quit, "quit q exit", "", "leave"),
    (Command::Help, "help h ?", "", "this list"),
];

impl Session<'_> {
    pub fn obey(&mut self, line: &str) -> Result<Reply> {
        let line = line.trim().trim_start_matches(['\u{feff}', ':']);
        let (word, rest) = line.split_once(char::is_whitespace).map_or((line, ""), |(word, rest)| (word, rest.trim()));
        let named = COMMANDS.iter().find(|(_, names, ..)| names.split(' ').any(|name| name.eq_ignore_ascii_case(word)));
        // A name of the spec goes before every name of a command but its usual one.
        let is_spec_name = self.here.reached.stepper.engine.variant.spec.lookup(word).is_some() || self.is_step(word);
        let named = named.filter(|(_, names, ..)| !is_spec_name || word == "=" || usual(names) == word);
        let Some(&(command, names, operand, _)) = named else { return self.plain(line).map(Reply::Text) };
        if rest.is_empty() && !operand.is_empty() && !operand.starts_with('[') {
            return Err(Error::input(format!("`{word}` needs more after it"))
                .help(format!("the form is `{} {operand}`", usual(names))));
        }
        Ok(Reply::Text(match command {
            Command::List => self.list(rest)?,
            Command::Take => self.take(rest)?,
            Command::Undo => self.undo(if rest.is_empty() { 1 } else { number(rest)? })?,
            Command::State if rest.is_empty() => self.state(),
            Command::State | Command::Evaluate => self.evaluate(rest)?,
            Command::Why => self.why(rest.strip_prefix("not ").unwrap_or(rest))?,
            Command::Seek => self.seek(rest)?,
            Command::Variant if rest.is_empty() => self.variants(),
            Command::Variant => self.switch(rest)?,
            Command::Goto => self.go_to(if rest == "end" { None } else { Some(number(rest)?) })?,
            Command::Trace => self.trace(),
            Command::Save => self.save(Some(Path::new(rest.trim_matches('"'))).filter(|_| !rest.is_empty()))?,
            Command::SaveAndQuit => return self.save(None).map(Reply::Leave),
            Command::Quit => return Ok(Reply::Leave(String::new())),
            Command::Help => help(),
        }))
    }

    /// The enabled steps, then the commands, keywords and names of the spec.
    pub fn completions(&mut self) -> (Vec<String>, Vec<String>) {
        let steps = self.offers().map_or(Vec::new(), |offers| offers.iter().map(|offer| offer.line.clone()).collect());
        let (variants, variant) = (&self.here.prefix.witness.variants, &self.here.reached.stepper.engine.variant);
        let names = variant.spec.names().chain(variants.iter().map(|variant| &variant.name)).map(|name| &**name);
        let keywords = forms::STATEMENTS.iter().chain([&forms::FOREVER]).map(|form| form.keyword);
        let words = COMMANDS
            .iter()
            .map(|(_, names, ..)| usual(names))
            .chain(keywords)
            .chain(names)
            .chain(variant.names.macros());
        (steps, words.map(str::to_owned).collect())
    }

    /// A line that starts with no command: a number, a statement, a step or an expression.
    fn plain(&mut self, line: &str) -> Result<String> {
        let Some(first) = tokens(line, 0).next().filter(|first| first.text != "#") else { return Ok(String::new()) };
        if line.parse::<usize>().is_ok() {
            return self.take(line);
        }
        let is_name = self.here.reached.stepper.engine.variant.spec.lookup(first.text).is_some();
        match first.text {
            "forever" if line == first.text && !is_name => return self.open_loop(),
            "end" if line == first.text && self.is_in_loop() => return Ok(self.loop_outcome()),
            "then" if self.is_in_loop() => return self.declare_of_loop(line),
            _ => {}
        }
        let is_statement = forms::named(first.text).is_some() && (!is_name || line != first.text);
        if is_statement || first.class == Class::Comment || self.is_step(line) || self.is_step(first.text) {
            return self.add(line);
        }
        let commands = COMMANDS.iter().map(|(_, names, ..)| usual(names));
        self.evaluate(line).map_err(|error| match did_you_mean(first.text, commands).filter(|_| !is_name) {
            Some(nearest) => Error::input(format!("there is no command `{}`", first.text)).help(nearest),
            None if error.hint().is_none() => error.help("`help` lists the commands"),
            None => error,
        })
    }

    /// Whether it starts with an action or a macro.
    pub(super) fn is_step(&self, text: &str) -> bool {
        let (Ok(call), variant) = (script::call(&typed(text)), &self.here.reached.stepper.engine.variant) else {
            return false;
        };
        let name = call.action.text();
        let definition = variant.spec.lookup(name).and_then(|found| variant.spec.definition(&found.symbol).cloned());
        definition.is_some_and(|definition| variant.spec.level(&definition.body) == Level::Action)
            || call.has_clauses()
            || variant.sites().iter().any(|site| site.action == name)
            || variant.names.macros().any(|known| known == name)
    }

    fn take(&mut self, text: &str) -> Result<String> {
        let Ok(number) = text.parse::<usize>() else { return self.add(text) };
        let offers = self.offers()?;
        let line = number.checked_sub(1).and_then(|position| offers.get(position)).map(|offer| offer.line.clone());
        let help = format!("`list` shows the {} that there are", offers.len());
        self.add(&line.ok_or_else(|| Error::input(format!("no enabled step has the number {number}")).help(help))?)
    }

    /// It searches in the variant that is being looked at.
    fn seek(&mut self, text: &str) -> Result<String> {
        let has_within = tokens(text, 0).any(|token| token.text == "within");
        let (goal, using) =
            text.split_at(tokens(text, 0).find(|token| token.text == "using").map_or(text.len(), |using| using.start));
        let line =
            if has_within { format!("seek {text}") } else { format!("seek {goal} within {USUAL_WITHIN} {using}") };
        let parsed =
            Script::parse(&system::System, SourceFile::new("input", &line), &self.stage.checker.load_options.limits)?;
        let Kind::Seek { goal, within, using } = &parsed.statements[0].kind else { return Ok(String::new()) };
        let (mut wider, _) = self.term(goal.text())?;
        let goal = Goal { text: goal, within: number(within.text())?, using };
        let reached = wider.as_mut().unwrap_or(&mut self.here.reached);
        let path = reached.stepper.seek(&reached.runs, &goal, self.stage.seek_options())?;
        if path.steps.is_empty() { Ok("it is true already\n".to_owned()) } else { self.add(&path.steps.join("\n")) }
    }

    fn trace(&self) -> String {
        let (items, mut depth) = (&self.here.prefix.items()[..self.here.reached.items], 0);
        let lines = items.iter().filter_map(|item| {
            depth -= usize::from(matches!(item.kind, ItemKind::EndWhile));
            let indent = "  ".repeat(depth + 1);
            depth += usize::from(matches!(item.kind, ItemKind::While { .. } | ItemKind::Forever));
            match &item.kind {
                ItemKind::Step { call, .. } => Some(format!("{indent}{}\n", call.span.text())),
                ItemKind::While { condition, .. } => Some(format!("{indent}while {}\n", condition.text())),
                ItemKind::Forever => Some(format!("{indent}forever\n")),
                ItemKind::EndWhile => Some(format!("{indent}end\n")),
                ItemKind::Scene(title) => Some(format!("{title}\n")),
                _ => None,
            }
        });
        lines.collect::<String>() + &self.whereabouts()
    }
}

pub(super) fn typed(text: &str) -> Span {
    SourceFile::new("input", text).whole()
}

fn usual(names: &str) -> &str {
    names.split(' ').next().unwrap_or(names)
}

fn number(text: &str) -> Result<usize> {
    text.parse().map_err(|_| Error::input(format!("a whole number is wanted here, not `{text}`")))
}

fn help() -> String {
    let lines = COMMANDS
        .iter()
        .map(|(_, names, operand, what)| format!("  {:32}{what}\n", format!("{} {operand}", usual(names))));
    lines.collect::<String>()
        + "Any other statement of a script, such as `expect`, `scene` or `then`, is added where you are.\n\
           `forever` starts the loop at the end of the script; each step then says whether it closes, and with what outcome.\n"
}
