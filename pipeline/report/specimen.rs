//! One function, or a whole module, with what a structurizer made of it, ready to be printed or drawn.

use super::graph::Graph;
use super::table::UNMEASURED;
use super::transcript;
use crate::flow::Function;
use crate::outcome::Outcome;
use crate::plural::counted;
use crate::spirv::{Body, Invalid, Module, text};
use crate::structurize::{self, Examined, Version};
use crate::subject::{Examination, Subject, Trip};
use crate::tree::{self, Marks};

pub(crate) struct Specimen<'a> {
    module: &'a Module<'a>,
    /// `None` for the whole module.
    body: Option<&'a Body>,
    /// `None` also if it is invalid.
    function: Option<Function<'a>>,
    examined: Examined,
    /// Empty unless an external tool was run.
    trips: Vec<Trip>,
}

impl<'a> Specimen<'a> {
    pub(crate) fn new(module: &'a Module<'a>, body: &'a Body, version: Version) -> Self {
        let examine = |it| {
            let examination = Examination::Tree(structurize::examine(&version, &it));
            (it, examination)
        };
        Self::of(module, body, Function::analyse(module, body).map(examine))
    }

    pub(crate) fn of(
        module: &'a Module<'a>,
        body: &'a Body,
        examined: Result<(Function<'a>, Examination), Invalid>,
    ) -> Self {
        let (function, examined, trips) = match examined {
            Err(invalid) => (None, treeless(invalid.outcome()), Vec::new()),
            Ok((function, Examination::Tree(examined))) => (Some(function), examined, Vec::new()),
            Ok((function, Examination::Trips { outcome, trips })) => {
                (Some(function), treeless(outcome), trips)
            }
        };
        Self { module, body: Some(body), function, examined, trips }
    }

    pub(crate) fn whole(module: &'a Module<'a>, outcome: Outcome, trips: Vec<Trip>) -> Self {
        Self { module, body: None, function: None, examined: treeless(outcome), trips }
    }

    pub(crate) fn function(&self) -> Option<&Function<'a>> {
        self.function.as_ref()
    }

    pub(crate) fn outcome(&self) -> &Outcome {
        &self.examined.outcome
    }

    pub(crate) fn trips(&self) -> &[Trip] {
        &self.trips
    }

    /// `function %4 main, 12 blocks`
    pub(super) fn title(&self) -> String {
        let Some(body) = self.body else {
            return format!(
                "whole module, {}",
                counted(self.module.instructions().count() as u64, "instruction")
            );
        };
        let name = self.module.name(body.id()).map(|name| format!(" {name}")).unwrap_or_default();
        format!("function {}{name}, {}", body.id(), counted(body.block_count().into(), "block"))
    }

    /// `function %4 main, 12 blocks: failed (merge-phi)`
    pub(crate) fn headline(&self) -> String {
        format!("{}: {}", self.title(), self.outcome().heading())
    }

    /// The rest of its row in a run, a line for each part.
    pub(crate) fn remarks(&self) -> Vec<String> {
        let outcome = self.outcome();
        let signature = outcome.failure.as_ref().and_then(|failure| failure.signature.as_ref());
        let last = self.trips.last().filter(|_| self.body.is_none() && self.trips.len() == 1);
        let difference = last.and_then(|trip| trip.judgement.difference.as_ref());
        let remarks = [
            // A real shader's input is not in the detail in full.
            difference.map(|it| format!("{it:#}")).or_else(|| outcome.detail().map(str::to_owned)),
            signature
                .filter(|it| Some(it.as_str()) != outcome.detail())
                .map(|it| format!("signature: {it}")),
            outcome.note.as_ref().map(|note| format!("note: {note}")),
            self.body
                .and(self.trips.first())
                .map(|trip| format!("skeleton: {:.12}", trip.input.digest())),
            outcome.coverage.map(|share| format!("coverage: {share:.3}")),
            self.figures(),
        ];
        remarks.into_iter().flatten().collect()
    }

    /// A tree has all its figures, so those that are 0 go without saying.
    fn figures(&self) -> Option<String> {
        let named = self.outcome().figures.iter().filter_map(|(figure, value)| match value {
            Some(0) | None if self.trips.is_empty() => None,
            Some(value) => Some(format!("{figure} {value}")),
            None => Some(format!("{figure} {UNMEASURED}")),
        });
        named.reduce(|line, next| format!("{line}, {next}"))
    }

    /// What a tool said and wrote, or else the [`Self::listing`].
    pub(crate) fn account(&self, subject: &dyn Subject) -> String {
        if self.trips.is_empty() { self.listing() } else { transcript::text(subject, &self.trips) }
    }

    /// The tree, or the function's instructions where there is none.
    pub(crate) fn listing(&self) -> String {
        if let Some((tree, function)) = self.examined.tree.as_ref().zip(self.function()) {
            return tree::print(tree, function, &self.examined.marks);
        }
        let Some(Body { span, .. }) = self.body else { return text::module(self.module) };
        let instructions = self.module.between(span.start, span.end);
        let lines = instructions.map(|instruction| {
            let indent = if instruction.is(rspirv::spirv::Op::Label) { "" } else { "  " };
            let line = text::instruction(self.module, instruction).replace('\n', " ");
            format!("{indent}{line}\n")
        });
        lines.collect()
    }

    /// For a tool, that of its output, or of its input if no valid one came back. `None` if the
    /// function is too broken to have blocks and edges.
    pub(crate) fn graph(&self) -> Option<Graph> {
        if let Some(Trip { input, judgement, .. }) = self.trips.last() {
            let module = judgement.output.as_ref().unwrap_or(input).module();
            let largest = module.largest_body()?;
            return Specimen::new(&module, largest, Version::Scoped).graph();
        }
        let blocks = self.body?.blocks.as_ref().ok()?;
        Some(Graph::new(self.module, blocks, self.function(), &self.examined.marks))
    }
}

fn treeless(outcome: Outcome) -> Examined {
    Examined { outcome, tree: None, marks: Marks::default() }
}
