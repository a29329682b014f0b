use crate::dumps::*;

fn text(name: &str) -> String {
    String::from_utf8(sample(name)).unwrap()
}

/// The text as editors, shells and version control on Windows and old Macs save it.
fn as_saved(text: &str) -> Vec<Vec<u8>> {
    let crlf = text.replace('\n', "\r\n");
    let marked = format!("\u{feff}{crlf}");
    vec![
        text.into(),
        text.trim_end().into(),
        text.replace('\n', "\r").into(),
        text.replace('\n', "\r\r\n").into(),
        format!("{crlf}\x1a").into(),
        encoding_rs::WINDOWS_1252.encode(&crlf).0.into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        crlf.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        crlf.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect(),
        marked.into(),
        crlf.into(),
    ]
}

#[test]
fn text_gives_the_same_modules_however_it_was_saved() {
    let assembly = text("loose/assembly-text.spv")
        .replace("OpSource GLSL 450", "OpSource GLSL 450\n%note = OpString \"two lines,\ncafé\"");
    assert!(assembly.contains("café"));
    let others = ["loose/glslang-vn.h", "loose/glslang-x.txt", "loose/xxd-bytes.inc"].map(text);
    let export = text("foz/legacy-base64.json");
    let several = [(export, 3), (text("text/script.amber"), 2), (text("text/xxd.txt"), 1)];
    for (text, modules) in others.into_iter().chain([assembly]).map(|t| (t, 1)).chain(several) {
        let forms: Vec<_> =
            (0..).zip(as_saved(&text)).map(|(n, bytes)| (format!("{n}"), bytes)).collect();
        let files: Vec<_> = forms.iter().map(|(name, bytes)| (&name[..], &bytes[..])).collect();
        let swept = Swept::files(&files, &[]);
        assert_eq!(swept.skipped("path, detail"), [""; 0]);
        let counts = format!("{modules}|{}", modules * files.len());
        assert_eq!(swept.sources("count(DISTINCT module), count(*)"), [counts]);
    }
}

#[test]
fn colours_are_not_part_of_assembly() {
    let plain = text("loose/assembly-text.spv");
    let coloured = plain.replace('%', "\x1b[1;34m%").replace('\n', "\x1b[0m\n");
    let swept = Swept::files(&[("a", plain.as_bytes()), ("b", coloured.as_bytes())], &[]);
    assert_eq!(swept.sources("count(DISTINCT module), count(*)"), ["1|2"]);
}

#[test]
fn each_sample_text_gives_its_modules() {
    let swept = Swept::of(crate::support::Scratch::new(), &[&sample_path("text")]);
    let places = swept.sources("path, member");
    assert_eq!(
        Vec::from_iter(places.iter().filter_map(|place| place.rsplit('/').next())),
        [
            "array-and-listing.cpp|a",
            "array-and-listing.cpp|line 41",
            "bytes-around-module.h|",
            "glslang-gV.spvasm|",
            "mangled-name.spvasm|",
            "renamed-capability.spvasm|",
            "script.amber|line 8",
            "script.amber|line 85",
            "two-listings.spvasm|line 6",
            "two-listings.spvasm|line 81",
            "xxd.txt|",
        ]
    );
    assert_eq!(swept.skipped("path, detail"), [""; 0]);
    assert_eq!(swept.scratch.rows("SELECT DISTINCT status FROM results"), ["ok"]);
}

#[test]
fn text_that_only_mentions_spirv_is_no_module() {
    for text in ["if (word == 0x07230203) return 1;", "{\"version\": 6}", "Use `OpCapability`.\n"] {
        assert_eq!(Swept::file(text.as_bytes()).skipped("reason"), ["other-text"], "{text}");
    }
}

#[test]
fn an_assembly_error_has_its_line_and_column() {
    for (text, detail) in [
        (
            "OpCapability Shader\r\n  OpMemoryModel Logical GLSL451",
            "line 2, column 25: unknown MemoryModel `GLSL451`",
        ),
        ("My shader\nOpCapability Shader", "line 1, column 1: expected an instruction, found `My`"),
        (
            "OpCapabilty Shader\nOpMemoryModel Logical GLSL450",
            "line 1, column 1: unknown opcode `OpCapabilty`",
        ),
    ] {
        let skipped = Swept::file(text.as_bytes()).skipped("reason, detail");
        assert_eq!(skipped, [format!("assembly-error|{detail}")]);
    }
}
