//! A bug's reproducer as a graph, with its code, and with marks on its cause and its effect.

use super::{Graph, Mark, shortened};
use crate::case::Case;
use crate::check::Deviation;
use crate::flow::Function;
use crate::report::names::Names;
use crate::spirv::{Body, Id, Instruction, text};
use crate::store::Mark as Cause;
use crate::tree::Marks;

/// Of a function with more instructions, only the marked ones are shown.
const MAX_SHOWN: usize = 60;
const MAX_LINE_CHARS: usize = 72;

impl Graph {
    /// That of the function with the cause, or else of the largest.
    pub(in crate::report) fn of_reproducer(
        case: &Case,
        names: &Names,
        causes: &[Cause],
        deviation: Option<Deviation>,
    ) -> Option<Self> {
        let module = case.module();
        let first =
            causes.first().map(|&(Cause::Block(id) | Cause::Edge(id, _) | Cause::Value(id))| id);
        let at = first.and_then(|id| module.definition(Id(id))).map(|it| it.at);
        let weight =
            |body: &&Body| (at.is_some_and(|at| body.span.contains(&at)), body.block_count());
        let body = case.bodies(&module).iter().max_by_key(weight)?;
        let function = Function::analyse(&module, body).ok()?;
        let mut graph =
            Self::new(&module, body.blocks.as_ref().ok()?, Some(&function), &Marks::default());

        let is_small = module.between(body.span.start, body.span.end).count() <= MAX_SHOWN;
        let is_marked = |instruction: Instruction| {
            let line = text::instruction(&module, instruction);
            let mut ids = line.split(' ').filter_map(|word| word.strip_prefix('%')?.parse().ok());
            ids.any(|id| causes.contains(&Cause::Value(id)))
        };
        for (block, drawn) in function.blocks().zip(&mut graph.blocks) {
            let (label, data) = (function.label(block), function.data(block));
            drawn.title = names.apply(&label.to_string());
            drawn.is_cause = causes.contains(&Cause::Block(label.0));
            for (edge, &to) in drawn.edges.iter_mut().zip(function.successors(block)) {
                edge.is_cause = causes.contains(&Cause::Edge(label.0, function.label(to).0));
            }
            for instruction in module.between(data.start, module.at(data.terminator_at).end()) {
                let mark = if is_marked(instruction) { Mark::Cause } else { Mark::Code };
                if is_small || mark == Mark::Cause {
                    let line = names.apply(&text::instruction(&module, instruction));
                    drawn.notes.push((mark, shortened(line, MAX_LINE_CHARS)));
                }
            }
            if let Some(deviation) = deviation.filter(|it| it.block == label) {
                drawn.notes.push((
                    Mark::Effect,
                    format!("in the output, this block {}", deviation.predicate()),
                ));
            }
        }
        Some(graph)
    }
}
