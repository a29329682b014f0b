//! The HTML page.

use std::fs;
use std::process::Command;

use crate::fixture::{Faulty, markup, module, six_cases};
use crate::support::Scratch;

fn page(scratch: &Scratch, runs: &str) -> String {
    scratch.line(&format!("report {runs} -o page.html")).exits(0);
    let page = scratch.read("page.html");
    roxmltree::Document::parse(&markup(&page)).unwrap();
    page
}

#[test]
fn it_has_the_verdict_and_draws_each_category_from_nothing_but_itself() {
    let scratch = six_cases();
    scratch.sweep("dump", &["scoped", "sink"]);
    for (runs, verdict) in
        [("scoped sink", "FAIL"), ("sink scoped", "PASS"), ("sink", "1 of 6 functions pass")]
    {
        let page = page(&scratch, runs);
        assert!(
            page.lines().any(|line| line.contains("id=\"verdict\"") && line.contains(verdict)),
            "{runs}"
        );
        assert_eq!(page.matches("<svg").count(), 5, "{runs}");
        assert!(page.contains("block definition") && page.contains("<mark class=\"use\">"));
        assert!(!page.contains("src=") && !page.contains("href=") && !page.contains("url("));
    }
    scratch.line("baseline scoped -o base.tsv").exits(0);
    assert!(page(&scratch, "base.tsv sink").contains("5 functions regressed"));
    scratch.line("report sink sink").exits(2);
}

#[test]
fn it_renders_without_drawings_once_the_dump_has_moved() {
    let scratch = six_cases();
    scratch.sweep("dump", &["scoped", "sink"]);
    fs::rename(scratch.path("dump"), scratch.path("moved")).unwrap();
    let page = page(&scratch, "scoped sink");
    assert_eq!([page.matches("<svg").count(), page.matches("Not drawn").count()], [0, 5]);
}

#[test]
fn many_changes_are_sampled_and_the_rest_are_counted() {
    let scratch = Scratch::new();
    let name = "<".repeat(200);
    scratch.write("dump/big", module(0, &vec![name.as_str(); 6000]));
    scratch.sweep("dump", &["scoped"]);
    scratch.sweep_faulty("dump", Faulty::Refuses);
    let page = page(&scratch, "scoped refuses");
    let left_out = 6000 - page.matches("tag regressed").count();
    assert!(
        page.len() < 2_500_000
            && page.contains(&format!("{},{:03} functions.", left_out / 1000, left_out % 1000))
    );
    let markdown = scratch.line("gate scoped refuses --format markdown").exits(1).stdout;
    assert!(markdown.len() < 4000 && markdown.contains("6000 functions regressed"));
}

/// Types into the filter and clicks a heading, and leaves what it saw in the title.
const DRIVER: &str = r##"
const filter = document.getElementById("filter");
const files = () => [...document.querySelectorAll("#listing tbody td:last-child")]
  .map((cell) => cell.textContent.match(/\d/)[0]).join("");
const type = (text) => { filter.value = text; filter.dispatchEvent(new Event("input")); return files(); };
const sort = () => { document.querySelector("#listing th:last-child button").click(); return files(); };
document.title = [type("Merge-Phi"), type("blue escaping"), type("nothing"), type("").length, sort(), sort(),
  document.getElementById("shown").value].join("|");
"##;

#[test]
#[ignore = "needs chromium"]
fn its_table_filters_and_sorts_in_a_browser() {
    let scratch = six_cases();
    scratch.sweep("dump", &["scoped", "sink"]);
    let page = page(&scratch, "scoped sink");
    let opening = page.lines().find(|line| line.starts_with("<script")).unwrap();
    let driven = scratch.write(
        "driven.html",
        page.replace("</body>", &format!("{opening}{DRIVER}</script></body>")),
    );
    let output = Command::new("chromium")
        .args([
            "--headless",
            "--no-sandbox",
            "--disable-gpu",
            "--disable-background-networking",
            "--dump-dom",
        ])
        .arg(format!("--user-data-dir={}", scratch.path("profile").display()))
        .arg(format!("file://{}", driven.display()))
        .output()
        .expect("chromium is on PATH");
    let dom = String::from_utf8_lossy(&output.stdout);
    let title = dom.lines().find(|line| line.starts_with("<title>"));
    let errors = String::from_utf8_lossy(&output.stderr);
    assert_eq!(title, Some("<title>3|4||5|45613|31654|5 of 5 rows</title>"), "{errors}");
}
