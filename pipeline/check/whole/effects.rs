//! Holds what one run left against what another did.

use crate::case::Footprint;
use crate::interpret::{Area, Destination, Effect, Kind, Pipeline, Place, Scalar, Value, Varying};

/// Beyond their own bounds, inexact floats may differ by this share of their size, and this much more.
const RELATIVE_TOLERANCE: f64 = 1e-4;
const ABSOLUTE_TOLERANCE: f64 = 1e-6;

/// Whether a fault could show in it, and not hide in its bound.
pub(super) fn is_telling(scalar: Scalar, value: Value) -> bool {
    value.is_exact() || f64::from(value.error) < 0.05 * as_float(scalar, value).abs().max(1.0)
}

/// An integer has a bound only as the bits of a float.
fn as_float(scalar: Scalar, value: Value) -> f64 {
    Scalar { kind: Kind::Float, ..scalar }.number(value.bits)
}

fn agree(scalar: Scalar, expected: Value, actual: Value) -> bool {
    let [a, b] = [expected, actual].map(|it| as_float(scalar, it));
    let error = f64::from(expected.error) + f64::from(actual.error);
    if expected.bits == actual.bits || error.is_infinite() {
        true
    } else if error == 0.0 {
        scalar.kind == Kind::Float && (a == b || a.is_nan() && b.is_nan())
    } else {
        (a - b).abs() <= 2.0 * error + RELATIVE_TOLERANCE * a.abs() + ABSOLUTE_TOLERANCE
    }
}

pub(super) fn shown(scalar: Scalar, value: Value) -> String {
    match scalar.kind {
        Kind::Float if scalar.bits == 64 => format!("{:?}", scalar.number(value.bits)),
        Kind::Float => format!("{:?}", scalar.number(value.bits) as f32),
        _ if !value.is_exact() => format!("the bits of {:?}", as_float(scalar, value) as f32),
        Kind::Signed => {
            ((value.bits << (64 - scalar.bits)).cast_signed() >> (64 - scalar.bits)).to_string()
        }
        Kind::Pointer => format!("{:#x}", value.bits),
        _ => value.bits.to_string(),
    }
}

/// What two runs agree on.
#[derive(Default)]
pub(super) struct Alike {
    pub(super) checked: Vec<Destination>,
    /// Whether the second left a vague or unknown value where the first left a telling one.
    pub(super) has_unknown: bool,
    /// An output that the original wrote, and the other module does not have.
    pub(super) lacking: Option<Varying>,
}

/// The error says what differs. `has_output` tells which outputs the module of `actual` has.
pub(super) fn compare(
    expected: &Footprint,
    actual: &Pipeline,
    has_output: impl Fn(Varying) -> bool,
) -> Result<Alike, String> {
    for (lane, (&old, &new)) in expected.discarded.iter().zip(actual.discarded()).enumerate() {
        let [old, new] =
            [old, new].map(|is_discarded| if is_discarded { "discards" } else { "keeps" });
        if old != new {
            return Err(format!(
                "the output {new} the fragment of lane {lane} where the original {old} it"
            ));
        }
    }
    if let Some((old, new)) = expected.emitted.iter().zip(actual.emitted()).find(|(a, b)| a != b) {
        return Err(format!(
            "the output emits {new} vertices and primitives where the original emits {old}"
        ));
    }
    let mut alike = Alike::default();
    for &Effect { place, scalar, value } in
        expected.effects.iter().filter(|it| !it.value.is_unknown())
    {
        let left = actual.left_at(place, scalar);
        if let Area::Output { varying, .. } | Area::Vertex { varying, .. } = place.area
            && !has_output(varying)
        {
            alike.lacking = Some(varying);
        } else if let Some(left) = left.filter(|&left| agree(scalar, value, left)) {
            alike.has_unknown |= is_telling(scalar, value) && !is_telling(scalar, left);
            let destination =
                place.area.destination().filter(|it| alike.checked.last() != Some(it));
            alike.checked.extend(
                destination.filter(|_| is_telling(scalar, value) && is_telling(scalar, left)),
            );
        } else {
            let left = left.map_or("nothing".to_owned(), |left| shown(scalar, left));
            return Err(format!(
                "the output leaves {left} at {place} where the original leaves {}",
                shown(scalar, value)
            ));
        }
    }
    // An output that the original leaves unwritten may hold anything. Memory has to stay as it was.
    for Effect { place, scalar, value } in actual.effects() {
        let is_memory = matches!(place.area, Area::Buffer(..) | Area::Image(..) | Area::Physical);
        if is_memory
            && !overlaps(&expected.effects, place, scalar)
            && !actual.found_at(place, scalar).is_some_and(|found| agree(scalar, found, value))
        {
            let value =
                if value.is_unknown() { "a value".to_owned() } else { shown(scalar, value) };
            return Err(format!(
                "the output leaves {value} at {place} where the original writes nothing"
            ));
        }
    }
    Ok(alike)
}

fn overlaps(effects: &[Effect], place: Place, scalar: Scalar) -> bool {
    let end = place.plus(scalar.bytes().into());
    let last = effects[..effects.partition_point(|it| it.place < end)].last();
    last.is_some_and(|it| it.place.plus(it.scalar.bytes().into()) > place)
}
