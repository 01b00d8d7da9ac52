//! The module that makes TLC print every run of an `MCtrace`.

use base::Result;
use serde_json::json;

use super::preamble::module_name;
use super::script::by_point;
use super::template::PROBE_TAG;
use super::template::{Blocks, Model};
use super::trace::Trace;
use crate::witness::plan::{Check, Code, Plan, Term, code};

impl Trace {
    /// It prints `<<tag, "state", visit, facts>>` as it leaves each state, then `<<tag, "step", visit, fired>>` for
    /// each successor. A visit is `<<point, steps, rounds, kept on entry, state>>`. The facts are `<<kept, deadlocked,
    /// <<mark, truth>> for each assertion, reached>>`. The others are a Boolean for each check or watch.
    pub fn probe(&self, plan: &Plan) -> Result<Model> {
        let (variant, words, blocks) = (&plan.variant, &self.words, Blocks::default());
        let name = module_name(variant, "MCprobe");
        let fresh = |stem: &str| variant.names.fresh(stem);
        let (init, next) = (fresh("ProbeInit"), fresh("ProbeNext"));
        let each_check = |part: fn(&Check) -> &Option<Term>| {
            let truth = |check| part(check).as_ref().map_or(code!["TRUE"], |term| term.code.as_operand());
            blocks.add(Code::tuple(variant.checks.iter().map(truth)))
        };
        let each_watch = |is_action: bool| {
            let truths = plan.watches.iter().map(|watch| match watch.until.filter(|_| watch.is_action == is_action) {
                Some(until) => code![
                    format!("({} <= {} /\\ ", words.point, until.min(plan.last())),
                    watch.term.code.as_operand(),
                    ")"
                ],
                None => code!["FALSE"],
            });
            blocks.add(Code::tuple(truths))
        };
        let pairs = |names: &[(usize, String)]| {
            Code::tuple(names.iter().map(|(mark, name)| code![format!("<<{mark}, {name}>>")]))
        };
        let marks: Vec<(usize, Code)> = self.assertions.iter().map(|(point, names)| (*point, pairs(names))).collect();
        let deadlocked = if plan.checks_deadlock { code!["~(", words.can_go_on(plan), ")"] } else { code!["FALSE"] };
        let data = json!({
            "module": name,
            "trace": self.model.name,
            "n": words,
            "tlc": self.tlc,
            "tag": PROBE_TAG,
            "p": {
                "entry": fresh("keptOnEntry"), "visit": fresh("ProbeVisit"), "marks": fresh("ProbeMarks"), "init": init,
                "next": next, "kept": fresh("keptHere"), "whole": fresh("NothingBroken"), "facts": fresh("ProbeFacts"),
            },
            "loops": plan.has_loops(),
            "rounds": if plan.has_loops() { &words.rounds } else { "<<>>" },
            "marks": blocks.add(by_point(&words.point, &marks, "<<>>")),
            "initial": each_check(|check| &check.initial),
            "always": each_check(|check| &check.always),
            "stepwise": each_check(|check| &check.step),
            "all_true": each_check(|_| &None),
            "deadlocked": blocks.add(deadlocked),
            "reached": each_watch(false),
            "fired": each_watch(true),
        });
        let module = blocks.render("probe.tla", &data)?;
        Model::new(name, module, (variant, &variant.bindings), &[("INIT", vec![init]), ("NEXT", vec![next])])
    }
}
