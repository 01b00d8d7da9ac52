//! The truth of the atoms on a step.

use super::bits::Bits;

/// For each atom, one bit for true and one for undefined.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Letter(Bits);

/// What a transition system says of a state and of the steps to its successors. All else is false.
#[derive(Default)]
pub struct Labels {
    state: Bits,
    steps: Vec<Bits>,
}

impl Letter {
    /// An undefined atom may have either value.
    #[inline]
    pub fn allows(&self, atom: usize, truth: bool) -> bool {
        self.0.contains(2 * atom) == truth || self.0.contains(2 * atom + 1)
    }

    pub fn undefined(&self) -> impl Iterator<Item = usize> {
        self.0.iter().filter(|bit| bit % 2 == 1).map(|bit| bit / 2)
    }

    /// A mask for [`Self::only`].
    pub(super) fn mask(atoms: impl IntoIterator<Item = usize>) -> Bits {
        atoms.into_iter().flat_map(|atom| [2 * atom, 2 * atom + 1]).collect()
    }

    pub(super) fn only(&self, mask: &Bits) -> Self {
        let mut bits = self.0.clone();
        bits.keep(mask);
        Self(bits)
    }
}

impl Labels {
    pub fn clear(&mut self) {
        self.state = Bits::default();
        self.steps.clear();
    }

    #[inline]
    pub fn true_in_state(&mut self, atom: usize) {
        self.state.insert(2 * atom);
    }

    pub fn undefined(&mut self, atom: usize) {
        self.state.insert(2 * atom + 1);
    }

    #[inline]
    pub fn true_of_step(&mut self, atom: usize, successor: usize) {
        if self.steps.len() <= successor {
            self.steps.resize_with(successor + 1, Bits::default);
        }
        self.steps[successor].insert(2 * atom);
    }

    pub fn of_stuttering(&self) -> Letter {
        Letter(self.state.clone())
    }

    #[inline]
    pub fn of_step(&self, successor: usize) -> Letter {
        let mut bits = self.state.clone();
        self.steps.get(successor).inspect(|step| bits.add(step));
        Letter(bits)
    }
}
