//! Makes a graph reducible by giving each loop that has several entries one dispatching header.
//!
//! The entries of such a loop share their immediate dominator, and reach one another through their
//! own subtrees. So lift each edge to the sibling of its target that dominates its source: every
//! cycle that is left is an irreducible loop, and its blocks are the entries. Nothing is copied.

use super::Graph;
use super::dominators::Dominators;
use super::order::{self, Visit};
use crate::index::{IndexVec, Key};
use crate::spirv::Block;

pub(super) struct Dispatched {
    /// The function's blocks, then the dispatchers.
    pub(super) graph: Graph,
    pub(super) dominators: Dominators,
    /// What each dispatcher leads to.
    pub(super) entries: Graph,
}

impl Dispatched {
    /// `None` if the graph is reducible as it is.
    pub(super) fn new(graph: &Graph, dominators: &Dominators) -> Option<Self> {
        let is_irreducible = |&from: &Block| {
            graph[from]
                .iter()
                .any(|&to| dominators.retreats(from, to) && !dominators.dominates(to, from))
        };
        if !dominators.order().iter().any(is_irreducible) {
            return None;
        }
        let entries = cycles(&between_siblings(graph, dominators), dominators.order());
        let mut dispatchers = IndexVec::filled(graph.len(), None);
        for index in order::all_blocks(&entries) {
            let dispatcher = Block::new(graph.len() + index.index());
            entries[index].iter().for_each(|&entry| dispatchers[entry] = Some(dispatcher));
        }

        let mut reducible = Graph::default();
        for from in order::all_blocks(graph) {
            for &to in &graph[from] {
                let through = dispatchers[to].filter(|_| !dominators.dominates(to, from));
                reducible.push(through.unwrap_or(to));
            }
            reducible.close();
        }
        for index in order::all_blocks(&entries) {
            entries[index].iter().for_each(|&entry| reducible.push(entry));
            reducible.close();
        }
        Some(Self { dominators: Dominators::new(&reducible), graph: reducible, entries })
    }
}

fn between_siblings(graph: &Graph, dominators: &Dominators) -> Graph {
    let mut preorder = dominators.order().to_vec();
    preorder.sort_unstable_by_key(|&block| dominators.preorder(block));
    // For each dominator of the current block, its child on the way there.
    let mut child_towards = IndexVec::filled(graph.len(), Block::ENTRY);
    let mut edges = Vec::new();
    for from in preorder {
        child_towards[dominators.parent(from)] = from;
        for &to in &graph[from] {
            let parent = dominators.parent(to);
            if parent != from && child_towards[parent] != to {
                edges.push((child_towards[parent], to));
            }
        }
    }
    Graph::grouped(graph.len(), &edges)
}

/// The strongly connected components that have several blocks, by Kosaraju's two searches.
fn cycles(graph: &Graph, blocks: &[Block]) -> Graph {
    let mut finished = Vec::with_capacity(blocks.len());
    order::search(graph, blocks.iter().copied(), |visit| {
        if let Visit::Leave(block) = visit {
            finished.push(block);
        }
    });
    let (mut cycles, mut component) = (Graph::default(), Vec::new());
    order::search(
        &order::reversed(graph, blocks),
        finished.into_iter().rev(),
        |visit| match visit {
            Visit::Enter { block, .. } => component.push(block),
            Visit::Leave(block) if block == component[0] => {
                if component.len() > 1 {
                    component.sort_unstable();
                    component.iter().for_each(|&entry| cycles.push(entry));
                    cycles.close();
                }
                component.clear();
            }
            Visit::Leave(_) => {}
        },
    );
    cycles
}
