//! Performs a program's steps.

use rspirv::spirv::Op;

use super::arithmetic::low_bits;
use super::program::{Edge, Ending, Program, Step};

/// What an undefined value may read as. A boolean takes the lowest bit.
pub(crate) const JUNK: [u64; 3] = [0, u64::MAX, 0xbad0_cafe_dead_beee];
/// What a variable holds until it is written.
pub(super) const UNWRITTEN: u64 = 0xa5c3_96e1_0f1e_2d3c;
/// A pointer that may be made, but not used. No offset brings it back into memory.
const OUT_OF_BOUNDS: u64 = 1 << 62;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    pub(crate) ending: Ending,
    pub(crate) blocks: u64,
    pub(crate) has_read_junk: bool,
}

/// Watches a run, and may steer it.
pub(crate) trait Observer {
    /// Called before the step at this position.
    fn step(&mut self, _at: usize, _step: Step, _memory: &mut [u64]) {}

    /// Returns whether to go on. If not, the run ends as if out of fuel.
    fn edge(&mut self, _edge: Edge) -> bool {
        true
    }
}

impl Observer for () {}

pub(crate) struct Machine<'p> {
    program: &'p Program,
    /// A value is defined before it is used, so no run sees what the last one left here.
    memory: Vec<u64>,
}

impl<'p> Machine<'p> {
    pub(crate) fn new(program: &'p Program) -> Self {
        Self { program, memory: program.image.clone() }
    }

    /// As the last run left it.
    pub(crate) fn buffer(&self) -> impl Iterator<Item = u32> {
        self.memory[self.program.image.len()..].iter().map(|&word| word as u32)
    }

    /// Runs the entry point for at most `fuel` blocks.
    pub(crate) fn run(
        &mut self,
        input: &[u32],
        junk: u64,
        fuel: u64,
        observer: &mut impl Observer,
    ) -> Run {
        let program = self.program;
        self.memory.truncate(program.image.len());
        self.memory.extend(input.iter().map(|&word| u64::from(word)));
        for &slot in &program.privates {
            self.memory[slot as usize] = program.image[slot as usize];
        }
        let (memory, mut callers) = (self.memory.as_mut_slice(), Vec::new());
        let mut run = Run { ending: Ending::Returned, blocks: 1, has_read_junk: false };
        let mut at = program.blocks[program.entry].start;
        let mut is_demoted = false;
        let ending = loop {
            let step = program.steps[at];
            observer.step(at, step, memory);
            at += 1;
            let edge = match step {
                Step::Jump(edge) => Some(edge),
                Step::Branch { condition: by, .. } | Step::Switch { selector: by, .. } => {
                    program.edge_for(step, memory[by as usize])
                }
                Step::Call(_) if callers.len() >= program.functions => break Ending::Trapped,
                Step::Call(block) => {
                    callers.push(std::mem::replace(&mut at, program.blocks[block].start));
                    None
                }
                Step::Return => {
                    let Some(caller) = callers.pop() else { break Ending::Returned };
                    at = caller;
                    continue;
                }
                Step::End(ending) => break ending,
                Step::Demote => {
                    is_demoted = true;
                    continue;
                }
                Step::Store { pointer, .. }
                    if is_demoted && memory[pointer as usize] >= program.image.len() as u64 =>
                {
                    continue;
                }
                _ => match compute(step, memory, input.len(), junk, &mut run.has_read_junk) {
                    Some(()) => continue,
                    None => break Ending::Trapped,
                },
            };
            if run.blocks == fuel || edge.is_some_and(|edge| !observer.edge(edge)) {
                break Ending::OutOfFuel;
            }
            run.blocks += 1;
            at = edge.map_or(at, |edge| program.blocks[program.edges[edge].1].start);
        };
        run.ending = match ending {
            Ending::Returned if is_demoted => Ending::KILLED,
            // A device may end a helper invocation that it no longer needs, or may not.
            Ending::OutOfFuel if is_demoted => {
                Ending::Unsupported(Op::DemoteToHelperInvocation as u16)
            }
            _ => ending,
        };
        run
    }
}

/// Performs a step that stays in its block, unless it traps.
#[inline(always)]
fn compute(
    step: Step,
    memory: &mut [u64],
    buffer_words: usize,
    junk: u64,
    has_read_junk: &mut bool,
) -> Option<()> {
    let get = |slot: u32| memory[slot as usize];
    let address = |pointer, offset: u16| (get(pointer) as usize).saturating_add(offset.into());
    let mut undefined = |bits| {
        *has_read_junk = true;
        low_bits(junk, bits)
    };
    let (to, value) = match step {
        Step::Copy { to, from } => (to, get(from)),
        Step::Compute { to, op, left, right, bits, result_bits } => {
            match op.apply(get(left), get(right), bits) {
                Some(value) => (to, low_bits(value, result_bits)),
                None if op.is_shift() => (to, undefined(result_bits)),
                None => return None,
            }
        }
        Step::Select { to, condition, if_true, if_false } => {
            (to, get(if get(condition) != 0 { if_true } else { if_false }))
        }
        Step::Undefined { to, bits } => (to, undefined(bits)),
        Step::Load { to, pointer, offset, bits } => match *memory.get(address(pointer, offset))? {
            UNWRITTEN => (to, undefined(bits)),
            value => (to, value),
        },
        Step::Index { to, base, index, stride, count } => match get(index) {
            index if index >= count.into() => (to, OUT_OF_BOUNDS),
            index => (to, get(base).saturating_add(index * u64::from(stride))),
        },
        Step::BufferLength { to } => (to, buffer_words as u64),
        Step::Store { pointer, offset, from } => {
            let (address, value) = (address(pointer, offset), get(from));
            return memory.get_mut(address).map(|word| *word = value);
        }
        Step::Forget { first, count } => {
            memory[first as usize..][..count.into()].fill(UNWRITTEN);
            return Some(());
        }
        _ => return None,
    };
    memory[to as usize] = value;
    Some(())
}
