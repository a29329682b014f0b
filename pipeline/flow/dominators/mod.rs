//! The dominator tree.
//!
//! One pass in reverse postorder is fastest for real shaders. It is quadratic on a long run of
//! breaks to one merge block and wrong on irreducible graphs, so both fall back to a slower method.

mod lengauer_tarjan;

use super::Graph;
use super::order::{self, Visit};
use crate::index::IndexVec;
use crate::spirv::Block;

const NONE: u32 = u32::MAX;
/// The work that the single pass may do before it gives up.
const STEPS_PER_EDGE: usize = 16;

#[derive(Clone, Copy)]
struct TreePosition {
    parent: Block,
    /// Position in reverse postorder.
    rank: u32,
    /// The blocks that this one dominates have the `size` numbers from `first` on.
    first: u32,
    size: u32,
}

pub(crate) struct Dominators {
    positions: IndexVec<Block, TreePosition>,
    order: Vec<Block>,
}

impl Dominators {
    pub(crate) fn new(graph: &Graph) -> Self {
        let mut order = Vec::with_capacity(graph.len());
        order::search(graph, [Block::ENTRY], |visit| {
            if let Visit::Leave(block) = visit {
                order.push(block);
            }
        });
        order.reverse();
        let unreached = TreePosition { parent: Block::ENTRY, rank: NONE, first: NONE, size: 0 };
        let mut positions = IndexVec::filled(graph.len(), unreached);
        (0..).zip(&order).for_each(|(rank, &block)| positions[block].rank = rank);

        let mut dominators = Self { positions, order };
        if dominators.in_one_pass(graph).is_none() {
            for (block, parent) in lengauer_tarjan::parents(graph, &dominators.order) {
                dominators.positions[block].parent = parent;
            }
            dominators.number();
        }
        dominators
    }

    /// Takes the common ancestor of each block's forward predecessors. Gives up if that takes long,
    /// or if the graph turns out to be irreducible, where it is not enough.
    fn in_one_pass(&mut self, graph: &Graph) -> Option<()> {
        let mut steps = STEPS_PER_EDGE * graph.items().len();
        let mut retreating = Vec::new();
        for &from in &self.order {
            let rank = self.positions[from].rank;
            for &to in &graph[from] {
                let TreePosition { parent, rank: to_rank, size: met, .. } = self.positions[to];
                if to_rank <= rank {
                    retreating.push((from, to));
                    continue;
                }
                let (mut own, mut other) = (from, if met == 0 { from } else { parent });
                while own != other {
                    steps = steps.checked_sub(1)?;
                    let lower = if self.positions[own].rank > self.positions[other].rank {
                        &mut own
                    } else {
                        &mut other
                    };
                    *lower = self.positions[*lower].parent;
                }
                (self.positions[to].parent, self.positions[to].size) = (own, 1);
            }
        }
        self.number();
        retreating.iter().all(|&(from, to)| self.dominates(to, from)).then_some(())
    }

    fn number(&mut self) {
        let Self { positions, order } = self;
        order.iter().for_each(|&block| positions[block].size = 1);
        // First each subtree's size, and its offset within its parent's.
        for &block in order[1..].iter().rev() {
            let TreePosition { parent, size, .. } = positions[block];
            positions[block].first = positions[parent].size;
            positions[parent].size += size;
        }
        positions[Block::ENTRY].first = 0;
        for &block in &order[1..] {
            positions[block].first += positions[positions[block].parent].first;
        }
    }

    /// The reachable blocks in reverse postorder, so each comes after its dominators.
    pub(crate) fn order(&self) -> &[Block] {
        &self.order
    }

    pub(crate) fn reaches(&self, block: Block) -> bool {
        self.positions[block].rank != NONE
    }

    /// The immediate dominator. The entry is its own.
    #[inline]
    pub(crate) fn parent(&self, block: Block) -> Block {
        self.positions[block].parent
    }

    /// False if either block is unreachable.
    #[inline]
    pub(crate) fn dominates(&self, dominator: Block, block: Block) -> bool {
        let TreePosition { first, size, .. } = self.positions[dominator];
        self.positions[block].first.wrapping_sub(first) < size
    }

    /// Whether an edge between reachable blocks closes a cycle of the search.
    #[inline]
    pub(crate) fn retreats(&self, from: Block, to: Block) -> bool {
        self.positions[to].rank <= self.positions[from].rank
    }

    /// A block's place in a preorder walk of the tree.
    pub(crate) fn preorder(&self, block: Block) -> u32 {
        self.positions[block].first
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::index::Key;

    /// By the definition: without its dominator, a block cannot be reached.
    fn naively_dominates(graph: &Graph, dominator: Block, block: Block) -> bool {
        let reaches = |avoided: Option<Block>| {
            let (mut seen, mut work) = (Vec::new(), vec![Block::ENTRY]);
            while let Some(next) = work.pop() {
                if Some(next) != avoided && !seen.contains(&next) {
                    seen.push(next);
                    work.extend(&graph[next]);
                }
            }
            seen.contains(&block)
        };
        reaches(None) && !reaches(Some(dominator))
    }

    #[test]
    fn equal_a_naive_computation_on_random_graphs() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..1500 {
            let len = random.usize(1..16);
            let edges: Vec<_> = (0..random.usize(len..=2 * len))
                .map(|_| (Block::new(random.usize(..len)), Block::new(random.usize(..len))))
                .collect();
            let graph = Graph::grouped(len, &edges);
            let dominators = Dominators::new(&graph);
            for (block, parent) in lengauer_tarjan::parents(&graph, dominators.order()) {
                assert_eq!(dominators.parent(block), parent, "{block:?} in {edges:?}");
            }
            for a in order::all_blocks(&graph) {
                for b in order::all_blocks(&graph) {
                    let expected = naively_dominates(&graph, a, b);
                    assert_eq!(dominators.dominates(a, b), expected, "{a:?}, {b:?} in {edges:?}");
                }
            }
        }
    }
}
