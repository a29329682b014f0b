//! Immediate dominators of any graph in near-linear time: the simple algorithm of Lengauer and
//! Tarjan (1979).

use super::NONE;
use crate::flow::Graph;
use crate::flow::order::{self, Visit};
use crate::index::IndexVec;
use crate::spirv::Block;

/// Each reachable block, with its immediate dominator.
pub(super) fn parents(graph: &Graph, reachable: &[Block]) -> Vec<(Block, Block)> {
    let mut vertices = Vec::with_capacity(reachable.len());
    let mut numbers = IndexVec::filled(graph.len(), NONE);
    order::search(graph, [Block::ENTRY], |visit| {
        if let Visit::Enter { block, parent } = visit {
            numbers[block] = vertices.len() as u32;
            let parent = parent.map_or(0, |parent| numbers[parent]);
            vertices.push(Vertex::new(block, numbers[block], parent));
        }
    });
    let mut forest = Forest { vertices, path: Vec::new() };
    forest.find_dominators(&order::reversed(graph, reachable), &numbers);
    let vertices = forest.vertices;
    vertices
        .iter()
        .map(|vertex| (vertex.block, vertices[vertex.dominator as usize].block))
        .collect()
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

    fn find_dominators(&mut self, predecessors: &Graph, numbers: &IndexVec<Block, u32>) {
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
