//! What the file holds, and how large it gets.

use std::fs;

use crate::commands::paste_all;
use crate::dumps::{arcade, ladder, ladder_with_phi};
use crate::fixture::{Faulty, module, six_cases};
use crate::support::Scratch;
use crate::{Page, mock, text};

#[test]
fn it_has_the_verdict_and_draws_each_category_from_nothing_but_itself() {
    let scratch = six_cases();
    scratch.sweep("dump", &["scoped", "sink"]);
    scratch.line("baseline scoped -o base.tsv").exits(0);
    for (runs, verdict, heading) in [
        ("scoped sink", "FAIL 5 functions regressed", "What regressed"),
        ("base.tsv sink", "FAIL 5 functions regressed", "What regressed"),
        ("sink scoped", "PASS no regression", "What was fixed"),
        ("sink", "16.66% 1 of 6 functions pass", "What fails"),
    ] {
        let page = Page::of(&scratch, runs);
        assert_eq!(page.says(verdict).texts("h2")[0], heading);
        assert_eq!([page.texts("svg").len(), page.attributes("data-own").len()], [5, 5], "{runs}");
        assert!(page.0.contains("block definition") && page.0.contains("<mark class=\"use\">"));
        assert!(page.attributes("href").iter().all(|link| link.starts_with('#')));
        assert!(page.attributes("src").is_empty() && !page.0.contains("url("));
    }
    Page::of(&scratch, "scoped").says("100% 6 of 6 functions pass");
    scratch.line("report sink sink").exits(2);
}

#[test]
fn it_says_why_nothing_is_drawn_once_the_dump_has_moved() {
    let scratch = six_cases();
    scratch.sweep("dump", &["scoped", "sink"]);
    fs::rename(scratch.path("dump"), scratch.path("moved")).unwrap();
    let page = Page::of(&scratch, "scoped sink");
    assert_eq!([page.texts("svg").len(), page.0.matches("Not drawn: module").count()], [0, 5]);
}

#[test]
fn it_leads_with_what_decided_the_verdict() {
    let scratch = Scratch::new();
    scratch.write("dump/game/a.spvasm", ladder("a", 3));
    scratch.write("dump/game/b.spvasm", ladder_with_phi("b", 0, 0));
    scratch.sweep("dump", &["sink", "yield"]);
    Page::of(&scratch, "sink yield").says("PASS").says("What was fixed");
    scratch.write("tight.toml", "[budgets]\nblock_splits = 0\n");
    let page = Page::of(&scratch, "sink yield --config tight.toml");
    assert!(
        page.says("FAIL").says("What got worse").attributes("data-candidate")[0]
            .contains("block splits up from 0 to 3")
    );
    scratch.remove("dump/game/a.spvasm");
    scratch.sweep("dump", &["scoped"]);
    Page::of(&scratch, "sink scoped").says("NO VERDICT").says("What is missing");
}

#[test]
fn it_says_how_much_of_each_game_was_compared_and_counts_new_failures() {
    let scratch = Scratch::new();
    scratch.write("dump/kept/a.spvasm", ladder("a", 1));
    scratch.write("dump/recaptured/b.spvasm", ladder("b", 2));
    scratch.write("dump/recaptured/c.spvasm", ladder_with_phi("c", 0, 0));
    scratch.sweep("dump", &["scoped"]);
    scratch.line("baseline scoped -o base.tsv").exits(0);
    scratch.write("dump/recaptured/c.spvasm", ladder_with_phi("renamed", 0, 0));
    scratch.sweep("dump", &["split"]);
    let page = Page::of(&scratch, "scoped split");
    page.says("NO VERDICT").says("1 new only in the candidate; 1 not passing").says("With --match");
    let compared = page.each(|it| (it.attribute("data-label")? == "compared").then(|| text(it)));
    assert_eq!(compared, ["50.00%", "100.00%"]);
    let page = Page::of(&scratch, "base.tsv split --match skeleton");
    assert_eq!(page.says("FAIL 1 function regressed").attributes("data-own").len(), 3);
    assert_eq!(paste_all(&page, 1), "compare gate show triage");
}

#[test]
fn a_folded_drawing_accounts_for_every_block() {
    let scratch = Scratch::new();
    scratch.write("dump/game/deep.spvasm", ladder_with_phi("deep", 150, 40));
    scratch.sweep("dump", &["split"]);
    let page = Page::of(&scratch, "split");
    let labels = page.texts("text");
    let labels = Vec::from_iter(labels.iter().filter(|it| !it.contains(':')));
    let size = |label: &&String| label.split_once(" blocks").map_or(1, |it| it.0.parse().unwrap());
    assert_eq!(Vec::from_iter(labels.iter().map(size)), [450, 1, 1, 1, 1, 121]);
    page.says("The function: 575 blocks");
}

#[test]
fn no_code_leaves_out_instructions_control_flow_and_messages() {
    let scratch = arcade();
    let tool = mock::scratch();
    tool.write("dump/game/a.spvasm", ladder("a", 1));
    tool.sweep("dump", &[&mock::spec("refuse")]);
    for (scratch, runs, code) in [
        (
            &scratch,
            "scoped split",
            &["<svg", "<pre", "OpPhi", "OpBranch", "does not yield phi"][..],
        ),
        (&tool, "1", &["<svg", "<pre", "cannot leave block"]),
    ] {
        let whole = Page::of(scratch, runs);
        let bare = Page::of(scratch, &format!("{runs} --no-code"));
        for piece in code {
            assert!(whole.0.contains(piece) && !bare.0.contains(piece), "{piece}");
        }
        let commands = |page: &Page| page.attributes("data-candidate-command");
        assert_eq!(commands(bare.says("holds no shader code")), commands(&whole));
    }
}

#[test]
fn many_changes_are_sampled_from_every_game_and_the_rest_are_counted() {
    let scratch = Scratch::new();
    let name = "\\\"".repeat(200);
    for salt in 0..4 {
        scratch.write(format!("dump/big/{salt}"), module(salt, &vec![name.as_str(); 5000]));
    }
    for game in 0..250 {
        let folder = format!("{}{game}", "'".repeat(200));
        scratch.write(
            format!("dump/{folder}/{folder}"),
            ladder("rare", 1 + game % 90).replace("rare", &format!("rare{game}")),
        );
    }
    scratch.sweep("dump", &["scoped"]);
    scratch.sweep_faulty("dump", Faulty::Refuses);
    let page = Page::of(&scratch, "scoped refuses");
    assert!(scratch.read("page.html").len() < 5_000_000);
    let rare = page.texts("button").iter().filter(|name| name.starts_with("rare")).count();
    let left_out = 20_250 - page.attributes("data-kind").len();
    assert_eq!(rare, 250);
    page.says(&format!("small: {},{:03} functions.", left_out / 1000, left_out % 1000))
        .says("In all: 20,250 functions")
        .says("small: 51 games.");
    let markdown = scratch.line("gate scoped refuses --format markdown").exits(1).stdout;
    assert!(markdown.len() < 8000 && markdown.contains("20250 functions regressed"));
}
