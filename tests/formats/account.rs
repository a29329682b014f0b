use std::os::unix::fs::symlink;
use std::os::unix::net::UnixListener;

use crate::dumps::*;
use crate::support::Scratch;

#[test]
fn a_sweep_ends_with_what_it_skipped_and_what_to_do() {
    let pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1504\n";
    let swept = Swept::files(
        &[
            ("a.spv", &module(LOOP)),
            ("b.spv", pointer),
            ("c.dxbc", b"DXBC\0\x01"),
            ("d.dxil", b"DXBC\0\x02"),
            ("e.dxso", &[0, 3, 0xfe, 0xff, 0xff, 0xff, 0, 0]),
            ("f.spv", &sample("loose/loop.smolv")),
        ],
        &[],
    );
    let summary = "skipped 5: 3 Direct3D bytecode, 1 SMOL-V module, 1 Git LFS pointer";
    for expected in [summary, "git lfs pull", "capture the running game with Fossilize"] {
        assert!(swept.printed.contains(expected), "{}", swept.printed);
    }
    assert_eq!(swept.skipped("DISTINCT reason"), ["direct3d", "git-lfs-pointer", "smol-v"]);
}

#[test]
fn links_are_followed_and_what_is_no_file_is_never_opened() {
    let scratch = Scratch::new();
    scratch.write("elsewhere/a.spv", module(LOOP));
    scratch.write("dump/empty", "");
    symlink("../elsewhere", scratch.path("dump/linked")).unwrap();
    symlink(".", scratch.path("dump/cycle")).unwrap();
    symlink("itself", scratch.path("dump/itself")).unwrap();
    symlink("nowhere", scratch.path("dump/dangling")).unwrap();
    let _socket = UnixListener::bind(scratch.path("dump/socket")).unwrap();
    let swept = Swept::of(scratch, &["dump"]);
    assert_eq!(swept.sources("module, game"), ["loop.comp|linked"]);
    assert_eq!(
        swept.skipped("reason"),
        ["empty", "link-cycle", "link-cycle", "special-file", "unreadable"]
    );
}

#[test]
fn every_sample_file_is_in_sources_or_skipped() {
    let root = sample_path("");
    let files = walkdir::WalkDir::new(&root).into_iter();
    let files = files.filter(|entry| entry.as_ref().unwrap().file_type().is_file()).count();
    let swept = Swept::of(Scratch::new(), &[&root]);
    let paths = "SELECT path FROM sources UNION SELECT path FROM skipped";
    assert_eq!(swept.scratch.rows(paths).len(), files);
}

#[test]
fn links_that_multiply_end_at_a_limit_and_leave_each_game_its_copies() {
    let scratch = Scratch::new();
    scratch.write("dump/24/a.spv", module(LOOP));
    for level in 0..24 {
        std::fs::create_dir(scratch.path(format!("dump/{level}"))).unwrap();
        for link in ["left", "right"] {
            symlink(format!("../{}", level + 1), scratch.path(format!("dump/{level}/{link}")))
                .unwrap();
        }
    }
    let swept = Swept::of(scratch, &["dump"]);
    let copies = |game| swept.sources(&format!("sum(game = '{game}')")).concat();
    assert_eq!([24, 23, 22, 21, 20, 0].map(copies), ["1", "2", "4", "8", "8", "8"]);
    assert_eq!(swept.sources("count(DISTINCT game)"), ["25"]);
    assert_eq!(swept.skipped("DISTINCT reason"), ["link-limit"]);
}

#[test]
fn any_number_of_links_may_lead_straight_to_one_folder() {
    let scratch = Scratch::new();
    scratch.write("common/a.spv", module(LOOP));
    std::fs::create_dir_all(scratch.path("dump/game")).unwrap();
    for link in 0..20 {
        symlink("../../common", scratch.path(format!("dump/game/{link}"))).unwrap();
    }
    assert_eq!(Swept::of(scratch, &["dump"]).sources("count(*)"), ["20"]);
}

#[test]
fn captures_of_other_tools_are_named_with_the_way_to_their_shaders() {
    let swept = Swept::files(
        &[
            ("a.gfxr", b"GFXR\0\0\0\0\0\0\0\0\x01\0\0\0"),
            ("b.rdc", b"RDOC\0\0\0\0\x02\x01\0\0"),
            ("c.txt", b"GFXReconstruct notes"),
        ],
        &[],
    );
    assert_eq!(
        swept.skipped("reason"),
        ["gfxreconstruct-capture", "other-text", "renderdoc-capture"]
    );
    for command in ["gfxrecon-extract", "renderdoccmd convert"] {
        assert!(swept.printed.contains(command), "{}", swept.printed);
    }
    assert!(!swept.printed.contains("--carve"), "{}", swept.printed);
}
