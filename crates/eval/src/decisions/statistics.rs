//! When a cache is worth asking.

const TRIES_IN_A_ROUND: u16 = 512;
const LONGEST_SLEEP: u8 = 6;

/// A cache that mostly misses goes to sleep, for longer each time.
#[derive(Default)]
pub struct Usefulness {
    sleep: u32,
    tries: u16,
    hits: u16,
    bad_rounds: u8,
}

impl Usefulness {
    #[inline(always)]
    pub fn is_awake(&mut self) -> bool {
        if self.sleep == 0 {
            return true;
        }
        self.sleep -= 1;
        false
    }

    #[inline(always)]
    pub fn count(&mut self, is_hit: bool) {
        (self.tries, self.hits) = (self.tries + 1, self.hits + u16::from(is_hit));
        if self.tries == TRIES_IN_A_ROUND {
            self.end_round();
        }
    }

    #[cold]
    fn end_round(&mut self) {
        *self = match self.hits < TRIES_IN_A_ROUND / 3 {
            true => Self {
                sleep: u32::from(TRIES_IN_A_ROUND) << self.bad_rounds,
                bad_rounds: (self.bad_rounds + 1).min(LONGEST_SLEEP),
                ..Self::default()
            },
            false => Self::default(),
        };
    }
}
