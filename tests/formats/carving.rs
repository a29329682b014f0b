use crate::dumps::*;

fn carved(bytes: &[u8]) -> Swept {
    Swept::files(&[("file", bytes)], &["--carve"])
}

#[test]
fn modules_are_found_at_any_offset_and_only_on_request() {
    // The second module lies across the edge of the first chunk that is read.
    let gap = vec![0xcc; 0x1_0000 - 13 - 1504 - 10];
    let decoy = b"\x7fELF\x03\x02\x23\x07\0\0\x01\0\0";
    let library =
        [&decoy[..], &module(LOOP), &gap, &module(FLAT), &module(SWITCH), b"tail"].concat();
    let swept = carved(&library);
    let expected = ["@0x10326|switch.frag", "@0xd|loop.comp", "@0xfff6|flat.vert"];
    assert_eq!(swept.sources("member, module"), expected);
    assert_eq!(swept.skipped("reason"), [""; 0]);
    swept.scratch.ok(&["extract", &digest(&module(FLAT)), "-o", "out.spv"]);
    assert_eq!(std::fs::read(swept.scratch.path("out.spv")).unwrap(), module(FLAT));

    let plain = Swept::file(&library);
    assert_eq!(plain.skipped("reason"), ["executable"]);
    assert!(plain.printed.contains("--carve"), "{}", plain.printed);
}

#[test]
fn packs_are_carved_whatever_they_start_with_and_inside_archives() {
    let two = [module(LOOP), module(FLAT)].concat();
    let script = [&b"#!/bin/sh\n".repeat(99)[..], &two].concat();
    for pack in [zip(&[("lib.so", &[b"MZ\0", &two[..]].concat())]), script, two] {
        assert_eq!(carved(&pack).sources("module"), [FLAT, LOOP]);
    }
}

#[test]
fn a_module_longer_than_the_first_lookahead_is_whole() {
    let module = module(FLAT);
    let long = [&module[..28], &[0, 0, 1, 0].repeat(300_000), &module[28..]].concat();
    assert_eq!(
        carved(&[&[1, 0], &long[..], &[0xff; 9]].concat()).sources("module"),
        [digest(&long)]
    );
}

#[test]
fn loose_modules_are_treated_as_without_carving() {
    let cut = &module(LOOP)[..1400];
    let swept = Swept::files(&[("a", &sample("loose/zero-padded.spv")), ("b", cut)], &["--carve"]);
    let mut expected = [format!("{}|", digest(cut)), "loop.comp|".into()];
    expected.sort();
    assert_eq!(swept.sources("module, member"), expected);
}

#[test]
fn a_broken_module_is_reported_and_hides_no_other() {
    let swept = carved(&[&[0, 1], &module(LOOP)[..701], &module(FLAT)].concat());
    assert_eq!(swept.sources("module"), [FLAT]);
    assert_eq!(swept.skipped("member, reason"), ["@0x2|damaged"]);
}

#[test]
fn a_fruitless_search_does_not_suggest_another() {
    let swept = carved(b"\x7fELF\0\0\x01");
    assert_eq!(swept.skipped("reason"), ["nothing-embedded"]);
    assert!(!swept.printed.contains("--carve"), "{}", swept.printed);
}
