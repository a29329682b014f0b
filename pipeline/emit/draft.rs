//! A function being written: blocks that can still gain instructions and have no labels yet.

use rspirv::spirv::{Op, StorageClass};

use super::globals::Globals;
use super::words::encode;
use crate::flow::Graph;
use crate::index::IndexVec;
use crate::spirv::{Block, Id, Instruction, Meaning, Module};

/// An instruction being written. Its blocks are those of the draft.
#[derive(Clone, Debug, Default)]
pub(super) struct Line {
    pub(super) words: Vec<u32>,
    pub(super) result: Option<Id>,
    /// The words that may name values of the original function, and whether they surely do.
    pub(super) operands: Vec<(usize, bool)>,
    /// The words that are to hold labels.
    pub(super) labels: Vec<(usize, Block)>,
    pub(super) is_debug: bool,
}

impl Line {
    pub(super) fn new(op: Op, operands: &[u32]) -> Self {
        Self { words: encode(op, operands), ..Self::default() }
    }

    pub(super) fn copy(module: &Module, instruction: Instruction) -> Self {
        let mut operands = Vec::new();
        module.operands(instruction, |operand| {
            if matches!(operand.meaning, Meaning::Id | Meaning::Unknown) {
                operands.push((operand.word, operand.meaning == Meaning::Id));
            }
        });
        let (result, is_debug) = (module.result(instruction), module.is_debug(instruction));
        Self { words: instruction.words().to_vec(), result, operands, labels: Vec::new(), is_debug }
    }

    pub(super) fn load(ty: Id, result: Id, variable: Id) -> Self {
        Self { result: Some(result), ..Self::new(Op::Load, &[ty.0, result.0, variable.0]) }
    }

    pub(super) fn store(variable: Id, value: Id) -> Self {
        Self { operands: vec![(2, true)], ..Self::new(Op::Store, &[variable.0, value.0]) }
    }

    pub(super) fn branch(to: Block) -> Self {
        Self::new(Op::Branch, &[0]).with_labels([(1, to)])
    }

    pub(super) fn with_labels(mut self, labels: impl IntoIterator<Item = (usize, Block)>) -> Self {
        self.operands.retain(|&(word, _)| word == 1);
        self.labels.extend(labels);
        self
    }
}

#[derive(Default)]
pub(super) struct DraftBlock {
    /// The label of the original block whose code it starts with.
    pub(super) label: Option<Id>,
    pub(super) code: Vec<Line>,
    pub(super) merge: Option<Line>,
    pub(super) terminator: Line,
}

#[derive(Default)]
pub(super) struct Draft {
    pub(super) blocks: IndexVec<Block, DraftBlock>,
    pub(super) order: Vec<Block>,
    variables: Vec<u32>,
}

impl Draft {
    /// A block that can be named now and laid out later.
    pub(super) fn reserve(&mut self) -> Block {
        self.blocks.push(DraftBlock::default())
    }

    pub(super) fn add_variable(
        &mut self,
        globals: &mut Globals,
        ty: Id,
        initial: Option<Id>,
    ) -> Id {
        let (pointer, variable) = (globals.local_pointer_type(ty), globals.fresh());
        let mut operands = vec![pointer.0, variable.0, StorageClass::Function as u32];
        operands.extend(initial.map(|id| id.0));
        self.variables.extend(encode(Op::Variable, &operands));
        variable
    }

    pub(super) fn graph(&self) -> Graph {
        let mut graph = Graph::default();
        for block in self.blocks.values() {
            block.terminator.labels.iter().for_each(|&(_, to)| graph.push(to));
            graph.close();
        }
        graph
    }

    pub(super) fn write(mut self, globals: &mut Globals, out: &mut Vec<u32>) {
        let labels =
            self.blocks.values().map(|block| block.label.unwrap_or_else(|| globals.fresh()));
        let labels: IndexVec<Block, Id> = labels.collect();
        for block in self.order {
            out.extend(encode(Op::Label, &[labels[block].0]));
            out.append(&mut self.variables);
            let DraftBlock { code, merge, terminator, .. } =
                std::mem::take(&mut self.blocks[block]);
            for mut line in code.into_iter().chain(merge).chain([terminator]) {
                line.labels.iter().for_each(|&(word, to)| line.words[word] = labels[to].0);
                out.extend(line.words);
            }
        }
    }
}
