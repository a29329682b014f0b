//! Shapes that are common in shaders, and too bare to come about at random.

use crate::index::Key;
use crate::skeleton::{BlockShape, Exit, Header, Operand, Phi, Skeleton, ValueType};
use crate::spirv::Block;

/// Between the header and the back edge.
const LONGEST_CHAIN: usize = 3;

pub(super) fn every() -> impl Iterator<Item = Skeleton> {
    loops().chain(selections_on_a_parameter())
}

fn block(exit: Exit, traces: bool) -> BlockShape {
    BlockShape { exit, traces, operates: traces, ..Default::default() }
}

/// The function starts with its branch, so the header has no code at all.
fn selections_on_a_parameter() -> impl Iterator<Item = Skeleton> {
    let [arm, merge] = [1, 2].map(Block::new);
    [ValueType::Boolean, ValueType::Integer].into_iter().map(move |ty| {
        let exits = [Exit::Unreachable, Exit::Branch(merge), Exit::Return(Operand::Numbered)];
        let mut skeleton =
            Skeleton::of_nodes(exits.into_iter().map(|it| block(it, true)).collect());
        let parameter = skeleton.types.push(ty);
        skeleton.parameters.push(parameter);
        let mut exit = match ty {
            ValueType::Boolean => Exit::Conditional(Operand::Decision, [arm, merge]),
            _ => Exit::switch(vec![arm, merge]),
        };
        exit.operand_mut().into_iter().for_each(|by| *by = Operand::Value(parameter));
        skeleton.nodes[Block::ENTRY] =
            BlockShape { header: Some(Header::selection(merge)), ..block(exit, false) };
        skeleton
    })
}

/// A translator picks `for`, `while` or `do` by which blocks are empty. So here is a chain with each
/// continue target, each choice of empty blocks, and the test at either end.
fn loops() -> impl Iterator<Item = Skeleton> {
    (1..=LONGEST_CHAIN).flat_map(|length| {
        let choices = (0..length).flat_map(move |at| (0..1 << length).map(move |full| (at, full)));
        choices
            .flat_map(move |(at, full)| [true, false].map(|first| chain(length, at, full, first)))
    })
}

/// `full` has a bit for each block of the chain that has a side effect.
fn chain(length: usize, continuing: usize, full: u32, tests_first: bool) -> Skeleton {
    let link = |at: usize| Block::new(2 + at);
    let (header, latch, merge) = (Block::new(1), link(length - 1), link(length));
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
    let value = skeleton.types.push(ValueType::Integer);
    let inputs = vec![(Operand::Numbered, Block::ENTRY), (Operand::Numbered, latch)];
    skeleton.nodes[header].phis.push(Phi { value, inputs });
    skeleton.nodes[header].header =
        Some(Header { merge, continue_target: Some(link(continuing)), control: 0 });
    skeleton.nodes[merge].reads.push(value);
    skeleton
}
