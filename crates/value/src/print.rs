//! Values as TLA+ text.

use std::fmt::{self, Write};

use super::{Form, Function, Symbolic, Value, View};

/// Words that SANY does not take as a field name.
const RESERVED: &str = "ACTION ASSUME ASSUMPTION AXIOM BOOLEAN BY CASE CHOOSE CONSTANT CONSTANTS COROLLARY DEF DEFINE \
    DEFS DOMAIN ELSE ENABLED EXCEPT EXTENDS FALSE HAVE HIDE IF IN INSTANCE LAMBDA LEMMA LET LOCAL MODULE NEW OBVIOUS \
    OMITTED ONLY OTHER PICK PROOF PROPOSITION PROVE QED RECURSIVE STATE STRING SUBSET SUFFICES TAKE TEMPORAL THEN \
    THEOREM TRUE UNCHANGED UNION USE VARIABLE VARIABLES WITH WITNESS";

impl Value {
    /// The same TLA+ as `Display` gives, broken into lines of at most `width` characters where that can be done.
    pub fn pretty(&self, width: usize) -> String {
        let mut text = String::new();
        wrap(self, 0, width, &mut text);
        text
    }

    /// The one-line text, cut short with `...` after `length` bytes.
    pub fn abridged(&self, length: usize) -> String {
        within(self, length).unwrap_or_else(|start| start + "...")
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if f.width().is_some() { f.pad(&self.abridged(usize::MAX)) } else { write_value(self, f) }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_value(self, f)
    }
}

/// The text of a string that can follow a dot or stand before `|->`.
pub(super) fn field_name(key: &Value) -> Option<&str> {
    key.as_str().filter(|name| {
        name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && name.bytes().any(|byte| byte.is_ascii_alphabetic())
            && !name.starts_with("WF_")
            && !name.starts_with("SF_")
            && !(name.bytes().all(|byte| byte.is_ascii_uppercase()) && RESERVED.split(' ').any(|word| word == *name))
    })
}

/// How a collection is written.
struct Brackets<'a> {
    open: &'static str,
    close: &'static str,
    separator: &'static str,
    keys: Keys<'a>,
    items: &'a [Value],
}

enum Keys<'a> {
    None,
    Fields(&'a [Value]),
    Any(&'a [Value]),
}

impl<'a> Brackets<'a> {
    fn of(value: &'a Value) -> Option<Self> {
        let function = value.as_function();
        let (open, close, separator, keys) = match function.map(Function::keys) {
            None => ("{", "}", ",", Keys::None),
            Some(None) => ("<<", ">>", ",", Keys::None),
            Some(Some(keys)) if keys.iter().all(|key| field_name(key).is_some()) => ("[", "]", ",", Keys::Fields(keys)),
            Some(Some(keys)) => ("(", ")", " @@", Keys::Any(keys)),
        };
        Some(Self { open, close, separator, keys, items: function.map(Function::values).or(value.as_set())? })
    }

    fn write_key(&self, at: usize, out: &mut dyn Write) -> fmt::Result {
        match self.keys {
            Keys::None => Ok(()),
            Keys::Fields(names) => write!(out, "{} |-> ", names[at].as_str().unwrap_or_default()),
            Keys::Any(keys) => write!(out, "{} :> ", keys[at]),
        }
    }
}

fn write_value(value: &Value, out: &mut dyn Write) -> fmt::Result {
    match value.view() {
        View::Bool(truth) => out.write_str(if truth { "TRUE" } else { "FALSE" }),
        // TLC refuses the literal 2147483648.
        View::Int(i32::MIN) => out.write_str("(-2147483647 - 1)"),
        View::Int(number) => write!(out, "{number}"),
        View::Model(name) => out.write_str(name),
        View::Str(text) => write_string(text, out),
        View::Infinite(symbolic) => write_symbolic(symbolic, out),
        View::Set(_) | View::Function(_) => {
            let brackets = Brackets::of(value).ok_or(fmt::Error)?;
            out.write_str(brackets.open)?;
            for (at, item) in brackets.items.iter().enumerate() {
                if at > 0 {
                    write!(out, "{} ", brackets.separator)?;
                }
                brackets.write_key(at, out)?;
                write_value(item, out)?;
            }
            out.write_str(brackets.close)
        }
    }
}

fn write_string(text: &str, out: &mut dyn Write) -> fmt::Result {
    out.write_char('"')?;
    for character in text.chars() {
        match character {
            '"' => out.write_str("\\\""),
            '\\' => out.write_str("\\\\"),
            '\t' => out.write_str("\\t"),
            '\n' => out.write_str("\\n"),
            '\r' => out.write_str("\\r"),
            '\x0c' => out.write_str("\\f"),
            _ => out.write_char(character),
        }?;
    }
    out.write_char('"')
}

fn write_symbolic(set: Symbolic<'_>, out: &mut dyn Write) -> fmt::Result {
    let joined = |sign: &str| set.operands.iter().map(Value::to_string).collect::<Vec<_>>().join(sign);
    match set.form {
        Form::Nat => out.write_str("Nat"),
        Form::Int => out.write_str("Int"),
        Form::Real => out.write_str("Real"),
        Form::Strings => out.write_str("STRING"),
        Form::Anything => out.write_str("Any"),
        Form::Interval => write!(out, "({})", joined(" .. ")),
        Form::Sequences => write!(out, "Seq({})", joined("")),
        Form::Subsets => write!(out, "(SUBSET {})", joined("")),
        Form::Functions => write!(out, "[{}]", joined(" -> ")),
        Form::Product => write!(out, "({})", joined(" \\X ")),
        Form::Cup => write!(out, "({})", joined(" \\cup ")),
        Form::Cap => write!(out, "({})", joined(" \\cap ")),
        Form::Minus => write!(out, "({})", joined(" \\ ")),
        Form::Records => {
            let fields = set.operands[0].slots().iter().zip(&set.operands[1..]);
            let fields = fields.map(|(name, set)| format!("{}: {set}", name.as_str().unwrap_or_default()));
            write!(out, "[{}]", fields.collect::<Vec<_>>().join(", "))
        }
    }
}

/// The one-line text, or as much of it as has `room`.
fn within(value: &Value, room: usize) -> Result<String, String> {
    struct Bounded(String, usize);
    impl Write for Bounded {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            let fitting = text.floor_char_boundary(self.1 - self.0.len());
            self.0.push_str(&text[..fitting]);
            if fitting == text.len() { Ok(()) } else { Err(fmt::Error) }
        }
    }
    let mut bounded = Bounded(String::new(), room);
    if write_value(value, &mut bounded).is_ok() { Ok(bounded.0) } else { Err(bounded.0) }
}

/// Appends a value. `after` characters will follow it on its last line.
fn wrap(value: &Value, after: usize, width: usize, out: &mut String) {
    let column = |out: &String| out.rsplit('\n').next().unwrap_or_default().chars().count();
    let start = column(out);
    let brackets = match (within(value, width.saturating_sub(start + after)), Brackets::of(value)) {
        (Err(_), Some(brackets)) => brackets,
        _ => return out.push_str(&value.to_string()),
    };
    let fills_lines = matches!(brackets.keys, Keys::None) && brackets.items.iter().all(Value::is_scalar);
    out.push_str(brackets.open);
    for (at, item) in brackets.items.iter().enumerate() {
        let after =
            if at + 1 == brackets.items.len() { after + brackets.close.len() } else { brackets.separator.len() };
        if at > 0 {
            out.push_str(brackets.separator);
            if fills_lines && within(item, width.saturating_sub(column(out) + 1 + after)).is_ok() {
                out.push(' ');
            } else {
                out.push('\n');
                out.push_str(&" ".repeat(start + brackets.open.len()));
            }
        }
        // Writing to a string cannot fail.
        let _ = brackets.write_key(at, out);
        wrap(item, after, width, out);
    }
    out.push_str(brackets.close);
}
