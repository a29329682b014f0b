//! What `triage --since` looks at: the functions that regressed, and the run that they passed in.

use std::collections::HashMap;

use super::Globals;
use super::sides::{Pairing, Runs, Sides};
use crate::compare::{Change, Match, Provenance, Sequence, Side, compare};
use crate::plural::counted;
use crate::replay::Trust;
use crate::report::issue::Since;
use crate::report::output::note;
use crate::store::{FunctionKey, Run};
use crate::subject::Subject;

pub(super) struct Regressions {
    /// Each with whether it passed in the base, and did not just fail with less harm.
    pub(super) functions: HashMap<FunctionKey, bool>,
    base: Side,
    about: Provenance,
}

impl Regressions {
    pub(super) fn since(base: String, run: &Run, globals: &Globals) -> anyhow::Result<Self> {
        let pairing = Pairing { base_db: None, matching: Match::Digest };
        let mut sides =
            Sides::open(&Runs { base, candidate: run.id.to_string() }, &pairing, globals)?;
        sides.require_two_runs()?;
        let (mut functions, mut by_kind) = (HashMap::new(), 0);
        let comparison = compare(sides.both(), pairing.matching, Sequence::Any, |pair| {
            let entry = pair.subject();
            if pair.change() == Some(Change::Regressed) {
                let key = FunctionKey { module: entry.module.digest, function: entry.row.function };
                functions.insert(key, pair.base().is_some_and(|base| base.row.status.passes()));
                by_kind += u64::from(!entry.row.left_out.is_empty());
            }
            anyhow::Ok(())
        })?;
        if by_kind > 0 {
            note(format!(
                "no bug for the kinds that {} lost, because the tool fails on those even without control flow: \
                 `spvsweep compare` names them",
                counted(by_kind, "function")
            ));
        }
        comparison.doubts().iter().for_each(|doubt| note(format_args!("warning: {doubt}")));
        Ok(Self { functions, base: sides.base, about: comparison.base })
    }

    /// The base's structurizer. If that can no longer be run, says why.
    pub(super) fn open_base(&self, globals: &Globals) -> Option<Box<dyn Subject>> {
        let why = match self.base.stored().map(|it| it.reopen(&globals.catalog(), Trust::All)) {
            Some(Ok(subject)) => return Some(subject),
            Some(Err(error)) => format!("{:#}", anyhow::Error::from(error)),
            None => "the base is a baseline file, so its structurizer cannot be run".to_owned(),
        };
        note(format!("it is not known whether the reproducers pass in the base: {why}"));
        None
    }

    pub(super) fn earlier(&self) -> Since<'_> {
        // What follows is the version of spvsweep, which the issue has already.
        let version = self.about.tool_version.rsplit_once(", under spvsweep").map(|it| it.0);
        Since { spec: &self.about.structurizer, version }
    }
}
