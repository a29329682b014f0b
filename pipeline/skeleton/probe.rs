//! A feature in a function of one block, where no structurizer has anything to do.

use strum::VariantArray;

use super::feature::{Feature, Features};
use super::kind::{Form, Kind, Width};
use super::shape::Stop;
use super::values::{Definition, Totals};
use super::writer::{Built, Range, Writer};

impl Feature {
    /// A kind of value that has it, if that takes a value.
    pub(crate) fn kind(self) -> Option<Kind> {
        let composite = |form| Kind::Composite { form, inserted: true };
        let resource = |is_sampler, indexed| Kind::Resource { is_sampler, indexed };
        let selector = |bits| Kind::Selector(Width { bits, is_signed: true });
        Some(match self {
            Self::Vector => composite(Form::Vector),
            Self::Array => composite(Form::Array),
            Self::Struct => composite(Form::Struct),
            Self::PointerChain => Kind::Pointer { copied: false, chained: true },
            Self::PointerCopy => Kind::Pointer { copied: true, chained: false },
            Self::PointerPhi => Kind::CELL,
            Self::Image => resource(false, false),
            Self::ImageArray => resource(false, true),
            Self::Sampler => resource(true, false),
            Self::SamplerArray => resource(true, true),
            Self::RelaxedPrecision => Kind::Relaxed,
            Self::Undef | Self::UndefPhi => Kind::Undefined,
            Self::KeptLoad => Kind::Loaded(None),
            Self::SignedSelector => selector(32),
            Self::Selector8 => selector(8),
            Self::Selector16 => selector(16),
            Self::Selector64 => selector(64),
            _ => return None,
        })
    }

    /// A terminator that has it, if that takes one.
    pub(crate) fn stop(self) -> Option<Stop> {
        Stop::VARIANTS.iter().copied().find(|stop| stop.feature() == Some(self))
    }

    /// `None` for a feature that only a branch can have. Of a pointer phi or a loop's counts, one
    /// block can have the capability or the version.
    pub(crate) fn in_one_block(self) -> Option<Vec<u32>> {
        let fits = self.kind().is_some() || self.stop().is_some() || self == Self::LoopCounts;
        let module =
            fits.then(|| self.module(self.kind().unwrap_or(Kind::Integer), self.stop()))?;
        Some(module.expect("each instruction is written inside a block"))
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
