//! One HTML file that needs no other. It follows its reader: the verdict, then what stands out by
//! cause and by game, then one function's picture and command.
//!
//! Each module gathers one part, and a file in `templates/` lays it out. Each part has a cap, and
//! together they stay under 5 MB.

mod background;
mod cause;
mod excerpt;
mod figures;
mod gallery;
mod games;
mod listing;
mod overview;
mod picture;
mod sample;
mod text;

use askama::Template;

use self::background::{Category, Grounds, History};
use self::cause::Cause;
use self::gallery::Gallery;
use self::games::Games;
use self::listing::Listing;
use self::overview::{Banner, Breakdown, Tile};
pub(crate) use self::sample::Sample;
use self::text::Capped;
pub(crate) use self::text::Escaper;
use super::commands::{Commands, RunPair, Setting};
use super::graph::svg;
use super::remedy::Remedy;
use super::standing;
use crate::case::Case;
use crate::compare::gate::{Standing, Verdict};
use crate::compare::{Comparison, Example, Provenance, Role, Totals};
use crate::outcome::Outcome;
use crate::outcome::Status;
use crate::replay::StoredRun;
use crate::store::{self, Bug};
use crate::subject::Trip;

const MAX_STANDINGS: usize = 200;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Store(#[from] store::Error),
    #[error("cannot lay out the page: {0}")]
    Template(#[from] askama::Error),
}

/// Gives what a run's tool makes of a case, which no store keeps, or the reason why not.
pub(crate) type Answer<'a> = &'a dyn Fn(&StoredRun, &Case) -> Result<(Outcome, Vec<Trip>), String>;

#[derive(Clone, Copy)]
pub(crate) struct Options<'a> {
    /// Whether to show instructions, control flow, and messages that may quote either.
    pub(crate) with_code: bool,
    pub(crate) setting: Setting<'a>,
    pub(crate) answer: Answer<'a>,
}

/// The page for a pair of runs.
pub(crate) fn pair(
    pair: RunPair,
    comparison: &Comparison,
    verdict: &Verdict,
    sample: Sample,
    options: Options,
) -> Result<String, Error> {
    let sides = comparison.sides().into_iter().zip([pair.stored_base(), Some(pair.candidate)]);
    let runs = sides.map(|(side, stored)| ShownRun::new(side, stored, options));
    let runs = runs.collect::<Result<_, _>>()?;
    render(
        &Context { runs, gate: Some((comparison, verdict)), pair: Some(pair), options },
        pair.candidate,
        sample,
    )
}

/// The page for one run.
pub(crate) fn single(
    run: &StoredRun,
    totals: &Totals,
    sample: Sample,
    options: Options,
) -> Result<String, Error> {
    let about = Provenance::of(run);
    let runs = vec![ShownRun::new((Role::Candidate, &about, totals), Some(run), options)?];
    render(&Context { runs, gate: None, pair: None, options }, run, sample)
}

/// What the page is about.
struct Context<'a> {
    /// The base if there is one, and the candidate. A single run is a candidate.
    runs: Vec<ShownRun<'a>>,
    gate: Option<(&'a Comparison, &'a Verdict<'a>)>,
    pair: Option<RunPair<'a>>,
    options: Options<'a>,
}

struct ShownRun<'a> {
    role: Role,
    about: &'a Provenance,
    totals: &'a Totals,
    /// This and `commands` are `None` for a baseline, which cannot lead back to the dump.
    stored: Option<&'a StoredRun>,
    commands: Option<Commands<'a>>,
    bugs: Vec<Bug>,
}

impl<'a> ShownRun<'a> {
    fn new(
        (role, about, totals): (Role, &'a Provenance, &'a Totals),
        stored: Option<&'a StoredRun>,
        options: Options<'a>,
    ) -> Result<Self, store::Error> {
        let commands = stored.map(|it| Commands::new(it, options.setting)).transpose()?;
        let bugs = stored.map(|it| it.store.bugs(it.run.id)).transpose()?.unwrap_or_default();
        Ok(Self { role, about, totals, stored, commands, bugs })
    }

    fn bug(&self, cause: &Cause) -> Option<&Bug> {
        self.bugs.iter().find(|bug| cause.bug.as_ref() == Some(&bug.name))
    }
}

impl Context<'_> {
    fn is_pair(&self) -> bool {
        self.gate.is_some()
    }

    fn unit(&self) -> &'static str {
        self.run(Role::Candidate).about.unit()
    }

    fn run(&self, role: Role) -> &ShownRun<'_> {
        self.runs.iter().find(|run| run.role == role).expect("only a pair's rows have a base")
    }

    fn candidate(&self) -> &ShownRun<'_> {
        self.run(Role::Candidate)
    }

    /// A function's outcome in one run, and why.
    fn reason(&self, role: Role, example: &Example) -> Result<String, store::Error> {
        let Example { digest, row, .. } = example;
        let why = match self.run(role).stored {
            _ if !self.options.with_code => None,
            Some(StoredRun { store, run }) if row.status == Status::Accepted => {
                store.note(run.id, *digest, row.function)?
            }
            _ => row.detail.clone(),
        };
        Ok(why.map_or(row.outcome(), |why| format!("{}: {why}", row.outcome())))
    }

    /// The command that lists every function that the page could.
    fn everything(&self) -> Option<String> {
        match self.pair.zip(self.gate) {
            Some((pair, (comparison, _))) => pair.compare(comparison.matching),
            None => self.candidate().commands.as_ref().map(Commands::failures),
        }
    }
}

#[derive(Template)]
#[template(path = "body.html")]
struct Body {
    is_pair: bool,
    with_code: bool,
    /// The base's if there is one, and the candidate's.
    labels: Vec<String>,
    banner: Banner,
    remedies: Vec<Remedy>,
    tiles: Vec<Tile>,
    breakdown: Option<Breakdown>,
    standings: Capped<Standing>,
    listing: Listing,
    games: Games,
    gallery: Gallery,
    categories: Capped<Category>,
    history: History,
    grounds: Grounds,
}

#[derive(Template)]
#[template(path = "document.html")]
struct Document<'a> {
    title: &'a str,
    styles: [&'a str; 2],
    body: &'a str,
    script: &'a str,
    /// The page's policy lets nothing load, and runs only the script that bears this. It depends
    /// on the whole body, so no text in the body can hold it.
    nonce: blake3::Hash,
}

fn render(context: &Context, candidate: &StoredRun, mut sample: Sample) -> Result<String, Error> {
    let kept = sample.thin_out();
    let focus = overview::focus(context, &sample);
    let games = Games::new(context, &sample, focus);
    let mut listing = Listing::new(context, &sample, kept, &games)?;
    let standings = Standing::all(candidate)?;
    let mut banner = Banner::new(context, &sample);
    banner.remarks.extend(standing::counts(&standings));
    let body = Body {
        is_pair: context.is_pair(),
        with_code: context.options.with_code,
        labels: context.runs.iter().map(|run| text::name(&run.about.label)).collect(),
        banner,
        remedies: match context.pair.zip(context.gate) {
            Some((pair, (comparison, verdict))) => Remedy::all(pair, comparison, verdict)?,
            None => Vec::new(),
        },
        tiles: overview::tiles(context, &sample),
        breakdown: Breakdown::new(context, &sample, focus, &listing, &games),
        standings: Capped::new(MAX_STANDINGS, standings.into_iter()),
        gallery: Gallery::new(context, &mut listing)?,
        categories: background::categories(context),
        history: History::new(context, candidate)?,
        grounds: Grounds::new(context),
        listing,
        games,
    };
    let labels = Vec::from_iter(body.labels.iter().rev().map(String::as_str));
    let title = format!("{}: {}", body.banner.word, labels.join(" against "));
    let body = body.render()?;
    let document = Document {
        title: &title,
        styles: [svg::STYLE, include_str!("page.css")],
        body: &body,
        script: include_str!("page.js"),
        nonce: blake3::hash(body.as_bytes()),
    };
    Ok(document.render()?)
}
