//! Finds a stored module again.

use std::path::Path;
use std::sync::OnceLock;

use super::digest::Digest;
use super::file::read;
use super::origin::SEPARATOR;
use super::reader::Options;
use super::sink::{Found, Sink};
use super::skip::Skipped;
use super::walk::walk;

/// Why a stored module is not where the store says.
#[derive(Debug, thiserror::Error)]
pub(crate) enum FindError {
    #[error("{0}: {1}")]
    Unreadable(String, String),
    #[error("{0} is gone: the file has changed since the sweep")]
    Gone(String),
    #[error("{0} has changed since the sweep: its digest is now {1}")]
    Changed(String, Digest),
}

/// Reads the module that a sweep found at `path` and `member`, and checks that it is unchanged.
pub(crate) fn find(
    path: &Path,
    member: Option<&str>,
    digest: Digest,
) -> Result<Vec<u32>, FindError> {
    let name = match member {
        Some(member) => format!("{}{SEPARATOR}{member}", path.display()),
        None => path.display().to_string(),
    };
    let input = match walk(path).next() {
        Some(Ok(input)) if input.path == path => input,
        Some(Err(skipped)) => return Err(FindError::Unreadable(name, skipped.detail)),
        _ => return Err(FindError::Gone(name)),
    };
    let innermost = member.and_then(|member| member.rsplit(SEPARATOR).next());
    let options = Options { carve: innermost.is_some_and(|name| name.starts_with('@')) };
    let search = |sought| {
        let sink = Search { sought, words: OnceLock::new(), obstacle: OnceLock::new() };
        // The search stops the read as soon as it has the module.
        let _ = read(&input, &options, &sink);
        (sink.words.into_inner(), sink.obstacle.into_inner())
    };
    match search(Sought::Member(member)) {
        (Some(words), _) if Digest::of(&words) == digest => Ok(words),
        // An edit above a listing moves it to another line.
        _ if let (Some(words), _) = search(Sought::Anywhere(digest)) => Ok(words),
        (Some(words), _) => Err(FindError::Changed(name, Digest::of(&words))),
        (None, Some(obstacle)) => Err(FindError::Unreadable(name, obstacle)),
        (None, None) => Err(FindError::Gone(name)),
    }
}

#[derive(Clone, Copy)]
enum Sought<'a> {
    Member(Option<&'a str>),
    Anywhere(Digest),
}

struct Search<'a> {
    sought: Sought<'a>,
    words: OnceLock<Vec<u32>>,
    obstacle: OnceLock<String>,
}

impl Sink for Search<'_> {
    fn module(&self, found: Found<'_>) {
        let is_sought = match self.sought {
            Sought::Member(member) => found.member == member,
            Sought::Anywhere(digest) => Digest::of(found.words) == digest,
        };
        if is_sought {
            self.words.get_or_init(|| found.words.into());
        }
    }

    fn skipped(&self, skipped: Skipped) {
        if skipped.member.is_none_or(|member| self.wants(&member)) {
            self.obstacle.get_or_init(|| skipped.detail);
        }
    }

    fn wants(&self, member: &str) -> bool {
        let Sought::Member(sought) = self.sought else { return true };
        let rest = sought.and_then(|sought| sought.strip_prefix(member));
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(SEPARATOR))
    }

    fn stopped(&self) -> bool {
        self.words.get().is_some()
    }
}
