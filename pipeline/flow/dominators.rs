//! The dominator tree, by the simple algorithm of Lengauer and Tarjan (1979).
//!
//! The usual iterative algorithm is quadratic on a long run of breaks to one merge block.

use super::Graph;
use super::order::{self, Visit};
use crate::index::Table;
use crate::spirv::Block;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Node {
    parent: Block,
    /// Position in reverse postorder.
    rank: u32,
    /// The blocks that this one dominates have the `size` numbers from `first` on.
    first: u32,
    size: u32,
}

pub(crate) struct Dominators {
    nodes: Table<Block, Node>,
    order: Vec<Block>,
}

impl Dominators {
    pub(crate) fn new(graph: &Graph) -> Self {
        let mut vertices = Vec::with_capacity(graph.len());
        let mut numbers = Table::filled(graph.len(), NONE);
        let mut order = Vec::with_capacity(graph.len());
        order::search(graph, [Block::ENTRY], |visit| match visit {
            Visit::Enter { block, parent } => {
                numbers[block] = vertices.len() as u32;
                let parent = parent.map_or(0, |parent| numbers[parent]);
                vertices.push(Vertex::new(block, numbers[block], parent));
            }
            Visit::Leave(block) => order.push(block),
        });
        order.reverse();

        let mut forest = Forest { vertices, path: Vec::new() };
        forest.find_dominators(&order::reversed(graph, &order), &numbers);

        let unreached = Node { parent: Block::ENTRY, rank: NONE, first: NONE, size: 0 };
        let mut nodes = Table::filled(graph.len(), unreached);
        for vertex in &forest.vertices {
            nodes[vertex.block].parent = forest.vertices[vertex.dominator as usize].block;
        }
        number(&mut nodes, &order);
        Self { nodes, order }
    }

    /// The reachable blocks in reverse postorder, so each comes after its dominators.
    pub(super) fn order(&self) -> &[Block] {
        &self.order
    }

    pub(super) fn reaches(&self, block: Block) -> bool {
        self.nodes[block].rank != NONE
    }

    /// The immediate dominator. The entry is its own.
    #[inline]
    pub(super) fn parent(&self, block: Block) -> Block {
        self.nodes[block].parent
    }

    /// False if either block is unreachable.
    #[inline]
    pub(crate) fn dominates(&self, dominator: Block, block: Block) -> bool {
        let Node { first, size, .. } = self.nodes[dominator];
        self.nodes[block].first.wrapping_sub(first) < size
    }

    /// Whether an edge between reachable blocks closes a cycle of the search.
    #[inline]
    pub(super) fn retreats(&self, from: Block, to: Block) -> bool {
        self.nodes[to].rank <= self.nodes[from].rank
    }

    /// A block's place in a preorder walk of the tree.
    pub(super) fn preorder(&self, block: Block) -> u32 {
        self.nodes[block].first
    }
}

fn number(nodes: &mut Table<Block, Node>, order: &[Block]) {
    // First each subtree's size, and its offset within its parent's.
    for (rank, &block) in order.iter().enumerate().rev() {
        nodes[block].rank = rank as u32;
        nodes[block].size += 1;
        let Node { parent, size, .. } = nodes[block];
        if rank > 0 {
            nodes[block].first = 1 + nodes[parent].size;
            nodes[parent].size += size;
        }
    }
    nodes[Block::ENTRY].first = 0;
    for &block in &order[1..] {
        nodes[block].first += nodes[nodes[block].parent].first;
    }
}

/// A reachable block. Every number here is a position in the search's preorder.
#[derive(Clone, Copy)]
struct Vertex {
    block: Block,
    parent: u32,
    semidominator: u32,
    dominator: u32,
    /// The link towards the root of the forest, and the least semidominator's owner on that way.
    ancestor: u32,
    least: u32,
    /// The vertices that this one semidominates, as a linked list.
    bucket: u32,
    next_in_bucket: u32,
}

impl Vertex {
    fn new(block: Block, number: u32, parent: u32) -> Self {
        Self {
            block,
            parent,
            semidominator: number,
            dominator: 0,
            ancestor: NONE,
            least: number,
            bucket: NONE,
            next_in_bucket: NONE,
        }
    }
}

struct Forest {
    vertices: Vec<Vertex>,
    path: Vec<u32>,
}

impl Forest {
    fn at(&mut self, number: u32) -> &mut Vertex {
        &mut self.vertices[number as usize]
    }

    fn find_dominators(&mut self, predecessors: &Graph, numbers: &Table<Block, u32>) {
        let len = self.vertices.len() as u32;
        for number in (1..len).rev() {
            let Vertex { block, parent, .. } = *self.at(number);
            let mut semidominator = parent;
            for &predecessor in &predecessors[block] {
                let least = self.least_above(numbers[predecessor]);
                semidominator = semidominator.min(self.at(least).semidominator);
            }
            let next_in_bucket = std::mem::replace(&mut self.at(semidominator).bucket, number);
            let vertex = self.at(number);
            *vertex = Vertex { semidominator, next_in_bucket, ancestor: parent, ..*vertex };

            let mut waiting = std::mem::replace(&mut self.at(parent).bucket, NONE);
            while waiting != NONE {
                let least = self.least_above(waiting);
                let deferred = self.at(least).semidominator < parent;
                self.at(waiting).dominator = if deferred { least } else { parent };
                waiting = self.at(waiting).next_in_bucket;
            }
        }
        for number in 1..len {
            let Vertex { dominator, semidominator, .. } = *self.at(number);
            if dominator != semidominator {
                self.at(number).dominator = self.at(dominator).dominator;
            }
        }
    }

    /// The vertex with the least semidominator between `number` and its root, compressing the way.
    #[inline]
    fn least_above(&mut self, number: u32) -> u32 {
        let mut top = number;
        loop {
            let ancestor = self.at(top).ancestor;
            if ancestor == NONE || self.at(ancestor).ancestor == NONE {
                break;
            }
            self.path.push(top);
            top = ancestor;
        }
        while let Some(below) = self.path.pop() {
            let (above, own) = (self.at(top).least, self.at(below).least);
            if self.at(above).semidominator < self.at(own).semidominator {
                self.at(below).least = above;
            }
            self.at(below).ancestor = self.at(top).ancestor;
            top = below;
        }
        self.at(number).least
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
            for a in order::all_blocks(&graph) {
                for b in order::all_blocks(&graph) {
                    let expected = naively_dominates(&graph, a, b);
                    assert_eq!(dominators.dominates(a, b), expected, "{a:?}, {b:?} in {edges:?}");
                }
            }
        }
    }
}
