//! Where each id of a module is defined.

use std::collections::HashMap;

use rspirv::grammar::{ExtInstOp, InstructionTable, ext_inst_table};
use rspirv::spirv::Op;

use super::body::Block;
use super::grammar::Role;
use super::instruction::{Id, Instruction, Offset};
use crate::index::Key;

/// The instruction that defines an id, and the block around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Definition {
    pub(crate) at: Offset,
    /// A block's index, or one of the two constants below. Packed, as every operand reads one.
    owner: u32,
}

const GLOBAL: u32 = u32::MAX;
const PARAMETER: u32 = u32::MAX - 1;

impl Definition {
    /// Lies in the header, and so ahead of every function.
    const NONE: Self = Self { at: Offset(0), owner: 0 };

    pub(super) fn global(at: Offset) -> Self {
        Self { at, owner: GLOBAL }
    }

    pub(super) fn parameter(at: Offset) -> Self {
        Self { at, owner: PARAMETER }
    }

    #[inline]
    pub(super) fn local(at: Offset, block: Block) -> Self {
        Self { at, owner: block.index() as u32 }
    }

    #[inline]
    pub(crate) fn is_global(self) -> bool {
        self.owner == GLOBAL
    }

    /// Whether it is neither global nor at or past `offset`. One comparison, for the hottest loop.
    #[inline(always)]
    pub(super) fn is_local_before(self, offset: Offset) -> bool {
        let past_all_if_global = u32::from(self.is_global()).wrapping_neg();
        self.at.0 | past_all_if_global < offset.0
    }

    /// The block that holds the definition, unless it is global or a parameter.
    #[inline]
    pub(crate) fn block(self) -> Option<Block> {
        (self.owner < PARAMETER).then(|| Block::new(self.owner as usize))
    }
}

/// An imported set of extended instructions.
#[derive(Clone, Copy)]
pub(super) struct ExtendedSet {
    pub(super) kind: SetKind,
    pub(super) grammar: Option<&'static InstructionTable<ExtInstOp>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SetKind {
    /// Its instructions are neither contents of a block nor uses.
    Debug,
    /// Every operand of every instruction is an id.
    IdsOnly,
    Other,
}

/// The definitions of all ids that are not too high.
pub(super) struct Table<'d>(&'d mut [Definition]);

impl Table<'_> {
    /// Like [`Definitions::get_or_none`], but `None` if the id is too high.
    #[inline(always)]
    pub(super) fn get(&self, id: Id) -> Option<Definition> {
        self.0.get(id.0 as usize).copied()
    }

    /// Records a definition if nothing about it needs a second look, and says whether it did.
    #[inline(always)]
    pub(super) fn define(&mut self, id: Id, definition: Definition) -> bool {
        let free = |slot: &&mut Definition| slot.at == Definition::NONE.at && id.0 != 0;
        self.0.get_mut(id.0 as usize).filter(free).map(|slot| *slot = definition).is_some()
    }
}

pub(super) struct Definitions<'a> {
    words: &'a [u32],
    bound: u32,
    dense: Vec<Definition>,
    /// Ids too high for a table in proportion to the module.
    sparse: HashMap<Id, Definition>,
    /// In order of their ids.
    sets: Vec<(Id, ExtendedSet)>,
}

impl<'a> Definitions<'a> {
    pub(super) fn new(words: &'a [u32], bound: u32) -> Self {
        let dense = vec![Definition::NONE; (bound as usize).min(2 * words.len() + 1024)];
        Self { words, bound, dense, sparse: HashMap::new(), sets: Vec::new() }
    }

    #[inline]
    pub(super) fn words(&self) -> &'a [u32] {
        self.words
    }

    /// Like [`Self::get`], but an undefined id seems local to a function ahead of all others.
    #[inline]
    pub(super) fn get_or_none(&self, id: Id) -> Definition {
        match self.dense.get(id.0 as usize) {
            Some(&definition) => definition,
            None => self.get_sparse(id),
        }
    }

    #[cold]
    fn get_sparse(&self, id: Id) -> Definition {
        self.sparse.get(&id).copied().unwrap_or(Definition::NONE)
    }

    #[inline]
    pub(super) fn get(&self, id: Id) -> Option<Definition> {
        Some(self.get_or_none(id)).filter(|definition| definition.at != Definition::NONE.at)
    }

    /// Records a definition, or says why the id cannot have it.
    #[inline]
    pub(super) fn define(&mut self, id: Id, definition: Definition) -> Result<(), String> {
        if self.table().define(id, definition) { Ok(()) } else { self.define_rare(id, definition) }
    }

    #[inline(always)]
    pub(super) fn table(&mut self) -> Table<'_> {
        Table(&mut self.dense)
    }

    #[cold]
    fn define_rare(&mut self, id: Id, definition: Definition) -> Result<(), String> {
        if id.0 == 0 || id.0 >= self.bound {
            return Err(format!("{id} is defined, but ids lie between 0 and {}", self.bound));
        }
        if self.instruction(id).is_some_and(|earlier| earlier.layout().role != Role::Unknown) {
            return Err(format!("{id} is defined twice"));
        }
        // What an unknown instruction seemed to define gives way to a later definition.
        match self.dense.get_mut(id.0 as usize) {
            Some(slot) => *slot = definition,
            None => drop(self.sparse.insert(id, definition)),
        }
        Ok(())
    }

    /// Records that an unknown instruction seems to define `id`, if that is still free.
    pub(super) fn guess(&mut self, id: Id, definition: Definition) {
        if self.get(id).is_none() {
            // An id out of bounds only shows that the guess was wrong.
            self.define(id, definition).ok();
        }
    }

    pub(super) fn instruction(&self, id: Id) -> Option<Instruction<'a>> {
        Instruction::read(self.words, self.get(id)?.at)
    }

    /// The word that holds the instruction's result id, if it has one.
    pub(super) fn result_word(&self, instruction: Instruction) -> Option<usize> {
        let layout = instruction.layout();
        if layout.role != Role::Unknown {
            return (layout.result != 0).then_some(layout.result.into());
        }
        let is_result = |word| {
            let id = instruction.id(word);
            let here = |definition: Definition| definition.at == instruction.offset();
            id.0 != 0 && id.0 < self.bound && self.get(id).is_none_or(here)
        };
        if self.is_type(instruction.id(1)) && is_result(2) {
            return Some(2);
        }
        // An unknown declaration of a type, as the reader of the module's globals took it.
        let first = self.get(instruction.id(1));
        first.is_some_and(|definition| definition.at == instruction.offset()).then_some(1)
    }

    fn is_type(&self, id: Id) -> bool {
        self.instruction(id).is_some_and(|definition| match definition.op() {
            Some(op) => op.is_type(),
            None => definition.id(1) == id,
        })
    }

    pub(super) fn type_of(&self, value: Id) -> Option<Id> {
        let definition = self.instruction(value)?;
        (self.result_word(definition) == Some(2)).then(|| definition.id(1))
    }

    /// The words in each case literal of a switch on `selector`, if that is an integer.
    pub(super) fn literal_words(&self, selector: Id) -> Option<usize> {
        let integer = self.instruction(self.type_of(selector)?).filter(|ty| ty.is(Op::TypeInt))?;
        Some((*integer.words().get(2)?).div_ceil(32).max(1) as usize)
    }

    /// Takes note of the sets that these `OpExtInstImport`s name.
    pub(super) fn import(&mut self, imports: &[Instruction]) {
        let set = |import: &Instruction| {
            let name = import.text(2);
            let kind = match name.as_str() {
                "GLSL.std.450" => SetKind::IdsOnly,
                "DebugInfo" | "OpenCL.DebugInfo.100" => SetKind::Debug,
                _ if name.starts_with("NonSemantic.") => SetKind::Debug,
                _ => SetKind::Other,
            };
            (import.id(1), ExtendedSet { kind, grammar: ext_inst_table(&name) })
        };
        self.sets = imports.iter().map(set).collect();
        self.sets.sort_unstable_by_key(|&(id, _)| id);
    }

    /// The set that an extended instruction belongs to.
    pub(super) fn set_of(&self, extended: Instruction) -> ExtendedSet {
        match self.sets.binary_search_by_key(&extended.id(3), |&(id, _)| id) {
            Ok(index) => self.sets[index].1,
            Err(_) => ExtendedSet { kind: SetKind::Other, grammar: None },
        }
    }

    pub(super) fn is_debug(&self, instruction: Instruction) -> bool {
        match instruction.layout().role {
            Role::Line => true,
            Role::Extended => self.set_of(instruction).kind == SetKind::Debug,
            _ => false,
        }
    }
}
