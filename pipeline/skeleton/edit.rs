//! Ways to make a skeleton simpler. The result may break the structure rules, so check it.

use std::collections::BTreeSet;
use std::mem;

use super::mend::{mend_phis, mend_uses, reached, remove_unreached};
use super::shape::{BlockShape, Exit, Header, Operand, Skeleton};
use super::value_type::{Value, ValueType};
use crate::index::{IndexVec, Key};
use crate::spirv::Block;

/// Applied to each of some blocks, unless it says otherwise. The most drastic come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
pub(crate) enum Edit {
    /// The first of their constructs becomes the whole function. Where there are none, the function
    /// starts at the first of their branches.
    Isolate,
    /// A header branches straight to its merge block.
    SkipConstruct,
    Return,
    /// A selection or a conditional exit always goes to the arm with the most blocks.
    TakeLongestArm,
    TakeFirstTarget,
    TakeLastTarget,
    /// A loop's back edge leads to its merge block.
    RunLoopOnce,
    /// A block that breaks, continues, returns or falls through goes to the end of its construct instead.
    Rejoin,
    RemoveDeadBlock,
    /// A block takes in its only successor.
    Fuse,
    /// Edges to a block that only branches lead to its target.
    Bypass,
    /// To each case of any switch.
    DropCase,
    /// A selection's arms run one after another.
    Unroll,
    SwitchToIf,
    /// An `if` becomes a bare conditional branch, which one that breaks or continues may be.
    DropMerge,
    /// To each kind that the skeleton has.
    DropKind,
    ReturnNothing,
    Empty,
    /// To each value.
    RemoveValue,
    /// A block decides for itself which way to go.
    Decide,
    /// To each use of a value: a read, a write, or a phi's input.
    DropUse,
    DropTrace,
}

impl Edit {
    /// Whether it removes control flow, and not what the blocks hold.
    pub(crate) fn is_structural(self) -> bool {
        (self as usize) < Self::DropKind as usize
    }

    /// How many places there are to apply it.
    pub(crate) fn sites(self, skeleton: &Skeleton) -> usize {
        let sum = |count: fn(&BlockShape) -> usize| skeleton.nodes.values().map(count).sum();
        match self {
            Self::ReturnNothing => 1,
            Self::RemoveValue => skeleton.types.len(),
            Self::DropKind => skeleton.kinds().len(),
            Self::DropCase => sum(BlockShape::case_count),
            Self::DropUse => sum(BlockShape::use_count),
            _ => skeleton.nodes.len(),
        }
    }

    /// The sites that belong to these blocks, which are in order.
    pub(crate) fn sites_in(self, skeleton: &Skeleton, blocks: &[Block]) -> Vec<usize> {
        let counted = |count: fn(&BlockShape) -> usize| {
            let owners = skeleton.nodes.keys().flat_map(|it| vec![it; count(&skeleton.nodes[it])]);
            let own = owners.enumerate().filter(|(_, owner)| blocks.binary_search(owner).is_ok());
            own.map(|(site, _)| site).collect()
        };
        match self {
            Self::ReturnNothing | Self::DropKind => (0..self.sites(skeleton)).collect(),
            Self::RemoveValue => {
                let defined = blocks.iter().flat_map(|&block| skeleton.nodes[block].defined());
                Vec::from_iter(BTreeSet::from_iter(defined.map(Value::index)))
            }
            Self::DropCase => counted(BlockShape::case_count),
            Self::DropUse => counted(BlockShape::use_count),
            _ => blocks.iter().map(|block| block.index()).collect(),
        }
    }

    /// `None` if there is nothing to do at these sites, which are in order. `enclosing` gives the header of the
    /// innermost construct around a block, other than its own.
    pub(crate) fn apply(
        self,
        original: &Skeleton,
        sites: &[usize],
        enclosing: &IndexVec<Block, Option<Block>>,
    ) -> Option<Skeleton> {
        let mut skeleton = original.clone();
        let mut blocks = sites.iter().copied().map(Block::new);
        // Dead blocks stay until they are removed on purpose, since a fault may need them.
        let is_live = reached(original, vec![Block::ENTRY]);
        let mut roots: Vec<Block> = original.nodes.keys().filter(|&it| !is_live[it]).collect();
        let dead = roots.len();
        match self {
            Self::Isolate => {
                let starts = |node: &BlockShape| match original.is_structured {
                    true => node.header.is_some(),
                    false => node.exit.targets().len() > 1,
                };
                isolate(&mut skeleton, blocks.find(|&it| starts(&original.nodes[it]))?)
            }
            Self::RemoveDeadBlock => roots.retain(|block| !has(sites, block.index())),
            Self::ReturnNothing => skeleton.returns = None,
            Self::RemoveValue => remove_values(&mut skeleton, sites),
            Self::RunLoopOnce => run_loops_once(&mut skeleton, blocks),
            Self::Rejoin => blocks.for_each(|block| rejoin(&mut skeleton, block, enclosing[block])),
            Self::Fuse | Self::Bypass => {
                let stand_ins = if self == Self::Fuse {
                    fuse(&mut skeleton, blocks)
                } else {
                    bypass(&mut skeleton, blocks)
                };
                roots.retain(|&block| stand_ins[block] == block);
            }
            Self::Unroll => blocks.for_each(|block| unroll(&mut skeleton, block)),
            Self::DropCase => drop_cases(&mut skeleton, sites),
            Self::DropUse => drop_uses(&mut skeleton, sites),
            Self::DropKind => {
                let mut gone = original.kinds();
                let mut is_spared = spared(sites);
                gone.retain(|_| !is_spared());
                skeleton = skeleton.without(&gone);
            }
            _ => blocks.for_each(|block| self.simplify(&mut skeleton.nodes[block])),
        }
        if skeleton == *original && roots.len() == dead {
            return None;
        }
        roots.push(Block::ENTRY);
        remove_unreached(&mut skeleton, roots);
        mend_phis(&mut skeleton);
        mend_uses(&mut skeleton);
        Some(skeleton)
    }

    fn simplify(self, node: &mut BlockShape) {
        match (self, &mut node.exit) {
            (Self::SkipConstruct, exit) => {
                if let Some(header) = node.header.take() {
                    *exit = Exit::Branch(header.merge);
                }
            }
            (Self::Return, exit) => (node.header, *exit) = (None, Exit::Return(Operand::Numbered)),
            (Self::TakeLongestArm | Self::TakeFirstTarget | Self::TakeLastTarget, exit) => {
                if let &[first, .., last] = exit.targets() {
                    *exit = Exit::Branch(match (self, node.header) {
                        (Self::TakeLongestArm, Some(header)) => {
                            longest_arm(exit.targets(), header.merge)
                        }
                        (Self::TakeLastTarget, _) => last,
                        _ => first,
                    });
                    node.header.take_if(|header| !header.is_loop());
                }
            }
            (Self::SwitchToIf, exit) => {
                if let Exit::Switch(_, targets, _) = exit
                    && let [case, default] = targets[..]
                {
                    *exit = Exit::Conditional(Operand::Decision, [case, default]);
                }
            }
            (Self::DropMerge, Exit::Conditional(..)) => {
                node.header.take_if(|header| !header.is_loop());
            }
            (Self::Empty, exit) => {
                let (phis, exit) = (mem::take(&mut node.phis), mem::take(exit));
                *node = BlockShape { phis, header: node.header, exit, ..BlockShape::default() };
            }
            (Self::Decide, Exit::Conditional(by, _) | Exit::Switch(by, ..)) => {
                *by = Operand::Decision
            }
            (Self::DropTrace, _) => node.traces = false,
            _ => {}
        }
        node.is_weighted &= matches!(node.exit, Exit::Conditional(..));
    }
}

impl BlockShape {
    pub(crate) fn case_count(&self) -> usize {
        if let Exit::Switch(_, targets, _) = &self.exit { targets.len() - 1 } else { 0 }
    }

    fn use_count(&self) -> usize {
        let inputs = self.phis.iter().flat_map(|phi| &phi.inputs);
        self.reads.len()
            + self.writes.len()
            + inputs.filter(|(input, _)| input.value().is_some()).count()
    }
}

impl Skeleton {
    /// What each edit lowers, the weightiest part first.
    pub(crate) fn size(&self) -> [usize; 4] {
        let sum =
            |measure: fn(&BlockShape) -> usize| self.nodes.values().map(measure).sum::<usize>();
        let structure = sum(|node| {
            let is_plain = matches!(node.exit, Exit::Branch(_) | Exit::Conditional(..));
            // Two for an exit that has no target, so that a branch in its place is less.
            node.exit.targets().len()
                + node.declared().count()
                + 2 * usize::from(!is_plain)
                + usize::from(matches!(node.exit, Exit::Stop(_) | Exit::Unreachable))
        });
        let contents = sum(|node| {
            let is_given = node.exit.operand().is_some_and(|it| it != Operand::Decision);
            node.use_count()
                + usize::from(node.operates)
                + usize::from(node.traces)
                + usize::from(is_given)
        });
        let values = self.types.len() + usize::from(self.returns.is_some());
        [self.nodes.len(), structure, self.kinds().len(), contents + values]
    }
}

/// By layout, in which an arm as a rule runs up to the next.
fn longest_arm(targets: &[Block], merge: Block) -> Block {
    let mut starts =
        Vec::from_iter(targets.iter().copied().filter(|&it| it < merge).chain([merge]));
    starts.sort_unstable();
    let arms = starts.windows(2).map(|pair| (pair[1].index() - pair[0].index(), pair[0]));
    arms.max().map_or(merge, |(_, start)| start)
}

fn isolate(skeleton: &mut Skeleton, block: Block) {
    let Skeleton { nodes, types, .. } = skeleton;
    if let Some(Header { merge, .. }) = nodes[block].header {
        (nodes[merge].header, nodes[merge].exit) = (None, Exit::Return(Operand::Numbered));
    }
    if block != Block::ENTRY {
        let mut defines = mem::take(&mut nodes[Block::ENTRY].defines);
        defines.retain(|&value| types[value] == ValueType::Variable);
        nodes[Block::ENTRY] =
            BlockShape { defines, exit: Exit::Branch(block), ..BlockShape::default() };
    }
}

fn rejoin(skeleton: &mut Skeleton, block: Block, enclosing: Option<Block>) {
    let Some(around) = enclosing.and_then(|header| skeleton.nodes[header].header) else { return };
    let end = around.continue_target.unwrap_or(around.merge);
    let node = &mut skeleton.nodes[block];
    if node.header.is_none() && block != end {
        node.exit = Exit::Branch(end);
    }
}

fn unroll(skeleton: &mut Skeleton, block: Block) {
    let node = &mut skeleton.nodes[block];
    let Some(Header { merge, .. }) = node.header.filter(|header| !header.is_loop()) else { return };
    let mut arms = Vec::from_iter(node.exit.targets().iter().copied().filter(|&it| it < merge));
    arms.sort_unstable();
    arms.dedup();
    let [first, _, ..] = arms[..] else { return };
    (node.header, node.exit) = (None, Exit::Branch(first));
    for pair in arms.windows(2) {
        for member in (pair[0].index()..pair[1].index()).map(Block::new) {
            let targets = skeleton.nodes[member].exit.targets_mut().iter_mut();
            targets.filter(|target| **target == merge).for_each(|target| *target = pair[1]);
        }
    }
}

fn has(sites: &[usize], site: usize) -> bool {
    sites.binary_search(&site).is_ok()
}

/// Says of each site in turn whether it is none of these.
fn spared(sites: &[usize]) -> impl FnMut() -> bool {
    let mut numbers = 0..;
    move || numbers.next().is_none_or(|number| !has(sites, number))
}

fn drop_cases(skeleton: &mut Skeleton, sites: &[usize]) {
    let mut is_spared = spared(sites);
    for node in skeleton.nodes.values_mut() {
        if let Exit::Switch(_, targets, _) = &mut node.exit {
            let default = targets.pop();
            targets.retain(|_| is_spared());
            targets.extend(default);
        }
    }
}

fn drop_uses(skeleton: &mut Skeleton, sites: &[usize]) {
    let mut is_spared = spared(sites);
    for node in skeleton.nodes.values_mut() {
        node.reads.retain(|_| is_spared());
        node.writes.retain(|_| is_spared());
        for (input, _) in node.phis.iter_mut().flat_map(|phi| &mut phi.inputs) {
            if input.value().is_some() && !is_spared() {
                *input = Operand::Numbered;
            }
        }
    }
}

fn remove_values(skeleton: &mut Skeleton, values: &[usize]) {
    let stays = |value: &Value| !has(values, value.index());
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

/// Returns the block that now stands for each.
fn fuse(skeleton: &mut Skeleton, blocks: impl Iterator<Item = Block>) -> IndexVec<Block, Block> {
    let (predecessors, is_declared) = (skeleton.predecessors(), skeleton.declared_blocks());
    let mut fused_into: IndexVec<Block, Block> = skeleton.nodes.keys().collect::<Vec<_>>().into();
    for block in blocks {
        let host = fused_into[block];
        let Exit::Branch(next) = skeleton.nodes[host].exit else { continue };
        let is_alone = predecessors[next] == [block] && !is_declared[next];
        let BlockShape { header, exit, phis, .. } = &skeleton.nodes[next];
        // A header needs a branch, and has one merge instruction.
        let clashes = skeleton.nodes[host].header.is_some()
            && (header.is_some() || exit.targets().is_empty());
        if next <= host || !is_alone || clashes || !phis.is_empty() {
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
    fused_into
}

/// The same.
fn bypass(
    skeleton: &mut Skeleton,
    blocks: impl DoubleEndedIterator<Item = Block>,
) -> IndexVec<Block, Block> {
    let mut leads_to: IndexVec<Block, Block> = skeleton.nodes.keys().collect::<Vec<_>>().into();
    for block in blocks.rev() {
        if let BlockShape { header: None, exit: Exit::Branch(target), .. } = skeleton.nodes[block]
            && block != Block::ENTRY
            && (target > block || skeleton.nodes[target].header.is_none())
        {
            leads_to[block] = leads_to[target];
        }
    }
    skeleton.nodes.values_mut().for_each(|node| node.retarget(|block| leads_to[block]));
    leads_to
}
