//! Removing runs and renaming labels.

use super::runs::is_id;
use super::{Claim, Error, Run, Store, check_label, sql};

impl Store {
    /// Removes the named runs, and whatever only they refer to. Removes none if any name is wrong.
    pub(crate) fn remove_runs(&self, names: &[String]) -> Result<Vec<Run>, Error> {
        self.write(|| {
            let runs: Result<Vec<Run>, Error> = names.iter().map(|name| self.run(name)).collect();
            let mut runs = runs?;
            runs.sort_by_key(|run| run.id);
            runs.dedup();
            let mut claims: Vec<Claim> = Vec::new();
            for run in &runs {
                let claimed = claims.iter().any(|claim| claim.sweep == run.sweep);
                if !run.is_finished() && !claimed {
                    claims.push(self.claim(run.sweep)?.ok_or(Error::InUse(run.id))?);
                }
                self.script(sql!("runs", "remove"), run.id)?;
            }
            self.connection
                .execute_batch(sql!("runs", "remove_unused"))
                .map_err(|e| self.error(e))?;
            Ok(runs)
        })
    }

    /// Gives a new label to the run with this id, or to every run with this label. Returns them as
    /// they were.
    pub(crate) fn rename(&self, name: &str, label: &str) -> Result<Vec<Run>, Error> {
        check_label(label)?;
        self.write(|| {
            let (named, all) = (self.run(name)?, self.runs()?);
            let chosen = |run: &Run| if is_id(name) { *run == named } else { run.label == name };
            let (renamed, others): (Vec<Run>, Vec<Run>) = all.into_iter().partition(chosen);
            for run in &renamed {
                if let Some(twin) =
                    others.iter().find(|it| it.sweep == run.sweep && it.label == label)
                {
                    return Err(Error::LabelTaken { run: run.id, twin: twin.id });
                }
                self.execute(sql!("runs", "set_label"), (run.id, label))?;
            }
            Ok(renamed)
        })
    }
}
