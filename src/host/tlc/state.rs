//! A state as TLC prints it.

use base::{Error, Limits, Name, Result};
use value::{self, State};

/// Reads `/\ name = value` for each variable, in any order. A first line such as `2: <Next line …>` is skipped.
pub fn parse_state(text: &str, variables: &[Name], limits: &Limits) -> Result<State> {
    let mut printed: Vec<(&str, String)> = Vec::new();
    for line in text.lines() {
        // A lone variable has no bullet.
        let assignment = line.trim_start().strip_prefix("/\\ ").or(printed.is_empty().then_some(line));
        let named = assignment.and_then(|rest| rest.split_once(" =")).map(|(name, value)| (name.trim(), value));
        match (named.filter(|(name, _)| !name.contains(' ')), printed.last_mut()) {
            (Some((name, value)), _) => printed.push((name, value.into())),
            (None, Some((_, value))) => value.extend(["\n", line]),
            (None, None) => {}
        }
    }
    let value_of = |variable: &Name| match printed.iter().find(|(name, _)| *name == &**variable) {
        Some((_, text)) => value::parse(text.trim(), limits),
        None => Err(Error::input(format!("a state that TLC printed gives no value to `{variable}`"))),
    };
    variables.iter().map(value_of).collect::<Result<_>>().map(State::new)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn states_are_read_in_the_order_of_the_variables() {
        let read = |text, names: &[&str]| {
            let names: Vec<Name> = names.iter().map(|&name| name.into()).collect();
            parse_state(text, &names, &Limits::DEFAULT).map(|state| state.as_value().to_string()).ok()
        };
        let wrapped = "2: <Next line 6, col 9>\n/\\ y = << 1,\n   \"a = b\" >>\n/\\ x = 0\n";
        assert_eq!(read(wrapped, &["x", "y"]).unwrap(), "<<0, <<1, \"a = b\">>>>");
        assert_eq!(read("1: <Initial predicate>\nx = {}", &["x"]).unwrap(), "<<{}>>");
        assert_eq!(read("x = 1", &["x", "y"]), None);
    }
}
