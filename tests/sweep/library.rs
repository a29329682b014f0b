//! Sweeping one's own structurizer from Rust.

use std::sync::atomic::{AtomicUsize, Ordering};

use spvsweep::flow::Function;
use spvsweep::structurize::{Refusal, Structurizer, Version};
use spvsweep::sweep::{Error, Sweep};
use spvsweep::tree::Tree;

use crate::fixtures::{dump, states};

/// Panics on the second function that it is given.
struct Fragile<'a>(&'a AtomicUsize);

impl Structurizer for Fragile<'_> {
    fn name(&self) -> &str {
        "fragile"
    }

    fn structurize(&self, function: &Function) -> Result<Tree, Refusal> {
        assert_ne!(self.0.fetch_add(1, Ordering::Relaxed), 1, "the second one");
        Version::Scoped.structurize(function)
    }
}

#[test]
fn each_function_is_given_once_and_a_panic_costs_one_row() {
    let (scratch, calls) = (dump(4), AtomicUsize::new(0));
    let sweep = Sweep::new([scratch.path("dump")]).structurizer(Fragile(&calls));
    let runs = sweep.labelled("old", Version::Sink).run(scratch.path("spvsweep.db")).unwrap();
    let runs: Vec<_> = runs.iter().map(|run| (&*run.label, run.functions, run.passed)).collect();
    assert_eq!(runs, [("fragile", 12, 11), ("old", 12, 4)]);
    assert_eq!(calls.into_inner(), 12);
    assert_eq!(
        scratch.rows("SELECT run, category FROM results WHERE detail LIKE '%the second one%'"),
        ["fragile|panic"]
    );
}

#[test]
fn ones_own_structurizer_continues_a_run_only_when_asked() {
    let scratch = dump(1);
    let db = scratch.path("spvsweep.db");
    assert!(matches!(Sweep::new(["dump"]).run(&db), Err(Error::Empty)));
    let sweep = Sweep::new([scratch.path("later")]).structurizer(Version::Scoped);
    for _ in 0..2 {
        assert!(matches!(sweep.run(&db), Err(Error::Path { .. })));
    }
    std::fs::rename(scratch.path("dump"), scratch.path("later")).unwrap();
    sweep.resume(true).run(&db).unwrap();
    assert_eq!(states(&scratch), ["1|scoped|0", "2|scoped|1"]);
}
