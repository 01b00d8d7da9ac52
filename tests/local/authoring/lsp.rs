use serde_json::{Value, json};

use super::{Desk, ONE_VARIANT, SCRIPT, assert_says};
use crate::support::editor::{Editor, uri};
use crate::support::in_repository;

fn labels(completions: &Value) -> Vec<&str> {
    completions.as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap()).collect()
}

#[test]
fn diagnoses_an_unsaved_buffer_as_it_is_typed() {
    let desk = Desk::new("", "");
    let (mut editor, path) = (Editor::start(&mut desk.command("lsp --stdio")), desk.path(SCRIPT));
    assert!(editor.open(&path, &format!("{ONE_VARIANT}Add(1)\n")).is_empty());
    for (steps, line, character, parts) in [
        ("Add(1)\r\nReset\r\n", 5, 0, &["blocks at step 2", "lamp = \"red\" is false", "enabled here: Add(1)"][..]),
        ("expect \"🔒\" = lmp\n", 4, 14, &["did you mean `lamp`"]),
        ("Add(1\n", 4, 3, &["never closed"]),
        ("expect count = 1\n", 4, 0, &["is false", "count = 0"]),
        ("seek count = 4 within 1\n", 4, 5, &["no path within 1 step"]),
        ("\nseek count = 4 within 1\n", 5, 5, &["no path within 1 step"]),
        ("explore\nrequire fires Ad\n", 5, 14, &["did you mean `Add`"]),
    ] {
        let found = editor.edit(&path, &format!("{ONE_VARIANT}{steps}"), &path);
        assert_eq!(found[0]["range"]["start"], json!({"line": line, "character": character}), "{found:?}");
        assert_says(found[0]["message"].as_str().unwrap(), parts);
    }
    // This search would never end.
    assert!(
        editor
            .edit(&path, "spec Counter\nconst Limit = 4\nconst Guarded = FALSE\nexplore\nthen holds\n", &path)
            .is_empty()
    );
    assert_eq!(editor.ask("textDocument/hover", json!({}))["error"]["code"], -32602);
    assert_eq!(editor.ask("textDocument/rename", json!({}))["error"]["code"], -32601);
    editor.leave();
}

#[test]
fn follows_an_included_file_as_it_is_typed() {
    let desk = Desk::new(ONE_VARIANT, "include \"steps.part\"\nexpect count = 1\n");
    desk.write("steps.part", "Add(1)\n");
    let (mut editor, script, part) =
        (Editor::start(&mut desk.command("lsp")), desk.path(SCRIPT), desk.path("steps.part"));
    assert_says(editor.open(&part, "Reset\n")[0]["message"].as_str().unwrap(), &["blocks at step 1"]);
    assert_eq!(labels(&editor.ask_at("completion", &part, 0, 0))[0], "Add(1)");
    assert_eq!(editor.open(&script, &desk.read(SCRIPT))[0]["range"]["start"]["line"], 4);
    assert_eq!(editor.edit(&part, "Add(2)\n", &script)[0]["range"]["start"]["line"], 5);
    assert_eq!(editor.ask_at("definition", &script, 4, 12)["uri"], uri(&part));
    editor.leave();
}

#[test]
fn completes_hovers_finds_and_formats() {
    let desk = Desk::new("", "");
    let (mut editor, path) = (Editor::start(&mut desk.command("lsp")), desk.path(SCRIPT));
    let text = format!("{ONE_VARIANT}Add( 2 )\nPaint giving lamp' = \"red\"\n");
    editor.open(&path, &text);
    let hover = editor.ask_at("hover", &path, 4, 1);
    assert_says(hover["contents"]["value"].as_str().unwrap(), &["Step 1", "count: 0 -> 2", "lamp = \"off\""]);
    assert!(editor.ask_at("hover", &path, 99, 99).is_null());
    let definition = editor.ask_at("definition", &path, 4, 1);
    assert_eq!(
        (&definition["uri"], &definition["range"]["start"]["line"]),
        (&json!(uri(&desk.path("Counter.tla"))), &json!(11))
    );
    let edits = editor.ask(
        "textDocument/formatting",
        json!({"textDocument": {"uri": uri(&path)}, "options": {"tabSize": 2, "insertSpaces": true}}),
    );
    assert_eq!(edits["result"][0]["newText"], text.replace("( 2 )", "(2)"));
    assert!(!labels(&editor.ask_at("completion", &path, 5, 0)).contains(&"Reset"));
    editor.edit(&path, &format!("{text}Res\nexpect co"), &path);
    assert!(labels(&editor.ask_at("completion", &path, 6, 3)).contains(&"Reset"));
    assert!(labels(&editor.ask_at("completion", &path, 7, 9)).contains(&"count"));
    editor.leave();
}

#[test]
fn the_grammar_for_editors_knows_every_keyword() {
    let desk = Desk::new("", "");
    let (mut editor, path) = (Editor::start(&mut desk.command("lsp")), desk.path(SCRIPT));
    editor.open(&path, "");
    let grammar = std::fs::read_to_string(in_repository("editors/vscode/tlawitness.tmLanguage.json")).unwrap();
    let grammar: Value = serde_json::from_str(&grammar).unwrap();
    // This crate has no look-ahead.
    let pattern = grammar["repository"]["statement"]["match"].as_str().unwrap().replace("(?=", "(?:|");
    let statement = regex::Regex::new(&pattern).unwrap();
    let keywords = editor.ask_at("completion", &path, 0, 0);
    assert!(labels(&keywords).contains(&"seek") && !statement.is_match("specStep"));
    assert_eq!(labels(&keywords).iter().find(|keyword| !statement.is_match(keyword)), None);
    editor.leave();
}
