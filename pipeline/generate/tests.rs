use fastrand::Rng;

use super::*;
use crate::case::{Case, Scope};
use crate::check;
use crate::skeleton::Motif;

#[test]
fn each_random_skeleton_is_valid() {
    for skeleton in at_random(Rng::with_seed(1)).take(1000) {
        assert!(is_well_typed(&skeleton.encode()), "{skeleton:#?}");
    }
}

#[test]
fn only_motifs_that_exclude_each_other_never_meet() {
    let shapes = pairs::cover(Rng::with_seed(1));
    assert!(shapes.iter().all(|shape| is_well_typed(&shape.skeleton.encode())));
    let all = Vec::from_iter(Motif::structured());
    let pairs = all.iter().enumerate().flat_map(|(at, &a)| all[at..].iter().map(move |&b| [a, b]));
    let lacking = pairs
        .map(Motifs::from_iter)
        .filter(|&pair| shapes.iter().all(|it| !it.motifs.has_all(pair)));
    // A function has one entry block, and one stage.
    let impossible = [
        "variable-from-if variable-from-switch",
        "terminate-invocation ray-terminator",
        "terminate-invocation mesh-terminator",
        "ray-terminator mesh-terminator",
    ];
    assert_eq!(Vec::from_iter(lacking.map(|pair| pair.to_string())), impossible);
}

#[test]
fn the_search_for_examples_ends_without_a_motif_that_does_not_turn_up() {
    let found = pairs::examples(10, &mut Rng::with_seed(1)).len();
    assert!((1..Motif::structured().count()).contains(&found), "{found}");
}

/// What is left of a graph without the order of its blocks, or of a conditional's targets.
fn essence(graph: &Graph) -> Vec<String> {
    fn describe(graph: &Graph, block: Block, depth: usize) -> String {
        let node = &graph[block];
        let each = |it| if depth == 0 { String::new() } else { describe(graph, it, depth - 1) };
        let mut targets = Vec::from_iter(node.exit.targets().iter().copied().map(each));
        let is_switch = matches!(node.exit, Exit::Switch(..));
        if !is_switch {
            targets.sort();
        }
        format!(
            "({} {is_switch} {})",
            node.declared().map(each).collect::<String>(),
            targets.concat()
        )
    }
    let mut blocks = Vec::from_iter(graph.keys().map(|it| describe(graph, it, small::MAX_BLOCKS)));
    blocks.sort();
    blocks
}

#[test]
fn the_small_shapes_hold_each_that_turns_up_at_random() {
    let small = FxHashSet::from_iter(small::graphs().map(|graph| essence(&graph)));
    let (mut random, mut seen) = (Rng::with_seed(1), FxHashSet::default());
    for _ in 0..300 {
        let mut graph = nest::nest(1, &Profile::random(&mut random), &mut random);
        for _ in 0..20 {
            let mut changed = graph.clone();
            rewire::rewire(&mut changed, &mut random);
            graph = Some(layout::nested(changed)).filter(is_valid).unwrap_or(graph);
            let is_narrow = graph.values().all(|node| node.exit.targets().len() <= 2);
            seen.extend((is_narrow && graph.len() <= small::MAX_BLOCKS).then(|| essence(&graph)));
        }
    }
    assert!(seen.len() > 50 && seen.is_subset(&small), "{} of {}", seen.len(), small.len());
}

fn is_well_typed(words: &[u32]) -> bool {
    Case::new(Scope::Skeleton, words.to_vec()).is_ok_and(|case| check::is_well_typed(&case))
}
