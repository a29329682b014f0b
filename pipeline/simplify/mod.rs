//! Edits that make any module smaller. They know of no tool.
//!
//! Each keeps the rules of types by construction. It may break a rule of control flow, so its caller
//! checks those.

mod constants;
mod control;
mod draft;
mod inline;
mod members;
mod repair;
mod unused;
mod values;

use std::ops::Range;

use strum::VariantArray;

pub(crate) use self::draft::Draft;
use crate::spirv::Module;

/// Instructions in functions, all instructions, and words. An edit counts only if it lowers this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Size([usize; 3]);

impl Size {
    pub(crate) fn of(module: &Module) -> Self {
        let (all, words) = (module.instructions().count(), module.words());
        Self([all - module.globals().count(), all, words.len()])
    }

    pub(crate) fn instructions(self) -> usize {
        self.0[1]
    }
}

/// Those that remove the most come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub(crate) enum Simplification {
    DropUnused,
    DropDebugInfo,
    DropEntryPoints,
    DropDeadBlocks,
    SkipConstructs,
    DropEffects,
    TakeFirstArm,
    TakeLastArm,
    DropCases,
    RunLoopsOnce,
    ForwardStores,
    UseOne,
    UseZero,
    UseFirstOperand,
    UseLastOperand,
    InlineCalls,
    MergeBlocks,
    DropMembers,
    DropHints,
}

impl Simplification {
    /// Whether it removes blocks or edges.
    pub(crate) fn is_structural(self) -> bool {
        use Simplification::*;
        matches!(
            self,
            DropDeadBlocks
                | SkipConstructs
                | TakeFirstArm
                | TakeLastArm
                | DropCases
                | RunLoopsOnce
                | MergeBlocks
        )
    }

    /// The places where it can be made, each as an id or a position.
    fn places(self, draft: &Draft) -> Vec<usize> {
        match self {
            Self::DropUnused => unused::find(draft),
            Self::DropDebugInfo => draft.positions(|line| line.is_debug),
            Self::DropEntryPoints => unused::entry_points(draft),
            Self::DropHints => draft.positions(unused::is_hint),
            Self::DropEffects => draft.positions(values::is_effect),
            Self::DropDeadBlocks => control::dead_blocks(draft),
            Self::SkipConstructs => control::headers(draft, false),
            Self::RunLoopsOnce => control::headers(draft, true),
            Self::TakeFirstArm | Self::TakeLastArm => draft.positions(control::is_decision),
            Self::DropCases => control::cases(draft),
            Self::MergeBlocks => control::sole_successors(draft),
            Self::ForwardStores => values::stored(draft).into_iter().map(|it| it.0).collect(),
            Self::UseOne | Self::UseZero => values::computed(draft),
            Self::UseFirstOperand | Self::UseLastOperand => {
                let like = values::like_operands(draft, self == Self::UseLastOperand);
                like.into_iter().map(|it| it.0).collect()
            }
            Self::InlineCalls => inline::only_calls(draft),
            Self::DropMembers => (0..members::unused(draft).len()).collect(),
        }
    }

    /// At how many sites it can be made.
    pub(crate) fn sites(self, draft: &Draft) -> usize {
        self.places(draft).len()
    }

    /// The module with this edit made at some of its sites.
    pub(crate) fn apply(self, original: &Draft, sites: Range<usize>) -> Vec<u32> {
        let places = self.places(original);
        let (mut draft, places) = (original.clone(), places.get(sites).unwrap_or_default());
        let chosen = |mut pairs: Vec<(usize, u32)>| {
            pairs.retain(|(at, _)| places.binary_search(at).is_ok());
            pairs
        };
        match self {
            Self::DropUnused | Self::DropDebugInfo | Self::DropHints | Self::DropEffects => {
                places.iter().for_each(|&at| draft.lines[at].remove());
            }
            Self::DropEntryPoints => unused::drop_entry_points(&mut draft, places),
            Self::DropDeadBlocks => {}
            Self::SkipConstructs => places.iter().for_each(|&at| control::skip(&mut draft, at)),
            Self::RunLoopsOnce => places.iter().for_each(|&at| control::run_once(&mut draft, at)),
            Self::TakeFirstArm | Self::TakeLastArm => {
                places
                    .iter()
                    .for_each(|&at| control::take_arm(&mut draft, at, self == Self::TakeLastArm));
            }
            Self::DropCases => control::drop_cases(&mut draft, places),
            Self::MergeBlocks => control::merge_blocks(&mut draft, places),
            Self::ForwardStores => draft.replace(&chosen(values::stored(original))),
            Self::UseOne | Self::UseZero => {
                values::use_constant(&mut draft, places, self == Self::UseOne)
            }
            Self::UseFirstOperand | Self::UseLastOperand => {
                draft.replace(&chosen(values::like_operands(
                    original,
                    self == Self::UseLastOperand,
                )));
            }
            Self::InlineCalls => inline::inline(&mut draft, places),
            Self::DropMembers => members::remove(&mut draft, places),
        }
        // Blocks that were dead before stay, as they may be the cause.
        let spared = control::dead_blocks(original);
        let spared =
            spared.iter().filter(|at| self != Self::DropDeadBlocks || !places.contains(at));
        repair::repair(&mut draft, &spared.filter_map(|&at| original.lines[at].result()).collect());
        draft.encode()
    }
}
