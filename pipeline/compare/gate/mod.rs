//! Judges a comparison by a policy.

mod checks;
mod concern;
mod judge;
mod policy;
mod standing;
mod waiver;

pub(crate) use checks::{Check, Topic};
pub(crate) use concern::{Concern, Ruling};
pub(crate) use judge::{Finding, Judge, Shortfall, Verdict, WaiverUse};
pub(crate) use policy::{Budget, PassRates, Policy};
pub(crate) use standing::Standing;
pub(crate) use waiver::{Waiver, WaiverTable};
