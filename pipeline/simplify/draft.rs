//! A module as a list of instructions that can be changed.

use std::ops::Range;
use std::sync::Arc;

use rspirv::spirv::Op;
use rustc_hash::FxHashMap;

use crate::spirv::{BOUND_WORD, HEADER_WORDS, Meaning, Module, unstructured};

/// One instruction. A removed one keeps its position.
#[derive(Clone, Debug, Default)]
pub(super) struct Line {
    pub(super) opcode: u16,
    /// All its words but the first.
    pub(super) words: Vec<u32>,
    /// Its result is the word after its type, or the first.
    has_type: bool,
    has_result: bool,
    /// Which words are ids, other than its result.
    pub(super) ids: Vec<usize>,
    /// Which words the grammar cannot explain.
    pub(super) unknown: Vec<usize>,
    pub(super) is_debug: bool,
    /// Whether it was read after a label, and ahead of the function's end.
    pub(super) is_in_block: bool,
    pub(super) is_removed: bool,
}

impl Line {
    /// One without a result, whose operands are all ids.
    pub(super) fn of_ids(op: Op, ids: &[u32]) -> Self {
        Self {
            opcode: op as u16,
            words: ids.to_vec(),
            ids: (0..ids.len()).collect(),
            ..Self::default()
        }
    }

    pub(super) fn label(id: u32) -> Self {
        Self { opcode: Op::Label as u16, words: vec![id], has_result: true, ..Self::default() }
    }

    /// A value whose operands are all ids, or all literals.
    pub(super) fn value(op: Op, [ty, id]: [u32; 2], operands: &[u32], are_ids: bool) -> Self {
        let words = [&[ty, id], operands].concat();
        let ids = [0].into_iter().chain(2..if are_ids { words.len() } else { 0 }).collect();
        Self { opcode: op as u16, words, ids, has_type: true, has_result: true, ..Self::default() }
    }

    pub(super) fn op(&self) -> Option<Op> {
        Op::from_u32(self.opcode.into()).filter(|_| !self.is_removed)
    }

    pub(super) fn is(&self, op: Op) -> bool {
        self.opcode == op as u16 && !self.is_removed
    }

    /// A missing word reads as 0, which no module defines.
    pub(super) fn word(&self, at: usize) -> u32 {
        self.words.get(at).copied().unwrap_or(0)
    }

    pub(super) fn result(&self) -> Option<u32> {
        (self.has_result && !self.is_removed).then(|| self.word(self.has_type.into()))
    }

    pub(super) fn ty(&self) -> Option<u32> {
        self.has_type.then(|| self.word(0))
    }

    /// With its type.
    pub(super) fn uses(&self) -> impl Iterator<Item = u32> {
        self.ids.iter().map(|&at| self.words[at])
    }

    /// For one whose words from `first` are all ids.
    pub(super) fn set_ids(&mut self, first: usize, ids: impl IntoIterator<Item = u32>) {
        self.words.splice(first.., ids);
        self.ids.retain(|&at| at < first);
        self.ids.extend(first..self.words.len());
    }

    pub(super) fn remove(&mut self) {
        self.is_removed = true;
    }

    pub(super) fn is_merge(&self) -> bool {
        self.is(Op::SelectionMerge) || self.is(Op::LoopMerge)
    }

    /// The blocks that it branches to.
    pub(super) fn targets(&self) -> impl Iterator<Item = u32> {
        let skipped = match self.op() {
            Some(Op::Branch) => 0,
            Some(Op::BranchConditional | Op::Switch) => 1,
            _ => usize::MAX,
        };
        self.uses().skip(skipped)
    }

    /// Whether it only says something of its first operand.
    pub(super) fn is_annotation(&self) -> bool {
        use Op::*;
        let is_decoration = |op| {
            matches!(
                op,
                Decorate | MemberDecorate | DecorateId | DecorateString | MemberDecorateString
            )
        };
        self.op().is_some_and(|op| {
            is_decoration(op) || matches!(op, Name | MemberName | TypeForwardPointer)
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Draft {
    header: [u32; HEADER_WORDS],
    pub(super) lines: Vec<Line>,
    /// Constants that are to follow the other globals.
    pub(super) constants: Vec<Line>,
    /// The type of each value, also after its definition has gone.
    pub(super) types: FxHashMap<u32, u32>,
    /// The instructions outside functions that have a result, as they were read.
    pub(super) globals: Arc<FxHashMap<u32, Line>>,
    /// A global that stays though nothing uses it.
    pub(crate) kept: Option<u32>,
}

impl Draft {
    pub(crate) fn of(module: &Module) -> Self {
        let (mut lines, mut types, mut is_in_block) = (Vec::new(), FxHashMap::default(), false);
        for instruction in module.instructions() {
            let result = module.result_word(instruction);
            let is_source = instruction.op().is_some_and(|op| op.is_debug())
                && !unstructured::is_mark(instruction);
            is_in_block &= !instruction.is(Op::FunctionEnd);
            let mut line = Line {
                is_in_block,
                opcode: instruction.opcode(),
                words: instruction.words()[1..].to_vec(),
                has_type: result == Some(2),
                has_result: result.is_some(),
                ids: Vec::from_iter((result == Some(2)).then_some(0)),
                is_debug: is_source || module.is_debug(instruction),
                ..Line::default()
            };
            module.operands(instruction, |operand| match operand.meaning {
                Meaning::Id => line.ids.push(operand.word - 1),
                Meaning::Unknown => line.unknown.push(operand.word - 1),
                _ => {}
            });
            is_in_block |= instruction.is(Op::Label);
            types.extend(line.result().zip(line.ty()));
            lines.push(line);
        }
        let globals = lines.iter().take_while(|line| !line.is(Op::Function));
        let globals = globals.filter_map(|line| Some((line.result()?, line.clone()))).collect();
        let header = std::array::from_fn(|at| module.words()[at]);
        Self { header, lines, constants: Vec::new(), types, globals: Arc::new(globals), kept: None }
    }

    /// The positions of the functions.
    pub(super) fn code(&self) -> Range<usize> {
        let is_function = |line: &Line| line.opcode == Op::Function as u16;
        self.lines.iter().position(is_function).unwrap_or(self.lines.len())..self.lines.len()
    }

    /// Each from its label to its terminator.
    pub(super) fn blocks(&self) -> Vec<Range<usize>> {
        let (mut blocks, mut start) = (Vec::new(), None);
        for (at, line) in self.lines.iter().enumerate() {
            if line.is(Op::Label) || line.is(Op::FunctionEnd) {
                // Lines of source may stand between blocks.
                blocks.extend(start.and_then(|start| Some(start..self.previous(at)? + 1)));
                start = line.is(Op::Label).then_some(at);
            }
        }
        blocks
    }

    /// The last position ahead of this one whose instruction is still there, and is no debug info.
    pub(super) fn previous(&self, at: usize) -> Option<usize> {
        self.lines[..at].iter().rposition(|line| !line.is_debug && !line.is_removed)
    }

    /// The position of the merge instruction ahead of a terminator.
    pub(super) fn merge_before(&self, terminator: usize) -> Option<usize> {
        self.previous(terminator).filter(|&at| self.lines[at].is_merge())
    }

    /// The label of the block that holds this position.
    pub(super) fn label_of(&self, at: usize) -> Option<u32> {
        self.lines[..at].iter().rfind(|line| line.is(Op::Label)).map(|label| label.word(0))
    }

    pub(super) fn positions(&self, holds: impl Fn(&Line) -> bool) -> Vec<usize> {
        (0..self.lines.len()).filter(|&at| holds(&self.lines[at])).collect()
    }

    /// The declaration of a type or a constant.
    pub(super) fn global(&self, id: u32) -> Option<(Op, &[u32])> {
        let line = self.globals.get(&id)?;
        Some((line.op()?, line.words.get(usize::from(line.has_type) + 1..)?))
    }

    pub(super) fn new_id(&mut self) -> u32 {
        let id = self.header[BOUND_WORD];
        self.header[BOUND_WORD] = id.saturating_add(1);
        id
    }

    /// Removes the value at each position, and uses another id in its place.
    pub(super) fn replace(&mut self, pairs: &[(usize, u32)]) {
        let mut renamed = FxHashMap::default();
        for &(at, new) in pairs {
            renamed.extend(self.lines[at].result().map(|old| (old, new)));
            self.lines[at].remove();
        }
        self.rename_uses(&renamed);
    }

    /// A new id may be renamed in turn.
    pub(super) fn rename_uses(&mut self, renamed: &FxHashMap<u32, u32>) {
        for line in self.lines.iter_mut().filter(|line| !line.is_annotation()) {
            for &at in &line.ids {
                // Phis may name each other in a cycle.
                for _ in 0..renamed.len() {
                    let Some(&new) = renamed.get(&line.words[at]) else { break };
                    line.words[at] = new;
                }
            }
        }
    }

    /// From 1, in the order of their first mention, as an assembler numbers names. Nothing changes
    /// if some words may or may not be ids.
    pub(crate) fn renumber(&mut self) {
        if self.lines.iter().any(|line| !line.unknown.is_empty()) {
            return;
        }
        let mut numbers = FxHashMap::default();
        for line in &mut self.lines {
            let mut ids = line.ids.clone();
            ids.extend(line.has_result.then_some(usize::from(line.has_type)));
            ids.sort_unstable();
            for at in ids {
                let next = numbers.len() as u32 + 1;
                line.words[at] = *numbers.entry(line.words[at]).or_insert(next);
            }
        }
        self.header[BOUND_WORD] = numbers.len() as u32 + 1;
    }

    pub(crate) fn encode(&self) -> Vec<u32> {
        let (globals, code) = self.lines.split_at(self.code().start);
        let mut words = self.header.to_vec();
        for line in
            globals.iter().chain(&self.constants).chain(code).filter(|line| !line.is_removed)
        {
            words.push((line.words.len() as u32 + 1) << 16 | u32::from(line.opcode));
            words.extend(&line.words);
        }
        words
    }
}
