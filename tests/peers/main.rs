//! External tools and `repro`, through the real binary: a mock tool, and the real peers if asked.

#[path = "../support/mod.rs"]
mod support;

mod batches;
mod bug_folders;
mod cache;
mod check;
mod drivers;
mod evidence;
mod figures;
mod generated;
mod grouping;
mod issues;
mod kinds;
mod known;
mod llvm;
mod mock;
mod presets;
mod progress;
mod real;
mod repro;
mod reproducers;
mod shipped_paths;
mod supervision;
mod triage;
mod unstructured;
mod verdicts;
mod whole_modules;

/// An if-else with a side effect in each arm.
const DIAMOND: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/valid/base_if_else.spvasm");

/// Sweeps with one structurizer, and returns `status|category` for each row of that run.
#[track_caller]
fn sweep(scratch: &support::Scratch, path: &str, spec: &str, flags: &[&str]) -> Vec<String> {
    scratch.ok(&[&["sweep", path, "-s", spec], flags].concat());
    scratch.rows(
        "SELECT status, category FROM results
         WHERE run_id = (SELECT max(run_id) FROM results) ORDER BY status",
    )
}

/// Puts a function for each count into `dump/`, which has that many selections in a row.
fn ladders(scratch: &support::Scratch, counts: impl IntoIterator<Item = u32>) {
    for count in counts {
        let rung = |at: u32| {
            format!(
                "%c{at} = OpIEqual %bool %one %one\nOpSelectionMerge %m{at} None\n\
                 OpBranchConditional %c{at} %t{at} %m{at}\n%t{at} = OpLabel\nOpStore %x %one\n\
                 OpBranch %m{at}\n%m{at} = OpLabel\n"
            )
        };
        let text = format!(
            "; SPIR-V\nOpCapability Shader\nOpMemoryModel Logical GLSL450\n\
             OpEntryPoint GLCompute %main \"main\"\n%void = OpTypeVoid\n%bool = OpTypeBool\n\
             %fn = OpTypeFunction %void\n%uint = OpTypeInt 32 0\n%one = OpConstant %uint 1\n\
             %pointer = OpTypePointer Private %uint\n%x = OpVariable %pointer Private\n\
             %main = OpFunction %void None %fn\n%entry = OpLabel\n{}OpReturn\nOpFunctionEnd\n",
            (0..count).map(rung).collect::<String>()
        );
        scratch.write(format!("dump/{count}.spvasm"), text);
    }
}

/// Copies cases of `valid/` into `dump/`.
fn add_cases(scratch: &support::Scratch, names: &[&str]) {
    for name in names {
        let text = std::fs::read(case(&format!("valid/{name}"))).unwrap();
        scratch.write(format!("dump/{name}.spvasm"), text);
    }
}

/// All that the latest run says of each function.
fn latest_rows(scratch: &support::Scratch) -> Vec<String> {
    scratch.rows(
        "SELECT module, function, status, category, detail, signature, note, skeleton, coverage,
                block_splits, superfluous_branches, added_blocks
         FROM results WHERE run_id = (SELECT max(run_id) FROM runs) ORDER BY module, function",
    )
}

fn case(name: &str) -> String {
    support::repo(&format!("tests/cases/{name}.spvasm"))
}
