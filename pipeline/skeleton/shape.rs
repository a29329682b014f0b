//! The abstract form of a skeleton, which is what gets shrunk.

use rspirv::spirv::ExecutionModel;

use super::value_type::{Value, ValueType, Width};
use crate::flow::Dominators;
use crate::index::{IndexVec, Key, Lists};
use crate::spirv::Block;

/// A condition, a selector, a phi's input or a returned value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operand {
    Value(Value),
    /// A constant whose value matters: a truth, or the position of a switch's case.
    Constant(u32),
    /// Any other constant. It is numbered by its position.
    Numbered,
    /// A condition or selector that the block works out for itself.
    Decision,
    /// A global `OpUndef`, which only a phi of [`ValueType::Undefined`] takes.
    Undefined,
}

impl Operand {
    pub(crate) fn value(self) -> Option<Value> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }
}

/// A block's merge instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Header {
    pub(crate) merge: Block,
    /// Present for a loop.
    pub(crate) continue_target: Option<Block>,
    /// The mask of its selection or loop control.
    pub(crate) control: u32,
}

impl Header {
    pub(crate) fn selection(merge: Block) -> Self {
        Self { merge, continue_target: None, control: 0 }
    }

    pub(crate) fn is_loop(self) -> bool {
        self.continue_target.is_some()
    }
}

/// The literals of a switch, which count up from the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Literals {
    pub(crate) width: Width,
    pub(crate) first: u64,
}

/// A terminator that ends the whole invocation. All of one skeleton belong to one stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::VariantArray)]
pub(crate) enum Stop {
    Kill,
    TerminateInvocation,
    IgnoreIntersection,
    TerminateRay,
    EmitMeshTasks,
}

impl Stop {
    pub(super) fn stage(self) -> ExecutionModel {
        match self {
            Self::Kill | Self::TerminateInvocation => ExecutionModel::Fragment,
            Self::IgnoreIntersection | Self::TerminateRay => ExecutionModel::AnyHitKHR,
            Self::EmitMeshTasks => ExecutionModel::TaskEXT,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Phi {
    pub(crate) value: Value,
    pub(crate) inputs: Vec<(Operand, Block)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Exit {
    Branch(Block),
    /// To the first target if the condition holds, else to the second.
    Conditional(Operand, [Block; 2]),
    /// The default target is last.
    Switch(Operand, Vec<Block>, Literals),
    /// The operand is ignored in a function that returns nothing.
    Return(Operand),
    Stop(Stop),
    #[default]
    Unreachable,
}

impl Exit {
    /// A switch that decides for itself, with plain literals.
    pub(crate) fn switch(targets: Vec<Block>) -> Self {
        Self::Switch(Operand::Decision, targets, Literals { width: Width::PLAIN, first: 0 })
    }

    /// Its condition, selector or returned value.
    pub(crate) fn operand(&self) -> Option<Operand> {
        match *self {
            Self::Conditional(operand, _) | Self::Switch(operand, ..) | Self::Return(operand) => {
                Some(operand)
            }
            Self::Branch(_) | Self::Stop(_) | Self::Unreachable => None,
        }
    }

    pub(crate) fn operand_mut(&mut self) -> Option<&mut Operand> {
        match self {
            Self::Conditional(it, _) | Self::Switch(it, ..) | Self::Return(it) => Some(it),
            Self::Branch(_) | Self::Stop(_) | Self::Unreachable => None,
        }
    }

    pub(crate) fn targets(&self) -> &[Block] {
        match self {
            Self::Branch(target) => std::slice::from_ref(target),
            Self::Conditional(_, targets) => targets,
            Self::Switch(_, targets, _) => targets,
            Self::Return(_) | Self::Stop(_) | Self::Unreachable => &[],
        }
    }

    pub(crate) fn targets_mut(&mut self) -> &mut [Block] {
        match self {
            Self::Branch(target) => std::slice::from_mut(target),
            Self::Conditional(_, targets) => targets,
            Self::Switch(_, targets, _) => targets,
            Self::Return(_) | Self::Stop(_) | Self::Unreachable => &mut [],
        }
    }
}

/// One block. It reads, then defines, then writes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct BlockShape {
    pub(crate) phis: Vec<Phi>,
    /// Whether it holds an instruction even if nothing below calls for one.
    pub(crate) operates: bool,
    /// Whether it has a side effect, and so writes the hash.
    pub(crate) traces: bool,
    pub(crate) reads: Vec<Value>,
    pub(crate) defines: Vec<Value>,
    /// The variables and pointers that it stores to, and the composites that it inserts into.
    pub(crate) writes: Vec<Value>,
    pub(crate) header: Option<Header>,
    pub(crate) exit: Exit,
    /// Whether its conditional branch has weights.
    pub(crate) is_weighted: bool,
}

impl BlockShape {
    /// The blocks that its merge instruction names.
    pub(crate) fn declared(&self) -> impl Iterator<Item = Block> + use<> {
        self.header
            .into_iter()
            .flat_map(|header| [Some(header.merge), header.continue_target])
            .flatten()
    }

    /// With its phis.
    pub(crate) fn defined(&self) -> impl Iterator<Item = Value> {
        self.phis.iter().map(|phi| phi.value).chain(self.defines.iter().copied())
    }

    /// Without the inputs of its phis, which its predecessors use.
    pub(crate) fn used(&self) -> impl Iterator<Item = Value> {
        let deciding = self.exit.operand().and_then(Operand::value);
        self.reads.iter().chain(&self.writes).copied().chain(deciding)
    }

    /// Whether it holds an instruction besides its phis, its merge instruction and its terminator.
    pub(crate) fn has_code(&self) -> bool {
        let decides = matches!(
            self.exit,
            Exit::Conditional(Operand::Decision, _) | Exit::Switch(Operand::Decision, ..)
        );
        let lists = [&self.reads, &self.defines, &self.writes];
        decides || self.operates || self.traces || lists.iter().any(|list| !list.is_empty())
    }

    /// Changes the blocks that it branches to and declares.
    pub(crate) fn retarget(&mut self, new: impl Fn(Block) -> Block) {
        self.exit.targets_mut().iter_mut().for_each(|target| *target = new(*target));
        if let Some(Header { merge, continue_target, .. }) = &mut self.header {
            continue_target.iter_mut().chain([merge]).for_each(|block| *block = new(*block));
        }
    }

    /// Changes those, and the ones that its phis name.
    pub(crate) fn rename_blocks(&mut self, new: impl Fn(Block) -> Block) {
        let inputs = self.phis.iter_mut().flat_map(|phi| &mut phi.inputs);
        inputs.for_each(|(_, from)| *from = new(*from));
        self.retarget(new);
    }
}

/// One function, reduced to its control flow.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Skeleton {
    pub(crate) types: IndexVec<Value, ValueType>,
    pub(crate) parameters: Vec<Value>,
    pub(crate) returns: Option<ValueType>,
    pub(crate) nodes: IndexVec<Block, BlockShape>,
    /// If not, it has no merge instruction, and its module is exempt from the rules of structure.
    pub(crate) is_structured: bool,
}

impl Skeleton {
    /// The least that a tool must be able to take: one block, with a side effect.
    pub(crate) fn one_block() -> Self {
        let node = BlockShape {
            traces: true,
            exit: Exit::Return(Operand::Numbered),
            ..BlockShape::default()
        };
        Self::of_nodes(vec![node].into())
    }

    /// The least that has anything to structurize: an `if` around that block.
    pub(crate) fn one_if() -> Self {
        let [arm, merge] = [1, 2].map(Block::new);
        let (plain, exit) =
            (BlockShape::default(), Exit::Conditional(Operand::Decision, [arm, merge]));
        let nodes = vec![
            BlockShape { header: Some(Header::selection(merge)), exit, ..plain.clone() },
            BlockShape { traces: true, exit: Exit::Branch(merge), ..plain.clone() },
            BlockShape { exit: Exit::Return(Operand::Numbered), ..plain },
        ];
        Self::of_nodes(nodes.into())
    }

    /// The same for a loop, which is tested at its start.
    pub(crate) fn one_loop() -> Self {
        let [head, body, merge] = [1, 2, 3].map(Block::new);
        let header = Some(Header { merge, continue_target: Some(body), control: 0 });
        let (plain, exit) =
            (BlockShape::default(), Exit::Conditional(Operand::Decision, [body, merge]));
        let nodes = vec![
            BlockShape { exit: Exit::Branch(head), ..plain.clone() },
            BlockShape { header, exit, traces: true, ..plain.clone() },
            BlockShape { traces: true, exit: Exit::Branch(head), ..plain.clone() },
            BlockShape { exit: Exit::Return(Operand::Numbered), ..plain },
        ];
        Self::of_nodes(nodes.into())
    }

    pub(crate) fn without_merges(mut self) -> Self {
        self.nodes.values_mut().for_each(|node| node.header = None);
        Self { is_structured: false, ..self }
    }

    /// Of blocks that have no values.
    pub(crate) fn of_nodes(nodes: IndexVec<Block, BlockShape>) -> Self {
        Self {
            types: IndexVec::default(),
            parameters: Vec::new(),
            returns: None,
            nodes,
            is_structured: true,
        }
    }

    pub(crate) fn block_count(&self) -> usize {
        self.nodes.len()
    }

    /// The sources of the edges into each block, in order and each once.
    pub(crate) fn predecessors(&self) -> IndexVec<Block, Vec<Block>> {
        let mut predecessors = IndexVec::filled(self.nodes.len(), Vec::new());
        for block in self.nodes.keys() {
            for &target in self.nodes[block].exit.targets() {
                if predecessors[target].last() != Some(&block) {
                    predecessors[target].push(block);
                }
            }
        }
        predecessors
    }

    pub(crate) fn dominators(&self) -> Dominators {
        let mut edges = Vec::new();
        for block in self.nodes.keys() {
            edges.extend(self.nodes[block].exit.targets().iter().map(|&target| (block, target)));
        }
        Dominators::new(&Lists::grouped(self.nodes.len(), &edges))
    }

    /// Whether a merge instruction names each block.
    pub(crate) fn declared_blocks(&self) -> IndexVec<Block, bool> {
        let mut declared = IndexVec::filled(self.nodes.len(), false);
        self.nodes.values().flat_map(BlockShape::declared).for_each(|block| declared[block] = true);
        declared
    }
}
