//! A trace as lines of a script: each step by action and arguments, with clauses only where those leave it open.

use std::sync::Arc;

use base::{Error, Result, Span};
use eval::At;
use value::{State, Value};

use super::{Frontier, Stepper};
use crate::witness::engine::ActionCall;
use crate::witness::plan::{Code, Step, Term, code};
use crate::witness::script::{self, Call, forms};

/// An argument list that is longer says less than `_` and a `giving`.
const LONGEST_ARGUMENTS: usize = 400;
/// A record that is longer is picked from its set by a few of its fields.
const LONGEST_RECORD: usize = 40;

/// One of the steps after `using`.
pub struct AllowedAction {
    call: Call,
    /// With `next` and the ghosts.
    pub term: Term,
}

#[derive(Clone, Default)]
struct Line {
    head: String,
    binders: Vec<String>,
    conditions: Vec<String>,
    results: Vec<String>,
}

/// A step that was not typed into a script, which errors blame on a line that was.
pub fn written_call(text: &str, at: &Span) -> Result<Call> {
    script::call(&code![text].written_at(at).into_span())
}

impl Line {
    fn of(action: &str, arguments: &[String]) -> Self {
        let is_keyword = forms::needs_do(action.split(['!', '(']).next().unwrap_or(action));
        let list = if arguments.is_empty() { String::new() } else { format!("({})", arguments.join(", ")) };
        Self { head: format!("{}{action}{list}", if is_keyword { "do " } else { "" }), ..Self::default() }
    }

    fn text(&self) -> String {
        let clause = |word: &str, conjuncts: &[String]| match conjuncts {
            [] => String::new(),
            _ => format!(" {word} {}", conjuncts.join(r" /\ ")),
        };
        let with = if self.binders.is_empty() { String::new() } else { format!(" with {}", self.binders.join(", ")) };
        format!("{}{with}{}{}", self.head, clause("where", &self.conditions), clause("giving", &self.results))
    }
}

impl Stepper {
    /// The line that takes `from` to `to` and to no other state. `named` is the action to prefer, with its arguments.
    pub fn line_between(&mut self, from: &State, to: &State, named: (&str, &[Value])) -> Result<String> {
        let lines = self.spellings(named.0, named.1, from);
        let line = self.fitting(lines, from, to).map_or_else(|| self.line(from, to, &[]), Ok)?;
        Ok(self.pinned(line, &[from], from, to)?.text())
    }

    /// The step between two states: its action and arguments, if it has a name, and its line.
    pub fn name_step(&mut self, from: &State, to: &State) -> Result<(Option<ActionCall>, String)> {
        let call = self.engine.name_step(from, to, None).unwrap_or_default().into_iter().next();
        let next = self.variant().next.code.one_line();
        let named = call.as_ref().map_or((&*next, &[][..]), |call| (&call.action, &call.arguments));
        let line = self.line_between(from, to, named)?;
        Ok((call, line))
    }

    /// `Action(a, b)`, as a script can say it.
    pub fn call_text(&self, action: &str, arguments: &[Value]) -> String {
        self.applied(action, arguments).head
    }

    pub fn written_step(&mut self, text: &str) -> Result<Arc<Step>> {
        match self.steps.get(text) {
            Some(step) => Ok(step.clone()),
            None => self.step(&written_call(text, &self.engine.variant.span)?),
        }
    }

    /// A bare name stands for any arguments.
    pub fn allowed(&mut self, call: &Call) -> Result<AllowedAction> {
        let variant = self.variant();
        let term = if call.arguments.is_empty() && !call.has_clauses() && self.arity(call.action.text()) > 0 {
            let any = variant.recogniser(call)?.code;
            Term::new(&variant.spec, Code::all([any].into_iter().chain(variant.every_step())))?
        } else {
            self.step(call)?.term.clone()
        };
        Ok(AllowedAction { call: call.clone(), term })
    }

    /// The lines of a trace from one of the runs to where `wanted` is true, and whether any run that takes them is still going.
    pub fn lines_to(
        &mut self,
        runs: &Frontier,
        trace: &[State],
        wanted: &Term,
        allowed: &[AllowedAction],
    ) -> Result<(Vec<String>, bool)> {
        let (mut lines, mut after) = (Vec::new(), runs.clone());
        for pair in trace.windows(2) {
            let line = self.line(&pair[0], &pair[1], allowed)?;
            let line = self.pinned(line, &after.states(), &pair[0], &pair[1])?;
            after = self.take_lines(after, std::slice::from_ref(&line))?;
            lines.push(line);
        }
        if !self.all_meet(&after, wanted)? {
            // Other runs take the same steps to somewhere else.
            let mut astray = Vec::new();
            for state in runs.states().into_iter().filter(|state| **state != trace[0]) {
                let end = self.take_lines(Frontier::at(state), &lines)?;
                astray.extend((!self.all_meet(&end, wanted)?).then_some(state));
            }
            let conditions = self.distinguishing(&trace[0], astray, &runs.states(), "");
            lines[0].conditions.splice(..0, conditions);
            after = self.take_lines(runs.clone(), &lines)?;
        }
        if let Some(last) = lines.last_mut().filter(|_| !self.all_meet(&after, wanted).unwrap_or(true)) {
            last.results.push(code!["(", wanted.code, ")'"].text().to_owned());
        }
        Ok((lines.iter().map(Line::text).collect(), !after.are_past_violation))
    }

    fn take_lines(&mut self, runs: Frontier, lines: &[Line]) -> Result<Frontier> {
        lines.iter().try_fold(runs, |runs, line| self.compiled(line).and_then(|step| self.take(&runs, &step)))
    }

    fn compiled(&mut self, line: &Line) -> Result<Arc<Step>> {
        self.written_step(&line.text())
    }

    /// The closest name that every variant knows.
    fn line(&mut self, from: &State, to: &State, allowed: &[AllowedAction]) -> Result<Line> {
        let variant = self.variant();
        let mut lines = Vec::new();
        for AllowedAction { call, term } in allowed {
            if self
                .engine
                .formula(term)
                .and_then(|step| self.engine.distinct_successors(&step, At::state(from)))?
                .contains(to)
            {
                lines.extend(self.cases(call, from, to));
            }
        }
        if let Some(line) = self.fitting(lines, from, to) {
            return Ok(line);
        }
        let calls = self.engine.name_step(from, to, None)?;
        let lines = calls.iter().flat_map(|call| self.spellings(&call.action, &call.arguments, from)).collect();
        if let Some(line) = self.fitting(lines, from, to) {
            return Ok(line);
        }
        let outer = variant.sites().iter().rev().filter(|site| site.whole).map(|site| site.action.as_str());
        let outer: indexmap::IndexSet<&str> = outer.chain([variant.next.code.text(), "Next"]).collect();
        let calls = outer.iter().filter_map(|name| written_call(name, &variant.span).ok());
        let lines = calls.flat_map(|call| self.cases(&call, from, to)).collect();
        self.fitting(lines, from, to).ok_or_else(|| {
            let error = Error::input("a step was found, but no action that every variant has is that step");
            error.help("`define` one name for it in each variant, and give that after `using`")
        })
    }

    /// A call with the arguments that it has in this step, then with `_` for those that cannot be written.
    fn cases(&mut self, call: &Call, from: &State, to: &State) -> Vec<Line> {
        let action = Code::of(&call.action).one_line();
        let open = Line::of(&action, &vec!["_".to_owned(); self.arity(&action)]);
        let is_bare = call.arguments.is_empty() && !call.has_clauses();
        let Ok(step) = (if is_bare { self.compiled(&open) } else { self.step(call) }) else { return Vec::new() };
        let given: Vec<String> = call.arguments.iter().map(|argument| Code::of(argument).one_line()).collect();
        let as_written = (step.is_explicit() && !is_bare).then(|| Line::of(&action, &given));
        let worked_out =
            self.engine.arguments(&step, from, to).map(|arguments| self.spellings(&action, &arguments, from));
        as_written.into_iter().chain(worked_out.into_iter().flatten()).chain([open]).collect()
    }

    fn fitting(&mut self, mut lines: Vec<Line>, from: &State, to: &State) -> Option<Line> {
        lines.sort_by_key(|line| line.head.len() > LONGEST_ARGUMENTS);
        lines.into_iter().find(|line| {
            let Ok(call) = written_call(&line.text(), &self.engine.variant.span) else { return false };
            // The names that the planner makes up change with the text of the script.
            let is_made_up = |name: &str| name.starts_with("ScriptNext");
            !is_made_up(call.action.text())
                && self.step(&call).and_then(|step| self.successors(&step, from)).is_ok_and(|all| all.contains(to))
                && self.variants.iter().all(|variant| variant.step(&call).is_ok())
        })
    }

    /// Adds the `giving` that leaves one outcome from `from`. The line is taken in all of `states`.
    fn pinned(&mut self, mut line: Line, states: &[&State], from: &State, to: &State) -> Result<Line> {
        let step = self.compiled(&line)?;
        let own = self.successors(&step, from)?;
        if own.len() > 1 {
            let all = states.iter().map(|state| self.successors(&step, state)).collect::<Result<Vec<_>>>()?;
            let others = own.iter().filter(|other| *other != to).collect();
            line.results = self.distinguishing(to, others, &all.iter().flatten().collect::<Vec<_>>(), "'");
        }
        Ok(line)
    }

    /// With long records picked by their fields, where that can be done, and then with every argument written out.
    fn spellings(&mut self, action: &str, arguments: &[Value], from: &State) -> Vec<Line> {
        let mut texts: Vec<String> = arguments.iter().map(|argument| self.literal(argument, 0)).collect();
        let (plain, mut binders, mut conditions) = (Line::of(action, &texts), Vec::new(), Vec::new());
        for (position, argument) in arguments.iter().enumerate() {
            let is_long = texts[position].len() > LONGEST_RECORD;
            let name = self.unused_name(binders.len());
            if let Some((set, tests)) = is_long.then(|| self.picked(action, position, argument, &name, from)).flatten()
            {
                binders.push(format!(r"{name} \in {set}"));
                conditions.extend(tests);
                texts[position] = name;
            }
        }
        let short = (!binders.is_empty()).then(|| Line { binders, conditions, ..Line::of(action, &texts) });
        short.into_iter().chain([plain]).collect()
    }

    /// One that no variant's spec has, so that the line reads the same whatever else the script says.
    fn unused_name(&self, number: usize) -> String {
        let names = ["m", "msg", "picked"].into_iter().map(str::to_owned).chain((1..).map(|at| format!("m{at}")));
        let mut unused = names.filter(|name| self.variants.iter().all(|variant| !variant.spec.uses_name(name)));
        unused.nth(number).unwrap_or_default()
    }

    fn applied(&self, action: &str, arguments: &[Value]) -> Line {
        Line::of(action, &arguments.iter().map(|argument| self.literal(argument, 0)).collect::<Vec<_>>())
    }

    fn arity(&self, action: &str) -> usize {
        self.engine.variant.spec.lookup(action).map_or(0, |found| found.symbol.parameters.len())
    }
}
