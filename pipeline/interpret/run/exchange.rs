//! The steps in which lanes read each other's values.

use super::lane::Lane;
use super::subgroup::Tangle;
use super::{Context, Doubt, Observer};
use crate::interpret::Float;
use crate::interpret::device::Device;
use crate::interpret::program::{Exchange, Grain, SUBGROUP_SIZE, Step};
use crate::interpret::value::{Value, decode, low_bits};

/// Each lane's value, if the lane takes part.
type Offered = [Option<Value>; SUBGROUP_SIZE];

pub(super) fn perform(
    step: Step,
    lanes: &mut [Lane],
    tangle: Tangle,
    context: &mut Context<impl Device, impl Observer>,
) {
    let Step::Exchange { to, op, from, operands, bits } = step else { return };
    let mut offered: Offered = [None; SUBGROUP_SIZE];
    for lane in tangle.each() {
        offered[lane] = Some(lanes[lane].slots[from as usize]);
    }
    let is_of_quad = matches!(op, Exchange::QuadShuffle | Exchange::Derivative(..));
    let is_helper = |lane: usize| context.device.is_helper(lanes[lane].index);
    // A derivative in part of a quad is undefined on any device, which leaves nothing to doubt.
    let is_open = match op {
        Exchange::Derivative(..) => !tangle.is_promised && !offered.contains(&None),
        _ => !tangle.is_promised || !is_of_quad && tangle.each().any(is_helper),
    };
    let is_distrusted = is_open && context.device.distrusts(Doubt::Meeting);
    for lane in tangle.each() {
        let slots = &mut lanes[lane].slots;
        let result = match is_distrusted {
            true => Some(Value::UNKNOWN),
            false => result(op, &offered, lane, operands.map(|it| slots[it as usize]), bits),
        };
        slots[to as usize] = result.unwrap_or_else(|| context.undefined(bits));
    }
}

/// `None` if it is undefined.
fn result(
    op: Exchange,
    offered: &Offered,
    lane: usize,
    [operand, identity]: [Value; 2],
    bits: u8,
) -> Option<Value> {
    if !operand.is_exact() {
        return Some(Value::UNKNOWN);
    }
    let fold = |combine: &dyn Fn(Value, Value) -> Value| {
        let chosen = (0..SUBGROUP_SIZE).filter(|lane| operand.bits & 1 << lane != 0);
        Some(chosen.filter_map(|lane| offered[lane]).reduce(combine).unwrap_or(identity))
    };
    match op {
        Exchange::Ballot if offered.iter().flatten().any(|it| !it.is_exact()) => {
            Some(Value::UNKNOWN)
        }
        Exchange::Ballot => {
            let holds = |lane: usize| offered[lane].is_some_and(|it| it.bits != 0);
            Some(Value::exact((0..SUBGROUP_SIZE).map(|lane| u64::from(holds(lane)) << lane).sum()))
        }
        Exchange::Shuffle | Exchange::QuadShuffle => *offered.get(operand.bits as usize)?,
        Exchange::FoldIntegers(op) => fold(&|a, b| {
            let result = op.apply(a.bits, b.bits, bits).filter(|_| a.is_exact() && b.is_exact());
            result.map_or(Value::UNKNOWN, |it| Value::exact(low_bits(it, bits)))
        }),
        Exchange::FoldFloats(op) => fold(&|a, b| op.apply([a, b, b], bits, bits)),
        Exchange::Derivative(axis, grain) => {
            let quad = [offered[0]?, offered[1]?, offered[2]?, offered[3]?];
            Some(derivative(quad, lane, axis.into(), grain, bits))
        }
    }
}

fn derivative(quad: [Value; 4], lane: usize, axis: usize, grain: Grain, bits: u8) -> Value {
    let from = |lane: usize| {
        let (low, high) = (quad[lane & !axis], quad[lane | axis]);
        Float::Subtract.apply([high, low, low], bits, bits)
    };
    match grain {
        Grain::Fine => from(lane),
        Grain::Coarse => from(0),
        Grain::Either => {
            let (fine, coarse) = (from(lane), from(0));
            let apart = (decode(fine.bits, bits) - decode(coarse.bits, bits)).abs() as f32;
            Value { error: fine.error.max(coarse.error) + apart, ..coarse }
        }
    }
}
