//! Prints a module whose one function is as long or as deep as asked, for measuring how a sweep's
//! time grows with a function's size.
//!
//! `cargo run --release --example grow -- nested-loops 100000 > deep.spvasm`

use std::io::{self, BufWriter, Write};

use clap::{Parser, ValueEnum};

const PREAMBLE: &str = "; SPIR-V
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main \"main\"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%fn = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%c = OpConstantTrue %bool
%one = OpConstant %uint 1
%main = OpFunction %void None %fn
%entry = OpLabel";

#[derive(Clone, Copy, ValueEnum)]
enum Shape {
    /// Selections one after another, each with a phi
    Chain,
    /// Selections within one another, each with a phi
    NestedSelections,
    /// Loops within one another, each with a value that is used after the outermost
    NestedLoops,
    /// One switch whose cases fall through
    Switch,
}

#[derive(Parser)]
struct Args {
    shape: Shape,
    /// Roughly how many blocks the function has
    blocks: usize,
}

fn chain(out: &mut impl Write, count: usize) -> io::Result<()> {
    writeln!(out, "OpBranch %h0\n%h0 = OpLabel")?;
    for (i, next) in (0..count).zip(1..) {
        writeln!(out, "OpSelectionMerge %h{next} None\nOpBranchConditional %c %t{i} %h{next}")?;
        writeln!(out, "%t{i} = OpLabel\n%v{i} = OpIAdd %uint %one %one\nOpBranch %h{next}")?;
        writeln!(out, "%h{next} = OpLabel\n%p{i} = OpPhi %uint %one %h{i} %v{i} %t{i}")?;
    }
    Ok(())
}

fn nested_selections(out: &mut impl Write, depth: usize) -> io::Result<()> {
    writeln!(out, "OpBranch %h0")?;
    for (i, next) in (0..depth).zip(1..) {
        let inner = if next == depth { 'm' } else { 'h' };
        writeln!(out, "%h{i} = OpLabel\nOpSelectionMerge %m{i} None")?;
        writeln!(out, "OpBranchConditional %c %{inner}{next} %m{i}")?;
    }
    writeln!(out, "%m{depth} = OpLabel\n%p{depth} = OpIAdd %uint %one %one")?;
    for (i, next) in (0..depth).map(|i| (i, i + 1)).rev() {
        writeln!(out, "OpBranch %m{i}\n%m{i} = OpLabel")?;
        writeln!(out, "%p{i} = OpPhi %uint %one %h{i} %p{next} %m{next}")?;
    }
    Ok(())
}

fn nested_loops(out: &mut impl Write, depth: usize) -> io::Result<()> {
    for i in 0..depth {
        writeln!(out, "OpBranch %h{i}\n%h{i} = OpLabel\n%v{i} = OpIAdd %uint %one %one")?;
        writeln!(out, "OpLoopMerge %m{i} %k{i} None")?;
    }
    for i in (0..depth).rev() {
        writeln!(out, "OpBranch %k{i}\n%k{i} = OpLabel\nOpBranchConditional %c %h{i} %m{i}")?;
        writeln!(out, "%m{i} = OpLabel")?;
    }
    (0..depth).try_for_each(|i| writeln!(out, "%u{i} = OpIAdd %uint %v{i} %one"))
}

/// An instruction has room for some 32,000 cases, so each case has four blocks.
fn switch(out: &mut impl Write, cases: usize) -> io::Result<()> {
    write!(out, "OpSelectionMerge %a{cases} None\nOpSwitch %one %a{cases}")?;
    (0..cases).try_for_each(|i| write!(out, " {i} %a{i}"))?;
    for (i, next) in (0..cases).zip(1..) {
        writeln!(out, "\n%a{i} = OpLabel")?;
        for part in ['b', 'c', 'd'] {
            writeln!(out, "OpBranch %{part}{i}\n%{part}{i} = OpLabel")?;
        }
        writeln!(out, "OpBranch %a{next}")?;
    }
    writeln!(out, "%a{cases} = OpLabel")
}

fn main() -> io::Result<()> {
    let Args { shape, blocks } = Args::parse();
    let mut out = BufWriter::new(io::stdout().lock());
    writeln!(out, "{PREAMBLE}")?;
    match shape {
        Shape::Chain => chain(&mut out, blocks.div_ceil(2))?,
        Shape::NestedSelections => nested_selections(&mut out, blocks.div_ceil(2))?,
        Shape::NestedLoops => nested_loops(&mut out, blocks.div_ceil(3))?,
        Shape::Switch => switch(&mut out, blocks.div_ceil(4))?,
    }
    writeln!(out, "OpReturn\nOpFunctionEnd")?;
    out.flush()
}
