//! No module is lost without a row, and no hint leads nowhere.

use base64::Engine;

use crate::dumps::*;

const LISTING: &str = "OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n\
    %void = OpTypeVoid\n%fn = OpTypeFunction %void\n%main = OpFunction %void None %fn\n\
    %entry = OpLabel\nOpReturn\nOpFunctionEnd\n";

/// The line on which the text after `report`'s listing starts.
const SECOND: usize = 13;

fn report(second: &str) -> Swept {
    Swept::file(format!("```\n{LISTING}```\n\n{second}\n").as_bytes())
}

fn words(spell: impl Fn(u32) -> String) -> String {
    module(FLAT).as_chunks().0.iter().map(|&word| spell(u32::from_le_bytes(word))).collect()
}

fn bytes(spell: impl Fn(u8) -> String) -> String {
    module(FLAT).into_iter().map(spell).collect()
}

#[test]
fn a_module_in_a_form_that_is_not_read_gets_a_row_with_its_line() {
    let forms = [
        words(|word| format!("> {word:#010x},\n")),
        words(|word| format!("\"{word}\", ")),
        words(|word| format!("[I] {word:08X}\n")),
        format!("see https://example.org/a = {{{}}}", words(|word| format!("{word:#x}u,"))),
        format!("shaders/*_frag.spv {} /* end */", words(|word| format!("{word:#x}, "))),
        bytes(|byte| format!("// {byte:#04x},\n")),
        bytes(|byte| format!("{byte}; ")),
        bytes(|byte| format!("{byte:02x}-")),
        format!("b'{}'", module(FLAT).escape_ascii()),
        base64::engine::general_purpose::STANDARD.encode(module(FLAT)),
        format!("const char *source = \"; SPIR-V\\n{}\";", LISTING.replace('\n', "\\n")),
        format!("{{\"text\": {:?}}}", LISTING),
    ];
    for form in forms {
        let swept = report(&form);
        assert_eq!(swept.sources("member"), ["line 2"], "{form}");
        assert_eq!(
            swept.skipped("member, reason"),
            [format!("line {SECOND}|unread-module")],
            "{form}"
        );
        assert!(swept.printed.contains("1 unread module"), "{}", swept.printed);
        swept.scratch.run(&["check", ".", "-s", "scoped"]).exits(3);
    }
}

#[test]
fn a_module_in_the_comments_of_a_listing_or_beside_an_array_gets_a_row_too() {
    let commented = words(|word| format!("; {word:#x}\n"));
    let swept = Swept::file(format!("{LISTING}{commented}").as_bytes());
    assert_eq!(swept.sources("member"), [""]);
    assert_eq!(swept.skipped("member, reason"), ["line 10|unread-module"]);

    let array = words(|word| format!("{word:#x}, "));
    let swept = Swept::file(format!("a = {{{array}}}; // b = {{{array}}}").as_bytes());
    assert_eq!(swept.sources("module, member"), ["flat.vert|"]);
    assert_eq!(swept.skipped("member, reason"), ["line 1|unread-module"]);
}

#[test]
fn one_text_gets_at_most_a_thousand_such_rows() {
    let swept = report(&format!("{}\n", words(|word| format!("'{word}' "))).repeat(1001));
    assert_eq!(swept.skipped("count(*)"), ["1000"]);
}

#[test]
fn a_mention_is_recorded_once_and_is_no_loss() {
    let swept = report("The magic number is 0x07230203.\nOpMemoryModel comes later.");
    assert_eq!(swept.skipped("member, reason"), [format!("line {SECOND}|other-text")]);
    swept.scratch.run(&["check", ".", "-s", "scoped"]).exits(0);
}

#[test]
fn what_was_read_and_what_filecheck_expects_get_no_row() {
    let constant = "%uint = OpTypeInt 32 0\n%magic = OpConstant %uint 119734787\n%fn =";
    for second in [
        words(|word| format!("{word:#x},\n")),
        LISTING.replace("%fn =", constant),
        LISTING.lines().map(|line| format!("; CHECK: {line}\n")).collect(),
    ] {
        assert_eq!(report(&second).skipped("detail"), [""; 0], "{second}");
    }
}

#[test]
fn modules_that_follow_each_other_in_a_file_are_each_found() {
    let pack = [module(LOOP), module(FLAT)].concat();
    for file in [gzip(&pack), pack] {
        let swept = Swept::file(&file);
        assert_eq!(swept.sources("member, module"), ["@0x0|loop.comp", "@0x5e0|flat.vert"]);
        assert_eq!(swept.skipped("reason"), [""; 0]);
        swept.scratch.ok(&["extract", &digest(&module(FLAT)), "-o", "out.spv"]);
    }
}

#[test]
fn carving_is_suggested_exactly_where_it_finds_a_module() {
    let header = &module(LOOP)[..60];
    for (start, rest, finds) in [
        (&b"\x7fELF\0"[..], &module(LOOP)[..], true),
        (&[1; 0x1_0000 - 9], &module(LOOP), true),
        (&b"#!/bin/sh\n".repeat(99), &module(LOOP), true),
        (b"\x7fELF\0", header, false),
        (b"\x01\0\0\0", b"\x03\x02\x23\x07", false),
    ] {
        let file = [start, rest].concat();
        let swept = Swept::file(&file);
        assert_eq!(swept.printed.contains("--carve"), finds, "{}", swept.printed);
        assert_eq!(
            Swept::files(&[("a", &file)], &["--carve"]).sources("module").len(),
            finds.into()
        );
    }
}

#[test]
fn a_cache_of_vkd3d_proton_is_named_with_the_way_to_dump_its_shaders() {
    let swept = Swept::file(&[&b"VKS\x04\x02\x10\0\0"[..], &[0; 40]].concat());
    assert_eq!(swept.skipped("reason"), ["foreign-cache"]);
    let hint = &swept.printed;
    assert!(hint.contains("VKD3D_SHADER_DUMP_PATH") && !hint.contains("--carve"), "{hint}");
}

/// Comparing each line with the whole margin would take many minutes here.
#[test]
fn a_margin_of_250_000_digits_is_compared_once() {
    let (first, rest) = LISTING.split_once('\n').unwrap();
    let mut text = format!("{} {first}\n", "7".repeat(250_000));
    text.extend(rest.lines().map(|line| format!("1 {line}\n")));
    text += &"2\n".repeat(250_000);
    assert_eq!(Swept::file(text.as_bytes()).sources("member"), ["line 1"]);
}
