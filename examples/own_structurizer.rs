//! Sweeps a structurizer of your own beside `scoped`.
//!
//! ```text
//! cargo run --release --example own_structurizer -- data
//! cargo run --release -- compare scoped ifs-only
//! ```
//!
//! This one knows only if and else, and yields nothing. The sweep verifies each of its trees, and
//! so finds the functions where that is not enough.

use spvsweep::flow::Function;
use spvsweep::outcome::Category;
use spvsweep::spirv::{Block, Merge, Terminator};
use spvsweep::structurize::{Refusal, Structurizer, Version};
use spvsweep::sweep::Sweep;
use spvsweep::tree::{Arg, Code, End, Exit, Kind, Node, Target, Tree};

struct IfsOnly;

impl Structurizer for IfsOnly {
    fn name(&self) -> &str {
        "ifs-only"
    }

    fn structurize(&self, function: &Function) -> Result<Tree, Refusal> {
        let refuse = |what: &str, block: Block| {
            let detail = format!("block {} is part of one", function.label(block));
            Err(Refusal::unsupported(Category::named(what), detail))
        };
        let mut tree = Tree::new();
        let mut merge_of = vec![None; function.blocks().count()];
        let mut is_placed = vec![false; merge_of.len()];
        let mut work = vec![(tree.root(), function.entry())];
        while let Some((region, block)) = work.pop() {
            if std::mem::replace(&mut is_placed[block.position()], true) {
                return refuse("early join", block);
            }
            tree[region].nodes.push(Node::Code(Code::of(function, block)));
            // The region in which each of the block's edges is taken.
            let edges = match (function.merge(block), function.terminator(block)) {
                (Some(Merge::Loop { .. }), _) => return refuse("loop", block),
                (Some(Merge::Selection { merge }), Terminator::Conditional) => {
                    let selection =
                        tree.add_construct(region, Kind::Selection { header: block, split: false });
                    let (body, arms) =
                        (tree[selection].body, vec![tree.add_region(), tree.add_region()]);
                    tree[body].end = End::Branch { block, arms: arms.clone() };
                    merge_of[merge.position()] = Some(selection);
                    work.extend(function.is_reachable(merge).then_some((region, merge)));
                    arms
                }
                (_, Terminator::Conditional | Terminator::Switch) => {
                    return refuse("other branch", block);
                }
                (_, Terminator::Branch) => vec![region],
                (_, Terminator::Stop) => {
                    tree[region].end = End::Stop(block);
                    continue;
                }
            };
            for (region, &to) in edges.into_iter().zip(function.successors(block)) {
                let args = Arg::along(function, block, to);
                if let Some(selection) = merge_of[to.position()] {
                    tree[region].end = End::Exit(Exit { target: Target::Leave(selection), args });
                } else {
                    tree[region].nodes.push(Node::Pass(args));
                    work.push((region, to));
                }
            }
        }
        Ok(tree)
    }
}

fn main() -> anyhow::Result<()> {
    let sweep =
        Sweep::new(std::env::args_os().skip(1)).structurizer(Version::Scoped).structurizer(IfsOnly);
    for run in sweep.run("spvsweep.db")? {
        println!("{}: {} of {} functions pass", run.label, run.passed, run.functions);
    }
    Ok(())
}
