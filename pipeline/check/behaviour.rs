//! Holds what a module does against what its original did, on the original's inputs.

use std::fmt;

use rspirv::spirv::Op;

use super::search;
use crate::case::{Case, Inputs, Sample};
use crate::interpret::{self, Ending, JUNK, Machine, Program};
use crate::interrupt;

/// How many words of an input a one-line description shows.
const SHOWN_WORDS: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Behaviour {
    Same,
    Different(Difference),
    /// With the reason.
    Unchecked(String),
}

/// An input on which two modules part ways. The alternate format, `{:#}`, shows all of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Difference {
    /// The buffer before the run.
    input: Vec<u32>,
    pub(super) what: String,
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

impl Difference {
    pub(super) fn in_buffer(sample: &Sample, buffer: impl Iterator<Item = u32>) -> Option<Self> {
        let (at, (expected, actual)) =
            sample.output().zip(buffer).enumerate().find(|(_, (a, b))| a != b)?;
        let what =
            format!("the output leaves {actual} in word {at} where the original leaves {expected}");
        Some(Self { input: sample.input.clone(), what })
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = if f.alternate() { self.input.len() } else { SHOWN_WORDS };
        let words: Vec<String> = self.input.iter().take(shown).map(u32::to_string).collect();
        let more = if self.input.len() > shown { ", ..." } else { "" };
        write!(f, "{}, on the input buffer [{}{more}]", self.what, words.join(", "))
    }
}

pub(crate) fn compare(case: &Case, output: &[u32]) -> Behaviour {
    let inputs = match search::inputs(case) {
        Ok(inputs) => inputs,
        Err(reason) => return Behaviour::Unchecked(format!("the skeleton {reason}")),
    };
    let program = match interpret::compile(output) {
        Ok(program) => program,
        Err(reason) => return Behaviour::Unchecked(format!("the output {reason}")),
    };
    let (mut machine, mut obstacle) = (Machine::new(&program), None);
    for sample in &inputs.samples {
        if interrupt::requested() {
            return Behaviour::Unchecked("the check was interrupted".into());
        }
        for junk in JUNK {
            let run = machine.run(&sample.input, junk, fuel(sample.blocks, &program), &mut ());
            if let Ending::Unsupported(opcode) = run.ending {
                obstacle = Some(opcode);
            } else if let Some(mut found) =
                difference(sample, (run.ending, run.blocks), machine.buffer())
            {
                found.what.extend(
                    run.has_read_junk.then(|| format!(", if undefined values are {junk:#x}")),
                );
                return Behaviour::Different(found);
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

/// Enough for a tool that adds blocks freely, and even for one whose dispatch loop passes through
/// the whole function for each block of the original.
fn fuel(original_blocks: u64, output: &Program) -> u64 {
    const MAX_DISPATCH_FUEL: u64 = 4_000_000;
    let dispatch = original_blocks * output.blocks.len() as u64;
    200 + 20 * original_blocks + dispatch.min(MAX_DISPATCH_FUEL)
}

fn name(opcode: u16) -> String {
    Op::from_u32(opcode.into()).map_or(format!("opcode {opcode}"), |op| format!("Op{op:?}"))
}

fn difference(
    sample: &Sample,
    end: (Ending, u64),
    buffer: impl Iterator<Item = u32>,
) -> Option<Difference> {
    let ends = |(ending, blocks)| match ending {
        Ending::Returned => format!("returns after {blocks} blocks"),
        Ending::Stopped(opcode) => format!("ends in {} after {blocks} blocks", name(opcode)),
        Ending::Unreachable => "reaches OpUnreachable".to_owned(),
        Ending::Trapped => "indexes out of bounds, divides by zero or recurses".to_owned(),
        Ending::OutOfFuel | Ending::Unsupported(_) => format!("still runs after {blocks} blocks"),
    };
    if sample.ending != end.0 {
        let expected = ends((sample.ending, sample.blocks));
        let what = format!("the output {} where the original {expected}", ends(end));
        return Some(Difference { input: sample.input.clone(), what });
    }
    Difference::in_buffer(sample, buffer)
}
