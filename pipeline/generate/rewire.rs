//! Changes one edge, merge instruction or terminator, with no regard for the rules.

use fastrand::Rng;

use super::Graph;
use crate::index::Key;
use crate::skeleton::{Exit, Header, Operand};
use crate::spirv::Block;

pub(crate) fn rewire(graph: &mut Graph, random: &mut Rng) {
    let (len, at) = (graph.len(), random.usize(..graph.len()));
    let near = at.saturating_sub(3)..len.min(at + 4);
    let [other, third] =
        [if random.bool() { 0..len } else { near }, 0..len].map(|it| Block::new(random.usize(it)));
    let node = &mut graph[Block::new(at)];
    let mut targets = node.exit.targets().to_vec();
    match (random.u8(..12), &mut node.header, &mut node.exit) {
        (0, header, Exit::Branch(_) | Exit::Conditional(..)) => {
            *header = Some(Header { merge: other, continue_target: Some(third), control: 0 })
        }
        (1, header, Exit::Conditional(..) | Exit::Switch(..)) => {
            *header = Some(Header::selection(other))
        }
        (2, header @ Some(_), _) => *header = None,
        (3, header, exit) => (*header, *exit) = (None, Exit::Return(Operand::Numbered)),
        (4, _, exit) => random.shuffle(exit.targets_mut()),
        (5, Some(header), _) => header.merge = other,
        (6, Some(Header { continue_target: Some(target), .. }), _) => *target = other,
        (7 | 8, _, exit @ Exit::Branch(_)) => {
            targets.insert(random.usize(..2), other);
            *exit = Exit::Conditional(Operand::Decision, [targets[0], targets[1]]);
        }
        (7, Some(Header { continue_target: None, .. }), exit) => {
            targets.insert(random.usize(..=targets.len()), other);
            *exit = Exit::switch(targets);
        }
        (_, _, exit) => match random.choice(exit.targets_mut()) {
            Some(target) => *target = other,
            None => *exit = Exit::Branch(other),
        },
    }
}
