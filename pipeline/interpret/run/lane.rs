//! One invocation, and the steps that it takes by itself.

use super::{Context, Observer};
use crate::interpret::device::{Access, Device};
use crate::interpret::program::{Edge, Ending, Program, SUBGROUP_SIZE, Signal, Slot, Space, Step};
use crate::interpret::resource::Pointer;
use crate::interpret::value::{Value, low_bits};

/// What a variable holds until it is written.
pub(in crate::interpret) const UNWRITTEN: Value = Value::exact(0xa5c3_96e1_0f1e_2d3c);

/// What a lane has just done that concerns the others.
#[derive(Clone, Copy)]
pub(super) enum Pause {
    Took(Edge),
    Called,
    Returned,
    Ended(Ending),
    /// It has reached this barrier or exchange.
    Waits(Step),
}

pub(super) struct Lane {
    pub(super) index: u16,
    pub(super) slots: Vec<Value>,
    /// The position of its next step.
    pub(super) at: usize,
    callers: Vec<usize>,
}

impl Lane {
    pub(super) fn new(index: u16, program: &Program) -> Self {
        Self { index, slots: program.image.clone(), at: 0, callers: Vec::new() }
    }

    pub(super) fn start(
        &mut self,
        context: &mut Context<impl Device, impl Observer>,
    ) -> Result<(), Ending> {
        let program = context.program;
        for private in &program.privates {
            self.slots[private.clone()].copy_from_slice(&program.image[private.clone()]);
            context.run.steps += private.len() as u64 / 8;
        }
        self.callers.clear();
        self.at = context.enter(program.entry)?;
        Ok(())
    }

    /// The error is an ending that stops the whole run.
    #[inline(always)]
    pub(super) fn advance<D: Device>(
        &mut self,
        context: &mut Context<D, impl Observer>,
    ) -> Result<Pause, Ending> {
        let (program, mut at) = (context.program, self.at);
        let (steps, slots) = (program.steps.as_slice(), self.slots.as_mut_slice());
        let step = loop {
            let step = &steps[at];
            context.observer.step(at, step, slots);
            at += 1;
            if !Self::perform(self.index, slots, step, context)? {
                break *step;
            }
        };
        self.at = at;
        let edge = match step {
            Step::Jump(edge) => edge,
            Step::Branch { condition: by, .. } | Step::Switch { selector: by, .. } => {
                let value = Some(self.slots[by as usize]).filter(|it| it.is_exact());
                value.and_then(|it| program.edge_for(step, it.bits)).ok_or(Ending::Undecided)?
            }
            Step::Call(_) if self.callers.len() >= program.functions => {
                return Err(Ending::Trapped);
            }
            Step::Call(block) => {
                self.callers.push(at);
                self.at = context.enter(block)?;
                return Ok(Pause::Called);
            }
            Step::Return => {
                let Some(caller) = self.callers.pop() else {
                    return Ok(Pause::Ended(Ending::Returned));
                };
                self.at = caller;
                return Ok(Pause::Returned);
            }
            Step::End(ending) if !ending.is_proper() => return Err(ending),
            Step::End(ending) => {
                if ending == Ending::KILLED {
                    context.device.signal(self.index, Signal::Discard)?;
                }
                return Ok(Pause::Ended(ending));
            }
            _ => return Ok(Pause::Waits(step)),
        };
        self.at = context.enter(program.edges[edge].1)?;
        if context.observer.edge(edge) { Ok(Pause::Took(edge)) } else { Err(Ending::OutOfFuel) }
    }

    /// Returns whether it is a step that a lane takes without leaving its block or meeting others.
    #[inline(always)]
    fn perform<D: Device>(
        lane: u16,
        slots: &mut [Value],
        step: &Step,
        context: &mut Context<D, impl Observer>,
    ) -> Result<bool, Ending> {
        let get = |slot: Slot| slots[slot as usize];
        let (to, value) = match *step {
            Step::Copy { to, from } => (to, get(from)),
            Step::Compute { to, op, right, result_bits, .. } => match evaluate(step, slots) {
                Some(value) => (to, value),
                None if D::TRAPS && op.is_division() && get(right).bits == 0 => {
                    return Err(Ending::Trapped);
                }
                None => (to, context.undefined(result_bits)),
            },
            Step::Float { to, result_bits, .. } => {
                (to, evaluate(step, slots).unwrap_or_else(|| context.undefined(result_bits)))
            }
            Step::Select { to, .. } | Step::Index { to, .. } => {
                (to, evaluate(step, slots).unwrap_or(Value::UNKNOWN))
            }
            Step::Undefined { to, bits } => (to, context.undefined(bits)),
            Step::Load { to, pointer, .. } if !get(pointer).is_exact() => (to, Value::UNKNOWN),
            Step::Load { to, pointer, offset, scalar, space, order } => {
                let address = get(pointer).bits.saturating_add(offset.into());
                let loaded = if space != Space::Lane {
                    context.device.load(Access { lane, slot: to, space, address, scalar, order })?
                } else if let Some(&value) = slots.get(address as usize) {
                    Some(value).filter(|it| it.bits != UNWRITTEN.bits)
                } else if D::TRAPS {
                    return Err(Ending::Trapped);
                } else {
                    None
                };
                (to, loaded.unwrap_or_else(|| context.undefined(scalar.bits)))
            }
            Step::Store { pointer, .. } if !get(pointer).is_exact() => {
                return Err(Ending::Undecided);
            }
            Step::Store { pointer, offset, from, scalar, space, order } => {
                let (address, value) = (get(pointer).bits.saturating_add(offset.into()), get(from));
                if space == Space::Lane {
                    *slots.get_mut(address as usize).ok_or(Ending::Trapped)? = value;
                } else {
                    context
                        .device
                        .store(Access { lane, slot: from, space, address, scalar, order }, value)?;
                }
                return Ok(true);
            }
            Step::Forget { first, count } => {
                slots[first as usize..][..count as usize].fill(UNWRITTEN);
                context.run.steps += u64::from(count) / 8;
                return Ok(true);
            }
            Step::Ask { to, question, operands } => {
                let answer = context.device.answer(lane, question, operands.map(get))?;
                (to, answer.unwrap_or_else(|| context.undefined(32)))
            }
            Step::LaneIndex { to } => (to, Value::exact(u64::from(lane) % SUBGROUP_SIZE as u64)),
            Step::Signal(signal) => return context.device.signal(lane, signal).map(|()| true),
            _ => return Ok(false),
        };
        slots[to as usize] = value;
        Ok(true)
    }
}

/// The result of a step that depends on its operands alone, unless that is undefined.
#[inline(always)]
pub(in crate::interpret) fn evaluate(step: &Step, slots: &[Value]) -> Option<Value> {
    let get = |slot: Slot| slots[slot as usize];
    Some(match *step {
        Step::Compute { op, left, right, bits, result_bits, .. } => {
            let (a, b) = (get(left), get(right));
            if !(a.is_exact() & b.is_exact()) {
                return Some(Value::UNKNOWN);
            }
            let result = low_bits(op.apply(a.bits, b.bits, bits)?, result_bits);
            Value::exact(result).computed_from(a, b)
        }
        Step::Float { op, operands: [a, b, _], bits, .. }
            if op.is_undefined([get(a), get(b)], bits) =>
        {
            return None;
        }
        Step::Float { op, operands: [a, b, c], bits, result_bits, .. } => {
            op.apply([get(a), get(b), get(c)], bits, result_bits)
        }
        Step::Select { condition, if_true, if_false, .. } => match get(condition) {
            condition if !condition.is_exact() => Value::UNKNOWN,
            condition => get(if condition.bits != 0 { if_true } else { if_false }),
        },
        Step::Index { base, index, stride, count, .. } => {
            let [base, index, count] = [get(base), get(index), get(count)];
            if !(base.is_exact() & index.is_exact() & count.is_exact()) {
                Value::UNKNOWN
            } else if index.bits >= count.bits {
                Value::exact(Pointer::OUT_OF_BOUNDS)
            } else {
                Value::exact(base.bits.saturating_add(index.bits.saturating_mul(get(stride).bits)))
            }
        }
        _ => return None,
    })
}
