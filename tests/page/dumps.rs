//! Dumps with known changes between `scoped`, `split` and `sink`.

use crate::fixture::case;
use crate::support::Scratch;

/// A function with selections in a row, each of which `split` splits.
pub(crate) fn ladder(name: &str, rungs: u32) -> String {
    function(name, &rungs_between(0, rungs))
}

/// The same, but `split` fails on the phi after the last selection but `after`.
pub(crate) fn ladder_with_phi(name: &str, before: u32, after: u32) -> String {
    let phi = "OpSelectionMerge %join None\nOpBranchConditional %true %left %right\n\
        %left = OpLabel\nOpBranch %join\n%right = OpLabel\nOpBranch %join\n%join = OpLabel\n\
        %phi = OpPhi %uint %one %left %one %right\nOpBranch %on\n%on = OpLabel\n";
    function(
        name,
        &[&rungs_between(0, before), phi, &rungs_between(before, before + after)].concat(),
    )
}

fn rungs_between(first: u32, end: u32) -> String {
    let rung = |at| {
        format!(
            "%c{at} = OpIEqual %bool %one %one\nOpSelectionMerge %m{at} None\n\
             OpBranchConditional %c{at} %t{at} %m{at}\n%t{at} = OpLabel\nOpStore %x %one\n\
             OpBranch %m{at}\n%m{at} = OpLabel\nOpBranch %n{at}\n%n{at} = OpLabel\n"
        )
    };
    (first..end).map(rung).collect()
}

fn function(name: &str, code: &str) -> String {
    format!(
        "; SPIR-V\nOpCapability Shader\nOpMemoryModel Logical GLSL450\n\
         OpEntryPoint GLCompute %main \"main\"\nOpName %main \"{name}\"\n%void = OpTypeVoid\n\
         %bool = OpTypeBool\n%true = OpConstantTrue %bool\n%fn = OpTypeFunction %void\n\
         %uint = OpTypeInt 32 0\n%one = OpConstant %uint 1\n%pointer = OpTypePointer Private %uint\n\
         %x = OpVariable %pointer Private\n%main = OpFunction %void None %fn\n%entry = OpLabel\n\
         {code}OpReturn\nOpFunctionEnd\n"
    )
}

/// From `scoped` to `split`, four functions regress, four get worse, and one stays. From `sink` to
/// `split`, `variable` is fixed.
pub(crate) fn arcade() -> Scratch {
    let scratch = Scratch::new();
    let named = |number, name: &str| {
        case(number).replacen("%void =", &format!("OpName %main \"{name}\"\n%void ="), 1)
    };
    for (file, text) in [
        ("portal/a", ladder_with_phi("shallow", 0, 0)),
        ("portal/b", ladder("nine", 9)),
        ("portal2/a", ladder_with_phi("deep", 150, 40)),
        ("portal2/b", ladder("many", 330)),
        ("portal2/c", named(4, "value")),
        ("portal 3/a", named(3, "merge")),
        ("portal 3/b", named(1, "variable")),
        ("quarry2/a", ladder("most", 1200)),
        ("quarry/a", ladder("same", 0)),
    ] {
        scratch.write(format!("dump/{file}.spvasm"), text);
    }
    scratch.sweep("dump", &["scoped", "split", "sink"]);
    scratch
}

/// Sixty games with a regression each, of which one has names that fit nowhere.
pub(crate) fn sixty_games() -> Scratch {
    let scratch = Scratch::new();
    for number in 0..60 {
        let long = if number == 0 { "W".repeat(200) } else { String::new() };
        let text = ladder_with_phi(&format!("f{number}{long}"), number, 0);
        scratch.write(format!("dump/game{number}{long}/{long}.spvasm"), text);
    }
    scratch.sweep("dump", &["scoped", "split"]);
    scratch
}
