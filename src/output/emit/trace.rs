//! `MCtrace`: a plan as a module that plain TLC runs, and that fails loudly if the script stops short.

use base::{Name, Result};
use serde_json::json;

use super::lasso::Lasso;
use super::liveness::{Liveness, Question};
use super::onward::{self, Onward};
use super::preamble::{Listed, Preamble, all_variables, module_name};
use super::script::{Definitions, MOST_LISTED, by_point};
use super::search::take_successor;
use super::template::{Blocks, Model, comment};
use super::vocabulary::Vocabulary;
use crate::witness::plan::{Code, Declared, Explore, Outcome, Plan, SearchRequest, Transition, code};

pub struct Trace {
    pub model: Model,
    /// Whether it needs a TLC that evaluates `\cdot`.
    pub composes: bool,
    pub(super) words: Vocabulary,
    pub(super) tlc: String,
    pub(super) liveness: Option<Liveness>,
    pub(super) assertions: Vec<(usize, Vec<(usize, String)>)>,
}

/// What a module is for.
#[derive(Clone, Copy)]
enum Purpose<'a> {
    /// To be run by plain TLC, which then reports what the script declares.
    Standalone,
    /// To be extended by the probe.
    Steps,
    /// To be asked about the loop, or else about this search.
    Liveness(Option<&'a SearchRequest<'a>>),
}

impl Trace {
    pub fn new(plan: &Plan, title: Option<&str>) -> Result<Self> {
        Self::build(plan, title, Purpose::Standalone)
    }

    /// It takes the steps of a `forever` once.
    pub fn of_steps(plan: &Plan) -> Result<Self> {
        Self::build(plan, None, Purpose::Steps)
    }

    /// For [`Self::asking`].
    pub fn for_liveness(plan: &Plan, search: Option<&SearchRequest>) -> Result<Self> {
        Self::build(plan, None, Purpose::Liveness(search))
    }

    pub fn asking(&self, plan: &Plan, question: Question) -> Result<Model> {
        let sections = self.liveness.iter().flat_map(|liveness| liveness.sections(question)).collect::<Vec<_>>();
        let config =
            Model::new(self.model.name.clone(), Code::default(), (&plan.variant, &plan.variant.bindings), &sections)?
                .config;
        Ok(Model { config, second_config: None, ..self.model.clone() })
    }

    /// The variables that say where in the script a state is: its point, and with loops its steps and rounds.
    pub fn counters(&self) -> Vec<Name> {
        let Vocabulary { point, step, rounds, lasso, .. } = &self.words;
        [point, step, rounds]
            .into_iter()
            .take(if lasso.is_some() { 3 } else { 1 })
            .map(|name| name.as_str().into())
            .collect()
    }

    /// Whether plain TLC checks liveness on the standalone module of this plan.
    pub fn checks_liveness(plan: &Plan) -> bool {
        let statement = plan.forever.as_ref().map_or(plan.points[plan.last()].statement, |forever| forever.statement);
        let awaits_it = plan.declared.as_ref().is_none_or(|declared| match declared.outcome {
            Outcome::Violates => declared.statement == statement && plan.declares_liveness_violation(),
            outcome => !matches!(outcome, Outcome::Blocks | Outcome::Deadlocks),
        });
        let is_whole = |(settings, _): (&Explore, _)| !settings.is_simulation() && settings.depth.is_none();
        awaits_it
            && (plan.forever.is_some()
                || plan.search().is_some_and(is_whole) && !plan.variant.liveness_checks().is_empty())
    }

    fn build(plan: &Plan, title: Option<&str>, purpose: Purpose) -> Result<Self> {
        let (is_live, search) = match purpose {
            Purpose::Standalone => (Self::checks_liveness(plan), None),
            Purpose::Steps => (false, None),
            Purpose::Liveness(search) => (true, search),
        };
        let is_standalone = matches!(purpose, Purpose::Standalone);
        let completion = match scripted_outcome(plan) {
            Outcome::Violates | Outcome::Deadlocks if !is_live => "DeclaredFaultOccurs",
            Outcome::Blocks => "ScriptGetsToWhereItBlocks",
            _ => "ScriptRunsToItsEnd",
        };
        let words = Vocabulary::new(plan, completion, is_live && plan.forever.is_some());
        let tracks_fairness = is_standalone && outcome(plan) != Outcome::Unfair;
        let lasso = plan.forever.as_ref().zip(words.lasso.as_ref());
        let lasso = lasso.map(|(forever, names)| Lasso { plan, forever, words: &words, names, tracks_fairness });
        let variant = &plan.variant;
        let branch = plan.branch.as_ref().map_or(String::new(), |branch| format!("_{branch}"));
        let name = module_name(variant, &format!("MCtrace_{}{branch}", variant.name));
        let (preamble, blocks) = (Preamble::new(variant, &[]), Blocks::default());
        let script = Definitions::of(plan, &words);
        let mut listed = Listed { jump: lasso.as_ref().and_then(Lasso::jump), ..Listed::default() };
        lasso.iter().for_each(|lasso| lasso.list_shortfalls(&mut listed));
        list_checks(plan, &words, &script, &mut listed);
        let onward = Onward::new(plan, &words, (is_live, search), &mut listed, &preamble.tlc);
        let behaviours = lasso
            .as_ref()
            .map(Lasso::behaviours)
            .or_else(|| onward.as_ref().filter(|_| is_live).map(|onward| onward.behaviours(plan, &words)));
        let liveness =
            behaviours.map(|behaviours| Liveness::new(plan, &words, behaviours, is_standalone, listed.jump.as_deref()));
        let composes = script.gathers || variant.composes();
        let loops = plan.has_loops();
        let data = json!({
            "module": name,
            "n": words,
            "tlc": preamble.tlc,
            "loops": loops,
            "composition": composes,
            "lasso": lasso.as_ref().map(|lasso| lasso.data(&blocks)),
            "temporal": liveness.iter().flat_map(|liveness| &liveness.definitions).map(|each| blocks.add(each.clone())).collect::<Vec<_>>(),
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
            "goal": blocks.add(lasso.as_ref().map_or_else(|| goal(plan, &words), Lasso::goal)),
            "checks": listed.definitions.into_iter().map(|check| blocks.add(check)).collect::<Vec<_>>(),
        });
        let sections = [("INVARIANTS", listed.invariants), ("PROPERTIES", listed.properties)];
        let module = blocks.render("trace.tla", &data)?;
        let watched =
            liveness.as_ref().map_or_else(|| words.behaviour().to_vec(), |liveness| liveness.standalone.clone());
        let model = match onward {
            Some(onward) => onward.model((name, module), plan, &words, watched, &sections)?,
            None => Model::new(name, module, (variant, &variant.bindings), &[&watched[..], &sections].concat())?,
        };
        Ok(Self { model, composes, words, liveness, tlc: preamble.tlc, assertions: script.assertions })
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
fn list_checks(plan: &Plan, words: &Vocabulary, script: &Definitions, listed: &mut Listed) {
    let variant = &plan.variant;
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
    let is_live = Trace::checks_liveness(plan);
    let of_loop =
        "If the loop does not close or is unfair, it reports a violation of LoopCloses or LoopIsFair instead.";
    match (outcome, &plan.declared) {
        (Outcome::Unfair, _) => {
            "TLC must report no error, which shows that the loop closes and that no behaviour of it is fair.".into()
        }
        (Outcome::Holds, _) if plan.forever.is_some() => format!("TLC must report no error.\n{of_loop}"),
        (Outcome::Violates, Some(declared))
            if plan.declares_liveness_violation() && (is_live || plan.search().is_some()) =>
        {
            let names: Vec<&str> = declared.violated.iter().map(|&check| &*plan.variant.checks[check].name).collect();
            let reported = format!("TLC must report that a temporal property is violated: {}.", names.join(" or "));
            match (is_live, &plan.forever) {
                (true, Some(_)) => format!("{reported}\n{of_loop}"),
                (true, None) => reported,
                (false, _) => format!(
                    "TLC checks safety alone here, so it does not show the loop that violates {}.",
                    names.join(" or ")
                ),
            }
        }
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
