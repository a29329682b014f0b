//! What one run of a skeleton, or of its output, did.

use crate::index::Key;
use crate::interpret::{BufferMachine, Edge, Ending, Label, Observer, Program, Space, Step, Value};

/// A run is recorded up to this many blocks.
const MAX_RECORDED: usize = 1 << 14;

/// What can be seen from outside the module.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Event {
    Store { word: u32, value: u32 },
    End(Ending),
}

pub(super) struct Trace {
    pub(super) edges: Vec<Edge>,
    /// Each with its block, and the number of edges ahead of it. The last is the end.
    pub(super) events: Vec<(Event, Label, usize)>,
    pub(super) ending: Ending,
    pub(super) buffer: Vec<u32>,
    pub(super) steps: u64,
}

impl Trace {
    pub(super) fn of(program: &Program, input: &[u32], junk: u64, fuel: u64) -> Self {
        let mut recorder = Recorder { program, edges: Vec::new(), events: Vec::new() };
        let mut machine = BufferMachine::new(program);
        let run = machine.run(input, junk, fuel, &mut recorder);
        let Recorder { edges, mut events, .. } = recorder;
        let last = edges.last().map_or(program.entry, |&edge| program.edges[edge].1);
        events.push((Event::End(run.ending), last, edges.len()));
        let buffer = machine.buffer().collect();
        Self { edges, events, ending: run.ending, buffer, steps: run.steps }
    }

    /// How many events the two have alike from the start.
    pub(super) fn agreement(&self, other: &Self) -> usize {
        self.events.iter().zip(&other.events).take_while(|(own, other)| own.0 == other.0).count()
    }

    /// The block of the event at this position, unless that is a plain return or past the end.
    pub(super) fn block_of(&self, event: usize) -> Option<Label> {
        let &(event, block, _) = self.events.get(event)?;
        (event != Event::End(Ending::Returned)).then_some(block)
    }

    /// The blocks that it ran, in order, without those of a caller.
    pub(super) fn path(&self, program: &Program) -> Vec<Label> {
        let first = self.edges.first().map(|&edge| program.edges[edge].0);
        first.into_iter().chain(self.edges.iter().map(|&edge| program.edges[edge].1)).collect()
    }
}

struct Recorder<'p> {
    program: &'p Program,
    edges: Vec<Edge>,
    events: Vec<(Event, Label, usize)>,
}

impl Observer for Recorder<'_> {
    fn step(&mut self, at: usize, step: &Step, slots: &mut [Value]) {
        if let Step::Store { pointer, offset, from, space: Space::Resource, .. } = *step
            && self.edges.len() < MAX_RECORDED
        {
            let word = BufferMachine::word_at(slots[pointer as usize].bits, offset);
            let store = Event::Store { word, value: slots[from as usize].bits as u32 };
            let block = self.program.blocks.values().as_slice().partition_point(|it| it.end <= at);
            self.events.push((store, Label::new(block), self.edges.len()));
        }
    }

    fn edge(&mut self, edge: Edge) -> bool {
        self.edges.extend((self.edges.len() < MAX_RECORDED).then_some(edge));
        true
    }
}
