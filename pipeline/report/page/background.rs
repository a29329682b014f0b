//! The foot of the page: categories in both runs, the store's other runs, and the verdict's grounds.

use std::collections::BTreeMap;

use super::text::{self, Bar, Capped, Count};
use super::{Context, ShownRun, figures, games};
use crate::figure::{Figure, FigureSums};
use crate::replay::StoredRun;
use crate::report::table::{Cell, Table};
use crate::report::verdict;
use crate::store::{self, PassCount};

const CHARTED_RUNS: usize = 16;
const MAX_ROWS: usize = 100;

pub(super) struct Category {
    pub(super) name: String,
    pub(super) status: &'static str,
    /// For each run.
    pub(super) functions: Vec<Bar>,
}

/// The candidate's commonest first. Each run has bugs of its own, but categories can be compared.
pub(super) fn categories(context: &Context) -> Capped<Category> {
    let mut counts: BTreeMap<(&str, &'static str), Vec<u64>> = BTreeMap::new();
    for (at, run) in context.runs.iter().enumerate() {
        for ((), group) in run.totals.failures.sorted() {
            let row = &group.smallest.row;
            let key = (row.category.as_deref().unwrap_or_default(), row.status.into());
            counts.entry(key).or_insert(vec![0; context.runs.len()])[at] += group.functions;
        }
    }
    let largest = counts.values().flatten().copied().max().unwrap_or(0);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by(|(_, a), (_, b)| b.iter().rev().cmp(a.iter().rev()));
    let rows = counts.into_iter().map(|((name, status), counts)| Category {
        name: text::name(name),
        status,
        functions: counts.into_iter().map(|count| Bar::new(count, largest)).collect(),
    });
    Capped::new(MAX_ROWS, rows)
}

/// The page's own runs, and the latest others in the store.
pub(super) struct History {
    pub(super) runs: Capped<ChartedRun>,
    /// Those that any of them measured.
    figures: Vec<Figure>,
}

pub(super) struct ChartedRun {
    pub(super) label: String,
    pub(super) aside: String,
    pub(super) role: Option<&'static str>,
    count: PassCount,
    figures: FigureSums,
}

impl ChartedRun {
    pub(super) fn functions(&self) -> Count {
        Count(self.count.functions)
    }

    pub(super) fn passes(&self) -> [Count; 2] {
        [self.count.ok(), self.count.accepted].map(Count)
    }

    pub(super) fn pass_rate(&self) -> Option<Bar> {
        games::pass_rate(self.count)
    }
}

impl History {
    pub(super) fn new(context: &Context, stored: &StoredRun) -> Result<Self, store::Error> {
        let store = &stored.store;
        let id_here = |run: &ShownRun| {
            run.stored.filter(|own| own.store.path() == store.path()).map(|own| own.run.id)
        };
        let elsewhere = context.runs.iter().filter(|run| id_here(run).is_none());
        let mut rows = Vec::from_iter(elsewhere.map(|run| ChartedRun {
            label: text::name(&run.about.label),
            aside: text::name(&run.about.place),
            role: Some(run.role.into()),
            count: run.totals.all,
            figures: run.totals.figures,
        }));
        let (runs, mut left_out) = (store.runs()?, Count(0));
        for (at, run) in runs.iter().enumerate() {
            let own = context.runs.iter().find(|own| id_here(own) == Some(run.id));
            if own.is_none() && at + CHARTED_RUNS < runs.len() {
                left_out.0 += 1;
                continue;
            }
            let totals = store.totals(run)?;
            let mut aside = format!("run {}, {:.10}", run.id, run.started_at.to_string());
            aside.extend(run.shard.map(|shard| format!(", shard {shard}")));
            aside.extend((!run.is_finished()).then_some(", unfinished"));
            rows.push(ChartedRun {
                label: text::name(&run.label),
                aside,
                role: own.map(|own| if context.is_pair() { own.role.into() } else { "this run" }),
                count: totals.all,
                figures: totals.figures,
            });
        }
        let figures = Figure::all().filter(|&it| rows.iter().any(|run| run.figures[it].is_some()));
        Ok(Self { figures: figures.collect(), runs: Capped { rows, left_out } })
    }

    pub(super) fn headings(&self) -> impl Iterator<Item = String> {
        self.figures.iter().copied().map(figures::long_name)
    }

    /// Each figure's name and bar. `None` was not measured.
    pub(super) fn bars(&self, run: &ChartedRun) -> Vec<(&'static str, Option<Bar>)> {
        let bars = self.figures.iter().map(|&figure| {
            let largest = self.runs.rows.iter().filter_map(|run| run.figures[figure]).max();
            (
                figure.short_name(),
                run.figures[figure].zip(largest).map(|(it, all)| Bar::new(it, all)),
            )
        });
        bars.collect()
    }

    pub(super) fn unmeasured(&self) -> Vec<String> {
        Figure::all().filter(|it| !self.figures.contains(it)).map(figures::long_name).collect()
    }
}

/// What the gate would print.
pub(super) struct Grounds {
    pub(super) grids: Vec<Grid>,
    pub(super) policy: Option<String>,
    pub(super) command: Option<String>,
}

pub(super) struct Grid {
    pub(super) columns: Vec<String>,
    pub(super) cells: Capped<Vec<String>>,
}

impl From<Table> for Grid {
    fn from(table: Table) -> Self {
        let cells = |row: &Vec<Cell>| row.iter().map(|cell| cell.render(text::prose)).collect();
        Self { cells: Capped::new(MAX_ROWS, table.rows.iter().map(cells)), columns: table.columns }
    }
}

impl Grounds {
    pub(super) fn new(context: &Context) -> Self {
        let Some((comparison, verdict)) = context.gate else {
            let about = context.candidate().about;
            let mut table =
                Table::new(["from", "structurizer", "tool version", "started", "inputs"]);
            let inputs = &about.inputs.join(" ");
            let cells =
                [&about.place, &about.structurizer, &about.tool_version, &about.started, inputs];
            table.push(cells.map(Cell::text));
            return Self { grids: vec![table.into()], policy: None, command: None };
        };
        let tables =
            [verdict::checks(verdict), verdict::waivers(verdict), verdict::runs(comparison)];
        Self {
            grids: tables.into_iter().filter(|it| !it.rows.is_empty()).map(Grid::from).collect(),
            policy: Some(text::prose(&verdict::policy(verdict))),
            command: context.pair.and_then(|pair| pair.gate(comparison.matching)),
        }
    }
}
