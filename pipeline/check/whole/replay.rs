//! Runs an output's entry point on the original's scenarios.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::effects::{self, Alike};
use super::pairing::Pairing;
use crate::case::{Explored, Footprint, Scenario, Variant};
use crate::check::difference::{Difference, OTHER_BEHAVIOUR, Witness, ends, name};
use crate::interpret::{
    Destination, Doubt, Edge, Ending, EntryPoint, Fuel, JUNK, Machine, Pipeline, Program, Resource,
    Role, Shader, Usage, Varying,
};
use crate::interrupt;

/// For each step that the original took. A tool may turn a library call into a loop, or copy an array
/// for each use of it.
const FUEL_PER_STEP: u64 = 20;
/// For what a tool adds whatever the path, such as the zeroing of workgroup memory.
const FREE_FUEL: u64 = 2_000_000;
/// An output that runs out of memory is taken not to end, if the original touched no more cells than
/// this, which is a sixteenth of all.
const FEW_CELLS: usize = 1 << 13;
/// About 1.25 as a float of each width. Other junk is so large that its error would hide it.
const PLAIN_JUNK: u64 = 0x3ff3_c0ca_3f9e_3d0f;
/// How many places of an input a description holds.
const MAX_DESCRIBED: usize = 200;

/// What the scenarios have shown, where none has shown a difference.
#[derive(Default)]
pub(super) struct Agreement {
    /// How many ran alike, with the original's edges that those took, and where they compared a result.
    pub(super) scenarios: usize,
    /// Whether each ran alike, with nothing unknown in the output alone.
    pub(super) is_complete: bool,
    /// How many of those that ran alike left something unknown in the output alone.
    pub(super) partial: usize,
    pub(super) edges: FxHashSet<Edge>,
    pub(super) checked: BTreeSet<Destination>,
    pub(super) doubts: BTreeSet<String>,
    /// Why one has shown nothing, as the rest of a sentence about the output.
    pub(super) inconclusive: Option<String>,
}

pub(super) struct Replay<'a> {
    /// Each of the original's, with the output's program for it, and whether that has all its constants.
    variants: Vec<(&'a Variant, Program, bool)>,
    /// The steps that are left for all the runs of the output.
    budget: &'a mut u64,
}

/// How one scenario went.
enum Trial {
    Alike(Alike),
    /// With its signature, and what differs.
    Differs(&'static str, String),
    Inconclusive(String),
    Unchecked(String),
}

impl<'a> Replay<'a> {
    pub(super) fn new(
        explored: &'a Explored,
        output: &Shader,
        entry_point: &EntryPoint,
        budget: &'a mut u64,
    ) -> Result<Self, &'static str> {
        if *budget == 0 {
            return Err("has spent its budget of steps");
        }
        let (mut variants, mut constants) = (Vec::new(), None);
        for variant in &explored.variants {
            let program = output.compile(entry_point, &variant.specialization);
            *budget = budget
                .saturating_sub(program.as_ref().map_or(Program::MAX_WORK, |it| it.work) as u64);
            if variant.specialization.is_empty() {
                variants.push((variant, program?, true));
            } else if let Ok(program) = program {
                // A tool may fix a constant at its default, or drop one that is unused.
                let constants = constants.get_or_insert_with(|| output.spec_constants(entry_point));
                let has_all = variant
                    .specialization
                    .keys()
                    .all(|id| constants.iter().any(|it| it.spec_id == *id));
                variants.push((variant, program, has_all));
            }
        }
        Ok(Self { variants, budget })
    }

    pub(super) fn resources(&self) -> &[Resource] {
        &self.variants[0].1.resources
    }

    pub(super) fn under(&mut self, pairing: &Pairing) -> Result<Agreement, Difference> {
        let mut agreement = Agreement { is_complete: true, ..Agreement::default() };
        for (variant, program, has_all_constants) in &self.variants {
            let Some(mut runner) = Runner::new(variant, program, pairing, self.budget) else {
                agreement.doubts.insert("the output is too large to run".to_owned());
                continue;
            };
            for scenario in &variant.scenarios {
                let trial = runner.settle(scenario);
                agreement.is_complete &=
                    matches!(trial, Trial::Alike(Alike { has_unknown: false, .. }));
                match trial {
                    Trial::Alike(Alike { checked, lacking, has_unknown }) => {
                        agreement.scenarios += 1;
                        agreement.partial += usize::from(has_unknown);
                        agreement.edges.extend(&scenario.edges);
                        agreement.checked.extend(checked);
                        agreement.doubts.extend(
                            lacking.map(|it| format!("the output lacks its output {}", it.name)),
                        );
                        let relies_on_it = scenario.footprint.doubt.is_none()
                            && runner.doubt == Some(Doubt::Meeting);
                        if relies_on_it
                            && variant.program.launch.reconverges_maximally
                            && !program.launch.reconverges_maximally
                        {
                            agreement
                                .doubts
                                .insert("the output has lost MaximallyReconvergesKHR".to_owned());
                        }
                    }
                    Trial::Differs(..) if !has_all_constants => break,
                    Trial::Differs(signature, what) => {
                        return Err(Difference::new(what, signature, witness(variant, scenario)));
                    }
                    Trial::Inconclusive(reason) => agreement.inconclusive = Some(reason),
                    Trial::Unchecked(reason) => drop(agreement.doubts.insert(reason)),
                }
            }
        }
        Ok(agreement)
    }
}

/// The original again, on an input that it ends on.
fn run_original<'a>(
    variant: &'a Variant,
    scenario: &'a Scenario,
    role: Role,
) -> Option<(Footprint, Pipeline<'a>)> {
    let (program, lanes) = (&variant.program, variant.program.lanes());
    let mut device =
        Pipeline::new(program.launch, lanes, &program.resources, &scenario.input, role);
    let fuel = Fuel { blocks: u64::MAX, steps: scenario.footprint.run.steps };
    let run = Machine::new(program, lanes)?.run(&mut device, fuel, &mut ());
    run.ending.is_proper().then(|| (Footprint::of(run, &device), device))
}

fn witness(variant: &Variant, scenario: &Scenario) -> Witness {
    let constants = variant.specialization.iter().map(|(id, bits)| format!("SpecId {id} = {bits}"));
    let mut parts = Vec::from_iter(constants);
    if let Some((_, device)) = run_original(variant, scenario, Role::Reference) {
        let read = device.sources().take(MAX_DESCRIBED);
        parts.extend(
            read.map(|it| format!("{} = {}", it.place, effects::shown(it.scalar, it.value))),
        );
    }
    Witness::Places(parts)
}

/// The output's program for one variant, under one pairing.
struct Runner<'a> {
    variant: &'a Variant,
    program: &'a Program,
    machine: Machine<'a>,
    resources: Vec<Resource>,
    outputs: FxHashSet<Varying>,
    budget: &'a mut u64,
    /// That of its last run.
    doubt: Option<Doubt>,
}

impl<'a> Runner<'a> {
    fn new(
        variant: &'a Variant,
        program: &'a Program,
        pairing: &Pairing,
        budget: &'a mut u64,
    ) -> Option<Self> {
        let mut outputs = FxHashSet::default();
        for resource in &program.resources {
            if let Usage::Output(varyings) = &resource.usage {
                outputs.extend(varyings);
            }
        }
        let machine = Machine::new(program, variant.program.lanes())?;
        *budget = budget.saturating_sub((variant.program.lanes() * program.image.len()) as u64);
        let resources = pairing.translate(&program.resources, &variant.program.resources);
        Some(Self { variant, program, machine, resources, outputs, budget, doubt: None })
    }

    /// A difference counts only if it remains once all that another device might do otherwise is
    /// taken as unknown.
    fn settle(&mut self, scenario: &Scenario) -> Trial {
        let first = self.against(scenario, &scenario.footprint);
        let (Trial::Differs(..), Some(doubt)) = (&first, scenario.footprint.doubt) else {
            return first;
        };
        if let Some((strict, _)) = run_original(self.variant, scenario, Role::StrictReference)
            && let again @ Trial::Differs(..) = self.against(scenario, &strict)
        {
            return again;
        }
        Trial::Unchecked(
            match doubt {
                Doubt::Meeting => {
                    "the results differ where lanes may meet earlier or later than before"
                }
                Doubt::Order => "the results differ where they depend on the order of atomics",
                Doubt::Access => {
                    "the results differ on an input with a data race or a misaligned address"
                }
            }
            .to_owned(),
        )
    }

    fn against(&mut self, scenario: &Scenario, expected: &Footprint) -> Trial {
        let (launch, lanes) = (self.variant.program.launch, expected.discarded.len());
        let steps =
            FREE_FUEL + FUEL_PER_STEP * expected.run.steps.max(self.program.steps.len() as u64);
        let mut trial = None;
        for junk in [JUNK[0], JUNK[1], PLAIN_JUNK] {
            if *self.budget == 0 || interrupt::requested() {
                return Trial::Unchecked("the output has spent its budget of steps".to_owned());
            }
            let role = Role::Candidate(junk);
            let mut device = Pipeline::new(launch, lanes, &self.resources, &scenario.input, role);
            let fuel = Fuel { blocks: u64::MAX, steps: steps.min(*self.budget) };
            let run = self.machine.run(&mut device, fuel, &mut ());
            (*self.budget, self.doubt) = (self.budget.saturating_sub(run.steps), device.doubt());
            let ending = |signature| {
                let (old, new) =
                    (ends(expected.run.ending, expected.run.blocks), ends(run.ending, run.blocks));
                Trial::Differs(signature, format!("the output {new} where the original {old}"))
            };
            let this = match run.ending {
                Ending::Unsupported(opcode) => Trial::Unchecked(format!(
                    "the output uses {}, which the check cannot follow",
                    name(opcode)
                )),
                Ending::OutOfFuel if fuel.steps < steps => {
                    Trial::Unchecked("the output has spent its budget of steps".to_owned())
                }
                Ending::OutOfMemory if expected.cells > FEW_CELLS => {
                    Trial::Unchecked("the output has spent its budget of memory".to_owned())
                }
                Ending::Undecided => Trial::Inconclusive(ends(run.ending, run.blocks)),
                Ending::OutOfFuel | Ending::OutOfMemory => ending("the output does not end"),
                Ending::Unreachable | Ending::Trapped | Ending::Divergent => {
                    ending("the output has undefined behaviour")
                }
                Ending::Returned | Ending::Stopped(_) => {
                    match effects::compare(expected, &device, |varying| {
                        self.outputs.contains(&varying)
                    }) {
                        Ok(alike) => Trial::Alike(alike),
                        Err(what) => Trial::Differs(OTHER_BEHAVIOUR, what),
                    }
                }
            };
            match this {
                Trial::Differs(signature, what) if run.has_read_junk => {
                    return Trial::Differs(
                        signature,
                        format!("{what}, if undefined values are {junk:#x}"),
                    );
                }
                Trial::Differs(..) => return this,
                _ if !run.has_read_junk && !device.has_drawn() => return this,
                _ => trial = trial.or(Some(this)),
            }
        }
        trial.expect("there is junk to try")
    }
}
