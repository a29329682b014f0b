//! A structurizer that runs in this process, and whose tree the verifier judges.

use std::ops::Deref;
use std::path::Path;

use super::{Error, Examination, Reception, Subject, shell};
use crate::case::Case;
use crate::flow::Function;
use crate::interrupt;
use crate::outcome::Outcome;
use crate::structurize::{self, Structurizer};

/// Holds the structurizer by a box or by a reference.
pub(crate) struct InProcess<P>(pub(crate) P);

impl<P: Deref<Target: Structurizer> + Send + Sync> Subject for InProcess<P> {
    fn receive(&self, function: &Function) -> Reception {
        Reception::Judged(structurize::judge(&*self.0, function))
    }

    fn judge(&self, cases: &[&Case]) -> Result<Vec<Outcome>, Error> {
        let judge = |case: &&Case| case.with_function(|it| structurize::judge(&*self.0, it));
        if interrupt::requested() {
            Err(Error::Interrupted)
        } else {
            Ok(cases.iter().map(judge).collect())
        }
    }

    fn examine(&self, function: &Function) -> Result<Examination, Error> {
        Ok(Examination::Tree(structurize::examine(&*self.0, function)))
    }

    fn command_lines(&self, _: &Case, file: &Path) -> Vec<String> {
        vec![shell(&["spvsweep", "show", &file.to_string_lossy(), "-s", self.0.name()])]
    }
}
