//! Names from a dump stay text in every output.

use crate::fixture::{case, markup};
use crate::support::Scratch;

const NAME: &str = "=1|<img src=x>&'\"\\N]]>\x1bc\u{202e}\n[a](b)";

#[test]
fn a_hostile_game_path_and_function_name_stay_text() {
    let scratch = Scratch::new();
    let quoted = NAME.replace('\\', "\\\\").replace('"', "\\\"");
    let named = case(1).replacen("%void =", &format!("OpName %main \"{quoted}\"\n%void ="), 1);
    scratch.write(format!("dump/{NAME}/{NAME}"), named);
    scratch.sweep("dump", &["scoped", "sink"]);
    let show = format!("show {} -s sink", scratch.digest_of(""));
    let output = |line: &str| {
        let ran = scratch.line(line);
        let text = ran.stdout.clone() + &ran.stderr;
        assert!(text.contains("img src") && !text.contains(['\x1b', '\u{202e}']), "{line}: {text}");
        assert!(!text.contains("\n[a]") || line.ends_with("csv"), "{line}: {text}");
        ran.stdout
    };
    for line in ["compare scoped sink", "gate scoped sink", "query categories", "query games"] {
        output(line);
        output(&format!("{line} --format json"));
        let markdown = output(&format!("{line} --format markdown"));
        assert!(
            !markdown.contains("<img") && !markdown.contains("1|") && !markdown.contains("[a]")
        );
    }
    assert_eq!(scratch.json("compare scoped sink")["changes"][0]["function_name"], NAME);
    assert!(output("compare scoped sink --format csv").contains(",\"'=1|"));
    output(&show);
    output(&format!("{show} --function absent"));
    assert!(output(&format!("{show} --emit dot")).contains(r#"&amp;'\"\\N"#));

    scratch.write("base.tsv", output("baseline scoped"));
    scratch.line("gate base.tsv scoped --match path").exits(0);
    scratch.line("gate scoped sink --junit out.xml").exits(1);
    let page = markup(&output("report scoped sink -o -"));
    for xml in [scratch.read("out.xml"), output(&format!("{show} --emit svg")), page] {
        let document = roxmltree::Document::parse(&xml).unwrap();
        assert!(
            xml.contains("&lt;img") && !document.descendants().any(|node| node.has_tag_name("img"))
        );
    }
}

#[test]
fn a_full_width_sign_starts_no_formula() {
    let scratch = Scratch::new();
    let games = ["＝1", "＋1", "－1", "＠a"];
    games.iter().for_each(|game| drop(scratch.write(format!("dump/{game}/a"), case(1))));
    scratch.sweep("dump", &["scoped"]);
    let csv = scratch.ok(&["query", "games", "--format", "csv"]);
    assert!(games.iter().all(|game| csv.contains(&format!("\n'{game},"))), "{csv}");
}
