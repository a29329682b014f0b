//! From the verdict to a cause, a game, and one function's picture and command.

use crate::Page;
use crate::browser::{PHONE, at_both_widths};
use crate::commands::paste;
use crate::dumps::{arcade, ladder_with_phi, sixty_games};
use crate::support::Scratch;

#[test]
#[ignore = "needs chromium"]
fn a_bug_leads_to_a_reason_a_picture_and_a_command_to_copy() {
    let scratch = arcade();
    scratch.line("triage split -o bugs").exits(0);
    Page::of(&scratch, "scoped split");
    let bug =
        scratch.rows("SELECT bug FROM results WHERE run = 'split' AND function_name = 'deep'");
    at_both_widths(&scratch, |browser| {
        assert_eq!(browser.texts("#verdict"), ["FAIL 4 functions regressed"]);
        assert_eq!(
            browser.texts("#breakdown :is(h2, h3)"),
            ["What regressed", "By bug", "By game"]
        );
        browser.click("#breakdown a", &format!("bug {}:", bug[0]));
        assert_eq!(browser.functions()[0], "merge");
        assert!(browser.is_in_view(".opened .copy"));
        assert!(browser.texts(".opened dd p")[0].contains("does not yield phi"));
        assert_eq!(browser.texts(".opened svg").len(), 1);

        browser.click(".opened .copy", "Copy");
        let command: String = browser.get("navigator.clipboard.readText()");
        assert!(paste(&command).exits(0).stdout.contains("merge, 5 blocks: failed (merge-phi)"));
        browser.click("#listing button", "merge");
        assert!(browser.texts(".opened").is_empty());
    });
}

#[test]
#[ignore = "needs chromium"]
fn a_row_without_its_own_picture_shows_that_of_its_cause() {
    let scratch = Scratch::new();
    for number in 0..200 {
        let text = ladder_with_phi(&format!("f{number}"), u32::from(number > 0), 0);
        scratch.write(format!("dump/game/{number}.spvasm"), text);
    }
    scratch.sweep("dump", &["scoped", "split"]);
    Page::of(&scratch, "scoped split");
    at_both_widths(&scratch, |browser| {
        browser.click("#listing .more", "Show 180 more");
        browser.click("#listing [data-other] button", "");
        assert!(browser.texts(".opened .remark")[0].contains("another with the same cause"));
        assert!(browser.texts(".opened figcaption")[0].starts_with("f0 "));
        let complete: bool = browser.get(
            "seen('#listing [data-kind] button').every((button) => {
                 if (button.ariaExpanded === 'false') button.click();
                 const opened = button.closest('tr').nextElementSibling;
                 return opened.querySelector('svg .use') && opened.querySelector('code:not(:empty) + .copy');
             })",
        );
        assert!(complete);
    });
}

#[test]
#[ignore = "needs chromium"]
fn tiles_and_games_lead_to_their_functions_and_tiles_explain_themselves() {
    let scratch = arcade();
    Page::of(&scratch, "scoped split");
    at_both_widths(&scratch, |browser| {
        let tiles = browser.texts(".tiles li");
        for explained in [
            "0 changed another status or category, not lower",
            "4 worse still passes, but a figure rose",
            "0 better still passes, and a figure fell",
        ] {
            assert!(tiles.iter().any(|tile| tile == explained), "{tiles:?}");
        }
        for (part, link, functions) in [
            (".tiles", "worse", &["most", "many", "nine", "variable"][..]),
            ("#breakdown", "portal2", &["deep", "value"]),
            ("#games", "portal 3", &["merge", "variable"]),
        ] {
            browser.click(&format!("{part} a[href]"), link);
            assert_eq!(browser.functions(), functions);
            assert!(browser.is_in_view("#listing [data-kind]"), "{link}");
        }
    });
}

#[test]
#[ignore = "needs chromium"]
fn with_sixty_games_the_list_still_starts_near_the_top() {
    let scratch = sixty_games();
    for runs in ["scoped split", "split scoped", "split"] {
        Page::of(&scratch, runs);
        at_both_widths(&scratch, |browser| {
            assert!(browser.is_in_view("#verdict") && browser.is_in_view("#breakdown li"));
            let top: f64 = browser.get("box(one('#listing [data-kind]')).top");
            assert!(top < if browser.width == PHONE { 1200.0 } else { 700.0 }, "{runs}: {top}");
            browser.click("#breakdown .more", "Show all 60");
            assert_eq!(browser.texts("#breakdown a[href*=game]").len(), 60);
        });
    }
}

#[test]
#[ignore = "needs chromium"]
fn the_whole_way_can_be_gone_by_keyboard() {
    let scratch = arcade();
    Page::of(&scratch, "scoped split");
    at_both_widths(&scratch, |browser| {
        for stop in ["regressed", "value (", "Copy"] {
            let is_reached = (0..40).any(|_| {
                browser.press("Tab");
                browser.get::<String>("document.activeElement.textContent").contains(stop)
            });
            assert!(is_reached && browser.is_in_view(":focus-visible"), "{stop}");
            browser.press("Enter");
        }
        let command: String = browser.get("navigator.clipboard.readText()");
        assert!(paste(&command).exits(0).stdout.contains("failed (escaping-value)"));
    });
}
