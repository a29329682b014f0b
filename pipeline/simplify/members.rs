//! Drops the members of a struct that no access chain names. The others keep their offsets.

use rspirv::spirv::Op;
use rustc_hash::FxHashSet;

use super::draft::{Draft, Line};

/// A word that names a member of a struct.
struct Mention {
    position: usize,
    word: usize,
    structure: u32,
    member: u32,
}

fn is_chain(line: &Line) -> bool {
    line.is(Op::AccessChain) || line.is(Op::InBoundsAccessChain)
}

fn pointee(draft: &Draft, pointer: u32) -> Option<u32> {
    let (Op::TypePointer, &[_, pointee]) = draft.global(*draft.types.get(&pointer)?)? else {
        return None;
    };
    Some(pointee)
}

fn mentions(draft: &Draft) -> Vec<Mention> {
    let mut mentions = Vec::new();
    for (position, line) in
        draft.lines.iter().enumerate().filter(|(_, it)| is_chain(it) || it.is(Op::ArrayLength))
    {
        let Some(mut ty) = pointee(draft, line.word(2)) else { continue };
        for (word, &index) in line.words.iter().enumerate().skip(3) {
            let member = match draft.global(index) {
                _ if line.is(Op::ArrayLength) => index,
                Some((Op::Constant, &[member, ..])) => member,
                _ => 0,
            };
            let Some((op, parts)) = draft.global(ty) else { break };
            if op == Op::TypeStruct {
                mentions.push(Mention { position, word, structure: ty, member });
            }
            ty = parts
                .get(if op == Op::TypeStruct { member as usize } else { 0 })
                .copied()
                .unwrap_or(0);
        }
    }
    mentions
}

/// The types whose parts are reached other than by an access chain.
fn used_whole(draft: &Draft) -> FxHashSet<u32> {
    let mut waiting = Vec::new();
    for line in &draft.lines {
        waiting.extend(line.ty());
        if line.is(Op::GroupMemberDecorate) {
            waiting.extend(line.uses());
        }
        let is_plain = is_chain(line) || line.is(Op::ArrayLength) || line.is(Op::FunctionCall);
        if line.is_in_block && !is_plain {
            waiting.extend(line.uses().filter_map(|id| pointee(draft, id)));
        }
    }
    let mut whole = FxHashSet::default();
    while let Some(ty) = waiting.pop() {
        if let Some((Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray, parts)) =
            draft.global(ty)
            && whole.insert(ty)
        {
            waiting.extend(parts);
        }
    }
    whole
}

/// Each with its struct, in order. One member always stays.
pub(super) fn unused(draft: &Draft) -> Vec<(u32, u32)> {
    let named: FxHashSet<(u32, u32)> =
        mentions(draft).iter().map(|it| (it.structure, it.member)).collect();
    let (whole, mut unused) = (used_whole(draft), Vec::new());
    for line in
        draft.lines.iter().filter(|line| line.is(Op::TypeStruct) && !whole.contains(&line.word(0)))
    {
        let all = (0..line.words.len() as u32 - 1).map(|member| (line.word(0), member));
        let is_named = all.clone().any(|it| named.contains(&it));
        unused.extend(all.filter(|it| !named.contains(it)).skip(usize::from(!is_named)));
    }
    unused
}

/// `sites` are positions among the unused members.
pub(super) fn remove(draft: &mut Draft, sites: &[usize]) {
    let all = unused(draft);
    let mut gone = Vec::from_iter(sites.iter().map(|&site| all[site]));
    gone.sort_unstable();
    let renumbered = |structure: u32, member: u32| {
        let ahead = |member| gone.partition_point(|&it| it < (structure, member)) as u32;
        member - (ahead(member) - ahead(0))
    };
    for Mention { position, word, structure, member } in mentions(draft) {
        let (line, new) = (&draft.lines[position], renumbered(structure, member));
        let ty = draft.types.get(&line.words[word]).copied().filter(|_| is_chain(line));
        if new != member {
            draft.lines[position].words[word] =
                ty.map_or(new, |ty| draft.constant(Op::Constant, ty, &[new]));
        }
    }
    for line in &mut draft.lines {
        let (structure, member) = (line.word(0), line.word(1));
        match line.op() {
            Some(Op::TypeStruct) => {
                let kept = (0..)
                    .zip(&line.words[1..])
                    .filter(|&(at, _)| gone.binary_search(&(structure, at)).is_err());
                let kept = Vec::from_iter(kept.map(|(_, &ty)| ty));
                line.set_ids(1, kept);
            }
            Some(Op::MemberName | Op::MemberDecorate | Op::MemberDecorateString) => {
                line.is_removed = gone.binary_search(&(structure, member)).is_ok();
                line.words[1] = renumbered(structure, member);
            }
            _ => {}
        }
    }
}
