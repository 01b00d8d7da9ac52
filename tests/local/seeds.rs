//! `tlawitness seed check`.

use serde_json::json;

use crate::search_scripts::{answer, command, folder};
use crate::support::exits_with;

const SCRIPT: &str = "spec Seats\nvalues a, b\nconst Guests = {a, b}\ninvariant Fits\n\
                      ghost sat starts 0 becomes sat + 1\nSit(a)\nseed one\n";

const BY_HAND: &str = "---- MODULE Typed ----\nEXTENDS Seats\nCONSTANTS a, b\n\
                       Same == seated = {a}\nStale == seated = {b}\nAlien == seated = {a, 7}\nNone == FALSE\n====\n";

#[test]
fn a_seed_is_compared_with_the_reached_state() {
    let folder = folder(&[("a.witness", SCRIPT), ("Typed.tla", BY_HAND)]);
    let check = |operator| answer(folder.path(), &format!("seed check a.witness Typed.tla {operator}"));
    for (operator, status, legal) in [("Same", 0, true), ("Stale", 1, true), ("Alien", 1, false), ("None", 1, false)] {
        let (found, report) = check(operator);
        assert_eq!((found, &report["legal"]), (status, &json!(legal)), "{report}");
    }
    assert_eq!(check("Stale").1["differences"], json!([{"path": "seated", "by_hand": "also b", "reached": "also a"}]));
    assert_eq!(check("Alien").1["breaks"], json!(["Fits"]));
    let said = exits_with(2, &mut command(folder.path(), "seed check a.witness Typed Stael"));
    assert!(said.contains("did you mean `Stale`?"), "{said}");
}

#[test]
fn model_values_are_matched_by_their_constants_or_renamed() {
    let config = "CONSTANTS a = first b = second Guests = {first, second} INIT Stale NEXT Next";
    let folder = folder(&[("a.witness", SCRIPT), ("Typed.tla", BY_HAND), ("Typed.cfg", config)]);
    for (status, rest) in [(0, "Typed Same"), (1, "Typed"), (0, "Typed --rename second=a")] {
        exits_with(status, &mut command(folder.path(), &format!("seed check a.witness {rest}")));
    }
}

#[test]
fn a_generated_seed_is_the_reached_state() {
    let folder = folder(&[("a.witness", SCRIPT)]);
    exits_with(0, &mut command(folder.path(), "compile a.witness -o out"));
    exits_with(0, &mut command(folder.path(), "seed check a.witness out/MCseed_one_main.tla"));
}
