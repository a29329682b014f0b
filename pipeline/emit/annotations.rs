//! Keeps names and decorations in step with the ids that rebuilding dropped or copied.

use std::collections::HashMap;

use rspirv::spirv::Op;

use super::words::encode;
use crate::spirv::{HEADER_WORDS, Id, Module, unstructured};

pub(super) fn update(
    original: &Module,
    rebuilt: &Module,
    copies: &HashMap<Id, Vec<Id>>,
) -> Vec<u32> {
    let is_dropped = |id| original.definition(id).is_some() && rebuilt.definition(id).is_none();
    // The targets that take the place of one.
    let heirs = |id| {
        let copies = copies.get(&id).into_iter().flatten().copied();
        (!is_dropped(id)).then_some(id).into_iter().chain(copies)
    };
    let mut out = rebuilt.words()[..HEADER_WORDS].to_vec();
    for instruction in rebuilt.instructions() {
        let words = instruction.words();
        match instruction.op() {
            _ if unstructured::is_mark(instruction) => {}
            Some(Op::Name) if is_dropped(instruction.id(1)) => {}
            Some(Op::Decorate | Op::DecorateId | Op::DecorateString) => {
                for target in heirs(instruction.id(1)) {
                    out.extend([words[0], target.0]);
                    out.extend(&words[2..]);
                }
            }
            Some(Op::GroupDecorate) => {
                let targets: Vec<u32> =
                    words[2..].iter().flat_map(|&id| heirs(Id(id))).map(|id| id.0).collect();
                for targets in targets.chunks(usize::from(u16::MAX) - 2) {
                    out.extend(encode(Op::GroupDecorate, &[&words[1..2], targets].concat()));
                }
            }
            _ => out.extend(words),
        }
    }
    out
}
