//! The parallel run. Readers find modules and judge what they can at once, other threads run the
//! tools, and the calling thread writes the store.
//!
//! A file's `FileDone` is sent after all else that it gave, and the channel keeps that order, so a
//! commit at any point leaves a state from which the sweep can go on.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;

use crossbeam_channel::{Receiver, Sender};
use rustc_hash::FxHashSet;

use super::games::{Namer, Naming};
use super::inputs::{self, Inputs, Visit};
use super::judge::{Contender, Judges, Verdicts};
use super::progress::Progress;
use super::queue::{Batch, Lane, Queue};
use super::start::Started;
use super::{Error, Sweep, writer};
use crate::corpus::{self, Digest, Found, Reason, Sink, Skipped};
use crate::interrupt;
use crate::store::{
    Committed, Extent, FunctionRows, InputFile, Record, Shard, Store, StoredSkeleton, Trial,
};
use crate::subject::{self, Origin};

/// Workers wait when this many records are unwritten, which bounds the sweep's memory.
const QUEUED_RECORDS: usize = 2048;

/// Reads and judges everything, and marks the runs finished unless something stops it.
pub(super) fn sweep(sweep: &Sweep, store: &Store, started: Started) -> Result<(), Error> {
    let Started { claim, resumed, roots, contenders, readers, runners } = started;
    let mut inputs = Inputs::new(roots, store);
    let committed = if resumed { inputs.resume(store, claim.sweep)? } else { Committed::default() };
    let mut lanes = Vec::new();
    for Contender { run, subject, .. } in contenders.iter().filter(|it| it.origin == Origin::Tool) {
        lanes.push((*run, Lane::new(store.tried(*run)?, subject.batch_size())));
    }
    let (queue, batches) = Queue::new(lanes, readers.current_num_threads());
    let shared = Shared {
        contenders,
        options: corpus::Options { carve: sweep.carve },
        namer: Namer::new(&sweep.games, &sweep.paths),
        shard: sweep.shard,
        seen: Mutex::new(committed.modules),
        done_functions: committed.functions,
        corpus_sum: committed.corpus_sum.into(),
        failure: OnceLock::new(),
        progress: Progress::default(),
    };

    let (records, received) = crossbeam_channel::bounded(QUEUED_RECORDS);
    let workers = Workers { shared: &shared, records };
    let writer = thread::current();
    let work = || {
        thread::scope(|threads| {
            if let Some(runners) = runners {
                let (workers, writer) = (workers.clone(), &writer);
                threads.spawn(move || {
                    runners.install(|| workers.run_tools(batches));
                    writer.unpark();
                });
            }
            readers.in_place_scope(|scope| {
                scope.spawn(|_| {
                    workers.read_all(&inputs, queue);
                    writer.unpark();
                });
                let mut recorder = store.recorder(claim.sweep)?;
                writer::drain(received, &mut recorder).map(|()| recorder)
            })
        })
    };
    let mut recorder = match sweep.progress {
        true => crate::progress::shown(shared.progress.status(&inputs), work)?,
        false => work()?,
    };

    for (contender, entry) in shared.contenders.iter().zip(&sweep.entries) {
        let warning = subject::warning(&*contender.subject, &entry.label);
        warning.iter().filter(|_| !contender.has_warned).for_each(|it| (sweep.notify)(it));
    }
    match shared.failure.into_inner() {
        None => Ok(recorder.finish(shared.corpus_sum.into_inner(), resumed)?),
        Some(failure) => {
            recorder.commit()?;
            Err(failure)
        }
    }
}

/// What the workers share.
struct Shared<'s> {
    contenders: Vec<Contender<'s>>,
    options: corpus::Options,
    namer: Namer<'s>,
    shard: Option<Shard>,
    /// The modules that are judged or being judged, by [`Committed::key`].
    seen: Mutex<FxHashSet<u128>>,
    done_functions: FxHashSet<(Digest, Option<u32>)>,
    corpus_sum: AtomicI64,
    /// Set by whoever leaves any work undone, so the runs are whole exactly when it is empty.
    failure: OnceLock<Error>,
    progress: Progress,
}

#[derive(Clone)]
struct Workers<'a> {
    shared: &'a Shared<'a>,
    records: Sender<Record>,
}

impl Workers<'_> {
    /// Each thread of the pool takes files until there are none, and then helps with the others'.
    fn read_all(self, inputs: &Inputs, queue: Queue) {
        let judges = Judges { contenders: &self.shared.contenders, queue: &queue };
        let visits = Mutex::new(inputs.visits().fuse());
        let next = || visits.lock().ok()?.next();
        rayon::broadcast(|_| {
            while let Some(visit) = next().filter(|_| !self.stopped()) {
                self.read(visit, &judges);
                self.shared.progress.file_done();
            }
        });
        queue.close();
    }

    /// Likewise with batches, so that the last one is not left to a single thread.
    fn run_tools(self, batches: Receiver<Batch>) {
        rayon::broadcast(|_| self.take_batches(&batches));
    }

    fn take_batches(&self, batches: &Receiver<Batch>) {
        for Batch { run, members } in batches.iter().take_while(|_| !self.stopped()) {
            let contender = self.shared.contenders.iter().find(|contender| contender.run == run);
            let subject = &contender.expect("a lane is a run's").subject;
            let outcomes = match subject.judge(&Vec::from_iter(members.iter().map(|it| &*it.0))) {
                Ok(outcomes) => outcomes,
                Err(error) => return self.fail(error.into()),
            };
            self.shared.progress.skeletons_done(members.len());
            for ((case, motifs), outcome) in members.iter().zip(outcomes) {
                let stored = motifs.map(|motifs| StoredSkeleton::new(case, motifs));
                let trial =
                    Trial { run, skeleton: case.digest(), stored, outcome, is_reused: false };
                self.send(Record::Trial(trial.into()));
            }
        }
    }

    fn read(&self, (file, entry): Visit, judges: &Judges) {
        let naming = |input| self.shared.namer.naming(&file, input);
        let sink = FileSink {
            naming: entry.as_ref().map_or(Naming::AsFound, naming),
            workers: self,
            judges,
            file,
            corpus_sum: 0.into(),
            worth_retrying: false.into(),
        };
        let input = match entry {
            Ok(input) => input,
            Err(skipped) => return sink.skipped(skipped),
        };
        let stamp = inputs::settled_stamp(&sink.file, &input);
        if corpus::read(&input, &self.shared.options, &sink).is_err() {
            return;
        }
        let corpus_sum = sink.corpus_sum.into_inner();
        self.shared.corpus_sum.fetch_add(corpus_sum, Relaxed);
        if let Some(stamp) = stamp.filter(|_| !sink.worth_retrying.into_inner()) {
            self.send(Record::FileDone { file: sink.file, stamp, corpus_sum });
        }
    }

    /// Sends nothing once the sweep is stopping: a signal meant for us may have hit a tool too, and
    /// a file or module that was cut short must not be marked as done.
    fn send(&self, record: Record) {
        if !self.stopped() && self.records.send(record).is_err() {
            // The writer has failed, and its error is the one that is reported.
            self.fail(Error::Interrupted);
        }
    }

    fn fail(&self, error: Error) {
        self.shared.failure.get_or_init(|| error);
    }

    /// Whoever is told to stop leaves work undone, so being told is what fails the sweep.
    fn stopped(&self) -> bool {
        if interrupt::requested() {
            self.fail(Error::Interrupted);
        }
        self.shared.failure.get().is_some()
    }
}

/// Takes what one file holds.
struct FileSink<'a> {
    workers: &'a Workers<'a>,
    judges: &'a Judges<'a>,
    file: Arc<InputFile>,
    naming: Naming,
    /// A checksum of its modules, in any order and any shard, by which `merge` knows that shards
    /// saw the same inputs, and that the user gave them the same games.
    corpus_sum: AtomicI64,
    /// Whether a read failed, as it may not next time.
    worth_retrying: AtomicBool,
}

impl Sink for FileSink<'_> {
    fn module(&self, found: Found<'_>) {
        let Found { words, member, game } = found;
        let Self { workers, file, .. } = self;
        let digest = Digest::of(words);
        let key = Committed::key(digest);
        let renamed = self.naming.game(found).filter(|own| own != game);
        let counted = renamed.as_ref().map_or(key, |own| {
            Committed::key(Digest(blake3::keyed_hash(&digest.0, own.as_bytes()).into()))
        });
        self.corpus_sum.fetch_add(counted as i64, Relaxed);
        if workers.shared.shard.is_some_and(|shard| !shard.holds(digest)) {
            return;
        }
        let (member, game) =
            (member.map(str::to_owned), renamed.unwrap_or_else(|| game.to_owned()));
        workers.send(Record::Copy { file: Arc::clone(file), digest, member, game });
        let is_first = workers.shared.seen.lock().expect("inserting cannot panic").insert(key);
        if is_first {
            self.judges.module(words, &ModuleSink { workers, digest });
        }
    }

    fn skipped(&self, Skipped { member, reason, detail, .. }: Skipped) {
        self.worth_retrying.fetch_or(reason == Reason::Unreadable, Relaxed);
        self.workers.send(Record::Skip { file: Arc::clone(&self.file), member, reason, detail });
    }

    fn stopped(&self) -> bool {
        self.workers.stopped()
    }
}

/// Takes one module's outcomes.
struct ModuleSink<'a> {
    workers: &'a Workers<'a>,
    digest: Digest,
}

impl Verdicts for ModuleSink<'_> {
    fn wants(&self, function: Option<u32>) -> bool {
        !self.workers.stopped()
            && !self.workers.shared.done_functions.contains(&(self.digest, function))
    }

    fn take(&self, functions: Vec<FunctionRows>, extent: Extent) {
        self.workers.shared.progress.functions_done(functions.len());
        self.workers.send(Record::Outcomes { digest: self.digest, functions, extent });
    }
}
