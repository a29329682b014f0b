//! Where two modules part ways, in words.

use std::fmt;

use rspirv::spirv::Op;

use crate::interpret::Ending;
use crate::spirv::Id;

/// How much of an input a one-line description shows.
const SHOWN_WORDS: usize = 32;
const SHOWN_PLACES: usize = 4;

/// The signature of a difference that has no explanation.
pub(crate) const OTHER_BEHAVIOUR: &str = "the output behaves differently";

/// What first goes otherwise in a skeleton's output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Misstep {
    Skipped,
    Repeated,
    Stray,
    DeadCode,
    Endless,
    WrongValue,
}

impl Misstep {
    pub(super) fn signature(self) -> &'static str {
        match self {
            Self::Skipped => "a block is skipped",
            Self::Repeated => "a block runs too often",
            Self::Stray => "a block runs that should not",
            Self::DeadCode => "an unreachable block runs",
            Self::Endless => "a loop does not end",
            Self::WrongValue => "a value arrives wrong",
        }
    }
}

/// A misstep at one block of the skeleton.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Deviation {
    pub(super) misstep: Misstep,
    pub(crate) block: Id,
    pub(super) role: &'static str,
}

impl Deviation {
    /// The number of the block that a detail blames.
    pub(crate) fn block_in(detail: &str) -> Option<&str> {
        Some(detail.split_once(" (%")?.1.split_once(')')?.0)
    }

    /// What happens to the block, as a note in its picture.
    pub(crate) fn predicate(self) -> &'static str {
        match self.misstep {
            Misstep::Skipped => "is skipped",
            Misstep::Repeated => "runs too often",
            Misstep::Stray | Misstep::DeadCode => "runs though it should not",
            Misstep::Endless => "heads a loop that does not end",
            Misstep::WrongValue => "gets a wrong value",
        }
    }
}

impl fmt::Display for Deviation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}) {}", self.role, self.block, self.predicate())
    }
}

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
    pub(crate) deviation: Option<Deviation>,
    /// The blocks that a skeleton runs on the witness.
    pub(crate) path: Vec<Id>,
}

impl Difference {
    pub(super) fn new(what: String, signature: &'static str, witness: Witness) -> Self {
        Self { what, signature, witness, deviation: None, path: Vec::new() }
    }

    pub(super) fn on_buffer(what: String, input: &[u32]) -> Self {
        Self::new(what, OTHER_BEHAVIOUR, Witness::Buffer(input.to_vec()))
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(deviation) = self.deviation {
            write!(f, "{deviation}: ")?;
        }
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
    let blocks = crate::plural::counted(blocks, "block");
    match ending {
        Ending::Returned => format!("returns after {blocks}"),
        Ending::Stopped(opcode) => format!("ends in {} after {blocks}", name(opcode)),
        Ending::Unreachable => "reaches OpUnreachable".to_owned(),
        Ending::Trapped => "indexes out of bounds, divides by zero or recurses".to_owned(),
        Ending::Divergent => "reaches a barrier with only some of its lanes".to_owned(),
        Ending::Undecided => "branches on an undefined or imprecise value".to_owned(),
        Ending::OutOfMemory => {
            format!("has touched more memory than a run may after {blocks}")
        }
        Ending::OutOfFuel | Ending::Unsupported(_) => format!("still runs after {blocks}"),
    }
}
