//! What the targets in `fuzz/` call. Any input may be refused; none may panic or hang.

use base::{Limits, SourceFile};
use tla::{Config, Loader};
use value;

use crate::tools::import::Trace;
use crate::witness::plan::{LoadOptions, Witness};
use crate::witness::script::{self, Script};

/// Low enough for libFuzzer's stack, and for many inputs a second.
const LIMITS: Limits = Limits { max_nesting: 40, max_steps: 200, max_file_bytes: 1 << 16, ..Limits::DEFAULT };

thread_local! {
    static SETTING: LoadOptions = crate::host::load_options(LIMITS);
}

/// Parses and formats a script, and plans it against the toy spec.
pub fn script(text: &str) {
    // These would read whatever files the fuzzer names.
    if ["include", "source", "library", "config", "spec"].iter().any(|keyword| text.contains(keyword)) {
        return;
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/specs/fuzz.witness");
    let file = SourceFile::new(path, &format!("spec Toy\nvalues a, b, Nobody, ...\n{text}"));
    let script = match Script::parse(&system::System, file.clone(), &LIMITS) {
        Ok(script) => script,
        Err(error) => return drop(error.render()),
    };
    if let Ok(once) = script::format::format(&file, &LIMITS) {
        let twice = script::format::format(&SourceFile::new(path, &once), &LIMITS);
        assert_eq!(twice.ok(), Some(once));
    }
    let plans = SETTING.with(|load_options| Witness::load(script, load_options)).and_then(|witness| witness.plans());
    drop(plans.map_err(|error| error.render()));
}

/// Loads a module, and reads its definitions as next-state relations and as temporal formulas.
pub fn module(text: &str) {
    let file = SourceFile::new("Fuzz.tla", &format!("---- MODULE Fuzz ----\n{text}\n===="));
    let spec = match Loader::new(system::host(), LIMITS).load(file, &[]) {
        Ok(spec) => spec,
        Err(error) => return drop(error.render()),
    };
    for definition in spec.root().definitions().iter().filter(|definition| definition.parameters.is_empty()) {
        spec.call_sites(&definition.body, &[]);
        drop(spec.temporal_parts(&definition.body, &[]));
    }
}

pub fn cfg(text: &str) {
    drop(Config::parse(&SourceFile::new("fuzz.cfg", text), &LIMITS).map_err(|error| error.render()));
}

/// What is read prints as text that reads back the same.
pub fn value(text: &str) {
    if let Ok(read) = value::parse(text, &LIMITS) {
        let roomier = Limits { max_nesting: 4 * LIMITS.max_nesting, ..LIMITS };
        assert_eq!(value::parse(&read.to_string(), &roomier).ok(), Some(read));
    }
}

pub fn trace(text: &str) {
    drop(Trace::read(&SourceFile::new("fuzz.trace", text), &LIMITS).map_err(|error| error.render()));
}
