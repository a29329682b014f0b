//! A module as steps on scalars.

use std::ops::Range;

use rspirv::spirv::Op;

use super::Arithmetic;
use crate::index::{IndexVec, Key, define_key};

pub(crate) type Slot = u32;

define_key! {
    /// A block of any function.
    pub(crate) struct Label;
}

define_key! {
    /// One way out of a block. Each case of a switch is one, and its default is the last.
    pub(crate) struct Edge;
}

/// A slot holds its scalar without sign extension.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Step {
    Copy {
        to: Slot,
        from: Slot,
    },
    /// `bits` is the width of the operands, and `result_bits` that of the result.
    Compute {
        to: Slot,
        op: Arithmetic,
        left: Slot,
        right: Slot,
        bits: u8,
        result_bits: u8,
    },
    Select {
        to: Slot,
        condition: Slot,
        if_true: Slot,
        if_false: Slot,
    },
    Undefined {
        to: Slot,
        bits: u8,
    },
    Load {
        to: Slot,
        pointer: Slot,
        offset: u16,
        bits: u8,
    },
    Store {
        pointer: Slot,
        offset: u16,
        from: Slot,
    },
    /// Moves a pointer to an element.
    Index {
        to: Slot,
        base: Slot,
        index: Slot,
        stride: u16,
        count: u32,
    },
    /// A variable comes to life, and holds nothing yet.
    Forget {
        first: Slot,
        count: u16,
    },
    BufferLength {
        to: Slot,
    },
    /// The run goes on, and no longer changes the buffer.
    Demote,
    Call(Label),
    Jump(Edge),
    /// Along this edge if the condition holds, and else along the next.
    Branch {
        condition: Slot,
        if_true: Edge,
    },
    Switch {
        selector: Slot,
        table: u32,
        default: Edge,
    },
    Return,
    End(Ending),
}

impl Step {
    /// The slots that it reads, other than through a pointer.
    pub(crate) fn operands(self) -> [Option<Slot>; 3] {
        match self {
            Self::Copy { from: only, .. }
            | Self::Load { pointer: only, .. }
            | Self::Branch { condition: only, .. }
            | Self::Switch { selector: only, .. } => [Some(only), None, None],
            Self::Compute { left, right, .. }
            | Self::Store { pointer: left, from: right, .. }
            | Self::Index { base: left, index: right, .. } => [Some(left), Some(right), None],
            Self::Select { condition, if_true, if_false, .. } => {
                [condition, if_true, if_false].map(Some)
            }
            _ => [None; 3],
        }
    }

    /// The slot that it writes, other than through a pointer.
    pub(crate) fn result(self) -> Option<Slot> {
        match self {
            Self::Copy { to, .. }
            | Self::Compute { to, .. }
            | Self::Select { to, .. }
            | Self::Undefined { to, .. }
            | Self::Load { to, .. }
            | Self::Index { to, .. }
            | Self::BufferLength { to } => Some(to),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Returned,
    /// By this terminator. `OpTerminateInvocation`, and a return after a demotion, count as `OpKill`.
    Stopped(u16),
    Unreachable,
    OutOfFuel,
    /// By a division by zero, an access out of bounds, or recursion.
    Trapped,
    /// At an instruction that the machine does not know.
    Unsupported(u16),
}

impl Ending {
    pub(super) const KILLED: Self = Self::Stopped(Op::Kill as u16);

    /// Whether SPIR-V says what the run leaves.
    pub(crate) fn is_proper(self) -> bool {
        matches!(self, Self::Returned | Self::Stopped(_))
    }
}

pub(crate) struct Program {
    /// The slots before the first run. The buffer follows them.
    pub(crate) image: Vec<u64>,
    /// Whether each slot keeps its value from the image.
    pub(crate) is_constant: Vec<bool>,
    /// The slots of `Private` variables, which each run sets anew.
    pub(super) privates: Vec<Slot>,
    pub(crate) steps: Vec<Step>,
    /// The last step of each block leaves it.
    pub(crate) blocks: IndexVec<Label, Range<usize>>,
    /// From and to. Those of one block are in a row.
    pub(crate) edges: IndexVec<Edge, (Label, Label)>,
    /// The cases of each switch, in order of their literals.
    pub(super) tables: Vec<Vec<(u64, Edge)>>,
    pub(crate) entry: Label,
    pub(super) functions: usize,
    /// How much of the buffer the constant indices reach.
    pub(crate) buffer_words: u32,
}

impl Program {
    pub(crate) fn constant(&self, slot: Slot) -> Option<u64> {
        self.is_constant[slot as usize].then(|| self.image[slot as usize])
    }

    /// The edge that a branch or a switch takes on this value.
    pub(crate) fn edge_for(&self, step: Step, value: u64) -> Option<Edge> {
        match step {
            Step::Branch { if_true, .. } => {
                Some(Edge::new(if_true.index() + usize::from(value == 0)))
            }
            Step::Switch { table, default, .. } => {
                let cases = &self.tables[table as usize];
                let found = cases.binary_search_by_key(&value, |&(literal, _)| literal);
                Some(found.map_or(default, |at| cases[at].1))
            }
            _ => None,
        }
    }
}
