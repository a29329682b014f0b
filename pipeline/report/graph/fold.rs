//! Shrinks a large graph to the surroundings of its marks, so that one glance takes them all in.

use std::collections::BTreeSet;

use super::{Cluster, DrawnBlock, Edge, Graph, ROOT};

/// A graph of this many blocks is left whole.
const SMALL: usize = 14;

impl Graph {
    /// Makes one block of each construct that holds no mark, and then of each straight sequence.
    pub(in crate::report) fn folded(self) -> Self {
        if self.blocks.len() <= SMALL || !self.is_marked() {
            return self;
        }
        let mut is_open = vec![false; self.clusters.len()];
        for block in self.blocks.iter().filter(|block| !block.notes.is_empty()) {
            self.around(block.cluster).for_each(|cluster| is_open[cluster] = true);
        }
        // For each block, the one that stands for it, and the innermost open construct around it.
        let (mut leaders, homes): (Vec<usize>, Vec<usize>) = (0..self.blocks.len())
            .map(|at| {
                let own = self.blocks[at].cluster;
                let closed = self.around(own).take_while(|&cluster| !is_open[cluster]).last();
                closed.map_or((at, own), |it| (self.clusters[it].header, self.clusters[it].parent))
            })
            .unzip();
        self.join_sequences(&mut leaders, &homes, &is_open);
        self.contract(&leaders, &homes, &is_open)
    }

    fn join_sequences(&self, leaders: &mut [usize], homes: &[usize], is_open: &[bool]) {
        let mut successors = vec![BTreeSet::new(); leaders.len()];
        let mut ways_in = vec![0; leaders.len()];
        for (block, &from) in self.blocks.iter().zip(&*leaders) {
            for to in block.edges.iter().map(|edge| leaders[edge.to]).filter(|&to| to != from) {
                ways_in[to] += usize::from(successors[from].insert(to));
            }
        }
        let mut stays = Vec::from_iter(self.blocks.iter().map(|block| !block.notes.is_empty()));
        for (cluster, _) in self.clusters.iter().zip(is_open).skip(1).filter(|(_, open)| **open) {
            stays[cluster.header] = true;
            cluster.continue_target.into_iter().for_each(|target| stays[target] = true);
        }
        let mut first = Vec::from_iter(0..leaders.len());
        for (from, successors) in successors.iter().enumerate().filter(|(_, it)| it.len() == 1) {
            let follows = |&&to: &&usize| {
                to > from && ways_in[to] == 1 && homes[to] == homes[from] && !stays[to]
            };
            if let Some(&to) = successors.first().filter(follows).filter(|_| !stays[from]) {
                first[to] = first[from];
            }
        }
        leaders.iter_mut().for_each(|leader| *leader = first[*leader]);
    }

    fn contract(self, leaders: &[usize], homes: &[usize], is_open: &[bool]) -> Self {
        let kept = Vec::from_iter((0..leaders.len()).filter(|&at| leaders[at] == at));
        let open = Vec::from_iter((ROOT..is_open.len()).filter(|&at| is_open[at]));
        let new_block = |old: usize| kept.partition_point(|&at| at < leaders[old]);
        let new_cluster = |old: usize| open.partition_point(|&at| at < old);

        let mut members = vec![Vec::new(); kept.len()];
        (0..leaders.len()).for_each(|at| members[new_block(at)].push(&self.blocks[at]));
        let blocks = kept.iter().zip(&members).map(|(&at, members)| {
            let mut block =
                DrawnBlock { cluster: new_cluster(homes[at]), ..self.blocks[at].clone() };
            block.edges.iter_mut().for_each(|edge| edge.to = new_block(edge.to));
            if members.len() > 1 {
                let edges = members.iter().flat_map(|member| &member.edges);
                let mut targets = BTreeSet::from_iter(edges.map(|edge| new_block(edge.to)));
                targets.remove(&new_block(at));
                block.edges = targets
                    .into_iter()
                    .map(|to| Edge { to, otherwise: false, is_cause: false })
                    .collect();
                let label = block.title.split(' ').next().unwrap_or_default();
                block.title = format!("{} blocks from {label}", members.len());
                block.is_folded = true;
            }
            block
        });
        let clusters = open.iter().map(|&at| &self.clusters[at]).map(|old| Cluster {
            parent: new_cluster(old.parent),
            header: new_block(old.header),
            merge: old.merge.map(new_block),
            continue_target: old.continue_target.map(new_block),
        });
        Self { blocks: blocks.collect(), clusters: clusters.collect() }
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::super::{Mark, svg};
    use super::*;
    use crate::flow::Function;
    use crate::generate::{self, Profile};
    use crate::spirv::Module;
    use crate::tree::Marks;

    /// Whether a path leads from the block with the definition to that with the use.
    fn leads_to_use(graph: &Graph) -> bool {
        let has = |at: usize, mark| graph.blocks[at].notes.iter().any(|note| note.0 == mark);
        let start = (0..graph.blocks.len()).find(|&at| has(at, Mark::Definition)).unwrap();
        let (mut pending, mut seen) = (vec![start], BTreeSet::from([start]));
        while let Some(at) = pending.pop() {
            let targets = graph.blocks[at].edges.iter().map(|edge| edge.to);
            pending.extend(targets.filter(|&to| seen.insert(to)));
        }
        seen.into_iter().any(|at| has(at, Mark::Use))
    }

    #[test]
    fn any_folded_graph_keeps_its_blocks_marks_and_paths_and_can_be_drawn() {
        let mut shrunk = 0;
        for seed in 0..300 {
            let random = &mut Rng::with_seed(seed);
            let words = generate::one(random.u32(6..20), &Profile::random(random), random).encode();
            let module = Module::parse(&words).unwrap();
            let body = &module.bodies()[0];
            let (blocks, function) =
                (body.blocks.as_ref().unwrap(), Function::analyse(&module, body));
            let mut graph = Graph::new(&module, blocks, function.as_ref().ok(), &Marks::default());
            let count = graph.block_count();
            for mark in [Mark::Definition, Mark::Use] {
                graph.blocks[random.usize(..count)].notes.push((mark, "here".to_owned()));
            }
            let had_path = leads_to_use(&graph);

            let graph = graph.folded();
            let size = |it: &DrawnBlock| {
                it.title.split_once(" blocks").map_or(1, |it| it.0.parse().unwrap())
            };
            assert_eq!(graph.blocks.iter().map(size).sum::<usize>(), count, "seed {seed}");
            assert!(
                graph.blocks.iter().all(|it| !it.is_folded || it.notes.is_empty()),
                "seed {seed}"
            );
            assert!(leads_to_use(&graph) || !had_path, "seed {seed}");
            assert_eq!(svg::inline(&graph).matches(">here<").count(), 2, "seed {seed}");
            shrunk += usize::from(graph.block_count() < count);
        }
        assert!(shrunk > 150, "{shrunk}");
    }
}
