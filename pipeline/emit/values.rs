//! Gets values to the uses that their definitions no longer dominate.
//!
//! A relayed exit shares merge blocks with other paths, which cuts definitions off from their uses
//! although they still run first. Pointers, images and samplers are computed again at the use,
//! since shaders may not hold them in variables. One that cannot be, such as a pointer loaded from
//! memory, goes through a variable, which a kernel allows. So does any other value.

use std::collections::HashMap;

use rspirv::spirv::{Op, StorageClass};

use super::Error;
use super::draft::{Draft, Line};
use super::globals::Globals;
use crate::flow::{Dominators, Function};
use crate::spirv::{Block, Id, Instruction, Module};

/// The most instructions to repeat for one operand. It keeps the output linear and the recursion
/// shallow. Past it a pointer goes through a variable too, as kernels allow.
const MAX_REBUILT: u32 = 64;

pub(super) fn repair(
    function: &Function,
    draft: &mut Draft,
    globals: &mut Globals,
) -> Result<(), Error> {
    let mut homes = HashMap::new();
    for &block in &draft.order {
        homes
            .extend(draft.blocks[block].code.iter().filter_map(|line| Some((line.result?, block))));
    }
    let dominators = Dominators::new(&draft.graph());
    let mut repair = Repair {
        module: function.module(),
        draft,
        globals,
        dominators,
        homes,
        variables: HashMap::new(),
        block: Block::ENTRY,
        code: Vec::new(),
        at_hand: HashMap::new(),
        budget: 0,
    };
    for block in repair.draft.order.clone() {
        repair.block(block)?;
    }
    repair.store_after_definitions();
    Ok(())
}

struct Repair<'a> {
    module: &'a Module<'a>,
    draft: &'a mut Draft,
    globals: &'a mut Globals,
    dominators: Dominators,
    homes: HashMap<Id, Block>,
    variables: HashMap<Id, Id>,
    /// The block being repaired, its new code, and the values that this code has already fetched.
    block: Block,
    code: Vec<Line>,
    at_hand: HashMap<Id, Id>,
    budget: u32,
}

impl Repair<'_> {
    fn block(&mut self, block: Block) -> Result<(), Error> {
        (self.block, self.at_hand) = (block, HashMap::new());
        for mut line in std::mem::take(&mut self.draft.blocks[block].code) {
            // A debug instruction can name another, whose result is no value and cannot be fetched.
            if !(line.is_debug && self.cut_off(&line).any(|(_, id, _)| self.is_debug(id))) {
                self.fetch_operands(&mut line)?;
                self.code.push(line);
            }
        }
        let mut terminator = std::mem::take(&mut self.draft.blocks[block].terminator);
        self.fetch_operands(&mut terminator)?;
        self.draft.blocks[block].terminator = terminator;
        self.draft.blocks[block].code = std::mem::take(&mut self.code);
        Ok(())
    }

    fn is_debug(&self, id: Id) -> bool {
        self.module.defining_instruction(id).is_some_and(|it| self.module.is_debug(it))
    }

    fn is_cut_off(&self, id: Id) -> bool {
        self.homes
            .get(&id)
            .is_some_and(|&home| home != self.block && !self.dominators.dominates(home, self.block))
    }

    /// The word, the id and the certainty of each operand that needs fetching.
    fn cut_off(&self, line: &Line) -> impl Iterator<Item = (usize, Id, bool)> {
        let operands =
            line.operands.iter().map(|&(word, is_id)| (word, Id(line.words[word]), is_id));
        operands.filter(|&(_, id, _)| self.is_cut_off(id))
    }

    fn fetch_operands(&mut self, line: &mut Line) -> Result<(), Error> {
        for (word, id, is_id) in self.cut_off(line).collect::<Vec<_>>() {
            if !is_id {
                return Err(Error::UnknownOperand(id));
            }
            self.budget = MAX_REBUILT;
            line.words[word] = self.fetch(id).0;
        }
        Ok(())
    }

    /// An id for the same value that is usable at the end of the new code.
    fn fetch(&mut self, value: Id) -> Id {
        let definition = self.module.defining_instruction(value).filter(|_| self.is_cut_off(value));
        let Some(definition) = definition else { return value };
        if let Some(&fetched) = self.at_hand.get(&value) {
            return fetched;
        }
        let (ty, fetched) = (definition.id(1), self.globals.copy_of(value));
        let line = if self.budget > 0 && is_rebuilt(self.module, definition) {
            self.budget -= 1;
            let mut line = Line::copy(self.module, definition);
            for (word, _) in line.operands.clone().into_iter().filter(|&(_, is_id)| is_id) {
                line.words[word] = self.fetch(Id(line.words[word])).0;
            }
            line.words[2] = fetched.0;
            Line { result: Some(fetched), ..line }
        } else {
            let variable = self.variables.entry(value);
            Line::load(
                ty,
                fetched,
                *variable.or_insert_with(|| self.draft.add_variable(self.globals, ty, None)),
            )
        };
        self.code.push(line);
        self.at_hand.insert(value, fetched);
        fetched
    }

    fn store_after_definitions(self) {
        for block in self.draft.blocks.values_mut() {
            for line in std::mem::take(&mut block.code) {
                let store = line
                    .result
                    .and_then(|value| Some(Line::store(*self.variables.get(&value)?, value)));
                block.code.extend([line].into_iter().chain(store));
            }
        }
    }
}

/// Whether this makes a pointer, image or sampler, and would make the same one if it ran later.
fn is_rebuilt(module: &Module, definition: Instruction) -> bool {
    let kind_of = |ty| module.defining_instruction(ty).and_then(Instruction::op);
    let is_handle = matches!(
        kind_of(definition.id(1)),
        Some(
            Op::TypePointer
                | Op::TypeUntypedPointerKHR
                | Op::TypeImage
                | Op::TypeSampler
                | Op::TypeSampledImage
        )
    );
    let reads_constant_memory = || {
        let pointer =
            module.type_of(definition.id(3)).and_then(|ty| module.defining_instruction(ty));
        pointer.is_some_and(|pointer| pointer.id(2).0 == StorageClass::UniformConstant as u32)
    };
    is_handle
        && match definition.op() {
            Some(Op::Load) => reads_constant_memory(),
            Some(op) => matches!(
                op,
                Op::AccessChain
                    | Op::InBoundsAccessChain
                    | Op::PtrAccessChain
                    | Op::InBoundsPtrAccessChain
                    | Op::UntypedAccessChainKHR
                    | Op::UntypedInBoundsAccessChainKHR
                    | Op::UntypedPtrAccessChainKHR
                    | Op::UntypedInBoundsPtrAccessChainKHR
                    | Op::ImageTexelPointer
                    | Op::Image
                    | Op::SampledImage
                    | Op::CopyObject
                    | Op::Bitcast
                    | Op::ConvertUToPtr
                    | Op::PtrCastToGeneric
                    | Op::GenericCastToPtr
                    | Op::Select
                    | Op::Undef
            ),
            None => false,
        }
}
