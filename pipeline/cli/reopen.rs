//! Opens the structurizer of a stored run again.

use anyhow::{Context, bail, ensure};

use super::Globals;
use crate::check;
use crate::store::{Run, Store};
use crate::subject::{Catalog, Options, Subject};

/// An external tool must still be what it was, and gets the limits that it had.
pub(super) fn reopen(
    store: &Store,
    run: &Run,
    globals: &Globals,
) -> anyhow::Result<Box<dyn Subject>> {
    let (id, spec) = (run.id, &run.structurizer);
    let Some(swept) = store.tool(id)? else {
        ensure!(
            Catalog::is_built_in(spec),
            "run {id} is of `{spec}`, which only the program that swept it has"
        );
        return Ok(globals.catalog().open(spec, Options::default())?);
    };
    let options = swept.options().filter(|_| swept.check == check::VERSION);
    let options = options
        .with_context(|| format!("run {id} was judged by another release's check: sweep again"))?;
    let subject = globals.catalog().open(spec, options)?;
    if let Some(change) = subject.identity().and_then(|now| swept.change(now)) {
        bail!("`{spec}` is no longer the tool that run {id} swept: {change}. Sweep again");
    }
    Ok(subject)
}
