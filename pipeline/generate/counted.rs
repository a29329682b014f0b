//! The loops that a translator turns into `for`, `while` or `do`.
//!
//! It picks the form by which blocks are empty. A random shape seldom has several in a row.

use crate::index::Key;
use crate::skeleton::{BlockShape, Exit, Header, Kind, Operand, Phi, Skeleton};
use crate::spirv::Block;

/// Between the header and the back edge.
const LONGEST_CHAIN: usize = 3;

/// A chain with each continue target, each choice of empty blocks, and the test at either end.
pub(super) fn every() -> impl Iterator<Item = Skeleton> {
    (1..=LONGEST_CHAIN).flat_map(|length| {
        let choices = (0..length).flat_map(move |at| (0..1 << length).map(move |full| (at, full)));
        choices.flat_map(move |(at, full)| [true, false].map(|first| one(length, at, full, first)))
    })
}

/// `full` has a bit for each block of the chain that has a side effect.
fn one(length: usize, continuing: usize, full: u32, tests_first: bool) -> Skeleton {
    let link = |at: usize| Block::new(2 + at);
    let (header, latch, merge) = (Block::new(1), link(length - 1), link(length));
    let block = |exit, traces| BlockShape { exit, traces, operates: traces, ..Default::default() };
    let onward = |next, tests| match tests {
        true => Exit::Conditional(Operand::Decision, [next, merge]),
        false => Exit::Branch(next),
    };
    let mut nodes =
        vec![block(Exit::Branch(header), false), block(onward(link(0), tests_first), false)];
    nodes.extend((0..length).map(|at| {
        let exit = if link(at) == latch {
            onward(header, !tests_first)
        } else {
            Exit::Branch(link(at + 1))
        };
        block(exit, full >> at & 1 == 1)
    }));
    nodes.push(block(Exit::Return(Operand::Numbered), true));

    let mut skeleton = Skeleton::of_nodes(nodes.into());
    let value = skeleton.kinds.push(Kind::Integer);
    let inputs = vec![(Operand::Numbered, Block::ENTRY), (Operand::Numbered, latch)];
    skeleton.nodes[header].phis.push(Phi { value, inputs });
    skeleton.nodes[header].header =
        Some(Header { merge, continue_target: Some(link(continuing)), control: 0 });
    skeleton.nodes[merge].reads.push(value);
    skeleton
}
