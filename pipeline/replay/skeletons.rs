//! Gives the rows of a run their skeletons, where its sweep had no need to make them.

use std::mem;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::StoredRun;
use crate::corpus::{self, Digest, Found, Sink, Skipped};
use crate::flow::Function;
use crate::interrupt;
use crate::skeleton::Kinds;
use crate::spirv::{Module, unstructured};
use crate::store::{self, FunctionKey, InputFile, Run, Store, StoredSkeleton};
use crate::subject::Order;

/// What these give is held in memory, and then written.
const FILES_PER_COMMIT: usize = 1024;

impl StoredRun {
    /// Reads the dump again. A module that is no longer where it was swept is passed over.
    pub(crate) fn attach_skeletons(&self) -> Result<(), store::Error> {
        let Self { store, run } = self;
        if run.has_own_skeletons() || run.whole_modules || !run.is_finished() {
            return Ok(());
        }
        match store.lacking_skeletons(run)? {
            lacking if lacking.is_empty() => Ok(()),
            lacking => attach(&Store::open_existing(store.path())?, run, lacking),
        }
    }
}

fn attach(store: &Store, run: &Run, lacking: Vec<(Digest, InputFile)>) -> Result<(), store::Error> {
    // The path as typed still leads there if the dump and the store have moved together.
    let mut files: Vec<PathBuf> = Vec::from_iter(lacking.iter().map(|(_, file)| {
        Some(file.absolute())
            .filter(|it| it.exists())
            .unwrap_or_else(|| Path::new(&file.folder.prefix).join(&file.below))
    }));
    files.dedup();
    let wanted = lacking.into_iter().map(|(digest, _)| digest).collect();
    let gathered = Mutex::new(Gathered { wanted, ..Gathered::default() });
    let sink = Gatherer { gathered, unstructured: run.unstructured };
    let options = corpus::Options { carve: run.carved };
    for files in files.chunks(FILES_PER_COMMIT) {
        let inputs = files.par_iter().flat_map_iter(|file| corpus::walk(file).flatten());
        let _ = inputs.try_for_each(|input| corpus::read(&input, &options, &sink));
        let mut gathered = sink.lock();
        store.attach_skeletons(
            run,
            mem::take(&mut gathered.skeletons),
            &mem::take(&mut gathered.functions),
        )?;
    }
    Ok(())
}

#[derive(Default)]
struct Gathered {
    wanted: FxHashSet<Digest>,
    seen: FxHashSet<Digest>,
    skeletons: Vec<StoredSkeleton>,
    functions: Vec<(FunctionKey, Digest)>,
}

struct Gatherer {
    gathered: Mutex<Gathered>,
    unstructured: bool,
}

impl Gatherer {
    fn lock(&self) -> MutexGuard<'_, Gathered> {
        self.gathered.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Sink for Gatherer {
    fn module(&self, found: Found<'_>) {
        let digest = Digest::of(found.words);
        if !self.lock().wanted.remove(&digest) {
            return;
        }
        let words = unstructured::strip_if(self.unstructured, found.words);
        let Ok(module) = Module::parse(&words) else { return };
        for function in module.bodies().iter().flat_map(|body| Function::analyse(&module, body)) {
            let order = Order::new(&function, &Kinds::new());
            let Ok(case) = order.case() else { continue };
            let is_new = self.lock().seen.insert(case.digest());
            let stored = is_new.then(|| StoredSkeleton::new(&case, order.motifs(&case)));
            let mut gathered = self.lock();
            gathered.skeletons.extend(stored);
            gathered.functions.push((
                FunctionKey { module: digest, function: Some(function.id().0) },
                case.digest(),
            ));
        }
    }

    fn skipped(&self, _: Skipped) {}

    fn stopped(&self) -> bool {
        interrupt::requested()
    }
}
