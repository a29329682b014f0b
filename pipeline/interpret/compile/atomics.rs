//! Atomics. No other lane runs between two steps of a block, so each is a load and a store.

use rspirv::spirv::Op;

use super::code::{Code, Operation};
use crate::interpret::program::{Order, Slot};
use crate::interpret::{Arithmetic, Float};

enum Update {
    Integer(Arithmetic),
    Float(Float),
}

fn update(op: Op) -> Option<Update> {
    Some(match op {
        Op::AtomicIAdd | Op::AtomicIIncrement => Update::Integer(Arithmetic::Add),
        Op::AtomicISub | Op::AtomicIDecrement => Update::Integer(Arithmetic::Subtract),
        Op::AtomicSMin => Update::Integer(Arithmetic::MinSigned),
        Op::AtomicUMin => Update::Integer(Arithmetic::Min),
        Op::AtomicSMax => Update::Integer(Arithmetic::MaxSigned),
        Op::AtomicUMax => Update::Integer(Arithmetic::Max),
        Op::AtomicAnd => Update::Integer(Arithmetic::And),
        Op::AtomicOr => Update::Integer(Arithmetic::Or),
        Op::AtomicXor => Update::Integer(Arithmetic::Xor),
        Op::AtomicFAddEXT => Update::Float(Float::Add),
        Op::AtomicFMinEXT => Update::Float(Float::Min),
        Op::AtomicFMaxEXT => Update::Float(Float::Max),
        _ => return None,
    })
}

/// Whether several of these leave the same in any order.
pub(super) fn commutes(op: Op) -> bool {
    update(op).is_some()
}

impl Code<'_> {
    pub(super) fn atomics(&mut self, it: Operation) -> Option<Vec<Slot>> {
        let &[pointer, _scope, _semantics, ref rest @ ..] = it.operands else { return None };
        let (pointer, pointee) = self.pointer(pointer)?;
        let order = if self.unused.contains(&it.id) {
            Order::Commuting(it.op as u16)
        } else {
            Order::Atomic
        };
        if let (Op::AtomicStore, &[value]) = (it.op, rest) {
            return self
                .store(pointer, pointee, &self.value(value)?.slots, order)
                .map(|()| Vec::new());
        }
        let (olds, bits) = (self.load(pointer, pointee, order)?, self.scalar(pointee.ty)?.bits);
        let &[old] = olds.as_slice() else { return None };
        let new = match (it.op, rest) {
            (Op::AtomicLoad, []) => return Some(olds),
            (Op::AtomicExchange, &[value]) => self.single(value)?,
            (Op::AtomicCompareExchange, &[_, value, comparator]) => {
                let is_equal =
                    self.integer(Arithmetic::Equal, [old, self.single(comparator)?], bits);
                self.select(is_equal, self.single(value)?, old)
            }
            (op, [] | [_]) => {
                let operand =
                    if let &[value] = rest { self.single(value)? } else { self.literal(1) };
                match update(op)? {
                    Update::Integer(op) => self.integer(op, [old, operand], bits),
                    Update::Float(op) => self.floats_of(bits).binary(op, old, operand),
                }
            }
            _ => return None,
        };
        self.store(pointer, pointee, &[new], order).map(|()| olds)
    }
}
