//! The list of changes: its figures, its filter and its history.

use crate::Page;
use crate::browser::{Browser, at_both_widths};
use crate::dumps::{arcade, sixty_games};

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
        browser.click("#listing th button", "Δ splits");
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
