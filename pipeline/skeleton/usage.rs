//! Finds the uses of a function's values that its skeleton keeps, and the blocks with side effects.

use rspirv::spirv::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::flow::Function;
use crate::index::IndexVec;
use crate::spirv::{Block, Id, Instruction, Meaning, Module, Offset, Terminator};

/// About how many values of a block other blocks use.
const VALUES_PER_BLOCK: usize = 2;

/// Where and how a value is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Site {
    Read(Block),
    /// The block stores through it.
    Write(Block),
    /// The block inserts into it.
    Insert(Block),
    /// As the block's condition, selector or returned value.
    Exit(Block),
    /// As the input that a phi takes from the block.
    Phi(Block, Offset),
}

impl Site {
    pub(super) fn block(self) -> Block {
        let (Self::Read(block)
        | Self::Write(block)
        | Self::Insert(block)
        | Self::Exit(block)
        | Self::Phi(block, _)) = self;
        block
    }
}

#[derive(Default)]
pub(super) struct Usage {
    /// In order, and each once. Uses within the defining block count only for variables and phis.
    pub(super) sites: FxHashMap<Id, Vec<Site>>,
    pub(super) traces: IndexVec<Block, bool>,
    /// Of the values that have sites, the composites that are inserted into or extracted from.
    pub(super) picked: FxHashSet<Id>,
    /// The pointers that are the base of an access chain.
    pub(super) chained: FxHashSet<Id>,
    /// Those with a use that is no `& 0`.
    pub(super) unmasked: FxHashSet<Id>,
    /// By the base of their addresses, in order.
    pub(super) stores: FxHashMap<Id, Vec<(Block, Offset, Address)>>,
    addresses: FxHashMap<Id, Address>,
}

/// What a pointer was chained or copied from in the first place, and its first indices.
#[derive(Clone, Copy)]
pub(super) struct Address {
    pub(super) base: Id,
    /// `None` for one that is no constant.
    indices: [Option<u32>; 4],
    depth: usize,
}

impl Address {
    /// Of two with one base.
    pub(super) fn may_overlap(&self, other: &Self) -> bool {
        let mut pairs = self.indices.iter().zip(other.indices);
        pairs.all(|(&own, other)| own.zip(other).is_none_or(|(own, other)| own == other))
    }
}

impl Usage {
    pub(super) fn address(&self, pointer: Id) -> Address {
        self.addresses.get(&pointer).copied().unwrap_or(Address {
            base: pointer,
            indices: [None; 4],
            depth: 0,
        })
    }
}

pub(super) fn survey(function: &Function) -> Usage {
    let module = function.module();
    let mut usage =
        Usage { traces: IndexVec::filled(function.block_count(), false), ..Usage::default() };
    // Growing them step by step costs as much as filling them.
    let values = VALUES_PER_BLOCK * function.block_count();
    usage.sites.reserve(values);
    usage.unmasked.reserve(values);
    usage.addresses.reserve(values);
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
        self.usage.unmasked.insert(value);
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
        let constant = |id| {
            module.defining_instruction(id).filter(|it| it.is(Op::Constant)).map(|it| it.id(3).0)
        };
        if is_chain || operation.is(Op::CopyObject) {
            let mut address = self.usage.address(operation.id(3));
            for (slot, &index) in
                address.indices.iter_mut().skip(address.depth).zip(&operation.words()[4..])
            {
                (*slot, address.depth) = (constant(Id(index)), address.depth + 1);
            }
            self.usage.addresses.insert(operation.id(2), address);
        } else if operation.is(Op::Store) {
            let address = self.usage.address(operation.id(1));
            self.usage.stores.entry(address.base).or_default().push((
                block,
                operation.offset(),
                address,
            ));
        }
        let masks = operation.is(Op::BitwiseAnd) && constant(operation.id(4)) == Some(0);

        module.operands(operation, |operand| {
            if operand.meaning != Meaning::Id {
                return;
            }
            let Some(value) = self.origin(block, Id(operand.words[0])) else { return };
            let latest = self.usage.sites.get(&value).and_then(|sites| sites.last());
            // A skeleton's block reads before it writes, so a later read would need an initializer.
            let is_written = latest == Some(&Site::Write(block));
            let takes_address = is_chain && operand.word == 3 && self.is_variable(value);
            let inserts = operation.is(Op::CompositeInsert) && operand.word == 4;
            let usage = &mut self.usage;
            usage.picked.extend((inserts || operation.is(Op::CompositeExtract)).then_some(value));
            usage.chained.extend((is_chain && operand.word == 3).then_some(value));
            usage.unmasked.extend((!masks).then_some(value));
            if operation.is(Op::Store) && operand.word == 1 {
                // A store to a part keeps the rest, so it must not hide earlier stores.
                if self.is_variable(value) && value != operation.id(1) && !is_written {
                    self.note(value, Site::Read(block));
                }
                self.note(value, Site::Write(block));
            } else if inserts {
                self.note(value, Site::Insert(block));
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
