//! The structured form of a function, and its printer.
//!
//! A [`Tree`] is made of [`Region`]s. A region runs its [`Node`]s in order and then its [`End`].
//! Control leaves a [`Construct`] only by an [`Exit`] that names it or one around it, and then goes
//! on with the next node. Leaves only name the function's own blocks, so no code is copied.
//!
//! Only the selections and loops that reachable headers declare hide values. A value is visible
//! within the innermost of them that defines it, unless a construct [yields](Construct::yields) it.

mod print;
mod walk;

use std::ops::{Index, IndexMut};

pub(crate) use print::{Marks, Site, print};
pub(crate) use walk::Event;

use crate::flow::Function;
use crate::index::{IndexVec, Key, define_key};
use crate::spirv::{Block, Id, Offset};

define_key! {
    /// A region of one tree.
    pub struct RegionId;
}

define_key! {
    /// A construct of one tree.
    pub struct ConstructId;
}

/// A function as nested constructs. Index it by [`RegionId`] or [`ConstructId`].
///
/// It is stored flat, so that neither building nor dropping a deep one needs a deep call stack.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree {
    pub(crate) regions: IndexVec<RegionId, Region>,
    pub(crate) constructs: IndexVec<ConstructId, Construct>,
}

impl Tree {
    /// A tree with nothing but an empty root region.
    pub fn new() -> Self {
        Self::with_capacity(1, 0)
    }

    pub(crate) fn with_capacity(regions: usize, constructs: usize) -> Self {
        let mut tree = Self {
            regions: IndexVec::with_capacity(regions),
            constructs: IndexVec::with_capacity(constructs),
        };
        tree.add_region();
        tree
    }

    /// The region where the function starts.
    pub fn root(&self) -> RegionId {
        RegionId::new(0)
    }

    /// Adds an empty region that ends in [`End::Unreachable`].
    pub fn add_region(&mut self) -> RegionId {
        self.regions.push(Region { nodes: Vec::new(), end: End::Unreachable })
    }

    /// Adds a construct with a new empty body, as the next node of `parent`.
    pub fn add_construct(&mut self, parent: RegionId, kind: Kind) -> ConstructId {
        let body = self.add_region();
        let construct = self.constructs.push(Construct { kind, body, yields: Vec::new() });
        self[parent].nodes.push(Node::Construct(construct));
        construct
    }

    /// Every region, in the order that they were added.
    pub fn regions(&self) -> impl Iterator<Item = RegionId> + use<> {
        self.regions.keys()
    }

    /// Every construct, in the order that they were added.
    pub fn constructs(&self) -> impl Iterator<Item = ConstructId> + use<> {
        self.constructs.keys()
    }
}

impl Default for Tree {
    fn default() -> Self {
        Self::new()
    }
}

macro_rules! index_tree {
    ($table:ident[$key:ty] -> $item:ty) => {
        impl Index<$key> for Tree {
            type Output = $item;

            #[inline]
            fn index(&self, key: $key) -> &$item {
                &self.$table[key]
            }
        }

        impl IndexMut<$key> for Tree {
            #[inline]
            fn index_mut(&mut self, key: $key) -> &mut $item {
                &mut self.$table[key]
            }
        }
    };
}
index_tree!(regions[RegionId] -> Region);
index_tree!(constructs[ConstructId] -> Construct);

/// Nodes that run in order, and what happens after the last.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Region {
    /// What runs, in order. An `OpBranch` to the block of the next node needs no node.
    pub nodes: Vec<Node>,
    /// How the region is left.
    pub end: End,
}

/// One step of a region.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Node {
    /// Runs instructions of one block. Every block appears, even an empty one.
    Code(Code),
    /// Gives the phis of the next block their values, where no exit leads there.
    Pass(Vec<Arg>),
    /// Runs a construct until an exit leaves it.
    Construct(ConstructId),
    /// The conditional branch of `block` as a guarded exit: if the condition is `when`, takes
    /// `exit`, and else goes on along the other edge.
    Guard {
        /// The block whose branch this is.
        block: Block,
        /// The value of the condition that takes the exit.
        when: bool,
        /// Where that edge leads.
        exit: Exit,
    },
}

/// How a region ends.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum End {
    /// Leaves or repeats an enclosing construct.
    Exit(Exit),
    /// The conditional branch or switch of `block`.
    Branch {
        /// The block whose branch this is.
        block: Block,
        /// One for each of [`Function::successors`], in that order.
        arms: Vec<RegionId>,
    },
    /// The block's return, kill or other terminator with no successor.
    Stop(Block),
    /// Control never gets here, because no exit leaves the construct before.
    Unreachable,
}

/// A run of one block's instructions. Its merge instruction and terminator are never part of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Code {
    pub(crate) block: Block,
    pub(crate) start: Offset,
    pub(crate) end: Offset,
}

impl Code {
    /// All of [`Function::instructions`] for the block.
    #[inline]
    pub fn of(function: &Function, block: Block) -> Self {
        let data = function.data(block);
        Self { block, start: data.start, end: data.end }
    }

    /// The block that the instructions come from.
    pub fn block(self) -> Block {
        self.block
    }

    /// The instructions ahead of the one at `offset`, and the rest.
    pub fn split_at(self, offset: Offset) -> (Self, Self) {
        let offset = offset.clamp(self.start, self.end);
        (Self { end: offset, ..self }, Self { start: offset, ..self })
    }

    pub(crate) fn is_empty(self) -> bool {
        self.start == self.end
    }
}

/// A jump to an enclosing construct. It may cross any number of others.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exit {
    /// Where it leads.
    pub target: Target,
    /// One for each phi of the block that it leads to, in order. An exit that only passes control
    /// on, after a construct that another exit has left, has none.
    pub args: Vec<Arg>,
}

/// Where an exit leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// To what follows the construct.
    Leave(ConstructId),
    /// To the continuing region of a loop.
    Continue(ConstructId),
    /// To the start of a loop's body.
    Repeat(ConstructId),
    /// To the case of a dispatch that has this index.
    Case(ConstructId, u32),
}

impl Target {
    /// The construct that the exit names.
    pub fn construct(self) -> ConstructId {
        let (Self::Leave(id) | Self::Continue(id) | Self::Repeat(id) | Self::Case(id, _)) = self;
        id
    }
}

/// The value that an edge carries to a phi. The arguments of one edge move all at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arg {
    /// The result id of the `OpPhi`.
    pub phi: Id,
    /// Its input on this edge.
    pub value: Id,
}

impl Arg {
    /// What the edge from one block to another must carry.
    #[inline]
    pub fn along(function: &Function, from: Block, to: Block) -> Vec<Self> {
        let inputs = function.inputs(from, to).iter();
        inputs.map(|input| Self { phi: input.phi, value: input.value }).collect()
    }
}

/// A selection, loop, join or dispatch.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Construct {
    /// Which of those it is.
    pub kind: Kind,
    /// What runs on entering it.
    pub body: RegionId,
    /// Values defined inside that stay visible after it, under their own ids. Constructs between
    /// the definition and this one pass them on unasked, which keeps a deep tree small.
    pub yields: Vec<Id>,
}

/// The kinds of construct.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// The construct that an `OpSelectionMerge` declares. It holds the header's branch, and may
    /// hold the header's code. Leaving it leads to the merge block.
    Selection {
        /// The block with the merge instruction.
        header: Block,
        /// Whether the branch has moved to a new block of its own.
        split: bool,
    },
    /// A loop. If an `OpLoopMerge` declares it, leaving it leads to the merge block.
    Loop {
        /// The block that its body starts with.
        header: Block,
        /// The continue construct, unless that is the header itself or is left out.
        continuing: Option<RegionId>,
    },
    /// Gives edges a place to meet, so that what follows is there once.
    Join,
    /// A loop with several entries, for functions that are not structured. The body runs once, and
    /// it and the cases exit to a header that picks the next case.
    Dispatch {
        /// Each entry block, and the region that starts with it.
        cases: Vec<(Block, RegionId)>,
    },
}
