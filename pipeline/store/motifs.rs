//! Keeps the motifs of stored skeletons up with the set that this release knows.

use super::columns::parse;
use super::{Error, Store, sql};
use crate::corpus::Digest;
use crate::flow::Function;
use crate::skeleton::{Motif, Motifs, Skeleton};

impl Store {
    /// Those that the stored skeletons were never searched for.
    pub(super) fn new_motifs(&self) -> Result<Motifs, Error> {
        let searched = Motifs::named(&self.searched_motifs()?);
        Ok(Motif::all().filter(|&motif| !searched.contains(motif)).collect())
    }

    /// Also drops from the set what only a later release knows, as new skeletons will lack that.
    pub(super) fn refresh_motifs(&self) -> Result<(), Error> {
        let all = Motifs::from_iter(Motif::all()).to_string();
        if self.searched_motifs()? == all {
            return Ok(());
        }
        self.write(|| {
            let new = self.new_motifs()?;
            for digest in self.rows(sql!("motifs", "skeletons"), [], |row| parse(row, 0))? {
                self.add_motifs(digest, new)?;
            }
            self.execute(sql!("motifs", "set_searched"), [&all])
        })
    }

    fn searched_motifs(&self) -> Result<String, Error> {
        Ok(self.rows(sql!("motifs", "searched"), [], |row| row.get(0))?.pop().unwrap_or_default())
    }

    fn add_motifs(&self, digest: Digest, new: Motifs) -> Result<(), Error> {
        let stored = self.stored_skeleton(digest)?;
        // A damaged skeleton is reported by whatever needs it.
        let Ok(case) = stored.unpack() else { return Ok(()) };
        let find = |function: &Function| Skeleton::of(function).motifs(function);
        let found = case.with_function(find).intersection(new);
        if !stored.motifs.has_all(found) {
            let names = stored.motifs.union(found).to_string();
            self.execute(sql!("motifs", "intern"), [&names])?;
            self.execute(sql!("motifs", "set"), (digest.to_string(), &names))?;
        }
        Ok(())
    }
}
