//! Every command on a page works when it is pasted into a shell, in another folder.

use crate::dumps::{arcade, ladder};
use crate::fixture::{Faulty, six_cases};
use crate::support::{Ran, Scratch};
use crate::{Page, mock};

pub(crate) fn paste(command: &str) -> Ran {
    Scratch::new().shell(command)
}

/// Pastes each, holds what `show` says against the row, and returns the distinct verbs.
#[track_caller]
pub(crate) fn paste_all(page: &Page, gate_code: i32) -> String {
    for side in ["candidate", "base"] {
        let rows = page.each(|row| {
            let command = row.attribute(&*format!("data-{side}-command"))?;
            let outcome = row.attribute(&*format!("data-{side}"))?.split([':', ';']).next()?;
            Some(format!("{outcome}\n{command}"))
        });
        for (outcome, command) in rows.iter().filter_map(|row| row.split_once('\n')) {
            let ran = paste(command).exits(0);
            assert!(
                command.contains(" extract ") || ran.stdout.contains(&format!(": {outcome}\n")),
                "{ran:?}"
            );
        }
    }
    let commands = page.each(|it| {
        it.next_sibling_element()?.has_tag_name("button").then(|| it.text())?.map(str::to_owned)
    });
    let commands = commands.iter().filter(|command| command.contains("spvsweep "));
    let mut verbs = Vec::from_iter(commands.map(|command| {
        let verb = command.split(' ').skip_while(|&word| word != "spvsweep").nth(1).unwrap();
        paste(command).exits(if verb == "gate" { gate_code } else { 0 });
        verb
    }));
    verbs.sort_unstable();
    verbs.dedup();
    verbs.join(" ")
}

#[test]
fn they_name_the_stores_the_baseline_and_the_policy() {
    let scratch = six_cases();
    scratch.line("--db it's$old.db sweep dump -s split").exits(0);
    scratch.line("--db new.db sweep dump -s sink").exits(0);
    scratch.line("--db it's$old.db baseline split -o base.tsv").exits(0);
    scratch.write("lax.toml", "[[waivers]]\ngame = \"red\"\nreason = \"known\"\n");
    let pair = "--db new.db --base-db it's$old.db --match path split sink";
    assert_eq!(paste_all(&Page::of(&scratch, pair), 1), "compare gate show triage");
    let waived = Page::of(&scratch, "--db new.db --config lax.toml base.tsv sink");
    assert_eq!(paste_all(waived.says("PASS").says("1 waived"), 0), "compare gate show");
    assert_eq!(paste_all(&Page::of(&scratch, "--db new.db"), 0), "query show");
}

#[test]
fn they_name_a_tools_program_preset_and_limits() {
    let scratch = mock::scratch();
    scratch.write("dump/game/a.spvasm", ladder("a", 2));
    let preset = "[presets.mine]\nprogram = \"./tool\"\nrun = \"{program} add-two {in} {out}\"\n";
    scratch.write("spvsweep.toml", preset);
    scratch.ok(&[
        "sweep",
        "dump",
        "-s",
        "mine",
        "-s",
        &mock::spec("refuse"),
        "--timeout",
        "7",
        "--trips",
        "2",
    ]);
    let page = Page::of(&scratch, "1 2");
    assert_eq!(paste_all(&page, 1), "compare gate show triage");
    assert!(
        page.attributes("data-base-command")[0].contains("-s mine --trips 2 --timeout 7 --db /")
    );
    scratch.remove("spvsweep.toml");
    assert_eq!(paste_all(&Page::of(&scratch, "2"), 0), "query show");
}

#[test]
fn a_structurizer_that_only_a_library_user_has_gets_extract() {
    let scratch = arcade();
    scratch.sweep_faulty("dump", Faulty::Refuses);
    assert_eq!(paste_all(&Page::of(&scratch, "refuses"), 0), "extract query");
}
