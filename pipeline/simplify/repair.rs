//! Mends what an edit leaves: blocks that nothing leads to, stale phis, and uses of what has gone.

use rspirv::spirv::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use super::control::reachable;
use super::draft::{Draft, Line};
use super::unused::is_group;

/// `spared` are the labels of blocks that stay though they are dead.
pub(super) fn repair(draft: &mut Draft, spared: &FxHashSet<u32>) {
    drop_dead_blocks(draft, spared);
    fit_phis(draft);
    while drop_stale_uses(draft) {}
}

/// One that a merge instruction still names is only emptied.
fn drop_dead_blocks(draft: &mut Draft, spared: &FxHashSet<u32>) {
    let (kept, blocks, mut stubs) =
        (reachable(draft, spared), draft.blocks(), FxHashMap::default());
    for block in &blocks {
        let label = draft.lines[block.start].word(0);
        if let Some(merge) = draft.merge_before(block.end - 1).filter(|_| kept.contains(&label)) {
            let merge = &draft.lines[merge];
            stubs.insert(merge.word(0), Line::of_ids(Op::Unreachable, &[]));
            stubs.extend(
                merge.uses().nth(1).map(|target| (target, Line::of_ids(Op::Branch, &[label]))),
            );
        }
    }
    for block in blocks {
        let label = draft.lines[block.start].word(0);
        if !kept.contains(&label) {
            draft.lines[block.clone()].iter_mut().for_each(Line::remove);
            if let Some(terminator) = stubs.remove(&label) {
                (draft.lines[block.start], draft.lines[block.end - 1]) =
                    (Line::label(label), terminator);
            }
        }
    }
}

fn fit_phis(draft: &mut Draft) {
    let (blocks, mut predecessors) = (draft.blocks(), FxHashMap::<u32, Vec<u32>>::default());
    for block in &blocks {
        let label = draft.lines[block.start].word(0);
        for target in draft.lines[block.end - 1].targets() {
            let known = predecessors.entry(target).or_default();
            known.extend((known.last() != Some(&label)).then_some(label));
        }
    }
    for block in blocks {
        let ways_in = predecessors.remove(&draft.lines[block.start].word(0)).unwrap_or_default();
        for at in block {
            if !draft.lines[at].is(Op::Phi) {
                continue;
            }
            let mut inputs = draft.lines[at].words[2..].as_chunks::<2>().0.to_vec();
            inputs.retain(|[_, parent]| ways_in.contains(parent));
            for &parent in &ways_in {
                if inputs.iter().all(|input| input[1] != parent) {
                    inputs.push([draft.simple(draft.lines[at].word(0), true).unwrap_or(0), parent]);
                }
            }
            draft.lines[at].is_removed = inputs.is_empty();
            draft.lines[at].set_ids(2, inputs.concat());
        }
    }
}

/// A value that has gone becomes a constant. What uses any other id that has gone goes too. Returns
/// whether anything did.
fn drop_stale_uses(draft: &mut Draft) -> bool {
    let mut defined: FxHashSet<u32> =
        draft.lines.iter().chain(&draft.constants).filter_map(Line::result).collect();
    let mut has_removed = false;
    for at in 0..draft.lines.len() {
        let line = &mut draft.lines[at];
        if line.is_removed || line.uses().all(|id| defined.contains(&id)) {
            continue;
        } else if line.is(Op::EntryPoint) || is_group(line) {
            let (first, width) =
                (line.ids[1..].first().copied(), 1 + usize::from(line.is(Op::GroupMemberDecorate)));
            let listed = line.words.split_off(first.unwrap_or(line.words.len()));
            line.ids.truncate(1);
            for item in listed.chunks(width).filter(|item| defined.contains(&item[0])) {
                line.ids.push(line.words.len());
                line.words.extend(item);
            }
            continue;
        }
        let (takes_constants, result) = (line.is_in_block && !line.is_debug, line.result());
        for word in line.ids.clone() {
            let id = draft.lines[at].words[word];
            if defined.contains(&id) {
                continue;
            }
            // A global or a function that has gone was unused, and so is its user.
            let is_global = draft.globals.contains_key(&id)
                || draft.lines[at].is(Op::FunctionCall) && word == 2;
            let ty = draft
                .types
                .get(&id)
                .copied()
                .filter(|ty| takes_constants && !is_global && defined.contains(ty));
            if let Some(constant) = ty.and_then(|ty| draft.simple(ty, true)) {
                draft.lines[at].words[word] = constant;
                defined.insert(constant);
            } else {
                draft.lines[at].remove();
                has_removed |= result.is_some_and(|result| defined.remove(&result));
                break;
            }
        }
    }
    has_removed
}
