//! An entry point as steps on scalars.

use std::ops::Range;

use rspirv::spirv::{ExecutionModel, Op};

use super::resource::Resource;
use super::value::{Scalar, Value};
use super::{Arithmetic, Float};
use crate::index::{IndexVec, Key, define_key};

pub(crate) type Slot = u32;

/// The lanes of a subgroup, which also form a quad.
pub(super) const SUBGROUP_SIZE: usize = 4;

define_key! {
    /// A block of any function.
    pub(crate) struct Label;
}

define_key! {
    /// One way out of a block. Each case of a switch is one, and its default is the last.
    pub(crate) struct Edge;
}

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
    Float {
        to: Slot,
        op: Float,
        operands: [Slot; 3],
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
        offset: u32,
        scalar: Scalar,
        space: Space,
        order: Order,
    },
    Store {
        pointer: Slot,
        offset: u32,
        from: Slot,
        scalar: Scalar,
        space: Space,
        order: Order,
    },
    /// Moves a pointer to an element.
    Index {
        to: Slot,
        base: Slot,
        index: Slot,
        stride: Slot,
        count: Slot,
    },
    /// A variable comes to life, and holds nothing yet.
    Forget {
        first: Slot,
        count: u32,
    },
    Ask {
        to: Slot,
        question: Question,
        operands: [Slot; 2],
    },
    /// The lane's place in its subgroup.
    LaneIndex {
        to: Slot,
    },
    /// The lanes that are here together read each other's `from`.
    Exchange {
        to: Slot,
        op: Exchange,
        from: Slot,
        operands: [Slot; 2],
        bits: u8,
    },
    Signal(Signal),
    Barrier(Scope),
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

/// What a pointer counts in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    /// The lane's own slots.
    Lane,
    Resource,
    /// Buffer addresses.
    Physical,
}

/// How an access relates to those of other lanes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Order {
    #[default]
    Plain,
    Atomic,
    /// An atomic whose result is unused, and whose order among those with this opcode has no effect.
    Commuting(u16),
}

/// What only the device knows. Those about an image have its handle as their first operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Question {
    /// Of a runtime array with this stride.
    Length,
    /// Along an axis, at a level.
    Extent(u8),
    Layers,
    Levels,
    Samples,
    /// One channel of a filtered texel, from 0 to 1, by a weighted sum of all that selects it.
    Texel(u8),
    Residency,
    IsHelper,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exchange {
    /// The mask of the lanes in which it holds.
    Ballot,
    /// From the lane that the first operand names.
    Shuffle,
    /// The same, where helper invocations are sure to take part.
    QuadShuffle,
    /// Over the lanes in the mask that is the first operand, or the second if there is none.
    FoldIntegers(Arithmetic),
    FoldFloats(Float),
    /// Towards the lane with this bit set.
    Derivative(u8, Grain),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grain {
    Fine,
    Coarse,
    Either,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Scope {
    Subgroup,
    Workgroup,
}

/// What a lane tells the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Signal {
    /// From here on it has no effect, whether it goes on or not.
    Discard,
    /// To this stream.
    EmitVertex(u8),
    EndPrimitive(u8),
    /// The lanes of this scope have passed a barrier.
    Met(Scope),
}

impl Step {
    /// The slots that its result or effect is made of, other than through a pointer.
    pub(crate) fn operands(self) -> [Option<Slot>; 3] {
        match self {
            Self::Copy { from: only, .. }
            | Self::Load { pointer: only, .. }
            | Self::Branch { condition: only, .. }
            | Self::Switch { selector: only, .. } => [Some(only), None, None],
            Self::Compute { left, right, .. }
            | Self::Store { pointer: left, from: right, .. }
            | Self::Ask { operands: [left, right], .. }
            | Self::Index { base: left, index: right, .. } => [Some(left), Some(right), None],
            Self::Select { condition: a, if_true: b, if_false: c, .. }
            | Self::Float { operands: [a, b, c], .. }
            | Self::Exchange { from: a, operands: [b, c], .. } => [a, b, c].map(Some),
            _ => [None; 3],
        }
    }

    /// The slot that it writes, other than through a pointer.
    pub(crate) fn result(self) -> Option<Slot> {
        match self {
            Self::Copy { to, .. }
            | Self::Compute { to, .. }
            | Self::Float { to, .. }
            | Self::Select { to, .. }
            | Self::Undefined { to, .. }
            | Self::Load { to, .. }
            | Self::Index { to, .. }
            | Self::Ask { to, .. }
            | Self::LaneIndex { to }
            | Self::Exchange { to, .. } => Some(to),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Returned,
    /// By this terminator. `OpTerminateInvocation` counts as `OpKill`.
    Stopped(u16),
    Unreachable,
    OutOfFuel,
    /// It has touched more places than a device keeps.
    OutOfMemory,
    /// By a division by zero, an access out of bounds, or recursion.
    Trapped,
    /// At a barrier that not all the lanes of the workgroup reach together.
    Divergent,
    /// At a branch on an unknown value, or a store through one.
    Undecided,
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

/// How an entry point is started.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Launch {
    pub(crate) stage: ExecutionModel,
    /// For tessellation control, a row of the patch's vertices.
    pub(crate) workgroup: Option<[u32; 3]>,
    pub(crate) reconverges_maximally: bool,
}

impl Launch {
    pub(super) fn invocations(self) -> Option<usize> {
        let [x, y, z] = self.workgroup?.map(|side| side as usize);
        Some(x.saturating_mul(y).saturating_mul(z))
    }
}

/// The blocks that a merge instruction names.
#[derive(Clone, Copy, Debug)]
pub(super) struct Header {
    pub(super) merge: Label,
    pub(super) continue_target: Option<Label>,
}

#[derive(Debug)]
pub(crate) struct Program {
    pub(crate) launch: Launch,
    /// A lane's slots before the first run.
    pub(crate) image: Vec<Value>,
    /// Whether each slot keeps its value from the image.
    pub(crate) is_constant: Vec<bool>,
    /// The slots of `Private` variables, which each run sets anew.
    pub(super) privates: Vec<Range<usize>>,
    pub(crate) resources: Vec<Resource>,
    pub(crate) steps: Vec<Step>,
    /// The last step of each block leaves it.
    pub(crate) blocks: IndexVec<Label, Range<usize>>,
    /// The result of each block's `OpLabel`.
    pub(crate) ids: IndexVec<Label, u32>,
    pub(super) headers: IndexVec<Label, Option<Header>>,
    /// From and to. Those of one block are in a row.
    pub(crate) edges: IndexVec<Edge, (Label, Label)>,
    /// The cases of each switch, in order of their literals.
    pub(crate) tables: Vec<Vec<(u64, Edge)>>,
    pub(crate) entry: Label,
    pub(super) functions: usize,
    /// How far into a runtime array the constant indices reach, in words.
    pub(crate) buffer_words: u32,
    /// Whether it asks for the length of a runtime array.
    pub(crate) measures_arrays: bool,
    /// What compiling it took: its slots and steps, and the scalars of all its values.
    pub(crate) work: usize,
    /// The widest set of lanes that wait for each other.
    pub(super) meeting: Option<Scope>,
}

impl Program {
    pub(crate) const MAX_WORK: usize = 1 << 23;

    pub(crate) fn constant(&self, slot: Slot) -> Option<u64> {
        let value = self.image[slot as usize];
        (self.is_constant[slot as usize] && value.is_exact()).then_some(value.bits)
    }

    /// The slot that a load or a store is known to touch, unless that lies outside the lane.
    pub(crate) fn variable(&self, pointer: Slot, offset: u32) -> Option<Slot> {
        let address = self.constant(pointer)?.checked_add(offset.into())?;
        (address < self.image.len() as u64).then_some(address as Slot)
    }

    /// How many lanes have to run together.
    pub(crate) fn lanes(&self) -> usize {
        match (self.meeting, self.launch.invocations()) {
            (None, _) => 1,
            (Some(Scope::Workgroup), Some(all)) => all,
            (Some(_), all) => all.map_or(SUBGROUP_SIZE, |all| all.min(SUBGROUP_SIZE)),
        }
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
