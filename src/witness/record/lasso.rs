//! What comes of repeating the steps of a `forever`, in the one form that both engines fill.

/// For the runs that take every step and break nothing on the way.
#[derive(Clone, Debug)]
pub enum LoopRecord {
    /// No run gets back to the state at the start of the loop.
    Open,
    /// Some do, but the fairness of the spec rules out every such behaviour.
    Unfair(RunLasso),
    /// Some behaviour is fair, and none that is violates a property.
    Fair(RunLasso),
    /// Each violated check, ascending, with a fair behaviour that violates it.
    Violating(Vec<(usize, RunLasso)>),
}

/// Nodes of a run graph. The cycle is one round of the loop, or several that differ in their choices.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunLasso {
    pub prefix: Vec<usize>,
    pub cycle: Vec<usize>,
}

impl LoopRecord {
    /// The behaviour that reports show.
    pub fn lasso(&self) -> Option<&RunLasso> {
        match self {
            Self::Open => None,
            Self::Unfair(lasso) | Self::Fair(lasso) => Some(lasso),
            Self::Violating(all) => all.first().map(|(_, lasso)| lasso),
        }
    }

    pub fn violated(&self) -> Vec<usize> {
        if let Self::Violating(all) = self { all.iter().map(|(check, _)| *check).collect() } else { Vec::new() }
    }
}

impl RunLasso {
    /// The shortest way to write this behaviour with a cycle of whole rounds.
    pub fn new(mut prefix: Vec<usize>, mut cycle: Vec<usize>, ends_round: impl Fn(usize) -> bool) -> Self {
        let length = cycle.len();
        let is_period = |&period: &usize| length.is_multiple_of(period) && cycle[period..] == cycle[..length - period];
        cycle.truncate((1..length).find(is_period).unwrap_or(length));
        while prefix.pop_if(|node| Some(&*node) == cycle.last()).is_some() {
            cycle.rotate_right(1);
        }
        if cycle.last().is_some_and(|&node| !ends_round(node)) {
            let rest_of_round = cycle.iter().position(|&node| ends_round(node)).map_or(0, |end| end + 1);
            prefix.extend(&cycle[..rest_of_round]);
            cycle.rotate_left(rest_of_round);
        }
        Self { prefix, cycle }
    }
}

#[cfg(test)]
mod tests {
    use super::RunLasso;

    #[test]
    fn an_unrolled_loop_is_rolled_up() {
        let lasso = RunLasso::new(vec![0, 1, 2, 3, 1], vec![2, 3, 1, 2, 3, 1], |node| node == 3);
        assert_eq!(lasso, RunLasso { prefix: vec![0], cycle: vec![1, 2, 3] });
    }

    #[test]
    fn a_first_round_that_differs_stays_in_the_prefix() {
        let lasso = RunLasso::new(vec![0, 1, 4], vec![3, 1, 2], |node| node == 3);
        assert_eq!(lasso, RunLasso { prefix: vec![0, 1, 4, 3], cycle: vec![1, 2, 3] });
    }
}
