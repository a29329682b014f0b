//! Writes a structured function from its tree.
//!
//! The tree decides which blocks there are, their order, and which headers are split. The verifier
//! has shown that its edges are the function's, so branches are copied as they stand. A merge block
//! or continue target that the tree leaves out becomes a stub, because SPIR-V requires it.

use rspirv::spirv::Op;

use super::globals::Globals;
use super::words::{self, encode};
use super::{Options, collapse};
use crate::flow::Function;
use crate::index::IndexVec;
use crate::spirv::{Block, Id, Instruction, Meaning, Merge};
use crate::tree::{Event, Kind, Tree};

#[derive(Clone, Copy)]
enum Piece {
    Block(Block),
    /// A block with no code, and where it branches.
    Stub(Block, Option<Block>),
}

pub(super) fn write(
    function: &Function,
    tree: &Tree,
    options: Options,
    globals: &mut Globals,
    out: &mut Vec<u32>,
) {
    let blocks = function.block_count();
    let absorbed = if options.collapse {
        collapse::absorbed(function)
    } else {
        IndexVec::filled(blocks, false)
    };
    let mut writer = Writer {
        function,
        tails: IndexVec::filled(blocks, None),
        is_split: IndexVec::filled(blocks, false),
        is_written: IndexVec::filled(blocks, false),
        stubs_into: IndexVec::filled(blocks, Vec::new()),
        absorbed,
        out,
    };
    for construct in tree.constructs() {
        if let Kind::Selection { header, split: true } = tree[construct].kind {
            writer.is_split[header] = !(options.collapse && function.split_is_superfluous(header));
        }
    }

    let pieces = pieces(function, tree);
    let mut previous = None;
    for &piece in &pieces {
        match piece {
            Piece::Block(block) => {
                let top =
                    previous.filter(|_| writer.absorbed[block]).unwrap_or(function.label(block));
                previous = Some(if writer.is_split[block] { globals.fresh() } else { top });
                writer.tails[block] = previous;
            }
            Piece::Stub(stub, Some(to)) => writer.stubs_into[to].push(function.label(stub)),
            Piece::Stub(_, None) => {}
        }
    }
    for piece in pieces {
        match piece {
            Piece::Block(block) => writer.block(block),
            Piece::Stub(block, to) => writer.stub(block, to),
        }
    }
}

/// The blocks to write, in the tree's order.
fn pieces(function: &Function, tree: &Tree) -> Vec<Piece> {
    let mut in_tree = IndexVec::filled(function.block_count(), false);
    tree.events().for_each(|event| {
        if let Event::Code(code) = event {
            in_tree[code.block()] = true;
        }
    });
    let mut pieces = Vec::new();
    tree.events().for_each(|event| match event {
        Event::Code(code) if !matches!(pieces.last(), Some(&Piece::Block(last)) if last == code.block()) => {
            pieces.push(Piece::Block(code.block()));
        }
        Event::Close(construct) => {
            if let Kind::Selection { header, .. } | Kind::Loop { header, .. } = tree[construct].kind
                && let Some(merge) = function.merge(header)
            {
                let target = merge.continue_target().filter(|&target| !in_tree[target]);
                pieces.extend(target.map(|target| Piece::Stub(target, Some(header))));
                if !in_tree[merge.block()] {
                    pieces.push(Piece::Stub(merge.block(), way_out(function, merge.block())));
                }
            }
        }
        _ => {}
    });
    pieces
}

/// Where an unreachable merge block goes. In a continue construct every block must lead on to the
/// back edge, so there it leaves the construct around it.
fn way_out(function: &Function, merge: Block) -> Option<Block> {
    let header =
        function.enclosing_header(merge).filter(|_| function.is_within_continuing(merge))?;
    match function.merge(header)? {
        Merge::Loop { .. } if function.is_in_innermost_continuing(merge) => Some(header),
        around => Some(around.block()),
    }
}

struct Writer<'a> {
    function: &'a Function<'a>,
    /// For each block of the tree, the label of the block that gets its terminator.
    tails: IndexVec<Block, Option<Id>>,
    is_split: IndexVec<Block, bool>,
    is_written: IndexVec<Block, bool>,
    stubs_into: IndexVec<Block, Vec<Id>>,
    absorbed: IndexVec<Block, bool>,
    out: &'a mut Vec<u32>,
}

impl Writer<'_> {
    fn push(&mut self, op: Op, id: Id) {
        self.out.extend(encode(op, &[id.0]));
    }

    fn stub(&mut self, block: Block, to: Option<Block>) {
        self.push(Op::Label, self.function.label(block));
        match to {
            Some(to) => self.push(Op::Branch, self.function.label(to)),
            None => self.out.extend(encode(Op::Unreachable, &[])),
        }
    }

    fn block(&mut self, block: Block) {
        let (function, module) = (self.function, self.function.module());
        self.is_written[block] = true;
        self.out.extend(words::before_label(function, block).flat_map(Instruction::words));
        if !self.absorbed[block] {
            self.push(Op::Label, function.label(block));
        }
        for instruction in function.instructions(block) {
            if instruction.is(Op::Phi) {
                self.phi(block, instruction);
            } else if function.is_reachable(block) || !self.names_unwritten_value(instruction) {
                self.out.extend(instruction.words());
            }
        }
        if let Some(tail) = self.tails[block].filter(|_| self.is_split[block]) {
            self.push(Op::Branch, tail);
            self.push(Op::Label, tail);
        }
        if !matches!(function.successors(block), &[next] if self.absorbed[next]) {
            let end = function.terminator_instruction(block).end();
            self.out
                .extend(module.between(function.data(block).end, end).flat_map(Instruction::words));
        }
    }

    /// A debug instruction is no use, so in a kept dead block it may name a value that is gone.
    fn names_unwritten_value(&self, instruction: Instruction) -> bool {
        let module = self.function.module();
        let mut found = false;
        if module.is_debug(instruction) {
            module.operands(instruction, |operand| {
                let home = self.function.block_of(Id(operand.words[0]));
                found |= operand.meaning == Meaning::Id
                    && home.is_some_and(|home| !self.is_written[home]);
            });
        }
        found
    }

    fn phi(&mut self, block: Block, phi: Instruction) {
        let mut operands = phi.words()[1..3].to_vec();
        for &[value, parent] in phi.words()[3..].as_chunks().0 {
            if let Some(tail) = self.function.block_of(Id(parent)).and_then(|from| self.tails[from])
            {
                operands.extend([value, tail.0]);
            }
        }
        // No stub ever runs, and the phi itself is the one value at hand that has the right type.
        operands.extend(self.stubs_into[block].iter().flat_map(|stub| [phi.id(2).0, stub.0]));
        self.out.extend(encode(Op::Phi, &operands));
    }
}
