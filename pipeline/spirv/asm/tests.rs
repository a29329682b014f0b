use std::io::Write;
use std::process::{Command, Stdio};

use super::{assemble, starts_as_assembly};

fn body(text: &str) -> Vec<u32> {
    assemble(text).unwrap().split_off(5)
}

fn constant(ty: &str, literal: &str) -> Option<Vec<u32>> {
    let words = assemble(&format!("%t = OpType{ty}\n%c = OpConstant %t {literal}")).ok()?;
    Some(words[5 + (words[5] >> 16) as usize + 3..].to_vec())
}

fn minor_version(text: &str) -> u32 {
    assemble(text).unwrap()[1] >> 8 & 0xff
}

#[test]
fn numeric_ids_stay_and_names_fill_the_gaps() {
    let words = assemble("%a = OpTypeStruct %b %1 %3 %07 %0 %4000000000 %b").unwrap();
    assert_eq!(words[6..], [2, 4, 1, 3, 5, 6, 7, 4]);
    assert_eq!(words[3], 8, "the bound");
}

#[test]
fn literals_follow_their_type() {
    for (ty, literal, words) in [
        ("Int 8 1", "-1", &[u32::MAX][..]),
        ("Int 8 1", "0x80", &[0xffff_ff80]),
        ("Int 16 0", "0xffff", &[0xffff]),
        ("Int 32 0", "010", &[8]),
        ("Int 64 1", "-2", &[0xffff_fffe, u32::MAX]),
        ("Float 32", "-1.5", &[0xbfc0_0000]),
        ("Float 32", "0x1p+128", &[0x7f80_0000]),
        ("Float 32", "0x1.8p+128", &[0x7fc0_0000]),
        ("Float 32", "0x1p-149", &[1]),
        ("Float 64", "1", &[0, 0x3ff0_0000]),
        ("Float 16", "0.3", &[0x34cc]),
        ("Float 16 BFloat16KHR", "1", &[0x3f80]),
        ("Float 8 Float8E4M3EXT", "448", &[0x7e]),
    ] {
        assert_eq!(constant(ty, literal).as_deref(), Some(words), "{ty} {literal}");
    }
    for (ty, literal) in [
        ("Int 8 1", "128"),
        ("Int 32 0", "-1"),
        ("Int 32 0", "1.0"),
        ("Int 0 0", "0"),
        ("Float 32", "1e39"),
        ("Float 32", "nan"),
        ("Float 16", "65536"),
        ("Bool", "1"),
    ] {
        assert_eq!(constant(ty, literal), None, "{ty} {literal}");
    }
}

#[test]
fn switch_literals_are_as_wide_as_the_selector() {
    let words = body("%1 = OpTypeInt 64 0 %2 = OpUndef %1 OpSwitch %2 %3 0x500000004 %6");
    assert_eq!(words[7..], [6 << 16 | 251, 2, 3, 4, 5, 6]);
}

#[test]
fn mask_operands_come_in_the_order_of_the_bits() {
    assert_eq!(body("OpStore %1 %2 MakePointerAvailableKHR|Aligned 16 %3")[3..], [10, 16, 3]);
}

#[test]
fn strings_are_unescaped_and_terminated() {
    assert_eq!(body(r#"OpName %1 "a\"; ""#)[2..], [u32::from_le_bytes(*b"a\"; "), 0]);
}

#[test]
fn raw_words_spell_what_the_grammar_lacks() {
    assert_eq!(body("OpCapability !9999"), [2 << 16 | 17, 9999]);
    assert_eq!(
        body("OpNop OpUnknown(9999, 3) %4 5 OpNop"),
        [1 << 16, 3 << 16 | 9999, 4, 5, 1 << 16]
    );
}

#[test]
fn only_a_non_semantic_instruction_takes_further_ids() {
    let call = |set: &str, call: &str| {
        assemble(&format!("%1 = OpExtInstImport \"{set}\" %2 = OpExtInst %3 %1 {call} %4 %5"))
    };
    let words = call("NonSemantic.Shader.DebugInfo.102", "DebugNoScope").unwrap();
    assert!(words.ends_with(&[7 << 16 | 12, 3, 2, 1, 24, 4, 5]));
    assert_eq!(call("GLSL.std.450", "Sin").unwrap_err().message, "OpExtInst has too many operands");
}

#[test]
fn an_instruction_that_lost_its_result_is_read_in_both_forms() {
    assert_eq!(
        body("%2 = OpReadPipeBlockingINTEL %1 %3 %4"),
        body("OpReadPipeBlockingALTERA %1 %2 %3 %4")
    );
}

#[test]
fn the_names_that_rspirv_lacks_have_the_words_of_spirv_as() {
    let words = body(include_str!("../../../tests/formats/assembly/newer_names.spvasm"));
    let digest = blake3::hash(&Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes())));
    // The ignored test below holds the same file against `spirv-as` itself.
    assert_eq!(&digest.to_hex()[..16], "c758cddd74d62b6f");
}

#[test]
fn blanks_around_the_equals_sign_are_optional() {
    assert_eq!(
        body("%a=OpTypeVoid;comment\n%b\u{a0}=\tOpTypeBool"),
        [2 << 16 | 19, 1, 2 << 16 | 20, 2]
    );
}

#[test]
fn comments_choose_the_version() {
    assert_eq!(minor_version("; SPIR-V\n; Version: 1.2\n; --target-env vulkan1.3\nOpNop"), 2);
    assert_eq!(minor_version("; RUN: spirv-as --target-env=vulkan1.1spv1.4 %s\nOpNop"), 4);
    assert_eq!(minor_version("; --target-env vulkan1.1\nOpNop"), 3);
    assert_eq!(minor_version("OpNop\n; Version: 1.2"), 6);
    assert_eq!(minor_version("OpBranchConditional %c %a %a"), 5, "1.6 forbids equal targets");
    assert_eq!(minor_version("; Version: 1.6\nOpBranchConditional %c %a %a"), 6);
}

#[test]
fn errors_point_at_the_token() {
    for (text, message) in [
        ("OpNop\n  OpNope", "line 2, column 3: unknown opcode `OpNope`"),
        ("OpName %1 \"é\" x", "line 1, column 15: expected an instruction, found `x`"),
        ("OpCapability Shaded", "line 1, column 14: unknown Capability `Shaded`"),
        ("OpSelectionMerge %1 None|Flat", "line 1, column 26: unknown SelectionControl `Flat`"),
        ("OpBranch\nOpNop", "line 1, column 1: OpBranch lacks an operand (IdRef)"),
        ("OpBranch %1 %2", "line 1, column 13: OpBranch has too many operands"),
        ("OpLabel", "line 1, column 1: OpLabel needs a `%result =`"),
        ("%1 = OpReturn", "line 1, column 1: OpReturn has no result"),
        ("OpName %1 \"open", "line 1, column 11: this string has no closing quote"),
        ("%1 = OpExtInst %2 %3 Sin", "line 1, column 22: unknown extended instruction `Sin`"),
    ] {
        assert_eq!(assemble(text).unwrap_err().to_string(), message);
    }
    let long = format!("%1 = OpTypeStruct{}", " %2".repeat(65534));
    assert!(assemble(&long).unwrap_err().message.contains("longer than 65535 words"));
}

#[test]
fn prose_is_not_assembly() {
    assert!(starts_as_assembly("; note\n\nOpCapability Shader"));
    assert!(starts_as_assembly("%void = OpTypeVoid"));
    assert!(starts_as_assembly("; SPIR-V\nOpCapabilty Shader"));
    for text in ["", "; only a comment", "OpenGL notes", "%PDF-1.4\n", "%1 = add i32 %a, %b"] {
        assert!(!starts_as_assembly(text), "{text}");
    }
}

fn spirv_as(text: &str) -> Vec<u32> {
    let mut child = Command::new("spirv-as")
        .args(["--preserve-numeric-ids", "--target-env", "spv1.6", "-", "-o", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("spirv-as on PATH");
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    output.stdout.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

/// `SPVSWEEP_ASSEMBLY` names another folder to check instead.
#[test]
#[ignore = "needs spirv-as"]
fn every_word_but_version_and_generator_equals_spirv_as() {
    let own = || concat!(env!("CARGO_MANIFEST_DIR"), "/tests").into();
    let mut checked = 0;
    for entry in walkdir::WalkDir::new(std::env::var_os("SPVSWEEP_ASSEMBLY").unwrap_or_else(own)) {
        let path = entry.unwrap().into_path();
        let text = std::fs::read_to_string(&path).unwrap_or_default();
        if !starts_as_assembly(&text) || text.matches("OpMemoryModel").count() > 1 {
            continue;
        }
        let name = path.display();
        let ours = assemble(&text).unwrap_or_else(|error| panic!("{name}: {error}"));
        // Some files use instructions newer than the version that they state.
        let mut theirs = spirv_as(&text);
        theirs[1..3].copy_from_slice(&ours[1..3]);
        let difference = (0..ours.len().max(theirs.len())).find(|&i| ours.get(i) != theirs.get(i));
        assert_eq!(difference, None, "{name}");
        checked += 1;
    }
    println!("{checked} files are equal");
    assert!(checked > 0);
}
