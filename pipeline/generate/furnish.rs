//! Fills a graph's blocks: phis, values of each kind that are used wherever dominance allows, side
//! effects, and what decides each branch.

use fastrand::Rng;
use rspirv::spirv::{LoopControl, SelectionControl};

use super::Graph;
use super::taste::{Liberty, Taste};
use crate::index::IndexVec;
use crate::skeleton::{Exit, Feature, Kind, Literals, Operand, Phi, Skeleton, Stop, Value, Width};
use crate::spirv::Block;

/// In the graph, dominators come first. It need not keep any other rule.
pub(crate) fn furnish(graph: Graph, taste: &Taste, random: &mut Rng) -> Skeleton {
    let skeleton = Skeleton::of_nodes(graph);
    let mut furnisher = Furnisher {
        dominance: Dominance::new(&skeleton),
        predecessors: skeleton.predecessors(),
        palette: palette(taste),
        stop: taste.features.iter().find_map(|feature| feature.stop()).unwrap_or(Stop::Kill),
        homes: IndexVec::default(),
        is_read: IndexVec::default(),
        skeleton,
        taste,
        random,
    };
    furnisher.signature();
    for block in furnisher.skeleton.nodes.keys() {
        furnisher.phis(block);
        furnisher.code(block);
        furnisher.exit(block);
        furnisher.marks(block);
    }
    furnisher.skeleton.nodes.keys().for_each(|block| furnisher.phi_inputs(block));
    furnisher.skeleton
}

/// The kinds to draw from, the likelier ones more than once.
fn palette(taste: &Taste) -> Vec<Kind> {
    let mut kinds = vec![Kind::Integer; 2];
    kinds.extend(taste.allows(Liberty::KeptCondition).then_some(Kind::Boolean));
    kinds.extend(taste.allows(Liberty::Pointer).then_some(Kind::CELL));
    for kind in taste.features.iter().filter_map(|feature| feature.kind()) {
        let variant = match kind {
            Kind::Pointer { copied, chained: true } => {
                Kind::Pointer { copied: !copied, chained: true }
            }
            Kind::Composite { .. } => kind.class(),
            Kind::Selector(Width { bits, .. }) => Width { bits, is_signed: false }.kind(),
            _ => kind,
        };
        kinds.extend([kind, kind, variant]);
    }
    kinds
}

/// By the definition, which holds for any graph.
struct Dominance {
    /// For each block, those that the entry leads to without passing it.
    without: IndexVec<Block, IndexVec<Block, bool>>,
    is_reachable: IndexVec<Block, bool>,
}

impl Dominance {
    fn new(skeleton: &Skeleton) -> Self {
        let reachable = |avoided| {
            let (mut seen, mut work) =
                (IndexVec::filled(skeleton.nodes.len(), false), vec![Block::ENTRY]);
            while let Some(block) = work.pop() {
                if Some(block) != avoided && !std::mem::replace(&mut seen[block], true) {
                    work.extend(skeleton.nodes[block].exit.targets());
                }
            }
            seen
        };
        let without = skeleton.nodes.keys().map(|block| reachable(Some(block))).collect();
        Self { without, is_reachable: reachable(None) }
    }

    /// Whether what `home` defines may be used at the end of `user`. Dead code may use anything
    /// that is laid out earlier.
    fn sees(&self, home: Block, user: Block) -> bool {
        if self.is_reachable[user] { !self.without[home][user] } else { home <= user }
    }
}

struct Furnisher<'a> {
    skeleton: Skeleton,
    taste: &'a Taste,
    random: &'a mut Rng,
    dominance: Dominance,
    predecessors: IndexVec<Block, Vec<Block>>,
    palette: Vec<Kind>,
    stop: Stop,
    homes: IndexVec<Value, Block>,
    is_read: IndexVec<Value, bool>,
}

impl Furnisher<'_> {
    fn one_in(&mut self, chances: u8) -> bool {
        self.random.u8(..chances) == 0
    }

    fn takes(&mut self, liberty: Liberty, chances: u8) -> bool {
        self.taste.allows(liberty) && self.one_in(chances)
    }

    fn value(&mut self, kind: Kind, home: Block) -> Value {
        self.homes.push(home);
        self.is_read.push(false);
        self.skeleton.kinds.push(kind)
    }

    fn kind(&mut self, fits: impl Fn(Kind) -> bool) -> Kind {
        let kinds = self.palette.iter().copied().filter(|&kind| fits(kind));
        self.random.choice(Vec::from_iter(kinds)).unwrap_or(Kind::Integer)
    }

    /// The values that may be used at the end of the block.
    fn visible(&self, block: Block, fits: impl Fn(Kind) -> bool) -> Vec<Value> {
        let kinds = &self.skeleton.kinds;
        Vec::from_iter(
            kinds
                .keys()
                .filter(|&it| fits(kinds[it]) && self.dominance.sees(self.homes[it], block)),
        )
    }

    /// Often a recent one, or so many would leave their constructs that some tools never pass.
    fn pick(&mut self, block: Block, fits: impl Fn(Kind) -> bool) -> Option<Value> {
        let visible = self.visible(block, fits);
        let recent = if self.one_in(2) { 0 } else { visible.len().saturating_sub(2) };
        self.random.choice(&visible[recent..]).copied()
    }

    fn operand(&mut self, block: Block, kind: Kind) -> Operand {
        let value = self.pick(block, |own| own.class() == kind).filter(|_| !self.one_in(4));
        match value {
            Some(value) => Operand::Value(value),
            None if kind == Kind::Boolean => Operand::Constant(self.random.u32(..2)),
            None => Operand::Numbered,
        }
    }

    fn signature(&mut self) {
        let is_plain = |kind| {
            matches!(kind, Kind::Boolean | Kind::Composite { inserted: false, .. } | Kind::Integer)
        };
        while self.takes(Liberty::Signature, 2) {
            let kind = self.kind(is_plain);
            let parameter = self.value(kind, Block::ENTRY);
            self.skeleton.parameters.push(parameter);
        }
        self.skeleton.returns = self.takes(Liberty::Signature, 1).then(|| self.kind(is_plain));
    }

    fn phis(&mut self, block: Block) {
        let taste = self.taste;
        let can_be_phi = |kind: Kind| match kind {
            Kind::Pointer { chained, .. } => !chained && taste.has(Feature::PointerPhi),
            Kind::Undefined => taste.has(Feature::UndefPhi),
            _ => !matches!(kind, Kind::Resource { .. }),
        };
        let chances = match self.predecessors[block].len() {
            _ if block == Block::ENTRY => return,
            0 => return,
            1 => 12,
            _ => 2,
        };
        while self.takes(Liberty::Phi, chances) {
            let kind = self.kind(can_be_phi).class();
            let value = self.value(kind, block);
            self.skeleton.nodes[block].phis.push(Phi { value, inputs: Vec::new() });
        }
    }

    fn phi_inputs(&mut self, block: Block) {
        let mut phis = std::mem::take(&mut self.skeleton.nodes[block].phis);
        for phi in &mut phis {
            let kind = self.skeleton.kinds[phi.value];
            let sources = self.predecessors[block].clone();
            phi.inputs.extend(sources.into_iter().map(|from| (self.operand(from, kind), from)));
            if let Some((input, _)) =
                self.random.choice(&mut phi.inputs).filter(|_| kind == Kind::Undefined)
            {
                *input = Operand::Undefined;
            }
        }
        self.skeleton.nodes[block].phis = phis;
    }

    fn code(&mut self, block: Block) {
        if self.takes(Liberty::EmptyBlock, 2) {
            return;
        }
        let reads = self.reads(block);
        let mut writes = Vec::new();
        while self.one_in(3) {
            writes.extend(self.pick(block, Kind::is_writable));
        }
        // A kept load matters once its place has changed.
        for &value in &reads {
            if let Kind::Loaded(Some(place)) = self.skeleton.kinds[value] {
                writes.extend(self.one_in(2).then_some(place));
            }
        }
        let traces = !self.one_in(5) || writes.is_empty() && !reads.is_empty();
        let node = &mut self.skeleton.nodes[block];
        (node.reads, node.writes, node.traces, node.operates) = (reads, writes, traces, true);
        self.define(block);
        let node = &mut self.skeleton.nodes[block];
        for list in [&mut node.reads, &mut node.writes] {
            list.sort_unstable();
            list.dedup();
        }
    }

    /// The block that returns reads much, as a fault in a value that nothing reads does not show.
    fn reads(&mut self, block: Block) -> Vec<Value> {
        let returns = matches!(self.skeleton.nodes[block].exit, Exit::Return(_));
        let mut reads = self.visible(block, |_| true);
        reads.retain(|&value| match self.is_read[value] {
            false => self.random.u8(..4) < if returns { 3 } else { 2 },
            true => self.random.u8(..4) < if returns { 2 } else { 1 },
        });
        reads.iter().for_each(|&value| self.is_read[value] = true);
        reads
    }

    fn define(&mut self, block: Block) {
        let is_entry = block == Block::ENTRY;
        let has_variables =
            self.taste.allows(Liberty::Variable) || self.taste.has(Feature::KeptLoad);
        let variables = if is_entry && has_variables { self.random.usize(1..3) } else { 0 };
        let mut kinds = vec![Kind::Variable; variables];
        let taste = self.taste;
        while self.one_in(2) || is_entry && kinds.len() == variables {
            kinds.push(
                match self.kind(|kind| kind != Kind::Undefined || taste.has(Feature::Undef)) {
                    Kind::Loaded(_) if !self.one_in(4) => {
                        let place = self.pick(block, |kind| kind == Kind::Variable);
                        self.skeleton.nodes[block].reads.extend(place);
                        Kind::Loaded(place)
                    }
                    kind => kind,
                },
            );
        }
        for kind in kinds {
            let value = self.value(kind, block);
            self.skeleton.nodes[block].defines.push(value);
        }
    }

    fn exit(&mut self, block: Block) {
        let mut exit = std::mem::take(&mut self.skeleton.nodes[block].exit);
        match &mut exit {
            Exit::Conditional(by, _) => *by = self.chooser(block, Kind::Boolean, 2),
            Exit::Switch(by, targets, literals) => {
                *literals = self.literals();
                *by = self.chooser(block, literals.width.kind(), targets.len() as u32);
            }
            Exit::Return(value) => {
                *value = self.skeleton.returns.map_or(*value, |kind| self.operand(block, kind))
            }
            Exit::Stop(stop) => *stop = self.stop,
            Exit::Branch(_) | Exit::Unreachable => {}
        }
        self.skeleton.nodes[block].exit = exit;
    }

    fn chooser(&mut self, block: Block, kind: Kind, choices: u32) -> Operand {
        if self.takes(Liberty::ConstantCondition, 3) {
            return Operand::Constant(self.random.u32(..choices));
        }
        let kept = self.takes(Liberty::KeptCondition, 2).then(|| self.pick(block, |it| it == kind));
        kept.flatten().map_or(Operand::Decision, Operand::Value)
    }

    fn literals(&mut self) -> Literals {
        let width = match self.kind(|kind| matches!(kind, Kind::Selector(_))) {
            Kind::Selector(width) => width,
            _ => Width::PLAIN,
        };
        // Across zero, or across the sign bit.
        let border = if width.is_signed { 0 } else { 1_u64 << (width.bits - 1) };
        let is_far =
            self.taste.has(Feature::FarLiterals) || width != Width::PLAIN && self.one_in(3);
        Literals { width, first: if is_far { border.wrapping_sub(1) } else { 0 } }
    }

    /// Only hints that are true of any loop.
    fn marks(&mut self, block: Block) {
        let for_loops = [
            (Feature::LoopControl, LoopControl::UNROLL),
            (Feature::LoopControl, LoopControl::DONT_UNROLL),
            (Feature::LoopControl, LoopControl::DEPENDENCY_LENGTH),
            (Feature::LoopCounts, LoopControl::MIN_ITERATIONS | LoopControl::MAX_ITERATIONS),
            (Feature::LoopCounts, LoopControl::ITERATION_MULTIPLE),
            (Feature::LoopCounts, LoopControl::PEEL_COUNT | LoopControl::PARTIAL_COUNT),
        ];
        let for_selections = [SelectionControl::FLATTEN, SelectionControl::DONT_FLATTEN];
        let (taste, node) = (self.taste, &mut self.skeleton.nodes[block]);
        node.is_weighted =
            taste.has(Feature::BranchWeights) && matches!(node.exit, Exit::Conditional(..));
        let Some(header) = &mut node.header else { return };
        let mut controls = match header.is_loop() {
            true => for_loops.map(|(feature, it)| (feature, it.bits())).to_vec(),
            false => for_selections.map(|it| (Feature::SelectionControl, it.bits())).to_vec(),
        };
        controls.retain(|&(feature, _)| taste.has(feature));
        header.control = self.random.choice(controls).map_or(0, |(_, bits)| bits);
    }
}
