//! Makes a large dump for measuring sweeps: many distinct modules, varied from a few real ones.
//!
//! `cargo run --release --example vary -- OUT COUNT PER_CAPTURE MODULE.spv...`
//!
//! Each variant is one of the modules with its own number in the header's generator word. That
//! gives it its own digest and leaves it valid, so a sweep has to judge every one. They are written
//! as Fossilize captures, one game to each.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::num::NonZeroU32;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::Parser;
use rspirv::spirv::MAGIC_NUMBER;

const GENERATOR_WORD: usize = 2;
const APPLICATION_TAG: u32 = 0;
const MODULE_TAG: u32 = 4;
const STORED: u32 = 1;

#[derive(Parser)]
struct Args {
    /// The folder to write the captures to
    out: PathBuf,
    /// How many modules to make
    count: u32,
    /// How many of them go into each capture
    per_capture: NonZeroU32,
    /// Little-endian binary modules to vary
    #[arg(required = true)]
    modules: Vec<PathBuf>,
}

/// A module in Fossilize's variable-length words, on either side of its generator word.
struct Seed {
    before: Vec<u8>,
    after: Vec<u8>,
    bytes: usize,
}

impl Seed {
    fn read(path: &Path) -> anyhow::Result<Self> {
        let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&w| u32::from_le_bytes(w)).collect();
        let is_module = words.len() > GENERATOR_WORD && words[0] == MAGIC_NUMBER;
        ensure!(is_module, "{} is not a binary module", path.display());
        let (before, after) = (&words[..GENERATOR_WORD], &words[GENERATOR_WORD + 1..]);
        Ok(Self { before: varints(before), after: varints(after), bytes: words.len() * 4 })
    }

    /// A Fossilize payload: JSON, a NUL, and the words.
    fn variant(&self, number: u32) -> Vec<u8> {
        let generator = varints(&[number]);
        let entry = serde_json::json!({
            "varintOffset": 0,
            "varintSize": self.before.len() + generator.len() + self.after.len(),
            "codeSize": self.bytes,
            "flags": 0,
        });
        let name = format!("{:016x}", hash(number));
        let json = serde_json::json!({"version": 6, "shaderModules": {name: entry}}).to_string();
        [json.as_bytes(), b"\0", &self.before, &generator, &self.after].concat()
    }
}

fn varints(words: &[u32]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for mut word in words.iter().copied() {
        while word >= 0x80 {
            bytes.push(word as u8 | 0x80);
            word >>= 7;
        }
        bytes.push(word as u8);
    }
    bytes
}

/// Stands in for Fossilize's hash: distinct for each number, and in no order.
fn hash(number: u32) -> u64 {
    (u64::from(number) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

fn write_record(out: &mut impl Write, tag: u32, hash: u64, payload: &[u8]) -> io::Result<()> {
    write!(out, "{tag:024x}{hash:016x}")?;
    let size = payload.len() as u32;
    for field in [size, STORED, crc32fast::hash(payload), size] {
        out.write_all(&field.to_le_bytes())?;
    }
    out.write_all(payload)
}

fn write_capture(path: &Path, game: &str, numbers: Range<u32>, seeds: &[Seed]) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 20, File::create(path)?);
    out.write_all(b"\x81FOSSILIZEDB\0\0\0\x06")?;
    let info = serde_json::json!({"version": 6, "applicationInfo": {"applicationName": game}});
    write_record(&mut out, APPLICATION_TAG, 0, info.to_string().as_bytes())?;
    for number in numbers {
        let payload = seeds[number as usize % seeds.len()].variant(number);
        write_record(&mut out, MODULE_TAG, hash(number), &payload)?;
    }
    out.flush()
}

fn main() -> anyhow::Result<()> {
    let Args { out, count, per_capture, modules } = Args::parse();
    let seeds: Vec<Seed> = modules.iter().map(|path| Seed::read(path)).collect::<Result<_, _>>()?;
    fs::create_dir_all(&out).with_context(|| format!("cannot make {}", out.display()))?;
    for (index, first) in (0..count).step_by(per_capture.get() as usize).enumerate() {
        let game = format!("game-{index:04}");
        let path = out.join(format!("{game}.foz"));
        let numbers = first..first.saturating_add(per_capture.get()).min(count);
        write_capture(&path, &game, numbers, &seeds)
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
