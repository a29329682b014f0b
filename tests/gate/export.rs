//! A private run against a run over its export.

use std::fs;

use crate::fixture::{LOOP_MERGE, module, six_cases};
use crate::support::{Scratch, repo};

const COPY: &str = "cmd:cp {in} {out}";
const UNDEF: &str = "00030001";

/// Has functions with parameters, shared skeletons, a kind, a kernel and an invalid function.
fn private() -> Scratch {
    let scratch = six_cases();
    for file in [
        "data/harbor-lights/water.frag.spv",
        "tests/cases/kinds/local_undef_out_of_loop.spvasm",
        "tests/released/dump/arcade/kernel_diamond.spvasm",
        "tests/released/dump/racer/selection_without_merge.spvasm",
    ] {
        scratch
            .write(format!("dump/green/{}", file.replace('/', "-")), fs::read(repo(file)).unwrap());
    }
    scratch.write("dump/green/trivial", module(0, &["f", "g"]));
    scratch
}

#[test]
fn a_run_over_an_export_passes_against_the_private_run_and_a_worse_tool_fails() {
    let scratch = private();
    scratch.sweep("dump", &[&format!("private={COPY}")]);
    scratch.line("export private -o public").exits(0);
    scratch.line("baseline private -o private.tsv").exits(0);
    let worse = format!("worse={}", scratch.tool("worse", LOOP_MERGE, "exit 1"));
    scratch.sweep("public", &[&format!("public={COPY}"), &worse]);
    scratch.write("spvsweep.toml", "[budgets]\nadded_blocks = 0");
    let skeletons = fs::read_dir(scratch.path("public")).unwrap().count();
    let with_loops = "SELECT count(DISTINCT skeleton) FROM motifs WHERE motif = 'loop'";
    for base in ["private", "private.tsv"] {
        let passed = scratch.gate_by_skeleton(&format!("{base} public")).exits(0);
        passed.says(&format!("0 new, {skeletons} unchanged")).says("2 invalid or unstructured");
        let failed = scratch.gate_by_skeleton(&format!("{base} worse")).exits(1);
        failed.says(&format!("{} functions regressed", scratch.rows(with_loops)[0]));
    }
    scratch.gate_by_skeleton("public private").exits(0).says("0 missing");

    let lost = fs::read_dir(scratch.path("public")).unwrap().next().unwrap().unwrap();
    fs::remove_file(lost.path()).unwrap();
    scratch.sweep("public", &[&format!("public={COPY}")]);
    scratch.gate_by_skeleton("private public").exits(3).says("missing from the candidate");
}

#[test]
fn the_same_holds_for_built_ins() {
    let scratch = private();
    scratch.sweep("dump", &["private=yield"]);
    scratch.line("export private -o public").exits(0);
    scratch.sweep("public", &["yield", "sink"]);
    scratch.write("spvsweep.toml", "[budgets]\nblock_splits = 0");
    for runs in ["private yield", "yield private"] {
        scratch
            .gate_by_skeleton(runs)
            .exits(0)
            .says("0 missing, 0 changed, 0 worse, 0 fixed, 0 better");
    }
    scratch.gate_by_skeleton("private sink").exits(1);

    // Only the invalid function has no skeleton, as a built-in run's export holds the kernel too.
    scratch.line("sweep dump --db theirs.db").exits(0);
    scratch.line("merge theirs.db").exits(0);
    scratch.line("baseline scoped -o scoped.tsv").exits(0);
    scratch.sweep("public", &["public=scoped"]);
    for runs in ["scoped public", "scoped.tsv public"] {
        scratch.gate_by_skeleton(runs).exits(0).says("1 function not compared");
    }
}

#[test]
fn a_tool_that_leaves_out_a_kind_is_still_paired_with_the_exported_skeleton() {
    let scratch = private();
    let picky = scratch.tool("picky", UNDEF, "exit 1");
    scratch.sweep("dump", &[&format!("private={COPY}")]);
    scratch.line("export private -o public").exits(0);
    scratch.sweep("public", &[&format!("public={picky}")]);
    scratch.gate_by_skeleton("private public").exits(1).says("ok without undef").says("0 new");
    scratch.gate_by_skeleton("public private").exits(3).says("Some skeletons differ");
}
