//! Every link between the manual's pages leads somewhere.

use std::path::Path;

use regex::Regex;

use crate::markdown;
use crate::support::repo;

/// As GitHub makes them of the headings.
fn anchors(page: &str) -> Vec<String> {
    let text = markdown::read(page).to_lowercase();
    let headings = text.lines().filter_map(|line| line.strip_prefix('#')?.split_once(' '));
    let is_kept = |c: char| c.is_alphanumeric() || " -_".contains(c);
    headings.map(|(_, title)| title.replace(|c| !is_kept(c), "").replace(' ', "-")).collect()
}

#[test]
fn each_link_leads_to_a_file_and_a_heading() {
    let link = Regex::new(r"\]\(([^)#:]*)(?:#([^)]*))?\)").unwrap();
    let (mut checked, mut broken) = (0, Vec::new());
    for page in markdown::pages() {
        for found in link.captures_iter(&markdown::read(&page)) {
            let target = match &found[1] {
                "" => page.clone(),
                file => Path::new(&page).with_file_name(file).display().to_string(),
            };
            let has_anchor =
                |anchor: regex::Match| anchors(&target).contains(&anchor.as_str().into());
            if !Path::new(&repo(&target)).exists() || !found.get(2).is_none_or(has_anchor) {
                broken.push(format!("{page}: {}", &found[0]));
            }
            checked += 1;
        }
    }
    assert!(checked > 100 && broken.is_empty(), "{broken:#?}");
}
