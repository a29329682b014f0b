//! Encodes instructions, and finds the words of a function that lie outside its blocks.

use rspirv::spirv::Op;

use crate::flow::Function;
use crate::index::Key;
use crate::spirv::{Block, Instructions, Offset};

pub(super) fn encode(op: Op, operands: &[u32]) -> Vec<u32> {
    [&[(operands.len() as u32 + 1) << 16 | op as u32], operands].concat()
}

fn label_offset(function: &Function, block: Block) -> Offset {
    function.module().definition(function.label(block)).expect("a block's label is defined").at
}

/// `OpFunction` and the parameters.
pub(super) fn before_blocks<'a>(function: &Function<'a>) -> &'a [u32] {
    let end = label_offset(function, function.entry());
    &function.module().words()[function.body().span.start.words()..end.words()]
}

/// The debug instructions between the previous block and this one.
pub(super) fn before_label<'a>(function: &Function<'a>, block: Block) -> Instructions<'a> {
    let end = label_offset(function, block);
    let previous = block.index().checked_sub(1).map(Block::new);
    let start = previous.map_or(end, |previous| function.terminator_instruction(previous).end());
    function.module().between(start, end)
}

/// Up to and including `OpFunctionEnd`.
pub(super) fn after_blocks<'a>(function: &Function<'a>) -> &'a [u32] {
    let start = function.terminator_instruction(Block::new(function.block_count() - 1)).end();
    &function.module().words()[start.words()..function.body().span.end.words()]
}
