use std::fs::File;

use crate::dumps::*;
use crate::support::Scratch;

#[test]
fn eight_containers_may_nest_and_nine_may_not() {
    let eight = (0..4).fold(module(LOOP), |inner, _| gzip(&tar(&[("a", &inner)])));
    assert_eq!(Swept::file(&eight).sources("module, member"), ["loop.comp|a!a!a!a"]);
    assert_eq!(Swept::file(&zstd(&eight)).skipped("reason"), ["too-deep"]);
}

#[test]
fn a_huge_module_on_disk_is_refused_unread() {
    let scratch = Scratch::new();
    let path = scratch.write("huge.spv", module(LOOP));
    File::options().write(true).open(path).unwrap().set_len(257 << 20).unwrap();
    let skipped = Swept::of(scratch, &["huge.spv"]).skipped("reason, detail");
    assert_eq!(skipped, ["too-large|the module is over the limit of 256 MiB"]);
}

#[test]
fn a_module_that_never_ends_is_refused_at_the_limit() {
    let bomb = [zstd(&module(LOOP)), zstd(&vec![0; 16 << 20]).repeat(4096)].concat();
    let swept = Swept::file(&tar(&[("bomb", &bomb), ("sound", &module(FLAT))]));
    assert_eq!(swept.skipped("member, reason"), ["bomb|too-large"]);
    assert_eq!(swept.sources("module"), [FLAT]);
}

fn tar_header(kind: tar::EntryType, size: u64) -> Vec<u8> {
    let mut header = tar::Header::new_gnu();
    header.set_path("big").unwrap();
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    header.as_bytes().to_vec()
}

#[test]
fn an_archive_that_would_unpack_too_far_is_left_at_once() {
    let sound = &tar(&[("sound", &module(FLAT))])[..1536];
    let swept =
        Swept::file(&gzip(&[sound, &tar_header(tar::EntryType::Regular, 1 << 40)].concat()));
    assert_eq!(swept.sources("module"), [FLAT]);
    assert_eq!(swept.skipped("member, reason"), ["|too-large"]);
}

#[test]
fn an_endless_file_name_is_not_read_into_memory() {
    let archive = [tar_header(tar::EntryType::GNULongName, 1 << 32), vec![b'a'; 2 << 20]].concat();
    assert_eq!(
        Swept::file(&archive).skipped("detail"),
        ["a tar header is over the limit of 1 MiB"]
    );
}

#[test]
fn sizes_that_a_record_claims_decide_no_allocation() {
    let claiming = |hash, size: u32| {
        let mut record = record(4, hash, &payload(LOOP));
        record[52..56].copy_from_slice(&size.to_le_bytes());
        record
    };
    let code_size = |hash, size: u64| {
        let entry = format!(r#"{{"codeSize":{size},"varintOffset":0,"varintSize":1}}"#);
        record(
            4,
            hash,
            format!("{{\"shaderModules\":{{\"{hash:016x}\":{entry}}}}}\0\x01").as_bytes(),
        )
    };
    let records =
        [claiming(1, u32::MAX), claiming(2, 1 << 27), code_size(3, 1 << 60), code_size(4, 1 << 27)];
    let skipped = Swept::file(&foz(&records)).skipped("substr(member, 16), reason");
    assert_eq!(skipped, ["1|too-large", "2|damaged", "3|too-large", "4|damaged"]);
}
