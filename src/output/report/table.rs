//! Columns of text for a terminal.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

pub type Cell = (String, Style);

/// The first row is the heading. A column that is empty below it is left out, and a cell may have several lines.
pub fn table(rows: &[Vec<Cell>]) -> String {
    let is_used = |column: &usize| rows.iter().skip(1).any(|row| !row[*column].0.is_empty());
    let columns: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).filter(is_used).collect();
    let width = |&column: &usize| rows.iter().flat_map(|row| row[column].0.lines()).map(str::width).max().unwrap_or(0);
    let widths: Vec<usize> = columns.iter().map(width).collect();
    let mut text = String::new();
    for row in rows {
        for line in 0..row.iter().map(|(cell, _)| cell.lines().count()).max().unwrap_or(0) {
            let mut padding = 0;
            for (&column, width) in columns.iter().zip(&widths) {
                let (cell, style) = (row[column].0.lines().nth(line).unwrap_or_default(), row[column].1);
                if !cell.is_empty() {
                    text += &format!("{:padding$}{style}{cell}{style:#}", "");
                    padding = 0;
                }
                padding += width - cell.width() + 2;
            }
            text.push('\n');
        }
    }
    text
}

/// Items separated by commas, in lines of about this width.
pub fn wrapped(items: &[&str], width: usize) -> String {
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some(line) if line.width() + item.width() + 2 <= width => *line += &format!(", {item}"),
            _ => lines.push((*item).to_owned()),
        }
    }
    lines.join(",\n")
}

pub fn cut(text: &str, length: usize) -> String {
    text.char_indices().nth(length).map_or(text.to_owned(), |(end, _)| format!("{}...", text[..end].trim_end()))
}

/// A user's text without control characters, which a terminal would interpret.
pub fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && character != '\n', " ")
}
