//! Reduces a function to its skeleton.

use std::collections::BTreeMap;

use rspirv::spirv::Op;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::classify::Classifier;
use super::loads::Loads;
use super::shape::{BlockShape, Exit, Operand, Phi, Skeleton};
use super::usage::{self, Site, Usage};
use super::value_type::{Value, ValueType};
use super::{marker, marks, progress};
use crate::flow::Function;
use crate::index::IndexVec;
use crate::spirv::{Block, Id, Instruction, Merge, Module, Terminator};

/// One of SPIR-V's universal limits.
const MAX_PARAMETERS: usize = 255;

impl Skeleton {
    pub(crate) fn of(function: &Function) -> Self {
        let (module, usage) = (function.module(), &usage::survey(function));
        let extractor = Extractor {
            module,
            function,
            usage,
            classifier: Classifier::new(function, usage),
            loads: Loads::new(function, usage),
            values: FxHashMap::with_capacity_and_hasher(usage.sites.len(), FxBuildHasher),
            twins: FxHashMap::default(),
            types: IndexVec::default(),
            nodes: IndexVec::filled(function.block_count(), BlockShape::default()),
        };
        let mut skeleton = extractor.skeleton();
        // The skeleton of a skeleton is itself, whatever its loops do.
        if marker(module).is_none() {
            progress::let_loops_repeat(&mut skeleton);
        }
        skeleton
    }
}

struct Extractor<'a> {
    module: &'a Module<'a>,
    function: &'a Function<'a>,
    usage: &'a Usage,
    classifier: Classifier<'a>,
    loads: Loads<'a>,
    values: FxHashMap<Id, Value>,
    /// A phi that takes an `OpUndef` becomes two: one that is always defined and can be checked,
    /// and this twin, which has the `OpUndef` and the same readers.
    twins: FxHashMap<Id, Value>,
    types: IndexVec<Value, ValueType>,
    nodes: IndexVec<Block, BlockShape>,
}

impl<'a> Extractor<'a> {
    fn skeleton(mut self) -> Skeleton {
        let (module, function) = (self.module, self.function);
        let header = module.at(function.body().span.start);
        let result = header.id(1);
        let returns = (!self.is_defined_by(result, Op::TypeVoid))
            .then(|| self.classifier.result_type(result));
        let parameters = module.between(header.end(), function.data(Block::ENTRY).start);
        let mut parameters =
            self.values_for(Block::ENTRY, parameters.filter(|it| it.is(Op::FunctionParameter)));
        function.blocks().for_each(|block| self.define(block));
        self.place_reads_and_writes();

        let stop = marks::stops(function);
        for block in function.blocks() {
            let phis = function.instructions(block).filter(|each| each.is(Op::Phi));
            let phis = phis.flat_map(|phi| self.phis(phi)).collect();
            let last = function.terminator_instruction(block);
            let exit = self
                .exit(block, returns, &mut parameters)
                .unwrap_or_else(|| Exit::Stop(stop(last)));
            let is_kept_undef = |it: Instruction| {
                it.is(Op::Undef) && self.value_type_of(it.id(2)) == Some(ValueType::Undefined)
            };
            let mut code =
                function.instructions(block).filter(|&it| !it.is(Op::Phi) && !module.is_debug(it));
            let operates = code.any(|it| !is_kept_undef(it));
            let node = &mut self.nodes[block];
            (node.phis, node.exit, node.header) = (phis, exit, marks::header(function, block));
            (node.operates, node.traces) = (operates, self.usage.traces[block]);
            node.is_weighted = last.is(Op::BranchConditional) && last.words().len() > 4;
        }
        let is_structured = function.is_structured();
        Skeleton { types: self.types, parameters, returns, nodes: self.nodes, is_structured }
    }

    fn target(&self, label: Id) -> Block {
        self.function.block_of(label).expect("the reader resolved every label")
    }

    fn is_defined_by(&self, id: Id, op: Op) -> bool {
        self.module.defining_instruction(id).is_some_and(|definition| definition.is(op))
    }

    fn value_type_of(&self, id: Id) -> Option<ValueType> {
        self.values.get(&id).map(|&value| self.types[value])
    }

    /// Numbers the block's phis and values. Variables come first, as other types name them.
    fn define(&mut self, block: Block) {
        let (module, function) = (self.module, self.function);
        for phi in function.instructions(block).filter(|each| each.is(Op::Phi)) {
            let id = phi.id(2);
            let is_undefined =
                phi.words()[3..].iter().any(|&it| self.is_defined_by(Id(it), Op::Undef));
            if !is_undefined || self.usage.unmasked.contains(&id) {
                self.values.insert(id, self.types.push(self.classifier.value_type(phi)));
            }
            if is_undefined {
                self.twins.insert(id, self.types.push(ValueType::Undefined));
            }
        }
        let code = || function.instructions(block).filter(|each| !each.is(Op::Phi));
        let mut defines = self.values_for(block, code().filter(|&it| module.is_variable(it)));
        defines.extend(self.values_for(block, code().filter(|&it| !module.is_variable(it))));
        self.nodes[block].defines = defines;
    }

    /// A value for each group of results that have the same type and the same uses.
    fn values_for(
        &mut self,
        home: Block,
        definitions: impl Iterator<Item = Instruction<'a>>,
    ) -> Vec<Value> {
        let mut groups: BTreeMap<(ValueType, &[Site]), Vec<Id>> = BTreeMap::new();
        for definition in definitions {
            let Some(id) = self.module.result(definition) else { continue };
            let Some(sites) = self.usage.sites.get(&id) else { continue };
            if let Some(ty) = self.value_type(definition, home, sites) {
                groups.entry((ty, sites)).or_default().push(id);
            }
        }
        let mut values = Vec::new();
        for ((ty, _), ids) in groups {
            let value = self.types.push(ty);
            self.values.extend(ids.into_iter().map(|id| (id, value)));
            values.push(value);
        }
        values
    }

    /// What a result that has uses becomes, if it stays.
    fn value_type(
        &self,
        definition: Instruction,
        home: Block,
        sites: &[Site],
    ) -> Option<ValueType> {
        if self.module.is_variable(definition) {
            return sites
                .iter()
                .any(|site| site.block() != Block::ENTRY)
                .then_some(ValueType::Variable);
        }
        // No branch may depend on an undefined value, so one that does gets a defined one.
        if definition.is(Op::Undef) && !sites.iter().any(|site| matches!(site, Site::Exit(_))) {
            return Some(ValueType::Undefined);
        }
        let loaded = self.loads.overwritten(definition, home, sites).and_then(|place| {
            match (self.module.definition(place)?.is_global(), self.value_type_of(place)) {
                (true, _) => Some(ValueType::Loaded(None)),
                (_, Some(ValueType::Variable))
                    if self.usage.sites[&place].binary_search(&Site::Read(home)).is_ok() =>
                {
                    Some(ValueType::Loaded(Some(self.values[&place])))
                }
                _ => None,
            }
        });
        let loaded = loaded.filter(|_| self.classifier.is_free_integer(definition));
        Some(loaded.unwrap_or_else(|| self.classifier.value_type(definition)))
    }

    fn place_reads_and_writes(&mut self) {
        for (id, sites) in &self.usage.sites {
            for &value in self.values.get(id).into_iter().chain(self.twins.get(id)) {
                let ty = self.types[value];
                let is_composite = matches!(ty, ValueType::Composite { .. });
                for &site in sites {
                    let node = &mut self.nodes[site.block()];
                    match site {
                        Site::Write(_) if ty.is_place() => node.writes.push(value),
                        Site::Insert(_) if is_composite => node.writes.push(value),
                        Site::Read(_) | Site::Write(_) | Site::Insert(_) => node.reads.push(value),
                        Site::Exit(_) | Site::Phi(..) => {}
                    }
                }
            }
        }
        for list in self.nodes.values_mut().flat_map(|node| [&mut node.reads, &mut node.writes]) {
            list.sort_unstable();
            list.dedup();
        }
    }

    /// The phi and its twin, where it has each.
    fn phis(&self, phi: Instruction<'a>) -> impl Iterator<Item = Phi> {
        let values = self.values.get(&phi.id(2)).into_iter().chain(self.twins.get(&phi.id(2)));
        values.map(move |&value| {
            let input = |&[input, parent]: &[u32; 2]| {
                (self.operand(Id(input), self.types[value]), self.target(Id(parent)))
            };
            Phi { value, inputs: phi.words()[3..].as_chunks().0.iter().map(input).collect() }
        })
    }

    /// An operand of the given type, which is a constant if `id` is a value of another.
    fn operand(&self, id: Id, ty: ValueType) -> Operand {
        let is_false = [Op::ConstantFalse, Op::ConstantNull].map(|op| self.is_defined_by(id, op));
        match self.values.get(&id) {
            Some(&value) if self.types[value].class() == ty.class() => Operand::Value(value),
            _ if ty == ValueType::Boolean => Operand::Constant((!is_false.contains(&true)).into()),
            _ if ty == ValueType::Undefined && self.is_defined_by(id, Op::Undef) => {
                Operand::Undefined
            }
            _ => Operand::Numbered,
        }
    }

    /// `None` if the block ends the invocation.
    fn exit(
        &mut self,
        block: Block,
        returns: Option<ValueType>,
        parameters: &mut Vec<Value>,
    ) -> Option<Exit> {
        let last = self.function.terminator_instruction(block);
        let successors = self.function.successors(block);
        Some(match self.function.terminator(block) {
            Terminator::Branch => Exit::Branch(successors[0]),
            Terminator::Conditional => {
                let condition = self.chooser(block, last, ValueType::Boolean, parameters);
                Exit::Conditional(condition, [successors[0], successors[1]])
            }
            Terminator::Switch => {
                let labels = self.module.cases(last).map(|(_, label)| label).chain([last.id(2)]);
                let targets = labels.map(|label| self.target(label)).collect();
                let literals = marks::literals(self.module, last);
                Exit::Switch(
                    self.chooser(block, last, literals.width.value_type(), parameters),
                    targets,
                    literals,
                )
            }
            Terminator::Stop => match (last.op()?, returns) {
                (Op::ReturnValue, Some(ty)) => Exit::Return(self.operand(last.id(1), ty)),
                (Op::Return | Op::ReturnValue, _) => Exit::Return(Operand::Numbered),
                (Op::Unreachable, _) => Exit::Unreachable,
                _ => return None,
            },
        })
    }

    /// The condition or selector of the branch `last`.
    fn chooser(
        &mut self,
        block: Block,
        last: Instruction<'a>,
        ty: ValueType,
        parameters: &mut Vec<Value>,
    ) -> Operand {
        let id = last.id(1);
        let Some(global) =
            self.module.defining_instruction(id).filter(|_| !self.values.contains_key(&id))
        else {
            return self.operand(id, ty);
        };
        match global.op() {
            Some(Op::Constant | Op::ConstantNull) if ty != ValueType::Boolean => {
                let constant = global.words()[3..].iter().chain([&0, &0]);
                let differs =
                    |literal: &[u32]| literal.iter().zip(constant.clone()).any(|(a, b)| a != b);
                let ahead = self.module.cases(last).take_while(|(literal, _)| differs(literal));
                Operand::Constant(ahead.count() as u32)
            }
            Some(Op::ConstantTrue | Op::ConstantFalse | Op::ConstantNull | Op::Undef) => {
                self.operand(id, ty)
            }
            _ => self.specialized(block, ty, parameters),
        }
    }

    /// A branch on a specialization constant can go either way, so its block makes a decision.
    /// But that puts code into the block, and some structurizers split only the headers that hold
    /// code. Where such a split could change their outcome, the block has to stay empty.
    fn specialized(&mut self, block: Block, ty: ValueType, parameters: &mut Vec<Value>) -> Operand {
        let data = self.function.data(block);
        if data.has_operations
            || !matches!(self.function.merge(block), Some(Merge::Selection { .. }))
        {
            Operand::Decision
        } else if self.function.is_merge_block(block) && parameters.len() < MAX_PARAMETERS {
            let parameter = self.types.push(ty);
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
