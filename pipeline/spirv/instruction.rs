//! One instruction, viewed where it lies in the module.

use std::fmt;

use rspirv::spirv::Op;

use super::grammar::{self, Layout};

/// A SPIR-V result id. It prints as `%12`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub u32);

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", self.0)
    }
}

/// Where an instruction starts in its module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Offset(pub(crate) u32);

impl Offset {
    /// The number of words ahead of the instruction.
    pub fn words(self) -> usize {
        self.0 as usize
    }
}

/// One instruction of a module.
#[derive(Clone, Copy, Debug)]
pub struct Instruction<'a> {
    offset: Offset,
    /// Never empty.
    words: &'a [u32],
}

impl<'a> Instruction<'a> {
    /// The instruction at `offset`, unless its word count is zero or overruns the module.
    #[inline]
    pub(super) fn read(module: &'a [u32], offset: Offset) -> Option<Self> {
        let rest = module.get(offset.words()..)?;
        let words = rest.get(..(rest.first()? >> 16) as usize)?;
        (!words.is_empty()).then_some(Self { offset, words })
    }

    /// Where the instruction starts.
    #[inline]
    pub fn offset(self) -> Offset {
        self.offset
    }

    /// All its words, starting with the one that holds the word count and opcode.
    #[inline]
    pub fn words(self) -> &'a [u32] {
        self.words
    }

    /// The opcode, which may be newer than any grammar.
    #[inline]
    pub fn opcode(self) -> u16 {
        self.words[0] as u16
    }

    /// Where the next instruction starts.
    #[inline]
    pub(crate) fn end(self) -> Offset {
        Offset(self.offset.0 + self.words.len() as u32)
    }

    #[inline]
    pub(crate) fn is(self, op: Op) -> bool {
        self.opcode() == op as u16
    }

    /// The opcode, if rspirv has a name for it.
    pub(crate) fn op(self) -> Option<Op> {
        Op::from_u32(self.opcode().into())
    }

    /// Word `index` as an id. A missing word reads as 0, which no module defines.
    #[inline]
    pub(crate) fn id(self, index: usize) -> Id {
        Id(self.words.get(index).copied().unwrap_or(0))
    }

    /// The bytes of the string that starts at word `index`, without its terminator.
    pub(crate) fn string(self, index: usize) -> impl Iterator<Item = u8> + use<'a> {
        let words = self.words.iter().skip(index);
        words.flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0)
    }

    pub(crate) fn text(self, index: usize) -> String {
        String::from_utf8_lossy(&self.string(index).collect::<Vec<u8>>()).into_owned()
    }

    pub(super) fn layout(self) -> &'static Layout {
        grammar::layouts().of(self.opcode())
    }

    /// Such as `OpLoad`, or `opcode 9000` where the grammar has no name.
    pub(crate) fn name(self) -> String {
        match grammar::entry(self.opcode()) {
            Some(entry) => format!("Op{}", entry.name),
            None => format!("opcode {}", self.opcode()),
        }
    }
}

/// The instructions between two offsets.
#[derive(Clone, Debug)]
pub(crate) struct Instructions<'a> {
    words: &'a [u32],
    next: Offset,
}

impl<'a> Instructions<'a> {
    pub(crate) fn new(module: &'a [u32], start: Offset, end: Offset) -> Self {
        Self { words: module.get(..end.words()).unwrap_or_default(), next: start }
    }
}

impl<'a> Iterator for Instructions<'a> {
    type Item = Instruction<'a>;

    #[inline]
    fn next(&mut self) -> Option<Instruction<'a>> {
        let instruction = Instruction::read(self.words, self.next)?;
        self.next = instruction.end();
        Some(instruction)
    }
}
