//! A user's TLA+ as a block: without comments or tabs, in ASCII, with names replaced and its lists still lined up.

use base::Span;
use tla::operators;

use super::{Code, Piece, code};
use crate::witness::script::tokens::{Class, Token, advance, tokens};

/// Only those that can stand in an expression: a macro or a loop may name its parameter `ACTION` or `STATE`.
const RESERVED: &str = "BOOLEAN CASE CHOOSE DOMAIN ELSE ENABLED EXCEPT FALSE IF IN INSTANCE LAMBDA LET LOCAL OTHER \
                        RECURSIVE STRING SUBSET THEN TRUE UNCHANGED UNION WITH _";

impl Code {
    pub fn of(text: &Span) -> Self {
        Self::rewritten(text, &mut |_| None)
    }

    /// `replace` is asked about each word that names something: not about a field, a label or a keyword.
    pub fn rewritten(text: &Span, replace: &mut dyn FnMut(&str) -> Option<Code>) -> Self {
        let tokens = significant(text);
        let is_name = name_flags(&tokens);
        let lines: Vec<&[Token]> = tokens.chunk_by(|left, right| left.line == right.line).collect();
        let margin = lines.iter().map(|line| line[0].column).min().unwrap_or(0);
        let mut code = Code::default();
        // Where text grew, with how far what stands right of it has moved. Lines that start further right move too.
        let mut grown: Vec<(usize, usize)> = Vec::new();
        let mut is_name = is_name.into_iter();
        for (number, line) in lines.iter().enumerate() {
            code.push(if number == 0 { "" } else { "\n" });
            grown.retain(|&(column, _)| column < line[0].column);
            let mut shift = grown.last().map_or(0, |&(_, shift)| shift);
            code.push(&" ".repeat(line[0].column + shift - margin));
            let (start, mut column) = (code.text().len(), line[0].column);
            for (position, token) in line.iter().enumerate() {
                code.push(&" ".repeat(token.column - column));
                column = advance(token.text, 0, token.column).1;
                let replacement = is_name.next().unwrap_or_default().then(|| replace(token.text)).flatten();
                let touches_next = line.get(position + 1).is_some_and(|next| next.start == token.end());
                let Some(replacement) = replacement.or_else(|| in_ascii(token, touches_next)) else {
                    code.push(token.text);
                    continue;
                };
                replacement.add_to(&mut code);
                if lines.len() > 1 {
                    code.push(&" ".repeat((column + shift - margin).saturating_sub(code.column())));
                    shift = code.column() + margin - column;
                    grown.push((token.column, shift));
                }
            }
            let offset = text.range().start;
            code.mark_from(start, text.file.span(offset + line[0].start..offset + line[line.len() - 1].end()));
        }
        code
    }

    /// In brackets, unless it is one operand whatever stands next to it.
    pub fn as_operand(&self) -> Self {
        let mut depth = 0;
        let whole = tokens(self.text(), 0).enumerate().all(|(position, token)| {
            let at_top = depth == 0;
            depth += i32::from(token.class == Class::Open) - i32::from(token.class == Class::Close);
            !at_top || position == 0 && token.class != Class::Symbol
        });
        if whole { self.clone() } else { code!["(", self, ")"] }
    }
}

/// The words of a text that name something.
pub fn names_in(text: &Span) -> impl Iterator<Item = &str> {
    let tokens = significant(text);
    name_flags(&tokens).into_iter().zip(tokens).filter(|(is_name, _)| *is_name).map(|(_, token)| token.text)
}

/// The tokens of a text, without its comments.
pub fn significant(text: &Span) -> Vec<Token<'_>> {
    let before = &text.file.text[..text.range().start];
    let on_its_line = if text.text().contains('\n') { before.rsplit('\n').next().unwrap_or_default() } else { "" };
    tokens(text.text(), advance(on_its_line, 0, 0).1).filter(|token| token.class != Class::Comment).collect()
}

fn name_flags(tokens: &[Token]) -> Vec<bool> {
    let mut open = Vec::new();
    let flag = |(position, token): (usize, &Token<'_>)| {
        match token.class {
            Class::Open => open.push(token.text == "["),
            Class::Close => drop(open.pop()),
            _ => {}
        }
        let before = position.checked_sub(1).map_or("", |before| tokens[before].text);
        let after = tokens.get(position + 1).map_or("", |after| after.text);
        let is_field = open.last() == Some(&true) && matches!(before, "[" | ",") && matches!(after, "|->" | "↦" | ":");
        token.class == Class::Word
            && !(is_field || matches!(before, "." | "!") || matches!(after, "::" | "∷"))
            && !token.text.bytes().all(|byte| byte.is_ascii_digit())
            && RESERVED.split(' ').all(|reserved| reserved != token.text)
    };
    tokens.iter().enumerate().map(flag).collect()
}

/// Older TLC reads no Unicode.
fn in_ascii(token: &Token, touches_next: bool) -> Option<Code> {
    if token.text.is_ascii() || token.class == Class::Text {
        return None;
    }
    let ascii = match token.text {
        "≜" => "==",
        "∀" => r"\A",
        "∃" => r"\E",
        "↦" | "⟼" => "|->",
        "→" | "⟶" => "->",
        "←" | "⟵" => "<-",
        "⟨" | "〈" => "<<",
        "⟩" | "〉" => ">>",
        "∷" => "::",
        "ℕ" => "Nat",
        "ℤ" => "Int",
        "ℝ" => "Real",
        symbol => operators::any(symbol)?.name,
    };
    Some(code![ascii, if touches_next && token.class != Class::Close { " " } else { "" }])
}
