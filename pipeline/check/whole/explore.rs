//! Gives each entry point of a real shader its scenarios, within one budget for the module.

use fastrand::Rng;
use rspirv::spirv::ExecutionModel;

use super::record::Record;
use super::search::{Allowance, Search};
use crate::case::{Case, Explored, Variant};
use crate::interpret::{EntryPoint, Kind, Program, Shader, SpecConstant, Specialization};

/// The steps that a module's search may take, whatever it has found.
const MODULE_BUDGET: u64 = 40_000_000;
/// Of all the scenarios of a module, which are held in memory.
const MAX_CELLS: usize = 1 << 18;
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
        let program = shader.compile(entry_point, &specialization);
        allowance.spend(program.as_ref().map_or(Program::MAX_WORK, |it| it.work) as u64);
        let mut program = match program {
            Err(reason) if number == 0 => return Err(reason.to_owned()),
            Err(_) => continue,
            Ok(program) => program,
        };
        program.retype_loads();
        allowance.spend((program.lanes().min(1 << 10) * program.image.len()) as u64 / 4);
        let scenarios =
            match Search::new(&program, number, if number == 0 { 1 } else { OTHER_VARIANTS }) {
                Some(search) => search.run(&mut record, allowance),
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
