//! The verifier catches every way of spoiling a good tree.

use fastrand::Rng;

use super::{arbitrary_module, for_seeds, listing, structured_module};
use crate::flow::Function;
use crate::index::Key;
use crate::outcome::{Category, Status};
use crate::spirv::{Block, Module};
use crate::structurize::{Refusal, Structurizer, Version, judge};
use crate::tree::{Arg, Code, ConstructId, End, Exit, Kind, Node, RegionId, Target, Tree};

/// Spoils the tree, or returns `None` if it has no place for this damage.
type Corruption = fn(&mut Tree, &Function, &mut Rng) -> Option<()>;

struct Given(Tree);

impl Structurizer for Given {
    fn name(&self) -> &str {
        "given"
    }

    fn structurize(&self, _: &Function) -> Result<Tree, Refusal> {
        Ok(self.0.clone())
    }
}

fn is_caught(status: Status, categories: &[Category], corrupt: Corruption) {
    let (spoiled, all) = for_seeds(200, |random| {
        let words =
            if random.bool() { structured_module(random) } else { arbitrary_module(random) };
        let module = Module::parse(&words).unwrap();
        let function = Function::analyse(&module, &module.bodies()[0]).unwrap();
        let mut tree = Version::Scoped.structurize(&function).unwrap();
        if corrupt(&mut tree, &function, random).is_none() {
            return Ok(false);
        }
        let outcome = judge(&Given(tree), &function);
        match &outcome.failure {
            Some(failure) if outcome.status == status && categories.contains(&failure.category) => {
                Ok(true)
            }
            _ => Err(format!("{outcome:?}\n{}", listing(&words))),
        }
    });
    assert!(spoiled * 20 >= all, "only {spoiled} of {all} trees could be spoiled");
}

fn is_wrong(corrupt: Corruption) {
    use Category::{WrongCode, WrongEdge, WrongNesting, WrongPhiInput};
    is_caught(Status::Wrong, &[WrongCode, WrongEdge, WrongNesting, WrongPhiInput], corrupt);
}

fn pick<T>(random: &mut Rng, items: impl Iterator<Item = T>) -> Option<T> {
    random.choice(items.collect::<Vec<_>>())
}

fn nodes(tree: &Tree) -> impl Iterator<Item = (RegionId, usize, &Node)> {
    tree.regions().flat_map(|region| {
        tree[region].nodes.iter().enumerate().map(move |(at, node)| (region, at, node))
    })
}

fn some_code(tree: &Tree, random: &mut Rng) -> Option<(RegionId, usize, Code)> {
    let code = nodes(tree).filter_map(|(region, at, node)| match *node {
        Node::Code(code) => Some((region, at, code)),
        _ => None,
    });
    pick(random, code)
}

/// Takes a block's code out of its region in two parts, neither empty.
fn halves(
    tree: &mut Tree,
    function: &Function,
    random: &mut Rng,
) -> Option<(RegionId, usize, [Node; 2])> {
    let (region, at, code) = some_code(tree, random)?;
    let (first, second) =
        code.split_at(pick(random, function.instructions(code.block()).skip(1))?.offset());
    tree[region].nodes.remove(at);
    Some((region, at, [Node::Code(first), Node::Code(second)]))
}

fn exits(tree: &mut Tree) -> impl Iterator<Item = &mut Exit> {
    tree.regions.values_mut().flat_map(|region| {
        let guards = region.nodes.iter_mut().filter_map(|node| match node {
            Node::Guard { exit, .. } => Some(exit),
            _ => None,
        });
        guards.chain(if let End::Exit(exit) = &mut region.end { Some(exit) } else { None })
    })
}

#[test]
fn splitting_a_block_in_place_is_no_damage() {
    for_seeds(100, |random| {
        let words = structured_module(random);
        let module = Module::parse(&words).unwrap();
        let function = Function::analyse(&module, &module.bodies()[0]).unwrap();
        let mut tree = Version::Scoped.structurize(&function).unwrap();
        while let Some((region, at, parts)) = halves(&mut tree, &function, random) {
            if parts.iter().any(|part| matches!(part, Node::Code(code) if code.is_empty())) {
                return Ok(false);
            }
            tree[region].nodes.splice(at..at, parts);
            assert_eq!(judge(&Given(tree.clone()), &function), judge(&Version::Scoped, &function));
        }
        Ok(true)
    });
}

#[test]
fn a_dropped_node() {
    is_wrong(|tree, _, random| {
        let (region, at, _) = pick(random, nodes(tree))?;
        tree[region].nodes.remove(at);
        Some(())
    });
}

#[test]
fn dropped_instructions() {
    is_wrong(|tree, function, random| {
        let (region, at, parts) = halves(tree, function, random)?;
        tree[region].nodes.insert(at, random.choice(parts)?);
        Some(())
    });
}

#[test]
fn a_repeated_node() {
    is_wrong(|tree, _, random| {
        // Nothing twice is nothing.
        let is_empty = |node: &Node| matches!(node, Node::Code(code) if code.is_empty());
        let (region, at, node) = pick(random, nodes(tree).filter(|(_, _, node)| !is_empty(node)))?;
        let node = node.clone();
        tree[region].nodes.insert(at, node);
        Some(())
    });
}

#[test]
fn reordered_instructions() {
    is_caught(Status::Wrong, &[Category::WrongCode], |tree, function, random| {
        let (region, at, [first, second]) = halves(tree, function, random)?;
        tree[region].nodes.splice(at..at, [second, first]);
        Some(())
    });
}

#[test]
fn reordered_blocks() {
    is_wrong(|tree, _, random| {
        let (first, second) = (some_code(tree, random)?, some_code(tree, random)?);
        tree[first.0].nodes[first.1] = Node::Code(second.2);
        tree[second.0].nodes[second.1] = Node::Code(first.2);
        (first != second).then_some(())
    });
}

#[test]
fn a_retargeted_exit() {
    is_wrong(|tree, _, random| {
        let other = pick(random, tree.constructs())?;
        let target = match &tree[other].kind {
            Kind::Loop { continuing: Some(_), .. } if random.bool() => Target::Continue(other),
            Kind::Loop { .. } if random.bool() => Target::Repeat(other),
            Kind::Dispatch { cases } => Target::Case(other, random.u32(..=cases.len() as u32)),
            _ => Target::Leave(other),
        };
        // A case of a dispatch and a loop that starts it are two names for one place.
        let untouched = tree.clone();
        let restarts = |target: Target| match (target, &untouched[target.construct()].kind) {
            (Target::Repeat(_), &Kind::Loop { header, .. }) => Some(header),
            (Target::Case(_, index), Kind::Dispatch { cases }) => {
                Some(cases.get(index as usize)?.0)
            }
            _ => None,
        };
        let differs =
            |old| old != target && restarts(old).is_none_or(|it| Some(it) != restarts(target));
        let exit = pick(random, exits(tree).filter(|exit| differs(exit.target)))?;
        exit.target = target;
        Some(())
    });
}

#[test]
fn a_loop_that_only_spins() {
    is_wrong(|tree, _, random| {
        let start = |it: ConstructId| match &tree[it].kind {
            Kind::Loop { .. } => Some((tree[it].body, Target::Repeat(it))),
            Kind::Dispatch { cases } => Some((cases[0].1, Target::Case(it, 0))),
            _ => None,
        };
        let (region, target) = pick(random, tree.constructs().filter_map(start))?;
        tree[region].nodes.clear();
        tree[region].end = End::Exit(Exit { target, args: Vec::new() });
        Some(())
    });
}

#[test]
fn swapped_arms() {
    is_wrong(|tree, function, random| {
        let branches = tree.regions.values_mut().filter_map(|region| match &mut region.end {
            End::Branch { block, arms }
                if function.successors(*block).first() != function.successors(*block).last() =>
            {
                Some(arms)
            }
            _ => None,
        });
        pick(random, branches).map(|arms| arms.reverse())
    });
}

#[test]
fn an_inverted_guard() {
    is_wrong(|tree, function, random| {
        let guards =
            tree.regions.values_mut().flat_map(|region| &mut region.nodes).filter_map(|node| {
                match node {
                    Node::Guard { block, when, .. }
                        if function.successors(*block)[0] != function.successors(*block)[1] =>
                    {
                        Some(when)
                    }
                    _ => None,
                }
            });
        pick(random, guards).map(|when| *when = !*when)
    });
}

#[test]
fn phi_inputs_swapped_between_phis() {
    is_caught(Status::Wrong, &[Category::WrongPhiInput], |tree, _, random| {
        let differ =
            |args: &[Arg]| matches!(args, [first, second, ..] if first.value != second.value);
        let args = &mut pick(random, exits(tree).filter(|exit| differ(&exit.args)))?.args;
        (args[0].value, args[1].value) = (args[1].value, args[0].value);
        Some(())
    });
}

#[test]
fn phi_inputs_swapped_between_edges() {
    is_caught(Status::Wrong, &[Category::WrongPhiInput], |tree, _, random| {
        let mut exits: Vec<_> = exits(tree).filter(|exit| !exit.args.is_empty()).collect();
        let first = exits.swap_remove(random.choice(0..exits.len())?);
        let second = exits
            .into_iter()
            .find(|it| it.args[0].phi == first.args[0].phi && it.args != first.args)?;
        std::mem::swap(&mut first.args, &mut second.args);
        Some(())
    });
}

#[test]
fn a_hidden_definition() {
    is_caught(Status::Failed, &[Category::EscapingValue], |tree, _, random| {
        let yields =
            tree.constructs.values_mut().map(|it| &mut it.yields).filter(|it| !it.is_empty());
        let yields = pick(random, yields)?;
        yields.remove(random.usize(..yields.len()));
        Some(())
    });
}

#[test]
fn a_yield_of_a_value_from_outside() {
    is_caught(Status::Wrong, &[Category::WrongNesting], |tree, function, random| {
        let first = function.instructions(function.entry()).next()?;
        let variable = function.module().is_variable(first).then(|| first.id(2))?;
        let declared =
            tree.constructs().filter(|&it| function.is_structured() && tree[it].kind != Kind::Join);
        let construct = pick(random, declared)?;
        tree[construct].yields.push(variable);
        Some(())
    });
}

#[test]
fn a_selection_turned_into_a_join() {
    is_caught(Status::Wrong, &[Category::WrongNesting], |tree, _, random| {
        let selections =
            tree.constructs.values_mut().filter(|it| matches!(it.kind, Kind::Selection { .. }));
        pick(random, selections).map(|selection| selection.kind = Kind::Join)
    });
}

#[test]
fn a_tree_that_holds_itself() {
    is_wrong(|tree, _, random| {
        let (construct, root) = (pick(random, tree.constructs())?, tree.root());
        tree[construct].body = root;
        Some(())
    });
}

#[test]
fn parts_of_another_tree_or_function() {
    is_wrong(|tree, _, random| {
        let (region, at, code) = some_code(tree, random)?;
        let foreign = [
            Node::Construct(ConstructId::new(9999)),
            Node::Code(Code { block: Block::new(9999), ..code }),
        ];
        tree[region].nodes[at] = random.choice(foreign)?;
        Some(())
    });
}
