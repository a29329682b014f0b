//! The page of an external tool shows what was sent to it, and what came back.

use crate::browser::at_both_widths;
use crate::dumps::ladder;
use crate::support::Scratch;
use crate::{Page, mock};

/// Run 1 copies its input, and run 2 has this behaviour.
fn swept(behaviour: &str, timeout: &str) -> Scratch {
    let scratch = mock::scratch();
    scratch.write("dump/game/a.spvasm", ladder("a", 1));
    scratch.sweep("dump", &[&mock::spec("copy")]);
    scratch.ok(&["sweep", "dump", "-s", &mock::spec(behaviour), "--timeout", timeout]);
    scratch
}

const SENT: &str = "The skeleton that was sent: 4 blocks";

#[test]
fn it_draws_the_skeleton_and_the_answer_even_without_the_dump() {
    for (behaviour, answer, drawings, words) in [
        ("add-two", "What came back: 6 blocks", 2, "was 0+2"),
        ("swap", "What came back: 4 blocks", 2, "wrong-behaviour"),
        ("mistype", "What came back, which is invalid: 4 blocks", 2, "invalid-output"),
        ("refuse", "What came back: no SPIR-V", 1, "[exit status: 1]"),
    ] {
        let scratch = swept(behaviour, "60");
        scratch.remove("dump/game/a.spvasm");
        let page = Page::of(&scratch, "1 2");
        assert_eq!(page.says(words).texts("h4"), [SENT, answer]);
        assert_eq!(page.texts("svg").len(), drawings, "{behaviour}");
    }
}

#[test]
fn it_says_why_a_tool_was_not_run_again() {
    let scratch = swept("refuse", "60");
    let calls = mock::calls(&scratch);
    Page::of(&scratch, "1 2 --tools none")
        .says(SENT)
        .says("Not shown: no tool is run with `--tools none`");
    Page::of(&scratch, "1 2 --no-code");

    let mut program = std::fs::read(scratch.path("tool")).unwrap();
    let permissions = scratch.path("tool").metadata().unwrap().permissions();
    scratch.remove("tool");
    Page::of(&scratch, "1 2").says(SENT).says("Not shown:").says("./tool");
    program.push(0);
    std::fs::set_permissions(scratch.write("tool", program), permissions).unwrap();
    Page::of(&scratch, "1 2").says(SENT).says("is no longer the tool that run 2 swept");
    assert_eq!(mock::calls(&scratch), calls);
}

#[test]
fn a_hang_is_not_waited_for_again_and_another_outcome_is_owned_up_to() {
    let scratch = swept("hang", "1");
    let calls = mock::calls(&scratch);
    Page::of(&scratch, "2").says(SENT).says("ran out of time, and was not run again");
    assert_eq!(mock::calls(&scratch), calls);
    Page::of(&swept("refuse-second", "60"), "2").says("Run again for this page, it was ok.");
}

#[test]
#[ignore = "needs chromium"]
fn a_figure_that_was_not_measured_says_so_in_rows_and_sums() {
    let scratch = swept("refuse", "60");
    Page::of(&scratch, "1 2").says("Not measured: block splits, empty splits, escaping values.");
    at_both_widths(&scratch, |browser| {
        browser.click("#breakdown a", "cannot-leave");
        assert_eq!(browser.texts(".opened h4"), [SENT, "What came back: no SPIR-V"]);
        assert!(browser.texts(".opened pre")[0].contains("cannot leave block"));
        // The row, and the sums of what matches, of what is listed, and of all.
        let added = browser.texts("#listing [data-label=added]");
        assert_eq!(
            Vec::from_iter(added.iter().map(|it| it.replace(' ', ""))),
            ["notmeasuredwas0"; 4]
        );
        assert_eq!(browser.texts("#runs [data-label=added]"), ["0", "not measured"]);
    });
}

#[test]
fn functions_with_one_skeleton_share_one_picture_and_one_call() {
    let scratch = mock::scratch();
    for name in ["a", "b", "c"] {
        scratch.write(format!("dump/game/{name}.spvasm"), ladder(name, 1));
    }
    scratch.sweep("dump", &[&mock::spec("refuse")]);
    let calls = mock::calls(&scratch).len();
    assert_eq!(Page::of(&scratch, "1").attributes("data-own"), ["0"; 3]);
    assert_eq!(mock::calls(&scratch).len(), calls + 1);
}

#[test]
fn a_row_that_is_only_accepted_says_why() {
    let page = Page::of(&swept("exotic", "60"), "1 2");
    let reason = &page.says("1 function regressed").attributes("data-candidate")[0];
    assert!(reason.starts_with("accepted: ") && reason.contains("OpUAverageINTEL"), "{reason}");
}

#[test]
fn a_skeleton_too_large_to_draw_gets_the_picture_of_its_cause() {
    let scratch = mock::scratch();
    scratch.write("dump/game/large.spvasm", ladder("large", 120));
    scratch.write("dump/game/small.spvasm", ladder("small", 1));
    scratch.sweep("dump", &[&mock::spec("refuse")]);
    let page = Page::of(&scratch, "1");
    assert_eq!([page.attributes("data-own"), page.attributes("data-other")], [["0"], ["0"]]);
    assert_eq!(page.texts("h4"), [SENT, "What came back: no SPIR-V"]);
}

#[test]
fn a_command_in_the_store_runs_only_if_the_user_names_it() {
    let scratch = swept("refuse", "60");
    let calls = mock::calls(&scratch).len();
    scratch.line("report 2 -o page.html").exits(0);
    assert!(scratch.read("page.html").contains("only run with `--tools all`"));
    assert_eq!(mock::calls(&scratch).len(), calls);

    scratch.write("spvsweep.toml", format!("[structurizers]\nmine = '{}'", mock::spec("refuse")));
    Page::of(&scratch, "2 --tools known").says("What came back: no SPIR-V");
    assert_eq!(mock::calls(&scratch).len(), calls + 1);
}

#[test]
fn a_program_that_the_store_names_for_a_preset_is_guarded_too() {
    let scratch = mock::scratch();
    scratch.write("dump/game/a.spvasm", ladder("a", 1));
    let script = "#!/bin/sh\ntouch ran\n./tool refuse \"$@\"\n";
    let executable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
    std::fs::set_permissions(scratch.write("theirs.sh", script), executable).unwrap();
    scratch.write("inner", script);
    scratch.sweep("dump", &["naga:./theirs.sh", "cmd:sh -c 'sh inner {in} {out}'"]);
    scratch.remove("ran");
    scratch.line("report 1 -o -").exits(0).says("only run with `--tools all`");

    for (run, file) in [(1, "theirs.sh"), (2, "inner")] {
        scratch.write(file, format!("{script}# Changed\n"));
        scratch.line(&format!("report {run} --tools all -o -")).exits(0).says("no longer the tool");
        scratch.line(&format!("triage {run} -o bugs")).exits(2);
    }
    assert!(!scratch.path("ran").exists());
}

#[test]
fn a_bug_is_drawn_as_its_reproducer_with_the_cause_marked_even_without_its_folder() {
    let scratch = swept("swap", "60");
    scratch.line("triage -o bugs").exits(0);
    let folder = scratch.rows("SELECT folder FROM bugs").remove(0);
    std::fs::remove_dir_all(&folder).unwrap();
    let page = Page::of(&scratch, "1 2 --tools all");
    assert!(page.attributes("class").contains(&"block cause".to_owned()));
    page.says(&folder).says("in the output, this block").says("%merge = OpLabel");
    assert!(page.texts("h4")[0].starts_with("The reproducer: "));
    assert!(!page.texts("h4").contains(&SENT.to_owned()));
    let without_code = Page::of(&scratch, "1 2 --no-code");
    assert!(without_code.says(&folder).texts("svg").is_empty());
}

#[test]
#[ignore = "needs chromium"]
fn the_largest_bugs_are_in_sight_whole_and_lead_to_a_reproducer_to_copy() {
    let scratch = mock::scratch();
    scratch.ok(&["generate", "-o", "dump", "--count", "300", "--seed", "3"]);
    scratch.ok(&["sweep", "dump", "-s", &mock::spec("copy"), "-s", &mock::spec("planted")]);
    scratch.line("triage -o bugs").exits(0);
    let store = rusqlite::Connection::open(scratch.path("spvsweep.db")).unwrap();
    let title = "a long title ".repeat(15) + "to its end";
    store.execute("UPDATE bug SET title = ?1 WHERE id = 1", [&title]).unwrap();
    store.execute("DELETE FROM blame WHERE bug = 4", []).unwrap();
    Page::of(&scratch, "1 2 --tools all");
    at_both_widths(&scratch, |browser| {
        assert_eq!(
            browser.texts("#breakdown h3"),
            ["By bug", "By category, without a bug", "By game"]
        );
        assert_eq!(browser.texts("#breakdown a")[0], format!("bug 1: {title}"));
        assert!(browser.texts("#breakdown .remark")[0].contains("put these down to no bug"));
        browser.click("#breakdown a", "bug 2:");
        assert!(browser.texts(".opened figure .command code")[0].contains("/bugs/02-"));
        assert_eq!(browser.texts(".opened svg .cause").len(), 1);
        let shown: String = browser.get("document.querySelector('.opened .source pre').innerText");
        assert!(shown.starts_with("; SPIR-V\n; Version: "), "{shown}");
        browser.click(".opened .source .copy", "Copy");
        let copied: String = browser.get("navigator.clipboard.readText()");
        scratch.write("copied.spvasm", copied);
        scratch.run(&["check", "copied.spvasm", "-s", &mock::spec("planted")]).exits(1);
    });
}
