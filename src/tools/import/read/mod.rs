//! The text of a trace, in any format that we know, to a list of entries. Knows nothing of specs.

mod console;
mod counterexample;
mod log;

use std::sync::Arc;

use base::{Error, Limits, Result, SourceFile, Span};
pub use log::unnest;
use serde_json::Value as Json;

use super::seen::Seen;

pub const FORMATS: &str =
    "a trace is TLC's output, its `-dumpTrace json` file, ITF, or a log with one JSON object on each line";

#[derive(Clone, Default)]
pub struct Trace {
    /// What a real system did, where the others are what a model checker found.
    pub is_log: bool,
    /// The start, then one for each step.
    pub entries: Vec<TraceEntry>,
    pub claim: Claim,
    /// The root module of the model that was checked.
    pub module: Option<String>,
    pub constants: Vec<(String, Seen)>,
    pub notes: Vec<String>,
}

/// What a trace says of its own end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Claim {
    #[default]
    Unsaid,
    Violates(String),
    Deadlocks,
    /// Neither of those: a lasso, an evaluation error, or a run that breaks nothing.
    Other,
}

#[derive(Clone, Default)]
pub struct TraceEntry {
    /// Absent in a JSON document, whose entries go by number.
    pub span: Option<Span>,
    /// In a log it is binding. A model checker's only settles a choice between names.
    pub action: Option<String>,
    pub arguments: Option<Vec<Seen>>,
    /// Variables; in a log, arguments by name too.
    pub fields: Vec<(String, Seen)>,
    /// A log's arguments by name.
    pub named_arguments: Vec<(String, Seen)>,
}

impl Trace {
    /// A trace without a state is an error.
    pub fn read(file: &Arc<SourceFile>, limits: &Limits) -> Result<Self> {
        let trace = if file.text.trim_start().starts_with(['{', '[']) {
            Self::of_json(file)?
        } else {
            console::read(file, limits)?
        };
        if trace.entries.is_empty() {
            return Err(Error::input(format!("{} holds no state", file.path.display())).help(FORMATS));
        }
        if trace.entries.len() > limits.max_steps {
            return Err(Error::limit(format!("the trace has more than {} states", limits.max_steps), "--max-steps"));
        }
        Ok(trace)
    }

    fn of_json(file: &Arc<SourceFile>) -> Result<Self> {
        let whole: Json = match serde_json::from_str(&file.text) {
            Ok(whole) => whole,
            Err(_) if log::starts_with_line(&file.text) => return log::lines(file),
            Err(cause) => return Err(not_json(file, 0, &cause)),
        };
        let malformed = |what: String| Error::input(format!("{}: {what}", file.path.display())).help(FORMATS);
        match whole {
            Json::Array(events) => log::events(events).map_err(malformed),
            itf if itf["states"].is_array() || itf["vars"].is_array() && itf["#meta"].is_object() => {
                counterexample::itf(&itf).map_err(malformed)
            }
            dump if dump.get("counterexample").is_some() => {
                counterexample::dump(&dump["counterexample"]).map_err(malformed)
            }
            old_dump if old_dump["state"].is_array() => counterexample::dump(&old_dump).map_err(malformed),
            _ if log::starts_with_line(&file.text) => log::lines(file),
            _ => Err(malformed("this JSON has neither `states` nor `counterexample`".into())),
        }
    }

    /// `target` counts from 1, as TLC does.
    fn note_lasso(&mut self, target: impl std::fmt::Display) {
        self.claim = Claim::Other;
        self.notes.push(format!(
            "the trace is a lasso that goes back to its state {target}; it is imported up to the loop's last state, \
             and a finite run says nothing of liveness"
        ));
    }
}

/// `lines_above` is the number of lines before the text that was parsed.
fn not_json(file: &Arc<SourceFile>, lines_above: usize, cause: &serde_json::Error) -> Error {
    let at = file.offset(lines_above + cause.line(), cause.column());
    let why = cause.to_string();
    let error = Error::input(format!("this is not JSON: {}", why.split(" at line ").next().unwrap_or_default()));
    error.at(&file.span(at..at)).help(if cause.is_eof() { "the file may be cut short" } else { FORMATS })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(text: &str) -> Result<Trace> {
        Trace::read(&SourceFile::new("trace", text), &Limits::DEFAULT)
    }

    /// `Action: x=1 y=2` for each entry.
    fn outline(text: &str) -> Vec<String> {
        let entry = |mut entry: TraceEntry| {
            log::unnest(&mut entry, &|name| name == "x");
            let fields = entry.fields.iter().map(|(name, seen)| format!(" {name}={seen}"));
            format!("{}:{}", entry.action.as_deref().unwrap_or_default(), fields.collect::<String>())
        };
        read(text).unwrap().entries.into_iter().map(entry).collect()
    }

    const CONSOLE: &str = "Error: Invariant Small is violated.\nError: The behavior up to this point is:\n\
        State 1: <Initial predicate>\n/\\ x = 0\n/\\ y = << 1,\n   2 >>\n\n\
        State 2: <Add(1) line 8, col 3 to line 9, col 20 of module M>\n/\\ x = 1\n/\\ y = <<>>\n\n\
        3 states generated, 2 distinct states found, 0 states left on queue.\n";
    const DUMP: &str = r#"{"state": [[2, {"x": 1}], [1, {"x": 0}]],
        "action": [[[1, {"x": 0}], {"name": "Add"}, [2, {"x": 1}]], [[2, {"x": 1}], {"name": "Undo"}, [1, {"x": 0}]]]}"#;
    const ITF: &str = r##"{"vars": ["x"], "params": ["N"], "states": [{"x": 0, "N": 2}, {"x": {"#bigint": "1"}}]}"##;
    const LOG: &str =
        "{\"action\": \"Add\", \"args\": [1], \"state\": {\"x\": 1}}\n\n{\"event\": \"Undo\", \"x\": 0}\n";

    #[test]
    fn console_output_is_read_however_it_was_pasted() {
        let expected = [": x=0 y=<<1, 2>>", "Add: x=1 y=<<>>"];
        assert_eq!(outline(CONSOLE), expected);
        assert_eq!(outline(&CONSOLE.replace("\n\n", "\n")), expected);
        assert_eq!(outline(&CONSOLE.replace('\n', "\r\n    ")), expected);
        assert_eq!(read(CONSOLE).unwrap().claim, Claim::Violates("Small".into()));
    }

    #[test]
    fn a_bad_first_state_has_no_header() {
        assert_eq!(outline("Error: Invariant Small is violated by the initial state:\nx = 7\n\nFinished"), [": x=7"]);
    }

    #[test]
    fn a_dump_is_put_in_order_and_ends_before_its_loop() {
        for text in [DUMP.to_owned(), format!(r#"{{"vars": ["x"], "counterexample": {DUMP}}}"#)] {
            assert_eq!(outline(&text), [": x=0", "Add: x=1"]);
            assert!(read(&text).unwrap().notes[0].contains("goes back to its state 1"));
        }
    }

    #[test]
    fn the_parameters_of_itf_are_constants() {
        assert_eq!(outline(ITF), [": x=0", ": x=1"]);
        assert_eq!(read(ITF).unwrap().constants[0].0, "N");
    }

    #[test]
    fn a_log_need_not_give_its_start() {
        assert_eq!(outline(LOG), [":", "Add: x=1", "Undo: x=0"]);
    }

    #[test]
    fn what_is_not_understood_is_an_error() {
        for (text, message) in [
            ("", "holds no state"),
            ("Model checking completed. No error has been found.", "found no error"),
            ("State 1: <Initial predicate>\n/\\ x = <<1,\n", "ends too early"),
            ("State 1: <Initial predicate>\nx = 1\nState 3: <A>\nx = 2", "state 2 is missing"),
            ("State 1: <Initial predicate>\nx = 1\nState 2: <A>\n", "gives no variable"),
            (r#"{"vars": ["x"], "states": []}"#, "holds no state"),
            (r#"{"vars": ["x"], "states": [{"y": 1}]}"#, "gives no value to `x`"),
            (r#"{"counterexample": {"state": [[2, {"x": 1}]]}}"#, "state 1 is missing"),
            ("{\"action\": \"A\"}\n{\"action\": ", "trace:2: this is not JSON"),
            ("{\"action\": 5}", "must be a string"),
            ("[1]", "must be an object"),
        ] {
            let error = read(text).err().map(|error| error.to_string()).unwrap_or_default();
            assert!(error.contains(message), "{text}: {error}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(7), ..Default::default() })]
        #[test]
        fn a_damaged_trace_is_read_or_refused(sample in 0..4usize, at: usize, cut in 0..30usize, noise in ".{0,4}") {
            let mut text = [CONSOLE, DUMP, ITF, LOG][sample].to_owned();
            let at = at % text.len();
            text.replace_range(at..(at + cut).min(text.len()), &noise);
            match read(&text) {
                Ok(trace) => prop_assert!(!trace.entries.is_empty()),
                Err(error) => prop_assert!(!error.render().is_empty()),
            }
        }
    }
}
