//! Where in a file something lies, and which game it belongs to.

use std::collections::HashMap;
use std::sync::Arc;

/// Stands between a container's member and a member of that member.
pub(super) const SEPARATOR: char = '!';

/// A whole file, or a member at any depth.
#[derive(Clone, Debug)]
pub(super) struct Origin {
    pub(super) member: Option<String>,
    pub(super) game: Arc<str>,
    naming: Naming,
}

/// How the game changes if this turns out to be an archive.
#[derive(Clone, Debug)]
enum Naming {
    /// The swept path itself, whose folders and archives are games.
    Swept,
    /// A file right below the swept path, with this name.
    Below(String),
    Settled,
}

impl Origin {
    /// The swept file or folder.
    pub(super) fn swept(name: &str) -> Self {
        Self { member: None, game: name.into(), naming: Naming::Swept }
    }

    /// The file at a `/`-separated path below this folder or archive. The member is unchanged.
    pub(super) fn file(&self, path: &str) -> Self {
        if !matches!(self.naming, Naming::Swept) {
            return self.clone();
        }
        let mut parts = path.split('/').filter(|part| !matches!(*part, "" | "." | ".."));
        match (parts.next(), parts.next()) {
            (Some(folder), Some(_)) => self.of_game(folder.into()),
            (name, _) => {
                Self { naming: Naming::Below(name.unwrap_or(path).into()), ..self.clone() }
            }
        }
    }

    /// This origin, now known to hold an archive or a capture.
    pub(super) fn archive(&self) -> Self {
        match &self.naming {
            Naming::Swept => Self { game: stem(&self.game).into(), ..self.clone() },
            Naming::Below(name) => self.of_game(stem(name).into()),
            Naming::Settled => self.clone(),
        }
    }

    pub(super) fn of_game(&self, game: Arc<str>) -> Self {
        Self { member: self.member.clone(), game, naming: Naming::Settled }
    }

    pub(super) fn member(&self, name: &str) -> Self {
        let member = match &self.member {
            Some(outer) => format!("{outer}{SEPARATOR}{name}"),
            None => name.to_owned(),
        };
        Self { member: Some(member), game: Arc::clone(&self.game), naming: self.naming.clone() }
    }
}

/// Makes the names within one container unique: a repeat of `a` becomes `a#2`.
#[derive(Default)]
pub(super) struct Names {
    /// Keyed by a digest, since an archive can hold millions of long names.
    uses: HashMap<[u8; 12], u32>,
}

impl Names {
    pub(super) fn unique(&mut self, name: &str) -> String {
        let mut name = name.replace(SEPARATOR, "%21");
        loop {
            let digest = blake3::hash(name.as_bytes());
            let uses = self.uses.entry(std::array::from_fn(|i| digest.as_bytes()[i])).or_default();
            *uses += 1;
            if *uses == 1 {
                return name;
            }
            name = format!("{name}#{uses}");
        }
    }
}

/// `game` for `game.zip`, `game.tar.gz` and Fossilize's `game.<16 hex digits>.<part>.foz`.
fn stem(name: &str) -> &str {
    fn without(name: &str, suffix: impl Fn(&str) -> bool) -> &str {
        name.rsplit_once('.')
            .filter(|(stem, last)| !stem.is_empty() && suffix(last))
            .map_or(name, |(stem, _)| stem)
    }
    let is_hash = |part: &str| part.len() == 16 && part.bytes().all(|b| b.is_ascii_hexdigit());
    let name = without(name, |last| ["gz", "xz", "zst"].contains(&&*last.to_ascii_lowercase()));
    let stem = without(name, |_| true);
    if name.ends_with(".foz") {
        without(without(stem, |part| part.parse::<u8>().is_ok()), is_hash)
    } else {
        stem
    }
}

#[cfg(test)]
mod tests {
    use super::{Names, stem};

    #[test]
    fn names_never_collide() {
        let mut names = Names::default();
        let unique = ["a", "a", "a#2", "a", "b!c", "b%21c"].map(|name| names.unique(name));
        assert_eq!(unique, ["a", "a#2", "a#2#2", "a#3", "b%21c", "b%21c#2"]);
    }

    #[test]
    fn stems_drop_container_suffixes_and_keep_versions() {
        for name in ["a", "a.zip", "a.tgz", "a.TAR.GZ", "a.2.foz", "a.0123456789abcdef.1.foz.zst"] {
            assert_eq!(stem(name), "a", "{name}");
        }
        assert_eq!(stem("game-1.2.tar.xz"), "game-1.2");
        assert_eq!(stem(".zip"), ".zip");
    }
}
