//! A module, taken apart as far as all its entry points share it.

use std::collections::BTreeMap;

use rspirv::spirv::{Decoration, ExecutionModel, MAGIC_NUMBER, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::code::Code;
use super::decorations::Decorations;
use super::functions;
use crate::interpret::program::{Launch, Program};
use crate::interpret::value::Scalar;

const MAX_ENTRY_POINTS: usize = 1 << 10;

/// An opcode and its operands.
pub(super) type Instruction<'a> = (u16, &'a [u32]);

/// By `SpecId`, the bits that a constant has in place of its default.
pub(crate) type Specialization = BTreeMap<u32, u64>;

pub(crate) struct EntryPoint<'a> {
    pub(crate) name: String,
    pub(crate) stage: ExecutionModel,
    pub(crate) function: u32,
    pub(super) interface: &'a [u32],
}

/// A constant that a pipeline may set.
#[derive(Clone, Copy)]
pub(crate) struct SpecConstant {
    pub(crate) spec_id: u32,
    pub(crate) scalar: Scalar,
    pub(crate) default: u64,
}

pub(crate) struct Shader<'a> {
    pub(super) globals: Vec<Instruction<'a>>,
    /// In order, each from its `OpFunction`.
    functions: Vec<Vec<Instruction<'a>>>,
    positions: FxHashMap<u32, usize>,
    entry_points: Vec<EntryPoint<'a>>,
    pub(super) decorations: Decorations,
}

pub(super) fn known<'a>(instructions: &[Instruction<'a>]) -> impl Iterator<Item = (Op, &'a [u32])> {
    instructions.iter().filter_map(|&(code, operands)| Some((Op::from_u32(code.into())?, operands)))
}

/// The string that these words start with, and the words after it.
pub(super) fn string(words: &[u32]) -> (String, &[u32]) {
    let bytes = words.iter().flat_map(|word| word.to_le_bytes());
    let bytes = Vec::from_iter(bytes.take_while(|&byte| byte != 0));
    (String::from_utf8_lossy(&bytes).into(), words.get(bytes.len() / 4 + 1..).unwrap_or_default())
}

/// Each error says what is amiss, as the rest of a sentence about the module.
impl<'a> Shader<'a> {
    pub(crate) fn read(words: &'a [u32]) -> Result<Self, &'static str> {
        const UNREADABLE: &str = "cannot be read";
        let [MAGIC_NUMBER, _, _, _, _, rest @ ..] = words else { return Err(UNREADABLE) };
        let (mut rest, mut globals) = (rest, Vec::new());
        let (mut functions, mut positions) = (Vec::<Vec<_>>::new(), FxHashMap::default());
        while let Some(&first) = rest.first() {
            let (instruction, after) =
                rest.split_at_checked((first >> 16) as usize).ok_or(UNREADABLE)?;
            let (opcode, operands) = (first as u16, instruction.get(1..).ok_or(UNREADABLE)?);
            if opcode == Op::Function as u16 {
                positions.insert(*operands.get(1).ok_or(UNREADABLE)?, functions.len());
                functions.push(Vec::new());
            }
            functions.last_mut().unwrap_or(&mut globals).push((opcode, operands));
            rest = after;
        }
        let mut entry_points = Vec::new();
        for (op, operands) in known(&globals) {
            if let (Op::EntryPoint, &[stage, function, ref rest @ ..]) = (op, operands) {
                let stage = ExecutionModel::from_u32(stage).ok_or("has a stage that is unknown")?;
                let (name, interface) = string(rest);
                entry_points.push(EntryPoint { name, stage, function, interface });
            }
        }
        if entry_points.len() > MAX_ENTRY_POINTS {
            return Err("has too many entry points");
        }
        let decorations = Decorations::of(&globals).ok_or("is too large to run")?;
        Ok(Self { globals, functions, positions, entry_points, decorations })
    }

    pub(crate) fn entry_points(&self) -> &[EntryPoint<'a>] {
        &self.entry_points
    }

    /// With the defaults of its specialization constants.
    pub(crate) fn launch(&self, entry_point: &EntryPoint) -> Launch {
        Code::new(self, entry_point, &Specialization::new()).launch
    }

    pub(crate) fn spec_constants(&self, entry_point: &EntryPoint) -> Vec<SpecConstant> {
        let (code, mut constants) =
            (Code::new(self, entry_point, &Specialization::new()), Vec::new());
        for (op, operands) in known(&self.globals) {
            if let (Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse, &[_, id, ..]) =
                (op, operands)
                && let Some(spec_id) = self.decorations.get(id, Decoration::SpecId)
                && let Some((value, default)) = code.value(id).zip(code.constant(id))
            {
                constants.push(SpecConstant { spec_id, scalar: value.scalar, default });
            }
        }
        constants
    }

    pub(crate) fn compile(
        &self,
        entry_point: &EntryPoint,
        specialization: &Specialization,
    ) -> Result<Program, &'static str> {
        let code = Code::new(self, entry_point, specialization);
        if code.has_bad_length && !specialization.is_empty() {
            return Err("is invalid with these specialization constants");
        }
        functions::translate(code, &self.called_from(entry_point.function), entry_point.function)
    }

    /// The function and all that it calls, in the module's order.
    fn called_from(&self, function: u32) -> Vec<&[Instruction<'a>]> {
        let (mut reached, mut waiting) = (FxHashSet::default(), vec![function]);
        while let Some(function) = waiting.pop() {
            if let Some(&position) = self.positions.get(&function).filter(|&&it| reached.insert(it))
            {
                let calls =
                    self.functions[position].iter().filter(|it| it.0 == Op::FunctionCall as u16);
                waiting.extend(calls.filter_map(|(_, operands)| operands.get(2)));
            }
        }
        let mut positions = Vec::from_iter(reached);
        positions.sort_unstable();
        positions.into_iter().map(|position| self.functions[position].as_slice()).collect()
    }
}
