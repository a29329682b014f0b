//! Turns tokens into instructions, led by the operands that the grammar expects.

use std::collections::HashMap;

use rspirv::grammar::{LogicalOperand, OperandKind, OperandQuantifier};
use rspirv::spirv::{MAGIC_NUMBER, Op};

use super::ids::Ids;
use super::lexer::{Lexer, Token};
use super::names;
use super::number::{self, Numeric};
use super::{Error, version};
use crate::spirv::grammar;
use crate::spirv::newer::IDS;

pub(super) fn module(text: &str, version: Option<u32>) -> Result<Vec<u32>, Error> {
    let mut encoder = Encoder {
        text,
        lexer: Lexer::new(text),
        ids: Ids::new(text),
        words: vec![MAGIC_NUMBER, 0, 0, 0, 0],
        start: 0,
        expected: Vec::new(),
        untyped: false,
        numeric_types: HashMap::new(),
        numeric_values: HashMap::new(),
        sets: HashMap::new(),
        has_equal_targets: false,
    };
    while let Some(first) = encoder.lexer.next()? {
        encoder.instruction(first)?;
    }
    // A text that names no version is not blamed for what only the newest forbids.
    let default = version::word(if encoder.has_equal_targets { 5 } else { 6 });
    encoder.words[1] = version.unwrap_or(default);
    encoder.words[3] = encoder.ids.bound();
    Ok(encoder.words)
}

struct Encoder<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    ids: Ids<'a>,
    words: Vec<u32>,
    /// Where the current instruction starts in `words`.
    start: usize,
    /// Its remaining operands, the next one last.
    expected: Vec<LogicalOperand>,
    /// A raw word has left its grammar behind, so further operands go by their looks.
    untyped: bool,
    numeric_types: HashMap<u32, Numeric>,
    numeric_values: HashMap<u32, Numeric>,
    /// The name of each imported set.
    sets: HashMap<u32, String>,
    has_equal_targets: bool,
}

impl<'a> Encoder<'a> {
    fn instruction(&mut self, first: Token<'a>) -> Result<(), Error> {
        self.start = self.words.len();
        self.untyped = false;
        if first.text.starts_with('!') || first.text.split('(').next() == Some("OpUnknown") {
            return self.raw_instruction(first);
        }
        let (result, name) = self.result_and_name(first)?;
        let entry = names::opcode(name.text).ok_or_else(|| match name.is_opcode() {
            true => self.error(name, format!("unknown opcode {}", name.shown())),
            false => self.mismatch(name, "an instruction"),
        })?;
        // Older disassemblers print a result for a few instructions that have none.
        let forms = grammar::entries().filter(|form| form.opcode == entry.opcode);
        let mut forms = std::iter::once(entry).chain(forms);
        let Some(entry) = forms.find(|form| form.has(OperandKind::IdResult) == result.is_some())
        else {
            let problem = if result.is_some() { "has no result" } else { "needs a `%result =`" };
            return Err(self.error(first, format!("{} {problem}", name.text)));
        };
        self.words.push(entry.opcode);
        self.expect(entry.operands);
        self.operands(name, result)?;
        let count = u16::try_from(self.words.len() - self.start)
            .map_err(|_| self.error(name, format!("{} is longer than 65535 words", name.text)))?;
        self.words[self.start] |= u32::from(count) << 16;
        self.remember(entry.opcode, entry.has(OperandKind::IdResultType));
        Ok(())
    }

    fn result_and_name(
        &mut self,
        first: Token<'a>,
    ) -> Result<(Option<Token<'a>>, Token<'a>), Error> {
        if !first.is_id() {
            return Ok((None, first));
        }
        match (self.lexer.next()?, self.lexer.next()?) {
            (Some(Token { text: "=", .. }), Some(name)) => Ok((Some(first), name)),
            _ => Err(self.error(first, format!("expected `= Op...` after {}", first.shown()))),
        }
    }

    /// `!word operands...` or `OpUnknown(opcode, word count) operands...`.
    fn raw_instruction(&mut self, first: Token<'a>) -> Result<(), Error> {
        if first.is_opcode() {
            let word = self.lexer.through(first, ')').and_then(|call| {
                let arguments = call.strip_prefix("OpUnknown(")?.strip_suffix(')')?;
                let (opcode, count) = arguments.split_once(',')?;
                let half = |text: &str| number::word(text.trim()).filter(|&half| half <= 0xffff);
                Some(half(count)? << 16 | half(opcode)?)
            });
            let word = word.ok_or_else(|| self.mismatch(first, "`OpUnknown(opcode, words)`"))?;
            self.words.push(word);
        } else {
            self.untyped_operand(first)?;
        }
        while let Some(token) = self.next_operand()? {
            self.untyped_operand(token)?;
        }
        Ok(())
    }

    fn operands(&mut self, name: Token<'a>, result: Option<Token<'a>>) -> Result<(), Error> {
        while let Some(operand) = self.expected.pop() {
            if let (OperandKind::IdResult, Some(result)) = (operand.kind, result) {
                self.id(result)?;
                continue;
            }
            if self.untyped {
                continue;
            }
            match (self.next_operand()?, operand.quantifier) {
                (Some(token), quantifier) => {
                    if quantifier == OperandQuantifier::ZeroOrMore {
                        self.expected.push(operand.clone());
                    }
                    self.operand(operand.kind, token)?;
                }
                (None, OperandQuantifier::One) => {
                    let message = format!("{} lacks an operand ({:?})", name.text, operand.kind);
                    return Err(self.error(name, message));
                }
                (None, _) => {}
            }
        }
        while self.untyped
            && let Some(token) = self.next_operand()?
        {
            self.untyped_operand(token)?;
        }
        match self.lexer.clone().next()? {
            Some(extra) if extra.is_id() && self.next_operand()?.is_some() => {
                Err(self.error(extra, format!("{} has too many operands", name.text)))
            }
            _ => Ok(()),
        }
    }

    /// Takes the next token unless it starts an instruction. Line ends mean nothing.
    fn next_operand(&mut self) -> Result<Option<Token<'a>>, Error> {
        let mut ahead = self.lexer;
        let Some(token) = ahead.next()? else { return Ok(None) };
        let after = ahead;
        if token.is_opcode() || token.is_id() && ahead.next()?.is_some_and(|next| next.text == "=")
        {
            return Ok(None);
        }
        self.lexer = after;
        Ok(Some(token))
    }

    fn expect(&mut self, operands: &[LogicalOperand]) {
        self.expected.extend(operands.iter().rev().cloned());
    }

    fn operand(&mut self, kind: OperandKind, token: Token<'a>) -> Result<(), Error> {
        use OperandKind::*;
        if token.text.starts_with('!') {
            self.untyped = true;
            return self.untyped_operand(token);
        }
        let then = |kind| LogicalOperand { kind, quantifier: OperandQuantifier::One };
        match kind {
            IdResultType | IdResult | IdRef | IdScope | IdMemorySemantics => self.id(token),
            LiteralInteger => self.number(Numeric::WORD, token),
            LiteralFloat => self.number(Numeric::SINGLE, token),
            LiteralString => self.string(token),
            LiteralContextDependentNumber => {
                let numeric = self.first_operand_in(&self.numeric_types).ok_or_else(|| {
                    self.error(token, "the type of this constant is not a known number type".into())
                })?;
                self.number(numeric, token)
            }
            PairLiteralIntegerIdRef => {
                self.expected.push(then(IdRef));
                match self.first_operand_in(&self.numeric_values) {
                    Some(numeric @ Numeric::Integer { .. }) => self.number(numeric, token),
                    _ => {
                        Err(self
                            .error(token, "the selector is not an integer defined above".into()))
                    }
                }
            }
            PairIdRefLiteralInteger | PairIdRefIdRef => {
                self.expected.push(then(if kind == PairIdRefIdRef {
                    IdRef
                } else {
                    LiteralInteger
                }));
                self.id(token)
            }
            LiteralExtInstInteger => self.extended_opcode(token),
            LiteralSpecConstantOpInteger => self.constant_opcode(token),
            _ => self.enumerants(kind, token),
        }
    }

    fn untyped_operand(&mut self, token: Token<'a>) -> Result<(), Error> {
        match token.text.as_bytes()[0] {
            b'%' => self.id(token),
            b'"' => self.string(token),
            b'!' => self.number(Numeric::WORD, Token { text: &token.text[1..], ..token }),
            _ if token.text.contains('.') => self.number(Numeric::SINGLE, token),
            b'-' => self.number(Numeric::SIGNED_WORD, token),
            _ => self.number(Numeric::WORD, token),
        }
    }

    fn id(&mut self, token: Token<'a>) -> Result<(), Error> {
        let id = self.ids.number(token.text).ok_or_else(|| self.mismatch(token, "an id"))?;
        self.words.push(id);
        Ok(())
    }

    fn number(&mut self, numeric: Numeric, token: Token<'a>) -> Result<(), Error> {
        let encoded = numeric.encode(token.text, &mut self.words);
        encoded.ok_or_else(|| self.mismatch(token, &numeric.description()))
    }

    fn string(&mut self, token: Token<'a>) -> Result<(), Error> {
        let string = token.string().ok_or_else(|| self.mismatch(token, "a \"string\""))?;
        let (whole, rest) = string.as_bytes().as_chunks();
        let mut last = [0; 4];
        last[..rest.len()].copy_from_slice(rest);
        self.words.extend(whole.iter().chain([&last]).map(|&bytes| u32::from_le_bytes(bytes)));
        if self.words[self.start] == Op::ExtInstImport as u32 {
            self.sets.insert(self.words[self.start + 1], string);
        }
        Ok(())
    }

    /// The instruction of an `OpExtInst`, by name or by number.
    fn extended_opcode(&mut self, token: Token<'a>) -> Result<(), Error> {
        self.expected.clear();
        if let Some(number) = number::word(token.text) {
            self.words.push(number);
            self.untyped = true;
            return Ok(());
        }
        let set = self.words.last().and_then(|set| self.sets.get(set));
        let entry = set.and_then(|set| names::extended_opcode(set, token.text));
        let entry = entry.ok_or_else(|| {
            self.error(token, format!("unknown extended instruction {}", token.shown()))
        })?;
        // A later revision of a non-semantic set may add ids to any instruction.
        if set.is_some_and(|set| set.starts_with("NonSemantic.")) {
            self.expected.push(IDS);
        }
        self.words.push(entry.opcode);
        self.expect(entry.operands);
        Ok(())
    }

    /// The operation of an `OpSpecConstantOp`, which shares its type and result.
    fn constant_opcode(&mut self, token: Token<'a>) -> Result<(), Error> {
        let entry = names::bare_opcode(token.text)
            .filter(|entry| entry.operands.get(1).is_some_and(|o| o.kind == OperandKind::IdResult))
            .ok_or_else(|| self.mismatch(token, "an operation such as `IAdd`"))?;
        self.words.push(entry.opcode);
        self.expected.clear();
        self.expect(&entry.operands[2..]);
        Ok(())
    }

    /// One enumerant, or a mask's joined by `|`. Their operands follow in the order of the bits.
    fn enumerants(&mut self, kind: OperandKind, token: Token<'a>) -> Result<(), Error> {
        let most = if token.text.contains('|') && names::is_mask(kind) { 64 } else { 1 };
        let mut enumerants = Vec::new();
        let mut offset = token.offset;
        for text in token.text.splitn(most, '|') {
            let part = Token { text, offset };
            let unknown = || self.error(part, format!("unknown {kind:?} {}", part.shown()));
            enumerants.push(names::enumerant(kind, text).ok_or_else(unknown)?);
            offset += text.len() + 1;
        }
        enumerants.sort_by_key(|enumerant| enumerant.value);
        enumerants.dedup_by_key(|enumerant| enumerant.value);
        self.words.push(enumerants.iter().fold(0, |mask, enumerant| mask | enumerant.value));
        for enumerant in enumerants.iter().rev() {
            self.expect(&enumerant.operands);
        }
        Ok(())
    }

    /// Keeps what later literals, and the default version, depend on.
    fn remember(&mut self, opcode: u32, has_type: bool) {
        let Some((&first, rest)) = self.words[self.start + 1..].split_first() else { return };
        let numeric = match Op::from_u32(opcode) {
            Some(Op::TypeInt) => Numeric::integer(rest),
            Some(Op::TypeFloat) => Numeric::float(rest),
            Some(Op::BranchConditional) => {
                self.has_equal_targets |= matches!(rest, [then, other, ..] if then == other);
                None
            }
            _ => None,
        };
        self.numeric_types.extend(numeric.map(|numeric| (first, numeric)));
        if has_type && let (Some(&numeric), [result, ..]) = (self.numeric_types.get(&first), rest) {
            self.numeric_values.insert(*result, numeric);
        }
    }

    fn first_operand_in(&self, table: &HashMap<u32, Numeric>) -> Option<Numeric> {
        table.get(self.words.get(self.start + 1)?).copied()
    }

    fn error(&self, token: Token<'_>, message: String) -> Error {
        Error::at(self.text, token.offset, message)
    }

    fn mismatch(&self, token: Token<'_>, expected: &str) -> Error {
        self.error(token, format!("expected {expected}, found {}", token.shown()))
    }
}
