use super::{At, Fixture};
use crate::Vacuity;
use crate::{Blame, Reason, UnmetKind};

/// One line for each part: its blame, its text and its values.
fn outline(reason: &Reason, depth: usize) -> String {
    let values: Vec<String> = reason.values.iter().map(|(name, value)| format!("{name} is {value}")).collect();
    let text = reason.span.text().lines().next().unwrap();
    let blame = match reason.blame {
        Blame::Alternatives { omitted } => format!("Alternatives-{omitted}"),
        other => format!("{other:?}"),
    };
    let line = format!("{}{blame} `{text}` {}", "  ".repeat(depth), values.join(", "));
    format!("\n{}", line.trim_end()) + &reason.because.iter().map(|inner| outline(inner, depth + 1)).collect::<String>()
}

const SPEC: &str = r#"VARIABLES role, box
Leads(i) == role[i] = "leader"
Take(i, m) == \/ m.type = "a" /\ FALSE
              \/ m.type = "b" /\ box' = box \ {m} /\ Leads(i)
Receive(i) == \E m \in box : Take(i, m) /\ UNCHANGED role
TypeOK == role \in [1..2 -> {"leader"}]
Safe == \A i, j \in 1..2 : i # j => Len(role[i]) < Len(role[j])
NoLeader == ~\E i \in 1..2 : Leads(i)
Quiet == \A i \in 1..2 : Leads(i) => \A m \in box : m.type = "c" => FALSE"#;

const STATE: &str = r#"<<<<"leader", "follower">>, {[type |-> "b"], [type |-> "z"]}>>"#;

#[test]
fn a_disabled_action_shows_its_closest_way() {
    let spec = Fixture::new(SPEC, "");
    let state = spec.state(STATE);
    let why = |text| spec.evaluator().why_disabled(&spec.formula(text), At::state(&state)).map(|why| outline(&why, 0));
    assert_eq!(why("Receive(1)"), None);
    assert_eq!(
        why("Receive(2)").unwrap(),
        r#"
Call `Receive(2)` i is 2
  Alternatives-1 `\E m \in box : Take(i, m) /\ UNCHANGED role`
    Case `\E m \in box : Take(i, m) /\ UNCHANGED role` m is [type |-> "b"]
      Call `Take(i, m)` i is 2, m is [type |-> "b"]
        Alternatives-1 `\/ m.type = "a" /\ FALSE`
          Call `Leads(i)` i is 2
            False `role[i] = "leader"` role[i] is "follower""#
    );
    assert_eq!(why("box' = {} /\\ UNCHANGED <<role, box>>").unwrap().matches("box' is {}").count(), 1);
    assert_eq!(why("(box' = {}) \\cdot (\\E m \\in box : TRUE)").unwrap(), "\nFalse `\\E m \\in box : TRUE` box is {}");
}

#[test]
fn a_false_invariant_shows_its_bindings() {
    let spec = Fixture::new(SPEC, "");
    let state = spec.state(STATE);
    let why = |text| spec.evaluator().why_false(&spec.formula(text), At::state(&state)).map(|why| outline(&why, 0));
    assert_eq!(why("Quiet"), None);
    assert!(why("TypeOK").unwrap().ends_with(r#"role[2] is "follower""#));
    assert!(why("NoLeader").unwrap().ends_with(r#"Leads(i)` i is 1, role[i] is "leader""#));
    let safe = why("Safe").unwrap();
    assert!(
        safe.contains("` i is 2, j is 1\n") && safe.contains("Len(role[i]) is 8, role[i] is \"follower\""),
        "{safe}"
    );
}

#[test]
fn vacuity_names_the_outermost_part_that_was_never_tested() {
    let spec = Fixture::new(SPEC, "");
    let vacuity = Vacuity::new(&spec.0, &spec.expr("Quiet")).unwrap();
    let after = |state: &str| {
        vacuity.observe(&mut spec.evaluator(), At::state(&spec.state(state)));
        vacuity
            .unmet()
            .into_iter()
            .map(|unmet| (unmet.kind, unmet.span.text().to_owned(), unmet.reaches.unwrap()))
            .next()
    };
    let (idle, empty, other, tested) = (
        r#"<<<<"", "">>, {[type |-> "c"]}>>"#,
        r#"<<<<"", "leader">>, {}>>"#,
        STATE,
        r#"<<<<"", "leader">>, {[type |-> "c"]}>>"#,
    );
    let steps = [
        (idle, UnmetKind::Condition, "Leads(i) =>"),
        (empty, UnmetKind::EmptySet, "\\A m"),
        (other, UnmetKind::Condition, "m.type"),
    ];
    for (state, kind, start) in steps {
        let (found, text, reaches) = after(state).unwrap();
        assert!(found == kind && text.starts_with(start), "{found:?} {text}");
        let reached = |state| spec.evaluator().truth(&spec.formula(&reaches), At::state(&spec.state(state))).unwrap();
        assert!(!reached(state) && reached(tested), "{reaches}");
    }
    assert_eq!(after(tested), None);
}
