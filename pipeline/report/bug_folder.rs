//! The folder of one bug: its reproducer, a picture, an issue and a test.

use std::io;
use std::path::Path;

use super::escape;
use super::graph::{Captioned, svg};
use super::owned_folders::Files;
use super::reproducer::{self, Account, REAL_CODE};
use super::specimen::Specimen;
use crate::backend;
use crate::plural::counted;
use crate::store::Bug;
use crate::structurize::Version;
use crate::subject::Origin;

pub(crate) const REPRO: &str = "repro.spvasm";
const REPRO_IR: &str = "repro.ll";
const ISSUE: &str = "issue.md";
const MAX_SLUG_WORDS: usize = 8;
/// Of what the tool printed. A stack's end, or a dump of its IR, tells little more.
const MAX_OUTPUT_LINES: usize = 40;

/// `03-a-phi-after-an-if`
pub(crate) fn name(bug: &Bug) -> String {
    format!("{:02}-{}", bug.id.0, slug(&bug.title))
}

pub(crate) fn files(bug: &Bug, account: &Account) -> io::Result<Files> {
    let (module, llvm_ir) = (account.reproducer.case.module(), account.llvm_ir());
    let title = escape::terminal(&bug.title).into_owned();
    let comment = escape::test_directives(&title);
    let mut files = Files::new();
    let warning = account.is_real().then(|| REAL_CODE.to_owned());
    let comments = Vec::from_iter([comment.clone()].into_iter().chain(warning));
    files.insert(REPRO.into(), account.assembly(&comments).into());
    files.insert(ISSUE.into(), issue(bug, account).into());
    files.extend(llvm_ir.clone().map(|text| (REPRO_IR.into(), text.into())));
    if let Some(test) = account.named.subject.test_template() {
        let fill = |part: &str| {
            part.replace("{target_env}", &account.target_env())
                .replace("{llvm_ir}", llvm_ir.as_deref().unwrap_or_default())
                .replace("{assembly}", &account.assembly(&[]))
        };
        // What is put in must not be taken for a placeholder.
        let text = Vec::from_iter(test.template.split("{title}").map(fill)).join(&comment);
        let extension = test.extension.replace("{stage}", backend::stage(&module));
        files.insert(format!("test.{extension}"), text.into());
    }
    // A built-in's own picture marks the definition and the use behind its failure.
    let version = account.named.spec.parse().unwrap_or(Version::Scoped);
    let drawn = if account.is_real() { module.largest_body() } else { module.bodies().first() };
    let graph = drawn.and_then(|body| Specimen::new(&module, body, version).graph());
    let graph = graph.filter(|graph| graph.block_count() <= svg::MAX_BLOCKS);
    let picture = files.entry("repro.svg".into()).or_default();
    svg::write(picture, &[Captioned { caption: vec![title], graph }])?;
    Ok(files)
}

/// From the cause, which is ahead of the colon.
fn slug(title: &str) -> String {
    let cause = title.split([':', ',']).next().unwrap_or_default().replace("'s", "");
    let words = cause.split(|c: char| !c.is_ascii_alphanumeric());
    let words = words.filter(|word| !["", "a", "an", "inside", "that"].contains(word));
    Vec::from_iter(words.take(MAX_SLUG_WORDS)).join("-").to_ascii_lowercase()
}

fn issue(bug: &Bug, account: &Account) -> String {
    let (outcome, spec) = (&account.reproducer.outcome, account.named.spec);
    let (file, module) =
        account.llvm_ir().map_or((REPRO, account.assembly(&[])), |it| (REPRO_IR, it));
    let commands = account
        .commands(Path::new(file))
        .into_iter()
        .map(|it| reproducer::from_anywhere(&it, "repro."));
    let said = account
        .trips
        .last()
        .and_then(|trip| trip.evidence.steps().last())
        .map(|(_, step)| step.said());
    let said = said.filter(|said| !said.trim().is_empty()).map(|said| {
        let lines: Vec<&str> = said.trim().lines().collect();
        let more = if lines.len() > MAX_OUTPUT_LINES { "\n[...]" } else { "" };
        format!(
            "It prints:\n\n{}\n",
            fenced("text", &(lines[..lines.len().min(MAX_OUTPUT_LINES)].join("\n") + more))
        )
    });
    let motifs = Vec::from_iter(bug.motifs.iter().map(|motif| format!("`{motif}`"))).join(", ");
    let (unit, size, holds) = match account.is_real() {
        true => (
            "module",
            counted(account.reproducer.instructions(), "instruction"),
            "is as valid as that shader, and still holds some of its code",
        ),
        false => (
            "function",
            counted(bug.blocks.into(), "block"),
            "is valid, and holds nothing of it but control flow",
        ),
    };
    let confirmation = bug
        .confirmation
        .filter(|it| it.tried > 0 && Origin::of_name(spec) == Origin::Tool)
        .map(|it| {
            format!(
                "\nRun whole, {} of {} failed in the same way.",
                it.confirmed,
                counted(it.tried.into(), "such module")
            )
        });
    format!(
        include_str!("issue.md"),
        confirmation = confirmation.unwrap_or_default(),
        holds = holds,
        title = escape::markdown(&bug.title),
        functions = counted(bug.functions.into(), unit),
        games = counted(bug.games.into(), "game"),
        size = size,
        motifs = if motifs.is_empty() { "none".to_owned() } else { motifs },
        tool = escape::markdown(spec),
        version = escape::markdown(account.version().unwrap_or("no version of its own")),
        own_version = env!("CARGO_PKG_VERSION"),
        commands = fenced("sh", &Vec::from_iter(commands).join("\n")),
        got = fenced("text", &format!("{}: {}", outcome.heading(), account.detail())),
        said = said.unwrap_or_default(),
        assembly = fenced("text", module.trim_end()),
        file = file,
    )
}

/// With a fence that nothing in the text can close.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest + 1));
    format!("{fence}{language}\n{}\n{fence}\n", escape::terminal_lines(text))
}
