//! Finds the blocks, edges and values of a reproducer that are its bug's cause.

use std::collections::BTreeSet;

use rspirv::spirv::Op;

use super::cause::{Cause, Condition};
use super::detail::{Detail, Measure};
use super::features;
use super::traits::{Properties, Property};
use crate::case::Case;
use crate::flow::{Function, Role};
use crate::skeleton::{Crossing, Motif, Skeleton, Trait, Unstructured};
use crate::spirv::{Block, Use};
use crate::store::Mark;

/// What a property is about, besides the block that has it.
enum Aspect {
    Block,
    /// The edges to blocks with these roles or, if it names none, to any.
    EdgesTo(&'static [Role]),
    EdgesIn,
    Phis,
    Uses,
    Definitions,
    /// Both of those.
    Values,
}

pub(super) fn of(case: &Case, cause: &Cause) -> Vec<Mark> {
    let (module, mut marks) = (case.module(), BTreeSet::new());
    for function in case.functions(&module) {
        let properties = Properties::by_block(&Skeleton::of(&function), &function);
        for (block, condition) in
            function.blocks().flat_map(|it| cause.0.iter().map(move |own| (it, own)))
        {
            match condition {
                Condition::Blocks(pattern, _) if properties[block].has_all(pattern) => {
                    marks.insert(Mark::Block(function.label(block).0));
                    marks
                        .extend(pattern.iter().flat_map(|it| within(&function, block, aspect(it))));
                }
                Condition::Blocks(..) => {}
                Condition::Feature(feature) => {
                    let own = function
                        .instructions(block)
                        .filter(|&it| features::operation(&module, it).as_ref() == Some(feature));
                    marks.extend(own.map(|it| {
                        module
                            .result(it)
                            .map_or(Mark::Block(function.label(block).0), |id| Mark::Value(id.0))
                    }));
                }
            }
        }
    }
    Vec::from_iter(marks)
}

fn aspect(property: Property) -> Aspect {
    const MERGES: &[Role] = &[Role::Merge, Role::MergeAndHeader];
    const WAYS_OUT: &[Role] = &[Role::Merge, Role::MergeAndHeader, Role::Continue];
    match property {
        Property::Motif(motif) => match motif {
            Motif::From(Crossing::LoopBreak | Crossing::SwitchBreak, _)
            | Motif::Trait(Trait::BreakFromLatch) => Aspect::EdgesTo(MERGES),
            Motif::From(Crossing::Continue, _) => Aspect::EdgesTo(&[Role::Continue]),
            Motif::From(Crossing::Value | Crossing::Variable, _) | Motif::Kind(_) => Aspect::Uses,
            Motif::Trait(Trait::Fallthrough) => Aspect::EdgesTo(&[Role::Case, Role::Default]),
            Motif::Trait(Trait::EqualTargets | Trait::SharedCase) => Aspect::EdgesTo(&[]),
            Motif::Unstructured(
                Unstructured::SeveralLoopExits | Unstructured::ExitFromSeveralLoops,
            ) => Aspect::Block,
            Motif::Trait(Trait::EarlyJoin) | Motif::Unstructured(_) => Aspect::EdgesIn,
            Motif::MergePhi(_) | Motif::Trait(Trait::LoopHeaderPhi | Trait::PhiOnlyHeader) => {
                Aspect::Phis
            }
            _ => Aspect::Block,
        },
        Property::Detail(detail) => match detail {
            Detail::SkipsBody | Detail::GuardedExit => Aspect::EdgesTo(WAYS_OUT),
            Detail::SharedTarget
            | Detail::SharedDefault
            | Detail::FallenInto
            | Detail::AfterDead => Aspect::EdgesIn,
            Detail::PhiOfValue | Detail::ContinuePhi | Detail::PhiOfPhi | Detail::PhiFromHeader => {
                Aspect::Phis
            }
            Detail::IndexedResource
            | Detail::Resource
            | Detail::Composite
            | Detail::Pointer
            | Detail::UsesEscaped
            | Detail::UsesBodyValue
            | Detail::BackEdgeValue
            | Detail::FeedsPhi
            | Detail::Uses => Aspect::Uses,
            Detail::Defines => Aspect::Definitions,
            Detail::DeadValue => Aspect::Values,
            _ => Aspect::Block,
        },
        Property::AtLeast(Measure::Phis | Measure::PhiInputs, _) => Aspect::Phis,
        Property::AtLeast(Measure::WaysIn, _) => Aspect::EdgesIn,
        Property::AtLeast(Measure::Variables, _) => Aspect::Definitions,
        Property::AtLeast(..) => Aspect::Block,
    }
}

fn within(function: &Function, block: Block, aspect: Aspect) -> Vec<Mark> {
    let edge = |from, to| Mark::Edge(function.label(from).0, function.label(to).0);
    let value = |used: Use| Mark::Value(used.value.0);
    match aspect {
        Aspect::Block => Vec::new(),
        Aspect::Values => {
            [Aspect::Uses, Aspect::Definitions].map(|it| within(function, block, it)).concat()
        }
        Aspect::EdgesTo(wanted) => {
            let roles = function.roles();
            let mut targets = function.successors(block).to_vec();
            targets.retain(|&to| wanted.is_empty() || wanted.contains(&roles[to].0));
            // Of two ways out, one only ends the block's own construct.
            let own =
                function.merge(block).or_else(|| function.merge(function.enclosing_header(block)?));
            if targets.len() > 1 && !wanted.is_empty() {
                targets.retain(|&to| own.is_none_or(|own| own.block() != to));
            }
            targets.into_iter().map(|to| edge(block, to)).collect()
        }
        Aspect::EdgesIn => {
            let sources =
                function.blocks().filter(|&from| function.successors(from).contains(&block));
            sources.map(|from| edge(from, block)).collect()
        }
        Aspect::Phis => {
            let phis = function.instructions(block).filter(|it| it.is(Op::Phi));
            phis.map(|phi| Mark::Value(phi.id(2).0)).collect()
        }
        Aspect::Uses => {
            function.all_uses(block).filter(|it| it.defined_in != block).map(value).collect()
        }
        Aspect::Definitions => {
            let others = function.blocks().filter(|&user| user != block);
            others
                .flat_map(|user| function.all_uses(user))
                .filter(|it| it.defined_in == block)
                .map(value)
                .collect()
        }
    }
}
