//! The list of changes: its figures, its filter and its history.

use crate::Page;
use crate::browser::{Browser, at_both_widths};
use crate::commands::paste;
use crate::dumps::{arcade, ladder, ladder_with_phi, sixty_games};
use crate::fixture::{Faulty, module};
use crate::support::Scratch;

/// The first figure and its difference, in each visible row of a part of the table.
fn splits(browser: &mut Browser, part: &str) -> Vec<String> {
    browser.get(&format!(
        "seen('#listing {part} [data-label=splits]').map((it) => `${{[...it.childNodes].map((part) => part.textContent).join(' ')}} ${{it.nextSibling.textContent}}`)"
    ))
}

#[test]
#[ignore = "needs chromium"]
fn each_figure_and_its_difference_sort_as_numbers() {
    let scratch = arcade();
    Page::of(&scratch, "scoped split");
    at_both_widths(&scratch, |browser| {
        browser.click(".tiles a", "worse");
        let falling = ["1,200 was 0 +1,200", "330 was 0 +330", "9 was 0 +9", "1 was 0 +1"];
        for heading in ["splits", "Δ splits"] {
            browser.click("#listing th button", heading);
            assert_eq!(splits(browser, "tbody"), falling);
            browser.click("#listing th button", heading);
            assert_eq!(browser.functions(), ["variable", "nine", "many", "most"]);
        }
    });
    Page::of(&scratch, "split scoped");
    at_both_widths(&scratch, |browser| {
        // The largest changes come first, though here they are all falls.
        browser.click("#listing th button", "Δ splits");
        assert_eq!(browser.functions()[..4], ["most", "many", "deep", "nine"]);
    });
}

#[test]
#[ignore = "needs chromium"]
fn fixed_functions_show_their_base_figures_and_the_list_adds_up() {
    let scratch = arcade();
    Page::of(&scratch, "sink split");
    let totals = scratch.rows(
        "SELECT sum(block_splits), sum(escaping_values) FROM results WHERE run != 'scoped'
         GROUP BY run ORDER BY run",
    );
    assert_eq!(totals, ["0|2", "1731|1"]);
    at_both_widths(&scratch, |browser| {
        // 1,200 + 330 + 9 + 1 are listed. `deep` and `merge` fail alike in both runs.
        let sums = ["1,540 was 0 +1,540", "191 was 0 +191", "1,731 was 0 +1,731"];
        assert_eq!(splits(browser, "tfoot"), sums);
        browser.click(".tiles a", "worse");
        assert_eq!(splits(browser, "tfoot")[0], "1,539 was 0 +1,539");
        browser.click(".tiles a", "fixed");
        assert_eq!(browser.functions(), ["variable"]);
        let escaping = browser.texts("#listing [data-label=escaping]");
        let escaping = Vec::from_iter(escaping.iter().map(|it| it.replace(' ', "")));
        assert_eq!(escaping, ["0was1", "0was1", "0was1", "1", "1was2"]);
    });
}

#[test]
#[ignore = "needs chromium"]
fn a_games_name_finds_that_game_alone() {
    let scratch = arcade();
    Page::of(&scratch, "scoped split");
    at_both_widths(&scratch, |browser| {
        for (words, functions) in [
            ("portal", &["shallow", "nine"][..]),
            ("PORTAL  worse", &["nine"]),
            ("portal2", &["deep", "value", "many"]),
            ("portal 3", &["merge", "variable"]),
            ("quarry", &[]),
            ("quarr", &["most"]),
            ("escaping-val", &["value"]),
        ] {
            browser.filter(words);
            assert_eq!(browser.functions(), functions, "{words}");
        }
        browser.click("#filters button", "Clear");
        assert_eq!(browser.texts("#shown"), ["8 of 8 rows"]);
        browser.click("#games a", "portal");
        let game: String = browser.get("one('[name=game] :checked').textContent");
        let rows = browser.texts("#listing [data-kind] button + small");
        assert!(rows.len() > 1 && rows.iter().all(|row| row.starts_with(&format!("{game} ·"))));
    });
}

#[test]
#[ignore = "needs chromium"]
fn back_restores_the_filter_together_with_the_list() {
    let scratch = arcade();
    Page::of(&scratch, "scoped split");
    at_both_widths(&scratch, |browser| {
        let is_as_left = |browser: &mut Browser| {
            assert_eq!(browser.get::<String>("one('#filter').value"), "portal");
            assert_eq!(browser.functions(), ["shallow", "nine"]);
            assert_eq!(browser.texts(".opened").len(), 1);
        };
        browser.filter("portal");
        browser.click("#listing button", "nine");
        let address: String = browser.get("location.href");

        browser.visit("about:blank");
        browser.back();
        is_as_left(browser);
        browser.click("nav a", "Games");
        is_as_left(browser);
        browser.click(".tiles a", "regressed");
        assert_eq!(browser.get::<String>("one('#filter').value"), "");
        assert_eq!(browser.functions().len(), 4);
        browser.back();
        is_as_left(browser);

        browser.visit("about:blank");
        browser.visit(&address);
        is_as_left(browser);
        assert!(browser.is_in_view("#filter"));
    });
}

#[test]
#[ignore = "needs chromium"]
fn filtering_and_sorting_return_to_the_first_row() {
    let scratch = sixty_games();
    Page::of(&scratch, "scoped split");
    at_both_widths(&scratch, |browser| {
        for action in [
            "(one('#filter').value = 'merge', one('#filter').dispatchEvent(new Event('input', { bubbles: true })))",
            "!one('#listing th:nth-child(4) button').click()",
        ] {
            browser.click("#listing .more", "Show 40 more");
            browser.get::<()>("void seen('#listing [data-kind]')[45].scrollIntoView()");
            assert!(!browser.is_in_view("#listing [data-kind]"));
            browser.get::<bool>(action);
            assert!(browser.is_in_view("#filter") && browser.is_in_view("#listing [data-kind]"));
        }
    });
}

#[test]
#[ignore = "needs chromium"]
fn back_undoes_typing_and_sorting_and_a_header_link_keeps_the_filter_in_the_address() {
    let scratch = arcade();
    Page::of(&scratch, "scoped split");
    at_both_widths(&scratch, |browser| {
        let unsorted = browser.functions();
        browser.filter("por");
        browser.filter("portal2");
        browser.click("#listing th button", "function");
        assert_eq!(browser.functions(), ["deep", "many", "value"]);
        browser.click("nav a", "Runs");
        assert!(browser.is_in_view("#runs h2"));
        let address: String = browser.get("location.href");

        browser.back();
        browser.back();
        assert_eq!(browser.functions(), ["deep", "value", "many"]);
        browser.back();
        assert_eq!(browser.functions(), unsorted);

        browser.visit("about:blank");
        browser.visit(&address);
        assert_eq!(browser.functions(), ["deep", "many", "value"]);
        assert!(browser.is_in_view("#runs h2"));
    });
}

#[test]
#[ignore = "needs chromium"]
fn words_find_a_longer_name_that_starts_with_another_games_name() {
    let scratch = Scratch::new();
    scratch.write("dump/portal/a.spvasm", ladder("first", 1));
    scratch.write("dump/Portal Stories Mel/a.spvasm", ladder("second", 2));
    scratch.sweep("dump", &["scoped", "split"]);
    Page::of(&scratch, "scoped split");
    at_both_widths(&scratch, |browser| {
        for words in ["portal stories", "portal sto", "mel portal", "Portal Stories Mel"] {
            browser.filter(words);
            assert_eq!(browser.functions(), ["second"], "{words}");
        }
        browser.filter("portal");
        assert_eq!(browser.functions(), ["first"]);
    });
}

#[test]
#[ignore = "needs chromium"]
fn a_count_of_a_sample_says_so_and_a_row_without_its_own_picture_gives_the_command() {
    let scratch = Scratch::new();
    let names = Vec::from_iter((0..5100).map(|number| format!("f{number}")));
    scratch.write("dump/many.spvasm", module(0, &Vec::from_iter(names.iter().map(String::as_str))));
    scratch.sweep("dump", &["scoped"]);
    scratch.sweep_faulty("dump", Faulty::Refuses);
    Page::of(&scratch, "refuses scoped --no-code");
    at_both_widths(&scratch, |browser| {
        browser.filter("fixed");
        assert!(browser.texts("#shown")[0].ends_with(" sampled rows"));
        assert!(browser.texts("#listing tfoot th")[0].starts_with("Matching in the sample: "));
    });

    let scratch = Scratch::new();
    for number in 0..160 {
        let text = ladder_with_phi(&format!("f{number}x"), 0, number / 40);
        scratch.write(format!("dump/{number}.spvasm"), text);
    }
    scratch.sweep("dump", &["scoped", "split"]);
    let page = Page::of(&scratch, "scoped split");
    let others = page.each(|row| {
        row.attribute("data-other")?;
        row.descendants().find(|it| it.has_tag_name("button"))?.text().map(str::to_owned)
    });
    at_both_widths(&scratch, |browser| {
        browser.filter(others[0].split(' ').next().unwrap());
        browser.click("#listing [data-kind] button", "x");
        assert!(browser.texts(".opened")[0].contains("is not of this function"));
        let command = browser.texts(".opened .draw code").remove(0);
        let drawn = paste(&format!("{command} && cat *.svg")).exits(0).stdout;
        assert!(drawn.contains("<svg") && drawn.contains(others[0].split(' ').next().unwrap()));
    });
}

#[test]
#[ignore = "needs chromium"]
fn a_filtered_difference_leaves_out_what_only_one_run_measured() {
    let scratch = arcade();
    scratch.sweep("dump/portal", &["new=split"]);
    Page::of(&scratch, "split new");
    at_both_widths(&scratch, |browser| {
        browser.click(".tiles a", "missing");
        assert_eq!(splits(browser, "tfoot")[0], "– was 1,722 ");
        assert!(browser.texts("#listing .down").is_empty());
    });
    scratch.sweep("dump/portal", &["old=scoped"]);
    Page::of(&scratch, "old split");
    at_both_widths(&scratch, |browser| {
        browser.filter("spvasm");
        assert_eq!(splits(browser, "tfoot")[0], "1,731 +92 in both");
    });
}
