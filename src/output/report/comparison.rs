//! What came of comparing a real system with a spec, by its log or through a driver, in each format.

use std::path::PathBuf;
use std::time::Duration;

use base::{Error, Status};
use serde_json::{Value as Json, json};

use super::table::printable;
use super::text::{BOLD, status_word};
use super::{github, json};

pub struct Comparison {
    /// The log or the script.
    pub path: PathBuf,
    /// With the variant, or the other files, where the path alone does not tell it apart.
    pub name: String,
    /// What agrees, in a sentence, or else the fault.
    pub result: Result<String, Error>,
    /// What was left out of the comparison.
    pub notes: Vec<String>,
    /// More keys for the JSON report.
    pub details: Json,
    pub elapsed: Duration,
}

impl Comparison {
    pub fn status(&self) -> Status {
        self.result.as_ref().map_or_else(Error::status, |_| Status::Pass)
    }

    fn text(&self) -> String {
        let (word, style) = status_word(self.status());
        let notes: String = self.notes.iter().map(|note| format!("  note: {}\n", printable(note))).collect();
        let verdict = format!("{style}{BOLD}{word}{BOLD:#} {}", printable(&self.name));
        match &self.result {
            Ok(summary) => format!("{verdict}: {}\n{notes}", printable(summary)),
            Err(fault) => format!("{}{verdict}\n{notes}", fault.render()),
        }
    }
}

pub fn status(all: &[Comparison]) -> Status {
    all.iter().map(Comparison::status).fold(Status::Pass, Status::and)
}

pub fn text(all: &[Comparison]) -> String {
    let passed = all.iter().filter(|each| each.result.is_ok()).count();
    let total = (all.len() > 1).then(|| format!("\n{passed} of {} passed\n", all.len()));
    all.iter().map(Comparison::text).chain(total).collect()
}

pub fn json(all: &[Comparison]) -> Json {
    let result = |each: &Comparison| {
        let head = json!({
            "file": each.path.to_string_lossy(),
            "ok": each.result.is_ok(),
            "status": each.status() as u8,
            "summary": each.result.as_ref().ok(),
            "error": each.result.as_ref().err().map(json::message),
            "notes": each.notes,
        });
        json::joined(head, each.details.clone())
    };
    let status = status(all);
    json!({"format": json::FORMAT, "ok": status == Status::Pass, "status": status as u8, "results": all.iter().map(result).collect::<Json>()})
}

pub fn github(all: &[Comparison]) -> String {
    let annotations =
        all.iter().filter_map(|each| Some(github::annotation("error", &each.path, each.result.as_ref().err()?)));
    annotations.chain([github::inert(&text(all))]).collect()
}

#[cfg(feature = "native")]
pub fn junit(suite: &str, all: &[Comparison]) -> base::Result<String> {
    let cases = all.iter().map(|each| super::junit::Case {
        name: each.name.clone(),
        path: &each.path,
        fault: each.result.as_ref().err(),
        is_error: each.status() != Status::Fail,
        text: each.text(),
        elapsed: each.elapsed,
    });
    super::junit::suite(suite, cases.collect())
}
