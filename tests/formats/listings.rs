//! Listings of assembly among other text.

use crate::dumps::*;

/// Sixteen lines, of which the third is the first instruction.
fn listing(name: &str) -> String {
    format!(
        r#"; SPIR-V
; Version: 1.3
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "{name}"
%void = OpTypeVoid
%fn = OpTypeFunction %void
%main = OpFunction %void None %fn
%a = OpLabel
OpReturn
OpFunctionEnd

%other = OpFunction %void None %fn
%b = OpLabel
OpReturn
OpFunctionEnd
"#
    )
}

fn headless(name: &str) -> String {
    listing(name).replace("; SPIR-V\n; Version: 1.3\n", "")
}

/// Holds that `text` gives these members and nothing else, each the module of `alone`.
#[track_caller]
fn gives(text: &str, alone: &str, members: &[&str]) {
    let swept = Swept::files(&[("alone", alone.as_bytes()), ("text", text.as_bytes())], &[]);
    assert_eq!(swept.skipped("member, detail"), [""; 0], "{text}");
    assert_eq!(swept.sources("member")[1..], *members, "{text}");
    assert_eq!(swept.sources("count(DISTINCT module)"), ["1"], "{text}");
}

#[test]
fn a_listing_is_found_in_whatever_holds_it() {
    let alone = listing("main");
    for (before, after) in [
        ("void main() {}\n#if 0\n", "#endif\n"),
        ("#!amber\nSHADER compute s SPIRV-ASM\n", "END\nRUN pipeline 1 1 1\n"),
        ("[require]\n[compute shader spirv]\n", "\n[test]\ncompute 1 1 1\n"),
        ("; RUN: amdllpc %s\n[CsSpirv]\n", "\n[CsInfo]\nentryPoint = main\n"),
        (
            "OpKill crashes the 5\" build:\n```\n",
            "```\n%5 = OpPhi is wrong in\n```\n%main = OpFunction %void None %fn\n```",
        ),
        ("Hello,\n\n", "\nOpReturn is where it fails.\n"),
        ("\n\n", "error: line 3: it is invalid\n"),
    ] {
        gives(&format!("{before}{alone}{after}"), &alone, &["line 5"]);
    }
}

#[test]
fn a_listing_may_share_its_first_and_last_lines_with_quotes() {
    let alone = headless("main").replacen("\n\n", "\n", 1) + "OpLine %main 1 2\n";
    let quoted = [("auto a = R\"(", ")\";"), ("a = \"\"\"", "\"\"\""), ("<pre>", "</pre>")]
        .map(|(open, close)| format!("{open}{}{close}\n", alone.trim_end()));
    gives(&quoted.concat(), &alone, &["line 1", "line 15", "line 29"]);
}

#[test]
fn a_margin_is_no_part_of_a_listing() {
    let alone = listing("main");
    let margins: [fn(usize, &str) -> String; 4] = [
        |_, line| format!("> {line}\n"),
        |_, line| format!("  // {line}\n"),
        |number, line| format!("[12:00:{number}] info: {line}\n"),
        |_, line| format!("    \"{}\\n\"\n", line.replace('"', "\\\"")),
    ];
    for margin in margins {
        let lines = String::from_iter(alone.lines().enumerate().map(|(n, line)| margin(n, line)));
        gives(&format!("Above\n{lines}Below\n"), &alone, &["line 4"]);
    }
}

#[test]
fn listings_need_nothing_between_them() {
    gives(&listing("main").repeat(2), &listing("main"), &["line 19", "line 3"]);
    gives(&headless("main").repeat(2), &headless("main"), &["line 1", "line 15"]);
}

#[test]
fn strings_and_wrapped_lines_neither_start_nor_end_a_listing() {
    let source = format!(
        "OpSource GLSL 450 %file \"#if 0\n{}#endif\n\"\n%void =",
        listing("x").replace('"', "\\\"")
    );
    let alone = listing("\x01?main").replace("%void =", &source).replace(" None", "\n  None\n");
    gives(&format!("```\n{alone}```"), &alone, &["line 4"]);
    assert_eq!(Swept::file(alone.as_bytes()).sources("member"), [""]);
}

#[test]
fn amber_names_the_version_in_the_heading() {
    let text = format!("SHADER compute s SPIRV-ASM TARGET_ENV spv1.3\n{}END\n", headless("main"));
    gives(&text, &listing("main"), &["line 2"]);
}

#[test]
fn a_damaged_listing_is_reported_and_loses_no_other() {
    let sound = listing("damaged");
    let edit = |from, to| sound.replacen(from, to, 1);
    let cut = |at| sound[..sound.find(at).unwrap()].to_owned();
    for (damaged, row) in [
        (
            edit("OpReturn", "OpRetrun"),
            "assembly-error|line 26, column 1: unknown opcode `OpRetrun`",
        ),
        (
            edit("OpCapability", "OpCapabilty"),
            "assembly-error|line 19, column 1: unknown opcode `OpCapabilty`",
        ),
        (
            edit("OpReturn", "...\n..."),
            "assembly-error|line 26, column 1: expected an instruction, found `...`",
        ),
        (
            edit("\n\n", "\n=======\n"),
            "assembly-error|line 28, column 1: expected an instruction, found `=`",
        ),
        (
            edit("%other = OpFunction", "%other = OpFunctoin"),
            "assembly-error|line 29, column 10: unknown opcode `OpFunctoin`",
        ),
        (
            edit("damaged\"", "damaged"),
            "assembly-error|line 21, column 30: this string has no closing quote",
        ),
        (edit("OpCapability Shader", ""), "damaged|the listing has no OpCapability"),
        (cut("%b"), "truncated|the listing breaks off at line 29, inside a function"),
        (
            cut("OpMemoryModel"),
            "truncated|the listing breaks off at line 19, ahead of any function",
        ),
    ] {
        let swept = Swept::file((listing("first") + &damaged + &listing("last")).as_bytes());
        assert_eq!(swept.skipped("reason, detail"), [row]);
        let functions = swept.scratch.rows("SELECT function_name, status FROM results ORDER BY 1");
        assert_eq!(functions, ["|ok", "|ok", "first|ok", "last|ok"], "{row}");
    }
}

#[test]
fn a_file_that_is_one_damaged_listing_has_no_member() {
    for (from, to) in [
        ("OpReturn", "Return"),
        ("\n\n", "\nsome\nnoise\n"),
        ("%b = OpLabel\nOpReturn\nOpFunctionEnd\n", "%b ="),
    ] {
        let swept = Swept::file(listing("main").replace(from, to).as_bytes());
        assert_eq!(swept.skipped("member, reason"), ["|assembly-error"], "{to}");
    }
}

#[test]
fn prose_and_fragments_are_no_modules() {
    let function = "%f = OpFunction %void None %fn\n%a = OpLabel\nOpReturn\nOpFunctionEnd\n";
    let patterns =
        String::from_iter(listing("main").lines().map(|line| format!("// CHECK: {line}\n")));
    let fragments = format!(
        "# Notes\nOpCapability is what comes first, then\nOpMemoryModel and the rest.\n\n\
         ```\nOpCapability Int64\nOpMemoryModel Logical GLSL450\n```\nThen\n```\n{function}```\n{patterns}"
    );
    assert_eq!(Swept::file(fragments.as_bytes()).skipped("reason"), ["other-text"]);
    let swept = Swept::file(format!("{fragments}{}", headless("main")).as_bytes());
    let module = Swept::file(headless("main").as_bytes()).sources("module").remove(0);
    assert_eq!(swept.sources("member, module"), [format!("line 32|{module}")]);
    assert_eq!(swept.skipped("member, reason"), ["line 3|other-text"]);
}

#[test]
fn a_listing_is_found_again_after_it_has_moved() {
    let text = format!("Two of them:\n{}{}", listing("first"), listing("last"));
    let swept = Swept::file(text.as_bytes());
    let digest = &swept.scratch.rows("SELECT module FROM sources WHERE member = 'line 20'")[0];
    swept.scratch.write("dump/file", format!("A new title\n{text}"));
    swept.scratch.ok(&["extract", digest, "-o", "out.spv"]);
    assert_eq!(
        &crate::dumps::digest(&std::fs::read(swept.scratch.path("out.spv")).unwrap()),
        digest
    );
}

#[test]
fn check_names_a_whole_file_ahead_of_a_listing_of_it() {
    let scratch = crate::support::Scratch::new();
    scratch.write("bug/issue.md", format!("# Title\n```text\n{}```\n", listing("main")));
    scratch.write("bug/repro.spvasm", listing("main"));
    let ran = scratch.run(&["check", "bug", "-s", "scoped"]);
    assert!(ran.stdout.contains("repro.spvasm") && !ran.stdout.contains("issue.md"), "{ran:?}");
}
