//! The inputs on which a real shader's entry point is run, each with what it does on them.

use std::collections::BTreeSet;

use crate::interpret::{
    Destination, Doubt, Edge, Effect, Input, Pipeline, Program, Run, Specialization,
};

/// All that can be seen of a run that has ended.
#[derive(Debug)]
pub(crate) struct Footprint {
    pub(crate) run: Run,
    /// In order of their places.
    pub(crate) effects: Vec<Effect>,
    /// For each lane.
    pub(crate) discarded: Vec<bool>,
    pub(crate) emitted: Vec<u16>,
    pub(crate) doubt: Option<Doubt>,
    /// Of memory that it touched.
    pub(crate) cells: usize,
}

impl Footprint {
    pub(crate) fn of(run: Run, device: &Pipeline) -> Self {
        let mut effects = Vec::from_iter(device.effects());
        effects.sort_unstable_by_key(|effect| effect.place);
        let (discarded, emitted) = (device.discarded().to_vec(), device.emitted().to_vec());
        Self { run, effects, discarded, emitted, doubt: device.doubt(), cells: device.cells() }
    }
}

#[derive(Debug)]
pub(crate) struct Scenario {
    pub(crate) input: Input,
    pub(crate) footprint: Footprint,
    /// Each that the run takes, once.
    pub(crate) edges: Vec<Edge>,
}

/// An entry point with one choice of its specialization constants.
#[derive(Debug)]
pub(crate) struct Variant {
    pub(crate) specialization: Specialization,
    pub(crate) program: Program,
    pub(crate) scenarios: Vec<Scenario>,
}

/// What the search has found for one entry point.
#[derive(Debug)]
pub(crate) struct Explored {
    /// The first has the defaults.
    pub(crate) variants: Vec<Variant>,
    /// What any run wrote to, whether it was kept or not.
    pub(crate) written: BTreeSet<Destination>,
    /// Why the scenarios are too little for an `ok`, as the rest of a sentence about the module.
    pub(crate) shortfall: Option<String>,
}
