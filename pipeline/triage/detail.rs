//! What a block is and holds, more finely than its motifs say.

use strum::VariantArray;

use crate::flow::Function;
use crate::index::IndexVec;
use crate::skeleton::{
    BlockShape, Crossing, Exit, Kind, Motif, Motifs, Operand, Skeleton, Value, ValueType,
};
use crate::spirv::Block;

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub(super) enum Detail {
    Dead,
    /// An unreachable block that shares a value with another block.
    DeadValue,
    Default,
    /// A case that several labels lead to.
    SharedTarget,
    SharedDefault,
    FallenInto,
    Case,
    ContinueTarget,
    Latch,
    IfMerge,
    SwitchMerge,
    LoopMerge,
    Merge,
    Selection,
    Continuing,
    /// An unreachable block branches to it.
    AfterDead,
    /// A header with an edge to its own merge block.
    SkipsBody,
    /// A conditional branch with no merge instruction.
    GuardedExit,
    OnParameter,
    Returns,
    Discards,
    IndexedResource,
    Resource,
    Composite,
    Pointer,
    NarrowSelector,
    LoopControl,
    /// It uses a value or a variable of a construct that it lies outside.
    UsesEscaped,
    /// A block of a continue construct that uses a value of its loop's body.
    UsesBodyValue,
    /// It passes a value of the loop's body along the back edge.
    BackEdgeValue,
    ContinuePhi,
    PhiOfPhi,
    /// It has a phi, and its own header branches to it.
    PhiFromHeader,
    PhiOfValue,
    FeedsPhi,
    Defines,
    Uses,
    Effect,
    NoCode,
}

/// What a block has a number of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub(super) enum Measure {
    Cases,
    PhiInputs,
    Phis,
    Variables,
    WaysIn,
    LoopDepth,
    Depth,
}

/// What details and measures need to know of the whole function.
pub(super) struct Survey<'a> {
    skeleton: &'a Skeleton,
    function: &'a Function<'a>,
    predecessors: IndexVec<Block, Vec<Block>>,
    /// The header that names each block as its merge block or continue target.
    declared_by: IndexVec<Block, Option<Block>>,
    /// The switch that branches to each block, with how many of its labels do.
    case_of: IndexVec<Block, Option<(Block, u32)>>,
    /// The values that each block passes to phis, with the blocks of those.
    passed: IndexVec<Block, Vec<(Value, Block)>>,
    /// `None` for a parameter.
    homes: IndexVec<Value, Option<Block>>,
    is_used: IndexVec<Value, bool>,
    /// The constructs around each block's branch, and the loops among them.
    depths: IndexVec<Block, [u32; 2]>,
    /// The header of the innermost loop around each block, other than its own.
    loops: IndexVec<Block, Option<Block>>,
}

impl<'a> Survey<'a> {
    pub(super) fn new(skeleton: &'a Skeleton, function: &'a Function<'a>) -> Self {
        let count = skeleton.block_count();
        let mut survey = Self {
            skeleton,
            function,
            predecessors: skeleton.predecessors(),
            declared_by: IndexVec::filled(count, None),
            case_of: IndexVec::filled(count, None),
            passed: IndexVec::filled(count, Vec::new()),
            homes: IndexVec::filled(skeleton.types.len(), None),
            is_used: IndexVec::filled(skeleton.types.len(), false),
            depths: IndexVec::filled(count, [0; 2]),
            loops: IndexVec::filled(count, None),
        };
        skeleton.nodes.keys().for_each(|block| survey.add(block));
        if let Some(nest) = function.loop_nest() {
            survey.depths = function.blocks().map(|block| [0, nest.depth(block)]).collect();
        }
        survey
    }

    fn add(&mut self, block: Block) {
        let node = &self.skeleton.nodes[block];
        for declared in node.declared() {
            self.declared_by[declared] = self.declared_by[declared].or(Some(block));
        }
        if let (Exit::Switch(_, targets, _), Some(header)) = (&node.exit, node.header) {
            for &target in targets.iter().filter(|&&target| target != header.merge) {
                self.case_of[target].get_or_insert((block, 0)).1 += 1;
            }
        }
        node.defined().for_each(|value| self.homes[value] = Some(block));
        node.used().for_each(|value| self.is_used[value] = true);
        for &(input, from) in node.phis.iter().flat_map(|phi| &phi.inputs) {
            if let Some(value) = input.value() {
                self.is_used[value] = true;
                self.passed[from].push((value, block));
            }
        }
        let outer = self.function.enclosing_header(block);
        self.loops[block] = outer.and_then(|it| {
            if is_loop(&self.skeleton.nodes[it]) { Some(it) } else { self.loops[it] }
        });
        let [all, loops] = outer.map_or([0; 2], |outer| self.depths[outer]);
        self.depths[block] =
            [all + u32::from(node.header.is_some()), loops + u32::from(is_loop(node))];
    }

    /// `motifs` are the block's own.
    pub(super) fn has(&self, block: Block, motifs: Motifs, detail: Detail) -> bool {
        let (nodes, function) = (&self.skeleton.nodes, self.function);
        let (node, ways_in) = (&nodes[block], &self.predecessors[block]);
        let declarer = self.declared_by[block].map(|header| &nodes[header]);
        let merged = declarer.filter(|it| it.header.is_some_and(|header| header.merge == block));
        let is_switch = |node: &BlockShape| matches!(node.exit, Exit::Switch(..));
        let has_kind =
            |kinds: &[Kind]| kinds.iter().any(|&kind| motifs.contains(Motif::Kind(kind)));
        let mut inputs = node.phis.iter().flat_map(|phi| &phi.inputs).map(|&(input, _)| input);
        let case = self.case_of[block];
        let is_default = |header: Block| nodes[header].exit.targets().last() == Some(&block);
        match detail {
            Detail::Dead => !function.is_reachable(block),
            Detail::DeadValue => {
                let shares = [Detail::Defines, Detail::Uses, Detail::FeedsPhi];
                !function.is_reachable(block)
                    && shares.iter().any(|&it| self.has(block, motifs, it))
            }
            Detail::Default => case.is_some_and(|(header, _)| is_default(header)),
            Detail::SharedTarget => case.is_some_and(|(_, labels)| labels > 1),
            Detail::SharedDefault => {
                case.is_some_and(|(header, labels)| labels > 1 && is_default(header))
            }
            Detail::FallenInto => case.is_some() && ways_in.len() > 1 + usize::from(is_loop(node)),
            Detail::Case => case.is_some(),
            Detail::ContinueTarget => declarer
                .into_iter()
                .chain([node])
                .any(|it| it.header.is_some_and(|it| it.continue_target == Some(block))),
            Detail::Latch => node.exit.targets().iter().any(|&target| {
                function.shape().heads_loop(target)
                    && match function.is_structured() {
                        true => function.construct_contains(target, block),
                        false => function.shape().is_back_edge(block, target),
                    }
            }),
            Detail::IfMerge => merged.is_some_and(|it| !is_loop(it) && !is_switch(it)),
            Detail::SwitchMerge => merged.is_some_and(is_switch),
            Detail::LoopMerge => merged.is_some_and(is_loop),
            Detail::Merge => merged.is_some(),
            Detail::Selection => node.header.is_some() && !is_loop(node),
            Detail::Continuing => function.is_within_continuing(block),
            Detail::AfterDead => {
                function.is_reachable(block) && ways_in.iter().any(|&it| !function.is_reachable(it))
            }
            Detail::SkipsBody => {
                node.header.is_some_and(|it| node.exit.targets().contains(&it.merge))
            }
            Detail::GuardedExit => {
                function.is_structured()
                    && node.header.is_none()
                    && matches!(node.exit, Exit::Conditional(..))
            }
            Detail::OnParameter => {
                let by = node
                    .exit
                    .operand()
                    .and_then(Operand::value)
                    .filter(|_| node.exit.targets().len() > 1);
                by.is_some_and(|value| self.skeleton.parameters.contains(&value))
            }
            Detail::Returns => node.exit.targets().is_empty(),
            Detail::Discards => matches!(node.exit, Exit::Stop(_)),
            Detail::IndexedResource => has_kind(&[Kind::ImageArray, Kind::SamplerArray]),
            Detail::Resource => has_kind(&[Kind::Image, Kind::Sampler]),
            Detail::Composite => has_kind(&[Kind::Vector, Kind::Array, Kind::Struct]),
            Detail::Pointer => {
                let mut values = node.defined().chain(node.used());
                values.any(|value| matches!(self.skeleton.types[value], ValueType::Pointer { .. }))
            }
            Detail::NarrowSelector => has_kind(&[Kind::Selector8, Kind::Selector16]),
            Detail::LoopControl => has_kind(&[Kind::LoopControl, Kind::LoopCounts]),
            Detail::UsesBodyValue => {
                let mut values = node.used().chain(self.passed[block].iter().map(|it| it.0));
                function.is_within_continuing(block) && values.any(|it| self.is_of_body(it, block))
            }
            Detail::BackEdgeValue => self.passed[block].iter().any(|&(value, to)| {
                is_loop(&nodes[to])
                    && function.construct_contains(to, block)
                    && self.is_of_body(value, block)
            }),
            Detail::ContinuePhi => {
                !node.phis.is_empty() && self.has(block, motifs, Detail::ContinueTarget)
            }
            Detail::PhiOfPhi => inputs.filter_map(Operand::value).any(|value| {
                self.homes[value]
                    .is_some_and(|home| nodes[home].phis.iter().any(|it| it.value == value))
            }),
            Detail::PhiFromHeader => {
                !node.phis.is_empty() && merged.is_some_and(|it| it.exit.targets().contains(&block))
            }
            Detail::UsesEscaped => motifs
                .iter()
                .any(|it| matches!(it, Motif::From(Crossing::Value | Crossing::Variable, _))),
            Detail::PhiOfValue => inputs.any(|input| input.value().is_some()),
            Detail::FeedsPhi => !self.passed[block].is_empty(),
            Detail::Defines => node.defined().any(|value| self.is_used[value]),
            Detail::Uses => node.used().next().is_some(),
            Detail::Effect => node.traces || !node.writes.is_empty(),
            Detail::NoCode => !node.has_code(),
        }
    }

    /// Whether the innermost loop around `user` defines the value, between its header and its
    /// continue construct.
    fn is_of_body(&self, value: Value, user: Block) -> bool {
        let (nodes, function) = (&self.skeleton.nodes, self.function);
        let header = self.loops[user];
        header.zip(self.homes[value]).is_some_and(|(header, home)| {
            let is_ahead = nodes[header].declared().last().is_some_and(|target| home < target);
            home != header && is_ahead && function.construct_contains(header, home)
        })
    }

    pub(super) fn count(&self, block: Block, measure: Measure) -> usize {
        let node = &self.skeleton.nodes[block];
        let is_variable = |value: &&Value| self.skeleton.types[**value] == ValueType::Variable;
        match measure {
            Measure::Cases => node.case_count(),
            Measure::PhiInputs => node.phis.first().map_or(0, |phi| phi.inputs.len()),
            Measure::Phis => node.phis.len(),
            Measure::Variables => node.defines.iter().filter(is_variable).count(),
            Measure::WaysIn => self.predecessors[block].len(),
            Measure::LoopDepth => self.depths[block][1] as usize,
            Measure::Depth => self.depths[block][0] as usize,
        }
    }
}

fn is_loop(node: &BlockShape) -> bool {
    node.header.is_some_and(|header| header.is_loop())
}
