//! Takes the folders of this machine out of text that is for someone else.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::signature::regex;
use crate::subject::shell;

/// The folders of a path that starts at the root, the home folder or a parent, up to any `src`.
static FOLDERS: LazyLock<Regex> = LazyLock::new(|| {
    regex(r#"(?m)(^|[\s'"`(\[=:])(?:~|\.\.)?/(?:(?:[^\s/]+/)*(src/)|(?:[^\s/]+/)+)"#)
});

pub(super) fn text(text: &str) -> String {
    FOLDERS.replace_all(text, "$1$2").into_owned()
}

/// Also within a structurizer's name. A word may hold spaces.
pub(super) fn command(line: &str) -> String {
    let words = Vec::from_iter(shlex::split(line).unwrap_or_default().iter().map(|it| word(it)));
    shell(&Vec::from_iter(words.iter().map(String::as_str)))
}

/// One argument, which may be a structurizer's name.
pub(super) fn word(word: &str) -> String {
    if let Some(inner) = word.strip_prefix("cmd:") {
        // Quoting would turn `{in}` into `'{in}'`, which says the same less clearly.
        return format!("cmd:{}", command(inner).replace("'{", "{").replace("}'", "}"));
    }
    let is_local = |path: &str| ["/", "~/", "../"].iter().any(|start| path.starts_with(start));
    let start = if is_local(word) { 0 } else { word.find([':', '=']).map_or(0, |at| at + 1) };
    match Path::new(&word[start..]).file_name().filter(|_| is_local(&word[start..])) {
        Some(name) => format!("{}{}", &word[..start], name.display()),
        None => word.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_folders_of_this_machine_go() {
        assert_eq!(
            command("'/my tools/naga' in.spv --lib=../a/b.so ./x"),
            "naga in.spv '--lib=b.so' ./x"
        );
        assert_eq!(word("cmd:python3 '/home/a b/run.py' {in}"), "cmd:python3 run.py {in}");
        assert_eq!(
            [word("mlir:/b/bin/tool"), word("naga:target/naga")],
            ["mlir:tool", "naga:target/naga"]
        );
        assert_eq!(
            text(
                "at /h/.cargo/src/a/naga-1/src/back/spv.rs:3:\n/lib/x/libc.so(+0x1) a/b http://c/d"
            ),
            "at src/back/spv.rs:3:\nlibc.so(+0x1) a/b http://c/d"
        );
    }
}
