//! Temporal formulas over numbered atoms, and their truth on a lasso.

use super::letter::Letter;

/// In negation normal form. The constructors simplify, which the split into cases relies on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Formula {
    Literal(usize, bool),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Always(Box<Formula>),
    Eventually(Box<Formula>),
}

impl Formula {
    pub fn constant(truth: bool) -> Self {
        if truth { Self::And(Vec::new()) } else { Self::Or(Vec::new()) }
    }

    pub fn atom(atom: usize) -> Self {
        Self::Literal(atom, true)
    }

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::junction(true, parts)
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::junction(false, parts)
    }

    pub fn always(self) -> Self {
        match self {
            _ if self.ignores_prefix() => self,
            Self::Always(_) => self,
            Self::And(parts) if !parts.iter().all(Self::is_propositional) => {
                Self::all(parts.into_iter().map(Self::always))
            }
            _ => Self::Always(Box::new(self)),
        }
    }

    pub fn eventually(self) -> Self {
        match self {
            _ if self.ignores_prefix() => self,
            Self::Eventually(_) => self,
            Self::Or(parts) if !parts.iter().all(Self::is_propositional) => {
                Self::any(parts.into_iter().map(Self::eventually))
            }
            _ => Self::Eventually(Box::new(self)),
        }
    }

    /// `WF` or `SF`, from the atoms of `ENABLED <<A>>_v` and `<<A>>_v`.
    pub fn fair(is_strong: bool, enabled: usize, taken: usize) -> Self {
        let (disabled, taken) = (Self::Literal(enabled, false), Self::atom(taken));
        match is_strong {
            true => Self::any([disabled.always().eventually(), taken.eventually().always()]),
            false => Self::any([disabled, taken]).eventually().always(),
        }
    }

    pub fn negated(&self) -> Self {
        match self {
            Self::Literal(atom, truth) => Self::Literal(*atom, !truth),
            Self::And(parts) => Self::any(parts.iter().map(Self::negated)),
            Self::Or(parts) => Self::all(parts.iter().map(Self::negated)),
            Self::Always(inner) => inner.negated().eventually(),
            Self::Eventually(inner) => inner.negated().always(),
        }
    }

    /// Its truth from each position on, where the letter after the last is that at `loop_start`.
    ///
    /// With undefined atoms, it may be true here as well as its negation.
    pub fn truth(&self, letters: &[Letter], loop_start: usize) -> Vec<bool> {
        let join = |is_all: bool, left: bool, right: bool| if is_all { left && right } else { left || right };
        let is_all = matches!(self, Self::And(_) | Self::Always(_));
        match self {
            Self::Literal(atom, truth) => letters.iter().map(|letter| letter.allows(*atom, *truth)).collect(),
            Self::And(parts) | Self::Or(parts) => parts.iter().fold(vec![is_all; letters.len()], |mut whole, part| {
                let pairs = whole.iter_mut().zip(part.truth(letters, loop_start));
                pairs.for_each(|(whole, part)| *whole = join(is_all, *whole, part));
                whole
            }),
            Self::Always(inner) | Self::Eventually(inner) => {
                let mut truth = inner.truth(letters, loop_start);
                let mut later = truth[loop_start..].iter().fold(is_all, |whole, &each| join(is_all, whole, each));
                for here in truth.iter_mut().rev() {
                    later = join(is_all, later, *here);
                    *here = later;
                }
                truth
            }
        }
    }

    pub fn atoms(&self) -> Vec<usize> {
        match self {
            Self::Literal(atom, _) => vec![*atom],
            Self::And(parts) | Self::Or(parts) => parts.iter().flat_map(Self::atoms).collect(),
            Self::Always(inner) | Self::Eventually(inner) => inner.atoms(),
        }
    }

    pub(super) fn is_propositional(&self) -> bool {
        match self {
            Self::Literal(..) => true,
            Self::And(parts) | Self::Or(parts) => parts.iter().all(Self::is_propositional),
            Self::Always(_) | Self::Eventually(_) => false,
        }
    }

    /// Its truth if this letter repeats for ever, which for a propositional formula is its truth on the letter.
    pub(super) fn allows(&self, letter: &Letter) -> bool {
        match self {
            Self::Literal(atom, truth) => letter.allows(*atom, *truth),
            Self::And(parts) => parts.iter().all(|part| part.allows(letter)),
            Self::Or(parts) => parts.iter().any(|part| part.allows(letter)),
            Self::Always(inner) | Self::Eventually(inner) => inner.allows(letter),
        }
    }

    /// Whether it has one truth value at all positions of a behaviour.
    fn ignores_prefix(&self) -> bool {
        match self {
            Self::Literal(..) => false,
            Self::And(parts) | Self::Or(parts) => parts.iter().all(Self::ignores_prefix),
            Self::Always(inner) => matches!(**inner, Self::Eventually(_)),
            Self::Eventually(inner) => matches!(**inner, Self::Always(_)),
        }
    }

    fn junction(is_all: bool, parts: impl IntoIterator<Item = Self>) -> Self {
        let (mut flat, deciding) = (Vec::new(), Self::constant(!is_all));
        for part in parts {
            match part {
                _ if part == deciding => return deciding,
                Self::And(inner) if is_all => flat.extend(inner),
                Self::Or(inner) if !is_all => flat.extend(inner),
                _ => flat.push(part),
            }
        }
        match flat.len() {
            1 => flat.swap_remove(0),
            _ if is_all => Self::And(flat),
            _ => Self::Or(flat),
        }
    }
}
