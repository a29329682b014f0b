//! What all the runs of a real shader's entry point have shown.

use std::collections::{BTreeMap, BTreeSet};

use rspirv::spirv::Op;

use super::effects::is_telling;
use crate::case::Footprint;
use crate::check::difference::{ends, name};
use crate::interpret::{Destination, Ending};

#[derive(Default)]
pub(super) struct Record {
    pub(super) written: BTreeSet<Destination>,
    /// Where a kept run has left a defined result.
    defined: BTreeSet<Destination>,
    /// How many runs have left one.
    pub(super) results: usize,
    pub(super) unsupported: Option<u16>,
    /// How many runs were dropped for each ending.
    dropped: BTreeMap<String, u32>,
}

impl Record {
    /// Why that is too little for an `ok`, as the rest of a sentence about the module.
    pub(super) fn shortfall(&self, has_scenario: bool) -> Option<String> {
        if self.unsupported == Some(Op::TypeArray as u16) {
            return Some("uses an array that is nested too deeply, or has no valid length with the default constants".to_owned());
        } else if let Some(opcode) = self.unsupported {
            return Some(format!("uses {}, which the check cannot follow", name(opcode)));
        } else if self.results > 0
            || has_scenario && self.written.is_empty() && self.dropped.is_empty()
        {
            return None;
        }
        let commonest = self.dropped.iter().max_by_key(|&(_, count)| count);
        let why = commonest.map_or(String::new(), |(ending, _)| format!(": it {ending}"));
        Some(format!("has no defined result on the inputs that were tried{why}"))
    }

    /// `None` if the run is of no use. Else whether it has a defined result where none had one before.
    pub(super) fn take_in(&mut self, footprint: &Footprint) -> Option<bool> {
        let run = footprint.run;
        if let Ending::Unsupported(opcode) = run.ending {
            self.unsupported = Some(opcode);
        }
        if !run.ending.is_proper() {
            let ending = if matches!(run.ending, Ending::OutOfFuel | Ending::OutOfMemory) {
                "spends its budget".to_owned()
            } else {
                ends(run.ending, 0)
            };
            *self.dropped.entry(ending).or_default() += 1;
            return None;
        }
        let (known, mut has_result, mut writes) = (self.defined.len(), false, false);
        for effect in &footprint.effects {
            let Some(destination) = effect.place.area.destination() else { continue };
            self.written.insert(destination);
            writes = true;
            if is_telling(effect.scalar, effect.value) {
                self.defined.insert(destination);
                has_result = true;
            }
        }
        self.results += usize::from(has_result);
        (has_result || !writes).then_some(self.defined.len() > known)
    }
}
