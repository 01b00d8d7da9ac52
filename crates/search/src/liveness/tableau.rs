//! An automaton for a formula, built only for the letters that occur.
//!
//! A state is the set of the subformulas that must be true from here on. A run is accepted unless it postpones one
//! `<>` for ever.

use base::{Cancellation, Result};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::bits::Bits;
use super::formula::Formula;
use super::letter::Letter;

pub struct Tableau<'a> {
    subformulas: IndexSet<&'a Formula, FxBuildHasher>,
    /// The first is where runs start.
    states: IndexSet<Bits, FxBuildHasher>,
}

pub struct Move {
    pub to: u32,
    pub postponed: Bits,
}

/// One way to satisfy a formula on a letter.
#[derive(Clone, Default)]
struct Choice {
    next: Bits,
    postponed: Bits,
}

impl<'a> Tableau<'a> {
    pub fn new(conjuncts: &'a [Formula]) -> Self {
        let subformulas: IndexSet<_, _> = conjuncts.iter().collect();
        Self { states: [(0..subformulas.len()).collect()].into_iter().collect(), subformulas }
    }

    pub fn moves(&mut self, state: u32, letter: &Letter, cancellation: &Cancellation) -> Result<Box<[Move]>> {
        let owed: Vec<_> = self.states[state as usize].iter().map(|number| self.subformulas[number]).collect();
        let choices = self.all(owed, letter, cancellation)?;
        let made = |Choice { next, postponed }| Move { to: self.states.insert_full(next).0 as u32, postponed };
        Ok(choices.into_iter().map(made).collect())
    }

    fn choices(&mut self, formula: &'a Formula, letter: &Letter, cancellation: &Cancellation) -> Result<Vec<Choice>> {
        Ok(match formula {
            Formula::Literal(..) => formula.allows(letter).then(Choice::default).into_iter().collect(),
            Formula::And(parts) => self.all(parts, letter, cancellation)?,
            Formula::Or(parts) => {
                let mut any = Vec::new();
                for part in parts {
                    self.choices(part, letter, cancellation)?.into_iter().for_each(|choice| offer(&mut any, choice));
                }
                any
            }
            Formula::Always(inner) => {
                let (number, mut choices) =
                    (self.subformulas.insert_full(formula).0, self.choices(inner, letter, cancellation)?);
                choices.iter_mut().for_each(|choice| choice.next.insert(number));
                choices
            }
            Formula::Eventually(inner) => {
                let itself: Bits = [self.subformulas.insert_full(formula).0].into_iter().collect();
                let mut choices = self.choices(inner, letter, cancellation)?;
                offer(&mut choices, Choice { next: itself.clone(), postponed: itself });
                choices
            }
        })
    }

    fn all(
        &mut self,
        parts: impl IntoIterator<Item = &'a Formula>,
        letter: &Letter,
        cancellation: &Cancellation,
    ) -> Result<Vec<Choice>> {
        let mut whole = vec![Choice::default()];
        for part in parts {
            let (before, choices) = (std::mem::take(&mut whole), self.choices(part, letter, cancellation)?);
            for (mut both, choice) in before.iter().flat_map(|one| choices.iter().map(|other| (one.clone(), other))) {
                cancellation.poll()?;
                both.next.add(&choice.next);
                both.postponed.add(&choice.postponed);
                offer(&mut whole, both);
            }
        }
        Ok(whole)
    }
}

/// Keeps only the choices that no other makes needless by owing less.
fn offer(choices: &mut Vec<Choice>, choice: Choice) {
    let owes_less =
        |one: &Choice, other: &Choice| one.next.is_subset(&other.next) && one.postponed.is_subset(&other.postponed);
    if !choices.iter().any(|known| owes_less(known, &choice)) {
        choices.retain(|known| !owes_less(&choice, known));
        choices.push(choice);
    }
}
