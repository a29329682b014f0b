//! Modules in text: every listing of assembly and every run of hex, whatever stands around them.
//!
//! Each search passes over the text a fixed number of times.

// Each module imports only from the groups above its own.
mod decode;
mod listing;
mod margin;
mod run;
mod signs;

mod dump;
mod list;

use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::limits::MIB;
use super::origin::{Names, Origin};
use super::output::Output;
use super::skip::{Problem, Reason};
use super::stream::Stream;
use super::{binary, payload};
use crate::spirv::asm;
use decode::decode;
pub(super) use decode::is_text;
use listing::Listing;
use margin::Passage;
use run::HexModule;
use signs::Sign;

/// A longer text, such as a log, is read only if this much of it shows signs of a module.
pub(super) const ALWAYS_READ: usize = 8 * MIB;

pub(super) fn is_worth_reading(stream: &mut Stream<'_>) -> bool {
    let start = stream.peek(ALWAYS_READ);
    start.len() < ALWAYS_READ || {
        let start = decode(start);
        asm::starts_as_assembly(&start)
            || payload::is_export(&start)
            || !listing::search(&start, 1).is_empty()
            || !other_finds(&start, &margin::passages(&start)).is_empty()
            || signs::unread(&start, Vec::new()).iter().any(|sign| sign.has_module)
    }
}

pub(super) fn not_worth_reading() -> Problem {
    let read = ALWAYS_READ / MIB;
    Reason::OtherText.because(format!("no module in the first {read} MiB; the rest was not read"))
}

pub(super) fn report(output: Output<'_>, origin: &Origin, bytes: &[u8]) {
    // A Fossilize payload can end in a binary area, which decoding would spoil.
    if payload::is_payload(bytes) && payload::report_file(output, origin, bytes) {
        return;
    }
    let text = decode(bytes);
    let was_recoded = text.len() != bytes.len();
    if was_recoded
        && payload::is_payload(text.as_bytes())
        && payload::report_file(output, origin, text.as_bytes())
    {
        return;
    }
    report_text(output, origin, &text);
}

fn report_text(output: Output<'_>, origin: &Origin, text: &str) {
    let listings = listing::search(text, 1);
    let may_be_one_listing = match &listings[..] {
        [] if listing::ends_in_opening(text) => true,
        _ => {
            asm::starts_as_assembly(text)
                && listings.iter().filter(|it| it.has_opening()).count() < 2
        }
    };
    let error = match may_be_one_listing.then(|| asm::assemble(text)) {
        Some(Ok(words)) => {
            output.module(origin, &words);
            let unread = signs::unread(text, vec![0..=usize::MAX]);
            return report_members(output, origin, unread.into_iter().map(Find::Sign));
        }
        Some(Err(error)) => Some(error),
        None => None,
    };
    let passages = margin::passages(text);
    let mut finds = other_finds(text, &passages);
    if let Some(error) = error
        && finds.is_empty()
        && !listings.iter().any(Listing::stands_apart)
    {
        return output.skip(origin, Reason::AssemblyError.because(error.to_string()));
    }
    finds.extend(listings.into_iter().map(Find::Listing));
    let unread = signs::unread(text, finds.iter().map(Find::lines).collect());
    match (&finds[..], &unread[..]) {
        ([], []) => {
            let detail = "neither assembly, hex words nor Fossilize JSON";
            return output.skip(origin, Reason::OtherText.because(detail));
        }
        ([], [only]) => return output.skip(origin, only.problem()),
        ([only @ Find::Hex(hex)], _) if hex.may_be_the_file => {
            only.report(output, origin);
            finds.clear();
        }
        _ => {}
    }
    report_members(output, origin, finds.into_iter().chain(unread.into_iter().map(Find::Sign)));
}

fn report_members<'a>(output: Output<'_>, origin: &Origin, finds: impl Iterator<Item = Find<'a>>) {
    let mut names = Names::default();
    let members = finds.map(|find| (origin.member(&names.unique(&find.name())), find));
    let members: Vec<_> = members.collect();
    let wanted = members.par_iter().filter(|(member, _)| output.wants(member));
    wanted.for_each(|(member, find)| find.report(output, member));
}

/// A module in a text, or what is left of one.
enum Find<'a> {
    Listing(Listing<'a>),
    Hex(HexModule<'a>),
    Sign(Sign),
}

impl Find<'_> {
    fn name(&self) -> String {
        match self {
            Self::Hex(HexModule { name: Some(name), .. }) => (*name).to_owned(),
            _ => format!("line {}", self.lines().start()),
        }
    }

    fn lines(&self) -> RangeInclusive<usize> {
        match self {
            Self::Listing(listing) => listing.line..=listing.last_line(),
            Self::Hex(hex) => hex.lines.clone(),
            Self::Sign(sign) => sign.line..=sign.line,
        }
    }

    fn report(&self, output: Output<'_>, origin: &Origin) {
        let reported = match self {
            Self::Listing(listing) => listing.words().map(|words| output.module(origin, &words)),
            Self::Hex(HexModule { bytes, .. }) => bytes
                .as_ref()
                .map(|bytes| binary::report_bytes(output, origin, bytes))
                .map_err(Problem::clone),
            Self::Sign(sign) => Err(sign.problem()),
        };
        if let Err(problem) = reported {
            output.skip(origin, problem);
        }
    }
}

/// Everything but the listings that stand in the text as they are.
fn other_finds<'a>(text: &'a str, passages: &'a [Passage]) -> Vec<Find<'a>> {
    let listings = passages.iter().flat_map(|it| listing::search(&it.text, it.first_line));
    let mut finds: Vec<_> = listings.map(Find::Listing).collect();
    // A dump's rows would pass for lists, so those are sought only between dumps.
    let (mut rest, mut line) = (0, 1);
    let mut add = |modules: Vec<HexModule<'a>>| finds.extend(modules.into_iter().map(Find::Hex));
    for dump in dump::search(text) {
        add(list::search(&text[rest..dump.span.start], line));
        (rest, line) = (dump.span.end, dump.next_line);
        add(dump.modules);
    }
    add(list::search(&text[rest..], line));
    finds
}
