//! The random choices of a hunt.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub struct Random(ChaCha8Rng);

impl Random {
    /// The streams of one seed are independent.
    pub fn new(seed: u64, stream: usize) -> Self {
        let mut numbers = ChaCha8Rng::seed_from_u64(seed);
        numbers.set_stream(stream as u64);
        Self(numbers)
    }

    pub fn seed(&mut self) -> u64 {
        self.0.random()
    }

    /// At least 0, and less than 1.
    pub fn fraction(&mut self) -> f32 {
        self.0.random()
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        self.fraction() < probability
    }

    /// 0 if `end` is.
    pub fn below(&mut self, end: usize) -> usize {
        self.0.random_range(0..end.max(1) as u32) as usize
    }

    /// From 1 to `most`, with each order of magnitude as likely as the next.
    pub fn size(&mut self, most: usize) -> usize {
        let magnitude = self.below(most.max(1).ilog2() as usize + 2);
        1 + self.below(most.min(1 << magnitude))
    }
}
