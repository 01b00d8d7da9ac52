//! JUnit XML, with a test case for each witness.

use std::path::Path;
use std::time::Duration;

use base::{Error, Result};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::Checked;
use super::text::{self, Detail};

pub(super) struct Case<'a> {
    pub name: String,
    pub path: &'a Path,
    pub fault: Option<&'a Error>,
    /// Whether the fault kept it from being judged.
    pub is_error: bool,
    pub text: String,
    pub elapsed: Duration,
}

pub fn report(all: &[Checked]) -> Result<String> {
    let cases = all.iter().map(|checked| Case {
        name: checked.path.to_string_lossy().into_owned(),
        path: &checked.path,
        fault: checked.faults().first().copied(),
        is_error: checked.result.is_err(),
        text: checked.result.as_ref().map_or_else(Error::render, |verdict| text::witness(verdict, Detail::Brief)),
        elapsed: checked.elapsed,
    });
    suite("witnesses", cases.collect())
}

pub(super) fn suite(name: &str, cases: Vec<Case>) -> Result<String> {
    let mut suite = TestSuite::new(name);
    suite.add_test_cases(cases.iter().map(test_case)).set_time(cases.iter().map(|case| case.elapsed).sum());
    let mut report = Report::new("tlawitness");
    report.add_test_suite(suite);
    report.to_string().map_err(|cause| Error::no_verdict(format!("cannot write JUnit XML: {cause}")))
}

fn test_case(case: &Case) -> TestCase {
    let text = xml_text(&case.text);
    let (kind, name) =
        if case.is_error { (NonSuccessKind::Error, "error") } else { (NonSuccessKind::Failure, "failure") };
    let mut status = case.fault.map_or_else(TestCaseStatus::success, |_| TestCaseStatus::non_success(kind));
    if let Some(fault) = case.fault {
        status.set_message(xml_text(&fault.to_string())).set_type(name).set_description(text.as_str());
    }
    let mut test = TestCase::new(xml_text(&case.name), status);
    test.set_classname("tlawitness")
        .set_time(case.elapsed)
        .extra
        .insert("file".into(), xml_text(&case.path.to_string_lossy()).into());
    if case.fault.is_none() {
        test.set_system_out(text);
    }
    test
}

/// Without colour, and without the two characters that XML forbids and the writer lets through.
fn xml_text(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string().replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
