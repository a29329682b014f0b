//! Writes a skeleton as LLVM IR, in the way that Clang writes HLSL for Vulkan.
//!
//! It goes by the skeleton's SPIR-V, one instruction at a time, so the two compute the same.

use std::fmt::Write;
use std::iter;

use rspirv::spirv::{
    Capability, Decoration, ExecutionModel, LoopControl, Op, SelectionControl, StorageClass,
};

use crate::flow::Function;
use crate::index::IndexVec;
use crate::spirv::{Block, Id, Instruction, Merge, Module};

const BUFFER: &str = r#"target("spirv.VulkanBuffer", [0 x i32], 12, 1)"#;
const CELL: &str = "ptr addrspace(11)";

/// What the skeleton has, and Clang never writes.
#[derive(Debug, thiserror::Error)]
#[error("HLSL's LLVM IR has no form for {0}")]
pub(crate) struct Foreign(String);

type Written<T = String> = Result<T, Foreign>;

pub(crate) fn llvm_ir(module: &Module) -> Written {
    let entry = admit(module)?;
    let is_pixel = entry.id(1).0 == ExecutionModel::Fragment as u32;
    let (stage, threads) =
        if is_pixel { ("pixel", "") } else { ("compute", r#" "hlsl.numthreads"="1,1,1""#) };
    let mut writer = Writer {
        module,
        main: entry.id(2),
        text: String::new(),
        metadata: Vec::new(),
        loops: IndexVec::default(),
    };
    for body in module.bodies() {
        let function = Function::analyse(module, body).map_err(|it| Foreign(it.to_string()))?;
        writer.function(&function)?;
    }
    let metadata = writer.metadata.iter().enumerate().map(|(at, node)| format!("!{at} = {node}\n"));
    Ok(format!(
        r#"target triple = "spirv1.6-unknown-vulkan1.3-{stage}"

@.str = private unnamed_addr constant [2 x i8] c"b\00", align 1
{}
attributes #0 = {{ convergent noinline norecurse{threads} "hlsl.shader"="{stage}" }}
attributes #1 = {{ convergent noinline norecurse nounwind }}
{}"#,
        writer.text,
        String::from_iter(metadata),
    ))
}

/// Returns the entry point.
fn admit<'a>(module: &Module<'a>) -> Written<Instruction<'a>> {
    let capabilities =
        [Capability::Shader, Capability::Int16, Capability::Int64].map(|it| it as u32);
    let is_foreign = |it: &Instruction| match it.op() {
        Some(Op::Capability) => !capabilities.contains(&it.id(1).0),
        Some(Op::Decorate) => it.id(2).0 == Decoration::RelaxedPrecision as u32,
        op => op == Some(Op::Extension),
    };
    if let Some(instruction) = module.instructions().find(is_foreign) {
        return Err(Foreign(format!("this {}", instruction.name())));
    } else if module.version() > (1, 3) {
        return Err(Foreign("the loop controls of SPIR-V 1.4".to_owned()));
    }
    module.instructions().find(|it| it.is(Op::EntryPoint)).ok_or(Foreign("a library".to_owned()))
}

struct Writer<'a> {
    module: &'a Module<'a>,
    main: Id,
    text: String,
    metadata: Vec<String>,
    /// Of the function that is being written.
    loops: IndexVec<Block, Loops>,
}

impl<'a> Writer<'a> {
    fn line(&mut self, line: &str) {
        writeln!(self.text, "  {line}").ok();
    }

    fn definition(&self, id: Id) -> Written<Instruction<'a>> {
        self.module.defining_instruction(id).ok_or_else(|| Foreign(format!("the undefined {id}")))
    }

    fn ty(&self, ty: Id) -> Written {
        let ty = self.definition(ty)?;
        let is_integer = |id| self.definition(id).is_ok_and(|it| it.is(Op::TypeInt));
        Ok(match ty.op() {
            Some(Op::TypeVoid) => "void".to_owned(),
            Some(Op::TypeBool) => "i1".to_owned(),
            Some(Op::TypeInt) => format!("i{}", ty.id(2).0),
            Some(Op::TypeVector) if is_integer(ty.id(2)) => format!("<{} x i32>", ty.id(3).0),
            Some(Op::TypePointer) if is_integer(ty.id(3)) => {
                (if ty.id(2).0 == StorageClass::Function as u32 { "ptr" } else { CELL }).to_owned()
            }
            _ => return Err(Foreign(format!("a value of this {}", ty.name()))),
        })
    }

    fn type_of(&self, value: Id) -> Written {
        self.ty(self.definition(value)?.id(1))
    }

    fn value(&self, id: Id) -> Written {
        // LLVM's integers have no sign, so a cast to a signed one, or back from that, is nothing.
        let uncast =
            |&id: &Id| Some(self.definition(id).ok().filter(|it| it.is(Op::Bitcast))?.id(3));
        let id = iter::successors(Some(id), uncast).take(3).last().unwrap_or(id);
        let definition = self.definition(id)?;
        Ok(match definition.op() {
            Some(Op::ConstantTrue) => "true".to_owned(),
            Some(Op::ConstantFalse) => "false".to_owned(),
            Some(Op::Undef) => "undef".to_owned(),
            Some(Op::Constant) => literal(&definition.words()[3..]).to_string(),
            Some(Op::ConstantComposite) => {
                let part = |&part| Ok(format!("i32 {}", self.definition(Id(part))?.id(3).0));
                format!("<{}>", list(definition.words()[3..].iter().map(part))?)
            }
            _ => format!("%v{}", id.0),
        })
    }

    fn typed(&self, id: Id) -> Written {
        Ok(format!("{} {}", self.type_of(id)?, self.value(id)?))
    }

    /// Clang writes no block that nothing reaches.
    fn function(&mut self, function: &Function<'a>) -> Written<()> {
        let header = self.definition(function.id())?;
        let parameters = self.module.between(header.end(), function.data(Block::ENTRY).start);
        let parameters = parameters.filter(|it| it.is(Op::FunctionParameter));
        let parameters = list(parameters.map(|parameter| self.typed(parameter.id(2))))?;
        let result = self.ty(header.id(1))?;
        let signature = match function.id() {
            id if id == self.main => "void @main() #0".to_owned(),
            Id(id) => format!("internal spir_func {result} @f{id}({parameters}) #1"),
        };
        writeln!(self.text, "\ndefine {signature} {{").ok();
        self.loops = loops_around(function);
        for block in function.blocks().filter(|&block| function.is_reachable(block)) {
            writeln!(self.text, "{}:", name(block)).ok();
            self.block(function, block, &result)?;
        }
        self.text += "}\n";
        Ok(())
    }

    fn block(&mut self, function: &Function<'a>, block: Block, result: &str) -> Written<()> {
        let code = || function.instructions(block).filter(|&it| !function.module().is_debug(it));
        for phi in code().filter(|it| it.is(Op::Phi)) {
            self.phi(function, block, phi)?;
        }
        let Loops { innermost, outer } = self.loops[block];
        let own = token(innermost);
        if block == Block::ENTRY {
            self.line(&format!("{own} = call token @llvm.experimental.convergence.entry()"));
            let binding = "i32 0, i32 0, i32 1, i32 0, ptr @.str";
            self.line(&format!(
                "%b = call {BUFFER} @llvm.spv.resource.handlefrombinding({binding})"
            ));
        } else if innermost == block {
            let outer = bundle(&token(outer));
            self.line(&format!("{own} = call token @llvm.experimental.convergence.loop() {outer}"));
        }
        for instruction in code().filter(|it| !it.is(Op::Phi)) {
            self.instruction(instruction, &own)?;
        }
        let terminator = self.terminator(function, block, result)? + &self.hints(function, block);
        self.line(&terminator);
        Ok(())
    }

    /// With an input for each edge, so a block that is named twice by one branch comes twice.
    fn phi(&mut self, function: &Function, block: Block, phi: Instruction) -> Written<()> {
        let mut inputs = Vec::new();
        for &[value, from] in phi.words()[3..].as_chunks().0 {
            let from = function.block_of(Id(from)).filter(|&from| function.is_reachable(from));
            let Some(from) = from else { continue };
            let edges = targets(function, from).into_iter().filter(|&target| target == block);
            inputs.extend(
                edges.map(|_| Ok(format!("[ {}, %{} ]", self.value(Id(value))?, name(from)))),
            );
        }
        let (ty, inputs) = (self.ty(phi.id(1))?, list(inputs.into_iter())?);
        self.line(&format!("%v{} = phi {ty} {inputs}", phi.id(2).0));
        Ok(())
    }

    fn instruction(&mut self, instruction: Instruction, token: &str) -> Written<()> {
        let [_, first, result, a, b, c] = std::array::from_fn(|at| instruction.id(at));
        let foreign = || Foreign(format!("this {}", instruction.name()));
        let op = instruction.op().ok_or_else(foreign)?;
        if op == Op::Store {
            self.line(&format!("store {}, {}, align 4", self.typed(result)?, self.typed(first)?));
            return Ok(());
        }
        let (ty, result) = (self.ty(first)?, format!("%v{}", result.0));
        let binary = |name| Ok(format!("{name} {}, {}", self.typed(a)?, self.value(b)?));
        let operation = match op {
            Op::Undef | Op::Bitcast => return Ok(()),
            Op::Variable => "alloca i32, align 4".to_owned(),
            Op::AccessChain if instruction.words().len() == 6 => {
                format!(
                    "call {CELL} @llvm.spv.resource.getpointer({BUFFER} %b, {})",
                    self.typed(c)?
                )
            }
            Op::Load => format!("load {ty}, {}, align 4", self.typed(a)?),
            Op::IAdd => binary("add")?,
            Op::IMul => binary("mul")?,
            Op::UMod => binary("urem")?,
            Op::BitwiseAnd => binary("and")?,
            Op::BitwiseXor => binary("xor")?,
            Op::ShiftRightLogical => binary("lshr")?,
            Op::ULessThan => binary("icmp ult")?,
            Op::Select => {
                format!("select {}", list([a, b, c].into_iter().map(|it| self.typed(it)))?)
            }
            Op::UConvert | Op::SConvert => {
                let bits = |ty| self.definition(ty).map(|it| it.id(2).0);
                let cast = match (bits(first)? < bits(self.definition(a)?.id(1))?, op) {
                    (true, _) => "trunc",
                    (false, Op::UConvert) => "zext",
                    (false, _) => "sext",
                };
                format!("{cast} {} to {ty}", self.typed(a)?)
            }
            Op::CompositeConstruct => {
                self.line(&format!(
                    "{result}.x = insertelement {ty} poison, {}, i32 0",
                    self.typed(a)?
                ));
                format!("insertelement {ty} {result}.x, {}, i32 1", self.typed(b)?)
            }
            Op::CompositeInsert => {
                format!("insertelement {}, {}, i32 {}", self.typed(b)?, self.typed(a)?, c.0)
            }
            Op::CompositeExtract => format!("extractelement {}, i32 {}", self.typed(a)?, b.0),
            Op::FunctionCall => {
                let arguments =
                    list(instruction.words().iter().skip(4).map(|&it| self.typed(Id(it))))?;
                format!("call spir_func {ty} @f{}({arguments}) {}", a.0, bundle(token))
            }
            _ => return Err(foreign()),
        };
        self.line(&if ty == "void" { operation } else { format!("{result} = {operation}") });
        if op == Op::Variable && b != Id(0) {
            self.line(&format!("store {}, ptr {result}, align 4", self.typed(b)?));
        }
        Ok(())
    }

    fn terminator(&mut self, function: &Function<'a>, block: Block, result: &str) -> Written {
        let last = function.terminator_instruction(block);
        let labels = Vec::from_iter(
            targets(function, block).into_iter().map(|it| format!("label %{}", name(it))),
        );
        Ok(match last.op() {
            Some(Op::Branch) => format!("br {}", labels[0]),
            Some(Op::BranchConditional) => {
                format!("br {}, {}", self.typed(last.id(1))?, labels.join(", "))
            }
            Some(Op::Switch) => {
                let ty = self.type_of(last.id(1))?;
                let cases = self.module.cases(last).zip(&labels[1..]);
                let cases = cases
                    .map(|((words, _), label)| format!("    {ty} {}, {label}\n", literal(words)));
                format!(
                    "switch {}, {} [\n{}  ]",
                    self.typed(last.id(1))?,
                    labels[0],
                    String::from_iter(cases)
                )
            }
            Some(Op::Return) => "ret void".to_owned(),
            Some(Op::ReturnValue) => format!("ret {}", self.typed(last.id(1))?),
            Some(Op::Unreachable) => "unreachable".to_owned(),
            Some(Op::Kill) => {
                // It is no terminator here, but nothing that follows it has an effect.
                self.line("call void @llvm.spv.discard()");
                format!("ret {result}{}", if result == "void" { "" } else { " zeroinitializer" })
            }
            _ => return Err(Foreign(last.name())),
        })
    }

    /// `[branch]` or `[flatten]` on a selection, and on a back edge `[unroll]` or `[loop]`.
    fn hints(&mut self, function: &Function, block: Block) -> String {
        let merge = |header: Block| function.module().at(function.data(header).end);
        let mut hints = String::new();
        if let Some(Merge::Selection { .. }) = function.merge(block) {
            let control = SelectionControl::from_bits_retain(merge(block).id(2).0);
            if !control.is_empty() {
                let hint = 1 + u8::from(control.contains(SelectionControl::FLATTEN));
                let node = self.node(|_| format!(r#"!{{!"hlsl.controlflow.hint", i32 {hint}}}"#));
                hints = format!(", !hlsl.controlflow.hint !{node}");
            }
        }
        let goes_back = |&&to: &&Block| {
            function.shape().heads_loop(to) && function.construct_contains(to, block)
        };
        if let Some(&header) = function.successors(block).iter().find(goes_back) {
            let control = LoopControl::from_bits_retain(merge(header).id(3).0);
            let unrolling =
                [(LoopControl::UNROLL, "enable"), (LoopControl::DONT_UNROLL, "disable")];
            let unrolling = unrolling.into_iter().filter(|&(bit, _)| control.contains(bit));
            let unrolling = String::from_iter(
                unrolling.map(|(_, it)| format!(r#", !{{!"llvm.loop.unroll.{it}"}}"#)),
            );
            let node = self.node(|own| {
                format!(r#"distinct !{{!{own}, !{{!"llvm.loop.mustprogress"}}{unrolling}}}"#)
            });
            write!(hints, ", !llvm.loop !{node}").ok();
        }
        hints
    }

    /// Adds metadata, which may name its own number.
    fn node(&mut self, text: impl FnOnce(usize) -> String) -> usize {
        let number = self.metadata.len();
        self.metadata.push(text(number));
        number
    }
}

fn name(block: Block) -> String {
    format!("b{}", block.position())
}

/// The headers of the two innermost loops that hold a block. The entry stands for none.
#[derive(Clone, Copy)]
struct Loops {
    innermost: Block,
    outer: Block,
}

/// Only loops with a convergence token count. LLVM allows none inside a loop with several entries.
fn loops_around(function: &Function) -> IndexVec<Block, Loops> {
    let none = Loops { innermost: Block::ENTRY, outer: Block::ENTRY };
    let (mut all, nest) = (IndexVec::filled(function.block_count(), none), function.loop_nest());
    for block in function.blocks().filter(|&block| function.is_reachable(block)) {
        let around = match &nest {
            Some(nest) => nest.enclosing_header(block),
            None => function.enclosing_header(block),
        };
        let around = around.map_or(none, |header| all[header]);
        let has_token = function.shape().heads_loop(block)
            && !nest.as_ref().is_some_and(|it| it.is_within_irreducible(block));
        all[block] =
            if has_token { Loops { innermost: block, outer: around.innermost } } else { around };
    }
    all
}

fn token(header: Block) -> String {
    format!("%t{}", header.position())
}

fn bundle(token: &str) -> String {
    format!(r#"[ "convergencectrl"(token {token}) ]"#)
}

/// One for each edge. A switch's default is first.
fn targets(function: &Function, block: Block) -> Vec<Block> {
    let last = function.terminator_instruction(block);
    if !last.is(Op::Switch) {
        return function.successors(block).to_vec();
    }
    let labels =
        iter::once(last.id(2)).chain(function.module().cases(last).map(|(_, label)| label));
    labels.filter_map(|label| function.block_of(label)).collect()
}

/// LLVM takes a negative number for a narrow type as it does a positive one.
fn literal(words: &[u32]) -> i64 {
    match *words {
        [low, high] => i64::from(high.cast_signed()) << 32 | i64::from(low),
        _ => words.first().map_or(0, |word| word.cast_signed().into()),
    }
}

fn list(items: impl Iterator<Item = Written>) -> Written {
    Ok(items.collect::<Written<Vec<_>>>()?.join(", "))
}
