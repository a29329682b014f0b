//! The note on a function's outcome, which plays no part in a comparison.

use super::{Error, RunId, Store, sql};
use crate::corpus::Digest;

impl Store {
    /// Why it is only `accepted`, and what its skeleton had to leave out.
    pub(crate) fn note(
        &self,
        run: RunId,
        module: Digest,
        function: Option<u32>,
    ) -> Result<Option<String>, Error> {
        let key = (run, module.to_string(), function);
        Ok(self.rows(sql!("notes", "of_function"), key, |row| row.get(0))?.pop().flatten())
    }
}
