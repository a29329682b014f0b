//! The decorations and debug names of a module.

use rspirv::spirv::{Decoration, Op};
use rustc_hash::FxHashMap;

use super::shader::{Instruction, known, string};

/// Groups multiply them.
const MAX_DECORATIONS: usize = 1 << 21;

/// An id, or a member of it.
type Target = (u32, Option<u32>);

#[derive(Default)]
pub(super) struct Decorations {
    /// By target and decoration, its first operand, or 0.
    operands: FxHashMap<(Target, u32), u32>,
    names: FxHashMap<u32, String>,
}

impl Decorations {
    /// `None` if there are too many.
    pub(super) fn of(globals: &[Instruction]) -> Option<Self> {
        let (mut all, mut count) = (Self::default(), 0);
        let mut groups: FxHashMap<u32, Vec<(u32, u32)>> = FxHashMap::default();
        for (op, operands) in known(globals) {
            if let (Op::DecorationGroup, &[group]) = (op, operands) {
                groups.insert(group, Vec::new());
            }
        }
        for (op, operands) in known(globals) {
            let (group, targets) = match (op, operands) {
                (Op::Name, &[id, ref name @ ..]) => {
                    all.names.insert(id, string(name).0);
                    continue;
                }
                (Op::Decorate, &[id, decoration, ref rest @ ..]) => {
                    let operand = rest.first().copied().unwrap_or(0);
                    all.operands.insert(((id, None), decoration), operand);
                    groups.entry(id).and_modify(|group| group.push((decoration, operand)));
                    continue;
                }
                (Op::MemberDecorate, &[id, member, decoration, ref rest @ ..]) => {
                    all.operands.insert(
                        ((id, Some(member)), decoration),
                        rest.first().copied().unwrap_or(0),
                    );
                    continue;
                }
                (Op::GroupDecorate, [group, targets @ ..]) => (group, targets.chunks(1)),
                (Op::GroupMemberDecorate, [group, targets @ ..]) => (group, targets.chunks(2)),
                _ => continue,
            };
            let group = groups.get(group).map_or(&[][..], Vec::as_slice);
            count =
                Some(count + group.len() * targets.len()).filter(|&it| it <= MAX_DECORATIONS)?;
            for target in targets {
                for &(decoration, operand) in group {
                    all.operands.insert(((target[0], target.get(1).copied()), decoration), operand);
                }
            }
        }
        Some(all)
    }

    pub(super) fn get(&self, id: u32, decoration: Decoration) -> Option<u32> {
        self.of_target((id, None), decoration)
    }

    pub(super) fn of_target(&self, target: Target, decoration: Decoration) -> Option<u32> {
        self.operands.get(&(target, decoration as u32)).copied()
    }

    pub(super) fn name(&self, id: u32) -> &str {
        self.names.get(&id).map_or("", String::as_str)
    }
}
