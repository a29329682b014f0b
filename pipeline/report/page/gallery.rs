//! Chooses what to draw: the smallest function of each cause, and then listed functions while room lasts.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use askama::Template;

use super::cause::Cause;
use super::listing::{Illustration, Listing};
use super::picture::{Artist, Picture};
use super::sample::Sampled;
use super::text::{self, Capped, Count};
use super::{Context, Error};
use crate::compare::{Example, Group, Role};
use crate::corpus::Digest;
use crate::interrupt;
use crate::outcome::Status;
use crate::store::{Bug, Confirmation};

const MAX_CAUSES: usize = 60;
const MAX_PICTURES: usize = 150;
const MAX_BYTES: usize = 1_100_000;
/// A slow tool, or a dump in one huge archive, must not hold the page up. No drawing of a cause is
/// begun after the first of these, and none of another function after the second.
const TIME_FOR_CAUSES: Duration = Duration::from_secs(60);
const TIME_FOR_THE_REST: Duration = Duration::from_secs(5);

/// A [`Role`] as part of a key.
type IsBase = bool;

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
    /// That of its bug, unless the picture names it.
    pub(super) folder: Option<String>,
}

/// Draws each function once, within the page's limits.
struct Easel<'a> {
    artists: Vec<(Role, Artist<'a>)>,
    pictures: Vec<String>,
    /// `None` for what could not be drawn, if its excuse was not wanted.
    tried: BTreeMap<(IsBase, Digest, Option<u32>), Option<usize>>,
    /// The pictures that only say why there is no drawing.
    excuses: BTreeSet<usize>,
    reproducers: BTreeSet<usize>,
    bytes: usize,
    deadline: Instant,
}

impl Easel<'_> {
    /// `takes_excuse` is whether a picture without a drawing is better than none.
    fn draw(
        &mut self,
        role: Role,
        example: &Example,
        takes_excuse: bool,
    ) -> Result<Option<usize>, Error> {
        let Some((_, artist)) = self.artists.iter().find(|(own, _)| *own == role) else {
            return Ok(None);
        };
        // Functions with one skeleton have one picture.
        let key = match artist.skeleton(&example.row) {
            Some(skeleton) => (role == Role::Base, skeleton, None),
            None => (role == Role::Base, example.digest, example.row.function),
        };
        if let Some(&known) = self.tried.get(&key) {
            return Ok(known);
        }
        if !self.has_room() {
            return Ok(None);
        }
        let picture = artist.draw(example);
        let number = (takes_excuse || picture.has_drawing()).then_some(self.pictures.len());
        self.tried.insert(key, number);
        if let Some(number) = number {
            self.excuses.extend((!picture.has_drawing()).then_some(number));
            self.add(&picture)?;
        }
        Ok(number)
    }

    fn draw_reproducer(
        &mut self,
        role: Role,
        bug: &Bug,
        example: &Example,
    ) -> Result<Option<usize>, Error> {
        let artist = self.artists.iter().find(|(own, _)| *own == role && self.has_room());
        let Some(picture) = artist.and_then(|(_, it)| it.draw_reproducer(bug, &example.row)) else {
            return Ok(None);
        };
        self.reproducers.insert(self.pictures.len());
        self.add(&picture).map(Some)
    }

    fn has_room(&self) -> bool {
        let is_full = self.pictures.len() >= MAX_PICTURES || self.bytes >= MAX_BYTES;
        !is_full && Instant::now() <= self.deadline && !interrupt::requested()
    }

    /// Returns its number.
    fn add(&mut self, picture: &Picture) -> Result<usize, Error> {
        let markup = picture.render()?;
        self.bytes += markup.len();
        self.pictures.push(markup);
        Ok(self.pictures.len() - 1)
    }

    /// Gives each row its own picture while there is room, and the others one that stands for it.
    fn illustrate(
        &mut self,
        context: &Context,
        listing: &mut Listing,
        of_cause: &BTreeMap<(IsBase, Cause), Option<usize>>,
    ) -> Result<(), Error> {
        // Where no failure explains a change, the first function of its cohort stands for the rest.
        let mut stand_ins = BTreeMap::new();
        let cohort = |sampled: &Sampled| {
            (pictured(context, sampled).0 == Role::Base, sampled.kind, sampled.cause.clone())
        };
        for sampled in listing.rows.iter().map(|row| &*row.sampled) {
            let (role, example) = pictured(context, sampled);
            if let Entry::Vacant(slot) = stand_ins.entry(cohort(sampled)) {
                slot.insert(
                    match of_cause.get(&(role == Role::Base, Cause::of(role, &example.row))) {
                        Some(&picture) => picture,
                        None => self.draw(role, example, true)?,
                    },
                );
            }
        }

        self.deadline = Instant::now() + TIME_FOR_THE_REST;
        let mut own = vec![None; listing.rows.len()];
        for &at in &listing.by_merit {
            let sampled = &listing.rows[at].sampled;
            let (role, example) = pictured(context, sampled);
            let stand_in = stand_ins.entry(cohort(sampled)).or_default();
            // Only in a reproducer is a tool's fault marked.
            let is_tool = context.run(role).about.check.is_some();
            if is_tool && stand_in.is_some_and(|it| self.reproducers.contains(&it)) {
                continue;
            }
            own[at] = self.draw(role, example, false)?;
            if stand_in.is_none_or(|it| self.excuses.contains(&it)) {
                *stand_in = own[at].filter(|it| !self.excuses.contains(it)).or(*stand_in);
            }
        }

        for (row, own) in listing.rows.iter_mut().zip(own) {
            let drawn = own.filter(|it| !self.excuses.contains(it));
            let picture = drawn.or(stand_ins[&cohort(&row.sampled)]);
            row.illustration = picture.map(|picture| Illustration {
                picture,
                is_own: own == Some(picture),
                is_of_base: pictured(context, &row.sampled).0 == Role::Base,
            });
        }
        Ok(())
    }
}

impl Gallery {
    /// Also gives each listed function its picture.
    pub(super) fn new(context: &Context, listing: &mut Listing) -> Result<Self, Error> {
        let runs = context.runs.iter().filter(|_| context.options.with_code);
        let mut easel = Easel {
            artists: runs.map(|run| (run.role, Artist::new(run, context.options.answer))).collect(),
            pictures: Vec::new(),
            tried: BTreeMap::new(),
            excuses: BTreeSet::new(),
            reproducers: BTreeSet::new(),
            bytes: 0,
            deadline: Instant::now() + TIME_FOR_CAUSES,
        };
        let failures = failures(context, listing);
        let Capped { rows: failures, left_out } = Capped::new(MAX_CAUSES, failures.into_iter());
        let (mut exhibits, mut of_cause) = (Vec::new(), BTreeMap::new());
        for (role, cause, group) in failures {
            let mut exhibit = exhibit(context, role, &cause, group)?;
            let bug = context.run(role).bug(&cause);
            let reproducer = bug
                .map(|bug| easel.draw_reproducer(role, bug, &group.smallest))
                .transpose()?
                .flatten();
            exhibit.folder.take_if(|_| reproducer.is_some());
            let picture = reproducer
                .map_or_else(|| easel.draw(role, &group.smallest, true), |it| Ok(Some(it)))?;
            exhibits.push(Exhibit { picture, ..exhibit });
            of_cause.insert((role == Role::Base, cause), picture);
        }
        easel.illustrate(context, listing, &of_cause)?;

        let failures = context.candidate().totals.failures.sorted();
        let lacks_bugs = failures.iter().all(|(_, group)| group.smallest.row.bug.is_none())
            && failures.iter().any(|(_, group)| group.smallest.row.status != Status::Invalid);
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
        first_row
            .entry((row.sampled.explanation().0 == Role::Base, &row.sampled.cause))
            .or_insert(at);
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
    let mut extent = Count(group.functions).of(run.about.unit());
    if role == Role::Base {
        extent += " of the base";
    }
    let filed = run.bug(cause).and_then(|bug| bug.filed.as_ref());
    if let Some(bug) = run.bug(cause) {
        let (games, would_pass) = (Count(bug.games.into()), Count(bug.would_pass.into()));
        let is_of_skeletons = run.about.check.is_some() && !run.about.whole_modules;
        let whose = if is_of_skeletons { "the skeletons of " } else { "" };
        extent += &format!(" in {}; a fix would pass {whose}{would_pass}", games.of("game"));
        if let Some(Confirmation { tried: tried @ 1.., confirmed }) =
            bug.confirmation.filter(|_| is_of_skeletons)
        {
            extent += &format!(
                "; {confirmed} of {} fail in the same way",
                Count(tried.into()).of("real module")
            );
        }
    }
    Ok(Exhibit {
        name: cause.name(),
        status: cause.status().into(),
        extent,
        reason: text::prose(&context.reason(role, &group.smallest)?),
        command: run.commands.as_ref().map(|commands| commands.show(&group.smallest)),
        picture: None,
        folder: filed.map(|filed| filed.folder.display().to_string()),
    })
}
