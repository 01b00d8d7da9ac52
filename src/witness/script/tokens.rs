//! Words, strings, brackets and comments: as much of TLA+'s lexis as a script's layout and its macros need.

use base::comment::block_end;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// An identifier, keyword or number.
    Word,
    /// A string, which may span lines.
    Text,
    Open,
    Close,
    Symbol,
    Comment,
    /// A string or comment that runs to the end of the text.
    Unclosed,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub class: Class,
    pub text: &'a str,
    pub start: usize,
    /// Lines before it in the text.
    pub line: usize,
    /// From 0, with a tab stop every eight columns.
    pub column: usize,
}

const BRACKETS: [(&str, &str); 6] = [("(", ")"), ("[", "]"), ("{", "}"), ("<<", ">>"), ("⟨", "⟩"), ("〈", "〉")];

/// Longest first. Any other symbol can be taken a character at a time.
const SYMBOLS: [&str; 16] =
    ["====", "----", "|->", "<=>", "...", r"/\", r"\/", "==", "=>", "->", "<-", "::", ":>", ":=", "..", "@@"];

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn end_line(&self) -> usize {
        self.line + self.text.matches('\n').count()
    }

    /// The bracket that closes this one.
    pub fn closer(&self) -> Option<&'static str> {
        BRACKETS.iter().find(|(open, _)| *open == self.text).map(|(_, close)| *close)
    }
}

/// The tokens of a text whose first character stands in the given column.
pub fn tokens(text: &str, mut column: usize) -> impl Iterator<Item = Token<'_>> {
    let (mut at, mut line) = (0, 0);
    std::iter::from_fn(move || {
        let start = text.len() - text[at..].trim_start().len();
        (line, column) = advance(&text[at..start], line, column);
        let (class, length) = classify(&text[start..])?;
        at = start + length;
        let token = Token { class, text: &text[start..at], start, line, column };
        (line, column) = advance(token.text, line, column);
        Some(token)
    })
}

/// The line and column after a text that starts at the given ones.
pub fn advance(text: &str, line: usize, column: usize) -> (usize, usize) {
    text.chars().fold((line, column), |(line, column), character| match character {
        '\n' => (line + 1, 0),
        '\t' => (line, column / 8 * 8 + 8),
        _ => (line, column + 1),
    })
}

fn classify(text: &str) -> Option<(Class, usize)> {
    let first = text.chars().next()?;
    let closed = |class, end: Option<usize>| end.map_or((Class::Unclosed, text.len()), |end| (class, end));
    let run =
        |from: usize, belongs: fn(char) -> bool| text[from..].find(|c| !belongs(c)).map_or(text.len(), |n| from + n);
    Some(if is_letter(first) {
        (Class::Word, run(0, is_letter))
    } else if first == '"' {
        closed(Class::Text, string_end(text.as_bytes()))
    } else if text.starts_with(r"\*") {
        (Class::Comment, run(0, |character| character != '\n'))
    } else if text.starts_with("(*") {
        closed(Class::Comment, block_end(text.as_bytes(), 0))
    } else if let Some(symbol) = SYMBOLS.iter().find(|symbol| text.starts_with(**symbol)) {
        (Class::Symbol, symbol.len())
    } else if let Some((open, _)) = BRACKETS.iter().find(|(open, _)| text.starts_with(open)) {
        (Class::Open, open.len())
    } else if let Some((_, close)) = BRACKETS.iter().find(|(_, close)| text.starts_with(close)) {
        (Class::Close, close.len())
    } else if first == '\\' {
        (Class::Symbol, run(1, |character| character.is_ascii_alphabetic()))
    } else {
        (Class::Symbol, first.len_utf8())
    })
}

fn is_letter(character: char) -> bool {
    character.is_alphabetic() || character.is_ascii_digit() || character == '_'
}

fn string_end(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    while *text.get(at)? != b'"' {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}
