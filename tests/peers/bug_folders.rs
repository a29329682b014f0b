//! What `triage` writes, and what it leaves alone.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use rustix::process::{Pid, Signal, kill_process};

use crate::mock::{self, spec};
use crate::support::{Scratch, repo};
use crate::triage::{texts, triage};
use crate::{ladders, sweep};

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = walkdir::WalkDir::new(folder).follow_links(true).into_iter().map(Result::unwrap);
    let files = files.filter(|file| file.file_type().is_file());
    files.map(|file| (file.path().to_owned(), fs::read(file.path()).unwrap())).collect()
}

/// Triages the latest run, and returns the folder of each bug.
fn folders(scratch: &Scratch) -> Vec<PathBuf> {
    let folder = |repro: &&str| scratch.path(repro).parent().unwrap().to_owned();
    texts(&triage(scratch, &[]), "repro").iter().map(folder).collect()
}

#[test]
fn a_second_triage_removes_only_what_the_first_wrote_and_is_unchanged() {
    let scratch = Scratch::new();
    scratch.ok(&["sweep", &repo("tests/cases/versions"), "-s", "sink"]);
    let first = folders(&scratch);
    let [edited, added_to, renamed, linked, untouched, ..] = &first[..] else {
        panic!("{first:?}")
    };
    fs::write(edited.join("issue.md"), "My own words").unwrap();
    fs::write(added_to.join("repro.patch"), "My fix").unwrap();
    fs::rename(renamed, scratch.path("bugs/2024-filed")).unwrap();
    let elsewhere = scratch.path(linked.file_name().unwrap());
    fs::rename(linked, &elsewhere).unwrap();
    symlink(&elsewhere, linked).unwrap();
    let mut theirs = contents(&scratch.path("bugs"));
    theirs.retain(|file, _| !file.starts_with(untouched));

    let second = folders(&scratch);
    assert!(second[0] != *edited && second[1] == *added_to && second[3] != *linked, "{second:?}");
    assert!(second.iter().all(|folder| folder.join("repro.spvasm").is_file()));
    assert_eq!(folders(&scratch), second);

    scratch.ok(&["sweep", &repo("tests/cases/versions")]);
    let ran = scratch.run(&["triage", "-o", "bugs"]).exits(0);
    assert!(ran.stderr.contains("left bugs/2024-filed as it is"), "{}", ran.stderr);
    theirs.retain(|file, _| !first[5..].iter().any(|folder| file.starts_with(folder)));
    assert_eq!(contents(&scratch.path("bugs")), theirs);
}

#[test]
fn a_triage_keeps_a_second_out_and_if_stopped_early_leaves_the_last_result() {
    let scratch = mock::scratch();
    ladders(&scratch, [5]);
    scratch.write("behaviour", "refuse");
    sweep(&scratch, "dump", &spec("configured"), &[]);
    triage(&scratch, &[]);
    let result = || (contents(&scratch.path("bugs")), scratch.rows("SELECT * FROM bugs"));
    let last = result();

    scratch.write("behaviour", "refuse-then-hang");
    let mut child = scratch.command(&["triage", "-o", "bugs"]).spawn().unwrap();
    mock::eventually("the tool hangs", || scratch.path("hanging").exists());
    let second = scratch.run(&["triage", "-o", "bugs"]).exits(2);
    assert!(second.stderr.contains("another triage"), "{}", second.stderr);
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(3));
    assert_eq!(result(), last);
}

#[test]
fn a_tools_message_puts_no_directive_into_a_test() {
    let scratch = mock::scratch();
    ladders(&scratch, [1]);
    let preset = "[presets.mine]\nrun = './tool refuse-with-directive {in}'\n\
                  test = { extension = 'spvasm', template = \"; RUN: true\\n; COM: {title}\\n{assembly}\" }";
    scratch.write("spvsweep.toml", preset);
    sweep(&scratch, "dump", "mine", &[]);
    let folder = folders(&scratch).remove(0);
    for (file, directives) in [("test.spvasm", 1), ("repro.spvasm", 0)] {
        let text = fs::read_to_string(folder.join(file)).unwrap();
        assert!(text.contains("touch x") && text.matches("RUN:").count() == directives, "{text}");
    }
}
