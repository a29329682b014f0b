//! One function with what a structurizer made of it, ready to be printed or drawn.

use strum::VariantArray;

use super::graph::Graph;
use crate::compare::{Figure, counted};
use crate::flow::Function;
use crate::outcome::{Failure, Figures, Outcome};
use crate::spirv::{Body, Module, text};
use crate::structurize::{self, Examined, Version};
use crate::tree::{self, Marks};

pub(crate) struct Specimen<'a> {
    module: &'a Module<'a>,
    body: &'a Body,
    /// `None` if it is invalid.
    function: Option<Function<'a>>,
    examined: Examined,
}

impl<'a> Specimen<'a> {
    pub(crate) fn new(module: &'a Module<'a>, body: &'a Body, version: Version) -> Self {
        let (function, examined) = match Function::analyse(module, body) {
            Ok(function) => {
                let examined = structurize::examine(&version, &function);
                (Some(function), examined)
            }
            Err(invalid) => {
                (None, Examined { outcome: invalid.outcome(), tree: None, marks: Marks::default() })
            }
        };
        Self { module, body, function, examined }
    }

    pub(crate) fn function(&self) -> Option<&Function<'a>> {
        self.function.as_ref()
    }

    pub(crate) fn outcome(&self) -> &Outcome {
        &self.examined.outcome
    }

    /// Shows an external tool's outcome. Such a tool gives no tree, so ours stands in.
    pub(crate) fn set_outcome(&mut self, outcome: Outcome) {
        self.examined.outcome = outcome;
    }

    /// `function %4 main, 12 blocks: failed (merge-phi)`
    pub(crate) fn headline(&self) -> String {
        let name =
            self.module.name(self.body.id()).map(|name| format!(" {name}")).unwrap_or_default();
        let blocks = counted(self.body.block_count().into(), "block");
        let Outcome { status, failure, .. } = self.outcome();
        let category = failure.as_ref().map(|it| format!(" ({})", it.category)).unwrap_or_default();
        format!("function {}{name}, {blocks}: {status}{category}", self.body.id())
    }

    pub(crate) fn detail(&self) -> Option<&str> {
        self.outcome().failure.as_ref().map(|Failure { detail, .. }| detail.as_str())
    }

    /// The figures that are not 0, as one line.
    pub(crate) fn figures(&self) -> Option<String> {
        let Figures { block_splits, superfluous_branches, empty_splits, escaping_values } =
            self.outcome().figures;
        let values = [block_splits, superfluous_branches, empty_splits, escaping_values];
        let named = Figure::VARIANTS.iter().zip(values).filter_map(|(figure, value)| {
            value.filter(|&value| value > 0).map(|value| format!("{figure} {value}"))
        });
        named.reduce(|line, next| format!("{line}, {next}"))
    }

    /// The tree, or the function's instructions where there is none.
    pub(crate) fn listing(&self) -> String {
        if let Some((tree, function)) = self.examined.tree.as_ref().zip(self.function()) {
            return tree::print(tree, function, &self.examined.marks);
        }
        let instructions = self.module.between(self.body.span.start, self.body.span.end);
        let lines = instructions.map(|instruction| {
            let indent = if instruction.is(rspirv::spirv::Op::Label) { "" } else { "  " };
            let line = text::instruction(self.module, instruction).replace('\n', " ");
            format!("{indent}{line}\n")
        });
        lines.collect()
    }

    /// `None` if the function is too broken to have blocks and edges.
    pub(crate) fn graph(&self) -> Option<Graph> {
        let blocks = self.body.blocks.as_ref().ok()?;
        Some(Graph::new(self.module, blocks, self.function(), &self.examined.marks))
    }
}
