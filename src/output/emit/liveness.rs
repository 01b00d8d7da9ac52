//! The specification and the temporal properties of an `MCtrace` on which TLC checks liveness.

use tla::liveness::Temporal;

use super::preamble::{Listed, Section};
use super::vocabulary::Vocabulary;
use crate::witness::plan::{Code, Outcome, Plan, code};

/// The infinite runs of a script.
pub struct Behaviours {
    /// Their steps, with nothing that watches over the script.
    pub next: String,
    /// That a behaviour gets through the script, and goes round its loop if it has one.
    pub recurrence: String,
    /// The constraints and the view of a search.
    pub bounds: Vec<Section>,
}

/// What TLC is to print a behaviour for, if there is one.
#[derive(Clone, Copy)]
pub enum Question<'a> {
    /// One that is fair, and violates the liveness part of one of these checks.
    Violation(&'a [usize]),
    AnyFairBehaviour,
    AnyBehaviour,
}

pub struct Liveness {
    pub definitions: Vec<Code>,
    /// For the cfg of the standalone module, in place of `INIT` and `NEXT`.
    pub standalone: Vec<Section>,
    /// By check.
    properties: Vec<(usize, String)>,
    fair_behaviours: String,
    all_behaviours: String,
    /// A property that every behaviour violates.
    no_behaviour: String,
    bounds: Vec<Section>,
}

impl Liveness {
    /// `jump` is as in [`Listed::jump`].
    pub fn new(
        plan: &Plan,
        words: &Vocabulary,
        behaviours: Behaviours,
        is_standalone: bool,
        jump: Option<&str>,
    ) -> Self {
        let (variant, mut listed) = (&plan.variant, Listed::default());
        let written = |formula: &Temporal| {
            code![jump.map_or_else(|| formula.to_string(), |jump| formula.ignoring_steps_from(jump).to_string())]
                .written_at(&formula.span)
        };
        let (init, next) =
            if is_standalone { (&words.trace_init, &words.trace_next) } else { (&words.start, &behaviours.next) };
        let steps = format!("[][{next}]_<<{}, {}, {}>>", words.spec_variables, words.counters(plan), words.run);
        let all_behaviours = listed.define(
            variant,
            "ScriptBehaviours",
            Code::all([code![init], code![steps], code![behaviours.recurrence]]),
        );
        let fairness = (!variant.fairness.formula.is_empty()).then(|| written(&variant.fairness.formula));
        let fair_behaviours =
            listed.define(variant, "TraceSpec", Code::all(std::iter::once(code![all_behaviours]).chain(fairness)));

        let is_unfair = plan.declared.as_ref().is_some_and(|declared| declared.outcome == Outcome::Unfair);
        let no_behaviour = match is_unfair || !is_standalone {
            true => listed.define(variant, "NoFairBehaviour", code![format!(r#"<>[]({} # "going")"#, words.run)]),
            false => String::new(),
        };
        let mut properties = Vec::new();
        for (position, check) in variant.checks.iter().enumerate() {
            let Some(liveness) = &check.liveness else { continue };
            let stem = format!("{}_liveness", check.name);
            properties.push((
                position,
                match (check.quantified || jump.is_some(), check.name.contains('!')) {
                    (true, _) => listed.define(variant, &stem, written(&liveness.formula)),
                    (false, true) => listed.define(variant, &stem, code![check.name]),
                    (false, false) => check.name.to_string(),
                },
            ));
        }
        // TLC stops at the first violation, so any other property could take the place of one that is declared.
        let declared = plan.declared.as_ref().map_or(&[][..], |declared| &declared.violated);
        let checked = properties.iter().filter(|(check, _)| declared.is_empty() || declared.contains(check));
        let checked =
            if is_unfair { vec![no_behaviour.clone()] } else { checked.map(|(_, name)| name.clone()).collect() };
        let standalone = vec![("SPECIFICATION", vec![fair_behaviours.clone()]), ("PROPERTIES", checked)];
        Self {
            definitions: listed.definitions,
            standalone,
            properties,
            fair_behaviours,
            all_behaviours,
            no_behaviour,
            bounds: behaviours.bounds,
        }
    }

    pub fn sections(&self, question: Question) -> Vec<Section> {
        let specification =
            if matches!(question, Question::AnyBehaviour) { &self.all_behaviours } else { &self.fair_behaviours };
        let properties = match question {
            Question::Violation(checks) => self
                .properties
                .iter()
                .filter(|(check, _)| checks.contains(check))
                .map(|(_, name)| name.clone())
                .collect(),
            Question::AnyFairBehaviour | Question::AnyBehaviour => vec![self.no_behaviour.clone()],
        };
        [&[("SPECIFICATION", vec![specification.clone()]), ("PROPERTIES", properties)], &self.bounds[..]].concat()
    }
}
