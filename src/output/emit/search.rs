//! The module with which TLC searches from the states that a script reached.

use base::Result;
use serde_json::json;

use super::preamble::{Listed, all_variables, module_name};
use super::seed::Literals;
use super::template::PROBE_TAG;
use super::template::{Blocks, Model};
use crate::witness::plan::{Check, Code, SearchRequest, Term, Variant, code};

const WORDS: [(&str, &str); 20] = [
    ("point", "searchDepth"),
    ("spec_variables", "SpecVariables"),
    ("leave", "LeaveState"),
    ("is_within", "IsWithinDepth"),
    ("init", "SearchInit"),
    ("next", "SearchNext"),
    ("say", "Say"),
    ("unless", "FaultUnless"),
    ("report", "ReportFaults"),
    ("watch", "WatchFor"),
    ("of_states", "StatesAreChecked"),
    ("of_step", "StepIsChecked"),
    ("of_steps", "StepsAreChecked"),
    ("here", "here"),
    ("there", "there"),
    ("kept", "kept"),
    ("all", "faults"),
    ("gather", "Gather"),
    ("successors", "Successors"),
    ("any_successor", "AnyStepOfNext"),
];

/// It prints `<<tag, news>>`, where the news is `<<"faults", depth, state, numbers>>`, `<<"met", watch>>`, or, for the
/// first `printed` states that each worker leaves and for all those of a walk, `<<"at", depth, state>>`. A fault's
/// number is that of its check, and a deadlock has the next one.
pub fn search(request: &SearchRequest, printed: usize) -> Result<Model> {
    let (variant, blocks) = (&request.plan.variant, Blocks::default());
    let word = |stem: &str| variant.names.fresh(stem);
    let is_from_init = request.plan.last() == 0;
    let literals = Literals::new(variant, request.starts.iter().filter(|_| !is_from_init));
    let starts = if is_from_init {
        variant.init.code.clone()
    } else {
        Code::any(request.starts.iter().map(|state| literals.predicate(state)))
    };
    let (tlc, depth, is_walk) = (&literals.preamble.tlc, word("searchDepth"), request.walks.is_some());
    let counting = vec![code![format!("{} /\\ {depth}' = {depth} + 1", word("IsWithinDepth"))]];
    let wanted = request.wanted.iter().filter(|check| !request.known.contains(check));
    let step = Code::all([counting, onward(variant, request.after_next(), &word("AnyStepOfNext"))].concat());
    let can_go_on = if variant.composes() {
        code![word("Successors"), " # {}"]
    } else {
        code!["ENABLED ", variant.next.code.as_operand()]
    };
    let faults = |part: fn(&Check) -> &Option<Term>| {
        let unknown = variant.checks.iter().enumerate().filter(|(position, _)| !request.known.contains(position));
        let each = unknown.filter_map(|(position, check)| {
            Some(code![format!("{}({position}, ", word("FaultUnless")), part(check).as_ref()?.code, ")"])
        });
        blocks.add(Code::joined(each.chain([code!["{}"]]), " \\cup\n"))
    };
    let own = Code::tuple(variant.own_variables());
    let watches = |is_action: bool| {
        let each = request.watches.iter().filter(|(_, watch)| watch.is_action == is_action).map(|(number, watch)| {
            let changes = if is_action { code!["~(UNCHANGED ", own, r") /\ "] } else { Code::default() };
            code![format!("{}({number}, ", word("WatchFor")), changes, watch.term.code.as_operand(), ")"]
        });
        blocks.add(Code::all(each))
    };
    let (listed, sections) = sections(request);
    let name = module_name(variant, "MCsearch");
    let data = json!({
        "module": name,
        "n": WORDS.iter().map(|(key, stem)| (*key, word(stem))).collect::<serde_json::Value>(),
        "tlc": tlc,
        "tag": PROBE_TAG,
        "walks": is_walk,
        "deadlock": request.deadlock,
        "deadlock_number": variant.checks.len(),
        "composition": variant.composes(),
        "aliases": literals.aliases.join(", "),
        "wanted": format!("{{{}}}", wanted.map(usize::to_string).collect::<Vec<_>>().join(", ")),
        "depth": request.depth.unwrap_or(i32::MAX as usize),
        "printed": printed,
        "preamble": blocks.add(literals.preamble.code.clone()),
        "variables": blocks.add(all_variables(variant)),
        "next": blocks.add(variant.next.code.clone()),
        "own_primed": blocks.add(code![own, "'"]),
        "take_successor": blocks.add(take_successor(variant, &word("there"))),
        "starts": blocks.add(starts),
        "can_go_on": blocks.add(can_go_on),
        "step": blocks.add(step),
        "reached": watches(false),
        "fired": watches(true),
        "broken_in_state": faults(|check| &check.always),
        "broken_by_step": faults(|check| &check.step),
        "definitions": listed.definitions.into_iter().map(|each| blocks.add(each)).collect::<Vec<_>>(),
    });
    Model::new(name, blocks.render("search.tla", &data)?, (variant, &literals.bindings), &sections)
}

/// `next` and what follows it. Where TLC would apply that to both halves of a `\cdot`, successors are gathered apart.
pub(super) fn onward(variant: &Variant, after_next: Vec<Code>, any_successor: &str) -> Vec<Code> {
    let is_apart = variant.composes() && !after_next.is_empty();
    [vec![if is_apart { code![any_successor] } else { variant.next.code.clone() }], after_next].concat()
}

/// Gives the spec's variables the values of a gathered successor.
pub(super) fn take_successor(variant: &Variant, successor: &str) -> Code {
    let each = variant.own_variables().into_iter().zip(1..);
    Code::all(each.map(|(name, position): (_, usize)| code![name, format!("' = {successor}[2][{position}]")]))
}

fn sections(request: &SearchRequest) -> (Listed, Vec<(&'static str, Vec<String>)>) {
    let (variant, mut listed) = (&request.plan.variant, Listed::default());
    let fixed = [
        ("INIT", "SearchInit"),
        ("NEXT", "SearchNext"),
        ("INVARIANT", "StatesAreChecked"),
        ("PROPERTY", "StepsAreChecked"),
    ];
    let mut sections = fixed.map(|(keyword, stem)| (keyword, vec![variant.names.fresh(stem)])).to_vec();
    let all = |terms: Vec<&Term>| (!terms.is_empty()).then(|| Code::all(terms.iter().map(|term| term.code.clone())));
    let (of_states, of_steps) = request.bounds();
    let merges = request.walks.is_none();
    let optional = [
        ("CONSTRAINT", "SearchBounds", all(of_states)),
        ("ACTION_CONSTRAINT", "SearchStepBounds", all(of_steps)),
        ("VIEW", "SearchView", merges.then(|| request.view.clone().unwrap_or_else(|| all_variables(variant)))),
        ("SYMMETRY", "SearchSymmetry", request.symmetry.filter(|_| merges).map(|symmetry| symmetry.code.clone())),
    ];
    for (keyword, stem, body) in optional {
        sections.extend(body.map(|body| (keyword, vec![listed.define(variant, stem, body)])));
    }
    (listed, sections)
}
