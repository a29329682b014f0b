//! The folder of one bug: its reproducer, a picture, an issue and a test.

use std::io;

use super::graph::{Captioned, Graph, svg};
use super::issue::{Issue, Since};
use super::owned_folders::Files;
use super::reproducer::{Account, REAL_CODE};
use super::{escape, portable};
use crate::backend::{self, TestTemplate};
use crate::case::Case;
use crate::outcome::Category;
use crate::spirv::text;
use crate::store::BugName;
use crate::triage::Found;
use crate::triage::known::{ISSUE, REPRO};

const REPRO_IR: &str = "repro.ll";
const MAX_SLUG_WORDS: usize = 8;

/// `03-phi-after-if`
pub(crate) fn name(bug: &BugName) -> String {
    format!("{:02}-{}", bug.id.0, slug(bug.known().unwrap_or(&bug.title)))
}

pub(crate) fn files(found: &Found, account: &Account, since: Option<Since>) -> io::Result<Files> {
    let (case, llvm_ir) = (&account.reproducer.case, account.llvm_ir());
    let title = escape::terminal(&found.bug.name.title).into_owned();
    let heading = portable::text(&account.heading(&portable::word(account.named.spec)));
    let mut comments = Vec::from([&heading, &title].map(|line| escape::test_directives(line)));
    comments.extend(account.is_real().then(|| REAL_CODE.to_owned()));
    let graph = Graph::of_reproducer(case, &account.names, &found.marks, account.deviation());
    let graph = graph.filter(|graph| graph.block_count() <= svg::MAX_BLOCKS);
    let assembly = account.assembly(&[]);
    let file = llvm_ir.as_deref().map_or((REPRO, &*assembly), |text| (REPRO_IR, text));
    let issue = Issue { found, account, since, graph: graph.as_ref(), file }.text();

    let mut files = Files::new();
    files.insert(REPRO.into(), account.assembly(&comments).into());
    files.insert(ISSUE.into(), issue.into());
    files.extend(account.named.subject.test_template().map(|it| test(it, &title, account)));
    files.extend(llvm_ir.map(|text| (REPRO_IR.into(), text.into())));
    svg::write(
        files.entry("repro.svg".into()).or_default(),
        &[Captioned { caption: vec![title], graph }],
    )?;
    Ok(files)
}

/// From the cause, which is ahead of the colon.
fn slug(title: &str) -> String {
    let cause = title.split(':').next().unwrap_or_default().replace("'s", "");
    let words = cause.split(|c: char| !c.is_ascii_alphanumeric());
    let words =
        words.filter(|word| !["", "a", "an", "and", "inside", "its", "that"].contains(word));
    Vec::from_iter(words.take(MAX_SLUG_WORDS)).join("-").to_ascii_lowercase()
}

/// Its file's name and contents.
fn test(form: &TestTemplate, title: &str, account: &Account) -> (String, Vec<u8>) {
    let (module, outcome) = (account.reproducer.case.module(), &account.reproducer.outcome);
    let is_miscompile = outcome.category() == Some(&Category::WrongBehaviour);
    let template = form
        .template
        .replace("{wrong_result}", if is_miscompile { &form.wrong_result } else { "" });
    let mut output = Vec::new();
    if let Some(module) =
        account.trips.last().and_then(|it| it.judgement.output.as_ref()).map(Case::module)
    {
        let code = module.instructions().skip(module.globals().count());
        output.extend(code.map(|instruction| text::instruction(&module, instruction)));
    }
    let deviation = account.deviation();
    let fault = deviation
        .map_or("it behaves differently".to_owned(), |it| account.names.apply(&it.to_string()));
    let values = [
        ("{title}", escape::test_directives(title)),
        ("{fault}", fault),
        ("{target_env}", account.target_env()),
        ("{llvm_ir}", account.llvm_ir().unwrap_or_default()),
        ("{assembly}", account.assembly(&[])),
    ];
    let mut text = String::new();
    for line in template.split_inclusive('\n') {
        if line.contains("{output}") {
            let instructions =
                output.iter().skip(1).map(|it| escape::test_directives(&escape::terminal(it)));
            text.extend(instructions.map(|instruction| line.replace("{output}", &instruction)));
        } else {
            text += &filled(line, &values);
        }
    }
    let version_tag = match module.version() {
        (1, ..=3) => "",
        (1, 4) => ".spv14",
        _ => ".spv16",
    };
    let extension = form.extension.replace("{stage}", backend::stage(&module));
    (format!("test.{}", extension.replace("{version_tag}", version_tag)), text.into())
}

/// What is put in is never taken for a placeholder.
fn filled(template: &str, values: &[(&str, String)]) -> String {
    let [(placeholder, value), others @ ..] = values else { return template.to_owned() };
    Vec::from_iter(template.split(placeholder).map(|part| filled(part, others))).join(value)
}
