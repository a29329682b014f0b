//! The extended instructions of `GLSL.std.450`. Those that are formulas become their steps.

use rspirv::spirv::{GlslStd450Op as Glsl, Op};

use super::code::{Code, Operation};
use crate::interpret::program::{Order, Slot};
use crate::interpret::{Arithmetic, Float};

fn on_floats(op: Glsl) -> Option<Float> {
    Some(match op {
        Glsl::Round => Float::Round,
        Glsl::RoundEven => Float::RoundEven,
        Glsl::Trunc => Float::Trunc,
        Glsl::FAbs => Float::Abs,
        Glsl::FSign => Float::Sign,
        Glsl::Floor => Float::Floor,
        Glsl::Ceil => Float::Ceil,
        Glsl::Sin => Float::Sin,
        Glsl::Cos => Float::Cos,
        Glsl::Tan => Float::Tan,
        Glsl::Asin => Float::Asin,
        Glsl::Acos => Float::Acos,
        Glsl::Atan => Float::Atan,
        Glsl::Sinh => Float::Sinh,
        Glsl::Cosh => Float::Cosh,
        Glsl::Tanh => Float::Tanh,
        Glsl::Asinh => Float::Asinh,
        Glsl::Acosh => Float::Acosh,
        Glsl::Atanh => Float::Atanh,
        Glsl::Atan2 => Float::Atan2,
        Glsl::Pow => Float::Pow,
        Glsl::Exp => Float::Exp,
        Glsl::Log => Float::Log,
        Glsl::Exp2 => Float::Exp2,
        Glsl::Log2 => Float::Log2,
        Glsl::Sqrt => Float::Sqrt,
        Glsl::InverseSqrt => Float::InverseSqrt,
        // A NaN is never known, so those that pass over one are no different.
        Glsl::FMin | Glsl::NMin => Float::Min,
        Glsl::FMax | Glsl::NMax => Float::Max,
        _ => return None,
    })
}

fn on_integers(op: Glsl) -> Option<Arithmetic> {
    Some(match op {
        Glsl::SAbs => Arithmetic::Abs,
        Glsl::SSign => Arithmetic::Sign,
        Glsl::UMin => Arithmetic::Min,
        Glsl::UMax => Arithmetic::Max,
        Glsl::SMin => Arithmetic::MinSigned,
        Glsl::SMax => Arithmetic::MaxSigned,
        Glsl::FindILsb => Arithmetic::LowestBit,
        Glsl::FindUMsb => Arithmetic::HighestBit,
        Glsl::FindSMsb => Arithmetic::HighestBitSigned,
        _ => return None,
    })
}

impl Code<'_> {
    pub(super) fn glsl(&mut self, it: Operation) -> Option<Vec<Slot>> {
        let (Op::ExtInst, &[set, number, ref operands @ ..]) = (it.op, it.operands) else {
            return None;
        };
        let op = Glsl::from_u32(number).filter(|_| Some(set) == self.glsl)?;
        let (first, last) = (*operands.first()?, *operands.last()?);
        if let Some(op) = on_floats(op) {
            return self.each_float([first, last], |f, [a, b]| f.binary(op, a, b));
        } else if let Some(op) = on_integers(op) {
            return self.componentwise(op, [first, last], self.scalar(it.ty)?.bits);
        }
        match op {
            Glsl::Determinant => self.determinant(first),
            Glsl::MatrixInverse => self.inverse(first),
            Glsl::Modf | Glsl::ModfStruct | Glsl::Frexp | Glsl::FrexpStruct => {
                self.in_two(op, it.ty, operands)
            }
            Glsl::InterpolateAtCentroid | Glsl::InterpolateAtSample | Glsl::InterpolateAtOffset => {
                self.interpolated(op, first, last)
            }
            _ => (self.formula(op, operands))
                .or_else(|| self.geometry(op, operands))
                .or_else(|| self.packing(op, first, it.ty)),
        }
    }

    /// Those that work on each component.
    fn formula(&mut self, op: Glsl, operands: &[u32]) -> Option<Vec<Slot>> {
        match (op, operands) {
            (Glsl::Radians | Glsl::Degrees, &[x]) => {
                let factor =
                    if op == Glsl::Radians { 1_f64.to_radians() } else { 1_f64.to_degrees() };
                self.each_float([x], |f, [x]| f.by(Float::Multiply, x, factor))
            }
            (Glsl::Fract, &[x]) => self.each_float([x], |f, [x]| {
                let whole = f.unary(Float::Floor, x);
                f.subtract(x, whole)
            }),
            (Glsl::Fma, &[a, b, c]) => {
                self.each_float([a, b, c], |f, [a, b, c]| f.multiply_add(a, b, c))
            }
            (Glsl::FClamp | Glsl::NClamp, &[x, least, most]) => {
                self.each_float([x, least, most], |f, [x, least, most]| {
                    let (is_empty, clamped) =
                        (f.binary(Float::Less, most, least), f.clamp(x, least, most));
                    f.code.unless(is_empty, clamped)
                })
            }
            (Glsl::UClamp | Glsl::SClamp, &[x, least, most]) => {
                let [max, min, less] = match op {
                    Glsl::UClamp => [Arithmetic::Max, Arithmetic::Min, Arithmetic::Less],
                    _ => [Arithmetic::MaxSigned, Arithmetic::MinSigned, Arithmetic::LessSigned],
                };
                let bits = self.value(x)?.scalar.bits;
                self.each([x, least, most], |code, [x, least, most]| {
                    let raised = code.integer(max, [x, least], bits);
                    let clamped = code.integer(min, [raised, most], bits);
                    let is_empty = code.integer(less, [most, least], bits);
                    code.unless(is_empty, clamped)
                })
            }
            (Glsl::FMix, &[x, y, a]) => self.each_float([x, y, a], |f, [x, y, a]| {
                let one = f.number(1.0);
                let (rest, share) = (f.subtract(one, a), f.multiply(y, a));
                f.multiply_add(x, rest, share)
            }),
            (Glsl::Step, &[edge, x]) => self.each_float([edge, x], |f, [edge, x]| {
                let (is_below, zero, one) =
                    (f.binary(Float::Less, x, edge), f.number(0.0), f.number(1.0));
                f.code.select(is_below, zero, one)
            }),
            (Glsl::SmoothStep, &[low, high, x]) => {
                self.each_float([low, high, x], |f, [low, high, x]| {
                    let [zero, one, three, minus_two] =
                        [0.0, 1.0, 3.0, -2.0].map(|it| f.number(it));
                    let (part, whole) = (f.subtract(x, low), f.subtract(high, low));
                    let share = f.binary(Float::Divide, part, whole);
                    let t = f.clamp(share, zero, one);
                    let (square, rest) = (f.multiply(t, t), f.multiply_add(minus_two, t, three));
                    let result = f.multiply(square, rest);
                    // Edges in the wrong order are undefined, but shaders rely on the formula. Only a
                    // tool that folds constants may give something else.
                    if !f.code.is_constant[result as usize] {
                        return result;
                    }
                    let is_reversed = f.binary(Float::Less, high, low);
                    f.code.unless(is_reversed, result)
                })
            }
            (Glsl::Ldexp, &[x, exponent]) => {
                let exponent_bits = self.value(exponent)?.scalar.bits;
                self.each_float([x, exponent], |f, [x, exponent]| {
                    let exponent =
                        f.code.convert(Float::FromSigned, exponent, exponent_bits, f.bits);
                    let factor = f.unary(Float::Exp2, exponent);
                    f.multiply(x, factor)
                })
            }
            _ => None,
        }
    }

    /// Those that take vectors as wholes.
    fn geometry(&mut self, op: Glsl, operands: &[u32]) -> Option<Vec<Slot>> {
        let vectors: Option<Vec<Vec<Slot>>> = operands.iter().map(|&id| self.slots(id)).collect();
        let f = &mut self.floats_of(self.value(operands[0])?.scalar.bits);
        Some(match (op, vectors?.as_slice()) {
            (Glsl::Length | Glsl::Normalize, [x]) => {
                let square = f.dot(x, x)?;
                let length = f.unary(Float::Sqrt, square);
                let scaled = x.iter().map(|&it| f.binary(Float::Divide, it, length));
                if op == Glsl::Length { vec![length] } else { scaled.collect() }
            }
            (Glsl::Distance, [a, b]) => {
                let apart = Vec::from_iter(a.iter().zip(b).map(|(&a, &b)| f.subtract(a, b)));
                let square = f.dot(&apart, &apart)?;
                vec![f.unary(Float::Sqrt, square)]
            }
            (Glsl::Cross, [a, b]) if [a.len(), b.len()] == [3; 2] => {
                let component = |[i, j]: [usize; 2]| {
                    let (plus, minus) = (f.multiply(a[i], b[j]), f.multiply(a[j], b[i]));
                    f.subtract(plus, minus)
                };
                [[1, 2], [2, 0], [0, 1]].map(component).to_vec()
            }
            (Glsl::FaceForward, [normal, incident, reference]) => {
                let dot = f.dot(reference, incident)?;
                let faces = f.by(Float::Less, dot, 0.0);
                let component = |&it: &Slot| {
                    let flipped = f.unary(Float::Negate, it);
                    f.code.select(faces, it, flipped)
                };
                normal.iter().map(component).collect()
            }
            (Glsl::Reflect, [incident, normal]) => {
                let dot = f.dot(normal, incident)?;
                let factor = f.by(Float::Multiply, dot, -2.0);
                incident
                    .iter()
                    .zip(normal)
                    .map(|(&it, &normal)| f.multiply_add(factor, normal, it))
                    .collect()
            }
            (Glsl::Refract, [incident, normal, eta]) => {
                let eta = f.code.convert(
                    Float::Convert,
                    eta[0],
                    f.code.value(operands[2])?.scalar.bits,
                    f.bits,
                );
                let (dot, zero, one) = (f.dot(normal, incident)?, f.number(0.0), f.number(1.0));
                let (dot_squared, eta_squared) = (f.multiply(dot, dot), f.multiply(eta, eta));
                let minus_sine_squared = f.subtract(dot_squared, one);
                let k = f.multiply_add(eta_squared, minus_sine_squared, one);
                let (is_reflected, root) =
                    (f.binary(Float::Less, k, zero), f.unary(Float::Sqrt, k));
                let factor = f.multiply_add(eta, dot, root);
                let component = |(&incident, &normal): (&Slot, &Slot)| {
                    let (along, across) = (f.multiply(eta, incident), f.multiply(factor, normal));
                    let refracted = f.subtract(along, across);
                    f.code.select(is_reflected, zero, refracted)
                };
                incident.iter().zip(normal).map(component).collect()
            }
            _ => return None,
        })
    }

    /// `modf` and `frexp`, whose second part is returned or stored.
    fn in_two(&mut self, op: Glsl, ty: u32, operands: &[u32]) -> Option<Vec<Slot>> {
        let is_modf = matches!(op, Glsl::Modf | Glsl::ModfStruct);
        let target = operands.get(1).and_then(|&it| self.pointer(it));
        let second_type =
            target.map_or_else(|| Some(self.types.part(ty, 1)?.0), |it| Some(it.1.ty))?;
        let (second_bits, mut seconds) = (self.scalar(second_type)?.bits, Vec::new());
        let firsts = self.each_float([operands[0]], |f, [x]| {
            if is_modf {
                let whole = f.unary(Float::Trunc, x);
                seconds.push(whole);
                return f.subtract(x, whole);
            }
            let exponent = f.unary(Float::Exponent, x);
            seconds.push(f.code.convert(Float::ToSigned, exponent, f.bits, second_bits));
            let factor = f.unary(Float::Exp2, exponent);
            f.binary(Float::Divide, x, factor)
        })?;
        match target {
            Some((pointer, pointee)) => {
                self.store(pointer, pointee, &seconds, Order::Plain).map(|()| firsts)
            }
            None => Some([firsts, seconds].concat()),
        }
    }

    /// The input, moved a little by the offset or the sample.
    fn interpolated(&mut self, op: Glsl, input: u32, by: u32) -> Option<Vec<Slot>> {
        let (pointer, pointee) = self.pointer(input)?;
        let (mut slots, bits) =
            (self.load(pointer, pointee, Order::Plain)?, self.scalar(pointee.ty)?.bits);
        if op != Glsl::InterpolateAtCentroid {
            let (by, conversion) = (
                self.value(by)?,
                if op == Glsl::InterpolateAtSample { Float::FromSigned } else { Float::Convert },
            );
            for (&part, weight) in by.slots.iter().zip([0.125, 0.0625]) {
                let part = self.convert(conversion, part, by.scalar.bits, bits);
                let mut floats = self.floats_of(bits);
                let weight = floats.number(weight);
                slots.iter_mut().for_each(|slot| *slot = floats.multiply_add(part, weight, *slot));
            }
        }
        Some(slots)
    }
}
