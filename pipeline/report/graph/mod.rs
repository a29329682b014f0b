//! Drawings of a function's control-flow graph.

pub(crate) mod dot;
mod fold;
mod layout;
pub(super) mod mermaid;
mod reproducer;
pub(crate) mod svg;

use std::iter;

use rspirv::spirv::Op;

use crate::flow::Function;
use crate::spirv::{Block, Blocks, Merge, Module, Terminator, text};
use crate::tree::{Marks, Site};

const MAX_NOTE_CHARS: usize = 44;
/// The cluster that stands for the whole function.
const ROOT: usize = 0;

/// What to draw. The blocks are in the module's order.
pub(crate) struct Graph {
    blocks: Vec<DrawnBlock>,
    clusters: Vec<Cluster>,
}

#[derive(Clone)]
struct DrawnBlock {
    /// The block's label and its parts in the control flow.
    title: String,
    notes: Vec<(Mark, String)>,
    reachable: bool,
    /// Whether it is the cause of a bug.
    is_cause: bool,
    /// Whether it stands for several blocks.
    is_folded: bool,
    /// The innermost one around it.
    cluster: usize,
    edges: Vec<Edge>,
}

#[derive(Clone, Copy)]
struct Edge {
    to: usize,
    /// Taken when a condition is false, or as a switch's default.
    otherwise: bool,
    is_cause: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
enum Mark {
    Definition,
    Use,
    /// An instruction of a reproducer, and one that is its cause.
    Code,
    Cause,
    /// What goes otherwise in the output.
    Effect,
}

/// A declared selection or loop, or the [`ROOT`].
#[derive(Default)]
struct Cluster {
    parent: usize,
    header: usize,
    merge: Option<usize>,
    continue_target: Option<usize>,
}

impl Cluster {
    fn is_loop(&self) -> bool {
        self.continue_target.is_some()
    }
}

/// A heading over a graph, or in place of one.
pub(crate) struct Captioned {
    pub(crate) caption: Vec<String>,
    pub(crate) graph: Option<Graph>,
}

impl Graph {
    /// An invalid function has no analysis, and is drawn without constructs.
    pub(super) fn new(
        module: &Module,
        blocks: &Blocks,
        function: Option<&Function>,
        marks: &Marks,
    ) -> Self {
        let drawn = |block: Block| {
            let data = &blocks.data[block];
            let otherwise = match data.terminator {
                Terminator::Conditional => Some(1),
                Terminator::Switch => Some(0),
                Terminator::Branch | Terminator::Stop => None,
            };
            let edges = blocks.successors[block].iter().enumerate();
            let edges = edges.map(|(at, to)| Edge {
                to: to.position(),
                otherwise: otherwise == Some(at),
                is_cause: false,
            });
            let reachable = function.is_none_or(|function| function.is_reachable(block));
            let title = data.label.to_string();
            DrawnBlock {
                title,
                notes: Vec::new(),
                reachable,
                is_cause: false,
                is_folded: false,
                cluster: ROOT,
                edges: edges.collect(),
            }
        };
        let mut graph = Self {
            blocks: blocks.data.keys().map(drawn).collect(),
            clusters: vec![Cluster::default()],
        };
        graph.name_parts(module, blocks);
        if let Some(function) = function {
            graph.add_constructs(function);
        }
        graph.mark(module, Mark::Definition, marks.definition);
        graph.mark(module, Mark::Use, marks.usage);
        graph
    }

    pub(crate) fn block_count(&self) -> usize {
        self.blocks.len()
    }

    fn is_marked(&self) -> bool {
        self.blocks.iter().any(|block| !block.notes.is_empty())
    }

    pub(super) fn marks_definition_or_use(&self) -> bool {
        let mut notes = self.blocks.iter().flat_map(|block| &block.notes);
        notes.any(|(mark, _)| matches!(mark, Mark::Definition | Mark::Use))
    }

    /// The cluster and those around it, up to the root.
    fn around(&self, cluster: usize) -> impl Iterator<Item = usize> {
        iter::successors(Some(cluster), |&inner| {
            (inner != ROOT).then(|| self.clusters[inner].parent)
        })
    }

    fn name_parts(&mut self, module: &Module, blocks: &Blocks) {
        let mut name = |block: Block, part: &str| {
            let title = &mut self.blocks[block.position()].title;
            // In an invalid function, any number of headers can share a merge block.
            if !title.split(' ').any(|named| named == part) {
                title.extend([" ", part]);
            }
        };
        for merge in blocks.data.keys().filter_map(|block| blocks.data[block].merge) {
            name(merge.block(), "merge");
            merge.continue_target().into_iter().for_each(|target| name(target, "continue"));
        }
        for block in blocks.data.keys() {
            let data = &blocks.data[block];
            match (data.merge, data.terminator) {
                (Some(Merge::Loop { .. }), _) => name(block, "loop"),
                (_, Terminator::Switch) => name(block, "switch"),
                (Some(Merge::Selection { .. }), _) => name(block, "if"),
                (None, Terminator::Stop) => name(block, &module.at(data.terminator_at).name()),
                (None, _) => {}
            }
        }
    }

    fn add_constructs(&mut self, function: &Function) {
        let mut headed = vec![None; self.blocks.len()];
        for block in function.blocks().filter(|&block| function.is_structurally_reachable(block)) {
            if let Some(merge) = function.merge(block) {
                headed[block.position()] = Some(self.clusters.len());
                self.clusters.push(Cluster {
                    parent: ROOT,
                    header: block.position(),
                    merge: Some(merge.block().position()),
                    continue_target: merge.continue_target().map(|target| target.position()),
                });
            }
        }
        for block in function.blocks() {
            let around =
                function.enclosing_header(block).and_then(|header| headed[header.position()]);
            let (own, around) = (headed[block.position()], around.unwrap_or(ROOT));
            self.blocks[block.position()].cluster = own.unwrap_or(around);
            if let Some(own) = own {
                self.clusters[own].parent = around;
            }
        }
    }

    fn mark(&mut self, module: &Module, mark: Mark, site: Option<Site>) {
        let Some(Site { block, at }) = site else { return };
        let instruction = module.at(at);
        let is_merge = instruction.is(Op::SelectionMerge) || instruction.is(Op::LoopMerge);
        let role = match mark {
            Mark::Definition if is_merge => "comes first",
            Mark::Use if is_merge => "swallows it",
            _ => mark.into(),
        };
        let note = format!("{role}: {}", text::instruction(module, instruction));
        self.blocks[block.position()].notes.push((mark, shortened(note, MAX_NOTE_CHARS)));
    }
}

fn shortened(mut line: String, most_chars: usize) -> String {
    if let Some((end, _)) = line.char_indices().nth(most_chars) {
        line.replace_range(end.., "…");
    }
    line
}
