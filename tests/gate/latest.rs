//! Which run a label names after a merge, and what counts as the same run.

use crate::fixture::six_cases;
use crate::support::Scratch;

fn shards(scratch: &Scratch, structurizers: [&str; 2]) {
    for (at, name) in (1..).zip(structurizers) {
        scratch.line(&format!("sweep dump -s new={name} --shard {at}/2 --db {at}.db")).exits(0);
    }
}

#[test]
fn an_older_run_that_is_merged_later_does_not_take_its_label() {
    let scratch = six_cases();
    scratch.line("sweep dump -s new=scoped --db old.db").exits(0);
    shards(&scratch, ["scoped"; 2]);
    scratch.sweep("dump", &["base=scoped", "new=sink"]);
    for stores in ["old.db", "1.db 2.db"] {
        scratch.line(&format!("merge {stores}")).exits(0).says("was swept before run 2");
        scratch.line("gate base new").exits(1);
        scratch.line("query categories").exits(0).says("run 2 ").says("merge-phi");
    }
    assert_eq!(scratch.rows("SELECT run_id FROM runs ORDER BY ordinal"), ["3", "4", "1", "2"]);

    scratch.line("merge spvsweep.db old.db --db both.db").exits(0);
    scratch.line("gate base new --db both.db").exits(1);
    scratch.line("sweep dump -s new=scoped --db old.db").exits(0);
    scratch.line("merge old.db").exits(0);
    scratch.line("gate base new").exits(0);
}

#[test]
fn a_wrong_clock_does_not_hide_what_is_swept_afterwards() {
    let scratch = six_cases();
    let next_year = "UPDATE sweep SET moment = moment + 31536000000000000";
    scratch.sweep("dump", &["base=scoped"]);
    scratch.line("sweep dump -s new=scoped --db fast.db").exits(0);
    scratch.rows_in("fast.db", next_year);
    scratch.line("merge fast.db").exits(0);
    shards(&scratch, ["sink"; 2]);
    scratch.line("merge 1.db 2.db").exits(0);
    scratch.line("gate base new").exits(1);

    scratch.rows(next_year);
    scratch.sweep("dump", &["new=scoped"]);
    scratch.line("gate base new").exits(0);
}

#[test]
fn after_a_merge_that_fails_there_is_no_verdict_until_one_succeeds() {
    for (structurizers, stores) in
        [(["sink", "hoist"], "1.db 2.db"), (["sink"; 2], "1.db 2.db dump/red/1.spvasm")]
    {
        let scratch = six_cases();
        scratch.sweep("dump", &["base=scoped", "new=scoped"]);
        shards(&scratch, structurizers);
        for _ in 0..2 {
            scratch.line(&format!("merge {stores}")).exits(2);
            scratch.line("gate base new").exits(3).says("unfinished");
        }
        assert_eq!(scratch.rows("SELECT count(*) FROM runs"), ["3"]);
        scratch.line("sweep dump -s new=sink --shard 2/2 --db 2.db").exits(0);
        scratch.line("merge 1.db 2.db").exits(0);
        scratch.line("gate base new").exits(1);
    }
}

#[test]
fn a_run_is_not_judged_against_a_merged_copy_of_itself() {
    let scratch = six_cases();
    scratch.line("sweep dump -s first=sink --db copy.db").exits(0);
    scratch.sweep("dump", &["a=scoped", "b=scoped"]);
    scratch.line("merge spvsweep.db --db copy.db").exits(0);
    scratch.line("runs rename a renamed --db copy.db").exits(0);
    scratch.line("merge copy.db --db relay.db").exits(0);
    for store in ["copy.db", "relay.db"] {
        scratch.line(&format!("gate renamed a --base-db {store}")).exits(2).says("itself");
        scratch.line(&format!("report b b --base-db {store}")).exits(2).says("itself");
        // It has the same id there as `b` has here.
        scratch.line(&format!("gate renamed b --base-db {store}")).exits(0);
    }

    shards(&scratch, ["scoped"; 2]);
    scratch.line("merge 1.db 2.db").exits(0);
    scratch.line("merge 2.db 1.db --db copy.db").exits(0);
    scratch.line("merge copy.db --db relay.db").exits(0);
    scratch.line("gate new new --base-db relay.db").exits(2).says("itself");
}
