//! The bytes of a checkpoint, as numbers, states and checks.

use base::{Error, Result};
use value::{State, codec};

use crate::system::Check;

pub trait Output {
    fn write(&mut self, bytes: &[u8]) -> Result<()>;

    fn number(&mut self, number: u64) -> Result<()> {
        self.write(&number.to_le_bytes())
    }

    /// With their length.
    fn bytes(&mut self, bytes: &[u8]) -> Result<()> {
        self.number(bytes.len() as u64)?;
        self.write(bytes)
    }

    fn states(&mut self, states: &[State]) -> Result<()> {
        let mut bytes = Vec::new();
        codec::encode(states.iter(), &mut bytes);
        self.bytes(&bytes)
    }

    fn check(&mut self, check: Check) -> Result<()> {
        self.number(match check {
            Check::Deadlock => 0,
            Check::Invariant(index) => 2 * index as u64 + 1,
            Check::Property(index) => 2 * index as u64 + 2,
        })
    }
}

/// Gives back what an [`Output`] was given. Whoever provides it has checked that nothing has changed since.
pub trait Input {
    /// Fills all of `bytes`.
    fn read(&mut self, bytes: &mut [u8]) -> Result<()>;

    fn number(&mut self) -> Result<u64> {
        let mut bytes = [0; 8];
        self.read(&mut bytes).map(|()| u64::from_le_bytes(bytes))
    }

    fn bytes(&mut self) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.number()? as usize];
        self.read(&mut bytes).map(|()| bytes)
    }

    fn states(&mut self) -> Result<Vec<State>> {
        codec::decode(&self.bytes()?).ok_or_else(|| Error::input("the checkpoint is damaged"))
    }

    fn check(&mut self) -> Result<Check> {
        Ok(match self.number()? as usize {
            0 => Check::Deadlock,
            number if number % 2 == 1 => Check::Invariant(number / 2),
            number => Check::Property(number / 2 - 1),
        })
    }
}
