//! The page in Chromium, driven over its DevTools pipe. `CHROMIUM` names the program, if it is not `chromium`.
#![cfg(unix)]

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value as Json, json};
use tempfile::TempDir;

use crate::reports::{AWKWARD, CCF, FIGURE_8, LASSO, LONG, assert_has, command, post, report};
use crate::support::{exits_with, tlawitness};

pub struct Browser {
    child: Child,
    answers: BufReader<ChildStdout>,
    folder: TempDir,
    session: Option<Json>,
    events: Vec<Json>,
    pages: usize,
}

impl Browser {
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        // Chromium talks on descriptors 3 and 4, and has no sandbox for root.
        let start = r#"[ "$(id -u)" != 0 ] || set -- --no-sandbox "$@"
            exec "${CHROMIUM:-chromium}" --headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run \
            --disable-background-networking --disable-component-update --disable-sync "$@" 3<&0 4>&1 >/dev/null 2>&1"#;
        let profile = format!("--user-data-dir={}", folder.path().join("profile").display());
        let mut shell = Command::new("sh");
        let mut child =
            shell.args(["-c", start, "sh", &profile]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(child.stdout.take().unwrap());
        let mut browser = Self { child, answers, folder, session: None, events: Vec::new(), pages: 0 };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attached = browser.call("Target.attachToTarget", json!({"targetId": target["targetId"], "flatten": true}));
        browser.session = Some(attached["sessionId"].clone());
        for domain in ["Page", "Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.resize(1400);
        browser
    }

    pub fn call(&mut self, method: &str, parameters: Json) -> Json {
        let mut request = json!({"id": 1, "method": method, "params": parameters});
        self.session.iter().for_each(|session| request["sessionId"] = session.clone());
        self.child
            .stdin
            .as_ref()
            .unwrap()
            .write_all(format!("{request}\0").as_bytes())
            .expect("Chromium should be running");
        loop {
            let mut bytes = Vec::new();
            self.answers.read_until(0, &mut bytes).unwrap();
            bytes.pop().expect("Chromium should be installed; scripts/test does that");
            let message: Json = serde_json::from_slice(&bytes).unwrap();
            if message["id"] == 1 {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].clone();
            }
            self.events.push(message);
        }
    }

    pub fn evaluate(&mut self, expression: &str) -> Json {
        let answer = self
            .call("Runtime.evaluate", json!({"expression": expression, "returnByValue": true, "awaitPromise": true}));
        assert!(answer["exceptionDetails"].is_null(), "{expression}: {answer}");
        answer["result"]["value"].clone()
    }

    fn until(&mut self, condition: &str) {
        let is_met = |_| {
            std::thread::sleep(std::time::Duration::from_millis(20));
            self.evaluate(condition) == true
        };
        assert!((0..1500).any(is_met), "never true: {condition}");
    }

    fn open(&mut self, script: &str, fragment: &str) {
        self.show(&report(script, "html"), fragment);
    }

    fn show(&mut self, page: &str, fragment: &str) {
        self.pages += 1;
        let name = format!("{}.html", self.pages);
        std::fs::write(self.folder.path().join(&name), page).unwrap();
        self.call("Page.navigate", json!({"url": format!("file://{}/{name}{fragment}", self.folder.path().display())}));
        self.until(&format!("location.pathname.endsWith('/{name}') && document.readyState == 'complete'"));
    }

    fn resize(&mut self, width: usize) {
        let metrics = json!({"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", metrics);
    }

    fn press(&mut self, key: &str) {
        for kind in ["keyDown", "keyUp"] {
            self.call("Input.dispatchKeyEvent", json!({"type": kind, "key": key}));
        }
    }

    /// With the mouse, in its middle.
    fn click(&mut self, selector: &str) {
        let middle = self.evaluate(&format!(
            "{{ const it = document.querySelector({selector:?}); it.scrollIntoView({{block: 'center'}});
            const box = it.getBoundingClientRect(); [box.x + box.width / 2, box.y + box.height / 2] }}"
        ));
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": middle[0], "y": middle[1], "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    /// What can be seen of all that match, with single blanks.
    fn text(&mut self, selector: &str) -> String {
        let seen = format!(
            "[...document.querySelectorAll({selector:?})].filter(it => it.checkVisibility()).map(it => it.innerText).join(' ')"
        );
        self.evaluate(&seen).as_str().unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    fn assert_quiet(&self) {
        let of = |method: &'static str| self.events.iter().filter(move |event| event["method"] == method);
        let complaints =
            ["Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"].into_iter().flat_map(of);
        assert_eq!(complaints.collect::<Vec<_>>(), [] as [&Json; 0]);
        let requests = of("Network.requestWillBeSent").map(|event| event["params"]["request"]["url"].as_str().unwrap());
        let requests: Vec<&str> = requests.filter(|url| !url.starts_with("data:")).collect();
        assert_eq!(requests.len(), self.pages, "each page asks for itself alone: {requests:?}");
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // It ends when its pipe closes, as waiting makes it.
        let _ = self.child.wait();
    }
}

/// One test, since a browser is slow to start.
#[test]
fn the_page_works_in_chromium() {
    let mut browser = Browser::start();
    for part in
        [stepping, branches, quiz, a_failing_witness, a_search, a_lasso, messages_on_a_phone, awkward_text, a_long_run]
    {
        part(&mut browser);
        browser.assert_quiet();
    }
}

const FIRST_PICTURE: &str = "[data-variant=counting] .row:not(.indexes)";

fn stepping(browser: &mut Browser) {
    browser.open(FIGURE_8, "");
    assert_eq!(browser.text("#verdict"), "✓ The witness passes");
    assert_eq!(browser.text("#now h2"), "0 The start");
    browser.press("ArrowRight");
    browser.click("#forward");
    assert_eq!(browser.text("#now h2 code"), "Write(S2)");
    assert_eq!(browser.text("[data-variant=counting] [data-variable=log] ins"), "1");
    assert!(browser.text("#source pre").starts_with("Write(i) =="));
    browser.press("]");
    let logs = "S1 leader 2 1 2 S2 follower 2 1 2 S3 follower 2 1 S4 follower 1 1 S5 follower 1 1";
    assert_eq!(browser.text(FIRST_PICTURE), logs);
    browser.press("ArrowLeft");
    browser.until("location.hash == '#branch=d&step=9'");
    browser.click("#slider");
    assert!(["13 / 27", "14 / 27"].contains(&&*browser.text("#position")));
    browser.click("#step-19");
    browser.until("location.hash.endsWith('step=19') && place.step == 19");
    assert_eq!(
        ["counting", "own_term"].map(|name| browser.text(&format!("[data-variant={name}] .highlight .committed"))),
        ["1 2", "1"]
    );
    let background = "getComputedStyle(document.body).backgroundColor";
    let before = browser.evaluate(background);
    browser.press("t");
    let after = browser.evaluate(background);
    assert_ne!(after, before);
    browser.open(FIGURE_8, "");
    assert_eq!(browser.evaluate(background), after);
}

fn branches(browser: &mut Browser) {
    browser.open(FIGURE_8, "#branch=e&step=21");
    assert_eq!(browser.text("#now h2 code"), "Replicate(S1, S3)");
    browser.click("#branches button");
    assert_eq!(browser.text("#now h2 code"), "Restart(S5)");
    assert_eq!(browser.text("[data-status=false] .name"), "");
    browser.press("End");
    assert_eq!(browser.text(".badge"), "violates CommittedSurvives at step 27 holds for 27 steps");
    assert_eq!(browser.text("[data-status=false] .name"), "CommittedSurvives");
    assert!(browser.text(".why").contains("log[i][index] = t is false"));
    browser.press("b");
    assert_eq!(browser.text("#position"), "23 / 23");
    assert_has(&browser.text("[data-variant=own_term] .why"), &["Elect(S5, _)", "WouldVoteFor(v, i)"]);
    browser.click("a.outcome");
    browser.until("place.branch == 'd' && place.step == 27");
    browser.open(FIGURE_8, "#branch=%3Cb%3E&step=-1e9");
    assert_eq!(browser.text("#position"), "0 / 27");
    assert_has(&browser.text("#lost"), &["the branch \"<b>\""]);
}

fn quiz(browser: &mut Browser) {
    browser.show(&exits_with(0, &mut command(FIGURE_8, &["--format=html", "--quiz"])), "#step=99");
    browser.press("q");
    let page = browser.text("body") + browser.evaluate("document.title").as_str().unwrap();
    for spoiler in ["violates", "passes", "lost", "overwrit", "own_term", "last copy", "Why "] {
        assert!(!page.contains(spoiler), "{spoiler} is in {page}");
    }
    assert_eq!(browser.text("#question h3"), "What happens at step 27?");
    assert_eq!(browser.evaluate("document.querySelector('.variant').dataset.step"), "26");
    browser.click("input[name='0'][value='CommittedSurvives is violated']");
    browser.click("input[name='1'][value='It is not enabled']");
    browser.click("#answer");
    let marks = ["Right. Variant A violates CommittedSurvives", "Wrong. Variant B holds"];
    assert_has(&browser.text(".judgement"), &marks);
    assert_has(&browser.text(".why"), &["log[i][index] = t is false"]);
    browser.click("#next-branch");
    for choice in ["It is taken, and nothing is violated", "It is not enabled"] {
        for item in 0..2 {
            browser.click(&format!("input[name='{item}'][value='{choice}']"));
        }
        browser.click("#answer");
    }
    assert_has(&browser.text("#score, header"), &["5 of 6 right", "The witness passes", "own_term"]);
}

fn a_failing_witness(browser: &mut Browser) {
    let (_folder, script) = post("Send(\"ann\", \"bob\", \"hello\")\nexpect letters = {}\nRead(\"bob\")");
    browser.show(&exits_with(1, &mut command(script, &["--format=html"])), "#step=2");
    assert_eq!(browser.text("#standing, .variant h3"), "✗ The witness fails main ✗ fails");
    assert_eq!(
        browser.evaluate("scrollY > 0 && document.querySelector('#standing').getBoundingClientRect().top < 60"),
        true
    );
}

fn a_search(browser: &mut Browser) {
    browser.open("witnesses/first/search.witness", "#step=4");
    assert_has(&browser.text("#now"), &["Found by the search of original"]);
    assert_eq!(browser.text("[data-variant=fixed] .check .faint"), "true in 7 states");
}

fn a_lasso(browser: &mut Browser) {
    browser.open(LASSO, "#step=3");
    assert_eq!(browser.text(".looping code, [data-status=false] .name"), "GetsIn Shut Open");
    assert_has(&browser.text("[data-variant=strong] .why"), &["SF_vars(Enter) is not met"]);
    browser.press("ArrowRight");
    assert_eq!(browser.text("#now h2, [data-status=true]"), "2 Shut ↺ in the loop");
}

fn messages_on_a_phone(browser: &mut Browser) {
    browser.resize(360);
    browser.open(CCF, "#step=5");
    let flying = browser.text("[data-variant=original] .messages");
    assert!(flying.starts_with("n2 → n3") && flying.contains("n2 → n1"), "{flying}");
    assert_eq!(browser.evaluate("document.querySelectorAll('#diagram .message.now').length"), 1);
    browser.press("End");
    assert_eq!(browser.evaluate("document.documentElement.scrollWidth <= innerWidth"), true);
    browser.resize(1400);
}

fn awkward_text(browser: &mut Browser) {
    browser.open(AWKWARD, "#step=1");
    assert_eq!(browser.text("h1"), r"</script><!-- \input{x} $(x) *) ==== é 中 {{title}} ]]>");
    assert_eq!(browser.text("#now .caption"), r"* </script> \input{x} $(x) é 中 → α");
    browser.press("End");
    assert!(browser.text("[data-variant=careful] .why").contains("Len(read[p]) = 0 is false"));
    assert_eq!(browser.evaluate("document.images.length + document.scripts.length"), 3);
}

/// The page holds differences, so a state far along the run is right only if all before it are.
fn a_long_run(browser: &mut Browser) {
    browser.open(LONG, "#step=1000");
    assert_eq!(browser.text("[data-variable=n] dd"), "999 1000");
    assert_eq!(browser.evaluate("document.querySelectorAll('#stage *').length < 1000"), true);
    let states =
        browser.evaluate("[1, 2, 77, 500, 1000].map(step => [step, frameOf(DATA.runs[0], step)[0].map(textOf)])");
    let mut script = "spec Churn\nconst Size = 500\n".to_owned();
    let mut taken = 0;
    for state in states.as_array().unwrap() {
        let (step, values) = (state[0].as_u64().unwrap(), state[1].as_array().unwrap());
        let values = values.iter().map(|value| value.as_str().unwrap()).collect::<Vec<_>>().join(", ");
        script += &format!(
            "repeat {}\n  Tick\nend\nexpect <<n, table, log, queue, members, map>> = <<{values} >>\n",
            step - taken
        );
        taken = step;
    }
    let path = browser.folder.path().join("seen.witness");
    std::fs::write(&path, script).unwrap();
    exits_with(0, tlawitness().args(["run", "--quiet", "--engine=embedded", "-I", "tests/local/reports"]).arg(path));
}
