//! Graphs in Graphviz's language, with a cluster for each function and each construct.

use std::io::{self, Write};

use super::{Captioned, DrawnBlock, Graph, Mark, ROOT};
use crate::report::escape;

pub(crate) fn write(out: &mut dyn Write, functions: &[Captioned]) -> io::Result<()> {
    writeln!(out, "digraph spvsweep {{")?;
    writeln!(out, r#"graph [fontname="monospace", labeljust=l];"#)?;
    writeln!(out, r#"node [fontname="monospace", shape=box, style=filled, fillcolor=white];"#)?;
    for (number, Captioned { caption, graph }) in functions.iter().enumerate() {
        writeln!(out, "subgraph cluster_f{number} {{\nlabel=\"{}\";", label(caption))?;
        match graph {
            Some(graph) => write_graph(out, number, graph)?,
            None => writeln!(out, r#"f{number} [label="no graph", shape=plaintext];"#)?,
        }
        writeln!(out, "}}")?;
    }
    writeln!(out, "}}")
}

fn label<'a>(lines: impl IntoIterator<Item = &'a String>) -> String {
    lines.into_iter().map(|line| escape::dot(line) + "\\l").collect()
}

#[derive(Clone, Copy)]
enum Step {
    Block(usize),
    Open(usize),
    Close,
}

fn write_graph(out: &mut dyn Write, function: usize, graph: &Graph) -> io::Result<()> {
    let mut contents = vec![Vec::new(); graph.clusters.len()];
    for (at, block) in graph.blocks.iter().enumerate() {
        contents[block.cluster].push(Step::Block(at));
    }
    for (at, cluster) in graph.clusters.iter().enumerate().skip(1) {
        contents[cluster.parent].push(Step::Open(at));
    }
    let mut pending: Vec<Step> = contents[ROOT].iter().rev().copied().collect();
    while let Some(step) = pending.pop() {
        match step {
            Step::Block(at) => {
                writeln!(out, "f{function}b{at} [{}];", attributes(&graph.blocks[at]))?
            }
            Step::Open(at) => {
                let colour = if graph.clusters[at].is_loop() { "#2f6fde" } else { "#1f9d7a" };
                writeln!(out, "subgraph cluster_f{function}c{at} {{")?;
                writeln!(
                    out,
                    r#"label=""; style=filled; color="{colour}"; fillcolor="{colour}18";"#
                )?;
                pending.push(Step::Close);
                pending.extend(contents[at].iter().rev());
            }
            Step::Close => writeln!(out, "}}")?,
        }
    }
    for (from, block) in graph.blocks.iter().enumerate() {
        for edge in &block.edges {
            let style = if edge.otherwise { " [style=dashed]" } else { "" };
            writeln!(out, "f{function}b{from} -> f{function}b{}{style};", edge.to)?;
        }
    }
    Ok(())
}

fn attributes(block: &DrawnBlock) -> String {
    let lines = [&block.title].into_iter().chain(block.notes.iter().map(|(_, note)| note));
    let fill = match block.notes.last() {
        Some((Mark::Definition, _)) => r##", fillcolor="#fff1c9""##,
        Some((Mark::Use, _)) => r##", fillcolor="#ffdedb""##,
        _ => "",
    };
    let style = if block.reachable { "" } else { r#", style="filled,dotted""# };
    format!("label=\"{}\"{fill}{style}", label(lines))
}
