//! The folder of one bug: its reproducer, a picture, an issue and a test.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::escape;
use super::graph::{Captioned, svg};
use super::reproducer::{self, Account};
use super::specimen::Specimen;
use crate::backend;
use crate::plural::counted;
use crate::store::Bug;
use crate::structurize::Version;

const REPRO: &str = "repro.spvasm";
const REPRO_IR: &str = "repro.ll";
const ISSUE: &str = "issue.md";
const MAX_SLUG_WORDS: usize = 8;
/// Of what the tool printed. A stack's end, or a dump of its IR, tells little more.
const MAX_OUTPUT_LINES: usize = 40;

/// Removes what an earlier triage wrote to `root`, and what its commands made. Any other file stays.
pub(crate) fn clear(root: &Path) -> io::Result<()> {
    for folder in fs::read_dir(root)? {
        let folder = folder?.path();
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let is_numbered =
            name.split_once('-').is_some_and(|(number, _)| number.parse::<u32>().is_ok());
        if is_numbered && [REPRO, ISSUE].iter().all(|file| folder.join(file).is_file()) {
            for file in fs::read_dir(&folder)? {
                let (file, is_ours) = (file?, |name: &str| {
                    name == ISSUE || name.starts_with("repro.") || name.starts_with("test.")
                });
                if file.file_name().to_str().is_some_and(is_ours) {
                    fs::remove_file(file.path())?;
                }
            }
            let _ = fs::remove_dir(&folder);
        }
    }
    Ok(())
}

/// Returns the path of the reproducer.
pub(crate) fn write(root: &Path, bug: &Bug, account: &Account) -> io::Result<PathBuf> {
    let folder = root.join(format!("{:02}-{}", bug.id.0, slug(&bug.title)));
    fs::create_dir_all(&folder)?;
    let title = escape::terminal(&bug.title).into_owned();
    fs::write(folder.join(REPRO), account.assembly(std::slice::from_ref(&title)))?;
    fs::write(folder.join(ISSUE), issue(bug, account))?;

    let (module, llvm_ir) = (account.reproducer.case.module(), account.llvm_ir());
    llvm_ir.iter().try_for_each(|text| fs::write(folder.join(REPRO_IR), text))?;
    if let Some(test) = account.named.subject.test_template() {
        let text = test.template.replace("{target_env}", &account.target_env());
        let text = text.replace("{llvm_ir}", llvm_ir.as_deref().unwrap_or_default());
        let text = text.replace("{assembly}", &account.assembly(&[])).replace("{title}", &title);
        let extension = test.extension.replace("{stage}", backend::stage(&module));
        fs::write(folder.join(format!("test.{extension}")), text)?;
    }
    // A built-in's own picture marks the definition and the use behind its failure.
    let version = account.named.spec.parse().unwrap_or(Version::Scoped);
    let graph = Specimen::new(&module, &module.bodies()[0], version).graph();
    let graph = graph.filter(|graph| graph.block_count() <= svg::MAX_BLOCKS);
    svg::write(
        &mut fs::File::create(folder.join("repro.svg"))?,
        &[Captioned { caption: vec![title], graph }],
    )?;
    Ok(folder.join(REPRO))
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
    format!(
        include_str!("issue.md"),
        title = escape::markdown(&bug.title),
        functions = counted(bug.functions.into(), "function"),
        games = counted(bug.games.into(), "game"),
        blocks = counted(bug.blocks.into(), "block"),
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
