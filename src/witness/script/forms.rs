//! The statements: each one's first word, grammar rule and usage.

use super::rules::Rule;

pub struct Form {
    pub keyword: &'static str,
    pub(super) rule: Rule,
    pub extent: Extent,
    pub usage: &'static str,
}

/// How a statement goes on past its first line, besides while a bracket is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// In no other way: it opens or closes a block.
    Line,
    /// Over lines that are indented deeper.
    Indented,
    /// Inside a string too.
    Prose,
}

const fn form(keyword: &'static str, rule: Rule, extent: Extent, usage: &'static str) -> Form {
    Form { keyword, rule, extent, usage }
}

pub const STEP: Form = form("do", Rule::step, Extent::Indented, r"Action(args) [with x \in S] [where P] [giving Q]");

const END: Form = form("end", Rule::bare, Extent::Line, "end");

pub const STATEMENTS: &[Form] = &[
    form("title", Rule::prose, Extent::Prose, r#"title "TEXT""#),
    form("about", Rule::prose, Extent::Prose, r#"about "TEXT""#),
    form("spec", Rule::spec, Extent::Indented, r#"spec Name [from SOURCE]` or `spec "dir/Name.tla" [from SOURCE]"#),
    form("source", Rule::source, Extent::Indented, r#"source NAME git "URL" at "COMMIT""#),
    form("library", Rule::located, Extent::Indented, r#"library "PATH" [from SOURCE]"#),
    form("config", Rule::located, Extent::Indented, r#"config "M.cfg" [from SOURCE]"#),
    form("values", Rule::values, Extent::Indented, "values a, b[, ...]"),
    form("const", Rule::constant, Extent::Indented, "const NAME = EXPR"),
    form("override", Rule::replace, Extent::Indented, "override Op <- Other` or `override Op <- [Module]Other"),
    form("define", Rule::expression, Extent::Indented, "define Name(x) == EXPR"),
    form("ghost", Rule::ghost, Extent::Indented, "ghost NAME starts EXPR becomes EXPR"),
    form("init", Rule::expression, Extent::Indented, "init EXPR"),
    form("next", Rule::expression, Extent::Indented, "next EXPR"),
    form("invariant", Rule::list, Extent::Indented, "invariant NameA, NameB"),
    form("property", Rule::list, Extent::Indented, "property NameA, NameB"),
    form("unchecked", Rule::list, Extent::Indented, "unchecked NameA, NameB"),
    form("env", Rule::env, Extent::Indented, r#"env NAME = "TEXT""#),
    form("constraint", Rule::expression, Extent::Indented, "constraint EXPR"),
    form("include", Rule::prose, Extent::Indented, r#"include "FILE""#),
    form("variant", Rule::heading, Extent::Line, "variant NAME"),
    form("tag", Rule::tag, Extent::Indented, "tag a, b"),
    form("tier", Rule::tier, Extent::Indented, "tier NUMBER"),
    form("evidence", Rule::evidence, Extent::Prose, r#"evidence "FILE" "TEXT"` or `evidence none "WHY""#),
    form("gap", Rule::prose, Extent::Prose, r#"gap "TEXT""#),
    form("show", Rule::list, Extent::Indented, "show variableA, variableB"),
    form("picture", Rule::picture, Extent::Line, r"picture x \in S"),
    form("arrows", Rule::arrows, Extent::Indented, r"arrows m \in S from EXPR to EXPR [label EXPR]"),
    STEP,
    form("expect", Rule::expression, Extent::Indented, "expect EXPR"),
    form(
        "cannot",
        Rule::cannot,
        Extent::Indented,
        r#"cannot Action(args) [with x \in S] [where P] [giving Q] [because "CONDITION"]"#,
    ),
    form("only", Rule::only, Extent::Indented, "only V1, V2 expect|cannot|require|seed ..."),
    form("scene", Rule::prose, Extent::Prose, r#"scene "TEXT""#),
    form("seed", Rule::heading, Extent::Indented, "seed NAME"),
    form("macro", Rule::signature, Extent::Line, "macro name(x, y)"),
    form("repeat", Rule::expression, Extent::Line, "repeat NUMBER"),
    form("for", Rule::each, Extent::Line, "for x in <<a, b>>` or `for x in 1..4"),
    form("while", Rule::rounds, Extent::Line, "while EXPR [max NUMBER]"),
    form("branch", Rule::heading, Extent::Line, "branch NAME"),
    form("seek", Rule::seek, Extent::Indented, "seek EXPR within NUMBER [using STEP; STEP]"),
    form(
        "explore",
        Rule::explore,
        Extent::Indented,
        "explore [depth N] [budget 10m] [deadlock]`, `explore simulate depth N [traces N] [rng N] [budget 10m] [deadlock]` \
         or `explore hunt [budget 1m] [states N] [rng N] [deadlock]",
    ),
    form(
        "require",
        Rule::require,
        Extent::Indented,
        "require states >= N`, `require states = N`, `require [never] fires A, B` or `require reaches P",
    ),
    form(
        "then",
        Rule::then,
        Extent::Indented,
        r#"then [VARIANT] violates A, B [through Action] | deadlocks | blocks [because "CONDITION"] | unfair | holds | finds nothing"#,
    ),
    END,
];

const PICTURE: &[Form] = &[
    form("label", Rule::expression, Extent::Indented, "label EXPR"),
    form("cells", Rule::expression, Extent::Indented, "cells EXPR"),
    form("mark", Rule::expression, Extent::Indented, "mark EXPR"),
    form("highlight", Rule::expression, Extent::Indented, "highlight EXPR"),
];

const LOG_RULES: &[Form] = &[
    form("skip", Rule::expression, Extent::Indented, "skip EXPR"),
    form("order", Rule::order, Extent::Indented, "order by EXPR` or `order by clock EXPR"),
    form("hidden", Rule::list, Extent::Indented, "hidden ActionA, ActionB"),
    form("when", Rule::when, Extent::Indented, "when EXPR [do STEP; STEP]"),
];

// Stored scripts may have actions with these names, so each is a keyword only where no step could stand. `layout` decides.
pub const FOREVER: Form = form("forever", Rule::bare, Extent::Line, "forever");
pub const FAIRNESS: Form = form("fairness", Rule::expression, Extent::Indented, "fairness FORMULA");
pub const LOG: Form = form("log", Rule::log, Extent::Line, "log as NAME");
pub const GOAL: Form = form(
    "goal",
    Rule::goal,
    Extent::Prose,
    r#"goal NAME "TASK" [in VARIANT] reach EXPR within NUMBER [hint "TEXT"]... [explain "TEXT"]"#,
);
pub const QUESTION: Form = form(
    "question",
    Rule::question,
    Extent::Prose,
    r#"question NAME "TASK" [in VARIANT] choice "TEXT" when EXPR choice "TEXT" when EXPR... [hint "TEXT"]... [explain "TEXT"]"#,
);

/// The kind of block around a line, which may have keywords of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Block {
    #[default]
    Statements,
    Picture,
    Log,
}

/// The statement that starts with this word outside a picture or a log mapping. Any other word starts a step.
pub fn named(word: &str) -> Option<&'static Form> {
    named_in(word, Block::Statements)
}

pub fn named_in(word: &str, block: Block) -> Option<&'static Form> {
    let own = match block {
        Block::Statements => &[],
        Block::Picture => PICTURE,
        Block::Log => LOG_RULES,
    };
    STATEMENTS.iter().chain(own).find(|form| form.keyword == word)
}

/// Whether a step of an action with this name must be written with `do`.
pub fn needs_do(action: &str) -> bool {
    named(action).is_some() || action == FOREVER.keyword
}
