//! Finds a skeleton's decisions, and the branches that each one settles.

use super::def_use::{Chains, key};
use crate::index::{IndexVec, define_key};
use crate::interpret::{Arithmetic, BufferMachine, Label, Program, Slot, Space, Step};
use crate::skeleton::FIRST_THRESHOLD;

/// How many steps back from a branch its decisions are looked for.
const MAX_TRACED_STEPS: usize = 64;

define_key! {
    pub(super) struct DecisionId;
}

/// `bits < threshold`, or with a count `(bits + threshold) % count`.
pub(super) struct Decision {
    pub(super) bits: Slot,
    pub(super) threshold: Slot,
    /// Where the threshold is in the buffer.
    pub(super) word: usize,
    pub(super) count: Option<u32>,
    pub(super) branches: Vec<Label>,
}

pub(super) struct Decisions {
    pub(super) all: IndexVec<DecisionId, Decision>,
    /// For each step, the decision whose threshold it uses.
    pub(super) at: Vec<Option<DecisionId>>,
}

impl Decisions {
    pub(super) fn new(program: &Program, chains: &Chains) -> Self {
        let only_definition = |slot| match chains.definitions[key(slot)] {
            [at] => Some((at, program.steps[at])),
            _ => None,
        };
        let decision = |bits, threshold, count| {
            let (_, Step::Load { pointer, offset, space: Space::Resource, .. }) =
                only_definition(threshold)?
            else {
                return None;
            };
            let word = BufferMachine::word_at(program.constant(pointer)?, offset) as usize;
            let is_threshold =
                (FIRST_THRESHOLD as usize..program.buffer_words as usize).contains(&word);
            is_threshold.then_some(Decision { bits, threshold, word, count, branches: Vec::new() })
        };
        let recognise = |(at, &step): (usize, &Step)| match step {
            Step::Compute { op: Arithmetic::Less, left, right, .. } => {
                Some((at, decision(left, right, None)?))
            }
            Step::Compute { op: Arithmetic::Remainder, left: sum, right: count, .. } => {
                let (at, Step::Compute { op: Arithmetic::Add, left, right, .. }) =
                    only_definition(sum)?
                else {
                    return None;
                };
                let count =
                    u32::try_from(program.constant(count)?).ok().filter(|&count| count > 0)?;
                Some((at, decision(left, right, Some(count))?))
            }
            _ => None,
        };
        let mut decisions = Self { all: IndexVec::default(), at: vec![None; program.steps.len()] };
        for (at, decision) in program.steps.iter().enumerate().filter_map(recognise) {
            decisions.at[at] = Some(decisions.all.push(decision));
        }
        program.blocks.keys().for_each(|block| decisions.trace_back(program, chains, block));
        decisions
    }

    /// Follows the block's condition back through copies, phis and conversions.
    fn trace_back(&mut self, program: &Program, chains: &Chains, block: Label) {
        let definitions = |slot| chains.definitions[key(slot)].iter().copied();
        let mut traced = Vec::from([program.blocks[block].end - 1]);
        let mut next = 0;
        while let Some(&at) = traced.get(next).filter(|_| next < MAX_TRACED_STEPS) {
            next += 1;
            let source = match (self.at[at], program.steps[at]) {
                (Some(decision), _) => {
                    self.all[decision].branches.push(block);
                    None
                }
                (_, Step::Load { pointer, offset, .. }) => program.variable(pointer, offset),
                (_, Step::Store { from, .. }) => Some(from),
                (_, step) => step.operands()[0],
            };
            for earlier in source.into_iter().flat_map(definitions).take(MAX_TRACED_STEPS) {
                traced.extend((!traced.contains(&earlier)).then_some(earlier));
            }
        }
    }
}
