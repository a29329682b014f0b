//! The table of functions to filter, sort and open.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use askama::Template;

use super::cause::{Cause, Kind};
use super::figures::{self, Movement, Sums};
use super::games::Games;
use super::sample::{Sample, Sampled};
use super::text::{self, Count};
use super::{Context, Error};
use crate::compare::{Change, Example, Match, Role};
use crate::figure::Figure;

const MAX_BYTES: usize = 2_700_000;
/// The causes that can be chosen in the filter.
const MAX_CAUSES: usize = 200;
/// The games that a row names.
const NAMED_GAMES: usize = 3;

pub(super) struct Listing {
    pub(super) rows: Vec<FunctionRow>,
    /// The rows' positions, with the first of each cause and game ahead of the rest.
    pub(super) by_merit: Vec<usize>,
    pub(super) left_out: Count,
    /// What each row is of.
    pub(super) unit: &'static str,
    /// The command that lists them all.
    pub(super) everything: Option<String>,
    pub(super) kinds: Vec<Kind>,
    /// A cause's position here is its number in links.
    pub(super) causes: Vec<Cause>,
    /// Those that either run measured.
    pub(super) figures: Vec<Figure>,
    /// The names of the others.
    pub(super) unmeasured: Vec<String>,
    /// Over the rows, over all other functions, and over both.
    pub(super) sums: [Sums; 3],
    /// Whether a function can be in several pairs, as it can unless digests are matched.
    pub(super) may_repeat: bool,
}

/// The script builds what a row opens to from its attributes, which keeps the document small.
#[derive(Template)]
#[template(path = "row.html")]
pub(super) struct FunctionRow {
    pub(super) sampled: Rc<Sampled>,
    pub(super) illustration: Option<Illustration>,
    is_pair: bool,
    is_waived: bool,
    cause: Option<usize>,
    games: Vec<usize>,
    function: String,
    game_names: String,
    file: String,
    file_name: String,
    module: String,
    blocks: Option<Count>,
    figures: Vec<(Figure, Movement)>,
    base: Option<Account>,
    candidate: Option<Account>,
}

impl FunctionRow {
    /// A figure that fell is then no gain.
    fn is_failing(&self) -> bool {
        self.is_pair && self.sampled.candidate.as_ref().is_some_and(|it| !it.row.status.passes())
    }

    /// The base's outcome, if it is not the candidate's too.
    fn former(&self) -> Option<&Account> {
        let is_same =
            |old: &Account, new: &Account| old.status == new.status && old.cause == new.cause;
        self.base
            .as_ref()
            .filter(|old| self.candidate.as_ref().is_none_or(|new| !is_same(old, new)))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Illustration {
    pub(super) picture: usize,
    /// Otherwise it shows another function with the same cause.
    pub(super) is_own: bool,
    pub(super) is_of_base: bool,
}

/// What one run says of a function.
struct Account {
    status: &'static str,
    cause: Option<String>,
    reason: String,
    command: Option<String>,
}

impl Listing {
    pub(super) fn new(
        context: &Context,
        sample: &Sample,
        kept: Vec<Rc<Sampled>>,
        games: &Games,
    ) -> Result<Self, Error> {
        let (cohorts, mut seen) = (sample.ranked(), std::collections::BTreeSet::new());
        let causes = cohorts.iter().map(|&(_, cause, _)| cause).filter(|&it| seen.insert(it));
        let (figures, unmeasured): (Vec<_>, Vec<_>) =
            Figure::all().partition(|&figure| sample.sums.figures[figure].is_measured());
        let mut listing = Self {
            rows: Vec::new(),
            by_merit: Vec::new(),
            left_out: Count(0),
            unit: context.unit(),
            everything: context.everything(),
            kinds: sample.kinds().into_keys().collect(),
            causes: causes.take(MAX_CAUSES).cloned().collect(),
            figures,
            unmeasured: unmeasured.into_iter().map(figures::long_name).collect(),
            sums: Default::default(),
            may_repeat: context.gate.is_some_and(|(it, _)| it.matching != Match::Digest),
        };

        let findings = context.gate.iter().flat_map(|(_, verdict)| &verdict.findings);
        let waived = findings.filter(|finding| finding.waiver.is_some());
        let waived =
            HashSet::<_>::from_iter(waived.map(|it| (it.subject.digest, it.subject.row.function)));
        let (mut rows, mut bytes, mut listed) = (Vec::new(), 0, Sums::default());
        for sampled in kept {
            let (_, Example { digest, row, .. }) = sampled.subject();
            let is_waived = waived.contains(&(*digest, row.function));
            let row = FunctionRow { is_waived, ..listing.row(context, games, &sampled)? };
            bytes += row.render()?.len();
            if bytes > MAX_BYTES {
                break;
            }
            listed.add(
                sampled.base.as_ref().map(|it| &it.row),
                sampled.candidate.as_ref().map(|it| &it.row),
            );
            rows.push((rows.len(), row));
        }

        let order = BTreeMap::from_iter(cohorts.iter().zip(0..).map(|(it, at)| ((it.0, it.1), at)));
        rows.sort_by_cached_key(|(_, FunctionRow { sampled, .. })| {
            (order[&(sampled.kind, &sampled.cause)], sampled.priority)
        });
        listing.by_merit = (0..rows.len()).collect();
        listing.by_merit.sort_by_key(|&at| rows[at].0);
        listing.rows = rows.into_iter().map(|(_, row)| row).collect();
        listing.left_out = Count(sample.kinds().values().sum::<u64>() - listed.functions);
        listing.sums = [listed, sample.sums.without(&listed), sample.sums];
        Ok(listing)
    }

    fn row(
        &self,
        context: &Context,
        games: &Games,
        sampled: &Rc<Sampled>,
    ) -> Result<FunctionRow, Error> {
        let account = |role, example: &Example| {
            let Example { row, .. } = example;
            let commands = context.run(role).commands.as_ref();
            Ok::<_, Error>(Account {
                status: row.status.into(),
                cause: (!row.status.passes()).then(|| Cause::of(role, row).name()),
                reason: text::prose(&context.reason(role, example)?),
                command: commands.map(|commands| commands.show(example)),
            })
        };
        let (base, candidate) = (sampled.base.as_ref(), sampled.candidate.as_ref());
        let mut sums = Sums::default();
        sums.add(base.map(|it| &it.row), candidate.map(|it| &it.row));
        let mut candidate = candidate.map(|it| account(Role::Candidate, it)).transpose()?;
        if let (Some(account), Kind::Change(Change::Worse | Change::Better)) =
            (&mut candidate, sampled.kind)
        {
            account.reason += &movements(&sums);
        }
        let (_, subject) = sampled.subject();
        Ok(FunctionRow {
            sampled: Rc::clone(sampled),
            illustration: None,
            is_pair: context.is_pair(),
            is_waived: false,
            cause: self.number_of(&sampled.cause),
            games: sampled.games.iter().filter_map(|game| games.number_of(game)).collect(),
            function: text::name(&subject.row.title()),
            game_names: game_names(&sampled.games),
            file: text::prose(&subject.place.to_string()),
            file_name: text::name(subject.place.path.rsplit('/').next().unwrap_or_default()),
            module: subject.short_digest(),
            blocks: subject.row.blocks.map(|blocks| Count(blocks.into())),
            figures: sums.columns(&self.figures),
            base: base.map(|it| account(Role::Base, it)).transpose()?,
            candidate,
        })
    }

    pub(super) fn has_long_sums(&self) -> bool {
        let [.., all] = &self.sums;
        all.figures.values().any(|it| it.base.datum().len().max(it.candidate.datum().len()) > 4)
    }

    pub(super) fn number_of(&self, cause: &Cause) -> Option<usize> {
        self.causes.iter().position(|it| it == cause)
    }

    pub(super) fn first_of(&self, kind: Kind, cause: &Cause) -> Option<usize> {
        self.rows.iter().position(|row| row.sampled.kind == kind && row.sampled.cause == *cause)
    }
}

fn game_names(games: &[String]) -> String {
    let (named, rest) = games.split_at(games.len().min(NAMED_GAMES));
    let named = Vec::from_iter(named.iter().map(|game| text::name(game))).join(", ");
    if rest.is_empty() { named } else { format!("{named} and {} more", Count::from(rest.len())) }
}

/// `; block splits rose from 3 to 5`, for each figure that moved.
fn movements(sums: &Sums) -> String {
    let moved = sums.figures.iter().filter_map(|(figure, movement)| {
        let (name, direction) = (figures::long_name(figure), movement.direction()?);
        Some(format!("; {name} {direction} from {} to {}", movement.base, movement.candidate))
    });
    moved.collect()
}
