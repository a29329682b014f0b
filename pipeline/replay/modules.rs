//! Reads a stored module back out of its dump, since the store keeps no shader bytes.

use std::collections::HashSet;
use std::path::Path;

use crate::case::Case;
use crate::corpus::{self, Digest, FindError, Pick};
use crate::spirv::{Invalid, Module, unstructured};
use crate::store::{self, Run, RunId, Store};

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Store(#[from] store::Error),
    #[error("no copy of module {0:.12} is recorded")]
    NoCopy(Digest),
    #[error("module {digest:.12} is no longer where it was swept: {first}")]
    Moved { digest: Digest, first: FindError },
    #[error(transparent)]
    Invalid(#[from] Invalid),
}

/// The first copy that still has this digest.
pub(crate) fn reread(store: &Store, digest: Digest, run: Option<RunId>) -> Result<Pick, Error> {
    let mut first = None;
    let mut tried = HashSet::new();
    for source in store.sources(&digest.to_string(), run)? {
        // The path as typed still leads there if the dump and the store have moved together.
        for path in [source.absolute.as_path(), Path::new(&source.path)] {
            let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
            if tried.insert((real.clone(), source.member.clone())) {
                let member = source.member.as_deref();
                match corpus::find(path, member, digest) {
                    Ok(words) => return Ok(Pick::new(words, digest, real, &source.path, member)),
                    Err(error) => first = first.or(Some(error)),
                }
            }
        }
    }
    Err(first.map_or(Error::NoCopy(digest), |first| Error::Moved { digest, first }))
}

/// The same, as the run's tool gets it whole.
pub(crate) fn reread_case(store: &Store, digest: Digest, run: Option<&Run>) -> Result<Case, Error> {
    let words = reread(store, digest, run.map(|run| run.id))?.words;
    let words = unstructured::strip_if(run.is_some_and(|run| run.unstructured), &words);
    Ok(Case::of_module(&Module::parse(&words)?)?)
}
