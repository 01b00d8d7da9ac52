//! Temporal formulas over state predicates and steps, with definitions, instances and overrides unfolded.
//!
//! Each text is one line of TLA+ for the root's scope. It may use the names of the quantifiers around it.

use std::fmt;
use std::sync::Arc;

use base::{Error, Name, Span};

#[derive(Clone, Debug)]
pub struct Temporal {
    pub form: Arc<Form>,
    pub span: Span,
}

#[derive(Debug)]
pub enum Form {
    Predicate(Predicate),
    Step(Step),
    Not(Temporal),
    And(Vec<Temporal>),
    Or(Vec<Temporal>),
    Implies(Temporal, Temporal),
    Always(Temporal),
    Eventually(Temporal),
    LeadsTo(Temporal, Temporal),
    /// `WF` or `SF`.
    Fair {
        is_strong: bool,
        enabled: Predicate,
        step: Step,
    },
    Forall(Binder, Temporal),
    Exists(Binder, Temporal),
    /// An error only once the formula is checked.
    Unsupported(Error),
}

#[derive(Clone, Debug)]
pub struct Predicate {
    pub text: String,
    /// Where `text` would be wrong, because it has an `ENABLED` that stands in an instance.
    pub unmapped: Option<Unmapped>,
}

/// A predicate over the variables of an instanced module.
///
/// `ENABLED` asks whether those variables have next values, and not whether the expressions that stand for them do.
#[derive(Clone, Debug)]
pub struct Unmapped {
    pub text: String,
    /// A fresh name for each variable, with the text that stands for it.
    pub variables: Arc<[(String, String)]>,
}

/// `<<A>>_v`
#[derive(Clone, Debug)]
pub struct Step {
    /// `A`
    pub action: String,
    /// `v`
    pub subscript: String,
}

/// `x \in S` or `<<x, y>> \in S`.
#[derive(Clone, Debug)]
pub struct Binder {
    /// The names in the texts, each with the name that the spec has for it.
    pub names: Vec<(String, Name)>,
    pub is_tuple: bool,
    pub set: String,
}

impl Temporal {
    pub fn new(form: Form, span: &Span) -> Self {
        Self { form: Arc::new(form), span: span.clone() }
    }

    /// Whether this is a conjunction of nothing.
    pub fn is_empty(&self) -> bool {
        matches!(&*self.form, Form::And(parts) if parts.is_empty())
    }

    /// For each conjunct `P ~> Q` or `[](P => Q)`: the state predicate `P => TRUE` under its quantifiers, and where `P` is.
    /// Any other conjunct under a `\A` gives `TRUE` under it.
    pub fn conditions(&self) -> Vec<(String, Span)> {
        let of = |condition: &Self| match &*condition.form {
            Form::Predicate(Predicate { text, unmapped: None }) => {
                vec![(format!("({text} => TRUE)"), condition.span.clone())]
            }
            _ => Vec::new(),
        };
        match &*self.form {
            Form::And(parts) => parts.iter().flat_map(Self::conditions).collect(),
            Form::Forall(binder, body) => {
                let quantified =
                    |(text, span)| (format!(r"(\A {} \in {} : {text})", binder.pattern(), binder.set), span);
                let mut inner = body.conditions();
                inner.extend(inner.is_empty().then(|| ("TRUE".to_owned(), self.span.clone())));
                inner.into_iter().map(quantified).collect()
            }
            Form::LeadsTo(condition, _) => of(condition),
            Form::Always(inner) => {
                if let Form::Implies(condition, _) = &*inner.form {
                    of(condition)
                } else {
                    Vec::new()
                }
            }
            _ => Vec::new(),
        }
    }

    /// The same formula, except that no step from a state in which `condition` is true counts as any `<<A>>_v`.
    pub fn ignoring_steps_from(&self, condition: &str) -> Self {
        use Form::*;
        let of = |part: &Self| part.ignoring_steps_from(condition);
        let here = |form| Self::new(form, &self.span);
        let counted = |step: &self::Step| {
            Step(self::Step {
                action: format!(r"(~({condition}) /\ {})", step.action),
                subscript: step.subscript.clone(),
            })
        };
        here(match &*self.form {
            Predicate(_) | Unsupported(_) => return self.clone(),
            Step(step) => counted(step),
            Not(inner) => Not(of(inner)),
            And(parts) => And(parts.iter().map(of).collect()),
            Or(parts) => Or(parts.iter().map(of).collect()),
            Implies(left, right) => Implies(of(left), of(right)),
            Always(inner) => Always(of(inner)),
            Eventually(inner) => Eventually(of(inner)),
            LeadsTo(left, right) => LeadsTo(of(left), of(right)),
            Forall(binder, body) => Forall(binder.clone(), of(body)),
            Exists(binder, body) => Exists(binder.clone(), of(body)),
            Fair { is_strong, enabled, step } => {
                let recurs = |form| here(Always(here(Eventually(here(form)))));
                let disabled = Not(here(Predicate(enabled.clone())));
                let excused =
                    if *is_strong { here(Eventually(here(Always(here(disabled))))) } else { recurs(disabled) };
                Or(vec![excused, recurs(counted(step))])
            }
        })
    }
}

/// As TLA+ that can stand as any operand. It is exact unless some predicate is [`Unmapped`].
impl fmt::Display for Temporal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let joined = |parts: &[Self], between| parts.iter().map(Self::to_string).collect::<Vec<_>>().join(between);
        match &*self.form {
            Form::Predicate(predicate) => f.write_str(&predicate.text),
            Form::Step(step) => f.write_str(&step.text()),
            Form::Not(inner) => match &*inner.form {
                Form::Step(Step { action, subscript }) => write!(f, "[~{action}]_({subscript})"),
                _ => write!(f, "(~{inner})"),
            },
            Form::And(parts) if parts.is_empty() => f.write_str("TRUE"),
            Form::And(parts) => write!(f, "({})", joined(parts, r" /\ ")),
            Form::Or(parts) => write!(f, "({})", joined(parts, r" \/ ")),
            Form::Implies(condition, claim) => write!(f, "({condition} => {claim})"),
            Form::Always(inner) => write!(f, "([]{inner})"),
            Form::Eventually(inner) => write!(f, "(<>{inner})"),
            Form::LeadsTo(condition, goal) => write!(f, "({condition} ~> {goal})"),
            Form::Fair { is_strong, step: Step { action, subscript }, .. } => {
                write!(f, "{}_<<{subscript}>>({action})", if *is_strong { "SF" } else { "WF" })
            }
            Form::Forall(binder, body) => write!(f, r"(\A {} \in {} : {body})", binder.pattern(), binder.set),
            Form::Exists(binder, body) => write!(f, r"(\E {} \in {} : {body})", binder.pattern(), binder.set),
            Form::Unsupported(_) => f.write_str(self.span.text()),
        }
    }
}

impl Form {
    /// Whether no finite run can contradict this, or else its negation, as far as its shape shows.
    pub(crate) fn is_liveness(&self, is_positive: bool) -> bool {
        let of = |part: &Temporal| part.form.is_liveness(is_positive);
        match (self, is_positive) {
            (Self::Predicate(predicate), _) => predicate.text == if is_positive { "TRUE" } else { "FALSE" },
            (Self::Step(_) | Self::Unsupported(_), _) => false,
            (Self::Not(inner), _) => inner.form.is_liveness(!is_positive),
            (Self::And(parts), true) | (Self::Or(parts), false) => parts.iter().all(of),
            (Self::And(parts), false) | (Self::Or(parts), true) => parts.iter().any(of),
            (Self::Implies(condition, claim), true) => condition.form.is_liveness(false) || of(claim),
            (Self::Implies(condition, claim), false) => condition.form.is_liveness(true) && of(claim),
            (Self::Always(inner), true) | (Self::Eventually(inner), false) => of(inner),
            (Self::Forall(_, inner) | Self::Exists(_, inner), _) => of(inner),
            (Self::Always(_) | Self::Eventually(_) | Self::LeadsTo(..) | Self::Fair { .. }, _) => true,
        }
    }
}

impl Step {
    pub fn text(&self) -> String {
        format!("<<{}>>_({})", self.action, self.subscript)
    }
}

impl Binder {
    pub fn pattern(&self) -> String {
        let names = self.names.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ");
        if self.is_tuple { format!("<<{names}>>") } else { names }
    }
}
