//! The manual's pages, and their blocks of code.

use std::fs;

use crate::support::repo;

/// The path of each page, from the top of the repository.
pub(crate) fn pages() -> Vec<String> {
    let names = fs::read_dir(repo("docs")).unwrap().map(|entry| entry.unwrap().file_name());
    let pages =
        names.map(|name| format!("docs/{}", name.display())).filter(|it| it.ends_with(".md"));
    pages.chain(["README.md".to_owned()]).collect()
}

pub(crate) fn read(page: &str) -> String {
    fs::read_to_string(repo(page)).unwrap()
}

/// The contents of each block that is fenced as `language`.
pub(crate) fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = read(page);
    let blocks = text.split("\n```").skip(1).step_by(2);
    let blocks = blocks.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'));
    blocks.map(|block| format!("{block}\n")).collect()
}
