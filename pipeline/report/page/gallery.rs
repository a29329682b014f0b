//! Chooses what to draw: the smallest function of each cause, and then listed functions while room lasts.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use askama::Template;

use super::cause::{Cause, Kind};
use super::listing::{Illustration, Listing};
use super::picture::Artist;
use super::sample::Sampled;
use super::text::{self, Capped, Count};
use super::{Context, Error};
use crate::compare::{Example, Group, Role};
use crate::corpus::Digest;
use crate::interrupt;

const MAX_CAUSES: usize = 60;
const MAX_PICTURES: usize = 150;
const MAX_BYTES: usize = 1_100_000;
/// A slow tool, or a dump in one huge archive, must not hold the page up. No drawing of a cause is
/// begun after the first of these, and none of another function after the second.
const TIME_FOR_CAUSES: Duration = Duration::from_secs(60);
const TIME_FOR_THE_REST: Duration = Duration::from_secs(5);

pub(super) struct Gallery {
    pub(super) exhibits: Capped<Exhibit>,
    /// The markup of each.
    pub(super) pictures: Vec<String>,
    /// The command that would turn categories into bugs.
    pub(super) triage: Option<String>,
}

/// A cause of failure, with its smallest function.
pub(super) struct Exhibit {
    pub(super) name: String,
    pub(super) status: &'static str,
    pub(super) extent: String,
    pub(super) reason: String,
    pub(super) command: Option<String>,
    pub(super) picture: Option<usize>,
}

/// Draws each function once, within the page's limits.
struct Easel<'a> {
    artists: Vec<(Role, Artist<'a>)>,
    pictures: Vec<String>,
    drawn: BTreeMap<(bool, Digest, Option<u32>), usize>,
    bytes: usize,
    deadline: Instant,
}

impl Easel<'_> {
    fn draw(&mut self, role: Role, example: &Example) -> Result<Option<usize>, Error> {
        let Some((_, artist)) = self.artists.iter().find(|(own, _)| *own == role) else {
            return Ok(None);
        };
        // Functions with one skeleton have one picture.
        let key = match artist.skeleton(&example.row) {
            Some(skeleton) => (role == Role::Base, skeleton, None),
            None => (role == Role::Base, example.digest, example.row.function),
        };
        let has_room = self.pictures.len() < MAX_PICTURES && self.bytes < MAX_BYTES;
        let has_time = Instant::now() < self.deadline && !interrupt::requested();
        if !self.drawn.contains_key(&key) && has_room && has_time {
            let picture = artist.draw(example).render()?;
            self.bytes += picture.len();
            self.drawn.insert(key, self.pictures.len());
            self.pictures.push(picture);
        }
        Ok(self.drawn.get(&key).copied())
    }
}

impl Gallery {
    /// Also gives each listed function its picture.
    pub(super) fn new(context: &Context, listing: &mut Listing) -> Result<Self, Error> {
        let runs = context.runs.iter().filter(|_| context.options.with_code);
        let mut easel = Easel {
            artists: runs.map(|run| (run.role, Artist::new(run, context.options.reopen))).collect(),
            pictures: Vec::new(),
            drawn: BTreeMap::new(),
            bytes: 0,
            deadline: Instant::now() + TIME_FOR_CAUSES,
        };
        let failures = failures(context, listing);
        let Capped { rows: failures, left_out } = Capped::new(MAX_CAUSES, failures.into_iter());
        let (mut exhibits, mut of_cause) = (Vec::new(), BTreeMap::new());
        for (role, cause, group) in failures {
            let picture = easel.draw(role, &group.smallest)?;
            exhibits.push(Exhibit { picture, ..exhibit(context, role, &cause, group)? });
            of_cause.insert((role == Role::Base, cause), picture);
        }

        // Where no failure explains a change, the first function of its kind stands for the rest.
        let mut of_kind = BTreeMap::<(Kind, Cause), Option<usize>>::new();
        let mut shared = Vec::new();
        for sampled in listing.rows.iter().map(|row| &*row.sampled) {
            let (role, example) = pictured(context, sampled);
            let cohort = (sampled.kind, sampled.cause.clone());
            shared.push(match of_cause.get(&(role == Role::Base, Cause::of(role, &example.row))) {
                Some(&picture) => picture,
                None if of_kind.contains_key(&cohort) => of_kind[&cohort],
                None => *of_kind.entry(cohort).or_insert(easel.draw(role, example)?),
            });
        }

        easel.deadline = Instant::now() + TIME_FOR_THE_REST;
        for at in listing.by_merit.iter().copied() {
            let row = &mut listing.rows[at];
            let (role, example) = pictured(context, &row.sampled);
            let own = easel.draw(role, example)?;
            let picture = own.or(shared[at]);
            row.illustration = picture.map(|picture| Illustration {
                picture,
                is_own: own.is_some(),
                is_of_base: role == Role::Base,
            });
        }

        let failures = context.candidate().totals.failures.sorted();
        let lacks_bugs = failures.iter().all(|(_, group)| group.smallest.row.bug.is_none())
            && failures.iter().any(|(_, group)| group.smallest.row.function.is_some());
        let commands = context.candidate().commands.as_ref().filter(|_| lacks_bugs);
        Ok(Self {
            exhibits: Capped { rows: exhibits, left_out },
            pictures: easel.pictures,
            triage: commands.and_then(|commands| commands.triage()),
        })
    }

    /// The pictures that no exhibit holds, with their numbers.
    pub(super) fn loose(&self) -> impl Iterator<Item = (usize, &String)> {
        let is_hung = |at| self.exhibits.rows.iter().any(|exhibit| exhibit.picture == Some(at));
        self.pictures.iter().enumerate().filter(move |&(at, _)| !is_hung(at))
    }
}

/// A fix is drawn as the failure that it was, if the base can be drawn.
fn pictured<'a>(context: &Context, sampled: &'a Sampled) -> (Role, &'a Example) {
    let (role, example) = sampled.explanation();
    if context.run(role).stored.is_some() { (role, example) } else { sampled.subject() }
}

/// The causes of what is listed, in the list's order, and then the candidate's others.
fn failures<'a>(context: &'a Context, listing: &Listing) -> Vec<(Role, Cause, &'a Group)> {
    let mut first_row = BTreeMap::new();
    for (at, row) in listing.rows.iter().enumerate() {
        let is_base = row.sampled.explanation().0 == Role::Base;
        first_row.entry((is_base, &row.sampled.cause)).or_insert(at);
    }
    let mut failures = Vec::new();
    for run in context.runs.iter().filter(|run| run.stored.is_some()) {
        for ((), group) in run.totals.failures.sorted() {
            let cause = Cause::of(run.role, &group.smallest.row);
            let first = first_row.get(&(run.role == Role::Base, &cause)).copied();
            if first.is_some() || run.role == Role::Candidate {
                failures.push((first.unwrap_or(usize::MAX), (run.role, cause, group)));
            }
        }
    }
    failures.sort_by_key(|&(first, _)| first);
    failures.into_iter().map(|(_, failure)| failure).collect()
}

fn exhibit(context: &Context, role: Role, cause: &Cause, group: &Group) -> Result<Exhibit, Error> {
    let run = context.run(role);
    let mut extent = Count(group.functions).of("function");
    if role == Role::Base {
        extent += " of the base";
    }
    if let Some(bug) =
        run.bugs.iter().find(|bug| cause.bug.as_ref().is_some_and(|it| it.0 == bug.id))
    {
        let (games, would_pass) = (Count(bug.games.into()), Count(bug.would_pass.into()));
        extent += &format!(" in {}; a fix would pass {would_pass}", games.of("game"));
    }
    Ok(Exhibit {
        name: cause.name(),
        status: cause.status().into(),
        extent,
        reason: text::prose(&context.reason(role, &group.smallest)?),
        command: run.commands.as_ref().map(|commands| commands.show(&group.smallest)),
        picture: None,
    })
}
