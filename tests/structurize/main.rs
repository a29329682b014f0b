//! The reader, the rules and the built-in versions, through the real binary.

#[path = "../support/mod.rs"]
mod support;

mod deep;
mod invalid;
mod library;
mod reader;
mod rebuilding;

mod versions;

use support::Scratch;

/// A compute shader whose entry point has these blocks, given as lines or parted by `;`.
fn shader(blocks: &str) -> String {
    module("OpCapability Shader", "", blocks)
}

/// The same without the capability that demands structure.
fn kernel(blocks: &str) -> String {
    module("OpCapability Kernel", "", blocks)
}

fn module(capabilities: &str, globals: &str, blocks: &str) -> String {
    let text = format!(
        r#"{capabilities}
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        %void = OpTypeVoid; %bool = OpTypeBool; %uint = OpTypeInt 32 0
        %fn = OpTypeFunction %void; %local = OpTypePointer Function %uint
        %c = OpUndef %bool; %one = OpConstant %uint 1
        {globals}
        %main = OpFunction %void None %fn
        {blocks}
        OpFunctionEnd"#
    );
    format!("; Version: 1.3\n{}\n", text.replace(';', "\n"))
}

/// Sweeps one module, and returns these columns of each result.
fn swept(module: impl AsRef<[u8]>, version: &str, columns: &str) -> Vec<String> {
    let scratch = Scratch::new();
    scratch.write("module", module);
    scratch.ok(&["sweep", "module", "-s", version]);
    scratch.rows(&format!("SELECT {columns} FROM results ORDER BY run_id, function"))
}

/// Each case's name, with these columns of its result.
fn swept_cases(folder: &str, version: &str, columns: &str) -> Vec<String> {
    let scratch = Scratch::new();
    scratch.ok(&["sweep", &support::repo(&format!("tests/cases/{folder}")), "-s", version]);
    let rows = scratch.rows(&format!(
        "SELECT path, {columns} FROM sources JOIN results USING (run_id, module) ORDER BY path, function"
    ));
    let short = |row: &String| {
        let (path, rest) = row.split_once(".spvasm").unwrap();
        format!("{}{rest}", path.rsplit('/').next().unwrap())
    };
    rows.iter().map(short).collect()
}
