//! `generate` and `export`: sweeping without the dump.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use crate::mock::{self, spec};
use crate::support::{Scratch, repo};
use crate::{sweep, unstructured};

fn files(scratch: &Scratch, folder: &str) -> BTreeMap<String, Vec<u8>> {
    let files = fs::read_dir(scratch.path(folder)).unwrap().map(Result::unwrap);
    files.map(|it| (it.file_name().into_string().unwrap(), fs::read(it.path()).unwrap())).collect()
}

fn assert_has_every_structured_motif(scratch: &Scratch) {
    let motifs = scratch.ok(&["query", "motifs", "--format", "csv"]);
    let lacking = motifs.lines().filter_map(|line| Some(line.split_once(",0,0,")?.0));
    assert_eq!(BTreeSet::from_iter(lacking), BTreeSet::from(unstructured::MOTIFS));
    assert!(motifs.lines().count() > 76, "{motifs}");
}

#[test]
fn the_default_shapes_are_distinct_pass_and_have_every_motif() {
    let scratch = Scratch::new();
    scratch.ok(&["generate", "-o", "shapes"]);
    let outcomes = sweep(&scratch, "shapes", "scoped", &[]);
    assert!(outcomes.iter().all(|outcome| outcome == "ok|"));
    assert_eq!(scratch.rows("SELECT count(DISTINCT module) FROM results"), ["2000"]);

    scratch.ok(&["export", "-o", "again"]);
    assert_eq!(scratch.rows("SELECT count(*) FROM results WHERE skeleton IS NOT module"), ["0"]);
    assert_has_every_structured_motif(&scratch);
}

#[test]
fn a_small_count_is_a_fair_sample_of_the_default_with_every_motif() {
    let scratch = Scratch::new();
    for (folder, count) in [("few", "74"), ("some", "300"), ("all", "2000")] {
        scratch.ok(&["generate", "-o", folder, "--count", count]);
    }
    let [few, some, all] = ["few", "some", "all"].map(|folder| files(&scratch, folder));
    for (part, whole) in [(&few, &some), (&some, &all)] {
        assert!(part.iter().all(|(name, bytes)| whole.get(name) == Some(bytes)));
    }
    // The shapes are numbered from the smallest on.
    let later = some.keys().filter(|name| name.as_str() > "0001001").count();
    assert!((110..190).contains(&later), "{later}");

    sweep(&scratch, "few", "scoped", &[]);
    scratch.ok(&["export", "-o", "again"]);
    assert_has_every_structured_motif(&scratch);
}

#[test]
fn the_seed_alone_decides_the_shapes() {
    let scratch = Scratch::new();
    for (folder, seed) in [("a", "1"), ("b", "1"), ("c", "2")] {
        scratch.ok(&["generate", "-o", folder, "--count", "50", "--seed", seed]);
    }
    assert_eq!(files(&scratch, "a").len(), 50);
    assert_eq!(files(&scratch, "a"), files(&scratch, "b"));
    assert_ne!(files(&scratch, "a"), files(&scratch, "c"));
    let again = scratch.run(&["generate", "-o", "a", "--count", "20", "--seed", "1"]).exits(0);
    assert!(again.stderr.contains("also holds 30 other files"), "{}", again.stderr);
}

#[test]
fn an_export_has_each_skeleton_under_its_digest_and_nothing_of_the_dump() {
    let scratch = mock::scratch();
    sweep(&scratch, &repo("data"), &spec("copy"), &[]);
    scratch.ok(&["export", "-o", "public"]);
    let exported = files(&scratch, "public");
    let names =
        "SELECT DISTINCT skeleton || '.spv' FROM results WHERE skeleton NOT NULL ORDER BY 1";
    let private = scratch.rows(names);
    assert_eq!(Vec::from_iter(exported.keys().cloned()), private);

    let own = "SELECT DISTINCT function_name FROM results WHERE function_name NOT LIKE 'main%'";
    let own = scratch.rows(own);
    let holds = |bytes: &Vec<u8>| own.iter().any(|it| String::from_utf8_lossy(bytes).contains(it));
    assert!(!own.is_empty() && !exported.values().any(holds));

    scratch.ok(&["--db", "public.db", "sweep", "public", "-s", &spec("copy")]);
    assert_eq!(scratch.rows_in("public.db", names), private);
}

#[test]
fn whole_modules_are_never_exported() {
    let scratch = mock::scratch();
    sweep(&scratch, crate::DIAMOND, &spec("copy"), &["--whole-modules"]);
    scratch.run(&["export", "-o", "public"]).exits(2);
    assert!(!scratch.path("public").exists());
}

#[test]
#[ignore = "needs spirv-val"]
fn the_default_shapes_pass_spirv_val() {
    let scratch = Scratch::new();
    scratch.ok(&["generate", "-o", "shapes"]);
    let outcomes = sweep(&scratch, "shapes", "cmd:spirv-val --target-env vulkan1.2 {in}", &[]);
    assert!(outcomes.iter().all(|outcome| outcome == "accepted|"));
    assert_eq!(scratch.rows("SELECT left_out FROM runs"), [""]);
}
