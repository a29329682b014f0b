//! Writes a skeleton as a SPIR-V shader. Equal skeletons give equal words.

use rspirv::dr;
use rspirv::spirv::{LoopControl, SelectionControl, StorageClass, Word};
use rustc_hash::FxHashMap;

use super::facts;
use super::shape::{BlockShape, Exit, Header, Operand, Skeleton};
use super::value_type::{Value, ValueType};
use super::values::{Definition, Totals};
use super::writer::{Built, Range, Writer};
use crate::index::IndexVec;
use crate::spirv::{Block, unstructured};

/// The literal of each loop control that has one. Each is true of any loop.
const LOOP_PARAMETERS: [(LoopControl, u32); 6] = [
    (LoopControl::DEPENDENCY_LENGTH, 1),
    (LoopControl::MIN_ITERATIONS, 0),
    (LoopControl::MAX_ITERATIONS, i32::MAX.cast_unsigned()),
    (LoopControl::ITERATION_MULTIPLE, 1),
    (LoopControl::PEEL_COUNT, 1),
    (LoopControl::PARTIAL_COUNT, 2),
];
const BRANCH_WEIGHTS: [u32; 2] = [3, 1];

impl Skeleton {
    /// A module whose first function is the skeleton. If that takes or returns values, a second
    /// function calls it, and is the entry point.
    pub(crate) fn encode(&self) -> Vec<u32> {
        Encoder::new(self).module().expect("each instruction is written inside a block")
    }
}

struct Encoder<'a> {
    skeleton: &'a Skeleton,
    writer: Writer,
    labels: IndexVec<Block, Word>,
    /// 0 until the value is first mentioned.
    ids: IndexVec<Value, Word>,
    ranges: IndexVec<Value, Option<Range>>,
    needs_initializer: IndexVec<Value, bool>,
    /// No pointer is a constant, so a block makes one for each phi to which it gives a constant.
    spare_pointers: FxHashMap<Block, Vec<(Value, Word)>>,
}

impl<'a> Encoder<'a> {
    fn new(skeleton: &'a Skeleton) -> Self {
        let mut writer = Writer::new();
        let labels = skeleton.nodes.keys().map(|_| writer.builder.id()).collect();
        let mut spare_pointers: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let phis = skeleton.nodes.values().flat_map(|node| &node.phis);
        for phi in phis.filter(|phi| skeleton.types[phi.value] == ValueType::CELL) {
            for &(_, from) in phi.inputs.iter().filter(|(input, _)| input.value().is_none()) {
                spare_pointers.entry(from).or_default().push((phi.value, writer.builder.id()));
            }
        }
        Self {
            skeleton,
            writer,
            labels,
            ids: IndexVec::filled(skeleton.types.len(), 0),
            ranges: facts::selector_ranges(skeleton),
            needs_initializer: facts::needs_initializer(skeleton),
            spare_pointers,
        }
    }

    fn module(mut self) -> Built<Vec<u32>> {
        let skeleton = self.skeleton;
        let result =
            skeleton.returns.map_or(self.writer.void, |value_type| self.writer.type_of(value_type));
        let parameters: Vec<Word> =
            skeleton.parameters.iter().map(|&it| self.type_of(it)).collect();
        let function = self.writer.begin_function(result, &parameters)?;
        for (&value, ty) in skeleton.parameters.iter().zip(parameters) {
            self.ids[value] = self.writer.builder.function_parameter(ty)?;
            self.decorate(value);
        }
        skeleton.nodes.keys().try_for_each(|block| self.block(block))?;
        self.writer.builder.end_function()?;

        // A needless call changes verdicts: SPIRV-Cross examines a callee's dead stores, and throws.
        let needs_caller = !skeleton.parameters.is_empty() || skeleton.returns.is_some();
        let main = if needs_caller { self.main(function, result)? } else { function };
        let stop = skeleton.nodes.values().find_map(|node| match node.exit {
            Exit::Stop(stop) => Some(stop),
            _ => None,
        });
        if !skeleton.is_structured {
            self.writer.builder.source_extension(unstructured::MARK);
        }
        Ok(self.writer.finish(main, stop, &skeleton.kinds()))
    }

    /// Calls `function` with arguments made from the buffer, and folds its result into the hash.
    fn main(&mut self, function: Word, result_type: Word) -> Built<Word> {
        let main = self.writer.begin_function(self.writer.void, &[])?;
        self.writer.builder.begin_block(None)?;
        let mut arguments = Vec::new();
        for &parameter in &self.skeleton.parameters {
            let mut totals = Totals::of_hash(self.writer.load_hash(None)?);
            let (id, value_type) = (self.writer.builder.id(), self.skeleton.types[parameter]);
            let argument =
                Definition { id, value_type, range: self.ranges[parameter], source: None };
            arguments.push(self.writer.define(argument, &mut totals)?);
        }
        let result = self.writer.builder.function_call(result_type, None, function, arguments)?;
        if let Some(value_type) = self.skeleton.returns {
            let input = self.writer.read(value_type, result)?;
            self.writer.trace(input)?;
        }
        self.writer.builder.ret()?;
        self.writer.builder.end_function()?;
        Ok(main)
    }

    fn id(&mut self, value: Value) -> Word {
        if self.ids[value] == 0 {
            self.ids[value] = self.writer.builder.id();
        }
        self.ids[value]
    }

    fn type_of(&mut self, value: Value) -> Word {
        self.writer.type_of(self.skeleton.types[value])
    }

    /// For a parameter or a phi. Any other value is decorated as it is defined.
    fn decorate(&mut self, value: Value) {
        if self.skeleton.types[value] == ValueType::Relaxed {
            self.writer.relax(self.ids[value]);
        }
    }

    fn block(&mut self, block: Block) -> Built {
        let node = &self.skeleton.nodes[block];
        self.writer.builder.begin_block(Some(self.labels[block]))?;
        for phi in &node.phis {
            let (value_type, range) = (self.skeleton.types[phi.value], self.ranges[phi.value]);
            let input = |&(input, from)| {
                let spare = self
                    .spare_pointers
                    .get(&from)
                    .into_iter()
                    .flatten()
                    .find(|it| it.0 == phi.value);
                (
                    spare.map(|it| it.1).unwrap_or_else(|| self.operand(input, value_type, range)),
                    self.labels[from],
                )
            };
            let inputs: Vec<(Word, Word)> = phi.inputs.iter().map(input).collect();
            let (ty, id) = (self.type_of(phi.value), self.id(phi.value));
            self.writer.builder.phi(ty, Some(id), inputs)?;
            self.decorate(phi.value);
        }
        let mut totals = self.body(node)?;
        for &(_, id) in self.spare_pointers.get(&block).into_iter().flatten() {
            self.writer.define(
                Definition { id, value_type: ValueType::CELL, range: None, source: None },
                &mut totals,
            )?;
        }
        self.exit(node, &mut totals)
    }

    fn operand(&mut self, operand: Operand, value_type: ValueType, range: Option<Range>) -> Word {
        match operand {
            Operand::Value(value) => self.id(value),
            Operand::Constant(position) => self
                .writer
                .constant(value_type, range.map_or(0, |it| it.first).wrapping_add(position.into())),
            Operand::Undefined => self.writer.undefined(),
            _ if value_type == ValueType::Boolean => self.writer.constant(value_type, 1),
            _ => self.writer.numbered(value_type, range),
        }
    }

    fn body(&mut self, node: &BlockShape) -> Built<Totals> {
        let types = &self.skeleton.types;
        for &variable in node.defines.iter().filter(|&&value| types[value] == ValueType::Variable) {
            let initializer = self.needs_initializer[variable]
                .then(|| self.writer.numbered(ValueType::Integer, None));
            let (ty, id) = (self.type_of(variable), self.id(variable));
            self.writer.builder.variable(ty, Some(id), StorageClass::Function, initializer);
        }

        let mut totals = Totals::default();
        // A tool may put off a load until its use. That goes wrong only where nothing needs the value
        // after the store to its place, so one that is stored back there goes nowhere else.
        let is_stored_back = |value: &Value| matches!(types[*value], ValueType::Loaded(Some(place)) if node.writes.contains(&place));
        for &value in node.reads.iter().filter(|value| !is_stored_back(value)) {
            let id = self.id(value);
            let input = self.writer.read(types[value], id)?;
            self.writer.take_in(input, &mut totals)?;
        }
        let (composites, places): (Vec<Value>, Vec<Value>) = node
            .writes
            .iter()
            .partition(|&&value| matches!(types[value], ValueType::Composite { .. }));
        for &composite in &composites {
            let id = self.id(composite);
            self.writer.insert_into(types[composite], id, &mut totals)?;
        }
        if node.traces {
            let total = self.writer.total(&totals);
            let mut hash = self.writer.trace(total)?;
            if node.reads.iter().any(|&value| types[value] == ValueType::Loaded(None)) {
                hash = self.writer.load_hash(None)?;
            }
            totals = Totals::of_hash(hash);
        }
        for &value in &node.defines {
            let value_type = types[value];
            let source = match value_type {
                ValueType::Loaded(variable) => variable,
                _ => composites.iter().copied().find(|&it| types[it].class() == value_type.class()),
            };
            let (id, source) = (self.id(value), source.map(|source| self.id(source)));
            self.writer.define(
                Definition { id, value_type, range: self.ranges[value], source },
                &mut totals,
            )?;
        }
        for &place in &places {
            let mut own = totals;
            for &value in
                node.reads.iter().filter(|&&it| types[it] == ValueType::Loaded(Some(place)))
            {
                let id = self.id(value);
                self.writer.take_in(id, &mut own)?;
            }
            let id = self.id(place);
            self.writer.write(types[place], id, &own)?;
        }

        let defines_nothing =
            node.defines.iter().all(|&value| types[value] == ValueType::Undefined);
        if node.operates && totals.inputs.is_none() && defines_nothing && places.is_empty() {
            self.writer.derive(None, &totals)?;
        }
        Ok(totals)
    }

    /// A condition or a selector.
    fn chooser(
        &mut self,
        operand: Operand,
        value_type: ValueType,
        range: Option<Range>,
        totals: &mut Totals,
    ) -> Built<Word> {
        match operand {
            Operand::Decision => self.writer.choose(None, value_type, range, totals),
            _ => Ok(self.operand(operand, value_type, range)),
        }
    }

    fn exit(&mut self, node: &BlockShape, totals: &mut Totals) -> Built {
        match node.exit {
            Exit::Branch(target) => {
                self.merge(node.header)?;
                self.writer.builder.branch(self.labels[target])
            }
            Exit::Conditional(condition, targets) => {
                let condition = self.chooser(condition, ValueType::Boolean, None, totals)?;
                self.merge(node.header)?;
                let [if_true, if_false] = targets.map(|target| self.labels[target]);
                let weights = BRANCH_WEIGHTS.into_iter().filter(|_| node.is_weighted);
                self.writer.builder.branch_conditional(condition, if_true, if_false, weights)
            }
            Exit::Switch(selector, ref targets, literals) => {
                // Switches that share a selector share its literals.
                let shared = selector.value().and_then(|value| self.ranges[value]);
                let range =
                    shared.unwrap_or(Range { count: targets.len() as u32, first: literals.first });
                let selector =
                    self.chooser(selector, literals.width.value_type(), Some(range), totals)?;
                self.merge(node.header)?;
                let (&default, cases) = targets.split_last().expect("a switch has a default");
                let cases = (0..).zip(cases).map(|(position, &target)| {
                    let literal = match literals.width.extended(range.first.wrapping_add(position))
                    {
                        wide if literals.width.bits == 64 => dr::Operand::LiteralBit64(wide),
                        narrow => dr::Operand::LiteralBit32(narrow as u32),
                    };
                    (literal, self.labels[target])
                });
                self.writer.builder.switch(selector, self.labels[default], cases)
            }
            Exit::Return(value) => {
                match self.skeleton.returns.map(|value_type| self.operand(value, value_type, None))
                {
                    Some(value) => self.writer.builder.ret_value(value),
                    None => self.writer.builder.ret(),
                }
            }
            Exit::Stop(stop) => self.writer.stop(stop),
            Exit::Unreachable => self.writer.builder.unreachable(),
        }
    }

    fn merge(&mut self, header: Option<Header>) -> Built {
        let Some(Header { merge, continue_target, control }) = header else { return Ok(()) };
        let (builder, merge) = (&mut self.writer.builder, self.labels[merge]);
        let Some(continue_target) = continue_target else {
            return builder.selection_merge(merge, SelectionControl::from_bits_retain(control));
        };
        let control = LoopControl::from_bits_retain(control);
        let parameters = LOOP_PARAMETERS.into_iter().filter(|&(bit, _)| control.contains(bit));
        let parameters = parameters.map(|(_, literal)| dr::Operand::LiteralBit32(literal));
        builder.loop_merge(merge, self.labels[continue_target], control, parameters)
    }
}
