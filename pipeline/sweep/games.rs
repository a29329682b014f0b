//! The user's word on what a game is.

use std::path::{self, Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::corpus::{Found, Input};
use crate::store::InputFile;

/// The default leaves each module in the game that its dump suggests.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Games {
    /// How many folders below the swept path name a game. 0 is that path itself.
    pub(crate) depth: Option<u8>,
    /// Each game with a file or folder of its own. These come ahead of `depth`.
    pub(crate) named: Vec<(String, PathBuf)>,
}

/// [`Games`], ready for one sweep.
pub(super) struct Namer<'a> {
    depth: Option<usize>,
    /// By each name that a path has, with the longest first.
    named: Vec<(PathBuf, &'a str)>,
    swept: FxHashSet<&'a Path>,
}

/// What names the modules of one file.
pub(super) enum Naming {
    AsFound,
    Fixed(String),
    /// The file is itself a swept path, so the folders are those inside it.
    ByMember(usize),
}

/// A link's path and its target's both count.
fn names(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    [path::absolute(path), path.canonicalize()].into_iter().flatten()
}

impl<'a> Namer<'a> {
    pub(super) fn new(games: &'a Games, swept: &'a [PathBuf]) -> Self {
        let named = games.named.iter();
        let mut named = Vec::from_iter(
            named.flat_map(|(game, path)| names(path).map(|it| (it, game.as_str()))),
        );
        named.sort_by_key(|(path, _)| std::cmp::Reverse(path.components().count()));
        let swept = swept.iter().map(PathBuf::as_path).collect();
        Self { depth: games.depth.map(usize::from), named, swept }
    }

    pub(super) fn naming(&self, file: &InputFile, input: &Input) -> Naming {
        if let Some(game) = self.named(&input.path) {
            return Naming::Fixed(game.to_owned());
        }
        let Some(depth) = self.depth else { return Naming::AsFound };
        let game = match (depth, self.swept.contains(input.path.as_path())) {
            (0, true) => last_part(&input.path),
            (0, false) => last_part(&file.folder.absolute),
            (_, true) => return Naming::ByMember(depth),
            (_, false) => folders(&file.below.to_string_lossy(), depth),
        };
        game.map_or(Naming::AsFound, Naming::Fixed)
    }

    fn named(&self, file: &Path) -> Option<&'a str> {
        self.named.first()?;
        names(file).find_map(|file| {
            self.named.iter().find(|(path, _)| file.starts_with(path)).map(|&(_, game)| game)
        })
    }
}

impl Naming {
    /// `None` if the module stays in the game in which it was found.
    pub(super) fn game(&self, found: Found<'_>) -> Option<String> {
        match self {
            Self::AsFound => None,
            Self::Fixed(game) => Some(game.clone()),
            Self::ByMember(depth) => folders(found.member?.split('!').next()?, *depth),
        }
    }
}

fn last_part(path: &Path) -> Option<String> {
    names(path).find_map(|path| Some(path.file_name()?.to_string_lossy().into_owned()))
}

/// The first `depth` folders of a file's path, or as many as it has. `None` if it has none.
fn folders(path: &str, depth: usize) -> Option<String> {
    let folders = path.rsplit_once('/')?.0.split('/').filter(|it| !matches!(*it, "" | "." | ".."));
    Some(Vec::from_iter(folders.take(depth)).join("/")).filter(|game| !game.is_empty())
}
