//! The requests, on the native engine. `tests/local/playing.rs` makes them in browsers.

use std::time::Duration;

use serde_json::{Value as Json, json};

use super::{Files, Machine, Playground};

const SPEC: &str = "---- MODULE Tank ----\nEXTENDS Naturals\nCONSTANT Guarded\nVARIABLES level, lamp\n\
    Init == level = 0 /\\ lamp = 0\n\
    Fill(n) == (Guarded => level + n < 4) /\\ level' = level + n /\\ UNCHANGED lamp\n\
    Drain == level > 0 /\\ level' = 0 /\\ lamp' \\in {1, 2}\n\
    Next == Drain \\/ \\E n \\in {1, 2} : Fill(n)\nLow == level < 4\n====\n";
const SCRIPT: &str = "spec Tank\ninvariant Low\nvariant open\n  const Guarded = FALSE\nend\n\
    variant guarded\n  const Guarded = TRUE\nend\nFill(2)\ngoal spill \"Spill it.\" reach ~Low within 2\nFill(2)\n\
    then open violates Low\nthen guarded blocks\n";

fn files(spec: &str) -> Files {
    let texts = [("a/Tank.tla", spec), ("a/tank.witness", SCRIPT)].map(|(path, text)| (path.into(), text.into()));
    Files { script: "a/tank.witness".into(), texts: texts.into(), ..Files::default() }
}

fn opened() -> Playground {
    let mut playground =
        Playground::new(Machine { now: || Duration::ZERO, memory_used: || 0, is_interrupted: || false });
    assert_eq!(playground.open(files(SPEC)).unwrap()["passes"], true);
    playground
}

/// `details` are added to a request at that position.
fn ask(playground: &mut Playground, kind: &str, (at, steps): (usize, &[&str]), mut details: Json) -> Json {
    details["ask"] = json!(kind);
    details["position"] = json!({"at": at, "steps": steps});
    playground.answer(&details.to_string())
}

#[test]
fn variants_follow_until_each_ends() {
    let mut playground = opened();
    for position in [(2, &[][..]), (1, &["Fill(2)"]), (0, &["Fill(2)", "Fill(2)"])] {
        let view = ask(&mut playground, "view", position, json!({}))["ok"].take();
        let ends = [0, 1].map(|variant| view["variants"][variant]["end"]["sentence"].clone());
        assert_eq!(ends, ["violates Low at step 2", "blocks at step 2"]);
        assert_eq!(view["variants"][0]["frames"][1][0], json!(["4", "0"]));
    }
    let beyond = ask(&mut playground, "view", (2, &["Drain"]), json!({}));
    assert_eq!(beyond["error"]["message"], "no variant can take Drain as step 3");
}

#[test]
fn each_outcome_is_an_offer_with_a_line_that_leads_just_there() {
    let mut playground = opened();
    let offers = ask(&mut playground, "view", (1, &[]), json!({}))["ok"]["offers"].take();
    let listed = offers.as_array().unwrap().iter().map(|offer| format!("{} {}", offer["text"], offer["variants"]));
    assert!(listed.eq([r#""Drain" [0,1]"#, r#""Drain" [0,1]"#, r#""Fill(1)" [0,1]"#, r#""Fill(2)" [0]"#]), "{offers}");
    assert_eq!(ask(&mut playground, "pick", (1, &[]), json!({"offer": 1}))["ok"]["line"], "Drain giving lamp' = 2");
    let refused = ask(&mut playground, "try", (0, &[]), json!({"line": "Drain"}))["ok"].take();
    assert_eq!(refused["refusals"][0]["explanations"][0]["excerpt"]["marked"], "level > 0");
}

#[test]
fn a_hunt_finds_steps_that_can_be_saved() {
    let mut playground = opened();
    let hunt =
        |playground: &mut _, variant| ask(playground, "hunt", (1, &[]), json!({"variant": variant, "seconds": 1}));
    assert_eq!(hunt(&mut playground, 0)["ok"]["steps"], json!(["Fill(2)"]));
    let saved = ask(&mut playground, "save", (1, &["Fill(1)", "Fill(1)"]), json!({}))["ok"].take();
    let ending = "end\n\nFill(2)\nFill(1)\nFill(1)\nthen open violates Low\nthen guarded blocks\n";
    assert!(saved.as_str().unwrap().ends_with(ending), "{saved}");
}

#[test]
fn a_bad_edit_is_an_error_at_its_line_and_changes_nothing() {
    let mut playground = opened();
    let answer =
        playground.answer(&json!({"ask": "open", "files": files(&SPEC.replace("level > 0", "levl > 0"))}).to_string());
    let place = &answer["error"]["places"][0];
    assert_eq!((&place["file"], &place["line"]), (&json!("a/Tank.tla"), &json!(7)));
    let judge = |playground: &mut Playground, steps: &[&str]| {
        playground.answer(&json!({"ask": "judge", "exercise": 0, "steps": steps}).to_string())["ok"].take()
    };
    assert_eq!(judge(&mut playground, &["Fill(1)", "Fill(1)"]), Json::Null);
    assert_eq!(judge(&mut playground, &["Fill(_)"]), "the goal is not met after 1 step");
}
