//! Which bugs of a run are new, which are known, and which known ones are gone.

use crate::replay::StoredRun;
use crate::store::{self, Bug, KnownBug, KnownState, Novelty};

/// One bug of a triage that had a folder of known bugs.
#[derive(Debug)]
pub(crate) struct Standing {
    /// `None` for a new bug.
    pub(crate) known: Option<KnownBug>,
    /// `None` for a known bug that no failure was put down to.
    pub(crate) found: Option<Bug>,
}

impl Standing {
    /// The new ones first, then those that the folder is out of date on. Empty if the triage had
    /// no such folder.
    pub(crate) fn all(StoredRun { store, run }: &StoredRun) -> Result<Vec<Self>, store::Error> {
        let (bugs, known) = (store.bugs(run.id)?, store.known_bugs(run.id)?);
        let new = bugs.iter().filter(|bug| bug.name.novelty == Some(Novelty::New));
        let mut all = Vec::from_iter(new.map(|bug| Self { known: None, found: Some(bug.clone()) }));
        for state in [KnownState::Fixed, KnownState::Changed, KnownState::Met, KnownState::NotMet] {
            for known in known.iter().filter(|known| known.state == state) {
                let found = bugs.iter().find(|bug| bug.name.known() == Some(&known.name));
                all.push(Self { known: Some(known.clone()), found: found.cloned() });
            }
        }
        Ok(all)
    }

    pub(crate) fn state(&self) -> &'static str {
        self.known.as_ref().map_or("new", |known| known.state.into())
    }

    pub(crate) fn name(&self) -> Option<&str> {
        self.known.as_ref().map(|known| known.name.as_str())
    }

    pub(crate) fn title(&self) -> Option<&str> {
        let found = self.found.as_ref().map(|bug| bug.name.title.as_str());
        found.or_else(|| self.known.as_ref()?.title.as_deref())
    }

    pub(crate) fn link(&self) -> Option<&str> {
        self.known.as_ref()?.link.as_deref()
    }
}
