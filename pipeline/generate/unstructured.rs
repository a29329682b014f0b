//! Graphs with no merge instructions: what optimizers make of nests, and any edges at all.

use fastrand::Rng;

use super::{Graph, Profile, layout, nest};
use crate::index::Key;
use crate::skeleton::{BlockShape, Exit, Operand};
use crate::spirv::Block;

const BLOCKS_PER_CONSTRUCT: usize = 3;

/// Of about as many blocks as that many constructs have. Dominators come first.
pub(crate) fn graph(constructs: u32, profile: &Profile, random: &mut Rng) -> Graph {
    let graph = match random.bool() {
        true => optimized(nest::nest(constructs, profile, random), random),
        false => arbitrary(2 + random.usize(..=BLOCKS_PER_CONSTRUCT * constructs as usize), random),
    };
    layout::nested(graph)
}

/// Threads jumps and merges tails. Where a jump is threaded through a loop's continue block or merge
/// block, the loop gets several latches or an exit that leaves several loops.
fn optimized(mut graph: Graph, random: &mut Rng) -> Graph {
    graph.values_mut().for_each(|node| node.header = None);
    for _ in 0..random.usize(1..=graph.len()) {
        let from = Block::new(random.usize(..graph.len()));
        let Some(edge) = random.choice(0..graph[from].exit.targets().len()) else { continue };
        let old = graph[from].exit.targets()[edge];
        let new = match random.u8(..4) {
            0 => random.choice(from.index() + 1..graph.len()).map(Block::new),
            _ => random.choice(graph[old].exit.targets()).copied(),
        };
        graph[from].exit.targets_mut()[edge] = new.unwrap_or(old);
    }
    graph
}

fn arbitrary(len: usize, random: &mut Rng) -> Graph {
    let node = |at: usize| {
        let (kind, cases) = (if at == len - 1 { 0 } else { random.u8(..16) }, random.usize(1..6));
        // Mostly forwards, so that most runs end and most blocks are reached.
        let mut target = || {
            Block::new(match random.u8(..10) {
                0..=2 => random.usize(1..len),
                3..=4 => random.usize(at + 1..len),
                _ => random.usize(at + 1..len.min(at + 4)),
            })
        };
        let exit = match kind {
            0 => Exit::Return(Operand::Numbered),
            1..=4 => Exit::Branch(target()),
            5..=6 => Exit::switch((0..cases).map(|_| target()).collect()),
            _ => Exit::Conditional(Operand::Decision, [target(), target()]),
        };
        BlockShape { exit, ..BlockShape::default() }
    };
    (0..len).map(node).collect()
}
