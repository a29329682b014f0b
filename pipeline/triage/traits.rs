//! All that a cause can be told by: what each block has, and a whole module's features.

use std::collections::BTreeMap;

use strum::VariantArray;

use super::detail::{Detail, Measure, Survey};
use super::features::{self, Features};
use crate::case::{Case, Scope};
use crate::flow::Function;
use crate::index::IndexVec;
use crate::skeleton::{Motif, Motifs, Skeleton};
use crate::spirv::Block;

/// One thing that a block has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Property {
    Motif(Motif),
    Detail(Detail),
    AtLeast(Measure, u16),
}

impl Property {
    /// Whether most functions lack it, so that it can name a bug.
    pub(super) fn is_unusual(self) -> bool {
        use Detail::*;
        match self {
            Self::Motif(motif) => !motif.is_general(),
            Self::Detail(detail) => matches!(
                detail,
                Dead | DeadValue
                    | AfterDead
                    | SharedTarget
                    | SharedDefault
                    | OnParameter
                    | Discards
                    | IndexedResource
                    | Resource
                    | Composite
                    | Pointer
                    | NarrowSelector
                    | LoopControl
                    | UsesBodyValue
                    | BackEdgeValue
                    | ContinuePhi
                    | PhiOfPhi
                    | PhiFromHeader
            ),
            Self::AtLeast(measure, count) => {
                matches!(measure, Measure::Cases | Measure::PhiInputs | Measure::Phis) && count >= 3
            }
        }
    }

    /// Whether nearly every function has it, so that it fits the evidence mostly by chance.
    pub(super) fn is_commonplace(self) -> bool {
        use Detail::*;
        match self {
            Self::Motif(_) => false,
            Self::Detail(detail) => matches!(
                detail,
                Effect | Returns | NoCode | Defines | Latch | GuardedExit | SkipsBody | Continuing
            ),
            Self::AtLeast(measure, count) => {
                matches!(measure, Measure::WaysIn | Measure::Depth | Measure::LoopDepth)
                    && count <= 2
            }
        }
    }
}

/// Those of one block or, read as "at least", of each block that fits a pattern.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Properties {
    motifs: Motifs,
    details: u64,
    counts: [u16; Measure::VARIANTS.len()],
}

impl Properties {
    /// `function` has the skeleton's blocks.
    pub(super) fn by_block(skeleton: &Skeleton, function: &Function) -> IndexVec<Block, Self> {
        let (survey, motifs) =
            (Survey::new(skeleton, function), skeleton.motifs_by_block(function));
        let of_block = |block| {
            let kinds = skeleton.kinds_at(block).into_iter().map(Motif::Kind).collect();
            let motifs = motifs[block].union(kinds);
            let details = Detail::VARIANTS.iter().filter(|&&it| survey.has(block, motifs, it));
            let count =
                |at| survey.count(block, Measure::VARIANTS[at]).try_into().unwrap_or(u16::MAX);
            Self {
                motifs,
                details: details.fold(0, |bits, &detail| bits | 1 << detail as u32),
                counts: std::array::from_fn(count),
            }
        };
        skeleton.nodes.keys().map(of_block).collect()
    }

    pub(super) fn with(mut self, property: Property) -> Self {
        match property {
            Property::Motif(motif) => self.motifs.insert(motif),
            Property::Detail(detail) => self.details |= 1 << detail as u32,
            Property::AtLeast(measure, count) => {
                self.counts[measure as usize] = self.counts[measure as usize].max(count);
            }
        }
        self
    }

    pub(super) fn without(self, gone: Property) -> Self {
        self.iter().filter(|&property| property != gone).fold(Self::default(), Self::with)
    }

    pub(super) fn has_all(&self, other: &Self) -> bool {
        self.motifs.has_all(other.motifs)
            && other.details & !self.details == 0
            && self.counts.iter().zip(other.counts).all(|(&own, other)| own >= other)
    }

    pub(super) fn iter(self) -> impl Iterator<Item = Property> {
        let details =
            Detail::VARIANTS.iter().filter(move |&&it| self.details >> it as u32 & 1 != 0);
        let counts = Measure::VARIANTS.iter().zip(self.counts).filter(|&(_, count)| count > 0);
        (self.motifs.iter().map(Property::Motif))
            .chain(details.map(|&detail| Property::Detail(detail)))
            .chain(counts.map(|(&measure, count)| Property::AtLeast(measure, count)))
    }
}

/// Of a skeleton, or of all the functions of a whole module.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Traits {
    /// With the number of blocks that have just those.
    pub(super) blocks: Vec<(Properties, u32)>,
    /// A skeleton has none.
    pub(super) features: Features,
}

impl Traits {
    pub(super) fn of(case: &Case) -> Self {
        let (module, mut blocks) = (case.module(), Vec::new());
        for function in case.functions(&module) {
            blocks.extend(Properties::by_block(&Skeleton::of(&function), &function).values());
        }
        let features = (case.scope() == Scope::WholeModule).then(|| features::of(case));
        Self { features: features.unwrap_or_default(), ..Self::of_blocks(&blocks) }
    }

    pub(super) fn of_blocks<'a>(blocks: impl IntoIterator<Item = &'a Properties>) -> Self {
        let mut counts = BTreeMap::new();
        blocks.into_iter().for_each(|&block| *counts.entry(block).or_default() += 1);
        Self { blocks: counts.into_iter().collect(), features: Features::new() }
    }

    /// How many blocks have all of these.
    pub(super) fn count(&self, pattern: &Properties) -> u32 {
        self.blocks.iter().filter(|(block, _)| block.has_all(pattern)).map(|(_, count)| count).sum()
    }

    pub(super) fn block_count(&self) -> u32 {
        self.count(&Properties::default())
    }

    pub(super) fn motifs(&self) -> Motifs {
        self.blocks.iter().fold(Motifs::default(), |all, (block, _)| all.union(block.motifs))
    }
}
