//! What is drawn for a script that has no `picture`, or no `arrows`.

use indexmap::IndexSet;
use value::{State, Value};

use crate::witness::plan::Variant;
use crate::witness::verdict::{Arrow, Cell, Moment, Row};

const MOST_VARIABLES: usize = 10;

/// Those of `show`, or else the first that change, or else the first.
pub fn variables(variant: &Variant, moments: &[Moment]) -> Vec<usize> {
    if !variant.show.is_empty() {
        return variant.show.clone();
    }
    let all = 0..variant.spec.variables().len();
    let changes = |&at: &usize| moments.iter().any(|moment| moment.state.values()[at] != moments[0].state.values()[at]);
    let changing: Vec<usize> = all.clone().filter(changes).take(MOST_VARIABLES).collect();
    if changing.is_empty() { all.take(MOST_VARIABLES).collect() } else { changing }
}

/// One for each variable.
pub fn rows(variant: &Variant, variables: &[usize], state: &State) -> Vec<Row> {
    let row = |&position: &usize| {
        let value = &state.values()[position];
        let cells = super::cells(value).filter(|cells| !cells.is_empty());
        let cells = cells.unwrap_or_else(|| vec![Cell { key: None, value: value.clone() }]);
        Row {
            name: Value::string(&variant.spec.variables()[position].name),
            label: None,
            cells,
            mark: 0,
            highlight: false,
        }
    };
    variables.iter().map(row).collect()
}

pub fn arrows(variant: &Variant, state: &State) -> Vec<Arrow> {
    let mut found = IndexSet::new();
    let variables = variant.spec.variables().iter().zip(state.values());
    variables.filter(|(variable, _)| !variant.is_ghost(&variable.name)).for_each(|(_, value)| find(value, &mut found));
    found.into_iter().collect()
}

fn find(value: &Value, found: &mut IndexSet<Arrow>) {
    if let Some(arrow) = Arrow::of_message(value) {
        found.insert(arrow);
    } else if let Some(function) = value.as_function() {
        // In a bag, a key whose count is 0 is not there.
        let keys = function.keys().unwrap_or_default().iter().zip(function.values());
        keys.filter(|(_, count)| count.as_int() != Some(0)).for_each(|(key, _)| find(key, found));
        function.values().iter().for_each(|item| find(item, found));
    } else {
        value.as_set().unwrap_or_default().iter().for_each(|member| find(member, found));
    }
}
