//! Builds dumps, and reads back what a sweep made of them.

use std::io::{Cursor, Write};

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};

use crate::support::{Scratch, repo};

pub(crate) const LOOP: &str = "loop.comp";
pub(crate) const SWITCH: &str = "switch.frag";
pub(crate) const FLAT: &str = "flat.vert";

pub(crate) fn sample_path(name: &str) -> String {
    repo(&format!("tests/formats/samples/{name}"))
}

pub(crate) fn sample(name: &str) -> Vec<u8> {
    std::fs::read(sample_path(name)).unwrap()
}

pub(crate) fn module(shader: &str) -> Vec<u8> {
    sample(&format!("foz/spv/{shader}.spv"))
}

pub(crate) fn digest(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_string()
}

/// A finished sweep.
pub(crate) struct Swept {
    pub(crate) scratch: Scratch,
    pub(crate) printed: String,
}

impl Swept {
    pub(crate) fn of(scratch: Scratch, args: &[&str]) -> Self {
        let ran = scratch.run(&[&["sweep"], args].concat());
        assert!(matches!(ran.code, Some(0 | 3)), "{ran:?}");
        Self { scratch, printed: ran.stdout + &ran.stderr }
    }

    /// Sweeps a folder `dump` that holds these files.
    pub(crate) fn files(files: &[(&str, &[u8])], flags: &[&str]) -> Self {
        let scratch = Scratch::new();
        for (name, bytes) in files {
            scratch.write(format!("dump/{name}"), bytes);
        }
        Self::of(scratch, &[&["dump"], flags].concat())
    }

    pub(crate) fn file(bytes: &[u8]) -> Self {
        Self::files(&[("file", bytes)], &[])
    }

    /// These columns of `sources`, sorted, with the samples' digests replaced by their names.
    pub(crate) fn sources(&self, columns: &str) -> Vec<String> {
        let mut rows = self.scratch.rows(&format!("SELECT {columns} FROM sources"));
        for shader in [LOOP, SWITCH, FLAT] {
            let digest = digest(&module(shader));
            rows.iter_mut().for_each(|row| *row = row.replace(&digest, shader));
        }
        rows.sort();
        rows
    }

    pub(crate) fn skipped(&self, columns: &str) -> Vec<String> {
        let mut rows = self.scratch.rows(&format!("SELECT {columns} FROM skipped"));
        rows.sort();
        rows
    }
}

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub(crate) fn xz(bytes: &[u8]) -> Vec<u8> {
    liblzma::encode_all(bytes, 0).unwrap()
}

pub(crate) fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 1).unwrap()
}

pub(crate) fn tar(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        builder.append_data(&mut header, name, *bytes).unwrap();
    }
    builder.into_inner().unwrap()
}

pub(crate) fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

pub(crate) fn foz(records: &[Vec<u8>]) -> Vec<u8> {
    [b"\x81FOSSILIZEDB\0\0\0\x06".to_vec(), records.concat()].concat()
}

/// A compressed record with a checksum.
pub(crate) fn record(tag: u8, hash: u64, payload: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(payload).unwrap();
    let stored = encoder.finish().unwrap();
    let fields = [stored.len() as u32, 2, crc32fast::hash(&stored), payload.len() as u32];
    let name = format!("{tag:024x}{hash:016x}");
    [name.as_bytes(), fields.map(u32::to_le_bytes).as_flattened(), &stored].concat()
}

/// The payload of one of the sample shaders, as Fossilize wrote it.
pub(crate) fn payload(shader: &str) -> Vec<u8> {
    sample(&format!("foz/dirdb/04.{}.json", hash(shader)))
}

pub(crate) fn hash(shader: &str) -> &'static str {
    match shader {
        LOOP => "a8f9753ed864a6b9",
        SWITCH => "9ff251f818d6ca5a",
        FLAT => "ffd4acb8854b9698",
        other => panic!("no sample {other}"),
    }
}
