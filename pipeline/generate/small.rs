//! Every valid shape of a few blocks, found by trying every graph.

use fastrand::Rng;

use super::furnish::furnish;
use super::{Graph, Profile, if_valid, is_valid, layout, needs_structure};
use crate::flow::Function;
use crate::index::Key;
use crate::skeleton::{BlockShape, Exit, Header, Operand, Skeleton};
use crate::spirv::Block;

pub(super) const MAX_BLOCKS: usize = 4;
/// A case and the default.
const MAX_SWITCH_TARGETS: usize = 2;

/// The smallest first. Of the largest size, only those without dead blocks: the rest are many more.
pub(super) fn every(mut random: Rng) -> impl Iterator<Item = Skeleton> {
    let is_all_live = |it: &Function| it.blocks().all(|block| it.is_reachable(block));
    let is_wanted = move |graph: &Graph| {
        graph.len() < MAX_BLOCKS
            || if_valid(&Skeleton::of_nodes(graph.clone()), is_all_live) == Some(true)
    };
    graphs().filter(is_wanted).map(move |graph| furnish(graph, &Profile::plain(), &mut random))
}

/// Each ends only by returning, and has no block that nothing names.
pub(super) fn graphs() -> impl Iterator<Item = Graph> {
    all_graphs(true).filter(is_valid)
}

/// The same with no merge instructions, where a graph needs some.
pub(super) fn every_unstructured(mut random: Rng) -> impl Iterator<Item = Skeleton> {
    let graphs = all_graphs(false).filter(needs_structure);
    graphs.map(move |graph| furnish(graph, &Profile::plain(), &mut random).without_merges())
}

fn all_graphs(is_structured: bool) -> impl Iterator<Item = Graph> {
    (1..=MAX_BLOCKS).flat_map(move |size| {
        let mut graphs = Vec::new();
        complete(&mut Vec::new(), Names { named: 1, size }, is_structured, &mut graphs);
        graphs.into_iter().map(layout::nested)
    })
}

/// Blocks are numbered as they are first named, so that no graph comes again under other numbers.
#[derive(Clone, Copy)]
struct Names {
    named: usize,
    size: usize,
}

impl Names {
    fn fresh(self) -> Option<(Block, Self)> {
        (self.named < self.size)
            .then(|| (Block::new(self.named), Self { named: self.named + 1, ..self }))
    }

    /// Each list of that many targets. Nothing branches to the entry.
    fn lists(self, length: usize) -> Vec<(Vec<Block>, Self)> {
        let Some(shorter) = length.checked_sub(1) else { return vec![(Vec::new(), self)] };
        let longer = |(list, names): (Vec<Block>, Self)| {
            let old = (1..names.named).map(move |it| (Block::new(it), names));
            old.chain(names.fresh()).map(move |(it, names)| ([&list[..], &[it]].concat(), names))
        };
        self.lists(shorter).into_iter().flat_map(longer).collect()
    }
}

fn complete(
    nodes: &mut Vec<BlockShape>,
    names: Names,
    is_structured: bool,
    graphs: &mut Vec<Graph>,
) {
    if nodes.len() == names.named {
        return graphs.extend((names.named == names.size).then(|| nodes.clone().into()));
    }
    let block = Block::new(nodes.len());
    let headers = if is_structured { headers(block, names) } else { vec![(None, names)] };
    for (header, names) in headers {
        let may_repeat = header.is_some_and(|it| it.continue_target == Some(block));
        for (exit, names) in exits(header, names) {
            if !is_structured || may_repeat == exit.targets().contains(&block) {
                nodes.push(BlockShape { header, exit, ..BlockShape::default() });
                complete(nodes, names, is_structured, graphs);
                nodes.pop();
            }
        }
    }
}

/// A header dominates the blocks that it declares, so no earlier block has named them.
fn headers(block: Block, names: Names) -> Vec<(Option<Header>, Names)> {
    let mut headers = vec![(None, names)];
    if let Some((merge, names)) = names.fresh() {
        headers.push((Some(Header::selection(merge)), names));
        let targets = [(block, names)].into_iter().chain(names.fresh());
        headers.extend(targets.filter(|_| block != Block::ENTRY).map(|(target, names)| {
            (Some(Header { merge, continue_target: Some(target), control: 0 }), names)
        }));
    }
    headers
}

fn exits(header: Option<Header>, names: Names) -> Vec<(Exit, Names)> {
    // The two orders of a conditional's targets are one shape.
    let forks = names.lists(2).into_iter().filter(|(targets, _)| targets.is_sorted());
    let mut exits = Vec::from_iter(
        forks.map(|(it, names)| (Exit::Conditional(Operand::Decision, [it[0], it[1]]), names)),
    );
    if header.is_some_and(|header| !header.is_loop()) {
        let lists = (1..=MAX_SWITCH_TARGETS).flat_map(|length| names.lists(length));
        exits.extend(lists.map(|(targets, names)| (Exit::switch(targets), names)));
    } else {
        exits.extend(names.lists(1).into_iter().map(|(it, names)| (Exit::Branch(it[0]), names)));
    }
    exits.extend(header.is_none().then_some((Exit::Return(Operand::Numbered), names)));
    exits
}
