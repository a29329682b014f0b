//! A kind in a function of one block, where no structurizer has anything to do.

use strum::VariantArray;

use super::kind::{Kind, Kinds};
use super::shape::Stop;
use super::value_type::{Form, ValueType, Width};
use super::values::{Definition, Totals};
use super::writer::{Built, Range, Writer};

impl Kind {
    /// A type of value that has it, if that takes a value.
    pub(crate) fn value_type(self) -> Option<ValueType> {
        let composite = |form| ValueType::Composite { form, inserted: true };
        let resource = |is_sampler, indexed| ValueType::Resource { is_sampler, indexed };
        let selector = |bits| ValueType::Selector(Width { bits, is_signed: true });
        Some(match self {
            Self::Vector => composite(Form::Vector),
            Self::Array => composite(Form::Array),
            Self::Struct => composite(Form::Struct),
            Self::PointerChain => ValueType::Pointer { copied: false, chained: true },
            Self::PointerCopy => ValueType::Pointer { copied: true, chained: false },
            Self::PointerPhi => ValueType::CELL,
            Self::Image => resource(false, false),
            Self::ImageArray => resource(false, true),
            Self::Sampler => resource(true, false),
            Self::SamplerArray => resource(true, true),
            Self::RelaxedPrecision => ValueType::Relaxed,
            Self::Undef | Self::UndefPhi => ValueType::Undefined,
            Self::KeptLoad => ValueType::Loaded(None),
            Self::SignedSelector => selector(32),
            Self::Selector8 => selector(8),
            Self::Selector16 => selector(16),
            Self::Selector64 => selector(64),
            _ => return None,
        })
    }

    /// A terminator that has it, if that takes one.
    pub(crate) fn stop(self) -> Option<Stop> {
        Stop::VARIANTS.iter().copied().find(|stop| stop.kind() == Some(self))
    }

    /// `None` for a kind that only a branch can have. Of a pointer phi or a loop's counts, one
    /// block can have the capability or the version.
    pub(crate) fn in_one_block(self) -> Option<Vec<u32>> {
        let fits = self.value_type().is_some() || self.stop().is_some() || self == Self::LoopCounts;
        let module = fits
            .then(|| self.module(self.value_type().unwrap_or(ValueType::Integer), self.stop()))?;
        Some(module.expect("each instruction is written inside a block"))
    }

    fn module(self, value_type: ValueType, stop: Option<Stop>) -> Built<Vec<u32>> {
        let mut writer = Writer::new();
        let main = writer.begin_function(writer.void, &[])?;
        writer.builder.begin_block(None)?;
        let mut totals = Totals::of_hash(writer.load_hash(None)?);
        let range = matches!(value_type, ValueType::Selector(_))
            .then_some(Range { count: 3, first: u64::MAX });
        let id = if self == Self::UndefPhi {
            writer.undefined()
        } else {
            let id = writer.builder.id();
            writer.define(Definition { id, value_type, range, source: None }, &mut totals)?
        };
        let input = writer.read(value_type, id)?;
        writer.trace(input)?;
        if let ValueType::Composite { .. } = value_type {
            // A phi may take one.
            let constant = writer.numbered(value_type, None);
            let input = writer.read(value_type, constant)?;
            writer.trace(input)?;
        }
        match stop {
            Some(stop) => writer.stop(stop)?,
            None => writer.builder.ret()?,
        }
        writer.builder.end_function()?;
        Ok(writer.finish(main, stop, &Kinds::from([self])))
    }
}
