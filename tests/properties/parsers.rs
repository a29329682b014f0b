//! What must hold of each parser on any bytes. The package in `.fuzz/` searches for bytes on which
//! one panics. Each returns whether the parser took the bytes.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::ExitStatus;
use std::sync::{LazyLock, Mutex};

use strum::VariantArray;

use crate::case::{Case, End, Evidence, File, Finished, Product, Scope};
use crate::check::{self, Dialect, FigureSource};
use crate::cli::config::Config;
use crate::compare::baseline::Baseline;
use crate::corpus::{Digest, Found, Options, Sink, Skipped, find, read, walk};
use crate::flow::Function;
use crate::outcome::Status;
use crate::simplify::{Draft, Simplification};
use crate::skeleton::{Kinds, Skeleton};
use crate::spirv::{Module, asm};
use crate::structurize::{Version, judge};
use crate::subject::Order;

/// No version crashes or is wrong, `scoped` takes whatever is valid, and a skeleton can be made.
pub fn module(bytes: &[u8]) -> bool {
    let words = Vec::from_iter(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
    let Ok(module) = Module::parse(&words) else { return false };
    let functions = module.bodies().iter().filter_map(|body| Function::analyse(&module, body).ok());
    functions.inspect(assert_sound).count() > 0
}

fn assert_sound(function: &Function) {
    for version in Version::ALL {
        let outcome = judge(version, function);
        let is_sound = match *version == Version::default() {
            true => outcome.status == Status::Ok,
            false => !matches!(outcome.status, Status::Crashed | Status::Wrong),
        };
        assert!(is_sound, "{version:?}: {outcome:?}");
    }
    let order = Order::new(function, &Kinds::new());
    if let Ok(case) = order.case() {
        order.motifs(&case);
    }
}

/// The interpreter ends on any words, and finds no module to differ from itself. No edit of the
/// reducer fails on a valid one.
pub fn shader(bytes: &[u8]) -> bool {
    let words = Vec::from_iter(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
    let outcome =
        check::compare_whole(&Case::of_valid(Scope::WholeModule, words.clone()), &words).outcome;
    let Some(case) = Module::parse(&words).ok().and_then(|it| Case::of_module(&it).ok()) else {
        return false;
    };
    assert!(outcome.status.passes() || !check::is_well_typed(&case), "{outcome:?}");
    let draft = Draft::of(&case.module());
    for edit in Simplification::VARIANTS {
        edit.apply(&draft, 0..edit.sites(&draft).div_ceil(2));
    }
    outcome.status == Status::Ok
}

/// The assembler alone.
pub fn assembly(bytes: &[u8]) -> bool {
    asm::assemble(&String::from_utf8_lossy(bytes)).is_ok()
}

/// A file of any form gives a module or a skip, and a module is found again under its member.
pub fn file(bytes: &[u8]) -> bool {
    in_a_file(bytes, |path| account(path, Options { carve: false }))
}

/// The same with `--carve`.
pub fn carved(bytes: &[u8]) -> bool {
    in_a_file(bytes, |path| account(path, Options { carve: true }))
}

/// A baseline, in either format.
pub fn baseline(bytes: &[u8]) -> bool {
    in_a_file(bytes, |path| Baseline::read(path).is_ok())
}

/// `spvsweep.toml`.
pub fn config(bytes: &[u8]) -> bool {
    in_a_file(bytes, |path| Config::read(path).is_ok())
}

/// What a tool wrote back, which the check types and runs, and what it printed.
pub fn answer(bytes: &[u8]) -> bool {
    static CASE: LazyLock<Case> = LazyLock::new(|| Case::of_skeleton(&Skeleton::one_block()));
    let dialect = Dialect { figures: Some(FigureSource::Mlir), ..Dialect::default() };

    let stderr = String::from_utf8_lossy(bytes).into_owned();
    let abort = std::os::unix::process::ExitStatusExt::from_raw(libc::SIGABRT);
    let crash = Finished { end: End::Exited(abort), stdout: String::new(), stderr };
    let crashed = check::judge(&CASE, &CASE, &Evidence::of_run(crash), dialect);
    assert_eq!(crashed.outcome.status, Status::Crashed);

    let evidence = Evidence {
        middle: Some(File { name: String::new(), bytes: bytes.to_vec() }),
        product: Product::Module(bytes.to_vec()),
        ..Evidence::of_run(Finished::silent(ExitStatus::default()))
    };
    check::judge(&CASE, &CASE, &evidence, dialect).output.is_some()
}

fn in_a_file(bytes: &[u8], parse: impl FnOnce(&Path) -> bool) -> bool {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    parse(file.path())
}

fn account(path: &Path, options: Options) -> bool {
    let contents = Mutex::<Contents>::default();
    read(&walk(path).next().unwrap().unwrap(), &options, &contents).unwrap();
    let Contents { modules, skips } = contents.into_inner().unwrap();
    assert!(modules.len() + skips > 0, "the file is not accounted for");
    if let Some((member, &digest)) = modules.last_key_value() {
        find(path, member.as_deref(), digest).unwrap();
    }
    !modules.is_empty()
}

/// What one file gave.
#[derive(Default)]
struct Contents {
    modules: BTreeMap<Option<String>, Digest>,
    skips: usize,
}

impl Sink for Mutex<Contents> {
    fn module(&self, found: Found<'_>) {
        let member = found.member.map(str::to_owned);
        let earlier = self.lock().unwrap().modules.insert(member, Digest::of(found.words));
        assert!(earlier.is_none(), "the member {:?} repeats", found.member);
    }

    fn skipped(&self, _: Skipped) {
        self.lock().unwrap().skips += 1;
    }
}

/// Keeps the fuzzer's way in open: each parser takes a sample, and survives its being cut short.
#[test]
fn each_parser_takes_its_sample_and_any_start_of_it() {
    let sample = |path| std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap();
    let binary = sample("data/harbor-lights/water.frag.spv");
    for (parse, bytes) in [
        (module as fn(&[u8]) -> bool, binary.clone()),
        (assembly, sample("tests/formats/assembly/every_form.spvasm")),
        (file, sample("tests/formats/samples/text/array-and-listing.cpp")),
        (file, sample("tests/formats/samples/foz/plain.foz")),
        (file, sample("tests/formats/samples/foz/zipdb.zip")),
        (carved, [b"\x7fELF\0", &binary[..]].concat()),
        (baseline, sample("tests/released/mlir.tsv")),
        (config, sample(".fuzz/seeds/spvsweep.toml")),
        (shader, binary.clone()),
        (answer, binary),
    ] {
        assert!(parse(&bytes));
        let starts = (0..bytes.len()).step_by(bytes.len().div_ceil(100));
        assert!(starts.filter(|&end| !parse(&bytes[..end])).count() > 0);
    }
}
