//! What one skeleton may have.
//!
//! Each gets only a few of the rare things, and so gets those often. If each could have everything,
//! most would have whatever a tool refuses first.

use fastrand::Rng;
use strum::VariantArray;

use crate::skeleton::{Kind, Kinds};

#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub(super) enum Liberty {
    Switch,
    Loop,
    Phi,
    Variable,
    LoopBreak,
    SwitchBreak,
    Continue,
    Return,
    Kill,
    EmptyBlock,
    Fallthrough,
    SharedCase,
    /// A branch on a value from another block.
    KeptCondition,
    ConstructInContinue,
    Pointer,
    /// Parameters and a result.
    Signature,
    Unreachable,
    ConstantCondition,
    EarlyJoin,
    EqualTargets,
    MergeHeadsLoop,
    /// A loop with no body, or with no test.
    OddLoop,
    DeadBlock,
    AnyLayout,
    Rewiring,
}

impl Liberty {
    /// In how many of 12 skeletons it is allowed.
    fn share(self) -> u8 {
        match self {
            Self::Loop | Self::Phi => 8,
            Self::Switch | Self::Variable => 6,
            Self::LoopBreak | Self::SwitchBreak | Self::Continue | Self::Return => 4,
            Self::EmptyBlock | Self::Fallthrough | Self::SharedCase | Self::KeptCondition => 3,
            Self::ConstructInContinue | Self::Pointer | Self::Kill | Self::OddLoop => 2,
            _ => 1,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Profile {
    liberties: Vec<Liberty>,
    pub(super) kinds: Kinds,
}

impl Profile {
    pub(crate) fn random(random: &mut Rng) -> Self {
        let liberties = Liberty::VARIANTS.iter().copied().filter(|it| random.u8(..12) < it.share());
        let liberties = liberties.collect();
        let count = random.usize(..4);
        let kinds = random.choose_multiple(Kind::VARIANTS.iter().copied(), count);
        Self { liberties, kinds: kinds.into_iter().collect() }
    }

    /// Integers, and phis of them.
    pub(super) fn plain() -> Self {
        Self { liberties: vec![Liberty::Phi], kinds: Kinds::new() }
    }

    pub(super) fn allows(&self, liberty: Liberty) -> bool {
        self.liberties.contains(&liberty)
    }

    pub(super) fn has(&self, kind: Kind) -> bool {
        self.kinds.contains(&kind)
    }
}
