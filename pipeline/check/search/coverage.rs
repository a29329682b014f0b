//! What the kept inputs have shown: the edges that they took, and the values that reached a result.

use rustc_hash::FxHashMap;

use super::def_use::{Chains, DefUse, key};
use super::distances::Distances;
use crate::index::IndexVec;
use crate::interpret::{Arithmetic, Edge, Label, Program, Step};

/// An input is kept if it takes an edge that fewer than this did.
const RUNS_PER_EDGE: u8 = 2;

/// A loop has been repeated once a run takes its back edge this often in a row.
pub(super) const REPEATS: usize = 5;

/// How surely a wrong value would show in one run. A def-use pair is shown once these add up
/// to `SURELY`.
type Weight = u8;
/// Arithmetic alone carries it into the buffer.
const SURELY: Weight = 8;
/// It bears on a decision, which a wrong value tips about half the time.
const PERHAPS: Weight = 1;

/// One step of a run, with the slot that a load or a store touched. The buffer's words follow the slots.
#[derive(Clone, Copy)]
pub(super) struct Event {
    pub(super) at: u32,
    pub(super) address: u32,
}

/// One run.
#[derive(Default)]
pub(super) struct Log {
    pub(super) events: Vec<Event>,
    pub(super) edges: Vec<Edge>,
    pub(super) work: usize,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    sum: u8,
    /// The last run that added to it.
    run: u32,
}

impl Tally {
    /// Returns whether that was news.
    fn add(&mut self, run: u32, weight: u8, enough: u8) -> bool {
        let is_news = self.sum < enough && (self.run != run || weight >= enough);
        if is_news {
            *self = Self { sum: self.sum + weight, run };
        }
        is_news
    }
}

pub(super) struct Coverage {
    runs: u32,
    edges: IndexVec<Edge, Tally>,
    /// For each back edge, the runs that took it [`REPEATS`] times in a row.
    repeats: IndexVec<Edge, Tally>,
    /// For each loop's header, the back edges that the run has taken since it entered the loop.
    streaks: IndexVec<Label, usize>,
    has_run: IndexVec<Label, bool>,
    def_uses: FxHashMap<DefUse, Tally>,
    /// For each step, whether it has stored a word that stayed in the buffer or led to one.
    has_mattered: Vec<bool>,
    /// For each slot, the weight of its present value, and the block that last stored to it.
    weights: Vec<Weight>,
    writers: Vec<Option<Label>>,
}

impl Coverage {
    pub(super) fn new(program: &Program) -> Self {
        Self {
            runs: 0,
            edges: IndexVec::filled(program.edges.len(), Tally::default()),
            repeats: IndexVec::filled(program.edges.len(), Tally::default()),
            streaks: IndexVec::filled(program.blocks.len(), 0),
            has_run: IndexVec::filled(program.blocks.len(), false),
            def_uses: FxHashMap::default(),
            has_mattered: vec![false; program.steps.len()],
            weights: vec![0; program.image.len()],
            writers: vec![None; program.image.len()],
        }
    }

    pub(super) fn is_taken(&self, edge: Edge) -> bool {
        self.edges[edge].sum > 0
    }

    pub(super) fn is_repeated(&self, back_edge: Edge) -> bool {
        self.repeats[back_edge].sum > 0
    }

    pub(super) fn has_run(&self, block: Label) -> bool {
        self.has_run[block]
    }

    pub(super) fn has_shown(&self, def_use: DefUse) -> bool {
        self.def_uses.get(&def_use).is_some_and(|tally| tally.sum >= SURELY)
    }

    /// Takes in a run that ended, and returns whether it showed anything new.
    pub(super) fn enter(
        &mut self,
        distances: &Distances,
        chains: &Chains,
        log: &Log,
        buffer_words: usize,
    ) -> bool {
        let program = distances.program;
        self.runs += 1;
        let mut is_news = false;
        for &edge in &log.edges {
            is_news |= self.edges[edge].add(self.runs, 1, RUNS_PER_EDGE);
            let (from, to) = program.edges[edge];
            (self.has_run[from], self.has_run[to]) = (true, true);
            self.streaks[to] = if distances.is_back(edge) { self.streaks[to] + 1 } else { 0 };
            if self.streaks[to] == REPEATS {
                is_news |= self.repeats[edge].add(self.runs, 1, 1);
            }
        }
        let mut sources = self.sources(program, chains, log);
        self.weights.truncate(program.image.len());
        self.weights.resize(program.image.len() + buffer_words, SURELY);
        for &event in log.events.iter().rev() {
            is_news |= self.weigh(program, chains, event, &mut sources);
        }
        is_news
    }

    /// For each load in turn, the block whose store it reads.
    fn sources(&mut self, program: &Program, chains: &Chains, log: &Log) -> Vec<Option<Label>> {
        let mut sources = Vec::new();
        for &Event { at, address } in &log.events {
            match (program.steps[at as usize], self.writers.get_mut(address as usize)) {
                (Step::Load { .. }, writer) => sources.push(writer.and_then(|writer| *writer)),
                (Step::Store { .. }, Some(writer)) => *writer = Some(chains.homes[at as usize]),
                (Step::Forget { first, count }, _) => {
                    self.writers[first as usize..][..count as usize].fill(None)
                }
                _ => {}
            }
        }
        sources
    }

    /// Going backwards, passes the weight of a step's result on to what it read.
    #[inline(always)]
    fn weigh(
        &mut self,
        program: &Program,
        chains: &Chains,
        event: Event,
        sources: &mut Vec<Option<Label>>,
    ) -> bool {
        let (at, address) = (event.at as usize, event.address as usize);
        let (step, reader, mut is_news) = (program.steps[at], chains.homes[at], false);
        let mut take = |slot: usize| std::mem::take(&mut self.weights[slot]);
        let weight = match step {
            Step::Store { .. } => take(address),
            Step::Branch { .. } | Step::Switch { .. } => PERHAPS,
            Step::Compute { to, op: Arithmetic::Less | Arithmetic::Remainder, .. } => {
                take(to as usize).min(PERHAPS)
            }
            Step::Forget { first, count } => {
                self.weights[first as usize..][..count as usize].fill(0);
                0
            }
            _ => step.result().map_or(0, |to| take(to as usize)),
        };
        let source = matches!(step, Step::Load { .. }).then(|| sources.pop().flatten());
        if weight == 0 {
            return false;
        }
        if let Some(writer) = source {
            self.weights[address] = self.weights[address].max(weight);
            if let Some((storage, writer)) = chains.of_slot(address).zip(writer) {
                is_news |= self.show(DefUse { storage, writer, reader }, weight);
            }
        }
        for slot in step.operands() {
            let Some(slot) = slot else { break };
            self.weights[slot as usize] = self.weights[slot as usize].max(weight);
            if let Some(storage) = chains.of_slot(slot as usize)
                && let Some(&definition) = chains.definitions[key(slot)].first()
                && chains.homes[definition] != reader
            {
                let writer = chains.homes[definition];
                is_news |= self.show(DefUse { storage, writer, reader }, weight);
            }
        }
        let matters = matches!(step, Step::Store { .. }) && weight == SURELY;
        is_news | (matters && !std::mem::replace(&mut self.has_mattered[at], true))
    }

    /// Returns whether that was news.
    fn show(&mut self, def_use: DefUse, weight: Weight) -> bool {
        self.def_uses.entry(def_use).or_default().add(self.runs, weight, SURELY)
    }
}
