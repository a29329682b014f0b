//! Functions, blocks, phis, calls and terminators.

use std::ops::Range;

use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};
use rspirv::spirv::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{Code, Operation};
use super::layout::Pointee;
use super::shader::{Instruction, known};
use crate::index::{IndexVec, Key};
use crate::interpret::program::{Edge, Ending, Header, Label, Order, Program, Slot, Step};
use crate::interpret::value::low_bits;

const MAX_BUFFER_WORDS: u64 = 1 << 22;

/// The error says what is amiss, as the rest of a sentence about the module.
pub(super) fn translate(
    code: Code,
    functions: &[&[Instruction]],
    entry: u32,
) -> Result<Program, &'static str> {
    let mut translator = Translator {
        code,
        functions: FxHashMap::default(),
        labels: FxHashMap::default(),
        inboxes: FxHashMap::default(),
        deliveries: FxHashMap::default(),
        blocks: IndexVec::default(),
        ids: IndexVec::default(),
        headers: IndexVec::default(),
        edges: IndexVec::default(),
        tables: Vec::new(),
        function: 0,
        label: 0,
    };
    translator.find_uses(functions);
    translator.survey(functions);
    for &(opcode, operands) in functions.iter().copied().flatten() {
        let understood =
            Op::from_u32(opcode.into()).and_then(|op| translator.instruction(op, operands));
        if understood.is_none() {
            let obstacle = translator.code.obstacle(opcode, operands);
            translator.code.steps.push(Step::End(Ending::Unsupported(obstacle)));
        }
        if translator.code.is_too_large() {
            return Err("is too large to run");
        }
    }
    translator.close_block();

    let Translator { code, functions, blocks, ids, headers, edges, tables, .. } = translator;
    let entry = functions.get(&entry).and_then(|function| function.entry);
    Ok(Program {
        entry: entry.ok_or("has an entry point with no body")?,
        work: code.work(),
        launch: code.launch,
        image: code.image,
        is_constant: code.is_constant,
        privates: code.privates,
        resources: code.resources.into_iter().map(|(_, resource)| resource).collect(),
        steps: code.steps,
        blocks,
        ids,
        headers,
        edges,
        tables,
        functions: functions.len(),
        buffer_words: code.buffer_words.min(MAX_BUFFER_WORDS) as u32,
        measures_arrays: code.measures_arrays,
        meeting: code.meeting,
    })
}

fn has_result_type(op: Op) -> bool {
    let first = INSTRUCTION_TABLE.get(op).operands.first();
    first.is_some_and(|operand| operand.kind == OperandKind::IdResultType)
}

#[derive(Clone, Default)]
struct Function {
    entry: Option<Label>,
    parameters: Vec<u32>,
    /// Empty if it returns nothing.
    result: Range<Slot>,
}

struct Translator<'a> {
    code: Code<'a>,
    functions: FxHashMap<u32, Function>,
    labels: FxHashMap<u32, Label>,
    /// For each phi, its type and a pointer to where its input waits, so that the phis of a block
    /// take their values all at once.
    inboxes: FxHashMap<u32, (Pointee, Slot)>,
    /// By predecessor, the phis to which it gives a value, and that value.
    deliveries: FxHashMap<u32, Vec<(u32, u32)>>,
    blocks: IndexVec<Label, Range<usize>>,
    ids: IndexVec<Label, u32>,
    headers: IndexVec<Label, Option<Header>>,
    edges: IndexVec<Edge, (Label, Label)>,
    tables: Vec<Vec<(u64, Edge)>>,
    /// The function and the block being translated.
    function: u32,
    label: u32,
}

impl Translator<'_> {
    /// Finds the resources that are used, and the atomics that are not. A literal may pass for a use.
    fn find_uses(&mut self, functions: &[&[Instruction]]) {
        let code = &mut self.code;
        let variables = FxHashSet::from_iter(code.resources.iter().map(|&(id, _)| id));
        let mut used = FxHashSet::default();
        for (op, operands) in functions.iter().flat_map(|function| known(function)) {
            let has_result = has_result_type(op);
            let ids = match op {
                Op::CompositeExtract | Op::Load => operands.get(2..3),
                Op::VectorShuffle | Op::CompositeInsert => operands.get(2..4),
                Op::ExtInst => operands.get(4..),
                Op::Line => None,
                _ => operands.get(if has_result { 2 } else { 0 }..),
            };
            for id in ids.unwrap_or_default() {
                used.extend(variables.get(id).copied());
                if !code.unused.is_empty() {
                    code.unused.remove(id);
                }
            }
            if has_result && super::atomics::commutes(op) {
                code.unused.extend(operands.get(1));
            }
        }
        // A phi may use a result ahead of its definition.
        for (op, operands) in functions.iter().flat_map(|function| known(function)) {
            if op == Op::Phi && !code.unused.is_empty() {
                for id in operands {
                    code.unused.remove(id);
                }
            }
        }
        for (id, resource) in &mut code.resources {
            resource.is_used = used.contains(id);
        }
    }

    /// Finds what may be named ahead of its definition: functions, blocks and phi inputs.
    fn survey(&mut self, functions: &[&[Instruction]]) {
        let (mut function, mut blocks, code) = (0, 0, &mut self.code);
        for (op, operands) in functions.iter().flat_map(|function| known(function)) {
            match (op, operands) {
                (Op::Function, &[ty, id, ..]) => {
                    let count = code.size(ty).unwrap_or(0);
                    function = id;
                    self.functions.entry(id).or_default().result = code.reserve(count);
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
                (Op::FunctionParameter, &[ty, id]) => {
                    let count = code.size(ty).unwrap_or(0);
                    let slots = Vec::from_iter(code.reserve(count));
                    code.define(ty, id, &slots);
                    self.functions.entry(function).or_default().parameters.push(id);
                }
                (Op::Phi, &[ty, id, ref inputs @ ..]) => {
                    let Some(count) = code.size(ty) else { continue };
                    let inbox = code.reserve(count).start;
                    self.inboxes.insert(id, (Pointee::in_slots(ty), code.literal(inbox.into())));
                    for &[value, parent] in inputs.as_chunks().0 {
                        self.deliveries.entry(parent).or_default().push((id, value));
                    }
                }
                _ => {}
            }
        }
    }

    /// No run may fall from one block into the next.
    fn close_block(&mut self) {
        let steps = &mut self.code.steps;
        let Some(block) = self.blocks.values_mut().next_back() else { return };
        let is_left = matches!(
            steps[block.start..].last(),
            Some(
                Step::Jump(_)
                    | Step::Branch { .. }
                    | Step::Switch { .. }
                    | Step::Return
                    | Step::End(_)
            )
        );
        steps.extend((!is_left).then_some(Step::End(Ending::Trapped)));
        block.end = steps.len();
    }

    fn instruction(&mut self, op: Op, operands: &[u32]) -> Option<()> {
        match (op, operands) {
            (Op::Function, &[_, id, ..]) => self.function = id,
            (Op::Label, &[label]) => {
                self.close_block();
                self.label = label;
                self.blocks.push(self.code.steps.len()..self.code.steps.len());
                self.ids.push(label);
                self.headers.push(None);
            }
            (Op::SelectionMerge | Op::LoopMerge, &[merge, second, ..]) => {
                let continue_target =
                    self.labels.get(&second).copied().filter(|_| op == Op::LoopMerge);
                let header = Header { merge: *self.labels.get(&merge)?, continue_target };
                *self.headers.values_mut().next_back()? = Some(header);
            }
            (Op::FunctionParameter | Op::FunctionEnd | Op::Line | Op::NoLine | Op::Nop, _) => {}
            (Op::ExtInst | Op::ExtInstWithForwardRefsKHR, [_, _, set, ..])
                if self.code.debug_sets.contains(set) => {}
            (Op::Phi, &[ty, id, ..]) => {
                let (pointee, inbox) = *self.inboxes.get(&id)?;
                let slots = self.code.load(inbox, pointee, Order::Plain)?;
                self.code.define(ty, id, &slots)?;
            }
            (Op::FunctionCall, &[ty, id, callee, ref arguments @ ..]) => {
                self.call(ty, id, callee, arguments)?
            }
            (_, &[ty, id, ref operands @ ..]) if has_result_type(op) => {
                self.code.operation(Operation { op, ty, id, operands })?;
            }
            _ if rspirv::grammar::reflect::is_block_terminator(op) => {
                for (phi, value) in self.deliveries.remove(&self.label).unwrap_or_default() {
                    let (pointee, inbox) = self.inboxes[&phi];
                    self.code.store(
                        inbox,
                        pointee,
                        &self.code.value(value)?.slots,
                        Order::Plain,
                    )?;
                }
                let step = self.terminator(op, operands)?;
                self.code.push(step);
            }
            _ => self.code.operation(Operation { op, ty: 0, id: 0, operands })?,
        }
        Some(())
    }

    fn copy(&mut self, to: impl ExactSizeIterator<Item = Slot>, value: u32) -> Option<()> {
        let from = self.code.value(value).filter(|it| it.slots.len() == to.len())?.slots;
        for (to, &from) in to.zip(&*from) {
            self.code.push(Step::Copy { to, from });
        }
        Some(())
    }

    fn call(&mut self, ty: u32, id: u32, callee: u32, arguments: &[u32]) -> Option<()> {
        let callee = self
            .functions
            .get(&callee)
            .filter(|it| it.parameters.len() == arguments.len())?
            .clone();
        for (&parameter, &argument) in callee.parameters.iter().zip(arguments) {
            self.code.charge(self.code.value(parameter)?.slots.len())?;
            self.copy(self.code.value(parameter)?.slots.iter().copied(), argument)?;
        }
        self.code.push(Step::Call(callee.entry?));
        if !callee.result.is_empty() {
            let slots = Vec::from_iter(
                callee.result.map(|from| self.code.result(|to| Step::Copy { to, from })),
            );
            self.code.define(ty, id, &slots)?;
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
                condition: self.code.single(condition)?,
                if_true: self.edges_to([if_true, if_false])?,
            },
            (Op::Switch, &[selector, default, ref cases @ ..]) => {
                let bits = self.code.value(selector)?.scalar.bits;
                let selector = self.code.single(selector)?;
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
                self.copy(self.functions.get(&self.function)?.result.clone(), value)?;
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
