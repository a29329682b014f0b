//! Named pieces of control flow, which a skeleton has or lacks.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use strum::{Display, VariantArray};

use super::kind::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Construct {
    If,
    Switch,
    Loop,
}

/// What crosses a construct's border, other than by the construct's own way out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Crossing {
    LoopBreak,
    SwitchBreak,
    Continue,
    Return,
    Kill,
    Value,
    Variable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Trait {
    LoopHeaderPhi,
    DeadMerge,
    DeadContinue,
    DeadBlock,
    MergeIsLoopHeader,
    MergeIsSelectionHeader,
    SingleBlockLoop,
    EqualTargets,
    SharedCase,
    Fallthrough,
    EarlyJoin,
    BreakFromLatch,
    ConstructInContinue,
    EmptyHeader,
    PhiOnlyHeader,
    ConstantCondition,
    Unreachable,
}

/// What is looked for only in a skeleton with no merge instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Unstructured {
    /// A block that several paths from one branch reach, and another path rejoins later.
    SharedTail,
    /// Such a block that branches, where the other path leads straight to one of its targets.
    ThreadedJump,
    SeveralLoopExits,
    ExitFromSeveralLoops,
    SeveralLatches,
    Irreducible,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Motif {
    Has(Construct),
    /// The first, directly inside the second.
    Nested(Construct, Construct),
    From(Crossing, Construct),
    MergePhi(Construct),
    Trait(Trait),
    Kind(Kind),
    Unstructured(Unstructured),
}

/// Every motif that SPIR-V allows, the most general first.
static ALL: LazyLock<Vec<Motif>> = LazyLock::new(|| {
    let constructs = || Construct::VARIANTS.iter().copied();
    let is_possible = |motif: &Motif| {
        use Crossing::{Continue, LoopBreak, SwitchBreak, Variable};
        !matches!(
            motif,
            Motif::From(LoopBreak | Continue | SwitchBreak | Variable, Construct::Loop)
                | Motif::From(SwitchBreak, Construct::Switch)
        )
    };
    let nested =
        constructs().flat_map(|inner| constructs().map(move |outer| Motif::Nested(inner, outer)));
    let crossings = Crossing::VARIANTS
        .iter()
        .flat_map(|&it| constructs().map(move |from| Motif::From(it, from)));
    let all = constructs().map(Motif::Has).chain(nested).chain(crossings.filter(is_possible));
    let all = all
        .chain(constructs().map(Motif::MergePhi))
        .chain(Trait::VARIANTS.iter().copied().map(Motif::Trait));
    let all = all.chain(Kind::VARIANTS.iter().copied().map(Motif::Kind));
    all.chain(Unstructured::VARIANTS.iter().copied().map(Motif::Unstructured)).collect()
});

impl Motif {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        ALL.iter().copied()
    }

    /// Those that a structured function can have.
    pub(crate) fn structured() -> impl Iterator<Item = Self> {
        Self::all().filter(|motif| !matches!(motif, Self::Unstructured(_)))
    }

    /// Whether it only says which constructs there are, and how they lie.
    pub(crate) fn is_general(self) -> bool {
        matches!(self, Self::Has(_) | Self::Nested(..) | Self::Trait(Trait::MergeIsSelectionHeader))
    }

    /// In plain words, for a title.
    pub(crate) fn phrase(self) -> String {
        let one = |construct| {
            if construct == Construct::If { "an if".to_owned() } else { format!("a {construct}") }
        };
        match self {
            Self::Has(construct) => one(construct),
            Self::Nested(inner, outer) => format!("{} in {}", one(inner), one(outer)),
            Self::From(crossing, construct) => {
                let what = match crossing {
                    Crossing::LoopBreak => "a loop's break",
                    Crossing::SwitchBreak => "a switch's break",
                    Crossing::Continue => "continue",
                    Crossing::Return => "return",
                    Crossing::Kill => "discard",
                    Crossing::Value => "a value",
                    Crossing::Variable => "a variable",
                };
                format!("{what} from inside {}", one(construct))
            }
            Self::MergePhi(construct) => format!("a phi after {}", one(construct)),
            Self::Trait(own) => own.phrase().to_owned(),
            Self::Kind(kind) => kind.phrase().to_owned(),
            Self::Unstructured(own) => own.phrase().to_owned(),
        }
    }

    fn bit(self) -> u128 {
        1 << ALL.iter().position(|&motif| motif == self).expect("SPIR-V allows the motif")
    }
}

impl Kind {
    fn phrase(self) -> &'static str {
        match self {
            Self::Vector => "a vector",
            Self::Array => "an array",
            Self::Struct => "a struct",
            Self::PointerChain => "a pointer into a buffer",
            Self::PointerCopy => "a copied pointer",
            Self::PointerPhi => "a phi of pointers",
            Self::Image => "an image",
            Self::ImageArray => "an image from an array",
            Self::Sampler => "a sampler",
            Self::SamplerArray => "a sampler from an array",
            Self::RelaxedPrecision => "a value of relaxed precision",
            Self::Undef => "OpUndef",
            Self::UndefPhi => "a phi of OpUndef",
            Self::KeptLoad => "a load kept across a store",
            Self::SignedSelector => "a signed selector",
            Self::Selector8 => "an 8-bit selector",
            Self::Selector16 => "a 16-bit selector",
            Self::Selector64 => "a 64-bit selector",
            Self::FarLiterals => "a negative or large case",
            Self::SelectionControl => "a selection control",
            Self::LoopControl => "a loop control",
            Self::LoopCounts => "a loop control of SPIR-V 1.4",
            Self::BranchWeights => "branch weights",
            Self::TerminateInvocation => "OpTerminateInvocation",
            Self::RayTerminator => "the end of a ray",
            Self::MeshTerminator => "OpEmitMeshTasksEXT",
        }
    }
}

impl Trait {
    fn phrase(self) -> &'static str {
        match self {
            Self::LoopHeaderPhi => "a phi in a loop's header",
            Self::DeadMerge => "an unreachable merge block",
            Self::DeadContinue => "an unreachable continue block",
            Self::DeadBlock => "an unreachable block",
            Self::MergeIsLoopHeader => "a merge block that heads a loop",
            Self::MergeIsSelectionHeader => "a merge block that heads a selection",
            Self::SingleBlockLoop => "a loop of one block",
            Self::EqualTargets => "a branch with equal targets",
            Self::SharedCase => "cases that share a target",
            Self::Fallthrough => "fallthrough",
            Self::EarlyJoin => "arms that join early",
            Self::BreakFromLatch => "a loop that is tested at its end",
            Self::ConstructInContinue => "a construct in a loop's continuing part",
            Self::EmptyHeader => "a header with no code",
            Self::PhiOnlyHeader => "a header of phis alone",
            Self::ConstantCondition => "a constant condition",
            Self::Unreachable => "OpUnreachable",
        }
    }
}

impl Unstructured {
    fn phrase(self) -> &'static str {
        match self {
            Self::SharedTail => "a tail that only some paths share",
            Self::ThreadedJump => "a branch that a jump is threaded past",
            Self::SeveralLoopExits => "a loop with exits to several blocks",
            Self::ExitFromSeveralLoops => "an exit from several loops at once",
            Self::SeveralLatches => "a loop with several back edges",
            Self::Irreducible => "a loop with several entries",
        }
    }
}

impl fmt::Display for Motif {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Has(construct) => construct.fmt(f),
            Self::Nested(inner, outer) => write!(f, "{inner}-in-{outer}"),
            Self::From(crossing, construct) => write!(f, "{crossing}-from-{construct}"),
            Self::MergePhi(construct) => write!(f, "{construct}-merge-phi"),
            Self::Trait(own) => own.fmt(f),
            Self::Kind(kind) => kind.fmt(f),
            Self::Unstructured(own) => own.fmt(f),
        }
    }
}

impl FromStr for Motif {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        static NAMES: LazyLock<Vec<String>> =
            LazyLock::new(|| Motif::all().map(|it| it.to_string()).collect());
        let found = NAMES.iter().position(|own| own == name).map(|at| ALL[at]);
        found.ok_or_else(|| format!("`{name}` is not a motif; `spvsweep query motifs` lists them"))
    }
}

/// A set of motifs. It prints as their names, with spaces between them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Motifs(u128);

impl Motifs {
    pub(crate) fn iter(self) -> impl Iterator<Item = Motif> {
        Motif::all()
            .enumerate()
            .filter(move |(at, _)| self.0 >> at & 1 != 0)
            .map(|(_, motif)| motif)
    }

    pub(crate) fn contains(self, motif: Motif) -> bool {
        self.0 & motif.bit() != 0
    }

    pub(crate) fn has_all(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }

    pub(crate) fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub(crate) fn insert(&mut self, motif: Motif) {
        self.0 |= motif.bit();
    }

    /// Passes over any name that it does not know.
    pub(crate) fn named(names: &str) -> Self {
        names.split(' ').flat_map(str::parse).collect()
    }
}

impl FromIterator<Motif> for Motifs {
    fn from_iter<I: IntoIterator<Item = Motif>>(motifs: I) -> Self {
        Self(motifs.into_iter().fold(0, |bits, motif| bits | motif.bit()))
    }
}

impl fmt::Display for Motifs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.iter().map(|motif| motif.to_string())).join(" "))
    }
}
