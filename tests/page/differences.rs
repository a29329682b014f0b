//! The page shows no improvement that did not happen, and says what to do without a verdict.

use spvsweep::flow::Function;
use spvsweep::outcome::Category;
use spvsweep::structurize::{Refusal, Structurizer, Version};
use spvsweep::sweep::Sweep;
use spvsweep::tree::Tree;

use crate::Page;
use crate::commands::paste;
use crate::dumps::arcade;

/// The text of each difference that is coloured as a saving.
fn savings(page: &Page) -> Vec<String> {
    page.each(|cell| (cell.attribute("class") == Some("down")).then(|| crate::text(cell)))
}

#[test]
fn missing_functions_neither_save_splits_nor_raise_the_pass_rate() {
    let scratch = arcade();
    scratch.sweep("dump/quarry2", &["new=split"]);
    let page = Page::of(&scratch, "split new");
    page.says("The pass rate stays at 100%, over the 1 function that both runs have.");
    assert_eq!(savings(&page), [""; 0]);
    page.says("In all: 9 functions1,200±01 in both");
}

/// Rebuilds a function as `split` does, unless it is large.
struct RefusesLarge;

impl Structurizer for RefusesLarge {
    fn name(&self) -> &str {
        "new"
    }

    fn structurize(&self, function: &Function) -> Result<Tree, Refusal> {
        match function.blocks().count() {
            ..100 => Version::Split.structurize(function),
            _ => Err(Refusal::failed(Category::named("large"), "too many blocks")),
        }
    }
}

#[test]
fn functions_that_now_fail_are_no_savings() {
    let scratch = arcade();
    let sweep = Sweep::new([scratch.path("dump")]).structurizer(RefusesLarge);
    sweep.run(scratch.path("spvsweep.db")).unwrap();
    let page = Page::of(&scratch, "split new");
    assert_eq!(savings(&page), [""; 0]);
    page.says("In all: 9 functions11±06 in both");
    assert!(savings(&Page::of(&scratch, "split scoped")).contains(&"-1,200".to_owned()));
}

#[test]
fn without_a_verdict_the_page_says_why_and_its_command_gives_one() {
    let scratch = arcade();
    scratch.sweep("dump/portal", &["new=scoped"]);
    let page = Page::of(&scratch, "split new");
    page.says("The candidate swept `dump/portal`, and the base swept `dump`.");
    paste(&page.texts("code")[0]).exits(0);
    Page::of(&scratch, "split new").says("PASS");
}
