//! The machine that runs a compiled module.
//!
//! SPIR-V has no recursion, so each value and variable has a fixed place in one array of words.

use super::arithmetic::{Binary, Unary};

/// What an undefined value reads as.
pub(super) const JUNK: u32 = 0xdead_beef;
/// The address of the buffer's first word. Lower addresses are places.
pub(super) const BUFFER_ADDRESS: u32 = 1 << 30;

/// A run of words in the machine's memory.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub(super) at: usize,
    pub(super) words: usize,
}

impl Place {
    fn range(self) -> std::ops::Range<usize> {
        self.at..self.at + self.words
    }
}

/// The compiler checks that the places of one step have the widths that it needs.
#[derive(Clone, Debug)]
pub(super) enum Step {
    Copy {
        to: Place,
        from: usize,
    },
    Fill {
        to: Place,
        word: u32,
    },
    Unary {
        to: Place,
        apply: Unary,
        operand: usize,
    },
    Binary {
        to: Place,
        apply: Binary,
        left: usize,
        right: usize,
    },
    /// The condition is one word, or one for each of the result's.
    Select {
        to: Place,
        condition: Place,
        if_true: usize,
        if_false: usize,
    },
    All {
        to: usize,
        of: Place,
    },
    Any {
        to: usize,
        of: Place,
    },
    Load {
        to: Place,
        pointer: usize,
    },
    Store {
        pointer: usize,
        from: Place,
    },
    /// Moves a pointer to an element. Without a count, the array is the buffer.
    Index {
        pointer: usize,
        index: usize,
        stride: u32,
        count: Option<u32>,
    },
    /// Moves a pointer to a member.
    Advance {
        pointer: usize,
        words: u32,
    },
    BufferLength {
        to: usize,
    },
    Call {
        block: usize,
    },
    Jump {
        block: usize,
    },
    Branch {
        condition: usize,
        if_true: usize,
        if_false: usize,
    },
    Switch {
        selector: usize,
        default: usize,
        cases: Box<[(u32, usize)]>,
    },
    Return,
    End(Ending),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    Returned,
    Killed,
    Unreachable,
    OutOfFuel,
    /// A division by zero, an index out of bounds, recursion or the like.
    Undefined,
    Unsupported(u16),
}

pub(super) struct Program {
    /// Memory before a run.
    pub(super) image: Vec<u32>,
    /// The steps of each block, of which the last leaves it.
    pub(super) blocks: Vec<Vec<Step>>,
    pub(super) entry: usize,
    pub(super) functions: usize,
    /// How much of the buffer the constant indices reach.
    pub(super) buffer_words: u32,
}

pub(super) struct Run {
    pub(super) ending: Ending,
    pub(super) blocks: u64,
    pub(super) buffer: Vec<u32>,
}

/// Where to go on after a step.
enum Next {
    Step,
    Block(usize),
    Call(usize),
    Return,
}

struct Memory {
    places: Vec<u32>,
    buffer: Vec<u32>,
}

impl Program {
    pub(super) fn block_count(&self) -> u64 {
        self.blocks.len() as u64
    }

    /// Runs the entry point for at most `fuel` blocks.
    pub(super) fn run(&self, input: &[u32], fuel: u64) -> Run {
        let mut memory = Memory { places: self.image.clone(), buffer: input.to_vec() };
        let mut callers = Vec::new();
        let mut steps = self.blocks[self.entry].iter();
        let mut blocks = 1;
        let ending = loop {
            let next = steps.next().map_or(Err(Ending::Undefined), |step| memory.perform(step));
            let block = match next {
                Ok(Next::Step) => continue,
                Ok(Next::Block(block)) => block,
                Ok(Next::Call(_)) if callers.len() >= self.functions => break Ending::Undefined,
                Ok(Next::Call(block)) => {
                    callers.push(steps);
                    block
                }
                Ok(Next::Return) => {
                    let Some(caller) = callers.pop() else { break Ending::Returned };
                    steps = caller;
                    continue;
                }
                Err(ending) => break ending,
            };
            if blocks == fuel {
                break Ending::OutOfFuel;
            }
            blocks += 1;
            steps = self.blocks[block].iter();
        };
        Run { ending, blocks, buffer: memory.buffer }
    }
}

impl Memory {
    fn perform(&mut self, step: &Step) -> Result<Next, Ending> {
        let places = &self.places;
        Ok(match *step {
            Step::Call { block } => Next::Call(block),
            Step::Jump { block } => Next::Block(block),
            Step::Branch { condition, if_true, if_false } => {
                Next::Block(if places[condition] != 0 { if_true } else { if_false })
            }
            Step::Switch { selector, default, ref cases } => {
                let case = cases.iter().find(|&&(literal, _)| literal == places[selector]);
                Next::Block(case.map_or(default, |&(_, block)| block))
            }
            Step::Return => Next::Return,
            Step::End(ending) => return Err(ending),
            _ => {
                self.compute(step).ok_or(Ending::Undefined)?;
                Next::Step
            }
        })
    }

    /// Performs a step that stays in its block, unless its effect is undefined.
    fn compute(&mut self, step: &Step) -> Option<()> {
        let places = &mut self.places;
        match *step {
            Step::Copy { to, from } => places.copy_within(from..from + to.words, to.at),
            Step::Fill { to, word } => places[to.range()].fill(word),
            Step::Unary { to, apply, operand } => {
                (0..to.words).for_each(|i| places[to.at + i] = apply(places[operand + i]));
            }
            Step::Binary { to, apply, left, right } => {
                for i in 0..to.words {
                    places[to.at + i] = apply(places[left + i], places[right + i])?;
                }
            }
            Step::Select { to, condition, if_true, if_false } => {
                for i in 0..to.words {
                    let holds = places[condition.at + i % condition.words] != 0;
                    places[to.at + i] = places[if holds { if_true } else { if_false } + i];
                }
            }
            Step::All { to, of } => places[to] = places[of.range()].iter().all(|&w| w != 0).into(),
            Step::Any { to, of } => places[to] = places[of.range()].iter().any(|&w| w != 0).into(),
            Step::Load { to, pointer } => {
                for i in 0..to.words {
                    self.places[to.at + i] = *self.pointee(pointer, i)?;
                }
            }
            Step::Store { pointer, from } => {
                for i in 0..from.words {
                    *self.pointee(pointer, i)? = self.places[from.at + i];
                }
            }
            Step::Index { pointer, index, stride, count } => {
                let count = count.unwrap_or(self.buffer.len() as u32);
                let index = Some(places[index]).filter(|&index| index < count)?;
                places[pointer] = places[pointer].checked_add(index.checked_mul(stride)?)?;
            }
            Step::Advance { pointer, words } => {
                places[pointer] = places[pointer].checked_add(words)?;
            }
            Step::BufferLength { to } => places[to] = self.buffer.len() as u32,
            _ => return None,
        }
        Some(())
    }

    fn pointee(&mut self, pointer: usize, word: usize) -> Option<&mut u32> {
        let address = self.places[pointer];
        match address.checked_sub(BUFFER_ADDRESS) {
            Some(index) => self.buffer.get_mut(index as usize + word),
            None => self.places.get_mut(address as usize + word),
        }
    }
}
