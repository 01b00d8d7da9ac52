//! Figures and tables in the layouts of papers.

use std::fs;
use std::path::Path;

use regex::Regex;

use crate::reports::{CCF, FIGURE_8, assert_has, command, panels, post, report, typeset};
use crate::support::exits_with;

const LONG_NAMES: &str = "define SendOneLetterWithAVeryLongNameThatNoColumnOfAPaperCanHold(p) == Send(p, \"bob\", \"hello\")\n\
    SendOneLetterWithAVeryLongNameThatNoColumnOfAPaperCanHold(\"ann\") \\* a caption\nRead(\"bob\")";

/// The smallest size of type in a PDF, in points.
fn smallest_type(pdf: &Path) -> f64 {
    let mut convert = std::process::Command::new("pdftohtml");
    let xml = exits_with(0, convert.args(["-xml", "-zoom", "3", "-stdout", "-i"]).arg(pdf));
    let size = Regex::new(r#"<fontspec id="\d+" size="(\d+)""#).unwrap();
    size.captures_iter(&xml).map(|found| found[1].parse::<f64>().unwrap() / 3.0).fold(f64::MAX, f64::min)
}

/// The columns are as wide as those of the ACM layout, the narrowest of ACM's, IEEE's and USENIX's.
#[test]
fn a_report_fits_one_of_two_columns_in_type_of_7_points_or_more() {
    let (folder, script) = post(LONG_NAMES);
    let folder = folder.path();
    for (name, script) in [("figure8", Path::new(FIGURE_8)), ("ccf", Path::new(CCF)), ("post", &script)] {
        fs::write(folder.join(format!("{name}.tex")), report(script, "latex")).unwrap();
    }
    let paper = r"\documentclass[twocolumn]{article}\usepackage[textwidth=506pt,columnsep=24pt,textheight=626pt]{geometry}
        \usepackage{tikz}\begin{document}\input{figure8}\input{ccf}\input{post}
        \begin{figure*}\witnessfigure{compact}\end{figure*}\end{document}";
    assert_has(&typeset(folder, "paper", paper), &["(a) S1 leads term 2", "a caption", "cannot Elect(S5,"]);
    let log = String::from_utf8_lossy(&fs::read(folder.join("paper.log")).unwrap()).into_owned();
    assert!(!log.contains("Overfull") && !log.contains("shrunk") && !log.contains("too large"), "{log}");
    assert!(smallest_type(&folder.join("paper.pdf")) >= 7.0);
}

#[test]
fn a_figure_has_the_width_panels_and_columns_that_are_asked_for() {
    let svg = |options: &[&str]| exits_with(0, command(FIGURE_8, &["--format", "svg"]).args(options));
    let all = panels(&svg(&[]));
    let chosen = svg(&["--width", "9cm", "--panels", "e,1-2", "--columns", "1"]);
    assert_eq!(panels(&chosen), [4, 0, 1].map(|panel| all[panel].clone()));
    assert_has(&chosen, &[r#"width="341""#]);
    for (options, message) in [
        (["--format=svg", "--panels=f"], "no panel `f`"),
        (["--format=svg", "--panels=c-a"], "runs backwards"),
        (["--format=tikz", "--width=3furlongs"], "write column, page"),
        (["--format=html", "--width=column"], "are for a figure"),
        (["--format=svg", "--quiz"], "only a page"),
    ] {
        assert_has(&exits_with(2, &mut command(FIGURE_8, &options)), &[message]);
    }
    let crowded = ["--format=svg", "--width=column", "--columns=5"];
    assert_has(&exits_with(2, &mut command(FIGURE_8, &crowded)), &["would not fit"]);
}
