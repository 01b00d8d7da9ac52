//! Runs that share their beginnings.

use std::sync::Arc;

use value::State;

/// A state, with the run that led to it.
#[derive(Clone)]
pub struct Path(Arc<End>);

struct End {
    state: State,
    depth: usize,
    before: Option<Path>,
}

impl Path {
    pub fn starting_at(state: State) -> Self {
        Self(Arc::new(End { state, depth: 0, before: None }))
    }

    pub fn then(&self, state: State) -> Self {
        Self(Arc::new(End { state, depth: self.depth() + 1, before: Some(self.clone()) }))
    }

    pub fn state(&self) -> &State {
        &self.0.state
    }

    /// The number of its steps.
    pub fn depth(&self) -> usize {
        self.0.depth
    }

    pub fn before(&self) -> Option<&Self> {
        self.0.before.as_ref()
    }

    pub fn states(&self) -> Vec<State> {
        let backwards = std::iter::successors(Some(self), |path| path.before());
        let mut states: Vec<State> = backwards.map(|path| path.state().clone()).collect();
        states.reverse();
        states
    }
}

/// In a loop, since a long run would overflow the stack.
impl Drop for End {
    fn drop(&mut self) {
        let mut before = self.before.take();
        while let Some(mut end) = before.and_then(|path| Arc::into_inner(path.0)) {
            before = end.before.take();
        }
    }
}
