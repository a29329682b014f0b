//! Each phi has exactly one input for each predecessor of its block.

use rspirv::spirv::Op;

use super::reject;
use crate::spirv::{Block, Blocks, Invalid, Module};

pub(in crate::flow) fn check(module: &Module, blocks: &Blocks) -> Result<(), Invalid> {
    for from in blocks.data.keys() {
        let mut matched = 0;
        for &to in distinct(&blocks.successors[from]) {
            let inputs = blocks.inputs(from, to);
            if let Some([twice, _]) = inputs.array_windows().find(|[a, b]| a.phi == b.phi) {
                reject!(
                    PhiMismatch,
                    "phi {} has two inputs from {}",
                    twice.phi,
                    blocks.data[from].label
                );
            }
            if inputs.len() != blocks.data[to].phis as usize {
                return missing_input(module, blocks, from, to);
            }
            matched += inputs.len();
        }
        if matched != blocks.phi_inputs[from].len() {
            return stray_input(blocks, from);
        }
    }
    Ok(())
}

/// Only a conditional can name a successor twice.
fn distinct(successors: &[Block]) -> &[Block] {
    match successors {
        [first, second] if first == second => &successors[..1],
        _ => successors,
    }
}

fn missing_input(module: &Module, blocks: &Blocks, from: Block, to: Block) -> Result<(), Invalid> {
    let mut given = blocks.inputs(from, to).iter().map(|input| input.phi);
    let code = module.between(blocks.data[to].start, blocks.data[to].end);
    let mut phis = code.filter(|instruction| instruction.is(Op::Phi)).map(|phi| phi.id(2));
    let phi =
        phis.find(|&phi| given.next() != Some(phi)).expect("there are fewer inputs than phis");
    reject!(PhiMismatch, "phi {phi} has no input from its predecessor {}", blocks.data[from].label);
}

fn stray_input(blocks: &Blocks, from: Block) -> Result<(), Invalid> {
    let mut successors = blocks.successors[from].to_vec();
    successors.sort_unstable();
    let mut inputs = blocks.phi_inputs[from].iter();
    let stray = inputs.find(|input| successors.binary_search(&input.to).is_err());
    let (phi, from) = (stray.expect("an input is left over").phi, blocks.data[from].label);
    reject!(PhiMismatch, "phi {phi} has an input from {from}, which is not a predecessor");
}
