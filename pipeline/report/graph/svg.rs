//! Graphs as SVG, laid out without Graphviz.

use std::io::{self, Write};
use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use super::layout::{self, Layout, Rectangle};
use super::{Captioned, DrawnBlock, Edge, Graph, Mark, ROOT};
use crate::report::document::shorten;
use crate::report::escape;

/// The layout's time grows with blocks times nesting depth, and no viewer copes with more.
pub(crate) const MAX_BLOCKS: usize = 10_000;
pub(in crate::report) const STYLE: &str = include_str!("drawing.css");

const LINE_HEIGHT: i32 = 16;
const MAX_CAPTION_CHARS: usize = 160;
/// How far a back edge runs outside the rows of its two blocks.
const HOOK: i32 = 7;
/// The rows that a page shows above the first mark, and below the last.
const CONTEXT_ROWS: usize = 2;
/// The rows that it shows if there is no mark, or if they are all.
const FIRST_ROWS: usize = 10;

/// A file with each function under its caption.
pub(crate) fn write(out: &mut dyn Write, functions: &[Captioned]) -> io::Result<()> {
    let (mut body, mut width, mut height) = (String::new(), 0, 0);
    for Captioned { caption, graph } in functions {
        height += LINE_HEIGHT / 2;
        for line in caption.iter().map(|line| shorten(line, MAX_CAPTION_CHARS)) {
            height += LINE_HEIGHT;
            width = width.max(text_width(&line) + 24);
            body += &text("", 12, height, &line);
        }
        if let Some(graph) = graph {
            let (elements, layout) = draw(graph);
            let size = layout.clusters[ROOT];
            body += &format!("<g transform=\"translate(0 {height})\">\n{elements}</g>\n");
            (width, height) = (width.max(size.width), height + size.height);
        }
    }
    let height = height + LINE_HEIGHT / 2;
    writeln!(
        out,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" {}>\n<style>\n{STYLE}</style>\n\
         <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{body}</svg>",
        root_attributes("", width, 0..height)
    )
}

/// An element for an HTML page that has [`STYLE`]. It shows only the rows around the marks, or
/// else the first. `data-height` is that of the whole.
pub(in crate::report) fn inline(graph: &Graph) -> String {
    let (elements, layout) = draw(graph);
    let Rectangle { width, height, .. } = layout.clusters[ROOT];
    let marked = graph.blocks.iter().zip(&layout.row_of).filter(|(it, _)| !it.notes.is_empty());
    let marked = Vec::from_iter(marked.map(|(_, &row)| row));
    let first = marked.iter().min().map_or(0, |row| row.saturating_sub(CONTEXT_ROWS));
    let end = marked.iter().max().map_or(FIRST_ROWS, |row| row + 1 + CONTEXT_ROWS);
    let (first, end) = if layout.rows.len() > FIRST_ROWS { (first, end) } else { (0, FIRST_ROWS) };
    // Cutting a single row away would save nothing.
    let top = if first > 1 { layout.rows[first - 1].end } else { 0 };
    let below = Some(end).filter(|row| row + 1 < layout.rows.len());
    let bottom = below.map_or(height, |row| layout.rows[row].start);
    let cuts = [(top > 0, " cut-above"), (bottom < height, " cut-below")];
    let cuts =
        String::from_iter(cuts.into_iter().filter_map(|(is_cut, class)| is_cut.then_some(class)));
    format!(
        "<svg role=\"img\" aria-label=\"Control-flow graph\" data-height=\"{height}\" {}>\n{elements}</svg>",
        root_attributes(&cuts, width, top..bottom)
    )
}

fn root_attributes(classes: &str, width: i32, Range { start: top, end }: Range<i32>) -> String {
    let height = end - top;
    format!(
        r#"class="cfg{classes}" width="{width}" height="{height}" viewBox="0 {top} {width} {height}""#
    )
}

/// At 12 pixels, common monospace fonts advance by at most 7.25.
fn text_width(line: &str) -> i32 {
    (escape::terminal(line).width() as i32 * 29 + 3) / 4
}

fn text(role: &str, x: i32, y: i32, line: &str) -> String {
    let class = if role.is_empty() { String::new() } else { format!(" class=\"is-{role}\"") };
    format!("<text{class} x=\"{x}\" y=\"{y}\">{}</text>\n", escape::xml(&escape::terminal(line)))
}

fn rectangle(class: &str, Rectangle { x, y, width, height }: Rectangle) -> String {
    format!(r#"<rect class="{class}" x="{x}" y="{y}" width="{width}" height="{height}" rx="5"/>"#)
        + "\n"
}

fn lines(block: &DrawnBlock) -> impl Iterator<Item = &String> {
    [&block.title].into_iter().chain(block.notes.iter().map(|(_, note)| note))
}

fn draw(graph: &Graph) -> (String, Layout) {
    let size = |block| {
        let width = lines(block).map(|line| text_width(line)).max().unwrap_or(0);
        (width + 16, lines(block).count() as i32 * LINE_HEIGHT + 8)
    };
    let layout = layout::arrange(graph, &graph.blocks.iter().map(size).collect::<Vec<_>>());
    let mut elements = String::new();
    for (cluster, &area) in graph.clusters.iter().zip(&layout.clusters).skip(1) {
        elements += &rectangle(if cluster.is_loop() { "loop" } else { "selection" }, area);
    }
    for (from, block) in graph.blocks.iter().enumerate() {
        elements.extend(block.edges.iter().map(|&edge| arrow(&layout, from, edge)));
    }
    for (block, &area) in graph.blocks.iter().zip(&layout.blocks) {
        let mut class = String::from("block");
        class.extend(block.notes.iter().map(|(mark, _)| match mark {
            Mark::Definition => " definition",
            Mark::Use => " use",
            Mark::Code | Mark::Cause | Mark::Effect => "",
        }));
        class.extend(block.is_cause.then_some(" cause"));
        class.extend((!block.reachable).then_some(" unreachable"));
        class.extend(block.is_folded.then_some(" folded"));
        elements += &rectangle(&class, area);
        elements += &text("", area.x + 8, area.y + LINE_HEIGHT, &block.title);
        for (line, (mark, note)) in (2..).zip(&block.notes) {
            elements += &text(mark.into(), area.x + 8, area.y + line * LINE_HEIGHT, note);
        }
    }
    (elements, layout)
}

fn arrow(layout: &Layout, from: usize, own: Edge) -> String {
    let to = own.to;
    let (source, target) = (layout.blocks[from], layout.blocks[to]);
    let (from_row, to_row) = (layout.row_of[from], layout.row_of[to]);
    let (x, bottom) = (source.x + source.width / 2, source.y + source.height);
    let (tip_x, tip_y) = (target.x + target.width / 2, target.y);
    let row_end = layout.rows[from_row].end;
    let curve = |(x1, y1): (i32, i32), (x2, y2): (i32, i32)| {
        let middle = y1.midpoint(y2);
        format!("V{y1}C{x1} {middle} {x2} {middle} {x2} {y2}")
    };
    let end = (tip_x, tip_y - 5);
    let path = match layout.lanes.get(&(from, to)) {
        None => format!("M{x} {bottom}{}", curve((x, row_end), end)),
        Some(&lane) if to_row > from_row => {
            let enter = curve((x, row_end), (lane, layout.rows[from_row + 1].start));
            let leave = curve((lane, layout.rows[to_row - 1].end), end);
            format!("M{x} {bottom}{enter}{leave}")
        }
        Some(&lane) => {
            let (x, below, above) = (source.x + 12, row_end + HOOK, tip_y - HOOK - 2);
            let path = format!("M{x} {bottom}V{below}H{lane}V{above}H{}v4", target.x + 12);
            return edge(" back", own, &path, (target.x + 12, tip_y));
        }
    };
    edge("", own, &path, (tip_x, tip_y))
}

fn edge(kind: &str, own: Edge, path: &str, (x, y): (i32, i32)) -> String {
    let dashed = if own.otherwise { " otherwise" } else { "" };
    let marked = if own.is_cause { " cause" } else { "" };
    format!(
        "<path class=\"edge{kind}{dashed}{marked}\" d=\"{path}\"/><path class=\"tip\" d=\"M{x} {y}l-4-6h8z\"/>\n"
    )
}
