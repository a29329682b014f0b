//! A tool that fails on a whole kind, and so is given skeletons without it.

use std::fs;

use crate::mock::{self, spec};
use crate::support::Scratch;
use crate::{DIAMOND, add_cases, case};

const WITH_VECTOR: &str = "dump/vector.spvasm";

/// The run `old` copies, and the run `new` has this behaviour.
fn swept(behaviour: &str) -> Scratch {
    let scratch = mock::scratch();
    add_cases(&scratch, &["base_if_else"]);
    scratch.write(WITH_VECTOR, fs::read(case("kinds/insert_into_outer_value")).unwrap());
    let (old, new) = (format!("old={}", spec("copy")), format!("new={}", spec(behaviour)));
    scratch.ok(&["sweep", "dump", "-s", &old, "-s", &new]);
    scratch
}

#[test]
fn a_function_that_loses_a_kind_in_the_candidate_alone_has_regressed() {
    for behaviour in ["abort-on-extract", "misread-extract", "refuse-extract"] {
        let scratch = swept(behaviour);
        assert_eq!(scratch.rows("SELECT DISTINCT status FROM results"), ["ok"]);
        scratch.ok(&["baseline", "old", "-o", "old.tsv"]);
        for (base, matching) in [("old", "digest"), ("old", "path"), ("old.tsv", "skeleton")] {
            let said = scratch.run(&["gate", base, "new", "--match", matching]).exits(1).stdout;
            assert!(said.contains("FAIL: 1 function regressed"), "{said}");
            assert!(said.contains("ok without vector"), "{said}");
        }
        assert!(scratch.ok(&["report", "old", "new", "-o", "-"]).contains("ok without vector"));
        let json = scratch.ok(&["compare", "old", "new", "--format", "json"]);
        assert!(json.contains("\"lost_kinds\":[\"vector\""), "{json}");

        scratch.ok(&["gate", "new", "old"]);
        scratch.ok(&["sweep", "dump", "-s", &format!("again={}", spec(behaviour))]);
        scratch.ok(&["gate", "new", "again"]);
    }
}

#[test]
fn functions_that_lose_other_kinds_are_listed_apart() {
    let scratch = mock::scratch();
    let kinds = crate::support::repo("tests/cases/kinds");
    scratch.ok(&["sweep", &kinds, "-s", &spec("copy"), "-s", &spec("refuse-extract")]);
    let said = scratch.run(&["gate", "1", "2"]).exits(1).stdout;
    assert!(said.contains("ok without vector") && said.contains("ok without image"), "{said}");
}

#[test]
fn a_waiver_has_to_name_a_lost_kind() {
    let scratch = swept("abort-on-extract");
    for (covers, code) in [("", 1), ("covers = ['lost-kind']", 0)] {
        let waiver = format!("[[waivers]]\nmotif = 'vector'\nreason = 'Known'\n{covers}");
        scratch.write("spvsweep.toml", waiver);
        scratch.run(&["gate", "old", "new"]).exits(code);
    }
}

#[test]
fn check_fails_a_target_with_a_kind_on_which_the_tool_crashes_or_is_wrong() {
    let scratch = swept("copy");
    for (behaviour, status) in [("abort-on-extract", "crashed"), ("misread-extract", "wrong")] {
        let said = scratch.run(&["check", WITH_VECTOR, "-s", &spec(behaviour)]).exits(1).stdout;
        assert!(said.contains(status) && said.contains("on the kind"), "{said}");
        scratch.ok(&["check", DIAMOND, "-s", &spec(behaviour)]);
    }
    scratch.ok(&["check", WITH_VECTOR, "-s", &spec("refuse-extract")]);
}
