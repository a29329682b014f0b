//! Random graphs that keep the rules of structured control flow, in every shape that those allow.

use fastrand::Rng;

use super::graph::{Ending, Graph, Node};

/// A graph with at most `budget` constructs.
pub(super) fn generate(budget: u32, random: &mut Rng) -> Graph {
    let mut generator = Generator { random, graph: Graph::default(), budget };
    let (entry, last) = (generator.node(), generator.node());
    generator.region(entry, last, &Exits::default());
    generator.graph.clear_orphans();
    while generator.random.u8(..4) == 0 {
        let to = generator.random.usize(1..generator.graph.0.len());
        let dead = generator.node();
        generator.end(dead, Ending::Branch, vec![to]);
    }
    generator.graph
}

/// Where a block may branch, besides onwards.
#[derive(Clone, Default)]
struct Exits {
    /// The innermost selection's merge, or the next case.
    local: Vec<usize>,
    switch_merge: Option<usize>,
    /// The innermost loop's merge and continue target.
    of_loop: Vec<usize>,
    in_continuing: bool,
}

struct Generator<'a> {
    random: &'a mut Rng,
    graph: Graph,
    /// How many more constructs to make.
    budget: u32,
}

impl Generator<'_> {
    fn node(&mut self) -> usize {
        self.graph.0.push(Node::default());
        self.graph.0.len() - 1
    }

    fn end(&mut self, node: usize, ending: Ending, mut targets: Vec<usize>) {
        if matches!(ending, Ending::Conditional) {
            self.random.shuffle(&mut targets);
        }
        (self.graph.0[node].ending, self.graph.0[node].targets) = (ending, targets);
    }

    fn one_in(&mut self, chances: u8) -> bool {
        self.random.u8(..chances) == 0
    }

    fn exit(&mut self, exits: &Exits) -> Option<usize> {
        let all: Vec<usize> =
            exits.local.iter().chain(&exits.switch_merge).chain(&exits.of_loop).copied().collect();
        self.random.choice(all)
    }

    /// Fills in from `at`, which has no terminator yet, and mostly goes on to `next`.
    fn region(&mut self, mut at: usize, next: usize, exits: &Exits) {
        while self.budget > 0 && (at == 0 || !self.one_in(3)) {
            at = self.statement(at, exits);
        }
        match (self.random.u8(..16), self.exit(exits)) {
            (0..=2, Some(exit)) => self.end(at, Ending::Branch, vec![exit]),
            (3, Some(exit)) => self.end(at, Ending::Conditional, vec![exit, next]),
            (4, _) if !exits.in_continuing => {
                let ending = [Ending::Return, Ending::Return, Ending::Kill, Ending::Unreachable];
                let ending = self.random.choice(ending).unwrap();
                self.end(at, ending, Vec::new());
            }
            _ => self.end(at, Ending::Branch, vec![next]),
        }
    }

    /// A new region's first node.
    fn nested(&mut self, next: usize, exits: &Exits) -> usize {
        let first = self.node();
        self.region(first, next, exits);
        first
    }

    /// Returns the node after the statement, which has no terminator yet.
    fn statement(&mut self, at: usize, exits: &Exits) -> usize {
        let after = self.node();
        match (self.random.u8(..14), self.exit(exits)) {
            (0 | 1, Some(exit)) => self.end(at, Ending::Conditional, vec![exit, after]),
            (0..=2, _) => self.end(at, Ending::Branch, vec![after]),
            (3, _) if self.one_in(4) => self.end(at, Ending::Conditional, vec![after, after]),
            (kind, _) => {
                self.budget -= 1;
                match kind {
                    3..=8 => self.selection(at, after, exits),
                    9 | 10 => self.switch(at, after, exits),
                    _ => self.looping(at, after, exits),
                }
            }
        }
        after
    }

    fn selection(&mut self, header: usize, merge: usize, outer: &Exits) {
        self.graph.0[header].named = vec![merge];
        let exits = Exits { local: vec![merge], ..outer.clone() };
        let joins_early = self.one_in(6);
        let next = if joins_early { self.nested(merge, &exits) } else { merge };
        let arms = [(); 2].map(|()| match self.exit(&exits) {
            Some(exit) if !joins_early && self.one_in(3) => exit,
            _ => self.nested(next, &exits),
        });
        self.end(header, Ending::Conditional, arms.to_vec());
    }

    fn switch(&mut self, header: usize, merge: usize, outer: &Exits) {
        self.graph.0[header].named = vec![merge];
        // Last case first, so that each knows the one that it may fall into.
        let mut listed = Vec::new();
        for _ in 0..self.random.usize(..5) {
            let next = listed.last().copied().filter(|_| self.one_in(3)).unwrap_or(merge);
            let exits = Exits { local: vec![next], switch_merge: Some(merge), ..outer.clone() };
            let case = if self.one_in(8) { merge } else { self.nested(next, &exits) };
            listed.extend(std::iter::repeat_n(case, if self.one_in(6) { 2 } else { 1 }));
        }
        listed.reverse();
        let default = match self.random.choice(0..listed.len()) {
            Some(position) if self.one_in(4) => listed[position],
            Some(position) if !self.one_in(4) => listed.remove(position),
            _ => merge,
        };
        self.end(header, Ending::Switch, [vec![default], listed].concat());
    }

    fn looping(&mut self, mut header: usize, merge: usize, outer: &Exits) {
        if header == 0 || self.random.bool() {
            let before = std::mem::replace(&mut header, self.node());
            self.end(before, Ending::Branch, vec![header]);
        }
        let target = if self.one_in(8) { header } else { self.node() };
        self.graph.0[header].named = vec![merge, target];
        let mut back_edge_block = target;
        if target != header {
            let exits = Exits {
                of_loop: vec![merge, target],
                in_continuing: outer.in_continuing,
                ..Exits::default()
            };
            let body = if self.one_in(8) { target } else { self.nested(target, &exits) };
            match self.random.u8(..8) {
                0..=3 => self.end(header, Ending::Conditional, vec![body, merge]),
                4 => self.end(header, Ending::Conditional, vec![body, target]),
                _ => self.end(header, Ending::Branch, vec![body]),
            }
            while self.budget > 0 && self.one_in(4) {
                back_edge_block = self
                    .statement(back_edge_block, &Exits { in_continuing: true, ..Exits::default() });
            }
        }
        if self.one_in(3) && self.graph.0[header].targets.contains(&merge) || self.one_in(8) {
            self.end(back_edge_block, Ending::Branch, vec![header]);
        } else {
            self.end(back_edge_block, Ending::Conditional, vec![header, merge]);
        }
    }
}
