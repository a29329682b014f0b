//! Fills a graph's blocks: phis, values of each type that are used wherever dominance allows, side
//! effects, and what decides each branch.

use fastrand::Rng;
use rspirv::spirv::{LoopControl, SelectionControl};

use super::Graph;
use super::profile::{Liberty, Profile};
use crate::flow::Dominators;
use crate::index::IndexVec;
use crate::skeleton::{
    Exit, Kind, Literals, Operand, Phi, Skeleton, Stop, Value, ValueType, Width,
};
use crate::spirv::Block;

/// In the graph, dominators come first. It need not keep any other rule.
pub(crate) fn furnish(graph: Graph, profile: &Profile, random: &mut Rng) -> Skeleton {
    let skeleton = Skeleton::of_nodes(graph);
    let mut furnisher = Furnisher {
        dominators: skeleton.dominators(),
        predecessors: skeleton.predecessors(),
        palette: palette(profile),
        stop: profile.kinds.iter().find_map(|kind| kind.stop()).unwrap_or(Stop::Kill),
        homes: IndexVec::default(),
        is_read: IndexVec::default(),
        skeleton,
        profile,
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

/// The types to draw from, the likelier ones more than once.
fn palette(profile: &Profile) -> Vec<ValueType> {
    let mut types = vec![ValueType::Integer; 2];
    types.extend(profile.allows(Liberty::KeptCondition).then_some(ValueType::Boolean));
    types.extend(profile.allows(Liberty::Pointer).then_some(ValueType::CELL));
    for ty in profile.kinds.iter().filter_map(|kind| kind.value_type()) {
        let variant = match ty {
            ValueType::Pointer { copied, chained: true } => {
                ValueType::Pointer { copied: !copied, chained: true }
            }
            ValueType::Composite { .. } => ty.class(),
            ValueType::Selector(Width { bits, .. }) => {
                Width { bits, is_signed: false }.value_type()
            }
            _ => ty,
        };
        types.extend([ty, ty, variant]);
    }
    types
}

struct Furnisher<'a> {
    skeleton: Skeleton,
    profile: &'a Profile,
    random: &'a mut Rng,
    dominators: Dominators,
    predecessors: IndexVec<Block, Vec<Block>>,
    palette: Vec<ValueType>,
    stop: Stop,
    homes: IndexVec<Value, Block>,
    is_read: IndexVec<Value, bool>,
}

impl Furnisher<'_> {
    fn one_in(&mut self, chances: u8) -> bool {
        self.random.u8(..chances) == 0
    }

    fn takes(&mut self, liberty: Liberty, chances: u8) -> bool {
        self.profile.allows(liberty) && self.one_in(chances)
    }

    fn value(&mut self, ty: ValueType, home: Block) -> Value {
        self.homes.push(home);
        self.is_read.push(false);
        self.skeleton.types.push(ty)
    }

    fn value_type(&mut self, fits: impl Fn(ValueType) -> bool) -> ValueType {
        let types = self.palette.iter().copied().filter(|&ty| fits(ty));
        self.random.choice(Vec::from_iter(types)).unwrap_or(ValueType::Integer)
    }

    /// Whether what `home` defines may be used at the end of `user`. Dead code may use anything
    /// that is laid out earlier.
    fn sees(&self, home: Block, user: Block) -> bool {
        match self.dominators.reaches(user) {
            true => self.dominators.dominates(home, user),
            false => home <= user,
        }
    }

    /// The values that may be used at the end of the block.
    fn visible(&self, block: Block, fits: impl Fn(ValueType) -> bool) -> Vec<Value> {
        let types = &self.skeleton.types;
        Vec::from_iter(
            types.keys().filter(|&it| fits(types[it]) && self.sees(self.homes[it], block)),
        )
    }

    /// Often a recent one, or so many would leave their constructs that some tools never pass.
    fn pick(&mut self, block: Block, fits: impl Fn(ValueType) -> bool) -> Option<Value> {
        let visible = self.visible(block, fits);
        let recent = if self.one_in(2) { 0 } else { visible.len().saturating_sub(2) };
        self.random.choice(&visible[recent..]).copied()
    }

    fn operand(&mut self, block: Block, ty: ValueType) -> Operand {
        let value = self.pick(block, |own| own.class() == ty).filter(|_| !self.one_in(4));
        match value {
            Some(value) => Operand::Value(value),
            None if ty == ValueType::Boolean => Operand::Constant(self.random.u32(..2)),
            None => Operand::Numbered,
        }
    }

    fn signature(&mut self) {
        let is_plain = |ty| {
            matches!(
                ty,
                ValueType::Boolean
                    | ValueType::Composite { inserted: false, .. }
                    | ValueType::Integer
            )
        };
        while self.takes(Liberty::Signature, 2) {
            let ty = self.value_type(is_plain);
            let parameter = self.value(ty, Block::ENTRY);
            self.skeleton.parameters.push(parameter);
        }
        self.skeleton.returns =
            self.takes(Liberty::Signature, 1).then(|| self.value_type(is_plain));
    }

    fn phis(&mut self, block: Block) {
        let profile = self.profile;
        let can_be_phi = |ty: ValueType| match ty {
            ValueType::Pointer { chained, .. } => !chained && profile.has(Kind::PointerPhi),
            ValueType::Undefined => profile.has(Kind::UndefPhi),
            _ => !matches!(ty, ValueType::Resource { .. }),
        };
        let chances = match self.predecessors[block].len() {
            _ if block == Block::ENTRY => return,
            0 => return,
            1 => 12,
            _ => 2,
        };
        while self.takes(Liberty::Phi, chances) {
            let ty = self.value_type(can_be_phi).class();
            let value = self.value(ty, block);
            self.skeleton.nodes[block].phis.push(Phi { value, inputs: Vec::new() });
        }
    }

    fn phi_inputs(&mut self, block: Block) {
        let mut phis = std::mem::take(&mut self.skeleton.nodes[block].phis);
        for phi in &mut phis {
            let ty = self.skeleton.types[phi.value];
            let sources = self.predecessors[block].clone();
            phi.inputs.extend(sources.into_iter().map(|from| (self.operand(from, ty), from)));
            if let Some((input, _)) =
                self.random.choice(&mut phi.inputs).filter(|_| ty == ValueType::Undefined)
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
            writes.extend(self.pick(block, ValueType::is_writable));
        }
        // A kept load matters once its place has changed.
        for &value in &reads {
            if let ValueType::Loaded(Some(place)) = self.skeleton.types[value] {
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
            self.profile.allows(Liberty::Variable) || self.profile.has(Kind::KeptLoad);
        let variables = if is_entry && has_variables { self.random.usize(1..3) } else { 0 };
        let mut types = vec![ValueType::Variable; variables];
        let profile = self.profile;
        while self.one_in(2) || is_entry && types.len() == variables {
            types.push(
                match self.value_type(|ty| ty != ValueType::Undefined || profile.has(Kind::Undef)) {
                    ValueType::Loaded(_) if !self.one_in(4) => {
                        let place = self.pick(block, |ty| ty == ValueType::Variable);
                        self.skeleton.nodes[block].reads.extend(place);
                        ValueType::Loaded(place)
                    }
                    ty => ty,
                },
            );
        }
        for ty in types {
            let value = self.value(ty, block);
            self.skeleton.nodes[block].defines.push(value);
        }
    }

    fn exit(&mut self, block: Block) {
        let mut exit = std::mem::take(&mut self.skeleton.nodes[block].exit);
        match &mut exit {
            Exit::Conditional(by, _) => *by = self.chooser(block, ValueType::Boolean, 2),
            Exit::Switch(by, targets, literals) => {
                *literals = self.literals();
                *by = self.chooser(block, literals.width.value_type(), targets.len() as u32);
            }
            Exit::Return(value) => {
                *value = self.skeleton.returns.map_or(*value, |ty| self.operand(block, ty))
            }
            Exit::Stop(stop) => *stop = self.stop,
            Exit::Branch(_) | Exit::Unreachable => {}
        }
        self.skeleton.nodes[block].exit = exit;
    }

    fn chooser(&mut self, block: Block, ty: ValueType, choices: u32) -> Operand {
        if self.takes(Liberty::ConstantCondition, 3) {
            return Operand::Constant(self.random.u32(..choices));
        }
        let kept = self.takes(Liberty::KeptCondition, 2).then(|| self.pick(block, |it| it == ty));
        kept.flatten().map_or(Operand::Decision, Operand::Value)
    }

    fn literals(&mut self) -> Literals {
        let width = match self.value_type(|ty| matches!(ty, ValueType::Selector(_))) {
            ValueType::Selector(width) => width,
            _ => Width::PLAIN,
        };
        // Across zero, or across the sign bit.
        let border = if width.is_signed { 0 } else { 1_u64 << (width.bits - 1) };
        let is_far = self.profile.has(Kind::FarLiterals) || width != Width::PLAIN && self.one_in(3);
        Literals { width, first: if is_far { border.wrapping_sub(1) } else { 0 } }
    }

    /// Only hints that are true of any loop.
    fn marks(&mut self, block: Block) {
        let for_loops = [
            (Kind::LoopControl, LoopControl::UNROLL),
            (Kind::LoopControl, LoopControl::DONT_UNROLL),
            (Kind::LoopControl, LoopControl::DEPENDENCY_LENGTH),
            (Kind::LoopCounts, LoopControl::MIN_ITERATIONS | LoopControl::MAX_ITERATIONS),
            (Kind::LoopCounts, LoopControl::ITERATION_MULTIPLE),
            (Kind::LoopCounts, LoopControl::PEEL_COUNT | LoopControl::PARTIAL_COUNT),
        ];
        let for_selections = [SelectionControl::FLATTEN, SelectionControl::DONT_FLATTEN];
        let (profile, node) = (self.profile, &mut self.skeleton.nodes[block]);
        node.is_weighted =
            profile.has(Kind::BranchWeights) && matches!(node.exit, Exit::Conditional(..));
        let Some(header) = &mut node.header else { return };
        let mut controls = match header.is_loop() {
            true => for_loops.map(|(kind, it)| (kind, it.bits())).to_vec(),
            false => for_selections.map(|it| (Kind::SelectionControl, it.bits())).to_vec(),
        };
        controls.retain(|&(kind, _)| profile.has(kind));
        header.control = self.random.choice(controls).map_or(0, |(_, bits)| bits);
    }
}
