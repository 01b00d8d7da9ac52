//! Lassos, fairness and the search for them.

mod by_hand;
mod generated;
mod scripts;
mod searches;

use serde_json::Value;

use crate::project::{Project, items};

/// Three lines, so that a script after them starts at line 4.
const HEAD: &str = "spec Turns\nconst Procs = {\"a\", \"b\"}\nproperty NoStarvation\n";
/// `a` overtakes `b` for ever.
const OVERTAKING: &str = "Ask(\"b\")\nforever\n  Ask(\"a\")\n  Enter(\"a\")\n  Leave(\"a\")\nend\n";
const WEAK_AND_STRONG: &str = "variant weak\nend\nvariant strong\n  fairness StrongSpec\nend\n";

/// Two counters that only grow, and stay within 1 of each other. `Stop` is a bound that the view does not see.
const CHASE: &str = r"---- MODULE Chase ----
EXTENDS Naturals
CONSTANT Stop
VARIABLES ahead, behind
vars == <<ahead, behind>>
Init == ahead = 0 /\ behind = 0
Run == ahead = behind /\ (Stop = 0 \/ ahead < Stop) /\ ahead' = ahead + 1 /\ UNCHANGED behind
Follow == behind < ahead /\ behind' = behind + 1 /\ UNCHANGED ahead
Next == Run \/ Follow
Spec == Init /\ [][Next]_vars /\ WF_vars(Next)
Gap == ahead - behind
Settles == <>[](Gap = 0)
Meets == []<>(Gap = 0)
Rises == [][ahead' >= ahead]_vars
Small == ahead < 4
====";

fn project() -> Project {
    Project::toy().with("Turns.tla", include_str!("../../specs/Turns.tla")).with("Chase.tla", CHASE)
}

/// The texts of a reason's lines.
fn lines(reason: &Value) -> String {
    items(reason).map(|line| format!("{}\n", line["text"].as_str().unwrap())).collect()
}
