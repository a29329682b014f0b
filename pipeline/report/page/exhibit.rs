//! The smallest example of each failure category, drawn beside its tree.

use super::html;
use crate::compare::{Example, Group, StoredRun, counted};
use crate::report::dump;
use crate::report::graph::svg;
use crate::report::specimen::Specimen;
use crate::spirv::Module;
use crate::structurize::Version;

const MAX_EXHIBITS: usize = 40;
const MAX_BYTES: usize = 1_500_000;
const MAX_BLOCKS: u32 = 300;
const MAX_DRAWING_BYTES: usize = 300_000;
const MAX_LINES: usize = 36;
/// The lines of a long tree that are kept on each side of a mark.
const CONTEXT_LINES: usize = 8;
const MARK: &str = "    <-- ";

const LEGEND: &str = "<p class=\"legend\"><i class=\"selection\"></i>selection <i class=\"loop\"></i>loop \
    <i class=\"definition\"></i>definition <i class=\"use\"></i>use \
    <span>A dashed edge is false or default; a blue one goes back.</span></p>\n";

/// A failure category, and the run in which it occurs.
pub(super) struct Exhibit<'a> {
    pub(super) run: &'a StoredRun,
    pub(super) group: &'a Group,
}

pub(super) fn html(exhibits: &[Exhibit]) -> String {
    let (mut cards, mut shown) = (LEGEND.to_owned(), 0);
    for exhibit in exhibits.iter().take(MAX_EXHIBITS) {
        if cards.len() > MAX_BYTES {
            break;
        }
        cards += &card(exhibit);
        shown += 1;
    }
    let advice = "`spvsweep query categories` names an example of each.";
    cards + &html::left_out((exhibits.len() - shown) as u64, "categories", advice)
}

fn card(Exhibit { run, group }: &Exhibit) -> String {
    let example = &group.smallest;
    let Example { row, place, .. } = example;
    let count =
        format!("{} {} under {}", counted(group.functions, "function"), row.status, run.run.label);
    let drawing =
        drawing(run, example).unwrap_or_else(|why| html::remark(&format!("Not drawn: {why}.")));
    format!(
        "<article>\n<h3>{} <small>{}</small></h3>\n<p>{}</p>\n{}{drawing}<p><code>{}</code></p>\n</article>\n",
        html::text(&row.bug_name().or(row.category.clone()).unwrap_or_default()),
        html::text(&count),
        html::prose(row.detail.as_deref().unwrap_or_default()),
        html::remark(&format!("The smallest is {} in {place}.", row.title())),
        html::prose(&command(run, example)),
    )
}

fn command(run: &StoredRun, example: &Example) -> String {
    let digest = example.short_digest();
    let Some(function) = example.row.function else {
        return format!("spvsweep extract {digest} -o {digest}.spv");
    };
    let structurizer = shlex::try_quote(&run.run.structurizer).unwrap_or_default();
    format!("spvsweep show {digest} --function {function} -s {structurizer}")
}

fn drawing(StoredRun { store, run }: &StoredRun, example: &Example) -> Result<String, String> {
    let function = example.row.function.ok_or("the outcome is that of a whole module")?;
    if example.row.blocks.is_some_and(|blocks| blocks > MAX_BLOCKS) {
        return Err(format!("it has more than {MAX_BLOCKS} blocks"));
    }
    let (words, _) =
        dump::reread(store, example.digest, Some(run.id)).map_err(|e| e.to_string())?;
    let module = Module::parse(&words).map_err(|invalid| invalid.to_string())?;
    let body = module.bodies().iter().find(|body| body.id().0 == function);
    let version = run.structurizer.parse::<Version>().ok();
    let specimen =
        Specimen::new(&module, body.ok_or("the function is gone")?, version.unwrap_or_default());

    let category = specimen.outcome().failure.as_ref().map(|failure| failure.category.as_str());
    let caveat = match version {
        _ if category == example.row.category.as_deref() => String::new(),
        Some(_) => {
            html::remark(&format!("This build of spvsweep differs: {}.", specimen.headline()))
        }
        None => html::remark(&format!(
            "This tool gives no tree; shown is that of {}.",
            Version::default()
        )),
    };
    let graph = specimen.graph().map(|graph| svg::inline(&graph)).unwrap_or_default();
    if graph.len() > MAX_DRAWING_BYTES {
        return Err("it has too many edges".to_owned());
    }
    // An invalid function's listing is all instructions, and has no marks.
    let listing = specimen.listing();
    let tree = excerpt(&match specimen.function() {
        Some(_) => fold(&listing),
        None => listing.lines().map(str::to_owned).collect(),
    });
    Ok(format!("{caveat}<div class=\"pair\"><figure>{graph}</figure><pre>{tree}</pre></div>\n"))
}

/// Folds each run of unmarked instructions into one line, which leaves the tree's shape.
fn fold(listing: &str) -> Vec<String> {
    let is_plain =
        |line: &str| line.trim_start().starts_with(['%', 'O']) && mark_class(line).is_none();
    let indent = |line: &str| line.len() - line.trim_start().len();
    let lines: Vec<&str> = listing.lines().collect();
    let runs = lines.chunk_by(|a, b| is_plain(a) && is_plain(b) && indent(a) == indent(b));
    let folded = runs.flat_map(|run| match run {
        [first, _, _, ..] => vec![format!("{:1$}⋯ {2} instructions", "", indent(first), run.len())],
        _ => run.iter().map(|&line| line.to_owned()).collect(),
    });
    folded.collect()
}

/// A short tree whole, and of a long one the lines around its marks, or else its start.
fn excerpt(lines: &[String]) -> String {
    let lines: Vec<&str> = lines.iter().map(String::as_str).collect();
    let marks: Vec<usize> =
        (0..lines.len()).filter(|&at| mark_class(lines[at]).is_some()).take(4).collect();
    let is_kept = |at: usize| match marks.as_slice() {
        _ if lines.len() <= MAX_LINES => true,
        [] => at < MAX_LINES,
        _ => marks.iter().any(|mark| mark.abs_diff(at) <= CONTEXT_LINES),
    };
    let numbers: Vec<usize> = (0..lines.len()).collect();
    let mut html = String::new();
    for stretch in numbers.chunk_by(|&a, &b| is_kept(a) == is_kept(b)) {
        if !is_kept(stretch[0]) {
            html += &format!("<em>⋯ {} left out</em>\n", counted(stretch.len() as u64, "line"));
            continue;
        }
        html.extend(stretch.iter().map(|&at| match mark_class(lines[at]) {
            Some(class) => format!("<mark class=\"{class}\">{}</mark>\n", html::text(lines[at])),
            None => html::text(lines[at]) + "\n",
        }));
    }
    html
}

fn mark_class(line: &str) -> Option<&'static str> {
    let (_, note) = line.rsplit_once(MARK)?;
    Some(if note == "use" || note.starts_with("holds") { "use" } else { "definition" })
}
