//! The styles of a figure's text, and the room that text takes.

use unicode_width::UnicodeWidthChar;

use crate::output::report::escape::one_line;
use crate::output::report::table::cut;

const LONGEST_PARAGRAPH: usize = 4000;

#[derive(Clone, Copy)]
pub struct Style {
    pub size: usize,
    pub bold: bool,
    /// A colour's name in the templates.
    pub ink: &'static str,
    pub centred: bool,
}

/// No text is smaller. It is 7.5 points.
pub const SMALL: Style = Style { size: 10, bold: false, ink: "faint", centred: false };

impl Style {
    pub fn line_height(self) -> usize {
        self.size + 2
    }

    /// An estimate that errs on the wide side, since the reader's font is unknown.
    pub fn width(self, text: &str) -> usize {
        let hundredths = text.chars().map(|character| match character {
            'i' | 'j' | 'l' | 'I' | ' ' | '.' | ',' | ':' | ';' | '\'' | '|' => 30,
            'f' | 'r' | 't' | '(' | ')' | '[' | ']' | '-' | '/' => 39,
            'm' | 'w' | 'M' | 'W' | '@' | '%' | '<' | '>' | '=' | '+' | '#' => 88,
            'A'..='Z' | '&' => 72,
            _ if character.is_ascii() => 57,
            _ => 70 + 30 * character.width().unwrap_or(0).max(1),
        });
        (hundredths.sum::<usize>() * self.size * if self.bold { 112 } else { 100 }).div_ceil(10_000)
    }

    /// The text, cut short if it is wider than this.
    pub fn fitted(self, text: &str, width: usize) -> String {
        if self.width(text) <= width {
            return text.to_owned();
        }
        format!("{}...", self.start_within(text, width.saturating_sub(self.width("..."))).trim_end())
    }

    /// A word that is wider than a line goes on in the next.
    pub fn wrapped(self, text: &str, width: usize) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for mut word in cut(&one_line(text), LONGEST_PARAGRAPH).split(' ') {
            if let Some(line) = lines.last_mut().filter(|line| self.width(&format!("{line} {word}")) <= width) {
                *line += &format!(" {word}");
                continue;
            }
            while !word.is_empty() {
                let (line, rest) = word.split_at(self.end_of_line(word, width));
                lines.push(line.to_owned());
                word = rest;
            }
        }
        lines
    }

    /// Before a capital or a bracket, where there is one.
    fn end_of_line(self, word: &str, width: usize) -> usize {
        let start = self.start_within(word, width);
        let joint = start.rfind(|it: char| it.is_uppercase() || it == '(').filter(|&at| at > start.len() / 3);
        joint.filter(|_| start.len() < word.len()).unwrap_or(start.len())
    }

    /// At least one character.
    fn start_within(self, text: &str, width: usize) -> &str {
        let mut ends = text.char_indices().map(|(at, character)| at + character.len_utf8());
        let first = ends.next().unwrap_or(0);
        &text[..ends.take_while(|&end| self.width(&text[..end]) <= width).last().unwrap_or(first)]
    }
}
