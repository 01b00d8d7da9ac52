//! A script in its usual layout. The lines of one statement move together, so TLA+ lists keep their columns.

use std::sync::Arc;

use base::{Error, Limits, Result, SourceFile, Span};
use unicode_width::UnicodeWidthStr;

use super::parse::{self, Line};
use super::tokens::{Class, Token, advance, tokens};
use super::{forms, layout, stray_end};

const INDENT: usize = 2;
/// Captions stand here, or as much further right as the captioned lines of their paragraph need.
const CAPTION_COLUMN: usize = 33;
/// A longer line does not push its neighbours' captions along.
const LONGEST_ALIGNED: usize = 58;

/// A statement or a comment of its own, with the comments that trail it.
#[derive(Default)]
struct Row<'a> {
    text: String,
    trailing: Vec<Token<'a>>,
    follows_blank: bool,
}

/// Reads no other file, so a script can be formatted without its spec or its includes.
pub fn format(file: &Arc<SourceFile>, limits: &Limits) -> Result<String> {
    let chunks = layout::chunks(file, limits)?;
    let all: Vec<Token> = tokens(&file.text, 0).collect();
    let (mut rows, mut open, mut chunks) = (Vec::<Row>::new(), Vec::<&Span>::new(), chunks.iter().peekable());
    let (mut at, mut starts_block) = (0, true);
    while let Some(&first) = all.get(at) {
        let follows_blank = !starts_block && first.line > all[at - 1].end_line() + 1;
        let Some(chunk @ layout::Chunk { span, form, .. }) =
            chunks.next_if(|chunk| chunk.span.range().start == first.start)
        else {
            let above = rows.last().and_then(|row| row.trailing.first()).filter(|_| !follows_blank);
            rows.push(if above.is_some_and(|caption| caption.column == first.column) {
                Row { trailing: vec![first], ..Row::default() }
            } else {
                Row { text: moved(&file.text, &[first], open.len() * INDENT), follows_blank, ..Row::default() }
            });
            (at, starts_block) = (at + 1, false);
            continue;
        };
        let is_end = matches!(parse::line(span, form)?, Line::End);
        if is_end {
            open.pop().ok_or_else(|| stray_end(span))?;
        }
        let own = &all[at..at + all[at..].partition_point(|token| token.start < span.range().end)];
        let (last_line, indent) = (own[own.len() - 1].end_line(), open.len() * INDENT);
        at += own.len();
        let trailing: Vec<Token> = all[at..].iter().take_while(|token| token.line == last_line).copied().collect();
        at += trailing.len();
        let text = if last_line == first.line { spaced(own, indent) } else { moved(&file.text, own, indent) };
        rows.push(Row { text, trailing, follows_blank: follows_blank && !is_end });
        starts_block = chunk.opens_block();
        open.extend(starts_block.then_some(span));
        if open.len() > limits.max_nesting {
            return Err(
                Error::limit(format!("blocks nest more than {} deep", limits.max_nesting), "--max-nesting").at(span)
            );
        }
    }
    if let Some(header) = open.last() {
        return Err(Error::input("this block is never closed").at(header).help("add its `end`"));
    }
    let paragraphs = rows.chunk_by(|_, row| !row.follows_blank).map(|rows| paragraph(&file.text, rows));
    Ok(paragraphs.collect::<Vec<_>>().join("\n"))
}

fn paragraph(source: &str, rows: &[Row]) -> String {
    let width = |text: &str| text.rsplit('\n').next().unwrap_or_default().width();
    let captioned = rows.iter().filter(|row| !row.trailing.is_empty()).map(|row| width(&row.text));
    let longest = captioned.filter(|&width| width <= LONGEST_ALIGNED).max().unwrap_or(0);
    let mut column = 0;
    let lines = rows.iter().map(|Row { text, trailing, .. }| {
        if trailing.is_empty() {
            return format!("{text}\n");
        }
        if !text.is_empty() {
            column = CAPTION_COLUMN.max(longest.max(width(text)) + 2);
        }
        let comments = moved(source, trailing, column);
        format!("{text}{}{}\n", " ".repeat(column - width(text)), comments.trim_start())
    });
    lines.collect()
}

/// A statement of one line, in which no column matters.
fn spaced(tokens: &[Token], indent: usize) -> String {
    let keyword = forms::named_in(tokens[0].text, forms::Block::Picture).map(|form| form.keyword);
    // Where the spacing is the language's own, and not a matter of taste within TLA+.
    let sign = tokens
        .get(2)
        .filter(|sign| matches!((keyword, sign.text), (Some("const" | "env"), "=") | (Some("override"), "<-")));
    let is_sign = |token: &Token| sign.is_some_and(|sign| sign.start == token.start);
    // Next to a symbol, a bracket could become part of it, as in `(+)` and `(*`.
    let is_operand = |token: &Token| !matches!(token.class, Class::Symbol | Class::Comment) || token.text == "'";
    let mut text = " ".repeat(indent) + tokens[0].text;
    for (position, pair) in tokens.windows(2).enumerate() {
        let (left, right) = (&pair[0], &pair[1]);
        let has_gap = match (left.text, right.text) {
            (_, "," | ";") => false,
            ("," | ";", _) => true,
            ("(", _) if is_operand(right) => false,
            (_, ")") if is_operand(left) => false,
            (_, "(") if position == 0 && keyword.is_none() => false,
            _ => {
                left.end() < right.start
                    || is_sign(left)
                    || is_sign(right)
                    || position == 0 && right.class == Class::Text
            }
        };
        text += if has_gap { " " } else { "" };
        text += right.text;
    }
    text
}

/// The text of these tokens with its first at another column, and every later line moved as far.
fn moved(source: &str, tokens: &[Token], indent: usize) -> String {
    let first = tokens[0];
    if first.text == "evidence" {
        // Its string is looked for in a file, just as it is written.
        return with_strings_kept(source, tokens, indent);
    }
    let text = without_tabs(source, tokens);
    let mut lines = text.split('\n').map(str::trim_end);
    let mut head = lines.next().unwrap_or_default().to_owned();
    let depth = |line: &str| line.len() - line.trim_start_matches(' ').len();
    // Inside brackets a line may start left of the statement, and then it can move only as far as the margin.
    let margin = lines.clone().filter(|line| !line.is_empty()).map(depth).min().unwrap_or(usize::MAX);
    let base = first.column.min(margin.saturating_add(indent));
    let on_first_line = tokens.iter().take_while(|token| token.line == first.line);
    if on_first_line.clone().any(|token| matches!(token.text, r"/\" | r"\/" | "∧" | "∨")) {
        let name = if forms::named_in(first.text, forms::Block::Picture).is_some() {
            first.text.len()
        } else {
            action_length(&head)
        };
        head.insert_str(name, &" ".repeat(first.column - base));
    }
    let rest = lines.map(|line| match line {
        "" => "\n".to_owned(),
        _ => format!("\n{}{}", " ".repeat(depth(line) + indent - base), line.trim_start_matches(' ')),
    });
    " ".repeat(indent) + &head + &rest.collect::<String>()
}

/// With the bracket that opens its arguments.
fn action_length(line: &str) -> usize {
    line.find(['(', ' ']).map_or(line.len(), |at| at + usize::from(!line[at..].starts_with("(*")))
}

fn with_strings_kept(source: &str, tokens: &[Token], indent: usize) -> String {
    let gap = |pair: &[Token]| match &source[pair[0].end()..pair[1].start] {
        gap if gap.contains('\n') => format!("\n{}", " ".repeat(indent + INDENT)),
        _ => " ".to_owned(),
    };
    let rest = tokens.windows(2).map(|pair| gap(pair) + pair[1].text);
    " ".repeat(indent) + tokens[0].text + &rest.collect::<String>()
}

/// Each token stays in its column. A tab inside a string of one line is part of it.
fn without_tabs(source: &str, tokens: &[Token]) -> String {
    let (mut text, mut column, mut end) = (String::new(), tokens[0].column, tokens[0].start);
    for token in tokens {
        let mut is_indentation = true;
        for (at, character) in source[end..token.end()].char_indices() {
            let next = advance(character.encode_utf8(&mut [0; 4]), 0, column).1;
            is_indentation = character == '\n' || is_indentation && character.is_whitespace();
            let is_layout = is_indentation || end + at < token.start;
            if is_layout && character.is_whitespace() && character != '\n' {
                text += &" ".repeat(next - column);
            } else {
                text.push(character);
            }
            column = next;
        }
        end = token.end();
    }
    text
}

#[cfg(test)]
mod tests;
