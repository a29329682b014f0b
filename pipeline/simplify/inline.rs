//! Moves a function that is called once into its caller.

use rspirv::spirv::Op;
use rustc_hash::FxHashMap;

use super::draft::{Draft, Line};

/// The results of such calls.
pub(super) fn only_calls(draft: &Draft) -> Vec<usize> {
    let mut mentions: FxHashMap<u32, u32> = FxHashMap::default();
    for id in draft.lines.iter().filter(|line| !line.is_annotation()).flat_map(Line::uses) {
        *mentions.entry(id).or_default() += 1;
    }
    let calls = draft
        .lines
        .iter()
        .filter(|it| it.is(Op::FunctionCall) && mentions.get(&it.word(2)) == Some(&1));
    calls.map(|call| call.word(1) as usize).collect()
}

pub(super) fn inline(draft: &mut Draft, results: &[usize]) {
    for &result in results {
        inline_one(draft, result as u32);
    }
}

/// Only a function whose one return ends it. Its first block continues the call's, and the rest of
/// that block continues its last.
fn inline_one(draft: &mut Draft, result: u32) -> Option<()> {
    let find =
        |draft: &Draft, id: u32| draft.lines.iter().position(|line| line.result() == Some(id));
    let call = draft.lines[find(draft, result)?].clone();
    let start = find(draft, call.word(2))?;
    let end = start + draft.lines[start..].iter().position(|line| line.is(Op::FunctionEnd))?;
    let is_return = |line: &Line| line.is(Op::Return) || line.is(Op::ReturnValue);
    let first_return = start + draft.lines[start..end].iter().position(is_return)?;
    if first_return + 1 != end || (start..end).contains(&find(draft, result)?) {
        return None;
    }

    let (mut renamed, mut arguments) = (FxHashMap::default(), call.uses().skip(2));
    let (mut variables, mut body, mut labels) = (Vec::new(), Vec::new(), Vec::new());
    for line in draft.lines.drain(start..=end) {
        match line.op() {
            Some(Op::FunctionParameter) => renamed.extend(line.result().zip(arguments.next())),
            Some(Op::ReturnValue) => renamed.extend([(result, line.word(0))]),
            Some(Op::Function | Op::FunctionEnd | Op::Return) => {}
            Some(Op::Variable) => variables.push(line),
            Some(Op::Label) => {
                labels.push(line.word(0));
                body.extend((labels.len() > 1).then_some(line));
            }
            _ => body.push(line),
        }
    }
    let at = find(draft, result)?;
    let own = draft.label_of(at)?;
    if let [_, .., last] = labels[..] {
        for phi in draft.lines.iter_mut().filter(|line| line.is(Op::Phi)) {
            phi.words.iter_mut().filter(|it| **it == own).for_each(|it| *it = last);
        }
    }
    renamed.insert(*labels.first()?, own);
    draft.lines.splice(at..=at, body);
    let function = draft.lines[..at].iter().rposition(|line| line.is(Op::Function))?;
    let entry = function + draft.lines[function..].iter().position(|line| line.is(Op::Label))? + 1;
    draft.lines.splice(entry..entry, variables);
    draft.rename_uses(&renamed);
    Some(())
}
