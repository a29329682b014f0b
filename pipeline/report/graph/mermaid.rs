//! Graphs in Mermaid's language, which GitHub and GitLab draw from the text of an issue.

use std::fmt::Write;

use super::{Graph, Mark};

/// A larger drawing shrinks to the width of the page, and cannot be read.
pub(in crate::report) const MAX_BLOCKS: usize = 40;

/// Each block has its name and its marked lines.
pub(in crate::report) fn text(graph: &Graph) -> String {
    let mut text = "flowchart TD\n".to_owned();
    for (at, block) in graph.blocks.iter().enumerate() {
        let marked =
            block.notes.iter().filter(|(mark, _)| *mark != Mark::Code).map(|(_, note)| note);
        let lines = Vec::from_iter([&block.title].into_iter().chain(marked).map(|it| escaped(it)));
        writeln!(text, "  b{at}[\"{}\"]", lines.join("<br>")).ok();
    }
    for (from, block) in graph.blocks.iter().enumerate() {
        for edge in &block.edges {
            let arrow = match (edge.is_cause, edge.otherwise) {
                (true, _) => "==>",
                (false, true) => "-.->",
                (false, false) => "-->",
            };
            writeln!(text, "  b{from} {arrow} b{}", edge.to).ok();
        }
    }
    for (at, _) in graph.blocks.iter().enumerate().filter(|(_, block)| block.is_cause) {
        writeln!(text, "  style b{at} fill:#fff1c9,stroke:#b97a00,color:#1c2430").ok();
    }
    text.trim_end().to_owned()
}

/// Any other character may be markup, so it goes by its number.
fn escaped(line: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || " %_=,.".contains(c);
    line.chars()
        .map(|c| if is_plain(c) { c.to_string() } else { format!("#{};", u32::from(c)) })
        .collect()
}
