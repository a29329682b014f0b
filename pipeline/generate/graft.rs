//! Puts one skeleton inside another.

use fastrand::Rng;

use super::layout;
use crate::index::Key;
use crate::skeleton::{Exit, Operand, Skeleton, Stop, Value, ValueType};
use crate::spirv::Block;

/// The guest runs at the end of a random block of the host, and its last return goes on from there.
/// The result may break the rules. Neither has parameters or a result.
pub(super) fn graft(host: &Skeleton, guest: &Skeleton, random: &mut Rng) -> Option<Skeleton> {
    let is_plain = |&block: &Block| {
        let node = &host.nodes[block];
        node.header.is_none() && matches!(node.exit, Exit::Branch(_) | Exit::Return(_))
    };
    let site = random.choice(Vec::from_iter(host.nodes.keys().filter(is_plain)))?;
    let (mut both, blocks) = (host.clone(), host.nodes.len());
    let moved = |block: Block| Block::new(blocks + block.index());
    append(&mut both, guest, moved);

    let exit = std::mem::replace(&mut both.nodes[site].exit, Exit::Branch(moved(Block::ENTRY)));
    let last = guest.nodes.keys().rfind(|&it| matches!(guest.nodes[it].exit, Exit::Return(_)))?;
    for &target in exit.targets() {
        let inputs = both.nodes[target].phis.iter_mut().flat_map(|phi| &mut phi.inputs);
        inputs.filter(|(_, from)| *from == site).for_each(|(_, from)| *from = moved(last));
    }
    both.nodes[moved(last)].exit = exit;
    share_a_stage(&mut both);

    let mut order = Vec::from_iter(host.nodes.keys());
    order.splice(site.index() + 1..site.index() + 1, guest.nodes.keys().map(moved));
    Some(Skeleton { nodes: layout::in_order(both.nodes, &order), ..both })
}

fn append(both: &mut Skeleton, guest: &Skeleton, moved: impl Fn(Block) -> Block) {
    let values = both.types.len();
    let renamed = |value: Value| Value::new(values + value.index());
    for &ty in guest.types.values() {
        both.types.push(if let ValueType::Loaded(it) = ty {
            ValueType::Loaded(it.map(renamed))
        } else {
            ty
        });
    }
    for mut node in guest.nodes.values().cloned() {
        node.rename_blocks(&moved);
        let inputs = node.phis.iter_mut().flat_map(|phi| &mut phi.inputs).map(|(input, _)| input);
        for operand in inputs.chain(node.exit.operand_mut()) {
            *operand = operand.value().map_or(*operand, |it| Operand::Value(renamed(it)));
        }
        let phis = node.phis.iter_mut().map(|phi| &mut phi.value);
        let lists = [&mut node.reads, &mut node.defines, &mut node.writes];
        phis.chain(lists.into_iter().flatten()).for_each(|value| *value = renamed(*value));
        let variables = node.defines.extract_if(.., |it| both.types[*it] == ValueType::Variable);
        both.nodes[Block::ENTRY].defines.extend(variables);
        both.nodes.push(node);
    }
}

/// Any terminator other than `OpKill` settles the stage.
fn share_a_stage(skeleton: &mut Skeleton) {
    let mut stops =
        Vec::from_iter(skeleton.nodes.values_mut().filter_map(|it| match &mut it.exit {
            Exit::Stop(stop) => Some(stop),
            _ => None,
        }));
    let own = stops.iter().map(|stop| **stop).find(|&stop| stop != Stop::Kill);
    stops.iter_mut().for_each(|stop| **stop = own.unwrap_or(Stop::Kill));
}
