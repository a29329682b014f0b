//! A Fossilize record's payload, which all database forms share: JSON, and after a NUL the binary
//! area that it points into.

mod name;
mod varint;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;

use base64::Engine;
use flate2::{Decompress, FlushDecompress, Status};
use rayon::prelude::*;
use serde::Deserialize;

use name::parse_hash;
pub(super) use name::{RecordName, Tag};

use super::binary;
use super::limits::{self, MIB};
use super::origin::Origin;
use super::output::Output;
use super::skip::{Problem, Reason};

/// An application or link record is a few hundred bytes. One larger than this is ignored.
pub(super) const SMALL_RECORD: usize = 64 << 10;

/// Longer application names are cut, since every copy of a module repeats the name.
const NAME_CHARS: usize = 256;

#[derive(Clone, Copy)]
pub(super) enum Packing {
    Stored,
    /// A zlib stream, with a decoded size that has been checked against the limits.
    Deflated {
        size: usize,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Document {
    application_info: Option<Application>,
    #[serde(default)]
    shader_modules: BTreeMap<String, Entry>,
    link: Option<Link>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Application {
    application_name: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    code_size: Option<usize>,
    varint_offset: Option<usize>,
    varint_size: Option<usize>,
    code: Option<String>,
}

#[derive(Deserialize)]
struct Link {
    application: String,
    tag: u32,
    hash: String,
}

impl Document {
    fn parse(payload: &[u8]) -> Result<(Self, &[u8]), Problem> {
        let (json, area) = split(payload);
        // Applications give their names in any encoding.
        let document = serde_json::from_str(&String::from_utf8_lossy(json)).map_err(|error| {
            let reason = if error.is_eof() { Reason::Truncated } else { Reason::Damaged };
            let cause: String = error.to_string().chars().take(200).collect();
            reason.because(format!("Fossilize JSON: {cause}"))
        })?;
        Ok((document, area))
    }

    fn application_name(&self) -> Option<Arc<str>> {
        let name = self.application_info.as_ref()?.application_name.as_ref()?.trim();
        (!name.is_empty()).then(|| name.chars().take(NAME_CHARS).collect::<String>().into())
    }
}

fn split(payload: &[u8]) -> (&[u8], &[u8]) {
    match memchr::memchr(0, payload) {
        Some(nul) => (&payload[..nul], &payload[nul + 1..]),
        // An export is text, to which `copy` on Windows adds an end-of-file mark.
        None => (payload.strip_suffix(b"\x1a").unwrap_or(payload), &[]),
    }
}

pub(super) fn no_shaders() -> Problem {
    Reason::FossilizeMetadata.because("Fossilize records, none of them a shader module")
}

/// Whether the bytes open a JSON object, as opposed to a C array.
pub(super) fn is_payload(bytes: &[u8]) -> bool {
    let inside = bytes.trim_ascii_start().strip_prefix(b"{");
    inside.is_some_and(|inside| inside.trim_ascii_start().starts_with(b"\""))
}

pub(super) fn is_export(start: &str) -> bool {
    is_payload(start.as_bytes()) && start.contains("\"shaderModules\"")
}

pub(super) fn application_name(payload: &[u8]) -> Option<Arc<str>> {
    Document::parse(payload).ok()?.0.application_name()
}

/// The module and the application that a link record ties together.
pub(super) fn module_link(payload: &[u8]) -> Option<(u64, u64)> {
    let link =
        Document::parse(payload).ok()?.0.link.filter(|link| Tag::new(link.tag) == Tag::Module)?;
    Some((parse_hash(link.hash.as_bytes())?, parse_hash(link.application.as_bytes())?))
}

pub(super) fn decode_small<T>(
    packing: Packing,
    stored: &[u8],
    read: fn(&[u8]) -> Option<T>,
) -> Option<T> {
    match packing {
        Packing::Deflated { size } if size > SMALL_RECORD => None,
        _ => Scratch::with(|scratch| read(scratch.inflater.unpack(packing, stored).ok()?)),
    }
}

/// Reports a module record, whose member is already its hash.
pub(super) fn report_record(output: Output<'_>, origin: &Origin, packing: Packing, stored: &[u8]) {
    let result = Scratch::with(|Scratch { inflater, words }| {
        let (document, area) = Document::parse(inflater.unpack(packing, stored)?)?;
        let entries = &document.shader_modules;
        if entries.is_empty() {
            return Err(Reason::Damaged.because("a module record without a module"));
        }
        check_overlap(&document, area)?;
        for (key, entry) in entries {
            // With one member for several modules, a resumed sweep could not tell which it has.
            match entries.len() {
                1 => report_entry(output, origin, entry, area, words),
                _ => report_keyed(output, origin, key, entry, area, words),
            }
        }
        Ok(())
    });
    if let Err(problem) = result {
        output.skip(origin, problem);
    }
}

/// Reports a file of a directory database, or a single-file export. False for other JSON.
pub(super) fn report_file(output: Output<'_>, origin: &Origin, bytes: &[u8]) -> bool {
    const OTHER_KEYS: [&str; 9] = [
        "applicationInfo",
        "samplers",
        "setLayouts",
        "pipelineLayouts",
        "renderPasses",
        "graphicsPipelines",
        "computePipelines",
        "raytracingPipelines",
        "link",
    ];
    let (json, _) = split(bytes);
    let has = |key: &str| memchr::memmem::find(json, format!("\"{key}\"").as_bytes()).is_some();
    if !has("shaderModules") {
        let is_record = json.starts_with(b"{\"version\":") && OTHER_KEYS.into_iter().any(has);
        if is_record {
            output.skip(origin, no_shaders());
        }
        return is_record;
    }
    let parsed = Document::parse(bytes);
    match parsed
        .and_then(|(document, area)| check_overlap(&document, area).map(|()| (document, area)))
    {
        Ok((document, _)) if document.shader_modules.is_empty() => {
            output.skip(origin, no_shaders())
        }
        Ok((document, area)) => {
            let origin = document
                .application_name()
                .map_or_else(|| origin.clone(), |game| origin.of_game(game));
            document.shader_modules.par_iter().for_each_init(Vec::new, |words, (key, entry)| {
                report_keyed(output, &origin, key, entry, area, words);
            });
        }
        Err(problem) => output.skip(origin, problem),
    }
    true
}

/// Entries that all point at the same bytes would multiply the work without limit.
fn check_overlap(document: &Document, area: &[u8]) -> Result<(), Problem> {
    let sizes = document.shader_modules.values().filter_map(|entry| entry.varint_size);
    match sizes.filter(|&size| size <= area.len()).sum::<usize>() <= area.len().saturating_mul(16) {
        true => Ok(()),
        false => Err(Reason::Damaged.because("the modules of this payload overlap")),
    }
}

fn report_keyed(
    output: Output<'_>,
    outer: &Origin,
    key: &str,
    entry: &Entry,
    area: &[u8],
    words: &mut Vec<u32>,
) {
    if parse_hash(key.as_bytes()).is_none() {
        return output.skip(outer, Reason::Damaged.because("a module's key is not 16 hex digits"));
    }
    let origin = outer.member(key);
    if output.wants(&origin) {
        report_entry(output, &origin, entry, area, words);
    }
}

fn report_entry(
    output: Output<'_>,
    origin: &Origin,
    entry: &Entry,
    area: &[u8],
    words: &mut Vec<u32>,
) {
    match decode(entry, area, words) {
        Ok(()) => binary::report_words(output, origin, words),
        Err(problem) => output.skip(origin, problem),
    }
}

fn decode(entry: &Entry, area: &[u8], words: &mut Vec<u32>) -> Result<(), Problem> {
    let damaged = |detail: &str| Reason::Damaged.because(detail);
    let size = entry.code_size.filter(|size| size % 4 == 0);
    let size = size.ok_or_else(|| damaged("codeSize is missing, or no whole number of words"))?;
    if size > limits::PIECE {
        return Err(limits::piece_too_large("the module"));
    }
    match (entry.varint_offset.zip(entry.varint_size), &entry.code) {
        (Some((offset, length)), _) => {
            let bytes = area.get(offset..).and_then(|rest| rest.get(..length));
            let bytes =
                bytes.ok_or_else(|| damaged("the code lies past the end of the payload"))?;
            varint::decode(bytes, size / 4, words)
                .ok_or_else(|| damaged("the varint code does not decode to codeSize bytes"))
        }
        (None, Some(code)) => {
            let bytes = base64::engine::general_purpose::STANDARD.decode(code).ok();
            let bytes = bytes.filter(|bytes| bytes.len() == size);
            let bytes = bytes
                .ok_or_else(|| damaged("the base64 code does not decode to codeSize bytes"))?;
            words.clear();
            words.extend(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
            Ok(())
        }
        (None, None) => Err(damaged("the module has no code")),
    }
}

/// Buffers that each thread keeps from one record to the next.
struct Scratch {
    inflater: Inflater,
    words: Vec<u32>,
}

impl Scratch {
    fn with<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        // Taken out while in use, since a sink that waits on the pool can be handed more records.
        thread_local!(static SPARE: Cell<Option<Scratch>> = const { Cell::new(None) });
        let mut scratch = SPARE.take().unwrap_or_else(|| Self {
            inflater: Inflater { state: Decompress::new(true), buffer: Vec::new() },
            words: Vec::new(),
        });
        let result = work(&mut scratch);
        if scratch.inflater.buffer.capacity() + 4 * scratch.words.capacity() < 8 * MIB {
            SPARE.set(Some(scratch));
        }
        result
    }
}

struct Inflater {
    state: Decompress,
    buffer: Vec<u8>,
}

impl Inflater {
    fn unpack<'a>(&'a mut self, packing: Packing, stored: &'a [u8]) -> Result<&'a [u8], Problem> {
        /// With this much room left, inflate stays in its fast loop to the end.
        const SLACK: usize = 512;
        let Packing::Deflated { size } = packing else { return Ok(stored) };
        self.state.reset(true);
        self.buffer.resize(self.buffer.len().max(size + SLACK), 0);
        let buffer = &mut self.buffer[..size + SLACK];
        match self.state.decompress(stored, buffer, FlushDecompress::Finish) {
            Ok(Status::StreamEnd) if self.state.total_out() == size as u64 => Ok(&buffer[..size]),
            Ok(_) => Err(Reason::Damaged.because("the record does not inflate to its stated size")),
            Err(error) => Err(Reason::Damaged.because(format!("the record's {error}"))),
        }
    }
}
