//! The abstract form of a skeleton, which is what gets shrunk.

use crate::index::{Table, define_key};
use crate::spirv::{Block, Merge};

define_key! {
    /// A parameter, a phi, or something that a block defines.
    pub(super) struct Value;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Kind {
    /// A `Function` variable that holds an integer. Only the entry block defines these.
    Variable,
    /// An access chain to one of the buffer's cells.
    Pointer,
    Integer,
    Boolean,
}

/// A condition, a selector, a phi's input or a returned value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operand {
    Value(Value),
    /// A constant whose value matters: a truth, or the position of a switch's case.
    Constant(u32),
    /// Any other constant. It is numbered by its position.
    Numbered,
    /// A condition or selector that the block works out for itself.
    Decision,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Phi {
    pub(super) value: Value,
    pub(super) inputs: Vec<(Operand, Block)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Exit {
    Branch(Block),
    /// To the first target if the condition holds, else to the second.
    Conditional(Operand, [Block; 2]),
    /// The default target is last, and the literal of any other is its position.
    Switch(Operand, Vec<Block>),
    /// The operand is ignored in a function that returns nothing.
    Return(Operand),
    Kill,
    #[default]
    Unreachable,
}

impl Exit {
    pub(super) fn targets(&self) -> &[Block] {
        match self {
            Self::Branch(target) => std::slice::from_ref(target),
            Self::Conditional(_, targets) => targets,
            Self::Switch(_, targets) => targets,
            Self::Return(_) | Self::Kill | Self::Unreachable => &[],
        }
    }

    pub(super) fn targets_mut(&mut self) -> &mut [Block] {
        match self {
            Self::Branch(target) => std::slice::from_mut(target),
            Self::Conditional(_, targets) => targets,
            Self::Switch(_, targets) => targets,
            Self::Return(_) | Self::Kill | Self::Unreachable => &mut [],
        }
    }
}

/// One block. It reads, then defines, then writes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Node {
    pub(super) phis: Vec<Phi>,
    /// Whether it holds an instruction even if nothing below calls for one.
    pub(super) operates: bool,
    /// Whether it has a side effect, and so writes the hash.
    pub(super) traces: bool,
    pub(super) reads: Vec<Value>,
    pub(super) defines: Vec<Value>,
    /// Variables and pointers.
    pub(super) writes: Vec<Value>,
    pub(super) merge: Option<Merge>,
    pub(super) exit: Exit,
}

impl Node {
    /// The blocks that its merge instruction names.
    pub(super) fn declared(&self) -> impl Iterator<Item = Block> + use<> {
        let merge = self.merge;
        merge.map(Merge::block).into_iter().chain(merge.and_then(Merge::continue_target))
    }
}

/// One function, reduced to its control flow.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Skeleton {
    pub(super) kinds: Table<Value, Kind>,
    pub(super) parameters: Vec<Value>,
    pub(super) returns: Option<Kind>,
    pub(super) nodes: Table<Block, Node>,
}

impl Skeleton {
    /// The least that a tool must be able to take: one block, with a side effect.
    pub(crate) fn one_block() -> Self {
        let node = Node { traces: true, exit: Exit::Return(Operand::Numbered), ..Node::default() };
        let (kinds, nodes) = (Vec::new().into(), vec![node].into());
        Self { kinds, parameters: Vec::new(), returns: None, nodes }
    }

    pub(crate) fn block_count(&self) -> usize {
        self.nodes.len()
    }

    /// The sources of the edges into each block, in order and each once.
    pub(super) fn predecessors(&self) -> Table<Block, Vec<Block>> {
        let mut predecessors = Table::filled(self.nodes.len(), Vec::new());
        for block in self.nodes.keys() {
            for &target in self.nodes[block].exit.targets() {
                if predecessors[target].last() != Some(&block) {
                    predecessors[target].push(block);
                }
            }
        }
        predecessors
    }

    /// Whether a merge instruction names each block.
    pub(super) fn declared_blocks(&self) -> Table<Block, bool> {
        let mut declared = Table::filled(self.nodes.len(), false);
        self.nodes.values().flat_map(Node::declared).for_each(|block| declared[block] = true);
        declared
    }
}
