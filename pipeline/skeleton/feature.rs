//! Names what a skeleton has beyond plain control flow, and takes any of it out again.

use std::collections::BTreeSet;

use rspirv::spirv::LoopControl;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use super::kind::{Form, Kind, Width};
use super::shape::{BlockShape, Exit, Literals, Operand, Skeleton, Stop};

/// What the manual calls a kind.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Feature {
    Vector,
    Array,
    Struct,
    PointerChain,
    PointerCopy,
    PointerPhi,
    Image,
    ImageArray,
    Sampler,
    SamplerArray,
    RelaxedPrecision,
    Undef,
    UndefPhi,
    KeptLoad,
    SignedSelector,
    #[strum(serialize = "selector-8")]
    Selector8,
    #[strum(serialize = "selector-16")]
    Selector16,
    #[strum(serialize = "selector-64")]
    Selector64,
    /// Negative or large ones.
    FarLiterals,
    SelectionControl,
    LoopControl,
    /// The loop controls of SPIR-V 1.4.
    LoopCounts,
    BranchWeights,
    TerminateInvocation,
    RayTerminator,
    MeshTerminator,
}

pub(crate) type Features = BTreeSet<Feature>;

/// The loop controls that SPIR-V 1.3 has, and those that 1.4 adds.
pub(super) const LOOP_HINTS: u32 = 0xf;
pub(super) const LOOP_COUNTS: u32 = 0x1ff & !LOOP_HINTS;
const _: () = assert!(LoopControl::MIN_ITERATIONS.bits() == LOOP_HINTS + 1);

impl Width {
    fn features(self) -> [Option<Feature>; 2] {
        let size = match self.bits {
            8 => Some(Feature::Selector8),
            16 => Some(Feature::Selector16),
            64 => Some(Feature::Selector64),
            _ => None,
        };
        [size, self.is_signed.then_some(Feature::SignedSelector)]
    }

    fn without(self, gone: &Features) -> Self {
        let [size, sign] = self.features().map(|it| it.is_some_and(|it| gone.contains(&it)));
        Self { bits: if size { 32 } else { self.bits }, is_signed: self.is_signed && !sign }
    }
}

impl Kind {
    /// The second refines the first, or is independent of it.
    fn features(self) -> [Option<Feature>; 2] {
        match self {
            // What an undefined value is depends on whether it is a phi.
            Self::Variable | Self::Integer | Self::Boolean | Self::Undefined => [None; 2],
            Self::Pointer { copied, chained } => {
                [copied.then_some(Feature::PointerCopy), chained.then_some(Feature::PointerChain)]
            }
            Self::Composite { form: Form::Vector, .. } => [Some(Feature::Vector), None],
            Self::Composite { form: Form::Array, .. } => [Some(Feature::Array), None],
            Self::Composite { form: Form::Struct, .. } => [Some(Feature::Struct), None],
            Self::Resource { is_sampler: false, indexed } => {
                [Some(Feature::Image), indexed.then_some(Feature::ImageArray)]
            }
            Self::Resource { is_sampler: true, indexed } => {
                [Some(Feature::Sampler), indexed.then_some(Feature::SamplerArray)]
            }
            Self::Relaxed => [Some(Feature::RelaxedPrecision), None],
            Self::Loaded(_) => [Some(Feature::KeptLoad), None],
            Self::Selector(width) => width.features(),
        }
    }

    fn without(self, gone: &Features) -> Self {
        let [first, second] = self.features().map(|it| it.is_some_and(|it| gone.contains(&it)));
        match self {
            Self::Pointer { copied, chained } => {
                Self::Pointer { copied: copied && !first, chained: chained && !second }
            }
            Self::Selector(width) => width.without(gone).kind(),
            _ if first => Self::Integer,
            Self::Resource { is_sampler, .. } if second => {
                Self::Resource { is_sampler, indexed: false }
            }
            _ => self,
        }
    }
}

impl Stop {
    pub(super) fn feature(self) -> Option<Feature> {
        match self {
            Self::Kill => None,
            Self::TerminateInvocation => Some(Feature::TerminateInvocation),
            Self::IgnoreIntersection | Self::TerminateRay => Some(Feature::RayTerminator),
            Self::EmitMeshTasks => Some(Feature::MeshTerminator),
        }
    }
}

impl BlockShape {
    fn features(&self) -> impl Iterator<Item = Feature> {
        let (is_loop, control) = self.header.map_or((false, 0), |it| (it.is_loop(), it.control));
        let own = [
            (!is_loop && control != 0).then_some(Feature::SelectionControl),
            (is_loop && control & LOOP_HINTS != 0).then_some(Feature::LoopControl),
            (is_loop && control & LOOP_COUNTS != 0).then_some(Feature::LoopCounts),
            self.is_weighted.then_some(Feature::BranchWeights),
        ];
        let of_exit = match self.exit {
            Exit::Switch(_, _, Literals { width, first }) => {
                let [size, sign] = width.features();
                [size, sign, (first != 0).then_some(Feature::FarLiterals)]
            }
            Exit::Stop(stop) => [stop.feature(), None, None],
            _ => [None; 3],
        };
        own.into_iter().chain(of_exit).flatten()
    }

    fn remove(&mut self, gone: &Features) {
        let mask = |feature, bits: u32| if gone.contains(&feature) { !bits } else { !0 };
        if let Some(header) = &mut self.header {
            header.control &= match header.is_loop() {
                true => {
                    mask(Feature::LoopControl, LOOP_HINTS) & mask(Feature::LoopCounts, LOOP_COUNTS)
                }
                false => mask(Feature::SelectionControl, !0),
            };
        }
        self.is_weighted &= !gone.contains(&Feature::BranchWeights);
        match &mut self.exit {
            Exit::Switch(_, _, literals) => {
                let width = literals.width.without(gone);
                if width != literals.width || gone.contains(&Feature::FarLiterals) {
                    *literals = Literals { width, first: 0 };
                }
            }
            Exit::Stop(stop) if stop.feature().is_some_and(|it| gone.contains(&it)) => {
                *stop = Stop::Kill;
            }
            _ => {}
        }
    }
}

impl Skeleton {
    pub(crate) fn features(&self) -> Features {
        let kinds = self.kinds.values().chain(&self.returns).flat_map(|kind| kind.features());
        let mut features: Features = kinds.flatten().collect();
        features.extend(self.nodes.values().flat_map(BlockShape::features));
        for node in self.nodes.values() {
            features.extend(node.phis.iter().filter_map(|phi| match self.kinds[phi.value] {
                Kind::CELL => Some(Feature::PointerPhi),
                Kind::Undefined => Some(Feature::UndefPhi),
                _ => None,
            }));
            let has_undef = node.defines.iter().any(|&value| self.kinds[value] == Kind::Undefined);
            features.extend(has_undef.then_some(Feature::Undef));
        }
        features
    }

    /// The same blocks and uses, with plain integers and branches in place of what is `gone`.
    pub(crate) fn without(mut self, gone: &Features) -> Self {
        let Self { kinds, returns, nodes, .. } = &mut self;
        kinds.values_mut().chain(returns).for_each(|kind| *kind = kind.without(gone));
        if gone.contains(&Feature::PointerPhi) {
            let phis = nodes.values().flat_map(|node| &node.phis);
            for phi in Vec::from_iter(phis.filter(|phi| kinds[phi.value] == Kind::CELL)) {
                let inputs = phi.inputs.iter().filter_map(|(input, _)| input.value());
                inputs.chain([phi.value]).for_each(|value| kinds[value] = Kind::Integer);
            }
        }
        for node in nodes.values() {
            let phis =
                node.phis.iter().map(|phi| phi.value).filter(|_| gone.contains(&Feature::UndefPhi));
            for value in
                phis.chain(node.defines.iter().copied().filter(|_| gone.contains(&Feature::Undef)))
            {
                if kinds[value] == Kind::Undefined {
                    kinds[value] = Kind::Integer;
                }
            }
        }
        let is_undefined = |it: Operand| {
            it == Operand::Undefined || it.value().is_some_and(|it| kinds[it] == Kind::Undefined)
        };
        for node in nodes.values_mut() {
            node.remove(gone);
            node.reads.extend(node.writes.extract_if(.., |value| !kinds[*value].is_writable()));
            node.reads.sort_unstable();
            node.reads.dedup();
            for phi in node.phis.iter_mut().filter(|phi| kinds[phi.value] != Kind::Undefined) {
                let undefined = phi.inputs.iter_mut().filter(|(input, _)| is_undefined(*input));
                undefined.for_each(|(input, _)| *input = Operand::Numbered);
            }
        }
        self
    }
}
