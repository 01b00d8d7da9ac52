//! `MCtrace`: a plan as a module that plain TLC runs, and that fails loudly if the script stops short.

use base::Result;
use serde_json::json;

use super::onward::{self, Onward};
use super::preamble::{Listed, Preamble, all_variables, module_name};
use super::script::{Definitions, MOST_LISTED, by_point};
use super::search::take_successor;
use super::template::{Blocks, Model, comment};
use crate::witness::plan::{Code, Declared, Outcome, Plan, Transition, code};

pub struct Trace {
    pub model: Model,
    /// Whether it needs a TLC that evaluates `\cdot`.
    pub composes: bool,
    pub(super) words: Vocabulary,
    pub(super) tlc: String,
    pub(super) assertions: Vec<(usize, Vec<(usize, String)>)>,
}

/// The names that the template uses. Without loops, the point, the steps and the moves are one number.
#[derive(serde::Serialize)]
pub struct Vocabulary {
    pub point: String,
    pub step: String,
    pub moves: String,
    pub rounds: String,
    pub run: String,
    pub spec_variables: String,
    pub start: String,
    pub go: String,
    pub stay: String,
    pub here: String,
    pub there: String,
    pub gather: String,
    pub successors: String,
    pub any_successor: String,
    pub halfway: String,
    pub not_halfway: String,
    pub was_halfway: String,
    pub steps: String,
    pub turns: String,
    pub goal: String,
    pub give_up: String,
    pub completion: String,
    pub trace_init: String,
    pub trace_next: String,
}

impl Vocabulary {
    fn new(plan: &Plan) -> Self {
        let fresh = |stem: &str| plan.variant.names.fresh(stem);
        let counter = |stem: &str| fresh(if plan.loop_depth > 0 { stem } else { "step" });
        let completion = match scripted_outcome(plan) {
            Outcome::Violates | Outcome::Deadlocks => "DeclaredFaultOccurs",
            Outcome::Blocks => "ScriptGetsToWhereItBlocks",
            Outcome::Holds | Outcome::FindsNothing | Outcome::Unfair => "ScriptRunsToItsEnd",
        };
        Self {
            point: counter("point"),
            step: counter("step"),
            moves: counter("moves"),
            rounds: fresh("rounds"),
            run: fresh("run"),
            spec_variables: fresh("SpecVariables"),
            start: fresh("Start"),
            go: fresh("Go"),
            stay: fresh("Stay"),
            here: fresh("here"),
            there: fresh("there"),
            gather: fresh("Gather"),
            successors: fresh("Successors"),
            any_successor: fresh("AnyStepOfNext"),
            halfway: fresh("IsHalfway"),
            not_halfway: fresh("NotYetHalfway"),
            was_halfway: fresh("WasHalfway"),
            steps: fresh("Steps"),
            turns: fresh("LoopTests"),
            goal: fresh("Goal"),
            give_up: fresh("GiveUp"),
            completion: fresh(completion),
            trace_init: fresh("TraceInit"),
            trace_next: fresh("TraceNext"),
        }
    }

    pub fn behaviour(&self) -> [(&'static str, Vec<String>); 2] {
        [("INIT", vec![self.trace_init.clone()]), ("NEXT", vec![self.trace_next.clone()])]
    }

    /// The variables that count a run's progress, as a list.
    pub fn counters(&self, plan: &Plan) -> String {
        if plan.loop_depth > 0 {
            [&*self.point, &self.step, &self.rounds, &self.moves].join(", ")
        } else {
            self.step.clone()
        }
    }

    /// That `next` is enabled.
    pub fn can_go_on(&self, plan: &Plan) -> Code {
        if plan.variant.composes() {
            return code![format!("{} # {{}}", self.successors)];
        }
        code!["ENABLED ", plan.variant.next.code.as_operand()]
    }
}

impl Trace {
    pub fn new(plan: &Plan, title: Option<&str>) -> Result<Self> {
        let variant = &plan.variant;
        let branch = plan.branch.as_ref().map_or(String::new(), |branch| format!("_{branch}"));
        let name = module_name(variant, &format!("MCtrace_{}{branch}", variant.name));
        let (words, preamble, blocks) = (Vocabulary::new(plan), Preamble::new(variant, &[]), Blocks::default());
        let script = Definitions::of(plan, &words);
        let mut listed = checks(plan, &words, &script);
        let onward = Onward::new(plan, &words, &mut listed, &preamble.tlc);
        let composes = script.gathers || variant.composes();
        let loops = plan.loop_depth > 0;
        let data = json!({
            "module": name,
            "n": words,
            "tlc": preamble.tlc,
            "loops": loops,
            "composition": composes,
            "counters": words.counters(plan),
            "explore": onward.as_ref().and_then(|onward| onward.watched_step.as_ref()),
            "heading": blocks.add(comment(&heading(plan, title, &name, &words))),
            "preamble": blocks.add(preamble.code),
            "variables": blocks.add(all_variables(variant)),
            "own_primed": blocks.add(code![Code::tuple(variant.own_variables()), "'"]),
            "take_successor": blocks.add(take_successor(variant, &words.there)),
            "no_rounds": blocks.add(Code::tuple(vec![code!["0"]; plan.loop_depth])),
            "init": blocks.add(variant.init.code.clone()),
            "next": blocks.add(variant.next.code.clone()),
            "steps": blocks.add(one_of(&words, &script.steps)),
            "turns": blocks.add(one_of(&words, &script.turns)),
            "script": blocks.add(Code::joined(script.blocks, "\n\n")),
            "goal": blocks.add(goal(plan, &words)),
            "checks": listed.definitions.into_iter().map(|check| blocks.add(check)).collect::<Vec<_>>(),
        });
        let sections = [("INVARIANTS", listed.invariants), ("PROPERTIES", listed.properties)];
        let module = blocks.render("trace.tla", &data)?;
        let model = match onward {
            Some(onward) => onward.model(name, module, plan, &words, &sections)?,
            None => {
                Model::new(name, module, (&variant, &variant.bindings), &[&words.behaviour()[..], &sections].concat())?
            }
        };
        Ok(Self { model, composes, words, tlc: preamble.tlc, assertions: script.assertions })
    }
}

fn outcome(plan: &Plan) -> Outcome {
    plan.declared.as_ref().map_or(Outcome::Holds, |declared| declared.outcome)
}

/// What is declared of a search asks only that the steps get to it.
fn scripted_outcome(plan: &Plan) -> Outcome {
    let is_of_steps = |declared: &Declared| declared.statement != plan.points[plan.last()].statement;
    if plan.declared.as_ref().is_some_and(is_of_steps) { outcome(plan) } else { Outcome::Holds }
}

/// The points of the statement at which the variant is declared to block.
fn blocked_points(plan: &Plan) -> Option<std::ops::Range<usize>> {
    let statement = plan.declared.as_ref().filter(|declared| declared.outcome == Outcome::Blocks)?.statement;
    let first = |statement: usize| plan.points.partition_point(|point| point.statement < statement);
    Some(first(statement)..first(statement + 1))
}

/// Where a run must get for TLC to report no error.
fn goal(plan: &Plan, words: &Vocabulary) -> Code {
    match (scripted_outcome(plan), blocked_points(plan)) {
        (Outcome::Violates | Outcome::Deadlocks, _) => code!["FALSE"],
        (_, Some(blocked)) => code![format!("{} >= {}", words.point, blocked.start)],
        (_, None) => code![format!("{} >= {}", words.point, plan.last())],
    }
}

/// TLC names only the first false invariant of a state, so those that are declared false come last.
fn checks(plan: &Plan, words: &Vocabulary, script: &Definitions) -> Listed {
    let (variant, mut listed) = (&plan.variant, Listed::default());
    listed.invariants.push(words.completion.clone());
    if script.assertions.len() <= MOST_LISTED {
        listed.invariants.extend(script.assertions.iter().flat_map(|(_, names)| names).map(|(_, name)| name.clone()));
    } else {
        let all = |names: &[(usize, String)]| code!["(", Code::all(names.iter().map(|(_, name)| code![name])), ")"];
        let cases: Vec<_> = script.assertions.iter().map(|(point, names)| (*point, all(names))).collect();
        listed.invariant(variant, "EveryAssertion", by_point(&words.point, &cases, "TRUE"));
    }
    if let Some(blocked) = blocked_points(plan) {
        let within_rounds = blocked.clone().filter_map(|point| match &plan.points[point].transition {
            Transition::Loop { condition, max, depth, .. } => {
                let spent = format!(
                    "{} = {point} /\\ {}[{}] = {}",
                    words.point,
                    words.rounds,
                    depth + 1,
                    (*max).min(i32::MAX as usize)
                );
                Some(code![spent, " => ~", condition.code.as_operand()])
            }
            _ => None,
        });
        let short_of_it = code![format!("{} < {}", words.point, blocked.end)];
        listed.invariant(variant, "ScriptBlocks", Code::all(std::iter::once(short_of_it).chain(within_rounds)));
    }
    let is_declared =
        |position: usize| plan.declared.as_ref().is_some_and(|declared| declared.violated.contains(&position));
    let mut order: Vec<usize> = (0..variant.checks.len()).collect();
    order.sort_by_key(|&position| is_declared(position));
    for position in order {
        listed.check(variant, &variant.checks[position], &format!("{} = 0", words.moves));
    }
    if plan.checks_deadlock {
        listed.invariant(variant, "NoDeadlock", words.can_go_on(plan));
    }
    listed
}

fn one_of(words: &Vocabulary, actions: &[(usize, String)]) -> Code {
    let cases: Vec<(usize, Code)> = actions.iter().map(|(point, name)| (*point, code![name])).collect();
    match cases.len() {
        0 => code![format!("FALSE /\\ {0}' = {0}", words.run)],
        1..=MOST_LISTED => Code::any(cases.into_iter().map(|(_, case)| case)),
        _ => by_point(&words.point, &cases, "FALSE"),
    }
}

fn heading(plan: &Plan, title: Option<&str>, module: &str, words: &Vocabulary) -> String {
    let expected = match plan.search().is_some_and(|(settings, _)| settings.is_simulation()) {
        true => format!(
            "After the steps it walks at random, and a walk that stops short of them is no error. This takes them alone:\n    \
             java -cp tla2tools.jar tlc2.TLC -config {module}_steps {module}\n{}",
            expectation(plan, scripted_outcome(plan))
        ),
        false => expectation(plan, outcome(plan)),
    };
    let script = plan.variant.names.script();
    let flags: String = onward::tlc_flags(plan).iter().map(|flag| format!("{flag} ")).collect();
    let title = title.map_or(String::new(), |title| format!("{title}\n\n"));
    format!(
        "{title}Generated by tlawitness from {script}, for {}. Run it with one worker:\n    \
         java -cp tla2tools.jar tlc2.TLC {flags}{module}\n{expected}\n\
         If the script does not get that far, TLC reports a violation of {}.{}",
        plan.name(),
        words.completion,
        onward::advice(plan, module),
    )
}

fn expectation(plan: &Plan, outcome: Outcome) -> String {
    match (outcome, &plan.declared) {
        (Outcome::Violates, Some(declared)) => {
            let names: Vec<&str> = declared.violated.iter().map(|&check| &*plan.variant.checks[check].name).collect();
            format!("TLC must report a violation of {}.", names.join(" or "))
        }
        (Outcome::Deadlocks, _) => "TLC must report a violation of NoDeadlock.".into(),
        (Outcome::Blocks, _) => {
            "TLC must report no error, which shows that the script blocks where it is declared to.".into()
        }
        _ => "TLC must report no error, which shows that every step was taken.".into(),
    }
}
