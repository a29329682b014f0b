//! Which application each module of a capture belongs to.
//!
//! A capture names its application first, and merging captures puts one after another, so the
//! latest name is usually right. Only when no name, or several, precede a module is the file
//! surveyed for its application and link records.

use std::collections::HashMap;
use std::sync::Arc;

use super::records::{Record, Records};
use crate::corpus::limits::{Budget, MIB};
use crate::corpus::payload::{self, Tag};
use crate::corpus::stream::{FileCursor, Source, Stream};

/// How much is surveyed of a capture inside another container, which cannot be read twice.
const LOOKAHEAD: usize = 16 * MIB;

pub(super) struct Games<'a> {
    /// The first name since the module before it.
    current: Option<Arc<str>>,
    /// Whether any application record, named or not, has come.
    introduced: bool,
    module_came_last: bool,
    /// Whether another name came beside `current`.
    ambiguous: bool,
    survey: Survey,
    /// The file, until it has been surveyed.
    unsurveyed: Option<FileCursor<'a>>,
    budget: &'a Budget<'a>,
}

impl<'a> Games<'a> {
    pub(super) fn new<'source: 'a>(stream: &mut Stream<'source>, budget: &'a Budget<'a>) -> Self {
        let unsurveyed = stream.file();
        let mut survey = Survey::default();
        if unsurveyed.is_none() {
            let start = stream.peek(LOOKAHEAD);
            survey.make(|visit| each_record(Source::Stored(&mut { start }), budget, visit));
        }
        let (current, introduced, module_came_last, ambiguous) = (None, false, false, false);
        Self { current, introduced, module_came_last, ambiguous, survey, unsurveyed, budget }
    }

    pub(super) fn note(&mut self, record: &Record<'_>) {
        if record.name.tag != Tag::Application {
            return;
        }
        self.introduced = true;
        if std::mem::take(&mut self.module_came_last) {
            (self.current, self.ambiguous) = (None, false);
        }
        if let Some(name) = application_name(record) {
            self.ambiguous |= *self.current.get_or_insert_with(|| Arc::clone(&name)) != name;
        }
    }

    pub(super) fn of_module(&mut self, hash: u64) -> Option<Arc<str>> {
        self.module_came_last = true;
        if self.introduced && !self.ambiguous {
            return self.current.clone();
        }
        if let Some(file) = self.unsurveyed.take() {
            self.survey.make(|visit| each_record(Source::File(file), self.budget, visit));
        }
        let survey = &self.survey;
        let linked = survey.links.get(&hash).and_then(|application| survey.names.get(application));
        linked.or(self.current.as_ref()).or(survey.first.as_ref()).cloned()
    }
}

#[derive(Default)]
struct Survey {
    first: Option<Arc<str>>,
    names: HashMap<u64, Arc<str>>,
    /// From a module to the first application that links to it.
    links: HashMap<u64, u64>,
}

impl Survey {
    fn make(&mut self, pass: impl Fn(&mut dyn FnMut(&Record<'_>))) {
        pass(&mut |record| {
            if record.name.tag == Tag::Application
                && let Some(name) = application_name(record)
            {
                self.first.get_or_insert_with(|| Arc::clone(&name));
                self.names.entry(record.name.hash).or_insert(name);
            }
        });
        if self.names.values().all(|name| Some(name) == self.first.as_ref()) {
            return;
        }
        pass(&mut |record| {
            if record.name.tag == Tag::Link
                && let Some((module, application)) =
                    payload::decode_small(record.packing, record.stored, payload::module_link)
            {
                self.links.entry(module).or_insert(application);
            }
        });
    }
}

fn each_record(source: Source<'_>, budget: &Budget<'_>, visit: &mut dyn FnMut(&Record<'_>)) {
    let mut stream = Stream::new(source.shorten(), budget);
    let mut records = Records::new(&mut stream);
    while let Some(record) = records.next() {
        if let Ok(record) = record {
            visit(&record);
        }
    }
}

fn application_name(record: &Record<'_>) -> Option<Arc<str>> {
    payload::decode_small(record.packing, record.stored, payload::application_name)
}
