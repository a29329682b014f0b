//! What a skeleton keeps of a value besides its uses: the traits that tools trip over.

use crate::index::define_key;

define_key! {
    /// A parameter, a phi, or something that a block defines.
    pub(crate) struct Value;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum ValueType {
    /// A `Function` variable that holds an integer. Only the entry block defines these.
    Variable,
    /// To a cell of the buffer. A chained one points to the whole, and its users index it.
    Pointer {
        copied: bool,
        chained: bool,
    },
    Integer,
    Boolean,
    /// Of two integers. An inserted one is the result of an `OpCompositeInsert`.
    Composite {
        form: Form,
        inserted: bool,
    },
    /// A loaded image or sampler. An indexed one is an element of an array.
    Resource {
        is_sampler: bool,
        indexed: bool,
    },
    /// An integer of relaxed precision. Only its low bits are read.
    Relaxed,
    /// An `OpUndef`, or a phi of one. Its readers mask it out.
    Undefined,
    /// An integer straight from a variable that its block reads, or else from the hash.
    Loaded(Option<Value>),
    /// A switch's selector of any type but [`Width::PLAIN`].
    Selector(Width),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Form {
    Vector,
    Array,
    Struct,
}

/// An integer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Width {
    pub(crate) bits: u32,
    pub(crate) is_signed: bool,
}

impl Width {
    pub(crate) const PLAIN: Self = Self { bits: 32, is_signed: false };

    pub(crate) fn value_type(self) -> ValueType {
        if self == Self::PLAIN { ValueType::Integer } else { ValueType::Selector(self) }
    }

    /// The value's low bits, extended as a literal of this type has to be.
    pub(super) fn extended(self, value: u64) -> u64 {
        let unused = 64 - self.bits;
        match self.is_signed {
            true => ((value << unused).cast_signed() >> unused).cast_unsigned(),
            false => value << unused >> unused,
        }
    }
}

impl ValueType {
    pub(crate) const CELL: Self = Self::Pointer { copied: false, chained: false };

    /// The type without what tells only how a value of it is made. A phi takes any value that has
    /// its own class.
    pub(crate) fn class(self) -> Self {
        match self {
            Self::Pointer { chained: false, .. } => Self::CELL,
            Self::Composite { form, .. } => Self::Composite { form, inserted: false },
            Self::Resource { is_sampler, .. } => Self::Resource { is_sampler, indexed: false },
            Self::Loaded(_) => Self::Integer,
            other => other,
        }
    }

    /// Whether a block can store to it.
    pub(super) fn is_place(self) -> bool {
        matches!(self, Self::Variable | Self::Pointer { .. })
    }

    /// Whether a block can store to it or, for a composite, insert into it.
    pub(crate) fn is_writable(self) -> bool {
        self.is_place() || matches!(self, Self::Composite { .. })
    }
}
