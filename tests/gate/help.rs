//! Help, completions and man pages.

use crate::support::Scratch;

/// The names that the help of `parent` lists.
fn commands(scratch: &Scratch, parent: &[&str]) -> Vec<String> {
    let help = scratch.ok(&[parent, &["-h"]].concat());
    let lines = help.split_once("Commands:\n").unwrap().1.lines().take_while(|it| !it.is_empty());
    let names = lines.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    names.filter(|name| !["", "help"].contains(name)).map(str::to_owned).collect()
}

#[test]
fn each_commands_help_ends_with_an_example_that_it_takes() {
    let scratch = Scratch::new();
    // Arguments are refused ahead of this file, and nothing is done after it.
    scratch.write("spvsweep.toml", "stop = 1");
    let nested = commands(&scratch, &["runs"]).into_iter().map(|name| format!("runs {name}"));
    let all = Vec::from_iter(commands(&scratch, &[]).into_iter().chain(nested));
    assert!(all.len() >= 18, "{all:?}");
    for name in all {
        let help = scratch.line(&format!("{name} --help")).exits(0).stdout;
        let example = help.split_once("\nExample:\n  spvsweep ").expect(&name).1;
        let arguments = example.split(" > ").next().unwrap().trim();
        assert!(arguments.starts_with(&name) && example.lines().count() == 1, "{example}");
        scratch.line(arguments).exits(2).says("`stop`");
    }
}

#[test]
fn completions_and_man_pages_cover_each_command() {
    let scratch = Scratch::new();
    for shell in ["bash", "zsh", "fish"] {
        scratch.run(&["completions", shell]).exits(0).says("base-db").says("game-depth");
    }
    scratch.line("man").exits(0).says(".TH spvsweep 1");
    scratch.line("man -o man/man1").exits(0);
    for name in commands(&scratch, &[]) {
        assert!(scratch.read(&format!("man/man1/spvsweep-{name}.1")).contains("Example"), "{name}");
    }
}
