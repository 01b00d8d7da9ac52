//! The counterexample that TLC prints, which may end in a loop.

use base::{Limits, Name, Result};
use value::State;

use super::{Event, code, parse_state};

#[derive(Default)]
pub(super) struct PrintedTrace {
    pub states: Vec<State>,
    /// The position of the state that follows the last, which is the last itself if the behaviour stutters.
    pub back_to: Option<usize>,
}

impl PrintedTrace {
    pub fn read(&mut self, event: &Event, variables: &[Name], limits: &Limits) -> Result<()> {
        let (Event::Message { code, text, .. }, None) = (event, self.back_to) else { return Ok(()) };
        match *code {
            code::TRACE_STATE => self.states.push(parse_state(text, variables, limits)?),
            code::STUTTERING => self.back_to = self.states.len().checked_sub(1),
            code::BACK_TO_STATE => {
                let number = text
                    .split(|character: char| !character.is_ascii_digit())
                    .find_map(|digits| digits.parse::<usize>().ok());
                self.back_to = number.and_then(|number| number.checked_sub(1)).filter(|&at| at < self.states.len());
            }
            _ => {}
        }
        Ok(())
    }

    /// The steps before the loop, and the states up to its end, without the steps that change nothing.
    pub fn lasso(&self) -> Option<(usize, Vec<State>)> {
        let back_to = self.back_to?;
        let mut states = self.states[..=back_to].to_vec();
        states.dedup();
        let loop_start = states.len() - 1;
        states.extend(self.states[back_to..].iter().chain([&self.states[back_to]]).cloned());
        states.dedup();
        Some((loop_start, states))
    }
}
