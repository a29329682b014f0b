//! Feeds the parsers mutations of our own samples. `docs/fuzzing.md` gives the method.
//!
//! Each test makes a fixed, seeded run. With `SPVSWEEP_FUZZ_SECONDS` set it goes on for that long
//! instead, from the seed `SPVSWEEP_FUZZ_SEED`, under caps on memory and on the time of one input.

mod mutate;

use std::collections::{BTreeMap, HashSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::mpsc::{self, TryRecvError};
use std::time::{Duration, Instant};
use std::{env, fs, process, thread};

use fastrand::Rng;

use crate::corpus::{Digest, Found, Options, Sink, Skipped, find, read, walk};
use crate::flow::Function;
use crate::outcome::Status;
use crate::spirv::Module;
use crate::structurize::{Version, judge};

const QUICK_INPUTS: u64 = 300;
const MEMORY_CAP: libc::rlim_t = 512 << 20;
const TIME_CAP: Duration = Duration::from_secs(5);
const POOL_CAP: usize = 4000;

/// Checks the input in a file, and describes what became of it.
type Check = fn(&Path) -> Vec<String>;

#[test]
fn binary_reader() {
    let samples = modules_in(&["data", "tests/cases"]);
    fuzz("binary", samples, mutate::words, |path| judge_all(&fs::read(path).unwrap()));
}

#[test]
fn assembler() {
    let mut samples =
        files_in(&["tests/cases/versions", "tests/formats/samples/loose/assembly-text.spv"]);
    samples.extend(vec![files_in(&["tests/formats/assembly"]); 7].concat());
    fuzz("assembler", samples, mutate::text, |path| account(path, false));
}

#[test]
fn fossilize() {
    let mut samples = files_in(&["tests/formats/samples/foz"]);
    samples.retain(|bytes| bytes.starts_with(b"\x81FOSSILIZEDB") || bytes.starts_with(b"{"));
    fuzz("fossilize", samples, mutate::bytes, |path| account(path, false));
}

#[test]
fn hex_text() {
    let samples = ["glslang-vn.h", "glslang-x.txt", "xxd-bytes.inc"]
        .map(|name| files_in(&[&format!("tests/formats/samples/loose/{name}")]).concat());
    let bare = b"03022307 00000100 0b000800 20000000 00000000\n1100 0200 0100 0000".to_vec();
    fuzz("hex", [&samples[..], &[bare]].concat(), mutate::text, |path| account(path, false));
}

#[test]
fn carving() {
    let modules = modules_in(&["tests/cases/versions"]);
    let packs =
        modules.windows(2).map(|pair| [b"\x7fELF\0", &pair[0][..], b"\0\0\0", &pair[1]].concat());
    let samples = packs.chain([modules.concat()]).collect();
    fuzz("carving", samples, mutate::bytes, |path| account(path, true));
}

#[test]
fn archives() {
    let zip = files_in(&["tests/formats/samples/foz/zipdb.zip"]).concat();
    let mut tar = tar::Builder::new(Vec::new());
    let capture = files_in(&["tests/formats/samples/foz/plain.foz"]).concat();
    for (name, bytes) in [("a/b.zip".to_owned(), &zip), ("long/".repeat(30) + "c.foz", &capture)] {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        tar.append_data(&mut header, name, &bytes[..]).unwrap();
    }
    let tar = tar.into_inner().unwrap();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
    gzip.write_all(&tar).unwrap();
    let xz = liblzma::encode_all(&capture[..], 0).unwrap();
    let zstd = zstd::encode_all(&tar[..], 1).unwrap();
    let samples = vec![zip, tar, gzip.finish().unwrap(), xz, zstd];
    fuzz("archives", samples, mutate::archive, |path| account(path, false));
}

/// No version may crash or be wrong, and `scoped` must take whatever is valid.
fn judge_all(bytes: &[u8]) -> Vec<String> {
    let words: Vec<_> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let module = match Module::parse(&words) {
        Ok(module) => module,
        Err(invalid) => return vec![invalid.to_string()],
    };
    let judge_body = |body| match Function::analyse(&module, body) {
        Err(invalid) => invalid.to_string(),
        Ok(function) => {
            let outcomes = Version::ALL.iter().map(|version| {
                let outcome = judge(version, &function);
                let is_sound = match *version == Version::default() {
                    true => outcome.status == Status::Ok,
                    false => !matches!(outcome.status, Status::Crashed | Status::Wrong),
                };
                assert!(is_sound, "{version:?}: {outcome:?}");
                outcome.failure.map(|failure| failure.category)
            });
            format!("{:?}", outcomes.collect::<Vec<_>>())
        }
    };
    module.bodies().iter().map(judge_body).collect()
}

/// Every file gives a module or a skip, and a module is found again under its member alone.
fn account(path: &Path, carve: bool) -> Vec<String> {
    let Contents { modules, skipped } = load(path, carve);
    assert!(modules.len() + skipped.len() > 0, "the file is not accounted for");
    if let Some((member, words)) = modules.last_key_value() {
        find(path, member.as_deref(), Digest::of(words)).unwrap();
    }
    let skips = skipped.iter().map(|skip| format!("{}: {}", skip.reason, skip.detail));
    skips.chain(["module".repeat(modules.len())]).collect()
}

/// What one file gave.
#[derive(Default)]
struct Contents {
    modules: BTreeMap<Option<String>, Vec<u32>>,
    skipped: Vec<Skipped>,
}

impl Sink for Mutex<Contents> {
    fn module(&self, found: Found<'_>) {
        let member = found.member.map(str::to_owned);
        let earlier = self.lock().unwrap().modules.insert(member, found.words.to_vec());
        assert!(earlier.is_none(), "the member {:?} repeats", found.member);
    }

    fn skipped(&self, skipped: Skipped) {
        self.lock().unwrap().skipped.push(skipped);
    }
}

fn load(path: &Path, carve: bool) -> Contents {
    let contents = Mutex::<Contents>::default();
    read(&walk(path).next().unwrap().unwrap(), &Options { carve }, &contents).unwrap();
    contents.into_inner().unwrap()
}

fn paths_in(roots: &[&str]) -> impl Iterator<Item = PathBuf> {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR"));
    roots.iter().flat_map(|root| walk(&repository.join(root))).map(|input| input.unwrap().path)
}

fn files_in(roots: &[&str]) -> Vec<Vec<u8>> {
    paths_in(roots).map(|path| fs::read(path).unwrap()).collect()
}

fn modules_in(roots: &[&str]) -> Vec<Vec<u8>> {
    let modules = paths_in(roots).flat_map(|path| load(&path, false).modules.into_values());
    modules.map(|words| words.iter().flat_map(|word| word.to_le_bytes()).collect()).collect()
}

fn fuzz(name: &str, mut pool: Vec<Vec<u8>>, mutate: mutate::Mutation, check: Check) {
    let setting = |name| env::var(name).ok().map(|value| value.parse::<u64>().expect(name));
    let duration = setting("SPVSWEEP_FUZZ_SECONDS").map(Duration::from_secs);
    let mut random = Rng::with_seed(setting("SPVSWEEP_FUZZ_SEED").unwrap_or(1));
    // Left behind by a panic or an abort.
    let path = env::temp_dir().join(format!("spvsweep-fuzz-{name}-{}", process::id()));
    println!("{name}: the current input is {}", path.display());
    let heartbeat = duration.map(|_| impose_caps());
    let (samples, started) = (pool.len(), Instant::now());
    let (mut seen, mut inputs) = (HashSet::new(), 0);
    while duration.map_or(inputs < QUICK_INPUTS, |duration| started.elapsed() < duration) {
        let parents = if random.bool() { samples } else { pool.len() };
        let mut input = pool[random.usize(..parents)].clone();
        for _ in 0..1 << random.u32(..3) {
            let other = &pool[random.usize(..pool.len())];
            mutate(&mut input, other, &mut random);
        }
        fs::write(&path, &input).unwrap();
        // An input with a result of a new kind is worth mutating further.
        let kinds = check(&path).into_iter().map(|result| kind_of(&result));
        if kinds.filter(|kind| seen.insert(kind.clone())).count() > 0 && pool.len() < POOL_CAP {
            pool.push(input);
        }
        if let Some(heartbeat) = &heartbeat {
            let _ = heartbeat.try_send(());
        }
        inputs += 1;
    }
    fs::remove_file(&path).unwrap();
    println!("{name}: {inputs} inputs, {} kinds of result", seen.len());
    assert!(seen.len() > 2, "the mutations reach too little: {seen:?}");
}

/// A message without its numbers and quotations.
fn kind_of(result: &str) -> String {
    let unquoted = result.split(['`', '"']).next().unwrap_or_default();
    unquoted.chars().filter(char::is_ascii_alphabetic).take(120).collect()
}

/// Caps the process's memory, and aborts it unless the channel hears of progress.
fn impose_caps() -> mpsc::SyncSender<()> {
    let limit = libc::rlimit { rlim_cur: MEMORY_CAP, rlim_max: MEMORY_CAP };
    // SAFETY: the call only reads `limit`.
    assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_DATA, &limit) }, 0);
    let (heartbeat, beats) = mpsc::sync_channel(1);
    thread::spawn(move || {
        loop {
            thread::sleep(TIME_CAP);
            match beats.try_recv() {
                Ok(()) => {}
                Err(TryRecvError::Disconnected) => return,
                Err(TryRecvError::Empty) => {
                    eprintln!("one input has taken over {TIME_CAP:?}");
                    process::abort();
                }
            }
        }
    });
    heartbeat
}
