//! Finds what each loaded scalar is used as, which a device should draw in place of what its type says.
//!
//! Shaders that were translated from Direct3D load everything as one type, and cast it. A float's
//! bits make a hopeless bound for a loop, and a small integer's a denormal.

use crate::interpret::Arithmetic;
use crate::interpret::program::{Program, Space, Step};
use crate::interpret::value::Kind;

impl Program {
    /// The first use in the order of the code decides, unless a later one takes it as an address.
    pub(crate) fn retype_loads(&mut self) {
        // For each slot, the load whose result it holds, and the one that it would be an address from.
        let mut loads: Vec<Option<usize>> = vec![None; self.image.len()];
        let mut bases = loads.clone();
        let mut kinds: Vec<Option<Kind>> = vec![None; self.steps.len()];
        for (at, &step) in self.steps.iter().enumerate() {
            let (mut used_as, mut moved) = (None, None);
            match step {
                Step::Load { to, pointer, offset, space: Space::Lane, .. } => {
                    moved = self.variable(pointer, offset).map(|from| (to, from));
                }
                Step::Store { pointer, offset, from, space: Space::Lane, .. } => {
                    moved = self.variable(pointer, offset).map(|to| (to, from));
                }
                Step::Copy { to, from } | Step::Select { to, if_true: from, .. } => {
                    moved = Some((to, from))
                }
                Step::Load { to, .. } => {
                    (loads[to as usize], bases[to as usize]) = (Some(at), Some(at))
                }
                Step::Float { op, .. } => {
                    used_as = Some(if op.takes_integer() { Kind::Unsigned } else { Kind::Float })
                }
                Step::Compute { to, op, left, .. } => {
                    used_as = Some(Kind::Unsigned);
                    if matches!(op, Arithmetic::Add | Arithmetic::Or | Arithmetic::Extend) {
                        bases[to as usize] = bases[left as usize];
                    }
                }
                Step::Index { to, base, .. } => {
                    (used_as, bases[to as usize]) = (Some(Kind::Unsigned), bases[base as usize])
                }
                Step::Switch { .. } => used_as = Some(Kind::Unsigned),
                _ => {}
            }
            if let Some((to, from)) = moved {
                (loads[to as usize], bases[to as usize]) =
                    (loads[from as usize], bases[from as usize]);
            }
            for load in
                step.operands().into_iter().flatten().filter_map(|slot| loads[slot as usize])
            {
                kinds[load] = kinds[load].or(used_as);
            }
            if let Step::Load { pointer, space: Space::Physical, .. }
            | Step::Store { pointer, space: Space::Physical, .. } = step
                && let Some(load) = bases[pointer as usize]
            {
                kinds[load] = Some(Kind::Pointer);
            }
        }
        for (step, kind) in self.steps.iter_mut().zip(kinds) {
            if let (Step::Load { scalar, .. }, Some(kind)) = (step, kind) {
                scalar.kind = match (scalar.kind, kind) {
                    (Kind::Float, Kind::Unsigned | Kind::Pointer) => kind,
                    (Kind::Unsigned | Kind::Signed, Kind::Float | Kind::Pointer)
                        if scalar.bits >= 16 =>
                    {
                        kind
                    }
                    _ => scalar.kind,
                };
            }
        }
    }
}
