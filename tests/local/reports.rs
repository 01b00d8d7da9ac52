//! `report`, in every format. `browser.rs` drives the page.

use std::fs;
use std::path::Path;
use std::process::Command;

use regex::Regex;
use tempfile::TempDir;

use crate::support::{exits_with, in_repository, tlawitness, tlc_jar};

pub const FIGURE_8: &str = "witnesses/figure8/figure8.witness";
pub const CCF: &str = "examples/ccf/compact.witness";
pub const AWKWARD: &str = "tests/local/reports/awkward.witness";
pub const LASSO: &str = "tests/local/reports/lasso.witness";
pub const LONG: &str = "tests/local/reports/long.witness";
const FORMATS: [&str; 6] = ["html", "svg", "tikz", "latex", "markdown", "mermaid"];

pub fn command(script: impl AsRef<Path>, arguments: &[&str]) -> Command {
    let mut command = tlawitness();
    command
        .arg("report")
        .arg(script.as_ref())
        .args(["--engine", "embedded", "-I", "tests/local/reports"])
        .args(arguments);
    command
}

pub fn report(script: impl AsRef<Path>, format: &str) -> String {
    exits_with(0, &mut command(script, &["--format", format]))
}

/// A script over `Post`, whose fourth line is the first of `rest`.
pub fn post(rest: &str) -> (TempDir, std::path::PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("post.witness");
    fs::write(&path, format!("spec Post\nconst Careful = FALSE\ninvariant ReadsOnce\n{rest}\n")).unwrap();
    (folder, path)
}

/// For each panel, its rows, as in `S1 1 2`.
pub fn panels(svg: &str) -> Vec<Vec<String>> {
    let text = Regex::new(r#"<text class="(name|cell)"[^>]*>([^<]*)<"#).unwrap();
    let rows = |group: &str| {
        let mut rows: Vec<String> = Vec::new();
        for (_, [role, text]) in text.captures_iter(group).map(|found| found.extract()) {
            if role == "name" { rows.push(text.into()) } else { *rows.last_mut().unwrap() += &format!(" {text}") }
        }
        rows
    };
    svg.split("<g>").map(rows).filter(|rows| !rows.is_empty()).collect()
}

/// The text of the PDF, with single blanks.
pub fn typeset(folder: &Path, name: &str, source: &str) -> String {
    fs::write(folder.join(format!("{name}.tex")), source).unwrap();
    exits_with(
        0,
        Command::new("pdflatex").args(["-interaction=nonstopmode", "-halt-on-error", name]).current_dir(folder),
    );
    let text =
        exits_with(0, Command::new("pdftotext").args(["-layout", &format!("{name}.pdf"), "-"]).current_dir(folder));
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub fn assert_has(text: &str, wanted: &[&str]) {
    wanted.iter().for_each(|wanted| assert!(text.contains(wanted), "no {wanted:?} in:\n{text}"));
}

/// The logs are those of the figure in Ongaro and Ousterhout's paper.
#[test]
fn figure_8_has_the_logs_of_the_paper() {
    let paper = [
        ["S1 1 2", "S2 1 2", "S3 1", "S4 1", "S5 1"],
        ["S1 1 2", "S2 1 2", "S3 1", "S4 1", "S5 1 3"],
        ["S1 1 2 4", "S2 1 2", "S3 1 2", "S4 1", "S5 1 3"],
        ["S1 1 3", "S2 1 3", "S3 1 3", "S4 1 3", "S5 1 3"],
        ["S1 1 2 4", "S2 1 2 4", "S3 1 2 4", "S4 1", "S5 1 3"],
    ];
    assert_eq!(panels(&report(FIGURE_8, "svg")), paper);
    let one = exits_with(0, &mut command(FIGURE_8, &["--format", "svg", "--branch", "e", "--variant", "own_term"]));
    assert_eq!(panels(&one), [0, 1, 2, 4].map(|panel| paper[panel]));
    assert!(!one.contains("counting"));
}

#[test]
fn the_figures_in_the_docs_are_current() {
    for (script, figure) in [(FIGURE_8, "docs/figures/figure8.svg"), (CCF, "docs/figures/ccf.svg")] {
        let mut command = tlawitness();
        let made =
            exits_with(0, command.args(["report", script, "--format=svg", "--engine=both", "--tlc"]).arg(tlc_jar()));
        let kept = fs::read_to_string(in_repository(figure)).unwrap();
        assert!(made.starts_with(&kept), "run `tlawitness report {script} --engine both -o {figure}`");
        assert_has(&kept, &["Engines: embedded and TLC."]);
    }
}

#[test]
fn every_format_is_repeatable_and_says_what_was_not_checked() {
    for format in FORMATS {
        let text = report(CCF, format);
        assert_eq!(text, report(in_repository(CCF), format), "{format}");
        assert_has(
            &text.replace("<br/>", " "),
            &["passes", "embedded", "confirmed", "LeaderCompletenessInv", "from Init"],
        );
    }
}

#[test]
fn a_failing_witness_gets_a_report_that_says_so() {
    let (folder, script) = post("Send(\"ann\", \"bob\", \"hello\")\nexpect letters = {}\nRead(\"ann\")");
    for extension in ["html", "svg", "tikz", "tex", "md", "mmd"] {
        let path = folder.path().join(format!("new/bug.{extension}"));
        exits_with(1, command(&script, &["-o"]).arg(&path));
        assert_has(
            &fs::read_to_string(path).unwrap().replace("<br/>", " "),
            &["The witness fails", "blocks at step 2", "after step 1"],
        );
    }
    let (_folder, script) = post("init FALSE\nRead(\"ann\")");
    for format in FORMATS {
        assert_has(&exits_with(1, &mut command(&script, &["--format", format])), &["no initial state"]);
    }
}

#[test]
fn without_declarations_variables_and_messages_are_drawn() {
    let (_folder, script) = post("Send(\"ann\", \"bob\", \"hello\")\nRead(\"bob\")");
    let drawn = panels(&report(&script, "svg"));
    assert_eq!(drawn.len(), 3);
    assert_eq!(drawn[2], ["letters {}", "read ann: &lt;&lt;&gt;&gt; bob: &lt;&lt;&quot;hello&quot;&gt;&gt;"]);
    assert_has(&report(&script, "mermaid"), &["p0 as ann", "p0->>p1: hello", "Note over p1: 2. Read"]);
}

#[test]
fn a_search_is_told_with_its_steps_and_its_size() {
    let found = report("witnesses/first/search.witness", "markdown");
    assert_has(&found, &[" violates ", "holds in a search of ", "\n1. `"]);
    let (_folder, script) = post("explore simulate depth 1 traces 2");
    assert_has(&exits_with(3, &mut command(script, &[])), &["The witness has no verdict", "finds nothing"]);
}

#[test]
fn declared_arrows_replace_the_inferred_ones() {
    let arrows = r#"arrows <<p, q>> \in {<<m.to, m.from>> : m \in letters} from p to q label <<"owes", 1>>"#;
    let (_folder, script) = post(&format!("{arrows}\nSend(\"ann\", \"bob\", \"hello\")"));
    let diagram = report(script, "mermaid");
    assert_eq!(diagram.lines().filter(|line| line.contains("->>")).collect::<Vec<_>>(), ["    p1->>p0: owes 1"]);
}

#[test]
fn a_mistake_in_a_picture_is_an_error_at_its_line_even_for_run() {
    for (declaration, line, message) in [
        ("picture p \\in DOMAIN read\n  cells raed[p]\nend", 5, "raed"),
        ("picture p \\in DOMAIN read\n  label read'[p]\nend", 5, "cannot have primes"),
        ("picture p \\in DOMAIN read\n  cells Len(read[p])\nend", 5, "must be a sequence"),
        ("picture p \\in DOMAIN read\n  mark read[p]\nend", 5, "must be a number"),
        ("picture p \\in DOMAIN read\n  highlight p\nend", 5, "TRUE or FALSE"),
        ("picture p \\in read\nend", 4, "must be a finite set"),
        ("picture <<p, q>> \\in DOMAIN read\nend", 4, "tuple of 2"),
        ("arrows m \\in letters from m.from to m.dest", 4, "dest"),
        ("show raed", 4, "did you mean `read`"),
    ] {
        let (_folder, script) = post(&format!("{declaration}\nSend(\"ann\", \"bob\", \"hello\")\nRead(\"bob\")"));
        let said =
            exits_with(2, tlawitness().args(["run", "--engine=embedded", "-I", "tests/local/reports"]).arg(&script));
        assert_has(&said, &[&format!("post.witness:{line}:"), message]);
    }
}

#[test]
fn a_state_that_cannot_be_drawn_does_not_hide_its_violation() {
    let steps = "repeat 2\n  Send(\"ann\", \"bob\", \"hello\")\n  Read(\"bob\")\nend\nthen violates ReadsOnce";
    let (_folder, script) = post(&format!("picture p \\in {{1}}\n  label <<0, 1>>[Len(read.bob) + 1]\nend\n{steps}"));
    assert_has(&report(script, "svg"), &["violates ReadsOnce at step 4"]);
}

#[test]
fn awkward_text_stays_text() {
    let html = report(AWKWARD, "html");
    assert_eq!(
        [html.matches("</script>").count(), html.matches("<!--").count(), html.matches("<img").count()],
        [3, 0, 0]
    );
    let svg = report(AWKWARD, "svg");
    assert_has(&svg, &[r"<title>&lt;/script&gt;&lt;!-- \input{x} $(x) *) ==== é 中 {{title}} ]]&gt;</title>"]);
    assert_eq!(svg.matches("</svg>").count(), 1);
    assert_has(
        &report(AWKWARD, "markdown"),
        &[
            r"# \</script\>\<!-- \\input{x} \$(x) \*) ==== é 中 {{title}} \]\]\>",
            r"\==== \\end{document} \<b\>bold\</b\> \*\*bold\*\* \[link\](x) 100%",
            r#"`` Send("ann", "bob", "\\input{x} $(x) *) ==== `|`; %#&_^~") ``"#,
        ],
    );
    let mermaid = report(AWKWARD, "mermaid");
    let rest = Regex::new(r"#\d+;|<br/>|->>").unwrap().replace_all(&mermaid, "");
    assert!(!rest.contains(['<', '>', ';', '#', '%', '`', '$', '"']), "{mermaid}");
    let pdf = typeset(tempfile::tempdir().unwrap().path(), "alone", &report(AWKWARD, "latex"));
    assert_has(
        &pdf,
        &[r"</script><!-- \input{x}", r"(x) *) ====", "[U+4E2D]", r"\end{document} <b>bold</b>", r"\write18{x}"],
    );
}

#[test]
fn latex_serves_a_paper() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("figure8.tex"), report(FIGURE_8, "latex")).unwrap();
    fs::write(folder.join("ccf.tex"), report(CCF, "latex")).unwrap();
    assert_has(&typeset(folder, "panels", &report(FIGURE_8, "tikz")), &["(a) S1 leads term 2", "The witness passes."]);
    let paper = r"\documentclass[twocolumn]{article}\input{figure8}\begin{document}
        It breaks at step \witnessvalue{figure8}{counting/d/step}, and the fix \witnessvalue{figure8}{own_term/e/outcome}.
        \begin{table*}\witnessresults{figure8}\end{table*}\begin{figure*}\input{panels}\end{figure*}
        \onecolumn\input{ccf} It has \witnessvalue{compact}{states} states.\end{document}";
    assert_has(
        &typeset(folder, "paper", paper),
        &[
            "It breaks at step 27, and the fix holds.",
            "counting d violates 27 CommittedSurvives embedded yes",
            "(a) S1 leads term 2",
            "38 AdvanceCommitIndex(n1) index 5 is committed in term 4",
            "It has 39 states.",
        ],
    );
}

#[test]
fn a_page_grows_with_what_changed() {
    let folder = tempfile::tempdir().unwrap();
    let size = |keys: usize, steps: usize| {
        let script = fs::read_to_string(in_repository(LONG)).unwrap();
        let script = script.replace("= 500", &format!("= {keys}")).replace("repeat 1000", &format!("repeat {steps}"));
        fs::write(folder.path().join("long.witness"), script).unwrap();
        report(folder.path().join("long.witness"), "html").len()
    };
    let [base, wide, half, long] = [(5, 1), (1000, 200), (5, 200), (5, 400)].map(|(keys, steps)| size(keys, steps));
    assert!(wide - half < 1000 * 8, "a table that is {} bytes is written more than once", wide - half);
    assert!(long - half < (half - base) * 11 / 10, "later steps cost more, though they change no more");
}

#[test]
fn templates_are_copied_replaced_and_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let (name, markdown) = (folder.path().to_str().unwrap(), folder.path().join("report.md.hbs"));
    let with_them = || command(FIGURE_8, &["--templates", name]);
    assert_has(&exits_with(2, &mut with_them()), &["no report template"]);
    exits_with(0, tlawitness().args(["report", "--copy-templates", name]));
    assert_eq!(exits_with(0, &mut with_them()), report(FIGURE_8, "markdown"));
    fs::write(&markdown, "\u{feff}{{#each runs}}{{step}} {{/each}}").unwrap();
    assert_eq!(exits_with(0, &mut with_them()), "27 27 23 23 ");
    for mistake in ["\n{{tilte}}", "\n{{#if}"] {
        fs::write(&markdown, mistake).unwrap();
        assert_has(&exits_with(2, &mut with_them()), &["report.md.hbs:2:"]);
    }
    assert_has(&exits_with(2, tlawitness().args(["report", "--copy-templates", name])), &["--force"]);
}

#[test]
fn bad_usage_is_refused() {
    let (folder, script) = post("");
    let unknown = folder.path().join("bug.pdf");
    for (arguments, message) in [
        (["-o", unknown.to_str().unwrap()], "cannot tell the format"),
        (["-o", script.to_str().unwrap()], "would be a script"),
        (["-o", folder.path().to_str().unwrap()], "is a folder"),
        (["--branch", "other"], "it has: d, e"),
    ] {
        assert_has(&exits_with(2, &mut command(FIGURE_8, &arguments)), &[message]);
    }
}

#[test]
fn a_report_replaces_only_its_own_output() {
    let (folder, script) = post("Send(\"ann\", \"bob\", \"hello\")");
    let target = folder.path().join("bug.md");
    let write = |status, more: &[&str]| exits_with(status, command(&script, more).arg("-o").arg(&target));
    write(0, &[]);
    write(0, &["--format", "mermaid"]);
    fs::write(&target, "my notes").unwrap();
    assert_has(&write(2, &[]), &["--force"]);
    assert_eq!(fs::read_to_string(&target).unwrap(), "my notes");
    write(0, &["--force"]);
    fs::write(&script, "spec Post\ninclude \"bug.md\"\nSend(\"ann\", \"bob\", \"hello\")\n").unwrap();
    fs::write(&target, "const Careful = TRUE\ninvariant ReadsOnce\n").unwrap();
    assert_has(&write(2, &["--force"]), &["is an input"]);
    assert_has(&exits_with(3, &mut command(LONG, &["--format=html", "--max-memory=1"])), &["--max-memory"]);
}

#[test]
fn a_failed_expect_does_not_blame_an_outcome_that_is_as_declared() {
    let (_folder, script) = post("Send(\"ann\", \"bob\", \"hello\")\nexpect letters = {}\nthen holds");
    let html = exits_with(1, &mut command(&script, &["--format=html"]));
    assert!(html.contains("<title>✗ The witness fails") && !html.contains("not as declared"));
    assert_has(&exits_with(1, &mut command(&script, &[])), &["yes, but it **fails**"]);
}

#[test]
fn cannot_and_deadlock_come_with_their_reasons() {
    assert_has(&report(FIGURE_8, "markdown"), &["cannot `Elect(S5, _)`", "WouldVoteFor(v, i)"]);
    assert_has(
        &report("witnesses/deadlock/philosophers.witness", "markdown"),
        &["Why no step is enabled", " is false"],
    );
}

#[test]
fn a_diagram_stays_within_what_mermaid_accepts() {
    let scene = format!("scene \"{}\"\n", "<long> ".repeat(200));
    let (_folder, script) = post(&format!("repeat 300\n{scene}Send(\"ann\", \"bob\", \"hello\")\nend"));
    let diagram = report(script, "mermaid");
    assert!(diagram.encode_utf16().count() <= 50_000);
    assert_has(&diagram, &["steps left out", "300. Send"]);
}

#[test]
fn every_format_shows_the_loop_of_a_lasso() {
    for format in FORMATS {
        assert_has(&report(LASSO, format), &["repeat", "unfair"]);
    }
    let told =
        ["for ever.*\n\n2. `Shut`", "weak violates GetsIn when steps 2 to 3 repeat for ever", "Why the loop is unfair"];
    assert_has(&report(LASSO, "markdown"), &told);
    assert_eq!(report(LASSO, "svg").matches("in the loop").count(), 2);
}
