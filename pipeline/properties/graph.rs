//! Bare control-flow graphs: random ones, damaged ones, and the plainest analyses of them.

use fastrand::Rng;

#[derive(Clone, Debug, Default)]
pub(super) enum Ending {
    Branch,
    Conditional,
    Switch,
    #[default]
    Return,
    Kill,
    Unreachable,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Node {
    pub(super) ending: Ending,
    pub(super) targets: Vec<usize>,
    /// A merge block, and for a loop then the continue target.
    pub(super) named: Vec<usize>,
}

/// Node 0 is the entry.
#[derive(Clone, Debug, Default)]
pub(super) struct Graph(pub(super) Vec<Node>);

impl Graph {
    /// Any edges at all, and now and then a merge instruction that fits nothing.
    pub(super) fn arbitrary(random: &mut Rng) -> Self {
        let len = random.usize(2..24);
        let node = |index: usize| {
            let (ending, targets) = match random.u8(..16) {
                _ if index == len - 1 => (Ending::Return, 0),
                0 => (Ending::Return, 0),
                1..=4 => (Ending::Branch, 1),
                5..=6 => (Ending::Switch, random.usize(1..6)),
                _ => (Ending::Conditional, 2),
            };
            // Mostly forwards, so that most runs end and most blocks are reached.
            let mut target = || match random.u8(..10) {
                0..=2 => random.usize(1..len),
                3..=4 => random.usize(index + 1..len),
                _ => random.usize(index + 1..len.min(index + 4)),
            };
            Node { ending, targets: (0..targets).map(|_| target()).collect(), named: Vec::new() }
        };
        let mut graph = Self((0..len).map(node).collect());
        if random.u8(..8) == 0 {
            graph.declare_something(random);
        }
        graph
    }

    fn declare_something(&mut self, random: &mut Rng) {
        let len = self.0.len();
        let header = random.usize(..len);
        let (merge, target) = (random.usize(1..len), random.usize(1..len));
        let node = &mut self.0[header];
        let may_loop = merge != header && merge != target;
        match node.ending {
            Ending::Branch | Ending::Conditional if may_loop && random.bool() => {
                node.named = vec![merge, target]
            }
            Ending::Conditional | Ending::Switch => node.named = vec![merge],
            _ => {}
        }
    }

    /// Changes one edge, merge instruction or terminator.
    pub(super) fn mutate(&mut self, random: &mut Rng) {
        let len = self.0.len();
        let index = random.usize(..len);
        let other = match random.bool() {
            true => random.usize(..len),
            false => random.usize(index.saturating_sub(3)..len.min(index + 4)),
        };
        let node = &mut self.0[index];
        match random.u8(..10) {
            0 if len > 1 => self.declare_something(random),
            1 => node.named.clear(),
            2 => *node = Node::default(),
            3 => random.shuffle(&mut node.targets),
            4 | 5 if !node.named.is_empty() => *random.choice(&mut node.named).unwrap() = other,
            6 | 7 if node.targets.len() == 1 && node.named.len() != 1 => {
                node.ending = Ending::Conditional;
                node.targets.insert(random.usize(..2), other);
            }
            _ if node.targets.is_empty() => {
                (node.ending, node.targets) = (Ending::Branch, vec![other])
            }
            _ => *random.choice(&mut node.targets).unwrap() = other,
        }
    }

    pub(super) fn predecessors(&self, node: usize) -> Vec<usize> {
        (0..self.0.len()).filter(|&from| self.0[from].targets.contains(&node)).collect()
    }

    /// Which nodes the entry leads to without passing `avoided`.
    pub(super) fn reachable(&self, avoided: Option<usize>) -> Vec<bool> {
        let (mut seen, mut work) = (vec![false; self.0.len()], vec![0]);
        while let Some(node) = work.pop() {
            if Some(node) != avoided && !std::mem::replace(&mut seen[node], true) {
                work.extend(&self.0[node].targets);
            }
        }
        seen
    }

    /// Empties the nodes that not even a merge instruction leads to. A loop among them could be
    /// entered anywhere, and `spirv-val` would then take another of its edges for the back edge.
    pub(super) fn clear_orphans(&mut self) {
        let mut structural = self.clone();
        structural.0.iter_mut().for_each(|node| node.targets.append(&mut node.named));
        for (node, is_reached) in self.0.iter_mut().zip(structural.reachable(None)) {
            if !is_reached {
                *node = Node::default();
            }
        }
    }

    /// A random order in which dominators come first.
    pub(super) fn layout(&self, random: &mut Rng) -> Vec<usize> {
        let (mut order, mut frontier) = (Vec::new(), vec![0]);
        while !frontier.is_empty() {
            let recent = frontier.len().saturating_sub(2)..frontier.len();
            let node = frontier.remove(random.usize(recent));
            if !order.contains(&node) {
                order.push(node);
                frontier.extend(&self.0[node].targets);
            }
        }
        for dead in 0..self.0.len() {
            if !order.contains(&dead) {
                order.insert(random.usize(order.len().div_ceil(2)..=order.len()), dead);
            }
        }
        order
    }
}
