//! A plan's steps, loops and assertions as named TLA+ definitions, in the order of the script.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::template::comment;
use super::vocabulary::Vocabulary;
use crate::witness::plan::{Code, Mark, MarkKind, Part, Place, Plan, Step, Term, Transition, code};

/// Up to this many cases are listed plainly. More are found by halving, so that TLC's work stays linear.
pub const MOST_LISTED: usize = 100;

/// As it starts, TLC walks through all of `next` several times for each step, unless the step is written `<<A>>_v`.
/// That says no more than `A`, since the counter changes anyway, but it reads worse, so a small `next` goes without.
const MOST_SITES_IN_THE_OPEN: usize = 24;

#[derive(Default)]
pub struct Definitions {
    pub blocks: Vec<Code>,
    /// Each with its point.
    pub steps: Vec<(usize, String)>,
    pub turns: Vec<(usize, String)>,
    /// For each point that has some, its marks that can fail: each one's position, and its invariant.
    pub assertions: Vec<(usize, Vec<(usize, String)>)>,
    /// Whether some step needs `next`'s successors gathered apart.
    pub gathers: bool,
}

struct Writer<'a> {
    plan: &'a Plan,
    words: &'a Vocabulary,
    written: Definitions,
    /// How often each stem has been used.
    stems: FxHashMap<String, usize>,
    bodies: FxHashMap<*const Step, (Vec<Code>, bool)>,
}

impl Definitions {
    pub fn of(plan: &Plan, words: &Vocabulary) -> Self {
        let mut writer =
            Writer { plan, words, written: Self::default(), stems: FxHashMap::default(), bodies: FxHashMap::default() };
        for (number, point) in plan.points.iter().enumerate() {
            let marks = point.marks.iter().enumerate();
            let names: Vec<_> =
                marks.filter_map(|(position, mark)| Some((position, writer.mark(number, mark)?))).collect();
            writer.written.assertions.extend((!names.is_empty()).then_some((number, names)));
            if let Some(place) = &point.place {
                writer.transition(number, &point.transition, place);
            }
        }
        writer.written
    }
}

impl Writer<'_> {
    fn mark(&mut self, point: usize, Mark { place, kind }: &Mark) -> Option<String> {
        let (stem, claim) = match kind {
            MarkKind::Expect(term) => ("Expect", term.code.as_operand()),
            MarkKind::Cannot(step, _) => ("Cannot", code!["~ENABLED (", Code::all(self.body(step).0), ")"]),
            MarkKind::Scene(title) => return self.remark(&format!("Scene: {title}")),
            MarkKind::Seed(name) => return self.remark(&format!("The state here is the seed {name}.")),
            MarkKind::Require(_) | MarkKind::Forbid(_) | MarkKind::RequireStates { .. } => {
                return self.remark(&format!("Only tlawitness checks this: {}", Code::of(&place.span).one_line()));
            }
        };
        let body = Code::hang(code![format!("{} = {point} =>", self.words.point)], claim);
        Some(self.define(format!("{stem}AtLine{}", place.span.line()), None, body, place))
    }

    fn transition(&mut self, point: usize, transition: &Transition, place: &Place) {
        let Vocabulary { go, stay, rounds, point: counter, .. } = self.words;
        let line = place.span.line();
        let track = self.words.lasso.as_ref().map(|lasso| code![lasso.track]);
        let turn = match transition {
            Transition::Step { step, caption, to } => {
                let number = self.written.steps.len() + 1;
                let file = place.span.file.path.file_name().unwrap_or_default().to_string_lossy();
                let file = if file == self.plan.variant.names.script() { String::new() } else { format!(" of {file}") };
                let heading = format!(
                    "{number}. Line {line}{file}{}",
                    caption.as_ref().map_or(String::new(), |caption| format!(": {caption}"))
                );
                let mut taking = self.taking(step);
                if self.plan.variant.sites().len() > MOST_SITES_IN_THE_OPEN {
                    taking = vec![code!["<< ", Code::all(taking), " >>_", counter]];
                }
                let body = Code::all(std::iter::once(code![format!("{go}({point}, {to})")]).chain(taking).chain(track));
                let name = self.define(format!("Step{number}"), Some(heading), body, place);
                return self.written.steps.push((point, name));
            }
            Transition::Loop { condition, max, after, depth } => {
                let (own, max) = (format!("[{}]", depth + 1), (*max).min(i32::MAX as usize));
                let again = format!(
                    "{rounds}{own} < {max} /\\ {counter}' = {} /\\ {rounds}' = [{rounds} EXCEPT !{own} = @ + 1]",
                    point + 1
                );
                let out = format!("{counter}' = {after} /\\ {rounds}' = [{rounds} EXCEPT !{own} = 0]");
                Code::lines([code!["IF ", condition.code], code!["THEN ", again], code!["ELSE ", out]])
            }
            Transition::Jump { to } => code![format!("{counter}' = {to} /\\ {rounds}' = {rounds}")],
            Transition::Explore { .. } | Transition::End => return,
        };
        let name = self.define(
            format!("LoopAtLine{line}"),
            None,
            Code::all([code![format!("{stay}({point})")], turn].into_iter().chain(track)),
            place,
        );
        self.written.turns.push((point, name));
    }

    /// Gathering is slow, so an action of `next` is first taken as it stands, until it shows that it needs to be gathered.
    fn taking(&mut self, step: &Arc<Step>) -> Vec<Code> {
        let (variant, words) = (&self.plan.variant, self.words);
        let is_named = variant.composes() && variant.sites().iter().any(|site| site.action == step.action);
        let (body, is_gathered) = self.body(step);
        if !is_gathered || !is_named || step.action == variant.next.code.text() {
            return body;
        }
        let unless_halfway = |rest: Code| code![format!("IF {} THEN FALSE ELSE ", words.halfway), rest];
        let directly = step.parts.around(Part::Giving, step.parts.core_with(unless_halfway, variant));
        let gathered = std::iter::once(code![words.was_halfway]).chain(body);
        vec![Code::any([Code::all(std::iter::once(code![words.not_halfway]).chain(directly)), Code::all(gathered)])]
    }

    /// With whether it picks from the gathered successors.
    fn body(&mut self, step: &Arc<Step>) -> (Vec<Code>, bool) {
        if let Some(body) = self.bodies.get(&Arc::as_ptr(step)) {
            return body.clone();
        }
        let variant = &self.plan.variant;
        let is_gathered = self.may_compose(step);
        let body = if is_gathered {
            self.written.gathers = true;
            step.parts.around(Part::Giving, step.parts.core_after(code![self.words.any_successor], variant))
        } else {
            step.parts.up_to(Part::Giving, variant)
        };
        self.bodies.insert(Arc::as_ptr(step), (body.clone(), is_gathered));
        (body, is_gathered)
    }

    /// An action of `next` that has no `\cdot` itself is a step of `next` without one.
    fn may_compose(&self, step: &Step) -> bool {
        let variant = &self.plan.variant;
        if variant.composes() && variant.sites().iter().all(|site| site.action != step.action) {
            return true;
        }
        let alone = || Term::new(&variant.spec, Code::all(step.parts.around(Part::Giving, step.parts.test())));
        if variant.composes() {
            alone().is_ok_and(|alone| variant.uses_composition(&alone.expr))
        } else {
            variant.uses_composition(&step.term.expr)
        }
    }

    fn remark(&mut self, text: &str) -> Option<String> {
        self.written.blocks.push(comment(text));
        None
    }

    fn define(&mut self, stem: String, heading: Option<String>, body: Code, place: &Place) -> String {
        let uses = self.stems.entry(stem.clone()).or_default();
        *uses += 1;
        let name = self.plan.variant.names.fresh(&if *uses == 1 { stem } else { format!("{stem}_{uses}") });
        let definition = Code::definition(&name, body).written_at(&place.span);
        self.written.blocks.push(Code::lines(heading.as_deref().map(comment).into_iter().chain([definition])));
        name
    }
}

/// The case of the point that the counter is at, found by halving. The points ascend.
pub fn by_point(counter: &str, cases: &[(usize, Code)], otherwise: &str) -> Code {
    let choice = |test: String, then: Code, otherwise: Code| {
        Code::lines([code!["IF ", test], code!["THEN ", then], code!["ELSE ", otherwise]])
    };
    match cases {
        [] => code![otherwise],
        [(point, case)] => code![format!("IF {counter} = {point} THEN "), case, " ELSE ", otherwise],
        _ => {
            let (low, high) = cases.split_at(cases.len() / 2);
            choice(
                format!("{counter} < {}", high[0].0),
                by_point(counter, low, otherwise),
                by_point(counter, high, otherwise),
            )
        }
    }
}
