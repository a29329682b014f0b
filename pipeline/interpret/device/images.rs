//! Stands in for images. A filtered texel is a smooth function of all that selects it, so that a
//! tool's rounding of a coordinate moves it by a known amount.

use super::input::Input;
use super::place::{Area, Place};
use crate::interpret::program::Question;
use crate::interpret::value::{Scalar, Value};

const LEVELS: u64 = 5;
/// How much a texel changes with its phase.
const SLOPE: f64 = 2.5;

/// `image` and `sampler` are areas of the kind [`Area::Image`]. `None` is an undefined value.
pub(super) fn answer(
    input: &Input,
    (image, sampler): (Area, Option<Area>),
    question: Question,
    operand: Value,
) -> Option<Value> {
    let of = |area, offset: u8, count| {
        u64::from(input.choose(Place { area, offset: offset.into() }, count))
    };
    // Images that are used together mostly have one size.
    let sized = if input.seed % 3 == 2 { image } else { Area::Physical };
    let answer = match question {
        Question::Extent(_) if operand.bits >= LEVELS => return None,
        Question::Extent(2) => 32 >> operand.bits,
        Question::Extent(axis) => 32 << of(sized, axis, 5) >> operand.bits,
        Question::Layers => 4 + of(sized, 2, 2),
        Question::Levels => LEVELS,
        Question::Samples => 4 << of(sized, 3, 2),
        Question::Residency => of(image, 4, 2),
        Question::Texel(channel) => {
            let shift =
                of(image, 8 + channel, 1 << 16) + sampler.map_or(0, |it| of(it, 5, 1 << 16));
            return Some(texel(operand, shift as f64 / f64::from(1 << 16)));
        }
        Question::Length | Question::IsHelper => return None,
    };
    Some(Value::exact(answer))
}

/// A triangular wave, whose tips are cut off so that it is now and then exactly 0 or 1.
fn texel(phase: Value, shift: f64) -> Value {
    let turns = Scalar::FLOAT.number(phase.bits) + shift;
    let height = SLOPE * (turns - turns.round()).abs() - 0.05;
    let error = SLOPE * f64::from(phase.error) + f64::from(f32::EPSILON);
    let is_flat = height < -error || height > 1.0 + error;
    let bits = Scalar::FLOAT.encode(height.clamp(0.0, 1.0));
    match height.is_finite() {
        true => Value { bits, error: if is_flat { 0.0 } else { error.min(1.0) as f32 }, source: 0 },
        false => Value::UNKNOWN,
    }
}
