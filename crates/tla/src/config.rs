//! TLC's configuration files.

use std::fmt;
use std::sync::Arc;

use base::{Error, Limits, Name, Result, SourceFile, Span, did_you_mean};
use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};
use pest::iterators::Pair;

use super::{comments, operators};

#[derive(Clone, Debug, Default)]
pub struct Config {
    /// In the order written, duplicates included.
    pub bindings: Vec<Binding>,
    pub init: Option<Word>,
    pub next: Option<Word>,
    pub specification: Option<Word>,
    pub view: Option<Word>,
    pub symmetry: Option<Word>,
    pub alias: Option<Word>,
    pub postconditions: Vec<Word>,
    /// `_POSSIBLE`: predicates that some state or step must satisfy.
    pub possible: Vec<Word>,
    pub invariants: Vec<Word>,
    pub properties: Vec<Word>,
    pub constraints: Vec<Word>,
    pub action_constraints: Vec<Word>,
    pub check_deadlock: Option<bool>,
}

#[derive(Clone, Debug)]
pub struct Word {
    pub name: Name,
    pub span: Span,
}

/// `Name = value` or `Name <- Other`. It displays as a cfg has it.
#[derive(Clone, Debug)]
pub struct Binding {
    /// May be `I!Op`.
    pub name: Word,
    pub arguments: Vec<Literal>,
    /// From `<- [Module]Other`.
    pub module: Option<Name>,
    pub to: Bound,
}

#[derive(Clone, Debug)]
pub enum Bound {
    Value(Literal),
    Definition(Word),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Literal {
    Int(i32),
    /// As in TLC, backslashes are kept as written.
    Str(Name),
    Bool(bool),
    Model(Name),
    Set(Vec<Literal>),
}

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/cfg.pest"]
struct Grammar;

const KEYWORDS: &str = "INIT NEXT SPECIFICATION VIEW SYMMETRY ALIAS POSTCONDITION INVARIANT INVARIANTS PROPERTY \
                        PROPERTIES CONSTRAINT CONSTRAINTS ACTION_CONSTRAINT CONSTANT CONSTANTS CHECK_DEADLOCK";

impl Config {
    pub fn parse(file: &Arc<SourceFile>, limits: &Limits) -> Result<Self> {
        let is_module = file.path.extension().is_some_and(|extension| extension == "tla");
        let section = if is_module { Self::section_of(file)? } else { file.whole() };
        section.check_bytes()?;
        let text = " ".repeat(section.range().start) + &comments::blank(&section)?;
        check_nesting(file, &text, limits)?;
        let mut config = Self::default();
        for section in Grammar::parse(Rule::file, &text).map_err(|error| syntax_error(file, &text, &error))? {
            config.add(file, section)?;
        }
        if let (Some(specification), Some(other)) =
            (&config.specification, config.init.as_ref().or(config.next.as_ref()))
        {
            let error = Error::input("a cfg has SPECIFICATION, or INIT and NEXT, but not both");
            return Err(error.at(&specification.span).at(&other.span));
        }
        Ok(config)
    }

    /// What stands between `---- CONFIG Name ----` and `====` in the file of the module `Name`.
    pub fn section_of(file: &Arc<SourceFile>) -> Result<Span> {
        let name = file.path.file_stem().unwrap_or_default().to_string_lossy();
        let is_header = |line: &str| {
            line.starts_with("----") && line.trim_end().trim_matches('-').split_whitespace().eq(["CONFIG", &*name])
        };
        let mut lines = file.text.split_inclusive('\n').scan(0, |end, line| {
            *end += line.len();
            Some((line, *end))
        });
        let (_, start) = lines.find(|(line, _)| is_header(line)).ok_or_else(|| {
            Error::input(format!("{} is given as a cfg, and has no CONFIG section", file.path.display()))
                .help(format!("name a .cfg file, or put the cfg between `---- CONFIG {name} ----` and `====`"))
        })?;
        let end = lines.find(|(line, _)| line.starts_with("====")).map(|(line, end)| end - line.len());
        Ok(file.span(start..end.unwrap_or(file.text.len())))
    }

    fn add(&mut self, file: &Arc<SourceFile>, section: Pair<Rule>) -> Result<()> {
        let rule = section.as_rule();
        let mut items = section.into_inner();
        let Some(first) = items.next() else { return Ok(()) };
        let (keyword, place) = (first.as_str(), word(file, &first).span);
        match rule {
            Rule::deadlock if self.check_deadlock.is_some() => {
                return Err(Error::input("CHECK_DEADLOCK is given twice").at(&place).help("remove one of them"));
            }
            Rule::experimental => {
                let error = Error::unsupported(format!("TLC's experimental {keyword} is not supported")).at(&place);
                return Err(error.help("remove it from the cfg, or run TLC itself"));
            }
            _ => {}
        }
        for item in items {
            match rule {
                Rule::constants => self.bindings.push(binding(file, item)?),
                Rule::deadlock => self.check_deadlock = Some(item.as_str() == "TRUE"),
                Rule::list => self.list(keyword).push(word(file, &item)),
                _ => {
                    let word = word(file, &item);
                    if let Some(first) = self.single(keyword).replace(word.clone()) {
                        let error = Error::input(format!("{keyword} is given twice")).at(&word.span);
                        return Err(error.label(&first.span, "first given here"));
                    }
                }
            }
        }
        Ok(())
    }

    fn single(&mut self, keyword: &str) -> &mut Option<Word> {
        match keyword {
            "INIT" => &mut self.init,
            "NEXT" => &mut self.next,
            "SPECIFICATION" => &mut self.specification,
            "VIEW" => &mut self.view,
            "SYMMETRY" => &mut self.symmetry,
            _ => &mut self.alias,
        }
    }

    fn list(&mut self, keyword: &str) -> &mut Vec<Word> {
        match keyword.trim_end_matches('S') {
            "INVARIANT" => &mut self.invariants,
            "CONSTRAINT" => &mut self.constraints,
            "ACTION_CONSTRAINT" => &mut self.action_constraints,
            "POSTCONDITION" => &mut self.postconditions,
            "_POSSIBLE" => &mut self.possible,
            _ => &mut self.properties,
        }
    }
}

fn word(file: &Arc<SourceFile>, pair: &Pair<Rule>) -> Word {
    let text: String = pair.as_str().split_whitespace().collect();
    let name = operators::infix(&text).map_or(text.as_str(), |operator| operator.name).into();
    let start = pair.as_span().start();
    Word { name, span: file.span(start..start + pair.as_str().trim_end().len()) }
}

fn binding(file: &Arc<SourceFile>, pair: Pair<Rule>) -> Result<Binding> {
    let mut halves = pair.into_inner();
    let name = word(file, &halves.next().expect("a binding has a target"));
    let right = halves.next().expect("a binding has a right side");
    let replaced = right.as_rule() == Rule::replaced;
    let (mut arguments, mut module, mut to) = (Vec::new(), None, None);
    for part in right.into_inner() {
        match part.as_rule() {
            Rule::arguments => arguments = literals(file, part)?,
            Rule::module => module = Some(part.into_inner().as_str().into()),
            _ if replaced => to = Some(Bound::Definition(word(file, &part))),
            _ => to = Some(Bound::Value(literal(file, part)?)),
        }
    }
    Ok(Binding { name, arguments, module, to: to.expect("a binding ends in a name or a value") })
}

fn literals(file: &Arc<SourceFile>, list: Pair<Rule>) -> Result<Vec<Literal>> {
    list.into_inner().map(|item| literal(file, item)).collect()
}

fn literal(file: &Arc<SourceFile>, pair: Pair<Rule>) -> Result<Literal> {
    let text = pair.as_str();
    Ok(match pair.as_rule() {
        Rule::boolean => Literal::Bool(text == "TRUE"),
        Rule::string => Literal::Str(text[1..text.len() - 1].into()),
        Rule::set => Literal::Set(literals(file, pair)?),
        Rule::number => Literal::Int(text.parse().map_err(|_| {
            Error::input(format!("this number is above {}, the largest integer", i32::MAX)).at(&word(file, &pair).span)
        })?),
        _ => Literal::Model(text.into()),
    })
}

fn check_nesting(file: &Arc<SourceFile>, text: &str, limits: &Limits) -> Result<()> {
    let (mut depth, mut at) = (0usize, 0);
    while let Some(byte) = text.as_bytes().get(at) {
        match byte {
            b'{' => depth += 1,
            b'}' => depth = depth.saturating_sub(1),
            b'"' => at = comments::string_end(text.as_bytes(), at) - 1,
            _ => {}
        }
        if depth > limits.max_nesting {
            let what = format!("sets are nested more than {} deep", limits.max_nesting);
            return Err(Error::limit(what, "--max-nesting").at(&file.span(at..at + 1)));
        }
        at += 1;
    }
    Ok(())
}

fn syntax_error(file: &Arc<SourceFile>, text: &str, error: &pest::error::Error<Rule>) -> Error {
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    let found = text[at..].split_whitespace().next().unwrap_or_default();
    let previous = text[..at].split_whitespace().next_back().unwrap_or_default();
    let expects =
        |rule| matches!(&error.variant, ErrorVariant::ParsingError { positives, .. } if positives.contains(&rule));
    let misspelt = |word| did_you_mean(word, KEYWORDS.split(' '));
    let help = if expects(Rule::number) {
        "a value is a natural number, a string, TRUE, FALSE, a name, or a set of those; \
         for any other, define it in the spec and bind it with `<-`"
            .to_owned()
    } else if expects(Rule::assigned) {
        misspelt(previous).unwrap_or_else(|| format!("write `{previous} = value` or `{previous} <- Other`"))
    } else if expects(Rule::boolean) {
        "write TRUE or FALSE".to_owned()
    } else if found.starts_with(',') {
        "separate the items with blanks or line breaks".to_owned()
    } else {
        let sections = "a cfg has sections such as CONSTANTS, INIT, NEXT and INVARIANTS, each followed by names";
        misspelt(found).unwrap_or_else(|| sections.to_owned())
    };
    let message = if found.is_empty() {
        "the cfg ends too early".to_owned()
    } else {
        format!("unexpected `{found:.40}` in the cfg")
    };
    Error::input(message).at(&file.span(at..at + found.len())).help(help)
}

impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name.name)?;
        if !self.arguments.is_empty() {
            write!(f, "({})", joined(&self.arguments))?;
        }
        let module = self.module.as_ref().map(|module| format!("[{module}]")).unwrap_or_default();
        match &self.to {
            Bound::Value(value) => write!(f, " = {module}{value}"),
            Bound::Definition(other) => write!(f, " <- {module}{}", other.name),
        }
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(number) => write!(f, "{number}"),
            Self::Str(text) => write!(f, "\"{text}\""),
            Self::Bool(truth) => f.write_str(if *truth { "TRUE" } else { "FALSE" }),
            Self::Model(name) => f.write_str(name),
            Self::Set(members) => write!(f, "{{{}}}", joined(members)),
        }
    }
}

fn joined(literals: &[Literal]) -> String {
    literals.iter().map(Literal::to_string).collect::<Vec<_>>().join(", ")
}
