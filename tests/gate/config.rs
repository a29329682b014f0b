//! `spvsweep.toml` as every command reads it.

use std::os::unix::fs::symlink;

use crate::fixture::six_cases;

#[test]
fn a_bare_sweep_takes_its_dumps_games_and_structurizers_from_the_file() {
    let scratch = six_cases();
    scratch.line("sweep").exits(2).says("`dumps`");
    scratch.write(
        "ci/nightly.toml",
        "dumps = ['../dump']\n[games]\nRot = '../dump/red'\n\
         [structurizers]\nrelease = 'yield'\nnightly = 'split'\n",
    );
    let line = |line: &str| scratch.line(&format!("{line} --config ci/nightly.toml"));
    line("sweep").exits(0);
    line("gate release nightly").exits(1);
    line("sweep -s again=release").exits(0);
    line("sweep dump/blue").exits(0);
    assert_eq!(
        scratch.rows("SELECT run, structurizer FROM runs"),
        ["release|yield", "nightly|split", "again|yield", "release|yield", "nightly|split"]
    );
    assert_eq!(scratch.rows("SELECT DISTINCT game FROM sources ORDER BY 1"), ["Rot", "blue"]);
    line("show dump/blue/4.spvasm -s nightly").exits(0).says("escaping-value");
    line("check dump/blue/4.spvasm -s nightly").exits(1);
    line("repro dump/blue/4.spvasm -s nightly -o -").exits(0);
    line("structurizers").exits(0).says("nightly");
}

#[test]
fn every_command_refuses_an_unknown_key_in_the_same_words() {
    let scratch = six_cases();
    scratch.sweep("dump", &["a=scoped", "b=scoped"]);
    for (text, key) in [("\ndump = 'a'", "`dump`"), ("[presets.x]\nrn = 'a {in}'", "`rn`")] {
        scratch.write("spvsweep.toml", text);
        let expected = scratch.line("gate a b").exits(2).says("spvsweep.toml, line 2").says(key);
        for line in [
            "sweep dump",
            "structurizers",
            "runs",
            "compare a b",
            "report a b",
            "baseline a",
            "query games",
            "show dump/red/1.spvasm",
            "check dump -s sink",
            "triage -o bugs",
            "merge spvsweep.db",
        ] {
            assert_eq!(scratch.line(line).exits(2).stderr, expected.stderr, "{line}");
        }
    }
}

#[test]
fn a_sweep_that_cannot_read_its_file_leaves_no_older_run_to_be_judged() {
    let scratch = six_cases();
    scratch.sweep("dump", &["a=scoped", "b=scoped"]);
    scratch.line("sweep dump -s b=sink --config absent.toml").exits(2);
    scratch.line("gate a b").exits(3).says("unfinished");
}

#[test]
fn a_link_that_leads_nowhere_is_no_default_policy() {
    let scratch = six_cases();
    scratch.sweep("dump", &["a=scoped", "b=scoped"]);
    for target in ["gone.toml", "spvsweep.toml"] {
        symlink(target, scratch.path("spvsweep.toml")).unwrap();
        scratch.line("gate a b").exits(2).says("cannot read spvsweep.toml");
        scratch.remove("spvsweep.toml");
    }
}
