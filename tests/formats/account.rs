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
