//! A figure in both runs, for one function or summed over many.

use std::fmt;

use super::text::Count;
use crate::compare::Row;
use crate::figure::{Figure, PerFigure};
use crate::report::table::UNMEASURED;

/// One run's figure, over some functions.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Sum {
    total: u64,
    functions: u64,
    measured: u64,
}

impl Sum {
    fn add(&mut self, value: Option<u32>) {
        self.total += u64::from(value.unwrap_or(0));
        self.functions += 1;
        self.measured += u64::from(value.is_some());
    }

    fn without(self, part: Self) -> Self {
        Self {
            total: self.total - part.total,
            functions: self.functions - part.functions,
            measured: self.measured - part.measured,
        }
    }

    /// `None` if it was not measured.
    fn value(self) -> Option<u64> {
        (self.measured > 0).then_some(self.total)
    }

    /// For the script: digits, `?` if it was not measured, or nothing if the run lacks the function.
    pub(super) fn datum(self) -> String {
        match self.value() {
            _ if self.functions == 0 => String::new(),
            Some(value) => value.to_string(),
            None => "?".to_owned(),
        }
    }
}

impl fmt::Display for Sum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.value() {
            _ if self.functions == 0 => f.write_str("–"),
            Some(value) => Count(value).fmt(f),
            None => f.write_str(UNMEASURED),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Movement {
    pub(super) base: Sum,
    pub(super) candidate: Sum,
    /// How many functions both runs measured, and by how much their figure rose. Any other function
    /// would pass for a saving once it goes missing or fails.
    shared: u64,
    rise: i64,
}

impl Movement {
    pub(super) fn is_measured(self) -> bool {
        self.base.measured + self.candidate.measured > 0
    }

    /// Whether the base has something else to say. Its sum over other functions would only mislead.
    pub(super) fn shows_base(self) -> bool {
        self.base.functions > 0
            && self.base.datum() != self.candidate.datum()
            && self.partly_shared().is_none()
    }

    /// `+3`, `-1,200` or `±0`, and nothing if no function has the figure in both runs.
    pub(super) fn difference(self) -> String {
        let sign = match self.rise.signum() {
            _ if self.shared == 0 => return String::new(),
            1 => '+',
            -1 => '-',
            _ => '±',
        };
        format!("{sign}{}", Count(self.rise.unsigned_abs()))
    }

    /// How many functions the difference is of, if either sum is of more.
    pub(super) fn partly_shared(self) -> Option<Count> {
        let is_partial =
            (1..self.base.measured.max(self.candidate.measured)).contains(&self.shared);
        is_partial.then_some(Count(self.shared))
    }

    /// The class of the difference.
    pub(super) fn direction(self) -> Option<&'static str> {
        (self.rise != 0).then_some(if self.rise > 0 { "up" } else { "down" })
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Sums {
    pub(super) functions: u64,
    pub(super) figures: PerFigure<Movement>,
}

impl Sums {
    pub(super) fn add(&mut self, base: Option<&Row>, candidate: Option<&Row>) {
        self.functions += 1;
        for figure in Figure::all() {
            let movement = &mut self.figures[figure];
            base.into_iter().for_each(|row| movement.base.add(row.figures[figure]));
            candidate.into_iter().for_each(|row| movement.candidate.add(row.figures[figure]));
            if let [Some(old), Some(new)] = [base, candidate].map(|row| row?.figures[figure]) {
                movement.shared += 1;
                movement.rise += i64::from(new) - i64::from(old);
            }
        }
    }

    pub(super) fn without(mut self, part: &Self) -> Self {
        self.functions -= part.functions;
        for (figure, part) in part.figures.iter() {
            let Movement { base, candidate, shared, rise } = self.figures[figure];
            self.figures[figure] = Movement {
                base: base.without(part.base),
                candidate: candidate.without(part.candidate),
                shared: shared - part.shared,
                rise: rise - part.rise,
            };
        }
        self
    }

    pub(super) fn columns(&self, figures: &[Figure]) -> Vec<(Figure, Movement)> {
        figures.iter().map(|&figure| (figure, self.figures[figure])).collect()
    }
}

/// `superfluous branches`
pub(super) fn long_name(figure: Figure) -> String {
    figure.to_string().replace('_', " ")
}

pub(super) fn meaning(figure: Figure) -> &'static str {
    match figure {
        Figure::BlockSplits => "selection headers that were split",
        Figure::SuperfluousBranches => "added branches that protect nothing",
        Figure::EmptySplits => "splits of a block that held no code",
        Figure::EscapingValues => "values used outside their construct",
        Figure::AddedBlocks => "blocks in the tool's output, minus those in its input",
    }
}
