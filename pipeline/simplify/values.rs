//! Edits that remove instructions from blocks.

use rspirv::grammar::INSTRUCTION_TABLE;
use rspirv::grammar::reflect::is_block_terminator;
use rspirv::spirv::{GlslStd450Op, Op};
use rustc_hash::FxHashMap;

use super::draft::{Draft, Line};

/// Whether it may do something beside giving a result, and its block can do without it.
pub(super) fn is_effect(line: &Line) -> bool {
    const STORING: [u32; 2] = [GlslStd450Op::Modf as u32, GlslStd450Op::Frexp as u32];
    let Some(op) = line.op().filter(|_| !line.is_debug) else { return false };
    match op {
        Op::FunctionCall => true,
        Op::ExtInst => STORING.contains(&line.word(3)),
        _ if line.result().is_some() => INSTRUCTION_TABLE.get(op).opname.starts_with("Atomic"),
        _ => line.is_in_block && !line.is_merge() && !is_block_terminator(op),
    }
}

/// The values for which a constant could stand.
pub(super) fn computed(draft: &Draft) -> Vec<usize> {
    let is_value =
        |line: &Line| line.is_in_block && line.ty().is_some_and(|ty| draft.has_constants(ty));
    draft.positions(is_value)
}

pub(super) fn use_constant(draft: &mut Draft, places: &[usize], is_one: bool) {
    let (mut pairs, mut known) = (Vec::new(), FxHashMap::default());
    for &at in places {
        let ty = draft.lines[at].word(0);
        pairs
            .extend(known.entry(ty).or_insert_with(|| draft.simple(ty, is_one)).map(|id| (at, id)));
    }
    draft.replace(&pairs);
}

/// Each value that has an operand of its own type, with the first of those, or a last one that differs.
pub(super) fn like_operands(draft: &Draft, takes_last: bool) -> Vec<(usize, u32)> {
    let mut pairs = Vec::new();
    for (at, line) in
        draft.lines.iter().enumerate().filter(|(_, line)| line.is_in_block && !line.is_debug)
    {
        // A function's id has the type of its result.
        let operands = line.uses().skip(if line.is(Op::FunctionCall) { 2 } else { 1 });
        let mut like =
            operands.filter(|id| line.ty().is_some() && draft.types.get(id).copied() == line.ty());
        let first = like.next();
        let chosen =
            if takes_last { like.last().filter(|&last| Some(last) != first) } else { first };
        pairs.extend(chosen.map(|id| (at, id)));
    }
    pairs
}

/// Each load, with what the function's code last stored through the same pointer.
pub(super) fn stored(draft: &Draft) -> Vec<(usize, u32)> {
    let (mut pairs, mut last) = (Vec::new(), FxHashMap::default());
    for (at, line) in draft.lines.iter().enumerate() {
        match line.op() {
            Some(Op::Function) => last.clear(),
            Some(Op::Store) => last.extend([(line.word(0), line.word(1))]),
            Some(Op::Load) => pairs.extend(last.get(&line.word(2)).map(|&value| (at, value))),
            _ => {}
        }
    }
    pairs
}
