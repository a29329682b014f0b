//! The graph of a program's blocks, and how far each is from a goal.
//!
//! Distance counts back edges alone. So a run that heads for a goal is free to choose wherever no
//! choice costs it another round of a loop.

use std::collections::VecDeque;

use crate::index::{IndexVec, Key, Lists};
use crate::interpret::{Edge, Label, Program, Step};

pub(super) const UNREACHABLE: u32 = u32::MAX;

pub(super) type DistanceTo = IndexVec<Label, u32>;

/// A block to get to, and perhaps an edge to leave it by.
pub(super) struct Goal<'a> {
    pub(super) block: Label,
    pub(super) edge: Option<Edge>,
    /// Blocks not to pass on the way.
    pub(super) avoid: &'a [Label],
}

/// A goal, with the way to it.
#[derive(Clone)]
pub(super) struct Route {
    pub(super) block: Label,
    pub(super) edge: Option<Edge>,
    pub(super) distance_to: DistanceTo,
}

pub(super) struct Distances<'p> {
    pub(super) program: &'p Program,
    /// Neither list has the edges that a constant condition rules out.
    pub(super) out: Lists<Label, Edge>,
    into: Lists<Label, Edge>,
    is_back: IndexVec<Edge, bool>,
    is_live: IndexVec<Label, bool>,
    pub(super) to_exit: DistanceTo,
    /// The fewest blocks from each to an exit.
    pub(super) blocks_to_exit: DistanceTo,
}

impl<'p> Distances<'p> {
    pub(super) fn new(program: &'p Program) -> Self {
        let last = |block: Label| program.steps[program.blocks[block].end - 1];
        let is_open = |edge: &Edge| {
            let step = last(program.edges[*edge].0);
            let known =
                step.operands()[0].and_then(|by| program.edge_for(step, program.constant(by)?));
            known.is_none_or(|only| only == *edge)
        };
        let open = Vec::from_iter(program.edges.keys().filter(is_open));
        let by = |end: fn((Label, Label)) -> Label| {
            Lists::grouped(
                program.blocks.len(),
                &Vec::from_iter(open.iter().map(|&it| (end(program.edges[it]), it))),
            )
        };
        let (out, into) = (by(|ends| ends.0), by(|ends| ends.1));
        let (is_live, is_back) = explore(program, &out);
        let mut distances = Self {
            program,
            out,
            into,
            is_back,
            is_live,
            to_exit: IndexVec::default(),
            blocks_to_exit: IndexVec::default(),
        };
        let exits = Vec::from_iter(program.blocks.keys().filter(|&block| match last(block) {
            Step::End(ending) => ending.is_proper(),
            step => matches!(step, Step::Return),
        }));
        distances.to_exit = distances.measure(&exits, &[], |edge| distances.is_back[edge]);
        distances.blocks_to_exit = distances.measure(&exits, &[], |_| true);
        distances
    }

    pub(super) fn target(&self, edge: Edge) -> Label {
        self.program.edges[edge].1
    }

    pub(super) fn is_back(&self, edge: Edge) -> bool {
        self.is_back[edge]
    }

    /// Whether no edge leads to it.
    pub(super) fn is_first(&self, block: Label) -> bool {
        self.into[block].is_empty()
    }

    /// The distance by way of this edge.
    pub(super) fn along(&self, edge: Edge, distance_to: &DistanceTo) -> u32 {
        distance_to[self.target(edge)].saturating_add(self.is_back[edge].into())
    }

    pub(super) fn route(&self, &Goal { block, edge, avoid }: &Goal) -> Route {
        Route { block, edge, distance_to: self.measure(&[block], avoid, |edge| self.is_back[edge]) }
    }

    /// Those that a run which ends might take.
    pub(super) fn viable_edges(&self) -> impl DoubleEndedIterator<Item = Edge> {
        let edges = self.out.items().iter().copied();
        edges.filter(|&edge| {
            self.is_live[self.program.edges[edge].0]
                && self.to_exit[self.target(edge)] != UNREACHABLE
        })
    }

    fn measure(
        &self,
        goals: &[Label],
        avoid: &[Label],
        counts: impl Fn(Edge) -> bool,
    ) -> DistanceTo {
        let mut distance_to = IndexVec::filled(self.program.blocks.len(), UNREACHABLE);
        // No path improves on 0, so none goes through these.
        avoid.iter().chain(goals).for_each(|&block| distance_to[block] = 0);
        let mut pending = VecDeque::from_iter(goals.iter().copied());
        while let Some(block) = pending.pop_front() {
            for &edge in &self.into[block] {
                let (from, distance) =
                    (self.program.edges[edge].0, distance_to[block] + u32::from(counts(edge)));
                if distance < distance_to[from] {
                    distance_to[from] = distance;
                    if counts(edge) { pending.push_back(from) } else { pending.push_front(from) }
                }
            }
        }
        avoid
            .iter()
            .filter(|it| !goals.contains(it))
            .for_each(|&block| distance_to[block] = UNREACHABLE);
        distance_to
    }
}

/// Whatever the conditions are.
pub(in crate::check) fn reachable_edges(program: &Program) -> Vec<Edge> {
    let edges = &program.edges;
    let all = Vec::from_iter(edges.keys().map(|edge| (edges[edge].0, edge)));
    let (is_reached, _) = explore(program, &Lists::grouped(program.blocks.len(), &all));
    edges.keys().filter(|&edge| is_reached[edges[edge].0]).collect()
}

/// The blocks that the entry and its calls lead to, and the edges that close a cycle.
fn explore(
    program: &Program,
    out: &Lists<Label, Edge>,
) -> (IndexVec<Label, bool>, IndexVec<Edge, bool>) {
    let mut is_reached = IndexVec::filled(program.blocks.len(), false);
    let (mut is_open, mut is_back) =
        (is_reached.clone(), IndexVec::filled(program.edges.len(), false));
    let mut roots = vec![program.entry];
    while let Some(root) = roots.pop() {
        let mut path = Vec::from_iter((!is_reached[root]).then_some((root, 0)));
        while let Some((block, next)) = path.pop() {
            if next == 0 {
                (is_reached[block], is_open[block]) = (true, true);
                let steps = program.steps[program.blocks[block].clone()].iter();
                roots.extend(steps.filter_map(|step| {
                    if let Step::Call(callee) = step { Some(callee) } else { None }
                }));
            }
            let Some(&edge) = out[block].get(next) else {
                is_open[block] = false;
                continue;
            };
            let target = program.edges[edge].1;
            is_back[edge] = is_open[target];
            path.push((block, next + 1));
            path.extend((!is_reached[target]).then_some((target, 0)));
        }
    }
    (is_reached, is_back)
}

/// The block of each step.
pub(super) fn homes(program: &Program) -> Vec<Label> {
    let mut homes = vec![Label::new(0); program.steps.len()];
    program.blocks.keys().for_each(|block| homes[program.blocks[block].clone()].fill(block));
    homes
}
