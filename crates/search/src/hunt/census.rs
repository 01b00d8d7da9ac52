//! How often each coarse fact has held, such as "some process is a leader" or "some process has an empty log".

use super::features::Features;

const PLACES: usize = 1 << 16;
/// A feature with more facts than this has no rare ones, since nearly all are.
const MOST_KINDS: u32 = 200;

/// The shape that one process has in one column, or the value of a scalar.
#[derive(Clone, Copy, Default)]
pub struct Fact {
    /// Its hash. Facts that share one count as one.
    pub place: u16,
    feature: u32,
}

pub struct Census {
    features: Vec<usize>,
    /// For each place.
    counts: Vec<u32>,
    /// For each feature, how many facts it has had.
    kinds: Vec<u32>,
    /// Those of the state that was counted last.
    held: Vec<Fact>,
}

impl Census {
    pub fn new(features: &Features) -> Self {
        let local = (0..features.columns.len()).filter(|&column| features.columns[column].is_local);
        Self {
            features: local.map(|column| features.shape_of(column)).collect(),
            counts: vec![0; PLACES],
            kinds: vec![0; features.changes.len()],
            held: Vec::new(),
        }
    }

    /// Counts the described state, and gives its rarest fact.
    pub fn count(&mut self, features: &Features) -> Fact {
        self.held.clear();
        self.held.extend(facts(&self.features, features));
        for fact in &self.held {
            let count = &mut self.counts[usize::from(fact.place)];
            self.kinds[fact.feature as usize] += u32::from(*count == 0);
            *count = count.saturating_add(1);
        }
        self.held.iter().copied().min_by_key(|&fact| self.commonness(fact).to_bits()).unwrap_or_default()
    }

    /// Of two facts that have held equally often, that with fewer alternatives is the rarer.
    pub fn commonness(&self, fact: Fact) -> f32 {
        match self.kinds[fact.feature as usize] {
            kinds @ ..=MOST_KINDS => (self.times(fact) + 10.0) * (kinds + 3) as f32,
            _ => 1e9,
        }
    }

    /// How many times as common a fact of the described state is, at most, as the one that it replaces.
    pub fn loss(&self, features: &Features) -> f32 {
        let pairs = self.held.iter().zip(facts(&self.features, features));
        pairs.map(|(&old, new)| self.times(new) / self.times(old)).fold(1.0, f32::max)
    }

    fn times(&self, fact: Fact) -> f32 {
        self.counts[usize::from(fact.place)] as f32 + 1.0
    }
}

fn facts<'a>(counted: &'a [usize], features: &'a Features) -> impl Iterator<Item = Fact> {
    counted.iter().flat_map(|&feature| {
        features.hashes(feature).iter().map(move |&hash| Fact { place: hash as u16, feature: feature as u32 })
    })
}
