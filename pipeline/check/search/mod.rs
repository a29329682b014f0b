//! Finds inputs on which a skeleton takes each edge, and on which each write shows in the result.
//!
//! A run is steered as it goes: each decision's threshold is left open until the decision is made.
//! An input is kept if its run ends, and takes an edge or carries a value as few before it did.

mod atlas;
mod channels;
mod decisions;
mod ledger;
mod pilot;
mod random;

use self::atlas::{Atlas, Waypoint};
use self::channels::{Channels, Flow};
use self::decisions::Decisions;
use self::ledger::Ledger;
use self::pilot::{Course, Pilot};
use self::random::Random;
use super::machine::{Edge, Ending, JUNK, Machine, Program};
use crate::interrupt;
use crate::skeleton::FIRST_THRESHOLD;

/// The budget counts the machine's steps, and like amounts of other work. All of it is there for a
/// first try at each edge.
const BUDGET: usize = 100_000_000;
/// What follows gets this much for each step of the program, and at least the next.
const BUDGET_PER_STEP: usize = 800;
const LEAST_BUDGET: usize = 200_000;

/// Runs with no aim, all of which are kept if they end.
const WANDERS: usize = 12;
/// How often each goal is tried.
const TRIES_PER_EDGE: usize = 24;
const TRIES_PER_WRITE: usize = 12;
const TRIES_PER_FLOW: usize = 2;
/// An edge may open only once an earlier loop has gone round, so its tries take these numbers of
/// detours at each decision, in turn.
const DETOURS: [u32; 4] = [0, 2, 3, 0];
/// A detour may lead into a loop with no way out, so such a run gets this many blocks for each of
/// the skeleton's.
const DETOUR_FUEL: u64 = 4;
/// A run of more blocks than this, or than twice the skeleton's, is taken to loop.
const LEAST_FUEL: u64 = 2000;

/// What a skeleton does on one input.
#[derive(Debug)]
pub(super) struct Sample {
    /// The buffer before the run.
    pub(super) input: Vec<u32>,
    pub(super) ending: Ending,
    pub(super) blocks: u64,
    /// Each word that the run changes, in order.
    changes: Vec<(usize, u32)>,
}

impl Sample {
    /// The buffer after the run.
    pub(super) fn output(&self) -> impl Iterator<Item = u32> {
        let mut changes = self.changes.iter().peekable();
        let word = move |(at, &old): (usize, &u32)| {
            changes.next_if(|it| it.0 == at).map_or(old, |it| it.1)
        };
        self.input.iter().enumerate().map(word)
    }
}

#[derive(Debug)]
pub(super) struct Inputs {
    /// Never empty.
    pub(super) samples: Vec<Sample>,
    /// The share of the reachable edges that they take.
    pub(super) coverage: f64,
    /// Whether the budget ran out before each edge had been tried for.
    pub(super) is_cut_short: bool,
}

/// The error says why there are none, as the rest of a sentence about the module.
pub(super) fn search(program: &Program) -> Result<Inputs, String> {
    let atlas = Atlas::new(program);
    let channels = Channels::new(program);
    let mut search = Search {
        program,
        machine: Machine::new(program),
        decisions: Decisions::new(program, &channels),
        ledger: Ledger::new(program),
        atlas,
        channels,
        random: Random::default(),
        budget: BUDGET,
        samples: Vec::new(),
        unsupported: None,
    };
    for _ in 0..WANDERS {
        if !search.is_over() {
            search.fly(Course::new(), 0, true);
        }
    }
    let is_cut_short = !search.take_edges();
    search.carry_values();

    if let Some(opcode) = search.unsupported {
        return Err(format!("runs opcode {opcode}"));
    } else if search.samples.is_empty() {
        return Err("ends on no input".to_owned());
    }
    let reachable = Vec::from_iter(search.atlas.reachable_edges());
    let taken = reachable.iter().filter(|&&edge| search.ledger.is_taken(edge)).count();
    let coverage = if reachable.is_empty() { 1.0 } else { taken as f64 / reachable.len() as f64 };
    Ok(Inputs { samples: search.samples, coverage, is_cut_short })
}

struct Search<'p> {
    program: &'p Program,
    machine: Machine<'p>,
    atlas: Atlas<'p>,
    channels: Channels,
    decisions: Decisions,
    ledger: Ledger,
    random: Random,
    budget: usize,
    samples: Vec<Sample>,
    unsupported: Option<u16>,
}

impl Search<'_> {
    fn is_over(&self) -> bool {
        self.budget == 0 || interrupt::requested()
    }

    fn spend(&mut self, work: usize) {
        self.budget = self.budget.saturating_sub(work);
    }

    /// Returns whether each edge was tried for at least once.
    fn take_edges(&mut self) -> bool {
        // The last edges lie deepest, and the way to them takes many others.
        let mut open: Vec<Edge> = self.atlas.viable_edges().rev().collect();
        for round in 0..TRIES_PER_EDGE {
            for &edge in &open {
                if !self.ledger.is_taken(edge) {
                    if self.is_over() {
                        return round > 0;
                    }
                    let block = self.program.edges[edge].0;
                    let course = self.course(&[Waypoint { block, edge: Some(edge), avoid: &[] }]);
                    self.fly(course, DETOURS[round % DETOURS.len()], false);
                }
            }
            open.retain(|&edge| !self.ledger.is_taken(edge));
            self.budget =
                self.budget.min(LEAST_BUDGET.max(BUDGET_PER_STEP * self.program.steps.len()));
        }
        true
    }

    /// Makes each write show through one of its reads first, and then through each.
    fn carry_values(&mut self) {
        let mut writes: Vec<Vec<Flow>> = self.channels.flows(&self.atlas, &mut self.budget);
        writes.retain(|flows| self.ledger.has_run(flows[0].writer));
        for round in 0..TRIES_PER_WRITE {
            for flows in writes.iter().rev() {
                if !flows.iter().any(|&flow| self.ledger.has_shown(flow)) {
                    self.carry(flows[round / 2 % flows.len()]);
                }
            }
        }
        for _ in 0..TRIES_PER_FLOW {
            for &flow in writes.iter().flatten().rev() {
                if !self.ledger.has_shown(flow) {
                    self.carry(flow);
                }
            }
        }
    }

    fn carry(&mut self, flow: Flow) {
        if !self.is_over() {
            let waypoints = self.channels.itinerary(flow, &mut self.random);
            let course = self.course(&waypoints);
            self.fly(course, 0, false);
        }
    }

    fn course(&self, waypoints: &[Waypoint]) -> Course {
        waypoints.iter().map(|waypoint| self.atlas.leg(waypoint)).collect()
    }

    /// Makes one steered run, and keeps its input if that is worth it.
    fn fly(&mut self, course: Course, detours: u32, is_always_kept: bool) {
        let program = self.program;
        let words = program.buffer_words.max(FIRST_THRESHOLD);
        let mut input = Vec::from_iter((0..words).map(|word| self.random.initial_word(word)));
        self.spend(input.len() + course.len() * program.blocks.len());

        let blocks = program.blocks.len() as u64;
        let fuel = if detours > 0 { DETOUR_FUEL * blocks } else { LEAST_FUEL.max(2 * blocks) };
        let mut pilot = Pilot::new(
            &self.atlas,
            &self.decisions,
            &self.ledger,
            course,
            detours,
            &mut self.random,
        );
        let steered = self.machine.run(&input, JUNK[0], fuel, &mut pilot);
        let log = pilot.land(&mut input);
        self.spend(log.work);
        if let Ending::Unsupported(opcode) = steered.ending {
            (self.unsupported, self.budget) = (Some(opcode), 0);
        }
        if !steered.ending.is_proper() {
            return;
        }
        self.spend(log.work);
        if self.ledger.enter(program, &self.channels, &log, input.len()) || is_always_kept {
            self.spend(log.work / 2);
            let sample = self.replay(input, fuel);
            self.samples.extend(sample);
        }
    }

    /// What counts is the run without a pilot, and only if no undefined value bears on it.
    fn replay(&mut self, input: Vec<u32>, fuel: u64) -> Option<Sample> {
        let run = self.machine.run(&input, JUNK[0], fuel, &mut ());
        let changes =
            self.machine.buffer().enumerate().filter(|&(at, word)| word != input[at]).collect();
        let sample = Sample { input, ending: run.ending, blocks: run.blocks, changes };
        let is_settled = !run.has_read_junk
            || JUNK[1..].iter().all(|&junk| {
                let again = self.machine.run(&sample.input, junk, fuel, &mut ());
                again.ending == sample.ending && self.machine.buffer().eq(sample.output())
            });
        (run.ending.is_proper() && is_settled).then_some(sample)
    }
}
