//! The HTML report: as a file, and in Chromium at a phone's width and at a desktop's.

#[path = "../support/mod.rs"]
mod support;

#[path = "../gate/fixture.rs"]
#[allow(dead_code, reason = "it serves another suite too")]
mod fixture;
#[path = "../peers/mock/mod.rs"]
#[allow(dead_code, reason = "it serves another suite too")]
mod mock;

mod browser;
mod commands;
mod differences;
mod dumps;
mod file;
mod layout;
mod list;
mod path;
mod tools;

use roxmltree::{Document, Node};
use support::Scratch;

/// A page's markup, which is also well-formed XML.
struct Page(String);

impl Page {
    /// Writes `page.html`.
    #[track_caller]
    fn of(scratch: &Scratch, arguments: &str) -> Self {
        let tools = if arguments.contains("--tools") { "" } else { " --tools all" };
        scratch.line(&format!("report {arguments}{tools} -o page.html")).exits(0);
        let page = Self(fixture::markup(&scratch.read("page.html")));
        Document::parse(&page.0).unwrap();
        page
    }

    /// What `read` makes of each element that it knows.
    fn each(&self, read: impl Fn(Node) -> Option<String>) -> Vec<String> {
        Document::parse(&self.0).unwrap().descendants().filter_map(read).collect()
    }

    fn texts(&self, tag: &str) -> Vec<String> {
        self.each(|node| node.has_tag_name(tag).then(|| text(node)))
    }

    fn attributes(&self, name: &str) -> Vec<String> {
        self.each(|node| node.attribute(name).map(str::to_owned))
    }

    #[track_caller]
    fn says(&self, words: &str) -> &Self {
        let said = self.texts("body").concat();
        assert!(said.contains(words), "no `{words}` in\n{said}");
        self
    }
}

fn text(node: Node) -> String {
    let pieces = node.descendants().filter(Node::is_text).filter_map(|it| it.text());
    Vec::from_iter(String::from_iter(pieces).split_whitespace()).join(" ")
}
