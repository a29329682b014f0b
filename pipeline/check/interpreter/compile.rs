//! Turns a module's words into the machine's steps.

use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};
use rspirv::spirv::{MAGIC_NUMBER, Op};
use rustc_hash::FxHashMap;

use super::arithmetic::{self, Binary};
use super::layout::{Layout, Shape};
use super::machine::{Ending, JUNK, Place, Program, Step};

const MAX_BUFFER_WORDS: u32 = 1 << 22;
/// `GLSL.std.450`, as the words of a string.
const GLSL_SET: [u32; 4] =
    [u32::from_le_bytes(*b"GLSL"), u32::from_le_bytes(*b".std"), u32::from_le_bytes(*b".450"), 0];

/// An opcode and its operands.
type Instruction<'a> = (u16, &'a [u32]);

/// The error says what is amiss, as the rest of a sentence about the module.
pub(super) fn module(words: &[u32]) -> Result<Program, &'static str> {
    let instructions = split(words).ok_or("cannot be read")?;
    let first_function = instructions.iter().position(|&(opcode, _)| opcode == Op::Function as u16);
    let (globals, code) = instructions.split_at(first_function.ok_or("has no function")?);

    let mut compiler = Compiler::default();
    let mut entry_points = Vec::new();
    for (op, operands) in known(globals) {
        match (op, operands) {
            (Op::EntryPoint, &[_, function, ..]) => entry_points.push(function),
            (Op::ExtInstImport, &[id, ref name @ ..]) if name == GLSL_SET => {
                compiler.glsl = Some(id)
            }
            _ => drop(compiler.layout.declare(op, operands)),
        }
    }
    if compiler.layout.buffers > 1 {
        return Err("has several buffers");
    }
    compiler.survey(code);
    code.iter().for_each(|&instruction| compiler.translate(instruction));

    let &[entry_point] = entry_points.as_slice() else { return Err("has no single entry point") };
    let entry = compiler.functions.get(&entry_point).and_then(|function| function.entry);
    Ok(Program {
        entry: entry.ok_or("has an entry point with no body")?,
        image: compiler.layout.image,
        blocks: compiler.blocks,
        functions: compiler.functions.len(),
        buffer_words: compiler.buffer_words.min(MAX_BUFFER_WORDS),
    })
}

fn split(words: &[u32]) -> Option<Vec<Instruction<'_>>> {
    let [MAGIC_NUMBER, _, _, _, _, rest @ ..] = words else { return None };
    let (mut rest, mut instructions) = (rest, Vec::new());
    while let Some(&first) = rest.first() {
        let (instruction, after) = rest.split_at_checked((first >> 16) as usize)?;
        instructions.push((first as u16, instruction.get(1..)?));
        rest = after;
    }
    Some(instructions)
}

fn known<'a>(instructions: &[Instruction<'a>]) -> impl Iterator<Item = (Op, &'a [u32])> {
    instructions.iter().filter_map(|&(code, operands)| Some((Op::from_u32(code.into())?, operands)))
}

fn has_result_type(op: Op) -> bool {
    let first = INSTRUCTION_TABLE.get(op).operands.first();
    first.is_some_and(|operand| operand.kind == OperandKind::IdResultType)
}

#[derive(Clone, Default)]
struct Function {
    entry: Option<usize>,
    parameters: Vec<u32>,
    result: Option<Place>,
}

#[derive(Default)]
struct Compiler {
    layout: Layout,
    glsl: Option<u32>,
    functions: FxHashMap<u32, Function>,
    block_of_label: FxHashMap<u32, usize>,
    /// Where each phi's input waits, so that the phis of a block take their values all at once.
    inbox: FxHashMap<u32, Place>,
    /// By predecessor, the phis to which it gives a value, and that value.
    deliveries: FxHashMap<u32, Vec<(u32, u32)>>,
    buffer_words: u32,
    blocks: Vec<Vec<Step>>,
    /// The function and the block being translated.
    function: u32,
    label: u32,
}

impl Compiler {
    /// Finds what may be named ahead of its definition: functions, blocks and phi inputs.
    fn survey(&mut self, code: &[Instruction]) {
        let (mut function, mut blocks) = (0, 0);
        for (op, operands) in known(code) {
            match (op, operands) {
                (Op::Function, &[ty, id, ..]) => {
                    function = id;
                    self.functions.entry(id).or_default().result = self.layout.reserve(ty);
                }
                (Op::Label, &[label]) => {
                    self.functions.entry(function).or_default().entry.get_or_insert(blocks);
                    self.block_of_label.insert(label, blocks);
                    blocks += 1;
                }
                (Op::Undef, &[ty, _]) if self.layout.pointee(ty).is_some() => {}
                (_, &[ty, id, ref rest @ ..]) if has_result_type(op) => {
                    self.layout.define(ty, id);
                    if op == Op::FunctionParameter {
                        self.functions.entry(function).or_default().parameters.push(id);
                    } else if op == Op::Phi {
                        self.inbox.extend(self.layout.reserve(ty).map(|place| (id, place)));
                        for &[value, parent] in rest.as_chunks().0 {
                            self.deliveries.entry(parent).or_default().push((id, value));
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn translate(&mut self, (opcode, operands): Instruction) {
        let understood = Op::from_u32(opcode.into()).and_then(|op| self.instruction(op, operands));
        if understood.is_none() {
            self.push(Step::End(Ending::Unsupported(opcode)));
        }
    }

    fn push(&mut self, step: Step) {
        if let Some(block) = self.blocks.last_mut() {
            block.push(step);
        }
    }

    fn place(&self, id: u32) -> Option<Place> {
        Some(self.layout.value(id)?.place)
    }

    /// Where `id` starts, if it is `words` wide.
    fn sized(&self, id: u32, words: usize) -> Option<usize> {
        self.place(id).filter(|place| place.words == words).map(|place| place.at)
    }

    fn copy(&mut self, to: Place, from: u32) -> Option<()> {
        self.push(Step::Copy { to, from: self.sized(from, to.words)? });
        Some(())
    }

    /// The place of a pointer to something `words` wide.
    fn pointer(&self, id: u32, words: usize) -> Option<usize> {
        let pointee = self.layout.pointee(self.layout.value(id)?.ty)?;
        self.sized(id, 1).filter(|_| self.layout.words(pointee) == Some(words))
    }

    fn instruction(&mut self, op: Op, operands: &[u32]) -> Option<()> {
        match (op, operands) {
            (Op::Function, &[_, id, ..]) => self.function = id,
            (Op::Label, &[label]) => {
                self.label = label;
                self.blocks.push(Vec::new());
            }
            (Op::FunctionParameter | Op::FunctionEnd | Op::SelectionMerge | Op::LoopMerge, _)
            | (Op::Line | Op::NoLine | Op::Nop | Op::Undef, _) => {}
            (Op::Store, &[pointer, value, ..]) => {
                let from = self.place(value)?;
                self.push(Step::Store { pointer: self.pointer(pointer, from.words)?, from });
            }
            (Op::FunctionCall, &[_, id, callee, ref arguments @ ..]) => {
                self.call(id, callee, arguments)?;
            }
            (_, &[ty, id, ref rest @ ..]) if has_result_type(op) => {
                self.operation(op, ty, id, rest)?;
            }
            _ => {
                for (phi, value) in self.deliveries.remove(&self.label).unwrap_or_default() {
                    self.copy(*self.inbox.get(&phi)?, value)?;
                }
                let step = self.terminator(op, operands)?;
                self.push(step);
            }
        }
        Some(())
    }

    fn call(&mut self, id: u32, callee: u32, arguments: &[u32]) -> Option<()> {
        let callee = self.functions.get(&callee)?.clone();
        (callee.parameters.len() == arguments.len()).then_some(())?;
        for (&parameter, &argument) in callee.parameters.iter().zip(arguments) {
            self.copy(self.place(parameter)?, argument)?;
        }
        self.push(Step::Call { block: callee.entry? });
        if let Some(to) = self.place(id) {
            let from = callee.result.filter(|result| result.words == to.words)?.at;
            self.push(Step::Copy { to, from });
        }
        Some(())
    }

    fn terminator(&mut self, op: Op, operands: &[u32]) -> Option<Step> {
        let block = |label: u32| self.block_of_label.get(&label).copied();
        Some(match (op, operands) {
            (Op::Branch, &[target]) => Step::Jump { block: block(target)? },
            (Op::BranchConditional, &[condition, if_true, if_false, ..]) => Step::Branch {
                condition: self.sized(condition, 1)?,
                if_true: block(if_true)?,
                if_false: block(if_false)?,
            },
            (Op::Switch, &[selector, default, ref cases @ ..]) => {
                let case = |&[literal, target]: &[u32; 2]| Some((literal, block(target)?));
                let cases = cases.as_chunks().0.iter().map(case).collect::<Option<_>>()?;
                Step::Switch { selector: self.sized(selector, 1)?, default: block(default)?, cases }
            }
            (Op::Return, []) => Step::Return,
            (Op::ReturnValue, &[value]) => {
                self.copy(self.functions.get(&self.function)?.result?, value)?;
                Step::Return
            }
            (Op::Kill | Op::TerminateInvocation, []) => Step::End(Ending::Killed),
            (Op::Unreachable, []) => Step::End(Ending::Unreachable),
            _ => return None,
        })
    }

    fn operation(&mut self, op: Op, ty: u32, id: u32, operands: &[u32]) -> Option<()> {
        let to = self.place(id)?;
        let alike = |id| self.sized(id, to.words);
        let binary = |apply: Binary, left, right| {
            Some(Step::Binary { to, apply, left: alike(left)?, right: alike(right)? })
        };
        let step = match (op, operands) {
            (Op::Phi, _) => {
                let inbox = self.inbox.get(&id).filter(|inbox| inbox.words == to.words)?;
                Step::Copy { to, from: inbox.at }
            }
            (Op::CopyObject | Op::CopyLogical, &[from]) => Step::Copy { to, from: alike(from)? },
            (Op::Bitcast, &[from]) if self.layout.pointee(ty).is_none() => {
                self.layout.pointee(self.layout.value(from)?.ty).is_none().then_some(())?;
                Step::Copy { to, from: alike(from)? }
            }
            (Op::Load, &[pointer, ..]) => {
                Step::Load { to, pointer: self.pointer(pointer, to.words)? }
            }
            (Op::Select, &[condition, if_true, if_false]) => Step::Select {
                to,
                condition: self.place(condition)?,
                if_true: alike(if_true)?,
                if_false: alike(if_false)?,
            },
            (Op::All, &[of]) => Step::All { to: to.at, of: self.place(of)? },
            (Op::Any, &[of]) => Step::Any { to: to.at, of: self.place(of)? },
            (Op::ArrayLength, &[buffer, 0]) => {
                self.place(buffer).map(|_| Step::BufferLength { to: to.at })?
            }
            (Op::ExtInst, &[set, number, left, right]) if Some(set) == self.glsl => {
                binary(arithmetic::extended(number)?, left, right)?
            }
            (Op::Variable, [_, initializer @ ..]) => return self.variable(ty, to, initializer),
            (Op::AccessChain | Op::InBoundsAccessChain, &[base, ref indices @ ..]) => {
                return self.access_chain(to, base, indices);
            }
            (Op::CompositeConstruct | Op::CompositeExtract | Op::CompositeInsert, _) => {
                return self.composite(op, to, operands);
            }
            (_, &[operand]) => {
                Step::Unary { to, apply: arithmetic::unary(op)?, operand: alike(operand)? }
            }
            (_, &[left, right]) => binary(arithmetic::binary(op)?, left, right)?,
            _ => return None,
        };
        self.push(step);
        Some(())
    }

    fn variable(&mut self, ty: u32, pointer: Place, initializer: &[u32]) -> Option<()> {
        let storage = self.layout.reserve(self.layout.pointee(ty)?)?;
        self.push(Step::Fill { to: pointer, word: storage.at as u32 });
        self.push(Step::Fill { to: storage, word: JUNK });
        initializer.iter().try_for_each(|&value| self.copy(storage, value))
    }

    fn access_chain(&mut self, to: Place, base: u32, indices: &[u32]) -> Option<()> {
        let mut ty = self.layout.pointee(self.layout.value(base)?.ty)?;
        self.copy(to, base)?;
        for &index in indices {
            let (element, count) = match *self.layout.shape(ty)? {
                Shape::Repeated { element, count } => (element, Some(count)),
                Shape::Words { element } => {
                    let reach = self.layout.constant(index).map_or(0, |at| at.saturating_add(1));
                    self.buffer_words = self.buffer_words.max(reach);
                    (element, None)
                }
                _ => {
                    let (member, ahead) = self.layout.part(ty, self.layout.constant(index)?)?;
                    if ahead > 0 {
                        self.push(Step::Advance { pointer: to.at, words: ahead as u32 });
                    }
                    ty = member;
                    continue;
                }
            };
            let (index, stride) = (self.sized(index, 1)?, self.layout.words(element)? as u32);
            self.push(Step::Index { pointer: to.at, index, stride, count });
            ty = element;
        }
        Some(())
    }

    fn composite(&mut self, op: Op, to: Place, operands: &[u32]) -> Option<()> {
        match (op, operands) {
            (Op::CompositeExtract, &[whole, ref path @ ..]) => {
                let part = self.part(whole, path).filter(|part| part.words == to.words)?;
                self.push(Step::Copy { to, from: self.place(whole)?.at + part.at });
            }
            (Op::CompositeInsert, &[value, whole, ref path @ ..]) => {
                let part = self.part(whole, path)?;
                self.copy(to, whole)?;
                self.copy(Place { at: to.at + part.at, ..part }, value)?;
            }
            (Op::CompositeConstruct, parts) => {
                let parts: Vec<Place> =
                    parts.iter().map(|&id| self.place(id)).collect::<Option<_>>()?;
                (parts.iter().map(|part| part.words).sum::<usize>() == to.words).then_some(())?;
                let mut at = to.at;
                for part in parts {
                    self.push(Step::Copy { to: Place { at, ..part }, from: part.at });
                    at += part.words;
                }
            }
            _ => return None,
        }
        Some(())
    }

    /// Where the part at `path` lies within the value `whole`.
    fn part(&self, whole: u32, path: &[u32]) -> Option<Place> {
        let (mut ty, mut at) = (self.layout.value(whole)?.ty, 0);
        for &index in path {
            let (part, ahead) = self.layout.part(ty, index)?;
            (ty, at) = (part, at + ahead);
        }
        Some(Place { at, words: self.layout.words(ty)? })
    }
}
