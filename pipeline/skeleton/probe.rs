//! A feature in a function of one block, where no structurizer has anything to do.

use super::feature::{Feature, Features};
use super::kind::{Form, Kind, Width};
use super::shape::Stop;
use super::values::{Definition, Totals};
use super::writer::{Built, Range, Writer};

impl Feature {
    /// `None` for a feature that only a branch can have.
    pub(crate) fn in_one_block(self) -> Option<Vec<u32>> {
        let composite = |form| Kind::Composite { form, inserted: true };
        let resource = |is_sampler, indexed| Kind::Resource { is_sampler, indexed };
        let selector = |bits| Kind::Selector(Width { bits, is_signed: true });
        let (kind, stop) = match self {
            Self::FarLiterals
            | Self::SelectionControl
            | Self::LoopControl
            | Self::BranchWeights => {
                return None;
            }
            Self::Vector => (composite(Form::Vector), None),
            Self::Array => (composite(Form::Array), None),
            Self::Struct => (composite(Form::Struct), None),
            Self::PointerChain => (Kind::Pointer { copied: false, chained: true }, None),
            Self::PointerCopy => (Kind::Pointer { copied: true, chained: false }, None),
            // What one block can have of these is their capability or version.
            Self::PointerPhi | Self::LoopCounts => (Kind::CELL, None),
            Self::Image => (resource(false, false), None),
            Self::ImageArray => (resource(false, true), None),
            Self::Sampler => (resource(true, false), None),
            Self::SamplerArray => (resource(true, true), None),
            Self::RelaxedPrecision => (Kind::Relaxed, None),
            Self::Undef | Self::UndefPhi => (Kind::Undefined, None),
            Self::KeptLoad => (Kind::Loaded(None), None),
            Self::SignedSelector => (selector(32), None),
            Self::Selector8 => (selector(8), None),
            Self::Selector16 => (selector(16), None),
            Self::Selector64 => (selector(64), None),
            Self::TerminateInvocation => (Kind::Integer, Some(Stop::TerminateInvocation)),
            Self::RayTerminator => (Kind::Integer, Some(Stop::IgnoreIntersection)),
            Self::MeshTerminator => (Kind::Integer, Some(Stop::EmitMeshTasks)),
        };
        Some(self.module(kind, stop).expect("each instruction is written inside a block"))
    }

    fn module(self, kind: Kind, stop: Option<Stop>) -> Built<Vec<u32>> {
        let mut writer = Writer::new();
        let main = writer.begin_function(writer.void, &[])?;
        writer.builder.begin_block(None)?;
        let mut totals = Totals::of_hash(writer.load_hash(None)?);
        let range =
            matches!(kind, Kind::Selector(_)).then_some(Range { count: 3, first: u64::MAX });
        let id = if self == Self::UndefPhi {
            writer.undefined()
        } else {
            let id = writer.builder.id();
            writer.define(Definition { id, kind, range, source: None }, &mut totals)?
        };
        let input = writer.read(kind, id)?;
        writer.trace(input)?;
        if let Kind::Composite { .. } = kind {
            // A phi may take one.
            let constant = writer.numbered(kind, None);
            let input = writer.read(kind, constant)?;
            writer.trace(input)?;
        }
        match stop {
            Some(stop) => writer.stop(stop)?,
            None => writer.builder.ret()?,
        }
        writer.builder.end_function()?;
        Ok(writer.finish(main, stop, &Features::from([self])))
    }
}
