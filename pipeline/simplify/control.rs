//! Edits of branches and blocks. They leave dead blocks and stale phis for the repair.

use rspirv::spirv::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::{Draft, Line};

pub(super) fn is_decision(line: &Line) -> bool {
    line.is(Op::BranchConditional) || line.is(Op::Switch)
}

/// The labels of the blocks that can be reached from the start of their function, or from `roots`.
pub(super) fn reachable(draft: &Draft, roots: &FxHashSet<u32>) -> FxHashSet<u32> {
    let (mut terminators, mut waiting) = (FxHashMap::default(), Vec::new());
    for block in draft.blocks() {
        let label = draft.lines[block.start].word(0);
        terminators.insert(label, &draft.lines[block.end - 1]);
        let previous = draft.previous(block.start).map(|at| &draft.lines[at]);
        if roots.contains(&label)
            || previous.is_some_and(|it| it.is(Op::Function) || it.is(Op::FunctionParameter))
        {
            waiting.push(label);
        }
    }
    let mut reached = FxHashSet::default();
    while let Some(label) = waiting.pop() {
        if let Some(terminator) = terminators.get(&label).filter(|_| reached.insert(label)) {
            waiting.extend(terminator.targets());
        }
    }
    reached
}

/// The positions of their labels.
pub(super) fn dead_blocks(draft: &Draft) -> Vec<usize> {
    let reached = reachable(draft, &FxHashSet::default());
    draft.positions(|line| line.is(Op::Label) && !reached.contains(&line.word(0)))
}

/// The positions of their terminators.
pub(super) fn headers(draft: &Draft, only_loops: bool) -> Vec<usize> {
    let is_wanted = |merge: usize| !only_loops || draft.lines[merge].is(Op::LoopMerge);
    let terminators = draft.blocks().into_iter().map(|block| block.end - 1);
    terminators.filter(|&at| draft.merge_before(at).is_some_and(is_wanted)).collect()
}

/// The header goes straight to its merge block.
pub(super) fn skip(draft: &mut Draft, terminator: usize) {
    let Some(merge) = draft.merge_before(terminator) else { return };
    draft.lines[terminator] = Line::of_ids(Op::Branch, &[draft.lines[merge].word(0)]);
    draft.lines[merge].remove();
}

pub(super) fn take_arm(draft: &mut Draft, terminator: usize, takes_last: bool) {
    let targets = Vec::from_iter(draft.lines[terminator].targets());
    let Some(&target) = (if takes_last { targets.last() } else { targets.first() }) else { return };
    draft.lines[terminator] = Line::of_ids(Op::Branch, &[target]);
    if let Some(merge) = draft.merge_before(terminator).map(|at| &mut draft.lines[at])
        && (merge.is(Op::SelectionMerge) || merge.word(0) == target)
    {
        merge.remove();
    }
}

/// The back edge leaves the loop, and no test does.
pub(super) fn run_once(draft: &mut Draft, terminator: usize) {
    let Some(at) = draft.merge_before(terminator) else { return };
    let Some(header) = draft.label_of(at) else {
        return;
    };
    let exit = draft.lines[at].word(0);
    draft.lines[at].remove();
    for at in terminator..draft.lines.len() {
        let targets = Vec::from_iter(draft.lines[at].targets());
        if draft.lines[at].is(Op::FunctionEnd) {
            break;
        } else if targets.contains(&header) {
            draft.lines[at] = Line::of_ids(Op::Branch, &[exit]);
        } else if let Some(&stay) = targets.iter().find(|&&it| it != exit)
            && targets.contains(&exit)
            && draft.merge_before(at).is_none()
        {
            draft.lines[at] = Line::of_ids(Op::Branch, &[stay]);
        }
    }
}

/// The cases of all switches, counted in a row.
pub(super) fn cases(draft: &Draft) -> Vec<usize> {
    let switches = draft.lines.iter().filter(|line| line.is(Op::Switch));
    (0..switches.flat_map(|switch| switch.targets().skip(1)).count()).collect()
}

pub(super) fn drop_cases(draft: &mut Draft, dropped: &[usize]) {
    let mut number = 0;
    for switch in draft.lines.iter_mut().filter(|line| line.is(Op::Switch) && line.ids.len() > 2) {
        let (width, cases) = (switch.ids[2] - 1, switch.words.split_off(2));
        switch.ids.truncate(2);
        for case in cases.chunks_exact(width) {
            if dropped.binary_search(&number).is_err() {
                switch.words.extend(case);
                switch.ids.push(switch.words.len() - 1);
            }
            number += 1;
        }
    }
}

/// The labels of the blocks that are only named by one plain branch.
pub(super) fn sole_successors(draft: &Draft) -> Vec<usize> {
    let mut mentions: FxHashMap<u32, u32> = FxHashMap::default();
    for line in &draft.lines {
        for label in line.targets().chain(line.uses().filter(|_| line.is_merge())) {
            *mentions.entry(label).or_default() += 1;
        }
    }
    let is_plain = |&at: &usize| draft.lines[at].is(Op::Branch) && draft.merge_before(at).is_none();
    let targets = draft.code().filter(is_plain).map(|at| draft.lines[at].word(0));
    targets.filter(|label| mentions.get(label) == Some(&1)).map(|label| label as usize).collect()
}

/// Each of these blocks takes the place of the branch to it.
pub(super) fn merge_blocks(draft: &mut Draft, labels: &[usize]) {
    let mut renamed = FxHashMap::default();
    for &label in labels {
        let names = |op, line: &Line| line.is(op) && line.word(0) as usize == label;
        let block =
            draft.blocks().into_iter().find(|block| names(Op::Label, &draft.lines[block.start]));
        let branch = draft.lines.iter().position(|line| names(Op::Branch, line));
        let Some((block, branch)) =
            block.zip(branch).filter(|(block, branch)| *branch < block.start)
        else {
            continue;
        };
        renamed.extend(draft.label_of(branch).map(|previous| (label as u32, previous)));
        for at in [branch, block.start] {
            draft.lines[at].remove();
        }
        for phi in draft.lines[block.clone()].iter_mut().filter(|line| line.is(Op::Phi)) {
            renamed.insert(phi.word(1), phi.word(2));
            phi.remove();
        }
        draft.lines[branch..block.end].rotate_right(block.len());
    }
    draft.rename_uses(&renamed);
}
