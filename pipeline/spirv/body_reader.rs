//! Reads one function into blocks, and checks their layout.

use std::cell::RefCell;

use rspirv::spirv::Op;

use super::body::{Block, BlockData, Blocks, Body, Terminator, Use};
use super::definitions::{Definition, Definitions, SetKind};
use super::grammar::{self, Layout, Layouts, Role};
use super::instruction::{Id, Instruction, Offset};
use super::invalid::Invalid;
use super::labels;
use super::operands::{self, Fit, Meaning};
use super::plain;
use crate::index::{IndexVec, Key, Lists};
use crate::outcome::Category;

const LACKS_OPERAND: &str = "lacks an operand that its mask calls for";

/// A use of an id that was not defined when the reader met it.
#[derive(Clone, Copy, Debug)]
pub(super) struct ForwardReference {
    pub(super) id: Id,
    /// The label of the using block.
    pub(super) user: Id,
}

/// Buffers that grow to fit a function and then serve the next.
#[derive(Default)]
pub(super) struct Scratch {
    blocks: Vec<BlockData>,
    uses: Vec<Use>,
    /// Where each block's uses end.
    use_ends: Vec<u32>,
    phis: Vec<(Block, Offset)>,
    operands: Vec<(Id, Meaning)>,
    /// Of the function last read, for the module to resolve.
    pub(super) forward: Vec<ForwardReference>,
    pub(super) met_unknown_opcode: bool,
}

impl Scratch {
    /// Lends this thread's buffers.
    pub(super) fn with<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        thread_local!(static SCRATCH: RefCell<Scratch> = RefCell::default());
        SCRATCH.with_borrow_mut(work)
    }

    fn clear(&mut self) {
        self.blocks.clear();
        self.uses.clear();
        self.use_ends.clear();
        self.phis.clear();
        self.forward.clear();
        self.met_unknown_opcode = false;
    }
}

/// Why [`Instruction::read`] found nothing. Callers test that `Option` themselves: an instruction
/// wrapped in a `Result` goes through memory, which doubles the cost of reading it.
#[cold]
pub(super) fn unreadable(words: &[u32], at: Offset) -> Invalid {
    let detail = match words.get(at.words()) {
        None => "the module ends inside a function".to_owned(),
        Some(word) if word >> 16 == 0 => format!("the instruction at word {} has no length", at.0),
        Some(_) => format!("the module ends inside the instruction at word {}", at.0),
    };
    Invalid::new(Category::MalformedModule, detail)
}

/// Reads the function that `start` opens. Only a fault that spoils the whole module is an error.
pub(super) fn read(
    definitions: &mut Definitions,
    start: Instruction,
    scratch: &mut Scratch,
) -> Result<Body, Invalid> {
    scratch.clear();
    let words = definitions.words();
    let mut reader = Reader {
        words,
        definitions,
        scratch,
        layouts: grammar::layouts(),
        possible_uses: Vec::new(),
        function_start: start.offset(),
        variables_end: start.end(),
        block: Block::ENTRY,
        label: Id(0),
        block_start: start.end(),
    };
    let (end, block_count, blocks) = match reader.function(start.end()) {
        Ok((end, blocks)) => (end, blocks.data.len() as u32, Ok(blocks)),
        Err(invalid) => {
            let (end, block_count) = skip_function(words, start)?;
            (end, block_count, Err(invalid))
        }
    };
    Ok(Body { id: start.id(2), span: start.offset()..end, block_count, blocks })
}

/// Finds the end of a faulty function and counts its blocks, so that its siblings can be read.
fn skip_function(words: &[u32], start: Instruction) -> Result<(Offset, u32), Invalid> {
    let (mut next, mut labels) = (start.end(), 0);
    loop {
        let Some(instruction) = Instruction::read(words, next) else {
            return Err(unreadable(words, next));
        };
        match instruction.layout().role {
            Role::Function => return Ok((next, labels)),
            Role::FunctionEnd => return Ok((instruction.end(), labels)),
            Role::Label => labels += 1,
            _ => {}
        }
        next = instruction.end();
    }
}

pub(super) fn malformed(detail: String) -> Invalid {
    Invalid::new(Category::MalformedFunction, detail)
}

struct Reader<'r, 'a> {
    words: &'a [u32],
    definitions: &'r mut Definitions<'a>,
    scratch: &'r mut Scratch,
    layouts: Layouts,
    possible_uses: Vec<(Block, Use)>,
    function_start: Offset,
    variables_end: Offset,
    /// The block being read, its label, and where that label lies.
    block: Block,
    label: Id,
    block_start: Offset,
}

impl<'a> Reader<'_, 'a> {
    #[inline(always)]
    fn fetch(&self, at: Offset) -> Option<(Instruction<'a>, &'static Layout)> {
        let instruction = Instruction::read(self.words, at)?;
        let layout = self.layouts.of(instruction.opcode());
        (instruction.words().len() >= layout.min_words.into()).then_some((instruction, layout))
    }

    /// Why [`Self::fetch`] found nothing.
    #[cold]
    fn unfetchable(&self, at: Offset) -> Invalid {
        match Instruction::read(self.words, at) {
            Some(instruction) => self.misplaced(instruction, "lacks operands"),
            None => unreadable(self.words, at),
        }
    }

    #[cold]
    fn misplaced(&self, instruction: Instruction, problem: &str) -> Invalid {
        let (name, at) = (instruction.name(), instruction.offset().0);
        malformed(match self.label {
            Id(0) => format!("{name} at word {at} {problem}"),
            label => format!("{name} at word {at}, after label {label}, {problem}"),
        })
    }

    fn function(&mut self, mut next: Offset) -> Result<(Offset, Blocks), Invalid> {
        loop {
            let Some((instruction, layout)) = self.fetch(next) else {
                return Err(self.unfetchable(next));
            };
            next = instruction.end();
            match layout.role {
                Role::Label => next = self.block(instruction)?,
                Role::Parameter if self.scratch.blocks.is_empty() => {
                    let definition = Definition::parameter(instruction.offset());
                    self.definitions.define(instruction.id(2), definition).map_err(malformed)?;
                }
                Role::FunctionEnd => return Ok((next, self.finish()?)),
                Role::Function => return Err(malformed("OpFunctionEnd is missing".to_owned())),
                _ if self.definitions.is_debug(instruction) => {}
                _ => return Err(self.misplaced(instruction, "is outside any block")),
            }
        }
    }

    /// Reads from a label to its terminator, and returns the offset past that.
    fn block(&mut self, label: Instruction) -> Result<Offset, Invalid> {
        self.block = Block::new(self.scratch.blocks.len());
        self.label = label.id(1);
        self.block_start = label.offset();
        if self.block == Block::ENTRY {
            self.variables_end = label.end();
        }
        self.define(self.label, label)?;

        let first_phi = self.scratch.phis.len();
        // Variables and unknown instructions are code, but do not end the run of phis or variables.
        let (mut has_operations, mut has_other_code) = (false, false);
        let mut next = label.end();
        let (end, last) = loop {
            let run_start = next;
            next = self.operations(next);
            has_operations |= next != run_start;
            let Some((instruction, layout)) = self.fetch(next) else {
                return Err(self.unfetchable(next));
            };
            next = instruction.end();
            match layout.role {
                Role::Operation => {
                    has_operations = true;
                    self.operation(instruction, layout)?;
                }
                Role::Terminator => break (instruction.offset(), instruction),
                Role::Merge => break (instruction.offset(), self.after_merge(instruction)?),
                Role::Line => {}
                Role::Extended => has_operations |= self.extended(instruction, layout)?,
                Role::Phi if !has_operations && self.block != Block::ENTRY => {
                    self.scratch.phis.push((self.block, instruction.offset()));
                    self.define(instruction.id(2), instruction)?;
                }
                Role::Variable if !has_operations && self.block == Block::ENTRY => {
                    (has_other_code, self.variables_end) = (true, next);
                    self.operation(instruction, layout)?;
                }
                Role::Unknown if self.block_ends_at(next) => {
                    break (instruction.offset(), instruction);
                }
                Role::Unknown => {
                    has_other_code = true;
                    self.unknown(instruction);
                }
                _ => return Err(self.out_of_place(instruction, layout.role)),
            }
        };

        let terminator = self.terminator(last);
        self.scratch.use_ends.push(self.scratch.uses.len() as u32);
        self.scratch.blocks.push(BlockData {
            label: self.label,
            start: label.end(),
            end,
            terminator_at: last.offset(),
            terminator,
            merge: None,
            phis: (self.scratch.phis.len() - first_phi) as u32,
            has_operations: has_operations || has_other_code,
        });
        Ok(last.end())
    }

    #[inline(always)]
    fn operations(&mut self, start: Offset) -> Offset {
        let (table, uses) = (self.definitions.table(), &mut self.scratch.uses);
        let place = (self.block, self.function_start..self.block_start);
        plain::operations(self.words, self.layouts, table, uses, place, start)
    }

    #[cold]
    fn out_of_place(&self, instruction: Instruction, role: Role) -> Invalid {
        let problem = match role {
            Role::Label | Role::FunctionEnd | Role::Function => {
                let detail = format!("block {} has no terminator", self.label);
                return Invalid::new(Category::MissingTerminator, detail);
            }
            Role::Phi if self.block == Block::ENTRY => "is in the entry block",
            Role::Phi => "is not at the start of its block",
            Role::Variable => "is not at the start of the entry block",
            _ => "may not stand in a block",
        };
        self.misplaced(instruction, problem)
    }

    /// Whether the next instruction but for debug information is outside the block. If an unknown
    /// instruction is last, it is a terminator newer than the grammar.
    fn block_ends_at(&self, mut next: Offset) -> bool {
        while let Some(instruction) = Instruction::read(self.words, next) {
            if !self.definitions.is_debug(instruction) {
                return matches!(instruction.layout().role, Role::Label | Role::FunctionEnd);
            }
            next = instruction.end();
        }
        false
    }

    /// The branch that must follow a merge instruction.
    fn after_merge(&self, merge: Instruction) -> Result<Instruction<'a>, Invalid> {
        let Some((branch, _)) = self.fetch(merge.end()) else {
            return Err(self.unfetchable(merge.end()));
        };
        // Only a loop control can bring operands of its own.
        if merge.id(3).0 != 0 && operands::decode(self.definitions, merge, |_| {}).lacks {
            return Err(self.misplaced(merge, LACKS_OPERAND));
        }
        let other = if merge.is(Op::LoopMerge) { Op::Branch } else { Op::Switch };
        if branch.is(Op::BranchConditional) || branch.is(other) {
            return Ok(branch);
        }
        Err(self.misplaced(merge, &format!("is followed by {}", branch.name())))
    }

    fn terminator(&mut self, instruction: Instruction) -> Terminator {
        if instruction.is(Op::Branch) {
            Terminator::Branch
        } else if instruction.is(Op::BranchConditional) {
            self.note_use(instruction.id(1), instruction.offset());
            Terminator::Conditional
        } else if instruction.is(Op::Switch) {
            self.note_use(instruction.id(1), instruction.offset());
            Terminator::Switch
        } else {
            self.note_operands(instruction, 0);
            Terminator::Stop
        }
    }

    #[inline(always)]
    fn define(&mut self, id: Id, by: Instruction) -> Result<(), Invalid> {
        self.definitions.define(id, Definition::local(by.offset(), self.block)).map_err(malformed)
    }

    fn operation(&mut self, instruction: Instruction, layout: &Layout) -> Result<(), Invalid> {
        let words = instruction.words();
        let (result, ids_end) = (usize::from(layout.result), usize::from(layout.ids_end));
        for &word in layout.leading_ids(words) {
            self.note_use(Id(word), instruction.offset());
        }
        if words.len() > ids_end
            && !layout.literal_tail
            && self.note_operands(instruction, ids_end).lacks
        {
            return Err(self.misplaced(instruction, LACKS_OPERAND));
        }
        if result == 0 { Ok(()) } else { self.define(Id(words[result]), instruction) }
    }

    /// Reads an extended instruction, and says whether it is an operation.
    fn extended(&mut self, instruction: Instruction, layout: &Layout) -> Result<bool, Invalid> {
        let kind = self.definitions.set_of(instruction).kind;
        match kind {
            SetKind::Debug => {}
            SetKind::IdsOnly => {
                for &word in &instruction.words()[layout.min_words.into()..] {
                    self.note_use(Id(word), instruction.offset());
                }
            }
            SetKind::Other => drop(self.note_operands(instruction, layout.min_words.into())),
        }
        self.define(instruction.id(2), instruction)?;
        Ok(kind != SetKind::Debug)
    }

    #[cold]
    fn unknown(&mut self, instruction: Instruction) {
        self.scratch.met_unknown_opcode = true;
        self.note_operands(instruction, 0);
        if let Some(word) = self.definitions.result_word(instruction) {
            let definition = Definition::local(instruction.offset(), self.block);
            self.definitions.guess(instruction.id(word), definition);
        }
    }

    #[inline(always)]
    fn note_use(&mut self, value: Id, at: Offset) {
        let definition = self.definitions.get_or_none(value);
        if !definition.is_local_before(self.block_start) {
            return;
        }
        if let Some(other_block) = self.use_of_other_block(value, definition, at) {
            self.scratch.uses.push(other_block);
        } else if definition.at < self.function_start {
            self.note_forward_reference(value);
        }
    }

    #[inline(always)]
    fn use_of_other_block(&self, value: Id, definition: Definition, at: Offset) -> Option<Use> {
        if !(self.function_start..self.block_start).contains(&definition.at) {
            return None;
        }
        Some(Use { value, defined_in: definition.block()?, defined_at: definition.at, at })
    }

    #[cold]
    fn note_forward_reference(&mut self, id: Id) {
        self.scratch.forward.push(ForwardReference { id, user: self.label });
    }

    /// The slow way, for operands from word `first` on whose meaning depends on other operands.
    #[inline(never)]
    fn note_operands(&mut self, instruction: Instruction, first: usize) -> Fit {
        let mut ids = std::mem::take(&mut self.scratch.operands);
        let fit = operands::decode(self.definitions, instruction, |operand| {
            if operand.word >= first && matches!(operand.meaning, Meaning::Id | Meaning::Unknown) {
                ids.push((Id(operand.words[0]), operand.meaning));
            }
        });
        for (id, meaning) in ids.drain(..) {
            if meaning == Meaning::Id {
                self.note_use(id, instruction.offset());
            } else {
                self.note_possible_use(id, instruction.offset());
            }
        }
        self.scratch.operands = ids;
        fit
    }

    fn note_possible_use(&mut self, id: Id, at: Offset) {
        let definitions = &*self.definitions;
        let is_value = definitions.type_of(id).is_some()
            && definitions.instruction(id).is_some_and(|by| !definitions.is_debug(by));
        let found = self.use_of_other_block(id, definitions.get_or_none(id), at);
        self.possible_uses.extend(found.filter(|_| is_value).map(|found| (self.block, found)));
    }

    fn finish(&mut self) -> Result<Blocks, Invalid> {
        let scratch = &mut *self.scratch;
        for reference in &scratch.forward {
            if self.definitions.get_or_none(reference.id).at > self.function_start {
                let ForwardReference { id, user } = reference;
                let detail = format!("{id} is used in block {user}, ahead of its definition");
                return Err(Invalid::new(Category::UseNotDominated, detail));
            }
        }
        let mut data = IndexVec::from(scratch.blocks.clone());
        let labels = labels::Resolver::new(self.definitions, self.function_start);
        let successors = labels.edges(&mut data)?;
        let phi_inputs = labels.phi_inputs(&data, &scratch.phis, &mut scratch.forward)?;
        Ok(Blocks {
            data,
            successors,
            uses: Lists::ending_at(&scratch.use_ends, scratch.uses.clone()),
            possible_uses: std::mem::take(&mut self.possible_uses),
            phi_inputs,
            variables_end: self.variables_end,
        })
    }
}
