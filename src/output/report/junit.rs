//! JUnit XML, with a test case for each witness.

use base::{Error, Result};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::Checked;
use super::text::{self, Detail};

pub fn report(all: &[Checked]) -> Result<String> {
    let mut suite = TestSuite::new("witnesses");
    suite.add_test_cases(all.iter().map(case)).set_time(all.iter().map(|checked| checked.elapsed).sum());
    let mut report = Report::new("tlawitness");
    report.add_test_suite(suite);
    report.to_string().map_err(|cause| Error::no_verdict(format!("cannot write JUnit XML: {cause}")))
}

fn case(checked: &Checked) -> TestCase {
    let told =
        xml_text(&checked.result.as_ref().map_or_else(Error::render, |verdict| text::witness(verdict, Detail::Brief)));
    let (kind, name) =
        if checked.result.is_ok() { (NonSuccessKind::Failure, "failure") } else { (NonSuccessKind::Error, "error") };
    let faults = checked.faults();
    let mut status = if faults.is_empty() { TestCaseStatus::success() } else { TestCaseStatus::non_success(kind) };
    if let Some(first) = faults.first() {
        status.set_message(xml_text(&first.to_string())).set_type(name).set_description(told.as_str());
    }
    let path = xml_text(&checked.path.to_string_lossy());
    let mut case = TestCase::new(path.as_str(), status);
    case.set_classname("tlawitness").set_time(checked.elapsed).extra.insert("file".into(), path.into());
    if faults.is_empty() {
        case.set_system_out(told);
    }
    case
}

/// Without colour, and without the two characters that XML forbids and the writer lets through.
fn xml_text(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string().replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
