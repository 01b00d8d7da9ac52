//! TLA+ text as tokens, each with its column, on which bulleted lists depend.

use std::ops::Range;

use base::{Error, Result, Span};

use super::comments;
use super::operators::{self, Operator};

/// Tags of tokens that have no fixed spelling.
pub const NAME: &str = "a name";
pub const NUMBER: &str = "a number";
pub const STRING: &str = "a string";
pub const PROOF_STEP: &str = "a proof step";
pub const END: &str = "the end";

#[derive(Clone, Copy)]
pub struct Token {
    /// The one ASCII spelling of a keyword, sign or operator, or one of the tags above.
    pub tag: &'static str,
    pub operator: Option<&'static Operator>,
    /// From 1, with tab stops as SANY has them.
    pub column: u32,
    start: u32,
    end: u32,
}

impl Token {
    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The tokens up to the end of the text or of its outermost module, then [`END`].
pub fn read(text: &Span) -> Result<Vec<Token>> {
    let (source, base) = (text.text(), text.range().start);
    let mut tokens: Vec<Token> = Vec::with_capacity(source.len() / 8 + 2);
    let (mut at, mut column, mut open_modules) = (0, column_after(0, &text.file.text[..base]), 0);
    while let Some(&byte) = source.as_bytes().get(at) {
        let blank = match byte {
            b' ' => {
                let blanks = run(&source.as_bytes()[at..], |&byte| byte == b' ');
                (at, column) = (at + blanks, column + blanks);
                continue;
            }
            b'\n' => {
                (at, column) = (at + 1, 0);
                continue;
            }
            b'\t' | b'\r' | b'\x0c' => Some(at + 1),
            b'(' | b'\\' if source.as_bytes().get(at + 1) == Some(&b'*') => comments::comment_end(text, at)?,
            _ => None,
        };
        if let Some(end) = blank {
            let ends_line = source[end..].starts_with('\n');
            (at, column) = (end, if ends_line { 0 } else { column_after(column, &source[at..end]) });
            continue;
        }
        let (tag, length) = first(&source[at..]).ok_or_else(|| unreadable(text, base + at))?;
        let operator = if matches!(tag, NAME | "(" | ")" | "[" | "]" | ",") { None } else { operators::any(tag) };
        let (start, end) = ((base + at) as u32, (base + at + length) as u32);
        open_modules += i32::from(tag == "MODULE" && tokens.last().is_some_and(|rule| rule.tag == "----"));
        tokens.push(Token { tag, operator, column: column as u32 + 1, start, end });
        let plain = byte.is_ascii() && tag != STRING;
        (at, column) =
            (at + length, if plain { column + length } else { column_after(column, &source[at..at + length]) });
        open_modules -= i32::from(tag == "====");
        if tag == "====" && open_modules == 0 {
            break;
        }
    }
    let end = tokens.last().map_or(base as u32, |last| last.end);
    text.file.span(base..end as usize).check_bytes()?;
    tokens.push(Token { tag: END, operator: None, column: u32::MAX, start: end, end });
    Ok(tokens)
}

/// Where each module header starts, and the name in it.
pub fn headers(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let rules = text.match_indices("----").map(|(at, _)| at).filter(|&at| !text[..at].ends_with('-'));
    rules.filter_map(|at| {
        let rest = text[at..].trim_start_matches('-').trim_start().strip_prefix("MODULE")?.trim_start();
        Some((at, &rest[..run(rest.as_bytes(), in_word)]))
    })
}

/// Whether this text is a name that a module may define.
pub fn is_name(text: &str) -> bool {
    first(text) == Some((NAME, text.len()))
}

/// The tag and length of the longest token that starts this text.
fn first(text: &str) -> Option<(&'static str, usize)> {
    let bytes = text.as_bytes();
    match bytes {
        [b'W', b'F', b'_', ..] => Some(("WF_", 3)),
        [b'S', b'F', b'_', ..] => Some(("SF_", 3)),
        [first, ..] if in_word(first) => Some(word(text)),
        [b'"', ..] => {
            let length = comments::string_end(bytes, 0);
            let content = text[1..length].strip_suffix('"')?;
            (content.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 0).then_some((STRING, length))
        }
        [b'-', b'-', b'-', b'-', ..] => Some(("----", run(bytes, |&byte| byte == b'-'))),
        [b'=', b'=', b'=', b'=', ..] => Some(("====", run(bytes, |&byte| byte == b'='))),
        [b'\\', b'b' | b'B', b'0' | b'1', ..] => Some((NUMBER, 2 + run(&bytes[2..], |byte| b"01".contains(byte)))),
        [b'\\', b'o' | b'O', b'0'..=b'7', ..] => {
            Some((NUMBER, 2 + run(&bytes[2..], |byte| b"01234567".contains(byte))))
        }
        [b'\\', b'h' | b'H', digit, ..] if digit.is_ascii_hexdigit() => {
            Some((NUMBER, 2 + run(&bytes[2..], u8::is_ascii_hexdigit)))
        }
        [b'\\', letter, ..] if letter.is_ascii_alphabetic() => {
            longest_sign(text, 1 + run(&bytes[1..bytes.len().min(12)], u8::is_ascii_alphabetic))
        }
        [b'(', b'+' | b'-' | b'.' | b'/', b')', ..] => longest_sign(text, 3),
        [b'(', b'\\', b'X', b')', ..] => longest_sign(text, 4),
        [b'(' | b')' | b',' | b'{' | b'}' | b'\'', ..] => longest_sign(text, 1),
        [first, ..] if first.is_ascii() => proof_step(bytes)
            .or_else(|| longest_sign(text, run(&bytes[..bytes.len().min(4)], u8::is_ascii_punctuation))),
        _ => longest_sign(text, 4),
    }
}

fn word(text: &str) -> (&'static str, usize) {
    let bytes = text.as_bytes();
    let word = &text[..run(bytes, in_word)];
    if word.bytes().any(|byte| byte.is_ascii_alphabetic()) {
        return (keyword(word).unwrap_or(NAME), word.len());
    }
    match (run(bytes, u8::is_ascii_digit), &bytes[word.len()..]) {
        (0, _) => ("_", 1),
        (digits, [b'.', fraction @ ..]) if digits == word.len() && fraction.first().is_some_and(u8::is_ascii_digit) => {
            (NUMBER, digits + 1 + run(fraction, u8::is_ascii_digit))
        }
        (digits, _) => (NUMBER, digits),
    }
}

/// `<1>`, `<2>a.` or `<+>`
fn proof_step(bytes: &[u8]) -> Option<(&'static str, usize)> {
    let level = bytes.strip_prefix(b"<")?;
    let length = run(level, u8::is_ascii_digit).max(usize::from(matches!(level, [b'+' | b'*', ..])));
    let name = level[length..].strip_prefix(b">").filter(|_| length > 0)?;
    let named = run(name, in_word);
    Some((PROOF_STEP, length + 2 + named + run(&name[named..], |&byte| byte == b'.')))
}

fn longest_sign(text: &str, most: usize) -> Option<(&'static str, usize)> {
    (1..=most).rev().find_map(|length| Some((sign(text.get(..length)?)?, length)))
}

macro_rules! one_of {
    ($text:expr, $($tag:literal $(| $other:literal)*),*) => {
        match $text { $($tag $(| $other)* => Some($tag),)* _ => None }
    };
}

#[rustfmt::skip]
fn sign(text: &str) -> Option<&'static str> {
    let punctuation = one_of!(text,
        "(", ")", "[", "]", "{", "}", ",", ":", ".", "!", "@", "]_", r"\AA", r"\EE", "::" | "∷", "==" | "≜",
        "<<" | "⟨" | "\u{2329}" | "\u{3008}", ">>" | "⟩" | "\u{232a}" | "\u{3009}",
        ">>_" | "⟩_" | "\u{232a}_" | "\u{3009}_", "->" | "→" | "⟶", "|->" | "↦" | "⟼", "<-" | "←" | "⟵",
        r"\A" | r"\forall" | "∀", r"\E" | r"\exists" | "∃");
    let number_set = || matches!(text, "ℕ" | "ℤ" | "ℝ").then_some(NAME);
    punctuation.or_else(|| Some(operators::any(text)?.name)).or_else(number_set)
}

#[rustfmt::skip]
fn keyword(word: &str) -> Option<&'static str> {
    one_of!(word,
        "ACTION", "ASSUME" | "ASSUMPTION", "AXIOM", "BOOLEAN", "BY", "CASE", "CHOOSE", "CONSTANT" | "CONSTANTS",
        "DEF" | "DEFS", "DEFINE", "DOMAIN", "ELSE", "ENABLED", "EXCEPT", "EXTENDS", "FALSE", "HAVE", "HIDE", "IF", "IN",
        "INSTANCE", "LAMBDA", "LET", "LOCAL", "MODULE", "NEW", "OBVIOUS", "OMITTED", "ONLY", "OTHER", "PICK", "PROOF",
        "PROVE", "QED", "RECURSIVE", "STATE", "STRING", "SUBSET", "SUFFICES", "TAKE", "TEMPORAL", "THEN",
        "THEOREM" | "LEMMA" | "PROPOSITION" | "COROLLARY", "TRUE", "UNCHANGED", "UNION", "USE",
        "VARIABLE" | "VARIABLES", "WITH", "WITNESS")
}

fn in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

fn run(bytes: &[u8], test: impl Fn(&u8) -> bool) -> usize {
    bytes.iter().take_while(|byte| test(byte)).count()
}

/// The column after this text, from 0.
fn column_after(column: usize, text: &str) -> usize {
    let (column, line) = text.rfind('\n').map_or((column, text), |at| (0, &text[at + 1..]));
    line.chars().fold(column, |column, character| if character == '\t' { column / 8 * 8 + 8 } else { column + 1 })
}

fn unreadable(text: &Span, at: usize) -> Error {
    let character = text.file.text[at..].chars().next().unwrap_or_default();
    if let Err(error) = text.file.span(at..at + 1).check_bytes() {
        return error;
    }
    let (message, help) = match character {
        '"' => ("this string is never closed".to_owned(), "a string ends with `\"` on the line where it starts"),
        _ if character.is_ascii_graphic() => (format!("unexpected `{character}`"), "TLA+ has no such sign"),
        _ => (
            format!("unexpected character U+{:04X}", u32::from(character)),
            "it may have been pasted from a document: type its ASCII form instead",
        ),
    };
    Error::input(message).at(&text.file.span(at..at + character.len_utf8())).help(help)
}
