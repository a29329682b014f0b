//! Random nests of selections, switches and loops, which keep the rules of structure.

use fastrand::Rng;

use super::profile::{Liberty, Profile};
use super::{Graph, layout};
use crate::index::Key;
use crate::skeleton::{BlockShape, Exit, Header, Operand, Stop};
use crate::spirv::Block;

/// With at most `budget` constructs, and at least one.
pub(crate) fn nest(budget: u32, profile: &Profile, random: &mut Rng) -> Graph {
    let mut nester = Nester { random, profile, graph: Graph::default(), budget };
    let mut at = nester.block();
    while nester.budget > 0 {
        at = nester.statement(at, &Exits::default());
    }
    nester.graph[at].exit = Exit::Return(Operand::Numbered);
    layout::nested(nester.graph)
}

/// Blocks that nothing names, each of which branches to a block that something does.
pub(super) fn add_dead_blocks(graph: &mut Graph, random: &mut Rng) {
    for _ in 0..random.u8(1..3) {
        let is_continue_target = |block| {
            graph.values().any(|it| it.header.and_then(|it| it.continue_target) == Some(block))
        };
        let targets = graph.keys().skip(1).filter(|&block| !is_continue_target(block));
        let exit = random.choice(Vec::from_iter(targets)).map_or(Exit::Unreachable, Exit::Branch);
        let (dead, position) = (
            graph.push(BlockShape { exit, ..BlockShape::default() }),
            random.usize(1..graph.len()),
        );
        let mut order = Vec::from_iter((0..dead.index()).map(Block::new));
        order.insert(position, dead);
        *graph = layout::in_order(std::mem::take(graph), &order);
    }
}

/// Where a block may branch, besides onwards.
#[derive(Clone, Default)]
struct Exits {
    /// The innermost selection's merge, or the next case.
    local: Option<Block>,
    switch_merge: Option<Block>,
    loop_merge: Option<Block>,
    continue_target: Option<Block>,
    in_continuing: bool,
}

struct Nester<'a> {
    random: &'a mut Rng,
    profile: &'a Profile,
    graph: Graph,
    /// How many more constructs to make.
    budget: u32,
}

impl Nester<'_> {
    fn block(&mut self) -> Block {
        self.graph.push(BlockShape::default())
    }

    fn one_in(&mut self, chances: u8) -> bool {
        self.random.u8(..chances) == 0
    }

    fn takes(&mut self, liberty: Liberty, chances: u8) -> bool {
        self.profile.allows(liberty) && self.one_in(chances)
    }

    fn fork(&mut self, mut targets: [Block; 2]) -> Exit {
        self.random.shuffle(&mut targets);
        Exit::Conditional(Operand::Decision, targets)
    }

    /// The target of a break or a continue.
    fn jump(&mut self, exits: &Exits) -> Option<Block> {
        let all = [
            (Liberty::EarlyJoin, exits.local),
            (Liberty::SwitchBreak, exits.switch_merge),
            (Liberty::LoopBreak, exits.loop_merge),
            (Liberty::Continue, exits.continue_target),
        ];
        let allowed = all.into_iter().filter_map(|(it, to)| to.filter(|_| self.profile.allows(it)));
        self.random.choice(Vec::from_iter(allowed))
    }

    fn end(&mut self, exits: &Exits) -> Option<Exit> {
        let stops = self.profile.kinds.iter().any(|kind| kind.stop().is_some());
        let all = [
            (self.profile.allows(Liberty::Return), Exit::Return(Operand::Numbered)),
            (self.profile.allows(Liberty::Kill) || stops, Exit::Stop(Stop::Kill)),
            (self.profile.allows(Liberty::Unreachable), Exit::Unreachable),
        ];
        let allowed = all.into_iter().filter(|(is_allowed, _)| *is_allowed && !exits.in_continuing);
        self.random.choice(Vec::from_iter(allowed)).map(|(_, exit)| exit)
    }

    /// The first block of a new region, which mostly goes on to `next`.
    fn region(&mut self, next: Block, exits: &Exits) -> Block {
        let first = self.block();
        let mut at = first;
        while !self.one_in(if self.budget > 0 { 3 } else { 1 }) {
            at = self.statement(at, exits);
        }
        self.graph[at].exit = match (self.random.u8(..12), self.jump(exits), self.end(exits)) {
            (0..=2, Some(jump), _) => Exit::Branch(jump),
            (3 | 4, Some(jump), _) if jump != next => self.fork([jump, next]),
            (5..=7, _, Some(end)) => end,
            _ => Exit::Branch(next),
        };
        first
    }

    /// Ends `at`, and returns the block after the statement, which has no terminator yet.
    fn statement(&mut self, at: Block, exits: &Exits) -> Block {
        let after = self.block();
        match (self.random.u8(..12), self.jump(exits)) {
            (0 | 1, Some(jump)) => self.graph[at].exit = self.fork([jump, after]),
            (2, _) => self.graph[at].exit = Exit::Branch(after),
            (3, _) if self.takes(Liberty::EqualTargets, 1) => {
                self.graph[at].exit = self.fork([after; 2])
            }
            _ => {
                self.budget -= 1;
                if self.takes(Liberty::Loop, 2) {
                    self.looping(at, after, exits)
                } else if self.takes(Liberty::Switch, 2) {
                    self.switch(at, after, exits)
                } else {
                    self.selection(at, after, exits)
                }
            }
        }
        after
    }

    fn selection(&mut self, header: Block, merge: Block, outer: &Exits) {
        let exits = Exits { local: Some(merge), ..outer.clone() };
        let next =
            if self.takes(Liberty::EarlyJoin, 2) { self.region(merge, &exits) } else { merge };
        let first =
            if self.takes(Liberty::EqualTargets, 4) { next } else { self.region(next, &exits) };
        let second = match (self.random.u8(..8), self.jump(&exits)) {
            _ if self.takes(Liberty::EqualTargets, 3) => first,
            (0, Some(jump)) => jump,
            (0..=3, _) => next,
            _ => self.region(next, &exits),
        };
        let exit = self.fork([first, second]);
        self.graph[header] =
            BlockShape { header: Some(Header::selection(merge)), exit, ..BlockShape::default() };
    }

    fn switch(&mut self, header: Block, merge: Block, outer: &Exits) {
        // The last case first, so that each knows the one that it may fall into.
        let mut targets = Vec::new();
        for _ in 0..self.random.usize(..5) {
            let next = targets.last().copied().filter(|_| self.takes(Liberty::Fallthrough, 2));
            let next = next.unwrap_or(merge);
            let exits = Exits { local: Some(next), switch_merge: Some(merge), ..outer.clone() };
            let case =
                if self.takes(Liberty::SharedCase, 6) { merge } else { self.region(next, &exits) };
            let literals = 1 + usize::from(self.takes(Liberty::SharedCase, 4));
            targets.extend(std::iter::repeat_n(case, literals));
        }
        targets.reverse();
        let default = match self.random.choice(0..targets.len()) {
            Some(position) if self.takes(Liberty::SharedCase, 2) => targets[position],
            Some(position) if !self.one_in(3) => targets.remove(position),
            _ => merge,
        };
        targets.push(default);
        let exit = Exit::switch(targets);
        self.graph[header] =
            BlockShape { header: Some(Header::selection(merge)), exit, ..BlockShape::default() };
    }

    fn looping(&mut self, mut header: Block, merge: Block, outer: &Exits) {
        if header == Block::ENTRY || !self.takes(Liberty::MergeHeadsLoop, 1) {
            let before = std::mem::replace(&mut header, self.block());
            self.graph[before].exit = Exit::Branch(header);
        }
        let target = if self.takes(Liberty::OddLoop, 3) { header } else { self.block() };
        self.graph[header].header =
            Some(Header { merge, continue_target: Some(target), control: 0 });
        let (mut latch, mut is_tested) = (target, false);
        if target != header {
            let exits = Exits {
                loop_merge: Some(merge),
                continue_target: Some(target),
                in_continuing: outer.in_continuing,
                ..Exits::default()
            };
            is_tested = !self.one_in(3);
            let has_late_test = is_tested && self.one_in(3);
            let test = if has_late_test { self.block() } else { header };
            self.graph[header].exit = Exit::Branch(test);
            let body =
                if self.takes(Liberty::OddLoop, 3) { target } else { self.region(target, &exits) };
            self.graph[test].exit = match is_tested {
                true => self.fork([body, merge]),
                false if self.takes(Liberty::Continue, 3) => self.fork([body, target]),
                false => Exit::Branch(body),
            };
            while self.takes(Liberty::ConstructInContinue, 2) && self.budget > 0 {
                latch = self.statement(latch, &Exits { in_continuing: true, ..Exits::default() });
            }
        }
        let only_goes_back = is_tested && !self.one_in(4) || self.takes(Liberty::OddLoop, 4);
        self.graph[latch].exit =
            if only_goes_back { Exit::Branch(header) } else { self.fork([header, merge]) };
    }
}
