//! Finds inputs on which a real shader ends with a defined result, and takes many of its edges.
//!
//! Some inputs are drawn blindly. Each run suggests others, on which one of its comparisons goes
//! another way, and those that took a rare edge are varied. All is seeded, and the budget counts
//! steps, so no result depends on the machine.

use std::collections::VecDeque;
use std::sync::Arc;

use fastrand::Rng;

use super::record::Record;
use super::steering::{RUNS_PER_EDGE, Steering};
use crate::case::{Footprint, Scenario};
use crate::check::search::reachable_edges;
use crate::interpret::{Edge, Ending, Fuel, Input, Literals, Machine, Pipeline, Program, Role};
use crate::interrupt;

/// Once a variant has a few results, it gets this much for each step of its code, and at least the next.
const BUDGET_PER_STEP: u64 = 250;
const LEAST_BUDGET: u64 = 100_000;
const FEW_RESULTS: usize = 3;
/// Touching a cell of memory costs about as much as so many steps.
const STEPS_PER_CELL: u64 = 8;
/// A run's first fuel, for each lane and each step of the code, and the least for each lane.
const FUEL_PER_STEP: u64 = 16;
const LEAST_FUEL: u64 = 20_000;
/// The fuel doubles up to this, while no run has a result.
const MAX_FUEL: u64 = 5_000_000;
/// So many scenarios are kept whatever they add, as a fault may show on few values.
const PLAIN_SCENARIOS: usize = 16;
const MAX_SCENARIOS: usize = 96;
/// It gives up after so many runs in a row that show nothing new.
const PATIENCE: u64 = 64;
/// Of the steered inputs that are yet to be run.
const MAX_WAITING: usize = 32;
const MAX_WAITING_CELLS: usize = 1 << 18;

/// What is left for the module.
pub(super) struct Allowance {
    pub(super) steps: u64,
    pub(super) cells: usize,
}

impl Allowance {
    pub(super) fn spend(&mut self, steps: u64) {
        self.steps = self.steps.saturating_sub(steps);
    }

    pub(super) fn is_spent(&self) -> bool {
        self.steps == 0 || self.cells == 0 || interrupt::requested()
    }
}

/// The search of one variant.
pub(super) struct Search<'p> {
    program: &'p Program,
    machine: Machine<'p>,
    steering: Steering<'p>,
    literals: Arc<Literals>,
    edges: Vec<Edge>,
    random: Rng,
    next_seed: u64,
    /// Its share of the plain scenarios, and of the patience and the steps that a variant may have.
    plain: usize,
    patience: u64,
    budget: u64,
    fuel: u64,
    waiting: VecDeque<Input>,
    scenarios: Vec<Scenario>,
}

impl<'p> Search<'p> {
    /// It is the variant with this number, and one of `share` that share a budget. `None` if its lanes
    /// would take too much memory.
    pub(super) fn new(program: &'p Program, variant: u64, share: u64) -> Option<Self> {
        let (lanes, size) = (program.lanes(), program.steps.len() as u64);
        Some(Self {
            program,
            machine: Machine::new(program, lanes)?,
            steering: Steering::new(program),
            literals: Literals::of(program),
            edges: reachable_edges(program),
            random: Rng::with_seed(variant),
            next_seed: variant << 10,
            plain: PLAIN_SCENARIOS / share as usize,
            patience: PATIENCE / share,
            budget: LEAST_BUDGET.max(BUDGET_PER_STEP * size * lanes.min(4) as u64) / share,
            fuel: LEAST_FUEL.max(FUEL_PER_STEP * size) * lanes as u64,
            waiting: VecDeque::new(),
            scenarios: Vec::new(),
        })
    }

    pub(super) fn run(mut self, record: &mut Record, allowance: &mut Allowance) -> Vec<Scenario> {
        // Whatever it finds, the other variants are left as much again.
        let (floor, mut last_news) = (allowance.steps / 2, 0);
        for turn in 0.. {
            let has_results = record.results >= FEW_RESULTS;
            let is_spent = self.budget == 0 && (has_results || allowance.steps <= floor);
            let is_hopeless =
                turn - last_news > self.patience || record.unsupported.is_some() && turn >= 4;
            if is_spent
                || is_hopeless
                || allowance.is_spent()
                || self.scenarios.len() == MAX_SCENARIOS
            {
                break;
            }
            let Some(input) = self.next_input(turn, has_results) else { break };
            if self.try_input(&input, record, allowance) {
                last_news = turn;
            }
        }
        self.scenarios
    }

    /// `None` once nothing is left to look for.
    fn next_input(&mut self, turn: u64, has_results: bool) -> Option<Input> {
        let is_open = self.edges.iter().any(|&edge| self.steering.takers(edge) < RUNS_PER_EDGE);
        let wants_plain = self.scenarios.len() < self.plain || !has_results;
        let is_blind_turn = turn < 4 || turn.is_multiple_of(if wants_plain { 2 } else { 4 });
        if !(is_blind_turn && (wants_plain || is_open))
            && let Some(steered) = self.waiting.pop_front()
        {
            return Some(steered);
        }
        let blind = Input::new(self.next_seed, self.program, &self.literals);
        self.next_seed += 1;
        if is_blind_turn || !is_open || self.scenarios.is_empty() {
            return (wants_plain || is_open).then_some(blind);
        }
        // The later a scenario was kept, the rarer are its edges.
        let count = self.scenarios.len() as u32;
        let parent = self.random.u32(..count).max(self.random.u32(count / 2..count));
        Some(self.scenarios[parent as usize].input.varied(&blind))
    }

    /// Returns whether it is kept.
    fn try_input(&mut self, input: &Input, record: &mut Record, allowance: &mut Allowance) -> bool {
        let program = self.program;
        let mut device = Pipeline::new(
            program.launch,
            program.lanes(),
            &program.resources,
            input,
            Role::Reference,
        );
        let fuel = Fuel { blocks: u64::MAX, steps: self.fuel.min(allowance.steps) };
        self.steering.begin_run();
        let run = self.machine.run(&mut device, fuel, &mut self.steering);
        if run.ending == Ending::OutOfFuel && record.results == 0 {
            self.fuel = self.fuel.max(MAX_FUEL.min(2 * self.fuel));
        }

        let footprint = Footprint::of(run, &device);
        let is_kept = record.take_in(&footprint).is_some_and(|is_news| {
            self.steering.keep_run() || is_news || self.scenarios.len() < self.plain
        });
        if is_kept {
            allowance.cells = allowance.cells.saturating_sub(device.cells());
            let (input, edges) = (device.settled_input(), self.steering.edges().to_vec());
            self.scenarios.push(Scenario { input, footprint, edges });
        }
        let room = MAX_WAITING.min(MAX_WAITING_CELLS / device.cells().max(1));
        let steered = self.steering.steered(&device, room.saturating_sub(self.waiting.len()));
        let cells = (STEPS_PER_CELL + steered.len() as u64) * device.cells() as u64;
        let cost = run.steps + cells + self.edges.len() as u64 / 8;
        self.waiting.extend(steered);
        self.budget = self.budget.saturating_sub(cost);
        allowance.spend(cost);
        is_kept
    }
}
