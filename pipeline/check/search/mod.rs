//! Finds inputs on which a skeleton takes each edge and repeats each loop, and on which each write
//! shows in the result.
//!
//! A run is steered as it goes: each decision's threshold is left open until the decision is made.
//! An input is kept if its run ends, and takes an edge or carries a value as few before it did.

mod coverage;
mod decisions;
mod def_use;
mod distances;
mod steering;

use std::collections::BTreeSet;

use fastrand::Rng;

use self::coverage::{Coverage, REPEATS};
use self::decisions::Decisions;
use self::def_use::{Chains, DefUse};
pub(super) use self::distances::reachable_edges;
use self::distances::{Distances, Goal};
use self::steering::{Plan, Steering};
use crate::case::{Case, Inputs, Sample};
use crate::interpret::{self, BufferMachine, Edge, Ending, JUNK, Program};
use crate::interrupt;
use crate::skeleton::FIRST_THRESHOLD;

/// The budget counts the machine's steps, and like amounts of other work. All of it is there for a
/// first try at each edge.
const BUDGET: usize = 100_000_000;
/// What follows gets this much for each step of the program, and at least the next.
const BUDGET_PER_STEP: usize = 800;
const LEAST_BUDGET: usize = 200_000;

/// Runs with no aim, all of which are kept if they end.
const AIMLESS_RUNS: usize = 12;
/// How often each goal is tried.
const TRIES_PER_EDGE: usize = 24;
const TRIES_PER_LOOP: usize = 12;
const TRIES_PER_WRITE: usize = 12;
const TRIES_PER_DEF_USE: usize = 2;
/// How many inputs are sought on which a loop that stores nothing only just ends: so many for its
/// first test, and so many for any.
const RARE_EXITS: usize = 3;
/// An edge may open only once an earlier loop has gone round, so its tries take these numbers of
/// detours at each decision, in turn.
const DETOURS: [u32; 4] = [0, 2, 3, 0];
/// A detour may lead into a loop with no way out, so such a run gets this many blocks for each of
/// the skeleton's.
const DETOUR_FUEL: u64 = 4;
/// A run of more blocks than this, or than twice the skeleton's, is taken to loop.
const LEAST_FUEL: u64 = 2000;

/// The error says why there are none, as the rest of a sentence about the module.
pub(super) fn inputs(case: &Case) -> Result<&Inputs, &String> {
    case.inputs(|| search(&interpret::compile_for_buffer(case.words())?))
}

fn search(program: &Program) -> Result<Inputs, String> {
    let distances = Distances::new(program);
    let chains = Chains::new(program);
    let mut search = Search {
        program,
        machine: BufferMachine::new(program),
        decisions: Decisions::new(program, &chains),
        coverage: Coverage::new(program),
        distances,
        chains,
        random: Rng::with_seed(0),
        budget: BUDGET,
        samples: Vec::new(),
        unsupported: None,
        unseen_exits: BTreeSet::new(),
    };
    for _ in 0..AIMLESS_RUNS {
        if !search.is_over() {
            search.try_plan(Plan::new(), 0, Keep::Always);
        }
    }
    let is_cut_short = !search.take_edges();
    search.repeat_loops();
    search.carry_values();
    search.end_loops_rarely();

    if let Some(opcode) = search.unsupported {
        return Err(format!("runs opcode {opcode}"));
    } else if search.samples.is_empty() {
        return Err("does not end on any input that was tried".to_owned());
    }
    let reachable = reachable_edges(program);
    let taken = reachable.iter().filter(|&&edge| search.coverage.is_taken(edge)).count();
    let share = if reachable.is_empty() { 1.0 } else { taken as f64 / reachable.len() as f64 };
    Ok(Inputs { samples: search.samples, coverage: share, is_cut_short })
}

/// Any state, and thresholds that make each decision go either way at least an eighth of the time.
fn initial_word(index: u32, random: &mut Rng) -> u32 {
    const EIGHTH: u32 = 1 << 13;
    if index < FIRST_THRESHOLD { random.u32(..) } else { random.u32(EIGHTH..7 * EIGHTH) }
}

struct Search<'p> {
    program: &'p Program,
    machine: BufferMachine<'p>,
    distances: Distances<'p>,
    chains: Chains,
    decisions: Decisions,
    coverage: Coverage,
    random: Rng,
    budget: usize,
    samples: Vec<Sample>,
    unsupported: Option<u16>,
    /// The exits of loops that can go round and store nothing.
    unseen_exits: BTreeSet<Edge>,
}

/// Which runs give an input, of those that end.
#[derive(Clone, Copy)]
enum Keep {
    Always,
    IfItCoversMore,
    IfItLeavesRarely(Edge),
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
        let mut open: Vec<Edge> = self.distances.viable_edges().rev().collect();
        for round in 0..TRIES_PER_EDGE {
            for &edge in &open {
                if !self.coverage.is_taken(edge) {
                    if self.is_over() {
                        return round > 0;
                    }
                    let block = self.program.edges[edge].0;
                    let plan = self.plan(&[Goal { block, edge: Some(edge), avoid: &[] }]);
                    self.try_plan(plan, DETOURS[round % DETOURS.len()], Keep::IfItCoversMore);
                }
            }
            open.retain(|&edge| !self.coverage.is_taken(edge));
            self.budget =
                self.budget.min(LEAST_BUDGET.max(BUDGET_PER_STEP * self.program.steps.len()));
        }
        true
    }

    /// Some faults show only after a few iterations, as when a tool peels or unrolls a loop.
    fn repeat_loops(&mut self) {
        // The writes are left as much as they would have had.
        let budget = self.budget;
        let is_loop = |&edge: &Edge| self.distances.is_back(edge) && self.coverage.is_taken(edge);
        let back_edges = Vec::from_iter(self.distances.viable_edges().filter(is_loop));
        for _ in 0..TRIES_PER_LOOP {
            for &edge in &back_edges {
                if !self.coverage.is_repeated(edge) && !self.is_over() {
                    let goal =
                        Goal { block: self.program.edges[edge].0, edge: Some(edge), avoid: &[] };
                    self.try_plan(
                        vec![self.distances.route(&goal); REPEATS],
                        0,
                        Keep::IfItCoversMore,
                    );
                }
            }
        }
        self.budget = if self.unsupported.is_none() { budget } else { 0 };
    }

    /// Makes each write show through one of its reads first, and then through each.
    fn carry_values(&mut self) {
        let mut writes: Vec<Vec<DefUse>> = self.chains.def_uses(&self.distances, &mut self.budget);
        writes.retain(|def_uses| self.coverage.has_run(def_uses[0].writer));
        for round in 0..TRIES_PER_WRITE {
            for def_uses in writes.iter().rev() {
                if !def_uses.iter().any(|&def_use| self.coverage.has_shown(def_use)) {
                    self.carry(def_uses[round / 2 % def_uses.len()]);
                }
            }
        }
        for _ in 0..TRIES_PER_DEF_USE {
            for &def_use in writes.iter().flatten().rev() {
                if !self.coverage.has_shown(def_use) {
                    self.carry(def_use);
                }
            }
        }
    }

    /// A loop that stores nothing can show a wrong value only by running on. So it gets inputs on
    /// which it ends in the right state, and in hardly any other.
    fn end_loops_rarely(&mut self) {
        let exits = std::mem::take(&mut self.unseen_exits);
        for is_at_once in [true, false] {
            self.budget = if self.unsupported.is_none() { LEAST_BUDGET } else { 0 };
            for &exit in &exits {
                let goal = Goal { block: self.program.edges[exit].0, edge: Some(exit), avoid: &[] };
                let enough = self.samples.len() + RARE_EXITS;
                if self.is_over() {
                    break;
                }
                let plan = if is_at_once { self.plan(&[goal]) } else { Plan::new() };
                while self.samples.len() < enough && !self.is_over() {
                    self.try_plan(plan.clone(), 0, Keep::IfItLeavesRarely(exit));
                }
            }
        }
    }

    fn carry(&mut self, def_use: DefUse) {
        if !self.is_over() {
            let goals = self.chains.goals(def_use, &mut self.random);
            let plan = self.plan(&goals);
            self.try_plan(plan, 0, Keep::IfItCoversMore);
        }
    }

    fn plan(&self, goals: &[Goal]) -> Plan {
        goals.iter().map(|goal| self.distances.route(goal)).collect()
    }

    /// Makes one steered run, and keeps its input if that is worth it.
    fn try_plan(&mut self, plan: Plan, detours: u32, keep: Keep) {
        let program = self.program;
        let words = program.buffer_words.max(FIRST_THRESHOLD);
        let mut input = Vec::from_iter((0..words).map(|word| initial_word(word, &mut self.random)));
        self.spend(input.len() + plan.len() * program.blocks.len());

        let blocks = program.blocks.len() as u64;
        let fuel = if detours > 0 { DETOUR_FUEL * blocks } else { LEAST_FUEL.max(2 * blocks) };
        let mut steering = Steering::new(
            &self.distances,
            &self.decisions,
            &self.coverage,
            plan,
            detours,
            &mut self.random,
        );
        let steered = self.machine.run(&input, JUNK[0], fuel, &mut steering);
        self.unseen_exits.extend(steering.exits_after_unseen_repeats());
        let is_futile = matches!(keep, Keep::IfItLeavesRarely(exit) if !steering.left_rarely(exit));
        let log = steering.finish(&mut input);
        self.spend(log.work);
        if let Ending::Unsupported(opcode) = steered.ending {
            (self.unsupported, self.budget) = (Some(opcode), 0);
        }
        if !steered.ending.is_proper() || is_futile {
            return;
        }
        self.spend(log.work);
        let covers_more = self.coverage.enter(&self.distances, &self.chains, &log, input.len());
        if covers_more || !matches!(keep, Keep::IfItCoversMore) {
            self.spend(log.work / 2);
            let sample = replay(&mut self.machine, input, fuel);
            self.samples.extend(sample);
        }
    }
}

/// What counts is the run without steering, and only if no undefined value bears on it.
fn replay(machine: &mut BufferMachine, input: Vec<u32>, fuel: u64) -> Option<Sample> {
    let run = machine.run(&input, JUNK[0], fuel, &mut ());
    let changes = machine.buffer().enumerate().filter(|&(at, word)| word != input[at]).collect();
    let sample = Sample { input, ending: run.ending, blocks: run.blocks, changes };
    let is_settled = !run.has_read_junk
        || JUNK[1..].iter().all(|&junk| {
            let again = machine.run(&sample.input, junk, fuel, &mut ());
            again.ending == sample.ending && machine.buffer().eq(sample.output())
        });
    (run.ending.is_proper() && is_settled).then_some(sample)
}

/// The sample with a plain number in each word where it still `is_of_use` then. `None` if it is too
/// long for a person to read anyway, or none can be changed.
pub(super) fn plainer(
    case: &Case,
    sample: &Sample,
    mut is_of_use: impl FnMut(&Sample) -> bool,
) -> Option<Sample> {
    const MAX_WORDS: usize = 32;
    /// The last is a threshold that every state lies below.
    const PLAIN: [u32; 3] = [0, 1, 1 << 16];
    let program = (sample.input.len() <= MAX_WORDS)
        .then(|| interpret::compile_for_buffer(case.words()))?
        .ok()?;
    let (mut machine, mut best) = (BufferMachine::new(&program), None::<Sample>);
    for word in (0..sample.input.len()).rev() {
        for number in PLAIN {
            let mut input = best.as_ref().unwrap_or(sample).input.clone();
            input[word] = number;
            if let Some(plainer) = replay(&mut machine, input, sample.blocks).filter(&mut is_of_use)
            {
                best = Some(plainer);
                break;
            }
        }
    }
    best
}
