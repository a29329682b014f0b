//! Turns a module's functions, blocks and phis into the machine's steps.

use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};
use rspirv::spirv::{MAGIC_NUMBER, Op};
use rustc_hash::FxHashMap;

use super::arithmetic::low_bits;
use super::layout::{Layout, Slots};
use super::operations::Code;
use super::program::{Edge, Ending, Label, Program, Slot, Step};
use crate::index::{IndexVec, Key};

const MAX_BUFFER_WORDS: u32 = 1 << 22;
const MAX_STEPS: usize = 1 << 24;
/// `GLSL.std.450`, as the words of a string.
const GLSL_SET: [u32; 4] =
    [u32::from_le_bytes(*b"GLSL"), u32::from_le_bytes(*b".std"), u32::from_le_bytes(*b".450"), 0];

/// An opcode and its operands.
type Instruction<'a> = (u16, &'a [u32]);

/// The error says what is amiss, as the rest of a sentence about the module.
pub(crate) fn compile(words: &[u32]) -> Result<Program, &'static str> {
    let instructions = split(words).ok_or("cannot be read")?;
    let first_function = instructions.iter().position(|&(opcode, _)| opcode == Op::Function as u16);
    let (globals, code) = instructions.split_at(first_function.ok_or("has no function")?);

    let mut compiler = Compiler::default();
    let mut entry_points = Vec::new();
    for (op, operands) in known(globals) {
        match (op, operands) {
            (Op::EntryPoint, &[_, function, ..]) => entry_points.push(function),
            (Op::ExtInstImport, &[id, ref name @ ..]) if name == GLSL_SET => {
                compiler.code.glsl = Some(id)
            }
            _ => drop(compiler.code.layout.declare(op, operands)),
        }
    }
    if compiler.code.layout.buffers > 1 {
        return Err("has several buffers");
    }
    compiler.survey(code);
    for &instruction in code {
        compiler.translate(instruction);
        if compiler.code.steps.len() > MAX_STEPS {
            return Err("is too large to run");
        }
    }
    compiler.close_block();

    let &[entry_point] = entry_points.as_slice() else { return Err("has no single entry point") };
    let entry = compiler.functions.get(&entry_point).and_then(|function| function.entry);
    let Code { layout, steps, buffer_words, .. } = compiler.code;
    let Layout { mut image, is_constant, privates, buffer_pointers, .. } = layout;
    let buffer = image.len() as u64;
    for slot in buffer_pointers {
        image[slot as usize] = image[slot as usize].saturating_add(buffer);
    }
    Ok(Program {
        entry: entry.ok_or("has an entry point with no body")?,
        image,
        is_constant,
        privates,
        steps,
        blocks: compiler.blocks,
        edges: compiler.edges,
        tables: compiler.tables,
        functions: compiler.functions.len(),
        buffer_words: buffer_words.min(MAX_BUFFER_WORDS.into()) as u32,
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
    entry: Option<Label>,
    parameters: Vec<u32>,
    result: Option<Slots>,
}

#[derive(Default)]
struct Compiler {
    code: Code,
    functions: FxHashMap<u32, Function>,
    labels: FxHashMap<u32, Label>,
    /// For each phi, a pointer to where its input waits, so that the phis of a block take their
    /// values all at once.
    inboxes: FxHashMap<u32, Slot>,
    /// By predecessor, the phis to which it gives a value, and that value.
    deliveries: FxHashMap<u32, Vec<(u32, u32)>>,
    blocks: IndexVec<Label, std::ops::Range<usize>>,
    edges: IndexVec<Edge, (Label, Label)>,
    tables: Vec<Vec<(u64, Edge)>>,
    /// The function and the block being translated.
    function: u32,
    label: u32,
}

impl Compiler {
    /// Finds what may be named ahead of its definition: functions, blocks and phi inputs.
    fn survey(&mut self, code: &[Instruction]) {
        let (mut function, mut blocks, layout) = (0, 0, &mut self.code.layout);
        for (op, operands) in known(code) {
            match (op, operands) {
                (Op::Function, &[ty, id, ..]) => {
                    function = id;
                    self.functions.entry(id).or_default().result = layout.reserve(ty);
                }
                (Op::Label, &[label]) => {
                    self.functions
                        .entry(function)
                        .or_default()
                        .entry
                        .get_or_insert(Label::new(blocks));
                    self.labels.insert(label, Label::new(blocks));
                    blocks += 1;
                }
                (_, &[ty, id, ref rest @ ..]) if has_result_type(op) => {
                    layout.define(ty, id, op == Op::Undef);
                    if op == Op::FunctionParameter {
                        self.functions.entry(function).or_default().parameters.push(id);
                    } else if op == Op::Phi
                        && let Some(inbox) = layout.reserve(ty)
                    {
                        self.inboxes.insert(id, layout.literal(inbox.first.into()));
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
            self.code.steps.push(Step::End(Ending::Unsupported(opcode)));
        }
    }

    /// No run may fall from one block into the next.
    fn close_block(&mut self) {
        let steps = &mut self.code.steps;
        let Some(block) = self.blocks.values_mut().next_back() else { return };
        let last = steps[block.start..].last();
        if !matches!(
            last,
            Some(
                Step::Jump(_)
                    | Step::Branch { .. }
                    | Step::Switch { .. }
                    | Step::Return
                    | Step::End(_)
            )
        ) {
            steps.push(Step::End(Ending::Trapped));
        }
        block.end = steps.len();
    }

    fn instruction(&mut self, op: Op, operands: &[u32]) -> Option<()> {
        match (op, operands) {
            (Op::Function, &[_, id, ..]) => self.function = id,
            (Op::Label, &[label]) => {
                self.close_block();
                self.label = label;
                self.blocks.push(self.code.steps.len()..self.code.steps.len());
            }
            (Op::FunctionParameter | Op::FunctionEnd | Op::SelectionMerge | Op::LoopMerge, _)
            | (Op::Line | Op::NoLine | Op::Nop | Op::Undef, _) => {}
            (Op::Store, &[pointer, value, ..]) => {
                let size = self.code.slots(value)?.widths.len();
                let pointer = self.code.pointer(pointer, size)?;
                self.code.store(pointer, value, size)?;
            }
            (Op::DemoteToHelperInvocation, []) => self.code.steps.push(Step::Demote),
            (Op::Phi, &[_, id, ..]) => {
                self.code.load(&self.code.slots(id)?, *self.inboxes.get(&id)?)
            }
            (Op::FunctionCall, &[_, id, callee, ref arguments @ ..]) => {
                self.call(id, callee, arguments)?
            }
            (_, &[ty, id, ref rest @ ..]) if has_result_type(op) => {
                self.code.operation(op, ty, id, rest)?
            }
            _ => {
                for (phi, value) in self.deliveries.remove(&self.label).unwrap_or_default() {
                    self.code.store(
                        self.inboxes[&phi],
                        value,
                        self.code.slots(phi)?.widths.len(),
                    )?;
                }
                let step = self.terminator(op, operands)?;
                self.code.steps.push(step);
            }
        }
        Some(())
    }

    fn call(&mut self, id: u32, callee: u32, arguments: &[u32]) -> Option<()> {
        let callee = self.functions.get(&callee)?.clone();
        (callee.parameters.len() == arguments.len()).then_some(())?;
        for (&parameter, &argument) in callee.parameters.iter().zip(arguments) {
            self.code.copy(&self.code.slots(parameter)?, argument)?;
        }
        self.code.steps.push(Step::Call(callee.entry?));
        if let Some(to) = self.code.slots(id) {
            let from = callee.result.filter(|result| result.widths == to.widths)?;
            self.code.copy_slots(to.first, from.first, to.widths.len());
        }
        Some(())
    }

    /// Adds an edge to each target, and returns the first.
    fn edges_to(&mut self, targets: impl IntoIterator<Item = u32>) -> Option<Edge> {
        let (first, from) = (Edge::new(self.edges.len()), *self.labels.get(&self.label)?);
        let targets: Option<Vec<Label>> =
            targets.into_iter().map(|it| self.labels.get(&it).copied()).collect();
        for to in targets? {
            self.edges.push((from, to));
        }
        Some(first)
    }

    fn terminator(&mut self, op: Op, operands: &[u32]) -> Option<Step> {
        Some(match (op, operands) {
            (Op::Branch, &[target]) => Step::Jump(self.edges_to([target])?),
            (Op::BranchConditional, &[condition, if_true, if_false, ..]) => Step::Branch {
                condition: self.code.read(condition, 1)?,
                if_true: self.edges_to([if_true, if_false])?,
            },
            (Op::Switch, &[selector, default, ref cases @ ..]) => {
                let bits = self.code.slots(selector)?.widths[0];
                let selector = self.code.read(selector, 1)?;
                let cases = cases.chunks_exact(usize::from(bits).div_ceil(32) + 1);
                let first =
                    self.edges_to(cases.clone().map(|case| case[case.len() - 1]).chain([default]))?;
                let literal = |case: &[u32]| {
                    let words = case[..case.len() - 1].iter().rev();
                    low_bits(words.fold(0, |high, &low| high << 32 | u64::from(low)), bits)
                };
                let mut table =
                    Vec::from_iter(cases.map(literal).zip((first.index()..).map(Edge::new)));
                let default = Edge::new(first.index() + table.len());
                table.sort_unstable();
                self.tables.push(table);
                Step::Switch { selector, table: self.tables.len() as u32 - 1, default }
            }
            (Op::Return, []) => Step::Return,
            (Op::ReturnValue, &[value]) => {
                self.code.copy(self.functions.get(&self.function)?.result.as_ref()?, value)?;
                Step::Return
            }
            (Op::Kill | Op::TerminateInvocation, []) => Step::End(Ending::KILLED),
            (Op::IgnoreIntersectionKHR | Op::TerminateRayKHR | Op::EmitMeshTasksEXT, _) => {
                Step::End(Ending::Stopped(op as u16))
            }
            (Op::Unreachable, []) => Step::End(Ending::Unreachable),
            _ => return None,
        })
    }
}
