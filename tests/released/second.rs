//! What the second release stored and generated is still what this one reads and makes.
//!
//! Commit 5676013 wrote all of `second/` from its `dump/`, with the same runs as the first release
//! but for `scoped`. `bugs/` is the triage of `sink`, and `export/` that of `copy`.
//! `skeletons.txt` has its skeletons of the sample dump and of the test cases.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::os::unix::fs::symlink;

use crate::Release;
use crate::support::{Scratch, repo};

const COPY: &str = "same=cmd:cp {in} {out}";
const SECOND: Release = Release {
    folder: "second",
    views: &["results", "sources", "skipped", "totals", "runs", "bugs", "motifs"],
};

#[test]
fn the_store_opens_and_merges_whole() {
    let scratch = SECOND.with_store("spvsweep.db");
    SECOND.assert_whole(&scratch);
    scratch.ok(&["sweep", "dump", "--db", "new.db"]);
    let schema = "SELECT name, sql FROM sqlite_schema ORDER BY name";
    assert_eq!(scratch.rows(schema), scratch.rows_in("new.db", schema));

    let scratch = SECOND.with_store("old.db");
    scratch.ok(&["merge", "old.db"]);
    SECOND.assert_whole(&scratch);
}

#[test]
fn a_store_is_not_migrated_under_an_older_sweep() {
    let scratch = SECOND.with_store("spvsweep.db");
    let claim = File::create(scratch.path("spvsweep.db-sweep-2")).unwrap();
    claim.lock().unwrap();
    SECOND.assert_whole(&scratch);
    scratch.ok(&["runs"]);
    for command in
        [&["sweep", "dump"][..], &["runs", "remove", "1"], &["triage", "1", "-o", "bugs"]]
    {
        let ran = scratch.run(command).exits(2);
        assert!(ran.stderr.contains("an older spvsweep is still sweeping"), "{}", ran.stderr);
    }
    assert_eq!(scratch.rows("PRAGMA user_version"), ["2"]);

    claim.unlock().unwrap();
    scratch.ok(&["runs"]);
    assert_ne!(scratch.rows("PRAGMA user_version"), ["2"]);
}

#[test]
fn stored_skeletons_get_the_motifs_that_their_release_did_not_know() {
    let scratch = SECOND.with_store("spvsweep.db");
    scratch.ok(&["runs"]);
    scratch.rows("UPDATE motif_set SET names = replace(names, ' vector ', ' ')");
    scratch.rows("UPDATE detail SET text = replace(text, 'vector', 'gone')");
    assert_eq!(scratch.rows("SELECT count(*) FROM motifs WHERE motif = 'vector'"), ["0"]);
    SECOND.assert_whole(&scratch);
}

#[test]
fn its_runs_baselines_and_export_gate_a_new_sweep() {
    let scratch = SECOND.with_store("spvsweep.db");
    scratch.ok(&["sweep", "dump", "-s", COPY, "-s", "again=sink"]);
    for (base, candidate, code) in
        [("copy", "same", 0), ("mlir", "same", 0), ("sink", "again", 0), ("copy", "again", 1)]
    {
        for base in [base.to_owned(), SECOND.file(&format!("{base}.tsv"))] {
            scratch.run(&["gate", &base, candidate]).exits(code);
        }
    }
    scratch.ok(&["sweep", &SECOND.file("export"), "-s", &COPY.replace("same", "exported")]);
    for (base, candidate) in [(SECOND.file("copy.tsv").as_str(), "exported"), ("exported", "same")]
    {
        assert!(
            scratch.ok(&["gate", base, candidate, "--match", "skeleton"]).contains("0 missing")
        );
    }
}

#[test]
fn its_bug_folders_still_fail_and_outlast_a_triage() {
    let scratch = SECOND.with_store("spvsweep.db");
    let files = walkdir::WalkDir::new(SECOND.file("bugs")).into_iter().map(Result::unwrap);
    let copy = |file: walkdir::DirEntry| {
        let bytes = fs::read(file.path()).ok()?;
        Some((scratch.write(file.path().strip_prefix(SECOND.file("")).unwrap(), &bytes), bytes))
    };
    let copies = Vec::from_iter(files.filter_map(copy));
    scratch.run(&["check", "bugs", "-s", "sink"]).exits(1);
    scratch.ok(&["check", "bugs", "-s", "scoped"]);
    scratch.ok(&["triage", "sink", "--status", "wrong", "-o", "bugs"]);
    assert!(
        copies.len() == 6 && copies.iter().all(|(file, bytes)| fs::read(file).unwrap() == *bytes)
    );
}

#[test]
fn its_bug_folders_serve_as_known_bugs() {
    let scratch = SECOND.with_store("spvsweep.db");
    let states = |run: &str| {
        scratch.ok(&["triage", run, "--known", &SECOND.file("bugs"), "-o", "bugs"]);
        scratch.rows(&format!("SELECT state FROM known_bugs WHERE run = '{run}' ORDER BY name"))
    };
    assert_eq!(states("sink"), ["known", "known"]);
    scratch.ok(&["sweep", "dump", "-s", "scoped"]);
    assert_eq!(states("scoped"), ["fixed", "fixed"]);
}

/// Baselines and exports key on these, so one may change only where a fix needs it.
#[test]
fn skeletons_keep_their_digests() {
    let scratch = Scratch::new();
    for folder in ["data", "tests"] {
        symlink(repo(folder), scratch.path(folder)).unwrap();
    }
    let cases = ["valid", "versions", "kinds"].map(|it| format!("tests/cases/{it}"));
    scratch.ok(&["sweep", "data", &cases[0], &cases[1], &cases[2]]);
    scratch.ok(&["export", "-o", "export"]);
    let now = BTreeSet::from_iter(scratch.rows(
        "SELECT path || ' ' || function || ' ' || substr(skeleton, 1, 16)
         FROM results JOIN sources USING (run_id, module)",
    ));
    let pinned = fs::read_to_string(SECOND.file("skeletons.txt")).unwrap();
    let changed = pinned.lines().filter(|line| !now.contains(*line));
    let changed = Vec::from_iter(changed.map(|line| line.rsplit_once(' ').unwrap().0));
    assert_eq!(changed, [""; 0]);
}

#[test]
fn generate_writes_the_same_shapes() {
    for (flags, digest) in [
        (&[][..], "776e715b52078432321be2409f00ef193a4973a80200033a9fcb60c5965d14b2"),
        (&["--unstructured"], "e16d84b17b93776208dcd3504f1719ffe4499727809899ee7823d6873b5e9670"),
    ] {
        let scratch = Scratch::new();
        scratch.ok(&[&["generate", "-o", "shapes"], flags].concat());
        // Each name holds the start of a digest.
        let files = fs::read_dir(scratch.path("shapes")).unwrap();
        let names =
            BTreeSet::from_iter(files.map(|it| it.unwrap().file_name().into_string().unwrap()));
        assert_eq!(blake3::hash(String::from_iter(names).as_bytes()).to_string(), digest);
    }
}
