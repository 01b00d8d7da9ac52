//! A few features, drawn at random, by which states are sorted into cells.

use smallvec::{SmallVec, smallvec};
use value::mix;

use super::features::{DETAILS, Features, SHARED};
use super::random::Random;

const MOST_FEATURES: usize = 5;
/// The share of the projections that look at which parts of an invariant are true.
const WITH_PATTERN: f32 = 0.4;
const WITH_ALTERNATIVE: f32 = 0.15;
/// The share of the projections that start from the variables of an invariant.
const OF_INVARIANT: f32 = 0.6;
const OF_INVARIANT_FEATURES: f32 = 3.5;
const BESIDE_INVARIANT: usize = 3;

/// How many processes a cell describes.
#[derive(Clone, Copy, Debug)]
enum Scope {
    One,
    Two,
    /// All, but not how many are alike.
    Kinds,
    All,
}

pub struct Projection {
    pub features: SmallVec<[usize; 8]>,
    scope: Scope,
}

impl Projection {
    /// `odds` has the chance of each feature to be kept once it is drawn.
    pub fn random(features: &Features, odds: &[f32], random: &mut Random) -> Self {
        let (columns, mut chosen) = (&features.columns, SmallVec::<[usize; 8]>::new());
        let draw = |column: usize, random: &mut Random| {
            let feature = features.of_column(column, random.below(DETAILS));
            odds.get(feature).is_some_and(|&odds| random.chance(odds)).then_some(feature)
        };
        let invariant = random.below(features.invariants.len());
        let read = features.invariants.get(invariant).map_or(&[][..], |variables| variables);
        let read: Vec<usize> = (0..columns.len()).filter(|&at| read.contains(&columns[at].variable)).collect();
        let mut others = 1 + random.below(MOST_FEATURES);
        if !read.is_empty() && random.chance(OF_INVARIANT) {
            for &column in &read {
                if random.chance((OF_INVARIANT_FEATURES / read.len() as f32).min(0.8)) {
                    chosen.extend((0..DETAILS).find_map(|_| draw(column, random)));
                }
            }
            others = random.below(BESIDE_INVARIANT);
        }
        for _ in 0..others {
            chosen.extend((0..4 * DETAILS).find_map(|_| draw(random.below(columns.len()), random)));
        }
        if !read.is_empty() && random.chance(WITH_PATTERN) {
            chosen.push(features.of_invariant(invariant));
        }
        if random.chance(WITH_ALTERNATIVE) {
            chosen.push(features.of_alternative());
        }
        let scopes = [Scope::All, Scope::One, Scope::Two, Scope::Kinds];
        let scope = scopes[random.below(if features.processes.members.is_empty() { 1 } else { scopes.len() })];
        Self { features: chosen, scope }
    }

    /// Those of the cells that the changes have led into.
    pub fn keys(&self, features: &Features, changes: u32) -> SmallVec<[u64; 16]> {
        let mut views: SmallVec<[u64; 17]> = smallvec![0; features.processes.members.len() + 1];
        for &feature in &self.features {
            views.iter_mut().zip(features.hashes(feature)).for_each(|(view, hash)| *view = view.wrapping_add(*hash));
        }
        let shared = views.pop().unwrap_or_default();
        views.iter_mut().for_each(|view| *view = mix(*view));
        let has_changed = |process: &usize| changes & (SHARED | 1 << process) != 0;
        let mut keys: SmallVec<[u64; 16]> = SmallVec::new();
        let mut add = |key: u64| {
            if !keys.contains(&key.wrapping_add(shared)) {
                keys.push(key.wrapping_add(shared));
            }
        };
        match self.scope {
            Scope::One => (0..views.len()).filter(has_changed).for_each(|process| add(views[process])),
            Scope::Two => {
                for one in (0..views.len()).filter(has_changed) {
                    let others = (0..views.len()).filter(|&other| other != one);
                    others.for_each(|other| add(views[one].wrapping_add(views[other])));
                }
            }
            Scope::Kinds => {
                let firsts = (0..views.len()).filter(|&at| !views[..at].contains(&views[at]));
                add(firsts.fold(0, |sum, at| sum.wrapping_add(views[at])));
            }
            Scope::All => add(views.iter().fold(0, |sum, view| sum.wrapping_add(*view))),
        }
        keys
    }
}
