//! Modules as numbers: lists, arrays and dumps.

use crate::dumps::*;

fn words(shader: &str, spell: fn(u32) -> String) -> String {
    module(shader).as_chunks().0.iter().map(|&word| spell(u32::from_le_bytes(word))).collect()
}

fn bytes(shader: &str, spell: fn(u8) -> String) -> String {
    module(shader).into_iter().map(spell).collect()
}

#[test]
fn numbers_may_be_spelled_as_any_language_does() {
    for text in [
        format!("{{{}}}", words(LOOP, |word| format!("{word:#010x},"))),
        format!("const A: [u32; 376] = [{}];", words(LOOP, |word| format!("{word:#x}_u32, "))),
        format!("a = [  # code\n{}]", words(LOOP, |word| format!("{word},\n"))),
        format!("/* 0x07230203, 0x10000 */ {}", words(LOOP, |word| format!("0X{word:X}U, // .\n"))),
        format!("char a[] = {{{}}};", bytes(LOOP, |byte| format!("{},", byte as i8))),
        words(LOOP, |word| format!("{word:08x}\n")),
        bytes(LOOP, |byte| format!("{byte:02x}")),
    ] {
        assert_eq!(
            Swept::file(text.as_bytes()).sources("module, member"),
            ["loop.comp|"],
            "{text}"
        );
    }
}

#[test]
fn each_array_of_a_header_is_a_member() {
    let array = |name: &str, shader| {
        format!(
            "const uint8_t {name}[SIZE] = {{{}}};\n",
            bytes(shader, |byte| format!("{byte:#x},"))
        )
    };
    let bad = "uint32_t bad[] = {0x07230203, 0x00010000,\n 0x0g};\n";
    let swept =
        Swept::file([&array("first", LOOP), bad, bad, &array("last", FLAT)].concat().as_bytes());
    assert_eq!(swept.sources("member, module"), ["first|loop.comp", "last|flat.vert"]);
    assert_eq!(
        swept.skipped("member, reason, detail"),
        [
            "bad#2|hex-text-error|line 5, column 2: expected a 32-bit number, found `0x0g`",
            "bad|hex-text-error|line 3, column 2: expected a 32-bit number, found `0x0g`",
        ]
    );
}

#[test]
fn a_run_ends_where_other_text_starts() {
    let text = [
        format!(
            "Take shaders/*.spv and /* this.\n[fragment shader binary]\n{}\n[test]\n",
            words(LOOP, |w| format!("{w:x} "))
        ),
        format!("SHADER vertex v SPIRV-HEX\n{}\nEND\n", bytes(FLAT, |b| format!("{b:#04x} "))),
        format!("```\n{}\n```\n1. Next\n", bytes(SWITCH, |b| format!("{b:02X} "))),
        format!("code = b\"{}\"\n", bytes(LOOP, |b| format!("\\x{b:02x}"))),
        format!("blob\nc0ffee{}c0ffee\nEOF", bytes(FLAT, |b| format!("{b:02x}"))),
    ];
    let swept = Swept::file(text.concat().as_bytes());
    assert_eq!(
        swept.sources("member, module"),
        [
            "code|loop.comp",
            "line 14|flat.vert",
            "line 3|loop.comp",
            "line 6|flat.vert",
            "line 9|switch.frag"
        ]
    );
    assert_eq!(swept.skipped("detail"), [""; 0]);
}

#[test]
fn bytes_around_and_between_modules_do_no_harm() {
    // The last four bytes would pass for an instruction.
    let pack =
        [b"VSH\x0b\x01", &module(LOOP)[..], b"\0\x07\x01", &module(FLAT), b"\0\x01\x01\0"].concat();
    let list = |bytes: &[u8]| String::from_iter(bytes.iter().map(|byte| format!("{byte:#x},\n")));
    let swept = Swept::file(format!("char pack[] = {{{}}};", list(&pack)).as_bytes());
    assert_eq!(swept.sources("member, module"), ["pack#2|flat.vert", "pack|loop.comp"]);
    assert_eq!(swept.skipped("detail"), [""; 0]);
}

#[test]
fn a_header_alone_is_no_module() {
    let swept = Swept::file(b"let header = [0x07230203, 0x00010000, 0, 1, 0];");
    assert_eq!(swept.sources("module"), [""; 0]);
    assert_eq!(swept.skipped("reason"), ["truncated"]);
}

#[test]
fn damage_between_functions_leaves_no_shorter_module() {
    let function = ", 0x50036, 2, 900, 0, 3, 0x200f8, 901, 0x100fd, 0x10038}";
    let list = |damage: &str| {
        let text = words(FLAT, |word| format!(",{word:#x}")) + &function.replace("0x50036", damage);
        Swept::file(text.as_bytes())
    };
    assert_eq!(list("0x5OO36").skipped("reason"), ["hex-text-error"]);
    assert_eq!(list("0x36").scratch.rows("SELECT status FROM results"), ["invalid"]);
}

/// A way to print a row, from its offset and its bytes.
type Layout = fn(usize, &[u8]) -> String;

fn groups(row: &[u8], size: usize, last_byte_first: bool) -> String {
    let group = |bytes: &[u8]| {
        let mut digits = Vec::from_iter(bytes.iter().map(|byte| format!("{byte:02x}")));
        if last_byte_first {
            digits.reverse();
        }
        digits.concat() + " "
    };
    row.chunks(size).map(group).collect()
}

fn characters(row: &[u8]) -> String {
    row.iter().map(|&byte| if (32..127).contains(&byte) { byte as char } else { '.' }).collect()
}

const XXD: Layout = |at, row| format!("{at:08x}: {:40} {}", groups(row, 2, false), characters(row));

/// With `*` for repeated rows, and the length at the end, as `hexdump` and `od` write.
fn dump(bytes: &[u8], layout: Layout) -> String {
    let rows = Vec::from_iter(bytes.chunks(16));
    let mut lines = Vec::from_iter(rows.iter().enumerate().map(|(index, row)| {
        if index > 0 && rows[index - 1] == *row { "*".to_owned() } else { layout(16 * index, row) }
    }));
    lines.dedup();
    format!("{}\n{}\n", lines.join("\n"), layout(bytes.len(), &[]))
}

#[test]
fn dumps_with_offsets_are_read_in_every_layout() {
    // An `OpSourceExtension` whose rows repeat, and whose characters look like hex.
    let flat = module(FLAT);
    let module =
        [&flat[..28], &[4, 0, 22, 0], &b"ab12 cd ".repeat(10), &[0; 4], &flat[28..]].concat();
    let blob = [&[0; 54][..], &module, b"tail"].concat();
    let layouts: [Layout; 6] = [
        XXD,
        |at, row| format!("{at:08x}  {:50}|{}|", groups(row, 1, false), characters(row)),
        |at, row| format!("{at:07x} {}", groups(row, 2, true)),
        |at, row| format!("{at:07o} {}", groups(row, 4, true)),
        |at, row| format!("{at:08}: {}", groups(row, 1, false).to_uppercase()),
        |at, row| format!("{:#x}:\t{}", 0x7fff_1230 + at, groups(row, 4, true)),
    ];
    for layout in layouts {
        let text = format!("$ dump\n{}$ dump\n{}$\n", dump(&module, layout), dump(&blob, layout));
        let swept = Swept::file(text.as_bytes());
        assert_eq!(swept.sources("module"), [digest(&module), digest(&module)], "{text}");
        assert_eq!(swept.skipped("detail"), [""; 0], "{text}");
    }
}

#[test]
fn a_dump_with_a_row_lost_is_reported_and_hides_no_other() {
    let cut = dump(&module(LOOP), XXD).replace("000000c0:", "");
    let swept = Swept::file((cut + &dump(&module(FLAT), XXD)).as_bytes());
    assert_eq!(swept.sources("module"), [FLAT]);
    assert_eq!(
        swept.skipped("member, detail"),
        ["line 1|the hex ends at line 12, inside a module"]
    );
}

#[test]
fn a_star_never_stands_for_more_than_the_limit() {
    let start = dump(&module(LOOP)[..64], XXD).replace("00000040:", "*\nffffff00: 0000");
    assert_eq!(Swept::file(start.as_bytes()).skipped("reason"), ["truncated"]);
}
