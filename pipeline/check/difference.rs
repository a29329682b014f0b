//! Where two modules part ways, in words.

use std::fmt;

use rspirv::spirv::Op;

use crate::interpret::Ending;

/// How much of an input a one-line description shows.
const SHOWN_WORDS: usize = 32;
const SHOWN_PLACES: usize = 4;

pub(super) const OTHER_BEHAVIOUR: &str = "the output behaves differently";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Witness {
    /// A skeleton's buffer before the run.
    Buffer(Vec<u32>),
    /// Each place that a real shader reads, with its value.
    Places(Vec<String>),
}

/// The alternate format, `{:#}`, shows all of its input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Difference {
    pub(super) what: String,
    pub(super) signature: &'static str,
    pub(super) witness: Witness,
}

impl Difference {
    pub(super) fn on_buffer(what: String, input: &[u32]) -> Self {
        Self { what, signature: OTHER_BEHAVIOUR, witness: Witness::Buffer(input.to_vec()) }
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (noun, mut parts, separator, shown) = match &self.witness {
            Witness::Buffer(words) => (
                "input buffer",
                Vec::from_iter(words.iter().map(u32::to_string)),
                ", ",
                SHOWN_WORDS,
            ),
            Witness::Places(places) if places.is_empty() => return f.write_str(&self.what),
            Witness::Places(places) => ("input", places.clone(), "; ", SHOWN_PLACES),
        };
        if parts.len() > shown && !f.alternate() {
            parts.splice(shown.., ["...".to_owned()]);
        }
        write!(f, "{}, on the {noun} [{}]", self.what, parts.join(separator))
    }
}

pub(super) fn name(opcode: u16) -> String {
    Op::from_u32(opcode.into()).map_or(format!("opcode {opcode}"), |op| format!("Op{op:?}"))
}

/// As the rest of a sentence about a module.
pub(super) fn ends(ending: Ending, blocks: u64) -> String {
    match ending {
        Ending::Returned => format!("returns after {blocks} blocks"),
        Ending::Stopped(opcode) => format!("ends in {} after {blocks} blocks", name(opcode)),
        Ending::Unreachable => "reaches OpUnreachable".to_owned(),
        Ending::Trapped => "indexes out of bounds, divides by zero or recurses".to_owned(),
        Ending::Divergent => "reaches a barrier with only some of its lanes".to_owned(),
        Ending::Undecided => "branches on an undefined or imprecise value".to_owned(),
        Ending::OutOfMemory => {
            format!("has touched more memory than a run may after {blocks} blocks")
        }
        Ending::OutOfFuel | Ending::Unsupported(_) => format!("still runs after {blocks} blocks"),
    }
}
