//! Reduces a function to its skeleton.

use std::collections::BTreeMap;

use rspirv::spirv::Op;
use rustc_hash::FxHashMap;

use super::shape::{Exit, Kind, Node, Operand, Phi, Skeleton, Value};
use super::usage::{self, Site, Usage};
use crate::flow::Function;
use crate::index::Table;
use crate::spirv::{Block, Id, Instruction, Merge, Module, Terminator};

/// One of SPIR-V's universal limits.
const MAX_PARAMETERS: usize = 255;

impl Skeleton {
    /// The skeleton of a function that keeps the structure rules. Any other has no valid one.
    pub(crate) fn of(function: &Function) -> Option<Self> {
        function.is_structured().then(|| Extractor::new(function).skeleton())
    }
}

/// What a function has that its skeleton lacks, and that tools are known to stumble over.
pub(crate) fn removed_features(function: &Function) -> Vec<String> {
    let (module, mut features) = (function.module(), Vec::new());
    for block in function.blocks() {
        let last = function.terminator_instruction(block);
        let is_kept =
            [Op::Return, Op::ReturnValue, Op::Kill, Op::Unreachable].map(|op| last.is(op));
        let feature = match function.terminator(block) {
            Terminator::Switch if module.cases(last).any(|(literal, _)| literal.len() > 1) => {
                "a 64-bit selector".to_owned()
            }
            Terminator::Stop if !is_kept.contains(&true) => last.name(),
            _ => continue,
        };
        if !features.contains(&feature) {
            features.push(feature);
        }
    }
    features
}

struct Extractor<'a> {
    module: &'a Module<'a>,
    function: &'a Function<'a>,
    header: Instruction<'a>,
    usage: Usage,
    values: FxHashMap<Id, Value>,
    kinds: Table<Value, Kind>,
    nodes: Table<Block, Node>,
}

impl<'a> Extractor<'a> {
    fn new(function: &'a Function<'a>) -> Self {
        let module = function.module();
        Self {
            module,
            function,
            header: module.at(function.body().span.start),
            usage: usage::survey(function),
            values: FxHashMap::default(),
            kinds: Table::with_capacity(0),
            nodes: Table::filled(function.block_count(), Node::default()),
        }
    }

    fn skeleton(mut self) -> Skeleton {
        let entry = self.function.data(Block::ENTRY).start;
        let parameters = self.module.between(self.header.end(), entry);
        let mut parameters = self.values_for(parameters.filter(|it| it.is(Op::FunctionParameter)));
        for block in self.function.blocks() {
            for phi in self.function.instructions(block).filter(|each| each.is(Op::Phi)) {
                self.values.insert(phi.id(2), self.kinds.push(self.scalar_kind(phi.id(1))));
            }
            let operations = self.function.instructions(block).filter(|each| !each.is(Op::Phi));
            self.nodes[block].defines = self.values_for(operations);
        }
        self.place_reads_and_writes();
        for block in self.function.blocks() {
            let phis = self
                .function
                .instructions(block)
                .filter(|each| each.is(Op::Phi))
                .map(|phi| self.phi(phi));
            let (phis, exit) = (phis.collect(), self.exit(block, &mut parameters));
            let (node, data) = (&mut self.nodes[block], self.function.data(block));
            (node.phis, node.exit, node.merge) = (phis, exit, data.merge);
            (node.operates, node.traces) = (data.has_operations, self.usage.traces[block]);
        }
        let result = self.header.id(1);
        let returns = (!self.is_defined_by(result, Op::TypeVoid)).then(|| self.scalar_kind(result));
        Skeleton { kinds: self.kinds, parameters, returns, nodes: self.nodes }
    }

    fn target(&self, label: Id) -> Block {
        self.function.block_of(label).expect("the reader resolved every label")
    }

    fn is_defined_by(&self, id: Id, op: Op) -> bool {
        self.module.defining_instruction(id).is_some_and(|definition| definition.is(op))
    }

    fn scalar_kind(&self, ty: Id) -> Kind {
        if self.is_defined_by(ty, Op::TypeBool) { Kind::Boolean } else { Kind::Integer }
    }

    /// A value for each group of results that have the same kind and the same uses.
    fn values_for(&mut self, definitions: impl Iterator<Item = Instruction<'a>>) -> Vec<Value> {
        let mut groups: BTreeMap<(Kind, &[Site]), Vec<Id>> = BTreeMap::new();
        for definition in definitions {
            let Some(id) = self.module.result(definition) else { continue };
            let Some(sites) = self.usage.sites.get(&id) else { continue };
            if let Some(kind) = self.kind(definition, sites) {
                groups.entry((kind, sites)).or_default().push(id);
            }
        }
        let mut values = Vec::new();
        for ((kind, _), ids) in groups {
            let value = self.kinds.push(kind);
            self.values.extend(ids.into_iter().map(|id| (id, value)));
            values.push(value);
        }
        values
    }

    /// What a result that has uses becomes, if it stays.
    fn kind(&self, definition: Instruction, sites: &[Site]) -> Option<Kind> {
        let ty = definition.id(1);
        let is_accessed = |site: &Site| matches!(site, Site::Read(_) | Site::Write(_));
        if self.module.is_variable(definition) {
            let is_local =
                |site| [Site::Read(Block::ENTRY), Site::Write(Block::ENTRY)].contains(site);
            (!sites.iter().all(is_local)).then_some(Kind::Variable)
        } else if definition.is(Op::FunctionParameter) {
            Some(self.scalar_kind(ty))
        } else if self.is_defined_by(ty, Op::TypePointer) && sites.iter().all(is_accessed) {
            Some(Kind::Pointer)
        } else {
            Some(self.scalar_kind(ty))
        }
    }

    fn place_reads_and_writes(&mut self) {
        for (id, sites) in &self.usage.sites {
            let Some(&value) = self.values.get(id) else { continue };
            let is_memory = matches!(self.kinds[value], Kind::Variable | Kind::Pointer);
            for &site in sites {
                match site {
                    Site::Write(block) if is_memory => self.nodes[block].writes.push(value),
                    Site::Read(block) | Site::Write(block) => self.nodes[block].reads.push(value),
                    Site::Exit(_) | Site::Phi(..) => {}
                }
            }
        }
        for list in self.nodes.values_mut().flat_map(|node| [&mut node.reads, &mut node.writes]) {
            list.sort_unstable();
            list.dedup();
        }
    }

    fn phi(&self, phi: Instruction) -> Phi {
        let value = self.values[&phi.id(2)];
        let input = |&[input, parent]: &[u32; 2]| {
            (self.operand(Id(input), self.kinds[value]), self.target(Id(parent)))
        };
        Phi { value, inputs: phi.words()[3..].as_chunks().0.iter().map(input).collect() }
    }

    /// An operand of the given kind, which is a constant if `id` is a value of another.
    fn operand(&self, id: Id, kind: Kind) -> Operand {
        let is_false = [Op::ConstantFalse, Op::ConstantNull].map(|op| self.is_defined_by(id, op));
        match self.values.get(&id) {
            Some(&value) if self.kinds[value] == kind => Operand::Value(value),
            _ if kind == Kind::Boolean => Operand::Constant((!is_false.contains(&true)).into()),
            _ => Operand::Numbered,
        }
    }

    fn exit(&mut self, block: Block, parameters: &mut Vec<Value>) -> Exit {
        let last = self.function.terminator_instruction(block);
        let successors = self.function.successors(block);
        match self.function.terminator(block) {
            Terminator::Branch => Exit::Branch(successors[0]),
            Terminator::Conditional => {
                let condition = self.chooser(block, last, Kind::Boolean, parameters);
                Exit::Conditional(condition, [successors[0], successors[1]])
            }
            Terminator::Switch => {
                let labels = self.module.cases(last).map(|(_, label)| label).chain([last.id(2)]);
                let targets = labels.map(|label| self.target(label)).collect();
                Exit::Switch(self.chooser(block, last, Kind::Integer, parameters), targets)
            }
            Terminator::Stop if last.is(Op::Return) => Exit::Return(Operand::Numbered),
            Terminator::Stop if last.is(Op::ReturnValue) => {
                Exit::Return(self.operand(last.id(1), self.scalar_kind(self.header.id(1))))
            }
            Terminator::Stop if last.is(Op::Unreachable) => Exit::Unreachable,
            Terminator::Stop => Exit::Kill,
        }
    }

    /// The condition or selector of the branch `last`.
    fn chooser(
        &mut self,
        block: Block,
        last: Instruction<'a>,
        kind: Kind,
        parameters: &mut Vec<Value>,
    ) -> Operand {
        let id = last.id(1);
        let Some(global) =
            self.module.defining_instruction(id).filter(|_| !self.values.contains_key(&id))
        else {
            return self.operand(id, kind);
        };
        match global.op() {
            Some(Op::Constant | Op::ConstantNull) if kind == Kind::Integer => {
                let constant = global.words()[3..].iter().chain([&0, &0]);
                let differs =
                    |literal: &[u32]| literal.iter().zip(constant.clone()).any(|(a, b)| a != b);
                let ahead = self.module.cases(last).take_while(|(literal, _)| differs(literal));
                Operand::Constant(ahead.count() as u32)
            }
            Some(Op::ConstantTrue | Op::ConstantFalse | Op::ConstantNull | Op::Undef) => {
                self.operand(id, kind)
            }
            _ => self.specialized(block, kind, parameters),
        }
    }

    /// A branch on a specialization constant can go either way, so its block makes a decision.
    /// But that puts code into the block, and some structurizers split only the headers that hold
    /// code. Where such a split could change their outcome, the block has to stay empty.
    fn specialized(&mut self, block: Block, kind: Kind, parameters: &mut Vec<Value>) -> Operand {
        let data = self.function.data(block);
        if data.has_operations || !matches!(data.merge, Some(Merge::Selection { .. })) {
            Operand::Decision
        } else if self.function.is_merge_block(block) && parameters.len() < MAX_PARAMETERS {
            let parameter = self.kinds.push(kind);
            parameters.push(parameter);
            Operand::Value(parameter)
        } else if self.function.is_merge_block(block) || data.phis > 0 {
            // MLIR refuses a header of phis alone, and takes any constant for code.
            Operand::Numbered
        } else {
            Operand::Decision
        }
    }
}
