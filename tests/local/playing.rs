//! Exercises, `grade`, and the page of `play` in two browsers. The page needs `scripts/build-playground`.
#![cfg(unix)]

use std::fs;
use std::path::Path;

use serde_json::{Value as Json, json};

use crate::browser::Browser;
use crate::firefox::Firefox;
use crate::reports::{AWKWARD, CCF, FIGURE_8, assert_has, post};
use crate::support::{exits_with, in_repository, tlawitness};

const LESSON: &str = "witnesses/figure8/lesson.witness";
const SEND: &str = r#"Send("ann", "bob", "hello")"#;

fn run(status: i32, script: &Path, library: &str) -> String {
    exits_with(status, tlawitness().args(["run", "--engine=embedded", "-I", library]).arg(script))
}

#[test]
fn a_script_must_solve_its_own_exercises() {
    let one_true = r#"question q "?" choice "a" when letters' = {} choice "b" when letters' # {}"#;
    for (exercise, status, message) in [
        (r#"goal g "!" reach letters # {} within 1"#, 0, "PASS"),
        (one_true, 0, "PASS"),
        (r#"goal g "!" reach letters = {} within 1"#, 1, "met before any step"),
        (r#"goal g "!" reach read.bob # <<>> within 1"#, 1, "do not meet this goal within 1 step"),
        (r#"question q "?" choice "a" when TRUE choice "b" when TRUE"#, 1, "2 of this question's choices"),
        (r#"goal g "!" reach leters # {} within 1"#, 2, "leters"),
        (r#"goal g "!" in fixed reach letters # {} within 1"#, 2, "no variant `fixed`"),
        (r#"goal g "!" reach letters # {}"#, 2, "the form is `goal NAME"),
        (&format!("{one_true}\n{one_true}"), 2, "two exercises `q`"),
        ("define goal == Send(\"ann\", \"ann\", \"hello\")\ngoal where \"a\" = \"a\"\ngoal", 0, "PASS"),
    ] {
        let (_folder, script) = post(&format!("{exercise}\n{SEND}\nRead(\"bob\")"));
        assert_has(&run(status, &script, "tests/local/reports"), &[message]);
    }
}

#[test]
fn grading_takes_steps_only() {
    let folder = tempfile::tempdir().unwrap();
    let stop = "answer stop\nReplicate(S1, S2)\nReplicate(S1, S3)\nRestart(S5)\n";
    let answers = [
        ("a", format!("\u{feff}{stop}answer fix 3 \\* a comment\nanswer rules 2\n").replace('\n', "\r\n"), "2/8"),
        ("b", "answer lose\nconst CommittedSurvives = FALSE\n".into(), "an answer holds steps only"),
        ("c", "answer lose\n".into(), "lose: the goal is not met after 0 steps"),
        ("d", "answer lose\nReplicate(S5, S1)\n".into(), "step 1, Replicate(S5, S1), is not enabled"),
        ("e", format!("answer copy\n{}", "Write(S1)\n".repeat(4)), "the limit is 3"),
        ("f", "answer fix 1\nanswer fix 3\n".into(), "two answers to `fix`"),
        ("g", "answer lose\nInit giving committed' = {[index |-> 9, term |-> 9]}\n".into(), "0/8"),
    ];
    for (name, text, _) in &answers {
        fs::write(folder.path().join(format!("{name}.answer")), text).unwrap();
    }
    let grade = |format| exits_with(1, tlawitness().args(["grade", LESSON, "--format", format]).arg(folder.path()));
    assert_has(&grade("text"), &answers.map(|(.., said)| said));
    let graded: Json = serde_json::from_str(&grade("json")).unwrap();
    assert!(graded["answers"].as_array().unwrap().iter().map(|answer| &answer["points"]).eq(&[2, 0, 0, 0, 0, 0, 0]));
    assert_has(&exits_with(2, tlawitness().args(["grade", FIGURE_8]).arg(folder.path())), &["has no exercises"]);
}

#[test]
fn play_without_its_engine_names_the_command_that_builds_it() {
    let folder = tempfile::tempdir().unwrap();
    let mut play = tlawitness();
    play.args(["play", FIGURE_8, "--wasm", "Cargo.toml", "-o"]).arg(folder.path().join("page.html"));
    assert_has(&exits_with(3, &mut play), &["scripts/build-playground"]);
}

trait Driver {
    fn navigate(&mut self, url: &str);
    fn evaluate(&mut self, expression: &str) -> Json;
}

impl Driver for Browser {
    fn navigate(&mut self, url: &str) {
        self.call("Page.navigate", json!({"url": url}));
    }

    fn evaluate(&mut self, expression: &str) -> Json {
        Browser::evaluate(self, expression)
    }
}

impl Driver for Firefox {
    fn navigate(&mut self, url: &str) {
        Firefox::navigate(self, url);
    }

    fn evaluate(&mut self, expression: &str) -> Json {
        Firefox::evaluate(self, expression)
    }
}

struct Student<'a> {
    driver: &'a mut dyn Driver,
    folder: tempfile::TempDir,
    pages: usize,
}

impl Student<'_> {
    fn open(&mut self, script: &str, fragment: &str) {
        self.pages += 1;
        let page = self.folder.path().join(format!("{}.html", self.pages));
        let made = self.folder.path().join(script.replace('/', "-")).with_extension("html");
        if !made.exists() {
            exits_with(0, tlawitness().args(["play", script, "-I", "tests/local/reports", "-o"]).arg(&made));
            assert!(!fs::read_to_string(&made).unwrap().contains(env!("CARGO_MANIFEST_DIR")));
        }
        // Under a new name, so that the browser loads it afresh.
        fs::copy(made, &page).unwrap();
        self.driver.navigate(&format!("file://{}{fragment}", page.display()));
        self.until(&format!(
            "location.pathname.endsWith('/{}.html') && document.body?.ariaBusy == 'false'",
            self.pages
        ));
    }

    fn until(&mut self, condition: &str) {
        let is_met = |_| {
            std::thread::sleep(std::time::Duration::from_millis(20));
            self.driver.evaluate(condition) == true
        };
        assert!((0..3000).any(is_met), "never true: {condition}");
    }

    /// Opens every fold first, as a student would open the one that is needed.
    fn click(&mut self, selector: &str) {
        self.driver.evaluate("document.querySelectorAll('details').forEach(it => it.open = true)");
        self.until(&format!("document.querySelector({selector:?})?.checkVisibility()"));
        self.driver.evaluate(&format!("document.querySelector({selector:?}).click()"));
        self.until("document.body.ariaBusy == 'false'");
    }

    /// By a click on the row of its first argument, and one on the step.
    fn take(&mut self, steps: &[&str]) {
        for step in steps {
            self.click(&format!(".row[data-node={}]", step.split(['(', ',', ')']).nth(1).unwrap()));
            self.click(&format!("[data-offer='{step}']"));
        }
    }

    fn enter(&mut self, selector: &str, text: &str) {
        let event = "new Event('input', {bubbles: true})";
        let set = format!("Object.assign(document.querySelector({selector:?}), {{value: {}}})", json!(text));
        self.driver.evaluate(&format!("{set}.dispatchEvent({event})"));
    }

    fn text(&mut self, selector: &str) -> String {
        let seen = format!(
            "[...document.querySelectorAll({selector:?})].filter(it => it.checkVisibility()).map(it => it.innerText).join(' ')"
        );
        self.driver.evaluate(&seen).as_str().unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The text of the file that a click on this button offers.
    fn download(&mut self, selector: &str) -> String {
        self.driver.evaluate("void (window.download = (name, text) => document.body.dataset.saved = text)");
        self.click(selector);
        self.driver.evaluate("document.body.dataset.saved").as_str().unwrap().to_owned()
    }
}

#[test]
fn the_playground_works_in_chromium() {
    play_in(&mut Browser::start());
}

#[test]
fn the_playground_works_in_firefox() {
    play_in(&mut Firefox::start());
}

fn play_in(driver: &mut dyn Driver) {
    let mut student = Student { driver, folder: tempfile::tempdir().unwrap(), pages: 0 };
    for part in [free_steps, changing_the_rule, the_lesson, messages, awkward_text] {
        part(&mut student);
    }
}

fn free_steps(student: &mut Student) {
    student.open(FIGURE_8, "#branch=e&step=19");
    student.take(&["Crash(S2)", "Write(S1)", "Restart(S5)"]);
    student.click("#back");
    student.take(&["Replicate(S1, S4)", "Write(S3)"]);
    assert_eq!(student.text("#position"), "19 + 3");
    assert_eq!(student.text(".refusal mark"), r#"role[i] = "leader""#);
    assert_has(&student.text(".refusal"), &[r#"role[i] = "follower""#]);

    // The native engine must get to the states that are shown.
    let mut script = student.download("#save");
    for variant in ["counting", "own_term"] {
        for variable in ["role", "term", "log", "committed"] {
            let shown = student.driver.evaluate(&format!(
                "(it => (it.querySelectorAll('del').forEach(old => old.remove()), it.textContent))(\
                 document.querySelector('[data-variant={variant}] [data-variable={variable}] dd').cloneNode(true))"
            ));
            script += &format!("only {variant} expect {variable} = {}\n", shown.as_str().unwrap());
        }
    }
    let saved = student.folder.path().join("saved.witness");
    fs::write(&saved, script + "define INSTANCE TLC\n").unwrap();
    run(0, &saved, "witnesses/figure8");

    student.until("location.hash.includes('S4')");
    let link = student.driver.evaluate("location.hash");
    student.open(FIGURE_8, link.as_str().unwrap());
    assert_eq!(student.text("#steps .own code"), "Crash(S2) Write(S1) Replicate(S1, S4)");
    student.click("#return");
    assert_eq!(student.text("#position"), "19 / 23");
}

fn changing_the_rule(student: &mut Student) {
    student.open(FIGURE_8, "#branch=d&step=25");
    student.click("[data-variant=own_term] .hunt");
    student.click("[data-variant=own_term] .hunt");
    student.click("[data-variant=counting] .hunt");
    student.until("document.querySelector('#hunted') != null");
    assert!(student.text(".badge").starts_with("violates CommittedSurvives at step"));

    student.click("#edit");
    student.enter("label:nth-child(3) > [data-constant=OwnTermRule]", "FALSE");
    student.click("#run");
    assert_has(
        &student.text("#standing, #result"),
        &["✗", "own_term in branch d violates LeaderCompleteness at step 22"],
    );
    student.click("#reset");
    student.driver.evaluate("void (document.querySelector('#file').value = 'files/Raft.tla')");
    let spec = fs::read_to_string(in_repository("witnesses/figure8/Raft.tla")).unwrap();
    student.enter("#text", &spec.replace("OwnTermRule => log", "OwnTermRule => lgo"));
    student.click("#run");
    assert_has(&student.text("#result"), &["lgo", "Raft.tla:71"]);
    student.enter("#text", &spec.replace("OwnTermRule => log", "TRUE => log"));
    student.click("#run");
    assert_has(&student.text("#result"), &["fails", "counting in branch d holds"]);
}

fn the_lesson(student: &mut Student) {
    student.open(LESSON, "#branch=d&step=27");
    assert_eq!(student.text("#position"), "8 / 8");
    let page = student.text("body") + student.driver.evaluate("document.title").as_str().unwrap();
    for spoiler in ["lost", "violates", "passes", "(a) S1", "Edit", "Find a violation"] {
        assert!(!page.contains(spoiler), "{spoiler} is in {page}");
    }
    student.take(&["Write(S1)", "Replicate(S1, S3)", "Replicate(S1, S2)"]);
    assert_has(&student.text("#progress"), &["✗ Not yet"]);
    student.click("#hint");
    assert_has(&student.text(".hint"), &["first Write"]);
    student.click("#to-start");
    student.take(&["Write(S1)", "Replicate(S1, S2)"]);
    assert_eq!(student.text("#judgement"), "✓ Right.");
    let choose = |student: &mut Student, choice: usize| {
        student.click("#go-on");
        student.click(&format!("#lesson input[value='{choice}']"));
        student.click("#answer");
        student.text("#judgement")
    };
    assert_has(&choose(student, 2), &["Wrong", "not with the vote of S2"]);
    student.click("#go-on");
    student.click("#give-up");
    assert_has(&choose(student, 0), &["Right"]);
    student.click("#go-on");
    student.take(&[
        "Restart(S5)",
        "Elect(S5, {S2, S4, S5})",
        "Replicate(S5, S1)",
        "Replicate(S5, S2)",
        "Replicate(S5, S3)",
    ]);
    assert_eq!(student.text("#judgement, .badge"), "✓ Right. violates CommittedSurvives at step 24");
    choose(student, 2);
    student.click("#go-on");
    student.take(&["Restart(S5)", "Replicate(S1, S3)", "Replicate(S1, S2)"]);
    choose(student, 2);
    student.click("#go-on");
    assert_has(&student.text("#lesson, h1, #standing"), &["6 of 8 right", "can still be lost", "passes"]);

    let answer = student.folder.path().join("my.answer");
    fs::write(&answer, student.download("#save-answers")).unwrap();
    let graded = exits_with(1, tlawitness().args(["grade", LESSON]).arg(answer));
    assert_has(&graded, &["6/8", "voters: choice 3 is wrong", "majority: no answer"]);
}

fn messages(student: &mut Student) {
    student.open(CCF, "#step=5");
    student.click("[data-message]");
    assert_eq!(student.text("#offers h4"), "Take a step of n1");
    student.click("[data-offer='Receive(n1, n2)']");
    student.click("[data-message]");
    assert_eq!(student.text("#offers h4, .offer code"), "Take a step for this message Receive(n1, n2)");
    student.click(".offer");
    assert_eq!(student.text("#position"), "5 + 2");
}

fn awkward_text(student: &mut Student) {
    student.open(AWKWARD, "#step=1&do=%3Cimg+src%3Dx%3E");
    assert_eq!(student.text("h1"), r"</script><!-- \input{x} $(x) *) ==== é 中 {{title}} ]]>");
    assert_has(&student.text("#notice"), &["This link cannot be followed"]);
    student.enter("#line", r#"Send("ann", "bob", "</script><img src=x>")"#);
    student.click("#typed button");
    assert_has(&student.text("#now"), &["<img src=x>"]);
    assert_eq!(student.driver.evaluate("document.images.length + document.scripts.length"), 5);
}
