//! The text of a counterexample, in any format that we know, to a list of entries. Knows nothing of specs.

mod console;
mod counterexample;
mod records;

use std::sync::Arc;

use base::{Error, Limits, Result, SourceFile, Span};
use serde_json::Value as Json;

use crate::tools::trace::{Seen, not_json};

pub const FORMATS: &str = "a trace is TLC's output, its `-dumpTrace` file, the Toolbox's export, ITF, or a log with one JSON object on each line";

#[derive(Clone, Default)]
pub struct Trace {
    /// The start, then one for each step.
    pub entries: Vec<TraceEntry>,
    pub claim: Claim,
    /// In a lasso, the entry at which the loop starts. The last entry is that one again, or itself if it stutters.
    pub loop_start: Option<usize>,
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
    ViolatesLiveness,
    /// None of those: an evaluation error, or a run that breaks nothing.
    Other,
}

#[derive(Clone, Default)]
pub struct TraceEntry {
    /// Absent in a JSON document, whose entries go by number.
    pub span: Option<Span>,
    /// It only settles a choice between names, and between states that the trace does not tell apart.
    pub action: Option<String>,
    pub arguments: Option<Vec<Seen>>,
    pub fields: Vec<(String, Seen)>,
}

impl Trace {
    /// Nothing for a real system's log. A trace without a state is an error.
    pub fn read(file: &Arc<SourceFile>, limits: &Limits) -> Result<Option<Self>> {
        let trace = if file.text.trim_start().starts_with(['{', '[']) {
            let Some(trace) = Self::of_json(file)? else { return Ok(None) };
            trace
        } else if let Some(sequence) = records::find(file) {
            records::read(&sequence, limits)?
        } else {
            console::read(file, limits)?
        };
        if trace.entries.is_empty() {
            return Err(Error::input(format!("{} holds no state", file.path.display())).help(FORMATS));
        }
        if trace.entries.len() > limits.max_steps {
            return Err(Error::limit(format!("the trace has more than {} states", limits.max_steps), "--max-steps"));
        }
        Ok(Some(trace))
    }

    /// Traces may come one after another, or in an array.
    fn of_json(file: &Arc<SourceFile>) -> Result<Option<Self>> {
        let mut documents = serde_json::Deserializer::from_str(&file.text).into_iter::<Json>();
        let whole =
            documents.next().transpose().map_err(|cause| not_json(file, 0, &cause, FORMATS))?.unwrap_or_default();
        let (mut first, mut has_more) = (&whole, documents.next().is_some());
        while let Some([item, others @ ..]) = first.as_array().map(Vec::as_slice) {
            (first, has_more) = (item, has_more || !others.is_empty());
        }
        let Some(trace) = counterexample::read(first) else { return Ok(None) };
        let mut trace = trace.map_err(|what| Error::input(format!("{}: {what}", file.path.display())).help(FORMATS))?;
        trace.notes.extend(has_more.then(|| "the file has more than one trace; the first is imported".into()));
        Ok(Some(trace))
    }

    /// Adds the step back to an entry, unless the trace is there already. `label` names that step.
    fn close_loop(&mut self, start: usize, label: TraceEntry) -> Result<(), String> {
        let (Some(first), Some(last)) = (self.entries.get(start), self.entries.last()) else {
            return Err("the loop goes back to a state that the trace does not have".into());
        };
        if first.fields != last.fields {
            self.entries.push(TraceEntry { fields: first.fields.clone(), ..label });
        }
        self.loop_start = Some(start);
        if self.claim == Claim::Unsaid {
            self.claim = Claim::ViolatesLiveness;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(text: &str) -> Result<Trace> {
        Trace::read(&SourceFile::new("trace", text), &Limits::DEFAULT)?.ok_or_else(|| Error::input("a log"))
    }

    /// `Action: x=1 y=2` for each entry.
    fn outline(text: &str) -> Vec<String> {
        let entry = |entry: TraceEntry| {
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
    const TOOLBOX: &str = "<<\n[\n _TEAction |-> [position |-> 1, name |-> \"Initial predicate\"],\n x |-> \">>\"\n],\n\
        [\n _TEAction |-> [position |-> 2, name |-> \"Add\"],\n x |-> <<1>>\n]\n>>\n";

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
    fn a_dump_is_put_in_order_and_its_loop_is_closed() {
        for text in [DUMP.to_owned(), format!(r#"{{"vars": ["x"], "counterexample": {DUMP}}}"#)] {
            assert_eq!(outline(&text), [": x=0", "Add: x=1", "Undo: x=0"]);
            assert_eq!(read(&text).unwrap().loop_start, Some(0));
        }
    }

    #[test]
    fn the_parameters_of_itf_are_constants() {
        assert_eq!(outline(ITF), [": x=0", ": x=1"]);
        assert_eq!(read(ITF).unwrap().constants[0].0, "N");
    }

    #[test]
    fn json_traces_may_come_in_an_array_or_one_after_another() {
        for (text, notes) in [(format!("[{ITF}]"), 0), (format!("[[{ITF}], {DUMP}]"), 1), (format!("{ITF}\n{ITF}"), 1)]
        {
            assert_eq!(outline(&text), [": x=0", ": x=1"]);
            assert_eq!(read(&text).unwrap().notes.len(), notes);
        }
    }

    #[test]
    fn a_sequence_of_records_is_read_alone_or_in_a_module() {
        assert_eq!(outline(TOOLBOX), [": x=\">>\"", "Add: x=<<1>>"]);
        let module =
            "---- MODULE M_TETrace ----\nEXTENDS M\ntrace == \n    <<\n    ([x |-> 0]),\n    ([x |-> 1])\n    >>\n====";
        assert_eq!(outline(module), [": x=0", ": x=1"]);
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
            ("{\"states\": [\n{\"x\": ", "trace:2: this is not JSON"),
            (r#"{"action": "Add", "state": [1]}"#, "a log"),
            ("<<[x |-> 1], 2>>", "must be a record"),
            ("<<[x |-> 1],", "ends too early"),
        ] {
            let error = read(text).err().map(|error| error.to_string()).unwrap_or_default();
            assert!(error.contains(message), "{text}: {error}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(7), ..Default::default() })]
        #[test]
        fn a_damaged_trace_is_read_or_refused(sample in 0..4usize, at: usize, cut in 0..30usize, noise in ".{0,4}") {
            let mut text = [CONSOLE, DUMP, ITF, TOOLBOX][sample].to_owned();
            let at = at % text.len();
            text.replace_range(at..(at + cut).min(text.len()), &noise);
            match read(&text) {
                Ok(trace) => prop_assert!(!trace.entries.is_empty()),
                Err(error) => prop_assert!(!error.render().is_empty()),
            }
        }
    }
}
