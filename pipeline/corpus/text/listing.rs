//! Where listings of assembly start and end in a text.
//!
//! A listing runs from its first `OpCapability` to its last `OpFunctionEnd`. What lies between is
//! for the assembler to judge, so a damaged line is an error and never the end of a shorter module.

use crate::corpus::skip::{Problem, Reason};
use crate::spirv::asm::{self, is_blank};

/// The first line that `spirv-dis` writes.
const HEADER: &str = "; SPIR-V";

/// A line that starts with one of these is no part of a listing, however unfinished that is.
const CLOSERS: [&str; 4] = ["```", "~~~", "#endif", "END"];

/// What may stand right ahead of a listing on its first line, as in `R"(` or `<pre>`.
const OPENING_MARKS: [char; 5] = ['(', '"', '\'', '`', '>'];

pub(super) struct Listing<'a> {
    /// The line of its first instruction.
    pub(super) line: usize,
    /// The text that it lies in.
    text: &'a str,
    /// Of the comments above the first instruction, which may give the version.
    start: Position,
    end: usize,
    /// The line above those comments.
    heading: &'a str,
    has: Parts,
    stage: Stage,
}

#[derive(Clone, Copy)]
struct Position {
    offset: usize,
    line: usize,
}

#[derive(Clone, Copy, Default)]
struct Parts {
    header: bool,
    capability: bool,
    memory_model: bool,
    entry_point: bool,
    function: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Declarations,
    InFunction,
    AfterFunction,
    /// Past a function, among instructions that belong to the listing only if another follows.
    Straying,
}

impl Listing<'_> {
    pub(super) fn words(&self) -> Result<Vec<u32>, Problem> {
        let own = &self.text[self.start.offset..self.end];
        let words = asm::assemble_under(self.heading, own).map_err(|mut error| {
            error.line += self.start.line - 1;
            Reason::AssemblyError.because(error.to_string())
        })?;
        let breaks_off = |place: &str| {
            let last = self.last_line();
            Reason::Truncated.because(format!("the listing breaks off at line {last}, {place}"))
        };
        let lacks = |opcode: &str| Reason::Damaged.because(format!("the listing has no {opcode}"));
        match self.stage {
            Stage::Declarations => Err(breaks_off("ahead of any function")),
            Stage::InFunction => Err(breaks_off("inside a function")),
            _ if !self.has.capability => Err(lacks("OpCapability")),
            _ if !self.has.memory_model => Err(lacks("OpMemoryModel")),
            _ => Ok(words),
        }
    }

    pub(super) fn last_line(&self) -> usize {
        self.start.line + self.text[self.start.offset..self.end].matches('\n').count()
    }

    /// Whether it starts as a module does, and so is not the rest of a damaged one.
    pub(super) fn has_opening(&self) -> bool {
        self.has.header || self.has.capability && self.has.memory_model
    }

    /// Whether it is sound, and what follows is other text and not more of it past some damage.
    pub(super) fn stands_apart(&self) -> bool {
        let rest = &self.text[self.end..];
        let goes_on = asm::starts_as_assembly(rest)
            || rest.lines().find(|line| !line.is_empty()).and_then(opcode).is_some()
            || !rest.starts_with("\n\n") && rest.contains("OpFunctionEnd");
        !goes_on && self.words().is_ok()
    }

    fn has_ended(&self) -> bool {
        matches!(self.stage, Stage::AfterFunction | Stage::Straying)
    }

    /// Whether it is too little to have been a module: the few lines that prose quotes.
    fn is_fragment(&self) -> bool {
        let Parts { header, capability, memory_model, entry_point, function } = self.has;
        !(header || memory_model && (entry_point || function) || capability && function)
    }

    fn note(&mut self, word: &str) {
        match word {
            "OpCapability" => self.has.capability = true,
            "OpMemoryModel" => self.has.memory_model = true,
            "OpEntryPoint" => self.has.entry_point = true,
            "OpFunction" | "OpGraphARM" => self.stage = Stage::InFunction,
            "OpFunctionEnd" | "OpGraphEndARM" => self.stage = Stage::AfterFunction,
            _ => {}
        }
        self.has.function |= self.stage != Stage::Declarations;
    }
}

/// The listings of a text whose first line has this number.
pub(super) fn search(text: &str, first_line: usize) -> Vec<Listing<'_>> {
    let mut search = Search { text, ..Search::default() };
    let mut at = Position { offset: 0, line: first_line };
    while at.offset < text.len() {
        let end = search.line(at);
        let lines = 1 + text[at.offset..end].matches('\n').count();
        at = Position { offset: end + 1, line: at.line + lines };
    }
    search.close();
    search.found
}

/// Whether a text opens a module and ends in assembly. It deserves the error that points at the
/// stray line above, even where it is no more than a fragment.
pub(super) fn ends_in_opening(text: &str) -> bool {
    text.trim_end().lines().next_back().and_then(opcode).is_some()
        && text.lines().any(|line| matches!(opcode(line), Some("OpCapability" | "OpMemoryModel")))
}

#[derive(Default)]
struct Search<'a> {
    text: &'a str,
    found: Vec<Listing<'a>>,
    open: Option<Listing<'a>>,
    gap: Gap<'a>,
    /// No string that starts ahead of this offset goes on past its line.
    no_long_string_before: usize,
}

/// What has come since the last instruction.
#[derive(Clone, Copy, Default)]
struct Gap<'a> {
    /// How many lines are neither blank nor comments, and the last of those.
    strays: usize,
    last_stray: &'a str,
    has_blank: bool,
    /// Where the comments after that line start, and whether the header is among them.
    comments: Option<Position>,
    has_header: bool,
}

impl Gap<'_> {
    /// Whether it is more than one damaged line would leave.
    fn is_wide(self) -> bool {
        self.strays > 1 || self.strays == 1 && self.has_blank
    }
}

impl<'a> Search<'a> {
    /// Takes in the line at `at`, and returns its end, or that of the line where its strings end.
    fn line(&mut self, at: Position) -> usize {
        let end = line_end(self.text, at.offset);
        let line = &self.text[at.offset..end];
        let code = line.trim_matches(is_blank);
        if code.is_empty() {
            self.gap.has_blank = true;
        } else if code.starts_with(';') {
            self.gap.comments.get_or_insert(at);
            self.gap.has_header |= code == HEADER;
        } else if let Some(opcode) = opcode(code) {
            if self.opens(opcode, code) {
                self.start(self.gap.comments.unwrap_or(at), at.line);
            } else if self.open.as_ref().is_some_and(Listing::has_ended) && self.gap.is_wide() {
                self.close();
            }
            // Past a function, a line without ids is more likely prose about an opcode.
            let is_prose = |open: &Listing| {
                open.stage == Stage::AfterFunction && !code.contains('%') && code != "OpNoLine"
            };
            if self.open.as_ref().is_some_and(|open| !is_prose(open)) {
                return self.instructions(at.offset, opcode);
            }
            self.stray(code);
        } else if let Some(column) = opening_after_mark(line) {
            self.gap = Gap::default();
            self.start(Position { offset: at.offset + column, ..at }, at.line);
            return self.instructions(at.offset + column, "OpCapability");
        } else if code.starts_with('"')
            && self.gap.strays == 0
            && self.open.as_ref().is_some_and(|open| !open.has_ended())
        {
            return self.instructions(at.offset, "");
        } else {
            self.stray(code);
        }
        end
    }

    /// Whether a line that starts with an instruction is the first of a new listing.
    fn opens(&self, opcode: &str, code: &str) -> bool {
        let is_memory_model = opcode == "OpMemoryModel" && has_names(code, 2);
        match &self.open {
            _ if self.gap.has_header => true,
            // A misspelt first line must not be left out, as the rest may still assemble.
            None if opcode == "OpCapability" || !asm::is_opcode(opcode) => has_names(code, 1),
            None => is_memory_model,
            Some(open) if opcode == "OpCapability" && has_names(code, 1) => {
                open.has.memory_model || open.has.function || self.gap.is_wide()
            }
            Some(open) => is_memory_model && open.has.memory_model,
        }
    }

    fn start(&mut self, start: Position, line: usize) {
        self.close();
        self.open = Some(Listing {
            line,
            text: self.text,
            start,
            end: start.offset,
            heading: self.gap.last_stray,
            has: Parts { header: self.gap.has_header, ..Parts::default() },
            stage: Stage::Declarations,
        });
    }

    fn close(&mut self) {
        self.found.extend(self.open.take().filter(|listing| !listing.is_fragment()));
    }

    fn stray(&mut self, code: &'a str) {
        let strays = self.gap.strays + 1;
        self.gap = Gap { strays, last_stray: code, comments: None, has_header: false, ..self.gap };
        if CLOSERS.iter().any(|closer| code.starts_with(closer)) {
            self.close();
        }
    }

    /// Adds the instructions from `start` to the end of the line to the open listing, and returns
    /// that end. `opcode` is the first one's.
    fn instructions(&mut self, start: usize, opcode: &str) -> usize {
        let (text, gap) = (self.text, std::mem::take(&mut self.gap));
        let (mut offset, mut end) = (start, line_end(text, start));
        let Some(mut open) = self.open.take() else { return end };
        let is_debug = matches!(opcode, "OpLine" | "OpNoLine") || opcode.starts_with("OpExtInst");
        let trails = open.stage == Stage::AfterFunction && is_debug && gap.strays == 0;
        if open.stage == Stage::AfterFunction && !trails {
            open.stage = Stage::Straying;
        }
        let is_word = |c: char| c.is_alphanumeric() || "%_.-$!|=".contains(c);
        while let Some(first) = text[offset..end].chars().next().filter(|&first| first != ';') {
            if is_word(first) {
                let word = text[offset..end].split(|c| !is_word(c)).next().unwrap_or_default();
                offset += word.len();
                open.note(word.rsplit('=').next().unwrap_or(word));
                if open.stage == Stage::AfterFunction {
                    open.end = offset;
                }
            } else if open.stage == Stage::AfterFunction && !is_blank(first) {
                // Whatever quoted the listing ends here, as in `OpFunctionEnd)";`.
                self.open = Some(open);
                self.close();
                return end;
            } else if first == '"' {
                offset = self.string_end(offset, end);
                if offset > end {
                    end = line_end(text, offset);
                }
            } else {
                offset += first.len_utf8();
            }
        }
        if !open.has_ended() {
            open.end = end;
        }
        self.open = Some(open);
        end
    }

    /// Just past the string at `start`. One that has lost its closing quote ends with its line, or
    /// it would hide the next listing: that shows in the next quote, which opens a string.
    fn string_end(&mut self, start: usize, line_end: usize) -> usize {
        let horizon = if start < self.no_long_string_before { line_end } else { self.text.len() };
        let end = asm::string_length(&self.text[start..horizon]).map(|length| start + length);
        let ends_a_token =
            |end: usize| self.text[end..].chars().next().is_none_or(|c| is_blank(c) || c == ';');
        end.filter(|&end| end <= line_end || ends_a_token(end)).unwrap_or_else(|| {
            let searched = end.map_or(horizon, |end| end - 1);
            self.no_long_string_before = self.no_long_string_before.max(searched);
            line_end
        })
    }
}

fn line_end(text: &str, offset: usize) -> usize {
    text[offset..].find('\n').map_or(text.len(), |length| offset + length)
}

/// The opcode, known or not, of the instruction that the line starts with.
fn opcode(line: &str) -> Option<&str> {
    let mut rest = line.trim_start_matches(is_blank);
    if rest.starts_with('%') {
        let after_result = rest.trim_start_matches(|c| !is_blank(c) && c != '=');
        let after_sign = after_result.trim_start_matches(is_blank).strip_prefix('=')?;
        rest = after_sign.trim_start_matches(is_blank);
    }
    let word = rest.split(|c: char| !c.is_ascii_alphanumeric()).next()?;
    matches!(word.as_bytes(), [b'O', b'p', b'A'..=b'Z', ..]).then_some(word)
}

/// Whether the line's first instruction has just `count` operands, all of them names or raw words.
/// A sentence that starts with an opcode does not.
fn has_names(code: &str, count: usize) -> bool {
    let words = code.split(';').next().unwrap_or_default().split(is_blank);
    let mut operands = words.filter(|word| !word.is_empty()).skip(1);
    let is_name = |word: &&str| word.chars().all(|c| c.is_ascii_alphanumeric() || "_!".contains(c));
    operands.by_ref().take(count).filter(is_name).count() == count
        && operands.next().is_none_or(|next| next.starts_with('%') || opcode(next).is_some())
}

/// The offset of an `OpCapability` that follows the start of a quotation.
fn opening_after_mark(line: &str) -> Option<usize> {
    let (lead, code) = line.split_at(line.find("OpCapability")?);
    (lead.trim_end().ends_with(OPENING_MARKS) && has_names(code, 1)).then_some(lead.len())
}
