//! Finds inputs on which a real shader ends with a defined result, and takes many of its edges.
//!
//! Inputs are drawn blindly at first. Each run then suggests others, on which one of its comparisons
//! goes another way. All is seeded, and the budget counts steps, so no result depends on the machine.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use fastrand::Rng;
use rspirv::spirv::ExecutionModel;

use super::effects::is_telling;
use super::steering::Steering;
use crate::case::{Case, Explored, Footprint, Scenario, Variant};
use crate::check::difference::{ends, name};
use crate::check::search::reachable_edges;
use crate::interpret::{
    Destination, Ending, EntryPoint, Fuel, Input, Kind, Literals, Machine, Pipeline, Program, Role,
    Shader, SpecConstant, Specialization,
};
use crate::interrupt;

/// The steps that a module's search may take, whatever it has found.
const MODULE_BUDGET: u64 = 40_000_000;
/// Once a variant has a few results, it gets this much for each step of its code, and at least the next.
const BUDGET_PER_STEP: u64 = 250;
const LEAST_BUDGET: u64 = 100_000;
const FEW_RESULTS: usize = 3;
/// Touching a cell of memory costs about as much as so many steps.
const STEPS_PER_CELL: u64 = 8;
/// A run's first fuel, for each lane and each step of the code, and the least for each lane.
const FUEL_PER_STEP: u64 = 16;
const LEAST_FUEL: u64 = 20_000;
/// So many scenarios are kept whatever they add, as a fault may show on few values.
const PLAIN_SCENARIOS: usize = 16;
const MAX_SCENARIOS: usize = 96;
/// Of all the scenarios of a module, which are held in memory.
const MAX_CELLS: usize = 1 << 19;
const MAX_BLIND_INPUTS: u64 = 48;
const MAX_WAITING: usize = 32;
/// The choices of specialization constants besides the defaults, which share one more budget.
const OTHER_VARIANTS: u64 = 3;

/// For each entry point. An error says why it cannot be run, as the rest of a sentence about the module.
pub(super) fn explored(case: &Case) -> &[Result<Explored, String>] {
    case.explored(|| {
        let Ok(shader) = Shader::read(case.words()) else { return Vec::new() };
        let mut allowance = Allowance { steps: MODULE_BUDGET, cells: MAX_CELLS };
        let explore = |entry_point| {
            allowance.spend(case.words().len() as u64);
            explore(&shader, entry_point, &mut allowance)
        };
        shader.entry_points().iter().map(explore).collect()
    })
}

/// What is left for the module.
struct Allowance {
    steps: u64,
    cells: usize,
}

impl Allowance {
    fn spend(&mut self, steps: u64) {
        self.steps = self.steps.saturating_sub(steps);
    }

    fn is_spent(&self) -> bool {
        self.steps == 0 || self.cells == 0 || interrupt::requested()
    }
}

fn explore(
    shader: &Shader,
    entry_point: &EntryPoint,
    allowance: &mut Allowance,
) -> Result<Explored, String> {
    use ExecutionModel::*;
    let stage = entry_point.stage;
    if !matches!(
        stage,
        Vertex | TessellationControl | TessellationEvaluation | Geometry | Fragment | GLCompute
    ) {
        return Err(format!("is a {stage:?} shader, which the check does not run"));
    } else if allowance.is_spent() {
        return Err("has more entry points than the budget allows".to_owned());
    }
    let (mut record, mut variants) = (Record::default(), Vec::new());
    let constants = shader.spec_constants(entry_point);
    for number in 0..=if constants.is_empty() { 0 } else { OTHER_VARIANTS } {
        let specialization = specialization(&constants, number);
        let is_known =
            number > 0 && variants.iter().any(|it: &Variant| it.specialization == specialization);
        if is_known || number > 0 && allowance.is_spent() {
            continue;
        }
        let mut program = match shader.compile(entry_point, &specialization) {
            Err(reason) if number == 0 => return Err(reason.to_owned()),
            Err(_) => continue,
            Ok(program) => program,
        };
        program.retype_loads();
        allowance.spend(
            (program.steps.len() + program.lanes().min(1 << 10) * program.image.len()) as u64 / 4,
        );
        let scenarios = match Machine::new(&program, program.lanes()) {
            Some(machine) => record.search(&program, machine, number, allowance),
            None if number == 0 => return Err("has too many lanes to run".to_owned()),
            None => continue,
        };
        variants.push(Variant { specialization, program, scenarios });
    }
    let shortfall = record.shortfall(variants.iter().any(|variant| !variant.scenarios.is_empty()));
    Ok(Explored { variants, written: record.written, shortfall })
}

/// The first has the defaults, and the second the other value of each boolean.
fn specialization(constants: &[SpecConstant], number: u64) -> Specialization {
    let (mut random, mut chosen) = (Rng::with_seed(number), Specialization::new());
    for &SpecConstant { spec_id, scalar, default } in constants.iter().filter(|_| number > 0) {
        let old = scalar.number(default);
        let new = match (scalar.kind, number, random.u32(..4)) {
            (Kind::Boolean, 1, _) | (Kind::Boolean, _, 0 | 1) => 1.0 - old,
            (Kind::Float, _, 0 | 1) => 0.5 * old + 0.25,
            (Kind::Boolean | Kind::Float, ..) => old,
            // It may choose one of a few modes.
            (_, 1, _) | (_, _, 1..) if old < 4.0 => old + number as f64,
            // It may be a count of samples that no budget would cover.
            (_, 3, _) if old > 256.0 => 4.0,
            (_, _, 0) => old * 2.0,
            (_, 3, 1) => 4.0,
            _ => old,
        };
        if new != old {
            chosen.insert(spec_id, scalar.encode(new));
        }
    }
    chosen
}

/// What all the runs of an entry point have shown.
#[derive(Default)]
struct Record {
    written: BTreeSet<Destination>,
    /// Where a kept run has left a defined result.
    defined: BTreeSet<Destination>,
    results: usize,
    unsupported: Option<u16>,
    /// How many runs were dropped for each ending.
    dropped: BTreeMap<String, u32>,
}

impl Record {
    fn shortfall(&self, has_scenario: bool) -> Option<String> {
        if let Some(opcode) = self.unsupported {
            return Some(format!("uses {}, which the check cannot follow", name(opcode)));
        } else if self.results > 0
            || has_scenario && self.written.is_empty() && self.dropped.is_empty()
        {
            return None;
        }
        let commonest = self.dropped.iter().max_by_key(|&(_, count)| count);
        let why = commonest.map_or(String::new(), |(ending, _)| format!(": it {ending}"));
        Some(format!("has no defined result on the inputs that were tried{why}"))
    }

    fn search(
        &mut self,
        program: &Program,
        mut machine: Machine,
        variant: u64,
        allowance: &mut Allowance,
    ) -> Vec<Scenario> {
        let (lanes, size, literals) =
            (program.lanes(), program.steps.len() as u64, Literals::of(program));
        let share = if variant == 0 { 1 } else { OTHER_VARIANTS };
        let mut budget = LEAST_BUDGET.max(BUDGET_PER_STEP * size * lanes.min(4) as u64) / share;
        // Whatever it finds, the other variants are left as much again.
        let floor = allowance.steps / 2;
        let mut fuel = LEAST_FUEL.max(FUEL_PER_STEP * size) * lanes as u64;
        let (mut steering, mut waiting, mut scenarios) =
            (Steering::new(program), VecDeque::new(), Vec::new());
        let (edges, mut blind) = (reachable_edges(program), 0);
        for turn in 0.. {
            let is_open =
                self.results < FEW_RESULTS || edges.iter().any(|&edge| !steering.has_taken(edge));
            let wants_blind = blind < MAX_BLIND_INPUTS / share
                && (is_open || scenarios.len() < PLAIN_SCENARIOS / share as usize);
            let is_over = budget == 0 && (self.results >= FEW_RESULTS || allowance.steps <= floor);
            if is_over
                || allowance.is_spent()
                || scenarios.len() == MAX_SCENARIOS
                || self.unsupported.is_some() && turn >= 4
            {
                break;
            }
            let input = if wants_blind && (waiting.is_empty() || turn < 4 || turn % 3 == 0) {
                blind += 1;
                Input::new(blind - 1 + 64 * variant, program, &literals)
            } else {
                let Some(input) = waiting.pop_front() else { break };
                input
            };

            let mut device =
                Pipeline::new(program.launch, lanes, &program.resources, &input, Role::Reference);
            steering.begin_run();
            let run = machine.run(
                &mut device,
                Fuel { blocks: u64::MAX, steps: fuel.min(allowance.steps) },
                &mut steering,
            );
            let cost = run.steps + STEPS_PER_CELL * device.cells() as u64 + edges.len() as u64 / 8;
            allowance.spend(cost);
            budget = budget.saturating_sub(cost);
            if run.ending == Ending::OutOfFuel && self.results == 0 {
                fuel = (2 * fuel).min(MODULE_BUDGET / 8);
            }

            let footprint = Footprint::of(run, &device);
            if let Some(is_news) = self.take_in(&footprint)
                && (steering.keep_run() | is_news
                    || scenarios.len() < PLAIN_SCENARIOS / share as usize)
            {
                allowance.cells = allowance.cells.saturating_sub(device.cells());
                scenarios.push(Scenario {
                    input: device.settled_input(),
                    footprint,
                    edges: steering.edges().to_vec(),
                });
            }
            let steered = steering.steered(&device, MAX_WAITING.saturating_sub(waiting.len()));
            budget = budget.saturating_sub((steered.len() * device.cells()) as u64);
            waiting.extend(steered);
        }
        scenarios
    }

    /// `None` if the run is of no use. Else whether it has a defined result where none had one before.
    fn take_in(&mut self, footprint: &Footprint) -> Option<bool> {
        let run = footprint.run;
        if let Ending::Unsupported(opcode) = run.ending {
            self.unsupported = Some(opcode);
        }
        if !run.ending.is_proper() {
            let ending = if matches!(run.ending, Ending::OutOfFuel | Ending::OutOfMemory) {
                "spends its budget".to_owned()
            } else {
                ends(run.ending, 0)
            };
            *self.dropped.entry(ending).or_default() += 1;
            return None;
        }
        let (known, mut has_result, mut writes) = (self.defined.len(), false, false);
        for effect in &footprint.effects {
            let Some(destination) = effect.place.area.destination() else { continue };
            self.written.insert(destination);
            writes = true;
            if is_telling(effect.scalar, effect.value) {
                self.defined.insert(destination);
                has_result = true;
            }
        }
        self.results += usize::from(has_result);
        (has_result || !writes).then_some(self.defined.len() > known)
    }
}
