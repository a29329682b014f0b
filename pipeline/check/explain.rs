//! Says what first went otherwise in a skeleton's output, in the skeleton's own blocks.
//!
//! The output's blocks are the tool's, so they name nothing. Instead, one edge of the skeleton at a
//! time is sent to another block, until the skeleton does what the output did. That run then tells
//! which of its blocks the output's stores stand for.

use super::difference::{Deviation, Difference, Misstep};
use super::trace::{Event, Trace};
use crate::case::{Case, Sample};
use crate::flow::Function;
use crate::index::Key;
use crate::interpret::{self, Ending, JUNK, Label, Program};
use crate::interrupt;
use crate::spirv::Id;

/// The steps of all the runs with a changed edge.
const BUDGET: u64 = 10_000_000;

/// What is known of the output's run.
pub(super) enum Observed<'a> {
    Trace(&'a Trace),
    /// All that a driver gives back.
    Buffer(&'a [u32]),
}

/// Adds the skeleton's path and, if that can be told, what first went otherwise on it.
pub(super) fn explain(difference: &mut Difference, case: &Case, sample: &Sample, seen: Observed) {
    let Ok(mut program) = interpret::compile_for_buffer(case.words()) else { return };
    let expected = Trace::of(&program, &sample.input, JUNK[0], sample.blocks);
    let path = expected.path(&program);
    difference.path = path.iter().map(|&block| Id(program.ids[block])).collect();
    let agreed = if let Observed::Trace(actual) = seen { expected.agreement(actual) } else { 0 };
    let module = case.module();
    let Some(function) = &case.functions(&module).next() else { return };

    let found = match seen {
        Observed::Trace(actual) if actual.ending == Ending::OutOfFuel => {
            let end = expected.events.get(agreed).map_or(usize::MAX, |event| event.2 + 1);
            Some((Misstep::Endless, only_loop(function, difference.path.iter().take(end))))
        }
        _ => {
            let imitation = imitate(&mut program, sample, &expected, agreed, &seen);
            let found = match (imitation, seen) {
                (Some(imitation), _) => compare(&expected, &imitation),
                (None, Observed::Trace(actual)) => compare_events(&expected, actual),
                (None, Observed::Buffer(_)) => None,
            };
            found.and_then(|(misstep, block)| refine(function, misstep, Id(program.ids[block])))
        }
    };
    if let Some((misstep, block)) = found {
        difference.signature = misstep.signature();
        difference.deviation = block.map(|block| deviation(function, misstep, block));
    }
}

/// The header of the one loop among these blocks. Of several, any may be the one that does not end.
fn only_loop<'a>(function: &Function, path: impl Iterator<Item = &'a Id>) -> Option<Id> {
    let heads_loop = |id| function.block_of(id).is_some_and(|it| function.shape().heads_loop(it));
    let mut headers = path.copied().filter(|&id| heads_loop(id));
    let first = headers.next()?;
    headers.all(|other| other == first).then_some(first)
}

/// The run with one changed edge that does what the output did, or else follows it furthest beyond
/// the `agreed` events.
fn imitate(
    program: &mut Program,
    sample: &Sample,
    expected: &Trace,
    agreed: usize,
    seen: &Observed,
) -> Option<Trace> {
    let start = agreed.checked_sub(1).map_or(0, |last| expected.events[last].2);
    let end = match seen {
        Observed::Trace(_) => expected.events.get(agreed)?.2,
        Observed::Buffer(_) => expected.edges.len(),
    };
    let mut suspects = expected.edges[start..end].to_vec();
    suspects.sort_unstable();
    suspects.dedup();

    let (blocks, mut budget) = (program.blocks.len(), BUDGET);
    let (mut best, mut furthest) = (None, agreed);
    // A wrong edge mostly leads to a block near the right one.
    let offsets = (1..blocks.cast_signed()).flat_map(|distance| [distance, -distance]);
    for offset in offsets {
        for &edge in &suspects {
            let right = program.edges[edge].1;
            let wrong = right.index().checked_add_signed(offset).filter(|&it| it < blocks);
            let Some(wrong) = wrong else { continue };
            if budget == 0 || interrupt::requested() {
                return best;
            }
            program.edges[edge].1 = Label::new(wrong);
            let run = Trace::of(program, &sample.input, JUNK[0], 2 * sample.blocks + blocks as u64);
            program.edges[edge].1 = right;
            budget = budget.saturating_sub(run.steps + program.image.len() as u64);
            let (is_same, agreement) = match *seen {
                Observed::Trace(actual) => {
                    let agreement = run.agreement(actual);
                    (agreement == actual.events.len(), agreement)
                }
                Observed::Buffer(buffer) => (run.ending.is_proper() && run.buffer == buffer, 0),
            };
            if is_same {
                return Some(run);
            } else if agreement > furthest {
                (best, furthest) = (Some(run), agreement);
            }
        }
    }
    best
}

/// Of two runs of the skeleton.
fn compare(expected: &Trace, actual: &Trace) -> Option<(Misstep, Label)> {
    let at = expected.agreement(actual);
    let ran_before = |block| (0..at).any(|event| actual.block_of(event) == Some(block));
    let comes_later =
        |block| (at..expected.events.len()).any(|event| expected.block_of(event) == Some(block));
    match (expected.block_of(at), actual.block_of(at)) {
        (None, None) => None,
        (Some(right), None) => Some((Misstep::Skipped, right)),
        (Some(right), Some(wrong)) if right == wrong => Some((Misstep::WrongValue, right)),
        (Some(right), Some(wrong))
            if comes_later(wrong) && actual.block_of(at + 1) != Some(right) =>
        {
            Some((Misstep::Skipped, right))
        }
        (_, Some(wrong)) if ran_before(wrong) => Some((Misstep::Repeated, wrong)),
        (_, Some(wrong)) => Some((Misstep::Stray, wrong)),
    }
}

/// What the output's own events show, where no changed edge leads to them.
fn compare_events(expected: &Trace, actual: &Trace) -> Option<(Misstep, Label)> {
    let at = expected.agreement(actual);
    let (&(right, block, _), &(wrong, ..)) = expected.events.get(at).zip(actual.events.get(at))?;
    // An optimizer may drop a store that a later one overwrites.
    let is_early = expected.events[at..].iter().any(|later| later.0 == wrong);
    match (right, wrong) {
        (_, Event::End(Ending::Returned)) => Some((Misstep::Skipped, block)),
        (Event::Store { word, .. }, Event::Store { word: other, .. }) if word == other => {
            (!is_early).then_some((Misstep::WrongValue, block))
        }
        _ => None,
    }
}

/// Holds a finding against what the block is. One that the function lacks is its caller's.
fn refine(function: &Function, misstep: Misstep, id: Id) -> Option<(Misstep, Option<Id>)> {
    let Some(block) = function.block_of(id) else { return Some((misstep, None)) };
    let takes_values = function.data(block).phis > 0 || !function.uses(block).is_empty();
    match misstep {
        Misstep::Stray if !function.is_reachable(block) => Some((Misstep::DeadCode, Some(id))),
        Misstep::WrongValue if !takes_values => None,
        _ => Some((misstep, Some(id))),
    }
}

fn deviation(function: &Function, misstep: Misstep, block: Id) -> Deviation {
    let role = function.block_of(block).map(|block| function.roles()[block].0);
    Deviation { misstep, block, role: role.map_or("the block", |role| role.describe()) }
}
