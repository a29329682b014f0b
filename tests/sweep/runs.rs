//! `runs` and `structurizers`.

use serde_json::Value;

use crate::fixtures::{contents, dump, module, says, states};
use crate::support::Scratch;

fn json(scratch: &Scratch, command: &str) -> Vec<Value> {
    serde_json::from_str(&scratch.ok(&[command, "--format", "json"])).unwrap()
}

#[test]
fn runs_are_listed_with_their_state_and_counts() {
    let scratch = dump(2);
    scratch.ok(&["sweep", "dump", "-s", "old=sink"]);
    scratch.run(&["sweep", "gone", "--shard", "1/3"]).exits(2);
    let columns =
        ["run_id", "run", "structurizer", "state", "functions", "passed", "shard", "inputs"];
    let line = |run: &Value| columns.map(|name| run[name].to_string()).join(" ").replace('"', "");
    assert_eq!(
        json(&scratch, "runs").iter().map(line).collect::<Vec<_>>(),
        ["1 old sink finished 6 2 null dump", "2 scoped scoped unfinished 0 0 1/3 gone"]
    );
}

#[test]
fn all_is_every_listed_built_in() {
    let scratch = dump(1);
    let listed = json(&scratch, "structurizers");
    let names = |kind: &str| -> Vec<&str> {
        let of_kind = listed.iter().filter(|row| row["kind"].as_str().unwrap().starts_with(kind));
        of_kind.map(|row| row["name"].as_str().unwrap()).collect()
    };
    assert_eq!(
        names("preset").join(" "),
        "llvm llvm-O3 mlir naga naga-glsl naga-wgsl spirv-cross spirv-opt tint tint-wgsl vulkan"
    );
    assert_eq!(names("built-in").len(), 9);
    scratch.ok(&["sweep", "dump", "-s", "all"]);
    assert_eq!(scratch.rows("SELECT run FROM runs ORDER BY run_id"), names("built-in"));
}

#[test]
fn removing_a_run_spares_what_others_share_and_frees_the_rest() {
    let scratch = dump(2);
    scratch.ok(&["sweep", "dump", "-s", "sink", "--db", "alone.db"]);
    scratch.write("secret/title/a.spvasm", module(7, [3]));
    scratch.ok(&["sweep", "dump", "-s", "scoped", "-s", "sink"]);
    scratch.ok(&["sweep", "dump", "secret", "-s", "sink"]);

    scratch.run(&["runs", "remove", "1", "99"]).exits(2);
    assert_eq!(states(&scratch).len(), 3);
    scratch.ok(&["runs", "remove", "1", "sink"]);
    assert_eq!(states(&scratch), ["2|sink|1"]);
    assert_eq!(contents(&scratch, "spvsweep.db"), contents(&scratch, "alone.db"));
    for table in ["sweep", "module", "function", "detail", "folder", "file", "game", "copy", "skip"]
    {
        let count = format!("SELECT count(*) FROM {table}");
        assert_eq!(scratch.rows(&count), scratch.rows_in("alone.db", &count), "{table}");
    }

    scratch.ok(&["sweep", "dump"]);
    assert_eq!(states(&scratch), ["2|sink|1", "4|scoped|1"], "an id is never reused");
}

#[test]
fn a_label_renames_all_its_runs_and_an_id_only_one() {
    let scratch = dump(1);
    scratch.ok(&["sweep", "dump"]);
    scratch.ok(&["sweep", "dump", "-s", "scoped", "-s", "sink"]);
    scratch.ok(&["runs", "rename", "scoped", "nightly"]);
    assert_eq!(states(&scratch), ["1|nightly|1", "2|nightly|1", "3|sink|1"]);
    scratch.ok(&["runs", "rename", "1", "v1.0"]);

    says(&scratch.run(&["runs", "rename", "2", "2026"]).exits(2).stderr, "cannot be a label");
    says(&scratch.run(&["runs", "rename", "2", "sink"]).exits(2).stderr, "has that label");
    says(&scratch.run(&["runs", "rename", "scoped", "x"]).exits(2).stderr, "has no run `scoped`");
    assert_eq!(states(&scratch), ["1|v1.0|1", "2|nightly|1", "3|sink|1"]);
}
