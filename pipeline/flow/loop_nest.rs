//! How the loops of a function lie in one another, where no merge instruction says so.

use std::iter;

use super::dominators::Dominators;
use super::irreducible::Dispatched;
use super::loops::Loops;
use super::{Function, Graph};
use crate::index::{IndexVec, Key};
use crate::spirv::Block;

/// A loop's header or, for a loop with several entries, a number past the function's blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Loop(Block);

pub(crate) struct LoopNest {
    /// Each block lies under the innermost loop around it, and the entry stands for no loop.
    tree: Dominators,
    heads_loop: IndexVec<Block, bool>,
    depths: IndexVec<Block, u32>,
    is_within_irreducible: IndexVec<Block, bool>,
    blocks: usize,
}

impl Function<'_> {
    /// `None` if it is structured, as its constructs then say more.
    pub(crate) fn loop_nest(&self) -> Option<LoopNest> {
        let graph = &self.body().blocks.as_ref().ok()?.successors;
        (!self.is_structured()).then(|| LoopNest::new(graph, self.dominators()))
    }
}

impl LoopNest {
    fn new(graph: &Graph, dominators: &Dominators) -> Self {
        let dispatched = Dispatched::new(graph, dominators);
        let (reducible, dominators) =
            dispatched.as_ref().map_or((graph, dominators), |it| (&it.graph, &it.dominators));
        let Loops { heads_loop, members, .. } = Loops::new(reducible, dominators);
        let tree = Dominators::new(&Graph::grouped(reducible.len(), &members));
        let mut depths = IndexVec::filled(reducible.len(), 0);
        let mut is_within_irreducible = IndexVec::filled(reducible.len(), false);
        for &node in tree.order() {
            let outer = tree.parent(node);
            depths[node] = depths[outer] + u32::from(heads_loop[node]);
            is_within_irreducible[node] =
                is_within_irreducible[outer] || node.index() >= graph.len();
        }
        Self { tree, heads_loop, depths, is_within_irreducible, blocks: graph.len() }
    }

    /// Whether a block that it dominates branches back to it.
    pub(crate) fn is_header(&self, block: Block) -> bool {
        self.heads_loop[block]
    }

    /// The innermost loop that holds the block, which may be its own.
    pub(crate) fn innermost(&self, block: Block) -> Option<Loop> {
        if self.heads_loop[block] { Some(Loop(block)) } else { self.around(Loop(block)) }
    }

    pub(crate) fn around(&self, Loop(inner): Loop) -> Option<Loop> {
        Some(self.tree.parent(inner)).filter(|&it| it != Block::ENTRY).map(Loop)
    }

    pub(crate) fn contains(&self, Loop(node): Loop, block: Block) -> bool {
        self.tree.dominates(node, block)
    }

    /// `None` for a loop with several entries.
    pub(crate) fn header(&self, Loop(node): Loop) -> Option<Block> {
        Some(node).filter(|it| it.index() < self.blocks)
    }

    /// That of the innermost loop around the block that has one, other than its own.
    pub(crate) fn enclosing_header(&self, block: Block) -> Option<Block> {
        iter::successors(self.around(Loop(block)), |&it| self.around(it))
            .find_map(|it| self.header(it))
    }

    /// How many loops hold the block.
    pub(crate) fn depth(&self, block: Block) -> u32 {
        self.depths[block]
    }

    /// Whether any loop that holds the block has several entries.
    pub(crate) fn is_within_irreducible(&self, block: Block) -> bool {
        self.is_within_irreducible[block]
    }
}
