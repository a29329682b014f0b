//! What the encoder must know of a skeleton's values before it writes the first.

use super::shape::{Exit, Operand, Skeleton};
use super::value_type::{Value, ValueType};
use super::writer::Range;
use crate::index::IndexVec;
use crate::spirv::Block;

/// For each value that may become a switch's selector, what it has to choose from.
pub(super) fn selector_ranges(skeleton: &Skeleton) -> IndexVec<Value, Option<Range>> {
    let mut phi_inputs = IndexVec::filled(skeleton.types.len(), [].as_slice());
    let mut pending = Vec::new();
    for node in skeleton.nodes.values() {
        node.phis.iter().for_each(|phi| phi_inputs[phi.value] = &phi.inputs);
        if let Exit::Switch(Operand::Value(selector), targets, literals) = &node.exit {
            pending.push((Range { count: targets.len() as u32, first: literals.first }, *selector));
        }
    }
    // The widest switch comes first, and settles every value that reaches it.
    pending.sort_unstable();
    let mut ranges = IndexVec::filled(skeleton.types.len(), None);
    while let Some((range, value)) = pending.pop() {
        if ranges[value].is_none() {
            ranges[value] = Some(range);
            let inputs = phi_inputs[value].iter().filter_map(|(input, _)| input.value());
            pending.extend(inputs.map(|input| (range, input)));
        }
    }
    ranges
}

/// Whether some path may read each variable before it is written.
pub(super) fn needs_initializer(skeleton: &Skeleton) -> IndexVec<Value, bool> {
    /// Once the search has followed this many edges per block, the remaining variables get an
    /// initializer unasked, which is always safe.
    const BUDGET_PER_BLOCK: usize = 4096;

    let (values, blocks) = (skeleton.types.len(), skeleton.nodes.len());
    let mut readers: IndexVec<Value, Vec<Block>> = IndexVec::filled(values, Vec::new());
    let mut writers = readers.clone();
    for block in skeleton.nodes.keys() {
        skeleton.nodes[block].reads.iter().for_each(|&value| readers[value].push(block));
        skeleton.nodes[block].writes.iter().for_each(|&value| writers[value].push(block));
    }

    let predecessors = skeleton.predecessors();
    let mut budget = BUDGET_PER_BLOCK * blocks.min(4096);
    let mut closed_for = IndexVec::filled(blocks, None);
    let mut is_read_first = |variable: Value| {
        writers[variable].iter().for_each(|&block| closed_for[block] = Some(variable));
        // Blocks at whose start the variable's value may still be read.
        let mut live = std::mem::take(&mut readers[variable]);
        while let Some(block) = live.pop() {
            budget = budget.saturating_sub(predecessors[block].len());
            if block == Block::ENTRY || budget == 0 {
                return true;
            }
            for &before in &predecessors[block] {
                if closed_for[before].replace(variable) != Some(variable) {
                    live.push(before);
                }
            }
        }
        false
    };
    let needs = |value| skeleton.types[value] == ValueType::Variable && is_read_first(value);
    skeleton.types.keys().map(needs).collect::<Vec<_>>().into()
}
