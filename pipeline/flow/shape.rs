//! Where each block belongs in a nested program.
//!
//! A block with one way in goes where its predecessor branches to it. A block with several follows
//! a join that is wrapped round the branch of its immediate dominator, as in Ramsey's "Beyond
//! Relooper" (2022). Merge blocks and continue targets go where their header says. With no merge
//! instructions to go by, loops are found in the graph, and what a loop exits to follows it.

use super::Graph;
use super::constructs::{Constructs, Duty};
use super::dominators::Dominators;
use super::irreducible::Dispatched;
use super::loops::{Anchor, Loops};
use crate::index::{IndexVec, Key, Lists};
use crate::spirv::{Block, Blocks, Merge};

/// What comes after a join.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Follower<'a> {
    Block(Block),
    /// The entries of an irreducible loop.
    Dispatch(&'a [Block]),
}

#[derive(Clone, Copy, Default)]
struct Traits {
    kept: bool,
    heads_loop: bool,
}

pub(crate) struct Shape {
    /// Structural dominators if the function is structured, else real ones.
    pub(super) dominators: Dominators,
    traits: IndexVec<Block, Traits>,
    /// In these two, a node past the last block is a dispatcher.
    joins: Lists<Block, Block>,
    after_loop: Lists<Block, Block>,
    /// For each dispatcher, counted from the last block.
    entries: Lists<Block, Block>,
}

impl Shape {
    pub(super) fn declared(
        blocks: &Blocks,
        dominators: Dominators,
        constructs: &Constructs,
    ) -> Self {
        let len = blocks.data.len();
        let ways_in = ways_in(&blocks.successors, &dominators);
        let mut traits = IndexVec::filled(len, Traits::default());
        let mut joins = Vec::new();
        for &block in dominators.order() {
            let (member, parent) = (&constructs.members[block], dominators.parent(block));
            let above: Traits = traits[parent];
            let kept = match member.duty {
                _ if member.origin == Block::ENTRY => true,
                Duty::ContinueTarget => above.kept,
                _ => above.kept && member.origin != block,
            };
            let heads_loop = matches!(blocks.data[block].merge, Some(Merge::Loop { .. }));
            traits[block] = Traits { kept, heads_loop };
            if kept && ways_in[block] > 1 && member.duty == Duty::None {
                joins.push((parent, block));
            }
        }
        let (joins, after_loop) = (Lists::grouped(len, &joins), Lists::grouped(len, &[]));
        Self { dominators, traits, joins, after_loop, entries: Lists::default() }
    }

    pub(super) fn derived(graph: &Graph, dominators: Dominators) -> Self {
        let dispatched = Dispatched::new(graph, &dominators);
        let (reducible, tree) = match &dispatched {
            Some(dispatched) => (&dispatched.graph, &dispatched.dominators),
            None => (graph, &dominators),
        };
        let is_dispatcher = |node: Block| node.index() >= graph.len();
        let Loops { heads_loop, mut anchors, .. } = Loops::new(reducible, tree);
        let ways_in = ways_in(reducible, tree);
        let mut traits = IndexVec::filled(reducible.len(), Traits::default());
        let (mut joins, mut after_loop) = (Vec::new(), Vec::new());
        for &node in tree.order() {
            // A dispatcher has no place of its own to be followed at: it is a follower itself.
            if let Anchor::AfterLoop(header) = anchors[node]
                && is_dispatcher(header)
            {
                anchors[node] = anchors[header];
            }
            match anchors[node] {
                Anchor::AfterLoop(header) => after_loop.push((header, node)),
                Anchor::Under(parent) if is_dispatcher(parent) => {}
                Anchor::Under(parent) if ways_in[node] > 1 || parent != tree.parent(node) => {
                    joins.push((parent, node));
                }
                Anchor::Under(_) => {}
            }
            traits[node] = Traits { kept: true, heads_loop: heads_loop[node] };
        }
        Self {
            joins: Lists::grouped(graph.len(), &joins),
            after_loop: Lists::grouped(graph.len(), &after_loop),
            entries: dispatched.map(|dispatched| dispatched.entries).unwrap_or_default(),
            dominators,
            traits,
        }
    }

    /// Whether the block is reachable, or would be if every continue target were.
    pub(crate) fn is_kept(&self, block: Block) -> bool {
        self.traits[block].kept
    }

    pub(crate) fn heads_loop(&self, block: Block) -> bool {
        self.traits[block].heads_loop
    }

    pub(crate) fn is_back_edge(&self, from: Block, to: Block) -> bool {
        self.dominators.dominates(to, from)
    }

    /// What follows the joins round this block's branch, in the order that it runs.
    pub(crate) fn joins(&self, block: Block) -> impl DoubleEndedIterator<Item = Follower<'_>> {
        self.joins[block].iter().map(|&node| self.follower(node))
    }

    /// What follows a loop that has no declared merge block, in the order that it runs.
    pub(crate) fn after_loop(
        &self,
        header: Block,
    ) -> impl DoubleEndedIterator<Item = Follower<'_>> {
        self.after_loop[header].iter().map(|&node| self.follower(node))
    }

    fn follower(&self, node: Block) -> Follower<'_> {
        match node.index().checked_sub(self.joins.len()) {
            Some(dispatcher) => Follower::Dispatch(&self.entries[Block::new(dispatcher)]),
            None => Follower::Block(node),
        }
    }
}

/// Counts the edges into each block, other than back edges.
fn ways_in(graph: &Graph, dominators: &Dominators) -> IndexVec<Block, u32> {
    let mut counts = IndexVec::filled(graph.len(), 0);
    for &from in dominators.order() {
        for &to in &graph[from] {
            counts[to] += u32::from(!dominators.retreats(from, to));
        }
    }
    counts
}
