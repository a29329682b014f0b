//! Writes a skeleton as a SPIR-V 1.3 shader. Equal skeletons give equal words.

use rspirv::dr;
use rspirv::spirv::{LoopControl, SelectionControl, StorageClass, Word};

use super::facts;
use super::shape::{Exit, Kind, Node, Operand, Skeleton, Value};
use super::writer::{Built, Writer};
use crate::index::Table;
use crate::spirv::{Block, Merge};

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
    labels: Table<Block, Word>,
    /// 0 until the value is first mentioned.
    ids: Table<Value, Word>,
    ranges: Table<Value, Option<u32>>,
    needs_initializer: Table<Value, bool>,
}

/// What a block has worked out so far.
#[derive(Default)]
struct Totals {
    /// The fold of what it reads.
    inputs: Option<Word>,
    /// The same with the hash mixed in, which is what decisions depend on.
    state: Option<Word>,
}

impl<'a> Encoder<'a> {
    fn new(skeleton: &'a Skeleton) -> Self {
        let mut writer = Writer::new();
        let labels: Vec<Word> = skeleton.nodes.keys().map(|_| writer.builder.id()).collect();
        Self {
            skeleton,
            writer,
            labels: labels.into(),
            ids: Table::filled(skeleton.kinds.len(), 0),
            ranges: facts::selector_ranges(skeleton),
            needs_initializer: facts::needs_initializer(skeleton),
        }
    }

    fn module(mut self) -> Built<Vec<u32>> {
        let skeleton = self.skeleton;
        let result = skeleton.returns.map_or(self.writer.void, |kind| self.writer.type_of(kind));
        let parameters: Vec<Word> =
            skeleton.parameters.iter().map(|&it| self.type_of(it)).collect();
        let function = self.writer.begin_function(result, &parameters)?;
        for (&value, ty) in skeleton.parameters.iter().zip(parameters) {
            self.ids[value] = self.writer.builder.function_parameter(ty)?;
        }
        skeleton.nodes.keys().try_for_each(|block| self.block(block))?;
        self.writer.builder.end_function()?;

        // A needless call changes verdicts: SPIRV-Cross examines a callee's dead stores, and throws.
        let needs_caller = !skeleton.parameters.is_empty() || skeleton.returns.is_some();
        let main = if needs_caller { self.main(function, result)? } else { function };
        let kills = skeleton.nodes.values().any(|node| node.exit == Exit::Kill);
        Ok(self.writer.finish(main, kills))
    }

    /// Calls `function` with arguments made from the buffer, and folds its result into the hash.
    fn main(&mut self, function: Word, result_type: Word) -> Built<Word> {
        let main = self.writer.begin_function(self.writer.void, &[])?;
        self.writer.builder.begin_block(None)?;
        let mut arguments = Vec::new();
        for &parameter in &self.skeleton.parameters {
            let hash = self.writer.load_hash()?;
            arguments.push(match (self.skeleton.kinds[parameter], self.ranges[parameter]) {
                (Kind::Integer, None) => self.writer.derive(None, hash)?,
                (_, range) => self.writer.decide(None, hash, range)?,
            });
        }
        let result = self.writer.builder.function_call(result_type, None, function, arguments)?;
        if let Some(kind) = self.skeleton.returns {
            let input = self.writer.read(kind, result)?;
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

    fn type_of(&self, value: Value) -> Word {
        self.writer.type_of(self.skeleton.kinds[value])
    }

    fn block(&mut self, block: Block) -> Built {
        let node = &self.skeleton.nodes[block];
        self.writer.builder.begin_block(Some(self.labels[block]))?;
        for phi in &node.phis {
            let (kind, range) = (self.skeleton.kinds[phi.value], self.ranges[phi.value]);
            let input = |&(input, from)| (self.operand(input, kind, range), self.labels[from]);
            let inputs: Vec<(Word, Word)> = phi.inputs.iter().map(input).collect();
            let (ty, id) = (self.type_of(phi.value), self.id(phi.value));
            self.writer.builder.phi(ty, Some(id), inputs)?;
        }
        let mut totals = self.body(node)?;
        self.exit(node, &mut totals)
    }

    fn operand(&mut self, operand: Operand, kind: Kind, range: Option<u32>) -> Word {
        match operand {
            Operand::Value(value) => self.id(value),
            Operand::Constant(value) => self.writer.constant(kind, value),
            _ if kind == Kind::Boolean => self.writer.constant(kind, 1),
            _ => self.writer.numbered(range),
        }
    }

    fn body(&mut self, node: &Node) -> Built<Totals> {
        let kinds = &self.skeleton.kinds;
        for &variable in node.defines.iter().filter(|&&value| kinds[value] == Kind::Variable) {
            let initializer = self.needs_initializer[variable].then(|| self.writer.numbered(None));
            let (ty, id) = (self.type_of(variable), self.id(variable));
            self.writer.builder.variable(ty, Some(id), StorageClass::Function, initializer);
        }

        let mut totals = Totals::default();
        for &value in &node.reads {
            let (total, id) = (self.total(&totals), self.id(value));
            let input = self.writer.read(kinds[value], id)?;
            totals.inputs = Some(self.writer.fold(total, input)?);
        }
        if node.traces {
            let total = self.total(&totals);
            let hash = self.writer.trace(total)?;
            totals = Totals { inputs: Some(hash), state: Some(hash) };
        }
        for &value in &node.defines {
            self.define(value, &mut totals)?;
        }
        for &target in &node.writes {
            let (total, pointer) = (self.total(&totals), self.id(target));
            let value = self.writer.derive(None, total)?;
            self.writer.store(pointer, value)?;
        }

        let is_empty = totals.inputs.is_none() && node.defines.is_empty() && node.writes.is_empty();
        if node.operates && is_empty {
            let total = self.total(&totals);
            self.writer.derive(None, total)?;
        }
        Ok(totals)
    }

    fn total(&mut self, totals: &Totals) -> Word {
        totals.inputs.unwrap_or_else(|| self.writer.numbered(None))
    }

    fn define(&mut self, value: Value, totals: &mut Totals) -> Built<Word> {
        let id = self.id(value);
        match (self.skeleton.kinds[value], self.ranges[value]) {
            (Kind::Variable, _) => Ok(id),
            (Kind::Pointer, _) => self.writer.cell(id),
            (Kind::Integer, None) => {
                let total = self.total(totals);
                self.writer.derive(Some(id), total)
            }
            (_, range) => self.decide(Some(id), range, totals),
        }
    }

    fn decide(&mut self, id: Option<Word>, range: Option<u32>, totals: &mut Totals) -> Built<Word> {
        let state = match (totals.state, totals.inputs) {
            (Some(state), _) => state,
            (None, None) => self.writer.load_hash()?,
            (None, Some(inputs)) => {
                let hash = self.writer.load_hash()?;
                self.writer.fold(hash, inputs)?
            }
        };
        totals.state = Some(state);
        self.writer.decide(id, state, range)
    }

    fn exit(&mut self, node: &Node, totals: &mut Totals) -> Built {
        let labels: Vec<Word> = node.exit.targets().iter().map(|&to| self.labels[to]).collect();
        let range = Some(labels.len() as u32);
        let operand = match (&node.exit, self.skeleton.returns) {
            (Exit::Conditional(Operand::Decision, _), _) => Some(self.decide(None, None, totals)?),
            (Exit::Switch(Operand::Decision, _), _) => Some(self.decide(None, range, totals)?),
            (&Exit::Conditional(condition, _), _) => {
                Some(self.operand(condition, Kind::Boolean, None))
            }
            (&Exit::Switch(selector, _), _) => Some(self.operand(selector, Kind::Integer, range)),
            (&Exit::Return(value), Some(kind)) => Some(self.operand(value, kind, None)),
            _ => None,
        };
        self.merge(node.merge)?;

        let builder = &mut self.writer.builder;
        match (&node.exit, operand, labels.as_slice()) {
            (Exit::Branch(_), _, &[target]) => builder.branch(target),
            (Exit::Conditional(..), Some(condition), &[if_true, if_false]) => {
                builder.branch_conditional(condition, if_true, if_false, [])
            }
            (Exit::Switch(..), Some(selector), &[ref cases @ .., default]) => {
                let literals = (0..).map(dr::Operand::LiteralBit32);
                builder.switch(selector, default, literals.zip(cases.iter().copied()))
            }
            (Exit::Return(_), Some(value), _) => builder.ret_value(value),
            (Exit::Return(_), None, _) => builder.ret(),
            (Exit::Kill, ..) => builder.kill(),
            _ => builder.unreachable(),
        }
    }

    fn merge(&mut self, merge: Option<Merge>) -> Built {
        let (builder, labels) = (&mut self.writer.builder, &self.labels);
        match merge {
            None => Ok(()),
            Some(Merge::Selection { merge }) => {
                builder.selection_merge(labels[merge], SelectionControl::NONE)
            }
            Some(Merge::Loop { merge, continue_target }) => {
                builder.loop_merge(labels[merge], labels[continue_target], LoopControl::NONE, [])
            }
        }
    }
}
