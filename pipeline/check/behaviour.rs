//! Holds what a skeleton's output does against what the skeleton did, on the same inputs.

use super::difference::{Difference, ends, name};
use super::explain::{Observed, explain};
use super::search;
use super::trace::Trace;
use crate::case::{Case, Inputs, Sample};
use crate::interpret::{self, BufferMachine, Ending, JUNK, Program};
use crate::interrupt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Behaviour {
    Same,
    Different(Difference),
    /// With the reason.
    Unchecked(String),
}

impl Behaviour {
    /// Of what has given the original's result on each of its inputs.
    pub(super) fn same_on(inputs: &Inputs) -> Self {
        match inputs.is_cut_short {
            true => Self::Unchecked(
                "the search for inputs ran out of budget before it had tried every edge".into(),
            ),
            false => Self::Same,
        }
    }
}

pub(super) fn in_buffer(sample: &Sample, buffer: impl Iterator<Item = u32>) -> Option<Difference> {
    let (at, (expected, actual)) =
        sample.output().zip(buffer).enumerate().find(|(_, (a, b))| a != b)?;
    let what =
        format!("the output leaves {actual} in word {at} where the original leaves {expected}");
    Some(Difference::on_buffer(what, &sample.input))
}

pub(crate) fn compare(case: &Case, output: &[u32]) -> Behaviour {
    let inputs = match search::inputs(case) {
        Ok(inputs) => inputs,
        Err(reason) => return Behaviour::Unchecked(format!("the skeleton {reason}")),
    };
    let program = match interpret::compile_for_buffer(output) {
        Ok(program) => program,
        Err(reason) => return Behaviour::Unchecked(format!("the output {reason}")),
    };
    let (mut machine, mut obstacle) = (BufferMachine::new(&program), None);
    for sample in &inputs.samples {
        if interrupt::requested() {
            return Behaviour::Unchecked("the check was interrupted".into());
        }
        for junk in JUNK {
            let run = machine.run(&sample.input, junk, fuel(sample.blocks, &program), &mut ());
            if let Ending::Unsupported(opcode) = run.ending {
                obstacle = Some(opcode);
            } else if difference(sample, (run.ending, run.blocks), machine.buffer()).is_some() {
                return Behaviour::Different(describe(case, &program, sample, junk));
            }
            if !run.has_read_junk {
                break;
            }
        }
    }
    match obstacle {
        Some(opcode) => Behaviour::Unchecked(format!(
            "the output runs {}, which the check cannot follow",
            name(opcode)
        )),
        None => Behaviour::same_on(inputs),
    }
}

/// How `output` differs on `sample`, or on a plainer input that shows a difference too.
fn describe(case: &Case, output: &Program, sample: &Sample, junk: u64) -> Difference {
    let mut machine = BufferMachine::new(output);
    let mut differ = |sample: &Sample| {
        let run = machine.run(&sample.input, junk, fuel(sample.blocks, output), &mut ());
        let mut found = difference(sample, (run.ending, run.blocks), machine.buffer())?;
        found
            .what
            .extend(run.has_read_junk.then(|| format!(", if undefined values are {junk:#x}")));
        (!matches!(run.ending, Ending::Unsupported(_))).then_some(found)
    };
    let plain = search::plainer(case, sample, |plainer| differ(plainer).is_some());
    let sample = plain.as_ref().unwrap_or(sample);
    let mut found = differ(sample).expect("it has differed on this input");
    let trace = Trace::of(output, &sample.input, junk, fuel(sample.blocks, output));
    explain(&mut found, case, sample, Observed::Trace(&trace));
    found
}

/// Enough for a tool that adds blocks freely, and even for one whose dispatch loop passes through
/// the whole function for each block of the original.
fn fuel(original_blocks: u64, output: &Program) -> u64 {
    const MAX_DISPATCH_FUEL: u64 = 4_000_000;
    let dispatch = original_blocks * output.blocks.len() as u64;
    200 + 20 * original_blocks + dispatch.min(MAX_DISPATCH_FUEL)
}

fn difference(
    sample: &Sample,
    end: (Ending, u64),
    buffer: impl Iterator<Item = u32>,
) -> Option<Difference> {
    if sample.ending != end.0 {
        let expected = ends(sample.ending, sample.blocks);
        let what = format!("the output {} where the original {expected}", ends(end.0, end.1));
        return Some(Difference::on_buffer(what, &sample.input));
    }
    in_buffer(sample, buffer)
}
