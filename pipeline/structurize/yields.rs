//! Makes constructs yield the values that are used outside them.

use crate::flow::Function;
use crate::index::{IndexVec, Sets};
use crate::spirv::{Block, Use};
use crate::tree::{ConstructId, Event, Kind, Tree};

/// Has each such value yielded by the outermost construct that it must get out of.
pub(super) fn add(function: &Function, tree: &mut Tree) {
    if tree.constructs.len() == 0 {
        return;
    }
    let mut escapes = escapes(function, tree);
    // A later use lies as far out as an earlier one, or further, so the last decides.
    escapes.reverse();
    escapes.sort_by_key(|(used, _)| used.defined_at);
    escapes.dedup_by_key(|(used, _)| used.defined_at);
    for (used, construct) in escapes {
        tree[construct].yields.push(used.value);
    }
}

/// In program order, each use of a value from a closed construct, with the outermost such one.
fn escapes(function: &Function, tree: &Tree) -> Vec<(Use, ConstructId)> {
    let hides = |construct: ConstructId| match tree[construct].kind {
        Kind::Selection { header, .. } | Kind::Loop { header, .. } => function.is_reachable(header),
        _ => false,
    };
    let mut homes: IndexVec<Block, Option<ConstructId>> =
        IndexVec::filled(function.block_count(), None);
    let mut is_closed = IndexVec::filled(tree.constructs.len(), false);
    let mut outermost_closed = Sets::new(tree.constructs.len());
    // Each open construct, with where its closed children start in `children`.
    let (mut open, mut children) = (Vec::new(), Vec::new());
    let mut escapes = Vec::new();
    tree.events().for_each(|event| match event {
        Event::Open(construct) if hides(construct) => open.push((construct, children.len())),
        Event::Close(construct) if hides(construct) => {
            let first_child = open.pop().map_or(0, |(_, first_child)| first_child);
            children
                .drain(first_child..)
                .for_each(|child| outermost_closed.attach(child, construct));
            children.push(construct);
            is_closed[construct] = true;
        }
        Event::Code(code) if function.is_reachable(code.block()) => {
            homes[code.block()] = open.last().map(|&(construct, _)| construct);
            let hider = |used: &Use| homes[used.defined_in].filter(|&home| is_closed[home]);
            function
                .all_uses(code.block())
                .filter_map(|used| Some((used, hider(&used)?)))
                .for_each(|(used, home)| escapes.push((used, outermost_closed.root(home))));
        }
        _ => {}
    });
    escapes
}
