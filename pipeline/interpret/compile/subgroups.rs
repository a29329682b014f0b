//! Instructions that involve other invocations: subgroup operations, derivatives and barriers, and
//! those with which an invocation tells the pipeline something.

use rspirv::spirv::{self, GroupOperation, Op};

use super::code::{Code, Operation};
use crate::interpret::program::{
    Exchange, Grain, Question, SUBGROUP_SIZE, Scope, Signal, Slot, Step,
};
use crate::interpret::value::{Kind, Value, encode, low_bits};
use crate::interpret::{Arithmetic, Float};

const ALL_LANES: u64 = (1 << SUBGROUP_SIZE) - 1;

/// With its identity.
fn fold(op: Op, bits: u8) -> Option<(Exchange, u64)> {
    let (ones, integers) =
        (low_bits(u64::MAX, bits), |op, identity| (Exchange::FoldIntegers(op), identity));
    let floats = |op, identity| (Exchange::FoldFloats(op), encode(identity, bits));
    Some(match op {
        Op::GroupNonUniformIAdd => integers(Arithmetic::Add, 0),
        Op::GroupNonUniformIMul => integers(Arithmetic::Multiply, 1),
        Op::GroupNonUniformSMin => integers(Arithmetic::MinSigned, ones >> 1),
        Op::GroupNonUniformUMin => integers(Arithmetic::Min, ones),
        Op::GroupNonUniformSMax => integers(Arithmetic::MaxSigned, ones ^ ones >> 1),
        Op::GroupNonUniformUMax => integers(Arithmetic::Max, 0),
        Op::GroupNonUniformBitwiseAnd | Op::GroupNonUniformLogicalAnd => {
            integers(Arithmetic::And, ones)
        }
        Op::GroupNonUniformBitwiseOr | Op::GroupNonUniformLogicalOr => integers(Arithmetic::Or, 0),
        Op::GroupNonUniformBitwiseXor | Op::GroupNonUniformLogicalXor => {
            integers(Arithmetic::Xor, 0)
        }
        Op::GroupNonUniformFAdd => floats(Float::Add, 0.0),
        Op::GroupNonUniformFMul => floats(Float::Multiply, 1.0),
        Op::GroupNonUniformFMin => floats(Float::Min, f64::INFINITY),
        Op::GroupNonUniformFMax => floats(Float::Max, f64::NEG_INFINITY),
        _ => return None,
    })
}

impl Code<'_> {
    pub(super) fn subgroups(&mut self, it: Operation) -> Option<Vec<Slot>> {
        const SUBGROUP: u64 = spirv::Scope::Subgroup as u64;
        let stream = || self.constant(*it.operands.first()?).map(|it| it as u8);
        let signal = match (it.op, it.operands) {
            (Op::DemoteToHelperInvocation, []) => Signal::Discard,
            (Op::EmitVertex | Op::EmitStreamVertex, _) => Signal::EmitVertex(stream().unwrap_or(0)),
            (Op::EndPrimitive | Op::EndStreamPrimitive, _) => {
                Signal::EndPrimitive(stream().unwrap_or(0))
            }
            // The lanes of a run are different pixels, so none waits for another.
            (Op::BeginInvocationInterlockEXT | Op::EndInvocationInterlockEXT, []) => {
                return Some(Vec::new());
            }
            (Op::IsHelperInvocationEXT, []) => {
                let none = self.literal(0);
                return Some(vec![self.ask(Question::IsHelper, [none; 2])]);
            }
            (Op::ReadClockKHR, _) => {
                return Some(vec![self.fixed(Value::UNKNOWN); self.size(it.ty)?]);
            }
            (Op::ControlBarrier, &[scope, ..]) => {
                let scope = if self.constant(scope)? == SUBGROUP {
                    Scope::Subgroup
                } else {
                    Scope::Workgroup
                };
                self.meeting = self.meeting.max(Some(scope));
                self.push(Step::Barrier(scope));
                return Some(Vec::new());
            }
            (Op::GroupNonUniformQuadAllKHR | Op::GroupNonUniformQuadAnyKHR, &[predicate]) => {
                let op = if it.op == Op::GroupNonUniformQuadAllKHR {
                    Op::GroupNonUniformAll
                } else {
                    Op::GroupNonUniformAny
                };
                return self.group(op, &[predicate]);
            }
            (op, operands) if let Some(op) = without_scope(op) => return self.group(op, operands),
            (op, &[value]) if let Some(slots) = self.derivatives(op, value) => return Some(slots),
            (op, &[scope, ref operands @ ..]) if self.constant(scope) == Some(SUBGROUP) => {
                return self.group(op, operands);
            }
            _ => return None,
        };
        self.push(Step::Signal(signal));
        Some(Vec::new())
    }

    fn exchange(&mut self, op: Exchange, from: Slot, operands: [Slot; 2], bits: u8) -> Slot {
        self.meeting = self.meeting.max(Some(Scope::Subgroup));
        self.result(|to| Step::Exchange { to, op, from, operands, bits })
    }

    /// Along x for the axis 1, and along y for 2.
    pub(super) fn derivative(&mut self, from: Slot, axis: u8, grain: Grain, bits: u8) -> Slot {
        let none = self.literal(0);
        self.exchange(Exchange::Derivative(axis, grain), from, [none; 2], bits)
    }

    fn derivatives(&mut self, op: Op, value: u32) -> Option<Vec<Slot>> {
        let grain = match op {
            Op::DPdx | Op::DPdy | Op::Fwidth => Grain::Either,
            Op::DPdxFine | Op::DPdyFine | Op::FwidthFine => Grain::Fine,
            Op::DPdxCoarse | Op::DPdyCoarse | Op::FwidthCoarse => Grain::Coarse,
            _ => return None,
        };
        self.each_float([value], |f, [it]| match op {
            Op::DPdx | Op::DPdxFine | Op::DPdxCoarse => f.code.derivative(it, 1, grain, f.bits),
            Op::DPdy | Op::DPdyFine | Op::DPdyCoarse => f.code.derivative(it, 2, grain, f.bits),
            _ => {
                let slopes = [1, 2].map(|axis| f.code.derivative(it, axis, grain, f.bits));
                let [x, y] = slopes.map(|slope| f.unary(Float::Abs, slope));
                f.binary(Float::Add, x, y)
            }
        })
    }

    fn lane_index(&mut self) -> Slot {
        self.meeting = self.meeting.max(Some(Scope::Subgroup));
        self.result(|to| Step::LaneIndex { to })
    }

    fn ballot(&mut self, predicate: Slot) -> Slot {
        let none = self.literal(0);
        self.exchange(Exchange::Ballot, predicate, [none; 2], 32)
    }

    fn holds_in_none(&mut self, predicate: Slot) -> Slot {
        let ballot = self.ballot(predicate);
        self.integer_by(Arithmetic::Equal, ballot, 0, 32)
    }

    fn first_lane(&mut self) -> Slot {
        let always = self.literal(1);
        let active = self.ballot(always);
        self.integer(Arithmetic::LowestBit, [active; 2], 32)
    }

    fn shuffled(&mut self, op: Exchange, value: u32, source: Slot) -> Option<Vec<Slot>> {
        let bits = self.value(value)?.scalar.bits;
        self.each([value], |code, [it]| code.exchange(op, it, [source; 2], bits))
    }

    /// The mask of the lanes that a scan or a reduction takes in.
    fn included(&mut self, operation: u32, cluster: Option<u32>) -> Option<Slot> {
        let (lane, all) = (self.lane_index(), self.literal(ALL_LANES));
        Some(match GroupOperation::from_u32(operation)? {
            GroupOperation::Reduce => all,
            GroupOperation::ExclusiveScan => self.integer(Arithmetic::LowBits, [all, lane], 32),
            GroupOperation::InclusiveScan => {
                let count = self.integer_by(Arithmetic::Add, lane, 1, 32);
                self.integer(Arithmetic::LowBits, [all, count], 32)
            }
            GroupOperation::ClusteredReduce => {
                // A shader that was written for wider subgroups gets the widest cluster that there is.
                let size = self.constant(cluster?)?.clamp(1, SUBGROUP_SIZE as u64);
                let (first, ones) = (
                    self.integer_by(Arithmetic::And, lane, !(size - 1), 32),
                    self.literal((1 << size) - 1),
                );
                self.integer(Arithmetic::ShiftLeft, [ones, first], 32)
            }
            _ => return None,
        })
    }

    /// `operands` are those after the scope.
    fn group(&mut self, op: Op, operands: &[u32]) -> Option<Vec<Slot>> {
        use Arithmetic::*;
        let result = match (op, operands) {
            (Op::GroupNonUniformElect, []) => {
                let lanes = [self.first_lane(), self.lane_index()];
                self.integer(Equal, lanes, 32)
            }
            (Op::GroupNonUniformAll, &[predicate]) => {
                let fails = self.integer(Not, [self.single(predicate)?; 2], 1);
                self.holds_in_none(fails)
            }
            (Op::GroupNonUniformAny, &[predicate]) => {
                let ballot = self.ballot(self.single(predicate)?);
                self.integer_by(NotEqual, ballot, 0, 32)
            }
            (Op::GroupNonUniformAllEqual, &[id]) => {
                let (value, mut differs) = (self.value(id)?, self.literal(0));
                for (first, &own) in self
                    .group(Op::GroupNonUniformBroadcastFirst, &[id])?
                    .into_iter()
                    .zip(&*value.slots)
                {
                    let this = match value.scalar.kind {
                        Kind::Float => {
                            self.floats_of(value.scalar.bits).binary(Float::NotEqual, first, own)
                        }
                        _ => self.integer(NotEqual, [first, own], value.scalar.bits),
                    };
                    differs = self.integer(Or, [differs, this], 1);
                }
                self.holds_in_none(differs)
            }
            (Op::GroupNonUniformBallot, &[predicate]) => {
                let zero = self.literal(0);
                return Some(vec![self.ballot(self.single(predicate)?), zero, zero, zero]);
            }
            (
                Op::GroupNonUniformInverseBallot | Op::GroupNonUniformBallotBitExtract,
                &[ballot, ref index @ ..],
            ) => {
                let lane =
                    if let &[index] = index { self.single(index)? } else { self.lane_index() };
                let shifted = self.compute(ShiftRight, [self.value(ballot)?.slots[0], lane], 32, 1);
                let size = self.literal(SUBGROUP_SIZE as u64);
                let is_outside = self.integer(LessOrEqual, [size, lane], 64);
                self.unless(is_outside, shifted)
            }
            (Op::GroupNonUniformBallotBitCount, &[operation, ballot]) => {
                let included = self.included(operation, None)?;
                let counted = self.integer(And, [self.value(ballot)?.slots[0], included], 32);
                self.integer(CountBits, [counted; 2], 32)
            }
            (Op::GroupNonUniformBallotFindLSB | Op::GroupNonUniformBallotFindMSB, &[ballot]) => {
                let lanes = self.integer_by(And, self.value(ballot)?.slots[0], ALL_LANES, 32);
                let find =
                    if op == Op::GroupNonUniformBallotFindLSB { LowestBit } else { HighestBit };
                let (is_empty, found) =
                    (self.integer_by(Equal, lanes, 0, 32), self.integer(find, [lanes; 2], 32));
                self.unless(is_empty, found)
            }
            (_, &[operation, value, ref cluster @ ..])
                if let Some((exchange, identity)) =
                    self.value(value).and_then(|it| fold(op, it.scalar.bits)) =>
            {
                let operands =
                    [self.included(operation, cluster.first().copied())?, self.literal(identity)];
                return self.each_float([value], |f, [it]| {
                    f.code.exchange(exchange, it, operands, f.bits)
                });
            }
            _ => return self.shuffle(op, operands),
        };
        Some(vec![result])
    }

    fn shuffle(&mut self, op: Op, operands: &[u32]) -> Option<Vec<Slot>> {
        let (&value, rest) = operands.split_first()?;
        let by = rest.first().and_then(|&id| self.single(id));
        let from_lane = |code: &mut Self, op, by| {
            let lane = code.lane_index();
            code.integer(op, [lane, by], 32)
        };
        let source = match op {
            Op::GroupNonUniformBroadcastFirst => self.first_lane(),
            Op::GroupNonUniformBroadcast
            | Op::GroupNonUniformShuffle
            | Op::GroupNonUniformQuadBroadcast => by?,
            Op::GroupNonUniformShuffleXor => from_lane(self, Arithmetic::Xor, by?),
            Op::GroupNonUniformShuffleUp => from_lane(self, Arithmetic::Subtract, by?),
            Op::GroupNonUniformShuffleDown => from_lane(self, Arithmetic::AddSaturating, by?),
            Op::GroupNonUniformQuadSwap => {
                let mask = self.integer_by(Arithmetic::Add, by?, 1, 32);
                from_lane(self, Arithmetic::Xor, mask)
            }
            Op::GroupNonUniformRotateKHR if rest.len() == 1 => {
                let beyond = from_lane(self, Arithmetic::Add, by?);
                self.integer_by(Arithmetic::Remainder, beyond, SUBGROUP_SIZE as u64, 32)
            }
            _ => return None,
        };
        let is_of_quad =
            matches!(op, Op::GroupNonUniformQuadBroadcast | Op::GroupNonUniformQuadSwap);
        self.shuffled(
            if is_of_quad { Exchange::QuadShuffle } else { Exchange::Shuffle },
            value,
            source,
        )
    }
}

/// The operation that an instruction of the first subgroup extensions stands for.
fn without_scope(op: Op) -> Option<Op> {
    Some(match op {
        Op::SubgroupBallotKHR => Op::GroupNonUniformBallot,
        Op::SubgroupFirstInvocationKHR => Op::GroupNonUniformBroadcastFirst,
        Op::SubgroupReadInvocationKHR => Op::GroupNonUniformBroadcast,
        Op::SubgroupAllKHR => Op::GroupNonUniformAll,
        Op::SubgroupAnyKHR => Op::GroupNonUniformAny,
        Op::SubgroupAllEqualKHR => Op::GroupNonUniformAllEqual,
        _ => return None,
    })
}
