//! Finds the uses of a function's values that its skeleton keeps, and the blocks with side effects.

use rspirv::spirv::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::flow::Function;
use crate::index::Table;
use crate::spirv::{Block, Id, Instruction, Meaning, Module, Offset, Terminator};

/// Where and how a value is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Site {
    Read(Block),
    /// The block stores through it.
    Write(Block),
    /// As the block's condition, selector or returned value.
    Exit(Block),
    /// As the input that a phi takes from the block.
    Phi(Block, Offset),
}

pub(super) struct Usage {
    /// In order, and each once. Uses within the defining block count only for variables and phis.
    pub(super) sites: FxHashMap<Id, Vec<Site>>,
    pub(super) traces: Table<Block, bool>,
}

pub(super) fn survey(function: &Function) -> Usage {
    let module = function.module();
    let usage =
        Usage { sites: FxHashMap::default(), traces: Table::filled(function.block_count(), false) };
    let mut survey =
        Survey { module, usage, roots: FxHashMap::default(), touched: FxHashSet::default() };
    for block in function.blocks() {
        let code = function.instructions(block);
        let operations = code.filter(|&each| !each.is(Op::Phi) && !module.is_debug(each));
        operations.for_each(|operation| survey.operation(block, operation));

        let last = function.terminator_instruction(block);
        match function.terminator(block) {
            Terminator::Conditional | Terminator::Switch => {
                survey.pass(block, last.id(1), Site::Exit(block))
            }
            Terminator::Stop if last.is(Op::ReturnValue) => {
                survey.pass(block, last.id(1), Site::Exit(block))
            }
            Terminator::Branch | Terminator::Stop => {}
        }
        for input in function.successors(block).iter().flat_map(|&to| function.inputs(block, to)) {
            survey.pass(block, input.value, Site::Phi(block, input.phi_at));
        }
        // The rest: addresses that nothing here loads from, and operands that the grammar lacks.
        for other in function.uses(block) {
            if !survey.touched.contains(&other.value) {
                survey.note(other.value, Site::Read(block));
            }
        }
        survey.touched.clear();
    }
    for sites in survey.usage.sites.values_mut() {
        sites.sort_unstable();
        sites.dedup();
    }
    survey.usage
}

struct Survey<'a> {
    module: &'a Module<'a>,
    usage: Usage,
    /// For each of the function's variables and each pointer into one, that variable.
    roots: FxHashMap<Id, Id>,
    /// The values of which the current block has a use.
    touched: FxHashSet<Id>,
}

impl Survey<'_> {
    fn note(&mut self, value: Id, site: Site) {
        self.touched.insert(value);
        self.usage.sites.entry(value).or_default().push(site);
    }

    fn is_variable(&self, id: Id) -> bool {
        self.roots.get(&id) == Some(&id)
    }

    /// Notes a value that leaves a block as it is. A skeleton's variables cannot, and are read.
    fn pass(&mut self, block: Block, value: Id, site: Site) {
        self.note(value, if self.is_variable(value) { Site::Read(block) } else { site });
    }

    fn operation(&mut self, block: Block, operation: Instruction) {
        let module = self.module;
        let is_chain = operation.is(Op::AccessChain) || operation.is(Op::InBoundsAccessChain);
        let base = self.roots.get(&operation.id(3)).copied().filter(|_| is_chain);
        if let Some(root) = base.or(module.is_variable(operation).then(|| operation.id(2))) {
            self.roots.insert(operation.id(2), root);
        }
        self.usage.traces[block] |= self.has_side_effect(operation);

        module.operands(operation, |operand| {
            if operand.meaning != Meaning::Id {
                return;
            }
            let Some(value) = self.origin(block, Id(operand.words[0])) else { return };
            let latest = self.usage.sites.get(&value).and_then(|sites| sites.last());
            // A skeleton's block reads before it writes, so a later read would need an initializer.
            let is_written = latest == Some(&Site::Write(block));
            let takes_address = is_chain && operand.word == 3 && self.is_variable(value);
            if operation.is(Op::Store) && operand.word == 1 {
                self.note(value, Site::Write(block));
            } else if !is_written && !takes_address {
                self.note(value, Site::Read(block));
            }
        });
    }

    /// The variable, parameter, phi or value of another block that an operand stands for.
    fn origin(&self, block: Block, id: Id) -> Option<Id> {
        let definition = self.module.definition(id).filter(|definition| !definition.is_global())?;
        let instruction = self.module.at(definition.at);
        if definition.block() != Some(block) || instruction.is(Op::Phi) || self.is_variable(id) {
            return Some(id);
        }
        // A pointer that this block made stands for its variable, unless it came by way of another's.
        let root = *self.roots.get(&id)?;
        (instruction.id(3) == root).then_some(root)
    }

    fn has_side_effect(&self, operation: Instruction) -> bool {
        let is_atomic = (Op::AtomicLoad as u16..=Op::AtomicXor as u16)
            .contains(&operation.opcode())
            || [Op::AtomicFAddEXT, Op::AtomicFMinEXT, Op::AtomicFMaxEXT]
                .iter()
                .any(|&op| operation.is(op));
        if operation.is(Op::Store) {
            return !self.roots.contains_key(&operation.id(1));
        }
        is_atomic || operation.is(Op::FunctionCall) || self.module.result(operation).is_none()
    }
}
