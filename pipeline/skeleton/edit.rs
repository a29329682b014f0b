//! Ways to make a skeleton simpler. The result may break the structure rules; the shrinker checks.

use std::mem;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::kind::{Kind, Value};
use super::shape::{Exit, Header, Node, Operand, Skeleton};
use crate::index::{Key, Table};
use crate::spirv::Block;

/// Applied to each block of a range, or to each value. The most drastic come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub(super) enum Edit {
    /// A header branches straight to its merge block.
    SkipConstruct,
    Return,
    /// A selection or a conditional exit always goes one way.
    TakeFirstTarget,
    TakeLastTarget,
    /// A loop's back edge leads to its merge block.
    RunLoopOnce,
    RemoveDeadBlock,
    /// A block takes in its only successor.
    Fuse,
    /// Edges to a block that only branches lead to its target.
    Bypass,
    DropFirstCase,
    DropLastCase,
    ReturnNothing,
    Empty,
    RemoveValue,
    DropReads,
    DropWrites,
    DropTrace,
}

impl Edit {
    /// How many places there are to apply it.
    pub(super) fn sites(self, skeleton: &Skeleton) -> usize {
        match self {
            Self::ReturnNothing => 1,
            Self::RemoveValue => skeleton.kinds.len(),
            _ => skeleton.nodes.len(),
        }
    }

    pub(super) fn apply(self, original: &Skeleton, sites: Range<usize>) -> Skeleton {
        let mut skeleton = original.clone();
        let blocks = sites.clone().map(Block::new);
        // Dead blocks stay until they are removed on purpose, since a fault may need them.
        let is_live = reached(original, vec![Block::ENTRY]);
        let mut roots: Vec<Block> = original.nodes.keys().filter(|&it| !is_live[it]).collect();
        match self {
            Self::RemoveDeadBlock => roots.retain(|block| !sites.contains(&block.index())),
            Self::ReturnNothing => skeleton.returns = None,
            Self::RemoveValue => remove_values(&mut skeleton, &sites),
            Self::RunLoopOnce => run_loops_once(&mut skeleton, blocks),
            Self::Fuse => fuse(&mut skeleton, blocks),
            Self::Bypass => bypass(&mut skeleton, blocks),
            _ => blocks.for_each(|block| self.simplify(&mut skeleton.nodes[block])),
        }
        roots.push(Block::ENTRY);
        remove_unreached(&mut skeleton, roots);
        mend_phis(&mut skeleton);
        mend_uses(&mut skeleton);
        skeleton
    }

    fn simplify(self, node: &mut Node) {
        match (self, &mut node.exit) {
            (Self::SkipConstruct, exit) => {
                if let Some(merge) = node.header.take() {
                    *exit = Exit::Branch(merge.merge);
                }
            }
            (Self::Return, exit) => (node.header, *exit) = (None, Exit::Return(Operand::Numbered)),
            (Self::TakeFirstTarget | Self::TakeLastTarget, exit) => {
                if let &[first, .., last] = exit.targets() {
                    *exit = Exit::Branch(if self == Self::TakeFirstTarget { first } else { last });
                    node.header.take_if(|header| !header.is_loop());
                }
            }
            (Self::DropFirstCase | Self::DropLastCase, Exit::Switch(_, targets, _)) => {
                if let Some(last) = targets.len().checked_sub(2) {
                    targets.remove(if self == Self::DropFirstCase { 0 } else { last });
                }
            }
            (Self::Empty, exit) => {
                let (phis, exit) = (mem::take(&mut node.phis), mem::take(exit));
                *node = Node { phis, header: node.header, exit, ..Node::default() };
            }
            (Self::DropReads, _) => node.reads.clear(),
            (Self::DropWrites, _) => node.writes.clear(),
            (Self::DropTrace, _) => node.traces = false,
            _ => {}
        }
    }
}

fn remove_values(skeleton: &mut Skeleton, values: &Range<usize>) {
    let stays = |value: &Value| !values.contains(&value.index());
    skeleton.parameters.retain(stays);
    for node in skeleton.nodes.values_mut() {
        node.phis.retain(|phi| stays(&phi.value));
        node.defines.retain(stays);
    }
}

fn run_loops_once(skeleton: &mut Skeleton, headers: impl Iterator<Item = Block>) {
    let predecessors = skeleton.predecessors();
    for header in headers {
        let node = &mut skeleton.nodes[header];
        let Some(Header { merge, .. }) = node.header.take_if(|header| header.is_loop()) else {
            continue;
        };
        // Breaks stay legal in a selection, if the header is one.
        if node.exit.targets().len() > 1 {
            node.header = Some(Header::selection(merge));
        }
        for &latch in predecessors[header].iter().filter(|&&block| block >= header) {
            let targets = skeleton.nodes[latch].exit.targets_mut().iter_mut();
            targets.filter(|target| **target == header).for_each(|target| *target = merge);
        }
    }
}

fn fuse(skeleton: &mut Skeleton, blocks: impl Iterator<Item = Block>) {
    let (predecessors, is_declared) = (skeleton.predecessors(), skeleton.declared_blocks());
    let mut fused_into: Table<Block, Block> = skeleton.nodes.keys().collect::<Vec<_>>().into();
    for block in blocks {
        let host = fused_into[block];
        let Exit::Branch(next) = skeleton.nodes[host].exit else { continue };
        let is_alone = predecessors[next] == [block] && !is_declared[next];
        let are_headers = [host, next].iter().all(|&it| skeleton.nodes[it].header.is_some());
        if next <= host || !is_alone || are_headers || !skeleton.nodes[next].phis.is_empty() {
            continue;
        }
        let guest = mem::take(&mut skeleton.nodes[next]);
        let node = &mut skeleton.nodes[host];
        node.operates |= guest.operates;
        node.traces |= guest.traces;
        node.reads.extend(guest.reads);
        node.defines.extend(guest.defines);
        node.writes.extend(guest.writes);
        (node.header, node.exit) = (node.header.or(guest.header), guest.exit);
        fused_into[next] = host;
    }
    for phi in skeleton.nodes.values_mut().flat_map(|node| &mut node.phis) {
        phi.inputs.iter_mut().for_each(|(_, from)| *from = fused_into[*from]);
    }
}

fn bypass(skeleton: &mut Skeleton, blocks: impl DoubleEndedIterator<Item = Block>) {
    let mut leads_to: Table<Block, Block> = skeleton.nodes.keys().collect::<Vec<_>>().into();
    for block in blocks.rev() {
        if let Node { header: None, exit: Exit::Branch(target), .. } = skeleton.nodes[block]
            && target > block
        {
            leads_to[block] = leads_to[target];
        }
    }
    skeleton.nodes.values_mut().for_each(|node| retarget(node, &leads_to));
}

fn retarget(node: &mut Node, new: &Table<Block, Block>) {
    node.exit.targets_mut().iter_mut().for_each(|target| *target = new[*target]);
    if let Some(Header { merge, continue_target, .. }) = &mut node.header {
        continue_target.iter_mut().chain([merge]).for_each(|block| *block = new[*block]);
    }
}

/// The blocks that branches and merge instructions lead to from `pending`.
fn reached(skeleton: &Skeleton, mut pending: Vec<Block>) -> Table<Block, bool> {
    let mut reached = Table::filled(skeleton.nodes.len(), false);
    while let Some(block) = pending.pop() {
        if !mem::replace(&mut reached[block], true) {
            let node = &skeleton.nodes[block];
            pending.extend(node.exit.targets().iter().copied().chain(node.declared()));
        }
    }
    reached
}

fn remove_unreached(skeleton: &mut Skeleton, roots: Vec<Block>) {
    let stays = reached(skeleton, roots);
    let mut nodes = Table::with_capacity(stays.len());
    let mut renumbered = Table::filled(stays.len(), Block::ENTRY);
    for block in stays.keys().filter(|&block| stays[block]) {
        renumbered[block] = nodes.push(mem::take(&mut skeleton.nodes[block]));
    }
    for node in nodes.values_mut() {
        retarget(node, &renumbered);
        for phi in &mut node.phis {
            phi.inputs.retain(|&(_, from)| stays[from]);
            phi.inputs.iter_mut().for_each(|(_, from)| *from = renumbered[*from]);
        }
    }
    skeleton.nodes = nodes;
}

/// Gives each phi one input for each predecessor, and keeps the order of those that it had.
fn mend_phis(skeleton: &mut Skeleton) {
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
fn mend_uses(skeleton: &mut Skeleton) {
    let Skeleton { kinds: old_kinds, parameters, nodes, returns } = skeleton;
    let mut kinds = Table::with_capacity(old_kinds.len());
    let mut renumbered = FxHashMap::default();
    let mut renumber = |value: &mut Value| {
        let new = kinds.push(old_kinds[*value]);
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
            if let Kind::Loaded(Some(old)) = kinds[value] {
                let variable = renumbered.get(&old).filter(|it| node.reads.contains(it));
                kinds[value] = variable.map_or(Kind::Integer, |&it| Kind::Loaded(Some(it)));
            }
        }
    }
    *old_kinds = kinds;
}
