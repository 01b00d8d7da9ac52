//! The search at the end of an `MCtrace`. Its counter goes on past the script's last point, and so gives the depth.

use base::Result;

use super::liveness::Behaviours;
use super::preamble::{Listed, Section, all_variables};
use super::search::onward;
use super::template::Model;
use super::vocabulary::Vocabulary;
use crate::witness::plan::{Code, Outcome, Plan, SearchRequest, Term, code};

/// For a walk through loops. The module ends each walk itself.
const LONGEST_WALK: usize = 1_000_000;

pub struct Onward {
    /// The script's steps and the search's, without the bookkeeping that detects a stuck script.
    next: String,
    /// The search's step, if the watched behaviour takes it.
    pub watched_step: Option<String>,
    sections: Vec<Section>,
    is_walk: bool,
}

impl Onward {
    /// Adds its definitions to those listed. Where liveness is checked, the counter stops so that states can repeat.
    /// A request stands in for the plan's own search.
    pub fn new(
        plan: &Plan,
        words: &Vocabulary,
        (is_live, request): (bool, Option<&SearchRequest>),
        listed: &mut Listed,
        tlc: &str,
    ) -> Option<Self> {
        let (settings, variant, last) = (plan.search()?.0, &plan.variant, plan.last());
        let Vocabulary { point, step, moves, rounds, run, steps, turns, .. } = words;
        let loops = plan.has_loops();
        let advanced = |counter: &str| format!("{counter} + 1");
        let (next_point, next_step) =
            if is_live { ((last + 1).to_string(), step.clone()) } else { (advanced(point), advanced(step)) };
        let bound = settings.depth.map_or(String::new(), |depth| format!(" /\\ {point} < {}", last + depth));
        let mut conjuncts = vec![
            code![format!("{point} >= {last}{bound} /\\ {run} = \"going\"")],
            code![format!("{point}' = {next_point} /\\ {run}' = {run}")],
        ];
        conjuncts.extend(loops.then(|| code![format!("{step}' = {next_step} /\\ UNCHANGED <<{moves}, {rounds}>>")]));
        let updates = request.map_or_else(
            || variant.ghosts.iter().map(|ghost| ghost.update.clone()).collect(),
            SearchRequest::after_next,
        );
        conjuncts.extend(onward(variant, updates, &words.any_successor));
        let explore = listed.define(variant, "Explore", Code::all(conjuncts));

        let mut sections = Vec::new();
        let mut steps_of_search = vec![explore];
        let unchanged = format!("UNCHANGED <<{}, {}>>", words.spec_variables, words.counters(plan));
        if plan.search_checks_deadlock() && !plan.checks_deadlock {
            // As a step, so that it is asked only of states within the constraints.
            let stuck = [
                code![format!("{point} >= {last} /\\ {run} = \"going\"")],
                code!["~", words.can_go_on(plan).as_operand()],
                code![format!("{run}' = \"deadlocked\" /\\ {unchanged}")],
            ];
            steps_of_search.push(listed.define(variant, "Deadlock", Code::all(stuck)));
            sections.push((
                "INVARIANT",
                vec![listed.define(variant, "NoDeadlock", code![format!("{run} # \"deadlocked\"")])],
            ));
        }
        let explore = steps_of_search.join(" \\/ ");
        let awaits_fault = plan.declared.as_ref().is_some_and(|declared| {
            matches!(declared.outcome, Outcome::Violates | Outcome::Deadlocks)
                && declared.statement == plan.points[last].statement
        });
        let mut watched_step = explore.clone();
        if awaits_fault && !plan.declares_liveness_violation() && !is_live && !settings.is_simulation() {
            watched_step +=
                &format!(" \\/ {}", listed.define(variant, "SearchEnds", search_ends(words, last, tlc, &unchanged)));
            sections.push((
                "INVARIANT",
                vec![listed.define(variant, "DeclaredFaultOccurs", code![format!("{run} # \"exhausted\"")])],
            ));
        }
        let own_bounds =
            || (variant.bounds.constraints.iter().collect(), variant.bounds.action_constraints.iter().collect());
        let (of_states, of_steps): (Vec<&Term>, Vec<&Term>) = request.map_or_else(own_bounds, SearchRequest::bounds);
        for (keyword, stem, prime, terms) in
            [("CONSTRAINT", "SearchBounds", "", of_states), ("ACTION_CONSTRAINT", "SearchStepBounds", "'", of_steps)]
        {
            let all = Code::all(terms.iter().map(|term| term.code.clone()));
            let body =
                Code::hang(code![format!("{point} >= {last} /\\ {run}{prime} = \"going\" =>")], all.as_operand());
            sections.extend((!terms.is_empty()).then(|| (keyword, vec![listed.define(variant, stem, body)])));
        }
        if !settings.is_simulation() && (!is_live || variant.bounds.view.is_some()) {
            let place = if loops { format!("{point}, {step}, {moves}, {rounds}") } else { point.clone() };
            let view = Code::lines([
                code![format!("IF {run} \\in {{\"waiting\", \"waited\", \"exhausted\"}} THEN <<{run}, {point}>> ELSE")],
                code![format!("IF {point} {} {last}", if last == 0 && !is_live { ">=" } else { ">" })],
                code![format!("THEN <<{run}, "), plan.view().unwrap_or_else(|| all_variables(variant)), ">>"],
                code![format!("ELSE <<{run}, {place}, {}>>", words.spec_variables)],
            ]);
            sections.push(("VIEW", vec![listed.define(variant, "SearchView", view)]));
        }
        let scripted = if loops { format!("{steps} \\/ {turns}") } else { steps.clone() };
        let next = listed.define(variant, "StepsThenSearch", code![format!("{scripted} \\/ {explore}")]);
        Some(Self {
            next,
            watched_step: (!settings.is_simulation()).then_some(watched_step),
            sections,
            is_walk: settings.is_simulation(),
        })
    }

    pub fn behaviours(&self, plan: &Plan, words: &Vocabulary) -> Behaviours {
        let recurrence = format!(r#"[]<>({} >= {} /\ {} = "going")"#, words.point, plan.last(), words.run);
        let bounds = self.sections.iter().filter(|(keyword, _)| *keyword != "INVARIANT").cloned().collect();
        Behaviours { next: self.next.clone(), recurrence, bounds }
    }

    /// Detecting a stuck script needs TLC's registers, which neither a simulation nor a remote worker can rely on.
    pub fn model(
        self,
        (name, module): (String, Code),
        plan: &Plan,
        words: &Vocabulary,
        behaviour: Vec<Section>,
        checks: &[Section],
    ) -> Result<Model> {
        let bindings = (&*plan.variant, &plan.variant.bindings[..]);
        let plain = [("INIT", vec![words.start.clone()]), ("NEXT", vec![self.next])];
        let mut unwatched = [&plain, checks, &self.sections].concat();
        unwatched.iter_mut().for_each(|(_, names)| names.retain(|name| *name != words.completion));
        let watched = [&behaviour, checks].concat();
        let (first, suffix, second) = match self.is_walk {
            true => (unwatched, "steps", watched),
            false => ([watched, self.sections].concat(), "distributed", unwatched),
        };
        let second = Model::new(format!("{name}_{suffix}"), Code::default(), bindings, &second)?.config;
        Ok(Model { second_config: Some(second), ..Model::new(name, module, bindings, &first)? })
    }
}

/// Steps by which TLC reports a search that ends without the declared fault.
///
/// Register 94 holds the deepest level that has been expanded. Each level starts one run that waits for two levels, by
/// which time the next level has been expanded if it has any state.
fn search_ends(Vocabulary { point, run, .. }: &Vocabulary, last: usize, tlc: &str, unchanged: &str) -> Code {
    let cases = [
        format!(
            "{run} = \"going\" /\\ ({tlc}TLCGet(94) < {point} => {tlc}TLCSet(94, {point})) /\\ {run}' = \"waiting\""
        ),
        format!("{run} = \"waiting\" /\\ {run}' = \"waited\""),
        format!("{run} = \"waited\" /\\ {tlc}TLCGet(94) <= {point} /\\ {run}' = \"exhausted\""),
    ];
    Code::all([code![format!("{point} >= {last}")], Code::any(cases.map(|case| code![case])), code![unchanged]])
}

/// What TLC needs on its command line for the `MCtrace` of this plan.
pub fn tlc_flags(plan: &Plan) -> Vec<String> {
    let Some((settings, walks)) =
        plan.search().and_then(|(settings, _)| Some((settings, crate::witness::plan::simulation(settings)?)))
    else {
        return Vec::new();
    };
    let depth = if plan.has_loops() { LONGEST_WALK } else { plan.last() + settings.depth.unwrap_or_default() + 1 };
    std::iter::once("-deadlock".to_owned()).chain(simulation_flags(walks, depth)).collect()
}

pub fn simulation_flags(walks: ::search::Simulation, depth: usize) -> Vec<String> {
    // TLC 2.15 reads the number as a 32-bit integer.
    let traces = walks.traces.unwrap_or(u64::MAX).min(i32::MAX as u64);
    let flags = format!("-simulate num={traces} -depth {depth} -seed {}", walks.rng & i64::MAX as u64);
    flags.split(' ').map(str::to_owned).collect()
}

/// What the module's heading says of its search.
pub fn advice(plan: &Plan, module: &str) -> String {
    let Some((settings, _)) = plan.search() else { return String::new() };
    let mut lines = Vec::from_iter((!settings.is_simulation()).then(|| {
        format!(
            "After the steps it searches. For several workers or machines, use {module}_distributed.cfg, which does\n\
             not report a script that stops short:\n    \
             java -cp tla2tools.jar tlc2.tool.distributed.TLCServer -deadlock -config {module}_distributed {module}\n    \
             java -cp tla2tools.jar tlc2.tool.distributed.TLCWorker HOST"
        )
    }));
    let is_bounded = settings.depth.is_some() && !settings.is_simulation();
    lines
        .extend(is_bounded.then(|| "With several workers, TLC may miss states that lie just within the depth.".into()));
    lines.extend(settings.budget.map(|budget| format!("Stop it after {}.", humantime::format_duration(budget))));
    lines.extend(plan.variant.bounds.symmetry.as_ref().map(|_| "The cfg's SYMMETRY is left out.".into()));
    let liveness = match settings.is_simulation() || settings.depth.is_some() {
        true => "Only tlawitness checks liveness in a simulation, or to a depth.",
        false => "On several machines, TLC does not check liveness.",
    };
    lines.extend((!plan.variant.liveness_checks().is_empty()).then(|| liveness.into()));
    lines.push("Only tlawitness checks `require`, `through` and a POSTCONDITION.".into());
    format!("\n\n{}", lines.join("\n"))
}
