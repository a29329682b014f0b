//! One fault is one bug, and two faults are never one.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::mock::{self, spec};
use crate::support::{Scratch, repo};
use crate::sweep;
use crate::triage::{texts, triage};

pub(crate) const REFUSALS: [&str; 4] = ["loop-and-kill", "wide-switch", "wide-phi", "two-loops"];
const MISCOMPILES: [&str; 5] = ["continue", "default", "loop-merge", "equal-targets", "wide-phi"];

/// Triages a tool that has all the faults. Each also gets a run by itself, which tells whose
/// failure each one is. Returns the bugs.
#[track_caller]
fn assert_one_bug_each(scratch: &Scratch, dump: &str, kind: &str, faults: &[&str]) -> Vec<Value> {
    let alone = |fault: &str| spec(&format!("{kind}:{fault}"));
    for fault in faults {
        sweep(scratch, dump, &format!("{fault}={}", alone(fault)), &[]);
    }
    sweep(scratch, dump, &format!("all={}", spec(kind)), &[]);
    let bugs = triage(scratch, &[]);
    let unexplained =
        "SELECT * FROM results WHERE run = 'all' AND status IN ('wrong', 'failed') AND bug IS NULL";
    assert_eq!(scratch.rows(unexplained), [""; 0]);

    let mut fault_of = BTreeMap::new();
    for (id, repro) in (1..).zip(texts(&bugs, "repro")) {
        let fails =
            |fault: &&&str| scratch.run(&["check", repro, "-s", &alone(fault)]).code == Some(1);
        let [fault] = Vec::from_iter(faults.iter().filter(fails))[..] else { panic!("{repro}") };
        fault_of.insert(id, *fault);
    }
    let mut found = Vec::from_iter(fault_of.values().copied());
    found.sort_by_key(|fault| faults.iter().position(|it| it == fault));
    assert_eq!(found, faults, "{bugs:#?}");

    // A false merge puts a function down to a fault that it does not have.
    let mut false_merges = Vec::new();
    for (id, fault) in fault_of {
        false_merges.extend(scratch.rows(&format!(
            "SELECT module, function FROM results WHERE run = 'all' AND bug = {id}
             EXCEPT SELECT module, function FROM results WHERE run = '{fault}' AND category NOTNULL"
        )));
    }
    assert_eq!(false_merges.len(), 0, "{false_merges:?}");
    assert_eq!(BTreeSet::from_iter(texts(&bugs, "title")).len(), bugs.len());
    bugs
}

fn shapes() -> Scratch {
    let scratch = mock::scratch();
    scratch.ok(&["generate", "-o", "shapes", "--count", "300", "--seed", "3"]);
    scratch
}

#[test]
fn planted_refusals_with_one_message_each_get_one_bug() {
    let bugs = assert_one_bug_each(&shapes(), "shapes", "planted", &REFUSALS);
    assert_eq!(BTreeSet::from_iter(texts(&bugs, "signature")).len(), 1);
    for cause in ["2 loops", "a switch of 3 cases", "a phi of 3 inputs"] {
        let title = format!("{cause}: cannot structurize");
        assert!(texts(&bugs, "title").iter().any(|it| it.ends_with(&title)), "{bugs:#?}");
    }
}

#[test]
fn planted_miscompiles_each_get_one_bug() {
    let scratch = shapes();
    assert_one_bug_each(&scratch, "shapes", "miscompile", &MISCOMPILES);
    let skipping = "SELECT count(DISTINCT bug) FROM results WHERE signature = 'a block is skipped'";
    assert!(scratch.rows(skipping)[0].parse::<u32>().unwrap() >= 3);
}

#[test]
fn a_dump_with_few_failures_is_grouped_as_well_and_the_jobs_do_not_matter() {
    let (scratch, dump) = (mock::scratch(), repo("tests/cases/valid"));
    let bugs = assert_one_bug_each(&scratch, &dump, "planted", &REFUSALS);
    let result = || scratch.rows("SELECT module, function, bug FROM results ORDER BY 1, 2, 3");
    let reproducers = || {
        Vec::from_iter(
            texts(&bugs, "repro").iter().map(|it| std::fs::read(scratch.path(it)).unwrap()),
        )
    };
    let first = (result(), reproducers());
    for jobs in ["1", "5"] {
        assert_eq!(triage(&scratch, &["--jobs", jobs]), bugs);
        assert!((result(), reproducers()) == first, "{jobs}");
    }
}

#[test]
#[ignore = "needs naga"]
fn nagas_nine_faults_are_nine_bugs() {
    let (scratch, known) = (Scratch::new(), repo("reproducers"));
    scratch.ok(&["generate", "-o", "shapes"]);
    scratch.ok(&["sweep", "shapes", &repo("reproducers/naga"), "-s", "naga", "--timeout", "300"]);
    let bugs = triage(&scratch, &["--status", "wrong,crashed"]);
    assert_eq!([bugs.len(), BTreeSet::from_iter(texts(&bugs, "title")).len()], [9; 2], "{bugs:#?}");
    let of_files = "SELECT count(DISTINCT bug) FROM results JOIN sources USING (run_id, module)
                    WHERE path LIKE '%.spvasm'";
    assert_eq!(scratch.rows(of_files), ["9"]);

    scratch.ok(&["sweep", "shapes", "-s", "naga", "--timeout", "300"]);
    let bugs = triage(&scratch, &["--status", "wrong,crashed", "--known", &known]);
    assert!(bugs.len() == 9 && bugs.iter().all(|bug| bug["known"].is_string()), "{bugs:#?}");
}

/// A fragment shader with this code, in which `%selector` is a signed input.
fn shader(code: &str) -> String {
    format!(
        "OpCapability Shader
         OpMemoryModel Logical GLSL450
         OpEntryPoint Fragment %main \"main\" %input %output
         OpExecutionMode %main OriginUpperLeft
         OpDecorate %input Flat
         OpDecorate %input Location 0
         OpDecorate %output Location 0
         %void = OpTypeVoid
         %fn = OpTypeFunction %void
         %int = OpTypeInt 32 1
         %three = OpConstant %int 3
         %eight = OpConstant %int 8
         %in = OpTypePointer Input %int
         %out = OpTypePointer Output %int
         %input = OpVariable %in Input
         %output = OpVariable %out Output
         %main = OpFunction %void None %fn
         %entry = OpLabel
         %selector = OpLoad %int %input
         {}
         OpReturn
         OpFunctionEnd",
        code.replace("; ", "\n")
    )
}

#[test]
#[ignore = "needs naga"]
fn whole_modules_that_share_only_something_rare_are_not_one_bug() {
    let scratch = Scratch::new();
    let shared_default = "OpSelectionMerge %merge None; OpSwitch %selector %both 1 %both 8 %merge; \
        %both = OpLabel; OpBranch %merge; \
        %merge = OpLabel; %phi = OpPhi %int %three %both %eight %entry; OpStore %output %phi";
    let loop_break = "OpBranch %loop; \
        %loop = OpLabel; OpLoopMerge %end %latch None; OpBranch %switch; \
        %switch = OpLabel; OpSelectionMerge %merge None; OpSwitch %selector %merge 1 %case; \
        %case = OpLabel; OpBranch %end; \
        %merge = OpLabel; OpBranch %latch; \
        %latch = OpLabel; OpBranch %loop; \
        %end = OpLabel; OpStore %output %three";
    scratch.write("dump/shared_default.spvasm", shader(shared_default));
    scratch.write("dump/loop_break.spvasm", shader(loop_break));
    scratch.ok(&["sweep", "dump", &repo("data"), "-s", "naga", "--whole-modules"]);
    let bugs = triage(&scratch, &["--status", "wrong"]);
    assert!(bugs.len() == 2 && bugs.iter().all(|bug| bug["functions"] == 1), "{bugs:#?}");
}
