//! How an external tool is run, and what tells it from another.

use std::num::NonZeroUsize;
use std::time::Duration;

use crate::backend::{Fingerprints, Limits};
use crate::skeleton::Kinds;

const BUILD_DIGITS: usize = 8;

/// All that can be seen of what decides an external tool's outcomes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Identity {
    pub(crate) version: Option<String>,
    /// Of its programs and command lines.
    pub(crate) digest: String,
    /// All else that it loads, or that its commands name. `None` if that is unknown, or differs
    /// between shards.
    pub(crate) libraries: Option<Fingerprints>,
    /// The options that shape its outcomes, as typed.
    pub(crate) limits: String,
    pub(crate) trips: u32,
    /// The [`check::VERSION`](crate::check::VERSION) that judges it.
    pub(crate) check: u32,
    /// What it fails on in a function of one block.
    pub(crate) left_out: Kinds,
}

/// How an external tool is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Options {
    pub(crate) limits: Limits,
    /// How often each input is run. One that crashes or times out is run at least twice.
    pub(crate) repeat: u32,
    /// How often in a row, each time on the last output.
    pub(crate) trips: u32,
    /// In place of the preset's own size.
    pub(crate) batch: Option<NonZeroUsize>,
    /// Whether its inputs lose their merge instructions, which tells that it does without them.
    pub(crate) unstructured: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { limits: Limits::default(), repeat: 1, trips: 1, batch: None, unstructured: false }
    }
}

impl Options {
    /// Those that shape outcomes, but for the trips, as they would be typed.
    pub(super) fn typed_limits(self) -> String {
        let (seconds, mebibytes) =
            (self.limits.timeout.as_secs_f64(), self.limits.memory.unwrap_or(0) >> 20);
        format!("--timeout {seconds} --memory {mebibytes} --repeat {}", self.repeat)
    }
}

impl Identity {
    /// Tells two builds apart where their versions do not.
    pub(crate) fn build(&self) -> String {
        let libraries = self.libraries.as_ref().map_or("", |it| &it.0);
        let digest = blake3::Hasher::new()
            .update(self.digest.as_bytes())
            .update(libraries.as_bytes())
            .finalize();
        digest.to_hex()[..BUILD_DIGITS].to_owned()
    }

    /// The options under which the tool was run.
    pub(crate) fn options(&self) -> Option<Options> {
        let [_, seconds, _, mebibytes, _, repeat] = Vec::from_iter(self.limits.split(' '))[..]
        else {
            return None;
        };
        let limits = Limits {
            timeout: Duration::try_from_secs_f64(seconds.parse().ok()?).ok()?,
            memory: Some(mebibytes.parse::<u64>().ok()? << 20).filter(|&bytes| bytes > 0),
        };
        Some(Options {
            limits,
            repeat: repeat.parse().ok()?,
            trips: self.trips,
            ..Options::default()
        })
    }

    /// The arguments for those of its options that can change an outcome and are not the default.
    pub(crate) fn unusual_options(&self) -> Vec<String> {
        let counts =
            [("--trips", self.trips), ("--repeat", self.options().map_or(1, |it| it.repeat))];
        let unusual = counts.into_iter().filter(|&(_, count)| count > 1);
        unusual.flat_map(|(flag, count)| [flag.to_owned(), count.to_string()]).collect()
    }

    /// Why `now` is another tool, in words.
    pub(crate) fn change(&self, now: &Self) -> Option<String> {
        let library = self
            .libraries
            .as_ref()
            .zip(now.libraries.as_ref())
            .and_then(|(old, new)| old.changed(new));
        let version = |tool: &Self| tool.version.clone().unwrap_or("unknown".to_owned());
        Some(if self.version != now.version {
            format!("its version was {}, and is {}", version(self), version(now))
        } else if self.digest != now.digest {
            "its program or its preset has changed".to_owned()
        } else if let Some(name) = library {
            format!("{name}, which it loads, has changed")
        } else if self.left_out != now.left_out {
            "the features that it cannot handle, which its skeletons leave out, have changed"
                .to_owned()
        } else {
            return None;
        })
    }
}
