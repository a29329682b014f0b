use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use crate::dumps::*;
use crate::support::Scratch;

#[test]
fn every_archive_and_compression_is_read_whatever_its_name() {
    let files = [("a/one", &module(LOOP)[..]), ("two", &module(FLAT))];
    let tar = tar(&files);
    for archive in [zip(&files), gzip(&tar), xz(&tar), zstd(&tar), tar] {
        let swept = Swept::file(&archive);
        assert_eq!(swept.sources("module, member"), ["flat.vert|two", "loop.comp|a/one"]);
        assert_eq!(swept.skipped("reason"), [""; 0]);
    }
}

#[test]
fn a_compressed_file_may_be_in_several_streams() {
    let module = module(LOOP);
    for pack in [gzip, xz, zstd] {
        let swept = Swept::file(&[pack(&module[..99]), pack(&module[99..])].concat());
        assert_eq!(swept.sources("module, member"), ["loop.comp|"]);
    }
    assert_eq!(Swept::file(&[gzip(&module), vec![0; 99]].concat()).sources("module"), [LOOP]);
}

#[test]
fn nested_members_are_named_in_full_and_can_be_extracted() {
    let inner = zip(&[("x/cap.foz.xz", &xz(&sample("foz/appinfo.foz")))]);
    let swept = Swept::file(&zstd(&tar(&[("in.zip", &inner), ("z", &module(FLAT))])));
    let member = format!("loop.comp|in.zip!x/cap.foz.xz!{}|Example Game.exe", hash(LOOP));
    assert!(swept.sources("module, member, game").contains(&member));
    swept.scratch.ok(&["extract", &digest(&module(LOOP)), "-o", "out.spv"]);
    assert_eq!(std::fs::read(swept.scratch.path("out.spv")).unwrap(), module(LOOP));
}

#[test]
fn the_game_is_the_first_folder_or_archive_below_the_swept_path() {
    let module = module(LOOP);
    let packed = gzip(&tar(&[("inside/a", &module)]));
    let files = [
        ("top.spv", &module[..]),
        ("top.spv.gz", &gzip(&module)),
        ("folder/deep/a.tgz", &packed),
        ("game-1.2.tar.gz", &packed),
    ];
    assert_eq!(Swept::files(&files, &[]).sources("game"), ["dump", "dump", "folder", "game-1.2"]);

    let scratch = Scratch::new();
    scratch.write("all.zip", zip(&files));
    assert_eq!(
        Swept::of(scratch, &["all.zip"]).sources("game"),
        ["all", "all", "folder", "game-1.2"]
    );
}

#[test]
fn repeated_names_and_appended_archives_are_all_read() {
    let first = tar(&[("a", &module(LOOP)), ("a", &module(FLAT))]);
    let swept = Swept::file(&[first, tar(&[("a", &module(SWITCH))])].concat());
    assert_eq!(
        swept.sources("member, module"),
        ["a#2|flat.vert", "a#3|switch.frag", "a|loop.comp"]
    );
}

#[test]
fn a_cut_archive_keeps_what_came_before_and_judges_no_half_module() {
    let files = [("a", &module(FLAT)[..]), ("b", &module(LOOP))];
    let (tar, zip) = (tar(&files), zip(&files));
    for cut in [&tar[..2500], &zip[..zip.len() - 300], &gzip(&tar)[..gzip(&tar).len() - 200]] {
        let swept = Swept::file(cut);
        assert_eq!(swept.sources("module"), [FLAT]);
        assert!(swept.skipped("member, reason").contains(&"|truncated".to_owned()));
    }
}

#[test]
fn a_cut_zip_is_not_mistaken_for_a_zip_stored_in_it() {
    let mut outer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, bytes) in [("a", module(FLAT)), ("b", zip(&[("c", &module(LOOP))]))] {
        outer.start_file(name, stored).unwrap();
        outer.write_all(&bytes).unwrap();
    }
    let outer = outer.finish().unwrap().into_inner();
    let swept = Swept::file(&outer[..outer.len() - 30]);
    assert_eq!(swept.sources("member, module"), ["a|flat.vert", "b!c|loop.comp"]);
    assert_eq!(swept.skipped("member, reason"), ["|truncated"]);
}

#[test]
fn a_damaged_entry_costs_that_entry_alone() {
    let files = [("a", &module(FLAT)[..]), ("b", &module(LOOP)), ("c", &module(SWITCH))];
    let (mut tar, mut zip) = (tar(&files), zip(&files));
    tar[1536 + 100] ^= 1;
    let middle = zip.len() / 2;
    zip[middle] ^= 1;
    for (archive, skipped) in [(tar, "|damaged"), (zip, "b|damaged")] {
        let swept = Swept::file(&archive);
        assert_eq!(swept.sources("module"), [FLAT, SWITCH]);
        assert_eq!(swept.skipped("member, reason"), [skipped]);
    }
}

#[test]
fn a_compression_method_that_we_lack_is_not_called_damage() {
    let mut archive = zip(&[("a", &module(FLAT))]);
    let directory = memchr::memmem::rfind(&archive, b"PK\x01\x02").unwrap();
    let bzip2 = 12;
    (archive[8], archive[directory + 10]) = (bzip2, bzip2);
    assert_eq!(Swept::file(&archive).skipped("member, reason"), ["a|unsupported-container"]);
}

#[test]
fn a_wrong_checksum_behind_a_tar_is_reported() {
    let mut archive = gzip(&tar(&[("a", &module(FLAT))]));
    let checksum = archive.len() - 6;
    archive[checksum] ^= 1;
    assert_eq!(Swept::file(&archive).skipped("member, reason"), ["|damaged"]);
}

#[test]
fn entries_without_modules_and_empty_archives_are_accounted_for() {
    let swept =
        Swept::files(&[("a", &zip(&[("notes", b"hello"), ("none", b"")])), ("b", &zip(&[]))], &[]);
    assert_eq!(swept.skipped("member, reason"), ["none|empty", "notes|other-text", "|empty"]);
}
