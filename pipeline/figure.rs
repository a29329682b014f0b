//! The counts that say what a structurizer's result costs.
//!
//! A new figure is a variant here, a column in the next migration, and the code that counts it.

use std::ops::{Index, IndexMut};

use serde::Deserialize;
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

/// It prints and parses as its column's name.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
    Deserialize,
)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
pub(crate) enum Figure {
    /// Selection headers split.
    BlockSplits,
    /// Added branches that protect nothing.
    SuperfluousBranches,
    /// Superfluous splits of a block that held only its merge instruction and branch.
    EmptySplits,
    /// Distinct values placed inside a construct and used outside it.
    EscapingValues,
    /// Reachable blocks in a tool's output, less those in its input.
    AddedBlocks,
}

impl Figure {
    pub(crate) fn all() -> impl Iterator<Item = Self> + Clone {
        Self::VARIANTS.iter().copied()
    }

    /// Whether its columns stand last in CSV, so that those of the first release keep their places.
    pub(crate) fn is_appended(self) -> bool {
        self > Self::EscapingValues
    }

    /// Spells out the lists of figures in SQL. `{figures}` is their names, and `{figures: sum(@)}`
    /// is that text for each, with its name in place of `@`.
    pub(crate) fn expand_lists(sql: &str) -> String {
        let mut parts = sql.split("{figures");
        let mut expanded = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (item, rest) = part.split_once('}').expect("our SQL closes each list");
            let item = item.strip_prefix(": ").unwrap_or("@");
            let items = Vec::from_iter(Self::all().map(|figure| item.replace('@', figure.into())));
            expanded += &(items.join(", ") + rest);
        }
        expanded
    }

    /// A heading that fits a terminal.
    pub(crate) fn short_name(self) -> &'static str {
        match self {
            Self::BlockSplits => "splits",
            Self::SuperfluousBranches => "superfluous",
            Self::EmptySplits => "empty",
            Self::EscapingValues => "escaping",
            Self::AddedBlocks => "added",
        }
    }
}

/// A value for each [`Figure`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PerFigure<T>([T; Figure::VARIANTS.len()]);

/// One function's figures. `None` was not measured.
pub(crate) type Figures = PerFigure<Option<u32>>;

/// Sums of [`Figures`]. `None` was measured for no function.
pub(crate) type FigureSums = PerFigure<Option<u64>>;

impl<T: Copy + Default> PerFigure<T> {
    pub(crate) fn try_from_fn<E>(mut value: impl FnMut(Figure) -> Result<T, E>) -> Result<Self, E> {
        let mut values = Self::default();
        for figure in Figure::all() {
            values[figure] = value(figure)?;
        }
        Ok(values)
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = (Figure, T)> {
        Figure::all().zip(self.0)
    }

    pub(crate) fn values(self) -> impl Iterator<Item = T> {
        self.0.into_iter()
    }
}

impl FigureSums {
    pub(crate) fn add<T: Copy + Default + Into<u64>>(&mut self, figures: PerFigure<Option<T>>) {
        for (figure, value) in figures.iter() {
            if let Some(value) = value {
                *self[figure].get_or_insert(0) += value.into();
            }
        }
    }
}

impl FromIterator<(Figure, u32)> for Figures {
    fn from_iter<I: IntoIterator<Item = (Figure, u32)>>(measured: I) -> Self {
        let mut figures = Self::default();
        measured.into_iter().for_each(|(figure, value)| figures[figure] = Some(value));
        figures
    }
}

impl<T> Index<Figure> for PerFigure<T> {
    type Output = T;

    fn index(&self, figure: Figure) -> &T {
        &self.0[figure as usize]
    }
}

impl<T> IndexMut<Figure> for PerFigure<T> {
    fn index_mut(&mut self, figure: Figure) -> &mut T {
        &mut self.0[figure as usize]
    }
}
