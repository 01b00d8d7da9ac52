//! Models with thousands of initial states, which go straight to the search.

use super::generated::{by_tlc, by_us};
use super::{check, model};
use crate::support::exits_with;

const BODY: &str = r"VARIABLES x, y
Init == x \in 0..49 /\ y \in 0..49 /\ x + y # 7
Next == x' = (x + 1) % 52 /\ y' = y
Spec == Init /\ [][Next]_<<x, y>> /\ WF_x(Next)
Sane == x < 52
LateStart == <<x, y>> # <<49, 48>>
Reached == x < 51
OnlyFirst == x > 0 \/ y # 44
Within == x < 50 /\ y < 45
Starts == LateStart /\ [][x' # x]_x
Stays == []OnlyFirst /\ [][x' # x]_x
Cycles == []<>(x = 0)
Divides == 100 \div (49 - y) > 0
Counts == TLCSet(1, x) /\ LateStart
Forward == x' > x";

#[test]
fn verdicts_counts_and_steps_are_those_of_plain_tlc() {
    let lines = [
        "INVARIANT Sane",
        "INVARIANT Sane LateStart",
        "INVARIANT Sane Reached",
        "INVARIANT Sane CONSTRAINT Within",
        "INVARIANT LateStart CONSTRAINT Within",
        "INVARIANT Counts",
        "PROPERTY Cycles",
        "PROPERTY Cycles INVARIANT LateStart",
    ];
    for line in lines {
        let project = model(BODY, &format!("SPECIFICATION Spec {line}"));
        let wanted = by_tlc(&project.by_hand(".", "M").1);
        assert_eq!(by_us(&check(&project, "--engine embedded", wanted.is_err().into())), wanted, "{line}");
    }
}

#[test]
fn what_a_property_says_of_the_start_is_checked() {
    for property in ["Starts", "Stays"] {
        let project = model(BODY, &format!("SPECIFICATION Spec ACTION_CONSTRAINT Forward PROPERTY {property}"));
        let run = check(&project, "--engine embedded", 1);
        assert_eq!((run["violated"][0].as_str(), run["step"].as_u64()), (Some(property), Some(0)));
    }
}

#[test]
fn the_witness_starts_in_the_state_that_leads_to_the_fault() {
    for (invariant, start) in [("LateStart", "y = 48"), ("Reached", "x = 49")] {
        let project = model(BODY, &format!("SPECIFICATION Spec INVARIANT {invariant}"));
        check(&project, "--engine both -o found.witness", 1);
        assert!(project.read("found.witness").contains(start), "{}", project.read("found.witness"));
        exits_with(0, &mut project.command("run found.witness --engine embedded"));
    }
}

#[test]
fn an_error_in_a_late_start_is_reported() {
    let project = model(BODY, "SPECIFICATION Spec INVARIANT Sane Divides");
    assert!(exits_with(2, &mut project.command("check M.tla --engine embedded")).contains("divides by zero"));
}
