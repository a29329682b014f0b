//! Runs two modules on the same inputs, and says whether they behave alike.
//!
//! It reads raw words and shares nothing with the code that writes them. A module has one entry
//! point and one buffer of words, computes with 32-bit integers and booleans, and may have any
//! control flow. Whatever lies outside that makes the result unchecked, never different.

mod arithmetic;
mod compile;
mod layout;
mod machine;

use std::fmt;

use self::machine::{Ending, Program, Run};
use crate::interrupt;
use crate::skeleton::FIRST_THRESHOLD;

const INPUTS: u64 = 256;
/// An input on which the original runs more blocks than this is taken to loop, and is discarded.
const FUEL: u64 = 2000;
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
    what: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = if f.alternate() { self.input.len() } else { SHOWN_WORDS };
        let words: Vec<String> = self.input.iter().take(shown).map(u32::to_string).collect();
        let more = if self.input.len() > shown { ", ..." } else { "" };
        write!(f, "{}, on the input buffer [{}{more}]", self.what, words.join(", "))
    }
}

/// Whether `output` does what `original` does, on every input tried on which `original` ends.
pub(crate) fn compare(original: &[u32], output: &[u32]) -> Behaviour {
    match (compile::module(original), compile::module(output)) {
        (Ok(original), Ok(output)) => compare_programs(&original, &output),
        (Err(reason), _) => Behaviour::Unchecked(format!("the original {reason}")),
        (_, Err(reason)) => Behaviour::Unchecked(format!("the output {reason}")),
    }
}

fn compare_programs(original: &Program, output: &Program) -> Behaviour {
    let fuel = FUEL.max(2 * original.block_count());
    let mut behaviour = Behaviour::Unchecked("the original ends on no input".into());
    let mut obstacle = None;
    for seed in 0..INPUTS {
        if interrupt::requested() {
            return Behaviour::Unchecked("the check was interrupted".into());
        }
        let input = input(seed, original.buffer_words.max(FIRST_THRESHOLD));
        let expected = original.run(&input, fuel);
        match expected.ending {
            Ending::Returned | Ending::Killed => {}
            Ending::OutOfFuel | Ending::Unreachable | Ending::Undefined => continue,
            Ending::Unsupported(opcode) => {
                return Behaviour::Unchecked(format!("the original runs opcode {opcode}"));
            }
        }
        let actual = output.run(&input, output_fuel(expected.blocks, output));
        match actual.ending {
            Ending::Unsupported(opcode) => obstacle = Some(format!("runs opcode {opcode}")),
            Ending::Undefined => obstacle = Some("does something undefined".into()),
            _ => match difference(&expected, &actual) {
                Some(what) => return Behaviour::Different(Difference { input, what }),
                None => behaviour = Behaviour::Same,
            },
        }
    }
    obstacle.map_or(behaviour, |reason| Behaviour::Unchecked(format!("the output {reason}")))
}

/// Enough for a tool that adds blocks freely, and even for one whose dispatch loop passes through
/// the whole function for each block of the original.
fn output_fuel(original_blocks: u64, output: &Program) -> u64 {
    const MAX_DISPATCH_FUEL: u64 = 4_000_000;
    200 + 20 * original_blocks + (original_blocks * output.block_count()).min(MAX_DISPATCH_FUEL)
}

/// Random state, and thresholds that make each decision go either way at least an eighth of the time.
fn input(seed: u64, words: u32) -> Vec<u32> {
    const EIGHTH: u32 = 1 << 13;
    let word = |index: u32| {
        let random = split_mix(seed << 32 | u64::from(index));
        if index < FIRST_THRESHOLD { random } else { EIGHTH + random % (6 * EIGHTH) }
    };
    (0..words).map(word).collect()
}

/// SplitMix64's output function. Stored details name inputs, so no library's update may alter them.
fn split_mix(position: u64) -> u32 {
    let mut z = position.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    ((z ^ (z >> 31)) >> 32) as u32
}

fn difference(expected: &Run, actual: &Run) -> Option<String> {
    let ends = |run: &Run| match run.ending {
        Ending::Returned => format!("returns after {} blocks", run.blocks),
        Ending::Killed => format!("is killed after {} blocks", run.blocks),
        Ending::Unreachable => "reaches OpUnreachable".to_owned(),
        _ => format!("still runs after {} blocks", run.blocks),
    };
    if expected.ending != actual.ending {
        return Some(format!("the output {} where the original {}", ends(actual), ends(expected)));
    }
    let at = expected.buffer.iter().zip(&actual.buffer).position(|(left, right)| left != right)?;
    let (expected, actual) = (expected.buffer[at], actual.buffer[at]);
    Some(format!("the output leaves {actual} in word {at} where the original leaves {expected}"))
}

#[cfg(test)]
mod tests;
