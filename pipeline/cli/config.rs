//! `spvsweep.toml`, which every command reads whole.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use crate::backend::{OwnPresets, PresetName};
use crate::compare::gate::{Budget, PassRates, Policy, Waiver, WaiverTable};
use crate::compare::text;
use crate::figure::Figure;
use crate::sweep::{Choice, Games};

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("cannot read {}", path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("{}, line {line}: {message}", path.display())]
    Invalid { path: PathBuf, line: usize, message: String },
}

/// The default is what holds where there is no file.
#[derive(Debug, Default)]
pub(crate) struct Config {
    pub(super) dumps: Vec<PathBuf>,
    pub(super) games: Games,
    /// In the file's order.
    pub(super) structurizers: Vec<Choice>,
    pub(super) presets: OwnPresets,
    pub(super) policy: Policy,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    dumps: Option<Paths>,
    game_depth: Option<u8>,
    games: BTreeMap<String, Paths>,
    structurizers: BTreeMap<Spanned<PresetName>, Named>,
    /// [`OwnPresets`] reads them, as one may extend another.
    #[serde(rename = "presets")]
    _presets: IgnoredAny,
    known_bugs: Option<PathBuf>,
    waivers: Vec<Spanned<WaiverTable>>,
    budgets: BTreeMap<Figure, Budget>,
    pass_rate: PassRates,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a path in quotes, or a list of paths")]
enum Paths {
    One(PathBuf),
    Several(Vec<PathBuf>),
}

#[derive(Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a structurizer in quotes, or a table of `structurizer`, `whole_modules` and `unstructured`"
)]
enum Named {
    Plain(String),
    Table {
        structurizer: String,
        #[serde(default)]
        whole_modules: bool,
        #[serde(default)]
        unstructured: bool,
    },
}

impl Named {
    fn labelled(self, label: String) -> Choice {
        match self {
            Self::Plain(spec) => Choice { label, spec, whole_modules: false, unstructured: false },
            Self::Table { structurizer, whole_modules, unstructured } => {
                Choice { label, spec: structurizer, whole_modules, unstructured }
            }
        }
    }
}

impl Paths {
    fn within(self, folder: &Path) -> impl Iterator<Item = PathBuf> {
        let paths = match self {
            Self::One(path) => vec![path],
            Self::Several(paths) => paths,
        };
        paths.into_iter().map(|path| folder.join(path))
    }
}

impl Config {
    pub(crate) fn read(path: &Path) -> Result<Self, Error> {
        let text = text::read(path).map_err(|source| Error::Read { path: path.into(), source })?;
        Self::parse(&text, path)
    }

    fn parse(text: &str, path: &Path) -> Result<Self, Error> {
        let invalid = |offset, message: &str| Error::Invalid {
            path: path.into(),
            line: text::line_at(text, offset),
            message: message.to_owned(),
        };
        let file: File = toml::from_str(text)
            .map_err(|error| invalid(error.span().map_or(0, |span| span.start), error.message()))?;

        let waivers = file.waivers.into_iter().map(|table| {
            let start = table.span().start;
            Waiver::new(table.into_inner(), text::line_at(text, start))
                .map_err(|message| invalid(start, message))
        });
        let folder = path.parent().unwrap_or(Path::new(""));
        let policy = Policy {
            known_bugs: file.known_bugs.map(|known| folder.join(known)),
            file: Some(path.into()),
            waivers: waivers.collect::<Result<_, _>>()?,
            budgets: file.budgets,
            pass_rate: file.pass_rate,
        };

        let mut structurizers = Vec::from_iter(file.structurizers);
        structurizers.sort_by_key(|(name, _)| name.span().start);
        let structurizers =
            structurizers.into_iter().map(|(name, named)| named.labelled(name.into_inner().0));

        let named = file
            .games
            .into_iter()
            .flat_map(|(name, paths)| paths.within(folder).map(move |path| (name.clone(), path)));
        Ok(Self {
            dumps: file.dumps.into_iter().flat_map(|paths| paths.within(folder)).collect(),
            games: Games { depth: file.game_depth, named: named.collect() },
            structurizers: structurizers.collect(),
            presets: OwnPresets::parse(text).map_err(|it| invalid(it.offset, &it.message))?,
            policy,
        })
    }

    /// What `name` stands for after `-s`. A name that the file lacks stands for itself.
    pub(super) fn structurizer(&self, name: &str) -> Choice {
        let own = self.structurizers.iter().find(|own| own.label == name).cloned();
        own.unwrap_or_else(|| Named::Plain(name.to_owned()).labelled(name.to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mistake_is_refused_with_its_line() {
        let waiver = |keys: &str| format!("\n[[waivers]]\n{keys}");
        for (text, line, words) in [
            ("\n\n[budget]".to_owned(), 3, "`budget`"),
            ("\ndumps = 1".to_owned(), 2, "a list of paths"),
            ("[structurizers]\na = 'sink'\nscoped = 'sink'".to_owned(), 3, "is taken"),
            ("[structurizers]\n12 = 'sink'".to_owned(), 2, "a name is"),
            (
                "[structurizers]\n\na = { structurizer = 'naga', whole_module = true }".to_owned(),
                3,
                "`whole_modules`",
            ),
            ("[presets.a]\nrun = 'a {in}'\n[presets.b]\nrun = 'b'".to_owned(), 3, "no {in}"),
            ("[presets.a]\n\nextends = 'tnit'".to_owned(), 3, "no other preset `tnit`"),
            ("[presets.a]\nextends = 'a'".to_owned(), 2, "no other preset `a`"),
            ("[presets.a]\nextends = 'b'\n[presets.b]\nextends = 'a'".to_owned(), 2, "itself"),
            ("[presets.a]\nextends = ['tint']".to_owned(), 2, "a preset's name"),
            ("[presets.a]\nextends = 'tint'\nrun = 'a | b'".to_owned(), 3, "without a shell"),
            ("[presets.a]\nextends = 'tint'\nrnu = false".to_owned(), 3, "`rnu`"),
            ("\n[presets.a]\nextends = 'tint'\nrun = false".to_owned(), 2, "`run`"),
            ("\n[presets.a]\nprepare = 'a {in}'\nrun = 'b {mid}'".to_owned(), 2, "both need"),
            ("\n[presets]\na = 1".to_owned(), 3, "a table"),
            ("[budgets]\nblock_split = 1".to_owned(), 2, "`block_split`"),
            ("[budgets]\nblock_splits = -1".to_owned(), 2, "a budget is"),
            ("[pass_rate]\noverall = 0.95".to_owned(), 2, "percentage"),
            ("[pass_rate]\noverall = '101%'".to_owned(), 2, "percentage"),
            ("[pass_rate]\noverall = '%'".to_owned(), 2, "percentage"),
            ("[pass_rate]\neachgame = '1%'".to_owned(), 2, "`eachgame`"),
            (waiver("game = 'a'"), 2, "reason"),
            (waiver("game = 'a'\nreason = ' '"), 2, "reason"),
            (waiver("reason = 'r'"), 2, "at least one"),
            (waiver("reason = 'r'\ngame = 'a'\nexpire = 2030-01-01"), 5, "`expire`"),
            (waiver("reason = 'r'\ngame = 'a'\nexpires = '01/02/2030'"), 5, "date"),
            (waiver("reason = 'r'\nmodule = 'ab'"), 4, "hex digits"),
            (waiver("reason = 'r'\nfunction = 4"), 2, "`module`"),
            (waiver("reason = 'r'\ngame = 'a'\ncovers = ['crash']"), 5, "`crash`"),
        ] {
            let message = Config::parse(&text, Path::new("f")).unwrap_err().to_string();
            let names_line = message.starts_with(&format!("f, line {line}: "));
            assert!(names_line && message.contains(words), "{text}\n{message}");
        }
    }
}
