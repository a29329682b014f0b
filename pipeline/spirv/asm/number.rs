//! Literal numbers, encoded as their type demands.

use rspirv::grammar::OperandKind;

use super::names;

/// The type of a literal.
#[derive(Clone, Copy, Debug)]
pub(super) enum Numeric {
    Integer {
        width: u32,
        signed: bool,
    },
    Float(Float),
    /// Eight bits of exponent, and no sign.
    PowerOfTwo,
    /// A signed byte that counts 64ths.
    FixedPoint,
}

/// A binary floating-point layout: a sign bit, then these fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Float {
    exponent_bits: u32,
    fraction_bits: u32,
}

impl Numeric {
    pub(super) const WORD: Self = Self::Integer { width: 32, signed: false };
    pub(super) const SIGNED_WORD: Self = Self::Integer { width: 32, signed: true };
    pub(super) const SINGLE: Self = Self::Float(Float::SINGLE);

    /// From the operands of `OpTypeInt` after its result.
    pub(super) fn integer(operands: &[u32]) -> Option<Self> {
        match *operands {
            [width @ 1..=64, signed] => Some(Self::Integer { width, signed: signed != 0 }),
            _ => None,
        }
    }

    /// From the operands of `OpTypeFloat` after its result.
    pub(super) fn float(operands: &[u32]) -> Option<Self> {
        let is = |name| {
            let encoding = names::enumerant(OperandKind::FPEncoding, name);
            operands.get(1).copied() == encoding.map(|encoding| encoding.value)
        };
        Some(Self::Float(match (operands.first()?, operands.get(1)) {
            (64, None) => Float::DOUBLE,
            (32, None) => Float::SINGLE,
            (16, None) => Float::new(5, 10),
            (16, _) if is("BFloat16KHR") => Float::new(8, 7),
            (8, _) if is("Float8E4M3EXT") => Float::E4M3,
            (8, _) if is("Float8E5M2EXT") => Float::new(5, 2),
            (8, _) if is("Float8UnsignedE8M0EXT") => return Some(Self::PowerOfTwo),
            (8, _) if is("MXInt8EXT") => return Some(Self::FixedPoint),
            (6, _) if is("Float6E2M3EXT") => Float::new(2, 3),
            (6, _) if is("Float6E3M2EXT") => Float::new(3, 2),
            (4, _) if is("Float4E2M1EXT") => Float::new(2, 1),
            _ => return None,
        }))
    }

    /// Appends the literal's words, or returns `None` if it is not a value of this type.
    pub(super) fn encode(self, text: &str, words: &mut Vec<u32>) -> Option<()> {
        let (bits, width) = match self {
            Self::Integer { width, signed } => (integer(text, width, signed)?, width),
            Self::Float(float) => (float.parse(text)?, float.width()),
            Self::PowerOfTwo => {
                let bits = Float::DOUBLE.parse(text).filter(|bits| bits << 12 == 0)?;
                (u8::try_from((bits >> 52).checked_sub(1023 - 127)?).ok()?.into(), 8)
            }
            Self::FixedPoint => {
                let steps = f64::from_bits(Float::DOUBLE.parse(text)?) * 64.0;
                (f64::from(steps as i8) == steps).then_some((u64::from(steps as i8 as u8), 8))?
            }
        };
        words.push(bits as u32);
        if width > 32 {
            words.push((bits >> 32) as u32);
        }
        Some(())
    }

    pub(super) fn description(self) -> String {
        match self {
            Self::Integer { width, signed: true } => format!("a signed {width}-bit integer"),
            Self::Integer { width, signed: false } => format!("an unsigned {width}-bit integer"),
            Self::Float(float) => format!("a finite or hexadecimal {}-bit float", float.width()),
            Self::PowerOfTwo => "a power of two from 0x1p-127 to 0x1p+128".into(),
            Self::FixedPoint => "a multiple of 1/64 from -2 to under 2".into(),
        }
    }
}

pub(super) fn word(text: &str) -> Option<u32> {
    integer(text, 32, false).map(|bits| bits as u32)
}

fn split_sign(text: &str) -> (bool, &str) {
    match text.strip_prefix('-') {
        Some(rest) => (true, rest),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    }
}

fn strip_hex_prefix(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"))
}

/// Decimal, hexadecimal or octal as in C. Signed values are extended to 64 bits.
fn integer(text: &str, width: u32, signed: bool) -> Option<u64> {
    let (negative, text) = split_sign(text);
    let (radix, digits) = match strip_hex_prefix(text) {
        Some(digits) => (16, digits),
        None => (if text.starts_with('0') { 8 } else { 10 }, text),
    };
    if digits.starts_with('+') {
        return None;
    }
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok()?);
    let (range, half) = (1 << width, 1 << (width - 1));
    let value = match (negative, signed) {
        (true, _) => -magnitude,
        // Hexadecimal spells the bits, the sign bit included.
        (false, true) if radix == 16 && (half..range).contains(&magnitude) => magnitude - range,
        (false, _) => magnitude,
    };
    (if signed { -half..half } else { 0..range }).contains(&value).then_some(value as u64)
}

impl Float {
    const DOUBLE: Self = Self::new(11, 52);
    const SINGLE: Self = Self::new(8, 23);
    /// Has no infinity: its top exponent holds ordinary numbers and one NaN.
    const E4M3: Self = Self::new(4, 3);

    const fn new(exponent_bits: u32, fraction_bits: u32) -> Self {
        Self { exponent_bits, fraction_bits }
    }

    fn width(self) -> u32 {
        1 + self.exponent_bits + self.fraction_bits
    }

    fn top_exponent(self) -> u64 {
        ((1 << self.exponent_bits) - 1) << self.fraction_bits
    }

    fn parse(self, text: &str) -> Option<u64> {
        let (negative, text) = split_sign(text);
        let magnitude = match strip_hex_prefix(text) {
            Some(digits) => self.hexadecimal(digits)?,
            None => self.decimal(text)?,
        };
        Some(u64::from(negative) << (self.width() - 1) | magnitude)
    }

    /// Narrow formats go through a single and then round towards zero, as `spirv-as` does.
    fn decimal(self, text: &str) -> Option<u64> {
        if !text.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            return None;
        }
        let value: f64 = if self == Self::DOUBLE {
            text.parse().ok()?
        } else {
            text.parse::<f32>().ok()?.into()
        };
        let (exponent, fraction) = (value.to_bits() >> 52, value.to_bits() & ((1 << 52) - 1));
        let significand = fraction | u64::from(exponent != 0) << 52;
        let bits = self.pack(significand, exponent.max(1) as i64 - 1075)?;
        let first_special = self.top_exponent() | if self == Self::E4M3 { 7 } else { 0 };
        // The formats of under eight bits have neither infinity nor NaN.
        (bits < first_special || self.width() < 8).then_some(bits)
    }

    /// `1.8p+3`. One past the largest exponent spells infinity, or a NaN with that fraction.
    fn hexadecimal(self, text: &str) -> Option<u64> {
        let (digits, exponent) = text.split_once(['p', 'P'])?;
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        if whole.is_empty() && fraction.is_empty() {
            return None;
        }
        let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
        let mut significand = 0_u64;
        for digit in whole.chars().chain(fraction.chars()) {
            let digit = u64::from(digit.to_digit(16)?);
            if significand >> 60 == 0 {
                significand = significand << 4 | digit;
            } else {
                exponent += 4;
            }
        }
        Some(self.pack(significand, exponent).unwrap_or(self.top_exponent()))
    }

    /// The bits of `significand * 2^exponent`, rounded towards zero. `None` on overflow.
    fn pack(self, significand: u64, exponent: i64) -> Option<u64> {
        let Some(top_bit) = significand.checked_ilog2() else { return Some(0) };
        let biased = exponent + i64::from(top_bit) + (1 << (self.exponent_bits - 1)) - 1;
        if biased >= 1 << self.exponent_bits {
            return None;
        }
        let normal = significand << (63 - top_bit) >> (63 - self.fraction_bits);
        Some(match biased {
            // The leading one carries into the exponent field.
            1.. => ((biased as u64 - 1) << self.fraction_bits) + normal,
            _ => normal >> (1 - biased).min(63),
        })
    }
}
