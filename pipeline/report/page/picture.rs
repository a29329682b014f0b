//! One function drawn: its graph beside its tree, or its skeleton beside what a tool made of it.

use askama::Template;

use super::excerpt::{self, Line};
use super::text::{self, Count};
use super::{Answer, ShownRun};
use crate::case::{Case, End, Product};
use crate::check::{Deviation, words_of};
use crate::compare::{Example, Row};
use crate::corpus::Digest;
use crate::flow::Function;
use crate::outcome::Status;
use crate::replay::{self, StoredRun};
use crate::report::graph::{Graph, svg};
use crate::report::names::Names;
use crate::report::specimen::Specimen;
use crate::spirv::{Body, Module, unstructured};
use crate::store::Bug;
use crate::structurize::Version;
use crate::subject::{Origin, Trip};
use crate::tree::Marks;
use crate::triage::known::{self, REPRO};

/// In a drawing, after what is far from its marks is folded away.
const MAX_BLOCKS: usize = 300;
const MAX_DRAWING_BYTES: usize = 150_000;
const MAX_SOURCE_BYTES: usize = 20_000;

#[derive(Template)]
#[template(path = "picture.html")]
pub(super) struct Picture {
    caption: String,
    /// That of the bug whose reproducer it shows.
    folder: Option<String>,
    panels: Vec<Panel>,
}

struct Panel {
    heading: String,
    content: Content,
}

enum Content {
    Drawing {
        svg: String,
        /// Whether it marks a definition and a use.
        is_marked: bool,
    },
    Lines(Vec<Line>),
    /// A file's text, to be copied.
    Source(String),
    /// Why there is neither.
    Excuse(String),
}

impl Panel {
    fn new(heading: impl Into<String>, content: Content) -> Self {
        Self { heading: heading.into(), content }
    }

    fn drawing(what: &str, graph: Option<Graph>) -> Self {
        let Some(graph) = graph else {
            return Self::new(what, not_drawn("it is too broken to have blocks and edges"));
        };
        let heading = format!("{what}: {}", Count::from(graph.block_count()).of("block"));
        if graph.block_count() > svg::MAX_BLOCKS {
            return Self::new(heading, not_drawn("it is too large for any drawing"));
        }
        let graph = graph.folded();
        let svg = (graph.block_count() <= MAX_BLOCKS).then(|| svg::inline(&graph));
        let content = match svg.filter(|svg| svg.len() <= MAX_DRAWING_BYTES) {
            Some(svg) => Content::Drawing { svg, is_marked: graph.marks_definition_or_use() },
            None => not_drawn("it is too large for this page. Add -o FILE.svg to its command"),
        };
        Self::new(heading, content)
    }
}

fn not_drawn(why: &str) -> Content {
    Content::Excuse(text::prose(&format!("Not drawn: {why}.")))
}

impl Picture {
    pub(super) fn has_drawing(&self) -> bool {
        self.panels.iter().any(|panel| matches!(panel.content, Content::Drawing { .. }))
    }

    fn is_marked(&self) -> bool {
        self.panels.iter().any(|it| matches!(it.content, Content::Drawing { is_marked: true, .. }))
    }
}

/// Draws the functions of one run.
pub(super) struct Artist<'a> {
    run: &'a ShownRun<'a>,
    answer: Answer<'a>,
}

impl<'a> Artist<'a> {
    pub(super) fn new(run: &'a ShownRun<'a>, answer: Answer<'a>) -> Self {
        Self { run, answer }
    }

    pub(super) fn draw(&self, example: &Example) -> Picture {
        let Example { row, place, .. } = example;
        let names = [&row.title(), &place.to_string(), &self.run.about.label];
        let [function, place, run] = names.map(|it| text::name(it));
        let panels =
            self.panels(example).unwrap_or_else(|why| vec![Panel::new("", not_drawn(&why))]);
        Picture { caption: format!("{function} in {place}, under {run}"), folder: None, panels }
    }

    /// A bug's reproducer with its cause marked, what comes back for it, and its text. `None` if
    /// that is not to be had.
    pub(super) fn draw_reproducer(&self, bug: &Bug, row: &Row) -> Option<Picture> {
        let (stored, filed) = self.run.stored.zip(bug.filed.as_ref())?;
        // The store keeps no code of a shader.
        let in_folder =
            || known::reproducer(&filed.folder).filter(|it| it.digest() == filed.digest);
        let case = filed.skeleton.clone().or_else(in_folder)?;
        let answer = (stored.run.origin() == Origin::Tool).then(|| self.answer(stored, &case, row));
        let (deviation, returned) = answer.unwrap_or_default();
        let names = Names::of(&case);
        let graph = Graph::of_reproducer(&case, &names, &filed.marks, deviation);
        let text = names.assembly(&case.module());
        let text =
            (text.len() <= MAX_SOURCE_BYTES).then(|| Panel::new(REPRO, Content::Source(text)));
        Some(Picture {
            caption: format!(
                "The reproducer of bug {}, under {}",
                bug.name.id,
                text::name(&self.run.about.label)
            ),
            folder: Some(filed.folder.display().to_string()),
            panels: [Panel::drawing("The reproducer", graph)]
                .into_iter()
                .chain(returned)
                .chain(text)
                .collect(),
        })
    }

    /// The digest of what was sent to an external tool in the function's place.
    pub(super) fn skeleton(&self, row: &Row) -> Option<Digest> {
        let was_sent = self.run.stored.is_some_and(|it| it.run.has_own_skeletons());
        row.skeleton.filter(|_| was_sent && row.function.is_some())
    }

    fn panels(&self, example: &Example) -> Result<Vec<Panel>, String> {
        let stored =
            self.run.stored.ok_or("a baseline file does not hold the shader, or the way to it")?;
        let (StoredRun { store, run }, Example { digest, row, .. }) = (stored, example);
        if let Some(skeleton) = self.skeleton(row) {
            let skeleton = store.skeleton(skeleton).map_err(|error| error.to_string())?;
            return Ok(self.sent_and_returned(
                "The skeleton that was sent",
                stored,
                &skeleton,
                row,
            ));
        } else if run.whole_modules && row.status != Status::Invalid {
            let case =
                replay::reread_case(store, *digest, Some(run)).map_err(|it| it.to_string())?;
            return Ok(self.sent_and_returned("The module's largest function", stored, &case, row));
        }
        let function = row.function.ok_or("the module as a whole is invalid")?;
        let copy = replay::reread(store, *digest, Some(run.id)).map_err(|it| it.to_string())?;
        let words = unstructured::strip_if(run.unstructured, &copy.words);
        let module = Module::parse(&words).map_err(|invalid| invalid.to_string())?;
        let body = module.bodies().iter().find(|body| body.id().0 == function);
        let body = body.ok_or("the function is gone")?;
        Ok(match run.origin() {
            Origin::BuiltIn(version) => graph_and_tree(&module, body, version, row),
            Origin::Library | Origin::Tool => {
                vec![Panel::drawing("The function", unmarked(&module, body))]
            }
        })
    }

    fn sent_and_returned(&self, what: &str, run: &StoredRun, case: &Case, row: &Row) -> Vec<Panel> {
        let (_, answer) = self.answer(run, case, row);
        [Panel::drawing(what, largest(&case.module()))].into_iter().chain(answer).collect()
    }

    /// What comes back, and where that first goes otherwise.
    fn answer(&self, run: &StoredRun, case: &Case, row: &Row) -> (Option<Deviation>, Vec<Panel>) {
        let answer = match row.status {
            Status::Timeout => Err("the tool ran out of time, and was not run again".to_owned()),
            _ => (self.answer)(run, case),
        };
        let (outcome, trips) = match answer {
            Ok(answer) => answer,
            Err(why) => {
                let why = text::prose(&format!("Not shown: {why}."));
                return (None, vec![Panel::new("What came back", Content::Excuse(why))]);
            }
        };
        let mut panels = Vec::from_iter(trips.last().map(returned));
        if outcome.heading() != row.heading() {
            let now =
                text::prose(&format!("Run again for this page, it was {}.", outcome.heading()));
            panels.push(Panel::new("Another outcome", Content::Excuse(now)));
        }
        (trips.last().and_then(|trip| trip.judgement.difference.as_ref()?.deviation), panels)
    }
}

fn graph_and_tree(module: &Module, body: &Body, version: Version, row: &Row) -> Vec<Panel> {
    let specimen = Specimen::new(module, body, version);
    let listing = specimen.listing();
    let text = match specimen.function() {
        Some(_) => Panel::new("Its tree", Content::Lines(excerpt::of_tree(&listing))),
        None => Panel::new("Its instructions", Content::Lines(excerpt::of_text(&listing))),
    };
    let mut panels = vec![Panel::drawing("The function", specimen.graph()), text];
    if specimen.outcome().heading() != row.heading() {
        let now = format!("Under this build of spvsweep it is {}.", specimen.outcome().heading());
        panels.push(Panel::new("Another outcome", Content::Excuse(now)));
    }
    panels
}

/// The module that came back, even if it breaks the rules, or else what the tool said.
fn returned(Trip { evidence, judgement, .. }: &Trip) -> Panel {
    match (&judgement.output, &evidence.product) {
        (Some(output), _) => Panel::drawing("What came back", largest(&output.module())),
        (None, Product::Module(bytes)) => invalid_output(bytes),
        (None, Product::Buffers(_)) => {
            let difference = judgement.difference.as_ref().map(|it| format!("{it:#}"));
            let account = difference.unwrap_or_else(|| judgement.outcome.heading());
            Panel::new(
                "What came back: the driver's results",
                Content::Lines(excerpt::of_text(&account)),
            )
        }
        (None, Product::NotGiven(why)) => {
            Panel::new("Nothing came back", Content::Excuse(text::prose(why)))
        }
        (None, Product::Nothing | Product::Missing(_)) => {
            let last = evidence.write_back.as_ref().unwrap_or(&evidence.run);
            let end = match last.end {
                End::Exited(status) => status.to_string(),
                End::TimedOut(_) => "timed out".to_owned(),
            };
            let mut lines = excerpt::of_text(last.said().trim());
            lines.push(Line::Gap(format!("[{end}]")));
            Panel::new("What came back: no SPIR-V", Content::Lines(lines))
        }
    }
}

fn invalid_output(bytes: &[u8]) -> Panel {
    let heading = "What came back, which is invalid";
    let words = words_of(bytes).unwrap_or_default();
    match Module::parse(&words).ok().and_then(|module| largest(&module)) {
        None => Panel::new(
            heading,
            not_drawn("it cannot be read. With --keep DIR, the command saves it"),
        ),
        graph => Panel::drawing(heading, graph),
    }
}

/// A skeleton may have a caller, and a tool may add wrappers.
fn largest(module: &Module) -> Option<Graph> {
    unmarked(module, module.largest_body()?)
}

fn unmarked(module: &Module, body: &Body) -> Option<Graph> {
    let function = Function::analyse(module, body).ok();
    Some(Graph::new(module, body.blocks.as_ref().ok()?, function.as_ref(), &Marks::default()))
}
