//! Small dumps, and structurizers that go wrong on purpose.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;
use spvsweep::flow::Function;
use spvsweep::outcome::Category;
use spvsweep::structurize::{Refusal, Structurizer};
use spvsweep::sweep::Sweep;
use spvsweep::tree::Tree;

use crate::support::{Ran, Scratch, repo};

/// The text of one of the six cases that tell the versions apart, from 1.
pub(crate) fn case(number: usize) -> String {
    let cases = fs::read_dir(repo("data/version-cases")).unwrap();
    let mut cases: Vec<_> = cases.map(|entry| entry.unwrap().path()).collect();
    cases.sort();
    fs::read_to_string(&cases[number - 1]).unwrap()
}

/// A module of trivial functions with these names. Another `salt` gives other bytes and ids.
pub(crate) fn module(salt: usize, names: &[&str]) -> String {
    let mut text =
        "; SPIR-V\nOpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450\n"
            .to_owned();
    text.extend((0..salt).map(|at| format!("%s{at} = OpString \"\"\n")));
    text.extend(names.iter().enumerate().map(|(at, name)| format!("OpName %f{at} \"{name}\"\n")));
    text += "%void = OpTypeVoid\n%fn = OpTypeFunction %void\n";
    text.extend((0..names.len()).map(|at| {
        format!("%f{at} = OpFunction %void None %fn\n%b{at} = OpLabel\nOpReturn\nOpFunctionEnd\n")
    }));
    text
}

/// `dump/` with the six cases in two games: 1 to 3 in `red`, and 4 to 6 in `blue`.
pub(crate) fn six_cases() -> Scratch {
    let scratch = Scratch::new();
    for number in 1..=6 {
        let game = if number <= 3 { "red" } else { "blue" };
        scratch.write(format!("dump/{game}/{number}.spvasm"), case(number));
    }
    scratch
}

#[derive(Clone, Copy)]
pub(crate) enum Faulty {
    Refuses,
    Crashes,
    Miscompiles,
}

impl Structurizer for Faulty {
    fn name(&self) -> &str {
        match self {
            Self::Refuses => "refuses",
            Self::Crashes => "crashes",
            Self::Miscompiles => "miscompiles",
        }
    }

    fn structurize(&self, _: &Function) -> Result<Tree, Refusal> {
        match self {
            Self::Refuses => Err(Refusal::failed(Category::named("no"), "never")),
            Self::Crashes => panic!("on purpose"),
            Self::Miscompiles => Ok(Tree::new()),
        }
    }
}

/// The instruction's first word, as `od` prints it.
pub(crate) const LOOP_MERGE: &str = "000400f6";

impl Scratch {
    /// A tool that copies its input, after running `script` if that holds `word`.
    pub(crate) fn tool(&self, name: &str, word: &str, script: &str) -> String {
        let text = format!(
            "#!/bin/sh\nif od -An -v -tx4 \"$1\" | grep -q {word}; then {script}; fi\ncp \"$1\" \"$2\"\n"
        );
        let path = self.write(name, text);
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        format!("cmd:{} {{in}} {{out}}", path.display())
    }

    /// Sweeps one path with each of `structurizers`.
    pub(crate) fn sweep(&self, path: &str, structurizers: &[&str]) {
        let options = structurizers.iter().flat_map(|name| ["-s", name]);
        self.ok(&Vec::from_iter(["sweep", path].into_iter().chain(options)));
    }

    pub(crate) fn sweep_faulty(&self, path: &str, faulty: Faulty) {
        Sweep::new([self.path(path)]).structurizer(faulty).run(self.path("spvsweep.db")).unwrap();
    }

    /// Runs a command line in which no argument holds a space.
    pub(crate) fn line(&self, line: &str) -> Ran {
        self.run(&Vec::from_iter(line.split(' ')))
    }

    #[track_caller]
    pub(crate) fn json(&self, line: &str) -> Value {
        let ran = self.line(&format!("{line} --format json"));
        serde_json::from_str(&ran.stdout).unwrap_or_else(|error| panic!("{error}: {ran:?}"))
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn remove(&self, name: &str) {
        fs::remove_file(self.path(name)).unwrap();
    }

    pub(crate) fn digest_of(&self, file: &str) -> String {
        self.rows(&format!("SELECT module FROM sources WHERE path LIKE '%{file}'")).remove(0)
    }
}

impl Ran {
    /// Requires these words on standard output or standard error.
    #[track_caller]
    pub(crate) fn says(self, words: &str) -> Self {
        assert!(
            self.stdout.contains(words) || self.stderr.contains(words),
            "no `{words}` in\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }
}

/// The page as XML, which it also is once its script is gone.
pub(crate) fn markup(page: &str) -> String {
    let (start, end) = (page.find("<html").unwrap(), page.rfind("<script").unwrap());
    format!("{}</body></html>", &page[start..end])
}
