//! Shards, and `merge`.

use std::fs;

use crate::fixtures::{StandIn, contents, dump, module, says, states};
use crate::support::{Ran, Scratch, repo};

/// Sweeps shard `shard` of `dump/` into `db`.
fn shard(scratch: &Scratch, shard: &str, db: &str, more: &[&str]) -> Ran {
    scratch.run(&[&["sweep", "dump", "--shard", shard, "--db", db], more].concat())
}

#[test]
fn merged_shards_equal_an_unsharded_sweep_however_often_they_are_merged() {
    let scratch = dump(12);
    let data = repo("data");
    let more = [&data, "-s", "sink", "-s", "scoped"];
    scratch.ok(&[&["sweep", "dump", "--db", "whole.db"], &more[..]].concat());
    for index in 1..=3 {
        shard(&scratch, &format!("{index}/3"), &format!("{index}.db"), &more).exits(0);
    }
    let source = fs::read(scratch.path("1.db")).unwrap();
    for stores in [&["3.db", "1.db", "2.db", "1.db"][..], &["1.db", "2.db", "3.db"], &["2.db"]] {
        scratch.ok(&[&["merge"], stores].concat());
        assert_eq!(states(&scratch), ["1|sink|1", "2|scoped|1"]);
        assert_eq!(contents(&scratch, "spvsweep.db"), contents(&scratch, "whole.db"));
    }
    assert_eq!(scratch.rows("SELECT count(shard) FROM runs"), ["0"]);
    assert!(fs::read(scratch.path("1.db")).unwrap() == source);
}

#[test]
fn a_shard_is_a_fixed_share_by_digest() {
    let scratch = dump(40);
    shard(&scratch, "2/4", "spvsweep.db", &[]).exits(0);
    let digests = scratch.rows("SELECT DISTINCT module FROM sources");
    assert!((1..40).contains(&digests.len()));
    assert!(digests.iter().all(|hex| u64::from_str_radix(&hex[..16], 16).unwrap() % 4 == 1));
}

#[test]
fn a_shard_may_be_empty() {
    let scratch = dump(1);
    shard(&scratch, "1/2", "1.db", &[]).exits(0);
    shard(&scratch, "2/2", "2.db", &[]).exits(0);
    scratch.ok(&["merge", "1.db", "2.db"]);
    assert_eq!(scratch.rows("SELECT functions FROM totals"), ["3"]);
}

#[test]
fn a_run_is_unfinished_until_its_last_shard_comes() {
    let scratch = dump(12);
    let tool = StandIn::new(&scratch);
    let more = ["-s", &tool.spec];
    scratch.ok(&["sweep", "dump", "--db", "whole.db", "-s", &tool.spec]);
    tool.build("exit 1");
    shard(&scratch, "1/3", "1.db", &more).exits(2);
    tool.build("");
    shard(&scratch, "2/3", "2.db", &more).exits(0);
    says(&scratch.run(&["merge", "1.db"]).exits(3).stderr, "shards: 1/3, 2/3, 3/3");
    says(&scratch.run(&["merge", "1.db", "2.db"]).exits(3).stderr, "shards: 1/3, 3/3");

    shard(&scratch, "3/3", "3.db", &more).exits(0);
    scratch.run(&["merge", "3.db"]).exits(3);
    assert_eq!(states(&scratch), ["1|tool|0"]);
    shard(&scratch, "1/3", "1.db", &more).exits(0);
    scratch.ok(&["merge", "1.db", "2.db", "3.db"]);
    assert_eq!(states(&scratch), ["1|tool|1"]);
    assert_eq!(contents(&scratch, "spvsweep.db"), contents(&scratch, "whole.db"));
}

#[test]
fn the_next_nights_shards_make_a_new_run() {
    let scratch = dump(12);
    for night in 0..2 {
        scratch.write("dump/nightly.spvasm", module(100 + night, [night]));
        shard(&scratch, "1/2", "1.db", &[]).exits(0);
        shard(&scratch, "2/2", "2.db", &[]).exits(0);
        let stores = if night == 0 { &["merge", "1.db"][..] } else { &["merge", "1.db", "2.db"] };
        scratch.run(stores).exits(if night == 0 { 3 } else { 0 });
    }
    assert_eq!(states(&scratch), ["1|scoped|0", "2|scoped|1"]);
    scratch.ok(&["sweep", "dump", "--db", "whole.db"]);
    assert_eq!(contents(&scratch, "spvsweep.db"), contents(&scratch, "whole.db"));
}

#[test]
fn shards_may_share_the_store_that_they_are_merged_into() {
    let scratch = dump(12);
    shard(&scratch, "1/2", "spvsweep.db", &[]).exits(0);
    shard(&scratch, "2/2", "spvsweep.db", &[]).exits(0);
    for _ in 0..2 {
        scratch.ok(&["merge", "spvsweep.db"]);
        assert_eq!(states(&scratch), ["1|scoped|1", "2|scoped|1", "3|scoped|1"]);
    }
    assert_eq!(scratch.rows("SELECT functions FROM totals WHERE run_id = 3"), ["36"]);
}

#[test]
fn a_pattern_that_also_names_the_target_does_no_harm() {
    let scratch = dump(12);
    shard(&scratch, "2/2", "2.db", &[]).exits(0);
    scratch.run(&["merge", "2.db"]).exits(3);
    says(&scratch.run(&["merge", "spvsweep.db", "2.db"]).exits(3).stderr, "shards: 1/2");
    shard(&scratch, "1/2", "1.db", &[]).exits(0);
    scratch.ok(&["merge", "1.db"]);
    scratch.ok(&["merge", "1.db", "2.db", "spvsweep.db"]);
    assert_eq!(scratch.rows("SELECT run_id, functions FROM totals"), ["1|36"]);
}

/// `b.db` must be refused beside `a.db`, and after it if `later_too`.
#[track_caller]
fn assert_refused(scratch: &Scratch, why: &str, later_too: bool) {
    says(&scratch.run(&["merge", "a.db", "b.db"]).exits(2).stderr, why);
    assert!(!scratch.path("spvsweep.db").exists());
    if later_too {
        scratch.run(&["merge", "a.db"]).exits(3);
        let before = contents(scratch, "spvsweep.db");
        says(&scratch.run(&["merge", "b.db"]).exits(2).stderr, why);
        assert_eq!((contents(scratch, "spvsweep.db"), states(scratch).len()), (before, 1));
    }
}

#[test]
fn shards_of_different_commands_are_refused() {
    for (second, more, why, later_too) in [
        ("2/2", &["-s", "x=sink"][..], "the structurizer differs (sink, against scoped)", true),
        ("2/2", &["-s", "sink"], "structurizers or labels differ", false),
        ("2/2", &["-s", "x=scoped", "--carve"], "--carve differs", true),
        ("2/3", &["-s", "x=scoped"], "the number of shards differs", false),
        ("1/2", &["-s", "x=scoped"], "swept twice", false),
    ] {
        let scratch = dump(8);
        shard(&scratch, "1/2", "a.db", &["-s", "x=scoped"]).exits(0);
        shard(&scratch, second, "b.db", more).exits(0);
        assert_refused(&scratch, why, later_too);
    }
}

#[test]
fn shards_of_different_tools_or_dumps_are_refused() {
    type Change = fn(&Scratch, &StandIn);
    let changes: [(Change, &str); 2] = [
        (|_, tool| tool.build("# a new build"), "digest differs"),
        (|scratch, _| drop(scratch.write("dump/new", module(99, [0]))), "the same modules"),
    ];
    for (change, why) in changes {
        let scratch = dump(8);
        let tool = StandIn::new(&scratch);
        shard(&scratch, "1/2", "a.db", &["-s", &tool.spec]).exits(0);
        change(&scratch, &tool);
        shard(&scratch, "2/2", "b.db", &["-s", &tool.spec]).exits(0);
        assert_refused(&scratch, why, true);
    }
}

#[test]
fn shards_of_different_versions_are_refused() {
    for (change, why) in [
        ("UPDATE sweep SET spvsweep_version = '0.0.1'", "spvsweep's version differs"),
        ("UPDATE sweep SET spvsweep_build = 'other'", "spvsweep's build differs"),
        ("UPDATE run SET tool_version = '19'", "the tool's version differs"),
    ] {
        let scratch = dump(8);
        let tool = StandIn::new(&scratch);
        shard(&scratch, "1/2", "a.db", &["-s", &tool.spec]).exits(0);
        shard(&scratch, "2/2", "b.db", &["-s", &tool.spec]).exits(0);
        scratch.rows_in("b.db", change);
        assert_refused(&scratch, why, true);
    }
}

#[test]
fn other_peoples_runs_are_copied_once_by_whatever_way_they_come() {
    let (ours, theirs) = (dump(1), dump(4));
    let db = theirs.path("spvsweep.db").display().to_string();
    ours.ok(&["sweep", "dump"]);
    theirs.ok(&["sweep", "dump", "-s", "scoped", "-s", "sink"]);
    ours.ok(&["merge", &db]);
    assert_eq!(contents(&ours, "spvsweep.db"), contents(&theirs, "spvsweep.db"));

    ours.ok(&["runs", "rename", "sink", "theirs"]);
    ours.ok(&["merge", &db, "--db", "relay.db"]);
    says(&ours.run(&["merge", &db, "relay.db", "spvsweep.db"]).exits(0).stderr, "nothing new");
    assert_eq!(states(&ours), ["1|scoped|1", "2|scoped|1", "3|theirs|1"]);
}

#[test]
fn an_unfinished_run_comes_over_unfinished_and_is_filled_in_later() {
    let scratch = dump(2);
    scratch.run(&["sweep", "later", "--db", "theirs.db"]).exits(2);
    for _ in 0..2 {
        scratch.run(&["merge", "theirs.db"]).exits(3);
        assert_eq!(states(&scratch), ["1|scoped|0"]);
    }
    fs::rename(scratch.path("dump"), scratch.path("later")).unwrap();
    scratch.ok(&["sweep", "later", "--db", "theirs.db"]);
    scratch.ok(&["merge", "theirs.db"]);
    assert_eq!(states(&scratch), ["1|scoped|1"]);
    assert_eq!(contents(&scratch, "spvsweep.db"), contents(&scratch, "theirs.db"));
}

#[test]
fn last_nights_shard_does_not_stand_in_for_a_job_that_did_not_run() {
    let scratch = dump(12);
    shard(&scratch, "1/2", "1.db", &[]).exits(0);
    shard(&scratch, "2/2", "2.db", &[]).exits(0);
    scratch.ok(&["merge", "1.db", "2.db"]);
    shard(&scratch, "1/2", "1.db", &[]).exits(0);
    for _ in 0..2 {
        says(&scratch.run(&["merge", "1.db", "2.db"]).exits(3).stderr, "shard 2/2 is left out");
        assert_eq!(states(&scratch), ["1|scoped|1", "2|scoped|0"]);
    }
    shard(&scratch, "2/2", "2.db", &[]).exits(0);
    scratch.ok(&["merge", "1.db", "2.db"]);
    assert_eq!(states(&scratch), ["1|scoped|1", "2|scoped|1"]);
}

#[test]
fn an_absent_store_is_an_error_that_leaves_the_run_unfinished() {
    let scratch = dump(12);
    shard(&scratch, "1/2", "1.db", &[]).exits(0);
    says(&scratch.run(&["merge", "1.db", "2.db"]).exits(2).stderr, "2.db");
    assert_eq!(states(&scratch), ["1|scoped|0"]);
}

#[test]
fn shards_that_found_nothing_give_no_verdict() {
    let scratch = Scratch::new();
    scratch.write("dump/notes", "no shader");
    shard(&scratch, "1/2", "1.db", &[]).exits(3);
    shard(&scratch, "2/2", "2.db", &[]).exits(3);
    says(&scratch.run(&["merge", "1.db", "2.db"]).exits(3).stderr, "is empty");
}
