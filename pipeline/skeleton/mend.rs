//! Makes a skeleton whole again after its edges have changed, or some of its values have gone.

use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};

use super::shape::{Exit, Operand, Skeleton};
use super::value_type::{Value, ValueType};
use crate::index::IndexVec;
use crate::spirv::Block;

/// The blocks that branches and merge instructions lead to from `pending`.
pub(super) fn reached(skeleton: &Skeleton, mut pending: Vec<Block>) -> IndexVec<Block, bool> {
    let mut reached = IndexVec::filled(skeleton.nodes.len(), false);
    while let Some(block) = pending.pop() {
        if !mem::replace(&mut reached[block], true) {
            let node = &skeleton.nodes[block];
            pending.extend(node.exit.targets().iter().copied().chain(node.declared()));
        }
    }
    reached
}

pub(super) fn remove_unreached(skeleton: &mut Skeleton, roots: Vec<Block>) {
    let stays = reached(skeleton, roots);
    let mut order = Vec::from_iter(stays.keys().filter(|&block| stays[block]));
    // Once a loop has lost one of its entries, a block may have a dominator that comes later.
    if !skeleton.is_structured {
        let dominators = skeleton.dominators();
        if order.iter().any(|&block| dominators.parent(block) > block) {
            order.retain(|&block| !dominators.reaches(block));
            order.splice(..0, dominators.order().iter().copied());
        }
    }
    let mut nodes = IndexVec::with_capacity(stays.len());
    let mut renumbered = IndexVec::filled(stays.len(), Block::ENTRY);
    for block in order {
        renumbered[block] = nodes.push(mem::take(&mut skeleton.nodes[block]));
    }
    for node in nodes.values_mut() {
        node.phis.iter_mut().for_each(|phi| phi.inputs.retain(|&(_, from)| stays[from]));
        node.rename_blocks(|block| renumbered[block]);
    }
    skeleton.nodes = nodes;
}

/// Gives each phi one input for each predecessor, and keeps the order of those that it had.
pub(super) fn mend_phis(skeleton: &mut Skeleton) {
    let predecessors = skeleton.predecessors();
    for block in predecessors.keys() {
        let predecessors = &predecessors[block];
        for phi in &mut skeleton.nodes[block].phis {
            phi.inputs.retain(|(_, from)| predecessors.binary_search(from).is_ok());
            let known: FxHashSet<Block> = phi.inputs.iter().map(|&(_, from)| from).collect();
            let new = predecessors.iter().filter(|from| !known.contains(from));
            phi.inputs.extend(new.map(|&from| (Operand::Numbered, from)));
        }
        skeleton.nodes[block].phis.retain(|phi| !phi.inputs.is_empty());
    }
}

/// Drops or replaces each use of a value that is gone, and numbers the remaining values anew.
pub(super) fn mend_uses(skeleton: &mut Skeleton) {
    let Skeleton { types: old_types, parameters, nodes, returns, .. } = skeleton;
    let mut types = IndexVec::with_capacity(old_types.len());
    let mut renumbered = FxHashMap::default();
    let mut renumber = |value: &mut Value| {
        let new = types.push(old_types[*value]);
        renumbered.insert(mem::replace(value, new), new);
    };
    parameters.iter_mut().for_each(&mut renumber);
    for node in nodes.values_mut() {
        let phis = node.phis.iter_mut().map(|phi| &mut phi.value);
        phis.chain(&mut node.defines).for_each(&mut renumber);
    }

    let mend = |operand: &mut Operand, substitute| {
        if let Operand::Value(value) = operand {
            *operand = renumbered.get(value).map_or(substitute, |&new| Operand::Value(new));
        }
    };
    for node in nodes.values_mut() {
        for list in [&mut node.reads, &mut node.writes] {
            *list = list.iter().filter_map(|value| renumbered.get(value).copied()).collect();
            list.sort_unstable();
            list.dedup();
        }
        // After a fusion, a block may seem to read what it has yet to define.
        node.reads.retain(|value| node.defines.binary_search(value).is_err());
        let inputs = node.phis.iter_mut().flat_map(|phi| &mut phi.inputs);
        inputs.for_each(|(input, _)| mend(input, Operand::Numbered));
        match &mut node.exit {
            Exit::Conditional(by, _) | Exit::Switch(by, ..) => mend(by, Operand::Decision),
            Exit::Return(value) if returns.is_none() => *value = Operand::Numbered,
            Exit::Return(value) => mend(value, Operand::Numbered),
            Exit::Branch(_) | Exit::Stop(_) | Exit::Unreachable => {}
        }
    }
    for node in nodes.values() {
        for &value in &node.defines {
            if let ValueType::Loaded(Some(old)) = types[value] {
                let variable = renumbered.get(&old).filter(|it| node.reads.contains(it));
                types[value] =
                    variable.map_or(ValueType::Integer, |&it| ValueType::Loaded(Some(it)));
            }
        }
    }
    *old_types = types;
}
