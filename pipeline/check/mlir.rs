//! Counts the selection headers that MLIR split, from the text that it printed.

use crate::spirv::{Block, Module, Terminator};

/// Each split adds one `spirv.Branch`. The only other branches that MLIR adds are the one that
/// enters each loop, and the one that stays behind when a function's first block is sunk whole.
pub(super) fn block_splits(module: &Module, text: &str) -> Option<u32> {
    let functions = text.split("spirv.func @").skip(1).filter(|function| has_body(function));
    let functions: Vec<&str> = functions.collect();
    if functions.len() != module.bodies().len() {
        return None;
    }
    let mut splits = 0;
    for (body, function) in module.bodies().iter().zip(functions) {
        let blocks = &body.blocks.as_ref().ok()?.data;
        let own = blocks.values().filter(|block| block.terminator == Terminator::Branch).count();
        let loops = function.matches("spirv.mlir.loop").count();
        let is_entry_sunk =
            blocks[Block::ENTRY].merge.is_some() && function.lines().nth(1).is_some_and(is_branch);
        let branches = function.lines().filter(|line| is_branch(line)).count();
        splits += branches.checked_sub(own + loops + usize::from(is_entry_sunk))?;
    }
    splits.try_into().ok()
}

fn has_body(function: &str) -> bool {
    function.lines().next().is_some_and(|header| header.ends_with('{'))
}

fn is_branch(line: &str) -> bool {
    line.trim_start().starts_with("spirv.Branch ")
}
