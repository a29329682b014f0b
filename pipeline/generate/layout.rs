//! Orders in which a graph's blocks may be written: any in which dominators come first.

use std::mem;

use fastrand::Rng;

use super::Graph;
use crate::index::{IndexVec, Key};
use crate::spirv::Block;

/// As compilers write them: a construct's body, its continuing part, then its merge block. Drops
/// the blocks that not even a merge instruction leads to.
pub(super) fn nested(graph: Graph) -> Graph {
    let (mut seen, mut order) = (IndexVec::filled(graph.len(), false), Vec::new());
    let mut pending = vec![(Block::ENTRY, false)];
    while let Some((block, is_done)) = pending.pop() {
        if is_done {
            order.push(block);
        } else if !mem::replace(&mut seen[block], true) {
            let (node, declared) = (&graph[block], Vec::from_iter(graph[block].declared()));
            let next = node.exit.targets().iter().chain(declared.iter().rev());
            pending.push((block, true));
            pending.extend(next.map(|&next| (next, false)));
        }
    }
    order.reverse();
    in_order(graph, &order)
}

/// At random, with the unreachable blocks anywhere in the second half.
pub(crate) fn shuffled(graph: Graph, random: &mut Rng) -> Graph {
    let (mut order, mut frontier) = (Vec::new(), vec![Block::ENTRY]);
    while !frontier.is_empty() {
        let recent = frontier.len().saturating_sub(2)..frontier.len();
        let block = frontier.remove(random.usize(recent));
        if !order.contains(&block) {
            order.push(block);
            frontier.extend(graph[block].exit.targets());
        }
    }
    for dead in graph.keys() {
        if !order.contains(&dead) {
            order.insert(random.usize(order.len().div_ceil(2)..=order.len()), dead);
        }
    }
    in_order(graph, &order)
}

/// No block in `order` names one that is not.
pub(super) fn in_order(mut graph: Graph, order: &[Block]) -> Graph {
    let mut renumbered = IndexVec::filled(graph.len(), Block::ENTRY);
    order.iter().enumerate().for_each(|(at, &block)| renumbered[block] = Block::new(at));
    let moved = |&block: &Block| {
        let mut node = mem::take(&mut graph[block]);
        node.rename_blocks(|block| renumbered[block]);
        node
    };
    order.iter().map(moved).collect()
}
