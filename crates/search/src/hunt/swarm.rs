//! What one walk prefers. Each walk leaves out other alternatives and other processes (swarm testing).

use super::random::Random;

const RESAMPLED_WEIGHTS: f32 = 0.15;
const RESAMPLED_SILENCE: f32 = 0.3;
/// The most that a walk favours the alternatives that are seldom enabled, as an exponent.
const MOST_BALANCE: f32 = 1.5;
/// The largest share of the alternatives that a walk takes only when nothing else is enabled.
const MOST_AVOIDED: f32 = 0.8;
const AVOID_EXPONENT: f32 = 0.3;
const WEIGHT_BASE: f32 = 4.0;
/// An alternative that was tried so often in vain is left out of most walks, which saves evaluating it.
const DORMANT_AFTER: u64 = 2000;
const SKIPPING_DORMANT: f32 = 0.7;
const LEANING_WALKS: f32 = 0.4;
const SILENT_WALKS: f32 = 0.6;

#[derive(Clone)]
pub struct Swarm {
    /// For each alternative.
    pub weights: Vec<f32>,
    /// The set of the processes that no step may name.
    pub silent: u32,
    /// The chance that a step takes the last of its choices or, if negative, the first. So a walk may lose no message,
    /// where a fair choice would lose half.
    pub lean: f32,
}

#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// How often it was tried before the alternative that was taken, or was that one.
    pub tried: u64,
    pub taken: u64,
}

/// How the weights of one walk are drawn.
#[derive(Clone, Copy)]
struct Style {
    balance: f32,
    avoided: f32,
}

impl Swarm {
    pub fn random(usage: &[Usage], processes: usize, random: &mut Random) -> Self {
        let style = Style::random(random);
        let weights = usage.iter().map(|usage| style.weight(*usage, random)).collect();
        Self { weights, silent: silent(processes, random), lean: lean(random) }
    }

    pub fn varied(&self, usage: &[Usage], processes: usize, random: &mut Random) -> Self {
        let (mut varied, style) = (self.clone(), Style::random(random));
        for (weight, usage) in varied.weights.iter_mut().zip(usage) {
            if random.chance(RESAMPLED_WEIGHTS) {
                *weight = style.weight(*usage, random);
            }
        }
        if random.chance(RESAMPLED_SILENCE) {
            varied.silent = silent(processes, random);
        }
        if random.chance(RESAMPLED_WEIGHTS) {
            varied.lean = lean(random);
        }
        varied
    }
}

impl Style {
    fn random(random: &mut Random) -> Self {
        Self { balance: random.fraction() * MOST_BALANCE, avoided: random.fraction() * MOST_AVOIDED }
    }

    /// An alternative that is always enabled, such as a crash or a timeout, is the likeliest to be avoided.
    fn weight(self, usage: Usage, random: &mut Random) -> f32 {
        if usage.taken == 0 && usage.tried > DORMANT_AFTER && random.chance(SKIPPING_DORMANT) {
            return 0.0;
        }
        let availability = (usage.taken as f32 + 1.0) / (usage.tried as f32 + 10.0);
        let drawn = match random.chance(self.avoided * availability.powf(AVOID_EXPONENT)) {
            true => 1e-5,
            false => WEIGHT_BASE.powi(random.below(3) as i32),
        };
        drawn / availability.max(0.01).powf(self.balance)
    }
}

fn lean(random: &mut Random) -> f32 {
    let strength = if random.chance(LEANING_WALKS) { 0.5 + random.fraction() / 2.0 } else { 0.0 };
    if random.chance(0.5) { strength } else { -strength }
}

fn silent(processes: usize, random: &mut Random) -> u32 {
    if processes < 2 || !random.chance(SILENT_WALKS) {
        return 0;
    }
    (0..1 + random.below(processes - 1)).fold(0, |set, _| set | 1 << random.below(processes))
}
