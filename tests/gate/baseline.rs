//! Text baselines.

use std::io::Write;

use crate::fixture::{case, six_cases};
use crate::support::Scratch;

fn with_baseline() -> Scratch {
    let scratch = six_cases();
    scratch.write("dump/red/copy", case(4));
    scratch.sweep("dump", &["yield", "split", "scoped"]);
    scratch.line("baseline yield -o base.tsv").exits(0);
    scratch
}

#[test]
fn a_baseline_compares_as_its_run_does() {
    let scratch = with_baseline();
    for rest in ["split", "scoped", "split --match path", "yield"] {
        let [of_run, of_file] =
            ["yield", "base.tsv"].map(|base| scratch.json(&format!("compare {base} {rest}")));
        assert_eq!(
            (&of_run["summary"], &of_run["unchanged"]),
            (&of_file["summary"], &of_file["unchanged"])
        );
    }
    scratch.line("gate base.tsv yield").exits(0);
    scratch.line("gate base.tsv split").exits(1);
    scratch.line("gate base.tsv scoped").exits(0).says("refresh");
}

#[test]
fn it_is_sorted_by_path_and_a_refresh_changes_only_what_changed() {
    let scratch = with_baseline();
    let text = scratch.read("base.tsv");
    let lines: Vec<&str> = text.lines().filter(|line| line.contains("\tmain\t")).collect();
    assert!(lines.len() == 7 && lines.is_sorted(), "{text}");

    let older = text.replace("started\t2", "started\t1");
    scratch.write("base.tsv", &older);
    scratch.line("baseline yield -o base.tsv").exits(0).says("up to date");
    assert_eq!(scratch.read("base.tsv"), older);
    scratch.line("baseline scoped -o base.tsv").exits(0).says("wrote 7");
    scratch.line("gate base.tsv yield").exits(1);
}

#[test]
fn a_damaged_baseline_is_refused() {
    let scratch = with_baseline();
    let text = scratch.read("base.tsv");
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let mut damaged = vec![
        text.replace("baseline\t2", "baseline\t99"),
        text.replacen("\tok\t", "\tfailed\t", 1),
        text.replace("\tok\t", "\tfine\t"),
        text.repeat(2),
    ];
    damaged.extend((0..lines.len()).map(|end| lines[..end].concat()));
    damaged.push(lines.iter().filter(|line| !line.contains("1.spvasm")).copied().collect());
    for text in damaged {
        scratch.write("damaged.tsv", text);
        scratch.line("gate damaged.tsv scoped").exits(2).says("damaged.tsv");
    }
}

#[test]
fn it_survives_being_saved_on_windows() {
    let scratch = with_baseline();
    let text = format!("\u{feff}{}", scratch.read("base.tsv").replace('\n', "\r\n"));
    for bytes in [text.encode_utf16().flat_map(u16::to_le_bytes).collect(), text.into_bytes()] {
        scratch.write("saved.tsv", bytes);
        scratch.line("gate saved.tsv yield").exits(0).says("6 unchanged");
    }
}

#[test]
fn a_partial_run_never_becomes_a_baseline() {
    let scratch = with_baseline();
    let before = scratch.read("base.tsv");
    scratch.rows("UPDATE sweep SET finished_at = NULL");
    scratch.line("baseline scoped -o base.tsv").exits(3).says("unfinished");
    assert_eq!(scratch.read("base.tsv"), before);
}

#[test]
fn a_name_that_is_both_a_run_and_a_baseline_is_refused() {
    let scratch = with_baseline();
    scratch.write("split", "some other file");
    scratch.line("gate split yield").exits(0);
    scratch.line("baseline scoped -o split").exits(0);
    scratch.line("gate split yield").exits(2).says("./split");
}

#[test]
fn it_may_come_through_a_pipe() {
    let scratch = with_baseline();
    for (name, candidate, code) in [("-", "yield", 0), ("/dev/stdin", "split", 1)] {
        let (reader, mut writer) = std::io::pipe().unwrap();
        writer.write_all(scratch.read("base.tsv").as_bytes()).unwrap();
        drop(writer);
        let output = scratch.command(&["gate", name, candidate]).stdin(reader).output().unwrap();
        assert_eq!(output.status.code(), Some(code), "{output:?}");
    }
}
