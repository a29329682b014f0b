//! What a module can do without.

use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, Op};
use rustc_hash::FxHashMap;

use super::draft::{Draft, Line};
use super::values::is_effect;

/// The definitions that no entry point or export needs, with all of each such function.
pub(super) fn find(draft: &Draft) -> Vec<usize> {
    // By id, the lines that are needed once it is.
    let mut dependents: FxHashMap<u32, Vec<usize>> = FxHashMap::default();
    let (mut waiting, mut function) = (Vec::new(), None);
    let has_local_size = draft
        .lines
        .iter()
        .any(|it| it.is(Op::ExecutionMode) && it.word(1) == ExecutionMode::LocalSize as u32);
    for (at, line) in draft.lines.iter().enumerate() {
        function = if line.is(Op::Function) { line.result() } else { function };
        let is_structure =
            line.is(Op::Label) || line.is(Op::FunctionParameter) || line.op().is_none();
        let is_kept = line.result().is_none_or(|id| Some(id) == draft.kept);
        let is_root = is_kept || line.is_debug || is_structure || is_effect(line);
        let subject = match function {
            _ if line.is_annotation() && !is_export(line, has_local_size) => Some(line.word(0)),
            Some(function) if is_root => Some(function),
            _ => line.result().filter(|_| !is_root),
        };
        match subject {
            Some(id) => dependents.entry(id).or_default().push(at),
            None => waiting.push(at),
        }
    }
    let mut is_needed = vec![false; draft.lines.len()];
    while let Some(at) = waiting.pop() {
        let line = &draft.lines[at];
        is_needed[at] = true;
        // An entry point only lists its variables, and a group only its targets.
        let named = if line.is(Op::EntryPoint) || is_group(line) { 1 } else { usize::MAX };
        let possible = line.unknown.iter().map(|&word| line.words[word]);
        for id in line.uses().take(named).chain(possible).chain(line.result()) {
            waiting.extend(dependents.remove(&id).unwrap_or_default());
        }
    }
    (0..draft.lines.len())
        .filter(|&at| !is_needed[at] && !draft.lines[at].is_annotation())
        .collect()
}

pub(super) fn is_group(line: &Line) -> bool {
    line.is(Op::GroupDecorate) || line.is(Op::GroupMemberDecorate)
}

/// Whether the decoration makes its target matter, even if nothing uses that.
fn is_export(line: &Line, has_local_size: bool) -> bool {
    let is_workgroup_size =
        [line.word(1), line.word(2)] == [Decoration::BuiltIn as u32, BuiltIn::WorkgroupSize as u32];
    line.is(Op::Decorate)
        && (is_workgroup_size && !has_local_size
            || line.word(1) == Decoration::LinkageAttributes as u32)
}

/// Whether it is a decoration that only allows or forbids an optimization, or is there for people.
pub(super) fn is_hint(line: &Line) -> bool {
    use Decoration::*;
    let decoration = match line.op() {
        Some(Op::Decorate | Op::DecorateString) => line.word(1),
        Some(Op::MemberDecorate | Op::MemberDecorateString) => line.word(2),
        _ => return false,
    };
    let is_harmless = |it| {
        matches!(
            it,
            RelaxedPrecision | NoContraction | Invariant | Restrict | NoSignedWrap | NoUnsignedWrap
        ) || matches!(it, NonReadable | NonWritable | UserSemantic | UserTypeGOOGLE)
    };
    Decoration::from_u32(decoration).is_some_and(is_harmless)
}

pub(super) fn entry_points(draft: &Draft) -> Vec<usize> {
    Some(draft.positions(|line| line.is(Op::EntryPoint)))
        .filter(|all| all.len() > 1)
        .unwrap_or_default()
}

/// With the execution modes of their functions. One entry point always stays.
pub(super) fn drop_entry_points(draft: &mut Draft, places: &[usize]) {
    let spared = usize::from(places.len() == entry_points(draft).len());
    places[spared.min(places.len())..].iter().for_each(|&at| draft.lines[at].remove());
    let kept =
        Vec::from_iter(draft.lines.iter().filter(|it| it.is(Op::EntryPoint)).map(|it| it.word(1)));
    for mode in
        draft.lines.iter_mut().filter(|it| it.is(Op::ExecutionMode) || it.is(Op::ExecutionModeId))
    {
        mode.is_removed = !kept.contains(&mode.word(0));
    }
}
