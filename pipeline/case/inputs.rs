//! The inputs on which a case is run, each with what the case itself does on it.

use crate::interpret::Ending;

/// What a skeleton does on one input.
#[derive(Debug)]
pub(crate) struct Sample {
    /// The buffer before the run.
    pub(crate) input: Vec<u32>,
    pub(crate) ending: Ending,
    pub(crate) blocks: u64,
    /// Each word that the run changes, in order.
    pub(crate) changes: Vec<(usize, u32)>,
}

impl Sample {
    /// The buffer after the run.
    pub(crate) fn output(&self) -> impl Iterator<Item = u32> {
        let mut changes = self.changes.iter().peekable();
        let word = move |(at, &old): (usize, &u32)| {
            changes.next_if(|it| it.0 == at).map_or(old, |it| it.1)
        };
        self.input.iter().enumerate().map(word)
    }
}

#[derive(Debug)]
pub(crate) struct Inputs {
    /// Never empty.
    pub(crate) samples: Vec<Sample>,
    /// The share of the reachable edges that they take.
    pub(crate) coverage: f64,
    /// Whether the budget ran out before each edge had been tried for.
    pub(crate) is_cut_short: bool,
}
