//! Tells an instruction's ids from its literals, as far as the grammar knows them.

use rspirv::grammar::{LogicalOperand, OperandKind, OperandQuantifier};

use super::definitions::{Definitions, SetKind};
use super::grammar;
use super::instruction::Instruction;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    Id,
    Integer,
    /// A number of the instruction's result type.
    Constant,
    /// A case of a switch.
    Case,
    Text,
    Enumerant(OperandKind),
    /// The name of an extended instruction, or of the operation in an `OpSpecConstantOp`.
    Operation(&'static str),
    /// One word that the grammar cannot explain. It may be an id.
    Unknown,
}

/// An operand other than the result and its type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Operand<'a> {
    pub(crate) meaning: Meaning,
    /// The index of its first word in the instruction.
    pub(crate) word: usize,
    pub(crate) words: &'a [u32],
}

/// How an instruction's words fit the grammar, as far as that knows it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fit {
    /// The words end where an operand is due.
    pub(crate) lacks: bool,
    pub(crate) has_excess: bool,
}

/// Calls `visit` for each operand, in order. Together they cover every word after the result.
pub(super) fn decode<'a>(
    definitions: &Definitions,
    instruction: Instruction<'a>,
    mut visit: impl FnMut(Operand<'a>),
) -> Fit {
    let (layout, words) = (instruction.layout(), instruction.words());
    if layout.is_plain_operation(words.len()) && !layout.literal_tail {
        for word in usize::from(layout.result) + 1..words.len() {
            visit(Operand { meaning: Meaning::Id, word, words: &words[word..=word] });
        }
        return Fit { lacks: false, has_excess: false };
    }
    let result = definitions.result_word(instruction).unwrap_or(0);
    let mut decoder = Decoder { definitions, instruction, next: result + 1, lacks: false, visit };
    let entry = grammar::entry(instruction.opcode());
    let is_followed = entry.and_then(|entry| decoder.operands(&entry.operands[result..])).is_some();
    let fit = Fit { lacks: decoder.lacks, has_excess: is_followed && decoder.peek().is_some() };
    while decoder.take(Meaning::Unknown, 1).is_some() {}
    fit
}

/// Its methods return `None` where the words run out or the grammar can follow them no further.
struct Decoder<'d, 'a, F> {
    definitions: &'d Definitions<'d>,
    instruction: Instruction<'a>,
    next: usize,
    lacks: bool,
    visit: F,
}

impl<'a, F: FnMut(Operand<'a>)> Decoder<'_, 'a, F> {
    fn peek(&self) -> Option<u32> {
        self.instruction.words().get(self.next).copied()
    }

    fn take(&mut self, meaning: Meaning, len: usize) -> Option<()> {
        let words = self.instruction.words().get(self.next..self.next + len)?;
        (self.visit)(Operand { meaning, word: self.next, words });
        self.next += len;
        Some(())
    }

    fn operands(&mut self, operands: &[LogicalOperand]) -> Option<()> {
        for operand in operands {
            self.lacks |= operand.quantifier == OperandQuantifier::One && self.peek().is_none();
            let times =
                if operand.quantifier == OperandQuantifier::ZeroOrMore { usize::MAX } else { 1 };
            (0..times).try_for_each(|_| self.operand(operand.kind))?;
        }
        Some(())
    }

    fn operand(&mut self, kind: OperandKind) -> Option<()> {
        let word = self.peek()?;
        match kind {
            _ if grammar::is_id(kind) => self.take(Meaning::Id, 1),
            OperandKind::LiteralInteger | OperandKind::LiteralFloat => {
                self.take(Meaning::Integer, 1)
            }
            OperandKind::LiteralString => {
                self.take(Meaning::Text, self.instruction.string(self.next).count() / 4 + 1)
            }
            OperandKind::LiteralContextDependentNumber => {
                self.take(Meaning::Constant, self.instruction.words().len() - self.next)
            }
            OperandKind::PairLiteralIntegerIdRef => {
                self.take(Meaning::Case, self.definitions.literal_words(self.instruction.id(1))?)?;
                self.take(Meaning::Id, 1)
            }
            OperandKind::PairIdRefLiteralInteger => {
                self.take(Meaning::Id, 1)?;
                self.take(Meaning::Integer, 1)
            }
            OperandKind::PairIdRefIdRef => {
                self.take(Meaning::Id, 1)?;
                self.take(Meaning::Id, 1)
            }
            OperandKind::LiteralExtInstInteger => self.extended(word),
            OperandKind::LiteralSpecConstantOpInteger => self.specialized(word),
            _ => self.enumerant(kind, word),
        }
    }

    fn extended(&mut self, number: u32) -> Option<()> {
        let set = self.definitions.set_of(self.instruction);
        let entry = set.grammar.and_then(|table| table.lookup_opcode(number));
        self.take(entry.map_or(Meaning::Integer, |entry| Meaning::Operation(entry.opname)), 1)?;
        match (entry, set.kind) {
            (Some(entry), _) => self.operands(entry.operands)?,
            // Non-semantic sets take nothing but ids, so that any tool can skip them.
            (None, SetKind::Debug | SetKind::IdsOnly) => {
                while self.take(Meaning::Id, 1).is_some() {}
            }
            (None, SetKind::Other) => {}
        }
        None
    }

    fn specialized(&mut self, opcode: u32) -> Option<()> {
        let entry = grammar::entry(opcode.try_into().ok()?)?;
        // One that named itself would nest as deep as the instruction is long.
        if u32::from(self.instruction.opcode()) == opcode {
            return None;
        }
        self.take(Meaning::Operation(entry.name), 1)?;
        self.operands(entry.operands.get(2..)?)
    }

    fn enumerant(&mut self, kind: OperandKind, word: u32) -> Option<()> {
        self.take(Meaning::Enumerant(kind), 1)?;
        if let Some(parameters) = grammar::bit_parameters(kind) {
            let mut bits = word;
            while bits != 0 {
                self.operands(parameters[bits.trailing_zeros() as usize].as_ref()?)?;
                bits &= bits - 1;
            }
        } else if matches!(kind, OperandKind::Decoration | OperandKind::ExecutionMode) {
            self.operands(&grammar::enumerant(kind, word)?.additional_operands())?;
        }
        Some(())
    }
}
