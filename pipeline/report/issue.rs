//! A bug as an issue, fit to paste into the tool's tracker. It names nothing of the dump or of this
//! machine.

use std::path::Path;

use super::graph::{Graph, mermaid};
use super::names::Names;
use super::reproducer::Account;
use super::{escape, portable};
use crate::case::Product;
use crate::check::words_of;
use crate::outcome::{Category, Status};
use crate::plural::counted;
use crate::spirv::Module;
use crate::store::Mark;
use crate::subject::{Origin, Trip};
use crate::triage::Found;

/// Of what the tool printed. A stack's end, or a dump of its IR, tells little more.
const MAX_PRINTED_LINES: usize = 40;
/// Of what it wrote.
const MAX_WRITTEN_LINES: usize = 100;
const MAX_PATH_BLOCKS: usize = 24;

/// The run that the bug is a regression from.
#[derive(Clone, Copy)]
pub(crate) struct Since<'a> {
    pub(crate) spec: &'a str,
    pub(crate) version: Option<&'a str>,
}

pub(super) struct Issue<'a> {
    pub(super) found: &'a Found,
    pub(super) account: &'a Account<'a>,
    pub(super) since: Option<Since<'a>>,
    pub(super) graph: Option<&'a Graph>,
    /// The name under which the reader saves the module, and its text.
    pub(super) file: (&'a str, &'a str),
}

impl Issue<'_> {
    pub(super) fn text(&self) -> String {
        let (account, (file, module)) = (self.account, self.file);
        let commands = account.commands(Path::new(file));
        let commands = Vec::from_iter(commands.iter().map(|it| portable::command(it)));
        let mut title = escape::markdown(&self.found.bug.name.title);
        title.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        format!(
            include_str!("issue.md"),
            title = title,
            summary = self.summary(),
            extent = self.extent(),
            versions = self.versions(),
            file = file,
            holds = match account.is_real() {
                true =>
                    "It is as valid as the shader that it comes from, and still holds some of its code.",
                false
                    if account.reproducer.case.is_unstructured() && account.llvm_ir().is_none() =>
                    "It has no merge instructions, is otherwise valid, and holds no code of any shader.",
                false => "It is valid, and holds no code of any shader.",
            },
            module = fenced(if file.ends_with(".ll") { "llvm" } else { "text" }, module.trim_end()),
            commands = fenced("sh", &commands.join("\n")),
            expected = self.expected(),
            got = self.got(),
            picture = self.picture(),
        )
    }

    fn tool(&self) -> String {
        let spec = self.account.named.spec;
        match spec.split_once(':') {
            Some(("cmd", _)) => "The tool".to_owned(),
            parts => format!("`{}`", parts.map_or(spec, |(preset, _)| preset)),
        }
    }

    fn summary(&self) -> String {
        let (outcome, names) = (&self.account.reproducer.outcome, &self.account.names);
        let does = match (outcome.status, outcome.category()) {
            (Status::Crashed, _) => "crashes on",
            (Status::Timeout, _) => "hangs on",
            (Status::Flaky, _) => "gives different outcomes from run to run for",
            (Status::Wrong, Some(Category::WrongBehaviour)) => "miscompiles",
            (Status::Wrong, _) => "reports success, but writes no valid output for",
            _ => "refuses",
        };
        let suspicion = self.account.named.subject.suspicion();
        let warning = suspicion.map(|it| format!("**Check this before you report it:** {it}.\n\n"));
        let mut summary =
            format!("{}{} {does} the module below", warning.unwrap_or_default(), self.tool());
        let deviation = self.account.deviation();
        summary.extend(deviation.map(|it| format!(": {}", with_ids(names, &it.to_string()))));
        summary.push('.');
        if let Some(cause) = &self.found.cause {
            let blocks = self.found.marks.iter().filter_map(|mark| match mark {
                Mark::Block(id) => Some(with_ids(names, &format!("%{id}"))),
                _ => None,
            });
            let blocks = blocks.reduce(|all, next| format!("{all} and {next}"));
            let place = blocks.map(|blocks| format!(", here at {blocks}")).unwrap_or_default();
            let cause = escape::markdown(cause);
            // No repair has put the cause of a whole module to the test.
            summary += &match self.account.is_real() {
                true => {
                    format!(" What best sets it apart from shaders that pass is {cause}{place}.")
                }
                false => format!(" The fault depends on {cause}{place}."),
            };
        }
        summary
    }

    fn extent(&self) -> String {
        let Found { bug, modules, is_synthetic, in_base, .. } = self.found;
        let unit = if self.account.is_real() { "module" } else { "function" };
        let mut extent = match is_synthetic {
            true => format!(
                "It shows in {} of control flow, and",
                counted(*modules as u64, "synthetic test")
            ),
            false => format!(
                "It shows in {}, in {} or {}, and",
                counted(bug.functions.into(), unit),
                counted(bug.games.into(), "game"),
                crate::plural::plural(bug.games.into(), "application", "applications"),
            ),
        };
        extent += if bug.functions == 1 || *is_synthetic && *modules == 1 {
            " was reduced from that."
        } else {
            " was reduced from one of them."
        };
        let is_tool = Origin::of_name(self.account.named.spec) == Origin::Tool;
        if let Some(tried) = bug.confirmation.filter(|it| it.tried > 0 && is_tool && !is_synthetic)
        {
            let shaders = counted(tried.tried.into(), "such shader");
            extent += &format!(
                " Given {shaders} whole, the tool failed in the same way on {}.",
                tried.confirmed
            );
        }
        extent += match (self.since, in_base) {
            (None, _) => "",
            (Some(_), None) => {
                " Those regressed. The earlier version could not be run, so it is not known whether the module below passes there."
            }
            (Some(_), Some(old)) if old.status.passes() => {
                " It is a regression: the module below passes with the earlier version."
            }
            (Some(_), Some(_)) => {
                " Those regressed, but the earlier version does not pass the module below either."
            }
        };
        extent
    }

    fn versions(&self) -> String {
        let line = |spec: &str, version: Option<&str>| {
            let version = version.map_or("version unknown".to_owned(), portable::text);
            let version = if Origin::of_name(spec) == Origin::Tool {
                &version
            } else {
                "built into spvsweep"
            };
            escape::markdown(&format!("{}: {version}", portable::word(spec)))
        };
        let mut lines = format!("- {}", line(self.account.named.spec, self.account.version()));
        if let Some(Since { spec, version }) = self.since {
            let outcome =
                self.found.in_base.as_ref().map(|it| format!(". Its outcome: {}", it.heading()));
            lines += &format!(
                "\n- The earlier version, {}{}",
                line(spec, version),
                outcome.unwrap_or_default()
            );
        }
        lines + "\n- Found with spvsweep " + env!("CARGO_PKG_VERSION")
    }

    fn expected(&self) -> String {
        let outcome = &self.account.reproducer.outcome;
        let Some(difference) = self.account.difference() else {
            return match (outcome.status, outcome.category()) {
                (Status::Wrong, Some(Category::WrongBehaviour)) => {
                    "The output does what the module does."
                }
                (Status::Wrong, _) => "The output is valid.",
                (Status::Crashed | Status::Timeout, _) => {
                    "The module is translated, or else refused with an error."
                }
                (Status::Flaky, _) => "Each run has the same outcome.",
                _ => "The module is translated.",
            }
            .to_owned();
        };
        let mut expected = "The output does what the module does.".to_owned();
        let mut path = Vec::from_iter(difference.path.iter().map(ToString::to_string));
        if path.len() > MAX_PATH_BLOCKS {
            path.splice(MAX_PATH_BLOCKS.., ["…".to_owned()]);
        }
        if !path.is_empty() {
            let path = with_ids(&self.account.names, &path.join(" → "));
            expected += &format!(" On the input given below, the module runs {path}.");
        }
        expected
    }

    fn got(&self) -> String {
        let outcome = &self.account.reproducer.outcome;
        let detail = portable::text(&self.account.detail(&self.account.names));
        let mut got = fenced("text", &format!("{}: {detail}", outcome.heading()));
        let Some(Trip { evidence, .. }) = self.account.trips.last() else { return got };
        if evidence.prepare.is_some() {
            got += "\nThe module goes through two steps, and either may be at fault: the first \
                    prepares it, and the second makes SPIR-V of that.\n";
        } else if evidence.write_back.is_some() {
            got += "\nThe module goes through two steps, and either may be at fault: the first \
                    translates it, and the second makes SPIR-V of that again.\n";
        }
        let said = evidence.steps().last().map(|(_, step)| portable::text(&step.said()));
        // A compiler may print only the name of its input.
        let said = said.filter(|it| it.trim().contains(char::is_whitespace));
        got += &section("It prints", &said.unwrap_or_default(), MAX_PRINTED_LINES);
        let middle = evidence.middle.as_ref().and_then(|it| str::from_utf8(&it.bytes).ok());
        got += &section("The first step writes", middle.unwrap_or_default(), MAX_WRITTEN_LINES);
        if let (Product::Module(bytes), Status::Wrong) = (&evidence.product, outcome.status) {
            let heading = "These are the functions of the SPIR-V that comes back";
            got += &section(heading, &functions_of(bytes), MAX_WRITTEN_LINES);
        }
        got
    }

    fn picture(&self) -> String {
        let Some(graph) =
            self.graph.filter(|it| (2..=mermaid::MAX_BLOCKS).contains(&it.block_count()))
        else {
            return String::new();
        };
        let marks = if self.found.marks.is_empty() {
            ""
        } else {
            " What the title names is coloured or bold."
        };
        format!(
            "\n## The module's control flow\n\nA dotted edge is the false or the default one.{marks}\n\n{}\n\
             <!-- Where Mermaid is not drawn, attach repro.svg instead. -->",
            fenced("mermaid", &mermaid::text(graph))
        )
    }
}

/// A module's functions as far as it can be read, with names for what lies outside them.
fn functions_of(bytes: &[u8]) -> String {
    let words = words_of(bytes).unwrap_or_default();
    let Ok(module) = Module::parse(&words) else { return String::new() };
    let text = Names::of_globals(&module).assembly(&module);
    Vec::from_iter(text.lines().skip_while(|line| !line.contains("= OpFunction "))).join("\n")
}

/// Words of our own about the module, with each id as code.
fn with_ids(names: &Names, words: &str) -> String {
    let quoted = |word: &str| match word.trim_matches(['(', ')']) {
        id if id.starts_with('%') => word.replace(id, &format!("`{id}`")),
        _ => word.to_owned(),
    };
    Vec::from_iter(names.apply(words).split(' ').map(quoted)).join(" ")
}

/// Nothing, if the text is blank.
fn section(heading: &str, text: &str, most_lines: usize) -> String {
    let mut lines = Vec::from_iter(text.trim_matches('\n').trim_end().lines());
    if lines.len() > most_lines {
        lines.splice(most_lines.., ["[...]"]);
    }
    if lines.is_empty() {
        String::new()
    } else {
        format!("\n{heading}:\n\n{}", fenced("text", &lines.join("\n")))
    }
}

/// With a fence that nothing in the text can close.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest + 1));
    format!("{fence}{language}\n{}\n{fence}\n", escape::terminal_lines(text))
}
