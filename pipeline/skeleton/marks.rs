//! What a skeleton keeps of merge instructions and terminators, besides their targets.

use rspirv::spirv::{LoopControl, Op, SelectionControl};

use super::classify;
use super::kind::{LOOP_COUNTS, LOOP_HINTS};
use super::shape::{Header, Literals, Stop};
use super::value_type::Width;
use crate::flow::Function;
use crate::spirv::{Block, Instruction, Module, Terminator};

/// Where a literal stops fitting a narrower or a signed type, the furthest first.
const BORDERS: [i128; 8] = [-(1 << 31), 0, 1 << 63, 1 << 32, 1 << 31, 1 << 16, 1 << 15, 1 << 7];

/// Vendors' controls are dropped, as each needs an extension.
pub(super) fn header(function: &Function, block: Block) -> Option<Header> {
    let merge = function.merge(block)?;
    let instruction = function.module().at(function.data(block).end);
    let control = match merge.continue_target() {
        Some(_) => true_of_any_loop(instruction.id(3).0 & (LOOP_HINTS | LOOP_COUNTS)),
        None => instruction.id(2).0 & SelectionControl::all().bits(),
    };
    Some(Header { merge: merge.block(), continue_target: merge.continue_target(), control })
}

/// A skeleton's iterations depend on each other, so it can promise only the least distance.
fn true_of_any_loop(control: u32) -> u32 {
    let mut control = LoopControl::from_bits_retain(control);
    if control.contains(LoopControl::DEPENDENCY_INFINITE) {
        control.remove(LoopControl::DEPENDENCY_INFINITE);
        control.insert(LoopControl::DEPENDENCY_LENGTH);
    }
    control.bits()
}

/// Literals in a row that cross the same border as the switch's own, and are none of its numbers.
pub(super) fn literals<'a>(module: &Module<'a>, switch: Instruction<'a>) -> Literals {
    let width = module.type_of(switch.id(1)).map_or(Width::PLAIN, |ty| classify::width(module, ty));
    let number = |(words, _): (&[u32], _)| {
        let bits =
            width.extended(words.iter().rev().fold(0, |high, &low| high << 32 | u64::from(low)));
        if width.is_signed { i128::from(bits.cast_signed()) } else { i128::from(bits) }
    };
    let numbers: Vec<i128> = module.cases(switch).map(number).collect();
    let first = BORDERS.into_iter().find_map(|border| {
        let below = numbers.iter().filter(|&&number| number < border).count();
        let is_crossed = if border <= 0 { below > 0 } else { below < numbers.len() };
        // The small borders matter only as a narrow type's sign bit.
        let matters = border <= 0 || border >= 1 << 16 || border == 1 << (width.bits - 1);
        (is_crossed && matters).then_some((border - below as i128) as u64)
    });
    Literals { width, first: first.unwrap_or(0) }
}

fn stop(terminator: Instruction) -> Option<Stop> {
    Some(match terminator.op()? {
        Op::Kill => Stop::Kill,
        Op::TerminateInvocation => Stop::TerminateInvocation,
        Op::IgnoreIntersectionKHR => Stop::IgnoreIntersection,
        Op::TerminateRayKHR => Stop::TerminateRay,
        Op::EmitMeshTasksEXT => Stop::EmitMeshTasks,
        _ => return None,
    })
}

/// The terminators of the function that end the invocation.
fn ends<'a>(function: &Function<'a>) -> impl Iterator<Item = Instruction<'a>> {
    let stops = function.blocks().filter(|&block| function.terminator(block) == Terminator::Stop);
    let stops = stops.map(|block| function.terminator_instruction(block));
    stops.filter(|last| !matches!(last.op(), Some(Op::Return | Op::ReturnValue | Op::Unreachable)))
}

/// What each such terminator becomes. One that is unknown, or that the stage of the first cannot
/// have, becomes the first.
pub(super) fn stops(function: &Function) -> impl Fn(Instruction) -> Stop + use<> {
    let first = ends(function).find_map(stop).unwrap_or(Stop::Kill);
    move |last| stop(last).filter(|stop| stop.stage() == first.stage()).unwrap_or(first)
}

/// The names of the function's terminators that no skeleton can have.
pub(crate) fn replaced_terminators(function: &Function) -> Vec<String> {
    let mut names =
        Vec::from_iter(ends(function).filter(|&it| stop(it).is_none()).map(Instruction::name));
    names.sort_unstable();
    names.dedup();
    names
}
