//! One scalar, with how far it can be trusted.

use half::f16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Boolean,
    Unsigned,
    Signed,
    Float,
    Pointer,
    /// An image, a sampler, or the two together.
    Handle,
}

/// The type of a scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Scalar {
    pub(crate) kind: Kind,
    /// From 1 to 64.
    pub(crate) bits: u8,
}

impl Scalar {
    pub(super) const BYTE: Self = Self { kind: Kind::Unsigned, bits: 8 };
    pub(super) const WORD: Self = Self { kind: Kind::Unsigned, bits: 32 };
    pub(super) const FLOAT: Self = Self { kind: Kind::Float, bits: 32 };

    pub(crate) fn bytes(self) -> u8 {
        self.bits.div_ceil(8)
    }

    /// The number that these bits stand for.
    pub(crate) fn number(self, bits: u64) -> f64 {
        match self.kind {
            Kind::Float => decode(bits, self.bits),
            Kind::Signed => signed(bits, self.bits) as f64,
            _ => bits as f64,
        }
    }

    /// The bits of the nearest number of this type. An integer wraps round.
    pub(crate) fn encode(self, number: f64) -> u64 {
        match self.kind {
            Kind::Float => encode(number, self.bits),
            _ => low_bits((number.round() as i64).cast_unsigned(), self.bits),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Value {
    /// Without sign extension.
    pub(crate) bits: u64,
    /// How far the float with these bits may lie from the result of exact arithmetic. So two modules
    /// that differ only in how they round give values whose bounds overlap. The bound survives a
    /// cast to an integer, but no arithmetic on that integer.
    pub(crate) error: f32,
    /// The device's number for a part of the input that this was computed from, or 0.
    pub(crate) source: u32,
}

impl Value {
    /// It could be anything, so it is never compared, and a run cannot branch on it.
    pub(crate) const UNKNOWN: Self = Self { bits: 0, error: f32::INFINITY, source: 0 };
    /// The error of a computed zero, which is exact but for its sign.
    pub(super) const SIGN_OF_ZERO: f32 = f32::MIN_POSITIVE;

    pub(crate) const fn exact(bits: u64) -> Self {
        Self { bits, error: 0.0, source: 0 }
    }

    #[inline(always)]
    pub(crate) fn is_exact(self) -> bool {
        self.error.to_bits() == 0
    }

    #[inline(always)]
    pub(crate) fn is_unknown(self) -> bool {
        self.error == f32::INFINITY
    }

    #[inline(always)]
    pub(super) fn computed_from(self, a: Self, b: Self) -> Self {
        Self { source: if a.source == 0 { b.source } else { a.source }, ..self }
    }
}

#[inline(always)]
pub(super) fn low_bits(value: u64, bits: u8) -> u64 {
    value & u64::MAX >> (64 - bits)
}

#[inline(always)]
pub(super) fn signed(value: u64, bits: u8) -> i64 {
    (value << (64 - bits)).cast_signed() >> (64 - bits)
}

/// The float of `width` bits that has these.
#[inline(always)]
pub(super) fn decode(bits: u64, width: u8) -> f64 {
    match width {
        32 => f32::from_bits(bits as u32).into(),
        16 => f16::from_bits(bits as u16).to_f64(),
        _ => f64::from_bits(bits),
    }
}

#[inline(always)]
pub(super) fn encode(number: f64, width: u8) -> u64 {
    match width {
        32 => (number as f32).to_bits().into(),
        16 => f16::from_f64_const(number).to_bits().into(),
        _ => low_bits(number.to_bits(), width),
    }
}
