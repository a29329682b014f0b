//! What can be seen: at either width, in either theme, and on paper.

use serde_json::json;

use crate::Page;
use crate::browser::at_both_widths;
use crate::dumps::{arcade, ladder_with_phi, sixty_games};
use crate::support::Scratch;

#[test]
#[ignore = "needs chromium"]
fn long_names_push_nothing_out_of_view() {
    let scratch = sixty_games();
    for runs in ["scoped split", "split"] {
        Page::of(&scratch, runs);
        at_both_widths(&scratch, |browser| {
            browser.click("#listing button", "WWW");
            browser.click("summary", "merge-phi");
            let outside: Vec<String> = browser.get(
                "seen('body :not(svg *)').filter((it) => box(it).left < 0 || box(it).right > innerWidth)
                 .map((it) => it.outerHTML.slice(0, 80))",
            );
            assert_eq!(outside, [""; 0]);
            let scrolling: Vec<String> = browser.get(
                "seen('html, div, table, td, th, pre').filter((it) => it.scrollWidth > it.clientWidth + 1)
                 .map((it) => it.outerHTML.slice(0, 80))",
            );
            assert_eq!(scrolling, [""; 0]);
            let row = browser.texts("#listing [data-kind]:not(.open) > td");
            assert!(row[1].starts_with("f1 (") && row[2].contains("merge-phi"), "{row:?}");
            assert!(browser.get::<bool>(
                "seen('#listing [data-kind] > :nth-child(2)').every((it) => box(it).width > 150)"
            ));
        });
    }
}

#[test]
#[ignore = "needs chromium"]
fn the_marks_of_a_large_function_are_in_sight_and_legible() {
    let scratch = Scratch::new();
    // Twelve nested selections, with 190 more in a row inside them.
    let open = (0..12).map(|at| {
        format!("OpSelectionMerge %out{at} None\nOpBranchConditional %true %in{at} %out{at}\n%in{at} = OpLabel\n")
    });
    let close = (0..12).rev().map(|at| format!("OpBranch %out{at}\n%out{at} = OpLabel\n"));
    let text = ladder_with_phi("deep", 150, 40)
        .replace("%entry = OpLabel\n", &format!("%entry = OpLabel\n{}", String::from_iter(open)))
        .replace("OpReturn\n", &(String::from_iter(close) + "OpReturn\n"));
    scratch.write("dump/game/deep.spvasm", text);
    scratch.sweep("dump", &["scoped", "split"]);
    Page::of(&scratch, "scoped split");
    at_both_widths(&scratch, |browser| {
        browser.click("#breakdown a", "merge-phi");
        browser.get::<()>("void one('.opened figure').scrollIntoView({ block: 'start' })");
        for mark in [".opened .block.use", ".opened .block.definition"] {
            assert!(browser.is_in_view(mark), "{mark}");
            let is_uncovered: bool = browser.get(&format!(
                "((it) => it.height > 16 && document.elementFromPoint(it.x + 3, it.y + it.height / 2).closest('svg') !== null)
                 (box(one('{mark}')))"
            ));
            assert!(is_uncovered, "{mark}");
        }
        let cut: f64 = browser.get("box(one('.opened svg')).height");
        browser.click(".opened .more", "Show whole");
        assert!(browser.get::<f64>("box(one('.opened svg')).height") > 3.0 * cut);
    });
}

/// The lowest contrast of any visible text with what lies behind it, and the page's own luminance.
const CONTRAST: &str = r#"(() => {
    const luminance = (colour) => {
        const [r, g, b] = colour.match(/[\d.]+/g).map((it) => it / 255)
            .map((it) => (it <= 0.04045 ? it / 12.92 : ((it + 0.055) / 1.055) ** 2.4));
        return 0.2126 * r + 0.7152 * g + 0.0722 * b;
    };
    const behind = (it) => {
        const colour = getComputedStyle(it).backgroundColor;
        return colour === "rgba(0, 0, 0, 0)" ? behind(it.parentElement) : colour;
    };
    const block = (it) => (it.matches("rect") ? it : block(it.previousElementSibling));
    const hasText = (it) => [...it.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
    const ratios = seen("body *").filter(hasText).map((it) => {
        const colours = it.matches("text")
            ? [it, block(it)].map((part) => getComputedStyle(part).fill)
            : [getComputedStyle(it).color, behind(it)];
        const [dark, light] = colours.map(luminance).sort((a, b) => a - b);
        return (light + 0.05) / (dark + 0.05);
    });
    return [Math.min(...ratios), luminance(behind(document.body))];
})()"#;

#[test]
#[ignore = "needs chromium"]
fn both_themes_can_be_read_and_paper_is_white() {
    let scratch = arcade();
    Page::of(&scratch, "scoped split");
    at_both_widths(&scratch, |browser| {
        browser.click("#listing button", "deep");
        for (media, scheme, is_dark) in
            [("screen", "light", false), ("screen", "dark", true), ("print", "dark", false)]
        {
            browser.emulate(media, scheme);
            let [contrast, luminance]: [f64; 2] = browser.get(CONTRAST);
            assert!(contrast >= 4.5, "{media}, {scheme}: {contrast}");
            assert_eq!(luminance < 0.5, is_dark, "{media}, {scheme}");
        }
    });
}

#[test]
#[ignore = "needs chromium"]
fn print_has_every_row_and_each_causes_picture() {
    let scratch = sixty_games();
    Page::of(&scratch, "scoped split");
    at_both_widths(&scratch, |browser| {
        assert_eq!(browser.functions().len(), 20);
        browser.get::<()>(
            "addEventListener('beforeprint', () => (window.printed = seen('details svg').length))",
        );
        browser.call("Page.printToPDF", json!({}));
        assert_eq!(browser.get::<[u32; 2]>("[printed, seen('details svg').length]"), [1, 0]);

        browser.emulate("print", "light");
        assert_eq!([browser.functions().len(), browser.texts("#games tbody tr").len()], [60, 60]);
        let is_cut: bool = browser.get(
            "seen('body, section, div, table, tbody').some((it) => getComputedStyle(it).overflowY !== 'visible')",
        );
        assert!(!is_cut);
    });
}

#[test]
#[ignore = "needs chromium"]
fn names_from_a_dump_stay_text_when_a_row_opens() {
    let (scratch, name) = (Scratch::new(), "<img src=x onerror=alert(1)>'&amp;");
    scratch.write(format!("dump/{name}/{name}"), ladder_with_phi(name, 0, 0));
    scratch.sweep("dump", &["scoped", "split"]);
    Page::of(&scratch, "scoped split");
    at_both_widths(&scratch, |browser| {
        browser.filter(name);
        browser.click("#listing button", name);
        assert!(
            browser.texts(".opened [data-of=origin] p")[0]
                .starts_with(&format!("dump/{name}/{name}"))
        );
        assert_eq!(browser.get::<u32>("document.images.length"), 0);
    });
}

#[test]
#[ignore = "needs chromium"]
fn without_scripts_every_row_shows_and_each_cause_opens() {
    let scratch = sixty_games();
    Page::of(&scratch, "scoped split");
    at_both_widths(&scratch, |browser| {
        let address: String = browser.get("location.href");
        browser.call("Emulation.setScriptExecutionDisabled", json!({"value": true}));
        browser.visit("about:blank");
        browser.visit(&address);
        assert!(browser.texts("#filters, .copy").is_empty());
        assert_eq!(browser.functions().len(), 60);
        browser.click("summary", "merge-phi");
        assert_eq!(browser.texts("details :is(svg, code)").len(), 2);
    });
}
