//! Runs tree-sitter, and keeps the named nodes of its tree with their places in the original text.

use std::cell::RefCell;
use std::ops::{ControlFlow, Range};
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use tree_sitter::{Language, ParseOptions, ParseState, Parser, Point, Tree, TreeCursor};

use super::text::{self, Bare};
use crate::base::{Error, Limits, Result};

pub struct Node {
    /// The name of a rule of `tree-sitter-tlaplus`.
    pub kind: &'static str,
    pub range: Range<usize>,
    pub children: Vec<Node>,
}

static LANGUAGE: LazyLock<Language> = LazyLock::new(|| tree_sitter_tlaplus::LANGUAGE.into());

/// By kind id, the name of each kind that is kept.
static KINDS: LazyLock<Vec<Option<&'static str>>> = LazyLock::new(|| {
    let kept =
        |id| LANGUAGE.node_kind_for_id(id).filter(|kind| LANGUAGE.node_kind_is_named(id) && !is_punctuation(kind));
    (0..LANGUAGE.node_kind_count() as u16).map(kept).collect()
});

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(new_parser());
}

/// The units of the text: one module, or the one definition around an expression.
pub fn parse(bare: &Bare, limits: &Limits) -> Result<Vec<Node>> {
    match PARSER.with_borrow_mut(|parser| run(parser, &bare.text)) {
        Some(tree) => Ok(copy(&mut tree.walk(), "source_file", bare, limits, Depth::default())?.children),
        None => Err(unexpected(bare, bare.original(first_fault(&bare.text)..bare.text.len()))),
    }
}

/// The error for the token that starts this range of the file, or for the end of the text if it is empty.
pub fn unexpected(bare: &Bare, rest: Range<usize>) -> Error {
    let source = &bare.file.text[rest.clone()];
    let token = &source[..text::token_length(source)];
    let help = match token {
        "==" => "`==` defines a name and `=` compares; if this starts a definition, the one before it is unfinished",
        "=" => "a definition is written `Name == …`, a field `name |-> …` and a substitution `name <- …`",
        ")" | "]" | "}" | ">>" => "check that the brackets match, and that nothing is missing before this one",
        "THEN" | "ELSE" | "IN" => "write `IF … THEN … ELSE …` and `LET … IN …` in full",
        r"/\" | r"\/" => "the bullets of a list stand in one column, with their items wholly to the right of them",
        _ if !token.is_ascii() => "write the ASCII form, or check for a character that was pasted from a document",
        _ => "look just before this for a missing operator, comma, `ELSE` or closing bracket",
    };
    let message = match token {
        "" => "the expression ends too early".to_owned(),
        _ if token.starts_with("====") => "the module ends in the middle of something".to_owned(),
        _ => format!("unexpected `{token:.40}`"),
    };
    Error::input(message).at(&bare.file.span(rest.start..rest.start + token.len())).help(help)
}

fn new_parser() -> Parser {
    let mut parser = Parser::new();
    parser.set_language(&LANGUAGE).expect("the grammar suits the runtime");
    parser
}

/// Gives up at the first fault, since recovery can take long.
fn run(parser: &mut Parser, text: &str) -> Option<Tree> {
    let mut watch =
        |state: &ParseState| if state.has_error() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    let mut read = |at: usize, _| text.as_bytes().get(at..).unwrap_or_default();
    parser.reset();
    let tree = parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut watch)));
    tree.filter(|tree| !tree.root_node().has_error())
}

/// The offset past which no reading of the text goes on. Only the log has it: the tree shows the recovery instead.
fn first_fault(text: &str) -> usize {
    let furthest = Arc::new(Mutex::new(Point::default()));
    let (shared, mut recovering) = (furthest.clone(), false);
    let mut parser = new_parser();
    parser.set_logger(Some(Box::new(move |_, line| {
        recovering |= line.starts_with("resume version");
        let place = line.strip_prefix("process ").and_then(|line| line.split_once("row:")?.1.split_once(", col:"));
        if !recovering && let Some((Ok(row), Ok(column))) = place.map(|(row, column)| (row.parse(), column.parse())) {
            let mut furthest = shared.lock();
            *furthest = Point { row, column }.max(*furthest);
        }
    })));
    run(&mut parser, text);
    let Point { row, column } = *furthest.lock();
    (text.split_inclusive('\n').take(row).map(str::len).sum::<usize>() + column).min(text.len())
}

#[derive(Clone, Copy, Default)]
struct Depth {
    nesting: usize,
    /// A chain of operators is written flat, but is a deep tree.
    total: usize,
}

fn copy(cursor: &mut TreeCursor, kind: &'static str, bare: &Bare, limits: &Limits, mut depth: Depth) -> Result<Node> {
    let mut node = Node { kind, range: bare.original(cursor.node().byte_range()), children: Vec::new() };
    if is_leaf(kind) || !cursor.goto_first_child() {
        return Ok(node);
    }
    depth.total += 1;
    depth.nesting += usize::from(nests(kind));
    if depth.nesting > limits.max_nesting || depth.total > limits.max_recursion + limits.max_nesting {
        let (what, flag) = if depth.nesting > limits.max_nesting {
            (format!("expressions are nested more than {} deep", limits.max_nesting), "--max-nesting")
        } else {
            (format!("an expression chains more than {} operators", limits.max_recursion), "--max-recursion")
        };
        return Err(Error::limit(what, flag).at(&bare.file.span(node.range.start..node.range.start)));
    }
    loop {
        if let Some(kind) = KINDS[usize::from(cursor.node().kind_id())] {
            let child = copy(cursor, kind, bare, limits, depth)?;
            if kind != "theorem" || child.children.first().is_some_and(|name| name.kind == "identifier") {
                node.children.push(child);
            }
        }
        if !cursor.goto_next_sibling() || (kind == "theorem" && !node.children.is_empty()) {
            break;
        }
    }
    cursor.goto_parent();
    Ok(node)
}

#[rustfmt::skip]
fn is_punctuation(kind: &str) -> bool {
    matches!(kind,
        "header_line" | "single_line" | "double_line" | "def_eq" | "set_in" | "gets" | "all_map_to" | "maps_to"
        | "langle_bracket" | "rangle_bracket" | "rangle_bracket_sub" | "case_box" | "case_arrow" | "label_as"
        | "bullet_conj" | "bullet_disj" | "extramodular_text" | "use_or_hide")
}

fn is_leaf(kind: &str) -> bool {
    matches!(kind, "string" | "assume_prove" | "subexpression") || kind.ends_with("_op_symbol")
}

#[rustfmt::skip]
fn nests(kind: &str) -> bool {
    !matches!(kind,
        "source_file" | "operator_definition" | "bound_infix_op" | "conj_item" | "disj_item" | "quantifier_bound"
        | "case_arm" | "other_arm" | "except_update")
}
