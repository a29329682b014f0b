//! `--match skeleton`.

use std::fs;

use crate::fixture::{case, six_cases};
use crate::support::{Ran, Scratch, repo};

impl Scratch {
    pub(crate) fn gate_by_skeleton(&self, runs: &str) -> Ran {
        self.line(&format!("gate {runs} --match skeleton"))
    }

    /// Case `number`, with bytes of its own.
    fn write_variant(&self, name: &str, number: usize) {
        let salted = format!("OpName %void \"{name}\"\n%void =");
        self.write(name, case(number).replacen("%void =", &salted, 1));
    }
}

#[test]
fn each_function_of_the_candidate_counts_once_however_many_share_its_skeleton() {
    let scratch = Scratch::new();
    (0..5).for_each(|at| scratch.write_variant(&format!("many/a/{at}"), 1));
    (0..2).for_each(|at| scratch.write_variant(&format!("few/b/{at}"), 1));
    scratch.sweep("many", &["many=split", "worse=sink"]);
    scratch.sweep("few", &["few=split", "none=scoped"]);
    scratch.write("spvsweep.toml", "[budgets]\nblock_splits = 0");
    scratch.gate_by_skeleton("few many").exits(0).says("from 5 to 5").says("5 unchanged");
    scratch.gate_by_skeleton("many few").exits(0).says("from 2 to 2").says("0 missing");
    scratch.gate_by_skeleton("none many").exits(1).says("from 0 to 5");
    scratch.gate_by_skeleton("few worse").exits(1).says("5 functions regressed");
    scratch.line("report few worse --match skeleton -o -").exits(0).says("FAIL");
    let change = &scratch.json("compare few worse --match skeleton")["changes"][0];
    assert!(change["skeleton"].is_string() && change["base"]["module"] != change["module"]);

    scratch.write("spvsweep.toml", "[budgets]\nescaping_values = 0");
    scratch.gate_by_skeleton("few many").exits(3).says("does not keep its escaping_values");
}

#[test]
fn a_waiver_must_name_each_game_that_has_the_skeleton() {
    let scratch = Scratch::new();
    for name in ["old/a/1", "old/b/1", "old/c/1", "new/a/1"] {
        scratch.write_variant(name, 1);
    }
    scratch.sweep("old", &["scoped"]);
    scratch.sweep("new", &["sink"]);
    for (games, code) in [("ab", 1), ("ac", 1), ("abc", 0)] {
        let waivers = games.chars().map(|it| format!("[[waivers]]\ngame = '{it}'\nreason = 'r'\n"));
        scratch.write("spvsweep.toml", waivers.collect::<String>());
        scratch.gate_by_skeleton("scoped sink").exits(code);
    }
}

#[test]
fn a_base_that_differs_within_a_skeleton_gives_no_verdict() {
    let scratch = Scratch::new();
    for name in ["old/1", "old/2", "new/1"] {
        scratch.write_variant(name, 1);
    }
    scratch.sweep("old", &["old=scoped"]);
    scratch.sweep("new", &["scoped", "sink"]);
    scratch.rows(
        "UPDATE outcome SET kind = (SELECT id FROM kind WHERE status = 'failed') \
         WHERE run = 1 AND module = 1",
    );
    scratch.gate_by_skeleton("old sink").exits(3).says("Ambiguous");
    scratch.gate_by_skeleton("old scoped").exits(0);
}

#[test]
fn a_function_whose_skeleton_is_unknown_is_paired_by_digest_or_is_missing() {
    let scratch = six_cases();
    scratch.sweep("dump", &["old=scoped", "same=sink"]);
    scratch.ok(&["sweep", "dump", "--whole-modules", "-s", "whole=cmd:true {in}"]);
    fs::remove_dir_all(scratch.path("dump")).unwrap();
    (1..=6).for_each(|number| scratch.write_variant(&format!("dump/{number}"), number));
    scratch.sweep("dump", &["new=scoped"]);
    scratch.ok(&["sweep", "dump", "--whole-modules", "-s", "again=cmd:true {in}"]);
    scratch.gate_by_skeleton("old same").exits(1);
    scratch.gate_by_skeleton("old new").exits(3).says("The base has no skeleton for 6");
    scratch.gate_by_skeleton("new old").exits(3).says("The candidate has no skeleton for 6");
    scratch.gate_by_skeleton("whole again").exits(3).says("--whole-modules");
    let [baseline, store] =
        ["copy.tsv", "store.db"].map(|it| repo(&format!("tests/released/{it}")));
    fs::copy(store, scratch.path("released.db")).unwrap();
    for base in [&[baseline.as_str()][..], &["copy", "--base-db", "released.db"]] {
        let ran = scratch.run(&[&["gate", "--match", "skeleton"], base, &["new"]].concat());
        ran.exits(3).says("an earlier release");
    }
}

#[test]
fn a_built_ins_baseline_keeps_its_skeletons_once_the_dump_is_gone() {
    let scratch = six_cases();
    scratch.sweep("dump", &["yield"]);
    scratch.line("baseline yield -o base.tsv").exits(0);
    fs::remove_dir_all(scratch.path("dump")).unwrap();
    (1..=6).for_each(|number| scratch.write_variant(&format!("dump/{number}"), number));
    scratch.sweep("dump", &["same=yield", "split"]);
    scratch.gate_by_skeleton("base.tsv same").exits(0).says("0 missing");
    scratch.gate_by_skeleton("base.tsv split").exits(1).says("1 function regressed");
}

#[test]
fn a_twin_does_not_vouch_for_a_function_that_became_invalid_or_fails_in_a_new_shape() {
    let invalid = case(2).replacen("OpReturn", "OpBranch %void", 1);
    for broken in [invalid, case(1)] {
        // With the same paths and with others, and with as many of the skeleton as before.
        for (names, added) in [(["1", "2"], None), (["3", "4"], None), (["1", "2"], Some("new/5"))]
        {
            let scratch = Scratch::new();
            ["old/1", "old/2"].iter().for_each(|name| scratch.write_variant(name, 2));
            scratch.write_variant(&format!("new/{}", names[0]), 2);
            added.iter().for_each(|name| scratch.write_variant(name, 2));
            scratch.write(format!("new/{}", names[1]), &broken);
            scratch.sweep("old", &["old=sink"]);
            scratch.sweep("new", &["new=sink"]);
            scratch.gate_by_skeleton("old new").exits(3);
        }
    }
}

#[test]
fn nor_for_one_that_took_a_shape_which_failed_before() {
    let scratch = Scratch::new();
    for (name, number) in [("old/1", 2), ("old/2", 2), ("old/3", 1), ("new/1", 2), ("new/2", 1)] {
        scratch.write_variant(name, number);
    }
    scratch.sweep("old", &["old=sink"]);
    scratch.sweep("new", &["new=sink"]);
    scratch.gate_by_skeleton("old new").exits(3).says("--match path finds 1 regression");
}

#[test]
fn a_new_failure_does_not_block_where_no_skeleton_became_rarer() {
    let scratch = Scratch::new();
    for (name, number) in [("old/1", 2), ("old/2", 2), ("new/3", 2), ("new/4", 2), ("new/5", 1)] {
        scratch.write_variant(name, number);
    }
    scratch.sweep("old", &["old=sink"]);
    scratch.sweep("new", &["new=sink"]);
    scratch.gate_by_skeleton("old new").exits(0).says("1 function new and failing");
}
