//! A function as the reader found it: blocks, edges, phi inputs and uses across blocks.

use std::ops::Range;

use super::definitions::Definition;
use super::instruction::{Id, Offset};
use super::invalid::Invalid;
use crate::index::{IndexVec, Key, Lists, define_key};

define_key! {
    /// A block of one function. Blocks are ordered as the module lays them out.
    pub struct Block;
}

impl Block {
    pub(crate) const ENTRY: Self = Self(0);

    /// The block's position in its function, from 0.
    pub fn position(self) -> usize {
        self.index()
    }
}

/// A block's merge instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Merge {
    /// `OpSelectionMerge`.
    Selection {
        /// Where the arms meet.
        merge: Block,
    },
    /// `OpLoopMerge`.
    Loop {
        /// Where a break leads.
        merge: Block,
        /// Where a continue leads.
        continue_target: Block,
    },
}

impl Merge {
    /// The merge block.
    pub fn block(self) -> Block {
        let (Self::Selection { merge } | Self::Loop { merge, .. }) = self;
        merge
    }

    /// The continue target, if this is a loop.
    pub fn continue_target(self) -> Option<Block> {
        match self {
            Self::Selection { .. } => None,
            Self::Loop { continue_target, .. } => Some(continue_target),
        }
    }
}

/// How a block ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Terminator {
    /// `OpBranch`, with one successor.
    Branch,
    /// `OpBranchConditional`, with two successors: for true, then for false.
    Conditional,
    /// `OpSwitch`. Each target is a successor once, in order of first mention, the default first.
    Switch,
    /// A return, a kill, `OpUnreachable`, or anything else with no successor.
    Stop,
}

#[derive(Clone, Debug)]
pub(crate) struct BlockData {
    pub(crate) label: Id,
    /// Just past the label.
    pub(crate) start: Offset,
    /// The merge instruction if there is one, else the terminator.
    pub(crate) end: Offset,
    pub(crate) terminator_at: Offset,
    pub(crate) terminator: Terminator,
    pub(crate) merge: Option<Merge>,
    pub(crate) phis: u32,
    /// Whether it holds anything besides phis, debug instructions, its merge and its terminator.
    pub(crate) has_operations: bool,
}

/// An instruction's use of a value from another block. Phis have [`PhiInput`]s instead.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Use {
    pub(crate) value: Id,
    pub(crate) defined_in: Block,
    pub(crate) defined_at: Offset,
    pub(crate) at: Offset,
}

/// The value that one phi takes along one edge.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PhiInput {
    /// The phi's block.
    pub(crate) to: Block,
    pub(crate) phi: Id,
    pub(crate) phi_at: Offset,
    pub(crate) value: Id,
    pub(crate) definition: Definition,
}

impl PhiInput {
    /// The input as a use, unless its value is global or a parameter.
    #[inline]
    pub(crate) fn as_use(&self) -> Option<Use> {
        let defined_in = self.definition.block()?;
        Some(Use { value: self.value, defined_in, defined_at: self.definition.at, at: self.phi_at })
    }
}

/// The blocks of a function whose layout is sound.
#[derive(Clone, Debug)]
pub(crate) struct Blocks {
    pub(crate) data: IndexVec<Block, BlockData>,
    pub(crate) successors: Lists<Block, Block>,
    /// In order of the using instructions.
    pub(crate) uses: Lists<Block, Use>,
    /// Words that the grammar cannot explain and that would be uses if they are ids.
    pub(crate) possible_uses: Vec<(Block, Use)>,
    /// By the predecessor that gives them, and there in order of the phis.
    pub(crate) phi_inputs: Lists<Block, PhiInput>,
    /// Just past the last `OpVariable`, or the start of the entry block.
    pub(crate) variables_end: Offset,
}

impl Blocks {
    /// What the phis of `to` take when control comes from `from`.
    #[inline(always)]
    pub(crate) fn inputs(&self, from: Block, to: Block) -> &[PhiInput] {
        if self.data[to].phis == 0 { &[] } else { self.find_inputs(from, to) }
    }

    fn find_inputs(&self, from: Block, to: Block) -> &[PhiInput] {
        let given = &self.phi_inputs[from];
        // Most blocks give to one block's phis.
        if given
            .first()
            .zip(given.last())
            .is_some_and(|(first, last)| [first.to, last.to] == [to; 2])
        {
            return given;
        }
        let given = &given[given.partition_point(|input| input.to < to)..];
        &given[..given.partition_point(|input| input.to == to)]
    }
}

/// A function that has a body, not yet held against the rules of control flow.
#[derive(Clone, Debug)]
pub struct Body {
    pub(super) id: Id,
    /// From `OpFunction` to just past `OpFunctionEnd`.
    pub(crate) span: Range<Offset>,
    pub(super) block_count: u32,
    pub(crate) blocks: Result<Blocks, Invalid>,
}

impl Body {
    /// The function's result id.
    pub fn id(&self) -> Id {
        self.id
    }

    /// The number of its blocks, unreachable ones included.
    pub fn block_count(&self) -> u32 {
        self.block_count
    }
}
