//! Depth-first search, with an explicit stack so that depth costs no call stack.

use super::Graph;
use crate::index::{IndexVec, Key};
use crate::spirv::Block;

pub(super) enum Visit {
    Enter { block: Block, parent: Option<Block> },
    Leave(Block),
}

/// Searches from each root in turn, and returns which blocks it met.
pub(super) fn search(
    graph: &Graph,
    roots: impl IntoIterator<Item = Block>,
    mut visit: impl FnMut(Visit),
) -> IndexVec<Block, bool> {
    let mut seen = IndexVec::filled(graph.len(), false);
    let mut path = Vec::with_capacity(graph.len().min(64));
    for root in roots {
        if std::mem::replace(&mut seen[root], true) {
            continue;
        }
        visit(Visit::Enter { block: root, parent: None });
        path.push((root, graph[root].iter()));
        while let Some((block, successors)) = path.last_mut() {
            let block = *block;
            match successors.find(|&&next| !seen[next]) {
                Some(&next) => {
                    seen[next] = true;
                    visit(Visit::Enter { block: next, parent: Some(block) });
                    path.push((next, graph[next].iter()));
                }
                None => {
                    visit(Visit::Leave(block));
                    path.pop();
                }
            }
        }
    }
    seen
}

/// The blocks that a path reaches without ever going back in the layout, if those are all that
/// any path reaches. Compilers lay out nearly every function so.
pub(super) fn reachable_forwards(graph: &Graph) -> Option<IndexVec<Block, bool>> {
    let mut reached = IndexVec::filled(graph.len(), false);
    reached[Block::ENTRY] = true;
    for block in all_blocks(graph) {
        if reached[block] {
            for &next in &graph[block] {
                if !std::mem::replace(&mut reached[next], true) && next < block {
                    return None;
                }
            }
        }
    }
    Some(reached)
}

pub(super) fn reachable(graph: &Graph) -> IndexVec<Block, bool> {
    search(graph, [Block::ENTRY], |_| {})
}

/// The graph with the edges that leave `sources` turned round.
pub(super) fn reversed(graph: &Graph, sources: &[Block]) -> Graph {
    let mut edges = Vec::with_capacity(graph.items().len());
    for &from in sources {
        edges.extend(graph[from].iter().map(|&to| (to, from)));
    }
    Graph::grouped(graph.len(), &edges)
}

pub(super) fn all_blocks(graph: &Graph) -> impl Iterator<Item = Block> + Clone + use<> {
    (0..graph.len()).map(Block::new)
}
