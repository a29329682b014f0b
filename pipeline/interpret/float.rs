//! What each operation does to floats, and to the bounds on their errors.
//!
//! Vulkan lets a tool reassociate, fuse and fold. So each result carries a bound on its distance
//! from exact arithmetic, and a comparison that falls within the bounds has no known result. Nor has
//! an operation that gives a NaN or an infinity. All maths is `libm`'s, and so the same everywhere.

use super::value::{Value, decode, encode, low_bits, signed};

/// A number of at most 16 significant bits, such as a loop's counter, has this many zeros at the end
/// of an `f64`. Only on such numbers is arithmetic taken to be exact: a longer one may be a constant
/// that a tool has folded and rounded.
const SHORT_ZEROS: u32 = 37;
/// The error of a function such as `exp`, in units in the last place.
const FUNCTION_ULPS: f64 = 4.0;
/// An operand that is only this far outside a domain may have got there by a tool's rounding.
const DOMAIN_MARGIN: f64 = 1e-3;

/// One with fewer than three operands ignores the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Float {
    Add,
    Subtract,
    Multiply,
    MultiplyAdd,
    Divide,
    Min,
    Max,
    Negate,
    Abs,
    Less,
    LessOrEqual,
    Equal,
    NotEqual,
    IsNan,
    IsInfinite,
    FromSigned,
    FromUnsigned,
    ToSigned,
    ToUnsigned,
    /// To another width, by any rounding.
    Convert,
    /// To the nearest half float.
    RoundToHalf,
    Sign,
    Floor,
    Ceil,
    Trunc,
    Round,
    RoundEven,
    /// As `frexp` gives it, but as a float.
    Exponent,
    Sqrt,
    InverseSqrt,
    Exp,
    Exp2,
    Log,
    Log2,
    Pow,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
}

#[derive(Clone, Copy)]
struct Bounded {
    value: f64,
    error: f64,
}

/// The spacing of floats next to 1, and the least normal one.
#[inline(always)]
fn limits(bits: u8) -> (f64, f64) {
    match bits {
        32 => (f32::EPSILON.into(), f32::MIN_POSITIVE.into()),
        16 => (1.0 / 1024.0, 1.0 / 16384.0),
        _ => (f64::EPSILON, f64::MIN_POSITIVE),
    }
}

impl Bounded {
    #[inline(always)]
    fn read(value: Value, bits: u8) -> Self {
        let number = decode(value.bits, bits);
        let error = if value.error > Value::SIGN_OF_ZERO { value.error.into() } else { 0.0 };
        // A denormal may be flushed to zero.
        let flushed = if number.abs() < limits(bits).1 { number.abs() } else { 0.0 };
        Self { value: number, error: error + flushed }
    }

    #[inline(always)]
    fn write(self, bits: u8) -> Value {
        let encoded = encode(self.value, bits);
        let (rounded, least) = (decode(encoded, bits), limits(bits).1);
        let flushed = if self.value != 0.0 && rounded.abs() < least { least } else { 0.0 };
        let error = self.error + 2.0 * (rounded - self.value).abs() + flushed;
        let error = if !(rounded.is_finite() && error < f32::MAX.into()) {
            return Value::UNKNOWN;
        } else if error > 0.0 {
            (error as f32).max(2.0 * Value::SIGN_OF_ZERO)
        } else if rounded == 0.0 {
            Value::SIGN_OF_ZERO
        } else {
            0.0
        };
        Value { bits: encoded, error, source: 0 }
    }

    #[inline(always)]
    fn is_short(self) -> bool {
        self.error == 0.0 && self.value.to_bits().trailing_zeros() >= SHORT_ZEROS
    }

    fn ends(self) -> [f64; 2] {
        [self.value - self.error, self.value + self.error]
    }

    #[inline(always)]
    fn plus(self, other: Self, ulp: f64) -> Self {
        // By the operands and not the sum, as they may be added to something else first.
        let size = self.value.abs() + other.value.abs();
        let rounding = if self.is_short() && other.is_short() { 0.0 } else { ulp * size };
        Self { value: self.value + other.value, error: self.error + other.error + rounding }
    }

    #[inline(always)]
    fn times(self, other: Self, ulp: f64) -> Self {
        let value = self.value * other.value;
        let rounding = if self.is_short() && other.is_short() { 0.0 } else { ulp * value.abs() };
        let error = self.value.abs() * other.error + (other.value.abs() + other.error) * self.error;
        Self { value, error: error + rounding }
    }

    fn over(self, other: Self, ulp: f64) -> Option<Self> {
        let least = Some(other.value.abs() - other.error).filter(|&least| least > 0.0)?;
        let value = self.value / other.value;
        let quotient = Self { value, error: (self.error + value.abs() * other.error) / least };
        Some(quotient.rounded(ulp, self.is_short() && other.is_short()))
    }

    /// Adds the error of a function that is exact only where it gives a short number from short ones.
    fn rounded(self, ulp: f64, is_of_short: bool) -> Self {
        let is_exact = is_of_short && self.is_short();
        let rounding = if is_exact { 0.0 } else { FUNCTION_ULPS * ulp * self.value.abs() };
        Self { error: self.error + rounding, ..self }
    }

    /// A function that has its extremes within the bounds at their ends.
    fn monotonic(self, function: impl Fn(f64) -> f64) -> Option<Self> {
        let mut result = Self { value: function(self.value), error: 0.0 };
        if self.error > 0.0 {
            for end in self.ends() {
                result = result.reaching(function(end))?;
            }
        }
        Some(result)
    }

    fn reaching(self, other: f64) -> Option<Self> {
        let distance = Some((other - self.value).abs()).filter(|it| it.is_finite())?;
        Some(Self { error: self.error.max(distance), ..self })
    }

    /// The same for a function of two.
    fn at_corners(self, other: Self, function: fn(f64, f64) -> f64) -> Option<Self> {
        let mut result = Self { value: function(self.value, other.value), error: 0.0 };
        let count = |it: Self| if it.error > 0.0 { 2 } else { 1 };
        if self.error + other.error > 0.0 {
            for &a in &self.ends()[..count(self)] {
                for &b in &other.ends()[..count(other)] {
                    result = result.reaching(function(a, b))?;
                }
            }
        }
        Some(result)
    }

    /// Whether their order is certain. Two with the same bits and bound are copies of one value, as
    /// in `x == clamp(x, 0, 1)`.
    #[inline(always)]
    fn is_apart_from(self, other: Self) -> bool {
        let error = self.error + other.error;
        error == 0.0
            || (self.value - other.value).abs() > error
            || (self.value, self.error) == (other.value, other.error)
    }
}

impl Float {
    /// A number that a step needs, such as pi.
    pub(super) fn literal(value: f64, bits: u8) -> Value {
        Bounded { value, error: 0.0 }.write(bits)
    }

    pub(crate) fn is_comparison(self) -> bool {
        matches!(self, Self::Less | Self::LessOrEqual | Self::Equal | Self::NotEqual)
    }

    pub(crate) fn takes_integer(self) -> bool {
        matches!(self, Self::FromSigned | Self::FromUnsigned)
    }

    /// Whether it is certain to divide by zero, or to have an operand outside its domain.
    #[inline(always)]
    pub(super) fn is_undefined(self, [a, b]: [Value; 2], bits: u8) -> bool {
        let margin = || 2.0 * f64::from(a.error) + DOMAIN_MARGIN;
        match self {
            Self::Divide => b.error <= Value::SIGN_OF_ZERO && decode(b.bits, bits) == 0.0,
            Self::Sqrt | Self::InverseSqrt | Self::Log | Self::Log2 | Self::Pow => {
                decode(a.bits, bits) < -margin()
            }
            Self::Asin | Self::Acos => decode(a.bits, bits).abs() > 1.0 + margin(),
            _ => false,
        }
    }

    /// The operands are `bits` wide.
    #[inline(always)]
    pub(super) fn apply(self, [a, b, c]: [Value; 3], bits: u8, result_bits: u8) -> Value {
        if (a.error + b.error + c.error).is_infinite() {
            return Value::UNKNOWN;
        }
        let (x, y, ulp) = (Bounded::read(a, bits), Bounded::read(b, bits), limits(bits).0);
        let result = match self {
            Self::Add => x.plus(y, ulp).write(bits),
            Self::Subtract => x.plus(Bounded { value: -y.value, ..y }, ulp).write(bits),
            Self::Multiply => x.times(y, ulp).write(bits),
            Self::MultiplyAdd => x.times(y, ulp).plus(Bounded::read(c, bits), ulp).write(bits),
            _ => self.apply_rare(a, [x, y], bits, result_bits).unwrap_or(Value::UNKNOWN),
        };
        result.computed_from(a, b)
    }

    #[inline(never)]
    fn apply_rare(
        self,
        a: Value,
        [x, y]: [Bounded; 2],
        bits: u8,
        result_bits: u8,
    ) -> Option<Value> {
        let exact = |value| Bounded { value, error: 0.0 };
        let ordered = |holds: bool| x.is_apart_from(y).then_some(Value::exact(holds.into()));
        let result = match self {
            Self::FromSigned => a.is_exact().then(|| exact(signed(a.bits, bits) as f64))?,
            Self::FromUnsigned => a.is_exact().then(|| exact(a.bits as f64))?,
            _ if x.value.is_nan() || y.value.is_nan() => return None,
            Self::Less => return ordered(x.value < y.value),
            Self::LessOrEqual => return ordered(x.value <= y.value),
            Self::Equal => return ordered(x.value == y.value),
            Self::NotEqual => return ordered(x.value != y.value),
            Self::IsNan => return Some(Value::exact(0)),
            Self::IsInfinite => return Some(Value::exact(x.value.is_infinite().into())),
            Self::Min | Self::Max => {
                let chosen = if (x.value < y.value) == (self == Self::Min) { x } else { y };
                let error = if x.is_apart_from(y) { chosen.error } else { x.error.max(y.error) };
                Bounded { error, ..chosen }
            }
            _ if x.value.is_infinite() || y.value.is_infinite() => return None,
            Self::ToSigned | Self::ToUnsigned => {
                let whole = x.monotonic(f64::trunc).filter(|it| it.error == 0.0)?.value as i128;
                let least = if self == Self::ToSigned { -1 << (result_bits - 1) } else { 0 };
                let fits = (least..least + (1 << result_bits)).contains(&whole);
                return fits.then(|| Value::exact(low_bits(whole as u64, result_bits)));
            }
            _ => self.function(x, y, limits(bits).0)?,
        };
        Some(result.write(result_bits))
    }

    /// Of finite operands.
    fn function(self, x: Bounded, y: Bounded, ulp: f64) -> Option<Bounded> {
        let smooth = |function: fn(f64) -> f64| Some(x.monotonic(function)?.rounded(ulp, false));
        let root =
            |function: fn(f64) -> f64| Some(x.monotonic(function)?.rounded(ulp, x.is_short()));
        // Its slope is at most 1, and it is accurate only as far as its argument is.
        let wave =
            |value| Bounded { value, error: x.error + ulp * (FUNCTION_ULPS + x.value.abs()) };
        match self {
            Self::Divide => x.over(y, ulp),
            Self::Negate => Some(Bounded { value: -x.value, ..x }),
            Self::Abs => Some(Bounded { value: x.value.abs(), ..x }),
            Self::Convert => Some(x),
            Self::RoundToHalf => x.monotonic(|it| decode(encode(it, 16), 16)),
            Self::Sign => x.monotonic(|it| if it == 0.0 { 0.0 } else { it.signum() }),
            Self::Floor => x.monotonic(f64::floor),
            Self::Ceil => x.monotonic(f64::ceil),
            Self::Trunc => x.monotonic(f64::trunc),
            Self::RoundEven => x.monotonic(f64::round_ties_even),
            // A half may go either way.
            Self::Round => {
                let rounded = x.monotonic(|it| (it + 0.5).floor())?;
                rounded.reaching((x.value - x.error - 0.5).ceil())
            }
            Self::Exponent if x.error > x.value.abs() => None,
            Self::Exponent => x.monotonic(|it| libm::frexp(it).1.into()),
            Self::Sqrt => root(f64::sqrt),
            Self::InverseSqrt => root(|it| 1.0 / it.sqrt()),
            Self::Exp2 => root(libm::exp2),
            Self::Log2 => root(libm::log2),
            Self::Exp => smooth(libm::exp),
            Self::Log => smooth(libm::log),
            Self::Pow if x.ends()[0] < 0.0 || x.ends()[0] == 0.0 && y.ends()[0] <= 0.0 => None,
            Self::Pow => Some(x.at_corners(y, libm::pow)?.rounded(ulp, false)),
            Self::Sin => Some(wave(libm::sin(x.value))),
            Self::Cos => Some(wave(libm::cos(x.value))),
            Self::Tan => wave(libm::sin(x.value)).over(wave(libm::cos(x.value)), ulp),
            Self::Asin => smooth(libm::asin),
            Self::Acos => smooth(libm::acos),
            Self::Atan => smooth(libm::atan),
            // The angle jumps at the origin, and across the negative axis.
            Self::Atan2 if x.value.abs() <= x.error && y.ends()[0] <= 0.0 => None,
            Self::Atan2 => Some(x.at_corners(y, libm::atan2)?.rounded(ulp, false)),
            Self::Sinh => smooth(libm::sinh),
            Self::Cosh => smooth(libm::cosh),
            Self::Tanh => smooth(libm::tanh),
            Self::Asinh => smooth(libm::asinh),
            Self::Acosh => smooth(libm::acosh),
            Self::Atanh => smooth(libm::atanh),
            _ => None,
        }
    }
}
