//! What a bug's cause is told by: a skeleton's motifs, and how much it has of a few things.

use rspirv::spirv::Op;
use strum::VariantArray;

use crate::flow::Function;
use crate::index::IndexVec;
use crate::skeleton::Motifs;
use crate::spirv::{Merge, Terminator};

/// The least telling first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub(super) enum Measure {
    Blocks,
    WaysIn,
    Ends,
    Variables,
    Phis,
    Ifs,
    Switches,
    Loops,
    Depth,
    LoopDepth,
    PhisInBlock,
    PhiInputs,
    Cases,
}

impl Measure {
    pub(super) fn phrase(self, count: u32) -> String {
        match self {
            Self::Blocks => format!("{count} blocks"),
            Self::WaysIn => format!("{count} edges into one block"),
            Self::Ends => format!("{count} ends"),
            Self::Variables if count == 1 => "a variable".to_owned(),
            Self::Variables => format!("{count} variables"),
            Self::Phis | Self::PhisInBlock | Self::PhiInputs if count == 1 => "a phi".to_owned(),
            Self::Phis => format!("{count} phis"),
            Self::Ifs => format!("{count} ifs"),
            Self::Switches => format!("{count} switches"),
            Self::Loops => format!("{count} loops"),
            Self::Depth => format!("constructs {count} deep"),
            Self::LoopDepth => format!("loops {count} deep"),
            Self::PhisInBlock => format!("{count} phis in one block"),
            Self::PhiInputs => format!("a phi of {count} inputs"),
            Self::Cases if count == 1 => "a case".to_owned(),
            Self::Cases => format!("a switch of {count} cases"),
        }
    }

    /// A count up to this says nothing that the motifs do not.
    pub(super) fn trivial(self) -> u32 {
        match self {
            Self::Variables | Self::Phis | Self::PhisInBlock | Self::PhiInputs | Self::Cases => 0,
            _ => 1,
        }
    }
}

/// Of one skeleton or, read as "at least", of all that share a cause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Traits {
    pub(super) motifs: Motifs,
    counts: [u32; Measure::VARIANTS.len()],
}

impl Traits {
    pub(super) fn of_motifs(motifs: Motifs) -> Self {
        Self { motifs, ..Self::default() }
    }

    pub(super) fn new(function: &Function, motifs: Motifs) -> Self {
        let mut traits = Self::of_motifs(motifs);
        let mut ways_in = IndexVec::filled(function.block_count(), 0);
        let mut depths = IndexVec::filled(function.block_count(), [0; 2]);
        for block in function.blocks() {
            let (terminator, merge) = (function.terminator(block), function.merge(block));
            let all = |op| function.instructions(block).filter(move |it| it.is(op));
            let is_loop = matches!(merge, Some(Merge::Loop { .. }));
            let is_switch = terminator == Terminator::Switch;
            for (measure, count) in [
                (Measure::Blocks, 1),
                (Measure::Ends, usize::from(terminator == Terminator::Stop)),
                (Measure::Variables, all(Op::Variable).count()),
                (Measure::Phis, all(Op::Phi).count()),
                (Measure::Ifs, usize::from(merge.is_some() && !is_loop && !is_switch)),
                (Measure::Switches, usize::from(is_switch)),
                (Measure::Loops, usize::from(is_loop)),
            ] {
                traits.counts[measure as usize] += count as u32;
            }

            let [outer, loops] = function.enclosing_header(block).map_or([0; 2], |it| depths[it]);
            depths[block] = [outer + usize::from(merge.is_some()), loops + usize::from(is_loop)];
            let entered = function.successors(block).iter().map(|&next| {
                ways_in[next] += 1;
                ways_in[next]
            });
            let cases = || function.module().cases(function.terminator_instruction(block)).count();
            for (measure, count) in [
                (Measure::WaysIn, entered.max().unwrap_or(0)),
                (Measure::Depth, depths[block][0]),
                (Measure::LoopDepth, depths[block][1]),
                (Measure::PhisInBlock, all(Op::Phi).count()),
                (
                    Measure::PhiInputs,
                    all(Op::Phi).next().map_or(0, |it| (it.words().len() - 3) / 2),
                ),
                (Measure::Cases, if is_switch { cases() } else { 0 }),
            ] {
                traits = traits.with(measure, traits.count(measure).max(count as u32));
            }
        }
        traits
    }

    pub(super) fn count(&self, measure: Measure) -> u32 {
        self.counts[measure as usize]
    }

    pub(super) fn with(mut self, measure: Measure, count: u32) -> Self {
        self.counts[measure as usize] = count;
        self
    }

    pub(super) fn has_all(&self, other: &Self) -> bool {
        self.motifs.has_all(other.motifs)
            && self.counts.iter().zip(other.counts).all(|(&own, other)| own >= other)
    }

    /// The most that both have.
    pub(super) fn shared(&self, other: &Self) -> Self {
        let counts = std::array::from_fn(|at| self.counts[at].min(other.counts[at]));
        Self { motifs: self.motifs.intersection(other.motifs), counts }
    }

    /// Lower for a skeleton in which less could go wrong.
    pub(super) fn intricacy(&self) -> (usize, u32) {
        (self.motifs.len(), self.count(Measure::Blocks))
    }
}
