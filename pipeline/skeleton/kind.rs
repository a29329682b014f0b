//! Names what a skeleton has beyond plain control flow, and takes any of it out again.

use std::collections::BTreeSet;

use rspirv::spirv::LoopControl;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use super::shape::{BlockShape, Exit, Literals, Operand, Skeleton, Stop};
use super::value_type::{Form, ValueType, Width};
use crate::spirv::Block;

/// Something that a tool may refuse whatever the control flow, so that a skeleton can do without it.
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
pub(crate) enum Kind {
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

pub(crate) type Kinds = BTreeSet<Kind>;

impl Kind {
    /// With commas between them. `None` if there are none.
    pub(crate) fn names(kinds: &Kinds) -> Option<String> {
        kinds.iter().map(Self::to_string).reduce(|all, next| format!("{all}, {next}"))
    }

    /// Passes over any name that it does not know.
    pub(crate) fn named(names: &str) -> Kinds {
        names.split(',').flat_map(|name| name.trim().parse()).collect()
    }
}

/// The loop controls that SPIR-V 1.3 has, and those that 1.4 adds.
pub(super) const LOOP_HINTS: u32 = 0xf;
pub(super) const LOOP_COUNTS: u32 = 0x1ff & !LOOP_HINTS;
const _: () = assert!(LoopControl::MIN_ITERATIONS.bits() == LOOP_HINTS + 1);

impl Width {
    fn kinds(self) -> [Option<Kind>; 2] {
        let size = match self.bits {
            8 => Some(Kind::Selector8),
            16 => Some(Kind::Selector16),
            64 => Some(Kind::Selector64),
            _ => None,
        };
        [size, self.is_signed.then_some(Kind::SignedSelector)]
    }

    fn without(self, gone: &Kinds) -> Self {
        let [size, sign] = self.kinds().map(|it| it.is_some_and(|it| gone.contains(&it)));
        Self { bits: if size { 32 } else { self.bits }, is_signed: self.is_signed && !sign }
    }
}

impl ValueType {
    /// The second refines the first, or is independent of it.
    fn kinds(self) -> [Option<Kind>; 2] {
        match self {
            // What an undefined value is depends on whether it is a phi.
            Self::Variable | Self::Integer | Self::Boolean | Self::Undefined => [None; 2],
            Self::Pointer { copied, chained } => {
                [copied.then_some(Kind::PointerCopy), chained.then_some(Kind::PointerChain)]
            }
            Self::Composite { form: Form::Vector, .. } => [Some(Kind::Vector), None],
            Self::Composite { form: Form::Array, .. } => [Some(Kind::Array), None],
            Self::Composite { form: Form::Struct, .. } => [Some(Kind::Struct), None],
            Self::Resource { is_sampler: false, indexed } => {
                [Some(Kind::Image), indexed.then_some(Kind::ImageArray)]
            }
            Self::Resource { is_sampler: true, indexed } => {
                [Some(Kind::Sampler), indexed.then_some(Kind::SamplerArray)]
            }
            Self::Relaxed => [Some(Kind::RelaxedPrecision), None],
            Self::Loaded(_) => [Some(Kind::KeptLoad), None],
            Self::Selector(width) => width.kinds(),
        }
    }

    fn without(self, gone: &Kinds) -> Self {
        let [first, second] = self.kinds().map(|it| it.is_some_and(|it| gone.contains(&it)));
        match self {
            Self::Pointer { copied, chained } => {
                Self::Pointer { copied: copied && !first, chained: chained && !second }
            }
            Self::Selector(width) => width.without(gone).value_type(),
            _ if first => Self::Integer,
            Self::Resource { is_sampler, .. } if second => {
                Self::Resource { is_sampler, indexed: false }
            }
            _ => self,
        }
    }
}

impl Stop {
    pub(super) fn kind(self) -> Option<Kind> {
        match self {
            Self::Kill => None,
            Self::TerminateInvocation => Some(Kind::TerminateInvocation),
            Self::IgnoreIntersection | Self::TerminateRay => Some(Kind::RayTerminator),
            Self::EmitMeshTasks => Some(Kind::MeshTerminator),
        }
    }
}

impl BlockShape {
    fn kinds(&self) -> impl Iterator<Item = Kind> {
        let (is_loop, control) = self.header.map_or((false, 0), |it| (it.is_loop(), it.control));
        let own = [
            (!is_loop && control != 0).then_some(Kind::SelectionControl),
            (is_loop && control & LOOP_HINTS != 0).then_some(Kind::LoopControl),
            (is_loop && control & LOOP_COUNTS != 0).then_some(Kind::LoopCounts),
            self.is_weighted.then_some(Kind::BranchWeights),
        ];
        let of_exit = match self.exit {
            Exit::Switch(_, _, Literals { width, first }) => {
                let [size, sign] = width.kinds();
                [size, sign, (first != 0).then_some(Kind::FarLiterals)]
            }
            Exit::Stop(stop) => [stop.kind(), None, None],
            _ => [None; 3],
        };
        own.into_iter().chain(of_exit).flatten()
    }

    fn remove(&mut self, gone: &Kinds) {
        let mask = |kind, bits: u32| if gone.contains(&kind) { !bits } else { !0 };
        if let Some(header) = &mut self.header {
            header.control &= match header.is_loop() {
                true => mask(Kind::LoopControl, LOOP_HINTS) & mask(Kind::LoopCounts, LOOP_COUNTS),
                false => mask(Kind::SelectionControl, !0),
            };
        }
        self.is_weighted &= !gone.contains(&Kind::BranchWeights);
        match &mut self.exit {
            Exit::Switch(_, _, literals) => {
                let width = literals.width.without(gone);
                if width != literals.width || gone.contains(&Kind::FarLiterals) {
                    *literals = Literals { width, first: 0 };
                }
            }
            Exit::Stop(stop) if stop.kind().is_some_and(|it| gone.contains(&it)) => {
                *stop = Stop::Kill;
            }
            _ => {}
        }
    }
}

impl Skeleton {
    pub(crate) fn kinds(&self) -> Kinds {
        let types = self.types.values().chain(&self.returns).flat_map(|ty| ty.kinds());
        let of_blocks = self.nodes.values().flat_map(|node| self.own_kinds(node));
        types.flatten().chain(of_blocks).collect()
    }

    /// Those of the block, and of each value that it defines or uses.
    pub(crate) fn kinds_at(&self, block: Block) -> Kinds {
        let node = &self.nodes[block];
        let returned = self.returns.filter(|_| matches!(node.exit, Exit::Return(_)));
        let types =
            node.defined().chain(node.used()).map(|value| self.types[value]).chain(returned);
        types.flat_map(ValueType::kinds).flatten().chain(self.own_kinds(node)).collect()
    }

    /// Those that the type of no value tells.
    fn own_kinds(&self, node: &BlockShape) -> impl Iterator<Item = Kind> {
        let of_phis = node.phis.iter().filter_map(|phi| match self.types[phi.value] {
            ValueType::CELL => Some(Kind::PointerPhi),
            ValueType::Undefined => Some(Kind::UndefPhi),
            _ => None,
        });
        let has_undef = node.defines.iter().any(|&it| self.types[it] == ValueType::Undefined);
        node.kinds().chain(of_phis).chain(has_undef.then_some(Kind::Undef))
    }

    /// The same blocks and uses, with plain integers and branches in place of what is `gone`.
    pub(crate) fn without(mut self, gone: &Kinds) -> Self {
        let Self { types, returns, nodes, .. } = &mut self;
        types.values_mut().chain(returns).for_each(|ty| *ty = ty.without(gone));
        if gone.contains(&Kind::PointerPhi) {
            let phis = nodes.values().flat_map(|node| &node.phis);
            for phi in Vec::from_iter(phis.filter(|phi| types[phi.value] == ValueType::CELL)) {
                let inputs = phi.inputs.iter().filter_map(|(input, _)| input.value());
                inputs.chain([phi.value]).for_each(|value| types[value] = ValueType::Integer);
            }
        }
        for node in nodes.values() {
            let phis =
                node.phis.iter().map(|phi| phi.value).filter(|_| gone.contains(&Kind::UndefPhi));
            for value in
                phis.chain(node.defines.iter().copied().filter(|_| gone.contains(&Kind::Undef)))
            {
                if types[value] == ValueType::Undefined {
                    types[value] = ValueType::Integer;
                }
            }
        }
        let is_undefined = |it: Operand| {
            it == Operand::Undefined
                || it.value().is_some_and(|it| types[it] == ValueType::Undefined)
        };
        for node in nodes.values_mut() {
            node.remove(gone);
            node.reads.extend(node.writes.extract_if(.., |value| !types[*value].is_writable()));
            node.reads.sort_unstable();
            node.reads.dedup();
            for phi in node.phis.iter_mut().filter(|phi| types[phi.value] != ValueType::Undefined) {
                let undefined = phi.inputs.iter_mut().filter(|(input, _)| is_undefined(*input));
                undefined.for_each(|(input, _)| *input = Operand::Numbered);
            }
        }
        self
    }
}
