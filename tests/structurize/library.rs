//! A structurizer from outside the crate.

use spvsweep::flow::Function;
use spvsweep::outcome::Category;
use spvsweep::structurize::{Refusal, Structurizer, Version};
use spvsweep::sweep::Sweep;
use spvsweep::tree::Tree;

use crate::support::{Scratch, repo};

/// Goes wrong in a different way for each size of function.
struct Erratic;

impl Structurizer for Erratic {
    fn name(&self) -> &str {
        "erratic"
    }

    fn structurize(&self, function: &Function) -> Result<Tree, Refusal> {
        match function.blocks().count() {
            4 => panic!("four blocks"),
            5 => Err(Refusal::failed(Category::named("Too big"), "five blocks")),
            7 => Ok(Tree::new()),
            _ => Version::Scoped.structurize(function),
        }
    }
}

#[test]
fn a_panic_a_refusal_and_a_wrong_tree_each_cost_one_function() {
    let scratch = Scratch::new();
    let sweep = Sweep::new([repo("tests/cases/versions")]).structurizer(Erratic);
    sweep.run(scratch.path("spvsweep.db")).unwrap();
    assert_eq!(
        scratch
            .rows("SELECT blocks, status, category FROM results WHERE run = 'erratic' ORDER BY 1"),
        ["3|ok|", "3|ok|", "4|crashed|panic", "5|failed|too-big", "6|ok|", "7|wrong|wrong-code"]
    );
    let detail = scratch.rows("SELECT detail FROM results WHERE status = 'crashed'").remove(0);
    assert!(detail.contains("library.rs") && detail.ends_with("four blocks"), "{detail}");
}
