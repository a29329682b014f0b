//! The steps and slots so far, and the slots of each id's value.
//!
//! A value is a list of slots, so taking a composite apart or putting one together takes no step.
//! A step whose operands are all constant is performed at once.

use std::ops::Range;
use std::rc::Rc;

use rspirv::spirv::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use super::decorations::Decorations;
use super::layout::{MatrixLayout, Pointee};
use super::types::Types;
use crate::interpret::program::{Launch, Program, Question, Scope, Slot, Step};
use crate::interpret::resource::Resource;
use crate::interpret::run::evaluate;
use crate::interpret::value::{Scalar, Value};
use crate::interpret::{Arithmetic, Float};

/// Of one value or variable.
const MAX_SCALARS: u64 = 1 << 16;
/// The first slots stand for an undefined value of each of these widths.
const UNDEFINED_WIDTHS: [u8; 5] = [1, 8, 16, 32, 64];

/// An instruction inside a block. One without a result has 0 as its type.
#[derive(Clone, Copy)]
pub(super) struct Operation<'a> {
    pub(super) op: Op,
    pub(super) ty: u32,
    pub(super) id: u32,
    pub(super) operands: &'a [u32],
}

#[derive(Clone)]
pub(super) struct Typed {
    pub(super) ty: u32,
    /// The type of its first slot.
    pub(super) scalar: Scalar,
    /// Never empty.
    pub(super) slots: Rc<[Slot]>,
    /// For a pointer into a matrix, whose type does not say how that is laid out.
    pub(super) matrix: Option<MatrixLayout>,
}

pub(super) struct Code<'a> {
    pub(super) decorations: &'a Decorations,
    pub(super) launch: Launch,
    pub(super) types: Types,
    pub(super) glsl: Option<u32>,
    /// The sets of extended instructions that have no effect.
    pub(super) debug_sets: FxHashSet<u32>,
    pub(super) has_explicit_workgroup: bool,
    /// Whether an array's length is zero, negative or undefined.
    pub(super) has_bad_length: bool,
    pub(super) values: FxHashMap<u32, Typed>,
    /// For each type or global that is not understood, the opcode that is to blame.
    pub(super) obstacles: FxHashMap<u32, u16>,
    /// The results of atomics that nothing uses.
    pub(super) unused: FxHashSet<u32>,
    pub(super) image: Vec<Value>,
    pub(super) is_constant: Vec<bool>,
    pub(super) literals: FxHashMap<u64, Slot>,
    pub(super) privates: Vec<Range<usize>>,
    /// Each with its variable.
    pub(super) resources: Vec<(u32, Resource)>,
    pub(super) steps: Vec<Step>,
    pub(super) buffer_words: u64,
    pub(super) measures_arrays: bool,
    pub(super) meeting: Option<Scope>,
    pub(super) scalars: usize,
}

impl<'a> Code<'a> {
    pub(super) fn empty(decorations: &'a Decorations, launch: Launch) -> Self {
        Self {
            decorations,
            launch,
            types: Types::default(),
            glsl: None,
            debug_sets: FxHashSet::default(),
            has_explicit_workgroup: false,
            has_bad_length: false,
            values: FxHashMap::default(),
            obstacles: FxHashMap::default(),
            unused: FxHashSet::default(),
            image: vec![Value::default(); UNDEFINED_WIDTHS.len()],
            is_constant: vec![false; UNDEFINED_WIDTHS.len()],
            literals: FxHashMap::default(),
            privates: Vec::new(),
            resources: Vec::new(),
            steps: Vec::new(),
            buffer_words: 0,
            measures_arrays: false,
            meeting: None,
            scalars: 0,
        }
    }

    /// The opcode to blame for an instruction that is not understood: that behind an operand, or its own.
    pub(super) fn obstacle(&self, opcode: u16, operands: &[u32]) -> u16 {
        operands.iter().find_map(|id| self.obstacles.get(id).copied()).unwrap_or(opcode)
    }

    pub(super) fn work(&self) -> usize {
        self.scalars + self.image.len() + self.steps.len()
    }

    pub(super) fn is_too_large(&self) -> bool {
        self.work() > Program::MAX_WORK
    }

    /// Counts work that grows with a type, and fails once there has been too much.
    pub(super) fn charge(&mut self, scalars: usize) -> Option<usize> {
        self.scalars += scalars;
        (!self.is_too_large()).then_some(scalars)
    }

    /// The scalars of a value of this type, which are charged.
    pub(super) fn size(&mut self, ty: u32) -> Option<usize> {
        self.charge(Some(self.types.get(ty)?.scalars).filter(|&it| it <= MAX_SCALARS)? as usize)
    }

    pub(super) fn scalar(&self, ty: u32) -> Option<Scalar> {
        Some(self.types.get(ty)?.scalar)
    }

    pub(super) fn value(&self, id: u32) -> Option<Typed> {
        self.values.get(&id).filter(|value| value.matrix.is_none()).cloned()
    }

    /// The slot of a value that is a scalar.
    pub(super) fn single(&self, id: u32) -> Option<Slot> {
        self.value(id).filter(|value| value.slots.len() == 1).map(|value| value.slots[0])
    }

    pub(super) fn known(&self, slot: Slot) -> Option<u64> {
        let value = self.image[slot as usize];
        (self.is_constant[slot as usize] && value.is_exact()).then_some(value.bits)
    }

    pub(super) fn constant(&self, id: u32) -> Option<u64> {
        self.known(self.single(id)?)
    }

    pub(super) fn define(&mut self, ty: u32, id: u32, slots: &[Slot]) -> Option<&mut Typed> {
        (self.size(ty)? == slots.len()).then_some(())?;
        let value = Typed { ty, scalar: self.scalar(ty)?, slots: slots.into(), matrix: None };
        Some(self.values.entry(id).insert_entry(value).into_mut())
    }

    /// New slots in a row.
    pub(super) fn reserve(&mut self, count: usize) -> Range<Slot> {
        let first = self.image.len();
        self.image.resize(first + count, Value::default());
        self.is_constant.resize(first + count, false);
        first as Slot..self.image.len() as Slot
    }

    /// A slot that always holds this value.
    pub(super) fn fixed(&mut self, value: Value) -> Slot {
        let next = self.image.len() as Slot;
        let slot =
            if value.is_exact() { *self.literals.entry(value.bits).or_insert(next) } else { next };
        if slot == next {
            self.image.push(value);
            self.is_constant.push(true);
        }
        slot
    }

    pub(super) fn literal(&mut self, bits: u64) -> Slot {
        self.fixed(Value::exact(bits))
    }

    pub(super) fn undefined(bits: u8) -> Slot {
        UNDEFINED_WIDTHS.iter().position(|&it| it == bits).unwrap_or(0) as Slot
    }

    pub(super) fn undefined_value(&mut self, ty: u32) -> Option<Vec<Slot>> {
        let leaves = self.leaves(Pointee::in_slots(ty))?;
        Some(leaves.into_iter().map(|(scalar, _)| Self::undefined(scalar.bits)).collect())
    }

    /// Each use of an undefined value is a step, so that a run knows whether it has read one.
    pub(super) fn push(&mut self, step: Step) {
        for to in step.operands().into_iter().flatten() {
            if let Some(&bits) = UNDEFINED_WIDTHS.get(to as usize) {
                self.steps.push(Step::Undefined { to, bits });
            }
        }
        self.steps.push(step);
    }

    /// Adds the step that writes a new slot, and returns that slot.
    pub(super) fn result(&mut self, step_to: impl FnOnce(Slot) -> Step) -> Slot {
        let to = self.image.len() as Slot;
        let step = step_to(to);
        let is_constant = |slot: Slot| self.is_constant[slot as usize];
        let is_foldable = step.operands().into_iter().flatten().all(is_constant)
            && !matches!(step, Step::Index { count, .. } if !is_constant(count));
        if is_foldable && let Some(value) = evaluate(&step, &self.image) {
            return self.fixed(value);
        }
        self.reserve(1);
        self.push(step);
        to
    }

    /// On operands of `bits`, to a result of `result_bits`.
    pub(super) fn compute(
        &mut self,
        op: Arithmetic,
        [left, right]: [Slot; 2],
        bits: u8,
        result_bits: u8,
    ) -> Slot {
        self.result(|to| Step::Compute { to, op, left, right, bits, result_bits })
    }

    /// To a result as wide as its operands.
    pub(super) fn integer(&mut self, op: Arithmetic, operands: [Slot; 2], bits: u8) -> Slot {
        self.compute(op, operands, bits, if op.is_comparison() { 1 } else { bits })
    }

    /// The same with a number as the second operand.
    pub(super) fn integer_by(&mut self, op: Arithmetic, left: Slot, right: u64, bits: u8) -> Slot {
        let right = self.literal(right);
        self.integer(op, [left, right], bits)
    }

    pub(super) fn convert(&mut self, op: Float, from: Slot, bits: u8, result_bits: u8) -> Slot {
        self.result(|to| Step::Float { to, op, operands: [from; 3], bits, result_bits })
    }

    pub(super) fn select(&mut self, condition: Slot, if_true: Slot, if_false: Slot) -> Slot {
        match self.known(condition) {
            Some(0) => if_false,
            Some(_) => if_true,
            None => self.result(|to| Step::Select { to, condition, if_true, if_false }),
        }
    }

    /// The value, or an unknown one where the operands were out of its domain.
    pub(super) fn unless(&mut self, is_outside: Slot, value: Slot) -> Slot {
        let unknown = self.fixed(Value::UNKNOWN);
        self.select(is_outside, unknown, value)
    }

    pub(super) fn ask(&mut self, question: Question, operands: [Slot; 2]) -> Slot {
        self.result(|to| Step::Ask { to, question, operands })
    }

    /// Makes each component of a result from those of the operands. A scalar serves all.
    pub(super) fn each<const N: usize>(
        &mut self,
        ids: [u32; N],
        mut component: impl FnMut(&mut Self, [Slot; N]) -> Slot,
    ) -> Option<Vec<Slot>> {
        let values = ids.map(|id| self.value(id).map(|value| value.slots));
        let mut count = 1;
        for slots in &values {
            count = count.max(slots.as_ref()?.len());
        }
        self.charge(count)?;
        let at = |index: usize| {
            values.each_ref().map(|it| it.as_ref().map_or(0, |it| it[index % it.len()]))
        };
        Some((0..count).map(|index| component(self, at(index))).collect())
    }

    /// Gives an instruction to each family in turn, and defines its result.
    pub(super) fn operation(&mut self, it: Operation) -> Option<()> {
        if self.access_chain(it).is_some() {
            return Some(());
        }
        let families = [
            Self::memory,
            Self::composites,
            Self::integers,
            Self::floats,
            Self::matrices,
            Self::glsl,
            Self::images,
            Self::atomics,
            Self::subgroups,
        ];
        let slots = families.into_iter().find_map(|family| family(self, it))?;
        if it.ty == 0 { Some(()) } else { self.define(it.ty, it.id, &slots).map(drop) }
    }
}
