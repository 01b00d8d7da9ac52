//! Small specs, run on the evaluator alone. `tests/local` compares it with TLC.

mod actions;
mod decisions;
mod expressions;
mod generated;
mod modules;
mod reasons;
mod semantics;
mod specialising;

use std::sync::Arc;

use base::{Error, Limits, Result, SourceFile};
use indexmap::IndexSet;
use tla::{Config, Expr, Loader};
use value::{State, Value};

use super::{At, Evaluator, Formula, Model};

struct Fixture(Arc<Model>);

/// Runs a test with the stack that the limits call for.
fn with_stack(test: impl FnOnce() + Send) {
    let builder = std::thread::Builder::new().stack_size(Limits::DEFAULT.stack_bytes());
    std::thread::scope(|scope| builder.spawn_scoped(scope, test).unwrap().join().unwrap());
}

impl Fixture {
    /// The text of a module between its header and its end, then any other modules in full.
    fn load(body: &str, others: &str, cfg: &str) -> Result<Self> {
        let text =
            format!("---- MODULE M ----\nEXTENDS Integers, Sequences, FiniteSets, Bags, TLC{body}\n====\n{others}");
        let spec = Loader::new(system::host(), Limits::DEFAULT).load(SourceFile::new("M.tla", &text), &[])?;
        let config = Config::parse(&SourceFile::new("M.cfg", cfg), &Limits::DEFAULT)?;
        Model::new(spec, &config.bindings, Limits::DEFAULT).map(Self)
    }

    fn new(definitions: &str, cfg: &str) -> Self {
        Self::load(&format!("\n{definitions}"), "", cfg).unwrap()
    }

    fn expr(&self, text: &str) -> Expr {
        self.0
            .spec()
            .expression(&SourceFile::new("test", text).whole())
            .unwrap_or_else(|error| panic!("{text}: {error}"))
    }

    fn formula(&self, text: &str) -> Formula {
        self.0.compile(&self.expr(text)).unwrap()
    }

    fn evaluator(&self) -> Evaluator {
        Evaluator::new(&self.0)
    }

    fn value(&self, text: &str) -> Result<Value> {
        self.value_at(text, At::default())
    }

    /// Specialising must change nothing.
    fn value_at(&self, text: &str, at: At) -> Result<Value> {
        let usual = self.evaluator().value(&self.0.compile(&self.expr(text))?, at);
        let specialised = self.specialising().value(&self.formula(text), at);
        assert_eq!(usual.as_ref().map_err(Error::render), specialised.as_ref().map_err(Error::render), "{text}");
        usual
    }

    /// Each once. Specialising must change nothing.
    fn successors(&self, text: &str, state: &State) -> Result<Vec<State>> {
        let (formula, at, mut listed) = (self.formula(text), At::state(state), Vec::new());
        let distinct = |states: Vec<State>| Vec::from_iter(IndexSet::<State>::from_iter(states));
        let usual = self.evaluator().successors(&formula, at).map(distinct);
        let specialised =
            self.specialising().list_successors(&formula, at, 1000, &mut listed).map(|()| distinct(listed));
        assert_eq!(usual.as_ref().map_err(Error::render), specialised.as_ref().map_err(Error::render), "{text}");
        usual
    }

    fn specialising(&self) -> Evaluator {
        let mut evaluator = self.evaluator();
        evaluator.specialise_at_once();
        evaluator
    }

    /// From a tuple of the variables' values.
    fn state(&self, tuple: &str) -> State {
        State::new(self.value(tuple).unwrap().as_tuple().unwrap().to_vec())
    }

    /// Each line is `expression  ~>  its value as printed`, or `expression  !>  part of its error`.
    fn check(&self, lines: &str) {
        self.check_with(lines, |text| self.value(text).map(|value| value.to_string()));
    }

    fn check_with(&self, lines: &str, run: impl Fn(&str) -> Result<String> + Sync) {
        with_stack(|| {
            let mut wrong = Vec::new();
            for line in lines.lines().map(str::trim).filter(|line| !line.is_empty()) {
                let (text, wanted) = line.split_once("  ~>  ").or_else(|| line.split_once("  !>  ")).expect(line);
                match run(text) {
                    Ok(found) if line.contains("  ~>  ") && found == wanted => {}
                    Err(error) if line.contains("  !>  ") && error.to_string().contains(wanted) => {}
                    Ok(found) => wrong.push(format!("{line}\n    found {found}")),
                    Err(error) => wrong.push(format!("{line}\n    failed {error}")),
                }
            }
            assert!(wrong.is_empty(), "{}", wrong.join("\n"));
        });
    }
}
